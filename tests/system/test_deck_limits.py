"""What one caller can make the deck service hold and do: large requests, and floods of calls."""

import re
import uuid
from pathlib import Path

import grpc
import pytest

from deck_calls import APPS, QUIZ, QUIZ_PUBLIC
from harness.api import bearer, deck, health, open_channel, reason_of, refused
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN, wait_until

MIB = 1 << 20
# Field 15, which no message has, holding nothing. Two bytes on the wire, and some seventy parsed.
UNKNOWN_FIELD = b"\x7a\x00"
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
HEALTH_CHECK = "/grpc.health.v1.Health/Check"
LARGEST_QR = deck.RenderQrRequest(payload="x" * 2331, format=deck.QR_FORMAT_PNG, module_pixels=20)


@pytest.fixture
def service(database_url, start_service):
    return start_service("deck", database_url, env=APPS)


def raw(channel, method):
    """A method that takes and gives bytes."""
    path = method if method.startswith("/") else f"/yearworm.deck.v1.DeckService/{method}"
    return channel.unary_unary(path)


def call(service, method, **fields):
    request = getattr(deck, f"{method}Request")(**fields)
    return getattr(service.stub, method)(request, metadata=bearer(ADMIN_TOKEN), timeout=120)


def peak_memory(service):
    """The most that the process has held. 0 under a sanitizer, whose own memory would swamp it."""
    process = Path(f"/proc/{service.pid}")
    if re.search("lib[at]san", (process / "maps").read_text()):
        return 0
    return int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]) * 1024


def long_song(number):
    """About 18 KB."""
    names = [f"{n:02} " + "x" * 195 for n in range(20)]
    links = [f"https://example.com/{n:02}/" + "x" * 470 for n in range(20)]
    return deck.Song(title=f"Song {number}", artist="Band", year=2000, other_titles=names,
                     other_artists=names, links=links)


@pytest.mark.parametrize("method, token, reason", [
    ("RenderQr", None, "REQUEST_TOO_LARGE"), ("ListDecks", None, "REQUEST_TOO_LARGE"),
    ("GetDeck", None, "REQUEST_TOO_LARGE"), (REFLECTION, None, "REQUEST_TOO_LARGE"),
    (HEALTH_CHECK, None, "REQUEST_TOO_LARGE"), ("EditSongs", None, "BAD_TOKEN"),
    ("Deal", None, "BAD_TOKEN"), ("ImportDeck", SERVICE_TOKEN, "ADMIN_ONLY"),
    ("ImportDeck", QUIZ_PUBLIC, "ADMIN_ONLY"), ("AddSong", QUIZ, "REQUEST_TOO_LARGE")])
def test_a_strangers_huge_request_is_refused_before_it_has_all_arrived(service, method, token,
                                                                       reason):
    before = peak_memory(service)
    with refused(reason):
        raw(service.channel, method)(UNKNOWN_FIELD * (32 * MIB), metadata=bearer(token), timeout=60)
    assert peak_memory(service) - before < 48 * MIB


@pytest.mark.parametrize("connections", [1, 8])
def test_many_huge_requests_at_once_are_all_cut_off(service, cleanup, connections):
    channels = [cleanup.enter_context(open_channel(service.address)) for _ in range(connections)]
    before, request = peak_memory(service), UNKNOWN_FIELD * (16 * MIB)
    calls = [raw(channels[n % connections], "RenderQr").future(request, timeout=120)
             for n in range(16)]
    assert {reason_of(each.exception()) for each in calls} <= {"REQUEST_TOO_LARGE", "OVERLOADED"}
    assert peak_memory(service) - before < 96 * MIB
    assert deck.DeckServiceStub(channels[0]).ListDecks(deck.ListDecksRequest(), timeout=30).decks


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_compressed_request_is_unpacked_only_up_to_the_limit(service, compression):
    request = deck.RenderQrRequest(payload="x" * 2000)
    assert service.stub.RenderQr(request, compression=compression) == service.stub.RenderQr(request)
    before = peak_memory(service)
    with refused("REQUEST_TOO_LARGE"):
        raw(service.channel, "RenderQr")(UNKNOWN_FIELD * (6 * MIB), compression=compression)
    assert peak_memory(service) - before < 8 * MIB


@pytest.mark.parametrize("method, request_bytes", [
    ("EditSongs", lambda: UNKNOWN_FIELD * (7 * MIB)),
    ("EditSongs", lambda: b"\x12\x02\x0a\x00" * (3 * MIB)),
    ("LookUpSongs", lambda: b"\x0a\x00" * (3 * MIB)),
    # Options of 16 MiB, all of them empty found years.
    ("ImportDeck", lambda: b"\x1a\x80\x80\x80\x08" + b"\x4a\x00" * (8 * MIB)),
    ("Deal", lambda: b"\x0a\x00" * (7 * MIB))],
    ids=["unknown_fields", "empty_edits", "empty_songs", "empty_years", "empty_names"])
def test_even_the_admins_millions_of_empty_fields_are_never_parsed(service, method, request_bytes):
    before = peak_memory(service)
    with refused("REQUEST_TOO_LARGE"):
        raw(service.channel, method)(request_bytes(), metadata=bearer(ADMIN_TOKEN), timeout=60)
    assert peak_memory(service) - before < 64 * MIB


def test_fields_that_the_api_does_not_have_are_not_stored_with_a_song(service):
    song = deck.Song(title="Stowaway", artist="Band", year=2000)
    song.MergeFromString(b"\xc2\x3e\x7f" + b"x" * 127)  # Field 1000.
    call(service, "AddSong", deck="builtin", song=song)
    [stored] = call(service, "ListSongs", deck="builtin", query="stowaway").songs
    assert b"x" * 127 not in stored.SerializeToString()


def test_long_songs_come_in_short_pages_and_edits_are_bounded_in_bytes(service):
    call(service, "CreateDeck", deck="long")
    added = call(service, "EditSongs", deck="long",
                 edits=[{"add": long_song(n)} for n in range(150)]).songs
    pages = [call(service, "ListSongs", deck="long", page_size=1000)]
    while token := pages[-1].next_page_token:
        pages.append(call(service, "ListSongs", deck="long", page_size=1000, page_token=token))
    assert [song for page in pages for song in page.songs] == list(added)
    assert len(pages) == 3

    update = {"update": {"song": {"song_id": added[0].song_id, "year": 1999}}}
    with refused("BAD_EDIT"):
        call(service, "EditSongs", deck="long", edits=[update] * 1000)


def test_more_uploads_than_are_read_at_once_wait_their_turn(service):
    name = uuid.uuid4().hex
    call(service, "CreateDeck", deck=name)
    edits = [service.stub.EditSongs.future(
        deck.EditSongsRequest(deck=name, edits=[{"add": long_song(10 * n + k)} for k in range(10)]),
        metadata=bearer(ADMIN_TOKEN), timeout=120) for n in range(12)]
    assert max(edit.result().deck.song_count for edit in edits) == 120


@pytest.mark.parametrize("through_a_proxy", [False, True])
def test_others_at_the_same_address_go_ahead_of_a_flood_of_qr_codes(service, cleanup,
                                                                    through_a_proxy):
    flooder = deck.DeckServiceStub(cleanup.enter_context(open_channel(service.address)))
    other, flood_headers, other_headers = service.stub, [], []
    if through_a_proxy:
        other = flooder
        flood_headers = [("x-forwarded-for", "192.0.2.1")]
        other_headers = [("x-forwarded-for", "192.0.2.2")]

    def others_finish_first():
        flood = [flooder.RenderQr.future(LARGEST_QR, metadata=flood_headers) for _ in range(1000)]
        wait_until(lambda: flood[-1].done() or any(each.done() and not each.exception()
                                                   for each in flood))
        assert other.RenderQr(LARGEST_QR, metadata=other_headers, timeout=20).png
        assert other.ListDecks(deck.ListDecksRequest(), metadata=other_headers, timeout=20).decks
        assert call(service, "Deal", decks=["builtin"], shuffle_key=b"k", count=5).songs
        unfinished = any(not each.done() for each in flood)
        assert {reason_of(each.exception()) for each in flood
                if each.done() and each.exception()} <= {"OVERLOADED"}
        return unfinished

    # On a busy machine a flood can be over before the others call. A server that took calls in the
    # order of their arrival would fail every try.
    assert any(others_finish_first() for _ in range(3))


def test_reflection_lists_and_describes_the_services(service):
    list_services = b"\x3a\x00"
    symbol = b"yearworm.deck.v1.DeckService"
    describe = b"\x22" + bytes([len(symbol)]) + symbol
    names, description = service.channel.stream_stream(REFLECTION)(
        iter([list_services, describe]), timeout=30)
    assert symbol in names and b"grpc.health.v1.Health" in names
    assert b"RenderQrRequest" in description


def test_a_health_watch_follows_readiness_and_ends_with_the_server(service):
    watch = health.HealthStub(service.channel).Watch(health.HealthCheckRequest(), timeout=60)
    assert next(watch).status == health.HealthCheckResponse.SERVING
    assert service.stop() == 0
    assert next(watch).status == health.HealthCheckResponse.NOT_SERVING
    with pytest.raises(grpc.RpcError) as end:
        next(watch)
    assert end.value.code() == grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize("method", ["Nothing", "/grpc.nothing.v1.Nothing/Nothing"])
def test_an_unknown_method_is_unimplemented(stack, method):
    with pytest.raises(grpc.RpcError) as error:
        raw(stack.deck.channel, method)(b"", timeout=30)
    assert error.value.code() == grpc.StatusCode.UNIMPLEMENTED
