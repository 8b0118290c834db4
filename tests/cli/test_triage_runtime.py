"""Triage, shrink and repro against real faults of TT-NN 0.81.1. Skipped unless SWEEP_TTNN_PYTHON is set."""

import json
import math
import subprocess

from findings import triage
from result_files import write_lines

BLOCKS = {"strategy": "BLOCK", "orientation": "ROW_MAJOR", "grid": {"y": 2, "x": 2}}


def run_repro(sweep, key, python):
    script = sweep("repro", key, "--out", key).stdout.splitlines()[0]
    return subprocess.run([python, script], cwd=sweep.folder, capture_output=True, text=True, check=False)


def run_one(sweep, vector, python, *flags):
    vectors = write_lines(sweep.folder / "v.jsonl", [vector])
    sweep("run", "--vectors", vectors, "--device", "ttnn", "--python", python, *flags, status=1)
    return sweep.sql("SELECT id, wrong FROM facts")[0]


def test_one_failure_of_a_small_tile_is_explained_shrunk_and_reproduced(sweep, ttnn_python):
    row = run_one(sweep, {"op": "neg", "shape": [256, 256], "memory": BLOCKS, "tile": [16, 32]}, ttnn_python)
    [finding] = triage(sweep)["findings"]
    assert "tile" in finding["condition"]
    # Some tensors of few rows pass with such tiles. Where the probes meet many of those, it must stay a guess.
    assert finding["confirmed"] == (finding["failed"] >= 0.95 * finding["matched"])
    small = json.loads(sweep("shrink", row["id"], "--json").stdout)
    assert math.prod(small["vector"]["shape"]) <= 4 * 1024
    assert run_repro(sweep, small["id"], ttnn_python).returncode != 0


def test_a_repro_fails_on_a_wrong_value_as_the_vector_did(sweep, ttnn_python):
    vector = {"op": "softplus", "shape": [256, 256], "memory": "DRAM", "stimulus": "exhaustive"}
    row = run_one(sweep, vector, ttnn_python, "--probes", 0)
    assert f"AssertionError: {row['wrong']:,} of 65,536 wrong" in run_repro(sweep, row["id"], ttnn_python).stderr
