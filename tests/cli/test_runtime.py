"""Against TT-NN 0.81.1 on Wormhole, whose faults are known. Skipped unless SWEEP_TTNN_PYTHON is set."""

import json

import pytest
from result_files import write_lines

BLOCKS = {"strategy": "BLOCK", "orientation": "ROW_MAJOR", "grid": {"y": 2, "x": 2}}
ONE_CORE = [{"start": {"x": 0, "y": 0}, "end": {"x": 0, "y": 0}}]


@pytest.fixture
def on_runtime(sweep, ttnn_python):
    def run(*flags, status=0):
        return sweep("run", *flags, "--probes", 0, "--device", "ttnn", "--python", ttnn_python, status=status)

    return run


def test_sound_ops_pass_between_guards_and_on_poison(sweep, on_runtime):
    on_runtime("--op", "hardswish", "--op", "bitwise_not", "--suite", "smoke")
    assert sweep.sql("SELECT DISTINCT status, guards_adjacent, poisoned FROM facts") == [
        {"status": "pass", "guards_adjacent": 1, "poisoned": 1}
    ]


@pytest.mark.parametrize(
    "form",
    [
        {"layout": "ROW_MAJOR", "shape": [64, 192], "memory": {**BLOCKS, "strategy": "WIDTH"}, "output_memory": "DRAM"},
        {"sub_core_grids": ONE_CORE},
        {"tile": [16, 32]},
    ],
    ids=["rows", "sub-cores", "tile"],
)
def test_a_fault_of_placement_is_blamed_on_the_placement(sweep, on_runtime, form):
    vector = {"op": "neg", "shape": [64, 64], "memory": BLOCKS, **form}
    on_runtime("--vectors", write_lines(sweep.folder / "v.jsonl", [vector]), status=1)
    assert sweep.sql("SELECT blame FROM facts") == [{"blame": "placement"}]


def test_softplus_loses_its_small_results_and_the_shipped_file_expects_that(sweep, on_runtime):
    on_runtime("--op", "softplus", "--suite", "exhaustive", status=1)
    assert sweep.sql("SELECT lost, blame FROM facts") == [{"lost": 526, "blame": "op"}]
    on_runtime("--op", "softplus", "--suite", "exhaustive", "--known", "ttnn-0.81.1-wormhole")


def test_the_error_of_hardswish_is_the_one_measured_on_a_card(sweep, on_runtime):
    on_runtime("--op", "hardswish", "--suite", "exhaustive")
    [entry] = json.loads(sweep("accuracy", "--json").stdout)["accuracy"]
    assert entry["max_ulp_error"] == pytest.approx(2.14, rel=0.01)


def test_the_chips_way_with_nan_is_blamed_on_the_platform(sweep, on_runtime):
    on_runtime("--op", "neg", "--suite", "special", "--dtype", "bfloat16", status=1)
    assert sweep.sql("SELECT DISTINCT blame FROM facts WHERE red") == [{"blame": "platform"}]
