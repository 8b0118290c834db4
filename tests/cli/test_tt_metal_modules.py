"""Folders of tt-metal's modules, which differ in how they hold a call, and the way there and back."""

import json
import math
import random

import pytest
from result_files import exported, load
from tt_metal_files import config, generated, write, write_results, write_vectors

TRACED = {
    "input_a_shape": "(1, 1, 32, 32)",
    "input_a_dtype": "DataType.BFLOAT16",
    "input_a_layout": "Layout.TILE",
    "input_a_memory_config": config({"buffer_type": "DRAM", "memory_layout": "INTERLEAVED"}),
    "input_a_tensor_placement": None,
    "memory_config": "__ABSENT__",
}
PLAIN = {"shape": [1, 1, 32, 32], "dtype": "bfloat16", "layout": "TILE", "memory": "DRAM", "params": {}}
SECOND = {"input_b_dtype": "DataType.BFLOAT16", "input_b_layout": "Layout.TILE"}

# A module's records, each with the vector that it is, or the reason why it is none.
MODULES = {
    "data_movement.fill.fill_pytorch2": [
        (
            {"fill_specs": {"shape": [1, 1, 32, 32], "fill_value": 0.5}, "dtype": "DataType.FLOAT32"},
            {"op": "fill", "params": {"value": 0.5}, "dtype": "float32"},
        ),
        ({"fill_specs": {"shape": [32], "fill_value": -math.inf}}, "a vector of fill cannot hold"),
    ],
    "eltwise.unary.abs.abs_output": [
        ({**TRACED, "use_safe_nums": True}, {"op": "abs", "output": "preallocated"}),
        ({**TRACED, "input_a_shape": "(1, 1.5)"}, "a dimension of the shape"),
        ({"dims": [32, 32]}, "no input shape"),
    ],
    "eltwise.unary.clamp.clamp_pytorch2": [
        (
            {"input_specs": {"shape": [0, 1], "max": 4.0}},
            {"op": "clamp", "shape": [0, 1], "params": {"min": None, "max": 4}},
        ),
        (
            {"input_specs": {"shape": [120], "min": 0.0}},
            {"op": "clamp", "shape": [120], "params": {"min": 0, "max": None}},
        ),
    ],
    "matmul.short.matmul": [({"input_shapes": "what(ever)"}, "matmul.short.matmul")],
    "model_traced.clamp_model_traced": [
        ({**TRACED, "min": "__ABSENT__", "max": 7.0}, {"op": "clamp", "params": {"min": None, "max": 7}}),
        ({**TRACED, "min": None, "arg1": -1.5, "arg2": 2}, {"op": "clamp", "params": {"min": -1.5, "max": 2}}),
    ],
    "model_traced.gelu_model_traced__mesh_1x1": [
        ({**TRACED, "fast_and_approximate_mode": True}, {"op": "gelu", "params": {"fast_and_approximate_mode": True}}),
        ({**TRACED, "new_keyword": True}, "the argument 'new_keyword'"),
    ],
    "model_traced.leaky_relu_model_traced": [
        ({**TRACED, "arg1": 0.2}, {"op": "leaky_relu", "params": {"negative_slope": 0.2}}),
    ],
    "model_traced.multiply_model_traced": [
        ({**TRACED, **SECOND, "scalar": 3.0}, {"op": "multiply", "params": {"scalar": 3}}),
        ({**TRACED, **SECOND, "input_b_shape": "(1, 32)"}, "a second tensor"),
    ],
    "model_traced.typecast_model_traced": [
        ({**TRACED, "output_dtype": "DataType.UINT16"}, {"op": "typecast", "output_dtype": "uint16"}),
    ],
}
OUTCOMES = [outcome for records in MODULES.values() for _, outcome in records]
VECTORS = [PLAIN | outcome for outcome in OUTCOMES if isinstance(outcome, dict)]
REASONS = [outcome for outcome in OUTCOMES if isinstance(outcome, str)]


def write_modules(sweep, writer):
    for module, records in MODULES.items():
        writer(sweep, module, [record for record, _ in records])


def test_each_vector_of_a_folder_is_read_as_it_is_or_counted(sweep):
    write_modules(sweep, write_vectors)
    write(sweep, "vectors_export/summary.json", {"modules": 9})
    assert generated(sweep, "vectors_export") == VECTORS
    notes = sweep("generate", "--vectors", "vectors_export").stderr
    assert [reason for reason in [*REASONS, "summary.json"] if reason not in notes] == []
    assert notes.count("left out 1 of") == len(REASONS)
    assert "is known here (at vectors_export/eltwise.unary.abs.abs_output.json:" in notes


def test_the_modules_of_other_ops_are_not_looked_at(sweep):
    write_modules(sweep, write_vectors)
    done = sweep("generate", "--vectors", "vectors_export", "--op", "leaky_relu")
    assert [json.loads(line)["params"] for line in done.stdout.splitlines()] == [{"negative_slope": 0.2}]
    assert "clamp" not in done.stderr


def test_each_result_of_a_folder_is_read_as_it_is_or_counted(sweep):
    write_modules(sweep, write_results)
    notes = sweep("import", "results_export").stderr
    assert [line["vector"] for line in exported(sweep)] == VECTORS
    assert [reason for reason in REASONS if reason not in notes] == []


def test_older_results_keep_an_infinite_scalar_apart_from_none(sweep):
    module = "model_traced.clamp_model_traced"
    write_vectors(sweep, module, [{**TRACED, "min": bound, "max": 1} for bound in (-math.inf, 0)])
    tests = [{"sweep_name": module, "input_hash": f"{number:056x}", "status": "TestStatus.PASS"} for number in (0, 1)]
    assert "left out 1 " in sweep("import", write(sweep, "results_export/clamp.json", tests)).stderr
    assert [line["vector"]["params"] for line in exported(sweep)] == [{"min": 0, "max": 1}]


@pytest.mark.parametrize("size", [5, 200])
def test_a_truncated_file_in_a_folder_is_an_error(sweep, size):
    write_modules(sweep, write_vectors)
    path = sweep.folder / "vectors_export/model_traced.clamp_model_traced.json"
    path.write_text(path.read_text()[:size])
    assert f"{path.name}:" in sweep("generate", "--vectors", "vectors_export", status=2).stderr


def test_a_scalar_out_of_range_is_an_invalid_vector(sweep):
    path = write_vectors(sweep, "eltwise.unary.logit.logit", [{**TRACED, "eps": "0.75"}, {**TRACED, "eps": "0.25"}])
    sweep("run", "--vectors", path)
    statuses = {line["vector"]["params"]["eps"]: line["status"] for line in exported(sweep)}
    assert statuses == {0.75: "invalid", 0.25: "pass"}


def test_a_scalar_that_the_sweep_draws_as_it_runs_is_named(sweep):
    path = write_vectors(sweep, "eltwise.unary.tril.tril", [TRACED])
    assert "tril's diagonal" in sweep("generate", "--vectors", path).stderr


DTYPES = ["bfloat16", "bfloat8_b", "bfloat4_b", "float32", "int32", "uint8", "uint16", "uint32"]
CALLS = [
    {"op": "gelu", "params": {"variant": "Tanh"}},
    {"op": "exp", "params": {"fast_and_approximate_mode": False}},
    {"op": "rdiv", "params": {"value": 1, "rounding_mode": "floor"}},
    {"op": "polyval", "params": {"coeffs": [1, -0.5]}},
    {"op": "unary_chain", "params": {"ops_chain": ["RELU", ["LEAKY_RELU", 0.1]]}},
    {"op": "clamp", "params": {"max": 0}},
    {"op": "elu", "params": {"alpha": None}},
    {"op": "logit", "params": {"eps": 0.9}},
]


def random_ranges(rng):
    return [{"start": {"x": x, "y": 1}, "end": {"x": x + 1, "y": 3}} for x in rng.sample([0, 2, 4], rng.randint(1, 3))]


def random_memory(rng):
    sharding = {
        "strategy": rng.choice(["HEIGHT", "WIDTH", "BLOCK"]),
        "orientation": rng.choice(["ROW_MAJOR", "COL_MAJOR"]),
        "grid": {"y": rng.randint(1, 4), "x": rng.randint(1, 4)},
        "buffer": rng.choice(["L1", "DRAM"]),
    }
    return rng.choice(
        [
            rng.choice(["L1", "DRAM"]),
            sharding | {"hw_as_shard_shape": rng.random() < 0.5, "tile_layout": rng.random() < 0.5},
            sharding | {"grid": random_ranges(rng), "shard_shape": [32, 64]},
            sharding | {"strategy": "ND", "shard_shape": [2, 32, 64][rng.randint(0, 2) :]},
        ]
    )


def random_vector(rng, call, number):
    extras = {
        "dtype": rng.choice(DTYPES),
        "layout": "ROW_MAJOR",
        "output_memory": random_memory(rng),
        "output": rng.choice(["preallocated", "in_place"]),
        "output_dtype": rng.choice(DTYPES),
        "sub_core_grids": random_ranges(rng),
        "tile": rng.choice([[16, 32], [32, 16]]),
    }
    chosen = {key: value for key, value in extras.items() if rng.random() < 0.4}
    return {**call, "shape": [number + 1, 64, 128], "memory": random_memory(rng), **chosen}


def test_any_vector_comes_back_from_tt_metals_own_fields(sweep):
    rng = random.Random(13)
    every_op = [json.loads(line) for line in sweep("generate", "--all", "--shape", "32").stdout.splitlines()]
    calls = [{"op": one["op"], "params": one["params"]} for one in every_op] + CALLS * 10
    load(sweep, [{"vector": random_vector(rng, call, number), "status": "pass"} for number, call in enumerate(calls)])
    ours = [line["vector"] for line in exported(sweep)]
    tests = json.loads(sweep("export", "--format", "tt-metal").stdout)["tests"]
    done = sweep("import", write(sweep, "theirs.json", [{**test, "config": None} for test in tests]))
    assert (len(ours), done.stderr) == (len(calls), "")
    assert [line["vector"] for line in exported(sweep)] == ours
