"""One yearworm-game or yearworm-deck process."""

import json
import signal
import subprocess
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any, Optional, Sequence

import grpc

from harness import api
from harness.programs import (ADMIN_TOKEN, BIN_DIR, SERVICE_TOKEN, Variables,
                              assert_no_sanitizer_report, environment, free_port, read_line)


def read_metrics(url: str) -> dict[str, float]:
    """Every sample, by its name and labels as they are printed."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as page:
        lines = page.read().decode().splitlines()
    samples = (line.rpartition(" ") for line in lines if line and not line.startswith("#"))
    return {name: float(value) for name, _, value in samples}


class Service:
    """`kind` is "game" or "deck". Ready once constructed, unless `wait` is false.

    It picks free ports, and keeps them through restarts. `flags`, `env` and `bin_dir` may be
    changed before a restart. close() fails the test if the log holds a sanitizer's report.
    """

    def __init__(self, kind: str, database_url: str, flags: Sequence[object] = (),
                 env: Optional[Variables] = None, wait: bool = True,
                 bin_dir: Path = BIN_DIR) -> None:
        self.kind = kind
        self.bin_dir = bin_dir
        self.flags = list(flags)
        self.env = {"YEARWORM_DATABASE_URL": database_url, "YEARWORM_ADMIN_TOKEN": ADMIN_TOKEN,
                    "YEARWORM_SERVICE_TOKEN": SERVICE_TOKEN, **(env or {})}
        self.address = f"127.0.0.1:{free_port()}"
        self.metrics_url = f"http://127.0.0.1:{free_port()}/metrics"
        self.http_url = f"http://127.0.0.1:{free_port()}"
        self._log = tempfile.NamedTemporaryFile("ab", prefix=f"yearworm-{kind}-", suffix=".log")
        self._channel: Optional[grpc.Channel] = None
        self.start(wait)

    def __enter__(self) -> "Service":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, wait: bool = True) -> None:
        ports = {"YEARWORM_LISTEN": self.address,
                 "YEARWORM_HTTP_LISTEN": urllib.parse.urlsplit(self.http_url).netloc,
                 "YEARWORM_METRICS_LISTEN": urllib.parse.urlsplit(self.metrics_url).netloc}
        self.process = subprocess.Popen(
            [str(self.bin_dir / f"yearworm-{self.kind}"), *map(str, self.flags)],
            env=environment(ports, self.env), stdout=subprocess.PIPE, stderr=self._log, bufsize=0)
        if wait:
            self.wait_ready()

    def wait_ready(self) -> None:
        line = read_line(self.process.stdout)
        if not line:
            self.kill()
            raise AssertionError(f"yearworm-{self.kind} did not start:\n{self.log()}")
        ready = json.loads(line)
        self.address, self.metrics_url = ready["address"], ready["metrics_url"]
        self.http_url = ready.get("http_url", "")

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def channel(self) -> grpc.Channel:
        self._channel = self._channel or api.open_channel(self.address)
        return self._channel

    @property
    def stub(self) -> Any:
        """A GameServiceStub or a DeckServiceStub."""
        if self.kind == "game":
            return api.game.GameServiceStub(self.channel)
        return api.deck.DeckServiceStub(self.channel)

    def is_serving(self, name: str = "") -> bool:
        """The health check: readiness, or with "liveness" that."""
        try:
            answer = api.health.HealthStub(self.channel).Check(
                api.health.HealthCheckRequest(service=name), timeout=5)
        except grpc.RpcError:
            return False
        return bool(answer.status == answer.SERVING)

    def metrics(self) -> dict[str, float]:
        return read_metrics(self.metrics_url)

    def log(self) -> str:
        """Standard error, of every run so far."""
        return Path(self._log.name).read_text(errors="replace")

    def freeze(self) -> None:
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def stop(self, timeout: float = 30) -> int:
        """SIGTERM. Returns the exit status, and fails the test if the process hangs."""
        self.process.terminate()
        self.thaw()
        try:
            return self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"yearworm-{self.kind} did not stop:\n{self.log()}") from None

    def restart(self) -> None:
        self.stop()
        self.start()

    def close(self) -> None:
        if self._log.closed:
            return
        if self._channel:
            self._channel.close()
        with self._log:
            self.stop()
            log = self.log()
        # pytest shows this only for a test that failed.
        print(f"--- the end of yearworm-{self.kind}'s log ---\n{log[-3000:]}")
        assert_no_sanitizer_report(log)
