"""The web app, served by its documented command, and a party of people who use it."""

import io
import json
import subprocess
import wave

import pytest

from browser import PHONE, TV, Page, start_chromium
from harness.programs import free_port
from mock_music_services import MockMusicServices
from npm_package import copy_sources

__all__ = ["app", "open_page"]


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """The example beside the SDK and the protos, and nothing else of the project."""
    top = copy_sources(tmp_path_factory.mktemp("web"), "examples/web")
    subprocess.run(["npm", "ci"], cwd=top / "examples/web", check=True)
    return top / "examples/web"


def urls_of(stack):
    return {"YEARWORM_GAME_URL": ",".join(replica.http_url for replica in stack.games),
            "YEARWORM_DECK_URL": stack.deck.http_url}


@pytest.fixture
def open_page(app, spawn, cleanup, tmp_path):
    """Starts the app by its documented command, and returns a way to open pages on it."""
    def start(env):
        port = free_port()
        server = spawn(app / "run", port=port, env={
            "YEARWORM_WEB_HOST": "127.0.0.1", "YEARWORM_WEB_PORT": port,
            "VITE_LAN_HOST": "party.test", "__VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS": "party.test",
            **env})
        driver = cleanup.enter_context(start_chromium())

        def page(device, url=f"http://localhost:{port}/"):
            return Page(driver, device, url, tmp_path)
        page.server = server
        return page
    return start


class Party:
    """The host's screen, and a tester who knows the answers. With no `players`, it is a TV."""

    def __init__(self, page, cli, mode, target, players="", device=TV):
        self.page = page
        self.cli = cli
        self.songs = {song["qr_payload"]: song for song in cli.lines("deck", "export", "builtin")}
        self.tv = page(device)
        self.tv.picture("tv-home")
        self.tv.fill("[name=mode]", str(mode))
        self.tv.fill("[name=target]", str(target))
        self.tv.fill("[name=players]", players)
        self.tv.press("Open a")
        self.join_link = self.tv.scan("empty-lobby")
        self.code = self.tv.find(".code").text
        session = json.loads(self.tv.script("return localStorage['yearworm.sessions']"))[0]
        self.match_id, self.token = session["matchId"], session["accessToken"]

    def join(self, name, team=""):
        phone = self.page(PHONE, self.join_link)
        assert phone.script("return crypto.randomUUID") is None
        phone.fill("[name=name]", name)
        phone.fill("[name=team]", team)
        phone.picture("phone-join")
        phone.press("Join")
        phone.find("h1", "You're in" if name else "Scan to join")
        return phone

    def run(self, noun, verb, *arguments):
        """A command such as `match update`, or `move` and its word, as the host."""
        words = (verb, self.match_id) if noun == "match" else (self.match_id, verb)
        return self.cli.json(noun, *words, *arguments, "--token", self.token)["match"]

    def view(self):
        return self.cli.json("match", "show", self.match_id, "--token", self.token)["match"]

    def song(self):
        return self.songs[self.view()["turn"]["qr_payload"]]

    def slots(self):
        """A right slot of the active timeline and, unless all are right, a wrong one."""
        view, year = self.view(), self.song()["year"]
        years = [card["year"] for card in view["players"][view["active_seat"]]["timeline"]]
        labels = [f"{years[0]} or earlier", *(f"{a} to {b}" for a, b in zip(years, years[1:])),
                  f"{years[-1]} or later"]
        right = sum(each < year for each in years)
        wrong = labels[0] if year > years[0] else labels[-1] if year < years[-1] else None
        return right, labels[right], wrong


class MusicWithSound(MockMusicServices):
    refuses_audio = False

    def _decide(self, call):
        if call.service != "audio":
            return super()._decide(call)
        if self.refuses_audio:
            return 403, b""
        sound = io.BytesIO()
        with wave.open(sound, "wb") as writer:
            writer.setparams((1, 1, 8000, 0, "NONE", ""))
            writer.writeframes(bytes(range(0, 256, 16)) * 15000)
        return 200, sound.getvalue(), ("Content-Type", "audio/wav")
