"""Shows what one caller, doing the worst that the limits allow, does to another match.

    python3 tests/benchmarks/abuse.py [--seconds 6] [--scale 1] [WORD...]

Each case gets new services on a PostgreSQL of the benchmark's own. The abuser is a process of the
lowest priority. This process plays the other match, and counts each call's latency from when it was
due. The exit status is 1 if a p99 reaches 100 ms, a call fails, or a service's memory passes its
pod's limit in deploy/k8s/base. YEARWORM_BIN_DIR names the programs' folder.
"""

import argparse
import collections
import concurrent.futures
import contextlib
import io
import math
import multiprocessing
import os
import random
import re
import sys
import time
from pathlib import Path
from typing import Any, Callable, Optional

import grpc

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))

from abuse_cases import APP_KEY, CASES, KEYS, Scene  # noqa: E402
from abusers import Abuser  # noqa: E402
from deck_calls import playlist  # noqa: E402
from faults.crowd import make_some_move  # noqa: E402
from faults.ledger import Caller, Table  # noqa: E402
from faults.meters import MIB, peak_memory  # noqa: E402
from harness.api import bearer, deck, game, reason_of  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.programs import ROOT  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.stack import Stack  # noqa: E402

MAX_P99_MS = 100
TIMEOUT_SECONDS = 5


class SingleTry(Caller):
    def call(self, method: str, request: Any, token: Optional[str] = None) -> Any:
        return getattr(self.stubs[0], method)(request, metadata=bearer(token),
                                              timeout=TIMEOUT_SECONDS)


class Bystander:
    """The other match, and what else its app does meanwhile. Each activity has a thread."""

    def __init__(self, stack: Stack) -> None:
        self.latencies_ms: list[tuple[float, str]] = []
        self.errors: list[str] = []
        self._caller, self._decks = SingleTry(stack.games), stack.deck.stub
        self._chance = random.Random(1)
        self._table = self._new_match()
        # With how often each is done in a second.
        self._activities: dict[str, tuple[Callable[[], object], int]] = {
            "move": (self._move, 50), "read": (self._read, 10), "history": (self._history, 5),
            "watch": (self._watch, 5), "create and join": (self._new_lobby, 4),
            "QR code": (self._qr_code, 10), "ListDecks": (self._list_decks, 10),
            "start": (self._new_match, 2), "import": (self._import, 1)}
        for activity, _ in self._activities.values():
            activity()

    def run(self, until: float) -> None:
        with concurrent.futures.ThreadPoolExecutor(len(self._activities)) as threads:
            list(threads.map(lambda name: self._repeat(name, until), self._activities))

    def _repeat(self, name: str, until: float) -> None:
        activity, rate = self._activities[name]
        due = time.monotonic()
        while due < until:
            time.sleep(max(0, due - time.monotonic()))
            # What is still unsent at the end counts with the time that it has waited.
            if time.monotonic() < until:
                try:
                    activity()
                except grpc.RpcError as error:
                    self.errors.append(f"{name}: {reason_of(error) or error.code().name}")
            self.latencies_ms.append((1000 * (time.monotonic() - due), name))
            due += 1 / rate

    def _new_lobby(self) -> Table:
        return Table(self._caller, app_key=APP_KEY, result_seconds=0)

    def _new_match(self) -> Table:
        return self._new_lobby().start()

    def _move(self) -> None:
        if self._table.view.finished:
            self._table = self._new_match()
        else:
            make_some_move(self._table, self._chance)

    def _call(self, method: str, **fields: Any) -> Any:
        table = self._table
        request = getattr(game, f"{method}Request")(match_id=table.id, **fields)
        return self._caller.call(method, request, table.tokens[1])

    def _read(self) -> None:
        self._call("GetMatch")

    def _history(self) -> None:
        self._call("GetMatch", version=2)

    def _watch(self) -> None:
        stream = self._call("WatchMatch", after_version=1)
        next(stream)
        stream.cancel()

    def _qr_code(self) -> None:
        link = f"https://open.spotify.com/track/{random.getrandbits(64):022}"
        self._decks.RenderQr(deck.RenderQrRequest(payload=link), timeout=TIMEOUT_SECONDS)

    def _import(self) -> None:
        request = deck.ImportDeckRequest(deck="own", file=playlist(range(20)), replace=True)
        self._decks.ImportDeck(request, metadata=bearer(APP_KEY), timeout=TIMEOUT_SECONDS)

    def _list_decks(self) -> None:
        self._decks.ListDecks(deck.ListDecksRequest(), timeout=TIMEOUT_SECONDS)


def memory_limit(kind: str) -> int:
    """Of the service's pod, in bytes."""
    manifest = (ROOT / "deploy/k8s/base" / f"{kind}.yaml").read_text()
    [(number, unit)] = re.findall(r"limits:.*?memory: *(\d+)([MG])i", manifest, re.DOTALL)
    return int(number) * MIB * (1024 if unit == "G" else 1)


def _summary(counts: collections.Counter[str]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.most_common()) or "none"


def measure(stack: Stack, abuse: Abuser, abuser: concurrent.futures.Executor,
            seconds: float) -> tuple[list[str], bool]:
    """Returns the cells of the table's row, and whether they are within the bounds."""
    services: dict[str, Service] = {"game": stack.game, "deck": stack.deck}
    bystander = Bystander(stack)
    until = time.monotonic() + seconds
    outcomes = abuser.submit(abuse, until)
    bystander.run(until)

    latencies = sorted(bystander.latencies_ms)
    p99, _ = latencies[math.ceil(0.99 * len(latencies)) - 1]
    cells = [f"{p99:.0f} ms", "{:.0f} ms ({})".format(*latencies[-1]),
             _summary(collections.Counter(bystander.errors))]
    good = p99 < MAX_P99_MS and not bystander.errors
    for kind, service in services.items():
        peak = peak_memory(service) if service.process.poll() is None else None
        cells.append("died" if peak is None else f"{peak / MIB:.0f} MiB")
        good = good and peak is not None and peak <= memory_limit(kind)
    return [*cells, _summary(outcomes.result())], good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="run only the cases with one of these in the name")
    parser.add_argument("--seconds", type=float, default=6, help="of abuse in each case")
    parser.add_argument("--scale", type=float, default=1, help="below 1, shrinks the largest cases")
    options = parser.parse_args()
    names = [name for name in CASES if any(word in name for word in options.words or [""])]
    if not names:
        parser.error("The cases are: " + "; ".join(CASES))

    print("| one caller | others' p99 | their slowest call | their errors | game service's peak "
          "| deck service's peak | the caller's calls |\n" + "|---" * 7 + "|", flush=True)
    missed = []
    # gRPC does not survive a fork.
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as abuser:
        abuser.submit(os.nice, 19).result()
        for name in names:
            # A service prints the end of its log as it closes.
            with contextlib.redirect_stdout(io.StringIO()), Postgres() as server:
                with Stack(server.url, env=KEYS) as stack, contextlib.ExitStack() as cleanup:
                    abuse = CASES[name](Scene(stack, options.scale, cleanup))
                    # Or writing out the set-up's rows would slow the commits that are measured.
                    server.query("CHECKPOINT")
                    cells, good = measure(stack, abuse, abuser, options.seconds)
                    for service in (stack.game, stack.deck):
                        service.kill()
            print("| " + " | ".join([name, *cells]) + " |", flush=True)
            missed += [] if good else [name]

    print(f"\nBounds: a p99 under {MAX_P99_MS} ms, no errors, {memory_limit('game') // MIB} MiB "
          f"for the game service and {memory_limit('deck') // MIB} MiB for the deck service.")
    print("Missed by: " + "; ".join(missed) if missed else "All were kept.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
