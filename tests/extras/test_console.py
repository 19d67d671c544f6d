"""The console's jobs, in Chromium. Every name and title here has markup in it."""

import re

import pytest

import deck_calls
from browser import PHONE, TV, Page
from harness.apps import AppMatch, call, new_app
from harness.programs import ADMIN_TOKEN, ROOT, wait_until
from harness.receiver import Receiver
from harness.stack import Stack
from web_party import *  # noqa: F401,F403
from web_party import Party

# An import would take a whole tag out of a title. This one is closed by whatever follows it.
MARKUP = "<img id=injected src=x"
PLAYLIST = "title,artist,year,album\n" + "".join(
    f"{MARKUP} {n},<b>Band {n}</b>,{1950 + n},Album {n}\n" for n in range(60)) + (
    f"Late,Band,2005,Greatest Hits\n{MARKUP} undated,Band,,Album\n")


@pytest.fixture(scope="module")
def stack(built_app, postgres):
    with Stack(postgres.create_database(), replicas=0) as own:
        own.add_game(["--deck-http-url", own.deck.http_url, "--open-to-all"])
        yield own


@pytest.fixture
def console(chromium, stack, tmp_path):
    """Signs in with a secret. At the end, no page has had an error, or taken text for markup."""
    pages = []

    def sign_in(secret, url=stack.game.http_url, device=TV):
        page = Page(chromium, device, f"{url}/console.html", tmp_path)
        pages.append(page)
        page.fill("[name=secret]", secret)
        page.press("Sign in")
        page.find("nav, .trouble")
        return page
    yield sign_in
    assert [fault for page in pages for fault in page.close()] == []


def follow(page, text, within="a"):
    settle(page)
    page.wait(lambda: page.driver.execute_script(
        "const found = [...document.querySelectorAll(arguments[0])]"
        "  .find((each) => each.textContent.includes(arguments[1])); found?.click(); return found",
        within, text), text)


def press(page, label):
    settle(page)
    page.press(label)


def confirm(page, label):
    follow(page, label, "summary")
    follow(page, "Yes", "details[open] > button")


def settle(page):
    page.find("main[aria-busy=false]")


def is_sound(page):
    """Whether the screen is accessible, and shows its markup as text."""
    axe = (ROOT / "web/node_modules/axe-core/axe.min.js").read_text()
    assert page.serious_faults(axe) == []
    return not page.has("#injected") and MARKUP in page.text()


def upload(page, tmp_path, name):
    (tmp_path / "list.csv").write_text(PLAYLIST)
    follow(page, "Decks")
    page.find("[name=file]").send_keys(str(tmp_path / "list.csv"))
    page.fill("[name=name]", name)
    press(page, "Upload")


def test_an_app_uploads_a_playlist_reads_its_report_and_edits_the_deck(console, stack, tmp_path):
    key = new_app(stack.game)[1]
    page = console(key)
    upload(page, tmp_path, MARKUP)
    assert "61 songs. Held back: 1. Skipped: 1." in page.find(".outcome", "61 songs").text
    assert f"skipped\t{MARKUP} undated" in page.text(".remarks") and is_sound(page)
    press(page, "Upload")
    page.find(".trouble", "replace")

    follow(page, MARKUP, ".decks a")
    follow(page, "Held back (1)")
    press(page, "Confirm 2005")
    page.find("nav", "Held back (0)")
    follow(page, "Songs (61)")
    follow(page, "Next page")
    page.find(".songs", f"{MARKUP} 59")
    follow(page, "Edit", "summary")
    page.fill("details[open] [name=year]", "19")
    press(page, "Save")
    page.find(".trouble", "four digits")
    page.fill("details[open] [name=year]", "1901")
    press(page, "Save")
    page.find(".songs", "1901")
    assert is_sound(page)
    [song] = deck_calls.songs_of(stack.deck, MARKUP, key, filter={"max_year": 1901})
    assert (song.title, song.corrected_fields) == (f"{MARKUP} 50", ["year"])

    page.fill("[name=query]", "late")
    press(page, "Search")
    page.find(".songs tr", "Late")
    follow(page, "Edit", "summary")
    confirm(page, "Remove the song")
    page.find("nav", "Songs (60)")
    confirm(page, "Delete the deck")
    page.wait(lambda: page.has(".decks") and MARKUP not in page.text(".decks"))


def test_an_app_follows_its_matches_and_settles_their_reports(console, stack):
    key, other = new_app(stack.game)[1], new_app(stack.game)[1]
    deck_calls.call(stack.deck, "ImportDeck", key, deck="own", file=PLAYLIST.encode())
    foreign = AppMatch(stack.game, other)
    match = AppMatch(stack.game, key, player_names=[MARKUP, "Bo"], group=MARKUP,
                     settings={"decks": ["own"]})
    page = console(key)
    assert f"lobby\t{MARKUP}, Bo\t{MARKUP}" in page.wait(lambda: page.text(".matches"))
    assert foreign.id[:8] not in page.text() and "Apps" not in page.text("nav")
    match.start().move(guess={"title": "<i id=injected>SECRET"})
    page.find(".matches", "listening, round 1")
    assert is_sound(page)

    follow(page, match.id[:8])
    page.find(".history", "guess made")
    assert "SECRET" not in page.text()
    card = match.reveal().move(correct={"year": 1944}).view.turn.result.card
    call(stack.game, "ReportSong", match.token, match_id=match.id, problem=2,
         suggestion={"title": MARKUP})
    assert "SECRET" in page.find(".history", "year corrected").text and is_sound(page)
    page.script("[...document.querySelectorAll('.history a')].pop().click()")
    page.find(".songs", card.title)
    assert page.script("return document.querySelectorAll('.songs tbody tr').length") == 1

    wait_until(lambda: len(deck_calls.call(stack.deck, "ListReports", key, deck="own").reports) > 1)
    follow(page, "Reports")
    assert page.find(".reports [name=year]").get_attribute("value") == "1944" and is_sound(page)
    follow(page, "Accept", "form:has([name=year]) button")
    page.find(".reports", "1944")
    press(page, "Dismiss")
    page.find("main", "There are no open reports.")
    follow(page, "Usage")
    assert re.search(r"\t1\t2\t4\t[\d,]+$", page.wait(lambda: page.text(".usage")).strip())

    page.script(f"location.hash = 'page=match&id={foreign.id}'")
    page.find(".trouble", "no match with that id")
    press(page, "Sign out")
    page.find("[name=secret]")
    assert key not in page.script("return JSON.stringify([sessionStorage, localStorage])")


def test_the_operator_looks_after_an_app_from_its_first_key_to_its_end(console, stack, cleanup,
                                                                       tmp_path):
    page = console(ADMIN_TOKEN)
    upload(page, tmp_path, "for all")
    page.find(".outcome", "61 songs")
    follow(page, "Apps")
    page.fill("[name=app]", MARKUP)
    press(page, "Create")
    key = page.find(".secret").text
    match = AppMatch(stack.game, key, settings={"decks": ["for all"]})
    assert is_sound(page)

    follow(page, MARKUP, ".apps a")
    page.fill("[name=maxLiveMatches]", "1")
    assert key not in page.text()
    press(page, "Set the quotas")
    page.find(".outcome", "The quotas are set.")
    assert deck_calls.refusal(stack.deck, "ListDecks", key)[0] is None
    page.fill("[name=url]", cleanup.enter_context(Receiver(lambda: 500)).url)
    press(page, "Set the webhook")
    page.find(".secret", "whsec_")
    match.start()
    wait_until(lambda: stack.query("SELECT 1 FROM game.webhooks WHERE failing_since < now()"))
    press(page, "Issue a secret key")
    second = page.find(".secret", "ywsk_").text
    assert "The receiver answered 500" in page.text(".health") and is_sound(page)
    assert page.value("[name=maxLiveMatches]") == "1" and "\t1\t2\t0\t" in page.text(".usage")
    confirm(page, "Revoke")
    page.find(".outcome", "revoked")
    confirm(page, "Suspend the app")
    page.find(".facts", "suspended")
    assert [deck_calls.refusal(stack.deck, "ListDecks", each)[0] for each in (key, second)] == [
        "BAD_APP_KEY", "APP_SUSPENDED"]
    press(page, "Resume the app")
    page.find(".facts", "active")

    follow(page, "1 matches")
    follow(page, match.id[:8])
    confirm(page, "End the match")
    page.find(".facts", "operator")
    follow(page, "Apps")
    follow(page, MARKUP, ".apps a")
    confirm(page, "Delete the app")
    page.find(".apps", "being deleted")
    page.wait(lambda: MARKUP not in page.text())


def test_the_public_route_has_an_apps_console_and_not_the_operators(console, stack, start_traefik):
    url = start_traefik(stack).http_url
    _, key, public = new_app(stack.game)
    for secret in (ADMIN_TOKEN, public):
        assert "no app’s secret key" in console(secret, url).text(".trouble")
    page = console(key, url, PHONE)
    deck_calls.call(stack.deck, "CreateDeck", key, deck="own")
    page.script("location.hash = 'page=deck&deck=own&show=reports'")
    page.find("main", "There are no open reports.")
    page.picture("phone")


def test_a_player_reports_a_year_from_their_phone(page):
    party = Party(page)
    ann = party.join("Ann")
    party.tv.press("Start")
    title = party.song()["title"]
    ann.press("or later")
    ann.press("Reveal")
    for label in ("More", "Report this song", "The year is wrong"):
        ann.press(label)
    ann.fill("#answer", "1066")
    ann.press("OK")
    ann.find(".banner", "Thanks")
    [report] = wait_until(lambda: party.cli.lines("deck", "reports", "builtin"))
    assert (report["song"]["title"], report["suggestion"]["year"]) == (title, 1066)
