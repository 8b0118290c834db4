"""Outputs compared input by input, and float32 against the unrounded value. The model's faults stand in for edits."""

import json

import pytest
from result_files import exported, load, write_lines

EVERY_VALUE = {"shape": [256, 256], "memory": "DRAM", "stimulus": "exhaustive"}
# From 2.25 to 2.75, bfloat16 steps by 1/64.
BAD_INPUTS, BAD_RANGE = 33, [[2.25, 2.75]]


def run(sweep, *faults, op="hardswish", flags=(), status=None, **keys):
    vectors = write_lines(sweep.folder / "v.jsonl", [{"op": op, **EVERY_VALUE, **keys}])
    planted = [word for fault in faults for word in ("--fault", fault)]
    return sweep("run", "--vectors", vectors, "--probes", 0, *planted, *flags, status=status)


def diff(sweep, *flags):
    return json.loads(sweep("diff", "--json", *flags, status=None).stdout)


def accuracy(sweep):
    [row] = json.loads(sweep("accuracy", "--json").stdout)["accuracy"]
    return row


def test_diff_counts_the_inputs_that_got_worse_or_better_and_says_where(sweep):
    run(sweep)
    run(sweep, "bad-range")
    [worse], [better] = (diff(sweep, "--base", base, "--run", 3 - base)["output_changed"] for base in (1, 2))
    assert (worse["better"], worse["worse"], worse["worse_inputs"]) == (0, BAD_INPUTS, BAD_RANGE)
    assert (better["better"], better["worse"], better["better_inputs"]) == (BAD_INPUTS, 0, BAD_RANGE)


def test_a_change_shows_between_two_green_runs_and_between_two_red_ones(sweep):
    for faults in ((), ("truncate-store",), ("bad-range",), ("bad-range", "truncate-store")):
        run(sweep, *faults, op="square")
    for base, status in ((1, "pass"), (3, "fail")):
        [change] = diff(sweep, "--base", base, "--run", base + 1)["output_changed"]
        assert (change["before"], change["after"], change["better"]) == (status, status, 0)
        assert change["worse"] > 1000


def test_equal_outputs_are_stored_once_and_go_with_their_last_run(sweep):
    for faults in (("bad-range",), (), ()):
        run(sweep, *faults)
    assert diff(sweep)["output_changed"] == []
    assert sweep.sql("SELECT count(*) AS n FROM outputs") == [{"n": 2}]
    sweep("prune", "--keep", 1)
    assert sweep.sql("SELECT count(*) AS n FROM outputs") == [{"n": 1}]


def test_a_merged_part_keeps_its_outputs(sweep):
    run(sweep)
    run(sweep, "bad-range", flags=("--db", "part.db"))
    sweep("merge", "part.db")
    assert diff(sweep)["output_changed"][0]["worse"] == BAD_INPUTS


def test_a_damaged_output_still_counts_as_changed(sweep):
    run(sweep)
    run(sweep, "truncate-store")
    sweep.sql("UPDATE outputs SET data = substr(data, 1, 40)")
    [change] = diff(sweep)["output_changed"]
    assert "worse" not in change


def test_the_table_of_a_pull_request_has_both_sides_and_its_command(sweep):
    run(sweep)
    run(sweep, "bad-range")
    table = sweep("diff", "--markdown", status=1).stdout
    header, _, row = ([cell.strip() for cell in line.split("|")] for line in table.splitlines() if line[:1] == "|")
    cells = dict(zip(header, row, strict=True))
    assert (cells["op"], cells["dtype"], cells["status"]) == ("hardswish", "bfloat16", "pass → **fail**")
    assert (cells["inputs better"], cells["inputs worse"]) == ("0", str(BAD_INPUTS))
    assert "sweep diff --base 1 --run 2 --markdown" in table


def test_changed_runs_again_on_the_model_only_if_a_fault_differs(sweep):
    run(sweep)
    assert "nothing has to run" in sweep("run", "--changed").stdout
    sweep("run", "--changed", "--fault", "truncate-store", status=1)


def test_a_written_entry_excuses_no_other_error_and_names_a_cast_s_dtype(sweep):
    run(sweep, "bad-range", status=1)
    sweep("triage", "--write-known", "known.json")
    [entry] = json.loads((sweep.folder / "known.json").read_text())["expected_failures"]
    assert (entry["max_wrong"], entry["input_intervals"]) == (BAD_INPUTS, BAD_RANGE)
    run(sweep, "bad-range", flags=("--known", "known.json"), status=0)
    entry["errors_by_input"] = [[2, 3.99, 1000, BAD_INPUTS - 1]]
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [entry]}))
    run(sweep, "bad-range", flags=("--known", "known.json"), status=1)

    run(sweep, "bad-range", op="typecast", output_dtype="float32", status=1)
    sweep("triage", "--write-known", "cast.json")
    [entry] = json.loads((sweep.folder / "cast.json").read_text())["expected_failures"]
    assert "output_dtype = 'float32'" in entry["where"]


def test_a_correctly_rounded_float32_result_is_up_to_half_an_ulp_from_the_truth(sweep):
    run(sweep, op="cbrt", dtype="float32", stimulus="magnitudes", status=0)
    row = accuracy(sweep)
    assert row["correctly_rounded"] == 1
    assert 0.499 < row["max_ulp_error"] <= 0.5
    assert row["mean_ulp_error"] == pytest.approx(0.25, abs=0.02)


def test_a_run_whose_errors_were_whole_ulps_makes_no_later_one_less_accurate(sweep):
    run(sweep, op="cbrt", dtype="float32", stimulus="magnitudes", flags=("--db", "new.db"))
    [new] = exported(sweep, "--db", "new.db")
    figures = {key: value for key, value in new["accuracy"].items() if key != "unrounded"}
    figures |= {"mean_ulp_error": 0, "bands": [[low, high, 0, 0, 0] for low, high, *_ in figures["bands"]]}
    load(sweep, [{**new, "max_ulp_error": 0, "accuracy": figures, "output_hash": None, "output_key": None}])
    load(sweep, [new])
    assert diff(sweep, "--base", 1)["less_accurate"] == []


@pytest.mark.bulk
def test_float32_says_its_share_searches_the_worst_and_keeps_no_output(sweep):
    command = ("run", "--op", "cbrt", "--suite", "float32", "--partition", "1/1024")
    assert "of all float32 inputs" in sweep(*command).stdout
    slices = sweep.sql("SELECT vector ->> '$.stimulus.range' IS NULL AS is_sample FROM facts WHERE status = 'pass'")
    samples = sum(row["is_sample"] for row in slices)
    assert 1 < samples < len(slices)
    assert accuracy(sweep)["covered"] == samples / 4096
    assert sweep.sql("SELECT count(*) AS n FROM outputs") == [{"n": 0}]
