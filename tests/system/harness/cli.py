"""The `yearworm` program, run as a script would run it."""

import contextlib
import json
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Optional, Union

from harness.programs import (BIN_DIR, Variables, assert_no_sanitizer_report, environment,
                              read_line)


class Cli:
    """A user with a home of their own. `env` is the whole environment.

    `options` go to subprocess with every command. close() ends what start() and serve() began.
    """

    def __init__(self, home: Path, env: Optional[Variables] = None, **options: Any) -> None:
        self.home = home
        self.program = str(BIN_DIR / "yearworm")
        # Words that go before the program.
        self.prefix: list[str] = []
        self.env = environment({"YEARWORM_HOME": str(home)}, env)
        self._options = options
        self._started = contextlib.ExitStack()

    def __enter__(self) -> "Cli":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _invocation(self, arguments: tuple[object, ...],
                    env: Optional[Variables]) -> dict[str, Any]:
        return {"args": [*self.prefix, self.program, *map(str, arguments)],
                "env": environment(self.env, env), **self._options}

    def run(self, *arguments: object, status: Optional[int] = 0, stdin: Union[str, bytes] = b"",
            env: Optional[Variables] = None,
            timeout: float = 120) -> subprocess.CompletedProcess[str]:
        """Runs a command to its end, and asserts its exit status unless that is None."""
        done = subprocess.run(**self._invocation(arguments, env), capture_output=True,
                              input=stdin.encode() if isinstance(stdin, str) else stdin,
                              timeout=timeout)
        stdout, stderr = done.stdout.decode(), done.stderr.decode()
        assert_no_sanitizer_report(stderr)
        assert status in (None, done.returncode), (
            f"{arguments} exited with {done.returncode}:\n{stdout[-2000:]}{stderr[-2000:]}")
        return subprocess.CompletedProcess(done.args, done.returncode, stdout, stderr)

    def lines(self, *arguments: object, **options: Any) -> list[Any]:
        """The objects that a command prints with --json."""
        stdout = self.run(*arguments, "--json", **options).stdout
        return [json.loads(line) for line in stdout.split("\n") if line]

    def json(self, *arguments: object, **options: Any) -> Any:
        """The one object that a command prints with --json."""
        [only] = self.lines(*arguments, **options)
        return only

    def refusal(self, *arguments: object, status: int = 1, **options: Any) -> Any:
        """The code, reason and message of a command that must fail."""
        return self.json(*arguments, status=status, **options)["error"]

    def start(self, *arguments: object, env: Optional[Variables] = None) -> "Background":
        return self._started.enter_context(Background(self._invocation(arguments, env)))

    def serve(self, *flags: object, env: Optional[Variables] = None,
              command: str = "serve") -> "Background":
        """`yearworm serve` or `party`, on free ports, or that of `flags`. `ready` is its line."""
        port = () if "--port" in flags else ("--port", 0)
        server = self.start(command, "--json", *port, *flags, env=env)
        server.ready = server.read_json()
        assert "error" not in server.ready, f"{server.ready}\n{server.log()}"
        return server

    def close(self) -> None:
        self._started.close()
        for log in self.home.glob("logs/*.log"):
            assert_no_sanitizer_report(log.read_text(errors="replace"))


class Background:
    """A command that is still running, in a process group of its own."""

    def __init__(self, invocation: dict[str, Any]) -> None:
        self.ready: Any = None
        self._log = tempfile.NamedTemporaryFile("ab", prefix="yearworm-", suffix=".log")
        self.process = subprocess.Popen(**invocation, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=self._log, bufsize=0, start_new_session=True)

    def __enter__(self) -> "Background":
        return self

    def __exit__(self, *_: object) -> None:
        with self._log, self.process:
            self.stop()
            assert_no_sanitizer_report(self.log())

    def read_json(self) -> Any:
        line = read_line(self.process.stdout)
        assert line, f"No line came from {self.process.args!r}:\n{self.log()}"
        return json.loads(line)

    def log(self) -> str:
        """Standard error so far."""
        return Path(self._log.name).read_text(errors="replace")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
