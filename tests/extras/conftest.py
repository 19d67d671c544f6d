"""Tests that need scripts/packages/ci.txt, scripts/packages/conda.txt and Node.js.

    /usr/bin/python3 -m pytest tests/extras
"""

import contextlib
import os
import signal
import socket
import subprocess

import pytest
import yaml

from harness.fixtures import *  # noqa: F401,F403
from harness.programs import ROOT, environment, free_port, wait_until


def kill_group(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture
def spawn(cleanup, tmp_path):
    """Starts a program, waits until it listens on `port`, and stops it afterwards."""
    def start(*command, port=None, env=None, **options):
        log = tmp_path / f"{free_port()}.log"
        with log.open("wb") as output:
            process = subprocess.Popen([str(word) for word in command], env=environment(env),
                                       stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                       start_new_session=True, **options)
        process.output = lambda: log.read_text(errors="replace")
        cleanup.callback(lambda: print(f"--- {command[0]} ---\n{process.output()[-2000:]}"))
        cleanup.callback(kill_group, process)

        def listening():
            assert process.poll() is None, process.output()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0
        if port:
            wait_until(listening, 120, f"{command[0]} to listen")
        return process
    return start


@pytest.fixture
def start_traefik(spawn, tmp_path):
    """The Compose file's proxy in front of a stack. Returns its address."""
    def start(stack):
        port = free_port()
        routes = tmp_path / "routes.yaml"
        routes.write_text((ROOT / "deploy/compose/routes.yaml").read_text()
                          .replace("game:7410", stack.game.address)
                          .replace("deck:7420", stack.deck.address))
        compose = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())
        flags = [flag.replace(":7400", f"127.0.0.1:{port}").replace("/etc/traefik", str(tmp_path))
                 for flag in compose["services"]["proxy"]["command"]]
        spawn("traefik", *flags, port=port)
        address = f"127.0.0.1:{port}"
        health = ["grpcurl", "-plaintext", address, "grpc.health.v1.Health/Check"]
        wait_until(lambda: subprocess.run(health, capture_output=True).returncode == 0,
                   what="Traefik to load its routes")
        return address
    return start
