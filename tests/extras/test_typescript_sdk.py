"""The TypeScript SDK under Node.js, installed from its package, against the real services."""

import json
import re
import shutil
import subprocess
import time

import pytest

from app_keys import APP_KEY, OTHER_APP_KEY, PUBLIC_KEY
from faults.ledger import Caller, Table, use_up_wrong_codes
from faults.meters import joins, moves_by_path
from harness import api
from harness.apps import AppMatch, call, new_app
from harness.postgres import program
from harness.programs import ROOT, environment, free_port, read_line, wait_until
from harness.receiver import Receiver
from harness.routing import listed_for
from npm_package import at_locked_versions, compile_strictly, new_project, npm, packed_sdk
from silent_proxy import SilentProxy

SOURCES = ROOT / "tests/extras/typescript"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An app that has the package, with the programs of typescript/ compiled against it."""
    folder = new_project(tmp_path_factory.mktemp("app"),
                         packed_sdk(tmp_path_factory) / "yearworm-client-1.5.0.tgz",
                         *at_locked_versions("typescript", "@types/node"))
    readme = (folder / "node_modules/@yearworm/client/README.md").read_text()
    (folder / "readme.ts").write_text("".join(re.findall(r"^```ts\n(.*?)^```", readme,
                                                         re.S | re.M)))
    programs = ["bot.ts", "evaluate.ts", "types.ts"]
    for name in programs:
        shutil.copy(SOURCES / name, folder)
    compile_strictly(folder, "--module", "nodenext", "--types", "node", "readme.ts", *programs)
    return folder


class Node:
    """A Node.js process that runs JavaScript for the test, and keeps its variables."""

    def __init__(self, process):
        self.process = process

    def _outcome(self, code):
        self.process.stdin.write(json.dumps(code).encode() + b"\n")
        line = read_line(self.process.stdout)
        assert line, f"Node.js gave no answer to: {code}"
        return json.loads(line)

    def run(self, statements):
        outcome = self._outcome(statements)
        assert "error" not in outcome, outcome["error"]
        return outcome.get("value")

    def value(self, expression):
        return self.run(f"return {expression}")

    def error(self, expression):
        outcome = self._outcome(f"return {expression}")
        assert "error" in outcome, f"{expression} did not fail."
        return outcome["error"]

    def wait_for(self, expression):
        wait_until(lambda: self.value(expression), what=expression)

    def connect(self, name, game, **options):
        self.run(f"{name} = new Yearworm({json.dumps({'game': game, **options})})")

    def start_match(self, anns_client, bos_client):
        """Defines the sessions `ann`, who is the host and has the first turn, and `bo`."""
        self.run(f"""
            ann = await {anns_client}.createMatch({{playerNames: ["Ann"],
                                                   settings: {{challengeWindowSeconds: 600}}}});
            bo = await {bos_client}.joinMatch(ann.view.joinCode, ["Bo"]);
            await ann.start();
            bo = await {bos_client}.openMatch(bo.credentials)""")

    def follow(self, session, options=""):
        """Reads updates into `seen`, and changes of the connection into `connections`."""
        self.run(f"""
            seen = []; connections = [];
            const onConnection = (connected) => connections.push(connected);
            following = (async () => {{
              for await (const update of {session}.updates({{onConnection, {options}}})) {{
                seen.push(update);
              }}
            }})();
            following.catch(() => {{}})""")
        self.wait_for("seen.length")


@pytest.fixture
def node(project):
    with subprocess.Popen(["node", "evaluate.js"], cwd=project, env=environment(), bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Node(process)
        process.kill()


@pytest.fixture
def network_to(cleanup):
    return lambda service: cleanup.enter_context(SilentProxy(service))


def nowhere():
    return f"http://127.0.0.1:{free_port()}"


def test_the_sdk_passes_its_type_checker_and_linter(tmp_path_factory):
    sdk = packed_sdk(tmp_path_factory)
    npm(sdk, "run", "check")
    assert '"resolved"' not in (sdk / "package-lock.json").read_text()


def test_the_readmes_code_plays_a_match(project, stack):
    code = (project / "readme.js").read_text().replace(
        '"http://127.0.0.1:7412"', f'"{stack.game.http_url}", deck: "{stack.deck.http_url}"')
    output = subprocess.check_output(["node", "--input-type=module"], input=code, text=True,
                                     cwd=project, timeout=60)
    assert "The match is over" in output and "matchFinished" in output and "Ann won 1" in output


def test_bots_of_30_lines_play_through_a_killed_replica_and_a_silent_network(
        project, start_stack, new_cli, network_to, spawn):
    assert len((project / "bot.ts").read_text().splitlines()) <= 30
    stack = start_stack(replicas=3)
    doomed, behind_network, last = stack.games
    network = network_to(behind_network)
    cli = new_cli({**stack.client_env, "YEARWORM_SERVER": last.address})
    lobby = cli.json("match", "create", "--target", 6)
    urls = listed_for(lobby["match_id"], [doomed.http_url, network.url, last.http_url])
    bots = [spawn("node", project / "bot.js", lobby["join_code"], name, *urls)
            for name in ("Ann", "Bo")]

    def view():
        return cli.json("match", "show", lobby["match_id"])["match"]

    def play_a_whole_turn():
        turn = view()["turn"]["number"]
        wait_until(lambda: view()["turn"]["number"] >= turn + 2, what="two more turns")

    wait_until(lambda: len(view()["players"]) == 2, what="the bots to join")
    cli.run("match", "start", lobby["match_id"])
    play_a_whole_turn()
    doomed.kill()
    play_a_whole_turn()
    network.silent = True
    assert network.answers and not view()["finished"]
    for bot in bots:
        assert bot.wait(90) == 0 and re.search("Winners: (Ann|Bo)", bot.output()), bot.output()
    assert view()["end_reason"] == "END_REASON_TARGET_REACHED"


def test_a_command_whose_answer_is_lost_happens_once(node, stack, network_to):
    network = network_to(stack.game)
    node.connect("yearworm", network.url)
    node.run("ann = await yearworm.createMatch({playerNames: ['Ann']})")
    network.lose_answer(b"200 OK", b"JoinMatch")
    node.run("bo = await yearworm.joinMatch(ann.view.joinCode, ['Bo']); await ann.start()")
    network.lose_answer(b"200 OK", b"SubmitMove")
    node.run("await ann.move({skip: {}})")
    assert network.cuts == 2
    assert node.value("(await yearworm.openMatch(bo.credentials)).view.players"
                      ".map((player) => player.tokens)") == [1, 2]


def test_a_call_passes_over_a_dead_url_and_a_silent_one(node, stack, network_to):
    network = network_to(stack.game)
    network.silent = True
    node.connect("yearworm", [nowhere(), network.url, stack.game.http_url], tryTimeoutMs=1000)
    seats = node.value("(await yearworm.createMatch({playerNames: ['Ann', 'Bo']})).mySeats")
    assert seats == [0, 1]


def test_a_call_that_nobody_answers_ends_with_no_answer(node, stack, network_to):
    network = network_to(stack.game)
    network.silent = True
    for url in (nowhere(), network.url):
        node.connect("yearworm", url, tryTimeoutMs=200, retryForMs=500)
        error = node.error("yearworm.createMatch()")
        assert (error["name"], error["message"]) == ("NoAnswer", "The server cannot be reached.")


def test_without_a_database_a_read_is_refused_and_a_changes_outcome_is_unknown(
        node, start_postgres, start_stack):
    database = start_postgres()
    stack = start_stack(database.create_database())
    node.connect("yearworm", stack.game.http_url, deck=stack.deck.http_url, retryForMs=0)
    node.start_match("yearworm", "yearworm")
    database.kill()
    error = node.error("ann.move({place: {slot: 0}})")
    assert (error["name"], error["cause"]["reason"]) == ("NoAnswer", "DATABASE_UNAVAILABLE")
    assert node.error("yearworm.deck.listDecks({})")["reason"] == "DATABASE_UNAVAILABLE"


def test_a_retry_waits_as_long_as_the_server_asks(node, start_stack):
    stack = start_stack(game_flags=["--creates-per-minute", 30])
    node.connect("hasty", stack.game.http_url, retryForMs=0)
    node.connect("patient", stack.game.http_url)
    error = node.error(
        "(async () => { for (let i = 0; i < 200; i++) await hasty.createMatch() })()")
    assert error["reason"] == "RATE_LIMITED" and 0 < error["retryDelayMs"] <= 2000
    node.run("await patient.createMatch(); await patient.createMatch()")
    refused = sum(count for name, count in stack.game.metrics().items()
                  if "rpc_calls_total" in name and "CreateMatch" in name and "OK" not in name)
    assert refused <= 3


def test_a_refusal_has_its_code_reason_sentence_and_delay(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    error = node.error("bo.move({place: {slot: 0}})")
    assert (error["name"], error["code"], error["reason"]) == ("Refusal", 9, "NOT_YOUR_TURN")
    assert "Ann" in error["message"] and "retryDelayMs" not in error
    assert error["parameters"] == {"player": "Ann"}
    node.run("await ann.move({place: {slot: 0}})")
    error = node.error("ann.move({reveal: {}})")
    assert error["reason"] == "CHALLENGE_WINDOW_OPEN" and 500_000 < error["retryDelayMs"] <= 600_000


def test_a_mistake_of_the_caller_is_not_taken_for_a_failure_of_the_network(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    for mistake, words in [("new Yearworm({game: '127.0.0.1:7410'})", "HTTP port"),
                           ("new Yearworm({game: []})", "at least one"),
                           ("new Yearworm({game: 'http://127.0.0.1', silenceMs: 0})", "silenceMs"),
                           ("yearworm.joinMatch(ann.view.joinCode, 'Cy')", "list"),
                           ("ann.move({dance: {}})", "one kind"),
                           ("ann.move({skip: {}, buy: {}})", "one kind"),
                           ("ann.move({place: {slot: 0.5}})", "got 0.5")]:
        error = node.error(mistake)
        assert error["name"] != "NoAnswer" and words in error["message"]


def test_a_move_is_refused_if_the_view_that_it_was_made_on_is_stale(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    node.run("before = ann.view; await ann.move({skip: {}})")
    for stale in ("ann.move({place: {slot: 0}}, before)", "ann.media(before)", "bo.media()"):
        assert node.error(stale)["reason"] == "STALE_MOVE"
    assert node.value("(await ann.media()).qrPayload === ann.view.turn.qrPayload")

    node.run("""await ann.move({place: {slot: 0}});
                bo = await yearworm.openMatch(bo.credentials);
                await ann.move({place: {slot: 1}})""")
    assert node.error("bo.move({challenge: {}})")["reason"] == "STALE_MOVE"
    node.run("await bo.move({challenge: {}}, ann.view); await bo.move({leave: {}}, before)")


def test_changes_arrive_in_the_order_of_the_calls(node, stack, network_to):
    network = network_to(stack.game)
    node.connect("yearworm", network.url)
    node.run("ann = await yearworm.createMatch({playerNames: ['Ann']}); await ann.start()")
    network.lose_answer(b"200 OK", b"SubmitMove")
    versions = node.value("""(await Promise.all(
        [{place: {slot: 0}}, {guess: {title: "Waterloo"}}, {place: {slot: 1}}, {reveal: {}}]
          .map((move) => ann.move(move)))).map(({match}) => match.version)""")
    assert versions == [3, 4, 5, 6]


def test_a_watch_resumes_without_a_gap_after_a_kill_a_silence_and_a_drain(
        node, start_stack, network_to):
    stack = start_stack(replicas=4)
    killed, behind_network, drained, last = stack.games
    network = network_to(behind_network)
    node.connect("steady", last.http_url)
    node.start_match("steady", "steady")
    urls = [killed.http_url, network.url, drained.http_url, last.http_url]
    node.connect("shaken", listed_for(node.value("ann.view.matchId"), urls), silenceMs=2000)
    node.run("bo = await shaken.openMatch(bo.credentials)")
    node.follow("bo")
    for fault in (killed.kill, lambda: setattr(network, "silent", True), drained.stop):
        node.run("connections.length = 0")
        fault()
        node.run("for (const slot of [0, 1]) await ann.move({place: {slot}})")
        node.wait_for("bo.view.version === ann.view.version")
        assert node.value("connections.slice(0, 2)") == [False, True]
    node.run("await ann.move({finish: {}}); await following")
    assert node.value("seen.map(({version, snapshot}) => [version, snapshot])") == [
        [version, version == 3] for version in range(3, 11)]


def test_a_watch_starts_afresh_when_the_database_has_taken_another_course(
        node, postgres, start_stack):
    stack = start_stack()
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    backup = postgres.create_database()
    dump = subprocess.check_output([program("pg_dump"), stack.database_url])
    subprocess.run([program("psql"), "--quiet", backup], input=dump, check=True,
                   stdout=subprocess.DEVNULL)
    node.follow("bo")
    node.run("await ann.move({place: {slot: 0}})")
    node.wait_for("bo.view.turn.slot === 0")

    # The restored match gets a version 4 of its own, so only the fingerprint tells the two apart.
    stack.game.kill()
    node.connect("restored", start_stack(backup).game.http_url)
    node.run("await (await restored.openMatch(ann.credentials)).move({place: {slot: 1}})")
    stack.game.env["YEARWORM_DATABASE_URL"] = backup
    stack.game.start()
    node.wait_for("bo.view.turn.slot === 1")
    assert node.value("seen.map(({version, snapshot}) => [version, snapshot])") == [
        [3, True], [4, False], [4, True]]


def test_a_reader_that_falls_far_behind_misses_nothing(node, stack):
    node.connect("yearworm", stack.game.http_url)
    versions = node.run("""
        const host = await yearworm.createMatch();
        const versions = [];
        for await (const {version} of host.updates()) {
          versions.push(version);
          for (let i = 0; version === 1 && i < 300; i++)
            await host.updateLobby({target: 2 + i % 2});
          if (version === 301) return versions;
        }""")
    assert versions == list(range(1, 302))


def test_a_removed_players_updates_end_with_a_refusal(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    node.follow("bo")
    node.run("await ann.move({remove: {targetSeat: 1}})")
    assert node.error("following")["reason"] == "PLAYER_DEPARTED"
    assert node.value("bo.view.players[1].departed")


def test_a_session_follows_a_rematch(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    first = node.value("bo.credentials.matchId")
    node.follow("bo", "followRematch: true")
    node.run("await ann.move({finish: {}}); await ann.rematch(); await ann.start()")
    node.wait_for("bo.view.matchId === ann.view.matchId && bo.view.phase === Phase.LISTENING")
    assert node.value("bo.credentials.matchId") != first
    assert node.value("(await bo.move({place: {slot: 0}})).match.turn.slot") == 0


def test_a_session_knows_its_seats_and_can_change_the_lobby(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.run("""ann = await yearworm.createMatch({playerNames: ["Ann"],
                                                  settings: {target: 4, minYear: 1970}});
                guests = await yearworm.joinMatch(ann.view.joinCode, ["Bo", "Cy"]);
                await ann.updateLobby({minYear: undefined, mode: Mode.PRO})""")
    settings = node.value("ann.view.settings")
    assert (settings["target"], settings["mode"]) == (4, api.game.MODE_PRO)
    assert "minYear" not in settings
    assert node.value("[ann.isHost, guests.isHost, guests.mySeats]") == [True, False, [1, 2]]
    assert node.value("(await yearworm.openMatch(await ann.reassignSeat(2))).mySeats") == [2]


def test_the_servers_time_does_not_depend_on_this_devices_clock(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.run("const real = Date.now; wrongBy = 3600e3; Date.now = () => real() + wrongBy")
    node.run("ann = await yearworm.createMatch()")

    def is_right():
        return abs(node.value("ann.serverNow()") / 1000 - time.time()) < 60
    assert is_right()
    node.run("wrongBy *= 2")
    assert not is_right()
    node.follow("ann")
    wait_until(is_right, what="a heartbeat to set the clock")


def test_closing_a_session_on_a_silent_network_lets_the_process_end(node, stack, network_to):
    network = network_to(stack.game)
    node.connect("yearworm", network.url, tryTimeoutMs=600_000, silenceMs=600_000)
    node.start_match("yearworm", "yearworm")
    node.follow("ann")
    network.silent = True
    error = node.error("(setTimeout(() => ann.close(), 200), ann.move({skip: {}}))")
    assert error["name"] == "AbortError"
    node.run("await following")
    node.process.stdin.close()
    assert node.process.wait(20) == 0


def test_a_waiting_read_outlasts_the_time_for_a_try(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.connect("hasty", stack.game.http_url, tryTimeoutMs=1500, retryForMs=0)
    assert node.run("""
        const {matchId, accessToken: token} = (await yearworm.createMatch()).credentials;
        const request = {matchId, afterVersion: 1, waitSeconds: 2};
        return (await hasty.game.getMatch(request, {token})).match.version""") == 1


def test_a_change_to_a_deck_is_not_repeated_but_a_read_is(node, stack, network_to):
    network = network_to(stack.deck)
    node.connect("yearworm", stack.game.http_url, deck=network.url, adminToken=stack.admin_token)
    network.lose_answer(b"200 OK", b"CreateDeck")
    assert node.error("yearworm.deck.createDeck({deck: 'made-once'})")["name"] == "NoAnswer"
    network.lose_answer(b"200 OK", b"GetDeck")
    assert node.value("(await yearworm.deck.getDeck({deck: 'made-once'})).deck.name") == "made-once"
    assert network.cuts == 2
    node.run("await yearworm.deck.deleteDeck({deck: 'made-once'})")


def test_the_app_key_and_the_admin_token_open_every_call(node, start_stack):
    key = "app-key-of-the-tests"
    stack = start_stack(env={"YEARWORM_APP_KEYS": f"party:{key}"})
    node.connect("stranger", stack.game.http_url)
    node.connect("yearworm", stack.game.http_url, deck=stack.deck.http_url, appKey=key,
                 adminToken=stack.admin_token)
    assert node.error("stranger.createMatch()")["reason"] == "BAD_APP_KEY"
    assert node.error("stranger.admin.listMatches({})")["reason"] == "BAD_TOKEN"
    node.start_match("yearworm", "stranger")
    assert node.value("(await yearworm.admin.listMatches({})).matches[0].app") == "party"
    assert node.run("""
        const {matchId} = ann.credentials, versions = [];
        await yearworm.admin.endMatch({matchId});
        const request = {matchId, afterVersion: 0, omitViews: true};
        for await (const {version} of yearworm.game.watchMatch(request)) versions.push(version);
        return versions""") == [1, 2, 3, 4]

    # An empty request is answered, or is refused for what it lacks.
    for part, service in (("game", "GameService"), ("admin", "AdminService"),
                          ("deck", "DeckService")):
        for name in node.value(f"{service}.methods.filter((each) => each.methodKind === 'unary')"
                               ".map((each) => each.localName)"):
            reason = node.value(f"yearworm.{part}.{name}({{}}).then(() => 'OK', (e) => e.reason)")
            assert reason not in (None, "UNKNOWN_CALL"), name
            assert part == "game" or reason not in ("BAD_TOKEN", "ADMIN_ONLY"), name


def test_a_seat_means_the_player_who_had_it_in_the_view(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.run("""host = await yearworm.createMatch({playerNames: ["Ann", "Bo", "Cy", "Di", "Ed"]});
                before = host.view;
                await host.move({leave: {}, seat: 0});
                await host.move({remove: {targetSeat: 1}}, before);
                await host.move({leave: {}, seat: 2}, before)""")
    assert node.value("host.view.players.map(({name}) => name)") == ["Di", "Ed"]
    for player, seats in (("3, before", [0]), ("{playerId: before.players[4].playerId}", [1])):
        assert node.value(
            f"(await yearworm.openMatch(await host.reassignSeat({player}))).mySeats") == seats


def test_a_host_keeps_strangers_out_and_hands_the_role_on(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.run("""ann = await yearworm.createMatch({playerNames: ["Ann"]});
                code = ann.view.joinCode;
                bo = await yearworm.joinMatch(code, ["Bo"]);
                stranger = await yearworm.joinMatch(code);
                await ann.lock()""")
    assert node.error("yearworm.joinMatch(code)")["reason"] == "MATCH_LOCKED"
    node.run("""await ann.unlock();
                await ann.revokeAccess(stranger.accessId);
                await ann.changeJoinCode()""")
    assert node.error("stranger.move({finish: {}})")["reason"] == "PLAYER_DEPARTED"
    assert node.error("yearworm.joinMatch(code)")["reason"] == "JOIN_CODE_NOT_FOUND"
    assert node.value("(await yearworm.game.previewMatch({joinCode: ann.view.joinCode}))"
                      ".playerNames") == ["Ann", "Bo"]
    node.run("""await ann.transferHost(bo.accessId);
                anew = await yearworm.openMatch(await bo.reissueHostToken())""")
    assert node.value("[ann.isHost, bo.isHost, anew.isHost, anew.mySeats]") == [
        False, False, True, [1]]


def test_an_app_hosts_and_plays_by_its_key_alone(node, app_stack):
    for name, key in (("yearworm", APP_KEY), ("rival", OTHER_APP_KEY), ("keyless", None)):
        node.connect(name, app_stack.game.http_url, appKey=key)
    node.run("""
        lobby = (await yearworm.createMatch({playerNames: ["Ann"], personIds: ["ts-ann"]})).view;
        await yearworm.joinMatch(lobby.joinCode, ["Bo", "Cy"], {personIds: ["ts-bo", "ts-cy"]});
        await rival.joinMatch(lobby.joinCode, ["Guest"]);
        app = await yearworm.openAsApp(lobby.matchId)""")
    assert node.error("rival.openAsApp(lobby.matchId)")["reason"] == "MATCH_NOT_FOUND"
    assert "appKey" in node.error("keyless.openAsApp(lobby.matchId)")["message"]
    assert "no access token" in node.error("app.credentials")["message"]
    assert node.value("[app.isHost, app.mySeats, app.accessId]") == [True, [], 0]
    node.follow("app")
    node.run("await app.start(); await app.move({leave: {}, seat: 2})")
    assert node.value("[...await app.people()]") == [["ts-ann", 1], ["ts-bo", 2]]
    assert node.error("app.move({place: {slot: 0}, playerId: 2})")["reason"] == "NOT_YOUR_TURN"
    node.run("await app.move({place: {slot: 0}, playerId: 1})")
    node.wait_for("seen.at(-1).match.turn.slot === 0")
    assert node.value(
        "(await keyless.openMatch(await app.reassignSeat({personId: 'ts-bo'}))).mySeats") == [1]
    assert node.value("(await yearworm.game.watchMatch({matchId: lobby.matchId}).next())"
                      ".value.snapshot")


@pytest.mark.parametrize("key", [APP_KEY, PUBLIC_KEY])
def test_a_groups_matches_and_standings_come_page_after_page(key, node, app_stack):
    node.connect("yearworm", app_stack.game.http_url, appKey=key)
    ids = node.run("""
        group = newGroupSecret();
        all = async (items, field) => {
          const values = [];
          for await (const item of items) values.push(item[field]);
          return values;
        };
        const hosts = [], playerNames = ["Ann", "Bo", "Cy"];
        for (let i = 0; i < 3; i++) hosts.push(await yearworm.createMatch({playerNames, group}));
        await hosts[0].start();
        for (const move of [{place: {slot: 0}}, {reveal: {}}, {finish: {}}])
          await hosts[0].move({...move, seat: 0});
        return hosts.map(({view}) => view.matchId)""")
    assert node.value("all(yearworm.findMatches({group, pageSize: 2}), 'matchId')") == ids[::-1]
    names = "all(yearworm.listStandings({group, pageSize: 2}), 'name')"
    assert sorted(node.value(names)) == ["Ann", "Bo", "Cy"]
    node.run("await yearworm.game.resetGroup({group, standings: true})")
    assert node.value(names) == []


def test_erase_person_is_repeated_and_erase_player_is_not(node, app_stack, network_to):
    network = network_to(app_stack.game)
    node.connect("yearworm", network.url, appKey=APP_KEY, adminToken=app_stack.admin_token)
    node.run("""host = await yearworm.createMatch({playerNames: ["Ann", "Bo", "Cy"],
                                                   personIds: ["ts-gone", "", ""]})""")
    node.follow("host")
    network.lose_answer(b"200 OK", b"ErasePerson")
    node.run("await yearworm.game.erasePerson({personId: 'ts-gone'})")
    network.lose_answer(b"200 OK", b"ErasePlayer")
    error = node.error("yearworm.admin.erasePlayer({matchId: host.view.matchId, name: 'Bo'})")
    assert error["name"] == "NoAnswer" and network.cuts == 2
    node.wait_for("host.view.players[1].erased")
    assert node.value("host.view.players.map(({erased}) => erased)") == [True, True, False]


def test_deck_calls_go_by_the_app_key_unless_there_is_an_admin_token(node, app_stack):
    def owners(**credentials):
        node.connect("other", app_stack.deck.http_url, **credentials)
        return node.value("(await other.deck.listDecks({})).decks"
                          ".filter(({name}) => name === 'ts-own').map(({app}) => app)")

    node.connect("yearworm", app_stack.deck.http_url, appKey=APP_KEY)
    node.run("await yearworm.deck.createDeck({deck: 'ts-own'})")
    assert owners(appKey=PUBLIC_KEY) == ["party"]
    assert owners(appKey=APP_KEY, adminToken=app_stack.admin_token) == []
    node.run("await yearworm.deck.deleteDeck({deck: 'ts-own', purge: true})")
    assert owners(appKey=APP_KEY) == []


def test_a_take_back_means_the_turn_in_its_view_and_a_pause_any_card(node, stack):
    node.connect("yearworm", stack.game.http_url)
    node.start_match("yearworm", "yearworm")
    node.run("""
        await ann.move({place: {slot: 0}});
        await bo.move({pass: {}});
        await ann.move({reveal: {}});
        await ann.move({next: {}});
        bo = await yearworm.openMatch(bo.credentials);
        await bo.move({guess: {title: "W"}});
        await ann.move({takeBack: {}})""")
    assert node.value("[ann.view.activeSeat, ann.view.turn.number]") == [0, 1]
    node.run("await ann.move({pause: {}})")
    assert node.error("ann.move({place: {slot: 0}})")["reason"] == "MATCH_PAUSED"
    node.run("await ann.move({resume: {}})")
    assert not node.value("ann.view.paused")


def test_a_move_goes_on_the_open_stream_and_as_a_call_if_that_breaks(node, start_stack, network_to):
    stack = start_stack()
    network = network_to(stack.game)
    node.connect("yearworm", network.url)
    node.start_match("yearworm", "yearworm")
    node.follow("ann")
    placed = node.value("ann.move({place: {slot: 0}})")
    assert placed["match"]["turn"]["slot"] == 0 and placed["events"]
    assert node.error("ann.move({place: {slot: 9}})")["reason"] == "BAD_SLOT"
    assert moves_by_path(stack.game) == (2, 0)

    error = node.error("ann.move({guess: {title: 'x'.repeat(100000)}})")
    assert error["reason"] == "REQUEST_TOO_LARGE"
    network.lose_answer(b"Ann", question=b"PlayMatch")
    version = placed["match"]["version"]
    assert node.value("ann.move({place: {slot: 1}})")["match"]["version"] == version + 1
    assert network.cuts == 1 and moves_by_path(stack.game) == (3, 2)
    node.wait_for("seen.length === 3")
    assert node.value("seen.map((update) => update.version)") == [version - 1, version, version + 1]


def test_a_rate_limit_is_waited_out_where_it_was_met_and_a_full_replica_is_left(node, start_stack):
    stack = start_stack(replicas=2,
                        game_flags=["--failed-joins-per-minute", 10, "--max-streams", 1])
    first, second = stack.games
    # The first replica has not seen this code, so it takes it for one more guess.
    code = Table(Caller([second]), ["Ann"]).code
    node.connect("yearworm", [first.http_url, second.http_url])
    use_up_wrong_codes(first)
    node.run(f"cy = await yearworm.joinMatch('{code}', ['Cy'])")
    assert joins(first)["RESOURCE_EXHAUSTED"] >= 2 and not joins(second)
    node.run("again = await yearworm.openMatch(cy.credentials)")
    for session in ("cy", "again"):
        node.follow(session)


def test_a_session_plays_in_a_crowd_and_a_viewer_looks_on(node, stack):
    node.connect("client", stack.game.http_url)
    assert node.run("""
        const host = await client.createMatch({
          playerNames: Array.from({length: 20}, (_, n) => `P${n}`),
          settings: {together: true, previewSeconds: 0}});
        const bo = await client.joinMatch(host.view.joinCode, ["Bo"]);
        const viewer = await client.openAsViewer(await host.changeWatchCode());
        await host.start();
        await bo.updates().next();
        await bo.move({guess: {title: "Heroes"}, seat: 20});
        await bo.move({guess: {artist: "Bowie"}, guessFields: [2]});
        await bo.move({commit: {}});
        const names = [];
        for await (const player of viewer.listPlayers()) names.push(player.name);
        const {value: seen} = await viewer.updates().next();
        for (const session of [bo, viewer]) session.close();
        const {title, artist} = bo.player(20).answer.guess;
        return [bo.mySeats, title, artist, names.length, seen.match.crowd.committed];
    """) == [[20], "Heroes", "Bowie", 21, 1]


def test_it_follows_an_apps_feed_and_verifies_its_webhook(node, start_stack, cleanup):
    stack, receiver = start_stack(), cleanup.enter_context(Receiver())
    app, key, _ = new_app(stack.game)
    secret = call(stack.game, "SetWebhook", stack.admin_token, app=app,
                  url=receiver.url).signing_secret
    node.connect("app", stack.game.http_url, appKey=key)
    node.run("seen = []; (async () => { for await (const each of app.events()) "
             "if (seen.push(each) === 2) break; })()")
    AppMatch(stack.game, key, player_names=["Zoë"]).start().move(finish={})
    node.wait_for("seen.length === 2")
    assert node.run("const later = []; for await (const { kind } of app.events("
                    "{after: seen[0].cursor, follow: false})) later.push(kind); return later") == [
        "match.ended"]

    sent = wait_until(lambda: [each for each in receiver.tries if b"ended" in each.body])[0]
    node.run(f"headers = {json.dumps(sent.headers)}; body = {json.dumps(sent.body.decode())}; "
             f"verify = verifyWebhook.bind(null, '{secret}')")
    for arguments in ("headers, body", "new Headers(headers), Buffer.from(body)"):
        assert node.value(f"verify({arguments})") == node.value("seen[1]")
    for arguments in ("headers, body + ' '", "{}, body", "{...headers, 'webhook-id': '1-0'}, body",
                      "{...headers, 'webhook-signature': 'v1,!'}, body"):
        assert node.error(f"verify({arguments})")["name"] == "BadDelivery"
    node.run("const later = Date.now() + 400_000; Date.now = () => later")
    assert node.error("verify(headers, body)")["name"] == "BadDelivery"
