"""Against TT-NN 0.59 on the simulator, whose faults are known. Skipped unless SWEEP_TTNN_PYTHON is set."""

import json

import pytest
from conftest import ROOT
from result_files import write_lines

SOUND_OPS = ["--op", "hardswish", "--op", "heaviside", "--op", "bitwise_not", "--suite", "smoke"]
BLOCKS = {"strategy": "BLOCK", "orientation": "ROW_MAJOR", "grid": {"y": 2, "x": 2}}


@pytest.fixture
def on_runtime(sweep, ttnn_python):
    def run(*flags, command="run", status=0, python=ttnn_python):
        return sweep(command, *flags, "--device", "ttnn", "--python", python, status=status)

    return run


def test_sound_ops_pass_between_guards_and_on_poison(sweep, on_runtime):
    on_runtime(*SOUND_OPS)
    assert sweep.sql("SELECT DISTINCT status FROM facts") == [{"status": "pass"}]
    watched = sweep.sql("SELECT DISTINCT guards_adjacent, poisoned FROM facts WHERE NOT composite")
    assert watched == [{"guards_adjacent": 1, "poisoned": 1}]


def test_the_read_back_fault_is_put_down_to_the_transfer(sweep, on_runtime, ttnn_python_as_released):
    on_runtime(*SOUND_OPS, status=1, python=ttnn_python_as_released)
    scrambled = sweep.sql("SELECT DISTINCT op, status, stage FROM facts WHERE shards_across > 1 AND pages_down > 1")
    assert sorted(tuple(row.values()) for row in scrambled) == [
        (op, "fail", "download") for op in ("bitwise_not", "hardswish", "heaviside")
    ]


def test_the_run_goes_on_after_the_simulator_gives_up(sweep, on_runtime):
    tile = {"shape": [32, 32], "memory": "DRAM"}
    lines = [{"op": "mish", **tile}, {"op": "fill", **tile}, {"op": "fill", "dtype": "int32", **tile}]
    on_runtime("--vectors", write_lines(sweep.folder / "v.jsonl", lines), status=1)
    rows = sweep.sql("SELECT status, message FROM facts ORDER BY op, dtype")
    assert [row["status"] for row in rows] == ["pass", "fail", "not_run"]
    assert "ERROR: " in rows[2]["message"]


def test_an_output_of_the_other_orientation_fails(sweep, on_runtime):
    turned = {**BLOCKS, "orientation": "COL_MAJOR"}
    vector = {"op": "heaviside", "shape": [64, 64], "memory": BLOCKS, "output_memory": turned}
    on_runtime("--vectors", write_lines(sweep.folder / "v.jsonl", [vector]), status=1)
    assert sweep.sql("SELECT status, stage FROM facts") == [{"status": "fail", "stage": "op"}]


def test_the_hard_activations_fail_near_their_knee_in_block_floats_as_the_example_expects(sweep, on_runtime):
    tensor = {"dtype": "bfloat8_b", "shape": [256, 256], "memory": "L1"}
    vectors = write_lines(sweep.folder / "v.jsonl", [{"op": op, **tensor} for op in ("hardsigmoid", "hardswish")])
    on_runtime("--vectors", vectors, "--known", ROOT / "examples" / "expected-failures-ttnn-0.59.json")
    rows = sweep.sql("SELECT status, stage, worst FROM facts")
    assert [(row["status"], row["stage"], json.loads(row["worst"])["input"]) for row in rows] == [
        ("fail", "op", -2.78125)
    ] * 2


def test_odd_rows_get_no_innocent_vector_blamed(sweep, on_runtime):
    rows = {"strategy": "HEIGHT", "orientation": "ROW_MAJOR", "grid": {"y": 1, "x": 2}}
    lines = []
    for size, width in enumerate((33, 7, 101), 1):
        lines.append({"op": "heaviside", "shape": [64, width], "layout": "ROW_MAJOR", "memory": rows})
        lines.append({"op": "heaviside", "shape": [64 * size, 64], "memory": BLOCKS})
    allowed = "odd-row-bytes,row-major-shard-width,row-major-shard-size"
    on_runtime("--vectors", write_lines(sweep.folder / "v.jsonl", lines), "--allow", allowed, status=1)
    assert sweep.sql("SELECT DISTINCT status FROM facts WHERE layout = 'TILE'") == [{"status": "pass"}]
    assert sweep.sql("SELECT id FROM facts WHERE layout = 'ROW_MAJOR' AND status = 'pass'") == []


def test_the_exhaustive_suite_finds_where_lgamma_is_wrong(sweep, on_runtime):
    on_runtime("--op", "lgamma", "--suite", "exhaustive", status=1)
    [row] = sweep.sql("SELECT damage FROM facts")
    assert any(low <= 2.047 <= high for low, high in json.loads(row["damage"])["intervals"])


def test_the_special_suite_finds_the_blind_predicates(sweep, on_runtime):
    on_runtime("--op", "isnan", "--op", "isposinf", "--suite", "special", "--where", "dtype = 'bfloat16'", status=1)
    failed = sweep.sql("SELECT DISTINCT op, stimulus FROM facts WHERE status = 'fail' ORDER BY op")
    assert [tuple(row.values()) for row in failed] == [("isnan", "nan"), ("isposinf", "infinities")]


def test_the_runtime_enforces_the_rules_about_tensors(on_runtime):
    audit = on_runtime("--op", "heaviside", "--samples", 2, "--json", command="audit", status=None)
    verdicts = {rule["rule"]: rule["verdict"] for rule in json.loads(audit.stdout)["rules"]}
    assert [verdicts[rule] for rule in ("shard-not-tiles", "too-many-shards", "block-axis")] == ["enforced"] * 3
