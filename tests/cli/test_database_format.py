"""Every database format that was released still opens. scripts/pin-format writes the files in tests/data/format."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest
from result_files import exported, load, result

FOLDER = Path(__file__).resolve().parents[1] / "data/format"
PINNED = sorted(FOLDER.glob("version_*.sql"))


def restore(sweep, dump):
    with contextlib.closing(sqlite3.connect(sweep.folder / "sweep.db")) as database:
        database.executescript(dump.read_text())


def columns(sweep, db):
    """Without their order, since a migration adds a column at the end."""
    return sweep.sql(
        "SELECT m.name AS holder, c.name, c.type, c.pk FROM sqlite_master m, pragma_table_info(m.name) c ORDER BY 1, 2",
        db=db,
    )


def test_each_version_up_to_the_present_one_is_pinned(sweep):
    load(sweep, [result(0)])
    [row] = sweep.sql("PRAGMA user_version")
    assert {dump.stem for dump in PINNED} == {f"version_{number + 1}" for number in range(row["user_version"])}


@pytest.mark.parametrize("dump", PINNED, ids=lambda dump: dump.stem)
def test_a_pinned_database_keeps_its_results_and_gets_the_columns_of_a_new_one(sweep, dump):
    restore(sweep, dump)
    pinned = [json.loads(line) for line in dump.with_suffix(".jsonl").read_text().splitlines()]
    assert all(then.items() <= now.items() for then, now in zip(pinned, exported(sweep), strict=True))
    load(sweep, [result(0)])
    load(sweep, [result(0)], "--db", "new.db")
    assert columns(sweep, "sweep.db") == columns(sweep, "new.db"), "the format changed; see CONTRIBUTING.md"


@pytest.mark.parametrize("dump", PINNED, ids=lambda dump: dump.stem)
def test_a_pinned_history_goes_on_with_the_same_vector_ids(sweep, dump):
    restore(sweep, dump)
    failed = [row["id"] for row in sweep.sql("SELECT id FROM facts WHERE run = 2 AND status = 'fail'")]
    assert failed
    sweep("run", "--vectors", dump.with_suffix(".jsonl"))
    diff = json.loads(sweep("diff", "--json").stdout)
    assert [change["id"] for change in diff["fixed"]] == failed
    assert (diff["newly_run"], diff["no_longer_run"]) == (0, [])
    sweep("dashboard", "--out", "site")
