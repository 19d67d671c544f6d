"""Imports a generated library, and then imports it once more.

    PYTHONPATH=tests/system /usr/bin/python3 tests/benchmarks/music.py FILES [SECONDS_OF_EACH]

It prints the times, and the most memory that the importing program had, without ffmpeg's.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.cli import Cli
from harness.postgres import Postgres
from harness.programs import environment
from harness.stack import Stack
from music_files import EXTENSIONS, old_tag, tags_of, write_files

ODD_NAMES = ["-i {}", "it's \"{}\"", "曲 {}", "%d;$HOME {}", "line\nbreak {}"]
# What some of each hundred files have in their tags.
ODD_TAGS = {
    10: {"title": "", "artist": ""}, 11: {"title": "Track 01"}, 12: {"genre": "Podcast"},
    13: {"artist": "Various Artists"}, 14: {"artist": "Mira Holt/Otto Brand"},
    16: {"artist": "Mira Holt & Otto Brand", "ARTISTS": "Mira Holt;Otto Brand"},
    21: {"RELEASETYPE": "compilation", "ORIGINALDATE": "1950"},
    24: {"artist": "Mira Holt - Topic", "purl": "https://www.youtube.com/watch?v=a"},
    26: {"title": "The Same Song", "artist": "Mira Holt"}}
ALBUM = 100


def make_files(folder: Path, count: int, seconds: int) -> None:
    """Each album also has a damaged file, two with old tags, a CUE sheet and a Mac's litter."""
    models = [folder.parent / f"model{extension}" for extension in EXTENSIONS]
    write_files({model: {} for model in models}, f"anoisesrc=color=pink:duration={seconds}")
    for first in range(0, count, ALBUM):
        album = folder / str(first)
        album.mkdir(parents=True)
        command = ["ffmpeg", "-v", "error", *(word for model in models for word in ("-i", model))]
        for number in range(first, first + ALBUM - 3):
            place, kind = number % ALBUM, number % len(models)
            name = (ODD_NAMES[place] if place < len(ODD_NAMES) else "{}").format(number)
            for tag, value in {**tags_of(number), **ODD_TAGS.get(place, {})}.items():
                command += ["-metadata", f"{tag}={value}"]
            command += ["-map", str(kind), "-c", "copy", f"file:{album}/{name}{EXTENSIONS[kind]}"]
        subprocess.run(command, check=True)
        (album / "damaged.mp3").write_bytes(b"not audio" * 100)
        for encoding, title in (("cp1251", "Ночной паром"), ("cp1252", "Café")):
            tag = old_tag(encoding, {"TIT2": f"{title} {first}", "TPE1": "Mira", "TYER": "1991"})
            (album / f"{encoding}.mp3").write_bytes(tag + models[0].read_bytes())
        (album / "._damaged.mp3").write_bytes(bytes(4096))
        (album / "a.cue").write_text(f'FILE "{first + 31}.flac" WAVE\nTRACK 01 A\nTRACK 02 A\n')


def run_import(cli: Cli, stack: Stack, folder: Path, what: str) -> None:
    start, peaks, playable = time.monotonic(), [], 0.0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [cli.program, "deck", "import", folder, "--name", "mine", "--json"],
            env=environment(cli.env), stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peaks += re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            if not playable and stack.query("SELECT count(*) FROM deck.clips")[0][0] >= 60:
                playable = time.monotonic() - start
            time.sleep(0.2)
        output.seek(0)
        report = json.loads(output.read())
    seconds = time.monotonic() - start
    counts = {name: len(value) if isinstance(value, list) else value
              for name, value in report.items() if value}
    early, last = (int(peaks[index]) / 1024 for index in (len(peaks) // 10, -1))
    print(f"{what}: {seconds:.1f} s, {1000 * seconds / report['files']:.2f} ms a file, 60 songs "
          f"after {playable:.1f} s; {early:.1f} MiB after a tenth of the time, and {last:.1f} MiB "
          f"at most; {counts}", flush=True)


def main(count: int, seconds: int = 3) -> None:
    with (tempfile.TemporaryDirectory() as scratch, Postgres() as server,
          Stack(server.create_database()) as stack):
        folder = Path(scratch) / "music"
        make_files(folder, count, seconds)
        cli = Cli(Path(scratch) / "home", stack.client_env)
        for what in ("first", "once more"):
            run_import(cli, stack, folder, what)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(int, sys.argv[1:]))
