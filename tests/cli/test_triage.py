"""What triage says of the model's planted faults, and what it does with probes and the file of known issues."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from findings import LAID_OUT, fit, ids, plant, triage
from result_files import load, result, vector, write_lines

SCRAMBLED = "output_shards_across > 1 AND output_pages_down > 1"
RAGGED_BLOCKS = "dtype = 'bfloat8_b' AND width % 16 != 0"
HALF = ("--partition", "1/2")


@pytest.fixture(scope="module")
def unseen(module_sweep):
    """A clean run under another seed."""
    ops = [word for op in ("heaviside", "frac", "softshrink") for word in ("--op", op)]
    module_sweep("run", *ops, "--sharded", "--seed", 7, "--where", LAID_OUT)
    return module_sweep.folder / "sweep.db"


@pytest.mark.parametrize(
    ("fault", "trigger", "outcome", "words"),
    [
        ("readback-order", SCRAMBLED, "fail at download (a transfer, not the op)", "right values in wrong places"),
        ("ignore-output-sharding", "output_same_grid AND output_moved", "fail at op", "wrong places"),
        ("drop-tail", "output_uneven", "fail at op", " edge, on core ("),
        ("overrun", "shard_pages % 2 = 1", "fail at op", "neighbouring guard tensor after the output on core ("),
        ("pad-exponent", RAGGED_BLOCKS, "fail at op", "next to the padding"),
        ("refuse-legal", "strategy = 'BLOCK' AND orientation = 'COL_MAJOR'", "error at op", "shard spec of N cores"),
        ("crash", "layout = 'ROW_MAJOR' AND width <= 64", "crash at upload", "SIGSEGV"),
    ],
)
@pytest.mark.bulk
def test_a_fault_is_one_finding_that_is_right_on_another_seed(sweep, unseen, fault, trigger, outcome, words):
    printed = plant(sweep, fault, flags=("--where", LAID_OUT)).stdout
    [finding] = triage(sweep)["findings"]
    assert fit(sweep, finding["condition"], trigger, unseen) >= 0.95
    # A red run ends with it.
    report = printed[printed.rindex("1 finding for") :]
    assert f"1. {finding['title']}\n   condition: {finding['condition']}\n" in report
    assert finding["title"].startswith("heaviside ")
    assert len(finding["title"]) <= 120
    assert f" {outcome}: " in report
    assert words in report


@pytest.mark.bulk
@pytest.mark.parametrize(
    ("fault", "op", "words"),
    [
        ("nan-blind", "isnan", "inputs of class nan"),
        ("bad-range", "hardswish", "inputs in [2.25, 2.75]: always 0"),
        ("int-as-float", "bitwise_not", "inputs of large magnitude"),
        ("ignore-scalar", "softshrink", "arguments: softshrink(lambd)"),
        ("wrong-op", "trunc", "the input comes back unchanged"),
    ],
)
def test_a_fault_of_values_is_named_by_its_inputs(sweep, fault, op, words):
    plant(sweep, fault, ops=[op], flags=("--partition", "1/8"))
    assert len(triage(sweep)["findings"]) == 1
    assert words in sweep("triage").stdout


@pytest.mark.bulk
def test_one_cause_is_one_finding_across_ops(sweep):
    ops = ["fill", "heaviside", "softshrink", "tril"]
    plant(sweep, "ignore-scalar", ops=ops, flags=("--partition", "1/10"))
    [finding] = triage(sweep)["findings"]
    assert (finding["condition"], finding["ops"]) == ("NOT default_params", ops)


@pytest.mark.parametrize(
    "triggers",
    [
        {"drop-tail": "output_uneven", "overrun": "shard_pages % 2 = 1"},
        {"readback-order": SCRAMBLED, "pad-exponent": RAGGED_BLOCKS},
    ],
)
@pytest.mark.bulk
def test_two_faults_at_once_are_two_findings(sweep, unseen, triggers):
    plant(sweep, *triggers, ops=["frac"], flags=())
    findings = triage(sweep)["findings"]
    assert len(findings) == 2
    for trigger in triggers.values():
        assert max(fit(sweep, finding["condition"], trigger, unseen) for finding in findings) >= 0.95


@pytest.mark.bulk
def test_the_rerun_line_fails_again_and_the_condition_selects_the_failures(sweep):
    plant(sweep, "refuse-legal")
    [finding] = triage(sweep)["findings"]
    failed = ids(sweep, "red")
    sweep(*shlex.split(finding["rerun"])[1:], status=1)
    plant(sweep, "refuse-legal", flags=("--partition", "1/3", "--where", finding["condition"], "--db", "again.db"))
    assert ids(sweep, "1", "again.db") == failed


def test_victims_of_earlier_vectors_get_no_condition(sweep):
    plant(sweep, "late-crash", flags=("--partition", "1/6"))
    sorted_out = triage(sweep)
    assert sorted_out["findings"] == []
    [group] = sorted_out["unstable"]
    assert (group["status"], group["stage"], group["count"]) == ("crash", "upload", len(ids(sweep, "unstable")))


@pytest.mark.parametrize(("fault", "words"), [("truncate-store", "all on one side"), ("sick-device", "was sick")])
def test_a_green_run_s_warnings_and_notes_are_listed(sweep, fault, words):
    plant(sweep, fault, ops=["hardswish"], flags=("--partition", "1/8"), status=0)
    assert words in sweep("triage").stdout
    sorted_out = triage(sweep)
    assert words in json.dumps(sorted_out["warnings"] + sorted_out["notes"])


def test_a_few_failures_that_look_alike_are_a_tentative_finding(sweep):
    alike = {"status": "fail", "stage": "op", "message": "the output holds a float's bits"}
    lines = [{"vector": vector(n, "fill", dtype="int32"), **alike} for n in range(4)]
    lines += [{"vector": vector(n, "fill"), "status": "pass"} for n in range(7)]
    load(sweep, lines)
    [finding] = triage(sweep)["findings"]
    assert (finding["condition"], finding["tentative"]) == ("dtype = 'int32'", True)
    # With nothing to say that they are alike, so few could be chance.
    load(sweep, [{"vector": line["vector"], "status": line["status"]} for line in lines])
    assert triage(sweep)["findings"] == []


def test_a_message_that_the_runtime_throws_twice_in_a_short_run_is_a_finding(sweep):
    thrown = {"status": "error", "stage": "op", "message": "kernel file 7 is missing"}
    lines = [{"vector": vector(n, op), "status": "pass"} for n in range(6) for op in ("relu", "abs")]
    load(sweep, [*lines, result(0, **thrown), result(1), result(2, **thrown)])
    [finding] = triage(sweep)["findings"]
    assert (finding["message"], finding["tentative"]) == ("kernel file N is missing", True)
    assert (finding["failed"], finding["matched"]) == (2, 3)


def test_a_cause_that_throws_on_some_of_its_vectors_is_not_split_by_symptom(sweep):
    thrown = {"status": "error", "stage": "op", "message": "the buffer is too small"}
    wrong = {"status": "fail", "stage": "op", "message": "7 wrong"}
    lines = [{"vector": vector(n, op), "status": "pass"} for n in range(20) for op in ("relu", "abs")]
    # One float32 vector in eight passes, which a term for the op would keep out.
    for op, look in (("relu", thrown), ("abs", wrong)):
        outcomes = [{"status": "pass"} if op == "abs" and n in (1, 2, 8, 11, 15, 22) else look for n in range(24)]
        lines += [{"vector": vector(n, op, dtype="float32"), **one} for n, one in enumerate(outcomes)]
    load(sweep, lines)
    [finding] = triage(sweep)["findings"]
    assert (finding["condition"], finding["count"]) == ("dtype = 'float32'", 42)


def test_a_condition_s_words_agree_with_a_plural_fact(sweep):
    sweep("run", "--op", "softshrink", "--suite", "accuracy", "--fault", "ignore-scalar", status=1)
    [finding] = triage(sweep)["findings"]
    assert "the scalars are " in finding["words"]


def run_squares(sweep, fault, sides):
    """Vectors whose size, grid, shards across and pages down all grow together."""
    lines = [
        {
            "op": "heaviside",
            "shape": [batches, 32 * side * side // batches, 32 * side],
            "memory": {"strategy": "BLOCK", "grid": {"y": side, "x": side}},
            "dtype": dtype,
        }
        for side in sides
        for dtype in ("bfloat16", "float32", "bfloat8_b")
        for batches in {1, side}
    ]
    sweep("run", "--vectors", write_lines(sweep.folder / "v.jsonl", lines), "--fault", fault, "--probes", 0, status=1)


@pytest.mark.bulk
def test_probes_choose_between_conditions_that_the_run_cannot(sweep, unseen):
    run_squares(sweep, "readback-order", [1, 2, 3])
    assert all(fit(sweep, one["condition"], SCRAMBLED, unseen) < 0.9 for one in triage(sweep)["findings"])
    stored = ids(sweep, "1")
    probed = triage(sweep, "--probe", "--calls", 150)
    [finding] = probed["findings"]
    assert fit(sweep, finding["condition"], SCRAMBLED, unseen) >= 0.95
    assert 0 < probed["probes"] <= 150
    assert ids(sweep, "1") == stored


def test_probes_explain_a_single_failure(sweep, unseen):
    lines = [vector(0, "frac"), {**vector(0, "frac", dtype="bfloat8_b"), "shape": [32, 40]}]
    vectors = write_lines(sweep.folder / "v.jsonl", lines)
    sweep("run", "--vectors", vectors, "--fault", "pad-exponent", "--probes", 0, status=1)
    assert triage(sweep)["findings"] == []
    [finding] = triage(sweep, "--probe")["findings"]
    assert fit(sweep, finding["condition"], RAGGED_BLOCKS, unseen) >= 0.95
    # The condition names one dtype, so each of the others has been tried where the rest of it holds.
    tried = sweep.sql("SELECT DISTINCT dtype FROM probes JOIN vectors ON key = vector_key WHERE width % 16 != 0")
    assert {row["dtype"] for row in tried} >= {"bfloat16", "float32", "bfloat8_b", "bfloat4_b"}
    # It does not say which of TT-NN's programs it is about, so both have been tried.
    inside = sweep.sql(f"SELECT DISTINCT binary FROM probes JOIN vectors ON key = vector_key WHERE {RAGGED_BLOCKS}")
    assert {row["binary"] for row in inside} == {0, 1}


@pytest.mark.bulk
def test_a_confirmed_condition_gives_way_to_a_wider_one_that_the_run_supports(sweep):
    plant(sweep, "refuse-legal", flags=(*HALF, "--probes", 0))
    cause = "strategy = 'BLOCK' AND orientation = 'COL_MAJOR'"
    narrow = f"{cause} AND layout = 'ROW_MAJOR'"
    key = sweep.sql(f"SELECT vector_key FROM facts WHERE red AND {narrow}")[0]["vector_key"]
    sweep.sql("INSERT INTO experiments VALUES (1, ?, ?, 'words', 'evidence', NULL)", key, narrow)
    sweep.sql("DELETE FROM findings")
    [finding] = triage(sweep)["findings"]
    assert ids(sweep, finding["condition"]) == ids(sweep, cause)
    assert (finding["count"], finding["confirmed"]) == (len(ids(sweep, "red")), False)


@pytest.mark.bulk
def test_written_entries_excuse_the_same_faults_and_no_other(sweep):
    known = sweep.folder / "known.json"
    skip = {"where": "rank = 3", "reason": "ours"}
    known.write_text(json.dumps({"skip": [skip]}))
    plant(sweep, "refuse-legal", "drop-tail", flags=HALF)
    assert "2 entries added" in sweep("triage", "--write-known", known, "--ticket", "OPS-1").stderr
    assert "0 entries added" in sweep("triage", "--write-known", known).stderr
    written = json.loads(known.read_text())
    assert written["skip"] == [skip]
    assert [entry["ticket"] for entry in written["expected_failures"]] == ["OPS-1", "OPS-1"]

    again = (*HALF, "--seed", 3, "--known", known)
    plant(sweep, "refuse-legal", "drop-tail", flags=again, status=0)
    assert all("OPS-1" in finding["expected"] for finding in triage(sweep)["findings"])
    plant(sweep, "refuse-legal", "pad-exponent", flags=again, status=1)


@pytest.mark.bulk
def test_an_entry_for_every_vector_keeps_to_the_ops_that_ran(sweep):
    few = ("--partition", "1/40")
    plant(sweep, "wrong-op", ops=["trunc"], flags=few)
    sweep("triage", "--write-known", "known.json")
    plant(sweep, "wrong-op", ops=["trunc"], flags=(*few, "--known", "known.json"), status=0)
    plant(sweep, "wrong-op", ops=["hardswish"], flags=(*few, "--known", "known.json"), status=1)


def test_a_file_that_is_not_of_known_issues_is_left_alone(sweep):
    load(sweep, [result(n, "fail") for n in range(5)])
    other = sweep.folder / "other.json"
    other.write_text('{"groups": []}')
    assert "other.json" in sweep("triage", "--write-known", other, status=2).stderr
    assert other.read_text() == '{"groups": []}'


def test_a_device_s_message_cannot_drive_the_terminal(sweep):
    load(sweep, [result(n, "error", message="\x1b[2J gone\x07\nsecond line") for n in range(5)])
    printed = sweep("triage").stdout
    assert "gone" in printed
    assert not {"\x1b", "\x07"} & set(printed)


@pytest.mark.bulk
def test_the_scoreboard_compares_the_two_ways(sweep):
    script = Path(__file__).resolve().parents[2] / "scripts" / "scoreboard"
    command = [sys.executable, script, "pad-exponent", "truncate-store", "accept-illegal"]
    env = {**os.environ, "SWEEP_PROGRAM": str(sweep.path)}
    printed = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    rows = [line.split(" | ") for line in printed.splitlines()[2:5]]
    assert [row[2] for row in rows] == ["`fail` at op", "a warning", "`sweep audit`"]
    assert [row[3].split()[0] for row in rows] == ["caught", "**missed**", "**missed**"]
    assert "width % 16 != 0" in rows[0][4]
