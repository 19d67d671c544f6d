"""A long match is loaded from its checkpoint, and is then the same as if all its log were read."""

import itertools

import pytest

from faults.large_matches import play_past_a_checkpoint
from faults.ledger import Caller, Table
from faults.streams import open_watch, updates_of
from harness.api import game, refused
from harness.apps import call
from harness.programs import ADMIN_TOKEN


def checkpoints(stack):
    return stack.query("SELECT version, state FROM game.checkpoints")


def test_a_new_replica_loads_a_long_match_without_its_earlier_rows(start_stack):
    stack = start_stack()
    table = play_past_a_checkpoint(Table(Caller(stack.games)).start())
    [(version, _)] = checkpoints(stack)
    assert table.view.version - 128 <= version < table.view.version
    # Whoever reads this row fails.
    stack.query(r"UPDATE game.log SET outcome = '\xff' WHERE version = %s", [version - 1])
    assert table.get(stack.add_game()) == table.view

    stack.query("DELETE FROM game.checkpoints")
    with refused("MATCH_DAMAGED"):
        table.get(stack.add_game())


def test_a_stream_resumes_from_a_checkpoint_with_the_views_that_the_whole_log_gives(start_stack):
    stack = start_stack()
    table = play_past_a_checkpoint(Table(Caller(stack.games)).start())
    [(version, _)] = checkpoints(stack)

    def resume(after):
        stream = open_watch(stack.game.channel, table.id, table.tokens[0], after_version=after)
        updates = list(itertools.islice(updates_of(stream), table.view.version - after))
        stream.cancel()
        return updates

    whole = resume(0)
    assert resume(version - 1) == whole[version - 1:]
    stack.query(r"UPDATE game.log SET outcome = '\xff' WHERE version = %s", [version - 1])
    assert resume(version) == whole[version:]
    assert resume(table.view.version - 1) == whole[-1:]


def test_secrets_and_request_ids_from_before_a_checkpoint_still_count(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games), mode=game.MODE_PRO).start()
    guess = table.move_request(guess={"title": "A Secret Guess"})
    first = table.note(table.caller.call("SubmitMove", guess, table.tokens[0]))
    play_past_a_checkpoint(table)

    table.caller = Caller([stack.add_game()])
    assert table.caller.call("SubmitMove", guess, table.tokens[0]) == first
    guess.move.guess.title = "Another"
    with refused("REQUEST_ID_REUSED"):
        table.caller.call("SubmitMove", guess, table.tokens[0])
    assert b"A Secret Guess" not in table.move(0, place={"slot": 0}).SerializeToString()
    assert table.move(0, reveal={}).turn.result.placement.guess.title == "A Secret Guess"
    table.verify(stack.database_url)


@pytest.mark.parametrize("change", [
    r"state = '\xff'", "state = ''", "layout = layout + 1, state = overlay(state PLACING 'Zed' "
    "FROM position('Ann' IN state))", "fingerprint = fingerprint # 1", "version = version - 1"],
    ids=["garbled", "empty", "of_a_later_release", "of_another_history", "of_another_version"])
def test_a_checkpoint_that_cannot_be_trusted_is_passed_over(start_stack, change):
    stack = start_stack()
    table = play_past_a_checkpoint(Table(Caller(stack.games)).start())
    stack.query(f"UPDATE game.checkpoints SET {change}")
    replica = stack.add_game()
    assert table.get(replica) == table.view
    stream = open_watch(replica.channel, table.id, table.tokens[0],
                        after_version=table.view.version - 1)
    assert next(updates_of(stream)).match == table.view
    stream.cancel()
    table.caller = Caller([replica])
    table.take_turn()
    table.verify(stack.database_url)


@pytest.mark.parametrize("end", [
    lambda stack, table: table.move(0, finish={}),
    lambda stack, table: call(stack.game, "DeleteMatch", ADMIN_TOKEN, match_id=table.id),
], ids=["finished", "deleted"])
def test_a_checkpoint_goes_with_its_match(start_stack, end):
    stack = start_stack()
    table = play_past_a_checkpoint(Table(Caller(stack.games)).start())
    assert checkpoints(stack)
    end(stack, table)
    assert not checkpoints(stack)


def test_no_checkpoint_keeps_an_erased_name_or_brings_it_back(start_stack):
    stack = start_stack(replicas=2)
    table = play_past_a_checkpoint(Table(Caller(stack.games), ["Ann", "Zebedee"]).start())
    assert b"Zebedee" in bytes(checkpoints(stack)[0][1])
    call(stack.game, "ErasePlayer", ADMIN_TOKEN, match_id=table.id, name="Zebedee")
    assert not checkpoints(stack)

    table.take_turn()
    play_past_a_checkpoint(table)
    assert b"Zebedee" not in bytes(checkpoints(stack)[0][1])
    assert table.get(stack.add_game()) == table.view and table.view.players[1].erased
