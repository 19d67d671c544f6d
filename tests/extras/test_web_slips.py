"""What goes wrong at a real party, in Chromium: double taps, late taps and small screens."""

import pytest

from browser import PHONE, TV
from harness import api
from harness.programs import wait_until
from web_party import *  # noqa: F401,F403
from web_party import Party

BOXES = """return Object.fromEntries([...document.querySelectorAll(arguments[0])].map((each) => {
  const {left, top, right, bottom} = each.getBoundingClientRect();
  return [each.innerText, {left, top, right, bottom}];
}));"""


def overlap(a, b):
    return (a["left"] < b["right"] and b["left"] < a["right"]
            and a["top"] < b["bottom"] and b["top"] < a["bottom"])


def test_a_whole_match_of_double_taps_on_one_device_ends_as_with_single_taps(page):
    def history(pauses):
        party = Party(page, "QUICK_FIRE", 2, "Ann, Bo", seed=7)
        party.run("match", "update", "--starting-tokens", 5)

        def press(*labels):
            for label in labels:
                party.tv.double_tap = pauses[0]
                pauses.append(pauses.pop(0))
                party.tv.press(label)

        press("Start", "Play the song", "Skip", "Play the song", "Buy", "Yes", "Next",
              "Play the song")
        _, right, wrong = party.slots()
        press(wrong, "Challenge", "Ann", right, "Reveal", "Next")
        party.tv.find("h1", "You win")
        press("Rematch")
        party.tv.find("button", "Start")
        token = ("--token", party.token)
        rematch = party.cli.json("match", "show", party.view()["rematch_id"], *token)
        assert rematch["match"]["phase"] == "PHASE_LOBBY"
        updates = party.cli.lines("match", "history", party.match_id, *token)
        # How often the clock waits for the sound depends on the machine.
        return [update["events"] for update in updates[1:-1]
                if "pause_changed" not in update["events"][0]]

    assert history([0.25, 0, 0.1]) == history([None])


def test_what_spends_tokens_is_never_where_another_button_was_and_buying_asks(page):
    party = Party(page, "CHILL")
    party.run("match", "update", "--challenge-window-seconds", 600)
    ann, bo = party.join("Ann"), party.join("Bo")
    spending, others = {}, {}

    def note_buttons():
        boxes = bo.driver.execute_script
        spending.update({name.split()[0]: box for name, box in boxes(BOXES, ".spend").items()})
        others.update(boxes(BOXES, ".controls button, .body, dialog"))

    party.tv.press("Start")
    ann.press("or earlier")
    bo.find("button", "Pass")
    note_buttons()
    bo.press("Pass")
    ann.press("Reveal")
    bo.find("button", "Next")
    note_buttons()
    next_button = others["Next"]
    ann.press("Next")
    bo.find("button:not([aria-disabled=true])", "Buy")
    bo.tap({"x": next_button["left"] + 30, "y": next_button["top"] + 20})
    note_buttons()
    bo.press("Buy")
    bo.find("dialog", "for 3 tokens")
    note_buttons()
    assert party.view()["players"][1]["tokens"] == 3 and party.view()["turn"]["draw"] == 2
    assert set(spending) == {"Skip", "Buy", "Challenge"}
    for name, box in spending.items():
        rest = {**others, **{other: each for other, each in spending.items() if other != name}}
        assert [other for other, each in rest.items() if overlap(box, each)] == []
    bo.press("Yes")
    bo.find("h1", "You buy it")


def test_a_tap_just_after_the_buttons_have_changed_does_nothing(page):
    party = Party(page, "CHILL")
    ann, bo = party.join("Ann"), party.join("Bo")
    party.tv.press("Start")
    ann.press("Buy")
    ann.press("Yes")
    bo.find("button:not([aria-disabled=true])", "Next")
    # The page times Bo's late taps itself, so that a slow machine does not make them later.
    bo.script("""
        const tap = () => [...document.querySelectorAll('.spend:enabled')]
          .map((each) => each.click()).length;
        new MutationObserver((_, observer) => {
          if (!(window.taps = tap())) return;
          observer.disconnect();
          setTimeout(tap, 100);
        }).observe(document.body, {childList: true, subtree: true, characterData: true});""")
    ann.press("Next")
    wait_until(lambda: bo.script("return window.taps"))
    bo.find("button:not([aria-disabled=true])", "Buy")
    assert party.view()["players"][1]["tokens"] == 3 and party.view()["turn"]["draw"] == 2


def test_a_small_phone_shows_the_clock_the_pick_and_the_reason(page):
    party = Party(page, "PRO", players="Ann", seed=3)
    ann, bo = party.tv, party.join("Bo")
    party.run("match", "update", "--challenge-window-seconds", 600, "--name-bonus",
              "title-or-artist")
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
        phone.script("document.querySelector('.body').scrollTo(0, 500)")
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


def test_a_phone_says_what_its_players_need_to_know(page):
    party = Party(page, "CHILL", 7, "Ann, Bo, Cy")
    party.run("match", "update", "--starting-tokens", 5)
    phone = party.tv
    phone.find("header", "Ann, Bo, and Cy")
    phone.press("Start")
    phone.find("header", "Chill · 7 cards to win")
    phone.find("legend", "The title or the artist earns a token")
    phone.fill("#artist", party.song()["artist"])
    phone.press(party.slots()[2])
    phone.press("Challenge")
    phone.press("Cy")
    phone.find("h1", "Cy: You challenge")
    assert phone.text("header .name") == "Cy"
    assert all(" or " in slot.text for slot in phone.driver.find_elements("css selector", ".slot"))
    phone.press(party.slots()[1])
    phone.wait(lambda: phone.text("header .name") == "Ann")
    phone.press("Reveal")
    phone.find(".note", "no token, since five is the most")


def test_experts_boxes_are_as_wide_as_the_phone(page):
    phone = Party(page, "EXPERT", players="Ann").tv
    phone.press("Start")
    assert all(phone.find(box).size["width"] > 280 for box in ("#title", "#artist", "#year"))


def test_a_shared_win_lists_its_names_and_co_op_never_offers_to_remove_everyone(page):
    party = Party(page)
    party.seat("Ann", "Bo", "Cy")
    party.run("match", "start")
    party.run("move", "finish")
    party.tv.find("h1", "Ann, Bo, and Cy share the win")

    party = Party(page, "CO_OP")
    party.seat("Ann", "Bo")
    party.tv.find(".guests", "Bo")
    for label in ("More", "Players", "The team"):
        party.tv.press(label)
    menu = party.tv.find("dialog", "Remove Ann").text
    assert "Everyone" not in menu and "Remove The team" not in menu


@pytest.mark.parametrize("players", [2, 10, 20])
def test_nobody_is_cut_off_or_hidden_on_a_tv(page, players):
    party = Party(page, target=11)
    tv = party.tv
    names = [f"Maximiliane Wolkenstein-Rode {number:03}" for number in range(players)]
    token = party.seat(*names)
    tv.find(".guests", names[-1])
    tv.picture(f"tv-lobby-{players}")
    assert not tv.hidden(".name, .code, button")
    tv.press("Start")
    tv.find(".rows")
    years = {payload: song["year"] for payload, song in party.songs.items()}
    api.win_cards(party.stub, party.match_id, token, years, 10)
    party.move(token, place={"slot": 3})
    for size in ({"width": 1920, "height": 1080}, TV):
        tv.resize({**TV, **size})
        tv.find(".pick")
        tv.picture(f"tv-turn-{players}")
        assert not tv.hidden(".name, .timeline b, .tokens, button")
    assert tv.script("return document.querySelectorAll('.timeline b').length") == 10 * players + 1
    # A long title ends with a whole line.
    assert tv.script("""return [...document.querySelectorAll('.active .timeline span')].every(
        (each) => {
          const lines = each.clientHeight / parseFloat(getComputedStyle(each).lineHeight);
          return Math.abs(lines - Math.round(lines)) < 0.15;
        })""")
    party.run("move", "finish")
    tv.find(".board", names[-1])
    tv.find(".podium")
    tv.picture(f"tv-standings-{players}")
    assert not tv.hidden(".name, .tokens")


def test_a_phone_that_has_gone_shows_as_away(page):
    party = Party(page, players="Ann")
    bo = party.join("Bo")
    party.tv.press("Start")
    bo.find("h1", "Ann is listening")
    assert bo.close() == []
    party.tv.wait(lambda: "Bo away" in party.tv.text(".standings"))


def test_a_late_guest_gets_the_introduction_once_and_the_screen_stays_on(page):
    party = Party(page, players="Ann")
    party.tv.find(".steps", "tap where it belongs")
    party.tv.press("Start")
    party.tv.find("h1", "Your turn")
    bo = page(PHONE, party.join_link)
    bo.script("""const play = HTMLVideoElement.prototype.play;
        HTMLVideoElement.prototype.play = function () {
          window.video = this;
          return play.call(this);
        };""")
    bo.fill("[name=name]", "Bo")
    bo.press("Join")
    bo.press("Got it")
    assert bo.script("return navigator.wakeLock") is None
    bo.wait(lambda: bo.script("return window.video && !video.paused && video.currentTime > 0"))
    bo.driver.refresh()
    bo.find("h1", "Ann is listening")
    assert not bo.has(".steps") and not party.tv.has(".steps")


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_reveals_steals_and_the_end_are_animated_unless_the_viewer_prefers_not(page, motion):
    party = Party(page)
    tv, token = party.tv, party.seat("Ann", "Bo")
    tv.command("Emulation.setEmulatedMedia",
               features=[{"name": "prefers-reduced-motion", "value": motion}])
    tv.script("""window.seen = [];
        addEventListener("animationstart", (event) => seen.push(event.animationName));
        addEventListener("transitionrun", (event) => seen.push(event.propertyName));""")
    party.run("match", "start")
    right = party.slots()[0]
    tv.find(".flip")
    party.move(token, place={"slot": 1 - right})
    party.move(token, seat=1, challenge={"slot": right})
    tv.picture("face-down")
    party.move(token, reveal={})
    tv.find("h1", "steals")
    tv.picture("stolen")
    party.run("move", "finish")
    tv.find(".podium")
    tv.picture("end")
    if motion == "reduce":
        assert tv.script("return seen") == []
    else:
        tv.wait(lambda: {"transform", "steal", "rise"} <= set(tv.script("return seen")))
