"""Runs that are killed, stopped, starved of disk, or share their database."""

import contextlib
import json
import random
import resource
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from result_files import verdicts
from watching import background, children_of, is_alive, judged, until

# With a fault, so that there are failures, second attempts and controls to lose.
SHORT = ["run", "--op", "heaviside", "--sharded", "--partition", "1/6", "--fault", "drop-tail", "--probes", 0]


@pytest.mark.bulk
def test_a_run_killed_at_twenty_random_moments_resumes_to_the_same_results(sweep):
    started = time.monotonic()
    sweep(*SHORT, "--db", "whole.db", status=1)
    seconds = time.monotonic() - started
    whole = verdicts(sweep, "--db", "whole.db")
    chance = random.Random(7)
    for attempt in range(20):
        db = f"{attempt}.db"
        with background(sweep, *SHORT, "--db", db) as run:
            # Half die at any time, even before there is a database, and half as soon as there are verdicts.
            if attempt % 2:
                until(lambda db=db: judged(sweep, db), "a verdict")
            time.sleep(chance.uniform(0, seconds / (4 if attempt % 2 else 1)))
            run.kill()
        sweep(*SHORT, "--db", db, "--resume", status=1)
        assert sweep.sql("SELECT run, state FROM runs", db=db) == [{"run": 1, "state": "finished"}]
        assert verdicts(sweep, "--db", db) == whole


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_shared_memory(sweep, ending):
    shared_before = set(Path("/dev/shm").glob("*sweep*"))
    with background(sweep, "run", "--op", "multigammaln", "--op", "lgamma", "--jobs", 2) as run:
        until(lambda: judged(sweep), "a verdict")
        workers = children_of(run.pid)
        run.send_signal(ending)
        status = run.wait(30)
    assert len(workers) == 2
    until(lambda: not any(map(is_alive, workers)), "the workers to end", 10)
    assert set(Path("/dev/shm").glob("*sweep*")) == shared_before
    expected = (-ending, "running") if ending == signal.SIGKILL else (3, "incomplete")
    assert (status, sweep.sql("SELECT state FROM runs")[0]["state"]) == expected
    assert sweep.sql("SELECT DISTINCT status FROM facts WHERE status != 'invalid'") == [{"status": "pass"}]
    sweep("report")


@pytest.mark.parametrize("phase", ["generating", "waiting for the lock"])
def test_sigterm_ends_a_run_that_has_not_begun(sweep, phase):
    sweep("run", "--op", "frac", "--suite", "smoke")
    endless = (
        "(WITH RECURSIVE n(i) AS (VALUES (length(id)) UNION SELECT i + 1 FROM n WHERE i < 9000) SELECT max(i) FROM n)"
    )
    flags = ["--all", "--where", endless] if phase == "generating" else ["--op", "frac"]
    with contextlib.closing(sqlite3.connect(sweep.folder / "sweep.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with background(sweep, "run", *flags) as run:
            until(lambda: children_of(run.pid), "the workers")
            run.terminate()
            assert run.wait(30) == 3
    assert len(sweep.sql("SELECT run FROM runs")) == 1


def test_resume_takes_only_a_run_of_the_same_command(sweep):
    smoke = ["run", "--suite", "smoke", "--resume", "--op"]
    for flags in (["frac"], ["frac"], ["trunc"], ["frac", "--seed", 1], ["frac", "--verdict", "pcc"]):
        sweep(*smoke, *flags)
    assert len(sweep.sql("SELECT run FROM runs")) == 4


def test_a_full_disk_gives_an_error_and_a_database_that_resumes(sweep):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    command = ["run", "--op", "frac", "--sharded"]
    full = subprocess.run(
        [sweep.path, *command], cwd=sweep.folder, preexec_fn=limit_files, capture_output=True, text=True, check=False
    )
    assert full.returncode == 3
    assert "disk" in full.stderr
    assert sweep.sql("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    sweep(*command, "--resume")
    assert sweep.sql("SELECT run, state FROM runs") == [{"run": 1, "state": "finished"}]


@pytest.mark.bulk
def test_two_runs_and_a_reader_share_a_database(sweep):
    with background(sweep, "run", "--op", "frac") as first, background(sweep, "run", "--op", "trunc") as second:
        until(lambda: judged(sweep), "a verdict")
        assert json.loads(sweep("report", "--json").stdout)["total"]["failed"] == 0
        assert (first.wait(120), second.wait(120)) == (0, 0)
    runs = sweep.sql("SELECT op, count(*) = planned AS whole FROM facts JOIN runs USING (run) GROUP BY run ORDER BY op")
    assert runs == [{"op": "frac", "whole": 1}, {"op": "trunc", "whole": 1}]
