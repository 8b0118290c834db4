"""`sweep run --changed`, with the real worker and the stand-in's kernels, which the tests edit."""

import json
import random

import pytest

OPS = ("relu", "tanh", "trunc")
SOURCES = {"relu": "step " * 100, "tanh": "step $shared", "trunc": "step", "shared": "step step"}


class Author:
    def __init__(self, host):
        self.host, self.sweep = host, host.sweep
        self.folder = host.sweep.folder / "kernels"
        self.folder.mkdir()
        for name, text in SOURCES.items():
            self.edit(name, text)
        host.choose(
            [{"op": op, "shape": [32, 64], "memory": "DRAM", "dtype": "float32", "stimulus": "uniform"} for op in OPS]
        )

    def edit(self, name, text):
        (self.folder / f"{name}.h").write_text(text)

    def environment(self, **plan):
        return {**self.host.environment(simulator=True, compiles=0, **plan), "TT_METAL_KERNEL_PATH": self.folder}

    def base(self, status=0):
        self.sweep(*self.host.command(), status=status, env=self.environment())

    def ask(self, *flags, status=0, **plan):
        return self.sweep("run", "--changed", *flags, status=status, env=self.environment(**plan)).stdout

    def ran_again(self):
        return {row["op"] for row in self.host.results("carried_from IS NULL")}

    def diff(self, *flags):
        return json.loads(self.sweep("diff", "--json", *flags, status=None).stdout)


@pytest.fixture
def author(host):
    return Author(host)


def test_a_comment_runs_nothing_and_every_result_carries_over(author):
    author.base()
    author.edit("shared", "// Why.\nstep step")
    assert "nothing has to run" in author.ask()
    assert "compiling" not in author.ask()
    assert [(row["status"], row["carried_from"]) for row in author.host.results("1")] == [("pass", 1)] * 3


def test_a_header_that_all_include_runs_only_the_op_whose_bytes_it_changes(author):
    author.base()
    author.edit("shared", "step step inexact")
    assert "because the kernel tanh_kernel loads other bytes: tanh" in author.ask(status=1)
    assert author.ran_again() == {"tanh"}
    author.edit("shared", SOURCES["shared"])
    author.ask()
    assert [change["op"] for change in author.diff()["fixed"]] == ["tanh"]


def test_a_kernel_that_only_a_launch_compiles_is_compared_too(author):
    author.base()
    author.edit("shared", "// Why.\nstep step")
    before = len(author.host.record("calls"))
    assert "nothing has to run" in author.ask(capture_skips=["trunc"])
    assert {call.split()[0] for call in author.host.record("calls")[before:]} & set(OPS) == {"trunc"}


def test_seeded_edits_run_exactly_the_ops_that_they_change(author):
    author.base()
    draw, words = random.Random(1), dict(SOURCES)
    for _ in range(3):
        edited = draw.sample(OPS, draw.randint(1, 2))
        for op in OPS:
            words[op] += " step" if op in edited else ""
            author.edit(op, f"// {draw.random()}\n{words[op]}")
        author.ask()
        assert author.ran_again() == set(edited)


def test_an_op_that_was_red_and_gets_worse_is_not_green(author):
    author.edit("tanh", "inexact")
    author.base(status=1)
    author.edit("tanh", "inexact wrong")
    assert "WORSE" in author.ask(status=1)
    [change] = author.diff()["output_changed"]
    assert (change["before"], change["after"], change["better"], change["worse"]) == ("fail", "fail", 0, 32 * 64)


def test_a_kernel_that_no_longer_compiles_is_a_failure(author):
    author.base()
    author.edit("relu", "oops")
    assert "could not be compiled" in author.ask(status=1)
    assert [(row["op"], row["status"]) for row in author.host.results()] == [("relu", "error")]


def test_what_cannot_be_traced_runs_everything_and_says_so(author):
    author.base()
    assert "another target or release" in author.ask(version="0.81.2")
    assert author.ran_again() == set(OPS)
    (author.folder / "host.py").write_text("# Part of the runtime.")
    assert "cannot be traced" in author.ask(version="0.81.2")
    assert author.ran_again() == set(OPS)


def test_a_precompiler_that_dies_leaves_no_op_out(author):
    author.base()
    author.edit("relu", "step wrong")
    author.ask(status=1, precompiler="dies")
    assert "relu" in author.ran_again()


def test_cost_is_counted_and_gated_only_on_request(author):
    author.base()
    rows = json.loads(author.sweep("accuracy", "--json").stdout)["accuracy"]
    assert {row["op"]: row["instructions_per_tile"] for row in rows} == {"relu": 100, "tanh": 3, "trunc": 1}
    author.edit("relu", "step " * 110)
    author.edit("shared", "step")
    author.ask()
    changes = author.diff()
    costs = {
        kind: [(one["op"], one["instructions_after"]) for one in changes[kind]] for kind in ("costlier", "cheaper")
    }
    assert (costs, changes["output_changed"]) == ({"costlier": [("relu", 110)], "cheaper": [("tanh", 2)]}, [])
    author.sweep("diff", "--fail-on-cost", 10)
    author.sweep("diff", "--fail-on-cost", 9.9, status=1)
    assert "100 → **110**" in author.sweep("diff", "--markdown").stdout


def test_with_no_base_it_says_how_to_make_one(sweep):
    assert "sweep run --op exp --suite accuracy" in sweep("run", "--changed", "--op", "exp", status=2).stderr
    assert not (sweep.folder / "sweep.db").exists()
