"""The two questions: an output against its twin's, bit for bit, and the plain output against the true function."""

import json

import pytest
from result_files import write_lines
from stand_in_host import SHARDED, relu

EVERY_VALUE = {"shape": [256, 256], "memory": "DRAM", "stimulus": "exhaustive"}


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_one_flipped_low_bit_in_a_shard_is_a_fault_of_placement(sweep, dtype):
    sweep("run", "--op", "tanh", "--suite", "smoke", "--dtype", dtype, "--fault", "low-bit", "--probes", 0, status=1)
    rows = sweep.sql("SELECT DISTINCT output_sharded, status, blame, wrong FROM facts WHERE status != 'invalid'")
    assert {tuple(row.values()) for row in rows} - {(0, "pass", None, 0)} == {(1, "fail", "placement", 1)}


def test_a_slightly_inaccurate_op_is_red_once_and_not_in_its_shardings(host):
    host.choose(
        [relu(64, op="tanh", memory=SHARDED, dtype="float32"), relu(96, op="tanh", dtype="float32", stimulus="uniform")]
    )
    host.run(faults=[{"act": "inexact", "op": "tanh"}], status=1)
    assert [(row["width"], row["blame"]) for row in host.results()] == [(96, "op")]


def test_accuracy_gives_the_error_of_truncation_and_diff_names_the_loss(sweep):
    vectors = write_lines(sweep.folder / "v.jsonl", [{"op": "square", **EVERY_VALUE}])
    figures = []
    for fault in ([], ["--fault", "truncate-store"]):
        sweep("run", "--vectors", vectors, *fault)
        [entry] = json.loads(sweep("accuracy", "--json").stdout)["accuracy"]
        figures.append(entry)
    rounded, truncated = figures
    assert rounded["max_ulp_error"] <= 0.5 < 0.95 < truncated["max_ulp_error"] < 1
    assert rounded["correctly_rounded"] == 1 > truncated["correctly_rounded"]
    worse = json.loads(sweep("diff", "--base", 1, "--json").stdout)
    assert [change["op"] for change in worse["less_accurate"]] == ["square"]
    sweep("diff", "--base", 1, "--fail-on-accuracy-loss", status=1)
    better = json.loads(sweep("diff", "--run", 1, "--base", 2, "--json", "--fail-on-accuracy-loss").stdout)
    assert [change["op"] for change in better["more_accurate"]] == ["square"]


def test_a_loss_shows_though_the_base_left_that_op_out(sweep):
    for ops, fault in (["neg", "square"], []), (["neg"], []), (["neg", "square"], ["--fault", "truncate-store"]):
        vectors = write_lines(sweep.folder / "v.jsonl", [{"op": op, **EVERY_VALUE} for op in ops])
        sweep("run", "--vectors", vectors, *fault)
    worse = json.loads(sweep("diff", "--json", "--fail-on-accuracy-loss", status=1).stdout)
    assert [change["op"] for change in worse["less_accurate"]] == ["square"]


def test_results_that_are_0_are_counted_as_lost(sweep):
    vectors = write_lines(sweep.folder / "v.jsonl", [{"op": "hardswish", **EVERY_VALUE}])
    sweep("run", "--vectors", vectors, "--fault", "bad-range", status=1)
    # From 2.25 to 2.75, bfloat16 steps by 1/64.
    assert sweep.sql("SELECT lost, max_ulp_error <= 0.5 AS rest_is_right FROM facts") == [
        {"lost": 33, "rest_is_right": 1}
    ]
