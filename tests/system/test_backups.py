"""`yearworm status`, `backup` and `restore`, and the script that rotates backups."""

import concurrent.futures
import os
import subprocess

import pytest

from faults.crowd import Crowd
from faults.ledger import Caller
from harness.cli import Cli
from harness.postgres import program, query
from harness.programs import ROOT, free_port, wait_until
from music_files import fetch, make_folder, needs_taglib

LOG = "SELECT match_id::text, version, fingerprint FROM game.log"


def files_of(home):
    return {str(path.relative_to(home)): (path.read_bytes(), int(path.stat().st_mtime))
            for pattern in ("secrets", "groups", "last-match", "matches/*/*")
            for path in home.glob(pattern)}


@pytest.fixture(scope="module")
def backup(stack, tmp_path_factory):
    file = tmp_path_factory.mktemp("backup") / "of a 'deployment'.backup"
    with Cli(file.parent / "home") as operator:
        operator.run("backup", file, "--database-url", stack.database_url)
    return file


@needs_taglib
def test_a_home_comes_back_with_its_matches_groups_clips_and_keys(new_cli, tmp_path):
    old, new, file = new_cli(), new_cli(), tmp_path / "home.backup"
    server = old.serve("--host", "127.0.0.1")
    old.run("deck", "import", make_folder(tmp_path / "music", 12), "--name", "mine")
    key = old.json("app", "create", "quiz")["public_key"]
    as_app = {"YEARWORM_APP_KEY": key}
    match = old.json("match", "create", "--players", "Ann,Bo", "--deck", "mine", "--target", 3,
                     "--group", "Tuesday\tnight", env=as_app)["match_id"]
    old.run("match", "start", match)
    view = old.json("move", match, "place", 0)["match"]
    clip = fetch(view["turn"]["qr_payload"] + "/audio").body
    os.utime(old.home / f"matches/{match}/tokens", (10**9, 10**9))

    with concurrent.futures.ThreadPoolExecutor() as threads:
        reports = list(threads.map(lambda _: old.json("backup", file), range(3)))
    assert reports[0]["file"] == str(file) and file.stat().st_mode & 0o077 == 0
    assert old.json("status")["last_backup"]["file"] == str(file)
    assert query(server.ready["database_url"], "SELECT to_regnamespace('home')") == [(None,)]
    server.stop()

    assert new.json("restore", file) == {"set_aside": []}
    assert files_of(new.home) == files_of(old.home) and "groups" in files_of(new.home)
    ready = new.serve().ready
    assert ready["admin_token"] == server.ready["admin_token"]
    assert new.json("match", "show", match)["match"] == view
    deck = ready["deck"]["http_url"].removeprefix("http://")
    assert fetch(view["turn"]["qr_payload"] + "/audio", host=deck).body == clip
    new.run("move", match, "reveal")
    new.run("match", "create", env=as_app)

    before = query(ready["database_url"], LOG), files_of(new.home)
    assert new.refusal("restore", file)["reason"] == "NOT_EMPTY"
    assert (query(ready["database_url"], LOG), files_of(new.home)) == before

    # A home may have files and no database, if it has only played on other servers.
    guest = new_cli()
    guest.home.mkdir(exist_ok=True)
    (guest.home / "groups").write_text("abc=Mine\n")
    assert guest.json("restore", file) == {"set_aside": [f"{guest.home}/groups.restored"]}
    assert (guest.home / "groups").read_text() == "abc=Mine\n"
    assert (guest.home / "groups.restored").read_bytes() == (old.home / "groups").read_bytes()


def test_a_backup_under_load_has_every_move_that_was_acknowledged_before_it(
        start_stack, postgres, new_cli, cleanup, tmp_path):
    stack, file, restored = start_stack(replicas=2), tmp_path / "busy", postgres.create_database()
    crowd = cleanup.enter_context(Crowd(Caller(stack.games), 30))
    crowd.wait_for_play(500)
    acknowledged = {(table.id, version) for table in list(crowd.tables)
                    for version, _ in list(table.acknowledged)}
    new_cli().run("backup", file, env={"YEARWORM_DATABASE_URL": stack.database_url})
    crowd.wait_for_play(50)
    crowd.finish(stack.database_url)

    new_cli().run("restore", file, "--database-url", restored)
    rows = set(query(restored, LOG))
    assert acknowledged <= {row[:2] for row in rows} and rows < set(stack.query(LOG))
    operator = new_cli(start_stack(restored).client_env)
    assert {each["match_id"] for each in operator.lines("admin", "list", "--limit", 1000)} >= {
        match for match, _ in acknowledged}


def test_a_file_that_is_cut_off_or_foreign_is_refused_and_changes_nothing(
        backup, database_url, new_cli, tmp_path):
    whole, file, user = backup.read_bytes(), tmp_path / "broken", new_cli()
    middle = len(whole) * 9 // 10
    query(database_url, "CREATE TABLE other AS SELECT 1")
    cases = [(b"", "not a backup"), (b"title,artist\n", "not a backup"),
             (subprocess.check_output([program("pg_dump"), "-Fc", database_url]), "not a backup"),
             (whole[:middle] + bytes(200) + whole[middle + 200:], "damaged"),
             *((whole[:size], "cut off") for size in (5, 300, len(whole) // 2, middle, -1))]
    for contents, cause in cases:
        file.write_bytes(contents)
        for target in ((), ("--database-url", database_url)):
            assert cause in user.refusal("restore", file, *target)["message"]
    assert "No such file" in user.refusal("restore", tmp_path / "absent")["message"]
    assert list(user.home.glob("*")) == []
    assert query(database_url, "SELECT to_regnamespace('game')") == [(None,)]


def test_a_backup_that_cannot_be_taken_says_why_and_leaves_the_old_file(
        backup, stack, database_url, new_cli, tmp_path):
    user, old, letter = new_cli(), tmp_path / "old", tmp_path / "letter"
    old.write_bytes(backup.read_bytes())
    letter.write_text("Dear Ann")
    closed = f"postgresql://ann:hunter22@127.0.0.1:{free_port()}/x"
    for file, url, cause in ((old, "", "no database"), (old, database_url, "nothing of Yearworm"),
                             (old, closed, "Cannot reach"), (old, "ann:hunter22", "not like"),
                             (letter, stack.database_url, "not a backup"),
                             (tmp_path / "no/folder", stack.database_url, "No such file")):
        message = user.refusal("backup", file, env={"YEARWORM_DATABASE_URL": url})["message"]
        assert cause in message and "hunter22" not in message
    assert "YEARWORM_DATABASE_URL" in user.refusal("backup", old, "--server", "x:1",
                                                   status=2)["message"]
    assert old.read_bytes() == backup.read_bytes() and letter.read_text() == "Dear Ann"
    assert sorted(tmp_path.iterdir()) == [letter, old]


def test_a_serve_on_another_database_has_that_one_backed_up(database_url, new_cli, tmp_path):
    user = new_cli()
    user.serve("--database-url", database_url)
    user.run("backup", tmp_path / "file")
    assert not (user.home / "database").exists()


def test_status_tells_ready_from_not_ready_from_gone(start_postgres, start_stack, new_cli):
    assert new_cli().json("status", status=3)["ready"] is False
    database = start_postgres()
    stack = start_stack(database.url, replicas=2)
    operator = new_cli(stack.client_env)

    def states(status):
        report = operator.json("status", status=status)
        return [each["state"] for each in report["game"] + report["deck"]]
    assert states(0) == ["ready"] * 3 and operator.json("status")["failing_webhooks"] == []
    stack.game.kill()
    assert states(1) == ["unreachable", "ready", "ready"]
    database.stop()
    wait_until(lambda: states(1) == ["unreachable", "not ready", "not ready"])
    assert "PostgreSQL" in operator.run("status", status=1).stdout


def test_rotation_keeps_the_newest_and_deletes_nothing_after_a_failure(stack, new_cli, tmp_path):
    user = new_cli({"YEARWORM_BACKUPS_KEPT": "3"})
    user.prefix = [str(ROOT / "deploy/k8s/production/rotate-backups"), str(tmp_path)]
    old = [f"yearworm-2020010{day}-041700.backup" for day in range(1, 6)]
    for name in (*old, "notes.txt"):
        (tmp_path / name).touch()
    user.run("backup", status=1)
    assert len(os.listdir(tmp_path)) == 6
    user.run("backup", env={"YEARWORM_DATABASE_URL": stack.database_url})
    *kept, newest = sorted(os.listdir(tmp_path))
    assert kept == ["notes.txt", *old[3:]] and (tmp_path / newest).stat().st_size > 0
