"""Together in Chromium, on a TV and on phones."""

from browser import PHONE, TV
from web_party import *  # noqa: F401,F403
from web_party import Party, is_playing


def test_a_room_plays_together_to_a_podium_while_a_viewer_looks_on(page):
    party = Party(page, target=2, together=True)
    tv, ann, bo, cy = party.tv, *map(party.join, ("Ann", "Bo", "Cy"))
    tv.press("More")
    tv.press("Link for viewers")
    viewer = page(TV, tv.scan("viewers-link", "dialog .qr"))
    tv.press("Done")
    viewer.find(".guests", "Cy")
    tv.press("Start")
    party.await_sound()
    assert 30 < int(ann.find(".countdown b").text) <= 45
    song, (_, right, wrong) = party.song(), party.slots(0)

    ann.fill("#title", song["title"])
    ann.fill("#artist", "Nobody")
    ann.press(right)
    ann.press("Lock it in")
    ann.find("h1", "locked in")
    bo.press(wrong)
    bo.press("Lock it in")
    for screen in (tv, viewer):
        screen.find(".progress", "2 of 3")
        assert screen.text(".roll").split() == ["✓", "Ann", "✓", "Bo", "Cy"]
        assert song["title"] not in screen.driver.page_source
    assert party.code not in viewer.driver.page_source and not is_playing(viewer)
    assert viewer.text(".controls") == "More"

    # An answer that is not locked in counts as it stands.
    cy.press(right)
    cy.find(".chosen")
    tv.press("Reveal")
    tv.press("Yes")
    for screen in (tv, viewer):
        screen.find("h1", "2 win the card")
        screen.find(".spread .right", "2")
        assert screen.text(".roll").split() == ["✓", "Ann", "✓", "Cy"]
    bo.find("h1", "No card this time")
    ann.find(".note", "artist “Nobody” wrong")
    for label in ("More", "Check the wrong names", "Accept Ann’s answer", "Done"):
        tv.press(label)
    ann.find(".note", "+1 token")
    tv.press("Next")
    for screen in (tv, viewer, bo):
        screen.find("h1", "Ann wins")
        screen.find(".podium .rank-3", "Bo")
    bo.press("Rematch")
    tv.press("Start")
    cy.find("h1", "When did it come out")


def test_a_shared_phone_goes_round_and_shows_nobody_the_answer_before_theirs(page):
    party = Party(page, players="Ann, Bo", together=True)
    phone = party.tv
    phone.press("Start")
    party.await_sound()
    _, right, wrong = party.slots(0)
    phone.find("h1", "Ann: When")
    phone.fill("#title", "Her secret")
    phone.press(right)
    phone.press("Lock it in")
    phone.find("h1", "Bo: When")
    assert not phone.has(".chosen") and phone.value("#title") == ""
    phone.press(wrong)
    phone.press("Lock it in")
    phone.find(".notes", "Ann: right place · title “Her secret” wrong")
    phone.find(".notes", "Bo: wrong place")


def test_the_host_leads_from_a_phone_while_the_tv_stays_the_speaker(page):
    party = Party(page, together=True)
    tv, token = party.tv, party.seat("Ann")
    tv.press("More")
    tv.press("Host from a phone")
    remote = page(PHONE, tv.scan("remote-link", "dialog .qr"))
    tv.press("Done")
    remote.press("Start")
    party.await_sound()
    assert not is_playing(remote)
    party.move(token, place={"slot": 0})
    party.move(token, commit={})
    remote.find(".front")
    remote.press_in_menu("Take back round 1")
    tv.find(".news", "took back the last card")


def test_in_a_crowd_the_host_finds_one_player_and_a_phone_knows_its_place(page):
    party = Party(page, together=True)
    party.run("match", "update", "--preview-seconds", 0)
    tokens = [party.seat(*(f"Guest {20 * group + n}" for n in range(20))) for group in range(12)]
    tv, ann = party.tv, party.join("Ann")
    tv.find(".guests", "and 231 more")
    tv.press("Start")
    ann.find("#title")
    starter = ann.find(".timeline .card b").text
    slot = int(party.song()["year"] > int(starter))
    for seat in range(30):
        party.move(tokens[seat // 20], seat=seat, place={"slot": slot})
        party.move(tokens[seat // 20], seat=seat, commit={})
    tv.find(".progress", "30 of 241")
    tv.press("Reveal")
    tv.press("Yes")
    tv.find(".roll", "and 10 more")
    ann.find("header", "No. 31 of 241")
    tv.press("More")
    tv.press("Players")
    tv.fill("[type=search]", "guest 239")
    for label in ("Guest 239", "Remove", "Yes"):
        tv.press(label)
    ann.find("header", "of 240")
