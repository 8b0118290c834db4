"""The stand-in `ttnn` under the real worker: it is sound, and a planted fault shows as on a real runtime."""

import json
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from stand_in_host import SHARDED, relu

WORKER = Path(__file__).parents[2] / "harness" / "devices" / "ttnn" / "worker.py"
DRAM, L1 = ({"name": f"{buffer}_MEMORY_CONFIG"} for buffer in ("DRAM", "L1"))
INPUT, RELU_OF_INPUT = (-1.0, 2.0, -3.0, 4.0), (0.0, 2.0, 0.0, 4.0)
TIMEOUT = "TIMEOUT: device timeout"


def run_quick_suite(host, *flags, faults=(), status=0):
    words = ["--op", "relu", "--suite", "quick", "--device", "ttnn", "--python", sys.executable, "--probes", 0]
    host.sweep("run", *words, *flags, status=status, env=host.environment(*faults))
    return host.results("status != 'invalid'")


def test_the_whole_quick_suite_of_relu_passes_between_guards_and_on_poison(host):
    results = run_quick_suite(host)
    assert len(results) >= 300
    assert {(row["status"], row["warning"] or "") for row in results} == {("pass", "")}
    assert {row["guards_adjacent"] for row in results if row["elements"]} == {1}
    assert {row["poisoned"] for row in results if row["elements"] and row["output"] != "in_place"} == {1}


def test_wrong_rows_in_an_output_that_is_placed_differently_are_blamed_on_the_placement(host):
    results = run_quick_suite(host, faults=[{"act": "wrong", "layout": "ROW_MAJOR", "moved": True}], status=1)
    red = [row for row in results if row["red"]]
    assert {(row["status"], row["stage"], row["blame"], row["layout"]) for row in red} == {
        ("fail", "op", "placement", "ROW_MAJOR")
    }
    assert red == [row for row in results if row["layout"] == "ROW_MAJOR" and row["output_differs"] and row["elements"]]


def test_wrong_values_in_every_form_are_blamed_on_the_op(host):
    fault = {"act": "wrong", "op": "relu", "dtype": "float32"}
    results = run_quick_suite(host, "--dtype", "float32", "--partition", "1/6", faults=[fault], status=1)
    assert {(row["status"], row["stage"], row["blame"]) for row in results if row["elements"]} == {("fail", "op", "op")}


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ({"act": "wrong_bit"}, "fail", "1 of 2,048"),
        ({"act": "writes_nothing"}, "fail", "2,048 of 2,048"),
        ({"act": "stray_write"}, "fail", "after the output"),
        ({"act": "throw", "words": "not today"}, "error", "not today"),
    ],
    ids=lambda value: value["act"] if isinstance(value, dict) else "",
)
def test_a_fault_of_every_form_but_the_plain_one_is_blamed_on_the_placement(host, fault, status, words):
    host.choose([relu(64, memory=SHARDED), relu(96)])
    host.run(faults=[{**fault, "plain": False}], status=1)
    [row] = host.results()
    assert (row["width"], row["status"], row["blame"]) == (64, status, "placement")
    assert words in row["message"]


def ask_worker(host, *changes, faults=()):
    """Sends a request for each change. Returns the answers, each with its last stage, its output and its read-back."""
    ours, theirs = socket.socketpair()
    folder = host.sweep.folder / "worker"
    folder.mkdir()
    with ours, theirs, (folder / "memory").open("w+b", buffering=0) as memory:
        command = ["sh", "-c", 'exec "$@" 3<&0', "sh", sys.executable, "-B", WORKER, "0", folder]
        env = {**os.environ, **host.environment(*faults)}
        with subprocess.Popen(command, stdin=theirs, pass_fds=[memory.fileno()], env=env):
            theirs.close()
            try:
                with ours.makefile("rb") as lines:
                    return [exchange(ours, map(json.loads, lines), memory.fileno(), change) for change in changes]
            finally:
                ours.shutdown(socket.SHUT_RDWR)


def exchange(channel, events, memory, change):
    os.pwrite(memory, struct.pack("12f", *INPUT, *[9] * 8), 0)
    request = {
        "vector": {"op": "relu", "shape": [1, 4], "dtype": "float32", "layout": "TILE", "memory": "DRAM"},
        "call": {"function": "relu"},
        "memory_config": DRAM,
        "output_memory_config": DRAM,
        "operands": [{"role": "input", "memory_config": None, "offset": 0}],
        "poison": {"value": 7, "spares": 2},
        "kernel_keys": ["1", "2"],
        "descriptor": memory,
        "bytes": 16,
        "read_back_offset": 32,
        "perf": False,
    }
    request["vector"].update(change.get("vector", {}))
    channel.sendall(json.dumps({**request, **change, "vector": request["vector"]}).encode() + b"\n")
    stage = None
    for event in events:
        stage = event.get("stage", stage)
        if event["event"] in ("done", "refused", "failed"):
            values = struct.unpack("12f", os.pread(memory, 48, 0))
            return {**event, "stage": stage, "output": values[4:8], "input": values[8:]}
    raise AssertionError("the worker ended")


def test_the_worker_reads_the_input_back_if_asked(host):
    faults = [{"act": "overwrites_input", "nth": 2}, {"act": "frees_input", "nth": 3}]
    sound, overwritten, freed, transfer, unasked = ask_worker(
        host, {}, {}, {}, {"call": None}, {"read_back_offset": None}, faults=faults
    )
    assert [(answer["read_back"], answer["input"]) for answer in (sound, transfer)] == [(True, INPUT)] * 2
    assert (overwritten["output"], overwritten["input"]) == (RELU_OF_INPUT, (-1, 2, -3, 4 + 2**-21))
    assert (freed["output"], freed["read_back_failure"]) == (RELU_OF_INPUT, "the op deallocated its input")
    assert not any("read_back" in answer or "guard_failure" in answer for answer in (freed, unasked))


def test_each_request_has_its_own_poison(host):
    changes = [{"poison": {"value": value, "spares": 0}} for value in (7, -5)]
    answers = ask_worker(host, *changes, faults=[{"act": "writes_nothing"}])
    assert [answer["output"] for answer in answers] == [(7,) * 4, (-5,) * 4]


def test_a_stray_write_is_placed_in_either_memory(host):
    places = [f"{side} the {name}" for name in ("input", "output") for side in ("before", "after")] * 4
    faults = [{"act": "stray_write", "place": place, "nth": nth} for nth, place in enumerate(places, 1)]
    changes = [
        {"vector": {"memory": source, "output_memory": target}, "memory_config": config, "output_memory_config": other}
        for source, config in (("DRAM", DRAM), ("L1", L1))
        for target, other in (("DRAM", DRAM), ("L1", L1))
        for _ in range(4)
    ]
    *struck, sound = ask_worker(host, *changes, {}, faults=faults)
    assert [answer["trespass"]["place"] for answer in struck] == places
    assert sound["trespass"] is None


@pytest.mark.parametrize(
    ("step", "stage", "key"),
    [
        ("guard", "upload", "guard_failure"),
        ("poison", "upload", "guard_failure"),
        ("guard_read", "download", "guard_failure"),
        ("read_back", "download", "read_back_failure"),
    ],
)
def test_the_worker_says_when_a_check_of_its_own_fails(host, step, stage, key):
    acts = [{"act": "throw", "words": "broken"}, {"act": "bad_alloc"}, {"act": "throw", "words": TIMEOUT}]
    acts.append({"act": "full"})
    faults = [{**act, "at": step, "rank": rank} for rank, act in enumerate(acts, 1)]
    changes = [{"vector": {"shape": [1] * ones + [4]}} for ones in range(len(acts))]
    broken, host_full, hung, device_full = ask_worker(host, *changes, faults=faults)
    assert (broken["event"], broken["output"], broken[key]) == ("done", RELU_OF_INPUT, "broken")
    assert (host_full["event"], host_full["stage"]) == ("failed", stage)
    assert "std::bad_alloc" in host_full["message"]
    assert (hung["event"], hung["stage"], hung["message"]) == ("refused", stage, TIMEOUT)
    assert (device_full["event"], key in device_full) == ("done", stage == "download")


def test_a_spare_poison_that_fails_is_a_failure_of_the_guards(host):
    [answer] = ask_worker(host, {}, faults=[{"act": "throw", "at": "poison", "nth": 2, "words": "broken"}])
    assert answer["guard_failure"] == "broken"


def test_an_output_that_varies_differs_from_call_to_call(host):
    first, second = ask_worker(host, {}, {}, faults=[{"act": "varies"}])
    assert first["output"] != second["output"]
