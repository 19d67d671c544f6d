"""Times many calls at once with the database 20 ms away, and exits with 1 if a limit is missed.

    python3 tests/benchmarks/distant.py

YEARWORM_BIN_DIR names the programs' folder.
"""

import concurrent.futures
import contextlib
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))

from deck_calls import call, playlist  # noqa: E402
from faults.ledger import Caller, Table  # noqa: E402
from faults.proxy import distant  # noqa: E402
from faults.streams import open_watch, updates_of  # noqa: E402
from harness.api import bearer, game  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.stack import Stack  # noqa: E402

KEY = "app-key-of-the-benchmark"
# With a limit on its live matches, which each create has to count.
KEYS = {"YEARWORM_APP_KEYS": f"benchmark:{KEY}::100000"}
DECKS = [f"deck {number}" for number in range(100)]


def creates(stack: Stack) -> float:
    """Seconds for 500, from 48 callers who each name another deck."""
    def create(deck: str) -> None:
        for _ in range(50):
            stack.game.stub.CreateMatch(game.CreateMatchRequest(settings={"decks": [deck]}),
                                        metadata=bearer(KEY))
    began = time.monotonic()
    with concurrent.futures.ThreadPoolExecutor(48) as threads:
        list(threads.map(create, DECKS[:48]))
    return (time.monotonic() - began) * 500 / (48 * 50)


def first_start(stack: Stack) -> float:
    table = Table(Caller([stack.game]), app_key=KEY, decks=DECKS)
    began = time.monotonic()
    table.start()
    return time.monotonic() - began


def resumes(stack: Stack) -> float:
    table = Table(Caller([stack.game]), ["Host"], KEY, mode=game.MODE_CO_OP)
    for number in range(199):
        table.join(f"Member {number}")
    behind = table.start().view.version
    table.move(0, place={"slot": 0})
    began = time.monotonic()
    streams = [open_watch(stack.game.channel, table.id, token, after_version=behind)
               for token in table.tokens]
    assert {next(updates_of(stream)).version for stream in streams} == {behind + 1}
    return time.monotonic() - began


# What is measured, and its limit in seconds.
CASES = [("a first start on 100 decks of 200 songs", first_start, 2),
         ("500 creates from 48 callers", creates, 1),
         ("200 members of one match resume, one update behind", resumes, 1)]


def main() -> int:
    missed, report = False, sys.stdout
    with contextlib.redirect_stdout(None), Postgres() as postgres:
        with Service("deck", postgres.url, ["--app-max-decks", len(DECKS)], KEYS) as near:
            for number, name in enumerate(DECKS):
                call(near, "ImportDeck", KEY, deck=name,
                     file=playlist(range(100 * number, 100 * number + 200)))
        with distant(postgres.url, 0.02) as url, Stack(url, env=KEYS) as stack:
            for name, measure, limit in CASES:
                seconds = measure(stack)
                print(f"{seconds:.2f} s (limit {limit}): {name}", file=report, flush=True)
                missed |= seconds >= limit
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
