"""The callers of abuse.py. Each runs in a process of its own until a time, and returns how its
calls ended."""

import collections
import concurrent.futures
import contextlib
import dataclasses
import itertools
import queue
import socket
import threading
import time
import types
from typing import Any, Callable, Iterable, Optional

import grpc

from faults.meters import MIB
from faults.streams import open_slow_channel
from harness.api import bearer, game, health, open_channel, reason_of
from raw_http import request

# After its first burst. Any faster, and the abuser's own Python would be what is measured.
ABUSER_CALLS_PER_SECOND = 1000
ABUSER_BYTES_PER_SECOND = 256 * MIB

Outcomes = collections.Counter[str]
# It gets the time at which to stop.
Abuser = Callable[[float], Outcomes]


@dataclasses.dataclass
class Calls:
    """Keeps `parallel` calls open on one connection, taking the serialised `requests` in turn."""

    address: str
    service: str
    method: str
    requests: list[bytes]
    parallel: int
    token: Optional[str] = None
    # For a watch: whether its updates are read, or left to pile up.
    reads: bool = False
    # How long a call is kept before another takes its place.
    seconds: Optional[float] = None
    # Sends each request this many times over, so that a huge one need not be passed around.
    repeats: int = 1
    # The least time between two calls.
    interval: float = 0

    def __call__(self, until: float) -> Outcomes:
        return _keep_calling(self, until)


def _drain(stream: Iterable[bytes]) -> None:
    with contextlib.suppress(grpc.RpcError):
        collections.deque(stream, maxlen=0)


def _keep_calling(abuse: Calls, until: float) -> Outcomes:
    requests = itertools.cycle([request * abuse.repeats for request in abuse.requests])
    size = abuse.repeats * max(map(len, abuse.requests), default=0)
    interval = max(1 / ABUSER_CALLS_PER_SECOND, size / ABUSER_BYTES_PER_SECOND, abuse.interval)
    package = "deck" if abuse.service == "Deck" else "game"
    path = f"/yearworm.{package}.v1.{abuse.service}Service/{abuse.method}"
    outcomes: Outcomes = collections.Counter()
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    # Python cancels a call that nothing refers to.
    calls: set[Any] = set()

    with open_slow_channel(abuse.address) as channel:
        start = (channel.unary_stream(path) if abuse.method in ("WatchMatch", "PlayMatch")
                 else channel.unary_unary(path).future)

        def call_again() -> None:
            call = start(next(requests), metadata=bearer(abuse.token), timeout=abuse.seconds)
            calls.add(call)
            call.add_done_callback(ended.put)
            if abuse.reads:
                threading.Thread(target=_drain, args=(call,), daemon=True).start()

        for _ in range(abuse.parallel):
            call_again()
        due = time.monotonic()
        with contextlib.suppress(queue.Empty):
            while (left := until - time.monotonic()) > 0:
                call = ended.get(timeout=left)
                calls.remove(call)
                outcomes[reason_of(call) or call.code().name] += 1
                due += interval
                time.sleep(max(0, due - time.monotonic()))
                call_again()
        return outcomes + collections.Counter(open=len(calls) - ended.qsize())


def _repeat(attempt: Callable[[], str], until: float, threads: int = 1) -> Outcomes:
    def run(_: int) -> Outcomes:
        outcomes: Outcomes = collections.Counter()
        while time.monotonic() < until:
            try:
                outcomes[attempt()] += 1
            except grpc.RpcError as error:
                outcomes[reason_of(error) or error.code().name] += 1
        return outcomes

    with concurrent.futures.ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(run, range(threads)), collections.Counter())


def http_requests(url: str, path: str, options: dict[str, Any], until: float) -> Outcomes:
    """Four at a time. `options` are those of raw_http.request()."""
    def attempt() -> str:
        answer = request(types.SimpleNamespace(http_url=url), path, **options)
        return str(answer.headers["yearworm-reason"] or answer.status)
    return _repeat(attempt, until, threads=4)


def rematches(address: str, match_id: str, token: str, until: float) -> Outcomes:
    stub = game.GameServiceStub(open_channel(address))

    def attempt() -> str:
        nonlocal match_id
        with contextlib.suppress(grpc.RpcError):
            stub.SubmitMove(game.SubmitMoveRequest(match_id=match_id, move={"finish": {}}),
                            metadata=bearer(token))
        match_id = stub.CreateRematch(game.CreateRematchRequest(match_id=match_id),
                                      metadata=bearer(token)).match.match_id
        return "OK"
    return _repeat(attempt, until)


def waiting_reads(address: str, match_id: str, token: str, until: float) -> Outcomes:
    """Has 500 reads wait, and wakes them with a move."""
    stub = game.GameServiceStub(open_channel(address))
    outcomes: Outcomes = collections.Counter()

    def move() -> int:
        placing = game.SubmitMoveRequest(match_id=match_id, move={"place": {"slot": 0}})
        return int(stub.SubmitMove(placing, metadata=bearer(token)).match.version)

    version = move()
    while time.monotonic() < until:
        waiting = game.ListUpdatesRequest(match_id=match_id, after_version=version, wait_seconds=5)
        reads = []
        for _ in range(500):
            reads.append(stub.ListUpdates.future(waiting, metadata=bearer(token)))
            time.sleep(1 / ABUSER_CALLS_PER_SECOND)
        version = move()
        outcomes.update(reason_of(read) or read.code().name for read in reads)
    return outcomes


def new_connections(address: str, until: float) -> Outcomes:
    """Each with a request that is slow to come, beside sockets that do nothing."""
    def slowly() -> Iterable[bytes]:
        time.sleep(0.01)
        yield health.HealthCheckRequest().SerializeToString()

    def attempt() -> str:
        with open_channel(address) as channel:
            channel.stream_unary("/grpc.health.v1.Health/Check")(slowly())
        return "OK"

    host, port = address.split(":")
    with contextlib.ExitStack() as idle:
        for _ in range(200):
            idle.enter_context(socket.create_connection((host, int(port))))
        return _repeat(attempt, until, threads=8)
