"""Nothing that a player is sent gives a face-down card away: not a link, a QR code or a seed."""

import io
import urllib.parse

import pytest
from PIL import Image

import deck_calls
from harness import qr
from harness.api import bearer, game
from harness.apps import AppMatch, call, unique
from harness.transports import FORMATS, stub_of
from mock_music_services import MockMusicServices
from music_files import fetch

SEED = 0x5EED5EED5EED5EED
WORDS = "Amber Breeze Copper Dancing Evening Falcon Garden Harbour Island Jungle".split()
SONGS = [(f"{word}tune", f"{word}band") for word in WORDS]


def import_without_links(service, name="linkless"):
    """Every other song has a link, but one that has its title in it."""
    rows = (f"{title},{artist},{1950 + n},"
            + (f"https://music.example/song/{title.lower()}/{n}" if n % 2 else "")
            for n, (title, artist) in enumerate(SONGS))
    deck_calls.call(service, "ImportDeck", deck=name, replace=True,
                    file="\n".join(["title,artist,year,link", *rows]).encode())
    return name


def assert_not_named(card, data):
    for name in (card.title, card.artist):
        assert name.lower().encode() not in urllib.parse.unquote_to_bytes(data).lower()


def scanned(service, payload):
    code = deck_calls.call(service, "RenderQr", None, payload=payload, format="QR_FORMAT_PNG")
    return qr.scan(Image.open(io.BytesIO(code.png)))


@pytest.mark.parametrize("transport", FORMATS)
def test_a_seeded_match_without_links_names_no_card_before_its_reveal(stack, transport):
    stub = stub_of(stack.game, transport)
    settings = {"decks": [import_without_links(stack.deck)], "seed": SEED,
                "challenge_window_seconds": 0}
    created = stub.CreateMatch(game.CreateMatchRequest(player_names=["Ann"], settings=settings))
    joined = stub.JoinMatch(game.JoinMatchRequest(join_code=created.join_code, player_names=["Bo"]))
    tokens = [created.access_token, joined.access_token]

    def ask(method, seat, **fields):
        request = getattr(game, f"{method}Request")(match_id=created.match_id, **fields)
        return getattr(stub, method)(request, metadata=bearer(tokens[seat]), timeout=60)

    view = ask("StartMatch", 0).match
    for turn in range(4):
        seat = view.active_seat
        placed = ask("SubmitMove", seat, request_id=unique(), move={"place": {"slot": 0}})
        media = [ask("GetMedia", each) for each in (0, 1)]
        watch = ask("WatchMatch", 1, after_version=0)
        sent = [created, joined, placed, *media, ask("GetMatch", 1), ask("ListUpdates", 1),
                stub.PreviewMatch(game.PreviewMatchRequest(join_code=created.join_code)),
                *(next(watch) for _ in range(placed.match.version))]
        watch.cancel()
        links = {scanned(stack.deck, each.qr_payload) for each in (placed.match.turn, *media)}
        pages = [fetch(link).body for link in links]
        card = ask("SubmitMove", seat, request_id=unique(),
                   move={"reveal": {}}).match.turn.result.card
        assert (card.title, card.artist) in SONGS
        for data in (*(each.SerializeToString() for each in sent), *links, *pages):
            assert_not_named(card, data)
        assert placed.match.settings.seeded and not any(str(SEED) in str(each) for each in sent)
        view = ask("SubmitMove", seat, request_id=unique(), move={"next": {}}).match
        assert view.turn.number == turn + 2
    assert ask("SubmitMove", 0, request_id=unique(),
               move={"finish": {}}).match.settings.seed == SEED


def test_a_rematch_is_not_dealt_by_the_seed_that_the_end_has_shown(stack):
    def play(match, cards):
        match.start()
        for _ in range(cards):
            match.move(replace={})
        return [card.title for card in match.move(finish={}).cards_shown()]

    whole_order = play(AppMatch(stack.game, None, settings={"seed": SEED}), 50)
    match = AppMatch(stack.game, None, settings={"seed": SEED})
    first = play(match, 40)
    assert first == whole_order[:len(first)]
    assert not match.rematch().view.settings.seeded
    second = play(match, 100)
    third = play(match.rematch(), 100)
    assert second[:5] != whole_order[len(first):][:5]
    assert len({*first, *second, *third}) == len(first + second + third)


def test_a_views_settings_can_be_sent_back_without_losing_the_seed(stack):
    match = AppMatch(stack.game, None, settings={"seed": SEED})
    match.do("UpdateLobby", settings=match.view.settings, update_mask={"paths": ["*"]})
    assert match.move(finish={}).view.settings.seed == SEED


def test_a_songs_page_plays_its_preview_with_the_credit_or_else_offers_the_search(
        cleanup, start_stack):
    music = cleanup.enter_context(MockMusicServices())
    stack = start_stack(env=music.env())
    track = music.add_song(*SONGS[0], 1950)
    with_preview, _, without = deck_calls.songs_of(stack.deck, import_without_links(stack.deck))[:3]
    pages = {song.title: song.qr_payload
             for song in deck_calls.deal_all(stack.deck, decks=["linkless"])}
    page = fetch(pages[with_preview.title]).body.decode()
    assert music.preview_url(track) in page and "Preview by Deezer" in page
    assert b"I am not guessing" in fetch(pages[without.title]).body
    assert fetch(pages[without.title] + "/search").headers["location"] == without.qr_payload
    assert fetch(pages[without.title].replace("/song/", "/") + "/audio").status == 404


def test_without_an_address_for_pages_only_the_host_gets_the_search(start_stack):
    stack = start_stack(deck_flags=["--http-listen", ""])
    match = AppMatch(stack.game, None, player_names=["Ann"],
                     settings={"decks": [import_without_links(stack.deck)],
                               "challenge_window_seconds": 0})
    guest = call(stack.game, "JoinMatch", join_code=match.code, player_names=["Bo"]).access_token
    match.start().move(place={"slot": 0})
    host_media, guest_media = (call(stack.game, "GetMedia", token, match_id=match.id)
                               for token in (match.token, guest))
    sent = [match.view, guest_media, *match.events()]
    card = match.move(reveal={}).view.turn.result.card
    assert card.title.lower() in host_media.qr_payload.lower() and host_media.qr_payload_is_search
    for message in sent:
        assert_not_named(card, message.SerializeToString())


def test_printed_cards_leave_out_the_codes_that_spell_a_song_out(stack, cli, tmp_path):
    name = import_without_links(stack.deck, unique())
    cli.run("deck", "add", name, "--title", "Heroes", "--artist", "Bowie", "--year", 1977,
            "--link", "https://open.spotify.com/track/" + "0" * 22)
    arguments = ("deck", "cards", name, "--out", tmp_path / "cards.html")
    assert cli.json(*arguments)["cards"] == 1
    assert cli.json(*arguments, "--with-searches")["cards"] == len(SONGS) + 1
