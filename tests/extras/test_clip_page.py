"""A phone scans the code of a song from the user's own music, and hears it."""

import pytest

from browser import PHONE, Page, start_chromium
from deck_calls import call
from harness import qr
from harness.programs import wait_until
from music_files import fetch, make_folder
from web_party import catalogue


def test_the_qr_code_leads_to_audio_that_plays_and_to_no_answer(stack, cli, cleanup, tmp_path):
    cli.run("deck", "import", make_folder(tmp_path / "music", 4), "--name", "scanned")
    match = cli.json("match", "create", "--players", "Ann,Bo", "--deck", "scanned")["match_id"]
    payload = cli.json("match", "start", match)["match"]["turn"]["qr_payload"]
    code = tmp_path / "code.png"
    code.write_bytes(call(stack.deck, "RenderQr", payload=payload, format="QR_FORMAT_PNG").png)

    phone = Page(cleanup.enter_context(start_chromium()), PHONE, qr.scan(code), tmp_path)
    phone.picture("clip")
    # As on a phone, nothing plays before a tap.
    phone.press("Play")
    wait_until(lambda: phone.script("""
        const audio = document.querySelector("audio");
        return audio.currentTime > 0.2 && audio.webkitAudioDecodedByteCount > 0"""), what="sound")
    phone.press("Pause")
    assert phone.script("return document.querySelector('audio').paused")
    shown = phone.driver.page_source + phone.driver.title
    assert "Serenade" not in shown and "Orchestra" not in shown


@pytest.mark.parametrize("accepted, language", [("de-AT", "de"), ("pl,fr-CA", "fr"), ("ja", "en")])
def test_the_page_is_in_the_phones_language(stack, cli, cleanup, tmp_path, accepted, language):
    cli.run("deck", "import", make_folder(tmp_path / "music", 1), "--name", language)
    [song] = call(stack.deck, "Deal", decks=[language], shuffle_key=b"key", count=1).songs
    phone = Page(cleanup.enter_context(start_chromium()), PHONE, song.qr_payload, tmp_path,
                 language=accepted)
    words = catalogue(language)
    phone.find("h1", " ".join(words["clip.question"].split()))
    phone.picture("clip")
    phone.press(words["clip.play"])
    phone.find("button", words["clip.pause"])
    assert phone.script("return document.documentElement.lang") == language


@pytest.mark.parametrize("path", ["clip", "clip/song"])
def test_a_code_that_leads_nowhere_says_so_in_the_phones_language(stack, cleanup, tmp_path, path):
    address = f"{stack.deck.http_url}/{path}/expired"
    assert fetch(address).status == 404
    phone = Page(cleanup.enter_context(start_chromium()), PHONE, address, tmp_path, language="nl")
    words = catalogue("nl")
    phone.find("h1", words["clip.gone"])
    phone.picture("gone")
    shown = phone.script("return document.body.innerText")
    assert shown.split() == f"{words['clip.gone']} {words['clip.scanAgain']}".split()


def test_the_public_route_lets_in_clips_and_their_ranges(stack, cli, start_traefik, tmp_path):
    cli.run("deck", "import", make_folder(tmp_path, 1), "--name", "routed")
    [song] = call(stack.deck, "Deal", decks=["routed"], shuffle_key=b"key", count=1).songs
    proxy = start_traefik(stack).address
    assert b"<audio" in fetch(song.qr_payload, host=proxy).body
    part = fetch(song.qr_payload + "/audio", host=proxy, range="bytes=4-7")
    assert (part.status, part.body) == (206, b"ftyp")
