"""Times the calls around a match, through each transport and each SDK.

    python3 tests/benchmarks/calls.py [--rounds 30] [--only WORD]

Each figure is a median in milliseconds, on idle services. It is taken with 2 and with 20 players,
first with the database beside the services, and then behind a relay that adds 2 ms to each round
trip. For a transport, it leaves out the client's encoding, and a resume lasts until a new stream
has brought ten missed updates. For an SDK, it lasts until a reopened session has its first update.
YEARWORM_BIN_DIR names the programs' folder.
"""

import argparse
import asyncio
import collections
import contextlib
import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator

from google.protobuf import json_format

sys.path[:0] = [str(Path(__file__).resolve().parent.parent / part) for part in ("system", "extras")]

import python_sdk  # noqa: E402
from faults.ledger import new_id  # noqa: E402
from faults.proxy import distant  # noqa: E402
from harness.api import bearer, game  # noqa: E402
from harness.http_channel import open_websocket  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.stack import Stack  # noqa: E402
from npm_package import copy_sources, npm  # noqa: E402

CALLS = ("create", "join", "start", "read", "resume")
MISSED_UPDATES = 10
ROUND_TRIP_SECONDS = 0.002
SERVICE = "/yearworm.game.v1.GameService/"
TYPESCRIPT = """
import { Yearworm } from "@yearworm/client";
const [game, players, rounds] = JSON.parse(process.argv[1]);
const client = new Yearworm({ game });
const times = {};
async function timed(name, call) {
  const began = performance.now();
  const result = await call();
  (times[name] ??= []).push(performance.now() - began);
  return result;
}
for (let round = 0; round < rounds; round++) {
  const host = await timed("create", () => client.createMatch({ playerNames: ["Host"] }));
  for (let seat = 1; seat < players; seat++) {
    await timed("join", () => client.joinMatch(host.view.joinCode, [`Guest ${seat}`]));
  }
  await timed("start", () => host.start());
  const again = await timed("read", () => client.openMatch(host.credentials));
  const updates = again.updates();
  await timed("resume", () => updates.next());
  await updates.return();
}
console.log(JSON.stringify(times));
"""


class Times(collections.defaultdict[str, list[float]]):
    """The milliseconds that each call took, by its name."""

    def __init__(self) -> None:
        super().__init__(list)

    @contextlib.contextmanager
    def of(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self[name].append(1000 * (time.perf_counter() - began))


class Transport:
    """gRPC, or with a codec HTTP, where a WebSocket resumes."""

    def __init__(self, service: Service, codec: str) -> None:
        self.service, self.codec, self.times = service, codec, Times()
        self.http = http.client.HTTPConnection(service.http_url.removeprefix("http://"))

    def encode(self, message: Any) -> bytes:
        if self.codec == "json":
            return json_format.MessageToJson(message).encode()
        return bytes(message.SerializeToString())

    def call(self, name: str, method: str, token: str = "", **fields: Any) -> Any:
        request = self.encode(getattr(game, f"{method}Request")(**fields))
        with self.times.of(name):
            if self.codec:
                self.http.request("POST", SERVICE + method, request, {
                    "Content-Type": f"application/{self.codec}", **dict(bearer(token))})
                answer = self.http.getresponse().read()
            else:
                answer = self.service.channel.unary_unary(SERVICE + method)(
                    request, metadata=bearer(token))
        response = getattr(game, f"{method}Response")
        if self.codec == "json":
            return json_format.Parse(answer, response())
        return response.FromString(answer)

    def resume(self, token: str, **watch: Any) -> None:
        request = self.encode(game.PlayMatchRequest(access_token=token, watch=watch))
        with self.times.of("resume"):
            if self.codec:
                stream = open_websocket(self.service.http_url, self.codec)
                stream.send(request, opcode=1 if self.codec == "json" else 2)
            else:
                stream = self.service.channel.unary_stream(SERVICE + "PlayMatch")(request)
            for _ in range(MISSED_UPDATES):
                stream.recv_data() if self.codec else next(stream)
        stream.close() if self.codec else stream.cancel()

    def play(self, players: int, rounds: int) -> Times:
        for _ in range(rounds):
            host = self.call("create", "CreateMatch", request_id=new_id(), player_names=["Host"])
            token, match_id = host.access_token, host.match_id
            for seat in range(1, players):
                self.call("join", "JoinMatch", request_id=new_id(), join_code=host.join_code,
                          player_names=[f"Guest {seat}"])
            view = self.call("start", "StartMatch", token, match_id=match_id,
                             request_id=new_id()).match
            for move in range(MISSED_UPDATES):
                self.call("move", "SubmitMove", token, match_id=match_id,
                          move={"place": {"slot": move % 2}})
            self.call("read", "GetMatch", token, match_id=match_id)
            self.resume(token, match_id=match_id, after_version=view.version)
        return self.times


async def with_python(url: str, players: int, rounds: int) -> Times:
    times = Times()
    async with python_sdk.load().Yearworm(url) as client:
        for _ in range(rounds):
            with times.of("create"):
                host = await client.create_match("Host")
            for seat in range(1, players):
                with times.of("join"):
                    await client.join_match(host.view.join_code, f"Guest {seat}")
            with times.of("start"):
                await host.start()
            with times.of("read"):
                again = await client.open_match(host.credentials)
            updates = again.updates()
            with times.of("resume"):
                await anext(updates)
            await updates.aclose()
    return times


def with_typescript(sdk: Path, url: str, players: int, rounds: int) -> Any:
    if not (sdk / "dist").exists():
        npm(sdk, "ci", "--silent")
        npm(sdk, "run", "--silent", "build")
    return json.loads(subprocess.check_output(
        ["node", "--input-type=module", "-e", TYPESCRIPT,
         json.dumps([url, players, rounds])], cwd=sdk))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--only", default="", help="only the clients whose name has this")
    options, report = parser.parse_args(), sys.stdout
    with contextlib.redirect_stdout(None), contextlib.ExitStack() as cleanup:
        postgres = cleanup.enter_context(Postgres())
        near = postgres.create_database()
        far = cleanup.enter_context(distant(postgres.create_database(), ROUND_TRIP_SECONDS))
        sdk = copy_sources(Path(cleanup.enter_context(tempfile.TemporaryDirectory())))
        clients: dict[str, Callable[..., Any]] = {
            "gRPC": lambda at, *size: Transport(at, "").play(*size),
            "HTTP, binary": lambda at, *size: Transport(at, "proto").play(*size),
            "HTTP, JSON": lambda at, *size: Transport(at, "json").play(*size),
            "Python SDK": lambda at, *size: asyncio.run(with_python(at.http_url, *size)),
            "TypeScript SDK": lambda at, *size: with_typescript(sdk / "sdk/typescript",
                                                                at.http_url, *size)}
        print("| database | client |", " | ".join(CALLS), "|", file=report)
        for place, url in (("beside", near), ("2 ms away", far)):
            with Stack(url) as stack:
                for name in (each for each in clients if options.only in each):
                    sizes = [clients[name](stack.game, count, options.rounds) for count in (2, 20)]
                    cells = (" / ".join(f"{statistics.median(times[call]):.1f}" for times in sizes)
                             for call in CALLS)
                    print(f"| {place} | {name} |", " | ".join(cells), "|", file=report, flush=True)


if __name__ == "__main__":
    main()
