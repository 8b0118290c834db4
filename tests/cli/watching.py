"""Runs in the background, and the processes that they start."""

import contextlib
import os
import sqlite3
import subprocess
import time
from pathlib import Path


def until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return value


@contextlib.contextmanager
def background(sweep, *args, env=None):
    with subprocess.Popen(
        [sweep.path, *map(str, args)],
        cwd=sweep.folder,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def judged(sweep, db="sweep.db"):
    """How many verdicts are committed; 0 until there is a schema."""
    if not (sweep.folder / db).exists():
        return 0
    try:
        return sweep.sql("SELECT count(*) AS n FROM results WHERE status NOT IN ('invalid', 'not_run')", db=db)[0]["n"]
    except sqlite3.OperationalError:
        return 0


def children_of(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True, check=False)
    return [int(child) for child in listed.stdout.split()]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
