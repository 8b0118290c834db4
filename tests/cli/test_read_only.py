"""A user who can write neither the database nor its folder."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess

import pytest
from conftest import ROOT
from result_files import load, result


def as_reader(sweep, *args):
    """Root ignores permissions, so it runs the program without that privilege."""
    drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    if drop and (not shutil.which("setpriv") or subprocess.run([*drop, "true"], check=False).returncode):
        pytest.skip("root cannot give up its right to write")
    return subprocess.run([*drop, sweep.path, *args], cwd=sweep.folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("journal", ["wal", "delete"])
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o555), (0o644, 0o555), (0o444, 0o755)])
def test_it_is_read_and_not_changed(sweep, journal, version, file_mode, folder_mode):
    folder = sweep.folder / "theirs"
    folder.mkdir()
    file = folder / "sweep.db"
    if version == 1:
        with contextlib.closing(sqlite3.connect(file)) as connection:
            connection.executescript((ROOT / "tests/data/format/version_1.sql").read_text())
    else:
        load(sweep, [result(0), result(1, "fail")], "--db", file)
    sweep.sql(f"PRAGMA journal_mode = {journal}", db=file)
    before = file.read_bytes()
    shutil.copy(file, sweep.folder / "own.db")
    file.chmod(file_mode)
    folder.chmod(folder_mode)
    try:
        done = as_reader(sweep, "report", "--json", "--db", file)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == json.loads(sweep("report", "--json", "--db", "own.db").stdout)
        for command in (["triage"], ["export", "--format", "markdown"], ["dashboard", "--out", "site"]):
            assert as_reader(sweep, *command, "--db", file).returncode == 0
        assert as_reader(sweep, "prune", "--keep", "1", "--db", file).returncode != 0
        assert (list(folder.iterdir()), file.read_bytes()) == ([file], before)
    finally:
        folder.chmod(0o755)
