"""`yearworm serve` with a certificate, and behind a proxy."""

import socket
import types

import pytest

from faults.certificate import make_certificate
from harness.programs import wait_until
from raw_http import request

LIST_MATCHES = "/yearworm.game.v1.AdminService/ListMatches"
LIST_SONGS = "/yearworm.deck.v1.DeckService/ListSongs"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("public") / "home"


def test_with_a_certificate_matches_start_by_tls_and_the_homes_commands_work(new_cli, home,
                                                                             tmp_path):
    certificate, key = make_certificate(tmp_path / "tls")
    owner = new_cli(home=home)
    ready = owner.serve(env={"YEARWORM_TLS_CERT": certificate, "YEARWORM_TLS_KEY": key}).ready
    [game] = ready["game"]
    assert game["http_url"].startswith("https://") and "https://" in ready["deck"]["http_url"]
    guest = new_cli({"YEARWORM_SERVER": game["address"], "YEARWORM_TLS_CA": certificate,
                     "YEARWORM_DECK_SERVER": ready["deck"]["address"]})
    for user in (guest, owner):
        match = user.json("match", "create", "--players", "Ann")["match_id"]
        assert user.json("match", "start", match)["match"]["turn"]["number"] == 1
        assert "builtin" in user.run("deck", "list").stdout and user.json("status")["ready"]
    guest.refusal("match", "create", status=3, env={"YEARWORM_TLS_CA": None})


def test_behind_a_proxy_callers_have_limits_links_have_the_domain_and_nobody_is_the_operator(
        new_cli, home):
    owner = new_cli(home=home)
    server = owner.serve("--domain", "party.test", env={"YEARWORM_CREATES_PER_MINUTE": None})
    port = types.SimpleNamespace(**server.ready["game"][0])

    def create(address):
        return request(port, "/yearworm.game.v1.GameService/CreateMatch", x_forwarded_for=address)
    wait_until(lambda: create("203.0.113.7").status == 429, 60, "the limit")
    assert create("203.0.113.8").status == 200

    songs = "title,artist,year\n" + "".join(f"Song {n},Band,{1960 + n}\n" for n in range(40))
    owner.run("deck", "import", "-", "--name", "mine", stdin=songs)
    match = owner.json("match", "create", "--players", "Ann", "--deck", "mine")["match_id"]
    owner.run("match", "start", match)
    assert "https://party.test/clip/" in owner.run("match", "media", match, "--json").stdout

    token = server.ready["admin_token"]
    for path, body in ((LIST_MATCHES, {}), (LIST_SONGS, {"deck": "mine"})):
        assert request(port, path, body, token=token).status == 200
        assert request(port, path, body, token=token, x_forwarded_for="127.0.0.1").status >= 400


def test_a_domain_is_a_name_and_its_ports_are_not_swapped_for_others(new_cli, home):
    owner = new_cli(home=home)
    for flags in (("",), ("https://party.test",), ("party.test", "--host", "0.0.0.0")):
        assert "--domain" in owner.refusal("serve", "--domain", *flags, status=2)["message"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1] - 10
        owner.refusal("serve", "--domain", "party.test", "--port", port)


def test_a_log_that_has_grown_starts_afresh(new_cli, home):
    new_cli(home=home).serve()
    log = home / "logs/database.log"
    with log.open("a") as file:
        file.write("x" * 10**7)
    wait_until(lambda: log.stat().st_size < 10**6)
    assert (home / "logs/database.log.old").stat().st_size >= 10**7
