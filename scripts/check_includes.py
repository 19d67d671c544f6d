#!/usr/bin/env python3
"""Holds each folder to what docs/architecture.md says that it may use, by reading its includes.

The linker cannot do this, since each program links all its parts.

    scripts/check_includes.py [TOP_OF_THE_TREE]
"""

import re
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

# The libraries that tie code to the outside world, by the headers that give them away.
LIBRARIES = {
    "gRPC": r"grpc(pp)?/.*|.*\.grpc\.pb\.h",
    "HTTP": r"boost/.*|services/common/server/http/.*",
    "SQL": r"libpq.*|pqxx/.*|services/common/database\.h",
    "threads": r"thread|mutex|shared_mutex|condition_variable|future|pthread\.h"
               r"|absl/synchronization/.*",
    "the system's clock": r"chrono|ctime|(sys/)?time\.h|absl/time/clock\.h",
    "the system's randomness": r"random|absl/random/.*",
}
EVERY_LIBRARY = tuple(LIBRARIES)


class Folder(NamedTuple):
    # The starts of the paths of the project's headers that it may include, beside its own.
    may_use: tuple[str, ...]
    # The libraries that it may not include, not even through another of the project's headers.
    without: tuple[str, ...] = ()


COMMON, GAME, DECK = "services/common/", "services/game/", "services/deck/"
SERVER = f"{COMMON}server/"
INTERFACES = tuple(f"{GAME}match/{name}.h" for name in (
    "match_log", "replica_news", "match_directory", "group_records", "event_feed", "card_source"))

# A file goes by the longest of these that its path starts with.
FOLDERS = {
    "api/": Folder((), ("SQL",)),
    COMMON: Folder(("api/",)),
    f"{COMMON}text/": Folder((), EVERY_LIBRARY),
    f"{SERVER}http/": Folder(("api/", COMMON), ("gRPC", "SQL")),
    f"{SERVER}grpc/": Folder(("api/", COMMON), ("SQL",)),
    GAME: Folder(("api/", COMMON)),
    f"{GAME}rules/": Folder(("api/", f"{COMMON}text/"), EVERY_LIBRARY),
    f"{GAME}match/": Folder(("api/", COMMON, f"{GAME}rules/"), EVERY_LIBRARY),
    f"{GAME}app/": Folder(("api/", COMMON, f"{GAME}match/", f"{GAME}rules/wire.h"), EVERY_LIBRARY),
    f"{GAME}postgres/": Folder(("api/", COMMON, *INTERFACES, f"{GAME}match/game_metrics.h",
                                f"{GAME}match/match_context.h"), ("gRPC",)),
    f"{GAME}cards/": Folder(("api/", COMMON, *INTERFACES), ("SQL",)),
    f"{GAME}platform/": Folder(("api/", COMMON, f"{GAME}postgres/",
                                f"{GAME}app/admission_control.h"), ("gRPC", "HTTP")),
    f"{GAME}web/": Folder(("api/", COMMON)),
    DECK: Folder(("api/", COMMON)),
    f"{DECK}song/": Folder(("api/", f"{COMMON}text/"), EVERY_LIBRARY),
    f"{DECK}import/": Folder(("api/", f"{COMMON}text/", f"{DECK}song/"), ("gRPC", "SQL")),
    f"{DECK}lookup/": Folder(("api/", f"{COMMON}text/", f"{DECK}song/"), ("gRPC", "SQL")),
    f"{DECK}postgres/": Folder(("api/", COMMON, DECK), ("gRPC",)),
    f"{DECK}deal/": Folder(("api/", COMMON, DECK), ("gRPC",)),
    f"{DECK}clips/": Folder(("api/", COMMON, DECK), ("gRPC", "HTTP")),
    f"{DECK}app/": Folder(("api/", COMMON, DECK), ("gRPC", "HTTP")),
    f"{DECK}http/": Folder(("api/", COMMON, f"{DECK}app/", f"{DECK}clips/"), ("gRPC",)),
    "client/": Folder(("api/",), ("SQL",)),
    "client/backup/": Folder(("api/", "client/launcher/"), ("gRPC",)),
    "client/launcher/": Folder(("api/",), ("SQL",)),
    "tools/load/": Folder(("api/", "client/"), ("SQL",)),
}
TOPS = ("api/", "client/", "services/", "tests/", "tools/")


def includes_of(file: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', file.read_text(), re.M)


def reached_from(top: Path, name: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """Each header that `name` includes, also through the project's own, and who names it."""
    for header in includes_of(top / name):
        yield header, name
        if header not in seen and header.startswith(TOPS) and (top / header).exists():
            seen.add(header)
            yield from reached_from(top, header, seen)


def complaints_about(top: Path, name: str) -> Iterator[str]:
    own = max((start for start in FOLDERS if name.startswith(start)), key=len, default="")
    if not own:
        yield f"{name}: its folder is not in scripts/check_includes.py"
        return
    folder = FOLDERS[own]
    for header in includes_of(top / name):
        if ".." in header or (header.startswith(TOPS)
                              and not header.startswith((own, *folder.may_use))):
            yield f"{name}: {own} may not use {header}"
    for header, by in reached_from(top, name, set()):
        for library in folder.without:
            if re.fullmatch(LIBRARIES[library], header):
                yield f"{name}: {own} may not use {library}, and {by} includes {header}"


def main() -> int:
    top = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    names = sorted(str(file.relative_to(top)) for start in TOPS if start != "tests/"
                   for file in (top / start).rglob("*") if file.suffix in (".h", ".cc"))
    complaints = [line for name in names for line in complaints_about(top, name)]
    print("\n".join(complaints) or f"The includes of {len(names)} files are in order.")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
