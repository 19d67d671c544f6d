"""Holds the game service to its promise: what it acknowledged is in the log exactly once, and every
watcher saw that log."""

import collections
import itertools
import random
import threading
import time
import uuid
from typing import Any, Optional, Sequence

import grpc

from harness.api import bearer, game, reason_of
from harness.postgres import query
from harness.programs import wait_until
from harness.service import Service

PATIENCE_SECONDS = 90
# gRPC itself answers CANCELLED to a call that arrives just as its server shuts down.
_UNCERTAIN = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED,
              grpc.StatusCode.CANCELLED)


def new_id() -> str:
    return str(uuid.uuid4())


class Caller:
    """Sends each call to a replica picked at random, and retries it on the others in turn.

    Any thread may use it. `failures` counts the codes of the tries that were repeated.
    """

    def __init__(self, replicas: Sequence[Service], timeout: float = 10) -> None:
        self.stubs = [replica.stub for replica in replicas]
        self.failures: collections.Counter[grpc.StatusCode] = collections.Counter()
        self.slowest_seconds = 0.0
        self._timeout = timeout

    def call(self, method: str, request: Any, token: Optional[str] = None) -> Any:
        began = time.monotonic()
        stubs = itertools.cycle(random.sample(self.stubs, len(self.stubs)))
        while True:
            try:
                response = getattr(next(stubs), method)(
                    request, metadata=bearer(token), timeout=self._timeout)
            except grpc.RpcError as error:
                if error.code() not in _UNCERTAIN or time.monotonic() - began > PATIENCE_SECONDS:
                    raise
                self.failures[error.code()] += 1
                time.sleep(random.uniform(0.01, 0.1))
            else:
                self.slowest_seconds = max(self.slowest_seconds, time.monotonic() - began)
                return response


class Watcher:
    """Follows a match from its first update, and resumes on any of the stubs when a stream ends."""

    def __init__(self, stubs: Sequence[Any], match_id: str, token: str, views: bool = True) -> None:
        self.updates: list[Any] = []
        self.arrivals: list[float] = []
        self.interruptions: list[str] = []
        self._stubs, self._token = stubs, token
        self._request = game.WatchMatchRequest(match_id=match_id, after_version=0,
                                               omit_views=not views)
        self._stopped = False
        self._stream: Any = None
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def version(self) -> int:
        return int(self.updates[-1].version) if self.updates else 0

    def wait_for(self, version: int) -> None:
        wait_until(lambda: self.version >= version, PATIENCE_SECONDS, f"version {version}")

    def stop(self) -> None:
        self._stopped = True
        while self._thread.is_alive():
            if self._stream:
                self._stream.cancel()
            self._thread.join(0.05)

    def _follow(self) -> None:
        while not self._stopped:
            try:
                self._stream = random.choice(self._stubs).WatchMatch(self._request,
                                                                     metadata=bearer(self._token))
                for message in self._stream:
                    if message.HasField("update"):
                        self._keep(message.update)
                return
            except grpc.RpcError as error:
                self.interruptions.append(reason_of(error) or error.code().name)
                time.sleep(random.uniform(0.01, 0.1))
            except ValueError:
                return  # The test has closed the channel.

    def _keep(self, update: Any) -> None:
        self.arrivals.append(time.monotonic())
        self.updates.append(update)
        self._request.after_version = update.version
        self._request.after_fingerprint = update.fingerprint


class Table:
    """A lobby with an access token for each player. The first player is the host.

    There is no challenge window unless `settings` ask for one. `acknowledged` has the version of
    every accepted command, with its events where the answer had them.
    """

    def __init__(self, caller: Caller, players: Sequence[str] = ("Ann", "Bo"),
                 app_key: Optional[str] = None, **settings: Any) -> None:
        self.caller = caller
        self.acknowledged: list[tuple[int, Optional[list[Any]]]] = []
        self.watchers: list[Watcher] = []
        self.creation = game.CreateMatchRequest(
            request_id=new_id(), player_names=players[:1],
            settings={"challenge_window_seconds": 0, **settings})
        created = self.note(caller.call("CreateMatch", self.creation, app_key))
        self.id, self.code = created.match_id, created.join_code
        self.tokens: list[str] = [created.access_token]
        for name in players[1:]:
            self.join(name)

    def note(self, response: Any) -> Any:
        """Enters an accepted command in the ledger."""
        events = list(response.events) if hasattr(response, "events") else None
        self.acknowledged.append((response.match.version, events))
        self.view = response.match
        return response

    def join(self, *names: str) -> str:
        request = game.JoinMatchRequest(request_id=new_id(), join_code=self.code,
                                        player_names=names)
        token: str = self.note(self.caller.call("JoinMatch", request)).access_token
        self.tokens += [token] * len(names)
        return token

    def start(self) -> "Table":
        request = game.StartMatchRequest(match_id=self.id, request_id=new_id())
        self.note(self.caller.call("StartMatch", request, self.tokens[0]))
        return self

    def move_request(self, **move: Any) -> Any:
        return game.SubmitMoveRequest(match_id=self.id, request_id=new_id(), move=move)

    def move(self, seat: int, **move: Any) -> Any:
        """As in move(0, place={"slot": 1}). Returns the view."""
        request = self.move_request(**move)
        return self.note(self.caller.call("SubmitMove", request, self.tokens[seat])).match

    def take_turn(self) -> None:
        seat = self.view.active_seat
        self.move(seat, place={"slot": 0})
        self.move(seat, reveal={})
        self.move(seat, next={})

    def get(self, replica: Service) -> Any:
        """One replica's view, without a retry."""
        return replica.stub.GetMatch(game.GetMatchRequest(match_id=self.id),
                                     metadata=bearer(self.tokens[0]), timeout=30).match

    def watch(self, *replicas: Service, views: bool = True) -> Watcher:
        """Through these replicas, or through all of the caller's."""
        stubs = [replica.stub for replica in replicas] or self.caller.stubs
        self.watchers.append(Watcher(stubs, self.id, self.tokens[0], views))
        return self.watchers[-1]

    def history(self) -> list[Any]:
        request = game.ListUpdatesRequest(match_id=self.id, page_size=500)
        updates = []
        while True:
            page = self.caller.call("ListUpdates", request, self.tokens[0])
            updates += page.updates
            if not page.next_page_token:
                return updates
            request.page_token = page.next_page_token

    def verify(self, database_url: str, resets: int = 0) -> list[Any]:
        """Checks the promise, stops the watchers, and returns the log.

        `resets` is how often each watcher must have been told to start afresh.
        """
        log = self.history()
        rows = query(database_url, "SELECT version, fingerprint FROM game.log "
                     "WHERE match_id = %s AND version <= %s ORDER BY 1", [self.id, len(log)])
        assert [(version, fingerprint % 2**64) for version, fingerprint in rows] == [
            (index + 1, update.fingerprint) for index, update in enumerate(log)]

        commands = [u.version for u in log if not u.events[0].HasField("clock_expired")]
        assert commands == sorted(version for version, _ in self.acknowledged)
        for version, events in self.acknowledged:
            assert events in (None, list(log[version - 1].events)), version

        for watcher in self.watchers:
            wait_until(lambda: watcher.updates and watcher.version >= len(log)
                       and sum(update.snapshot for update in watcher.updates) >= resets,
                       PATIENCE_SECONDS, "a watcher to catch up")
            watcher.stop()
            _verify_watcher(watcher.updates, log, resets)
        return log


def _verify_watcher(seen: list[Any], log: list[Any], resets: int) -> None:
    snapshots = [index for index, update in enumerate(seen) if update.snapshot]
    assert len(snapshots) == resets
    if snapshots:
        snapshot, *seen = seen[snapshots[-1]:]
        assert snapshot.fingerprint == log[snapshot.version - 1].fingerprint
        log = log[snapshot.version:]
    # A clock may have run out since the log was read.
    assert [(u.version, u.fingerprint, u.events) for u in seen[:len(log)]] == [
        (u.version, u.fingerprint, u.events) for u in log]


def use_up_wrong_codes(replica: Service) -> None:
    """Guesses join codes until the replica makes this machine wait."""
    while True:
        try:
            replica.stub.JoinMatch(game.JoinMatchRequest(join_code="0000-0000"))
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
                return
            assert error.code() == grpc.StatusCode.NOT_FOUND
