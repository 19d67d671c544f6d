"""Freezes one replica at random moments of mixed work, and times the moves of another meanwhile.

    python3 tests/benchmarks/freezes.py [--freezes 200]

Each service is frozen that often. The other game replica plays the very match that the frozen one
is working on, and deals from both deck replicas. The exit status is 1 if it takes a second.
"""

import argparse
import collections
import contextlib
import random
import sys
import threading
import time
from pathlib import Path
from typing import Any, Callable

import grpc

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))

import deck_calls  # noqa: E402
from deck_calls import APPS, BOT, QUIZ, playlist  # noqa: E402
from faults.large_matches import repeat_row  # noqa: E402
from harness.api import reason_of  # noqa: E402
from harness.apps import AppMatch, call  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.programs import ADMIN_TOKEN  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.stack import Stack  # noqa: E402

LIMIT_SECONDS = 1
MATCH: dict[str, Any] = {"group": "club", "settings": {"decks": ["builtin", "own"]}}


class MixedWork:
    """Keeps a replica of each service busy with all that writes. `match` is the one in hand."""

    def __init__(self, stack: Stack, games: Service, decks: Service) -> None:
        self._stack, self._games, self._decks = stack, games, decks
        self.rounds = 0
        self._change_decks()
        self.match = AppMatch(games, QUIZ, **MATCH).start()
        for work in (self._play, self._change_decks):
            threading.Thread(target=self._repeat, args=(work,), daemon=True).start()

    def _repeat(self, work: Callable[[], None]) -> None:
        # Until the services are closed.
        with contextlib.suppress(Exception):
            while True:
                with contextlib.suppress(grpc.RpcError):
                    work()
                    self.rounds += 1

    def _play(self) -> None:
        match: Any = AppMatch(self._games, QUIZ, **MATCH).start().move(guess={"title": "a guess"})
        repeat_row(self._stack, match, match.view.version, 1000)
        self.match = match.move(replace={})
        call(self._games, "ErasePlayer", ADMIN_TOKEN, match_id=match.id, name="Ann")
        match.reveal().move(finish={})
        call(self._games, "CreateRematch", match.token, match_id=match.id)
        call(self._games, "ResetGroup", QUIZ, group="club", heard_songs=True, standings=True)
        call(self._games, "DeleteMatch", ADMIN_TOKEN, match_id=match.id)

    def _change_decks(self) -> None:
        def change(method: str, deck: str, **fields: Any) -> None:
            deck_calls.call(self._decks, method, QUIZ, deck=deck, **fields)
        change("ImportDeck", "own", file=playlist(range(20)), replace=True)
        change("AddSong", "own", song={"title": "New", "artist": "Band", "year": 2000})
        change("ImportDeck", "large", file=playlist(range(2500)), replace=True)
        change("DeleteDeck", "large", purge=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--freezes", type=int, default=200)
    freezes, chance = parser.parse_args().freezes, random.Random(1)
    slowest: dict[str, float] = collections.defaultdict(float)
    outcomes: collections.Counter[str] = collections.Counter()

    def timed(name: str, action: Callable[[], Any]) -> Any:
        began = time.monotonic()
        try:
            return action()
        except grpc.RpcError as error:
            outcomes[f"{name}: {reason_of(error)}"] += 1
        finally:
            outcomes[name] += 1
            slowest[name] = max(slowest[name], time.monotonic() - began)

    with contextlib.redirect_stdout(None), Postgres() as postgres:
        url = postgres.url
        with Stack(url, env=APPS) as stack, Service("deck", url, env=APPS) as decks:
            work = MixedWork(stack, stack.game, stack.deck)
            other = stack.add_game(["--deck-server", f"ipv4:{stack.deck.address},{decks.address}"])
            for frozen in [stack.game, stack.deck] * freezes:
                time.sleep(chance.uniform(0, 0.1))
                frozen.freeze()
                shared = work.match
                timed("a move in the same match", lambda: call(
                    other, "SubmitMove", shared.token, match_id=shared.id,
                    move={"place": {"slot": 0}}))
                if match := timed("a create", lambda: AppMatch(other, QUIZ, **MATCH)):
                    timed("a start", match.start)
                    timed("the last moves", lambda: match.reveal().move(finish={}))
                timed("another app's import", lambda: deck_calls.call(
                    decks, "ImportDeck", BOT, deck="own", file=playlist(range(9)), replace=True))
                frozen.thaw()
    for name, seconds in slowest.items():
        print(f"{seconds:.3f} s at most: {name}")
    print(dict(outcomes), f"beside {work.rounds} rounds of the frozen replicas' work")
    return int(max(slowest.values()) >= LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
