"""An app's events: the feed, and the webhook that follows it."""

import concurrent.futures
import time

import psycopg2
import pytest

from faults.ledger import Caller, Table
from harness.api import game, refused
from harness.apps import AppMatch, call, feed_of, new_app
from harness.programs import ADMIN_TOKEN, wait_until
from harness.receiver import Receiver
from harness.stack import Stack


@pytest.fixture(scope="module")
def stack(postgres):
    with Stack(postgres.create_database(), replicas=2) as own:
        yield own


def people_in(event):
    return [(one.name, one.person_id, one.erased) for seat in event.results.seats
            for one in (seat.player, *seat.members)]


def set_webhook(stack, app, receiver, **more):
    return call(stack.game, "SetWebhook", ADMIN_TOKEN, app=app, url=receiver.url,
                **more).signing_secret


def webhook_of(stack, app):
    apps = call(stack.game, "ListApps", ADMIN_TOKEN).apps
    return next(each.webhook for each in apps if each.name == app)


def test_a_feed_has_its_own_apps_starts_and_ends_with_results_and_people(stack):
    (_, key, public), (_, other, _) = new_app(stack.game), new_app(stack.game)
    AppMatch(stack.game, other).start().move(finish={})
    match = AppMatch(stack.games[1], key, group="club", person_ids=["ann", ""])
    call(stack.game, "JoinMatch", key, join_code=match.code, player_names=["Cy"], team="Bo",
         person_ids=["cy"])
    match.start().move(finish={})
    lobby = AppMatch(stack.game, public)
    call(stack.game, "EndMatch", ADMIN_TOKEN, match_id=lobby.id)

    started, ended, abandoned = feed_of(stack.game, key)
    assert [(each.kind, each.match_id, each.group) for each in (started, ended, abandoned)] == [
        ("match.started", match.id, "club"), ("match.ended", match.id, "club"),
        ("match.ended", lobby.id, "")]
    assert people_in(ended) == [("Ann", "ann", False), ("Bo", "", False), ("Bo", "", False),
                                ("Cy", "cy", False)]
    assert [(seat.rank, seat.cards, seat.tokens) for seat in ended.results.seats] == [
        (each.rank, len(each.timeline), each.tokens) for each in match.view.players]
    assert (ended.results.started, abandoned.results.started) == (True, False)
    assert abandoned.results.end_reason == game.END_REASON_OPERATOR
    assert feed_of(stack.games[1], key, started.cursor) == [ended, abandoned]
    for cursor in (ended.cursor, "7", "x-y", "-1-1", "9" * 30 + "-1"):
        with refused("BAD_CURSOR"):
            feed_of(stack.game, other, cursor)


def test_an_event_that_commits_late_is_not_skipped(stack):
    app, key, _ = new_app(stack.game)
    with psycopg2.connect(stack.database_url) as slow, slow.cursor() as session:
        session.execute("INSERT INTO game.events (event_id, app, bytes, event) "
                        "VALUES (1, %s, 0, %s)",
                        [app, game.AppEvent(kind="late").SerializeToString()])
        AppMatch(stack.game, key).start()
        [first] = feed_of(stack.game, key)
    slow.close()
    assert [event.kind for event in feed_of(stack.game, key, first.cursor)] == ["late"]


def test_a_read_waits_for_an_event_from_another_replica(stack):
    _, key, _ = new_app(stack.game)
    began = time.monotonic()
    assert not call(stack.game, "ListEvents", key, wait_seconds=1).events
    assert time.monotonic() - began >= 1
    with concurrent.futures.ThreadPoolExecutor() as threads:
        reads = [threads.submit(call, stack.game, "ListEvents", key, wait_seconds=30)
                 for _ in range(4)]
        assert not concurrent.futures.wait(reads, 0.5).done
        match = AppMatch(stack.games[1], key).start()
        assert {read.result(20).events[0].match_id for read in reads} == {match.id}


def test_every_kind_of_erasure_reaches_the_feed_also_after_retention(start_stack):
    stack = start_stack()
    _, key, _ = new_app(stack.game)
    matches = [AppMatch(stack.game, key, person_ids=["ann", ""]).start().move(finish={})
               for _ in range(3)]
    call(stack.game, "ErasePlayer", ADMIN_TOKEN, match_id=matches[0].id, name="Bo")
    call(stack.game, "DeleteMatch", ADMIN_TOKEN, match_id=matches[1].id)
    ann, bo, gone = ("Ann", "ann", False), ("Bo", "", False), ("", "", True)

    def people():
        return [people_in(event) for event in feed_of(stack.game, key)[1::2]]

    assert people() == [[ann, gone], [gone, gone], [ann, bo]]
    stack.add_game(["--retention-seconds", 1])
    wait_until(lambda: not call(stack.game, "FindMatches", key).matches, what="retention")
    assert people()[2] == [ann, bo]
    call(stack.game, "ErasePerson", key, person_id="ann")
    assert people() == [[gone, gone], [gone, gone], [gone, bo]]
    call(stack.game, "DeleteMatch", ADMIN_TOKEN, match_id=matches[2].id)
    assert stack.query("SELECT * FROM game.event_names") == []


def test_a_reader_who_is_too_late_hears_so_and_one_who_was_up_to_date_goes_on(start_stack):
    stack = start_stack(game_flags=["--event-keep-seconds", 2])
    _, key, _ = new_app(stack.game)
    AppMatch(stack.game, key).start().move(finish={})
    started, ended = feed_of(stack.game, key)
    wait_until(lambda: not feed_of(stack.game, key), what="the events to expire")
    assert stack.query("SELECT * FROM game.event_names") == []
    AppMatch(stack.game, key).start()
    assert len(feed_of(stack.game, key, ended.cursor)) == 1
    with refused("EVENTS_EXPIRED"):
        feed_of(stack.game, key, started.cursor)


def test_a_webhook_gets_the_feeds_later_events_signed(stack, cleanup, new_cli):
    app, key, _ = new_app(stack.game)
    receiver = cleanup.enter_context(Receiver())
    match = AppMatch(stack.game, key, player_names=['Zoë "<b>"', "Bo"]).start()
    cli = new_cli(stack.client_env)
    secret = cli.json("app", "webhook", app, receiver.url)["signing_secret"]
    match.move(finish={})
    [sent] = wait_until(lambda: receiver.tries)
    ended = feed_of(stack.game, key)[-1]
    assert sent.is_signed_with(secret) and sent.headers["webhook-id"] == ended.cursor
    assert abs(int(sent.headers["webhook-timestamp"]) - time.time()) < 60
    assert (sent.event["kind"], sent.event["matchId"]) == ("match.ended", match.id)
    assert sent.event["results"]["seats"][0]["player"]["name"] == 'Zoë "<b>"'

    assert set_webhook(stack, app, receiver) == secret
    renewed = set_webhook(stack, app, receiver, new_secret=True)
    match.rematch().start()
    wait_until(lambda: len(receiver.tries) == 2)
    assert renewed != secret and receiver.tries[1].is_signed_with(renewed)
    cli.run("app", "webhook", app, "--remove")
    match.move(finish={})
    feed_of(stack.game, key)
    assert stack.query("SELECT * FROM game.events WHERE app = %s AND next_try IS NOT NULL",
                       [app]) == []


def test_a_failing_webhook_is_tried_less_and_less_for_a_day_and_the_operator_sees_it(
        start_stack, cleanup, new_cli):
    stack = start_stack()
    app, key, _ = new_app(stack.game)
    receiver = cleanup.enter_context(Receiver(lambda: 302))
    set_webhook(stack, app, receiver)
    match = AppMatch(stack.game, key).start()
    wait_until(lambda: len(receiver.tries) == 3)
    first, second, third = (each.time for each in receiver.tries)
    assert second - first >= 1 and third - second >= 2
    hook = webhook_of(stack, app)
    assert (hook.waiting, hook.last_failure) == (1, "The receiver answered 302")
    assert "FAILING since" in new_cli(stack.client_env).run("app", "list").stdout
    assert stack.game.metrics()["yearworm_webhooks_failing"] == 1
    assert stack.game.log().count("a webhook is failing") == 1

    def seconds_to_next_try(age):
        count = len(receiver.tries)
        wait_until(lambda: stack.query("SELECT failures FROM game.events")[0][0] % 100 == count)
        stack.query("UPDATE game.events SET commit_time = now() - %s::interval, next_try = now(), "
                    "failures = 100 + %s", [age, count])
        wait_until(lambda: stack.query("SELECT failures FROM game.events") == [(101 + count,)])
        return stack.query("SELECT extract(epoch FROM next_try - now()) FROM game.events")[0][0]

    assert 3500 < seconds_to_next_try("23 hours") <= 3600
    assert seconds_to_next_try("25 hours") is None
    assert (webhook_of(stack, app).waiting, webhook_of(stack, app).given_up) == (0, 1)
    receiver.answer = lambda: 204
    match.move(finish={})
    wait_until(lambda: not webhook_of(stack, app).HasField("failing_since"))
    assert len(feed_of(stack.game, key)) == 2


def test_a_receiver_that_hangs_holds_up_no_move_and_no_other_app(stack, cleanup):
    (slow, slow_key, _), (app, key, _) = new_app(stack.game), new_app(stack.game)
    hanging, receiver = (cleanup.enter_context(each) for each in (Receiver(lambda: None),
                                                                  Receiver()))
    set_webhook(stack, slow, hanging)
    set_webhook(stack, app, receiver)
    for _ in range(40):
        Table(Caller(stack.games), app_key=slow_key).start()
    wait_until(lambda: len(hanging.tries) >= 16)
    AppMatch(stack.game, key).start().move(finish={})
    wait_until(lambda: len(receiver.delivered()) == 2)
    # No request has run out of time yet, so the other app's events have waited for none.
    assert len(hanging.tries) == 16
    hanging.answer = lambda: 204
    wait_until(lambda: len({event["cursor"] for event in hanging.delivered()}) == 40, 60)
