"""Measures the figures of docs/performance.md that concern capacity.

    python3 tests/benchmarks/capacity.py peak | steady | replicas | many | restart
        [--peer COMMAND]... [--beside FOLDER]

Each run has new services and a PostgreSQL of its own, with the settings of `yearworm serve`, and
with its write-ahead log's files made beforehand. Runs alternate, and the last lines give the
medians. YEARWORM_BIN_DIR names the programs' folder.
"""

import argparse
import contextlib
import functools
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Iterator

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))

from harness.postgres import Postgres  # noqa: E402
from harness.programs import BIN_DIR, children_of, environment  # noqa: E402
from harness.stack import Stack  # noqa: E402

Figures = dict[str, float]
LOG_FILES = 48
LATENCIES = ("commands_per_second", "p50_ms", "p99_ms")
# Of the matches that were being played at the given time: how many have had no row since, their
# rows until then, and the median and the longest wait for the next.
FIRST_MOVES_AFTER = """
  SELECT count(*) - count(wait), avg(rows), percentile_cont(0.5) WITHIN GROUP (ORDER BY wait),
    max(wait)
  FROM (
    SELECT count(*) FILTER (WHERE commit_time < to_timestamp(%(at)s)) AS rows,
      extract(epoch FROM min(commit_time) FILTER (WHERE commit_time > to_timestamp(%(at)s)))
        - %(at)s AS wait
    FROM game.log JOIN game.matches USING (match_id)
    WHERE create_time < to_timestamp(%(at)s - 5) AND coalesce(end_time > to_timestamp(%(at)s), true)
    GROUP BY match_id) waits"""


def start_postgres(services: contextlib.ExitStack) -> Postgres:
    postgres = services.enter_context(Postgres({
        "shared_buffers": "256MB", "min_wal_size": "1GB", "max_wal_size": "2GB", "jit": "off"}))
    # A server in use reuses the 16 MB files of its write-ahead log. A new one has to make each, and
    # all commits wait meanwhile.
    for _ in range(LOG_FILES):
        postgres.query("SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()")
    postgres.query("CHECKPOINT")
    return postgres


class Run:
    """`yearworm load` on new services. Constructed when its matches have been set up."""

    def __init__(self, services: contextlib.ExitStack, replicas: int, flags: str,
                 game_flags: str) -> None:
        self.postgres = start_postgres(services)
        self.stack = services.enter_context(
            Stack(self.postgres.create_database(), replicas, game_flags.split()))
        urls = ",".join(replica.http_url for replica in self.stack.games)
        start = time.monotonic()
        self.load = services.enter_context(subprocess.Popen(
            [str(BIN_DIR / "yearworm"), "load", "--json", "--http-server", urls, *flags.split()],
            env=environment(self.stack.client_env), text=True, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE))
        services.callback(self.load.kill)
        for line in self.load.stderr or ():
            if line.startswith("Set up") and line.split()[2] == line.split()[4]:
                break
        self.set_up_seconds = time.monotonic() - start

    def report(self) -> Figures:
        output, log = self.load.communicate()
        assert self.load.returncode == 0, output + log
        report = json.loads(output)
        return {name: report[name] for name in (*LATENCIES, "errors")}

    def cpu_per_move(self, seconds: float) -> Figures:
        """Microseconds of processor time, over the next `seconds`."""
        database = self.postgres.process.pid
        parts = {"game_us": [replica.pid for replica in self.stack.games],
                 "postgres_us": [database, *children_of(database)], "driver_us": [self.load.pid]}

        def sample() -> tuple[float, dict[tuple[str, Path], int]]:
            moves = sum(count for replica in self.stack.games
                        for name, count in replica.metrics().items() if "moves_total" in name)
            used = {}
            for part, pids in parts.items():
                for path in (each for pid in pids for each in Path(f"/proc/{pid}").glob("task/*")):
                    with contextlib.suppress(OSError):
                        used[part, path] = int((path / "schedstat").read_text().split()[0])
            return moves, used

        moves_before, before = sample()
        time.sleep(seconds)
        moves_after, after = sample()
        return {part: sum(used - before.get(key, 0) for key, used in after.items()
                          if key[0] == part) / 1000 / (moves_after - moves_before)
                for part in parts}


@contextlib.contextmanager
def run(flags: str, replicas: int = 1, game_flags: str = "") -> Iterator[Run]:
    # The services print the ends of their logs as they close.
    with contextlib.redirect_stdout(None), contextlib.ExitStack() as services:
        yield Run(services, replicas, flags, game_flags)


def cost(flags: str, replicas: int = 1) -> Callable[[], Figures]:
    def measure() -> Figures:
        with run(f"{flags} --warm-up-seconds 3 --seconds 10", replicas) as load:
            time.sleep(3)
            return load.cpu_per_move(9) | load.report()
    return measure


def peer(command: str) -> Figures:
    with contextlib.ExitStack() as services:
        url = start_postgres(services).create_database()
        output = subprocess.check_output(command, shell=True,
                                         env=environment({"DATABASE_URL": url}))
    return {name: value for name, value in json.loads(output.splitlines()[-1]).items()
            if not isinstance(value, str)}


def other_build(folder: str, what: str) -> Figures:
    output = subprocess.check_output([sys.executable, __file__, what, "--runs", "1"], text=True,
                                     env=environment({"YEARWORM_BIN_DIR": folder}))
    words = output.splitlines()[-1].split(": ")[-1].split()
    return dict(zip(words[::2], map(float, words[1::2])))


def many() -> Figures:
    with run("--matches 50000 --connections 64 --rate 5000 --seconds 20",
             game_flags="--max-matches 100000 --max-streams 400000") as load:
        time.sleep(1)
        figures = load.cpu_per_move(18)
        megabytes = load.stack.game.metrics()["process_resident_memory_bytes"] / 1e6
        return figures | load.report() | {"set_up_s": load.set_up_seconds, "game_mb": megabytes}


def restart() -> Figures:
    with run("--matches 2000 --connections 64 --target 50 --from-version 300 --rate 1000 "
             "--seconds 600") as load:
        time.sleep(5)
        load.stack.game.kill()
        killed = time.time()
        load.stack.game.start()
        waiting = True
        while waiting:
            time.sleep(10)
            [(waiting, rows, half, last)] = load.stack.query(FIRST_MOVES_AFTER, {"at": killed})
            assert time.time() < killed + 60, f"{waiting} matches have not played again."
        return {"rows_each": float(rows), "half_play_after_s": half, "all_after_s": float(last)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("peak", "steady", "replicas", "many", "restart"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peer", action="append", default=[],
                        help="a command that measures another server, and prints JSON. It finds a "
                             "new database in DATABASE_URL")
    parser.add_argument("--beside", help="the programs of another build, for steady or many")
    options = parser.parse_args()
    fourfold = "--matches 400 --rate 2000 --connections 200"
    suites: dict[str, dict[str, Callable[[], Figures]]] = {
        "peak": {"WebSocket": cost("--matches 50 --closed-loop --transport websocket"),
                 "gRPC": cost("--matches 50 --closed-loop")},
        "steady": {"1,000 a second": cost("--matches 200 --rate 1000 --connections 200")},
        "replicas": {"1 replica": cost("--matches 100 --rate 500 --connections 200"),
                     "4, by match": cost(f"{fourfold} --routing match", 4),
                     "4, at random": cost(fourfold, 4)},
        "many": {"50,000 matches": many}, "restart": {"restart": restart}}
    cases = suites[options.what]
    for command in options.peer:
        cases[command] = functools.partial(peer, command)
    if options.beside:
        cases[options.beside] = functools.partial(other_build, options.beside, options.what)

    def show(name: str, figures: Figures) -> None:
        print(f"{name:24}:", *(f"{key} {value:.1f} " for key, value in figures.items()), flush=True)

    results: dict[str, list[Figures]] = {name: [] for name in cases}
    for _ in range(options.runs):
        for name, measure in cases.items():
            results[name].append(measure())
            show(name, results[name][-1])
    for name, runs in results.items():
        show(f"median: {name}", {key: statistics.median(each[key] for each in runs)
                                 for key in runs[0]})


if __name__ == "__main__":
    main()
