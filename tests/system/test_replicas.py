"""Routing by match, and what replicas tell each other."""

import base64
import select

import psycopg2
import pytest

from harness.programs import wait_until


def rows_heard(stack):
    return sum(replica.metrics()["yearworm_game_rows_heard_total"] for replica in stack.games)


def listen(stack, cleanup, channel):
    connection = psycopg2.connect(stack.database_url)
    cleanup.callback(connection.close)
    connection.autocommit = True
    connection.cursor().execute(f"LISTEN {channel}")

    def payloads():
        select.select([connection], [], [], 0.05)
        connection.poll()
        return [notice.payload for notice in connection.notifies]
    return payloads


@pytest.mark.parametrize("transport", ["grpc", "websocket"])
def test_replicas_hear_of_moves_only_if_a_matchs_players_are_spread_over_them(
        transport, start_stack, new_cli):
    stack = start_stack(replicas=3)

    def heard_a_move(routing):
        before = rows_heard(stack)
        report = new_cli(stack.client_env).json(
            "load", "--matches", 6, "--rate", 200, "--seconds", 1, "--warm-up-seconds", 0,
            "--max-errors", 0, "--routing", routing, "--transport", transport,
            "--http-server", ",".join(replica.http_url for replica in stack.games))
        return (rows_heard(stack) - before) / report["commands"]

    assert heard_a_move("match") < 0.5 < heard_a_move("random")


def test_the_command_line_takes_all_calls_of_a_match_to_one_replica(start_stack, new_cli):
    stack = start_stack(replicas=2)
    cli = new_cli(stack.client_env)

    def starts():
        return [sum(count for name, count in replica.metrics().items()
                    if name.startswith("yearworm_rpc_calls_total")
                    and ('"StartMatch"' in name or '"SubmitMove"' in name))
                for replica in stack.games]

    def play():
        before = starts()
        match_id = cli.json("match", "create", "--players", "Ann")["match_id"]
        cli.run("match", "start", match_id)
        cli.run("move", match_id, "finish")
        assert sorted(new - old for old, new in zip(before, starts())) == [0, 2]
        return all(starts())
    wait_until(play, what="a match on each replica")


def test_another_database_user_can_neither_read_nor_forge_a_row(start_stack, new_cli, cleanup):
    stack = start_stack(replicas=2)
    greetings = listen(stack, cleanup, "yearworm_game")
    wait_until(lambda: len(set(greetings())) == 2, what="both replicas to greet")
    channels = [f"yearworm_game_{replica}" for replica in set(greetings())]
    overheard = [listen(stack, cleanup, channel) for channel in channels]
    cli = new_cli({"YEARWORM_SERVER": stack.game.address})
    lobby = cli.json("match", "create", "--players", "Ann")
    watch = cli.start("match", "watch", lobby["match_id"], "--json",
                      "--server", stack.games[1].address, "--token", lobby["access_token"])
    version = watch.read_json()["version"]
    seals = []
    while not seals:
        version += 1
        cli.run("match", "join", lobby["join_code"], "--name", f"Secretive {version}")
        assert watch.read_json()["version"] == version
        seals = [word.partition("=")[2] for payloads in overheard for payload in payloads()
                 for word in payload.split() if word.partition("=")[2]]
    assert b"Secretive" not in base64.urlsafe_b64decode(seals[0] + "==")

    for channel in channels:
        stack.query("SELECT pg_notify(%s, %s)",
                    (channel, f"r1 {lobby['match_id']}:{version + 1}={seals[0]}"))
    cli.run("match", "join", lobby["join_code"], "--name", "Real")
    update = watch.read_json()
    assert update["version"] == version + 1 and "Real" in str(update["events"])
