"""Reads after a version, and reads that wait for the next one."""

import concurrent.futures

import grpc
import pytest

from faults.ledger import Caller, Table
from harness.api import bearer, game, refused
from harness.programs import wait_until
from harness.transports import stub_of

READS = ["GetMatch", "ListUpdates"]


@pytest.fixture
def threads():
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        yield pool


def read(replica, method, table, token, transport="http", **fields):
    request = getattr(game, f"{method}Request")(match_id=table.id, **fields)
    return getattr(stub_of(replica, transport), method)(request, metadata=bearer(token), timeout=60)


def begin_waiting(threads, replica, method, table, token, transport="http"):
    """Returns the call's future once the replica has let it wait."""
    before = waiting_reads(replica)
    call = threads.submit(read, replica, method, table, token, transport,
                          after_version=table.view.version, wait_seconds=30)
    wait_until(lambda: waiting_reads(replica) > before, what="the read to wait")
    return call


def waiting_reads(replica):
    return replica.metrics()["yearworm_game_waiting_reads"]


def test_updates_are_listed_after_any_version_and_in_pages(stack):
    table = Table(Caller(stack.games)).start()
    table.take_turn()
    log, token = table.history(), table.tokens[0]
    for after in range(len(log) + 1):
        page = read(stack.game, "ListUpdates", table, token, after_version=after)
        assert list(page.updates) == log[after:]
    first = read(stack.game, "ListUpdates", table, token, after_version=1, page_size=2)
    rest = read(stack.game, "ListUpdates", table, token, after_version=1,
                page_token=first.next_page_token)
    assert [*first.updates, *rest.updates] == log[1:]
    for after in (-1, len(log) + 1):
        with refused("NO_SUCH_VERSION"):
            read(stack.game, "ListUpdates", table, token, after_version=after, wait_seconds=30)


@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_a_waiting_read_gets_a_move_that_another_replica_took(start_stack, threads, transport):
    stack = start_stack(replicas=2)
    table = Table(Caller(stack.games[:1])).start()
    view, updates = (begin_waiting(threads, stack.games[1], method, table, table.tokens[1],
                                   transport) for method in READS)
    moved = table.move(0, place={"slot": 0})
    assert view.result().match == moved
    assert list(updates.result().updates) == table.history()[-1:]
    assert waiting_reads(stack.games[1]) == 0


def test_a_wait_that_runs_out_returns_what_there_is(stack):
    table = Table(Caller(stack.games))
    fields = {"after_version": table.view.version, "wait_seconds": 1}
    assert read(stack.game, "GetMatch", table, table.tokens[0], **fields).match == table.view
    assert not read(stack.game, "ListUpdates", table, table.tokens[0], **fields).updates


@pytest.mark.parametrize("offset", [-1, 1], ids=["behind", "from_another_history"])
def test_a_caller_at_another_version_gets_the_current_view(stack, offset):
    table = Table(Caller(stack.games))
    answer = read(stack.game, "GetMatch", table, table.tokens[0],
                  after_version=table.view.version + offset, wait_seconds=30)
    assert answer.match == table.view and waiting_reads(stack.game) == 0


def test_a_removed_player_hears_of_the_removal_and_cannot_wait_for_more(stack, threads):
    table = Table(Caller(stack.games), ["Ann", "Bo", "Cy"]).start()
    call = begin_waiting(threads, stack.game, "ListUpdates", table, table.tokens[2])
    removal = table.move(0, remove={"target_seat": 2}).version
    assert [update.version for update in call.result().updates] == [removal]
    for method in READS:
        with refused("PLAYER_DEPARTED"):
            read(stack.game, method, table, table.tokens[2], after_version=removal, wait_seconds=30)


def test_waiting_reads_count_as_streams_and_a_drain_ends_them(start_stack, threads):
    stack = start_stack(game_flags=["--max-streams", 2])
    table = Table(Caller(stack.games))
    calls = [begin_waiting(threads, stack.game, method, table, table.tokens[0]) for method in READS]
    with refused("TOO_MANY_STREAMS"):
        read(stack.game, "GetMatch", table, table.tokens[1], after_version=table.view.version,
             wait_seconds=30)
    assert table.get(stack.game) == table.view
    assert stack.game.stop() == 0
    for call in calls:
        with refused("DRAINING", grpc.StatusCode.UNAVAILABLE):
            call.result()


def test_a_waiting_read_gives_its_place_up_when_its_caller_goes(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    request = game.GetMatchRequest(match_id=table.id, after_version=table.view.version,
                                   wait_seconds=30)
    call = stack.game.stub.GetMatch.future(request, metadata=bearer(table.tokens[0]))
    wait_until(lambda: waiting_reads(stack.game) == 1, what="the read to wait")
    call.cancel()
    wait_until(lambda: waiting_reads(stack.game) == 0, timeout=15, what="the read to end")
