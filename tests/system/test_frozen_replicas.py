"""A replica that freezes at any step of its work holds up no other replica."""

import concurrent.futures
import itertools

import pytest

from deck_calls import APPS, BOT, QUIZ, numbers_of, playlist, songs_of
from deck_calls import call as deck_call
from faults.large_matches import repeat_row
from faults.ledger import Caller, Table
from faults.proxy import Proxy, port_of, through
from harness.api import deck
from harness.apps import AppMatch, call
from harness.programs import ADMIN_TOKEN, wait_until
from harness.service import Service


@pytest.fixture
def stack(start_stack):
    return start_stack(env=APPS)


@pytest.fixture
def freeze_at_each_step(stack, cleanup):
    """Has a new replica do `work` again and again, frozen one round trip later each time.

    `meanwhile` runs during each freeze. Both get what `prepare` gave.
    """
    def run(kind, prepare, work, meanwhile):
        proxy = cleanup.enter_context(Proxy(port_of(stack.database_url)))
        replica = cleanup.enter_context(Service(
            kind, through(proxy.address, stack.database_url),
            env={**APPS, "YEARWORM_DECK_SERVER": stack.deck.address}))
        work(replica, prepare())
        with concurrent.futures.ThreadPoolExecutor(1) as thread:
            for questions in itertools.count(1):
                prepared = prepare()
                proxy.freeze_after(questions)
                working = thread.submit(work, replica, prepared)
                wait_until(lambda: working.done() or proxy.frozen.is_set(), 60)
                was_done = working.done()
                try:
                    wait_until(lambda: not holders_of_locks(), 60, "the locks to be let go of")
                    meanwhile(prepared)
                finally:
                    proxy.thaw()
                working.exception()
                if was_done:
                    working.result()
                    return questions

    def holders_of_locks():
        return stack.query("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
                           "AND state LIKE 'idle in transaction%'")
    return run


def long_match_of_guesses(stack, rows):
    table = Table(Caller([stack.game]), ["Ann Secret", "Bo"], QUIZ).start()
    repeat_row(stack, table, table.move(0, guess={"title": "a private guess"}).version, rows)
    return table


def mentions(stack, table):
    [(count,)] = stack.query("SELECT count(*) FROM game.log WHERE match_id = %s AND (position("
                             "'Secret' IN outcome) > 0 OR position('private' IN outcome) > 0)",
                             [table.id])
    return count


def erase_ann(replica, table):
    return call(replica, "ErasePlayer", ADMIN_TOKEN, match_id=table.id, name="Ann Secret")


def test_a_frozen_erasure_holds_up_no_move_and_another_completes_it(stack, freeze_at_each_step):
    left_by_the_frozen = set()

    def meanwhile(table):
        left_by_the_frozen.add(mentions(stack, table))
        table.move(0, place={"slot": 0})
        if mentions(stack, table):
            erase_ann(stack.game, table)
        assert mentions(stack, table) == 0

    freeze_at_each_step("game", lambda: long_match_of_guesses(stack, 1000), erase_ann, meanwhile)
    # It was caught before its first commit, between two, and after its last.
    assert len(left_by_the_frozen) > 2


def test_two_erasures_from_one_long_match_undo_nothing_of_each_other(stack):
    table = Table(Caller([stack.game]), ["Ann Secret", "Bo Secret"], QUIZ)
    table.start().move(0, place={"slot": 0})
    table.move(0, guess={"title": "a private guess"})
    table.move(1, challenge={"slot": 1, "guess": {"title": "a private one too"}})
    revealed = table.move(0, reveal={}).version
    repeat_row(stack, table, revealed, 3000)
    replicas = {"Ann Secret": stack.game, "Bo Secret": stack.add_game()}

    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda name: call(replicas[name], "ErasePlayer", ADMIN_TOKEN,
                                           match_id=table.id, name=name), replicas))
    assert mentions(stack, table) == 0


def assert_usage_is_true(stack):
    assert stack.query("SELECT decks, revisions, songs FROM deck.app_usage WHERE app = 'quiz'") == \
        stack.query("""SELECT (SELECT count(*) FROM deck.app_decks WHERE app = 'quiz'),
          (SELECT count(*) FROM deck.app_revisions WHERE app = 'quiz'), count(*) FROM deck.songs
          WHERE lineage_id NOT IN (SELECT lineage_id FROM deck.all_revisions WHERE app <> 'quiz')
        """)


CHANGES = {
    "ImportDeck": {"file": playlist(range(2100)), "replace": True},
    "AddSong": {"song": deck.Song(title="New", artist="Band", year=2000)},
    "DeleteDeck": {"purge": True}}


@pytest.mark.parametrize("method", CHANGES)
def test_a_frozen_change_to_a_deck_holds_up_no_start_and_no_import(stack, freeze_at_each_step,
                                                                   method):
    def replace(key):
        deck_call(stack.deck, "ImportDeck", key, deck="own", file=playlist(range(9)), replace=True)

    def meanwhile(_):
        replace(BOT)
        replace(QUIZ)
        assert AppMatch(stack.game, QUIZ, settings={"decks": ["own"]}).start().view.version == 2
        assert numbers_of(songs_of(stack.deck, "own", QUIZ)) == list(range(9))

    steps = freeze_at_each_step(
        "deck", lambda: replace(QUIZ),
        lambda replica, _: deck_call(replica, method, QUIZ, deck="own", **CHANGES[method]),
        meanwhile)
    assert steps > 3
    assert_usage_is_true(stack)


def test_the_songs_of_an_import_whose_replica_died_are_collected(stack, cleanup):
    proxy = cleanup.enter_context(Proxy(port_of(stack.database_url)))
    doomed = cleanup.enter_context(Service("deck", through(proxy.address, stack.database_url),
                                           env=APPS))
    request = deck.ImportDeckRequest(deck="own", file=playlist(range(20_000)))
    proxy.freeze_after(1)
    importing = doomed.stub.ImportDeck.future(request, metadata=[("authorization",
                                                                  f"Bearer {QUIZ}")])
    while not stack.query("SELECT 1 FROM deck.app_usage WHERE songs > 0"):
        proxy.thaw()
        proxy.freeze_after(1)
        assert proxy.frozen.wait(60)
    doomed.kill()
    assert importing.exception()
    assert [each.name for each in deck_call(stack.deck, "ListDecks", QUIZ).decks] == ["builtin"]

    stack.query("UPDATE deck.drafts SET touch_time = now() - interval '2 minutes'")
    stack.deck.restart()
    wait_until(lambda: stack.query("SELECT songs, bytes FROM deck.app_usage") == [(0, 0)])
    assert_usage_is_true(stack)


def test_a_match_starts_though_one_of_its_deck_replicas_is_frozen(stack, start_service):
    second = start_service("deck", stack.database_url, env=APPS)
    replica = stack.add_game(["--deck-server", f"ipv4:{stack.deck.address},{second.address}"])
    wait_until(lambda: AppMatch(replica, QUIZ).start() and all(
        each.metrics().get("yearworm_deck_deals_total") for each in (stack.deck, second)))
    second.freeze()
    try:
        for _ in range(3):
            assert AppMatch(replica, QUIZ).start().view.version == 2
    finally:
        second.thaw()
