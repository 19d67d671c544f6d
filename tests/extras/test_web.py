"""The web app in Chromium. A picture of each screen is left in the test's temporary folder."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import time

from app_keys import PUBLIC_KEY
from browser import PHONE, TV
from harness import api
from harness.programs import BIN_DIR, ROOT, environment, free_port, wait_until
from play_terminal import ENTER, Terminal
from short_limits import SHORT_LIMITS
from web_party import *  # noqa: F401,F403
from web_party import MusicWithSound, Party, urls_of


def test_the_app_passes_its_type_checker_and_linter(app):
    subprocess.run(["npm", "run", "check"], cwd=app, check=True)
    assert '"resolved": "http' not in (app / "package-lock.json").read_text()


def test_a_grpc_address_is_turned_down_with_advice(app):
    done = subprocess.run([app / "run"], env=environment({"YEARWORM_SERVER": "127.0.0.1:7410"}),
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "Set YEARWORM_GAME_URL" in done.stderr


def test_the_pages_server_passes_on_only_the_players_calls(stack, spawn, app):
    port = free_port()
    spawn(app / "run", port=port, env={
        "YEARWORM_WEB_HOST": "127.0.0.1", "YEARWORM_WEB_PORT": port,
        "YEARWORM_SERVER": stack.game.http_url, "YEARWORM_DECK_SERVER": stack.deck.http_url})

    def status_of(path):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("POST", path, "{}", {
                "content-type": "application/json", "authorization": f"Bearer {stack.admin_token}"})
            return connection.getresponse().status

    assert status_of("/game/0/yearworm.game.v1.GameService/CreateMatch") == 200
    assert status_of("/deck/0/yearworm.deck.v1.DeckService/ListDecks") == 200
    assert status_of("/game/0/yearworm.game.v1.AdminService/ListMatches") == 404
    assert status_of("/deck/0/yearworm.deck.v1.DeckService/CreateDeck") == 404


def test_a_tv_two_phones_and_a_terminal_finish_a_match_through_a_reload_and_a_killed_replica(
        start_stack, new_cli, open_page, cleanup):
    stack = start_stack(replicas=2)
    party = Party(open_page(urls_of(stack)), new_cli(stack.client_env), api.game.MODE_ORIGINAL, 5)
    tv, ann, bo = party.tv, party.join("Ann"), party.join("Bo")
    cy = cleanup.enter_context(Terminal(new_cli(stack.client_env), "Cy", "--join", party.code))
    tv.find(".guests", "Cy")
    tv.picture("tv-lobby")
    ann.picture("phone-lobby")
    tv.press("Start")

    # Ann misplaces the card and mistypes its name. Bo steals the card, and accepts the name.
    ann.find("h1", "Your turn")
    while party.slots()[2] is None:
        draw = party.view()["turn"]["draw"]
        tv.press_in_menu("Replace")
        wait_until(lambda: party.view()["turn"]["draw"] > draw)
    song, (_, right, wrong) = party.song(), party.slots()
    assert tv.scan("tv-listening", ".flip .qr") == song["qr_payload"]
    ann.picture("phone-listening")
    ann.fill("#title", song["title"] + "x")
    ann.fill("#artist", song["artist"])
    ann.press(wrong)
    bo.press("Challenge")
    bo.find(".slot")
    for page in (tv, bo):
        page.driver.refresh()
        page.find(".countdown", "to answer")
    bo.picture("phone-challenge")
    max(stack.games, key=lambda replica: replica.metrics()["yearworm_game_streams"]).kill()
    bo.press(right)
    tv.find(".doubt", "Bo")
    tv.picture("tv-challenge")
    ann.press("Reveal")
    tv.find("h1", "Bo steals the card")
    tv.find(".turned .front", song["title"])
    bo.find("button", "Accept Ann's answer")
    bo.picture("phone-result")
    bo.press("Accept Ann's answer")
    tv.find(".note", "+1 token")
    tv.picture("tv-result")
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
        elif name == "Cy":
            cy.press(str(slot), "place it here")
            cy.press(ENTER)
            cy.reveal()
        else:
            phones[name].press(label)
            tv.find("h1", f"{name} has placed the card")
            tv.picture(f"tv-turn-{view['turn']['number']}")
            phones[name].press("Reveal")
        tv.press("Next")
        wait_until(lambda: party.view()["phase"] != "PHASE_RESULT")

    assert [len(player["timeline"]) for player in view["players"]] == [3, 5, 4]
    tv.find("h1", "Bo wins!")
    bo.find("h1", "You win!")
    cy.see("rematch")
    tv.picture("tv-standings")
    bo.picture("phone-standings")
    ann.press("Rematch")
    tv.press("Start")
    bo.find("h1", "Your turn")


def test_phones_and_the_host_can_make_the_other_moves(stack, cli, open_page):
    party = Party(open_page(urls_of(stack)), cli, api.game.MODE_QUICK_FIRE, 10)
    api.game.GameServiceStub(stack.game.channel).UpdateLobby(api.game.UpdateLobbyRequest(
        match_id=party.match_id, settings=api.game.Settings(
            challenge_window_seconds=600, name_to_win=api.game.NAME_RULE_TITLE_OR_ARTIST)),
        metadata=api.bearer(party.token))
    tv, ann, bo, cy = party.tv, *map(party.join, ("Ann", "<img src=x>", "Cy"))
    tv.find(".guests", "<img src=x>")
    twin = party.page(PHONE, party.join_link)
    twin.fill("[name=name]", "ann")
    twin.press("Join")
    assert "name" in twin.find("[role=alert]").text
    twin.picture("phone-refusal")
    tv.press("Start")

    tv.find("h1", "about to press play")
    tv.picture("tv-ready")
    tv.press_in_menu("Replace")
    ann.find(".note", "Thrown out")
    ann.press("Play the song")
    assert 0 < int(tv.find(".countdown b").text) <= 30
    ann.press("or earlier")
    cy.press("Pass")
    bo.press("Challenge")
    bo.fill("#artist", party.song()["artist"])
    bo.picture("phone-named-challenge")
    bo.press("or later")
    bo.press("Send the answer")
    ann.press("Reveal")
    tv.find(".turned")
    tv.press_in_menu("Correct the year", "2999")
    tv.find("h1", "<img src=x> steals the card")

    tv.press_in_menu("Move Ann")
    new_phone = party.page(PHONE, tv.scan("tv-handover", "[role=dialog] .qr"))
    new_phone.find("header", "Ann")
    ann.find("header", "no longer")
    tv.press("Done")
    cy.press("More")
    cy.picture("phone-menu")
    cy.press("Cancel")
    cy.press_in_menu("Leave")
    cy.find("header", "no longer")
    tv.press_in_menu("Remove <img")
    bo.find("h1", "You were removed")
    new_phone.press_in_menu("Finish")
    tv.find("h1", "Ann wins!")


def test_w5_removing_and_moving_a_player_hit_the_one_named_though_seats_close_up(
        stack, cli, open_page):
    party = Party(open_page(urls_of(stack)), cli, api.game.MODE_ORIGINAL, 10)
    tv, stub = party.tv, stack.game.stub
    guests = {name: stub.JoinMatch(api.game.JoinMatchRequest(join_code=party.code,
                                                             player_names=[name]))
              for name in ("Ann", "Bo", "Cy", "Di", "Ed")}

    def confirm_after_a_departure(label, leaver):
        tv.press("More")
        tv.press(label)
        stub.SubmitMove(api.game.SubmitMoveRequest(match_id=party.match_id, move={"leave": {}}),
                        metadata=api.bearer(guests[leaver].access_token))
        tv.press("Yes")

    tv.find(".guests", "Ed")
    confirm_after_a_departure("Remove Bo", leaver="Ann")
    wait_until(lambda: len(tv.find(".guests").text.split()) == 3, what="the removal")
    assert tv.find(".guests").text.split() == ["Cy", "Di", "Ed"]
    confirm_after_a_departure("Move Di", leaver="Cy")
    tv.find("[role=dialog]", "Only Di")
    assert [(each["name"], each["access_id"] == guests[each["name"]].access_id)
            for each in party.view()["players"]] == [("Di", False), ("Ed", True)]


def test_a_screen_with_a_public_key_remembers_its_songs_until_it_is_told_to_forget(
        app_stack, new_cli, open_page, tmp_path):
    cli = new_cli(app_stack.client_env)
    (tmp_path / "six.csv").write_text(
        "title,artist,year\n" + "".join(f"Song {n},Band {n},{1970 + n}\n" for n in range(6)))
    cli.run("deck", "import", tmp_path / "six.csv", "--name", "six")
    tv = open_page({**urls_of(app_stack), "VITE_PUBLIC_APP_KEY": PUBLIC_KEY})(TV)
    stub = app_stack.game.stub

    def songs_of_an_evening():
        """The starter card and the first one. Leaves the TV on its first page."""
        tv.find("[name=deck]", "six")
        tv.fill("[name=deck]", "six")
        tv.press("Open a table")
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
    tv.picture("tv-home-with-memory")
    tv.script("const real = fetch; fetch = (url, init) => (sent = [...init.body], real(url, init))")
    tv.find("button", "Forget them").click()
    tv.dialog().accept()
    tv.find("[role=status]", "Forgotten")
    assert api.game.ResetGroupRequest.FromString(bytes(tv.script("return sent"))).heard_songs
    assert not standings()


def test_a_crowded_table_plays_the_preview_until_the_card_is_turned(start_stack, new_cli, open_page,
                                                                    cleanup):
    music = cleanup.enter_context(MusicWithSound())
    stack = start_stack(env=music.env())
    party = Party(open_page(urls_of(stack)), new_cli(stack.client_env), api.game.MODE_CHILL, 10)
    for song in party.songs.values():
        music.add("deezer", song["title"], song["artist"])
    names = ["W" * 32, "봄날", *(f"Player {n}" for n in range(3, 13))]
    joined = stack.game.stub.JoinMatch(
        api.game.JoinMatchRequest(join_code=party.code, player_names=names))
    party.tv.press("Start")
    wait_until(lambda: party.tv.script("return document.querySelector('audio').currentTime > 0"))
    party.tv.picture("tv-crowded")
    party.cli.run("move", party.match_id, "buy", "--token", joined.access_token)
    party.tv.find(".turned")
    assert party.tv.script("return document.querySelector('audio').paused")


def test_a_quiet_stream_outlasts_the_limits_of_the_page_the_proxy_and_the_server(
        start_stack, new_cli, open_page, start_traefik, spawn):
    stack = start_stack(game_flags=["--heartbeat-seconds", 1, "--http-idle-seconds", 2])
    party = Party(open_page(urls_of(stack)), new_cli(stack.client_env), api.game.MODE_CHILL, 3)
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
        start_traefik(stack, defaults=SHORT_LIMITS).http_url
        + "/yearworm.game.v1.GameService/WatchMatch")
    time.sleep(9)
    party.cli.run("match", "join", party.code, "--name", "Latecomer")
    party.tv.find(".guests", "Latecomer")
    wait_until(lambda: "Latecomer" in through_traefik.output())
    ended = [count for name, count in stack.game.metrics().items()
             if "rpc_calls_total" in name and ("WatchMatch" in name or "PlayMatch" in name)]
    assert sum(ended) == 0


def test_a_page_resumes_when_the_replica_behind_traefik_is_killed(
        start_stack, new_cli, open_page, start_traefik):
    stack = start_stack(env={"YEARWORM_ALLOWED_ORIGINS": "http://localhost:*"})
    page = open_page({"VITE_API_URL": start_traefik(stack).http_url})
    party = Party(page, new_cli(stack.client_env), api.game.MODE_CHILL, 3)
    stack.game.kill()
    stack.game.start()
    party.cli.run("match", "join", party.code, "--name", "Latecomer")
    party.tv.find(".guests", "Latecomer")


def test_the_one_command_brings_its_own_server_and_takes_it_away(open_page, new_cli):
    cli = new_cli()
    page = open_page({"YEARWORM_HOME": str(cli.home), "YEARWORM_BIN_DIR": str(BIN_DIR)})
    party = Party(page, cli, api.game.MODE_ORIGINAL, 3)
    cli.run("match", "join", party.code, "--name", "Ann")
    party.tv.find(".guests", "Ann")
    os.killpg(page.server.pid, signal.SIGINT)
    page.server.wait(60)
    cli.run("match", "media", party.match_id, "--token", party.token, status=3)
    party.tv.find("[role=alert]", "Reconnecting")
