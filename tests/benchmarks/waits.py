"""Measures how long players wait when something fails, and exits with 1 if a limit is passed.

    python3 tests/benchmarks/waits.py

The tests in tests/system check that the same faults lose nothing, however slow the machine is.
YEARWORM_BIN_DIR names the programs' folder.
"""

import contextlib
import random
import sys
import time
from pathlib import Path
from typing import Callable

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))

from faults.crowd import Crowd, kill_replicas_during_play  # noqa: E402
from faults.ledger import Caller, Table  # noqa: E402
from faults.streams import open_unread_stream  # noqa: E402
from harness.api import game  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.stack import Stack  # noqa: E402
from harness.transports import over  # noqa: E402

Measure = Callable[[Stack, contextlib.ExitStack], float]


def killed_replicas(transport: str, matches: int) -> Measure:
    def measure(stack: Stack, cleanup: contextlib.ExitStack) -> float:
        caller = Caller(over(transport, *stack.games))
        crowd = cleanup.enter_context(Crowd(caller, matches))
        crowd.wait_for_play(5 * matches)
        caller.slowest_seconds = 0
        kill_replicas_during_play(stack, crowd, kills=10, chance=random.Random(1))
        return caller.slowest_seconds
    return measure


def unread_streams(stack: Stack, cleanup: contextlib.ExitStack) -> float:
    table = Table(Caller([stack.game]), [f"{'봄' * 30}{seat}" for seat in range(20)]).start()
    for _ in range(20):
        cleanup.callback(open_unread_stream(stack.game, table, cleanup).cancel)
    for move in range(5000):
        table.move(0, **({"place": {"slot": 0}} if move % 150 else {"replace": {}}))
    return table.caller.slowest_seconds


def late_time_out(stack: Stack, _: contextlib.ExitStack) -> float:
    doomed, other = stack.games[:2]
    table = Table(Caller([doomed]), mode=game.MODE_QUICK_FIRE, preview_seconds=2).start()
    watcher = table.watch(other)
    watcher.wait_for(table.view.version)
    clocks = {each.clock: each.expire_time for each in table.move(0, play={}).deadlines}
    deadline = clocks[game.CLOCK_PREVIEW].ToMicroseconds() / 1e6 - time.time() + time.monotonic()
    doomed.kill()
    watcher.wait_for(table.view.version + 1)
    late = watcher.arrivals[-1] - deadline
    table.caller = Caller([other])
    table.verify(stack.database_url)
    return late


# What is measured, and its limit in seconds.
CASES: list[tuple[str, Measure, float]] = [
    *((f"the slowest move of {matches} matches over {transport}, in 10 kills of a replica",
       killed_replicas(transport, matches), 2)
      for transport, matches in (("grpc", 200), ("http", 40), ("websocket", 40))),
    ("the slowest move beside 20 streams that nobody reads", unread_streams, 2),
    ("how late a time-out is heard when its replica has died", late_time_out, 0.25)]


def main() -> int:
    missed = False
    with Postgres() as postgres:
        for name, measure, limit in CASES:
            with contextlib.redirect_stdout(None), contextlib.ExitStack() as cleanup:
                stack = cleanup.enter_context(Stack(postgres.create_database(), replicas=3))
                seconds = measure(stack, cleanup)
            print(f"{seconds:.3f} s (limit {limit}): {name}", flush=True)
            missed |= seconds >= limit
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
