"""`yearworm serve`, and the servers that `play` and `deck` start for themselves."""

import concurrent.futures
import contextlib
import os
import shutil
import signal
import socket
import tempfile
import urllib.request
from pathlib import Path

import psycopg2
import pytest

from harness.postgres import query
from harness.programs import BIN_DIR, as_user, children_of, free_port, is_running, wait_until
from harness.service import read_metrics


def family_of(pid):
    return [pid, *(member for child in children_of(pid) for member in family_of(child))]


def postmaster_of(cli):
    return int((cli.home / "database/data/postmaster.pid").read_text().split()[0])


def await_end(pids):
    wait_until(lambda: not any(map(is_running, pids)), what="the processes to end")


def start_match(cli):
    match_id = cli.json("match", "create", "--players", "Ann,Bo")["match_id"]
    cli.run("match", "start", match_id)
    return match_id, cli.json("move", match_id, "place", 1)["match"]


def start_playing(cli, name):
    """A `play` that waits for input in its first turn, and that turn's match."""
    known = set(cli.home.glob("matches/*/tokens"))
    play = cli.start("play", name)
    [tokens] = wait_until(lambda: set(cli.home.glob("matches/*/tokens")) - known, 60, "a match")
    match_id = tokens.parent.name
    wait_until(lambda: cli.json("match", "show", match_id)["match"]["phase"] != "PHASE_LOBBY")
    return play, match_id


@pytest.fixture(scope="module")
def used_home(tmp_path_factory):
    """Spares most tests the creation of a database."""
    return tmp_path_factory.mktemp("used") / "home"


@pytest.fixture
def user(new_cli, used_home):
    return new_cli(home=used_home)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_serve_stops_everything_on_a_signal_and_the_next_run_has_the_same_turn(user, how):
    server = user.serve()
    assert server.ready.keys() == {"game", "deck", "database_url", "admin_token"}
    for service in (*server.ready["game"], server.ready["deck"]):
        assert service["address"].startswith("127.0.0.1:") and is_running(service["pid"])
        assert read_metrics(service["metrics_url"])["yearworm_ready"] == 1
    match_id, view = start_match(user)
    family = family_of(server.process.pid)
    assert postmaster_of(user) in family

    os.killpg(server.process.pid, how)  # As a terminal does.
    assert server.process.wait(60) == 0
    assert not any(map(is_running, family))
    assert server.process.stdout.read() == b""
    user.refusal("match", "media", match_id, status=3)
    user.serve()
    assert user.json("match", "show", match_id)["match"] == view


@pytest.mark.parametrize("victims", ["serve", "everything"])
def test_nothing_is_lost_or_left_behind_after_kill_9(user, victims):
    port = free_port()
    server = user.serve("--port", port)
    match_id, view = start_match(user)
    family = family_of(server.process.pid)
    for pid in family if victims == "everything" else family[:1]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    await_end(family)
    user.refusal("match", "media", match_id, status=3)
    assert user.serve("--port", port).ready["game"][0]["address"] == f"127.0.0.1:{port}"
    assert user.json("match", "show", match_id)["match"] == view


def test_whatever_dies_is_started_again_on_the_same_port(user):
    server = user.serve("--replicas", 3)
    ready = server.ready
    assert len({replica["address"] for replica in ready["game"]}) == 3
    match_id, view = start_match(user)
    victims = [ready["game"][1]["pid"], ready["deck"]["pid"], postmaster_of(user)]
    for pid in victims:
        os.kill(pid, signal.SIGKILL)
    await_end(victims)

    def shows(address):
        return user.json("match", "show", match_id, "--server", address, status=None).get("match")

    assert wait_until(lambda: shows(ready["game"][1]["address"])) == view
    wait_until(lambda: user.run("deck", "list", "--deck-server", ready["deck"]["address"],
                                status=None).returncode == 0)
    assert read_metrics(ready["game"][1]["metrics_url"])
    assert query(ready["database_url"], "SELECT 1") == [(1,)]


def test_serve_opens_http_ports_to_local_pages_only_and_keeps_them_through_a_restart(user):
    def status(service, call, origin):
        request = urllib.request.Request(f"{service['http_url']}/{call}", b"{}", {
            "Content-Type": "application/json", "Origin": origin})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as page:
                return page.status
        except OSError as error:
            return getattr(error, "code", None)

    ready = user.serve("--replicas", 2).ready
    create = "yearworm.game.v1.GameService/CreateMatch"
    for service, call in [(ready["deck"], "yearworm.deck.v1.DeckService/ListDecks"),
                          *((replica, create) for replica in ready["game"])]:
        assert status(service, call, "http://localhost:5173") == 200
        assert status(service, call, "https://party.example.com") == 403
    os.kill(ready["game"][1]["pid"], signal.SIGKILL)
    wait_until(lambda: status(ready["game"][1], create, "http://127.0.0.1:7480") == 200, 30)


def test_the_database_is_durable_and_closed_to_other_users(user):
    server = user.serve()
    url = server.ready["database_url"]
    match_id, _ = start_match(user)
    for setting in ("fsync", "synchronous_commit", "full_page_writes"):
        assert query(url, f"SHOW {setting}") == [("on",)]
    assert query(url, "SHOW listen_addresses") == [("127.0.0.1",)]
    assert query(url, "SHOW unix_socket_directories") == [("",)]
    password = psycopg2.extensions.parse_dsn(url)["password"]
    with pytest.raises(psycopg2.OperationalError, match="password"):
        query(url.replace(password, "guess"), "SELECT 1")

    process_list = ""
    for pid in family_of(server.process.pid):
        with contextlib.suppress(OSError):
            process_list += Path(f"/proc/{pid}/cmdline").read_text()
    logs = server.log() + "".join(log.read_text() for log in user.home.glob("logs/*"))
    for secret in (password, server.ready["admin_token"]):
        assert secret not in process_list + logs
    for path in (user.home, *user.home.glob("*"), *user.home.glob("*/*"),
                 user.home / "matches" / match_id / "tokens"):
        assert path.stat().st_mode & 0o077 == 0, path


def test_taken_default_ports_are_avoided_and_a_taken_named_port_is_an_error(user, cleanup):
    user.run("deck", "list")
    for port in (7410, 7411, 7420, 7421, int((user.home / "database/port").read_text())):
        with contextlib.suppress(OSError):  # Then it is taken already.
            cleanup.enter_context(socket.create_server(("127.0.0.1", port)))
    server = user.start("serve", "--json")
    address = server.read_json()["game"][0]["address"]
    assert address != "127.0.0.1:7410"
    start_match(user)
    error = user.refusal("serve", "--port", address.split(":")[1])
    assert "already in use" in error["message"]


def test_serve_uses_another_database_host_and_token_if_told_to(new_cli, database_url):
    token = "the-operators-own-token"
    user = new_cli({"YEARWORM_ADMIN_TOKEN": token})
    ready = user.serve("--database-url", database_url, "--host", "127.0.0.2").ready
    assert (ready["database_url"], ready["admin_token"]) == (database_url, token)
    assert ready["deck"]["address"].startswith("127.0.0.2:")
    match_id, _ = start_match(user)
    assert [match["match_id"] for match in user.lines("admin", "list")] == [match_id]
    assert not (user.home / "database").exists()


def test_a_service_that_cannot_start_fails_serve_and_leaves_nothing_running(user):
    error = user.refusal("serve", "--port", 0, env={"YEARWORM_MAX_STREAMS": "many"})
    assert "yearworm-game stopped before it was ready" in error["message"]
    assert not (user.home / "database/data/postmaster.pid").exists()


def test_first_starts_can_race_in_a_long_private_home_with_spaces_and_no_locale(new_cli, tmp_path):
    home = tmp_path / "it's a \"home\" $HOME" / ("é" * 100) / ("long " * 40)
    tmp_path.chmod(0o700)
    user = new_cli({"LANG": None, "LC_ALL": "xx_XX.nothing", "PGPORT": "1", "PGSSLMODE": "require",
                    "YEARWORM_DATABASE_URL": "postgresql://127.0.0.1:1/unused"}, home=home)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        listings = list(pool.map(lambda _: user.run("deck", "list").stdout, range(4)))
    assert all("builtin" in listing for listing in listings)
    assert not (home / "database/data/postmaster.pid").exists()


def test_an_ordinary_user_runs_installed_programs_through_a_link(new_cli, cleanup):
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
    (folder / "opt dir").mkdir()
    for program in ("yearworm", "yearworm-game", "yearworm-deck"):
        shutil.copy(BIN_DIR / program, folder / "opt dir")
    (folder / "yearworm").symlink_to(folder / "opt dir/yearworm")
    if os.geteuid() == 0:
        shutil.chown(folder, "nobody")
    user = new_cli({"YEARWORM_HOME": None, "XDG_DATA_HOME": None, "HOME": folder / "my home"},
                   cwd="/")
    user.prefix = as_user("nobody", "nogroup") if os.geteuid() == 0 else []
    user.program = str(folder / "yearworm")
    assert "builtin" in user.run("deck", "list").stdout
    assert (folder / "my home/.local/share/yearworm/database/data").is_dir()


def test_servers_on_demand_outlive_their_starter_and_stop_with_their_last_user(user):
    first, _ = start_playing(user, "Ann")
    family = family_of(first.process.pid)[1:]
    second, match_id = start_playing(user, "Bo")
    first.stop(signal.SIGINT)
    assert user.serve().stop() == 0
    user.run("deck", "list")
    user.run("move", match_id, "place", 0)
    assert postmaster_of(user) in family
    second.stop(signal.SIGKILL)
    await_end(family)
    user.refusal("match", "media", match_id, status=3)


def test_a_match_in_play_goes_on_when_the_serve_that_it_used_stops(user):
    server = user.serve()
    play, match_id = start_playing(user, "Ann")
    assert not children_of(play.process.pid)
    assert server.stop() == 0
    play.process.stdin.write(b"place 1\n")
    wait_until(lambda: user.json("match", "show", match_id, status=None)
               .get("match", {}).get("phase") == "PHASE_PLACED", what="the move")


def test_a_match_can_be_looked_into_after_quitting_with_nothing_running(user):
    goodbye = user.run("play", "Ann", stdin="place 0\n").stdout.splitlines()[-1]
    command = goodbye.partition("To look into it: yearworm ")[2].split()
    assert "Ann places the card in slot 0." in user.run(*command).stdout
    [newest] = user.lines("match", "list", "--limit", 1)
    assert newest["match_id"] == command[-1]
    assert user.json("match", "show", newest["join_code"])["match"]["turn"]["slot"] == 0
    user.run("group", "forget")
    assert not (user.home / "database/data/postmaster.pid").exists()


def test_serve_gives_app_keys_to_both_services_and_servers_on_demand_get_none(new_cli, tmp_path):
    # A database that has had keys stays closed, so this one is not shared.
    user = new_cli()
    secret, public = "the-secret-key-of-quiz", "the-public-key-of-quiz"
    (tmp_path / "public").write_text(f"quiz:{public}\n")
    keys = {"YEARWORM_APP_KEYS": f"quiz:{secret}",
            "YEARWORM_PUBLIC_APP_KEYS_FILE": tmp_path / "public"}
    app = {"YEARWORM_APP_KEY": secret}
    server = user.serve(env=keys)
    assert user.json("deck", "create", "own", env=app)["deck"]["app"] == "quiz"
    created = user.json("match", "create", env={"YEARWORM_APP_KEY": public})
    assert [match["match_id"] for match in user.lines("match", "list", env=app)] == [
        created["match_id"]]
    server.stop()

    error = user.refusal("deck", "create", "meant-to-be-private", env={**keys, **app})
    assert "`yearworm serve` with YEARWORM_APP_KEYS" in error["message"]
    user.run("play", "Ann", env={**keys, **app})
