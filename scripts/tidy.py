#!/usr/bin/env python3
"""Runs clang-tidy on all the C++ that a build folder compiles, a batch of sources at a time.

    scripts/tidy.py CLANG_TIDY BUILD_FOLDER JOBS

Most of clang-tidy's time goes into library headers, which a batch parses once. The build's own
batches will not do: they #include the sources, and several checks pass over included files. So each
batch is written out whole, and the places in the findings are translated back.
"""

import bisect
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]


def sources_of(file: Path) -> list[Path]:
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def flags_for_clang(command: str) -> list[str]:
    """Without the compiler, its files, GCC's precompiled headers and the flag for GCC's own bug."""
    words = shlex.split(command)[1:]
    for flag in ("-include", "-o", "-c"):
        if flag in words:
            del words[words.index(flag):words.index(flag) + 2]
    return [word for word in words if word not in ("-Winvalid-pch", "-Wno-restrict")]


def check(clang_tidy: str, batch: Path, sources: list[Path], flags: list[str]) -> bool:
    lines: list[str] = []
    starts = []
    for source in sources:
        starts.append(len(lines))
        lines += source.read_text().split("\n")
    batch.write_text("\n".join(lines))

    def in_its_source(place: re.Match[str]) -> str:
        index = bisect.bisect_left(starts, int(place[1])) - 1
        return f"{sources[index]}:{int(place[1]) - starts[index]}"

    done = subprocess.run(
        [clang_tidy, "--quiet", f"--config-file={TOP}/.clang-tidy", batch, "--", *flags],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    findings = re.sub(r".* warnings? generated\.\n", "", done.stdout)
    print(re.sub(re.escape(str(batch)) + r":(\d+)", in_its_source, findings), end="", flush=True)
    return done.returncode == 0


def main(clang_tidy: str, build: Path, jobs: int) -> int:
    (build / "tidy").mkdir(exist_ok=True)
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.cc"],
        cwd=TOP, text=True)
    unchecked = {TOP / name for name in listed.split("\0") if name}
    with ThreadPoolExecutor(jobs) as pool:
        checks = []
        for number, entry in enumerate(json.loads((build / "compile_commands.json").read_text())):
            sources = [source for source in sources_of(Path(entry["file"])) if source in unchecked]
            unchecked.difference_update(sources)
            if sources:
                checks.append(pool.submit(check, clang_tidy, build / f"tidy/{number}.cc", sources,
                                          flags_for_clang(entry["command"])))
    for source in sorted(unchecked):
        print(f"{source}: no target compiles it, so it was not checked")
    return 0 if not unchecked and all(each.result() for each in checks) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])))
