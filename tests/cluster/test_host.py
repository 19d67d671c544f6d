"""The .deb's service on a real systemd, set up by the manual. The tests build on each other."""

import json

import pytest

from guest import Guest, await_state
from manual import code_blocks

PAGE = "operations/one-host.md"
# Caddy certifies such a name with an authority of its own.
DOMAIN = "party.localhost"
CURL = "curl -sS --cacert /tmp/authority.crt"


def as_player(host, command):
    """Runs a command by way of the proxy, as a user who has no way into the service's home."""
    return json.loads(host.run(f"sudo -u ann yearworm --server {DOMAIN}:443 --json "
                               f"--tls-ca /tmp/authority.crt {command}"))


def await_service(host):
    await_state(lambda: host.attempt("systemctl is-active yearworm caddy | uniq").stdout ==
                "active\n", "the service")
    await_state(lambda: host.attempt(
        "install -m 644 /var/lib/caddy/.local/share/caddy/pki/authorities/local/root.crt "
        f"/tmp/authority.crt; {CURL} -f https://{DOMAIN}/").returncode == 0, "HTTPS")


@pytest.fixture(scope="module")
def host():
    with Guest("host", {}) as host:
        await_state(lambda: host.attempt("systemctl is-active caddy").returncode == 0, "the guest")
        assert host.run("dpkg -i /root/yearworm.deb >&2; systemctl is-active yearworm || true") == (
            "inactive\n")
        [steps] = code_blocks(PAGE, "Start the service")
        assert "is ready" in host.run(steps.replace("party.example.com", DOMAIN))
        await_service(host)
        yield host
        print(host.attempt("journalctl -n 30 -u 'yearworm*'").stdout)


@pytest.fixture(scope="module")
def match(host):
    host.run("(echo title,artist,year; for n in {1950..1999}; do echo Song $n,Band,$n; done) |"
             "sudo -u yearworm yearworm deck import - --name mine")
    match = as_player(host, "match create --players Ann,Bo --deck mine")["match_id"]
    as_player(host, f"match start {match}")
    return match


def test_a_match_is_played_over_https_and_its_songs_have_the_domain(host, match):
    as_player(host, f"move {match} place 0")
    page = as_player(host, f"match media {match}")["qr_payload"]
    assert page.startswith(f"https://{DOMAIN}/clip/") and "<html" in host.run(f"{CURL} -f {page}")
    assert as_player(host, f"move {match} reveal")["match"]["turn"]["result"]
    assert as_player(host, f"deck list --deck-server {DOMAIN}:443")["decks"]
    assert "<html" in host.run(f"{CURL} -f https://{DOMAIN}/")
    for transport in ("grpc", "websocket"):
        report = as_player(host, "load --matches 2 --rate 10 --seconds 3 --warm-up-seconds 0 "
                                 f"--max-errors 0 --transport {transport}")
        assert report["commands"] > 0


def test_the_admin_token_opens_nothing_from_outside_and_no_secret_is_in_the_journal(host, match):
    home = "/var/lib/yearworm/.local/share/yearworm"
    secrets = dict(line.split("=") for line in host.run(f"cat {home}/secrets").split())

    def status(server, call, body):
        # Over HTTP/2, curl 7 can lose an answer that comes before it has sent the whole request.
        return host.run(f"{CURL} --http1.1 -o /dev/null -w '%{{http_code}}' --json '{body}' "
                        f"-H 'Authorization: Bearer {secrets['YEARWORM_ADMIN_TOKEN']}' "
                        f"{server}/yearworm.{call}")
    for call in (("game.v1.AdminService/ListMatches", "{}"),
                 ("deck.v1.DeckService/ListSongs", '{"deck": "mine"}')):
        assert status("http://127.0.0.1:7412", *call) == "200"
        assert status(f"https://{DOMAIN}", *call) in ("401", "403", "404")

    host.run("systemctl start yearworm-backup")
    journal = host.run("journalctl --no-pager")
    assert "The backup is in" in journal
    for secret in (*secrets.values(), host.run(f"cat {home}/database/password")):
        assert len(secret) > 16 and secret not in journal


def test_the_match_outlasts_a_reboot(host, match):
    as_player(host, f"move {match} next")
    before = as_player(host, f"move {match} place 1")["match"]["turn"]
    which_boot = "cat /proc/sys/kernel/random/boot_id"
    boot = host.run(which_boot)
    host.attempt("systemctl reboot")
    await_state(lambda: host.attempt(which_boot).stdout not in ("", boot), "the reboot")
    await_service(host)
    assert as_player(host, f"match show {match}")["match"]["turn"] == before


def test_the_timers_backup_restores(host, match):
    before = as_player(host, f"move {match} place 0")["match"]["turn"]
    host.run("date -s 'tomorrow 04:16:58'")
    await_state(lambda: host.run("ls /var/lib/yearworm/backups").count(".backup\n") == 2 and
                host.attempt("systemctl is-active yearworm-backup").stdout == "inactive\n",
                "the timer's backup")
    # Its own certificates last only hours.
    host.run("systemctl restart caddy")
    await_service(host)
    as_player(host, f"move {match} reveal")
    host.run(code_blocks(PAGE, "Backups")[0])
    assert as_player(host, f"match show {match}")["match"]["turn"] == before
    as_player(host, f"move {match} reveal")
    assert host.run("dpkg -r yearworm >&2; find /proc -maxdepth 1 -user yearworm") == ""
