"""The web app's sound in Chromium: one speaker, and no clock that runs against a silent song."""

import datetime
import time

import pytest

from browser import PHONE, TV
from music_files import make_folder
from web_party import *  # noqa: F401,F403
from web_party import Party, is_playing

NEW_DECKS = iter(range(1000))


def with_own_songs(party, music, previews=True):
    """Songs that the deck service has not looked up yet."""
    band = f"Band {next(NEW_DECKS)}"
    party.cli.run("deck", "import", "-", "--name", band, stdin="title,artist,year\n" + "".join(
        f"Song {letter},{band},1980\n" for letter in "ABCDEF"))
    for letter in "ABCDEF" if previews else "":
        music.add("deezer", f"Song {letter}", band)
    party.run("match", "update", "--deck", band)


def seconds_held(party):
    """The time that the clock has left, once it stands."""
    def clocks():
        return [each for each in party.view()["paused_clocks"] if each["clock"] == "CLOCK_PREVIEW"]
    return party.tv.wait(clocks, "a pause")[0]["millis_left"] / 1000


def seconds_left(party):
    [end] = [each["expire_time"] for each in party.view()["deadlines"]
             if each["clock"] == "CLOCK_PREVIEW"]
    return datetime.datetime.fromisoformat(end).timestamp() - time.time()


@pytest.mark.parametrize("fault, cause", [
    ("refused", "The audio would not play"), ("hangs", "slow to arrive"),
    ("outage", "The music service does not answer")])
def test_a_song_that_fails_stops_the_clock_names_its_cause_and_can_be_tried_again(
        page, music, fault, cause):
    party = Party(page, "QUICK_FIRE")
    with_own_songs(party, music)
    tv, ann = party.tv, party.join("Ann")
    music.audio = {"refused": (403, b""), "hangs": "hang"}.get(fault)
    if fault == "outage":
        music.outages["deezer"] = (500, b"")
    tv.press("Start")
    ann.press("Play the song")
    tv.find("[role=alert]", cause)
    ann.find("h1", "You lose no time")
    held = seconds_held(party)
    ann.fill("#title", "Typed meanwhile")
    time.sleep(1)
    assert seconds_held(party) == held > 25

    music.audio = None
    music.outages.clear()
    tv.press("Try again")
    party.await_sound()
    assert seconds_left(party) > 20
    ann.find(".state", "Your guess is in")
    assert not is_playing(ann)


def test_one_tap_replaces_a_failed_song_and_costs_nobody_anything(page, music):
    party = Party(page, together=True)
    tv, ann = party.tv, party.join("Ann")
    music.audio = (403, b"")
    tv.press("Start")
    tv.find("[role=alert]", "would not play")
    music.audio = None
    tv.press("Replace the song")
    party.await_sound()
    ann.find(".note", "The song was replaced")
    view = party.view()
    assert (view["turn"]["draw"], view["round"], view["players"][0]["tokens"]) == (2, 1, 2)
    assert seconds_left(party) > 35


def test_a_browser_that_blocks_sound_holds_the_clock_until_a_tap_even_through_a_reload(page):
    party = Party(page, "QUICK_FIRE")
    token = party.seat("Ann")
    # A page that nobody has tapped yet.
    tv = party.tv
    saved = tv.script("return localStorage['yearworm.sessions']")
    address = tv.driver.current_url
    assert tv.close() == []
    party.tv = tv = page(TV, party.server.url)
    tv.driver.execute_script("localStorage['yearworm.sessions'] = arguments[0]", saved)
    tv.command("Page.addScriptToEvaluateOnNewDocument", source="""
        const play = HTMLAudioElement.prototype.play;
        let tapped = false;
        addEventListener("click", () => (tapped = true), true);
        HTMLAudioElement.prototype.play = function () {
          return tapped ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
        };""")
    tv.script(f"location.hash = '{address.partition('#')[2]}'")
    tv.driver.refresh()
    party.run("match", "start")
    tv.find("h1", "about to press play")
    party.move(token, play={})
    for _ in range(2):
        tv.find("[role=alert]", "wants a tap")
        assert seconds_held(party) > 25
        tv.driver.refresh()
    tv.press("Listen")
    party.await_sound()


def test_a_song_without_a_preview_shows_its_code_and_waits_until_the_room_hears_it(page, music):
    party = Party(page, "QUICK_FIRE")
    with_own_songs(party, music, previews=False)
    tv, ann = party.tv, party.join("Ann")
    tv.press("Start")
    ann.press("Play the song")
    tv.find("[role=alert]", "no preview")
    assert tv.scan("tv-code", ".flip .qr").startswith(f"{party.server.url}/clip/song/")
    assert seconds_held(party) > 25
    tv.press("We hear it")
    ann.press("or earlier")
    tv.find("h1", "has placed")
    assert not party.view()["paused"]


def test_a_break_stops_the_song_and_only_the_host_ends_it(page):
    party = Party(page, "QUICK_FIRE", players="Ann")
    ann, bo = party.tv, party.join("Bo")
    ann.press("Start")
    ann.press("Play the song")
    party.await_sound()
    ann.press("More")
    ann.press("Pause for a break")
    bo.find("h1", "Paused")
    ann.wait(lambda: not is_playing(ann))
    time.sleep(1)
    assert party.view()["paused"]
    ann.press("Resume")
    party.await_sound()


def test_the_lobby_tests_the_speaker_and_a_narrow_table_plays_until_the_card_is_turned(page):
    party = Party(page, "CHILL", device=PHONE)
    token, tv = party.seat("Ann"), party.tv
    tv.find(".table")
    tv.press("Test the speaker")
    tv.wait(lambda: tv.script("return document.querySelector('audio').played.length"))
    tv.find("[role=status]", "Heard four notes?")
    tv.press("Start")
    party.await_sound()
    tv.find(".player", "Preview by Deezer")
    tv.picture("narrow-table")
    party.move(token, buy={})
    tv.find(".turned")
    assert not is_playing(tv)


def test_with_a_seated_host_and_a_tv_one_place_is_the_speaker(page):
    party = Party(page, players="Ann")
    ann, bo, tv = party.tv, party.join("Bo"), page(TV, party.join_link)
    tv.press("Only watch, as a TV")
    tv.find(".table", "on the host’s device")
    ann.press("Start")
    party.await_sound()
    assert [is_playing(each) for each in (ann, bo, tv)] == [True, False, False]

    tv.press("More")
    tv.press("Make this the speaker")
    ann.script(f"location.hash = '{tv.scan('tv-speaker', 'dialog .qr').partition('#')[2]}'")
    ann.press("Yes")
    tv.wait(lambda: is_playing(tv))
    ann.find("h1", "Your turn")
    assert [is_playing(each) for each in (ann, bo, tv)] == [False, False, True]

    other_tab = page(TV, tv.driver.current_url, host=tv.script("return location.hostname"))
    other_tab.find(".flip")
    tv.wait(lambda: not is_playing(tv))


def test_a_songs_code_closes_when_the_song_is_skipped(page):
    party = Party(page)
    ann, bo = party.join("Ann"), party.join("Bo")
    party.tv.press("Start")
    bo.press("Show its code")
    assert bo.scan("phone-code", "dialog .qr") == party.song()["qr_payload"]
    ann.press("Skip")
    bo.wait(lambda: not bo.has("dialog"))


def test_clips_of_ones_own_music_come_through_the_partys_port(page, tmp_path):
    party = Party(page, "EXPERT", players="Ann")
    folder = make_folder(tmp_path / "music", 5, "sine=frequency=440:duration=30")
    party.cli.run("deck", "import", folder, "--name", "web-clips")
    party.run("match", "update", "--deck", "web-clips")
    party.tv.press("Start")
    party.await_sound()
    assert party.tv.script("return document.querySelector('audio').src.startsWith(location.origin)")
