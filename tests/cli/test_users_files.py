"""Reading changes no byte, and no command deletes or overwrites a file that it did not make."""

import contextlib
import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from result_files import load, result

KILLED_WRITER = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(sys.argv[2])
os._exit(0)
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    return dict.fromkeys(paths, b"mine")


def pinned(sweep, version, journal):
    file = sweep.folder / "theirs/sweep.db"
    file.parent.mkdir()
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.executescript((ROOT / f"tests/data/format/version_{version}.sql").read_text())
        database.execute(f"PRAGMA journal_mode = {journal}")
    return file


@pytest.mark.parametrize("journal", ["wal", "delete"])
@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_reading_changes_no_byte_and_leaves_no_file(sweep, version, journal):
    file = pinned(sweep, version, journal)
    [failed, *_] = [row["id"] for row in sweep.sql("SELECT id FROM facts WHERE status = 'fail'", db=file)]
    before = contents(file.parent), file.stat().st_mtime_ns
    for command, status in [
        (["report"], 0),
        (["triage", "--write-known", "known.json"], 0),
        (["export", "--format", "markdown"], 0),
        (["show", failed], 0),
        (["explain", "--vector", failed], 0),
        (["generate", "--vector", failed], 0),
        (["repro", failed], 0),
        (["ticket", "--no-device"], 0),
        (["diff"], 1),
        (["compare", 1, 2], 0),
        (["accuracy"], 0),
        (["dashboard", "--out", "site"], 0),
        (["prune", "--keep", 1, "--dry-run"], 0),
    ]:
        sweep(*command, "--db", file, status=status)
        assert (contents(file.parent), file.stat().st_mtime_ns) == before, command
    sweep("merge", file)
    assert (contents(file.parent), file.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    ("journal", "script", "left"),
    [
        ("wal", "INSERT INTO notes VALUES (2, 'last words')", "sweep.db-wal"),
        (
            "delete",
            "INSERT INTO notes VALUES (2, 'last words'); PRAGMA cache_size = 1; BEGIN;"
            "INSERT INTO texts SELECT rowid, zeroblob(100000) FROM vectors",
            "sweep.db-journal",
        ),
    ],
    ids=["wal", "delete"],
)
def test_what_a_killed_writer_left_is_read_and_stays(sweep, journal, script, left):
    file = pinned(sweep, 2, journal)
    subprocess.run([sys.executable, "-c", KILLED_WRITER, file, script], check=True)
    before = contents(file.parent)
    assert before[file.with_name(left)]
    assert "last words" in sweep("report", "--db", file).stdout
    assert contents(file.parent) == before


def test_a_reader_sees_what_a_live_writer_has_committed_without_a_copy(sweep):
    file = pinned(sweep, 5, "wal")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as writer:
        writer.execute("INSERT INTO notes VALUES (2, 'still going')")
        assert "still going" in sweep("report", "--db", file, env={"TMPDIR": sweep.folder / "none"}).stdout
    sweep("report", "--db", file, env={"TMPDIR": sweep.folder / "none"})
    assert list(file.parent.iterdir()) == [file]


def test_a_dashboard_replaces_only_its_own_files(sweep):
    files = sweep.folder / "site/sweep-files"
    mine = plant(files / "notes.txt", files / "old/app.js", files / "mine.data.js")
    load(sweep, [result(0), {"vector": {"op": "frac", "shape": [32, 32], "memory": "DRAM"}, "status": "pass"}])
    sweep("dashboard", "--out", "site")
    assert (files / "op-1.data.js").exists()
    load(sweep, [result(0)])
    sweep("dashboard", "--out", "site")
    assert not (files / "op-1.data.js").exists()
    assert mine.items() <= contents(files).items()


@pytest.mark.parametrize("name", ["sweep-files", "sweep-files/app.js", "sweep-files/overview.data.js"])
def test_a_dashboard_is_refused_where_a_file_is_in_its_way(sweep, name):
    mine = plant(sweep.folder / "site" / name)
    load(sweep, [result(0)])
    assert name in sweep("dashboard", "--out", "site", status=2).stderr
    assert contents(sweep.folder / "site") == mine


@pytest.mark.parametrize("edited", range(3), ids=["test", "data", "ticket"])
def test_repro_replaces_its_own_files_until_one_is_edited(sweep, edited):
    load(sweep, [result(0, "fail"), result(1)])
    failed, other = (row["id"] for row in sweep.sql("SELECT id FROM vectors ORDER BY width"))
    command = ["repro", failed, "--out", "out", "--markdown"]
    paths = [sweep.folder / Path(line) for line in sweep(*command).stdout.splitlines()]
    sweep(*command, "--after", other)
    assert "run_earlier_1" in paths[0].read_text()
    paths[edited].write_bytes(paths[edited].read_bytes() + b"# mine\n")
    before = contents(sweep.folder / "out")
    assert "would be overwritten" in sweep(*command, status=2).stderr
    assert contents(sweep.folder / "out") == before


def test_writing_known_issues_touches_that_file_alone(sweep):
    mine = plant(sweep.folder / "known/k.json.new")
    file = sweep.folder / "known/k.json"
    file.write_text('{"target": {"arch": "wormhole"}}')
    file.chmod(0o640)
    sweep("run", "--op", "hardswish", "--suite", "smoke", "--fault", "wrong-op", "--probes", 0, status=1)
    sweep("triage", "--write-known", file)
    after = contents(file.parent)
    written = json.loads(after.pop(file))
    assert written["expected_failures"]
    assert (written["target"], file.stat().st_mode & 0o777, after) == ({"arch": "wormhole"}, 0o640, mine)


def test_pruning_the_cache_removes_only_what_sweep_and_the_runtime_made(host, sweep):
    cache = sweep.folder / "sweep"
    host.run("--compile-jobs", 0, compiles=0)
    [kernels] = cache.glob("shared-*/*/kernels")
    mine = plant(
        *(folder / "notes.txt" for folder in cache.iterdir() if folder.is_dir()),
        kernels / "mine/notes.txt",
        cache / "0123456789abcdef-mine/lock",
        cache / "0123456789abcdef-1/cluster.yaml",
        cache / "shared-0123456789abcdef/model/kernels/relu/12/source.cpp",
    )
    host.run("--compile-jobs", 0, compiles=0, env={"SWEEP_CACHE_LIMIT": "0"})
    assert contents(cache) == {**mine, cache / "in-use": b""}
