"""shrink, repro and show, on the model's planted faults."""

import ast
import json
import math
import re
import shlex
import sys

import numpy as np
import pytest
from findings import ids, plant, triage
from result_files import load, result, write_lines

BLOCKS = {"strategy": "BLOCK", "orientation": "COL_MAJOR", "grid": {"y": 4, "x": 6}}
LARGE = {"op": "heaviside", "shape": [2, 3, 96, 384], "dtype": "float32", "memory": BLOCKS}
# Two shards down and three across, of which the last column is partial.
UNEVEN = {
    "op": "hardtanh",
    "shape": [64, 160],
    "dtype": "float32",
    "memory": {"strategy": "BLOCK", "grid": {"y": 2, "x": 3}, "shard_shape": [32, 64]},
}
NARROW = {
    **LARGE,
    "layout": "ROW_MAJOR",
    "shape": [6, 256, 64],
    "memory": {**BLOCKS, "strategy": "HEIGHT", "orientation": "ROW_MAJOR"},
}
HOSTILE = "\"\"\"''' ``` | <img src=x> \\N{x} \x1b[2J\rimport os\n```\n# coding: utf-7\nimport os\u2028é\\"


def run_in_order(sweep, vectors, *flags, status=1):
    """The id of the last."""
    file = write_lines(sweep.folder / "v.jsonl", vectors)
    sweep("run", "--vectors", file, "--jobs", 1, "--probes", 0, *flags, status=status)
    return sweep.sql("SELECT id FROM facts ORDER BY run DESC, position DESC")[0]["id"]


def shrink(sweep, *words):
    return json.loads(sweep("shrink", "--json", *words).stdout)


def repro(sweep, *words):
    """The files that it wrote, by suffix."""
    paths = [sweep.folder / line for line in sweep("repro", *words).stdout.splitlines()]
    return {path.suffix: path for path in paths}


def imports_of(source):
    nodes = list(ast.walk(ast.parse(source)))
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}


@pytest.mark.bulk
@pytest.mark.parametrize(
    ("fault", "vector", "outcome", "tiles"),
    [
        ("readback-order", LARGE, ("fail", "download"), 4),
        ("refuse-legal", LARGE, ("error", "op"), 1),
        ("overrun", LARGE, ("fail", "op"), 1),
        ("drop-tail", UNEVEN, ("fail", "op"), 2),
        ("pad-exponent", {**LARGE, "dtype": "bfloat8_b", "shape": [3, 96, 381], "memory": "L1"}, ("fail", "op"), 1),
        ("crash", NARROW, ("crash", "upload"), 1),
    ],
)
def test_the_smallest_vector_is_legal_and_fails_in_the_same_way(sweep, fault, vector, outcome, tiles):
    small = shrink(sweep, run_in_order(sweep, [vector], "--fault", fault))
    assert math.prod(small["vector"]["shape"]) <= tiles * 1024
    sweep("run", "--vector", small["id"])
    sweep("run", "--vector", small["id"], "--fault", fault, "--probes", 0, status=1)
    assert [tuple(row.values()) for row in sweep.sql("SELECT status, stage FROM facts WHERE run = 3")] == [outcome]


def test_shrink_keeps_to_its_budget_and_says_when_it_ran_out(sweep):
    small = shrink(sweep, run_in_order(sweep, [LARGE], "--fault", "readback-order"), "--calls", 5)
    assert small["calls"] <= 5
    assert small["out_of_calls"]


def test_a_vector_that_passes_has_nothing_to_shrink(sweep):
    assert "passes" in sweep("shrink", run_in_order(sweep, [LARGE], status=0), status=4).stderr


def first_stage(sweep, victim, db):
    """Where its first attempt failed, or None."""
    [row] = sweep.sql(
        "SELECT coalesce(first_attempt ->> 'stage', stage) AS stage FROM facts WHERE id = ?", victim, db=db
    )
    return row["stage"]


@pytest.mark.bulk
@pytest.mark.parametrize(("fault", "status"), [("stale-program", "fail"), ("late-crash", "crash"), ("leak", None)])
def test_the_shortest_sequence_needs_each_of_its_vectors(sweep, fault, status):
    plant(
        sweep,
        fault,
        ops=["frac"],
        flags=("--where", "l1_bytes > 60000") if fault == "leak" else ("--partition", "1/6"),
    )
    victim = triage(sweep)["unstable"][0]["example"]
    found = shrink(sweep, victim)
    assert (found["id"], found["status"]) == (victim, status or "out_of_memory")
    assert 1 <= len(found["after"]) <= (1 if status else 8)

    earlier = [entry["vector"] for entry in found["after"]]
    run_in_order(sweep, [*earlier, found["vector"]], "--fault", fault, "--db", "whole.db")
    assert ids(sweep, "unstable", "whole.db") == {victim}
    for left_out in range(len(earlier)):
        rest = earlier[:left_out] + earlier[left_out + 1 :]
        run_in_order(sweep, [*rest, found["vector"]], "--fault", fault, "--db", f"{left_out}.db", status=None)
        # With less leaked, the input may fit and the output not, which is another failure.
        assert first_stage(sweep, victim, f"{left_out}.db") != first_stage(sweep, victim, "whole.db")

    source = repro(sweep, *shlex.split(found["repro"])[2:])[".py"].read_text()
    assert source.count("def run_earlier_") == len(earlier)
    assert len(list(sweep.folder.glob("input_*.bin"))) == len(earlier) + 1


def test_a_repro_holds_the_run_s_input_and_the_right_answers(sweep):
    files = repro(sweep, run_in_order(sweep, [UNEVEN], "--fault", "drop-tail"), "--out", "a folder")
    source = files[".py"].read_text()
    assert {name.partition(".")[0] for name in imports_of(source)} - sys.stdlib_module_names == {"torch", "ttnn"}
    assert f'load("{files[".bin"].name}", [64, 160], torch.float32)' in source
    assert "ttnn.hardtanh(tensor, min_val=-1.0, max_val=1.0, memory_config=config)" in source

    values = np.fromfile(files[".bin"], dtype=np.float32, count=64 * 160).reshape(64, 160)
    low, high = np.fromfile(files[".bin"], dtype=np.float64, offset=values.nbytes).reshape(2, 64, 160)
    worst = json.loads(sweep.sql("SELECT worst FROM facts")[0]["worst"])
    assert values[tuple(worst["index"])] == worst["input"]
    # The op is exact, but for a subnormal that may be flushed.
    assert np.allclose(low, values.clip(-1, 1), rtol=0, atol=2e-38)
    assert np.allclose(high, values.clip(-1, 1), rtol=0, atol=2e-38)


@pytest.mark.bulk
@pytest.mark.parametrize(
    ("fault", "check"), [("overrun", "wrote outside its output"), ("readback-order", "test_upload_and_download_alone")]
)
def test_a_repro_looks_where_the_fault_showed_also_after_shrinking(sweep, fault, check):
    large = run_in_order(sweep, [LARGE], "--fault", fault)
    for key in (large, shrink(sweep, large)["id"]):
        assert check in repro(sweep, key)[".py"].read_text()


def test_a_ticket_has_the_shard_spec_the_chip_and_the_runtime(sweep):
    ticket = repro(sweep, run_in_order(sweep, [UNEVEN], "--fault", "drop-tail"), "--markdown")[".md"].read_text()
    for words in ("6 shards of 32x64", "| Chip | n150 |", "| Runtime version | 0.81.1 |", "no hardware ran", "*5"):
        assert words in ticket


def test_hostile_text_stays_text(sweep):
    load(sweep, [result(0, "error", message="plain", device="plain")])
    [key] = ids(sweep, "1")
    plain = ast.dump(ast.parse(repro(sweep, key)[".py"].read_bytes()))
    load(sweep, [result(0, "error", message=HOSTILE, device=HOSTILE)])
    files = repro(sweep, key, "--markdown")
    assert ast.dump(ast.parse(files[".py"].read_bytes())) == plain

    ticket = files[".md"].read_bytes().decode()
    fenced = f"````text\n{HOSTILE}\n````\n"
    assert fenced in ticket
    assert "<img" not in ticket.replace(fenced, "").replace("\\<", "")
    assert "\x1b" not in sweep("show", key).stdout


def test_show_marks_the_wrong_shard_and_lists_the_history(sweep):
    key = run_in_order(sweep, [UNEVEN], "--fault", "drop-tail")
    sweep("run", "--vector", key)
    printed = sweep("show", key[:8], "--run", 1).stdout
    rows = [line.split("|")[1].split()[:4] for line in printed.splitlines() if line.startswith("  y")]
    assert rows[:3] == [["0", "1", "2", "."], ["3", "4", "*5", "."], [".", ".", ".", "."]]
    assert re.fullmatch(
        r".* model +n150 +fail at op .*\n.* model +n150 +pass +0 ULP\n",
        printed.split("History\n")[1].split("\nNext:")[0],
    )
    assert "*" not in sweep("show", key).stdout


@pytest.mark.parametrize("command", ["show", "shrink", "repro"])
def test_an_unknown_id_is_bad_input(sweep, command):
    load(sweep, [result(0)])
    assert "ffffffff" in sweep(command, "ffffffff", status=2).stderr
