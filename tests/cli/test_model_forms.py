"""The forms that a model's calls have: padding, sizes, fused ops, gradients and the types of scalars."""

import json
import math
import re
import subprocess
import sys

import pytest
from result_files import write_lines
from stand_in_host import SHARDED, relu


def tanh_bw(width, **fields):
    return relu(width, op="tanh_bw", **fields)


def explained(sweep, *vectors, status=0):
    write_lines(sweep.folder / "some.jsonl", vectors)
    done = sweep("explain", "--vectors", "some.jsonl", "--json", status=status)
    return [json.loads(line) for line in done.stdout.splitlines()] if status == 0 else done.stderr


def generated(sweep, *flags):
    return [json.loads(line) for line in sweep("generate", "--legal", *flags).stdout.splitlines()]


def test_a_new_key_at_its_default_leaves_the_id_alone(sweep):
    plain = {"op": "pow", "shape": [2, 40, 40], "memory": "L1"}
    defaults = {"padded_shape": [2, 64, 64], "pad_value": 0, "grad_memory": "L1", "scalar_types": {"scalar": "float"}}
    others = [
        {"padded_shape": [2, 64, 96]},
        {"pad_value": "NaN"},
        {"fused": "input"},
        {"scalar_types": {"scalar": "int"}},
    ]
    first, second, *rest = explained(sweep, plain, plain | defaults, *(plain | other for other in others))
    assert first["id"] == second["id"]
    assert len({line["id"] for line in [first, *rest]}) == 5
    assert [line["id"] for line in explained(sweep, *(line["vector"] for line in rest))] == [
        line["id"] for line in rest
    ]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"padded_shape": [32, 48]}, "padded_shape must be [32,64]"),
        ({"padded_shape": [2, 32, 64]}, "padded_shape must be [32,64]"),
        ({"op": "pow", "params": {"scalar": 2.5}, "scalar_types": {"scalar": "int"}}, "cannot be sent as int"),
        ({"fused": "both"}, "output"),
    ],
)
def test_a_key_that_cannot_be_met_is_refused_with_its_line(sweep, fields, words):
    message = explained(sweep, relu(32), relu(64, **fields), status=2)
    assert words in message
    assert "some.jsonl:2" in message


def test_a_form_that_no_call_can_have_breaks_a_rule(sweep):
    broken = {
        "fused-op": [relu(64, op="tril", fused="input"), relu(64, op="relu_max", dtype="int32", fused="output")],
        "grad-memory": [relu(64, grad_memory="L1")],
        "padding": [relu(40, pad_value=1, **form) for form in ({"layout": "ROW_MAJOR"}, {"dtype": "bfloat8_b"})],
        "empty-shards": [relu(0, memory={"strategy": "BLOCK", "grid": {"y": 1, "x": 1}, "shard_shape": [32, 32]})],
        "height-shard-width": [relu(32, padded_shape=[32, 64], memory={**SHARDED, "shard_shape": [32, 64]})],
    }
    for rule, vectors in broken.items():
        assert {line["rule"] for line in explained(sweep, *vectors)} == {rule}


def test_the_call_is_what_the_vector_says(sweep):
    fused, retyped, promoted, gradient = explained(
        sweep,
        relu(64, op="leaky_relu", params={"negative_slope": 0.25}, fused="input"),
        relu(64, op="pow", params={"scalar": 2}, scalar_types={"scalar": "int"}),
        relu(64, op="multiply", dtype="int32", params={"scalar": 2}, scalar_types={"scalar": "float"}),
        tanh_bw(64),
    )
    assert (
        "add(x, zeros, input_tensor_a_activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.LEAKY_RELU, 0.25)])"
        in (fused["lowering"])
    )
    assert [repr(line["request"]["call"]["arguments"]) for line in (retyped, promoted)] == ["[2]", "[2.0]"]
    assert promoted["lowering"].endswith("int32 in and float32 out")
    assert "ttnn.tanh_bw(gradient, x)" in gradient["lowering"]


def test_a_dtype_of_the_docstring_is_legal(sweep):
    rounded, divided, compared = explained(
        sweep,
        relu(64, op="div", dtype="int32", params={"scalar": 7, "rounding_mode": "trunc"}),
        relu(64, op="div", dtype="int32"),
        relu(64, op="lt", dtype="uint8"),
    )
    assert [line["rule"] for line in (rounded, divided, compared)] == [None] * 3
    assert [line["lowering"].split(" in and ")[1] for line in (rounded, divided, compared)] == [
        "out",
        "float32 out",
        "uint16 out",
    ]


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("ops", [["elu"], ["elu", "relu", "neg_bw"]])
def test_an_op_meets_each_new_form_alone_and_among_others(sweep, ops, seed):
    flags = [word for op in ops for word in ("--op", op)]
    vectors = [one for one in generated(sweep, *flags, "--suite", "quick", "--seed", seed) if one["op"] == "elu"]
    assert {one.get("fused") for one in vectors} == {None, "input", "output"}
    assert any("padded_shape" in one and "pad_value" in one for one in vectors)
    assert all(one["shape"][-2] > 32 and math.prod(one["shape"][:-2]) > 1 for one in vectors if "padded_shape" in one)
    assert any(0 in one["shape"] for one in vectors)
    assert any(one.get("scalar_types") == {"alpha": "int"} for one in vectors)
    rows = [one["memory"] for one in vectors if one["layout"] == "ROW_MAJOR" and isinstance(one["memory"], dict)]
    assert any(memory["shard_shape"][-1] > 1024 for memory in rows)


def test_a_gradient_op_gets_its_own_tensor_with_zeros_and_both_signs(host):
    host.choose([tanh_bw(64, grad_memory="L1"), tanh_bw(96, memory=SHARDED, output="preallocated", dtype="float32")])
    host.run()
    assert "L1 -1.75 True 1.75" in host.record("gradients")


@pytest.mark.parametrize(("fault", "words"), [("misplaced", "wrong"), ("overwritten", "changed or freed")])
def test_a_gradient_that_is_misused_fails(host, fault, words):
    host.choose([tanh_bw(64)])
    host.run(gradient=fault, status=1)
    [result] = host.results()
    assert result["status"] == "fail"
    assert words in result["message"]


def test_the_padding_reaches_the_runtime(host):
    host.choose([relu(40, padded_shape=[64, 96], pad_value="-inf"), relu(0), relu(1, shape=[1])])
    host.run()
    assert set(host.record("paddings")) == {"[64, 96] -inf"}
    assert len(host.results("status = 'pass'")) == 3


def test_a_dropped_activation_is_blamed_on_the_form(host):
    host.choose([relu(64, fused="output"), relu(96, fused="input"), relu(128)])
    host.run(drops_activations=True, status=1)
    assert [(row["width"], row["blame"]) for row in host.results()] == [(64, "placement"), (96, "placement")]


@pytest.mark.parametrize(
    ("vector", "plan"),
    [
        (relu(40, fused="output", padded_shape=[64, 96], pad_value="nan"), {"drops_activations": True}),
        (tanh_bw(64, dtype="float32", grad_memory="L1"), {"gradient": "misplaced"}),
    ],
)
def test_a_ticket_and_a_repro_show_the_fault_and_pass_without_it(host, sweep, vector, plan):
    host.choose([vector])
    host.run(status=1, **plan)
    [snippet] = re.findall(r"```python\n(.*?)```", sweep("ticket", "--no-device").stdout, re.DOTALL)
    sweep("repro", host.results()[0]["id"], "--out", "repro")
    [test] = (sweep.folder / "repro").glob("test_*.py")
    for words in (["-c", snippet], [test]):
        ran = [
            subprocess.run([sys.executable, *words], env=host.environment(**fault), capture_output=True, check=False)
            for fault in (plan, {})
        ]
        assert [done.returncode for done in ran] == [1, 0], ran
        assert b"AssertionError" in ran[0].stderr
