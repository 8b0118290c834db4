"""Hashes of a compiled kernel: of the bytes that it loads, and of the files that it was built from."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import struct
from pathlib import Path

from shared_cache import digest

LOADED_SEGMENT = 1
# The runtime lists what each object and program was built from, as a quoted path and a hash on each line.
DEPENDENCY = re.compile(r'^"(.*)"\t', re.MULTILINE)


@functools.lru_cache(maxsize=4096)
def hash_of_version(path: str, loaded_only: bool, *version: int) -> str:
    data = Path(path).read_bytes()
    if not loaded_only:
        return hashlib.sha256(data).hexdigest()
    entry, table, _, _, _, entry_size, count = struct.unpack_from("<IIIIHHH", data, 24)
    loaded = hashlib.sha256(struct.pack("<I", entry))
    for index in range(count):
        kind, offset, *place, size, memory_size = struct.unpack_from("<IIIIII", data, table + index * entry_size)
        if kind == LOADED_SEGMENT:
            loaded.update(struct.pack("<IIII", *place, size, memory_size) + data[offset : offset + size])
    return loaded.hexdigest()


def hash_of(path: str, loaded_only: bool = False) -> str:
    """An ELF file also holds paths and line numbers, which `loaded_only` leaves out."""
    status = os.stat(path)
    return hash_of_version(path, loaded_only, status.st_ctime_ns, status.st_size)


class CompiledKernel:
    """Raises OSError if the folder has no program, or no list of what one was built from."""

    def __init__(self, folder: Path) -> None:
        self.programs = [path for core in sorted(folder.iterdir()) if (path := core / f"{core.name}.elf").is_file()]
        listed: set[str] = set()
        for program in self.programs:
            lists = list(program.parent.glob("*.dephash"))
            if len(lists) < 2:
                raise OSError(f"nothing says what {program} was built from")
            listed.update(path for one in lists for path in DEPENDENCY.findall(one.read_text(errors="surrogateescape")))
        if not listed:
            raise OSError(f"{folder} has no program")
        # The host writes the files in the kernel's own folder anew for each build.
        self.sources = sorted(path for path in listed if not path.startswith(f"{folder}/"))

    def loaded_bytes(self) -> str:
        firmware = [path for path in self.sources if path.endswith(".elf")]
        return digest(*(hash_of(str(path), loaded_only=True) for path in (*self.programs, *firmware)))

    def source_contents(self, known: dict[str, str]) -> str:
        """`known` has the hashes of the files that have just been looked at, and gains the others."""
        known.update((path, hash_of(path)) for path in self.sources if path not in known)
        return digest(*(known[path] for path in self.sources))

    def sources_changed_since(self, time_ns: int) -> list[str]:
        return [path for path in self.sources if os.stat(path).st_ctime_ns > time_ns]
