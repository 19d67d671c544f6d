"""The bot that plays and the docs' programs, run on the installed Python SDK."""

import re
import shutil
import subprocess

import pytest

import python_sdk
from app_keys import APP_KEY
from harness.programs import ROOT, wait_until
from harness.routing import listed_for
from manual import code_blocks, run_script
from silent_proxy import SilentProxy

BOT = ROOT / "examples/python/bot.py"


@pytest.fixture
def start_bot(spawn, tmp_path):
    """Takes a join code, a name and URLs, for the command of the bot's README."""
    (tmp_path / "examples/python").mkdir(parents=True)
    shutil.copy(BOT, tmp_path / "examples/python")
    [command] = code_blocks("../examples/python/README.md", "Run it")

    def start(code, name, *urls, home=python_sdk.home):
        line = command.replace("7K3M-9QXD Monty 2 http://127.0.0.1:7412",
                               " ".join([code, name, "0", *urls]))
        assert line != command
        return spawn("bash", "-c", line, cwd=tmp_path, env={"HOME": str(home())})
    return start


def streams(replica):
    return replica.metrics()["yearworm_game_streams"]


def show(cli, lobby):
    return cli.json("match", "show", lobby["match_id"])["match"]


def pointed_at(stack, program):
    return (program.replace("http://127.0.0.1:7412", stack.game.http_url)
            .replace("http://127.0.0.1:7422", stack.deck.http_url))


def an_app():
    [program] = code_blocks(python_sdk.README, "Apps, groups and people", "python")
    return program


def first_match():
    [program] = code_blocks(python_sdk.README, "A first match", "python")
    return program


def test_a_bot_of_30_lines_plays_through_a_killed_replica_and_a_silent_network(
        start_bot, start_stack, new_cli, cleanup):
    assert len(BOT.read_text().splitlines()) <= 30
    stack = start_stack(replicas=3)
    doomed, cut_off, last = stack.games
    network = cleanup.enter_context(SilentProxy(cut_off))
    cli = new_cli({"YEARWORM_SERVER": last.address})
    lobby = cli.json("match", "create", "--players", "Ann", "--target", 4)
    match = lobby["match_id"]
    bot = start_bot(lobby["join_code"], "Monty",
                    *listed_for(match, [doomed.http_url, network.url, last.http_url]))
    wait_until(lambda: streams(doomed), what="the bot to watch")
    cli.run("match", "start", match)

    doomed.kill()
    cli.run("move", match, "place", 0)
    wait_until(lambda: show(cli, lobby)["turn"]["passed_seats"], what="the bot to pass")
    assert streams(cut_off) == 1

    network.silent = True
    cli.run("move", match, "leave")
    assert bot.wait(120) == 0 and "Winners: ['Monty']" in bot.output()
    assert "Nothing came" in bot.output()
    assert show(cli, lobby)["end_reason"] == "END_REASON_TARGET_REACHED"


@pytest.mark.parametrize("mode", ["original", "quick-fire"])
def test_bots_on_the_oldest_and_the_newest_libraries_finish_a_match(mode, start_bot, stack, cli):
    lobby = cli.json("match", "create", "--mode", mode, "--target", 4)
    bots = [start_bot(lobby["join_code"], name, stack.game.http_url, home=home)
            for name, home in (("Monty", python_sdk.home), ("Brian", python_sdk.newest_home))]
    wait_until(lambda: len(show(cli, lobby)["players"]) == 2, what="the bots to join")
    cli.run("match", "start", lobby["match_id"])
    for bot in bots:
        assert bot.wait(90) == 0 and "Winners: ['" in bot.output()
    assert show(cli, lobby)["end_reason"] == "END_REASON_TARGET_REACHED"


def test_the_bot_plays_on_when_the_replica_behind_traefik_is_killed(
        start_bot, start_stack, start_traefik, new_cli):
    stack = start_stack()
    url = start_traefik(stack).http_url
    cli = new_cli(stack.client_env)
    lobby = cli.json("match", "create", "--target", 2)
    bot = start_bot(lobby["join_code"], "Monty", url)
    wait_until(lambda: streams(stack.game), what="the bot to watch")
    stack.game.kill()
    wait_until(lambda: "503" in bot.output(), what="the proxy's own answer")
    stack.game.start()
    cli.run("match", "start", lobby["match_id"])
    assert bot.wait(60) == 0 and "Winners: ['Monty']" in bot.output()

    lost = start_bot("0000-0000", "Brian", url)
    assert lost.wait(60) == 1 and "Refusal: " in lost.output()
    assert "Trying again" not in lost.output()


def test_the_readmes_programs_play_a_turn_and_make_other_calls(stack, tmp_path):
    [more] = code_blocks(python_sdk.README, "Other calls", "python")
    more += 'print("Decks:", decks.decks[0].name, *preview.player_names, len(history.updates))\n'
    program = first_match().replace("\nasyncio.run(", re.sub(r"(?m)^(?=.)", " " * 8, more)
                                    + "\nasyncio.run(")
    program = program.replace('7412"', '7412", deck="http://127.0.0.1:7422"')
    (tmp_path / "first.py").write_text(pointed_at(stack, program))
    output = run_script(f"{python_sdk.python()} first.py", tmp_path, {})
    assert re.search(r"The song is from \d{4}\nDecks: \w.* Ann Bo 6\n", output)


def test_the_readmes_app_finds_its_match_and_erases_a_person(app_stack, tmp_path):
    (tmp_path / "app.py").write_text(pointed_at(app_stack, an_app()))
    output = run_script(f"{python_sdk.python()} app.py", tmp_path, {"YEARWORM_APP_KEY": APP_KEY})
    assert output == "Ann has played 1\n"


def test_the_wheels_types_accept_the_docs_programs_and_catch_mistakes(tmp_path):
    (tmp_path / "app.py").write_text(an_app())
    (tmp_path / "first.py").write_text(first_match())
    (tmp_path / "wrong.py").write_text(
        first_match().replace("card.year", "card.yaer").replace("Reason.CHALL", "Reason.CHAL"))
    checked = subprocess.run(
        [python_sdk.newest_home() / "yearworm-env/bin/python", "-m", "mypy", "--strict",
         "app.py", "first.py", "wrong.py"], cwd=tmp_path, text=True, capture_output=True)
    assert re.findall(r"(?m)^(\S+):\d+: error", checked.stdout) == ["wrong.py"] * 2, checked.stdout
