"""Whoever calls pays for what the call uses, and not the owner of the match."""

import itertools

import grpc
import pytest

from faults.large_matches import repeat_row
from faults.ledger import Caller, Table
from harness.api import bearer, game, reason_of, refused
from harness.apps import AppMatch, call
from harness.programs import ADMIN_TOKEN, wait_until

SECRET, PUBLIC = "the-secret-key-of-quiz", "the-public-key-of-quiz"


def keys(creates="", live=""):
    return {"YEARWORM_APP_KEYS": f"quiz:{SECRET}:{creates}:{live}",
            "YEARWORM_PUBLIC_APP_KEYS": f"quiz:{PUBLIC}"}


@pytest.mark.parametrize("apps_creates", [2, ""])
def test_a_guests_rematches_count_against_their_address_and_not_the_app(start_stack, apps_creates):
    replica = start_stack(env=keys(apps_creates), game_flags=["--creates-per-minute", 3]).game
    match = AppMatch(replica, SECRET)
    for _ in range(3):
        match.start().move(finish={}).rematch()
    with refused("RATE_LIMITED"):
        match.start().move(finish={}).rematch()
    assert AppMatch(replica, SECRET).id


def test_a_public_key_leaves_live_matches_for_other_addresses_and_for_the_app(start_stack):
    replica = start_stack(env=keys(live=16), game_flags=["--address-header", "x-real-ip"]).game

    def create_all(key, address):
        for made in itertools.count():
            try:
                replica.stub.CreateMatch(game.CreateMatchRequest(),
                                         metadata=[*bearer(key), ("x-real-ip", address)])
            except grpc.RpcError as error:
                assert reason_of(error) == "TOO_MANY_MATCHES"
                return made

    assert create_all(PUBLIC, "192.0.2.1") == 12
    assert sum(create_all(PUBLIC, f"192.0.2.{host}") for host in range(2, 9)) == 2
    assert create_all(SECRET, "192.0.2.1") == 2


@pytest.mark.parametrize("method", ["GetMatch", "ListUpdates"])
def test_a_move_answers_all_the_reads_that_wait_for_it(start_stack, method):
    replica = start_stack().game
    table = Table(Caller([replica])).start()
    request = getattr(game, f"{method}Request")(match_id=table.id, wait_seconds=30,
                                                after_version=table.view.version)
    reads = []
    for count in range(100, 501, 100):
        reads += [getattr(replica.stub, method).future(request, metadata=bearer(table.tokens[1]))
                  for _ in range(100)]
        wait_until(lambda: replica.metrics()["yearworm_game_waiting_reads"] == count)

    version = table.move(0, place={"slot": 0}).version
    answers = (read.result() for read in reads)
    assert {(each.match if method == "GetMatch" else each.updates[0]).version
            for each in answers} == {version}


def test_matches_that_cannot_be_read_keep_no_other_from_expiring(start_stack):
    stack = start_stack()
    for _ in range(120):
        repeat_row(stack, Table(Caller([stack.game]), ["Ann"]), 1, 1)
    stack.query("UPDATE game.log SET format = 30000")
    readable = AppMatch(stack.game, None).start()

    stack.game.flags += ["--idle-match-seconds", 1]
    stack.game.restart()
    wait_until(lambda: call(stack.game, "GetMatch", ADMIN_TOKEN,
                            match_id=readable.id).match.end_reason == game.END_REASON_EXPIRED)
