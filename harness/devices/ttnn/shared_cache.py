"""The kernel cache that all workers of one TT-NN share, and the locks that keep two from compiling one kernel."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import re
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path

# Older releases write a kernel's files in place, so two builds of it break each other.
FIRST_RELEASE_TO_SHARE = (0, 78)
# A process that holds a lock for longer is taken to hang.
PATIENCE_SECONDS = 120
POLL_SECONDS = 0.02
STAMP_BYTES = 8


def digest(*words: str) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="surrogateescape")).hexdigest()[:16]


def can_share(release: str) -> bool:
    found = re.match(r"v?(\d+)\.(\d+)", release)
    return found is not None and (int(found[1]), int(found[2])) >= FIRST_RELEASE_TO_SHARE


def compiler_seconds() -> float:
    """The runtime starts no process but the compiler's, so this grows exactly when it compiles."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class SharedCache:
    """A key's lock is one byte of one file. The runtime alone decides what is out of date, by its sources' hashes."""

    def __init__(self, root: Path, package: Path, release: str) -> None:
        self.folder = root / f"shared-{digest(str(package.resolve()), release)}"
        self.folder.mkdir(exist_ok=True)
        self.locks = os.open(self.folder / "key-locks", os.O_RDWR | os.O_CREAT, 0o666)
        self.called: set[str] = set()
        self.waited_for_compiler = False
        # The runtime appends to this path with no separator.
        os.environ["TT_METAL_CACHE"] = f"{self.folder}/"

    def keys_folder(self, target: str) -> Path:
        """It has an empty file for each key that has been called on such a device, from which a budget tells costs."""
        folder = self.folder / "keys" / target
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @contextlib.contextmanager
    def opening(self) -> Iterator[None]:
        """The first device of a kind to open compiles the firmware. Later ones open side by side."""
        key = digest(os.environ.get("TT_METAL_SIMULATOR", ""), os.environ.get("TT_METAL_SLOW_DISPATCH_MODE", ""))
        opened = self.folder / f"opened-{key}"
        with self.holding([] if opened.exists() else [key], lambda: None):
            yield
        opened.touch()

    @contextlib.contextmanager
    def calling(self, keys: list[str], keys_folder: str, on_wait: Callable[[], None]) -> Iterator[None]:
        """Around one request. A composite op has readers of its own, so the keys together have a lock too."""
        new = [key for key in (*keys, digest(*keys)) if key not in self.called]
        with self.holding(new, on_wait):
            yield
        self.called.update(new)
        # These files are only hints, and a full disk must not cost the answer.
        with contextlib.suppress(OSError):
            for key in set(keys) & set(new):
                os.close(os.open(f"{keys_folder}/{key}", os.O_WRONLY | os.O_CREAT, 0o666))

    @contextlib.contextmanager
    def holding(self, keys: list[str], on_wait: Callable[[], None]) -> Iterator[None]:
        """Whoever compiles changes the file's stamp, so a waiter can tell that from a wait for a launch."""
        stamp, has_waited = os.pread(self.locks, STAMP_BYTES, 0), False
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.try_to_lock(keys) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            has_waited = True
            on_wait()
        self.waited_for_compiler = has_waited and os.pread(self.locks, STAMP_BYTES, 0) != stamp
        before = compiler_seconds()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                if compiler_seconds() > before:
                    os.pwrite(self.locks, os.urandom(STAMP_BYTES), 0)
            self.unlock()

    def try_to_lock(self, keys: list[str]) -> bool:
        """All or none, so that no two processes wait for each other."""
        try:
            for key in keys:
                fcntl.lockf(self.locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, int(key, 16) >> 2)
        except (BlockingIOError, PermissionError):
            self.unlock()
            return False
        except OSError:
            pass  # On a file system without locks, a kernel may be compiled twice.
        return True

    def unlock(self) -> None:
        with contextlib.suppress(OSError):
            fcntl.lockf(self.locks, fcntl.LOCK_UN)
