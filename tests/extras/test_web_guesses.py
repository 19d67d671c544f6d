"""Typed guesses in Chromium: team-mates at once, a phone that is passed round, and clocks."""

import random
import time

from selenium.webdriver.common.keys import Keys

from browser import PHONE
from faults.proxy import Proxy, port_of
from web_party import *  # noqa: F401,F403
from web_party import Party

STORED = "Your guess is in"


def boxes_of(phone):
    """A box keeps the spaces that were typed into it, and a guess has single ones."""
    return tuple(" ".join(phone.value(box).split()) for box in ("#title", "#artist"))


def start_team(page, cleanup, together=False):
    """Ann and Bo are the Owls, and each has a network that can be slow or down."""
    party = Party(page, together=together)
    party.run("match", "update", "--preview-seconds", 0)
    phones = []
    for name in ("Ann", "Bo"):
        network = cleanup.enter_context(Proxy(port_of(party.server.url)))
        phones.append(party.join(name, "Owls", at=port_of(f"//{network.address}")))
        phones[-1].network = network
    party.tv.press("Start")
    for phone in phones:
        phone.find("#title")
    return party, *phones


def agreed(*phones):
    """What all the phones show, once they show the same and nothing is on its way."""
    def look():
        shown = {boxes_of(phone) for phone in phones}
        expected = STORED + " ✓" if any(min(shown)) else ""
        states = {phone.text(".state") for phone in phones}
        return len(shown) == 1 and states == {expected} and shown
    return phones[0].wait(look, "the phones to agree").pop()


def reveal(party, phone):
    phone.press("or earlier")
    phone.press("Reveal")
    return party.judged()


def test_team_mates_who_type_the_same_answer_at_once_keep_their_boxes(page, cleanup):
    party, ann, bo = start_team(page, cleanup)
    title = party.song()["title"]
    for phone in (ann, bo):
        phone.find("#title").click()
    ann.network.delay = 0.3
    for count, letter in enumerate(title, 1):
        for phone in (ann, bo):
            phone.type(letter)
            assert phone.value("#title") == title[:count]
    assert agreed(ann, bo) == (title, "") == reveal(party, bo)


def test_one_types_the_title_and_one_the_artist_and_a_stray_letter_wipes_nothing(page, cleanup):
    party, ann, bo = start_team(page, cleanup)
    song = party.song()
    ann.fill("#title", song["title"])
    bo.find(".state", "A team-mate is typing")
    bo.fill("#artist", "x")
    ann.wait(lambda: ann.value("#artist") == "x")
    bo.type(Keys.BACKSPACE)
    assert agreed(ann, bo) == (song["title"], "")

    # Bo's letter goes into a box that Ann's text has not reached yet.
    bo.network.frozen.set()
    ann.fill("#artist", song["artist"])
    ann.find(".state", STORED)
    bo.type("x")
    time.sleep(0.7)
    bo.network.thaw()
    bo.type(Keys.BACKSPACE)
    assert agreed(ann, bo) == (song["title"], song["artist"]) == reveal(party, ann)


def test_older_text_that_comes_back_online_gives_way_and_never_had_a_tick(page, cleanup):
    party, ann, bo = start_team(page, cleanup)
    bo.network.is_down = True
    bo.find("[role=alert]", "Reconnecting")
    bo.fill("#title", "An older idea")
    bo.fill("#artist", "Only Bo knows")
    ann.fill("#title", "The newer idea")
    time.sleep(3)
    assert STORED not in bo.text(".state")
    bo.network.is_down = False
    assert agreed(ann, bo) == ("The newer idea", "Only Bo knows") == reveal(party, ann)


def type_at_random(dice, phones):
    for _ in range(25):
        phone = dice.choice(phones)
        phone.network.delay = dice.choice([0, 0, 0.1, 0.4])
        phone.network.is_down = dice.random() < 0.2
        keys = dice.choices([*"abc ", Keys.BACKSPACE], k=dice.randint(1, 4))
        phone.find(dice.choice(["#title", "#artist"])).send_keys(*keys)
        time.sleep(dice.choice([0, 0, 0, 0.1, 0.6]))
    for phone in phones:
        phone.network.delay, phone.network.is_down = 0, False


def test_what_is_judged_is_what_both_saw_after_typing_at_random(page, cleanup):
    party, ann, bo = start_team(page, cleanup)
    for seed in range(3):
        type_at_random(random.Random(seed), (ann, bo))
        seen = agreed(ann, bo)
        assert reveal(party, (ann, bo)[seed % 2]) == seen, f"seed {seed}"
        party.tv.press("Next")
        for phone in (ann, bo):
            phone.find("h1", "Your turn")


def test_the_same_holds_in_together(page, cleanup):
    party, ann, bo = start_team(page, cleanup, together=True)
    type_at_random(random.Random(3), (ann, bo))
    seen = agreed(ann, bo)
    ann.press("Lock it in")
    party.tv.find(".turned")
    guess = party.view()["players"][0]["result"]["placement"]["guess"]
    assert (guess["title"], guess["artist"]) == seen


def test_what_the_boxes_show_is_judged_field_by_field(page):
    party = Party(page, players="Ann")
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
        ann.find(".state", STORED)
        ann.fill("#title", "")

    assert "+1 token" in play(party.song()["title"], party.song()["artist"], ann.driver.refresh)
    assert play("Erased", "", erase) == "Ann: right place"
    title = party.song()["title"]
    assert f"title “{title}” right · a token takes both" in play(title, "")


def test_a_handed_over_answer_can_be_replaced_and_never_read(page):
    party = Party(page, "PRO", players="Ann, Bo")
    party.run("match", "update", "--challenge-answer-seconds", 4)
    phone = party.tv

    def is_readable():
        return "secret" in phone.script("""return document.body.innerHTML
            + JSON.stringify(localStorage)
            + [...document.querySelectorAll('input')].map((each) => each.value)""")

    phone.press("Start")
    phone.fill("#title", "Her secret")
    phone.fill("#artist", "A secret band")
    phone.press("or earlier")
    phone.find(".state", STORED)
    for look_again in (lambda: None, phone.driver.refresh):
        look_again()
        phone.find("#title[placeholder*=•]").click()
        assert not is_readable()

    phone.press("Challenge")
    phone.press("Bo")
    phone.find("h1", "Bo: You challenge")
    phone.fill("#title", "His")
    phone.find("h1", "no answer")
    phone.type("late")
    assert not phone.has("input") and not is_readable()
    phone.press("Ann: change your answer")
    phone.press("Yes")
    assert not is_readable()
    phone.fill("#artist", "Another band")
    phone.press("Reveal")
    assert party.judged() == ("Her secret", "Another band")


def test_half_a_year_gets_a_hint_and_no_tick(page):
    party = Party(page, "EXPERT", players="Ann")
    ann = party.tv
    ann.press("Start")
    ann.press("or earlier")
    ann.fill("#title", "Something")
    ann.fill("#year", "55")
    ann.press("Reveal")
    ann.find("dialog", "four digits")
    ann.press("Cancel")
    assert ann.text(".state") == "Type the year in four digits, such as 1985."
    ann.fill("#year", "1955")
    ann.press("Reveal")
    ann.find(".note", "year 1955")


def test_what_a_challenger_has_on_the_screen_counts_when_the_clock_ends(page):
    party = Party(page, "PRO", players="Ann")
    party.run("match", "update", "--challenge-answer-seconds", 8, "--challenge-window-seconds", 60)
    ann, bo = party.tv, party.join("Bo")
    ann.press("Start")
    song, (_, right, wrong) = party.song(), party.slots()
    ann.press(wrong)
    bo.press("Challenge")
    bo.press(right)
    bo.fill("#title", song["title"])
    bo.fill("#artist", song["artist"])
    ann.press("Reveal")
    bo.find("h1", "You steal it")


def test_a_challenger_has_buttons_after_a_finish_in_mid_answer(page):
    party = Party(page, "PRO", players="Ann")
    party.run("match", "update", "--challenge-window-seconds", 60)
    ann, bo = party.tv, party.join("Bo")
    ann.press("Start")
    ann.press("or earlier")
    bo.press("Challenge")
    bo.press("or later")
    bo.find("button", "Send it without a name")
    ann.press_in_menu("Finish")
    bo.press("Rematch")
    ann.find("button", "Start")


def test_a_new_phone_cannot_read_the_seats_guess_and_replaces_it_whole(page):
    party = Party(page)
    old, tv = party.join("Ann"), party.tv
    tv.press("Start")
    old.fill("#title", "Her secret")
    old.find(".state", STORED)
    tv.press_in_menu("Players", "Ann", "Move Ann")
    new = page(PHONE, tv.find(".link").get_attribute("value"))
    new.find(".state", "Typing replaces it")
    new.fill("#artist", "A band")
    assert agreed(new) == ("", "A band") == reveal(party, new)
