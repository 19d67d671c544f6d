"""Times Together at two sizes and with viewers, and kills replicas in the middle of its rounds.

docs/performance.md says how to run it, and what the figures mean.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from harness.cli import Cli  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.programs import wait_until  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.stack import Stack  # noqa: E402


def usage(replica: Service) -> tuple[float, float]:
    """Its processor time in seconds, and its most memory in MiB."""
    folder = Path(f"/proc/{replica.pid}")
    nanoseconds = sum(int(each.read_text().split()[0]) for each in folder.glob("task/*/schedstat"))
    peak = (folder / "status").read_text().split("VmHWM:")[1].split()[0]
    return nanoseconds / 1e9, int(peak) / 1024


def moves(replica: Service, kind: str) -> float:
    return replica.metrics()[f'yearworm_game_moves_total{{move="{kind}"}}']


def time_rounds(stack: Stack, cli: Cli, players: int, viewers: int, beside: bool) -> Any:
    seconds_before, megabytes_before = usage(stack.game)
    crowd = cli.start("load", "--json", "--together", "--players", players, "--viewers", viewers,
                      "--seconds", 11, "--target", 50, "--connections", 248)
    other = cli.json("load", "--matches", 2, "--rate", 50, "--seconds", 12) if beside else {}
    report = crowd.read_json()
    seconds, megabytes = usage(stack.game)
    if beside:
        return {**report, "other_p99_ms": other["p99_ms"], "other_errors": other["errors"]}
    return {**report, "server_ms_a_round": round(1000 * (seconds - seconds_before)
                                                 / report["rounds"]),
            "server_mib": round(megabytes - megabytes_before, 1)}


def kill_replicas(stack: Stack, cli: Cli, kills: int) -> Any:
    crowd = cli.start("load", "--json", "--together", "--players", 1000, "--rounds", 2 * kills,
                      "--target", 50, "--seconds", 3600, "--connections", 248)
    for number in range(kills):
        victim = stack.games[number % 2]
        goal = sum(moves(each, "commit") for each in stack.games) + random.randint(200, 700)
        wait_until(lambda: sum(moves(each, "commit") for each in stack.games) >= goal)
        victim.kill()
        time.sleep(0.3)
        victim.start()
    crowd.process.wait()
    return {"kills": kills, **crowd.read_json()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=0, help="kill so many replicas instead")
    kills = parser.parse_args().kills
    with Postgres() as postgres, tempfile.TemporaryDirectory() as home:
        runs = [(100, 0, False), (1000, 0, False), (1000, 10_000, True)]
        for run in runs[:1] if kills else runs:
            with (Stack(postgres.create_database(), replicas=2 if kills else 1) as stack,
                  Cli(Path(home), stack.client_env) as cli):
                print(json.dumps(kill_replicas(stack, cli, kills) if kills
                                 else time_rounds(stack, cli, *run)), flush=True)


if __name__ == "__main__":
    main()
