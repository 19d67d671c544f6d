"""`yearworm party`: its one port, and who may do what there. A few files stand in for the app."""

import gzip
import http.client
import json
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import api, qr
from harness.cli import Cli
from harness.programs import free_port
from pack_mirror import PackMirror, song
from play_terminal import Terminal

GAME, DECK = "/yearworm.game.v1.", "/yearworm.deck.v1.DeckService/"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    (folder / "index.html").write_text("<title>A party</title>")
    (folder / "app.js").write_text("play();")
    (folder / "app.js.gz").write_bytes(gzip.compress(b"play();"))
    (folder / "notes.key").write_text("Not for guests.")
    return {"YEARWORM_WEB_FOLDER": str(folder)}


@pytest.fixture(scope="module")
def party(app, tmp_path_factory):
    with PackMirror(tmp_path_factory.mktemp("packs")) as mirror:
        mirror.add("tunes.json", [song(f"Tune {n}", 1970 + n) for n in range(30)])
        with Cli(tmp_path_factory.mktemp("home"), {**app, **mirror.env}) as cli:
            server = cli.serve("--host", "127.0.0.1", command="party")
            server.cli = cli
            yield server


def fetch(party, path, body=None, token=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(party.ready["web_url"]).netloc, timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if token:
        headers["authorization"] = f"Bearer {token}"
    connection.request("GET" if body is None else "POST", path, body,
                       {"content-type": "application/json", **headers})
    with connection.getresponse() as response:
        response.body = response.read()
    connection.close()
    return response


def test_the_line_is_that_of_serve_with_the_apps_addresses(party):
    assert set(party.ready) == {"game", "deck", "database_url", "admin_token", "web_url",
                                "host_url"}
    assert party.ready["host_url"].startswith(party.ready["web_url"] + "/#host=")
    assert party.cli.json("match", "create", "--players", "Ann")["join_code"]


def test_pages_come_compressed_with_a_security_policy_and_only_when_they_have_changed(party):
    page = fetch(party, "/")
    assert (page.body, page.headers["content-type"]) == (b"<title>A party</title>",
                                                         "text/html; charset=utf-8")
    policy = page.headers["content-security-policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy
    assert fetch(party, "/", if_none_match=page.headers["etag"]).status == 304
    assert gzip.decompress(fetch(party, "/app.js", accept_encoding="gzip").body) == b"play();"
    assert fetch(party, "/app.js").body == b"play();"
    assert fetch(party, "/app.js", "{}").status == 405
    for path in ("/notes.key", "/../secrets", "/%2e%2e/secrets", "//etc/passwd", "/metrics"):
        assert fetch(party, path).status == 404
    assert json.loads(fetch(party, "/settings.json").body) == {
        "appKey": "", "hasLibrary": True, "webUrl": party.ready["web_url"]}


def test_the_port_has_both_services_and_no_operators_call_even_with_the_admin_token(party):
    admin = party.ready["admin_token"]
    created = json.loads(fetch(party, GAME + "GameService/CreateMatch", "{}").body)
    assert b"builtin" in fetch(party, DECK + "ListDecks", "{}").body
    assert b"<svg" in json.loads(fetch(party, DECK + "RenderQr", '{"payload": "x"}').body)[
        "svg"].encode()
    assert fetch(party, DECK + "GetDeck", '{"deck": "none"}').status == 404
    assert fetch(party, DECK + "ListDecks", '{"ofApps": true}', admin).status == 403
    assert fetch(party, DECK + "ListDecks", "{}", origin="http://elsewhere.test").status == 403
    assert b"REQUEST_TOO_LARGE" in fetch(party, DECK + "RenderQr", " " * 20_000).body

    match = json.dumps({"matchId": created.get("matchId") or created["match_id"]})
    assert fetch(party, GAME + "GameService/GetMatch", match, admin).status == 401
    services = (api.game.DESCRIPTOR.pool.FindServiceByName(name) for name in (
        "yearworm.game.v1.AdminService", "yearworm.deck.v1.DeckService"))
    for service in services:
        for name in set(service.methods_by_name) - {"ListDecks", "GetDeck", "RenderQr"}:
            assert fetch(party, f"/{service.full_name}/{name}", "{}", admin).status == 404, name


def test_only_the_hosts_key_adds_songs(party):
    key = party.ready["host_url"].partition("=")[2]
    playlist = api.deck.ImportDeckRequest(deck="mine", file=b"title,artist,year\nOne,Band,1980\n")
    requests = [("packs", ""), ("install", "tunes"), ("import", playlist.SerializeToString())]

    def decks():
        listed = json.loads(fetch(party, DECK + "ListDecks", "{}").body)
        return {deck["name"] for deck in listed["decks"]}

    for token in (None, "a-guess", party.ready["admin_token"]):
        assert {fetch(party, f"/library/{name}", body, token).status
                for name, body in requests} == {401}
    assert decks() == {"builtin"}
    assert {fetch(party, f"/library/{name}", body, key).status for name, body in requests} == {200}
    assert decks() == {"builtin", "tunes", "mine"}
    for name, body, reason in (("install", "../x", "PACK_NOT_FOUND"), ("import", "?", "UNREADABLE"),
                               ("import", playlist.SerializeToString(), "DECK_EXISTS")):
        assert reason in json.loads(fetch(party, f"/library/{name}", body, key).body)["reason"]


def listening_beyond_loopback(pids):
    sockets = {link.readlink().name for pid in pids for link in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in ("tcp", "tcp6")
            for line in Path(f"/proc/net/{table}").read_text().splitlines()[1:]]
    return {int(row[1][-4:], 16) for row in rows if row[3] == "0A"
            and f"socket:[{row[9]}]" in sockets and "0100007F:" not in row[1]}


def test_by_default_one_port_is_open_to_the_network_and_the_hosts_link_stays_the_same(
        app, new_cli):
    cli, keys = new_cli(app), set()
    for _ in range(2):
        server = cli.serve(command="party")
        pids = [server.process.pid, server.ready["deck"]["pid"], server.ready["game"][0]["pid"]]
        assert listening_beyond_loopback(pids) == {urlsplit(server.ready["web_url"]).port}
        keys.add(server.ready["host_url"].partition("#")[2])
        assert server.stop() == 0
    assert len(keys) == 1


def test_a_terminal_gets_the_address_and_its_code_after_a_word_about_the_first_start(app, new_cli):
    port = free_port()
    with Terminal(new_cli(app), "--host", "127.0.0.1", "--port", port, command="party",
                  rows=30) as terminal:
        terminal.see("Setting up the database")
        terminal.see("Stop with Ctrl-C", timeout=90)
        assert qr.scan(terminal.picture()) == f"http://127.0.0.1:{port}"
        terminal.tty.send("\x03")
        terminal.wait_until(lambda: terminal.process.poll() == 0)


def test_a_missing_app_and_a_taken_port_are_named(app, new_cli, tmp_path):
    done = new_cli({"YEARWORM_WEB_FOLDER": str(tmp_path)}).refusal("party")
    assert "scripts/party" in done["message"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = new_cli(app).refusal("party", "--host", "127.0.0.1", "--port", port)
    assert f"port {port}" in done["message"]


def test_a_deck_service_that_is_down_is_worth_a_retry(app, start_service, database_url):
    game = start_service("game", database_url,
                         ["--deck-http-url", f"http://localhost:{free_port()}"], app)
    game.ready = {"web_url": game.http_url}
    answer = fetch(game, DECK + "ListDecks", "{}")
    assert answer.status == 503 and b"DECK_UNAVAILABLE" in answer.body
