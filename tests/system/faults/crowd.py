"""Many matches at once, played by bots that make any move that the view allows."""

import concurrent.futures
import queue
import random
import time
from typing import Any, Optional

from faults.ledger import PATIENCE_SECONDS, Caller, Table
from harness.api import game
from harness.programs import wait_until
from harness.stack import Stack

# How keen a bot is on each kind of move. It never leaves, removes or finishes.
_WEIGHTS = {"reveal": 12, "next": 12, "place": 3, "buy": 3, "challenge": 2, "guess": 1, "skip": 1,
            "pass": 1, "override": 1}
# With a thread for each match, Python would be slower than anything that a test measures.
_THREADS = 12


def make_some_move(table: Table, chance: random.Random) -> None:
    choices = [(seat, game.MoveKind.Name(move.kind).removeprefix("MOVE_KIND_").lower(), move)
               for seat, player in enumerate(table.view.players) for move in player.allowed_moves]
    weights = [_WEIGHTS.get(kind, 0) for _, kind, _ in choices]
    [(seat, kind, allowed)] = chance.choices(choices, weights)
    details: dict[str, Any] = {}
    if allowed.slots:
        details["slot"] = chance.choice(allowed.slots)
    if kind == "guess":
        details["title"] = "Something Else"
    table.move(seat, **{kind: details})


class Crowd:
    """Keeps `size` watched matches going, a move each in turn, until finish() plays them out.

    Until then, the bots keep below `commands_per_second`, if it is given.
    """

    def __init__(self, caller: Caller, size: int,
                 commands_per_second: Optional[float] = None) -> None:
        self.tables: list[Table] = []
        self._caller = caller
        self._size = size
        self._pause = _THREADS / commands_per_second if commands_per_second else 0
        self._closing = self._abandoned = False
        # None stands for a match that is yet to be created.
        self._waiting: queue.SimpleQueue[Optional[Table]] = queue.SimpleQueue()
        for _ in range(size):
            self._waiting.put(None)
        self._threads = concurrent.futures.ThreadPoolExecutor(_THREADS)
        self._bots = [self._threads.submit(self._play, seed) for seed in range(_THREADS)]

    def __enter__(self) -> "Crowd":
        return self

    def __exit__(self, *_: object) -> None:
        self._abandoned = True
        self._threads.shutdown()
        for table in self.tables:
            for watcher in table.watchers:
                watcher.stop()

    @property
    def commands(self) -> int:
        return sum(len(table.acknowledged) for table in list(self.tables))

    def wait_for_play(self, commands: int) -> None:
        """Waits until every match has begun, and that many more commands are acknowledged."""
        goal = self.commands + commands

        def reached() -> bool:
            for bot in self._bots:
                if bot.done():
                    bot.result()
            return len(self.tables) >= self._size and self.commands >= goal
        wait_until(reached, PATIENCE_SECONDS, "the bots to play on")

    def finish(self, database_url: str) -> None:
        """Plays every match to its end, and checks the promise for each."""
        self._closing = True
        for bot in self._bots:
            bot.result()
        for table in self.tables:
            assert table.view.end_reason == game.END_REASON_TARGET_REACHED
            table.verify(database_url)

    def _play(self, seed: int) -> None:
        chance = random.Random(seed)
        while not self._abandoned:
            try:
                table = self._waiting.get_nowait()
            except queue.Empty:
                return  # The other threads have all the matches that remain.
            if table and not table.view.finished:
                make_some_move(table, chance)
            elif self._closing:
                continue
            else:
                table = Table(self._caller, ("Ann", "Bo", "Cy"), target=3, result_seconds=0)
                table.watch(views=chance.random() < 0.5)
                self.tables.append(table.start())
            self._waiting.put(table)
            if self._pause and not self._closing:
                time.sleep(chance.uniform(0, 2 * self._pause))


def kill_replicas_during_play(stack: Stack, crowd: Crowd, kills: int,
                              chance: random.Random) -> None:
    """Kills one replica at a time, and starts it again after some moves."""
    for _ in range(kills):
        victim = chance.choice(stack.games)
        victim.kill()
        crowd.wait_for_play(chance.randint(20, 200))
        victim.start()
        crowd.wait_for_play(chance.randint(100, 300))
