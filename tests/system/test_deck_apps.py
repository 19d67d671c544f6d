"""An app's decks are its own: who can see and change them, and how much they may hold."""

import concurrent.futures
import functools
import uuid

import grpc
import pytest

from deck_calls import (APPS, BOT, QUIZ, QUIZ_PUBLIC, call, deal_all, numbers_of, playlist, refusal,
                        songs_of)
from harness.api import bearer, deck, refused
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN
from harness.service import Service
from harness.transports import stub_of
from mock_music_services import MockMusicServices

SONG = {"title": "Song 999", "artist": "Band", "year": 2000}
# Each call that names a deck and reads or changes its songs, with the rest of a request.
SONG_CALLS = [
    ("ListSongs", {}), ("ExportDeck", {}), ("AddSong", {"song": SONG}),
    ("UpdateSong", {"song": {"song_id": 1, "year": 1999}}), ("DeleteSong", {"song_id": 1}),
    ("EditSongs", {"edits": [{"add": SONG}], "expected_revision_id": 5}), ("DeleteDeck", {}),
    ("DeleteDeck", {"purge": True}), ("ListReports", {}), ("AcceptReport", {"report_id": 1}),
    ("DismissReport", {"report_id": 1})]


@pytest.fixture(scope="module")
def service(postgres):
    with Service("deck", postgres.create_database(), ["--offline"], APPS) as running:
        yield running


@pytest.fixture
def name():
    return uuid.uuid4().hex


def test_an_app_imports_edits_exports_and_deletes_its_deck(service, name):
    made = call(service, "ImportDeck", QUIZ, deck=name, file=playlist(range(3))).deck
    assert made.app == "quiz"
    songs = songs_of(service, name, QUIZ)
    call(service, "DeleteSong", QUIZ, deck=name, song_id=songs[0].song_id)
    call(service, "UpdateSong", QUIZ, deck=name, song={"song_id": songs[1].song_id, "year": 1901})
    call(service, "AddSong", QUIZ, deck=name, song=SONG)
    assert "Song 1,Band 1,1901" in call(service, "ExportDeck", QUIZ, deck=name).csv
    assert call(service, "GetDeck", QUIZ_PUBLIC, deck=name).decades[0].decade == 1900
    assert numbers_of(deal_all(service, app="quiz", decks=[name])) == [1, 2, 999]
    with refused("DECK_EXISTS"):
        call(service, "CreateDeck", QUIZ, deck=name.upper())
    call(service, "ImportDeck", QUIZ, deck=name, file=playlist([2]), replace=True)
    assert songs_of(service, name, QUIZ) == [songs[2]]
    call(service, "DeleteDeck", QUIZ, deck=name)
    with refused("DECK_NOT_FOUND"):
        call(service, "GetDeck", QUIZ, deck=name)


def test_others_get_the_same_answers_whether_or_not_an_app_has_the_deck(service, name):
    def answers(revision):
        seen = []
        for token in (BOT, ADMIN_TOKEN, SERVICE_TOKEN, None, "not a key of anyone"):
            ask = functools.partial(refusal, service, token=token)
            seen.append(call(service, "ListDecks", token))
            for spelling in (name, name.upper(), f"quiz/{name}", f"quiz\n{name}", f"{name}\0quiz"):
                seen += [ask(method, deck=spelling, **fields)
                         for method, fields in [("GetDeck", {}), *SONG_CALLS]]
            seen += [ask(method, deck="builtin", page_token=f"{revision}-0")
                     for method in ("ListSongs", "ExportDeck")]
            for app in ("", "bot", "QUIZ", "quiz\0"):
                seen += [ask("Deal", app=app, decks=[name]),
                         ask("Deal", app=app, revision_ids=[revision])]
        seen += [call(service, "ImportDeck", token, deck=name, file=playlist([1]), dry_run=True)
                 for token in (BOT, ADMIN_TOKEN)]
        return seen

    before = answers(12345)
    assert (None, None, None) not in [each for each in before if isinstance(each, tuple)]
    revision = call(service, "ImportDeck", QUIZ, deck=name, file=playlist([1])).deck.revision_id
    assert deal_all(service, app="quiz", revision_ids=[revision])
    assert answers(revision) == before
    assert numbers_of(songs_of(service, name, QUIZ)) == [1]
    assert not [sample for sample in service.metrics() if "quiz" in sample or name in sample]


def test_each_owner_has_its_own_deck_of_a_name(service, name):
    owners = {"quiz": QUIZ, "": ADMIN_TOKEN, "bot": BOT}
    for number, token in enumerate(owners.values()):
        call(service, "ImportDeck", token, deck=name, file=playlist([number, 9]))
    for number, (app, token) in enumerate(owners.items()):
        assert numbers_of(songs_of(service, name, token)) == [number, 9]
        assert numbers_of(deal_all(service, app=app, decks=[name])) == [number, 9]
    with refused("SONG_NOT_FOUND"):
        call(service, "DeleteSong", BOT, deck=name,
             song_id=songs_of(service, name, QUIZ)[1].song_id)

    call(service, "DeleteDeck", QUIZ, deck=name, purge=True)
    assert numbers_of(deal_all(service, app="quiz", decks=[name])) == [1, 9]
    assert numbers_of(deal_all(service, app="bot", decks=[name])) == [2, 9]


@pytest.mark.parametrize("page_size", [1, 2, 3, 100])
def test_an_apps_list_has_its_decks_and_the_shared_ones_that_they_do_not_hide(
        database_url, start_service, page_size):
    service = start_service("deck", database_url, env=APPS)
    for token, names in ((ADMIN_TOKEN, "acdf"), (QUIZ, "CDez"), (BOT, "aeg")):
        for name in names:
            call(service, "CreateDeck", token, deck=name)

    def listed(token):
        pages = [call(service, "ListDecks", token, page_size=page_size)]
        while more := pages[-1].next_page_token:
            pages.append(call(service, "ListDecks", token, page_size=page_size, page_token=more))
        return " ".join(f"{each.app}:{each.name}" for page in pages for each in page.decks)

    assert listed(QUIZ) == listed(QUIZ_PUBLIC) == ":a :builtin quiz:C quiz:D quiz:e :f quiz:z"
    assert listed(ADMIN_TOKEN) == listed(None) == ":a :builtin :c :d :f"


def test_an_app_plays_a_shared_deck_but_neither_reads_nor_changes_its_songs(service, name):
    shared = call(service, "GetDeck", QUIZ, deck="builtin").deck
    for method, fields in [*SONG_CALLS, ("ListSongs", {"page_token": f"{shared.revision_id}-0"}),
                           ("ExportDeck", {"page_token": f"{shared.revision_id}-0"})]:
        with refused("ADMIN_ONLY", grpc.StatusCode.PERMISSION_DENIED):
            call(service, method, QUIZ, deck="builtin", **fields)
    call(service, "ImportDeck", QUIZ, deck=name, file=playlist([1]))
    mix = call(service, "Deal", app="quiz", decks=["builtin", name])
    assert len(deal_all(service, app="quiz", revision_ids=mix.revision_ids)) == (
        shared.song_count + 1)
    assert call(service, "GetDeck", deck="builtin").deck == shared


def test_song_ids_do_not_show_how_much_others_import(service, name):
    def next_id(token):
        song = {**SONG, "title": uuid.uuid4().hex}
        return call(service, "AddSong", token, deck=name, song=song).song.song_id

    for token in (ADMIN_TOKEN, QUIZ):
        call(service, "CreateDeck", token, deck=name)
    shared, first, second = next_id(ADMIN_TOKEN), next_id(QUIZ), next_id(QUIZ)
    assert next_id(ADMIN_TOKEN) == shared + 1
    assert abs(first - second) > 1000 and max(first, second) < 2 ** 53


def test_a_look_up_does_not_show_what_others_have_looked_up(database_url, start_service, cleanup):
    music = cleanup.enter_context(MockMusicServices())
    music.add_song("Waterloo", "ABBA", 1974)
    online = start_service("deck", database_url, env={**APPS, **music.env()})
    offline = start_service("deck", database_url, ["--offline"], APPS)
    songs = [{"title": "Waterloo", "artist": "ABBA"}]
    for replica in (online, offline):
        [finding] = call(replica, "LookUpSongs", QUIZ, songs=songs).findings
        assert (finding.year, finding.cached) == (1974, False)
    for token in (BOT, ADMIN_TOKEN):
        with refused("LOOKUPS_OFF"):
            call(offline, "LookUpSongs", token, songs=songs)


@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_from_outside_only_an_apps_key_counts(service, name, transport):
    stub = stub_of(service, transport, "DeckService")
    call(service, "CreateDeck", QUIZ, deck=name)

    def list_songs(token):
        return stub.ListSongs(deck.ListSongsRequest(deck=name),
                              metadata=[*bearer(token), ("yearworm-from-outside", "true")])

    sentences = set()
    for token in (ADMIN_TOKEN, SERVICE_TOKEN, "not a key of anyone"):
        with pytest.raises(grpc.RpcError) as error:
            list_songs(token)
        assert error.value.code() == grpc.StatusCode.UNAUTHENTICATED
        sentences.add(error.value.details())
    assert len(sentences) == 1 and list_songs(QUIZ).revision_id


@pytest.mark.parametrize("flag, limit, fits", [
    ("decks", 3, 3), ("songs", 25, 2), ("songs", 30, 3), ("revisions", 4, 4), ("megabytes", 0, 0)])
def test_imports_that_race_on_two_replicas_stop_at_the_quota(database_url, start_service, flag,
                                                             limit, fits):
    replicas = [start_service("deck", database_url, [f"--app-max-{flag}={limit}"], APPS)
                for _ in range(2)]

    def attempt(number, token=QUIZ):
        return refusal(replicas[number % 2], "ImportDeck", token, deck=f"deck {number}",
                       file=playlist(range(10)))

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        refusals = [each for each in pool.map(attempt, range(16)) if each[0]]
    assert len(refusals) == 16 - fits
    for reason, code, sentence in refusals:
        assert (reason, code) == ("DECK_QUOTA_EXCEEDED", grpc.StatusCode.FAILED_PRECONDITION)
        assert f"--app-max-{flag}" in sentence
    assert len(call(replicas[0], "ListDecks", QUIZ).decks) == 1 + fits
    assert [not attempt(n, BOT)[0] for n in range(5)] == [n < fits for n in range(5)]
    assert not any(attempt(n, ADMIN_TOKEN)[0] for n in range(5))


def test_old_songs_count_until_they_are_purged(database_url, start_service):
    service = start_service("deck", database_url, ["--app-max-songs=10", "--app-max-decks=1"], APPS)
    for _ in range(2):
        call(service, "ImportDeck", QUIZ, deck="party", file=playlist(range(5)), replace=True)
    song_id = songs_of(service, "party", QUIZ)[0].song_id
    with refused("DECK_QUOTA_EXCEEDED"):
        call(service, "UpdateSong", QUIZ, deck="party", song={"song_id": song_id, "year": 1999})
    call(service, "DeleteSong", QUIZ, deck="party", song_id=song_id)
    call(service, "DeleteDeck", QUIZ, deck="party")
    with refused("DECK_QUOTA_EXCEEDED"):
        call(service, "ImportDeck", QUIZ, deck="next", file=playlist([1]))
    call(service, "DeleteDeck", QUIZ, deck="party", purge=True)
    call(service, "ImportDeck", QUIZ, deck="next", file=playlist(range(10)))


def test_the_quota_in_bytes_stops_a_few_long_songs(database_url, start_service):
    service = start_service("deck", database_url, ["--app-max-megabytes=1"], APPS)
    links = [f"https://example.com/{n:02}/" + "x" * 470 for n in range(20)]
    edits = [{"add": {**SONG, "title": f"Song {n}", "links": links}} for n in range(120)]
    call(service, "CreateDeck", QUIZ, deck="long")
    call(service, "EditSongs", QUIZ, deck="long", edits=edits[:90])
    with refused("DECK_QUOTA_EXCEEDED"):
        call(service, "EditSongs", QUIZ, deck="long", edits=edits[90:])
    assert call(service, "GetDeck", QUIZ, deck="long").deck.song_count == 90
