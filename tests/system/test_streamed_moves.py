"""Moves that travel on an open stream: the server's end, and the terminal's."""

import json
from pathlib import Path

from faults.ledger import Caller, Table, new_id
from faults.meters import moves_by_path
from faults.proxy import Proxy
from harness.http_channel import open_websocket


def open_stream(stack, table, seat):
    socket = open_websocket(stack.game.http_url)
    socket.send(json.dumps({"accessToken": table.tokens[seat], "watch": {"matchId": table.id}}))
    assert json.loads(socket.recv())["update"]["snapshot"]
    return socket


def answer_to(socket, move):
    socket.send(json.dumps({"move": {"requestId": new_id(), "move": move}}))
    while "answer" not in (message := json.loads(socket.recv())):
        pass
    return message["answer"]


def test_a_move_by_websocket_stays_on_one_thread(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games), ["Ann"], target=50).start()
    socket = open_stream(stack, table, 0)

    def wake_ups():
        return {thread.name: int((thread / "schedstat").read_text().split()[2])
                for thread in Path(f"/proc/{stack.game.pid}/task").iterdir()}

    moves, before = 1000, wake_ups()
    for move in ([{"place": {"slot": 0}}] * 98 + [{"reveal": {}}, {"next": {}}]) * (moves // 100):
        assert answer_to(socket, move)["version"]
    woken = sorted(count - before.get(thread, 0) for thread, count in wake_ups().items())
    # The others wake by the clock, a few times a second. One with a part in a move would for each.
    assert woken[-1] >= moves > woken[-2] * 2, woken


def test_a_refusal_on_a_stream_has_its_parameters_and_an_empty_message_changes_nothing(stack):
    table = Table(Caller(stack.games)).start()
    socket = open_stream(stack, table, 1)
    socket.send("{}")
    refusal = answer_to(socket, {"place": {"slot": 0}})["refusal"]
    assert (refusal["reason"], refusal["parameters"]) == (
        "NOT_YOUR_TURN", [{"name": "player", "value": "Ann"}])
    assert table.get(stack.game) == table.view


def test_the_terminal_moves_on_its_stream(start_stack, new_cli):
    stack = start_stack()
    script = "place 0\nreveal\nnext\nfinish\n"
    updates = new_cli(stack.client_env).lines("play", "Ann", stdin=script)
    assert updates[-1]["match"]["finished"]
    # A script's first move may be quicker than the stream.
    assert moves_by_path(stack.game) in ((4, 0), (3, 1))


def test_the_terminal_repeats_a_move_whose_stream_broke_and_it_counts_once(start_stack, new_cli):
    stack = start_stack()
    with Proxy(int(stack.game.address.split(":")[1])) as proxy:
        proxy.lose_answer(b"Zebra Crossing")
        cli = new_cli({**stack.client_env, "YEARWORM_SERVER": proxy.address})
        script = 'place 0\nguess --title "Zebra Crossing"\nreveal\nnext\nfinish\n'
        updates = cli.lines("play", "Ann", stdin=script)
    assert proxy.cuts == 1 and moves_by_path(stack.game)[1] >= 1
    assert [update["version"] for update in updates][-5:] == [3, 4, 5, 6, 7]
    assert updates[-1]["match"]["finished"]
