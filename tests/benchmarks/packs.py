"""Times the installing of every pack from a loopback mirror, and a match's start on all of them.

    PYTHONPATH=tests/system /usr/bin/python3 tests/benchmarks/packs.py FOLDER

FOLDER is a copy of the packs' source, which docs/packs.md names.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from harness.cli import Cli
from harness.postgres import Postgres
from harness.stack import Stack
from pack_mirror import PackMirror


def main(folder: Path) -> None:
    with (tempfile.TemporaryDirectory() as scratch, PackMirror(Path(scratch)) as mirror,
          Postgres() as server, Stack(server.create_database()) as stack):
        mirror.files = {str(file.relative_to(folder)): file.read_bytes()
                        for file in folder.rglob("*.json")}
        cli = Cli(Path(scratch) / "home", stack.client_env)
        start = time.monotonic()
        packs = cli.lines("deck", "install", "--all", "--from", mirror.url)
        print(f"{len(packs)} packs, {sum(pack['songs'] for pack in packs)} songs:"
              f" installed in {time.monotonic() - start:.1f} s")
        disputed = {(song["title"], song["artist"])
                    for pack in packs for song in pack["different_years"]}
        print(f"{len(disputed)} songs have different years in different packs")
        mended, held_back = (sum(len(pack["report"][field]) for pack in packs)
                             for field in ("mended_years", "doubtful_years"))
        print(f"{mended} doubtful years were settled by other decks, and {held_back} are held back")

        songs = [song for pack in packs for song in cli.lines("deck", "export", pack["name"])]
        lists = [song for song in songs if re.search(r"[,;]", song["artist"])]
        split = sum(song["main_artist"] != song["artist"] for song in lists)
        print(f"{split} of {len(lists)} credits with a comma or a semicolon have a main artist")

        decks = [word for pack in packs for word in ("--deck", pack["name"])]
        start = time.monotonic()
        match = cli.json("match", "create", "--players", "Ann,Bo", *decks)["match_id"]
        cards = cli.json("match", "start", match)["match"]["cards_left"]
        print(f"a match on all of them, with {cards} cards left:"
              f" created and started in {time.monotonic() - start:.2f} s")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
