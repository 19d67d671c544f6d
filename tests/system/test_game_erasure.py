"""Erasing a person, or a name, from everything."""

import concurrent.futures
import subprocess
import threading

import pytest

from faults.ledger import Caller, new_id
from faults.streams import open_slow_channel, open_watch, updates_of
from harness.api import game, refused
from harness.apps import APP_KEYS, BOT_KEY, RIVAL_KEY, AppMatch, call, unique
from harness.postgres import program
from harness.programs import ADMIN_TOKEN

NAME, PERSON, GUESS = "Zebedee", "person-8675309", "Quux"
TRACES = [text for each in (NAME, PERSON, GUESS) for text in (each, each.lower())]


def traces_in(data):
    """As text, or in the hexadecimal digits in which pg_dump writes bytes."""
    return {text for text in TRACES
            if text.encode() in data or text.encode().hex().encode() in data}


def dump_of(stack):
    return subprocess.check_output([program("pg_dump"), stack.database_url])


def all_answers(replica, key, matches):
    """Every version of the matches by each call that reads, and every list."""
    answers = [call(replica, "ListMatches", ADMIN_TOKEN)]
    if key:
        answers += [call(replica, "FindMatches", key),
                    call(replica, "ListStandings", key, group="pub")]
    for match_id in matches:
        reader = {"credential": key or ADMIN_TOKEN, "match_id": match_id}
        now = call(replica, "GetMatch", **reader)
        answers += [now, call(replica, "ListUpdates", **reader),
                    call(replica, "PreviewMatch", join_code=now.match.join_code)]
        watch = call(replica, "WatchMatch", after_version=0, **reader)
        for version in range(1, now.match.version + 1):
            answers += [call(replica, "GetMatch", version=version, **reader), next(watch)]
        watch.cancel()
    return b"".join(each.SerializeToString() for each in answers)


def play_two_turns(match):
    """In PRO, with the first seat as the one to erase, who guesses and challenges."""
    match.start().move(place={"slot": 0}).move(guess={"title": f"{GUESS} 1"})
    match.move(guess={"artist": f"{GUESS} 2"}).move(reveal={}).move(override={}).move(next={})
    match.move(place={"slot": 0}).move(guess={"title": "Bo's own words"})
    match.move(challenge={"slot": 1, "guess": {"title": f"{GUESS} 3"}}).move(reveal={})
    return match.move(correct={"year": 1999}).move(next={})


def new_match(replica, key, **request):
    return AppMatch(replica, key, player_names=[NAME, "Bo"],
                    settings={"mode": game.MODE_PRO, "first_player": NAME.lower()}, **request)


def test_after_an_erasure_under_warm_caches_no_call_and_no_dump_has_the_person(start_stack):
    stack = start_stack(replicas=2, env=APP_KEYS)
    first, second = stack.games
    people = {"person_ids": [PERSON, "bo"]}
    series = play_two_turns(new_match(first, BOT_KEY, group="pub", **people)).move(finish={})
    finished = series.id
    series.rematch()
    running = play_two_turns(new_match(second, BOT_KEY, **people))
    face_down = {"request_id": new_id(), "move": {"guess": {"title": f"{GUESS} 4"}}}
    running.do("SubmitMove", **face_down)
    left = new_match(first, BOT_KEY, **people).move(seat=0, leave={})
    deleted = new_match(first, BOT_KEY, group="gone", **people).start().move(finish={})
    call(first, "DeleteMatch", ADMIN_TOKEN, match_id=deleted.id)
    matches = [finished, series.id, running.id, left.id]

    watches = [call(each, "WatchMatch", running.token, match_id=running.id) for each in stack.games]
    for replica, watch in zip(stack.games, watches):
        assert next(watch).update.snapshot
        assert traces_in(all_answers(replica, BOT_KEY, matches)) >= {NAME, PERSON, GUESS}
    assert traces_in(dump_of(stack)) >= {NAME, PERSON, GUESS}
    before = call(first, "GetMatch", BOT_KEY, match_id=finished).match

    assert call(first, "ErasePerson", RIVAL_KEY, person_id=PERSON).matches == 0
    assert call(first, "ErasePerson", BOT_KEY, person_id=PERSON).matches == 4
    for replica, watch in zip(stack.games[::-1], watches):
        assert not traces_in(all_answers(replica, BOT_KEY, matches))
        update = next(each.update for each in watch if each.HasField("update"))
        assert update.snapshot and update.match.players[0].erased
        assert not traces_in(replica.log().encode())
        assert replica.metrics()["yearworm_game_history_resets_total"] == 0
    assert not traces_in(dump_of(stack))
    # No hash is left by which to test guesses of the name or of what was typed.
    assert stack.query("SELECT request_digest FROM game.log WHERE match_id = %s "
                       "AND request_key <> 0", [running.id]) == [(0,), (0,)]
    assert not call(second, "FindMatches", BOT_KEY, person_id=PERSON).matches
    assert call(second, "ErasePerson", BOT_KEY, person_id=PERSON).matches == 0

    # The others keep all that was theirs, and play on.
    after = call(second, "GetMatch", BOT_KEY, match_id=finished).match
    assert (after.players[1], after.winner_seats) == (before.players[1], before.winner_seats)
    assert b"Bo's own words" in all_answers(second, BOT_KEY, [finished])
    assert not traces_in(running.do("SubmitMove", **face_down).view.SerializeToString())
    running.move(place={"slot": 0}).move(reveal={}).move(finish={})
    series.start().reveal().move(finish={})
    [standing] = call(first, "ListStandings", BOT_KEY, group="pub").standings
    assert (standing.name, standing.matches) == ("Bo", 2)
    assert not traces_in(dump_of(stack))


def test_an_operator_erases_a_name_from_a_match_its_rematches_and_their_group(start_stack):
    stack, secret = start_stack(replicas=2), unique()
    match, matches = new_match(stack.game, None, group=secret), []
    play_two_turns(match)
    for _ in range(2):
        matches.append(match.id)
        match.move(finish={}).rematch().start()
    matches.append(match.id)
    assert traces_in(all_answers(stack.games[1], None, matches)) >= {NAME, GUESS}

    request = {"match_id": matches[1], "name": NAME.upper()}
    assert call(stack.game, "ErasePlayer", ADMIN_TOKEN, **request).matches == 3
    assert not traces_in(all_answers(stack.games[1], None, matches) + dump_of(stack))
    standings = call(stack.game, "ListStandings", group=secret).standings
    assert [each.name for each in standings] == ["Bo"]
    with refused("PLAYER_NOT_FOUND"):
        call(stack.game, "ErasePlayer", ADMIN_TOKEN, **request)
    with refused("MATCH_NOT_FOUND"):
        call(stack.game, "ErasePlayer", ADMIN_TOKEN, match_id=new_id(), name="Bo")


@pytest.mark.parametrize("racing", ["moves", "rematches"])
def test_an_erasure_loses_no_move_and_misses_no_rematch_that_races_it(start_stack, racing):
    stack = start_stack(replicas=2, env=APP_KEYS)
    caller = Caller(stack.games)
    playing, erased = threading.Barrier(5, timeout=60), threading.Event()

    def keep_playing(_):
        match = new_match(stack.game, BOT_KEY, group="pub", person_ids=[PERSON, ""]).start()
        match_id, acknowledged = match.id, 0

        def send(method, **fields):
            request = getattr(game, f"{method}Request")(match_id=match_id, **fields)
            return caller.call(method, request, match.token).match

        playing.wait()
        while not erased.is_set():
            if racing == "moves":
                send("LockMatch", request_id=new_id())
                acknowledged += 1
            else:
                send("SubmitMove", request_id=new_id(), move={"finish": {}})
                match_id = send("CreateRematch").match_id
        # The create, the start and the erasure are a version each.
        assert racing != "moves" or send("GetMatch").version == acknowledged + 3

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        players = threads.map(keep_playing, range(4))
        try:
            playing.wait()
            caller.call("ErasePerson", game.ErasePersonRequest(person_id=PERSON), BOT_KEY)
        finally:
            erased.set()
        list(players)
    assert not traces_in(dump_of(stack))


def latest(replica, match_id):
    return call(replica, "GetMatch", BOT_KEY, match_id=match_id).match


def test_a_team_that_bore_the_persons_name_loses_it_also_in_a_rematch_without_them(start_stack):
    stack = start_stack(env=APP_KEYS)
    match = AppMatch(stack.game, BOT_KEY, player_names=["Bo"], team=NAME)
    joined = call(stack.game, "JoinMatch", BOT_KEY, join_code=match.code, player_names=[NAME],
                  person_ids=[PERSON], team=NAME)
    matches = [match.start().move(joined.access_token, leave={}).move(finish={}).id]
    matches += [match.rematch().start().move(finish={}).id, match.rematch().id]
    assert call(stack.game, "ErasePerson", BOT_KEY, person_id=PERSON).matches == 3
    assert not traces_in(all_answers(stack.game, BOT_KEY, matches) + dump_of(stack))
    assert [member.name for member in latest(stack.game, match.id).players[0].members] == ["Bo"]
    match.start()


@pytest.mark.parametrize("revoked_first", [True, False])
def test_a_rematch_does_not_keep_a_shut_out_persons_name_as_its_first_player(start_stack,
                                                                             revoked_first):
    stack = start_stack(env=APP_KEYS)
    match = AppMatch(stack.game, BOT_KEY, settings={"first_player": NAME})
    matches = [match.id]
    joined = call(stack.game, "JoinMatch", BOT_KEY, join_code=match.code, player_names=[NAME],
                  person_ids=[PERSON])
    if revoked_first:
        match.do("RevokeAccess", access_id=joined.access_id).move(finish={}).rematch()
    else:
        match.move(joined.access_token, leave={}).move(finish={}).rematch()
        match.do("UpdateLobby", settings={"first_player": NAME})
    call(stack.game, "ErasePerson", BOT_KEY, person_id=PERSON)
    assert not traces_in(all_answers(stack.game, BOT_KEY, [*matches, match.id]) + dump_of(stack))
    match.start()


@pytest.mark.parametrize("finished", [False, True], ids=["running", "finished"])
def test_a_stream_that_is_behind_does_not_go_on_with_the_erased_name(start_stack, cleanup,
                                                                     finished):
    stack = start_stack(env=APP_KEYS)
    # Large views, so that few of them fit into the connection.
    match = AppMatch(stack.game, BOT_KEY, player_names=[NAME, "Bo"], person_ids=[PERSON, ""],
                     settings={"tags": ["pop", *(f"{n:x}" + "𠀀" * 59 for n in range(15))]}).start()
    stream = open_watch(cleanup.enter_context(open_slow_channel(stack.game.address)), match.id,
                        match.token)
    next(stream)
    for number in range(240):
        match.move(**({"place": {"slot": 0}} if number % 2 else {"guess": {"title": "Hm"}}))
    if finished:
        match.move(finish={})
    call(stack.game, "ErasePerson", BOT_KEY, person_id=PERSON)
    latest(stack.game, match.id)
    before_the_snapshot = 0
    while not (update := next(updates_of(stream))).snapshot:
        before_the_snapshot += 1
    assert not traces_in(update.SerializeToString())
    # Those had left the server.
    assert before_the_snapshot < 80
