"""examples/python/chat_bot, run by its page's command on the installed Python SDK."""

import re
import shutil
import signal
import subprocess

import pytest
from PIL import Image

import python_sdk
from app_keys import APP_KEY, APPS
from harness import qr
from harness.api import bearer, game
from harness.programs import BIN_DIR, ROOT, environment, read_line
from manual import code_blocks
from music_files import fetch

PAGE = "guide/chat-bot.md"
PAGES_KEY = "a-key-for-trying-this-out"
SERVE, START = code_blocks(PAGE, "Run it")
PICTURE = re.compile(r"\[\S+\] ([█▀▄ ]+)")


class Chat:
    """The bot's process. `pictures` has the lines of the QR codes that it has drawn."""

    def __init__(self, process):
        self.process = process
        self.pictures = []

    def type(self, *lines):
        self.process.stdin.write("".join(line + "\n" for line in lines).encode())

    def line(self):
        while True:
            line = read_line(self.process.stdout)
            assert line.endswith("\n"), "The bot says no more."
            if not (drawn := PICTURE.fullmatch(line[:-1])):
                return line[:-1]
            self.pictures.append(drawn[1])

    def answers(self, *lines):
        """Types the lines, and returns all that the bot says to them."""
        self.type(*lines, "end tester: help")
        return list(iter(lambda: re.sub(r"^\[end\] Say.*", "", self.line()), ""))

    def scan(self):
        rows = [[255 * (each in light) for each in line]
                for line in self.pictures for light in ("█▀", "█▄")]
        picture = Image.new("L", (len(rows[0]), len(rows)))
        picture.putdata([pixel for row in rows for pixel in row])
        return qr.scan(picture.resize((picture.width * 4, picture.height * 4), Image.NEAREST))


@pytest.fixture
def folder(tmp_path):
    """The bot's working folder, with its source and nothing else."""
    shutil.copytree(ROOT / "examples/python/chat_bot", tmp_path / "bot/examples/python/chat_bot",
                    ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "bot"


@pytest.fixture
def start_bot(folder, cleanup):
    def start(game_url, deck_url, key=APP_KEY):
        process = cleanup.enter_context(subprocess.Popen(
            ["bash", "-c", "exec env " + START.replace(PAGES_KEY, key)], cwd=folder, bufsize=0,
            env=environment({"HOME": python_sdk.home(), "PYTHONDONTWRITEBYTECODE": "1",
                             "YEARWORM_GAME_URL": game_url, "YEARWORM_DECK_URL": deck_url}),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        cleanup.callback(process.kill)
        return Chat(process)
    return start


@pytest.fixture
def chat(start_bot, app_stack):
    """A bot that has said all it has to say of other tests' matches."""
    bot = start_bot(app_stack.game.http_url, app_stack.deck.http_url)
    bot.answers()
    bot.pictures.clear()
    return bot


def view_of(stack, community):
    stub, key = stack.game.stub, bearer(APP_KEY)
    newest = stub.FindMatches(game.FindMatchesRequest(group=community), metadata=key).matches[0]
    return stub.GetMatch(game.GetMatchRequest(match_id=newest.match_id), metadata=key).match


def test_the_pages_commands_hold_its_conversation(start_bot, new_cli):
    setting, program, command = SERVE.split()
    assert (BIN_DIR / program).exists() and command == "serve"
    ready = new_cli().serve(env=dict([setting.split("=")])).ready
    chat = start_bot(ready["game"][0]["http_url"], ready["deck"]["http_url"], PAGES_KEY)
    [conversation] = code_blocks(PAGE, "Play", "text")
    for line in conversation.splitlines():
        if not line.startswith("["):
            chat.type(line)
            continue
        # The shuffle decides the songs, and whether Ann is right.
        varying = r"\d{4}|(So What|Birdland) by [\w ]+|Ann(?= gets)|(?<=placed )1"
        pattern = re.escape(re.sub(varying, "%", line)).replace("%", ".+")
        assert re.fullmatch(pattern, chat.line())
    chat.process.stdin.close()
    assert chat.process.wait(30) == 0


def test_the_bot_is_killed_in_the_middle_of_two_matches_and_finishes_both(
        start_bot, start_stack, folder):
    stack = start_stack(env=APPS)
    files = set(folder.rglob("*"))
    chat = start_bot(stack.game.http_url, stack.deck.http_url)
    players = {"jazz": ["Ann", "Bo"], "rock": ["Cy", "Ann"]}
    for community, (first, second) in players.items():
        songs = ";".join(f"{community} {n},Band {n},{1950 + n}" for n in range(20))
        chat.answers(f"{community} {first}: playlist {songs}", f"{community} {first}: new",
                     f"{community} {second}: join", f"{community} {first}: start")
    assert chat.answers("jazz Ann: place 0") == [
        "[jazz] Ann picks slot 0. Others may `challenge` or `pass`."]
    chat.process.kill()
    assert chat.process.wait() == -signal.SIGKILL

    chat = start_bot(stack.game.http_url, stack.deck.http_url)
    jazz, rock = sorted(chat.answers())
    assert jazz.startswith("[jazz] Ann picks slot 0.") and rock.startswith("[rock] Cy, where does")
    said = []
    while running := [each for each in players if not view_of(stack, each).finished]:
        for community in running:
            view = view_of(stack, community)
            active, other = (f"{community} {players[community][seat]}:"
                             for seat in (view.active_seat, 1 - view.active_seat))
            # The song's page leads to a search for its title, whose number gives its year.
            search = fetch(view.turn.qr_payload + "/search").headers["location"]
            year = 1950 + int(re.search(rf"{community}(?:%20|\+)(\d+)", search)[1])
            slot = sum(card.year < year for card in view.players[view.active_seat].timeline)
            placing = [] if view.turn.HasField("slot") else [f"{active} place {slot}"]
            said += chat.answers(*placing, f"{other} pass", f"{active} reveal", f"{active} next")
            assert view_of(stack, community).version > view.version, said

    assert not [line for line in said if "Sorry" in line]
    for community, names in players.items():
        view = view_of(stack, community)
        assert view.end_reason == game.END_REASON_TARGET_REACHED
        winners = [names[seat] for seat in view.winner_seats]
        assert f"[{community}] Won by {' and '.join(winners)}." in said
        assert {line.split(", placed")[0] for line in chat.answers(f"{community} Di: top")} == {
            f"[{community}] {name}: won {int(name in winners)} of 1" for name in names}
    assert set(folder.rglob("*")) == files


def test_a_user_plays_on_another_device_and_the_chat_hears_of_it(chat, app_stack, new_cli):
    chat.answers("folk Di: new", "folk Ed: join", "folk Di: start")
    assert chat.scan() == view_of(app_stack, "folk").turn.qr_payload
    [whisper] = chat.answers("folk Di: device")
    match, token = re.fullmatch(r"\[to Di\] Match (\S+), token (\S+)", whisper).groups()
    cli = new_cli({"YEARWORM_SERVER": app_stack.game.address})
    assert "HOST_ONLY" in str(cli.refusal("move", match, "replace", "--token", token))
    cli.run("move", match, "place", 1, "--token", token)
    assert chat.line().startswith("[folk] Di picks slot 1.")
    assert chat.answers("folk Di: finish")[-1] == "[folk] Won by Di and Ed."


def test_a_skip_a_guess_a_challenge_and_an_accepted_name_are_announced(chat):
    chat.answers("ska Jo: new", "ska Kit: join", "ska Jo: start")
    said = chat.answers("ska Jo: skip", "ska Jo: guess Not its title / Nobody", "ska Jo: place 0",
                        "ska Kit: challenge 1", "ska Jo: reveal", "ska Kit: accept")
    expected = ["That was .+", "Jo, where does it go.+", "Jo's guess is in.", "Jo picks slot 0.+",
                "Kit challenges.", *[".+ gets the card."] * 2, "Jo earns a token."]
    assert re.fullmatch("\n".join(rf"\[ska\] {each}" for each in expected), "\n".join(said)), said


def test_a_forgotten_user_leaves_every_match_and_every_leaderboard(chat, app_stack):
    one_card = ("soul Gus: new", "soul Fay: join", "soul Gus: start", "soul Gus: place 0",
                "soul Fay: pass", "soul Gus: reveal")
    chat.answers(*one_card, "soul Fay: finish", *one_card, "funk Gus: new", "funk Fay: join")
    said = chat.answers("funk Fay: forget me")
    assert {"[soul] Fay leaves.", "[funk] Fay leaves."} <= set(said)
    assert any(line.startswith("[to Fay] Your name") for line in said)
    later = chat.answers("soul Gus: finish", "soul Gus: top", "funk Gus: show")
    assert any(re.fullmatch(r"\[soul\] Gus: won 2 of 2, placed \d of 2 right.", line)
               for line in later), later
    assert "Fay" not in str([later, view_of(app_stack, "soul"), view_of(app_stack, "funk")])


def test_mistakes_get_an_answer_and_outsiders_cannot_move(chat, app_stack):
    for line, answer in [("pop Hal: join", "There is no match"),
                         ("pop Hal: top", "Nobody has finished"),
                         ("pop Hal: playlist nothing", "Sorry, Hal."),
                         ("hello", "Type a community"),
                         ("pop Hal: new", "Hal joins"),
                         ("pop Ivy: new", "under way"),
                         ("pop Hal: join", "Sorry, Hal."),
                         ("pop Ivy: start", "not in this match"),
                         ("pop Ivy: finish", "not in this match"),
                         ("pop \x1b[2J: join", "Sorry, ?[2J.")]:
        assert answer in chat.answers(line)[-1], line
    assert chat.answers("pop Hal: new songs please", "pop Hal: place 99999999999", "") == []
    assert [player.name for player in view_of(app_stack, "pop").players] == ["Hal"]


def test_a_wrong_key_stops_the_bot_with_advice(start_bot, app_stack):
    chat = start_bot(app_stack.game.http_url, app_stack.deck.http_url, "not-one-of-the-keys")
    assert "cannot list its matches" in chat.line() and "YEARWORM_APP_KEY" in chat.line()
    assert chat.process.wait(30) == 1


def test_a_community_of_more_than_twenty_plays_together(chat):
    chat.answers("crowd P0: new together", *(f"crowd P{n}: join" for n in range(1, 22)))
    assert chat.answers("crowd P0: start")[0].startswith("[crowd] Round 1.")
    assert re.search(r"\(0\) \d{4} \(1\)", *chat.answers("crowd P21: mine"))
    assert not chat.answers("crowd P21: place 0", "crowd P21: commit", "crowd P20: place 1")
    assert re.search(r"\. [12] of 2 get the card\. 1\. P2[01] ", *chat.answers("crowd P3: reveal"))
    assert "The match is over" in chat.answers("crowd P3: finish")[0]
