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

NOT_SWITCHES = re.compile(r"TT_METAL_(CACHE|HOME|RUNTIME_ROOT|MOCK_|INSPECTOR|SHM_|LOGGER|LOGS|OPERATION_TIMEOUT)")
# A process that holds a lock for longer is taken to hang.
PATIENCE_SECONDS = 120
POLL_SECONDS = 0.02
STAMP_BYTES = 8


def digest(*words: str) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="surrogateescape")).hexdigest()[:16]


def shared_folder(root: Path, package: Path, release: str) -> Path:
    return root / f"shared-{digest(str(package.resolve()), release)}"


def switches() -> list[str]:
    """Those of the runtime's variables that may change what it builds."""
    names = [name for name in sorted(os.environ) if name.startswith("TT_METAL_") and not NOT_SWITCHES.match(name)]
    return [f"{name}={os.environ[name]}" for name in names if os.environ[name]]


def compiler_seconds() -> float:
    """The runtime starts no process but the compiler's, so this grows exactly when it compiles."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class SharedCache:
    """A key's lock is one byte of one file. The runtime alone decides what is out of date, by its sources' hashes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.folder.mkdir(exist_ok=True)
        self.locks = os.open(self.folder / "key-locks", os.O_RDWR | os.O_CREAT, 0o666)
        self.called: set[str] = set()
        self.waited_for_compiler = False
        # The runtime appends to this path with no separator.
        os.environ["TT_METAL_CACHE"] = f"{self.folder}/"

    def keys_folder(self, card: str) -> Path:
        """It has an empty file for each key that is compiled for such a card, from which a budget tells costs."""
        folder = self.folder / "keys" / f"{card}-{digest(*switches())}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @contextlib.contextmanager
    def opening(self, kind: str) -> Iterator[None]:
        """The first device of a kind to open compiles the firmware. Later ones open side by side."""
        key = digest(kind, *switches())
        opened = self.folder / f"opened-{key}"
        with self.holding([] if opened.exists() else [key], lambda: None):
            yield
        opened.touch()

    def calling(self, keys: list[str], on_wait: Callable[[], None]) -> contextlib.AbstractContextManager[None]:
        """Around one request. A composite op has readers of its own, so the keys together have a lock too."""
        return self.holding([key for key in (*keys, digest(*keys)) if key not in self.called], on_wait)

    def mark_compiled(self, keys: list[str], keys_folder: str) -> None:
        # These files are only hints, and a full disk must not cost the answer.
        with contextlib.suppress(OSError):
            for key in set(keys) - self.called:
                os.close(os.open(f"{keys_folder}/{key}", os.O_WRONLY | os.O_CREAT, 0o666))
        self.called.update(keys, [digest(*keys)])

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
