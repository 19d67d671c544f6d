"""Purging a deck, and collecting the revisions that no match needs."""

import concurrent.futures
import contextlib
import threading

import psycopg2
import pytest

from deck_calls import (APPS, QUIZ, call, deal_all, numbers_of, playlist, refusal, songs_of,
                        without_addresses)
from harness.api import refused
from harness.postgres import query
from harness.programs import ADMIN_TOKEN, ROOT, wait_until

OWNERS = pytest.mark.parametrize("app, token", [("", ADMIN_TOKEN), ("quiz", QUIZ)],
                                 ids=["shared", "app"])
DAY = 86_400
# Release 1's statement for a new revision, which here is the first of an empty deck.
PUBLISH_AS_RELEASE_ONE = """
    WITH stored AS (
      INSERT INTO deck.revisions (revision_id, lineage_id, number, positions, gaps)
      VALUES (%(id)s, %(id)s, 1, 0, '{}') RETURNING revision_id)
    INSERT INTO deck.decks (name_key, name, revision_id)
    SELECT 'old', 'Old', revision_id FROM stored
    ON CONFLICT (name_key) DO UPDATE SET revision_id = excluded.revision_id"""


def stored_songs(url):
    """The rows that are not the built-in deck's."""
    return query(url, "SELECT count(*) FROM deck.songs WHERE search_text LIKE 'song%band%'")[0][0]


def revisions(url):
    return {row[0] for row in query(url, "SELECT revision_id FROM deck.all_revisions "
                                         "WHERE deck_key IS DISTINCT FROM 'builtin'")}


def let_time_pass(url, seconds):
    query(url, "UPDATE deck.all_revisions SET (retire_time, deal_time) = "
               "(retire_time - %(s)s * interval '1 s', deal_time - %(s)s * interval '1 s')",
          {"s": seconds})


def import_deck(service, token, numbers, name="party"):
    return call(service, "ImportDeck", token, deck=name, file=playlist(numbers),
                replace=True).deck.revision_id


def assert_usage_is_exact(url):
    assert query(url, "SELECT decks, revisions, songs, bytes FROM deck.app_usage") == query(url, """
        SELECT (SELECT count(*) FROM deck.app_decks), (SELECT count(*) FROM deck.app_revisions),
               count(*), coalesce(sum(length(song)), 0)
        FROM deck.songs WHERE lineage_id IN (SELECT lineage_id FROM deck.app_revisions)""")


@OWNERS
@pytest.mark.parametrize("deleted_first", [False, True])
def test_a_purge_erases_every_revision_of_the_name_from_the_database_and_from_caches(
        database_url, start_service, app, token, deleted_first):
    first, warm = (start_service("deck", database_url, env=APPS) for _ in range(2))
    kept = import_deck(first, token, range(3), "other")
    pinned = [import_deck(first, token, range(5))]
    call(first, "DeleteDeck", token, deck="party")
    pinned.append(import_deck(first, token, range(7)))
    pinned.append(call(first, "AddSong", token, deck="party",
                       song={"title": "Song 9", "artist": "Band", "year": 2000}).deck.revision_id)
    if deleted_first:
        call(first, "DeleteDeck", token, deck="party")
    assert [len(deal_all(warm, app=app, revision_ids=[each])) for each in pinned] == [5, 7, 8]

    call(first, "DeleteDeck", token, deck="PARTY", purge=True)
    for revision in pinned:
        with refused("REVISION_NOT_FOUND"):
            deal_all(warm, app=app, revision_ids=[revision])
        with refused("REVISION_NOT_FOUND"):
            call(warm, "ListSongs", token, page_token=f"{revision}-0")
    assert (revisions(database_url), stored_songs(database_url)) == ({kept}, 3)
    with refused("DECK_NOT_FOUND"):
        call(first, "DeleteDeck", token, deck="party", purge=True)


def test_a_deck_of_several_slices_is_purged_or_collected_whole(database_url, start_service):
    service = start_service("deck", database_url, ["--revision-keep-seconds=1"], APPS)

    def collected(kind):
        return service.metrics()[f'yearworm_deck_collected_total{{kind="{kind}"}}']

    import_deck(service, QUIZ, range(21_000))
    call(service, "DeleteDeck", QUIZ, deck="party", purge=True)
    assert not stored_songs(database_url)
    import_deck(service, QUIZ, range(21_000))
    # The collector may have helped with the purge.
    songs, revisions = collected("song"), collected("revision")
    call(service, "DeleteDeck", QUIZ, deck="party")
    wait_until(lambda: collected("song") == songs + 21_000)
    assert collected("revision") == revisions + 1 and not stored_songs(database_url)
    assert_usage_is_exact(database_url)


@OWNERS
def test_a_revision_stays_while_it_is_dealt_and_then_goes_with_the_songs_that_only_it_has(
        database_url, start_service, app, token):
    # Only the second collects in the time of a test, and the first's deals must hold it off.
    service = start_service("deck", database_url, [f"--revision-keep-seconds={DAY}"], APPS)
    import_deck(service, token, range(5))
    [song, other, *_] = songs_of(service, "party", token)

    def set_year(year):
        return call(service, "UpdateSong", token, deck="party",
                    song={"song_id": song.song_id, "year": year}).deck.revision_id

    played = set_year(1901)
    before = deal_all(service, app=app, decks=["party"])
    set_year(1902)
    current = call(service, "DeleteSong", token, deck="party",
                   song_id=other.song_id).deck.revision_id
    let_time_pass(database_url, 40 * DAY)
    call(service, "Deal", app=app, revision_ids=[played])
    # This dates the deal an hour ahead, so that it is recent however slow the test is.
    query(database_url, "UPDATE deck.all_revisions SET deal_time = deal_time + interval '1 hour'")
    collector = start_service("deck", database_url, ["--revision-keep-seconds=1"], APPS)
    wait_until(lambda: (revisions(database_url), stored_songs(database_url)) == (
        {played, current}, 6))
    after = deal_all(start_service("deck", database_url), app=app, revision_ids=[played])
    assert without_addresses(after) == without_addresses(before)

    let_time_pass(database_url, DAY)
    wait_until(lambda: (revisions(database_url), stored_songs(database_url)) == ({current}, 4))
    with refused("REVISION_NOT_FOUND"):
        call(service, "Deal", app=app, revision_ids=[played])
    assert numbers_of(deal_all(collector, app=app, decks=["party"])) == [0, 2, 3, 4]


def test_by_default_a_revision_is_kept_30_days_or_an_hour_if_an_app_never_dealt_it(
        database_url, start_service):
    service = start_service("deck", database_url, env=APPS)

    def retired(token, seconds_ago, dealt_seconds_ago=None):
        revision = import_deck(service, token, [1])
        if dealt_seconds_ago:
            call(service, "Deal", app="quiz" if token == QUIZ else "", decks=["party"])
        call(service, "DeleteDeck", token, deck="party")
        if dealt_seconds_ago and dealt_seconds_ago < seconds_ago:
            call(service, "Deal", app="quiz", revision_ids=[revision])
        query(database_url, "UPDATE deck.all_revisions SET (retire_time, deal_time) = (retire_time "
                            "- %s * interval '1 s', deal_time - %s * interval '1 s') "
                            "WHERE revision_id = %s", [seconds_ago, dealt_seconds_ago, revision])
        return revision

    kept = {retired(ADMIN_TOKEN, 29 * DAY), retired(ADMIN_TOKEN, 90 * DAY, 30 * DAY),
            retired(QUIZ, 3000), retired(QUIZ, 29 * DAY, 90 * DAY)}
    for times in ((ADMIN_TOKEN, 31 * DAY), (ADMIN_TOKEN, 90 * DAY, 32 * DAY), (QUIZ, 3700),
                  (QUIZ, 31 * DAY, 90 * DAY)):
        retired(*times)
    service.restart()
    wait_until(lambda: stored_songs(database_url) == len(kept))
    assert revisions(database_url) == kept


def test_deals_write_only_when_the_lease_has_aged(database_url, start_service):
    service = start_service("deck", database_url, env=APPS)
    old = import_deck(service, QUIZ, [1])
    import_deck(service, QUIZ, [2])

    def row_versions_after_deals():
        call(service, "Deal", app="quiz", revision_ids=[old])
        call(service, "Deal", app="quiz", decks=["party", "builtin"])
        return set(query(database_url, "SELECT revision_id, xmin::text FROM deck.all_revisions"))

    assert row_versions_after_deals() == row_versions_after_deals()
    let_time_pass(database_url, 2 * DAY)
    aged = set(query(database_url, "SELECT revision_id, xmin::text FROM deck.all_revisions"))
    assert [revision for revision, _ in row_versions_after_deals() - aged] == [old]


def test_a_renewal_that_is_under_way_saves_its_revision(database_url, start_service):
    service = start_service("deck", database_url)
    renewed, _, current = (import_deck(service, ADMIN_TOKEN, [n]) for n in range(3))
    service.stop()
    let_time_pass(database_url, 40 * DAY)
    with contextlib.closing(psycopg2.connect(database_url)) as deal:
        deal.cursor().execute("UPDATE deck.revisions SET deal_time = now() WHERE revision_id = %s",
                              [renewed])
        service.start()
        wait_until(lambda: stored_songs(database_url) == 2)
        deal.commit()
    assert revisions(database_url) == {renewed, current}
    assert numbers_of(deal_all(service, revision_ids=[renewed])) == [0]


def test_edits_deals_purges_and_collectors_on_two_replicas_damage_nothing(database_url,
                                                                          start_service):
    replicas = [start_service("deck", database_url, ["--revision-keep-seconds=1"], APPS)
                for _ in range(2)]
    stop = threading.Event()

    def keep_on(number):
        service, name, rounds = replicas[number % 2], f"deck {number // 2}", 0
        while not stop.is_set():
            rounds += 1
            song = {"title": f"Song {number} {rounds}", "artist": "Band", "year": 2000}
            outcomes = [
                refusal(service, "AddSong", QUIZ, deck=name, song=song),
                refusal(service, "Deal", app="quiz", decks=[name], shuffle_key=b"k", count=9,
                        history={}),
                refusal(service, "ImportDeck", QUIZ, deck=name, file=playlist(range(20)),
                        replace=rounds % 5 == 0),
                refusal(service, "DeleteDeck", QUIZ, deck=name, purge=True)
                if number == 0 and rounds % 60 == 0 else [None]]
            assert {each[0] for each in outcomes} <= {
                None, "DECK_EXISTS", "DECK_NOT_FOUND", "REVISION_NOT_FOUND"}

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(keep_on, number) for number in range(4)]
        try:
            wait_until(lambda: any(each.done() for each in workers) or 500 < sum(
                each.metrics()['yearworm_deck_collected_total{kind="song"}'] for each in replicas))
        finally:
            stop.set()
    for worker in workers:
        worker.result()
    decks = [each for each in call(replicas[0], "ListDecks", QUIZ).decks if each.app]
    wait_until(lambda: (len(revisions(database_url)), stored_songs(database_url)) == (
        len(decks), sum(each.song_count for each in decks)))
    for each in decks:
        assert len(songs_of(replicas[1], each.name, QUIZ)) == each.song_count
    assert_usage_is_exact(database_url)


def test_revisions_of_the_first_format_are_purged_or_collected(database_url, start_service):
    query(database_url, "CREATE SCHEMA deck; CREATE TABLE deck.migrations AS SELECT 1 AS number;"
          + (ROOT / "services/deck/migrations/001_decks.sql").read_text())
    for revision in (1, 2):
        query(database_url, PUBLISH_AS_RELEASE_ONE, {"id": revision})
    service = start_service("deck", database_url)
    assert call(service, "GetDeck", deck="old").deck.revision_id == 2

    # The first had lost its name by the time of the migration.
    call(service, "DeleteDeck", deck="old", purge=True)
    assert revisions(database_url) == {1}
    let_time_pass(database_url, 31 * DAY)
    service.restart()
    wait_until(lambda: not revisions(database_url))
