"""Past a limit comes a quick refusal that names it, and the service goes on."""

import contextlib
import socket
import struct
from pathlib import Path
from urllib.parse import urlsplit

import grpc
import psycopg2
import pytest

from faults.ledger import Caller, Table, new_id
from harness.api import bearer, game, health, open_channel, reason_of, refused
from harness.programs import wait_until

EXHAUSTED = grpc.StatusCode.RESOURCE_EXHAUSTED


def refusal_of(call):
    with pytest.raises(grpc.RpcError) as refusal:
        call()
    return refusal.value


def open_watch(replica, table):
    stream = replica.stub.WatchMatch(game.WatchMatchRequest(match_id=table.id),
                                     metadata=bearer(table.tokens[0]))
    next(stream)
    return stream


def test_text_past_a_limit_is_refused_with_the_limit_and_changes_nothing(stack):
    table = Table(Caller(stack.games), allow_late_joins=True).start()
    long_id = table.move_request(skip={})
    long_id.request_id = "x" * 129
    short_secret = game.JoinMatchRequest(request_id="guessable", join_code=table.code)
    for call, reason, limit in [
            (lambda: table.join("x" * 33), "NAME_TOO_LONG", "32"),
            (lambda: table.join(*"abcdefghijklmnopqrs"), "MATCH_FULL", "20"),
            (lambda: table.move(0, guess={"title": "x" * 201}), "GUESS_TOO_LONG", "200"),
            (lambda: table.move(0, guess={"title": "x" * 100_000}), "REQUEST_TOO_LARGE", "200"),
            (lambda: table.move(0, guess={"title": "x" * 5_000_000}), "REQUEST_TOO_LARGE", "200"),
            (lambda: table.caller.call("SubmitMove", long_id, table.tokens[0]), "BAD_REQUEST_ID",
             "128"),
            (lambda: table.caller.call("JoinMatch", short_secret), "BAD_REQUEST_ID", "20")]:
        error = refusal_of(call)
        assert reason_of(error) == reason and limit in error.details()
    table.take_turn()
    table.verify(stack.database_url)


def test_wrong_join_codes_and_new_matches_are_rate_limited(start_stack):
    stack = start_stack(game_flags=["--failed-joins-per-minute", 3, "--creates-per-minute", 2])
    table, _ = (Table(Caller(stack.games), "ABCDEF") for _ in range(2))
    with refused("RATE_LIMITED", EXHAUSTED):
        Table(table.caller)
    for _ in range(3):
        with refused("JOIN_CODE_NOT_FOUND"):
            table.caller.call("JoinMatch", game.JoinMatchRequest(join_code="0000-0000"))
    # A right code too, or guessing could go on, unless this address has had it before.
    elsewhere = Table(Caller([stack.add_game()]))
    error = refusal_of(
        lambda: table.caller.call("JoinMatch", game.JoinMatchRequest(join_code=elsewhere.code)))
    assert reason_of(error) == "RATE_LIMITED" and "3 wrong join codes" in error.details()
    table.start().take_turn()
    table.verify(stack.database_url)


def test_each_app_key_has_limits_of_its_own(start_stack):
    slow, small = "key-of-the-slow-app", "key-of-the-small-app"
    stack = start_stack(replicas=2, env={"YEARWORM_APP_KEYS": f"slow:{slow}:1,small:{small}::2"})
    caller = Caller(stack.games[:1])
    with refused("BAD_APP_KEY", grpc.StatusCode.UNAUTHENTICATED):
        Table(caller)
    Table(caller, app_key=slow)
    with refused("RATE_LIMITED", EXHAUSTED):
        Table(caller, app_key=slow)

    table, _ = (Table(caller, app_key=small) for _ in range(2))
    with refused("TOO_MANY_MATCHES", EXHAUSTED):
        Table(Caller(stack.games[1:]), app_key=small)
    table.move(0, finish={})
    Table(caller, app_key=small)


def test_streams_are_limited_and_a_closed_one_makes_room(start_stack):
    stack = start_stack(game_flags=["--max-streams", 2])
    table = Table(Caller(stack.games))
    streams = [open_watch(stack.game, table) for _ in range(2)]
    with refused("TOO_MANY_STREAMS", EXHAUSTED):
        open_watch(stack.game, table)
    streams.pop().cancel()
    wait_until(lambda: stack.game.metrics()["yearworm_game_streams"] == 1)
    open_watch(stack.game, table)


def test_a_full_cache_evicts_unused_matches_and_refuses_only_when_all_are_watched(start_stack):
    stack = start_stack(game_flags=["--max-matches", 2])
    tables = [Table(Caller(stack.games)).start() for _ in range(5)]
    for table in tables * 2:
        table.take_turn()
    for table in tables:
        table.verify(stack.database_url)
    streams = [open_watch(stack.game, table) for table in tables[:2]]
    with refused("TOO_MANY_MATCHES", EXHAUSTED):
        tables[2].take_turn()
    tables[0].take_turn()
    assert any(message.HasField("update") for message in streams[0])


def test_overload_is_refused_at_once_and_nobody_hears_of_a_move_before_its_commit(start_stack):
    stack = start_stack(game_flags=["--max-pending-commands", 8])
    table = Table(Caller(stack.games)).start()
    watcher = table.watch()
    watcher.wait_for(table.view.version)
    with contextlib.closing(psycopg2.connect(stack.database_url)) as blocker:
        blocker.cursor().execute("LOCK game.log IN EXCLUSIVE MODE")
        stub = stack.game.stub
        calls = [stub.SubmitMove.future(table.move_request(guess={"title": new_id()}),
                                        metadata=bearer(table.tokens[0])) for _ in range(40)]
        wait_until(lambda: sum(call.done() for call in calls) >= 32)
        refusals = [call.exception() for call in calls if call.done()]
        waiting = [call for call in calls if not call.done()]
        assert watcher.version == table.view.version
    assert {(reason_of(error), error.code()) for error in refusals} == {("OVERLOADED", EXHAUSTED)}
    assert len(waiting) == 8
    for call in waiting:
        table.note(call.result())
    table.verify(stack.database_url)


def test_grpc_connections_past_the_limit_are_closed_until_one_ends(start_stack, cleanup):
    replica = start_stack(game_flags=["--max-grpc-connections", 2]).game

    def is_served():
        channel = cleanup.enter_context(open_channel(replica.address))
        check = health.HealthStub(channel).Check.future(health.HealthCheckRequest(), timeout=30)
        if check.exception():
            channel.close()
        return channel if not check.exception() else None

    first, second = is_served(), is_served()
    assert first and second and not is_served()
    first.close()
    wait_until(is_served, what="the place to be given back")


def test_connections_that_are_reset_at_once_leave_no_file_open(start_stack):
    """A load balancer checks a port like this."""
    replica = start_stack().game
    files = Path(f"/proc/{replica.pid}/fd")
    before = len(list(files.iterdir()))
    for address in (replica.address, urlsplit(replica.http_url).netloc):
        host, port = address.split(":")
        for _ in range(200):
            with socket.create_connection((host, int(port))) as check:
                check.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    with open_channel(replica.address) as channel:
        health.HealthStub(channel).Check(health.HealthCheckRequest(), timeout=30)
    # The replica may have opened a few connections of its own.
    wait_until(lambda: len(list(files.iterdir())) < before + 20, what="the sockets to be closed")
