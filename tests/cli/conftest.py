"""Fixtures for the tests that drive the built program. SWEEP_PROGRAM names it; the default is build/sweep."""

import contextlib
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from stand_in_host import Host

ROOT = Path(__file__).resolve().parents[2]
# This interpreter has no ttnn, so the default device is the model whatever the machine's python3 has.
os.environ["SWEEP_PYTHON"] = sys.executable


class Sweep:
    """The program, run in a folder of its own."""

    def __init__(self, folder):
        self.path = Path(os.environ.get("SWEEP_PROGRAM", ROOT / "build" / "sweep")).resolve()
        self.folder = folder
        if not self.path.is_file():
            pytest.exit(f"there is no program at {self.path}; run scripts/build, or set SWEEP_PROGRAM", returncode=2)

    def __call__(self, *args, status=0, env=None):
        """Runs it, and checks the exit status unless that is None. `env` adds to the environment."""
        words = [str(arg) for arg in args]
        done = subprocess.run(
            [self.path, *words],
            cwd=self.folder,
            env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        assert status in (None, done.returncode), (
            f"sweep {' '.join(words)} exited with {done.returncode}, not {status}\n"
            f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        )
        return done

    def sql(self, query, *params, db="sweep.db"):
        """The rows as dicts, from stock SQLite. Changes are committed."""
        with contextlib.closing(sqlite3.connect(self.folder / db, timeout=30)) as connection, connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(query, params)]


@pytest.fixture
def sweep(tmp_path):
    return Sweep(tmp_path)


@pytest.fixture
def host(sweep):
    return Host(sweep)


@pytest.fixture(scope="module")
def module_sweep(tmp_path_factory):
    """As `sweep`, for a module's tests that share one database."""
    return Sweep(tmp_path_factory.mktemp("sweep"))


@pytest.fixture(scope="session")
def ttnn_python():
    if not os.environ.get("SWEEP_TTNN_PYTHON"):
        pytest.skip("SWEEP_TTNN_PYTHON does not name an interpreter with ttnn")
    return os.environ["SWEEP_TTNN_PYTHON"]
