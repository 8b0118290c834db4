"""What one process has seen, kept in files so that it outlives any death of the process. journal.cpp reads them."""

import json
import mmap
import os
from pathlib import Path

# How often the call was made, and how often its input was read.
COUNTERS_PER_CALL = 2
BLOCK_BYTES = mmap.ALLOCATIONGRANULARITY
CALLS_PER_BLOCK = BLOCK_BYTES // (8 * COUNTERS_PER_CALL)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.lines = folder / f"{os.getpid()}-{os.urandom(4).hex()}.calls"
        self.lines.touch()
        self.block = memoryview(b"").cast("q")
        self.calls = 0

    def write(self, **fields: object) -> None:
        # No descriptor stays open, since a program may close those that it does not know.
        with self.lines.open("a", encoding="ascii") as file:
            file.write(json.dumps(fields) + "\n")

    def add_call(self, **fields: object) -> tuple[int, memoryview]:
        """Returns its number and its counters. These are mapped from a file, so counting takes no system call."""
        number = self.calls
        if number % CALLS_PER_BLOCK == 0:
            offset = number // CALLS_PER_BLOCK * BLOCK_BYTES
            with self.lines.with_suffix(".counts").open("a+b") as file:
                # With a hole in the file, a full disk would be a SIGBUS.
                os.posix_fallocate(file.fileno(), offset, BLOCK_BYTES)
                self.block = memoryview(mmap.mmap(file.fileno(), BLOCK_BYTES, offset=offset)).cast("q")
        self.write(call=number, **fields)
        self.calls += 1
        first = number % CALLS_PER_BLOCK * COUNTERS_PER_CALL
        return number, self.block[first : first + COUNTERS_PER_CALL]
