"""Counts what a service allocates, with the library of tests/allocations."""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

from harness.programs import BIN_DIR

LIBRARY = BIN_DIR.parent / "tests/bin/libcount_allocations.so"


class Counts(NamedTuple):
    calls: int
    allocated: int
    held: int
    most_held: int


class Allocations:
    """Start the service with `env`. `file` is for this object to make."""

    def __init__(self, file: Path) -> None:
        file.write_bytes(bytes(32))
        with file.open("r+b") as opened:
            self._shared = mmap.mmap(opened.fileno(), 0)
        self.env = {"LD_PRELOAD": str(LIBRARY), "COUNT_ALLOCATIONS_IN": str(file)}

    def read(self) -> Counts:
        return Counts(*struct.unpack("4q", self._shared))

    def begin(self) -> Counts:
        """Also starts `most_held` anew."""
        self._shared[24:] = self._shared[16:24]
        return self.read()
