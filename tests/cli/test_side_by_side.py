"""`sweep compare` and `sweep bisect`: releases and chips against each other."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from result_files import load, vector
from stand_in_host import relu

WRONG = {"act": "wrong", "op": "relu"}
INEXACT = {"act": "inexact", "op": "relu"}


def store_night(sweep, runtime, status_of):
    kinds = [(op, dtype) for op in ("abs", "relu") for dtype in ("bfloat16", "float32")]
    lines = [
        {"vector": vector(n, op, dtype=dtype), "status": status_of(op, dtype)} for op, dtype in kinds for n in range(20)
    ]
    load(sweep, lines, "--device", "ttnn", "--runtime", runtime)


def test_rates_are_over_the_vectors_that_every_run_judged(sweep):
    store_night(sweep, "0.78.0", lambda op, dtype: "fail" if dtype == "float32" else "pass")
    store_night(sweep, "0.81.1", lambda op, dtype: "not_run" if op == "relu" else "pass")
    sides = json.loads(sweep("compare", 1, 2, "--json").stdout)
    assert (sides["shared"], sides["failed"], sides["disagreements"]) == (40, [20, 0], 20)
    [finding] = sides["findings"]
    assert (finding["condition"], finding["failed"]) == ("dtype = 'float32'", [20, 0])
    assert "50.0%" in sweep("compare").stdout


def test_runs_that_share_nothing_are_not_compared(sweep):
    store_night(sweep, "0.78.0", lambda op, dtype: "not_run" if op == "abs" else "pass")
    store_night(sweep, "0.81.1", lambda op, dtype: "not_run" if op == "relu" else "pass")
    assert "no vector has a verdict in all" in sweep("compare", 1, 2, status=4).stderr
    sweep("compare", 1, status=2)


def interpreter(host, name, *faults, broken=False):
    plan = host.environment(*faults, version=f"0.81.{name}")["STAND_IN"]
    path = host.sweep.folder / f"python{name}"
    body = "exit 1" if broken else f'STAND_IN={shlex.quote(plan)} exec {shlex.quote(sys.executable)} "$@"'
    path.write_text(f"#!/bin/sh\necho {name} >>{shlex.quote(str(path.with_name('started')))}\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def subject(host):
    host.choose([relu(64)])
    host.run()
    return host.results("1")[0]["id"]


@pytest.mark.parametrize("fault", [WRONG, INEXACT], ids=["verdict", "accuracy"])
def test_bisect_finds_the_first_change_without_trying_them_all(host, sweep, subject, fault):
    pythons = [interpreter(host, n, *([fault] if n >= 5 else [])) for n in range(9)]
    found = json.loads(sweep("bisect", subject, "--json", "--python", *pythons, env=host.environment()).stdout)
    assert (found["first"]["python"], found["first"]["runtime"]) == (str(pythons[5]), "0.81.5")
    assert len(set(host.record("started"))) <= 5


def test_bisect_steps_over_an_interpreter_that_does_not_work(host, sweep, subject):
    pythons = [
        interpreter(host, 0),
        interpreter(host, 1, broken=True),
        interpreter(host, 2),
        interpreter(host, 3, WRONG),
    ]
    found = json.loads(sweep("bisect", subject, "--json", "--python", *pythons, env=host.environment()).stdout)
    assert (found["before"]["runtime"], found["first"]["runtime"]) == ("0.81.2", "0.81.3")


def test_git_bisect_run_finds_the_commit_and_skips_one_that_does_not_build(host, sweep, subject):
    source = sweep.folder / "source"
    source.mkdir()
    who = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}

    def git(*words):
        env = {**os.environ, **host.environment(), **who}
        return subprocess.run(["git", *words], cwd=source, env=env, capture_output=True, text=True, check=True).stdout

    git("init")
    for number in range(8):
        interpreter(host, number, *([WRONG] if number >= 6 else []), broken=number == 3).replace(source / "python")
        git("add", "python")
        git("commit", "-m", f"step {number}")
    git("bisect", "start", "HEAD", "HEAD~7")
    git("bisect", "run", sweep.path, "bisect", subject, "--git", "--python", source / "python", "--db", "../sweep.db")
    assert git("log", "-1", "--format=%s", "refs/bisect/bad").strip() == "step 6"
    assert "git bisect skip" in git("bisect", "log")


def test_a_usage_error_aborts_git_bisect(sweep, subject):
    assert "ffffffff" in sweep("bisect", "ffffffff", "--git", status=128).stderr
