"""`yearworm party` with the built web app, and a party of people who use it."""

import contextlib
import io
import itertools
import json
import re
import subprocess
import types
import wave
from urllib.parse import urlsplit

import grpc
import pytest

from browser import PHONE, TV, Page, start_chromium
from harness import api
from harness.cli import Cli
from harness.programs import BIN_DIR, ROOT, environment, wait_until
from mock_music_services import MockMusicServices

__all__ = ["built_app", "chromium", "music", "page", "party_server", "start_party"]

_HOSTS = (f"device{number}.test" for number in itertools.count())


class MusicWithSound(MockMusicServices):
    """`audio` is what a preview's address answers, if not its sound."""

    audio = None

    def _decide(self, call):
        if call.service != "audio":
            return super()._decide(call)
        sound = io.BytesIO()
        with wave.open(sound, "wb") as writer:
            writer.setparams((1, 1, 8000, 0, "NONE", ""))
            writer.writeframes(bytes(range(0, 256, 16)) * 15000)
        return self.audio or (200, sound.getvalue(), ("Content-Type", "audio/wav"))


@pytest.fixture(scope="session")
def built_app():
    subprocess.run([ROOT / "scripts/build-web"], check=True,
                   env=environment({"YEARWORM_BUILD_DIR": str(BIN_DIR.parent)}))


@contextlib.contextmanager
def run_party(home, database_url, env=None):
    """A party whose built-in songs all have a preview."""
    with MusicWithSound() as music, Cli(home) as cli:
        server = cli.serve("--host", "127.0.0.1", "--database-url", database_url, command="party",
                           env={**music.env(), **(env or {})})
        songs = {song["qr_payload"]: song for song in cli.lines("deck", "export", "builtin")}
        for song in songs.values():
            music.add("deezer", song["title"], song["artist"])
        with grpc.insecure_channel(server.ready["game"][0]["address"]) as channel:
            yield types.SimpleNamespace(
                url=server.ready["web_url"], ready=server.ready, process=server, cli=cli,
                music=music, songs=songs, stub=api.game.GameServiceStub(channel))


@pytest.fixture(scope="session")
def party_server(built_app, postgres, tmp_path_factory):
    with run_party(tmp_path_factory.mktemp("home"), postgres.create_database()) as server:
        yield server


@pytest.fixture
def start_party(built_app, cleanup, database_url, tmp_path_factory):
    """A party of the test's own. Takes its environment."""
    return lambda env=None: cleanup.enter_context(
        run_party(tmp_path_factory.mktemp("home"), database_url, env))


@pytest.fixture
def music(party_server):
    yield party_server.music
    party_server.music.audio = None
    party_server.music.outages.clear()


@pytest.fixture(scope="module")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def page(chromium, party_server, tmp_path):
    """Opens a link on a new device, which has a host name of its own and so shares no storage.

    `at` is another port to go through, and `host` a name to use again. No page may have an error.
    """
    pages = []

    def open_page(device, url=party_server.url, at=None, host=None, **options):
        parts = urlsplit(url)
        place = f"{host or next(_HOSTS)}:{at or parts.port}"
        pages.append(Page(chromium, device, parts._replace(netloc=place).geturl(), tmp_path,
                          **options))
        return pages[-1]
    open_page.server = party_server
    yield open_page
    assert [fault for each in pages for fault in each.close()] == []


def is_playing(device):
    return device.script("const audio = document.querySelector('audio');"
                         "return !audio.paused && audio.currentTime > 0")


def catalogue(language):
    return json.loads((ROOT / f"web/languages/{language}.json").read_text())


class Party:
    """The host's screen, and a tester who knows the answers. With no `players`, it is a TV."""

    def __init__(self, page, mode="ORIGINAL", target=10, players="", device=None, together=False,
                 server=None, url=None, language="en", seed=5):
        self.page, self.language, self.words = page, language, catalogue(language)
        self.server = server or page.server
        self.cli, self.stub, self.songs = self.server.cli, self.server.stub, self.server.songs
        self.tv = page(device or (PHONE if players else TV), url or self.server.url,
                       language=language)
        self.tv.find(f"[name=role][value={'player' if players else 'table'}]").click()
        self.tv.find(f"[name=way][value={'together' if together else 'turns'}]").click()
        self.tv.fill("[name=mode]", str(api.game.Mode.Value(f"MODE_{mode}")))
        self.tv.fill("[name=target]", str(target))
        if players:
            self.tv.fill("[name=players]", players)
        self.tv.press(self.words["home.open"])
        self.code = self.tv.find(".code").text
        session = json.loads(self.tv.script("return localStorage['yearworm.sessions']"))[0]
        self.match_id, self.token = session["matchId"], session["accessToken"]
        origin = self.tv.script("return location.origin")
        self.join_link = f"{origin}/#join={self.view()['link_code']}"
        if seed:
            self.run("match", "update", "--seed", seed)

    def join(self, name, team="", **options):
        phone = self.page(PHONE, self.join_link, language=self.language, **options)
        phone.fill("[name=name]", name)
        if team:
            phone.fill("[name=team]", team)
        phone.press(self.words["join"])
        phone.find(".phone")
        return phone

    def seat(self, *names):
        """Players without a browser, who share one token."""
        request = api.game.JoinMatchRequest(join_code=self.code, player_names=names)
        return self.stub.JoinMatch(request).access_token

    def move(self, token, **fields):
        request = api.game.SubmitMoveRequest(match_id=self.match_id, move=fields)
        return self.stub.SubmitMove(request, metadata=api.bearer(token)).match

    def run(self, noun, verb, *arguments):
        """A command such as `match update`, or `move` and its word, as the host."""
        words = (verb, self.match_id) if noun == "match" else (self.match_id, verb)
        return self.cli.json(noun, *words, *arguments, "--token", self.token)["match"]

    def view(self):
        return self.cli.json("match", "show", self.match_id, "--token", self.token)["match"]

    def song(self):
        return self.songs[wait_until(lambda: self.view()["turn"]["qr_payload"], what="a song")]

    def await_sound(self):
        """Waits until the host's device plays the song, and lets the clock run."""
        self.tv.wait(lambda: is_playing(self.tv) and not self.view()["paused"], "sound")

    def slots(self, seat=None):
        """A right slot of a timeline, its label and, unless all are right, a wrong one's label."""
        year, view = self.song()["year"], self.view()
        cards = view["players"][view["active_seat"] if seat is None else seat]["timeline"]
        years = [card["year"] for card in cards]
        labels = [self.words["slot.before"].format(year=years[0]),
                  *(self.words["slot.between"].format_map({"from": a, "to": b})
                    for a, b in zip(years, years[1:])),
                  self.words["slot.after"].format(year=years[-1])]
        right = sum(each < year for each in years)
        wrong = labels[0] if year > years[0] else labels[-1] if year < years[-1] else None
        return right, labels[right], wrong

    def judged(self):
        """The active player's guess, once the card is face up."""
        result = wait_until(lambda: self.view()["turn"].get("result"), what="the reveal")
        guess = result["placement"].get("guess", {})
        return guess.get("title", ""), guess.get("artist", "")


def words_in(text):
    return set(re.findall(r"[^\W\d_]+", text.lower()))
