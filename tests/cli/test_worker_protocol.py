"""The ttnn device and its supervision, against a worker that speaks the protocol and misbehaves."""

import json
import shlex
import signal
import sys
from pathlib import Path

import pytest
from result_files import write_lines
from watching import background, is_alive, until

FAKE = Path(__file__).with_name("fake_worker.py")
# The health checks are one tile wide, which none of these is.
WIDTHS = [64, 96, 128, 160, 192, 224]


class Bench:
    def __init__(self, sweep):
        self.sweep = sweep
        self.python = sweep.folder / "python"
        self.python.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(FAKE)])} "$@"\n')
        self.python.chmod(0o755)
        self.choose(WIDTHS)

    def choose(self, widths):
        vectors = [{"op": "heaviside", "shape": [32, width], "memory": "DRAM"} for width in widths]
        write_lines(self.sweep.folder / "vectors.jsonl", vectors)

    def command(self, *flags):
        return ["run", "--vectors", "vectors.jsonl", "--device", "ttnn", "--python", self.python, "--probes", 0, *flags]

    def environment(self, **plan):
        folder = str(self.sweep.folder)
        return {
            "FAKE_WORKER": json.dumps(plan),
            "FAKE_WORKER_STATE": folder,
            "TT_METAL_CACHE": folder,
            "SWEEP_LOCK_DIR": folder,
        }

    def run(self, *flags, status=0, env=None, **plan):
        return self.sweep(*self.command(*flags), status=status, env={**self.environment(**plan), **(env or {})})

    def results(self):
        return {row["width"]: row for row in self.sweep.sql("SELECT * FROM facts")}

    def not_passed(self):
        return {width: row["status"] for width, row in self.results().items() if row["status"] != "pass"}

    def record(self, name):
        path = self.sweep.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def wait_until_nothing_is_left(self):
        until(lambda: not any(is_alive(int(pid)) for pid in self.record("pids")), "the workers to end", 10)


@pytest.fixture
def bench(sweep):
    return Bench(sweep)


def test_another_runtime_can_be_plugged_in(bench, sweep):
    bench.run()
    assert len(bench.results()) == len(WIDTHS)
    assert bench.not_passed() == {}
    assert sweep.sql("SELECT device, platform, runtime FROM runs") == [
        {"device": "ttnn", "platform": "card", "runtime": "0.59.0"}
    ]


@pytest.mark.parametrize(
    ("act", "status", "stage", "words"),
    [
        ("crash", "crash", "op", ["SIGBUS", "the last words of the runtime"]),
        ("refuse", "error", "op", ["it is not supported"]),
        ("full", "out_of_memory", "op", ["it is not supported"]),
        ("silent", "fail", "op", ["4,096 of 4,096 wrong"]),
        ("bad_transfer", "fail", "download", ["without the op fail too"]),
        ("mismatch", "fail", "op", ["memory config is another"]),
        ("trespass", "fail", "op", ["after the output on core (3,1)"]),
        ("unsupported", "crash", "op", ["UnsupportedFunctionality: an instruction"]),
        ("garbage", "not_run", None, ["the harness failed"]),
    ],
)
def test_a_misbehaviour_costs_one_vector(bench, act, status, stage, words):
    bench.run(status=3 if status == "not_run" else 1, **{act: [128]})
    assert bench.not_passed() == {128: status}
    result = bench.results()[128]
    assert result["stage"] == stage
    assert [word for word in words if word not in result["message"]] == []


def test_a_hang_is_killed_with_its_children_and_the_device_is_reset(bench):
    reset = {"TT_SMI_RESET_COMMAND": "echo $SWEEP_DEVICE_ID >> resets"}
    bench.run("--timeout", 1.5, "--device-id", 5, status=1, env=reset, hang=[128])
    assert bench.not_passed() == {128: "timeout"}
    assert set(bench.record("resets")) == {"5"}
    bench.wait_until_nothing_is_left()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_hung_worker_does_not_outlive_the_run(bench, sweep, ending):
    with background(sweep, *bench.command(), env=bench.environment(hang=[128])) as run:
        until(lambda: len(bench.record("pids")) == 2, "the hang")
        run.send_signal(ending)
        assert run.wait(30) == (3 if ending == signal.SIGINT else -ending)
    bench.wait_until_nothing_is_left()


def test_verdicts_of_a_sick_device_are_withdrawn_and_run_again(bench):
    output = bench.run("--reset-command", "rm wedged-0", wedge_once=[96]).stdout
    assert "withdrawn" in output
    assert (len(bench.results()), bench.not_passed()) == (len(WIDTHS), {})


def test_a_device_that_stays_sick_ends_the_run_and_blames_no_vector(bench, sweep):
    assert "--resume" in bench.run("--reset-command", "true", status=3, wedge_once=[96]).stderr
    assert set(bench.not_passed().values()) == {"not_run"}
    (sweep.folder / "wedged-0").unlink()
    bench.run("--resume")
    assert bench.not_passed() == {}
    assert sweep.sql("SELECT run, state FROM runs") == [{"run": 1, "state": "finished"}]


def test_a_vector_that_always_wedges_the_device_does_not_eat_the_night(bench):
    bench.run("--reset-command", "rm wedged-0", status=1, wedge=[128])
    assert bench.not_passed() == {128: "crash"}


def test_each_card_gets_a_worker_and_an_absent_one_is_left_out(bench):
    bench.choose(range(64, 64 + 32 * 300, 32))
    output = bench.run("--device-id", 1, "--device-id", 2, "--device-id", 3, absent=[2]).stdout
    assert "device 2 did not open: no such card" in output
    assert [bool(bench.record(f"requests-{card}")) for card in (1, 2, 3)] == [True, False, True]
    assert (len(bench.results()), bench.not_passed()) == (300, {})


def test_a_grid_smaller_than_the_chips_is_refused(bench, sweep):
    assert "smaller than the 8x8" in bench.run(status=2, small_grid=[0]).stderr
    assert not (sweep.folder / "sweep.db").exists()


def test_an_interpreter_without_ttnn_is_told_what_to_install(sweep):
    command = ["run", "--op", "frac", "--device", "ttnn", "--python"]
    cache = {"TT_METAL_CACHE": sweep.folder}
    assert "pip install ttnn" in sweep(*command, sys.executable, status=2, env=cache).stderr
    assert "--python must name an interpreter" in sweep(*command, "no-such-python", status=2, env=cache).stderr
