"""scripts/build and scripts/run, around a stand-in project that takes no time to compile."""

import os
import platform
import shutil
import subprocess

import pytest

from harness.programs import ROOT, environment

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(StandIn NONE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name yearworm yearworm-game yearworm-deck extra)
  add_custom_command(OUTPUT ${name}.made
    COMMAND cp ${PROJECT_SOURCE_DIR}/program bin/${name} COMMAND touch ${name}.made VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${name}.made)
endforeach()
"""


def write_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    top = tmp_path / "my checkout"
    shutil.copytree(ROOT / "scripts", top / "scripts")
    (top / "CMakeLists.txt").write_text(PROJECT)
    write_program(top / "program", 'printf "%s|" "$@"; cat')
    write_program(top / "scripts/install-packages", 'echo "installing $*"')
    (tmp_path / "bin").mkdir()
    write_program(tmp_path / "bin/sudo", 'exec "$@"')
    return top


def run(script, *arguments):
    path = f"{script.parents[2] / 'bin'}:{os.environ['PATH']}"
    return subprocess.run([script, *arguments], input="typed", capture_output=True, text=True,
                          cwd="/", env=environment({"PATH": path}), check=True)


def test_run_builds_only_the_programs_and_leaves_input_and_output_to_the_game(checkout):
    assert run(checkout / "scripts/run", "Ann Lee", "Bo").stdout == "play|Ann Lee|Bo|typed"
    assert sorted(os.listdir(checkout / "build/bin")) == [
        "yearworm", "yearworm-deck", "yearworm-game"]
    again = run(checkout / "scripts/build").stderr
    assert "no work to do" in again and "Configuring" not in again


def test_a_checkout_that_has_moved_builds_again(checkout):
    run(checkout / "scripts/build")
    moved = checkout.rename(checkout.with_name("elsewhere"))
    assert run(moved / "scripts/run").stdout == "play|typed"


@pytest.mark.skipif(platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm",
                    reason="Packages are installed only on Debian 12.")
def test_only_missing_packages_are_installed_and_they_are_named_first(checkout):
    (checkout / "scripts/packages/build.txt").write_text("bash\n\n# A note.\nnot-installed-1\n")
    (checkout / "scripts/packages/run.txt").write_text("not-installed-1\nnot-installed-2\n")
    lines = run(checkout / "scripts/build").stderr.splitlines()
    assert lines[0].endswith("packages: not-installed-1 not-installed-2")
    assert lines[2] == "installing not-installed-1 not-installed-2"
