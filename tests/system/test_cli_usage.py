"""Help, completion and wrong usage, none of which needs a server."""

import re
import shlex
import subprocess

import pytest

from harness.cli import Cli
from harness.programs import ROOT


@pytest.fixture
def user(tmp_path):
    return Cli(tmp_path / "home")


def help_pages(user, *command):
    page = user.run(*command, "--help").stdout
    yield command, page
    listing = page.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        yield from help_pages(user, *command, name)


def test_every_command_has_help_with_an_example_that_uses_its_own_flags(user):
    pages = dict(help_pages(user))
    assert {("play",), ("serve",), ("match", "watch"), ("deck", "import"), ("load",)} <= set(pages)
    for command, page in pages.items():
        options, _, example = page.partition("\nExample:\n")
        assert " ".join(["yearworm", *command]) in example
        if "\nCommands:\n" not in page:
            for line in example.splitlines():
                own = line.partition(" ".join(["yearworm", *command]))[2]
                assert all(flag in options for flag in re.findall(r"--[a-z-]+", own)), line


def test_the_manual_names_every_scripting_command_and_flag(user):
    manual = (ROOT / "docs/cli.md").read_text()
    for group in ("serve", "match", "move", "group", "person", "admin"):
        for command, page in help_pages(user, group):
            assert " ".join(command) in manual
            for flag in re.findall(r"^  (--(?!no-)[a-z-]+)", page, re.MULTILINE):
                assert flag in manual


def test_the_version_is_the_projects(user):
    version = re.search(r"Yearworm VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert user.run("--version").stdout == f"yearworm {version}\n"


@pytest.mark.parametrize("line, complaint", [
    ("", "Choose one of"),
    ("dance", "dance"),
    ("match", "Choose one of create"),
    ("match show", "MATCH"),
    ("match show M --at soon", "whole number"),
    ("match create --mode easy", "quick-fire"),
    ("match create --years 19x0-1999", "--years"),
    ("match create --years 1980-1990-1999", "--years"),
    ("match create --seed -1", "--seed"),
    ("match create --target 99999999999", "--target"),
    ("match create --forgive-typos --no-forgive-typos", "not both"),
    ("match create --players \udcff", "UTF-8"),
    ("match update M", "Name a setting"),
    ("match join C --name Cy --spectate", "not both"),
    ("match join C --name Cy --person a --person b", "one --person for each"),
    ("match create --players Ann,Bo --person a", "one --person for each"),
    ("match reassign M", "--person"),
    ("match revoke M Bo --access-id 2", "either"),
    ("match transfer-host M", "--access-id"),
    ("match list --group fridays --saved", "not both"),
    ("person erase ''", "empty"),
    ("play Ann --group fridays --no-group", "not both"),
    ("play Ann --join C --group fridays", "keeps the group"),
    ("move M dance", "place"),
    ("move M place", "slot"),
    ("move M place first", "slot"),
    ("move M reveal 3", "takes nothing"),
    ("move M guess", "--title"),
    ("move M place 1 --title Help", "go with guess"),
    ("move M remove", "name"),
    ("move M correct", "year"),
    ("serve --replicas 0", "--replicas"),
    ("serve --port 65536", "--port"),
    ("deck list --server 127.0.0.1:1", "--deck-server"),
])
def test_wrong_usage_exits_with_2_and_says_what_is_wrong(user, line, complaint):
    error = user.refusal(*shlex.split(line), status=2)
    assert error["reason"] == "USAGE" and complaint in error["message"]
    assert not user.home.exists()


@pytest.mark.parametrize("line", [
    "match create --players Ann", "match watch M", "move M play", "admin list",
    "--token T move --as Ann M place 1"])
def test_a_script_command_exits_with_3_and_starts_nothing_if_no_server_runs(user, line):
    assert "yearworm serve" in user.refusal(*line.split(), status=3)["message"]
    assert not user.home.exists()


@pytest.mark.parametrize("typed, offered", [
    ("m", ["match", "move"]),
    ("--json match s", ["start", "show"]),
    ("match re", ["rematch", "reassign", "revoke", "reissue-host-token", "report"]),
    ("group f", ["forget"]),
    ("person matches ID --state u", ["unfinished"]),
    ("--server localhost : 7410 mo", ["move"]),
    ("match create --mode ''", ["original", "chill", "pro", "quick-fire", "expert", "co-op"]),
    ("match create --mode = q", ["quick-fire"]),
    ("match create --target 5 --pl", ["--players"]),
    ("move --as play M re", ["reveal", "remove", "replace", "resume"]),
    ("match show --tls-ca au", ["authority.pem"]),
])
def test_bash_completes_commands_flags_and_values(user, tmp_path, typed, offered):
    (tmp_path / "authority.pem").touch()
    script = f"""{user.run("completion").stdout}
        COMP_WORDS=(yearworm {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _yearworm; echo "${{COMPREPLY[@]}}" """
    replies = subprocess.check_output(["bash", "-c", script], cwd=tmp_path, text=True)
    assert replies.split() == offered
