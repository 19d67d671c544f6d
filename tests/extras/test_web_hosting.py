"""What the host does in Chromium: settings, the menu, corrections, and adding songs."""

from urllib.parse import urlsplit

from selenium.webdriver.common.keys import Keys

from browser import PHONE, TV
from harness import api
from harness.programs import wait_until
from pack_mirror import PackMirror, song
from web_party import *  # noqa: F401,F403
from web_party import Party


def test_the_settings_form_keeps_what_is_typed_and_shows_what_is_in_force(page):
    party = Party(page)
    party.cli.run("deck", "import", "-", "--name", "untagged",
                  stdin="title,artist,year\nOne,Band,1981\nTwo,Band,1982\n")
    tv, ann = party.tv, party.join("Ann")
    tv.press("Settings")
    tv.fill("[name=minYear]", "19" + Keys.TAB + "19")
    tv.find(".problem", "“From the year” must be from 1000 to 2999. In force: –")
    tv.type("89" + Keys.TAB)
    wait_until(lambda: party.view()["settings"].get("max_year") == 1989)
    for typed in ("99999999999", "1.5"):
        tv.fill("[name=rounds]", typed + Keys.TAB)
        tv.find(".problem", "“Most rounds” takes a whole number")
    tv.fill("[name=minYear]", "1990" + Keys.TAB)
    tv.find(".problem", "1990 is after 1989")
    tv.fill("[name=minYear]", "1970" + Keys.TAB)

    tv.find("[name=decks][value=builtin]").click()
    tv.find(".problem", "needs a deck")
    assert tv.has("[name=decks][value=builtin]:checked")
    tv.find("[name=tags][value=family-friendly]").click()
    ann.find(".songs", "Decks: Built-in songs · only for children · from 1970 · until 1989")
    tv.find("[name=decks][value=untagged]").click()
    tv.find("[name=decks][value=builtin]").click()
    ann.find(".songs", "Decks: untagged · from 1970")
    tv.wait(lambda: not tv.has("[name=tags]"))
    tv.fill("[name=mode]", str(api.game.MODE_PRO))
    tv.wait(lambda: tv.value("[name=startingTokens]") == "5")

    tv.fill("[name=target]", "1")
    tv.press("Done")
    tv.find("[role=alert]", "“Cards to win” must be from 2 to 50")
    tv.find("header", "PRO · 10 cards to win")
    party.seat("Bo")
    tv.press("Start")
    tv.find("[role=alert]", "The settings leave 2 songs, and this match needs 3")


def test_the_tv_announces_corrections_and_take_backs_and_a_late_correction_is_told(page):
    party = Party(page)
    tv, token = party.tv, party.seat("Ann", "Bo")

    def play_a_card():
        party.move(token, place={"slot": 0})
        year = party.move(token, reveal={}).turn.result.card.year
        tv.find(".turned")
        tv.press("More")
        tv.press("Correct the year")
        return year

    party.run("match", "start")
    year = play_a_card()
    tv.fill("#answer", "55" + Keys.ENTER)
    tv.find("dialog", "four digits")
    tv.fill("#answer", f"{year}" + Keys.ENTER)
    party.run("move", "correct", year + 1)
    tv.find(".news", f"corrected the year from {year} to {year + 1}")
    party.run("move", "correct", year)
    party.move(token, next={})

    play_a_card()
    party.move(token, next={})
    tv.fill("#answer", "1900" + Keys.ENTER)
    tv.find("[role=alert]", "The year was not corrected")

    # The take-back crosses Ann's next move, and still means Bo's turn.
    tv.press("More")
    tv.press("Take back Bo’s turn")
    party.move(token, place={"slot": 0})
    tv.press("Yes")
    tv.find(".news", "The host took back Bo’s turn")
    assert party.view()["turn"]["number"] == 2


def test_with_20_players_the_menu_is_short_and_a_tick_draws_only_the_digits(page):
    party = Party(page, "QUICK_FIRE")
    tv, token = party.tv, party.seat(*(f"Player {n}" for n in range(20)))
    tv.press("Start")
    tv.find(".rows")
    party.move(token, play={})
    party.await_sound()
    party.move(token, place={"slot": 0})
    tv.find(".pick")
    tv.press("More")
    entries = tv.find("dialog .choices").text.splitlines()
    assert len(entries) <= 12 and entries[0] == "Take back Player 0’s turn"
    tv.press("Cancel")
    tv.find("button:not([aria-disabled=true])", "More")

    party.run("move", "replace")
    party.move(token, play={})
    party.await_sound()
    tv.find("button:not([aria-disabled=true])", "More")
    tv.script("""window.changed = [];
        new MutationObserver((changes) => changed.push(...changes.map(
          ({target}) => "clock" in (target.dataset ?? {}))))
        .observe(document.body, {subtree: true, childList: true, characterData: true});""")
    tv.wait(lambda: len(tv.script("return changed")) >= 2)
    assert all(tv.script("return changed"))


def test_removing_and_moving_a_player_hit_the_one_named_though_seats_close_up(page):
    party = Party(page)
    tv = party.tv
    tokens = {name: party.seat(name) for name in ("Ann", "Bo", "Cy", "Di", "Ed")}
    ids = {each["name"]: each["access_id"] for each in party.view()["players"]}

    def confirm_after_a_departure(name, label, leaver):
        for each in ("More", "Players", name, label):
            tv.press(each)
        party.move(tokens[leaver], leave={})
        tv.press("Yes")

    tv.find(".guests", "Ed")
    confirm_after_a_departure("Bo", "Remove Bo", leaver="Ann")
    tv.wait(lambda: tv.text(".guests").split() == ["Cy", "Di", "Ed"])
    confirm_after_a_departure("Di", "Move Di", leaver="Cy")
    tv.find("dialog", "Only Di")
    assert [(each["name"], each["access_id"] == ids[each["name"]])
            for each in party.view()["players"]] == [("Di", False), ("Ed", True)]


def test_a_host_without_a_seat_takes_one_and_comes_back_in_other_tabs(page):
    party = Party(page, device=PHONE)
    party.run("match", "update", "--rounds", 1)
    host = party.tv
    host.press("More")
    host.press("Take a seat")
    host.fill("#answer", "Ann" + Keys.ENTER)
    host.find(".phone header", "Ann")
    party.join("Bo, Cy", team="Owls")
    host.find(".guests", "Owls Bo, Cy")

    tabs = [page(PHONE, host=host.script("return location.hostname")) for _ in range(7)]
    for tab in tabs:
        tab.find("a", "as Ann").click()
    tabs[-1].press("Start")
    tabs[0].find(".last-round")
    for name in ("Ann", "Owls"):
        tabs[0].press_in_menu(f"Pass over {name}")
    tabs[3].find(".note", "All the rounds are played")


def test_a_join_link_works_after_too_many_wrong_codes_and_leads_phones_past_localhost(
        page, start_party):
    server = start_party({"YEARWORM_FAILED_JOINS_PER_MINUTE": "1",
                          "YEARWORM_WEB_URL": "http://party.test:7"})
    tv = page(TV, server.url, host="localhost")
    tv.press("Open a lobby")
    link = tv.scan("lobby")
    assert link.startswith("http://party.test:7/#join=")
    phone = page(PHONE, server.url)
    phone.fill("[name=code]", "ZZZZ-ZZZZ")
    phone.fill("[name=name]", "Ann")
    for refusal in ("No match has that code", "too many tries"):
        phone.press("Join")
        phone.find("[role=alert]", refusal)
    phone = page(PHONE, link, at=urlsplit(server.url).port)
    phone.fill("[name=name]", "Ann" + Keys.ENTER)
    tv.find(".guests", "Ann")


def test_the_partys_host_adds_a_pack_and_a_playlist_and_a_guest_cannot(
        page, start_party, cleanup, tmp_path):
    mirror = cleanup.enter_context(PackMirror(tmp_path))
    for name in ("tunes", "broken"):
        mirror.add(f"{name}.json", [song(f"Tune {n}", 1970 + n) for n in range(30)])
    mirror.cut_off.add("broken.json")
    server = start_party(mirror.env)
    guest = page(PHONE, server.url)
    guest.find("form", "To add songs, open your own link")
    assert "Add songs" not in guest.text()
    guest = page(PHONE, f"{server.url}/#host=a-guess")
    guest.press("Add songs")
    guest.find("[role=alert]", "Only the party’s host")

    host = page(TV, server.ready["host_url"])
    host.press("Add songs")
    assert "host=" not in host.driver.current_url
    host.press("Install")
    host.find(".outcome", "could not be downloaded")
    host.find(".pack + .pack button:not([aria-disabled=true])").click()
    host.find(".outcome", "tunes is ready")

    playlist = tmp_path / "<b>Mum, Dad.csv"
    for contents, outcome in (("title,artist\nOne,Band\n", "no years"),
                              ("title,artist,year\nOne,Band,1980\n,Band,1981\n", "1 row was"),
                              ("title,artist,year\nOne,Band,1980\nTwo,Band,1981\n", "already")):
        playlist.write_text(contents)
        host.find("[type=file]:enabled").send_keys(str(playlist))
        host.find(".outcome", outcome)
    host.press("Replace it")
    host.find(".outcome", "with 2 songs")
    host.picture("library")
    host.press("Done")
    host.press("Open a lobby")
    host.find(".songs", "<b>Mum")
