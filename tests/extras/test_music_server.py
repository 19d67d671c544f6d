"""`yearworm deck import` from a real Subsonic server, Supysonic."""

import json
import subprocess
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from deck_calls import deal_all, songs_of
from harness.apps import unique
from harness.programs import children_of, free_port
from music_files import fetch, loudness, needs_taglib, tags_of, write_files

pytestmark = needs_taglib
PASSWORD = "Öl & sea=salt"
SHORT = "sine=duration=1"


class Supysonic:
    def __init__(self, folder, spawn):
        self.music, self._folder, self._spawn = folder / "music", folder, spawn
        self.music.mkdir()
        self._port = free_port()
        self.source = f"subsonic+http://ann@127.0.0.1:{self._port}"
        (folder / "supysonic.conf").write_text(
            f"[base]\ndatabase_uri = sqlite:///{folder}/db\n[webapp]\ncache_dir = {folder}/cache\n"
            f"[daemon]\nsocket = {folder}/none\n")
        self.command("user", "add", "ann", "--password", PASSWORD)
        self.command("folder", "add", "music", self.music)

    def command(self, *words):
        subprocess.run(["supysonic-cli", *words], cwd=self._folder, check=True, capture_output=True)

    def scan(self):
        self.command("folder", "scan", "--foreground", "--force")

    def start(self):
        self.process = self._spawn(
            "/usr/bin/python3", "-c", "from supysonic.web import create_application as app; "
            f"app().run('127.0.0.1', {self._port})", cwd=self._folder, port=self._port)

    def ask(self, method, *fields):
        form = urllib.parse.urlencode([("u", "ann"), ("p", PASSWORD), ("c", "test"), ("f", "json"),
                                       *fields]).encode()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"http://127.0.0.1:{self._port}/rest/{method}.view", form) as answer:
            return json.load(answer)["subsonic-response"]


@pytest.fixture
def server(tmp_path, spawn):
    return Supysonic(tmp_path, spawn)


@pytest.fixture
def user(stack, new_cli):
    return new_cli({**stack.client_env, "YEARWORM_SUBSONIC_PASSWORD": PASSWORD})


def test_a_library_and_a_playlist_give_cards_and_a_second_run_takes_only_changes(
        server, user, stack):
    write_files({**{server.music / name: {**tags_of(n), "album": "Harbour"}
                    for n, name in enumerate(("0.mp3", "1.flac", "2.m4a", "3.ogg"))},
                 server.music / "hits.mp3": {**tags_of(4), "album": "Greatest Hits"},
                 server.music / "talk.mp3": {**tags_of(5), "genre": "Podcast"},
                 server.music / "gone.mp3": tags_of(6)})
    server.scan()
    (server.music / "gone.mp3").unlink()
    server.start()
    name = unique()
    report = user.json("deck", "import", server.source, "--name", name)
    assert (report["imported"], len(report["doubtful_years"])) == (5, 1)
    assert sorted("podcast" in each["reason"] for each in report["skipped"]) == [False, True]
    cards = deal_all(stack.deck, decks=[name])
    assert sorted(card.year for card in cards) == [1950, 1951, 1952, 1953]
    for card in cards:
        assert loudness(fetch(card.qr_payload + "/audio").body) == pytest.approx(-16, abs=1.5)

    write_files({server.music / "0.mp3": {**tags_of(0), "title": "Renamed"},
                 server.music / "7.mp3": tags_of(7)})
    server.scan()
    streams = server.process.output().count("/rest/stream")
    report = user.json("deck", "import", server.source, "--name", name)
    assert [report[count] for count in ("imported", "updated", "unchanged")] == [1, 1, 4]
    assert server.process.output().count("/rest/stream") == streams + 2

    found = server.ask("search3", ("query", "Serenade"))["searchResult3"]["song"]
    server.ask("createPlaylist", ("name", "Road trip"), *(("songId", each["id"]) for each in found
                                                          if each["year"] in (1951, 1952)))
    user.run("deck", "import", server.source, "--name", name, "--playlist", "road trip",
             "--replace")
    assert sorted(song.year for song in songs_of(stack.deck, name)) == [1951, 1952]
    assert "Road trip" in user.refusal("deck", "import", server.source, "--dry-run",
                                       "--playlist", "x", status=2)["message"]


def test_many_albums_come_in_pages_an_outage_is_resumed_and_the_password_stays_hidden(
        server, user, stack):
    write_files({server.music / "model.mp3": {"title": "Tune 000", "artist": "Band", "date": "1980",
                                              "album": "Disc 000"}}, SHORT)
    model = (server.music / "model.mp3").read_bytes()
    # Every album has a song, and most of those are the same one, which keeps the test quick.
    for n in range(1, 510):
        (server.music / f"{n}.mp3").write_bytes(model.replace(b"Disc 000", b"Disc %03d" % n)
                                                .replace(b"Tune 000", b"Tune %03d" % (n // 5)))
    server.scan()
    server.start()
    name = unique()
    run = user.start("deck", "import", server.source, "--name", name, "--json")
    seen = set()
    while not stack.query("SELECT 1 FROM deck.decks WHERE name = %s", [name]):
        assert run.process.poll() is None, run.log()
        for child in children_of(run.process.pid):
            seen |= {subprocess.run(["cat", Path(f"/proc/{child}/{part}")],
                                    capture_output=True).stdout for part in ("cmdline", "environ")}
        time.sleep(0.02)
    log = server.process.output()
    server.process.kill()
    assert run.read_json()["error"]["reason"] == "MUSIC_SERVER_FAILED"

    server.start()
    report = user.json("deck", "import", server.source, "--name", name)
    assert report["unchanged"] > 0 and report["files"] == 510
    assert len(songs_of(stack.deck, name)) == 102
    assert any(b"ffmpeg" in text for text in seen)
    dump = subprocess.check_output(["pg_dump", stack.database_url])
    for text in (*seen, dump, log.encode(), run.log().encode(), stack.deck.log().encode()):
        for form in ("sea=salt", "sea%3Dsalt", PASSWORD.encode().hex()):
            assert form.encode() not in text


def test_a_wrong_password_or_address_names_its_cause(server, user, stack):
    server.start()

    def refusal(source, status=1, **options):
        return user.refusal("deck", "import", source, "--dry-run", status=status,
                            **options)["message"]
    variable = "YEARWORM_SUBSONIC_PASSWORD"
    assert "Wrong username or password" in refusal(server.source, env={variable: "wrong"})
    assert variable in refusal(server.source, 2, env={variable: None})
    message = refusal(server.source.replace("ann@", "ann:hunter22@"), 2)
    assert variable in message and "hunter22" not in message
    assert "did not answer" in refusal(f"subsonic+http://ann@127.0.0.1:{free_port()}")
    assert "Check the address" in refusal(server.source + "/elsewhere")
