"""A home whose database was made by another version of PostgreSQL."""

import os
from pathlib import Path

import pytest

from harness.programs import BIN_DIR
from manual import code_blocks, run_script


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def user(new_cli):
    """One whose home has a deck of their own."""
    cli = new_cli()
    cli.run("deck", "import", "-", "--name", "mine", stdin="title,artist,year\nHello,Ann,1984\n")
    return cli


def test_the_version_that_made_the_database_is_chosen_over_a_newer_one(user, tmp_path):
    for name in ("postgres", "initdb"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'postgres (PostgreSQL) 39.1'\n")
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    assert "mine" in user.run("deck", "list", env={"PATH": path}).stdout


def test_without_that_version_the_database_is_left_alone_and_the_message_says_what_to_do(user):
    (user.home / "database/data/PG_VERSION").write_text("12\n")
    before = files_in(user.home / "database")
    for command in (("deck", "list"), ("serve", "--port", 0)):
        message = user.refusal(*command)["message"]
        assert "postgresql-12" in message and "A newer PostgreSQL" in message
    assert files_in(user.home / "database") == before


def test_the_manuals_steps_carry_a_home_over_to_a_new_database(user, tmp_path):
    [steps] = code_blocks("cli.md", "A newer PostgreSQL")
    path = f"{BIN_DIR}:{os.environ['PATH']}"
    run_script(steps, tmp_path, {**user.env, "PATH": path})
    assert Path(f"{user.home}-old/database/data").is_dir()
    assert "mine" in user.run("deck", "list").stdout
