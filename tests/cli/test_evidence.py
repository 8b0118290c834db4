"""A pass needs evidence: its twin, its guards and its input. The real worker gathers it from the stand-in."""

import json

import pytest
from stand_in_host import SHARDED, relu

STOP = "[812] ERROR: UnsupportedFunctionality: tensix_sfpgt"
WRONG_BIT = {"act": "wrong_bit", "op": "tanh", "sharded": True}
TWIN = {"op": "tanh", "plain": True}
OWN_OPS = """
import ttnn


def without_golden(name, function):
    return lambda x, **keywords: ttnn.unary(name, function)(x, **keywords)


same = without_golden("same", lambda x: x / 2)
by_shape = without_golden("by_shape", lambda x: x / (2 if x.size > 10000 else 4))
by_place = without_golden("by_place", lambda x: x.cumsum(axis=-1))
"""


def verdicts(host):
    return [(row["status"], row["blame"] or row["not_run_cause"]) for row in host.results("1")]


@pytest.mark.parametrize(
    ("faults", "status", "verdict"),
    [
        ([{**TWIN, "act": "crash", "nth": [1, 2]}], 0, ("pass", None)),
        ([WRONG_BIT, {**TWIN, "act": "crash", "nth": 1}], 1, ("fail", "placement")),
        ([WRONG_BIT, {**TWIN, "act": "crash"}], 3, ("not_run", "harness")),
        ([WRONG_BIT, {**TWIN, "act": "throw", "words": "no"}], 3, ("not_run", "harness")),
    ],
    ids=["dies twice", "dies once", "always dies", "is refused"],
)
def test_a_twin_is_run_again_and_without_one_there_is_no_verdict(host, faults, status, verdict):
    host.choose([relu(96, op="tanh", memory=SHARDED)])
    host.run(faults=faults, status=status)
    assert verdicts(host) == [verdict]
    assert status != 0 or "SIGBUS" in host.results("1")[0]["warning"]


def test_a_twin_that_always_dies_is_not_tried_for_every_vector(host):
    host.choose([relu(width, op="tanh", memory=SHARDED) for width in range(64, 320, 32)])
    host.run(faults=[{**TWIN, "act": "crash"}], status=3)
    assert verdicts(host) == [("not_run", "harness")] * 8
    assert len([call for call in host.record("calls") if "tanh" in call]) < 2 * 8


@pytest.mark.parametrize(("where", "blame"), [({}, "op"), ({"sharded": True}, "placement")])
def test_an_op_that_overwrites_its_input_fails(host, where, blame):
    host.choose([relu(96, memory=SHARDED), relu(128, memory=SHARDED, output="in_place")])
    host.run(faults=[{"act": "overwrites_input", "op": "relu", "width": 96, **where}], status=1)
    assert verdicts(host) == [("fail", blame), ("pass", None)]
    assert "changed its input" in host.results()[0]["message"]


def test_the_script_for_an_overwritten_input_shows_it(host, sweep):
    fault = {"act": "overwrites_input", "op": "relu"}
    host.choose([relu(96)])
    host.run(faults=[fault], status=1)
    sweep("repro", host.results()[0]["id"])
    [script] = sweep.folder.glob("test_relu_*.py")
    assert [host.run_script(script, *faults).returncode for faults in ([fault], [])] == [1, 0]


@pytest.mark.parametrize("step", ["guard", "poison", "guard_read", "read_back"])
def test_a_check_that_fails_each_time_leaves_no_verdict(host, step):
    host.choose([relu(96)])
    host.run(faults=[{"act": "throw", "at": step, "words": "it broke"}], status=3)
    assert verdicts(host) == [("not_run", "harness")]


def test_a_check_that_fails_once_is_made_again(host):
    host.choose([relu(96)])
    host.run(faults=[{"act": "throw", "at": "read_back", "words": "it broke", "nth": 1}])
    assert host.record("calls").count("relu bfloat16 96") == 2


@pytest.mark.parametrize(
    ("function", "memory", "faults", "verdict"),
    [
        ("same", "DRAM", [], ("pass", None)),
        ("same", "DRAM", [{"act": "writes_nothing", "op": "same"}], ("fail", "op")),
        ("same", SHARDED, [{"act": "writes_nothing", "op": "same"}], ("fail", "op")),
        ("same", "DRAM", [{"act": "varies", "op": "same"}], ("fail", "op")),
        ("by_shape", SHARDED, [], ("fail", "op")),
        ("by_place", SHARDED, [], ("pass", None)),
    ],
)
def test_an_op_with_no_reference_is_held_to_its_plain_calls(host, sweep, function, memory, faults, verdict):
    (sweep.folder / "mine.py").write_text(OWN_OPS)
    op = {"name": "mine", "function": f"mine:{function}", "dtypes": ["bfloat16"]}
    (sweep.folder / "ops.json").write_text(json.dumps({"ops": [op]}))
    host.choose([relu(96, op="mine", memory=memory)])
    host.run("--ops", "ops.json", faults=faults, status=int(verdict[0] != "pass"))
    assert verdicts(host) == [verdict]


def test_a_stop_on_an_op_and_dtype_that_passed_in_the_series_stays_red(host):
    host.choose([relu(64), relu(96, dtype="float32")])
    host.run(faults=[{"act": "stop", "dtype": "float32", "words": STOP}], simulator=True)
    for _ in range(2):
        host.run(faults=[{"act": "stop", "op": "relu", "words": STOP}], simulator=True, status=1)
        assert verdicts(host) == [("crash", "op"), ("not_run", "simulator")]
    host.choose([relu(64), relu(96, op="neg")])
    host.run("--series", "another", faults=[{"act": "stop", "op": "relu", "words": STOP}], simulator=True)


def test_a_merge_tells_such_a_stop_in_a_part_that_saw_no_history(host, sweep):
    host.choose([relu(64), relu(96, op="neg")])
    for night, faults in enumerate([[], [{"act": "stop", "op": "relu", "words": STOP}]]):
        host.run("--db", f"{night}.db", "--night", night, faults=faults, simulator=True)
        sweep("merge", f"{night}.db")
    assert verdicts(host) == [("crash", "op"), ("pass", None)]


def test_an_entry_may_expect_a_failure_that_comes_only_after_another_call(host, sweep):
    (sweep.folder / "known.json").write_text('{"expected_failures": [{"where": "width = 96", "reason": "cache"}]}')
    host.choose([relu(96, after=relu(64, op="neg"))])
    done = host.run("--known", "known.json", faults=[{"act": "wrong", "op": "relu", "width": 96, "nth": [1, 3]}])
    assert [(row["status"], row["unstable"], row["expected"]) for row in host.results()] == [("fail", 1, "cache")]
    assert "1 failed; 1 of these expected" in done.stdout


@pytest.mark.parametrize(("times", "status", "verdict"), [({}, 1, ("error", "op")), ({"nth": 1}, 0, ("pass", None))])
def test_bad_alloc_each_time_on_a_small_tensor_is_the_ops_fault(host, times, status, verdict):
    host.choose([relu(96)])
    host.run(faults=[{"act": "bad_alloc", "op": "relu", **times}], status=status)
    assert verdicts(host) == [verdict]
