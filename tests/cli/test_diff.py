"""`sweep diff` and `sweep prune`, on runs made by hand."""

import contextlib
import json
import signal
import sqlite3
import subprocess

import pytest
from result_files import exported, load, result, vector

KINDS = ["newly_failing", "fixed", "other_reason", "flaky", "less_accurate", "slower", "no_longer_run"]
PASS, FAIL = {"status": "pass"}, {"status": "fail"}
EXPECTED = {**FAIL, "expected": "T-1"}


def changes(sweep, *flags, status=0):
    return json.loads(sweep("diff", "--json", *flags, status=status).stdout)


def kinds_in(diff):
    return [kind for kind in KINDS if diff[kind]]


@pytest.mark.parametrize(
    ("nights", "kinds", "status"),
    [
        ([PASS, PASS], [], 0),
        ([FAIL, FAIL], [], 0),
        ([PASS, FAIL], ["newly_failing"], 1),
        ([PASS, EXPECTED], ["newly_failing"], 0),
        ([EXPECTED, FAIL], ["newly_failing"], 1),
        ([None, FAIL], ["newly_failing"], 1),
        ([FAIL, {"status": "not_run"}, FAIL], [], 0),
        ([EXPECTED, None, FAIL], ["newly_failing"], 1),
        ([FAIL, *[None] * 10, FAIL], [], 0),
        ([FAIL, PASS], ["fixed"], 0),
        ([FAIL, {"status": "crash"}], ["other_reason"], 0),
        ([{**FAIL, "stage": "op"}, {**FAIL, "stage": "download"}], ["other_reason"], 0),
        ([{**FAIL, "message": "bad page 1"}, {**FAIL, "message": "no kernel"}], ["other_reason"], 0),
        ([{**FAIL, "message": "bad page 1"}, {**FAIL, "message": "bad page 0x2f"}], [], 0),
        ([PASS, {**PASS, "unstable": True}], ["flaky"], 0),
        ([FAIL, {**PASS, "unstable": True}], ["flaky"], 0),
        ([PASS, FAIL, PASS], ["fixed"], 0),
        ([PASS, FAIL, PASS, FAIL], ["newly_failing", "flaky"], 1),
        ([{**PASS, "max_ulp_error": 0.5}, {**PASS, "max_ulp_error": 0.99}], ["less_accurate"], 0),
        ([{**PASS, "max_ulp_error": 0.5}, {**PASS, "max_ulp_error": 0.55}], [], 0),
        ([{**PASS, "pcc": 0.99999}, {**PASS, "pcc": 0.9992}], ["less_accurate"], 0),
        ([{**PASS, "warm_op_us": 200}, {**PASS, "warm_op_us": 900}], ["slower"], 0),
        ([{**PASS, "warm_op_us": 20}, {**PASS, "warm_op_us": 60}], [], 0),
        ([{**PASS, "op_us": 200_000}, {**PASS, "op_us": 900_000}], [], 0),
        ([FAIL, None], ["no_longer_run"], 0),
        ([PASS, {"status": "invalid"}], ["no_longer_run"], 0),
    ],
)
def test_each_change_has_its_kind_and_exit_status(sweep, nights, kinds, status):
    for night in nights:
        load(sweep, [result(0)] + ([{"vector": vector(1), **night}] if night else []))
    diff = changes(sweep, status=status)
    assert kinds_in(diff) == kinds
    [row] = sweep.sql("SELECT id FROM vectors WHERE width = 64")
    assert [change["id"] for kind in kinds for change in diff[kind]] == [row["id"]] * len(kinds)


def test_vectors_that_did_not_run_move_no_rate(sweep):
    load(sweep, [result(0), result(1, "fail"), result(2, "fail"), result(3, "fail")])
    load(sweep, [result(0), result(1, "fail"), result(2, "not_run"), result(4)])
    assert "pass rate 50.0% (1 of 2), was 50.0% (1 of 2)" in sweep("diff").stdout


def test_every_reader_takes_the_last_run_that_shares_vectors_as_the_base(sweep):
    load(sweep, [result(0)])
    load(sweep, [result(0, "not_run")])
    load(sweep, [{"vector": vector(0, "frac"), "status": "pass"}])
    load(sweep, [result(0, "fail")])
    assert changes(sweep, status=1)["compared"] == 1
    assert "against run 1" in sweep("diff", status=1).stdout
    assert "Since run 1" in sweep("export", "--format", "markdown").stdout
    sweep("dashboard", "--out", "site")
    overview = (sweep.folder / "site/sweep-files/overview.data.js").read_text()
    assert (
        json.loads(overview[overview.index("{") : overview.rindex(")")])["diff"]["base"]
        == changes(sweep, "--run", 1)["run"]
    )


def test_two_named_runs_that_share_no_verdict_are_not_green(sweep):
    load(sweep, [result(0)])
    load(sweep, [result(1)])
    done = sweep("diff", "--base", 1, "--run", 2, status=4)
    assert "nothing to compare" in done.stderr
    assert "nothing changed" not in done.stdout
    assert changes(sweep, "--base", 1, status=4)["compared"] == 0
    assert changes(sweep)["base"] is None


def test_vectors_with_their_first_verdict_are_listed(sweep):
    def widths(status=0):
        listed = changes(sweep, status=status)["first_judged"]
        return [sweep.sql("SELECT width FROM vectors WHERE id = ?", change["id"])[0]["width"] for change in listed]

    load(sweep, [result(0), result(1, "fail"), result(2, "not_run")])
    assert widths() == [32, 64]
    load(sweep, [result(0)])
    load(sweep, [result(0), result(1), result(2), result(3, "not_run")])
    assert widths() == [96]
    assert "first judged: 1" in sweep("diff").stdout
    load(sweep, [result(4, "fail")])
    assert widths(status=1) == [160]


def test_the_base_is_the_last_night_of_the_series(sweep):
    load(sweep, [result(0)], "--device", "ttnn", "--chip", "n150", "--night", "monday")
    assert changes(sweep)["base"] is None
    load(sweep, [result(0, "fail")], "--device", "ttnn", "--chip", "n150")
    load(sweep, [result(0, "fail")], "--device", "model", "--chip", "n150", "--night", "monday")
    load(sweep, [result(0, "fail")], "--device", "ttnn", "--chip", "n300", "--night", "monday")
    load(sweep, [result(0, "fail")], "--device", "ttnn", "--chip", "n150", "--night", "tuesday")
    assert "against run 1 (monday)" in sweep("diff", status=1).stdout
    assert "nothing changed" in sweep("diff", "--base", 2).stdout
    sweep("diff", "--base", 9, status=2)


def test_new_failures_are_grouped_by_finding(sweep):
    def night(broken):
        return [
            {"vector": vector(number, dtype=dtype), "status": "error", "message": f"no {dtype} at {number}"}
            if dtype in broken
            else {"vector": vector(number, dtype=dtype), "status": "pass"}
            for number in range(40)
            for dtype in ("bfloat16", "bfloat8_b", "float32")
        ]

    load(sweep, night(["float32"]))
    load(sweep, night(["float32", "bfloat8_b"]))
    [finding] = changes(sweep, status=1)["findings"]
    new = {line["id"] for line in exported(sweep, "--where", "dtype = 'bfloat8_b'")}
    assert set(finding["ids"]) == new
    assert {line["id"] for line in exported(sweep, "--where", finding["condition"])} == new


def runs(sweep):
    return [row["run"] for row in sweep.sql("SELECT run FROM runs ORDER BY run")]


def test_prune_keeps_the_newest_of_each_device_and_frees_the_rest(sweep):
    load(sweep, [result(0, "fail", message="shared")], "--device", "ttnn")
    load(sweep, [result(number, "fail", message=f"old {number}" * 40) for number in range(300)])
    load(sweep, [result(1, "fail", message="shared", rule="kept")])
    kept = [exported(sweep, "--run", run) for run in (1, 3)]
    size = (sweep.folder / "sweep.db").stat().st_size
    sweep("prune", status=2)
    assert "would drop 1 run: 2" in sweep("prune", "--keep", 1, "--dry-run").stdout
    assert runs(sweep) == [1, 2, 3]
    sweep("prune", "--keep", 1)
    assert runs(sweep) == [1, 3]
    assert [exported(sweep, "--run", run) for run in (1, 3)] == kept
    assert len(sweep.sql("SELECT * FROM vectors")) == len(sweep.sql("SELECT * FROM texts")) == 2
    assert (sweep.folder / "sweep.db").stat().st_size < size / 2


def test_prune_by_age_takes_a_killed_run_and_leaves_no_orphan(sweep):
    for number in range(3):
        load(sweep, [result(number, "fail", message=f"text {number}")] * 2)
    sweep.sql("UPDATE runs SET started_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-31 days') WHERE run = 1")
    sweep.sql("UPDATE runs SET state = 'running'")
    sweep.sql("DELETE FROM runs WHERE run = 2")
    sweep("prune", "--older-than", 30)
    assert runs(sweep) == [3]
    assert [len(sweep.sql(f"SELECT * FROM {table}")) for table in ("results", "vectors", "texts", "notes")] == [1] * 4


CARD = {"device": "ttnn", "platform": "card", "arch": "wormhole", "board": "n150", "chip": "n150"}


@pytest.mark.parametrize(
    "other", [{"platform": "simulator"}, {"arch": "blackhole"}, {"board": "n300"}, {"series": "a"}]
)
def test_diff_and_prune_keep_to_a_series(sweep, other):
    load(sweep, [result(0, **CARD)])
    load(sweep, [result(0, "fail", **{**CARD, **other})])
    assert changes(sweep)["base"] is None
    load(sweep, [result(0, "fail", **CARD)])
    assert changes(sweep, status=1)["base"]["number"] == 1
    assert "another series" in sweep("diff", "--base", 2).stderr
    sweep("prune", "--keep", 1)
    assert runs(sweep) == [2, 3]


@pytest.mark.parametrize("field", ["runtime", "runtime_commit"])
@pytest.mark.parametrize(("runtimes", "flaky"), [("aaaa", True), ("abab", False), ("aaab", False), ("abbb", False)])
def test_a_verdict_that_changes_with_the_runtime_is_not_flaky(sweep, field, runtimes, flaky):
    for status, runtime in zip(["pass", "fail"] * 2, runtimes, strict=True):
        load(sweep, [result(0, status, **{field: runtime})])
    assert bool(changes(sweep, status=1)["flaky"]) == flaky


def test_prune_spares_a_run_at_work_and_takes_it_once_it_is_killed(sweep):
    smoke = ["run", "--op", "hardswish", "--suite", "smoke"]
    sweep(*smoke)
    with subprocess.Popen([sweep.path, "run", "--op", "hardswish"], cwd=sweep.folder, stdout=subprocess.PIPE) as live:
        try:
            assert b"run 2" in live.stdout.readline()
            # Stopped, it stays live; the lock that is held meanwhile shows that it was not stopped inside a commit.
            with contextlib.closing(sqlite3.connect(sweep.folder / "sweep.db", timeout=60)) as holder:
                holder.execute("BEGIN IMMEDIATE")
                live.send_signal(signal.SIGSTOP)
            sweep(*smoke)
            assert "still going" in sweep("prune", "--keep", 1).stdout
            assert runs(sweep) == [2, 3]
        finally:
            live.kill()
    sweep("prune", "--keep", 1)
    assert runs(sweep) == [3]
    assert len(sweep.sql("SELECT * FROM vectors")) == len(sweep.sql("SELECT * FROM results"))
