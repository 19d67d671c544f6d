"""When a join code works, and when it does not."""

import grpc
import pytest

from faults.ledger import Caller, Table
from harness.api import bearer, game, reason_of, refused
from harness.apps import AppMatch, call, unique


def preview(replica, code, address="203.0.113.1"):
    return replica.stub.PreviewMatch(game.PreviewMatchRequest(join_code=code),
                                     metadata=[("x-real-ip", address)])


def guess_until_refused(replica, address):
    """Returns how many guesses were answered."""
    for number in range(1000):
        with pytest.raises(grpc.RpcError) as caught:
            preview(replica, f"ZZZZ-{number:04}", address)
        if reason_of(caught.value) == "RATE_LIMITED":
            return number
    raise AssertionError("Guessing has no limit.")


def test_an_hour_after_the_end_the_code_opens_nothing_and_the_tokens_still_work(stack):
    match = AppMatch(stack.game, None).start().move(finish={})
    age = "UPDATE game.matches SET end_time = now() - %s * interval '1 minute' WHERE match_id = %s"
    stack.query(age, [59, match.id])
    assert preview(stack.game, match.code).finished
    stack.query(age, [61, match.id])
    for code in (match.code, match.view.link_code):
        for method in ("PreviewMatch", "JoinMatch"):
            with refused("JOIN_CODE_NOT_FOUND"):
                call(stack.game, method, join_code=code)
    assert match.do("GetMatch").view.finished


def test_a_guesser_locks_out_neither_a_code_in_use_at_their_address_nor_a_link(start_stack):
    stack = start_stack(replicas=2, game_flags=["--address-header", "x-real-ip",
                                                "--failed-joins-per-minute", 3])
    known, unknown = AppMatch(stack.game, None), AppMatch(stack.game, None)
    preview(stack.game, known.code)
    assert guess_until_refused(stack.game, "203.0.113.1") == 3
    assert preview(stack.game, known.code).match_id == known.id
    forged = unknown.code + known.view.link_code[len(known.code):]
    for guess in (unknown.code, forged):
        with refused("RATE_LIMITED"):
            preview(stack.game, guess)
    for replica in stack.games:
        guess_until_refused(replica, "203.0.113.1")
        assert preview(replica, unknown.view.link_code).match_id == unknown.id


def test_a_join_that_is_retried_after_the_code_has_changed_gets_its_token(stack):
    match = AppMatch(stack.game, None)
    request = {"request_id": unique(), "join_code": match.code, "player_names": ["Cy"]}
    links = [match.view.link_code]
    first = call(stack.game, "JoinMatch", **request)
    links.append(match.do("ChangeJoinCode").view.link_code)
    match.do("ChangeJoinCode").do("LockMatch")
    assert call(stack.game, "JoinMatch", **request) == first
    match.do("LockMatch", unlock=True)
    for old in (match.code, *links):
        with refused("JOIN_CODE_NOT_FOUND"):
            call(stack.game, "JoinMatch", join_code=old, player_names=["Di"])
        with refused("JOIN_CODE_NOT_FOUND"):
            preview(stack.game, old)


def test_an_evening_of_200_people_behind_one_address_meets_no_limit(start_stack):
    """Four hours are 480 turns at each of ten tables. This plays a tenth of them at once, on a
    tenth of the default budget of bytes, with all of the evening's typos."""
    stack = start_stack(game_flags=["--creates-per-minute", 600,
                                    "--address-megabytes-per-day", 102])
    for _ in range(10):
        table = AppMatch(stack.game, None, player_names=[], group=unique())
        tokens = []
        for person in range(20):
            with pytest.raises(grpc.RpcError):
                call(stack.game, "JoinMatch", join_code=table.code[::-1], player_names=["Typo"])
            tokens.append(call(stack.game, "JoinMatch", join_code=table.code,
                               player_names=[f"Guest {person}"]).access_token)
        for target in range(30, 50):
            table.do("UpdateLobby", settings={"target": target, "challenge_window_seconds": 0})
        table.start()
        for turn in range(48):
            for move in ({"place": {"slot": 0}}, {"guess": {"title": "Dancing", "artist": "Ab"}},
                         {"guess": {"title": "Dancing Queen", "artist": "Abba"}}, {"reveal": {}},
                         {"next": {}}):
                table.move(tokens[turn % 20], **move)
        assert table.move(finish={}).rematch().start().view.turn.number == 1


def test_a_code_that_a_replica_remembers_stops_working_when_another_changes_it(start_stack):
    first, second = start_stack(replicas=2).games
    table = Table(Caller([first]))
    changed = second.stub.ChangeJoinCode(game.ChangeJoinCodeRequest(match_id=table.id),
                                         metadata=bearer(table.tokens[0]))
    with refused("JOIN_CODE_NOT_FOUND"):
        table.join("Cy")
    table.code = changed.match.join_code
    table.join("Cy")
    second.stub.ChangeJoinCode(game.ChangeJoinCodeRequest(match_id=table.id),
                               metadata=bearer(table.tokens[0]))
    with refused("JOIN_CODE_NOT_FOUND"):
        first.stub.PreviewMatch(game.PreviewMatchRequest(join_code=table.code))
