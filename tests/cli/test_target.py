"""What a run stores of its device, and which earlier run it resumes."""

import json
import subprocess
import sys

import pytest
from stand_in_host import SHARDED, relu


def test_a_blackhole_is_stored_as_one_and_gets_its_own_vectors(host, sweep):
    host.run(blackhole=True, version="0.82.0.dev4+g1a2b3c4d5")
    assert sweep.sql("SELECT platform, arch, board, grid, usable_l1_bytes, runtime_commit, chip FROM runs") == [
        {
            "platform": "card",
            "arch": "blackhole",
            "board": "p150",
            "grid": "13x10",
            "usable_l1_bytes": 1_461_120,
            "runtime_commit": "1a2b3c4d5",
            "chip": "blackhole-13x10",
        }
    ]


def test_chip_and_runtime_choose_vectors_and_rules_but_the_true_target_is_stored(host, sweep):
    host.run(
        "--chip", "n150", "--runtime", "0.59", "--where", "arch = 'blackhole' AND RUNTIME = '0.81.1'", blackhole=True
    )
    assert sweep.sql("SELECT DISTINCT arch, chip, runtime FROM facts") == [
        {"arch": "blackhole", "chip": "n150", "runtime": "0.81.1"}
    ]


def test_a_mock_device_is_no_card(host, sweep):
    (sweep.folder / "n150.yaml").touch()
    host.run(env={"TT_METAL_MOCK_CLUSTER_DESC_PATH": "n150.yaml"})
    assert sweep.sql("SELECT platform FROM runs") == [{"platform": "mock"}]


@pytest.mark.parametrize("version", ["0.1.dev1", "0.0.0.dev0"])
def test_a_source_build_gets_the_newest_rules_and_a_note(host, version):
    host.choose([relu(64, layout="ROW_MAJOR")])  # 0.59 refuses it.
    assert "newest" in host.run(version=version).stdout
    assert len(host.results("status = 'pass'")) == 1


def test_a_runtime_that_is_no_version_is_refused_before_the_device_opens(host):
    assert "banana" in host.run("--runtime", "banana", status=2).stderr
    assert host.record("opened") == []


def test_resume_starts_a_new_run_for_another_commit_runtime_known_file_or_series(host, sweep):
    def runs_after(*flags, **plan):
        host.run("--resume", "--known", "known.json", *flags, **plan)
        return len(sweep.sql("SELECT run FROM runs"))

    known = sweep.folder / "known.json"
    known.write_text("{}")
    assert [runs_after("--commit", "a"), runs_after("--commit", "a"), runs_after("--commit", "b")] == [1, 1, 2]
    assert runs_after("--commit", "b", version="0.80.0") == 3
    assert runs_after("--commit", "b", "--series", "mine") == 4
    assert runs_after("--commit", "b", simulator=True) == 5
    known.write_text(json.dumps({"skip": [{"where": "width = 96", "reason": "slow"}]}))
    assert runs_after("--commit", "b") == 6


@pytest.mark.parametrize(
    ("act", "vector", "words"),
    [
        ("wrong", relu(64, memory=SHARDED), "2,048 of 2,048 wrong"),
        (
            "drops_nan",
            {"op": "relu", "shape": [320, 256], "dtype": "float32", "memory": "DRAM", "stimulus": "magnitudes"},
            "got 0, want nan",
        ),
    ],
    ids=["every input", "NaN alone"],
)
def test_a_generated_repro_fails_with_the_fault_and_passes_without(host, sweep, act, vector, words):
    fault = {"act": act, "op": "relu"}
    host.choose([vector])
    host.run(faults=[fault], status=1)
    sweep("repro", host.results()[0]["id"])
    [script] = sweep.folder.glob("test_relu_*.py")
    broken, mended = (
        subprocess.run(
            [sys.executable, script], env=host.environment(*faults), capture_output=True, text=True, check=False
        )
        for faults in ([fault], [])
    )
    assert words in broken.stderr
    assert (broken.returncode, mended.returncode) == (1, 0), mended.stderr
