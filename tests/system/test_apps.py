"""Apps at run time: their keys, quotas, suspension, usage and deletion."""

import datetime
import subprocess

import grpc
import pytest

import deck_calls
from faults import songs
from harness.api import game, refused
from harness.apps import APP_KEYS, BOT_KEY, AppMatch, call, feed_of, new_app, unique
from harness.postgres import program
from harness.programs import ADMIN_TOKEN, wait_until
from harness.receiver import Receiver
from harness.stack import Stack

# The promise is two seconds.
FOLLOWS_WITHIN = 2


@pytest.fixture(scope="module")
def stack(postgres):
    with Stack(postgres.create_database(), replicas=2) as own:
        yield own


@pytest.fixture(scope="module")
def some_app(stack):
    return new_app(stack.game)[0]


def admin(stack, method, **fields):
    return call(stack.game, method, ADMIN_TOKEN, **fields)


def reasons_for(stack, key):
    """What each replica of both services says to the key."""
    def reason(replica):
        try:
            call(replica, "CreateMatch", key)
        except grpc.RpcError as error:
            return dict(error.trailing_metadata())["yearworm-reason"]
    return {*map(reason, stack.games), deck_calls.refusal(stack.deck, "ListDecks", key)[0]}


def expect(stack, key, reason):
    wait_until(lambda: reasons_for(stack, key) == {reason}, FOLLOWS_WITHIN, f"{reason} everywhere")


def test_keys_are_issued_and_revoked_without_a_restart_and_only_hashes_are_stored(stack):
    app, secret, public = new_app(stack.game)
    second = admin(stack, "IssueKey", app=app)
    for key in (secret, public, second.key):
        expect(stack, key, None)
    with refused("BAD_APP_KEY"):
        AppMatch(stack.games[1], None)
    with refused("BAD_APP_KEY"):
        call(stack.game, "ListEvents", public)

    match = AppMatch(stack.games[1], secret)
    by_key, by_token = (call(stack.games[1], "WatchMatch", credential, match_id=match.id)
                        for credential in (second.key, match.token))
    next(by_key), next(by_token)
    admin(stack, "RevokeKey", app=app, key_id=second.key_id)
    expect(stack, second.key, "BAD_APP_KEY")
    with pytest.raises(grpc.RpcError) as end:
        list(by_key)
    assert end.value.code() == grpc.StatusCode.CANCELLED
    match.start()
    assert any(message.update.match.turn.number for message in by_token)
    by_token.cancel()
    expect(stack, secret, None)
    with refused("KEY_NOT_FOUND"):
        admin(stack, "RevokeKey", app=new_app(stack.game)[0], key_id=secret)

    said = subprocess.check_output([program("pg_dump"), stack.database_url], text=True)
    said += stack.game.log() + stack.deck.log() + str(admin(stack, "ListApps"))
    assert not any(key[13:] in said or key.encode().hex() in said
                   for key in (secret, public, second.key))


def test_a_suspended_apps_matches_finish_and_nothing_else_of_it_works(stack):
    app, secret, public = new_app(stack.game)
    running, lobby = AppMatch(stack.games[1], secret).start(), AppMatch(stack.games[1], public)
    admin(stack, "UpdateApp", app=app, suspended=True)
    expect(stack, secret, "APP_SUSPENDED")
    expect(stack, public, "APP_SUSPENDED")
    running.reveal().move(finish={})
    for begin in (lobby.start, running.rematch):
        with refused("APP_SUSPENDED"):
            begin()
    admin(stack, "UpdateApp", app=app, suspended=False)
    expect(stack, secret, None)
    assert lobby.start().view.turn.number == 1


def test_a_replica_that_has_yet_to_read_the_apps_tells_a_key_to_try_again(start_postgres,
                                                                          start_stack):
    postgres = start_postgres()
    stack = start_stack(postgres.url, env=APP_KEYS)
    _, key, _ = new_app(stack.game)
    postgres.stop()
    for service in (stack.game, stack.deck):
        service.kill()
        service.start(wait=False)
        wait_until(lambda: service.is_serving("liveness"))
    assert reasons_for(stack, key) == reasons_for(stack, BOT_KEY) == {"DATABASE_UNAVAILABLE"}


def test_quotas_hold_in_both_services_and_replace_those_of_the_environment(start_stack, new_cli):
    stack = start_stack(env={"YEARWORM_APP_KEYS": f"bot:{BOT_KEY}:0:1"})
    cli = new_cli(stack.client_env)
    key = cli.json("app", "create", "quiz", "--max-decks", 1)["secret_key"]
    cli.run("app", "quota", "quiz", "--creates-per-minute", 2)
    deck_calls.call(stack.deck, "CreateDeck", key, deck="one")
    assert deck_calls.refusal(stack.deck, "CreateDeck", key, deck="two")[0] == "DECK_QUOTA_EXCEEDED"
    AppMatch(stack.game, key), AppMatch(stack.game, key)
    with refused("RATE_LIMITED"):
        AppMatch(stack.game, key)
    cli.run("app", "quota", "quiz", "--reset")
    assert AppMatch(stack.game, key) and deck_calls.call(stack.deck, "CreateDeck", key, deck="two")

    AppMatch(stack.game, BOT_KEY)
    with refused("TOO_MANY_MATCHES"):
        AppMatch(stack.game, BOT_KEY)
    cli.run("app", "quota", "bot", "--max-live-matches", 2)
    assert AppMatch(stack.game, BOT_KEY)


@pytest.mark.parametrize("method, fields, reason", [
    *[("CreateApp", {"app": name}, "BAD_APP") for name in ("", "a,b", "a\0", " a", "x" * 65)],
    ("CreateApp", {"app": "new", "quotas": {"max_decks": -1}}, "BAD_APP"),
    ("CreateApp", {}, "APP_EXISTS"), ("ListMatches", {"app": "\0"}, "BAD_APP"),
    *[(method, {"app": name}, "APP_NOT_FOUND") for name in ("nobody", "\0") for method in (
        "UpdateApp", "DeleteApp", "IssueKey", "RevokeKey", "SetWebhook", "GetAppUsage")],
    ("RevokeKey", {"key_id": "é" * 7 + "\0"}, "KEY_NOT_FOUND"),
    *[("SetWebhook", {"url": url}, "BAD_APP") for url in (
        "example.com", "file:///etc/passwd", "http://a b/", "http://", "http://[x/")],
    *[("GetAppUsage", days, "BAD_APP") for days in (
        {"first_day": "2027-06-31"}, {"last_day": "today"}, {"first_day": "2000-01-01"},
        {"first_day": "2027-01-02", "last_day": "2027-01-01"})]])
def test_a_bad_request_about_an_app_is_refused(stack, some_app, method, fields, reason):
    with refused(reason):
        admin(stack, method, **{"app": some_app, **fields})


def test_usage_counts_starts_people_moves_and_bytes_once_and_outlasts_retention(start_stack):
    stack = start_stack(replicas=2, game_flags=["--retention-seconds", 2])
    (app, key, _), (_, other, _) = new_app(stack.game), new_app(stack.game)
    AppMatch(stack.game, other).start().reveal()
    AppMatch(stack.game, key)
    match = AppMatch(stack.games[1], key, settings={"allow_late_joins": True})
    call(stack.game, "JoinMatch", join_code=match.code, player_names=["Cy", "Di"], team="Two")
    match.start()
    call(stack.game, "JoinMatch", join_code=match.code, player_names=["Ed", "Flo"], team="Late")
    for replica in stack.games:
        call(replica, "SubmitMove", match.token, match_id=match.id, request_id="once",
             move={"place": {"slot": 0}})
    match.move(finish={})

    summaries = call(stack.game, "FindMatches", key).matches
    assert [(each.started, each.players, each.end_reason) for each in summaries] == [
        (True, 6, game.END_REASON_FINISHED_EARLY), (False, 0, 0)]
    assert admin(stack, "ListMatches", app=app).matches == summaries
    [(stored,)] = stack.query("SELECT sum(128 + length(outcome)) FROM game.log "
                              "JOIN game.matches USING (match_id) WHERE app = %s", [app])

    def totals(days):
        return [sum(getattr(day, name) for day in days)
                for name in ("matches_started", "players", "moves", "stored_bytes")]

    days = call(stack.game, "GetUsage", key).days
    assert totals(days) == [1, 6, 2, stored]
    assert days[-1].day <= str(datetime.datetime.now(datetime.timezone.utc).date())
    wait_until(lambda: len(call(stack.game, "FindMatches", key).matches) == 1, what="retention")
    assert stack.query("SELECT count(*) FROM game.recent_notes") == [(0,)]
    assert admin(stack, "GetAppUsage", app=app).days == days
    assert not call(stack.game, "GetUsage", key, last_day="2020-01-01").days


def test_moves_that_lose_a_race_beside_others_that_go_in_are_not_counted(start_stack, new_cli):
    stack = start_stack(replicas=3)
    _, key, _ = new_app(stack.game)
    new_cli({**stack.client_env, "YEARWORM_APP_KEY": key}).run(
        "load", "--matches", 30, "--seconds", 1, "--closed-loop", "--connections", 30)
    assert sum(replica.metrics()["yearworm_game_conflicts_total"] for replica in stack.games) > 0
    moves = sum(count for replica in stack.games for name, count in replica.metrics().items()
                if name.startswith("yearworm_game_moves_total"))
    assert sum(day.moves for day in call(stack.game, "GetUsage", key).days) == moves > 0


def fill(stack, cleanup, key, app):
    """Gives the app something in every table."""
    admin(stack, "SetWebhook", app=app, url=cleanup.enter_context(Receiver(lambda: 500)).url)
    for _ in range(2):
        songs.import_deck(stack.deck, range(30), credential=key)
    match = AppMatch(stack.game, key, group="club", person_ids=["ann", "bo"],
                     settings={"decks": [songs.DECK]})
    match.do("ChangeJoinCode").start().reveal().move(correct={"year": 1999}).move(finish={})
    match.rematch().start()
    wait_until(lambda: deck_calls.call(stack.deck, "ListReports", key, deck=songs.DECK).reports)
    assert len(feed_of(stack.game, key)) == 4
    # All that stays of this group is the songs that it has heard.
    gone = AppMatch(stack.game, key, group="gone").start()
    admin(stack, "DeleteMatch", match_id=gone.id)
    wait_until(lambda: stack.query("SELECT count(*) FROM game.recent_notes") == [(0,)])
    return match


def test_deleting_an_app_removes_all_that_it_owns_and_nothing_else(start_stack, cleanup, new_cli):
    stack = start_stack(replicas=2, env=APP_KEYS)

    def rows():
        tables = stack.query("SELECT schemaname || '.' || tablename FROM pg_tables "
                             "WHERE schemaname IN ('apps', 'game', 'deck')")
        return {table: stack.query(f"SELECT count(*) FROM {table}") for table, in tables
                if table not in ("deck.recorded_batches", "game.deck_notes")}

    kept = fill(stack, cleanup, BOT_KEY, "bot")
    before = rows()
    app, key, _ = new_app(stack.game, "<b>Café</b> 'quiz'")
    running = fill(stack, cleanup, key, app)
    cli = new_cli(stack.client_env)
    assert [each["name"] for each in cli.lines("app", "list")] == [app, "bot", "rival"]
    assert stack.query("SELECT count(DISTINCT group_id) FROM game.recent_songs") == [(4,)]
    cli.run("app", "delete", app)

    assert rows() == before
    with refused("MATCH_NOT_FOUND"):
        running.reveal()
    expect(stack, key, "BAD_APP_KEY")
    assert kept.reveal()
    _, key, _ = new_app(stack.game, app)
    assert not feed_of(stack.game, key) and not call(stack.game, "GetUsage", key).days


def test_the_commands_work_on_a_home_with_no_server_running(new_cli):
    cli = new_cli()
    keys = cli.json("app", "create", "quiz")
    assert set(keys) == {"secret_key", "public_key"}
    with_key = {"YEARWORM_APP_KEY": keys["secret_key"]}
    server = cli.serve()
    match = cli.json("match", "create", "--players", "Ann,Bo", "--group", unique(),
                     env=with_key)["match_id"]
    cli.run("match", "start", match)
    following = cli.start("app", "events", "--json", "--follow", env=with_key)
    started = following.read_json()
    cli.run("match", "report", match, "sound")
    cli.run("move", match, "finish")
    assert [following.read_json()["kind"] for _ in range(2)] == ["song.reported", "match.ended"]
    following.stop()
    server.stop()

    assert (started["kind"], started["match_id"]) == ("match.started", match)
    assert len(cli.lines("app", "events", "--after", started["cursor"], env=with_key)) == 2
    assert cli.json("app", "usage", "quiz")["players"] == 2
    cli.serve()
    issued = cli.json("app", "key", "quiz", "--public")
    assert f"public key {issued['key_id']}" in cli.run("app", "list").stdout
    cli.run("app", "revoke", "quiz", issued["key_id"])
    cli.run("app", "suspend", "quiz")
    assert cli.refusal("app", "usage", env=with_key)["reason"] == "APP_SUSPENDED"
    cli.run("app", "resume", "quiz")
    assert "MATCHES" in cli.run("app", "usage", env=with_key).stdout
