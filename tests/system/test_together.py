"""Together and its audience, through the API on two replicas, and by command."""

import concurrent.futures

import pytest

from faults.streams import updates_of
from harness.api import refused
from harness.apps import BOT_KEY, AppMatch, call, unique
from harness.programs import ADMIN_TOKEN, wait_until
from harness.script_match import SONGS, ScriptMatch

TOGETHER = {"together": True, "preview_seconds": 0}


def room_of(stack, players, **request):
    """A match whose host has no seat, and its players' tokens. They join by both replicas."""
    match = AppMatch(stack.games[0], BOT_KEY, player_names=[], settings=TOGETHER, **request)
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        joins = pool.map(lambda n: call(stack.games[n % 2], "JoinMatch", BOT_KEY,
                                        join_code=match.code, player_names=[f"P{n}"],
                                        person_ids=[f"{match.id} {n}"]), range(players))
        return match, [joined.access_token for joined in joins]


def watch(replica, match, credential, **fields):
    return updates_of(call(replica, "WatchMatch", credential, match_id=match.id, **fields))


def until(updates, condition):
    return next(update.match for update in updates if condition(update.match))


def test_a_crowd_answers_at_once_on_two_replicas_and_each_answer_counts_once(apps_stack):
    group = unique()
    match, tokens = room_of(apps_stack, 60, group=group)
    started = match.start().view

    def answer(n):
        for move in ({"place": {"slot": n % 2}}, {"commit": {}}):
            first, again = (call(replica, "SubmitMove", tokens[n], match_id=match.id, move=move,
                                 request_id=str(move)).match for replica in apps_stack.games)
            assert first == again and [player.name for player in first.players] == [f"P{n}"]

    with concurrent.futures.ThreadPoolExecutor(30) as pool:
        list(pool.map(answer, range(60)))
    view = match.do("GetMatch").view
    assert (view.version, view.crowd.result.answered) == (started.version + 120, 60)
    assert not view.players and len(view.crowd.leaders) == 10
    first = call(match.replica, "ListPlayers", match.token, match_id=match.id, page_size=50)
    rest = call(match.replica, "ListPlayers", match.token, match_id=match.id,
                page_token=first.next_page_token)
    everyone = [*first.players, *rest.players]
    assert {each.name: each.result.placement.slot for each in everyone} == {
        f"P{n}": n % 2 for n in range(60)}
    assert [each.place for each in everyone] == sorted(each.place for each in everyone)
    match.move(finish={})
    standings = call(match.replica, "ListStandings", BOT_KEY, group=group).standings
    assert [each.placements for each in standings] == [1] * 60
    assert match.rematch().view.crowd.seats == 60


@pytest.mark.parametrize("players", [3, 25])
def test_nothing_that_others_get_depends_on_a_sealed_answer(apps_stack, players):
    match, (own, other, *_) = room_of(apps_stack, players)
    replica = apps_stack.games[1]
    code = call(replica, "GetWatchCode", match.token, match_id=match.id).watch_code
    match.start()
    outsiders = [other, match.token, BOT_KEY, ADMIN_TOKEN, code]
    streams = [watch(replica, match, each, own_guess=True) for each in outsiders]

    def seen_after(**move):
        version = match.move(own, **move).view.version
        seen = [until(each, lambda view: view.version == version) for each in streams]
        for each in outsiders:
            seen.append(call(replica, "GetMatch", each, match_id=match.id, own_guess=True).match)
            seen.append(call(replica, "ListPlayers", each, match_id=match.id))
        seen.append(call(replica, "GetMatch", other, match_id=match.id, version=version).match)
        seen.extend(call(replica, "ListUpdates", other, match_id=match.id,
                         after_version=version - 1).updates[0].events)
        for each in seen:
            if hasattr(each, "deadlines"):
                each.version = 0
                del each.deadlines[:]
        return seen

    assert (seen_after(place={"slot": 0}) == seen_after(place={"slot": 1})
            == seen_after(guess={"title": "Sealed"}))
    [answer] = [each.answer for each in match.view.players if each.HasField("answer")]
    assert (answer.slot, answer.guess.title) == (1, "Sealed")


def test_an_erasure_reaches_sealed_guesses_and_leaves_the_results(apps_stack):
    match, tokens = room_of(apps_stack, 2)
    match.start().move(tokens[0], guess={"title": "Personal"}).move(tokens[0], place={"slot": 0})
    before = match.move(reveal={}).view
    assert b"Personal" in before.SerializeToString()
    call(match.replica, "ErasePerson", BOT_KEY, person_id=f"{match.id} 0")
    assert match.do("GetMatch").view.crowd.result == before.crowd.result
    rows = apps_stack.query("SELECT outcome FROM game.log WHERE match_id = %s", [match.id])
    assert not any(b"Personal" in bytes(outcome) for outcome, in rows)


@pytest.mark.parametrize("settings", [TOGETHER, {"challenge_window_seconds": 0}])
def test_viewers_write_nothing_see_every_reveal_and_go_with_their_code(apps_stack, settings):
    first, second = apps_stack.games
    match = AppMatch(first, BOT_KEY, player_names=["Ann"], settings=settings).start()
    code = call(first, "GetWatchCode", match.token, match_id=match.id).watch_code
    viewers = [watch(second, match, code) for _ in range(3)]
    assert not any(next(each).match.join_code for each in viewers)
    wait_until(lambda: call(first, "GetMatch", code, match_id=match.id).viewers == 3)
    assert match.view.version == match.do("GetMatch").view.version
    with refused("BAD_TOKEN"):
        call(second, "GetMatch", code, match_id=match.id, version=1)

    for _ in range(3):
        match.move(guess={"title": "Rude"}).reveal().move(next={})
    change = {"match_id": match.id, "request_id": "once"}
    for viewer in viewers:
        for draw in (1, 2, 3):
            view = until(viewer, lambda view: view.turn.draw == draw and view.turn.result.card.year)
            assert b"Rude" not in view.SerializeToString()
    new = call(first, "ChangeWatchCode", match.token, **change).watch_code
    assert code != new == call(second, "ChangeWatchCode", match.token, **change).watch_code
    with refused("BAD_TOKEN"):
        list(viewers[0])
    with refused("BAD_TOKEN"):
        call(second, "GetMatch", code, match_id=match.id)
    last = watch(second, match, new)
    match.move(finish={})
    assert list(last)[-1].match.finished
    assert not call(second, "GetMatch", new, match_id=match.rematch().id).match.finished


def test_a_stream_follows_a_lobby_into_together_and_back(apps_stack):
    match = AppMatch(apps_stack.game, BOT_KEY)
    updates = watch(apps_stack.game, match, match.token)
    next(updates)
    for together in (True, False):
        match.do("UpdateLobby", settings={"together": together})
        update = next(updates)
        assert update.snapshot and update.match.HasField("crowd") == together
    match.start()
    assert next(updates).events


def test_a_round_by_command(cli, new_cli, stack, known_deck):
    match = ScriptMatch(cli, "Ann", "--together", start=False)
    names = [word for n in range(20) for word in ("--name", f"Guest {n}")]
    cli.run("match", "join", match.code, *names)
    phone = new_cli(stack.client_env)
    bo = phone.json("match", "join", match.code, "--name", "Bo")["access_token"]
    match.start()
    match.move("play")
    [own] = match.show("--token", bo)["players"]
    slot = int(own["timeline"][0]["year"] < SONGS[match.view["turn"]["qr_payload"]].year)
    phone.run("move", match.id, "place", slot)
    assert f"committed: slot {slot}" in phone.run("move", match.id, "commit").stdout
    assert match.refusal("place", 0) == "AMBIGUOUS_SEAT"
    match.move("guess", "--title", "Wrong", "--as", "Guest 7")
    match.move("reveal")
    match.move("override", "Guest 7")
    assert [(each["name"], each["tokens"]) for each in cli.lines("match", "players", match.id)[:2]
            ] == [("Bo", 2), ("Guest 7", 3)]
    code = cli.json("match", "watch-code", match.id)["watch_code"]
    assert " 1. Bo: 2 cards" in new_cli(stack.client_env).run(
        "match", "show", "--watch-code", code).stdout
    match.move("finish")
    assert match.show("--token", bo)["players"][0]["rank"] == 1


@pytest.mark.parametrize("way", [("--together", "--preview-seconds", 0), ()])
def test_team_mates_share_one_guess_by_command(cli, new_cli, stack, known_deck, way):
    match = ScriptMatch(cli, "Ann", "--team", "Owls", *way, start=False)
    mate = new_cli(stack.client_env)
    mate.run("match", "join", match.code, "--name", "Bo", "--team", "Owls")
    match.start()
    match.move("guess", "--title", "Heroes")
    mate.run("move", match.id, "guess", "--artist", "Bowie")
    assert '"Heroes", by Bowie' in cli.run("match", "show", match.id).stdout
