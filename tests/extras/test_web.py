"""The web app in Chromium, in turns. Pictures of the screens are left in each test's folder."""

import json
import os
import signal
import time
import types

from selenium.webdriver.common.keys import Keys

from app_keys import APPS, PUBLIC_KEY
from browser import PHONE, TV
from faults.proxy import Proxy, port_of
from harness import api
from harness.programs import ROOT, wait_until
from play_terminal import ENTER, Terminal
from short_limits import SHORT_LIMITS
from web_party import *  # noqa: F401,F403
from web_party import Party


def test_a_tv_two_phones_and_a_terminal_finish_a_match_through_a_reload_and_a_killed_replica(
        page, start_party, new_cli, cleanup):
    server = start_party()
    party = Party(page, target=5, server=server)
    tv = party.tv
    assert tv.scan("tv-lobby") == party.join_link
    ann, bo = party.join("Ann"), party.join("Bo")
    assert ann.script("return crypto.randomUUID") is None
    client = new_cli({"YEARWORM_SERVER": server.ready["game"][0]["address"]})
    cy = cleanup.enter_context(Terminal(client, "Cy", "--join", party.code))
    tv.find(".guests", "Cy")
    tv.press("Start")

    # Ann misplaces the card and mistypes its name. Bo steals the card, and accepts the name.
    ann.find("h1", "Your turn")
    song, (_, right, wrong) = party.song(), party.slots()
    ann.fill("#title", song["title"] + "x")
    ann.fill("#artist", song["artist"])
    ann.press(wrong)
    bo.press("Challenge")
    bo.find(".slot")
    for device in (tv, bo):
        device.driver.refresh()
        device.find(".countdown", "to answer")
    os.kill(server.ready["game"][0]["pid"], signal.SIGKILL)
    bo.press(right)
    tv.find(".doubt", "Bo")
    ann.press("Reveal")
    tv.find("h1", "Bo steals the card")
    tv.find(".turned .front", song["title"])
    bo.press("Accept Ann’s answer")
    tv.find(".note", "+1 token")
    ann.press("Next")

    bo.press("Skip")
    tv.find(".note", "Thrown out")
    phones = {"Ann": ann, "Bo": bo}
    while not (view := party.view())["finished"]:
        name = view["players"][view["active_seat"]]["name"]
        slot, label, _ = party.slots()
        cy.see(name if name != "Cy" else "g guess")
        if name == "Ann" and view["players"][0]["tokens"] >= 3:
            ann.press("Buy")
            ann.press("Yes")
        elif name == "Cy":
            cy.press(str(slot), "place it here")
            cy.press(ENTER)
            cy.reveal()
        else:
            phones[name].press(label)
            tv.find("h1", f"{name} has placed the card")
            phones[name].press("Reveal")
        tv.press("Next")
        wait_until(lambda: party.view()["phase"] != "PHASE_RESULT")

    assert [len(player["timeline"]) for player in view["players"]] == [3, 5, 4]
    tv.find("h1", "Bo wins!")
    bo.find("h1", "You win!")
    cy.see("rematch")
    ann.press("Rematch")
    tv.press("Start")
    bo.find("h1", "Your turn")


def test_phones_and_the_host_can_make_the_other_moves(page):
    party = Party(page, "QUICK_FIRE")
    party.run("match", "update", "--challenge-window-seconds", 600, "--name-to-win",
              "title-or-artist")
    tv, ann, bo, cy = party.tv, *map(party.join, ("Ann", "<img src=x>", "Cy"))
    tv.find(".guests", "<img src=x>")
    twin = page(PHONE, party.join_link)
    twin.fill("[name=name]", "ann")
    twin.press("Join")
    twin.find("[role=alert]", "is taken")
    tv.press("Start")

    tv.find("h1", "about to press play")
    tv.press_in_menu("Replace")
    ann.find(".note", "Thrown out")
    ann.press("Play the song")
    party.await_sound()
    assert 0 < int(tv.find(".countdown b").text) <= 30
    assert "Thrown out" not in ann.text()
    ann.press("or earlier")
    cy.press("Pass")
    bo.press("Challenge")
    bo.fill("#artist", party.song()["artist"])
    bo.press("or later")
    bo.press("Send the answer")
    ann.press("Reveal")
    tv.find(".turned")
    tv.press("More")
    tv.press("Correct the year")
    tv.fill("#answer", "2999" + Keys.ENTER)
    tv.find("h1", "<img src=x> steals the card")

    tv.press_in_menu("Players", "Ann", "Move Ann")
    new_phone = page(PHONE, tv.scan("tv-handover", "dialog .qr"))
    new_phone.find("header", "Ann")
    ann.find("header", "no longer")
    tv.press("Done")
    cy.press_in_menu("Leave")
    cy.find("header", "no longer")
    tv.press_in_menu("Players", "<img", "Remove <img")
    bo.find("h1", "You were removed")
    new_phone.press_in_menu("Finish")
    tv.find("h1", "Ann wins!")


def test_a_match_can_be_played_by_keyboard_alone(page):
    def go_to(label):
        for _ in range(40):
            if label in screen.script("const focus = document.activeElement;"
                                      "return focus.matches('button') ? focus.innerText"
                                      "  : focus.name || focus.id"):
                return
            screen.type(Keys.TAB)
        raise AssertionError(f"Tab never reaches {label}:\n{screen.text()}")

    def choose(label):
        screen.find("button:not([aria-disabled=true])", label)
        go_to(label)
        screen.type(Keys.ENTER)

    screen = page(TV)
    screen.find("form")
    go_to("role")
    screen.type(Keys.DOWN + Keys.TAB + "Ann" + Keys.TAB + Keys.DOWN + Keys.ENTER)
    choose("Start")
    screen.find("#title")
    go_to("title")
    screen.type("A guess")
    choose("or earlier")
    choose("Reveal")
    screen.find(".note", "“A guess” wrong")
    # The focus goes on to the main button by itself.
    screen.find("button:focus:not([aria-disabled=true])", "Next")
    screen.type(Keys.ENTER)
    screen.find("h1", "Your turn")
    choose("More")
    screen.find("dialog")
    screen.type(Keys.ESCAPE)
    screen.wait(lambda: not screen.has("dialog"))
    for label in ("More", "Finish the match", "Yes"):
        choose(label)
    screen.find("h1", "You win")


def test_a_reload_in_a_long_outage_keeps_trying(page, cleanup):
    party = Party(page)
    network = cleanup.enter_context(Proxy(port_of(party.server.url)))
    ann = party.join("Ann", at=port_of(f"//{network.address}"))
    ann.command("Network.enable")
    ann.command("Network.setBlockedURLs", urls=["*/yearworm.game.v1.*"])
    # The page's clock runs a hundred times as fast, so that the SDK's 30 seconds are soon over.
    ann.command("Page.addScriptToEvaluateOnNewDocument", source="""
        const now = performance.now.bind(performance);
        performance.now = () => 100 * now();""")
    ann.driver.refresh()
    ann.find("[role=alert]", "Reconnecting")
    ann.wait(lambda: ann.script("return performance.now()") > 200_000)
    ann.command("Network.setBlockedURLs", urls=[])
    ann.find("h1", "You’re in")

    network.is_down = True
    ann.find("[role=alert]", "Reconnecting")
    party.tv.press("Start")
    network.is_down = False
    ann.find("h1", "Your turn")


def test_a_screen_with_a_public_key_remembers_its_songs_until_it_is_told_to_forget(
        page, start_party):
    server = start_party({**APPS, "YEARWORM_WEB_APP_KEY": PUBLIC_KEY})
    server.cli.run("deck", "import", "-", "--name", "six", stdin="title,artist,year\n" + "".join(
        f"Song {n},Band {n},{1970 + n}\n" for n in range(6)))
    tv, stub = page(TV, server.url), server.stub

    def songs_of_an_evening():
        """The starter card and the first one. Leaves the TV on its first page."""
        tv.find("[name=deck]", "six")
        tv.fill("[name=deck]", "six")
        tv.find("[value=turns]").click()
        tv.press("Open a lobby")
        ann = stub.JoinMatch(api.game.JoinMatchRequest(join_code=tv.find(".code").text,
                                                       player_names=["Ann"]))
        tv.press("Start")
        tv.find(".flip")

        def move(**fields):
            request = api.game.SubmitMoveRequest(match_id=ann.match_id, move=fields)
            return stub.SubmitMove(request, metadata=api.bearer(ann.access_token)).match

        [starter] = move(place={"slot": 0}).players[0].timeline
        card = move(reveal={}).turn.result.card
        move(finish={})
        tv.find("h1", "Ann wins!")
        tv.find(".logo").click()
        return {starter.title, card.title}

    def standings():
        request = api.game.ListStandingsRequest(
            group=tv.script("return localStorage['yearworm.group']"))
        return stub.ListStandings(request, metadata=api.bearer(PUBLIC_KEY)).standings

    heard = songs_of_an_evening()
    tv.driver.refresh()
    assert len(heard | songs_of_an_evening() | songs_of_an_evening()) == 6
    assert [each.matches for each in standings()] == [3]
    tv.script("const real = fetch; fetch = (url, init) => (sent = [...init.body], real(url, init))")
    tv.press("Forget them")
    tv.press("Yes")
    tv.find("[role=alert]", "Forgotten")
    assert api.game.ResetGroupRequest.FromString(bytes(tv.script("return sent"))).heard_songs
    assert not standings()


def behind_traefik(page, stack, cli, proxy):
    """A party on the deployments' public route."""
    server = types.SimpleNamespace(url=proxy.http_url, cli=cli, stub=stack.game.stub, songs={})
    return Party(page, "CHILL", server=server)


def test_a_quiet_stream_outlasts_the_limits_of_the_page_the_proxy_and_the_server(
        start_stack, new_cli, page, start_traefik, spawn):
    stack = start_stack(game_flags=["--heartbeat-seconds", 1, "--http-idle-seconds", 2])
    proxy = start_traefik(stack, defaults=SHORT_LIMITS)
    party = behind_traefik(page, stack, new_cli(stack.client_env), proxy)
    # From the next heartbeat on, the page puts up with 6 seconds of silence, and not 40.
    party.tv.script("""const real = setTimeout;
        window.setTimeout = (task, millis) => {
          window.shortened ||= millis === 40000;
          return real(task, millis === 40000 ? 6000 : millis);
        }""")
    wait_until(lambda: party.tv.script("return window.shortened"))
    through_traefik = spawn(
        "buf", "curl", "--protocol=grpcweb", f"--schema={ROOT}/proto",
        f"--header=authorization: Bearer {party.token}",
        f"--data={json.dumps({'match_id': party.match_id})}",
        proxy.http_url + "/yearworm.game.v1.GameService/WatchMatch")
    time.sleep(9)
    party.cli.run("match", "join", party.code, "--name", "Latecomer")
    party.tv.find(".guests", "Latecomer")
    wait_until(lambda: "Latecomer" in through_traefik.output())
    ended = [count for name, count in stack.game.metrics().items()
             if "rpc_calls_total" in name and ("WatchMatch" in name or "PlayMatch" in name)]
    assert sum(ended) == 0


def test_the_public_route_serves_the_app_and_songs_pages_and_outlasts_a_killed_replica(
        start_stack, new_cli, page, start_traefik):
    stack = start_stack()
    proxy = start_traefik(stack)
    party = behind_traefik(page, stack, new_cli(stack.client_env), proxy)
    party.cli.run("deck", "import", "-", "--name", "bare", stdin="title,artist,year\n" + "".join(
        f"Song {n},Band {n},{1970 + n}\n" for n in range(6)))
    party.run("match", "update", "--deck", "bare")
    stack.game.kill()
    stack.game.start()
    party.cli.run("match", "join", party.code, "--name", "Latecomer")
    party.tv.find(".guests", "Latecomer")
    party.tv.press("Start")
    party.tv.find("[role=alert]", "no preview")
    phone = page(PHONE, party.tv.scan("song-without-link", ".flip .qr"), at=port_of(proxy.http_url))
    phone.find("a", "I am not guessing")
    assert "Band" not in phone.driver.current_url + phone.driver.page_source
