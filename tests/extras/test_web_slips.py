"""What goes wrong at a real party, in Chromium: double taps, reloads, small and crowded screens."""

import time

import pytest
from selenium.webdriver.common.keys import Keys

from browser import PHONE, TV
from harness import api
from harness.programs import wait_until
from music_files import make_folder
from web_party import *  # noqa: F401,F403
from web_party import MusicWithSound, Party, urls_of


@pytest.fixture
def page(stack, open_page):
    return open_page(urls_of(stack))


def is_playing(device):
    return device.script("const audio = document.querySelector('audio');"
                         "return !audio.paused && audio.currentTime > 0")


def test_w1_a_whole_match_of_double_taps_on_one_device_ends_as_with_single_taps(page, cli):
    def history(pauses):
        party = Party(page, cli, api.game.MODE_QUICK_FIRE, 2, "Ann, Bo", PHONE)
        party.run("match", "update", "--seed", 7, "--starting-tokens", 5)

        def press(*labels):
            for label in labels:
                party.tv.double_tap = pauses[0]
                pauses.append(pauses.pop(0))
                party.tv.press(label)

        press("Start", "Play the song", "Skip", "Play the song", "Buy", "Next", "Play the song")
        _, right, wrong = party.slots()
        press(wrong, "Challenge", "Ann", right, "Reveal", "Next")
        party.tv.find("h1", "You win")
        press("Rematch")
        party.tv.find("button", "Start")
        rematch = cli.json("match", "show", party.view()["rematch_id"], "--token", party.token)
        assert rematch["match"]["phase"] == "PHASE_LOBBY"
        updates = cli.lines("match", "history", party.match_id, "--token", party.token)
        return [update["events"] for update in updates[1:-1]]

    assert history([0.25, 0, 0.1]) == history([None])


def test_w1_a_second_persons_next_spends_nothing(page, cli):
    party = Party(page, cli, api.game.MODE_CHILL, 10)
    ann, bo = party.join("Ann"), party.join("Bo")
    party.tv.press("Start")
    ann.press("Buy")
    bo.find("button:not([aria-disabled=true])", "Next")
    # The page times Bo's late taps itself, so that a slow machine does not make them later.
    bo.script("""
        const tap = () => [...document.querySelectorAll('button')]
          .filter((each) => /Buy|Skip/.test(each.textContent)).map((each) => each.click()).length;
        new MutationObserver((_, observer) => {
          if (!(window.taps = tap())) return;
          observer.disconnect();
          setTimeout(tap, 100);
        }).observe(document.body, {childList: true, subtree: true, characterData: true});""")
    ann.press("Next")
    wait_until(lambda: bo.script("return window.taps"))
    bo.find("button:not([aria-disabled=true])", "Buy")
    assert party.view()["players"][1]["tokens"] == 3 and party.view()["turn"]["draw"] == 2


def test_w2_w7_what_the_boxes_show_is_judged_field_by_field(page, cli):
    party = Party(page, cli, api.game.MODE_ORIGINAL, 10, "Ann", PHONE)
    ann = party.tv
    ann.press("Start")

    def play(title, artist, between=lambda: None):
        ann.press(party.slots()[1])
        ann.fill("#title", title)
        between()
        ann.find("#artist").send_keys(artist)
        ann.press("Reveal")
        text = ann.find(".note", "right place").text
        ann.press("Next")
        ann.find("#title")
        return text

    def erase():
        ann.find("legend", "Your guess is in")
        ann.find("#title").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)

    ann.find("#title")
    assert "+1 token" in play(party.song()["title"], party.song()["artist"], ann.driver.refresh)
    assert play("Erased", "", erase) == "Ann: right place"
    title = party.song()["title"]
    assert f"title “{title}” right · a token takes both" in play(title, "")


def test_w7_w9_a_small_phone_shows_the_clock_the_pick_and_the_reason(page, cli):
    party = Party(page, cli, api.game.MODE_PRO, 10, "Ann", PHONE)
    ann, bo = party.tv, party.join("Bo")
    party.run("match", "update", "--challenge-window-seconds", 600, "--name-bonus",
              "title-or-artist", "--seed", 3)
    ann.press("Start")
    for _ in range(6):
        ann.find("h1", "Your turn")
        song = party.song()
        party.run("move", "guess", f"--title={song['title']}", f"--artist={song['artist']}")
        party.run("move", "place", party.slots()[0])
        bo.press("Pass")
        ann.find("button", "Reveal")
        for move in ("reveal", "next", "pass-over"):
            party.run("move", move)
    song, (_, right, wrong) = party.song(), party.slots()
    ann.fill("#title", song["title"])
    ann.fill("#artist", "Somebody Else")
    ann.press(right)
    ann.find("h1", "Will anyone challenge?")
    for phone in (ann, bo):
        phone.find(".note", f"Ann says {right}")
        phone.script("scrollTo(0, 500)")
        assert not phone.hidden(".countdown, .note, h1, .controls button")
    bo.picture("phone-seven-cards")
    bo.press("Challenge")
    bo.press(wrong)
    bo.fill("#title", "Named after the slot")
    bo.press("Send the answer")
    ann.press("Reveal")
    verdict = bo.find(".note", "Ann: right place").text
    assert "” right · artist “Somebody Else” wrong · the card takes the title and" in verdict
    bo.find(".note", "Named after the slot")
    bo.picture("phone-verdicts")
    assert not bo.hidden(".note, h1")


def test_w3_w10_a_host_on_a_phone_takes_a_seat_mends_the_settings_and_comes_back(page, cli):
    party = Party(page, cli, api.game.MODE_ORIGINAL, 10, device=PHONE)
    host = party.tv
    host.find(".phone")
    host.press("More")
    host.press("Take a seat")
    host.fill("#answer", "Ann")
    host.press("Join")
    host.find("header", "Ann")
    party.join("Bo, Cy", team="Owls")
    host.press("Settings")
    host.find("label", "family-friendly").click()
    host.fill("[name=maxYear]", "1900\t")
    host.fill("[name=rounds]", "1\t")
    host.picture("phone-settings")
    host.press("Done")
    host.press("Start")
    host.find("[role=alert]", "songs")
    host.press("Settings")
    host.fill("[name=maxYear]", "1989\t")
    host.press("Done")
    host.find(".guests", "Owls Bo, Cy")

    tabs = [page(PHONE, party.join_link.split("#")[0].replace("party.test", "localhost"))
            for _ in range(7)]
    for tab in tabs:
        tab.find("a", "as Ann").click()
    tabs[-1].press("Start")
    tabs[0].find(".last-round")
    settings = party.view()["settings"]
    assert (settings["tags"], settings["max_year"]) == (["family-friendly"], 1989)
    for name in ("Ann", "Owls"):
        tabs[0].press_in_menu(f"Pass over {name}")
    tabs[3].find(".note", "All the rounds are played")


@pytest.mark.parametrize("players", [2, 10, 20])
def test_w4_nobody_is_cut_off_or_hidden_on_a_tv(stack, page, cli, players):
    party = Party(page, cli, api.game.MODE_ORIGINAL, 11)
    stub, tv = stack.game.stub, party.tv
    names = [f"Maximiliane Wolkenstein-Rode {number:03}" for number in range(players)]
    token = stub.JoinMatch(
        api.game.JoinMatchRequest(join_code=party.code, player_names=names)).access_token
    tv.find(".guests", names[-1])
    tv.picture(f"tv-lobby-{players}")
    assert not tv.hidden(".name, .code, button")
    phone = party.join("")
    tv.press("Start")
    tv.find(".rows")
    years = {payload: song["year"] for payload, song in party.songs.items()}
    api.win_cards(stub, party.match_id, token, years, 10)
    party.cli.run("move", party.match_id, "place", 3, "--token", token)
    for size in ({"width": 1920, "height": 1080}, TV):
        tv.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                  {**TV, **size, "deviceScaleFactor": 1})
        tv.find(".pick")
        tv.picture(f"tv-turn-{players}")
        assert not tv.hidden(".name, .timeline b, .tokens, button")
    assert tv.script("return document.querySelectorAll('.timeline b').length") == 10 * players + 1
    phone.picture(f"phone-turn-{players}")
    party.run("move", "finish")
    tv.find(".standings", names[-1])
    tv.picture(f"tv-standings-{players}")
    assert not tv.hidden(".name, .tokens")
    phone.picture(f"phone-standings-{players}")


def test_w6_a_skipped_song_is_not_named_under_the_next_one(page, cli):
    ann = Party(page, cli, api.game.MODE_QUICK_FIRE, 10, "Ann", PHONE).tv
    for label in ("Start", "Play the song", "Skip"):
        ann.press(label)
    ann.find(".note", "Thrown out")
    ann.press("Play the song")
    ann.find(".countdown")
    assert "Thrown out" not in ann.find(".status").text


def test_w8_a_phone_plays_the_song_or_says_why_not(start_stack, new_cli, open_page, cleanup):
    music = cleanup.enter_context(MusicWithSound())
    stack = start_stack(env=music.env())
    cli = new_cli(stack.client_env)
    cli.run("deck", "import", "-", "--name", "unlinked", stdin="title,artist,year\n" + "".join(
        f"Song {letter},Band,1980\n" for letter in "ABCD"))
    party = Party(open_page(urls_of(stack)), cli, api.game.MODE_QUICK_FIRE, 10, "Ann", PHONE)
    party.run("match", "update", "--deck", "unlinked", "--preview-seconds", 600)
    ann = party.tv
    ann.press("Start")
    ann.press("Play the song")
    ann.find("[role=status]", "no preview")
    ann.press("Show its code")
    assert "/clip/song/" in ann.scan("phone-code", "[role=dialog] .qr")
    ann.press("Cancel")

    for letter in "ABCD":
        music.add("deezer", f"Song {letter}", "Band")
    music.refuses_audio = True
    ann.press("Skip")
    ann.press("Play the song")
    ann.find("[role=status]", "would not play")
    music.refuses_audio = False
    ann.press("Try again")
    wait_until(lambda: is_playing(ann))
    ann.driver.refresh()
    time.sleep(1)
    if not is_playing(ann):
        ann.press("Listen")
    wait_until(lambda: is_playing(ann))


def test_phones_alone_play_clips_in_expert_and_see_who_has_gone(page, cli, tmp_path):
    folder = make_folder(tmp_path / "music", 5, "sine=frequency=440:duration=30")
    cli.run("deck", "import", folder, "--name", "web-clips")
    party = Party(page, cli, api.game.MODE_EXPERT, 10, "Ann", PHONE)
    party.run("match", "update", "--deck", "web-clips")
    ann, bo = party.tv, party.join("Bo")
    ann.press("Start")
    for phone in (ann, bo):
        wait_until(lambda: is_playing(phone))
    ann.fill("#year", "1066")
    ann.press("or earlier")
    bo.press("Pass")
    ann.press("Reveal")
    bo.find(".note", "year 1066 wrong")
    bo.driver.close()
    ann.press_in_menu("Take back Ann's turn")
    ann.find("h1", "Your turn")
    ann.find(".standings", "Bo away")
