"""Spending less of a card's time: the quick suite, --last-failed, partitions by tensor, and `sweep warm`."""

import json
import sys

import pytest
from stand_in_host import SHARDED, relu


def generated(sweep, *flags):
    return sweep("generate", *flags).stdout.splitlines()


@pytest.mark.parametrize("op", ["relu_max", "clamp", "typecast", "add", "pow", "gelu_bw"])
def test_one_ops_quick_suite_is_small_and_part_of_its_night(sweep, op):
    quick = generated(sweep, "--op", op, "--suite", "quick")
    assert 100 < len(quick) <= 450
    assert set(quick) <= set(generated(sweep, "--op", op))


@pytest.mark.bulk
def test_the_quick_suite_of_all_ops_is_a_twentieth_of_the_night(sweep):
    assert 20 * len(generated(sweep, "--all", "--suite", "quick")) <= len(generated(sweep, "--all"))


def test_last_failed_runs_what_was_red(sweep):
    run = ["run", "--op", "frac", "--fault", "refuse-legal", "--probes", 0]
    sweep(*run, "--suite", "quick", status=1)
    sweep("run", "--last-failed", *run[3:], status=1)
    red, again = (
        sweep.sql(f"SELECT id FROM facts WHERE {where} ORDER BY id") for where in ("run = 1 AND red", "run = 2")
    )
    assert red == again != []


def test_parts_split_by_tensor_share_no_shard_spec(sweep):
    flags = ["--op", "frac", "--op", "neg", "--sharded", "--suite", "smoke"]
    parts = [generated(sweep, *flags, "--split", "tensor", "--partition", f"{k}/2") for k in (1, 2)]
    assert sorted(parts[0] + parts[1]) == sorted(generated(sweep, *flags))
    first, second = (
        {json.dumps([line[key] for key in ("shape", "dtype", "layout", "memory")]) for line in map(json.loads, part)}
        for part in parts
    )
    assert first
    assert second
    assert not first & second


def test_warm_takes_no_card_and_leaves_the_run_nothing_to_compile(host, sweep):
    host.choose([relu(32 * tiles, memory=SHARDED) for tiles in range(2, 8)])
    device = ["--device", "ttnn", "--python", sys.executable, "--chip", "n150"]
    sweep("warm", "--vectors", "vectors.jsonl", *device, env=host.environment(compiles=0))
    assert (host.record("opened"), host.record("calls")) == ([], [])
    assert "6 of 6 vectors found their kernels ready" in host.run(compiles=0).stdout
    assert not any(line.startswith("worker") for line in host.record("compiled"))


def test_the_accuracy_suite_casts_to_every_other_dtype(sweep):
    lines = sweep("generate", "--op", "typecast", "--suite", "accuracy", "--dtype", "bfloat16").stdout.splitlines()
    targets = {json.loads(line)["output_dtype"] for line in lines}
    assert targets == {"bfloat8_b", "bfloat4_b", "float32", "int32", "uint8", "uint16", "uint32"}
