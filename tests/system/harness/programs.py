"""Where the built programs are, the environment that they run in, and waiting for them."""

import contextlib
import functools
import itertools
import os
import select
import socket
import sys
import time
from pathlib import Path
from typing import IO, Callable, Iterator, Mapping, Optional, TypeVar

ROOT = Path(__file__).resolve().parents[3]
BIN_DIR = Path(os.environ.get("YEARWORM_BIN_DIR") or ROOT / "build" / "bin").resolve()
# Where the packages are that this Python came with: /usr, or a conda environment.
PREFIX = Path(sys.base_prefix)

ADMIN_TOKEN = "admin-token-of-the-tests"
SERVICE_TOKEN = "service-token-of-the-tests"

# Changes to an environment. None removes a variable.
Variables = Mapping[str, Optional[str]]
T = TypeVar("T")

# Above the ports that browsers refuse, and below those of the local servers' clips.
_PORT_BLOCKS = range(11_000, 20_000, 500)
_SANITIZER_MARKS = ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", "WARNING: ThreadSanitizer",
                    ": runtime error: ")


def environment(*changes: Optional[Variables]) -> dict[str, str]:
    """This process's environment without the developer's own settings, and kept offline."""
    merged: dict[str, Optional[str]] = {
        name: value for name, value in os.environ.items()
        if not name.startswith(("YEARWORM_", "PG")) and not name.lower().endswith("_proxy")}
    merged["YEARWORM_OFFLINE"] = "true"
    for change in changes:
        merged.update(change or {})
    return {name: str(value) for name, value in merged.items() if value is not None}


def as_user(user: str, group: str) -> list[str]:
    """The words before a command that make root run it as another user.

    Popen's own `user` would make it fork, and gRPC 1.51 can wait for ever as it prepares for that.
    """
    return ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]


def assert_no_sanitizer_report(log: str) -> None:
    for mark in _SANITIZER_MARKS:
        assert mark not in log, log[max(0, log.find(mark) - 200):][:8000]


@functools.cache
def _own_ports() -> tuple[socket.socket, Iterator[int]]:
    """A block of ports that no other run of the tests uses, and the socket that claims it."""
    for first in _PORT_BLOCKS:
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0yearworm test ports {first}")
            return claim, itertools.cycle(range(first, first + _PORT_BLOCKS.step))
        except OSError:
            claim.close()
    raise AssertionError("Too many tests are running at once.")


def free_port() -> int:
    """It stays free through a restart, since Linux gives no port so low to anything by itself."""
    for port in itertools.islice(_own_ports()[1], _PORT_BLOCKS.step):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError("All of this process's ports are taken.")


def wait_until(condition: Callable[[], T], timeout: float = 30, what: str = "a condition") -> T:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout} s for {what}."
        time.sleep(0.02)
    return value


def read_line(pipe: Optional[IO[bytes]], timeout: float = 60) -> str:
    """The next line of an unbuffered pipe, or what there was when it closed or time ran out."""
    assert pipe is not None
    deadline = time.monotonic() + timeout
    line = b""
    while not line.endswith(b"\n"):
        ready, _, _ = select.select([pipe], [], [], max(0, deadline - time.monotonic()))
        if not ready or not (byte := os.read(pipe.fileno(), 1)):
            break
        line += byte
    return line.decode()


def is_running(pid: int) -> bool:
    """False for a process that has ended, even if its parent has not noticed."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (OSError, IndexError):
        return False


def children_of(pid: int) -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if stat.read_text().rpartition(") ")[2].split()[1] == str(pid):
                found.append(int(stat.parent.name))
        except (OSError, IndexError):
            continue
    return found
