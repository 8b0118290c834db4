"""The whole catalogue: its suites on the model, its page, and a shipped file of expected failures."""

import json

import pytest
from conftest import ROOT

BITWISE = ("not", "and", "or", "xor", "left_shift", "right_shift")


def op_names(sweep):
    return {op["name"] for op in json.loads(sweep("list", "--json").stdout)}


@pytest.mark.parametrize(
    ("flags", "left_out"),
    [
        (["--suite", "smoke", "--seed", 1], set()),
        (["--suite", "special"], set()),
        (["--suite", "exhaustive"], {f"bitwise_{name}" for name in BITWISE}),
        (["--suite", "quick"], set()),
        (["--sharded", "--partition", "1/30", "--seed", 2], set()),
        (["--interleaved", "--partition", "1/8", "--seed", 3], set()),
    ],
    ids=["smoke", "special", "exhaustive", "quick, with accuracy", "nightly sharded", "nightly interleaved"],
)
@pytest.mark.bulk
def test_every_op_passes_on_the_model(sweep, flags, left_out):
    sweep("run", "--all", *flags)
    assert {row["status"] for row in sweep.sql("SELECT DISTINCT status FROM facts")} <= {"pass", "invalid"}
    passed = {row["op"] for row in sweep.sql("SELECT DISTINCT op FROM facts WHERE status = 'pass'")}
    assert passed == op_names(sweep) - left_out
    assert len(passed | left_out) == 200


def test_the_page_of_ops_ends_with_the_catalogue(sweep):
    page = (ROOT / "docs" / "ops.md").read_text(encoding="utf-8")
    assert page[page.index("| op | other names |") :] == sweep("list", "--markdown").stdout, (
        "replace the table in docs/ops.md with the output of `sweep list --markdown`"
    )


@pytest.mark.parametrize(("value", "whole"), [(-2.5, -2), (3.7, 3), (-0.9, 0), (2.999, 2), (1001.5, 1001)])
def test_an_int32_fill_truncates_as_tt_langs_simulator_does(sweep, value, whole):
    # The integers are tt-lang-sim 1.1.6's. With the scalar ignored, the verdict has to say what it wanted.
    fill = ["--op", "ttl.block.fill", "--shape", "32,64", "--dtype", "int32", "--param", f"value={value}"]
    fill += ["--probes", 0]
    sweep("run", *fill)
    if whole != -2:
        assert f"got -2, want {whole}" in sweep("run", *fill, "--fault", "ignore-scalar", status=1).stdout


def test_the_shipped_file_excuses_the_fault_that_it_names_and_no_worse_one(sweep):
    known = ["--suite", "exhaustive", "--known", "ttnn-0.59-wormhole", "--runtime", "0.59.0"]
    predicates = [word for op in ("isfinite", "isinf", "isnan", "isneginf", "isposinf") for word in ("--op", op)]
    sweep("run", *predicates, *known, "--fault", "nan-blind")
    assert sweep.sql("SELECT count(*) AS n FROM facts WHERE status = 'fail' AND expected LIKE '%always%'") == [{"n": 5}]
    sweep("run", "--op", "hardswish", *known, "--fault", "wrong-op", "--probes", 0, status=1)
    assert "max_wrong 255" in sweep.sql("SELECT warning FROM facts WHERE run = 2")[0]["warning"]


def test_the_model_promotes_integers_beside_a_fraction(sweep):
    call = {"op": "multiply", "params": {"scalar": 2.5}, "dtype": "int32", "shape": [32, 64], "memory": "DRAM"}
    forms = [{}, {"memory": "L1"}, {"output": "preallocated"}, {"output": "in_place"}]
    (sweep.folder / "v.jsonl").write_text("".join(json.dumps(call | form) + "\n" for form in forms))
    sweep("run", "--vectors", "v.jsonl")
    rows = sweep.sql("SELECT output, output_dtype, status FROM facts")
    assert {tuple(row.values()) for row in rows} == {
        ("new", "float32", "pass"),
        ("preallocated", "float32", "pass"),
        ("in_place", "float32", "invalid"),
    }
