"""Runs tests/game/match_log_test.cc on a real PostgreSQL."""

import subprocess

from harness.programs import BIN_DIR, assert_no_sanitizer_report, environment


def test_postgres_keeps_the_contract_that_the_simulators_log_imitates(start_postgres):
    program = BIN_DIR.parent / "tests/bin/match_log_test"
    done = subprocess.run([program, "--gtest_filter=*/postgres:Connection.*"],
                          env=environment({"YEARWORM_TEST_DATABASE_URL": start_postgres().url}),
                          capture_output=True, text=True, timeout=300)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]
    assert "/postgres (" in done.stdout
