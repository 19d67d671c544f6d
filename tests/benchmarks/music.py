"""Imports a folder of generated music files, with Ctrl-C halfway, and then once more.

    PYTHONPATH=tests/system /usr/bin/python3 tests/benchmarks/music.py FILES

It prints the times, and the most memory that the importing program had, without ffmpeg's.
"""

import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

from harness.cli import Cli
from harness.postgres import Postgres
from harness.programs import environment
from harness.stack import Stack
from music_files import EXTENSIONS, tags_of, write_files

ODD_NAMES = ["-i {}", "it's \"{}\"", "曲 {}", "%d;$HOME {}", "line\nbreak {}"]
BATCH = 100


def make_files(folder: Path, count: int) -> None:
    """Of each 50 files, one has no tags, one is damaged, and five have odd names."""
    for first in range(0, count, BATCH):
        files = {}
        for number in range(first, min(first + BATCH, count)):
            name = (ODD_NAMES[number % 50] if number % 50 < 5 else "{}").format(number)
            path = folder / str(first) / (name + EXTENSIONS[number % len(EXTENSIONS)])
            files[path] = {} if number % 50 == 10 else tags_of(number)
        write_files(files)
        for path in list(files)[20::50]:
            path.write_bytes(b"not audio" * 100)


def run_import(cli: Cli, folder: Path, what: str, should_stop: Callable[[], bool]) -> None:
    start, peaks = time.monotonic(), []
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [cli.program, "deck", "import", folder, "--name", "mine", "--json"],
            env=environment(cli.env), stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peaks += re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            if should_stop():
                process.send_signal(signal.SIGINT)
            time.sleep(0.2)
        output.seek(0)
        report = json.loads(output.read() or "{}")
    counts = {name: len(value) if isinstance(value, list) else value
              for name, value in report.items() if value}
    early, last = (int(peaks[index]) / 1024 for index in (len(peaks) // 10, -1))
    print(f"{what}: {time.monotonic() - start:.1f} s; {early:.1f} MiB after a tenth of that, and"
          f" {last:.1f} MiB at most; {counts}")


def main(count: int) -> None:
    with (tempfile.TemporaryDirectory() as scratch, Postgres() as server,
          Stack(server.create_database()) as stack):
        folder = Path(scratch) / "music"
        make_files(folder, count)
        cli = Cli(Path(scratch) / "home", stack.client_env)
        run_import(cli, folder, "until Ctrl-C",
                   lambda: stack.query("SELECT count(*) FROM deck.clips")[0][0] > count // 2)
        run_import(cli, folder, "going on", lambda: False)
        run_import(cli, folder, "once more", lambda: False)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(int(sys.argv[1]))
