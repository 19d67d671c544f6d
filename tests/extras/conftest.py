"""Tests that need scripts/packages/ci.txt, scripts/packages/conda.txt and Node.js.

    /usr/bin/python3 -m pytest tests/extras
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess

import pytest
import yaml

from app_keys import APPS
from harness.fixtures import *  # noqa: F401,F403
from harness.programs import ROOT, environment, free_port, wait_until
from harness.router import Router
from harness.stack import Stack


@pytest.fixture(scope="session")
def app_stack(postgres):
    """Shared like `stack`, and with the apps of app_keys.py."""
    with Stack(postgres.create_database(), env=APPS) as shared:
        yield shared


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


class Traefik:
    """The Compose file's proxy and router, in front of a stack's first replica.

    `address` is for gRPC, and `http_url` is the same port. The services decide which web pages may
    call, so for a browser, start the stack with YEARWORM_ALLOWED_ORIGINS. `routes` may be changed
    before a restart.
    """

    def __init__(self, spawn, folder, stack, router, flags, defaults):
        self._spawn = spawn
        self.router = router
        self._port = free_port()
        self.address = f"127.0.0.1:{self._port}"
        self.http_url = f"http://{self.address}"
        self._routes_file = folder / f"routes-{self._port}.yaml"
        self.routes = ((ROOT / "deploy/compose/routes.yaml").read_text()
                       .replace("router:7410", router.address)
                       .replace("deck:7420", stack.deck.address)
                       .replace("http://router:7412", router.http_url)
                       .replace("http://deck:7422", stack.deck.http_url))
        compose = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())

        def as_variables(flags):
            for flag in flags:
                name, _, value = flag.removeprefix("--").partition("=")
                yield "TRAEFIK_" + name.upper().replace(".", "_"), value or "true"
        self._settings = {**dict(as_variables(defaults)),
                          **compose["services"]["proxy"]["environment"],
                          "TRAEFIK_ENTRYPOINTS_API_ADDRESS": self.address,
                          "TRAEFIK_PROVIDERS_FILE_FILENAME": str(self._routes_file),
                          **dict(as_variables(flags))}
        self.start()

    def start(self, with_routes=True):
        """Without routes it answers 404, as any Traefik does for a moment when it starts."""
        self._routes_file.write_text(self.routes if with_routes else "")
        self.process = self._spawn("traefik", env=self._settings, port=self._port)
        health = ["grpcurl", "-plaintext", self.address, "grpc.health.v1.Health/Check"]
        if with_routes:
            wait_until(lambda: subprocess.run(health, capture_output=True).returncode == 0,
                       what="Traefik to load its routes")

    def kill(self):
        kill_group(self.process)


@pytest.fixture
def start_traefik(spawn, tmp_path, cleanup):
    """Takes a stack, flags that override the Compose file's, and `defaults` that those override."""
    return lambda stack, *flags, defaults=(): Traefik(
        spawn, tmp_path, stack, cleanup.enter_context(Router(stack)), flags, defaults)


@pytest.fixture(scope="session")
def schema_checkers(tmp_path_factory):
    """A copy of the folder schemas/, with its npm packages installed."""
    folder = shutil.copytree(ROOT / "tests/extras/schemas", tmp_path_factory.mktemp("npm") / "copy",
                             ignore=shutil.ignore_patterns("node_modules"))
    subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder,
                   check=True)
    return folder
