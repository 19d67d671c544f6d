"""The manual's reference tables are complete, and its backup loses nothing."""

import os
import re
import subprocess

import pytest

from harness.apps import AppMatch
from harness.postgres import program
from harness.programs import BIN_DIR, ROOT
from manual import code_blocks, run_script, section


def test_the_manual_lists_exactly_the_reasons_and_parameters_that_the_services_give():
    sources = "".join(path.read_text() for pattern in ("*.cc", "*.h")
                      for path in (ROOT / "services").rglob(pattern))
    given = {}
    for reason, rest in re.findall(r"Refusal\(\s*REASON_(\w+),(.*?)\);\s", sources, re.S):
        given.setdefault(reason, set()).update(re.findall(r'\{"(\w+)",', rest))
    rows = re.findall(r"^\| `([A-Z_]+)` .*\|([^|]*)\|$",
                      (ROOT / "docs/reference/reason.md").read_text(), re.M)
    assert len(given) > 100
    assert given == {reason: set(re.findall(r"\w+", names)) for reason, names in rows}


@pytest.mark.parametrize("program", ["yearworm-game", "yearworm-deck"])
def test_the_operations_page_lists_every_setting(program):
    usage = subprocess.check_output([BIN_DIR / program, "--help"], text=True)
    flags = set(re.findall(r"^ +(--[a-z-]+)", usage, re.M)) - {"--help", "--version"}
    secrets = set(re.findall(r"^ +(YEARWORM_[A-Z_]+)", usage, re.M))
    assert "--listen" in flags and "YEARWORM_SERVICE_TOKEN" in secrets
    page = section("operations/settings.md", "Settings")
    assert [name for name in sorted(flags | secrets) if f"`{name}`" not in page] == []


def test_the_operations_page_explains_every_alert():
    alerts = re.findall(r"alert: (\w+)", (ROOT / "deploy/monitoring/alerts.yaml").read_text())
    assert re.findall(r"^\| `(\w+)`", section("operations/monitoring.md", "Alerts"), re.M) == alerts


def test_a_backup_in_the_middle_of_a_turn_restores_all_that_came_before_it(
        start_stack, postgres, new_cli, tmp_path):
    old = start_stack()
    cli = new_cli(old.client_env)
    songs = "title,artist,year\n" + "".join(f"Song {n},Band,{1960 + n}\n" for n in range(40))
    cli.run("deck", "import", "-", "--name", "mine", stdin=songs)
    match = cli.json("match", "create", "--players", "Ann,Bo", "--deck", "mine")["match_id"]
    cli.run("match", "start", match)
    placed = cli.json("move", match, "place", 0, "--request-id", "first")
    guessed = cli.json("move", match, "guess", "--title", "Song 1")

    back_up, restore = code_blocks("operations/database.md", "Backup and restore")
    operator = {"PATH": f"{BIN_DIR}:{os.environ['PATH']}", "YEARWORM_HOME": str(tmp_path)}
    run_script(back_up, tmp_path, {**operator, "YEARWORM_DATABASE_URL": old.database_url})
    revealed = cli.json("move", match, "reveal")["match"]["turn"]["result"]
    old.close()

    new_url = postgres.create_database()
    run_script(restore, tmp_path, {**operator, "NEW_DATABASE_URL": new_url})
    cli = new_cli(start_stack(new_url).client_env, home=cli.home)
    assert cli.json("match", "show", match)["match"] == guessed["match"]
    assert cli.json("move", match, "place", 0, "--request-id", "first") == placed
    assert cli.json("move", match, "reveal")["match"]["turn"]["result"] == revealed
    assert len(cli.lines("deck", "export", "mine")) == 40
    cli.run("move", match, "next")
    assert cli.json("move", match, "finish")["match"]["finished"]


def test_a_dump_that_cleans_restores_over_the_database_that_it_came_from(start_stack):
    stack = start_stack()
    dump = subprocess.check_output([program("pg_dump"), "--clean", "--if-exists",
                                    stack.database_url])
    AppMatch(stack.game, None)
    stack.close()
    subprocess.run([program("psql"), "--single-transaction", "--set=ON_ERROR_STOP=1",
                    stack.database_url], input=dump, check=True)
    assert stack.query("SELECT count(*) FROM game.matches") == [(0,)]
    assert AppMatch(start_stack(stack.database_url).game, None).start().view.cards_left


def test_every_link_between_pages_leads_to_a_file_and_a_heading():
    def prose(page):
        return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)

    def anchors(page):
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
                for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}

    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/*/README.md")]
    links = [(page, (page.parent / path) if path else page, anchor) for page in pages
             for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))]
    assert len(links) > 100
    assert [(str(page), target.name, anchor) for page, target, anchor in links
            if not target.exists() or (anchor and anchor not in anchors(target))] == []
