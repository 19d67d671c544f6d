"""scripts/check_includes.py, on small trees that break one rule each."""

import subprocess
import sys

import pytest

from harness.programs import ROOT


def check(top, files):
    for name, header in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f'#include "{header}"\n')
    return subprocess.run([sys.executable, ROOT / "scripts/check_includes.py", top], text=True,
                          capture_output=True)


@pytest.mark.parametrize("name, header", [
    ("services/game/match/a.cc", "grpcpp/grpcpp.h"),
    ("services/game/match/a.cc", "services/game/app/calls.h"),
    ("services/game/app/a.cc", "thread"),
    ("services/game/app/a.cc", "absl/time/clock.h"),
    ("services/game/app/a.cc", "yearworm/game/v1/game_service.grpc.pb.h"),
    ("services/common/server/a.cc", "services/game/rules/rules.h"),
    ("services/game/postgres/a.cc", "services/game/match/live_match.h"),
    ("services/deck/app/a.cc", "grpcpp/grpcpp.h"),
    ("client/a.cc", "services/common/log.h")])
def test_a_forbidden_include_is_named(tmp_path, name, header):
    done = check(tmp_path, {name: header})
    assert done.returncode == 1 and name in done.stdout and header in done.stdout


def test_a_library_is_found_behind_an_allowed_header(tmp_path):
    files = {"services/game/match/a.cc": "services/common/b.h", "services/common/b.h": "string"}
    assert check(tmp_path, files).returncode == 0
    done = check(tmp_path, {**files, "services/common/b.h": "libpq-fe.h"})
    assert done.returncode == 1 and "services/common/b.h includes libpq-fe.h" in done.stdout
