"""Ops that the catalogue lacks: functions of `ttnn`, and those of a file of ops. The stand-in runs them."""

import json
import subprocess
import sys

import pytest
from result_files import write_lines

MODULE = """
import pathlib
import ttnn

pathlib.Path(__file__).with_name("imported").touch()
gate = ttnn.unary("gate", lambda x, alpha: alpha * x)


def golden(x, alpha):
    return alpha * x


def throws(x, alpha):
    raise ValueError("no such thing")


def first_row(x, alpha):
    return x.reshape(-1)[:3]
"""
GATE = {"name": "my_gate", "function": "mine:gate", "reference": "mine:golden", "params": {"alpha": [0.5, 4.0]}}
SHARDS_WRONG = {"act": "wrong", "op": "gate", "sharded": True}


@pytest.fixture
def on_host(host, sweep):
    def call(*words, faults=(), status=0):
        device = ["--device", "ttnn", "--python", sys.executable]
        return sweep(*words, *device, status=status, env=host.environment(*faults))

    return call


def declare(sweep, **changes):
    (sweep.folder / "mine.py").write_text(MODULE)
    (sweep.folder / "ops.json").write_text(json.dumps({"ops": [{**GATE, "dtypes": ["float32"], **changes}]}, indent=1))
    return ["--ops", "ops.json", "--op", "my_gate", "--suite", "smoke", "--probes", 0]


def test_a_function_of_ttnn_is_judged_by_its_golden_function_in_the_dtypes_that_it_takes(sweep, on_host):
    others = ["bfloat8_b", "bfloat4_b", "int32", "uint8", "uint16", "uint32"]
    refusals = [{"act": "throw", "op": "halve", "dtype": dtype, "words": "unsupported dtype"} for dtype in others]
    run = ["run", "--op", "halve", "--suite", "smoke", "--probes", 0]
    on_host(*run, faults=refusals)
    assert {row["dtype"] for row in sweep.sql("SELECT dtype FROM facts WHERE status = 'pass'")} == {
        "bfloat16",
        "float32",
    }
    on_host(*run, faults=[*refusals, {"act": "wrong", "op": "halve"}], status=1)
    assert sweep.sql("SELECT DISTINCT blame FROM facts WHERE red") == [{"blame": "op"}]


def test_a_misspelt_name_gets_its_suggestion(on_host):
    assert "did you mean 'hardswish'" in on_host("run", "--op", "hardswsh", status=2).stderr


def test_the_functions_that_the_catalogue_lacks_are_listed(host, sweep):
    listed = sweep("list", "--missing", "--python", sys.executable, env=host.environment()).stdout
    assert "halve" in listed
    assert "relu" not in listed


def test_a_fault_in_a_declared_op_is_found_shrunk_and_reproduced(host, sweep, on_host):
    on_host("run", *declare(sweep), faults=[SHARDS_WRONG], status=1)
    rows = sweep.sql("SELECT id, sharded, status, blame FROM facts WHERE status != 'invalid'")
    assert {(row["sharded"], row["status"], row["blame"]) for row in rows} == {
        (0, "pass", None),
        (1, "fail", "placement"),
    }
    failed = next(row["id"] for row in rows if row["sharded"])
    shrunk = on_host("shrink", failed, "--ops", "ops.json", "--json", "--calls", 30, faults=[SHARDS_WRONG])
    smallest = json.loads(shrunk.stdout)["id"]
    sweep("repro", smallest, "--ops", "ops.json", "--python", sys.executable, env=host.environment())
    [script] = sweep.folder.glob("test_my_gate_*.py")
    statuses = [
        subprocess.run([sys.executable, script], env=host.environment(*faults), capture_output=True, check=False)
        for faults in ([SHARDS_WRONG], [])
    ]
    assert [done.returncode for done in statuses] == [1, 0], statuses


def test_results_are_read_without_the_file_and_run_none_of_its_code(sweep, on_host):
    on_host("run", *declare(sweep), faults=[SHARDS_WRONG], status=1)
    (sweep.folder / "imported").unlink()
    (sweep.folder / "results.jsonl").write_text(sweep("export", "--format", "jsonl").stdout)
    sweep("import", "results.jsonl", "--db", "imported.db")
    sweep("merge", "sweep.db", "--db", "merged.db")
    for database in ("sweep.db", "imported.db", "merged.db"):
        assert "my_gate" in sweep("triage", "--db", database).stdout
        sweep("dashboard", "--db", database, "--out", "site")
    assert not (sweep.folder / "imported").exists()


@pytest.mark.parametrize(
    ("reference", "words"), [("throws", "no such thing"), ("first_row", "shape"), ("gone", "gone")]
)
def test_a_bad_reference_is_the_files_error(sweep, on_host, reference, words):
    said = on_host("run", *declare(sweep, reference=f"mine:{reference}"), status=2).stderr
    assert "ops.json" in said
    assert words in said
    assert not (sweep.folder / "sweep.db").exists() or sweep.sql("SELECT id FROM facts WHERE red") == []


def test_a_bad_entry_is_refused_with_its_line(sweep, on_host):
    assert "ops.json:" in on_host("run", *declare(sweep, function="mine:gate; import os"), status=2).stderr


@pytest.mark.parametrize("value", [float("nan"), float("inf"), [1, float("-inf")]])
def test_a_param_that_is_not_finite_is_refused(sweep, on_host, value):
    said = on_host("run", *declare(sweep, params={"alpha": [value]}), status=2).stderr
    assert "ops.json:" in said
    assert "alpha must be finite" in said


def test_a_vector_of_a_declared_op_needs_its_file(sweep):
    vectors = write_lines(sweep.folder / "v.jsonl", [{"op": "my_gate", "shape": [32, 32], "memory": "DRAM"}])
    assert "my_gate" in sweep("run", "--vectors", vectors, status=2).stderr


def test_an_op_may_have_capitals_in_its_name(host, sweep, on_host):
    declare(sweep, name="MyOp")
    run = ["run", "--ops", "ops.json", "--suite", "smoke", "--probes", 0, "--where", "op = 'MyOp'"]
    on_host(*run, "--op", "MyOp", faults=[SHARDS_WRONG], status=1)
    assert sweep.sql("SELECT DISTINCT op FROM facts") == [{"op": "MyOp"}]
    sweep("triage", "--write-known", "known.json")
    done = on_host(*run, "--op", "myop", "--known", "known.json", faults=[SHARDS_WRONG])
    assert "names no real op" not in done.stdout
    failed = sweep.sql("SELECT id FROM facts WHERE status = 'fail'")[0]["id"]
    assert (
        "test_MyOp_"
        in sweep("repro", failed, "--ops", "ops.json", "--python", sys.executable, env=host.environment()).stdout
    )
    sweep("dashboard", "--out", "site")
