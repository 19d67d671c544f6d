"""What a service has used and what it reports: memory, calls, and lines of its log."""

import contextlib
import json
import re
from pathlib import Path

from harness.programs import BIN_DIR
from harness.service import Service

# A sanitizer holds on to freed memory, and slows everything down several times.
SANITIZED = b"san_init" in (BIN_DIR / "yearworm-game").read_bytes()
MIB = 1 << 20


def peak_memory(service: Service) -> int:
    """The most resident bytes that the process has had."""
    [kib] = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{service.pid}/status").read_text())
    return int(kib) << 10


def thread_times(service: Service) -> dict[str, int]:
    """The nanoseconds of processor time that each thread has used, by its id."""
    times = {}
    for thread in Path(f"/proc/{service.pid}/task").iterdir():
        with contextlib.suppress(OSError):
            times[thread.name] = int((thread / "schedstat").read_text().split()[0])
    return times


def moves_by_path(service: Service) -> tuple[int, int]:
    """How many moves have come on a stream, and how many as a call."""
    streamed, called = (
        int(sum(count for name, count in service.metrics().items()
                if name.startswith("yearworm_rpc_calls_total") and f'"{method}"' in name))
        for method in ("StreamedMove", "SubmitMove"))
    return streamed, called


def joins(service: Service) -> dict[str, int]:
    """How many calls of JoinMatch have ended with each code."""
    return {code: int(count) for name, count in service.metrics().items() if count
            for code in re.findall(r'calls_total\{code="(\w+)",method="JoinMatch"', name)}


def calls_served(service: Service) -> int:
    return int(sum(count for name, count in service.metrics().items()
                   if name.startswith("yearworm_rpc_calls_total")))


def has_trouble(service: Service, cause: str) -> bool:
    return service.metrics().get(f'yearworm_database_trouble{{cause="{cause}"}}') == 1


def logged_causes(service: Service) -> list[str]:
    """The field "cause" of every finished line of the log that has one."""
    lines = [json.loads(line) for line in service.log().split("\n")[:-1] if line.startswith("{")]
    return [line["cause"] for line in lines if "cause" in line]
