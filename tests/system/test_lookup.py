"""The deck service against stand-ins for the music services, with each one's traps."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness import api
from harness.programs import ADMIN_TOKEN
from harness.service import Service
from mock_music_services import SERVICES, MockMusicServices


@pytest.fixture(scope="module")
def mock():
    with MockMusicServices() as server:
        yield server


@pytest.fixture
def music(mock):
    mock.reset()
    return mock


@pytest.fixture(scope="module")
def deck(postgres, mock):
    with Service("deck", postgres.create_database(), env=mock.env(),
                 flags=["--itunes-previews", "--contact", "dj@example.org"]) as service:
        yield service


def look_up(deck, title, artist="ABBA", isrc=""):
    request = api.deck.LookUpSongsRequest(
        songs=[api.deck.Song(title=title, artist=artist, isrc=isrc)], refresh=True)
    return deck.stub.LookUpSongs(request, metadata=api.bearer(ADMIN_TOKEN), timeout=60).findings[0]


def preview(deck, title, source=""):
    """The service remembers previews, so each test has titles of its own."""
    song = api.deck.Song(title=title, artist="ABBA", preview_source=source)
    return deck.stub.ResolvePreview(api.deck.ResolvePreviewRequest(song=song), timeout=60,
                                    metadata=api.bearer(ADMIN_TOKEN)).preview_url


def test_the_year_is_musicbrainzs_oldest_whatever_the_shops_and_imitations_say(deck, music):
    track = music.add_song("Waterloo", "ABBA", 1974)
    finding = look_up(deck, "Waterloo - 2011 Remaster", "ABBA feat. Nobody")
    assert (finding.year, finding.year_source, finding.problem) == (1974, "musicbrainz", "")
    assert finding.preview_source == track.source
    assert re.fullmatch(r"Yearworm/[\d.]+ \( dj@example.org \)", music.calls[0].user_agent)
    assert not music.calls_to("itunes")


def test_imitations_alone_give_neither_a_year_nor_a_preview(deck, music):
    music.add_imitations("Fernando", "ABBA", 1976)
    assert look_up(deck, "Fernando") == api.deck.SongFinding()
    assert preview(deck, "Fernando") == ""


def test_a_first_release_beyond_the_first_hundred_results_is_found(deck, music):
    for _ in range(150):
        music.add("musicbrainz", "SOS", "ABBA", "1992")
    music.add("musicbrainz", "SOS", "ABBA", "1975-06")
    assert look_up(deck, "SOS").year == 1975


def test_pages_of_live_takes_are_read_past(deck, music):
    for _ in range(250):
        music.add("musicbrainz", "Money", "ABBA", "1970", remark="live, 1970")
    music.add("musicbrainz", "Money", "ABBA", "1976-11")
    assert look_up(deck, "Money").year == 1976
    assert [call.query["offset"] for call in music.calls_to("musicbrainz")] == ["0", "100", "200"]


def test_only_an_official_release_gives_a_year(deck, music):
    music.add("musicbrainz", "Angeleyes", "ABBA", "1975", status="Bootleg", isrc="SEAYD7900001")
    music.add("musicbrainz", "Angeleyes", "ABBA", "1979-07", promo_date="1977-12")
    assert look_up(deck, "Angeleyes", isrc="SEAYD7900001").year == 1979


def test_an_isrc_finds_a_song_under_another_spelling_and_the_older_year_wins(deck, music):
    isrc = "SEAYD7300002"
    music.add("musicbrainz", "Ring Ring (Bara du slog)", "ABBA", "1973", isrc=isrc)
    track = music.add("deezer", "Ring Ring", "Björn & Benny", isrc=isrc)
    music.add("musicbrainz", "Ring Ring", "ABBA", "1974")
    finding = look_up(deck, "Ring Ring", isrc=isrc)
    assert (finding.year, finding.preview_source) == (1973, track.source)
    music.add("musicbrainz", "Ring Ring", "ABBA", "1972")
    assert look_up(deck, "Ring Ring", isrc=isrc).year == 1972
    assert look_up(deck, "Another Song", "Another Band", isrc) == api.deck.SongFinding()


def test_apples_previews_are_off_unless_the_operator_turns_them_on(start_service, database_url,
                                                                   music):
    plain = start_service("deck", database_url, env=music.env())
    track = music.add("itunes", "Rock Me", "ABBA", "1975-04-21")
    assert preview(plain, "Rock Me") == preview(plain, "Rock Me", track.source) == ""
    assert not music.calls_to("itunes")
    finding = look_up(plain, "Rock Me")
    assert (finding.year, finding.preview_source) == (1975, "")


def test_the_shops_date_only_a_song_that_musicbrainz_cannot(deck, music):
    music.add("musicbrainz", "Eagle", "ABBA", None)
    music.add("deezer", "Eagle", "ABBA", "1977-12-12")
    music.add("itunes", "Eagle", "ABBA", "2001-01-05")
    finding = look_up(deck, "Eagle")
    assert (finding.year, finding.year_source) == (1977, "deezer")

    music.outages["musicbrainz"] = (500, b"")
    finding = look_up(deck, "Eagle")
    assert (finding.year, finding.problem) == (0, "MusicBrainz did not answer (HTTP 500).")
    assert finding.preview_source.startswith("deezer:")


@pytest.mark.parametrize("title", ['Say "Hi" \\ (Now)', "A&B=C? #1 100%", "봄날", "x OR *:*"])
def test_a_name_reaches_the_services_as_text(deck, music, title):
    track = music.add_song(title, "AC/DC", 1980)
    finding = look_up(deck, title, "AC/DC")
    assert (finding.year, finding.preview_source) == (1980, track.source)


@pytest.mark.parametrize("service", SERVICES)
def test_throttling_is_sat_out_and_never_taken_for_not_found(deck, music, service):
    music.add(service, "Chiquitita", "ABBA", "1979-01-16")
    music.throttle(service, 3)
    finding = look_up(deck, "Chiquitita")
    assert (finding.year, finding.problem) == (1979, "")
    assert deck.metrics()[
        f'yearworm_deck_lookups_total{{result="throttled",service="{service}"}}'] >= 3

    music.throttle(service, 100)
    assert "too many calls" in look_up(deck, "Chiquitita").problem


def test_a_pause_that_a_service_asks_for_is_kept(deck, music):
    music.add("itunes", "Honey", "ABBA", "1974-04-01")
    music.plan("itunes", (429, b"", ("Retry-After", "1")))
    assert look_up(deck, "Honey").year == 1974
    first, second = music.calls_to("itunes")
    assert second.moment - first.moment >= 1


def test_the_callers_of_all_replicas_share_each_services_pace(start_service, database_url, music):
    paced = [start_service("deck", database_url, env=music.env(interval_ms=100)) for _ in range(3)]
    started = time.monotonic()
    with ThreadPoolExecutor(6) as callers:
        findings = list(callers.map(look_up, paced * 2, "ABCDEF"))
    assert not any(finding.problem for finding in findings)
    for service in SERVICES:
        calls = music.calls_to(service)
        assert len(calls) >= 6
        assert all(call.moment - started >= 0.1 * turn for turn, call in enumerate(calls))


@pytest.mark.parametrize("outage", [
    "drop", "flood", (200, b"<html>"), (200, {"recordings": 7}), (200, b"[" * 200_000),
    (302, b"", ("Location", "/elsewhere")), (404, b"")], ids=lambda outage: str(outage)[:20])
def test_a_broken_reply_is_a_problem_and_not_an_answer(deck, music, outage):
    music.outages["musicbrainz"] = outage
    assert look_up(deck, "Waterloo").problem.startswith("MusicBrainz did not answer")


def test_fields_of_the_wrong_type_are_passed_over(deck, music):
    good = {"title": "Mamma Mia", "artist-credit": [{"name": "ABBA"}],
            "releases": [{"date": date, "status": "Official"} for date in ("1975-04", "", 7)]
            + [None]}
    music.plan("musicbrainz", (200, {"count": "many", "recordings": [
        None, 5, [], {"title": 3, "artist-credit": "x"}, {**good, "first-release-date": 1960}]}))
    assert look_up(deck, "Mamma Mia").year == 1975


def test_a_preview_url_is_got_from_the_track_id_when_it_is_needed(deck, music):
    for service in ("deezer", "itunes"):
        track = music.add(service, "Another Name", "Another Spelling")
        assert preview(deck, "Arrival", track.source).startswith(music.preview_url(track))


def test_a_track_that_is_gone_is_searched_for_again_and_then_at_itunes(deck, music):
    music.add_imitations("Tiger", "ABBA", 1976)
    music.add("deezer", "Tiger", "ABBA", has_preview=False)
    track = music.add("itunes", "Tiger", "ABBA")
    assert preview(deck, "Tiger", "deezer:1").startswith(music.preview_url(track))


@pytest.mark.parametrize("url", ["file:///song.mp3", "--script=x", "https://a.example/\x1b[2J"])
def test_only_a_web_address_passes_for_a_preview(deck, music, url):
    music.plan("deezer", (200, {"id": 5, "title": "x", "preview": url}))
    assert preview(deck, f"Hole {len(url)}", "deezer:5") == ""


def test_a_service_that_hangs_leaves_time_for_the_next(deck, music):
    music.outages["deezer"] = "hang"
    track = music.add("itunes", "Soldiers", "ABBA")
    assert preview(deck, "Soldiers").startswith(music.preview_url(track))


def test_a_look_up_that_hangs_does_not_hold_up_a_shutdown(start_service, database_url, music):
    service = start_service("deck", database_url, env=music.env())
    music.outages.update(dict.fromkeys(SERVICES, "hang"))
    with ThreadPoolExecutor(1) as caller:
        pending = caller.submit(look_up, service, "Waterloo")
        while not music.calls and not pending.done():
            time.sleep(0.01)
        assert service.stop() == 0
        assert isinstance(pending.exception(), grpc.RpcError) or pending.result().problem
    assert len(music.calls) == 1
