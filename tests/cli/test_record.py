"""`sweep record`, and what `run` makes of its file."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

REGISTERED = Path(__file__).with_name("stand_ins") / "registered"
ENV = {"PYTHONPATH": str(REGISTERED), "OPENBLAS_NUM_THREADS": "1"}
# One line, so that a program's own lines count from 2.
PRELUDE = "import os, signal, sys, time, ttnn; from ttnn import Tensor, gelu; x = Tensor([-1, 2])\n"
PLAIN = {"shape": [32, 64], "dtype": "bfloat16", "layout": "TILE", "memory": "DRAM", "params": {}}


def write_program(sweep, text, name="model.py"):
    (sweep.folder / name).write_text(PRELUDE + textwrap.dedent(text).lstrip("\n"))


def calls(sweep, name="calls.jsonl"):
    return [json.loads(line) for line in (sweep.folder / name).read_text().splitlines()]


def record(sweep, text, *flags, status=0, env=None):
    write_program(sweep, text)
    return sweep("record", *flags, "--", sys.executable, "model.py", status=status, env=ENV | (env or {}))


def recorded(op, *bounds, **keys):
    return PLAIN | {"op": op, "stimulus": {"kind": "recorded", "range": list(bounds)} if bounds else "recorded"} | keys


def test_a_distinct_call_is_written_once_with_its_sites_count_and_range(sweep):
    program = """
        for _ in range(3): gelu(x)
        ttnn.gelu(Tensor([0.5], [7, float("nan")]))
        ttnn.gelu(x, memory_config=ttnn.L1_MEMORY_CONFIG)
        print("done")
    """
    done = record(sweep, program)
    first, second = calls(sweep)
    assert first["vector"] == recorded("gelu", -1, 7)
    assert (first["call_sites"], first["count"], first["non_finite"]) == (["model.py:2", "model.py:3"], 4, True)
    assert (second["vector"], second["count"]) == (recorded("gelu", -1, 2, output_memory="L1"), 1)
    assert done.stdout == "done\n"
    assert "2 distinct calls to calls.jsonl, of 5 calls" in done.stderr


def test_each_form_of_call_becomes_its_vector(sweep):
    program = """
        for exponent in (2, 2.0): ttnn.pow(x, exponent)
        x * 0.5
        ttnn.relu(x, output_tensor=x)
        ttnn.relu(x, output_tensor=Tensor([9]))
        ttnn.relu(x, memory_config=ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG)
        ttnn.relu(Tensor([3], shape=(5, 64), padded_shape=(64, 64)))
        ttnn.relu(Tensor([3], shape=(5, 64)))
        ttnn.tanh_bw(Tensor([100], config=ttnn.L1_MEMORY_CONFIG), x, memory_config=ttnn.DRAM_MEMORY_CONFIG)
        ttnn.mul(x, Tensor([5]), input_tensor_a_activations=[ttnn.UnaryOpType.SILU])
        ttnn.mul(x, Tensor([5]), input_tensor_b_activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.LEAKY_RELU, 0.25)])
        ttnn.mul(x, x, activations=[ttnn.UnaryOpType.RELU], output_tensor=Tensor([9]))
        ttnn.mul(x, x, activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.GELU, 1)])
        ttnn.softplus(x, beta=1.0)
        ttnn.mul(x, x)
    """
    assert "left out" not in record(sweep, program).stderr
    got = calls(sweep)
    assert got[2]["call_sites"] == ["model.py:3"]
    shards = {"strategy": "WIDTH", "orientation": "ROW_MAJOR", "grid": {"x": 2, "y": 1}, "shard_shape": [32, 32]}
    want = [
        recorded("pow", -1, 2, params={"scalar": 2}, scalar_types={"scalar": "int"}),
        recorded("pow", -1, 2, params={"scalar": 2}),
        recorded("multiply", -1, 2, params={"scalar": 0.5}),
        recorded("relu", -1, 2, output="in_place"),
        recorded("relu", -1, 2, output="preallocated"),
        recorded("relu", -1, 2, output_memory=shards),
        recorded("relu", 3, 3, shape=[5, 64], padded_shape=[64, 64]),
        recorded("relu", 3, 3, shape=[5, 64]),
        recorded("tanh_bw", -1, 2, grad_memory="L1"),
        recorded("silu", -1, 2, fused="input"),
        recorded("leaky_relu", 5, 5, fused="input", params={"negative_slope": 0.25}),
        recorded("relu", fused="output", output="preallocated"),
        recorded("gelu", fused="output", params={"fast_and_approximate_mode": True}),
        recorded("softplus", -1, 2, params={"beta": 1, "threshold": None}),
    ]
    assert [call["vector"] for call in got] == want


def test_a_call_that_no_vector_can_say_is_counted_and_named(sweep):
    program = """
        for _ in range(3): ttnn.novelty(x)
        ttnn.relu(x, colour=object())
        ttnn.linear(x, x, activation="silu")
        ttnn.mul(x, x, activations=[ttnn.UnaryOpType.DROPOUT])
    """
    notes = record(sweep, program).stderr
    assert calls(sweep) == []
    assert "left out 3 calls of ttnn.novelty at model.py:2, with an op that `sweep list` does not show" in notes
    assert "left out 1 call of ttnn.relu at model.py:3, with the argument 'colour'" in notes
    assert "left out 1 call of ttnn.linear at model.py:4, with an activation" in notes
    assert "left out 1 call of ttnn.multiply at model.py:5, with the activation 'DROPOUT'" in notes


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("sys.exit(7)", 7),
        ("1 / 0", 1),
        ("os._exit(9)", 9),
        ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL),
        ("raise KeyboardInterrupt", -signal.SIGINT),
    ],
)
def test_the_exit_status_is_the_programs_and_its_calls_outlive_it(sweep, ending, status):
    record(sweep, f"for _ in range(300): gelu(x)\n{ending}", status=status)
    assert [(call["vector"], call["count"]) for call in calls(sweep)] == [(recorded("gelu", -1, 2), 300)]


def test_a_signal_to_sweep_goes_to_the_program(sweep):
    write_program(sweep, "gelu(x); signal.signal(signal.SIGTERM, lambda *_: sys.exit(5)); print(flush=True); input()")
    command = [sweep.path, "record", "--", sys.executable, "model.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=sweep.folder, env=os.environ | ENV, **pipes) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(30) == 5
    assert len(calls(sweep)) == 1


def test_the_file_is_written_while_the_program_runs(sweep):
    program = """
        gelu(x); signal.alarm(30)
        while not os.path.exists("calls.jsonl"): time.sleep(0.02)
        print(open("calls.jsonl").read())
    """
    assert json.loads(record(sweep, program).stdout)["count"] == 1


def test_children_are_recorded_too(sweep):
    write_program(sweep, "gelu(Tensor([30]))", "child.py")
    program = """
        gelu(x)
        if os.fork() == 0: gelu(x); os._exit(0)
        os.wait(); os.system(f"{sys.executable} child.py")
    """
    record(sweep, program)
    (call,) = calls(sweep)
    assert (call["vector"], call["count"]) == (recorded("gelu", -1, 30), 3)
    assert call["call_sites"] == ["child.py:2", "model.py:2", "model.py:3"]


def test_it_records_under_pytest(sweep):
    write_program(sweep, "def test_it(): gelu(x); assert False", "test_model.py")
    command = [sys.executable, "-m", "pytest", "-q", "test_model.py"]
    sweep("record", "--out", "seen.jsonl", "--", *command, status=1, env=ENV | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1})
    assert [call["call_sites"] for call in calls(sweep, "seen.jsonl")] == [["test_model.py:2"]]


def test_the_users_sitecustomize_still_runs(sweep):
    (sweep.folder / "site").mkdir()
    (sweep.folder / "site" / "sitecustomize.py").write_text("import ttnn\nWORD = 'mine'")
    path = {"PYTHONPATH": f"{sweep.folder / 'site'}:{REGISTERED}"}
    assert record(sweep, "import sitecustomize; print(sitecustomize.WORD); gelu(x)", env=path).stdout == "mine\n"
    assert len(calls(sweep)) == 1


@pytest.mark.parametrize(("flags", "first"), [([], "ttnn.state.capturing = True"), (["--no-values"], "pass")])
def test_nothing_is_read_in_a_trace_capture_or_on_request(sweep, flags, first):
    done = record(sweep, f"{first}; gelu(x); print(ttnn.state.reads)", *flags)
    assert done.stdout == "0\n"
    assert calls(sweep)[0]["vector"] == recorded("gelu")
    assert "at model.py:2, the range of the inputs is not known" in done.stderr


def test_reading_is_sampled(sweep):
    record(sweep, "ttnn.state.read_seconds = 0.02\nfor _ in range(1000): gelu(x)")
    (call,) = calls(sweep)
    assert call["count"] == 1000
    assert 1 <= call["reads"] < 20


def test_a_read_that_fails_is_reported_and_the_program_goes_on(sweep):
    done = record(sweep, "x.cpu = None; gelu(x); print('on')")
    assert done.stdout == "on\n"
    assert "the input of ttnn.gelu could not be read: TypeError" in done.stderr


def test_only_a_recording_or_a_named_file_is_replaced(sweep):
    path = sweep.folder / "calls.jsonl"
    path.write_text('{"op": "relu"}\n')
    done = record(sweep, "print('ran'); gelu(x)", status=2)
    assert (done.stdout, path.read_text()) == ("", '{"op": "relu"}\n')
    record(sweep, "gelu(x)", "--out", "calls.jsonl")
    record(sweep, "ttnn.relu(x)")
    assert "no process imported ttnn" in sweep("record", "--", "false", status=1).stderr
    assert "cannot run no-such-program" in sweep("record", "--", "no-such-program", status=127).stderr
    assert [call["vector"]["op"] for call in calls(sweep)] == ["relu"]
    for bad in ("missing/calls.jsonl", "."):
        assert "cannot write" in sweep("record", "--out", bad, "--", "true", status=2).stderr


def test_a_recording_that_cannot_be_written_is_no_success(sweep):
    (sweep.folder / "out").mkdir()
    assert "cannot write" in record(sweep, "gelu(x); os.rmdir('out')", "--out", "out/calls.jsonl", status=3).stderr


def test_a_failure_names_its_call_site_everywhere(sweep, host):
    (sweep.folder / "model.py").write_text(
        "import torch, ttnn\n"
        "x = ttnn.from_torch(torch.rand((32, 64)) - 0.5, ttnn.bfloat16, ttnn.TILE_LAYOUT, ttnn.open_device(0))\n"
        "ttnn.relu(x)\n"
        "ttnn.neg(x)\n"
    )
    sweep("record", "--out", "vectors.jsonl", "--", sys.executable, "model.py", env=host.environment())
    faults = [{"act": "wrong", "op": "neg"}]
    shown = host.run(faults=faults, status=1).stdout
    (failed,) = host.results()
    assert "model.py:4: neg " in shown
    assert "model.py:3" not in shown
    assert "model.py:4" in sweep("show", failed["id"]).stdout
    triage = json.loads(sweep("triage", "--json").stdout)
    assert [group["call_sites"] for group in triage["findings"] + triage["unexplained"]] == [["model.py:4"]]
    assert "model.py:4" in ElementTree.fromstring(sweep("export", "--format", "junit").stdout).find(".//failure").text

    (sweep.folder / "run.jsonl").write_text(sweep("export").stdout)
    sweep("import", "run.jsonl", "--db", "imported.db")
    sweep("merge", "sweep.db", "--db", "merged.db", status=None)
    for database in ("imported.db", "merged.db"):
        assert sweep.sql("SELECT call_sites FROM facts WHERE red", db=database) == [{"call_sites": '["model.py:4"]'}]
    rerun = ["run", "--vector", failed["id"], "--device", "ttnn", "--python", sys.executable, "--probes", 0]
    assert "at model.py:4" in sweep(*rerun, status=1, env=host.environment(*faults)).stdout
