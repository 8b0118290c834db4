"""`sweep merge`, on partitions of real runs on the model."""

import shutil

import pytest
from result_files import verdicts

SELECTION = ["--op", "hardswish", "--op", "frac", "--suite", "smoke", "--jobs", "1"]


def run_parts(sweep, name, *flags, indices=(1, 2, 3), count=3):
    for index in indices:
        sweep("run", *SELECTION, *flags, "--partition", f"{index}/{count}", "--db", f"{name}{index}.db")


@pytest.fixture(scope="module")
def originals(module_sweep):
    """Two nights with no label, a1 to a3 and b1 to b3, and the same selection in one piece."""
    run_parts(module_sweep, "a")
    run_parts(module_sweep, "b")
    module_sweep("run", *SELECTION, "--db", "whole.db")
    return module_sweep.folder


@pytest.fixture
def whole(sweep, originals):
    shutil.copytree(originals, sweep.folder, dirs_exist_ok=True)
    return verdicts(sweep, "--db", "whole.db")


def states(sweep):
    return [row["state"] for row in sweep.sql("SELECT state FROM runs")]


def cut_short(sweep, part):
    sweep.sql("DELETE FROM results WHERE vector_key > 2", db=part)
    sweep.sql("UPDATE runs SET state = 'running', finished_at = NULL", db=part)


def test_a_history_merged_into_itself_gains_no_run(sweep, whole):
    sweep("merge", "a1.db", "a2.db", "a3.db")
    assert "merged 0 parts into run 1" in sweep("merge", "sweep.db").stdout
    assert states(sweep) == ["finished"]


def test_parts_merge_to_the_undivided_run_however_often(sweep, whole):
    sweep("merge", "a3.db", "a1.db", "a2.db", "a1.db")
    before = sweep.sql("SELECT * FROM runs")
    sweep("merge", "a1.db", "a2.db", "a3.db")
    sweep("merge", "a2.db")
    assert sweep.sql("SELECT * FROM runs") == before
    assert (before[0]["state"], before[0]["planned"]) == ("finished", len(whole))
    assert verdicts(sweep) == whole
    assert len(sweep.sql("SELECT DISTINCT worker FROM facts WHERE status = 'pass'")) == 3


def test_missing_parts_are_named_and_join_the_run_later(sweep, whole):
    assert "missing parts 1/3, 3/3" in sweep("merge", "a2.db", status=3).stdout
    assert "missing part 1/3" in sweep("merge", "a3.db", status=3).stdout
    assert "missing part 1/3" in sweep("report").stdout
    assert states(sweep) == ["incomplete"]
    assert "missing" not in sweep("merge", "a1.db").stdout + sweep("report").stdout
    assert states(sweep) == ["finished"]
    assert verdicts(sweep) == whole


def test_an_unfinished_part_is_merged_again_once_resumed(sweep, whole):
    cut_short(sweep, "a2.db")
    shutil.copy(sweep.folder / "a2.db", sweep.folder / "stale.db")
    assert "part 2/3 is unfinished, with 2 of" in sweep("merge", "a1.db", "a2.db", "a3.db", status=3).stdout
    run_parts(sweep, "a", "--resume", indices=[2])
    sweep("merge", "a2.db")
    sweep("merge", "stale.db")
    assert states(sweep) == ["finished"]
    assert verdicts(sweep) == whole


@pytest.mark.usefixtures("whole")
def test_an_incomplete_run_merged_into_itself_is_still_incomplete(sweep):
    sweep("merge", "a1.db", "a3.db", status=3)
    assert "missing part 2/3" in sweep("merge", "sweep.db", status=3).stdout
    cut_short(sweep, "whole.db")
    assert "unfinished" in sweep("merge", "whole.db", "--db", "whole.db", status=3).stdout


def test_the_next_night_is_a_run_of_its_own(sweep, whole):
    sweep("merge", "a1.db", "a2.db", status=3)
    sweep("merge", "b1.db", status=3)
    sweep("merge", "b2.db", "b3.db")
    assert states(sweep) == ["incomplete", "finished"]
    assert "is a part of run" in sweep("merge", "a1.db", "b2.db", status=2).stderr
    assert verdicts(sweep) == whole


def test_a_label_lets_a_fresh_part_replace_only_an_unfinished_one(sweep, whole):
    run_parts(sweep, "c", "--night", "monday")
    run_parts(sweep, "d", "--night", "monday", indices=[1, 2])
    cut_short(sweep, "c2.db")
    sweep("merge", "c1.db", "c2.db", "c3.db", status=3)
    assert "another UUID" in sweep("merge", "d1.db", status=2).stderr
    sweep("merge", "d2.db")
    assert states(sweep) == ["finished"]
    assert verdicts(sweep) == whole


def test_parts_may_share_a_file(sweep, whole):
    for index in (1, 2):
        sweep("run", *SELECTION, "--partition", f"{index}/2", "--db", "both.db")
    sweep("merge", "both.db")
    assert verdicts(sweep) == whole
    sweep("merge", "both.db", "--db", "both.db")
    assert verdicts(sweep, "--db", "both.db") == whole


@pytest.mark.parametrize(("cause", "status"), [("harness", 3), ("device", 3), ("simulator", 0), ("budget", 0)])
@pytest.mark.usefixtures("whole")
def test_results_lost_to_the_harness_or_the_device_make_the_run_incomplete(sweep, cause, status):
    shutil.copy(sweep.folder / "a2.db", sweep.folder / "resumed.db")
    sweep.sql("UPDATE results SET status = 'not_run', not_run_cause = ? WHERE vector_key = 1", cause, db="a2.db")
    for _ in range(2):
        sweep("merge", "a1.db", "a2.db", "a3.db", status=status)
        assert states(sweep) == ["incomplete" if status else "finished"]
    sweep("merge", "resumed.db")
    assert states(sweep) == ["finished"]


@pytest.mark.usefixtures("whole")
def test_the_run_takes_its_target_from_the_parts_that_know_it(sweep):
    target = {"board": "p150", "grid": "13x10", "runtime_commit": "abc", "usable_l1_bytes": 7}
    sweep.sql("UPDATE runs SET board = '', grid = '', runtime_commit = '', usable_l1_bytes = NULL", db="a1.db")
    for part in ("a2.db", "a3.db"):
        sweep.sql(f"UPDATE runs SET ({', '.join(target)}) = (?, ?, ?, ?)", *target.values(), db=part)
    sweep("merge", "a1.db", "a2.db", status=3)
    assert sweep.sql(f"SELECT {', '.join(target)} FROM runs") == [target]
    sweep.sql("UPDATE runs SET series = 'mine'", db="a3.db")
    assert "the series" in sweep("merge", "a2.db", "a3.db", status=2).stderr


@pytest.mark.usefixtures("whole")
def test_parts_and_the_history_have_no_write_ahead_log_even_if_they_had_one(sweep):
    sweep("merge", "a1.db", status=3)
    for file in ("a2.db", "sweep.db"):
        assert sweep.sql("PRAGMA journal_mode", db=file) == [{"journal_mode": "delete"}]
    sweep.sql("PRAGMA journal_mode = WAL")
    sweep("merge", "a2.db", status=3)
    assert sweep.sql("PRAGMA journal_mode") == [{"journal_mode": "delete"}]


@pytest.mark.parametrize(
    ("flags", "count", "cause"),
    [
        (["--seed", "1"], 3, "seed"),
        (["--op", "trunc"], 3, "selection"),
        (["--night", "monday"], 3, "night"),
        (["--chip", "n300"], 3, "chip"),
        (["--allow", "odd-row-bytes"], 3, "list of rules switched off"),
        ([], 2, "number of parts"),
    ],
)
@pytest.mark.usefixtures("whole")
def test_parts_of_different_runs_are_refused(sweep, flags, count, cause):
    run_parts(sweep, "x", *flags, indices=[2], count=count)
    assert (
        f"a1.db and x2.db are parts of different runs: the {cause}" in sweep("merge", "a1.db", "x2.db", status=2).stderr
    )
    assert "different UUIDs" in sweep("merge", "a1.db", "b1.db", status=2).stderr
    assert not (sweep.folder / "sweep.db").exists()


@pytest.mark.parametrize(
    "damage",
    [
        0,
        100,
        8192,
        -4096,
        -1,
        "UPDATE vectors SET vector = replace(vector, 'hardswish', 'trunc')",
        "UPDATE results SET status = 'fine'",
        "DELETE FROM vectors WHERE key = 2",
        "DROP TABLE notes",
        "UPDATE runs SET tags = '7'",
        "UPDATE runs SET partition_index = 4",
    ],
)
@pytest.mark.usefixtures("whole")
def test_a_damaged_part_is_refused_whole(sweep, damage):
    part = sweep.folder / "a2.db"
    if isinstance(damage, int):
        part.write_bytes(part.read_bytes()[:damage])
    else:
        sweep.sql(damage, db=part)
    assert "a2.db" in sweep("merge", "a1.db", "a2.db", "a3.db", status=2).stderr
    assert not (sweep.folder / "sweep.db").exists()
