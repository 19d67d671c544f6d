"""Measures what a move costs the game service in JSON, against binary Protobuf.

    python3 tests/benchmarks/json_cost.py [--runs 5]

50 matches of four players move in waves: each sends a move, and then all the answers are read. So
the service gets its moves in batches, as it does at the peak, although Python is the slower end.
YEARWORM_BIN_DIR names the programs' folder.
"""

import argparse
import contextlib
import http.client
import statistics
import sys
from pathlib import Path
from typing import Any, Callable

from google.protobuf import json_format

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))

from faults.ledger import Caller, Table, new_id  # noqa: E402
from faults.meters import thread_times  # noqa: E402
from harness.api import game  # noqa: E402
from harness.http_channel import open_websocket  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.stack import Stack  # noqa: E402

MATCHES, TURNS = 50, 40
PLAYERS = ("Ann", "Bo", "Cy", "Dee")
TURN: tuple[dict[str, Any], ...] = ({"place": {"slot": 0}}, {"reveal": {}}, {"next": {}})


def encode(message: Any, codec: str) -> bytes:
    if codec == "proto":
        return bytes(message.SerializeToString())
    return json_format.MessageToJson(message, indent=None).encode()


class OnStreams:
    """Each player has a WebSocket, and the first `viewers` take the view with each update."""

    def __init__(self, url: str, table: Table, codec: str, viewers: int) -> None:
        self.codec = codec
        self.connections = [open_websocket(url, codec) for _ in PLAYERS]
        for seat, socket in enumerate(self.connections):
            watch = {"match_id": table.id, "omit_views": seat >= viewers}
            self.send(seat, encode(
                game.PlayMatchRequest(access_token=table.tokens[seat], watch=watch), codec))
            socket.recv()

    def prepare(self, move: dict[str, Any]) -> bytes:
        request = game.PlayMatchRequest(move={"request_id": new_id(), "move": move})
        return encode(request, self.codec)

    def send(self, seat: int, message: bytes) -> None:
        self.connections[seat].send(message, opcode=1 if self.codec == "json" else 2)

    def receive(self) -> None:
        for socket in self.connections:
            socket.recv_data()


class ByPost:
    """Each move is a call, whose answer has the view. Nobody watches."""

    def __init__(self, url: str, table: Table, codec: str) -> None:
        self.table, self.codec = table, codec
        self.connections = [http.client.HTTPConnection(url.removeprefix("http://"))]

    def prepare(self, move: dict[str, Any]) -> bytes:
        return encode(self.table.move_request(**move), self.codec)

    def send(self, seat: int, message: bytes) -> None:
        self.connections[0].request("POST", "/yearworm.game.v1.GameService/SubmitMove", message, {
            "Content-Type": f"application/{self.codec}",
            "Authorization": f"Bearer {self.table.tokens[seat]}"})

    def receive(self) -> None:
        self.connections[0].getresponse().read()


def microseconds_a_move(stack: Stack, connect: Callable[..., Any], codec: str) -> float:
    tables = [Table(Caller(stack.games), PLAYERS, target=50).start() for _ in range(MATCHES)]
    clients = [connect(stack.game.http_url, table, codec) for table in tables]
    before = sum(thread_times(stack.game).values())
    for turn in range(TURNS):
        for move in TURN:
            for client, message in [(each, each.prepare(move)) for each in clients]:
                client.send(turn % len(PLAYERS), message)
            for client in clients:
                client.receive()
    used = sum(thread_times(stack.game).values()) - before
    for table, client in zip(tables, clients):
        assert table.get(stack.game).version == table.view.version + TURNS * len(TURN)
        for connection in client.connections:
            connection.close()
    return used / 1000 / (MATCHES * TURNS * len(TURN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    ways: dict[str, Callable[..., Any]] = {
        "WebSocket, one view": lambda *match: OnStreams(*match, viewers=1),
        "WebSocket, four views": lambda *match: OnStreams(*match, viewers=4), "POST": ByPost}
    report = sys.stdout
    # The services print the ends of their logs as they close.
    with contextlib.redirect_stdout(None), Postgres() as postgres, \
            Stack(postgres.create_database()) as stack:
        for name, connect in ways.items():
            pairs = [[microseconds_a_move(stack, connect, codec) for codec in ("proto", "json")]
                     for _ in range(runs)]
            binary, text = map(statistics.median, zip(*pairs))
            print(f"{name:24} binary {binary:.0f} µs, JSON {text:.0f} µs: {text / binary:.2f} ×",
                  file=report, flush=True)


if __name__ == "__main__":
    main()
