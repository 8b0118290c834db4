"""Triage, shrink and repro against the real faults of TT-NN 0.59. Skipped unless both interpreters are named."""

import json
import math
import subprocess

from findings import fit, triage
from result_files import write_lines


def run_repro(sweep, key, python):
    script = sweep("repro", key, "--out", key).stdout.splitlines()[0]
    return subprocess.run([python, script], cwd=sweep.folder, capture_output=True, text=True, check=False)


def test_the_release_s_two_faults_are_found_shrunk_and_reproduced(sweep, ttnn_python, ttnn_python_as_released):
    ops = ["--op", "heaviside", "--op", "hardswish", "--op", "frac"]
    sweep("run", *ops, "--suite", "smoke", "--device", "ttnn", "--python", ttnn_python_as_released, status=1)
    read_back, missing_file = triage(sweep)["findings"]
    assert (read_back["stage"], read_back["ops"]) == ("download", ["frac", "hardswish", "heaviside"])
    assert missing_file["status"] == "error"
    assert "does_file_exist" in missing_file["message"]

    sweep("run", *ops, "--seed", 1, "--db", "unseen.db")
    assert fit(sweep, read_back["condition"], "shards_across > 1 AND pages_down > 1", "unseen.db") >= 0.95

    [largest] = sweep.sql("SELECT id FROM facts WHERE op = 'heaviside' AND red ORDER BY elements DESC LIMIT 1")
    small = json.loads(sweep("shrink", largest["id"], "--json").stdout)
    assert math.prod(small["vector"]["shape"]) <= 4 * 1024
    assert " wrong; the first is at " in run_repro(sweep, small["id"], ttnn_python_as_released).stderr
    corrected = run_repro(sweep, small["id"], ttnn_python)
    assert corrected.returncode == 0, corrected.stderr


def test_a_repro_fails_on_a_wrong_value_as_the_vector_did(sweep, ttnn_python):
    vectors = write_lines(sweep.folder / "v.jsonl", [{"op": "isnan", "shape": [32, 32], "memory": "DRAM"}])
    sweep("run", "--vectors", vectors, "--device", "ttnn", "--python", ttnn_python, status=1)
    [row] = sweep.sql("SELECT id, wrong FROM facts")
    assert f"AssertionError: {row['wrong']} of 1,024 wrong" in run_repro(sweep, row["id"], ttnn_python).stderr
