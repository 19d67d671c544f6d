"""`yearworm load`: what it counts and reports. How fast the server is, is not tested here."""

import re
import time

import pytest

from harness.programs import wait_until

SMALL = ("--matches", 4, "--players", 3, "--target", 3, "--warm-up-seconds", 0)


def http_ports(stack):
    return "--http-server", ",".join(replica.http_url for replica in stack.games)


def moves_made(stack):
    return sum(value for replica in stack.games for name, value in replica.metrics().items()
               if name.startswith("yearworm_game_moves_total"))


@pytest.mark.parametrize("transport", [(), ("--unary", "--all-views"),
                                       ("--transport", "websocket")])
def test_bots_play_whole_matches_over_two_replicas_and_leave_none_unfinished(
        start_stack, new_cli, transport):
    stack = start_stack(replicas=2)
    report = new_cli(stack.client_env).json("load", *SMALL, "--seconds", 4, "--closed-loop",
                                            *transport, *http_ports(stack))
    assert report["errors"] == report["lost_updates"] == 0
    assert 0 < report["commands"] <= moves_made(stack)
    assert report["commands_per_second"] == pytest.approx(report["commands"] / 4, abs=0.1)
    assert 0 < report["p50_ms"] <= report["p99_ms"]
    [(finished,)] = stack.query("SELECT count(*) FROM game.matches WHERE end_time IS NOT NULL")
    assert 0 < report["matches_finished"] <= finished
    # Only a match that was still being set up at the end can be left.
    [(left,)] = stack.query("SELECT count(*) FROM game.matches WHERE end_time IS NULL")
    assert left <= 4


def test_thousands_of_streams_get_every_update_and_are_closed_again(start_stack, new_cli):
    # More than the event loop's own completion queue takes.
    stack = start_stack(game_flags=["--creates-per-minute", 0])
    report = new_cli(stack.client_env).json("load", "--matches", 250, "--players", 20, "--seconds",
                                            2, "--connections", 8, "--closed-loop")
    assert report["commands"] > 0 and report["errors"] == report["lost_updates"] == 0
    wait_until(lambda: stack.game.metrics()["yearworm_game_streams"] == 0, 30, "streams to close")
    assert stack.game.stop() == 0


def test_a_frozen_server_cannot_hide_from_a_fixed_rate(start_stack, new_cli):
    stack = start_stack()
    load = new_cli(stack.client_env).start("load", "--json", "--matches", 2, "--seconds", 5,
                                           "--warm-up-seconds", 0, "--rate", 20,
                                           "--max-p99-ms", 1000)
    while "Set up 2" not in load.log():
        assert load.process.poll() is None, load.log()
        time.sleep(0.05)
    stack.game.freeze()
    time.sleep(2)
    stack.game.thaw()
    report = load.read_json()
    # Only two moves were under way, but forty came due, and each counts its wait.
    assert report["p90_ms"] > 1000
    assert report["commands"] + report["unsent_commands"] <= 101
    assert load.process.wait(60) == 1
    assert "Missed: --max-p99-ms" in load.log()


def test_an_update_that_is_still_on_its_way_at_the_end_is_an_error_and_is_not_lost(start_stack,
                                                                                   new_cli):
    stack = start_stack(replicas=2)
    load = new_cli(stack.client_env).start("load", "--json", *SMALL, "--seconds", 2, "--rate", 20,
                                           "--max-errors", 0)
    wait_until(lambda: "Set up 4" in load.log(), what="the matches")
    stack.game.freeze()
    report = load.read_json()
    stack.game.thaw()
    assert report["errors_by_reason"]["NO_UPDATE"] > 0 and report["lost_updates"] == 0
    assert load.process.wait(60) == 1


def test_refusals_are_counted_by_reason(start_stack, new_cli):
    stack = start_stack(game_flags=["--max-pending-commands", 2])
    report = new_cli(stack.client_env).json("load", "--matches", 6, "--players", 1, "--seconds", 1,
                                            "--closed-loop", "--max-errors", 0, status=1)
    assert report["errors_by_reason"] == {"OVERLOADED": report["errors"]}
    assert report["commands"] > 0 and report["lost_updates"] == 0


def test_a_refused_move_stays_due_until_it_is_done_or_given_up(start_stack, new_cli):
    stack = start_stack(game_flags=["--max-pending-commands", 2])
    report = new_cli(stack.client_env).json("load", "--matches", 6, "--players", 1, "--seconds", 2,
                                            "--warm-up-seconds", 0, "--rate", 20_000)
    assert report["errors"] > 0 and report["retries"] > 0
    # Each match may have had one move under way at the end.
    assert 40_000 - 6 <= report["commands"] + report["unsent_commands"] <= 40_001


def test_a_run_that_cannot_begin_says_why(cli, start_stack, new_cli):
    assert cli.refusal("load", "--closed-loop", "--deck", "nowhere")["reason"] == "DECK_NOT_FOUND"
    assert "--rate" in cli.refusal("load", "--matches", 1, status=2)["message"]
    stack = start_stack()
    stack.game.stop()
    refusal = new_cli(stack.client_env).refusal("load", "--closed-loop", "--matches", 1, status=3)
    assert refusal["reason"] == "SERVER_UNREACHABLE"


def test_websockets_say_what_they_need(cli):
    over_websocket = ("load", "--closed-loop", "--transport", "websocket")
    assert "--http-server" in cli.refusal(*over_websocket, "--matches", 1)["message"]
    assert "--unary" in cli.refusal(*over_websocket, "--unary", status=2)["message"]


def test_matches_end_one_by_one_and_the_report_plots_the_run(start_stack, new_cli, tmp_path):
    stack = start_stack()
    cli, page = new_cli(stack.client_env), tmp_path / "report.html"
    assert "--report" in cli.refusal("load", "--closed-loop", "--report", tmp_path)["message"]
    report = cli.json("load", "--matches", 100, "--players", 1, "--rate", 1000, "--seconds", 2,
                      "--warm-up-seconds", 0, "--report", page)
    # No match can be won in its 20 moves.
    assert 0 < report["matches_finished"] < 60
    html = page.read_text()
    assert f"{report['commands']} in all" in html and not re.search("src=|href=|<script", html)
    [done, _refused, *latencies] = re.findall(r'points="(.*)"', html)
    assert len(done.split()) == 20 and len(latencies) == 3 and all(latencies)


def test_matches_can_be_played_to_a_version_before_the_run(start_stack, new_cli):
    stack = start_stack()
    report = new_cli(stack.client_env).json("load", "--matches", 2, "--from-version", 40, "--rate",
                                            1, "--seconds", 1, "--warm-up-seconds", 0)
    assert report["commands"] <= 2
    assert stack.query("SELECT count(*) FROM game.log WHERE version = 40") == [(2,)]


@pytest.mark.parametrize("flag", ["--max-matches", "--max-streams"])
def test_a_run_that_meets_a_limit_of_the_server_names_it(start_stack, new_cli, flag):
    cli = new_cli(start_stack(game_flags=[flag, 8]).client_env)
    error = cli.refusal("load", "--matches", 20, "--seconds", 1, "--closed-loop")
    assert "of 20 matches could be set up" in error["message"] and flag in error["message"]


@pytest.mark.parametrize("transport", [(), ("--transport", "websocket")])
def test_a_crowd_and_its_viewers_get_every_reveal(start_stack, new_cli, transport):
    stack = start_stack(replicas=2)
    report = new_cli(stack.client_env).json("load", "--together", "--players", 40, "--viewers",
                                            500, "--seconds", 1, *transport, *http_ports(stack))
    assert report["errors"] == report["lost_updates"] == 0
    assert report["commands"] == 80 * report["rounds"]
    assert report["commands"] == moves_made(stack) - 2 * report["rounds"] - 1
    assert report["reveal_p99_ms"] > 0 and report["bytes_per_player_round"] > 0


def test_a_replica_that_dies_in_the_middle_of_a_round_loses_no_answer(start_stack, new_cli):
    stack = start_stack(replicas=2)
    load = new_cli(stack.client_env).start("load", "--json", "--together", "--players", 200,
                                           "--seconds", 1)
    wait_until(lambda: moves_made(stack) > 50, what="the first answers")
    stack.game.kill()
    report = load.read_json()
    assert report["retries"] > 0 and report["errors"] == report["lost_updates"] == 0
