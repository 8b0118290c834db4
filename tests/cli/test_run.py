"""`sweep run` on the model."""

import collections
import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from result_files import exported, verdicts, write_lines

TT_METAL_SWEEP = Path(__file__).resolve().parents[1] / "data/recordings/tt_metal_hardswish.jsonl"
SMOKE = ["run", "--op", "hardswish", "--suite", "smoke"]


def statuses(sweep, *flags):
    return collections.Counter(line["status"] for line in exported(sweep, *flags))


@pytest.mark.bulk
def test_tt_metals_own_sweep_gives_its_published_counts(sweep):
    output = sweep("run", "--vectors", TT_METAL_SWEEP).stdout
    assert statuses(sweep) == {"pass": 562, "invalid": 206}
    assert "562 of 562" in output
    assert "model" in output
    assert "\r" not in output


@pytest.mark.bulk
@pytest.mark.parametrize("seed", range(5))
def test_a_clean_run_raises_no_alarm(sweep, seed):
    ops = [op["name"] for op in json.loads(sweep("list", "--json").stdout)]
    chosen = [word for op in ops[seed::5] for word in ("--op", op)]
    sweep("run", *chosen, "--seed", seed, "--partition", f"{seed + 1}/20")
    assert set(statuses(sweep)) == {"pass", "invalid"}
    assert sweep.sql("SELECT id FROM facts WHERE unstable OR warning IS NOT NULL") == []
    assert sweep.sql("SELECT note FROM notes") == []


@pytest.mark.bulk
def test_results_depend_neither_on_the_jobs_nor_on_the_order(sweep):
    lines = sweep("generate", "--op", "mish", "--op", "triu", "--partition", "1/10").stdout.splitlines()
    (sweep.folder / "forward.jsonl").write_text("\n".join(lines))
    (sweep.folder / "backward.jsonl").write_text("\n".join(reversed(lines)))
    sweep("run", "--vectors", "forward.jsonl", "--jobs", 1, "--fault", "drop-tail", "--probes", 0, status=1)
    sweep(
        "run",
        "--vectors",
        "backward.jsonl",
        "--jobs",
        3,
        "--timeout",
        60,
        "--fault",
        "drop-tail",
        "--probes",
        0,
        status=1,
    )
    assert verdicts(sweep, "--run", 1) == verdicts(sweep, "--run", 2)


@pytest.mark.bulk
def test_every_simd_path_gives_the_same_verdicts(sweep):
    command = ["run", "--op", "hardswish", "--op", "softshrink", "--partition", "1/20", "--fault", "bad-range"]
    for path in ("avx512", "avx2", "portable"):
        sweep(*command, "--probes", 0, status=1, env={"SWEEP_SIMD": path})
    assert verdicts(sweep, "--run", 1) == verdicts(sweep, "--run", 2) == verdicts(sweep, "--run", 3)


def test_a_run_keeps_its_labels_and_times(sweep):
    sweep(*SMOKE, "--tag", "it's new", "--tag", "b", "--commit", "abc123", "--seed", 3, "--perf")
    [run] = sweep.sql("SELECT * FROM runs")
    assert (run["device"], run["chip"], run["seed"], run["git_commit"]) == ("model", "n150", 3, "abc123")
    assert json.loads(run["tags"]) == ["it's new", "b"]
    assert run["started_at"] <= run["finished_at"]
    times = "prepare_us + upload_us + op_us + warm_op_us + download_us + judge_us"
    assert sweep.sql(f"SELECT DISTINCT {times} > 0 AS timed FROM facts") == [{"timed": 1}]


def test_pcc_is_null_for_a_constant_output_and_blind_data_is_weak(sweep):
    tile = {"shape": [32, 32], "memory": "L1"}
    lines = [{"op": "fill", **tile}, {"op": "isnan", "dtype": "bfloat8_b", **tile}, {"op": "frac", **tile}]
    sweep("run", "--vectors", write_lines(sweep.folder / "v.jsonl", lines))
    assert sweep.sql("SELECT op, pcc IS NULL AS undefined, weak FROM facts ORDER BY op") == [
        {"op": "fill", "undefined": 1, "weak": 0},
        {"op": "frac", "undefined": 0, "weak": 0},
        {"op": "isnan", "undefined": 1, "weak": 1},
    ]


def test_a_terminal_gets_a_progress_bar(sweep):
    ours, theirs = pty.openpty()
    with subprocess.Popen([sweep.path, *SMOKE], cwd=sweep.folder, stdout=theirs) as run:
        os.close(theirs)
        assert run.wait() == 0
        shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    assert "ETA" in shown
    assert "\r\033[K[" in shown


@pytest.mark.bulk
def test_a_budget_takes_failures_first_then_the_quick_suite_then_what_never_ran(sweep):
    small = ["run", "--op", "frac", "--sharded", "--jobs", 1, "--where"]
    sweep(*small, "tiles <= 16 AND rank < 4", "--fault", "refuse-legal", "--probes", 0, status=1)
    assert "0 were left out" in sweep(*small, "tiles <= 16", "--budget", "1h").stdout
    before = {row["id"]: row["status"] for row in sweep.sql("SELECT id, status FROM facts WHERE run = 1")}
    order = sweep.sql("SELECT id FROM facts WHERE run = 2 AND status = 'pass' ORDER BY position")
    sweep("run", "--op", "frac", "--sharded", "--suite", "quick")
    quick = {row["id"] for row in sweep.sql("SELECT id FROM facts WHERE run = 3")}
    last = [(before.get(row["id"]), row["id"] in quick) for row in order]
    tiers = [0 if status == "error" else 1 if is_quick else 3 if status else 2 for status, is_quick in last]
    assert tiers == sorted(tiers)
    assert set(tiers) == {0, 1, 2, 3}


def test_what_a_budget_leaves_out_is_not_run_until_a_resumption(sweep):
    command = ["run", "--op", "frac", "--partition", "1/10"]
    assert "left out" in sweep(*command, "--budget", "1ms", status=4).stdout
    assert set(statuses(sweep)) == {"not_run", "invalid"}
    sweep(*command, "--resume")
    assert set(statuses(sweep, "--run", 1)) == {"pass", "invalid"}


@pytest.mark.parametrize(
    ("changes", "fault", "status"),
    [
        ({}, "bad-range", 1),
        ({"ops": {"hardswish": {"tolerance": {"absolute": 3}}}}, "bad-range", 0),
        ({"ops": {"hardswish": {"domain": [-2, 2]}}}, "bad-range", 0),
        ({"ops": {"hardswish": {"tolerance": {"absolute": 3}, "least_pcc": 0.999999}}}, "bad-range", 1),
    ],
)
def test_a_suite_can_change_the_standard(sweep, changes, fault, status):
    (sweep.folder / "suite.json").write_text(json.dumps({"extends": "smoke", **changes}))
    sweep("run", "--op", "hardswish", "--suite", "suite.json", "--fault", fault, "--probes", 0, status=status)


def test_a_selection_with_nothing_to_run_is_not_green(sweep):
    sweep(*SMOKE, "--where", "rank = 9", status=4)
    illegal = write_lines(sweep.folder / "v.jsonl", [{"op": "frac", "shape": [32], "dtype": "int32", "memory": "L1"}])
    sweep("run", "--vectors", illegal, status=4)
    assert statuses(sweep) == {"invalid": 1}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--op", "hardswsh"], "did you mean 'hardswish'"),
        (["--shardd"], "--shardd"),
        (["--fault", "hung"], "hung"),
        (["--jobs", 0], "--jobs"),
        (["--timeout", "nan"], "--timeout"),
        (["--budget", "soon"], "soon"),
        (["--partition", "3/2"], "3/2"),
        (["--where", "colour = 1"], "colour"),
        (["--chip", "n151"], "n151"),
        (["--python", "python3"], "--device ttnn"),
        (["--device", "ttnn", "--fault", "hang"], "--fault"),
    ],
)
def test_bad_usage_names_the_cause_and_changes_nothing(sweep, flags, cause):
    assert cause in sweep(*SMOKE, *flags, status=2).stderr
    assert list(sweep.folder.iterdir()) == []


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_is_not_our_database_is_refused_and_left_alone(sweep, kind):
    path = sweep.folder / "sweep.db"
    if kind == "text":
        path.write_text("a shopping list\n" * 100)
    elif kind == "foreign":
        sweep.sql("CREATE TABLE recipes (name)")
    else:
        sweep(*SMOKE)
        sweep.sql("PRAGMA user_version = 999")
    before = path.read_bytes()
    for command in (SMOKE, ["report"]):
        assert "sweep.db" in sweep(*command, status=2).stderr
    assert path.read_bytes() == before
