"""Every screen in German, on a 720p TV and a 320-pixel phone: its words, its fit and axe-core.

A picture of each is left in the test's folder.
"""

import re

import pytest

from browser import PHONE, TV
from harness.programs import ROOT
from npm_package import at_locked_versions, new_project
from pack_mirror import PackMirror, song
from web_party import *  # noqa: F401,F403
from web_party import Party, catalogue, words_in

LANGUAGES = sorted(path.stem for path in (ROOT / "web/languages").glob("*.json"))
GERMAN = catalogue("de")

# All that a page says or has read out, but for songs, names and what is marked as English.
OWN_TEXT = """
const copy = document.body.cloneNode(true);
for (const each of copy.querySelectorAll("[translate=no], [lang=en], bdi")) each.remove();
const texts = [...copy.querySelectorAll("*")].flatMap((each) => [
  ...[...each.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map(({data}) => data),
  ...["aria-label", "placeholder", "alt", "title"].map((name) => each.getAttribute(name))]);
return texts.join(" ");"""


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("axe"), *at_locked_versions("axe-core"))
    return (project / "node_modules/axe-core/axe.min.js").read_text()


class Tour:
    """Checks each screen that it is shown. `data` is text that no catalogue has."""

    def __init__(self, axe):
        self.axe = axe
        self.known = words_in(" ".join(GERMAN.values()) + " device test Ann Bo Gast Idee tunes")

    def look(self, device, name, selector, text="", data=""):
        device.find(selector, text)
        self.known |= words_in(data)
        device.picture(name)
        assert words_in(device.script(OWN_TEXT)) - self.known == set(), name
        assert device.serious_faults(self.axe) == [], name
        if not device.has("dialog, .home, .banner"):
            assert not device.hidden("h1, .controls button, .spend, .countdown"), name
        if device.has(".table") and not device.has("dialog, .banner"):
            assert not device.hidden(".name, .player button, .spread b, .steps li"), name


def press(device, *keys):
    for key in keys:
        device.press(GERMAN[key].split("{")[0])


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_a_catalogue_has_every_sentence_with_the_same_values_and_in_its_own_words(language):
    def values_of(message):
        return set(re.findall(r"(?<!one )(?<!other )(?<!either )(?<!right )(?<!near )"
                              r"\{(\w+)[,}]", message))

    english, words = catalogue("en"), catalogue(language)
    assert list(words) == list(english)
    for key, message in words.items():
        assert message and values_of(message) == values_of(english[key]), key
        # An apostrophe would quote what follows it.
        assert "'" not in message, key
        plain = re.sub(r"\{\w+\}", "", message)
        assert message != english[key] or len(words_in(plain)) <= 1, key


def test_the_source_has_no_words_in_its_templates_and_uses_every_sentence():
    source = "".join(path.read_text() for path in (ROOT / "web/src").rglob("*.ts"))
    assert re.findall(r"[^=]>\s*([A-Za-z][A-Za-z ,.]*)</", source) == ["Yearworm"] * 2
    reasons = (ROOT / "proto/yearworm/common/v1/reason.proto").read_text() + source + "".join(
        path.read_text() for path in (ROOT / "client/deck").glob("pack*.cc"))
    source += "".join(path.read_text() for path in (ROOT / "services/deck/http").glob("clip_page*"))
    for key in catalogue("en"):
        kind, _, name = key.rpartition(".")
        if kind == "reason":
            assert name in reasons
        else:
            assert f'"{key}"' in source or (f"`{kind}.${{" in source and name in source), key


@pytest.mark.parametrize("accepted, language", [
    ("nl-BE", "nl"), ("es-MX,en", "es"), ("pl,fr-CA,de", "fr"), ("ja", "en")])
def test_each_browser_gets_its_own_language_for_refusals_too(page, accepted, language):
    words, phone = catalogue(language), page(PHONE, language=accepted)
    phone.fill("[name=code]", "ZZZZ-ZZZZ")
    phone.fill("[name=name]", "Ann")
    phone.press(words["join"])
    phone.find("[role=alert]", words["reason.JOIN_CODE_NOT_FOUND"])
    assert phone.script("return document.documentElement.lang") == language
    assert words["home.translated"] in phone.text()


def test_the_first_page_and_the_library(page, start_party, axe, cleanup, tmp_path):
    mirror = cleanup.enter_context(PackMirror(tmp_path))
    mirror.add("tunes.json", [song(f"Tune {n}", 1970 + n) for n in range(30)])
    server, tour = start_party(mirror.env), Tour(axe)
    (tmp_path / "Idee.csv").write_text("title,artist,year\nOne,Band,1980\n,Band,1981\n")
    for name, size in (("tv", TV), ("phone", PHONE)):
        device = page(size, server.ready["host_url"], language="de")
        tour.look(device, f"{name}-home", "form")
        press(device, "library")
        device.find("[type=file]").send_keys(str(tmp_path / "Idee.csv"))
        tour.look(device, f"{name}-library", ".outcome", "bereit" if size is TV else "schon")


@pytest.mark.parametrize("players", [2, 20, 1000])
def test_the_screens_of_together(page, axe, music, players):
    party, tour = Party(page, together=True, language="de"), Tour(axe)
    party.run("match", "update", "--preview-seconds", 600, "--starting-tokens", 3)
    tv, joining = party.tv, page(PHONE, party.join_link, language="de")
    tour.look(joining, "phone-join", "form", data=party.code)
    ann = party.join("Ann")
    names = [f"Gast {n}" for n in range(1, players)]
    tokens = [party.seat(*names[first:first + 20]) for first in range(0, len(names), 20)]

    def both(name, selector, text=""):
        for prefix, device in (("tv", tv), ("phone", ann)):
            tour.look(device, f"{prefix}-{name}", selector, text)

    both("lobby", ".guests", "weitere" if players > 20 else names[-1])
    press(tv, "settings")
    tour.look(tv, "tv-settings", "[name=tags]")
    press(tv, "done")
    music.audio = (403, b"")
    press(tv, "start")
    tour.look(tv, "tv-silent", ".flip .qr")
    tour.look(ann, "phone-paused", "h1", "Pause")
    music.audio = None
    press(tv, "sound.again")
    party.await_sound()
    right = int(party.song()["year"] > int(ann.find(".timeline .card b").text))
    for seat in range(1, players * 2 // 3 + 1):
        token = tokens[(seat - 1) // 20]
        party.move(token, seat=seat, place={"slot": 1 - right if seat % 3 == 1 else right})
        party.move(token, seat=seat, commit={})
    ann.fill("#title", "Idee")
    ann.press("oder später" if right else "oder früher")
    ann.find(".state", "angekommen")
    both("listening", ".countdown")
    press(ann, "move.buy")
    tour.look(ann, "phone-buy", "dialog")
    press(ann, "cancel", "move.commit")
    if players > 2:
        tour.look(ann, "phone-committed", ".progress")
        press(tv, "move.reveal", "yes")
    tv.find(".roll", "Ann" if players <= 20 else "weitere")
    both("result", ".spread")
    for prefix, device in (("tv", tv), ("phone", ann)):
        press(device, "more")
        tour.look(device, f"{prefix}-menu", "dialog")
        press(device, "menu.players")
        tour.look(device, f"{prefix}-players", "dialog", "1.")
        press(device, "done")
    press(tv, "more", "menu.viewers")
    tour.look(tv, "tv-viewers-link", "dialog .qr")
    viewer = page(PHONE, tv.value(".link"), language="de")
    tour.look(viewer, "phone-viewer", ".spread")
    press(tv, "done", "more", "menu.finish", "yes")
    both("end", ".podium")


@pytest.mark.parametrize("players", [2, 20])
def test_the_screens_of_turns(page, axe, players):
    party, tour = Party(page, "EXPERT", players="Ann", language="de"), Tour(axe)
    party.run("match", "update", "--preview-seconds", 600, "--challenge-window-seconds", 600,
              "--challenge-answer-seconds", 600)
    ann, bo, tv = party.tv, party.join("Bo"), page(TV, party.join_link, language="de")
    press(tv, "home.joinAsTable")
    if players > 2:
        party.seat(*(f"Gast {n}" for n in range(2, players)))

    def both(name, phone, selector, text=""):
        for prefix, device in (("tv", tv), ("phone", phone)):
            tour.look(device, f"{prefix}-{name}", selector, text, party.code)

    both("lobby", ann, ".qr")
    press(ann, "settings")
    tour.look(ann, "phone-settings", "[name=tags]")
    press(ann, "done", "start")
    both("ready", ann, ".timeline")
    press(ann, "move.play")
    party.await_sound()
    song, (_, right, wrong) = party.song(), party.slots()
    ann.fill("#title", "Idee")
    both("listening", ann, ".countdown")
    ann.press(wrong)
    both("placed", bo, ".pick")
    press(bo, "move.challenge")
    bo.press(right)
    for box, text in (("#title", "title"), ("#artist", "artist"), ("#year", "year")):
        bo.fill(box, str(song[text]))
    both("challenge", bo, ".countdown", "Antworten")
    press(bo, "move.answer")
    press(ann, "move.reveal")
    tour.known |= words_in(f"{song['title']} {song['artist']}")
    both("result", bo, ".stolen")
    press(ann, "more")
    tour.look(ann, "phone-menu", "dialog")
    press(ann, "menu.finish", "yes")
    both("end", bo, ".podium")
