"""Deadlines and ages are kept on the database's clock, whatever happens to a replica."""

import time

import pytest

from faults.ledger import Caller, Table
from harness.api import bearer, game, refused
from harness.programs import PREFIX, wait_until


def time_outs(log):
    return [event.clock_expired.clock for update in log for event in update.events
            if event.HasField("clock_expired")]


def preview_deadline(view):
    [deadline] = [d for d in view.deadlines if d.clock == game.CLOCK_PREVIEW]
    return deadline.expire_time.ToMicroseconds() / 1e6


def database_time(stack):
    return float(stack.query("SELECT extract(epoch FROM clock_timestamp())")[0][0])


def quick_fire(replicas, seconds):
    return Table(Caller(replicas), mode=game.MODE_QUICK_FIRE, preview_seconds=seconds).start()


def test_watchers_hear_of_a_time_out_unprompted_even_if_its_replica_died(start_stack):
    stack = start_stack(replicas=3)
    doomed, *others = stack.games
    table = quick_fire([doomed], 2)
    watchers = [table.watch(replica) for replica in others]
    for watcher in watchers:
        watcher.wait_for(table.view.version)
    deadline = preview_deadline(table.move(0, play={})) - time.time() + time.monotonic()
    doomed.kill()
    for watcher in watchers:
        watcher.wait_for(table.view.version + 1)
        assert watcher.updates[-1].match.phase == game.PHASE_TIMED_OUT
        assert watcher.arrivals[-1] - deadline > -0.01
    table.caller = Caller(others)
    assert time_outs(table.verify(stack.database_url)) == [game.CLOCK_PREVIEW]


def test_a_deadline_that_passes_with_every_replica_down_gives_exactly_one_time_out(start_stack):
    stack = start_stack(replicas=3)
    table = quick_fire(stack.games, 2)
    for replica in stack.games:
        table.watch(replica).wait_for(table.view.version)
    deadline = preview_deadline(table.move(0, play={}))
    for replica in stack.games:
        replica.kill()
    wait_until(lambda: database_time(stack) > deadline)
    assert stack.query("SELECT max(version) FROM game.log") == [(table.view.version,)]

    for replica in stack.games:
        replica.start(wait=False)
    for replica in stack.games:
        replica.wait_ready()
    for replica in stack.games:
        with refused("TIME_IS_UP"):
            Caller([replica]).call("SubmitMove", table.move_request(place={"slot": 0}),
                                   table.tokens[0])
    table.move(0, reveal={})
    assert time_outs(table.verify(stack.database_url)) == [game.CLOCK_PREVIEW]


@pytest.mark.parametrize("offset", [-60, 60], ids=["replicas_fast", "replicas_slow"])
def test_a_clock_that_is_a_minute_off_cuts_no_turn_short(start_postgres, start_stack, offset):
    # The database gets the false clock, since a program with a sanitizer cannot take the library.
    [library] = [*PREFIX.glob("lib/*/faketime/libfaketime.so.1"),
                 *PREFIX.glob("lib/faketime/libfaketime.so.1")]
    server = start_postgres(variables={
        "LD_PRELOAD": str(library), "FAKETIME": f"{offset:+}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_DISABLE_SHM": "1"})
    stack = start_stack(server.url, replicas=2)
    assert database_time(stack) - time.time() == pytest.approx(offset, abs=2)

    table = quick_fire(stack.games[:1], 3)
    watcher = table.watch(stack.games[1])
    began, before = time.monotonic(), database_time(stack)
    deadline = preview_deadline(table.move(0, play={}))
    assert before + 2 < deadline < database_time(stack) + 4
    table.caller = Caller(stack.games[1:])
    table.move(0, place={"slot": 0})
    watcher.wait_for(table.view.version + 1)
    # A clock that went by the wrong time would run out at once, or a minute late.
    assert 2.95 < watcher.arrivals[-1] - began < 60
    assert time_outs(table.verify(stack.database_url)) == [game.CLOCK_PREVIEW]


def test_an_idle_match_ends_once_and_is_erased_after_the_retention(start_stack):
    stack = start_stack(replicas=2,
                        game_flags=["--idle-match-seconds", 2, "--retention-seconds", 2])
    idle, busy = (Table(Caller(stack.games)).start() for _ in range(2))
    watcher = idle.watch()

    def rows_left():
        busy.move(0, place={"slot": 0})
        time.sleep(0.2)
        return stack.query("SELECT version FROM game.log WHERE match_id = %s", [idle.id])

    wait_until(lambda: not rows_left(), what="the idle match to be erased")
    assert watcher.version == idle.view.version + 1
    assert watcher.updates[-1].match.end_reason == game.END_REASON_EXPIRED
    for replica in stack.games:
        with refused("MATCH_NOT_FOUND"):
            idle.get(replica)
    assert not busy.view.finished


def test_an_operator_ends_and_deletes_a_match_on_every_replica(start_stack):
    stack = start_stack(replicas=2)
    admin = game.AdminServiceStub(stack.game.channel)
    as_admin = bearer(stack.admin_token)
    ended, deleted = (Table(Caller(stack.games)).start() for _ in range(2))
    ended.watch(stack.games[1])
    watcher = deleted.watch(stack.games[1])
    watcher.wait_for(deleted.view.version)

    ended.note(admin.EndMatch(game.EndMatchRequest(match_id=ended.id), metadata=as_admin))
    admin.DeleteMatch(game.DeleteMatchRequest(match_id=deleted.id), metadata=as_admin)
    wait_until(lambda: "MATCH_NOT_FOUND" in watcher.interruptions, what="the watch to end")
    watcher.stop()
    [listed] = admin.ListMatches(game.ListMatchesRequest(), metadata=as_admin).matches
    assert (listed.match_id, listed.finished) == (ended.id, True)
    assert ended.view.end_reason == game.END_REASON_OPERATOR
    ended.verify(stack.database_url)
