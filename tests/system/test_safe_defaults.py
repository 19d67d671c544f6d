"""A server that nobody has configured stays closed, bounded and private."""

import gzip
import json
import subprocess
import time
import types

import grpc
import pytest

import deck_calls
from faults import stored_database
from harness.api import bearer, deck, game, open_channel, reason_of, refused
from harness.apps import APP_KEYS, BOT_KEY, PUBLIC_KEY, RIVAL_KEY, AppMatch, call, unique
from harness.postgres import query
from harness.programs import ADMIN_TOKEN, free_port, wait_until
from harness.transports import stub_of
from mock_music_services import MockMusicServices
from raw_http import DECK, GAME, request

NO_KEYS = {"YEARWORM_APP_KEYS": None, "YEARWORM_PUBLIC_APP_KEYS": None}
RIVALS_PUBLIC_KEY = "public-key-of-the-rival"
LONG_TAGS = {"tags": [f"{number:02}" * 50 for number in range(16)]}


def restart_with(stack, env):
    for service in (stack.deck, stack.game):
        service.env.update(env)
        service.restart()


def play_a_card(match):
    return match.start().reveal()


def count(stack, table):
    return stack.query(f"SELECT count(*) FROM game.{table}")[0][0]


def test_a_server_that_has_had_keys_stays_closed_until_its_operator_opens_it(start_stack):
    stack = start_stack()
    earlier = AppMatch(stack.game, None).start().move(finish={})
    restart_with(stack, APP_KEYS)
    restart_with(stack, NO_KEYS)
    with refused("BAD_APP_KEY"):
        AppMatch(stack.game, None)
    with refused("APP_REMOVED"):
        earlier.rematch()
    assert "--open-to-all" in stack.game.log()
    assert AppMatch(stack.add_game(["--open-to-all"], NO_KEYS), None).start()


def test_a_removed_apps_matches_finish_none_begins_and_the_operator_purges_the_rest(start_stack,
                                                                                    new_cli):
    stack = start_stack(env=APP_KEYS)
    for key in (BOT_KEY, RIVAL_KEY):
        deck_calls.call(stack.deck, "ImportDeck", key, deck="own",
                        file=deck_calls.playlist(range(9)))
    running = AppMatch(stack.game, BOT_KEY, group="club", settings={"decks": ["own"]}).start()
    lobby = AppMatch(stack.game, PUBLIC_KEY)
    rivals = play_a_card(AppMatch(stack.game, RIVAL_KEY, group="club")).move(finish={})
    restart_with(stack, {**NO_KEYS, "YEARWORM_APP_KEYS": f"rival:{RIVAL_KEY}"})

    running.reveal().move(finish={})
    for begin in (lobby.start, running.rematch):
        with refused("APP_REMOVED"):
            begin()
    operator = new_cli(stack.client_env)

    def apps():
        return [[app[field] for field in ("name", "has_key", "matches", "standings", "decks")]
                for app in operator.lines("app", "list")]

    rival = ["rival", True, 1, 2, ["own"]]
    assert apps() == [["bot", False, 2, 2, ["own"]], rival]
    assert operator.refusal("app", "delete", "rival")["reason"] == "APP_HAS_KEY"
    assert deck_calls.refusal(stack.deck, "ListDecks", RIVAL_KEY, of_apps=True)[0] == "ADMIN_ONLY"
    assert deck_calls.refusal(stack.deck, "DeleteDeck", RIVAL_KEY, app="bot",
                              deck="own")[0] == "ADMIN_ONLY"
    operator.run("app", "delete", "bot")
    assert apps() == [rival]
    assert stack.query("SELECT count(DISTINCT group_id) FROM game.recent_songs") == [(1,)]
    assert rivals.rematch().start()


def test_an_address_has_a_budget_of_bytes_and_a_secret_key_has_none(start_stack):
    stack = start_stack(env=APP_KEYS, game_flags=["--address-megabytes-per-day", 1])
    running, lobby = AppMatch(stack.game, PUBLIC_KEY).start(), AppMatch(stack.game, PUBLIC_KEY)
    with refused("RATE_LIMITED"):
        for _ in range(100):
            lobby.do("UpdateLobby", settings=LONG_TAGS)
    assert stack.query("SELECT sum(length(outcome)) < 100000 FROM game.log") == [(True,)]
    with refused("RATE_LIMITED"):
        AppMatch(stack.game, PUBLIC_KEY)
    running.move(place={"slot": 0})
    lobby.do("UpdateLobby", BOT_KEY, settings=LONG_TAGS)
    assert AppMatch(stack.game, BOT_KEY)
    with refused("RATE_LIMITED"):
        for _ in range(100):
            for _ in range(150):
                running.move(guess={"title": "é" * 200, "artist": "é" * 200})
            running.move(replace={})
    assert running.move(finish={}).view.finished


def test_an_idle_lobby_is_deleted_and_an_idle_match_ends_without_a_win_for_anyone(start_stack):
    stack = start_stack()
    group = unique()
    AppMatch(stack.game, None, group=group)
    played = play_a_card(AppMatch(stack.game, None, group=group))
    AppMatch(stack.game, None, group=group).start().move(finish={})
    restart_with(stack, {"YEARWORM_IDLE_MATCH_SECONDS": "1"})
    wait_until(lambda: played.do("GetMatch").view.finished and count(stack, "matches") == 2)
    assert played.view.end_reason == game.END_REASON_EXPIRED
    assert not call(stack.game, "ListStandings", group=group).standings


def test_a_secret_group_goes_with_its_last_match(start_stack):
    stack = start_stack()
    for _ in range(5):
        play_a_card(AppMatch(stack.game, None, group=unique())).move(finish={})
    assert count(stack, "standings") == 10
    restart_with(stack, {"YEARWORM_RETENTION_SECONDS": "1"})
    wait_until(lambda: count(stack, "matches") == 0)
    assert (count(stack, "standings"), count(stack, "recent_songs")) == (0, 0)


def test_one_secret_is_a_group_of_its_own_in_each_app(start_stack):
    replica = start_stack(env={**APP_KEYS, "YEARWORM_PUBLIC_APP_KEYS":
                               f"bot:{PUBLIC_KEY},rival:{RIVALS_PUBLIC_KEY}"}).game
    group = unique()
    names = {PUBLIC_KEY: "Ann", RIVALS_PUBLIC_KEY: "Bo"}
    ids = {key: play_a_card(AppMatch(replica, key, player_names=[name], group=group))
           .move(finish={}).id for key, name in names.items()}
    for key, name in names.items():
        found = call(replica, "FindMatches", key, group=group).matches
        assert [match.match_id for match in found] == [ids[key]]
        standings = call(replica, "ListStandings", key, group=group).standings
        assert [line.name for line in standings] == [name]
    assert not call(replica, "FindMatches", group=group).matches


def test_a_stored_secret_group_stays_with_the_app_that_made_it(start_stack):
    stack, group = start_stack(), unique()
    settings = {"min_year": 1980, "max_year": 1983}
    finished = play_a_card(AppMatch(stack.game, None, group=group, settings=settings))
    heard = {card.title for card in finished.move(finish={}).cards_shown()}
    running = play_a_card(AppMatch(stack.game, None, group=group, settings={"max_year": 1970}))
    # Back to when a secret gave the same id with any app's public key as with none.
    stack.query("""UPDATE game.matches SET app = 'bot'; UPDATE game.standings SET app = 'bot';
                   DROP TABLE game.earlier_codes, game.events, game.event_names, game.feeds,
                     game.webhooks, game.usage, game.recent_notes, game.deck_notes,
                     game.held_notes, game.kept_groups CASCADE;
                   ALTER TABLE game.matches DROP salt, DROP salted_through, DROP creator,
                     DROP started, DROP end_reason, DROP players;
                   DELETE FROM game.migrations WHERE number >= 5""")
    restart_with(stack, APP_KEYS)
    running.move(finish={})
    mine = {"credential": PUBLIC_KEY, "group": group}
    assert len(call(stack.game, "FindMatches", **mine).matches) == 2
    assert [line.matches for line in call(stack.game, "ListStandings", **mine).standings] == [2, 2]
    assert not call(stack.game, "ListStandings", group=group).standings
    match = AppMatch(stack.game, PUBLIC_KEY, group=group, settings=settings).start()
    while match.view.cards_left:
        match.move(replace={})
    assert {card.title for card in match.move(finish={}).cards_shown()[-3:]} == heard


@pytest.mark.parametrize("mask", ['"updateMask": "{}"', '"update_mask": ["{}"]',
                                  'updateMask: "{}"', '"update\\u004dask": "{}"'])
@pytest.mark.parametrize("bracket", ["(", "\\u0028"])
def test_a_mask_that_unfolds_is_refused_before_it_does(apps_stack, mask, bracket):
    for service, path, size in [(apps_stack.game, GAME + "UpdateLobby", 6000),
                                (apps_stack.deck, DECK + "UpdateSong", 30000)]:
        body = "{" + mask.format("a" * size + bracket + "b," * size + "b)") + "}"
        answer = request(service, path, gzip.compress(body.encode()), token=BOT_KEY,
                         content_encoding="gzip")
        assert answer.refusal == (400, "UNREADABLE_REQUEST")
        assert "without brackets" in answer.json["message"]


def test_brackets_are_fine_outside_the_mask(stack):
    match = AppMatch(stack.game, None)
    answer = request(stack.game, GAME + "UpdateLobby", token=match.token, body=json.dumps(
        {"matchId": match.id, "updateMask": "tags", "settings": {"tags": ["pop (80s)"]}}))
    assert answer.json["match"]["settings"]["tags"] == ["pop (80s)"]


@pytest.fixture
def lan_address():
    """One of this computer's own addresses that is not loopback."""
    found = [each for each in subprocess.check_output(["hostname", "-I"], text=True).split()
             if "." in each]
    return found[0] if found else pytest.skip("This computer has only loopback.")


@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_from_the_network_the_admin_token_needs_tls_or_a_setting(start_stack, lan_address,
                                                                 transport):
    stack = start_stack()
    match = AppMatch(stack.game, None)
    for service in (stack.game, stack.deck):
        service.address = f"{lan_address}:{free_port()}"
        service.http_url = f"http://{lan_address}:{free_port()}"

    def reasons():
        remote = {service: types.SimpleNamespace(address=service.address, http_url=service.http_url)
                  for service in (stack.game, stack.deck)}
        calls = [(stack.game, "AdminService", "ListMatches", game.ListMatchesRequest()),
                 (stack.game, "GameService", "GetMatch", game.GetMatchRequest(match_id=match.id)),
                 (stack.deck, "DeckService", "ListSongs", deck.ListSongsRequest(deck="builtin"))]
        for service, name, method, message in calls:
            try:
                getattr(stub_of(remote[service], transport, name), method)(
                    message, metadata=bearer(ADMIN_TOKEN), timeout=30)
                yield "OK"
            except grpc.RpcError as error:
                yield reason_of(error)

    restart_with(stack, {})
    assert list(reasons()) == ["ADMIN_NEEDS_TLS", "BAD_TOKEN", "ADMIN_NEEDS_TLS"]
    restart_with(stack, {"YEARWORM_PLAINTEXT_ADMIN": "true"})
    assert list(reasons()) == ["OK"] * 3


@pytest.mark.parametrize("host, private", [("127.0.0.1", True), ("0.0.0.0", False)])
def test_only_a_serve_on_loopback_has_previews_and_no_limit_on_creates(cleanup, new_cli, host,
                                                                       private):
    music = cleanup.enter_context(MockMusicServices())
    music.add_song("Waterloo", "ABBA", 1974)
    ready = new_cli().serve("--host", host,
                            env={**music.env(), "YEARWORM_DEEZER_PREVIEWS": None}).ready
    games, decks = (cleanup.enter_context(open_channel(each["address"].replace(host, "127.0.0.1")))
                    for each in (ready["game"][0], ready["deck"]))
    preview = deck.DeckServiceStub(decks).ResolvePreview(
        deck.ResolvePreviewRequest(song={"title": "Waterloo", "artist": "ABBA", "year": 1974}),
        metadata=bearer(ready["admin_token"]))
    assert bool(preview.preview_url) == ("Deezer" in preview.preview_credit) == private
    stub = game.GameServiceStub(games)
    errors = []
    for _ in range(10):
        creates = [stub.CreateMatch.future(game.CreateMatchRequest()) for _ in range(150)]
        errors += [error for create in creates if (error := create.exception())]
    assert {reason_of(error) for error in errors} == (set() if private else {"RATE_LIMITED"})


def test_a_match_at_home_never_expires(new_cli):
    user = new_cli()
    server = user.serve()
    # The stored lobby has been idle for over a week.
    stored = stored_database.FOLDER / "1.0.sql"
    query(server.ready["database_url"], f"DROP SCHEMA game, deck CASCADE; {stored.read_text()}")
    lobby = json.loads(stored.with_suffix(".json").read_text())["lobby"]
    server.stop()

    def is_gone():
        shown = user.json("match", "show", lobby["view"]["matchId"], "--token", lobby["tokens"][0],
                          status=None)
        return "match" not in shown

    # The search for idle matches runs as a replica starts.
    server = user.serve()
    time.sleep(1)
    written = "SELECT count(*) FROM game.log WHERE commit_time > now() - interval '1 day'"
    assert query(server.ready["database_url"], written) == [(0,)] and not is_gone()
    server.stop()
    user.serve(env={"YEARWORM_IDLE_MATCH_SECONDS": "2"})
    wait_until(is_gone)
