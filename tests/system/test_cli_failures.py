"""What the command line does with refusals, bad input and servers that fail."""

import uuid

import pytest

from faults.ledger import Caller, Table, use_up_wrong_codes
from faults.meters import joins
from harness.programs import free_port
from harness.script_match import ScriptMatch, import_deck

pytestmark = pytest.mark.usefixtures("known_deck")


@pytest.mark.parametrize("case, status, code, reason", [
    ("illegal move", 1, "FAILED_PRECONDITION", "NOT_PLACED"),
    ("unknown match", 1, "NOT_FOUND", "MATCH_NOT_FOUND"),
    ("bad token", 1, "UNAUTHENTICATED", "BAD_TOKEN"),
    ("token with a line break", 1, "UNAUTHENTICATED", "BAD_TOKEN"),
    ("unreachable server", 3, "UNAVAILABLE", "SERVER_UNREACHABLE"),
])
def test_a_failure_is_one_sentence_and_an_exit_status_and_changes_nothing(cli, case, status, code,
                                                                          reason):
    match = ScriptMatch(cli, "Ann,Bo")
    before = match.view
    words = {"illegal move": [match.id, "reveal"],
             "unknown match": [uuid.uuid4(), "skip", "--token", match.token],
             "bad token": [match.id, "skip", "--token", "not-a-token"],
             "token with a line break": [match.id, "skip", "--token", "a\nbé"],
             "unreachable server": [match.id, "skip", "--server", f"127.0.0.1:{free_port()}"]}[case]
    error = cli.refusal("move", *words, status=status)
    assert error == {"code": code, "reason": reason, "message": error["message"]}
    plain = cli.run("move", *words, status=status)
    assert (plain.stdout, plain.stderr) == ("", f"yearworm: {error['message']}\n")
    assert error["message"].endswith(".")
    assert match.show() == before


@pytest.mark.parametrize("match_id", [uuid.uuid4(), "../../secrets", "x" * 5000, ""])
def test_a_match_without_a_saved_token_is_refused(cli, match_id):
    assert cli.refusal("match", "show", match_id)["reason"] in ("MATCH_NOT_FOUND", "BAD_TOKEN")


def test_a_stranger_is_told_how_to_get_a_token(cli, new_cli, stack):
    match = ScriptMatch(cli, "Ann")
    assert "--token" in new_cli(stack.client_env).refusal("match", "show", match.id)["message"]


def test_a_home_that_cannot_be_written_still_gets_its_token_printed(new_cli, stack, tmp_path):
    (tmp_path / "file").touch()
    cli = new_cli(stack.client_env, home=tmp_path / "file" / "home")
    done = cli.run("match", "create", "--players", "Ann")
    assert "Access token:" in done.stdout and "Keep the access token" in done.stderr


def test_escape_codes_in_a_guess_or_an_argument_never_reach_the_terminal(cli):
    match = ScriptMatch(cli, "Ann")
    nasty = "\x1b[2J\u009b\u202e"
    printed = [cli.run("move", match.id, *words, status=None) for words in (
        ["guess", "--title", "x" + nasty], ["place", 0], ["reveal"], ["remove", nasty], [nasty],
        ["next", "--as", nasty, "--json"])]
    printed.append(cli.run("match", "history", match.id))
    for done in printed:
        assert not set("\x1b\u009b\u202e") & set(done.stdout + done.stderr)
    assert r"\x1b[2J\u009b\u202e" in printed[3].stderr


def test_an_app_key_comes_from_the_environment(start_stack, new_cli):
    key = "key-of-the-party-app"
    cli = new_cli(start_stack(env={"YEARWORM_APP_KEYS": f"party:{key}"}).client_env)
    assert cli.refusal("match", "create")["reason"] == "BAD_APP_KEY"
    cli.run("match", "create", env={"YEARWORM_APP_KEY": key})
    assert [match["app"] for match in cli.lines("admin", "list")] == ["party"]


@pytest.mark.parametrize("fault", ["kill", "freeze", "stop"])
def test_moves_and_a_watch_fail_over_without_a_gap_or_a_repeat(start_stack, new_cli, fault):
    stack = start_stack(replicas=2)
    cli = new_cli(stack.client_env)
    import_deck(cli)
    match = ScriptMatch(cli, "Ann,Bo")
    watch = cli.start("match", "watch", match.id, "--json")
    versions = [watch.read_json()["version"]]
    [in_use] = [replica for replica in stack.games if replica.metrics()["yearworm_game_streams"]]
    getattr(in_use, fault)()
    match.move("skip")
    match.move("finish")
    versions += [watch.read_json()["version"] for _ in range(2)]
    assert watch.process.wait(30) == 0
    assert versions == [2, 3, 4] and match.tokens == [1, 2]
    assert watch.process.stdout.read() == b""


def test_a_watch_waits_for_its_only_server_to_come_back(start_stack, new_cli):
    stack = start_stack()
    cli = new_cli(stack.client_env)
    match_id = cli.json("match", "create", "--players", "Ann")["match_id"]
    watch = cli.start("match", "watch", match_id, "--json")
    assert watch.read_json()["version"] == 1
    stack.game.kill()
    stack.game.start()
    cli.run("match", "start", match_id)
    assert watch.read_json()["version"] == 2
    assert "reconnecting" in watch.log()


def test_a_rate_limit_is_waited_out_where_it_was_met_and_a_full_replica_is_left(
        start_stack, new_cli):
    stack = start_stack(replicas=2,
                        game_flags=["--failed-joins-per-minute", 10, "--max-streams", 1])
    first, second = stack.games
    # The first replica has not seen this code, so it takes it for one more guess.
    code = Table(Caller([second]), ["Ann"]).code
    cli = new_cli({**stack.client_env, "YEARWORM_SERVER": f"{first.address},{second.address}"})
    use_up_wrong_codes(first)
    joined = cli.json("match", "join", code, "--name", "Cy")
    assert joins(first)["RESOURCE_EXHAUSTED"] >= 2 and not joins(second)
    for _ in range(2):
        assert cli.start("match", "watch", joined["match_id"], "--json").read_json()["snapshot"]
