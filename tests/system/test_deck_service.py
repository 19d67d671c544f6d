"""The deck service through its API: tokens, revisions, dealing, replicas and QR codes."""

import concurrent.futures
import uuid

import grpc
import pytest

from deck_calls import (APPS, QUIZ, QUIZ_PUBLIC, call, deal_all, numbers_of, playlist, refusal,
                        songs_of, without_addresses)
from harness.api import deck, refused
from harness.postgres import query
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN, wait_until
from harness.qr import scan
from harness.service import Service

OPEN = {"ListDecks", "GetDeck", "RenderQr"}
DEALING = {"CheckDecks", "Deal", "RecordPlays", "ResolvePreview"}
READING = {"ListSongs", "ExportDeck", *DEALING}
METHODS = list(deck.Deck.DESCRIPTOR.file.services_by_name["DeckService"].methods_by_name)


def new_deck(service, numbers):
    return call(service, "ImportDeck", deck=uuid.uuid4().hex, file=playlist(numbers)).deck.name


@pytest.fixture(scope="module")
def service(postgres):
    with Service("deck", postgres.create_database(), ["--offline"], APPS) as running:
        yield running


@pytest.mark.parametrize("method", METHODS)
def test_each_call_admits_only_its_tokens(service, method):
    expected = {
        None: None if method in OPEN else "BAD_TOKEN",
        "not the right token": None if method in OPEN else "BAD_TOKEN",
        QUIZ_PUBLIC: None if method in OPEN else "ADMIN_ONLY",
        QUIZ: "ADMIN_ONLY" if method in DEALING else None,
        SERVICE_TOKEN: None if method in OPEN | READING else "ADMIN_ONLY",
        ADMIN_TOKEN: None}
    reasons = {token: refusal(service, method, token)[0] for token in expected}
    assert {token: reason if reason in ("BAD_TOKEN", "ADMIN_ONLY") else None
            for token, reason in reasons.items()} == expected


@pytest.mark.parametrize("size", [1, 250, 2500])
def test_a_deal_to_the_end_gives_each_song_once(service, size):
    name = new_deck(service, range(size))
    assert numbers_of(deal_all(service, decks=[name])) == list(range(size))


def test_the_key_decides_the_order(service):
    def hand(key):
        return call(service, "Deal", decks=["builtin"], shuffle_key=key, count=10).songs

    assert hand(b"one") == hand(b"one") != hand(b"two")


def test_a_filtered_mix_has_no_song_twice(service):
    names = [new_deck(service, range(0, 150)), new_deck(service, range(100, 300))]
    assert numbers_of(deal_all(service, decks=names + names[:1])) == list(range(300))
    chosen = deck.SongFilter(min_year=1980, max_year=1999, tags=["ODD"])
    assert numbers_of(deal_all(service, decks=names, filter=chosen)) == [
        n for n in range(300) if n % 2 and 30 <= n % 70 < 50]


@pytest.mark.parametrize("reason, fields", [
    ("BAD_DEAL", {}), ("BAD_DEAL", {"decks": ["builtin"], "count": 1}),
    ("BAD_DEAL", {"decks": ["builtin"], "count": 101, "shuffle_key": b"k"}),
    ("BAD_DEAL", {"decks": ["builtin"], "offset": -1}),
    ("SHUFFLE_TOO_NEW", {"decks": ["builtin"], "shuffle_version": 99}),
    ("DECK_NOT_FOUND", {"decks": ["builtin", "no\0such'deck"]}),
    ("REVISION_NOT_FOUND", {"revision_ids": [-5]})])
def test_a_bad_deal_is_refused(service, reason, fields):
    with refused(reason):
        call(service, "Deal", **fields)


def test_a_revision_outlives_edits_and_deletion_which_a_name_follows(database_url, start_service):
    first, second, cold = (start_service("deck", database_url) for _ in range(3))
    name = new_deck(first, range(20))
    pinned = call(second, "Deal", decks=[name]).revision_ids
    before = deal_all(second, decks=[name])
    songs = songs_of(first, name)

    call(first, "UpdateSong", deck=name, song=deck.Song(song_id=songs[3].song_id, year=1901))
    call(first, "DeleteSong", deck=name, song_id=songs[0].song_id)
    call(first, "AddSong", deck=name, song=deck.Song(title="Song 20", artist="New", year=2000))
    after = deal_all(second, decks=[name])
    assert numbers_of(after) == list(range(1, 21))
    assert [song.song_id for song in after if song.year == 1901] == [songs[3].song_id]

    call(first, "DeleteDeck", deck=name)
    with refused("DECK_NOT_FOUND"):
        call(second, "Deal", decks=[name])
    assert without_addresses(deal_all(cold, revision_ids=pinned)) == without_addresses(before)
    assert len(deal_all(cold, revision_ids=pinned, filter=deck.SongFilter(min_year=1950))) == 20


def test_an_edit_writes_only_its_song(service):
    name = new_deck(service, range(100))
    count = (service.env["YEARWORM_DATABASE_URL"], "SELECT count(*) FROM deck.songs")
    [(before,)] = query(*count)
    song = deck.Song(song_id=songs_of(service, name)[7].song_id, year=1999)
    call(service, "UpdateSong", deck=name, song=song)
    assert query(*count) == [(before + 1,)]


def test_an_import_replaces_only_when_asked_and_keeps_song_ids(service):
    name = new_deck(service, [1, 2])
    old = songs_of(service, name)
    with refused("DECK_EXISTS"):
        call(service, "ImportDeck", deck=name.upper(), file=playlist([3, 2]))
    with refused("NO_YEARS"):
        call(service, "ImportDeck", deck=name, file=b"title,artist\nA,B\n", replace=True)
    trial = call(service, "ImportDeck", deck=name, file=playlist([3, 2]), dry_run=True)
    assert "--replace" in trial.report.warnings[0].message
    assert songs_of(service, name) == old

    call(service, "ImportDeck", deck=name, file=playlist([3, 2]), replace=True)
    three, two = songs_of(service, name)
    assert two == old[1] and three.song_id not in [song.song_id for song in old]


def test_an_import_that_fails_half_way_leaves_nothing(database_url, start_service):
    service = start_service("deck", database_url)
    query(database_url, "ALTER TABLE deck.songs ADD CHECK (position < 2500)")
    before = query(database_url, "SELECT count(*) FROM deck.songs")
    with refused("DATABASE_ERROR"):
        call(service, "ImportDeck", deck="builtin", file=playlist(range(3000)), replace=True)
    assert query(database_url, "SELECT count(*) FROM deck.songs") == before
    assert [(call(service, "Deal", decks=["builtin"]).total,)] == before


@pytest.mark.parametrize("name", ["", " ", "a,b", "line\nbreak", "\x9b31m", "x" * 65])
def test_a_bad_deck_name_is_refused(service, name):
    with refused("BAD_DECK_NAME"):
        call(service, "CreateDeck", deck=name)


def test_many_edits_make_one_revision_or_none(service):
    name = new_deck(service, range(3))
    songs = songs_of(service, name)
    revision = call(service, "GetDeck", deck=name).deck.revision_id
    edits = [{"delete_song_id": songs[0].song_id},
             {"add": {"title": "Song 0", "artist": "Band 0", "year": 1940}},
             {"update": {"song": {"song_id": songs[1].song_id, "year": 1941}}},
             {"update": {"song": {"song_id": songs[1].song_id},
                         "update_mask": {"paths": ["tags"]}}}]
    for reason, bad in [
            ("SONG_NOT_FOUND", {"delete_song_id": songs[0].song_id}), ("BAD_EDIT", {}),
            ("BAD_SONG", {"add": {"title": "No Year", "artist": "Band"}}),
            ("DUPLICATE_SONG",
             {"add": {"title": "SONG 2 - Remastered", "artist": "band 2", "year": 2011}}),
            ("DUPLICATE_SONG", edits[1])]:
        with refused(reason):
            call(service, "EditSongs", deck=name, edits=edits + [bad])
    assert songs_of(service, name) == songs

    call(service, "EditSongs", deck=name, edits=edits, expected_revision_id=revision)
    assert [(song.title, song.year, song.tags) for song in songs_of(service, name)] == [
        ("Song 1", 1941, []), ("Song 2", 1952, ["even"]), ("Song 0", 1940, [])]
    with refused("DECK_CHANGED"):
        call(service, "EditSongs", deck=name, edits=edits, expected_revision_id=revision)


def test_an_update_works_out_what_follows_from_its_fields(service):
    name = new_deck(service, [1])
    [song] = songs_of(service, name)
    link = "https://open.spotify.com/track/" + "a" * 22
    change = deck.Song(song_id=song.song_id, artist="Duo feat. Guest", links=[link + "?si=1"])
    song = call(service, "UpdateSong", deck=name, song=change).song
    assert (song.main_artist, song.qr_payload, song.qr_payload_is_search) == ("Duo", link, False)
    assert songs_of(service, name) == [song]
    with refused("BAD_EDIT"):
        call(service, "UpdateSong", deck=name, song=change, update_mask={"paths": ["song_id"]})


def test_edits_through_several_replicas_at_once_all_land(database_url, start_service):
    replicas = [start_service("deck", database_url) for _ in range(2)]
    call(replicas[0], "CreateDeck", deck="shared")

    def add(n):
        song = deck.Song(title=f"Song {n}", artist="Band", year=2000)
        call(replicas[n % 2], "AddSong", deck="shared", song=song)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(40)))
    assert numbers_of(deal_all(replicas[1], decks=["shared"])) == list(range(40))


def test_pages_of_songs_stay_with_the_revision_of_the_first(service):
    name = new_deck(service, range(5))
    songs = songs_of(service, name)
    first = call(service, "ListSongs", deck=name, page_size=3)
    call(service, "DeleteSong", deck=name, song_id=songs[4].song_id)
    second = call(service, "ListSongs", deck=name, page_size=2, page_token=first.next_page_token)
    assert [*first.songs, *second.songs] == songs and not second.next_page_token
    with refused("BAD_PAGE_TOKEN"):
        call(service, "ListSongs", deck=name, page_token="nonsense")


def test_pages_of_decks_join_up(service):
    for name in ("Ärger", "the '80s; --", "日本"):
        call(service, "CreateDeck", deck=name)
    listed, token = [], ""
    while token or not listed:
        page = call(service, "ListDecks", page_size=1, page_token=token)
        listed, token = listed + list(page.decks), page.next_page_token
    assert listed == list(call(service, "ListDecks").decks)
    assert call(service, "GetDeck", deck="ÄRGER").deck.name == "Ärger"


@pytest.mark.parametrize("words, title", [
    ("QUEEN rhapsody", "Bohemian Rhapsody"), ("the final countdown", "The Final Countdown"),
    ("celine heart", "My Heart Will Go On"), ("hell ac/dc", "Highway to Hell"),
    ("Earth, Wind & Fire - September", "September")])
def test_a_search_ignores_case_accents_and_order(service, words, title):
    assert [song.title for song in songs_of(service, "builtin", query=words)] == [title]


def test_replicas_that_start_together_load_the_builtin_deck_once(database_url, start_service):
    replicas = [start_service("deck", database_url, wait=False) for _ in range(4)]
    for replica in replicas:
        replica.wait_ready()
    assert query(database_url, "SELECT count(*) FROM deck.revisions") == [(1,)]
    call(replicas[0], "DeleteDeck", deck="builtin")
    replicas[1].restart()
    assert not call(replicas[1], "ListDecks").decks


def test_readiness_follows_the_database(start_postgres, start_service):
    postgres = start_postgres()
    service = start_service("deck", postgres.create_database())
    assert service.is_serving()
    postgres.kill()
    wait_until(lambda: not service.is_serving())
    assert service.is_serving("liveness")
    with refused("DATABASE_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
        call(service, "Deal", decks=["builtin"])
    postgres.start()
    wait_until(service.is_serving)
    assert len(call(service, "Deal", decks=["builtin"], shuffle_key=b"k", count=5).songs) == 5


def test_offline_there_are_no_previews_and_no_look_ups(service):
    song = deck.Song(title="Song", artist="Band", year=2000)
    assert call(service, "ResolvePreview", song=song).preview_url == ""
    with refused("LOOKUPS_OFF"):
        call(service, "LookUpSongs", songs=[song])


def test_deals_are_counted_and_songs_stay_out_of_the_log(service):
    before = service.metrics()
    hand = call(service, "Deal", decks=["builtin"], shuffle_key=b"log", count=7)
    after = service.metrics()
    for name, rise in (("deals_total", 1), ("songs_dealt_total", 7)):
        assert after[f"yearworm_deck_{name}"] == before[f"yearworm_deck_{name}"] + rise
    assert not [song for song in hand.songs if song.title in service.log()]


@pytest.mark.parametrize("payload", ["https://open.spotify.com/track/" + "aB" * 11, "x" * 2331],
                         ids=["link", "longest"])
def test_a_scanner_reads_the_png_and_the_matrix(service, tmp_path, payload):
    png = call(service, "RenderQr", None, payload=payload, format=deck.QR_FORMAT_PNG).png
    (tmp_path / "code.png").write_bytes(png)
    rows = call(service, "RenderQr", payload=payload, format=deck.QR_FORMAT_MATRIX).matrix.rows
    margin = ["0" * len(rows)] * 4
    lines = ["".join(module * 4 for module in f"0000{row}0000")
             for row in [*margin, *rows, *margin] for _ in range(4)]
    (tmp_path / "code.pbm").write_text("\n".join([f"P1 {len(lines)} {len(lines)}", *lines, ""]))
    for name in ("code.png", "code.pbm"):
        assert scan(tmp_path / name) == payload


@pytest.mark.parametrize("fields", [
    {}, {"payload": "x" * 2332}, {"payload": "x", "module_pixels": 21}])
def test_a_qr_code_past_the_limits_is_refused(service, fields):
    with refused("BAD_QR_REQUEST"):
        call(service, "RenderQr", **fields)


def test_a_call_that_needs_no_token_takes_only_a_small_request(stack):
    with refused("REQUEST_TOO_LARGE"):
        stack.deck.stub.RenderQr(deck.RenderQrRequest(payload="x" * 20_000))
