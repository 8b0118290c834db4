"""The calls that real models make: the model tracer's JSON, and the per-model op lists."""

import json
from pathlib import Path

import pytest
from tt_metal_files import generated, write

RANGES = [{"start": {"x": 0, "y": 0}, "end": {"x": 2, "y": 1}}, {"start": {"x": 0, "y": 2}, "end": {"x": 1, "y": 2}}]
HEIGHT = {"strategy": "HEIGHT", "orientation": "COL_MAJOR", "grid": RANGES, "shard_shape": [32, 64]}
PLAIN = {"shape": [1, 256, 64], "dtype": "bfloat16", "layout": "TILE", "memory": "L1", "params": {}}
SPEC = {"grid": RANGES, "shape": [32, 64], "orientation": "COL_MAJOR"}
SPEC_TEXT = f"ShardSpec{{grid={json.dumps(RANGES)}, shape=[32, 64], orientation=ShardOrientation::COL_MAJOR}}"
CONFIG_TEXT = (
    "MemoryConfig(memory_layout=TensorMemoryLayout::{},buffer_type=BufferType::L1,shard_spec={},"
    "nd_shard_spec={},created_with_nd_shard_spec={})"
)


def memory(layout="INTERLEAVED", buffer="L1", spec=None):
    return {"buffer_type": f"BufferType.{buffer}", "memory_layout": f"TensorMemoryLayout.{layout}", "shard_spec": spec}


def tensor(**fields):
    return {
        "type": "ttnn.Tensor",
        "original_shape": [1, 256, 64],
        "original_dtype": "DataType.BFLOAT16",
        "layout": "Layout.TILE",
        "storage_type": "StorageType.DEVICE",
        "memory_config": memory(),
        **fields,
    }


def on_mesh(placement, mesh):
    return tensor(tensor_placement={"placement": f"['{placement}']", "mesh_device_shape": mesh})


def enum(text):
    return {"type": text.split(".")[0], "repr": text}


def with_param(text):
    return {"type": "UnaryWithParam", "value": f"UnaryWithParam(op_type=UnaryOpType::{text})"}


def trace(sweep, function, *calls):
    configurations = [{"arguments": call, "executions": [{"count": 2}]} for call in calls]
    operations = {function: {"configurations": configurations}}
    return write(sweep, "traced.json", {"metadata": {"models": ["a"]}, "operations": operations})


@pytest.mark.parametrize(
    "config",
    [
        memory("HEIGHT_SHARDED", spec=SPEC),
        memory("HEIGHT_SHARDED", spec=SPEC_TEXT),
        memory("HEIGHT_SHARDED", spec=SPEC_TEXT.replace("}}", "}")),
        CONFIG_TEXT.format("HEIGHT_SHARDED", SPEC_TEXT, '{"shard_shape":[32, 64]}', 0),
        CONFIG_TEXT.format(
            "HEIGHT_SHARDED",
            "ShardSpec(grid={[(x=0,y=0) - (x=2,y=1)], [(x=0,y=2) - (x=1,y=2)]},shape={32, 64},"
            "orientation=ShardOrientation::COL_MAJOR,mode=ShardMode::PHYSICAL,physical_shard_shape=std::nullopt)",
            "std::nullopt",
            0,
        ),
    ],
    ids=["object", "text", "unbalanced", "repr", "older_repr"],
)
def test_a_traced_sharding_is_kept_exactly(sweep, config):
    call = {"arg0": tensor(memory_config=config), "memory_config": memory(buffer="DRAM", spec="None")}
    want = PLAIN | {"op": "silu", "memory": HEIGHT, "output_memory": "DRAM"}
    assert generated(sweep, trace(sweep, "ttnn.silu", call)) == [want]


ND_SPEC = json.dumps({"shard_shape": [1, 32, 64], "grid": RANGES, "orientation": "ShardOrientation::COL_MAJOR"})


@pytest.mark.parametrize(
    ("function", "arguments", "want"),
    [
        ("leaky_relu", {"arg1": 0.2}, {"params": {"negative_slope": 0.2}}),
        ("gelu", {"fast_and_approximate_mode": True}, {"params": {"fast_and_approximate_mode": True}}),
        ("gelu", {"variant": enum("GeluVariant.Tanh")}, {"params": {"variant": "Tanh"}}),
        (
            "unary_chain",
            {"arg1": [with_param("GELU, params=[0]"), with_param("LEAKY_RELU, params=[0.25]")]},
            {"params": {"ops_chain": ["GELU", ["LEAKY_RELU", 0.25]]}},
        ),
        ("logit", {}, {"params": {"eps": None}}),
        ("multiply", {"arg1": 0.125, "activations": [], "dtype": None}, {"params": {"scalar": 0.125}}),
        ("add_", {"arg1": 1}, {"op": "add", "params": {"scalar": 1}, "output": "in_place"}),
        ("typecast", {"arg1": enum("DataType.UINT32")}, {"output_dtype": "uint32"}),
        ("typecast", {"dtype": enum("DataType.BFLOAT8_B")}, {"output_dtype": "bfloat8_b"}),
        (
            "neg",
            {"output_tensor": tensor(original_dtype="DataType.FLOAT32", memory_config=memory(buffer="DRAM"))},
            {"output": "preallocated", "output_dtype": "float32", "output_memory": "DRAM"},
        ),
        (
            "neg",
            {"sub_core_grids": {"type": "CoreRangeSet", "value": "{[0-0 - 2-1], [0-2 - 1-2]}"}},
            {"sub_core_grids": RANGES},
        ),
        ("neg", {"arg0": None, "input_tensor": tensor(layout="Layout.ROW_MAJOR")}, {"layout": "ROW_MAJOR"}),
        ("neg", {"arg0": on_mesh("PlacementReplicate", "[1, 2]")}, {}),
        ("neg", {"arg0": on_mesh("PlacementShard(0)", "[1, 1]")}, {}),
        ("neg", {"arg0": on_mesh("PlacementShard(2)", "[4, 8]")}, {}),
        (
            "multiply",
            {"arg1": tensor(), "activations": [enum("UnaryOpType.SILU")]},
            {"op": "silu", "fused": "output"},
        ),
        (
            "neg",
            {"arg0": tensor(memory_config=memory("HEIGHT_SHARDED", "DRAM", SPEC))},
            {"memory": HEIGHT | {"buffer": "DRAM"}},
        ),
        (
            "neg",
            {"arg0": tensor(memory_config=CONFIG_TEXT.format("ND_SHARDED", "std::nullopt", ND_SPEC, 1))},
            {"memory": HEIGHT | {"strategy": "ND", "shard_shape": [1, 32, 64]}},
        ),
    ],
)
def test_a_traced_call_keeps_its_arguments(sweep, function, arguments, want):
    path = trace(sweep, f"ttnn.{function}", {"arg0": tensor(), **arguments})
    assert generated(sweep, path) == [PLAIN | {"op": function} | want]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"arg1": tensor()}, "a second tensor"),
        ({"arg0": 2.0, "arg1": tensor()}, "no input shape"),
        ({"arg1": None}, "no value for multiply's scalar"),
        ({"arg1": float("inf")}, "arguments that a vector of multiply cannot hold"),
        ({"activations": [enum("UnaryOpType.SILU")]}, "the argument 'activations'"),
        ({"dtype": enum("DataType.BFLOAT8_B")}, "a new output of another dtype"),
        ({"memory_config": memory("WIDTH_SHARDED")}, "a sharded memory config that has no shard spec"),
        ({"arg0": tensor(layout="Layout.SPIRAL")}, "a value that cannot be read"),
    ],
)
def test_a_traced_call_that_no_vector_can_say_is_counted(sweep, arguments, reason):
    good = {"arg0": tensor(), "arg1": 2.0}
    done = sweep("generate", "--vectors", trace(sweep, "ttnn.multiply", good | arguments, good, good | arguments))
    assert [json.loads(line)["params"] for line in done.stdout.splitlines()] == [{"scalar": 2}]
    assert f"left out 2 of tt-metal's records, with {reason}" in done.stderr
    assert "traced.json:10" in done.stderr


def test_the_tracer_of_2025_is_read(sweep):
    def older(config, alignment):
        layout = {"dtype": "DataType::BFLOAT16", "memory_config": config, "alignment": alignment}
        layout["page_config"] = {"config": {"tile": {"tile_shape": "{32, 32}"}}}
        return {"arg0": {"Tensor": {"tensor_spec": {"logical_shape": [1, 256, 64], "tensor_layout": layout}}}}

    plain = {"memory_layout": "TensorMemoryLayout::INTERLEAVED", "buffer_type": "BufferType::L1"}
    spec = {"grid": "GRID", "shape": "{32, 64}", "orientation": "ShardOrientation::COL_MAJOR"}
    sharded = plain | {"memory_layout": "TensorMemoryLayout::HEIGHT_SHARDED", "shard_spec": spec}
    grid = '{[{"x":0,"y":0} - {"x":2,"y":1}], [{"x":0,"y":2} - {"x":1,"y":2}]}'
    text = json.dumps(older(sharded, [32, 32]), separators=(",", ":")).replace('"GRID"', grid)
    calls = [
        [older(plain, [1]), {"arg1": "1"}, {"arg2": "nullopt"}],
        {"arguments": [{"UnparsedElement": {"element_info": text}}, {"arg1": "0"}, {"arg2": {"MemoryConfig": plain}}]},
    ]
    path = write(sweep, "master.json", {"operations": {"ttnn::gelu": {"configurations": calls}}})
    gelu = PLAIN | {"op": "gelu"}
    assert generated(sweep, path) == [
        gelu | {"layout": "ROW_MAJOR", "params": {"fast_and_approximate_mode": True}},
        gelu | {"memory": HEIGHT, "output_memory": "L1", "params": {"fast_and_approximate_mode": False}},
    ]


def test_a_malformed_trace_is_refused(sweep):
    path = trace(sweep, "ttnn.neg", {"arg0": tensor()})
    text = path.read_text()
    for bad, cause in [
        (text[:-9], "truncated"),
        (text.replace('"layout":', '"layout"'), "traced.json:10: malformed JSON"),
        (text.replace('"configurations"', '"calls"'), "'configurations' of 'ttnn.neg'"),
    ]:
        path.write_text(bad)
        assert cause in sweep("generate", "--vectors", path, status=2).stderr


TRACE_PARAMS = Path(__file__).resolve().parents[1] / "data" / "trace-params"


def test_the_files_of_trace_params_load_as_they_are(sweep):
    shards = {"strategy": "WIDTH", "orientation": "ROW_MAJOR", "grid": {"x": 4, "y": 1}, "shard_shape": [32, 64]}
    silu = PLAIN | {"op": "silu", "shape": [1, 1, 32, 256], "memory": shards}
    softplus = silu | {"op": "softplus", "params": {"beta": 1, "threshold": 20}, "output_memory": "L1"}
    assert generated(sweep, TRACE_PARAMS) == [silu, softplus, silu | {"fused": "input"}]
    assert "'ttnn.to_memory_config'" in sweep("generate", "--vectors", TRACE_PARAMS).stderr
    (single,) = TRACE_PARAMS.glob("*softplus*")
    assert generated(sweep, single) == [softplus]
    (sweep.folder / "cut.json").write_text(single.read_text()[:900])
    assert "cut.json" in sweep("generate", "--vectors", "cut.json", status=2).stderr


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b'#dram = #ttnn.buffer_type<dram>\nmodule {\n  func.func @main() {\n    %0 = "ttnn.relu"', "MLIR"),
        (b"OP CODE,OP TYPE,GLOBAL CALL COUNT\r\nUnaryDeviceOperation,tt_dnn_device,1\r\n", "the profiler's CSV"),
        (b'[{"counter": 0, "node_type": "capture_start"}]', "a graph that ttnn.graph captured"),
        (b"\x1f\x8b\x08\x00", "compressed data"),
        ('{"op": "relu"}'.encode("utf-16"), "UTF-16 text"),
        (b"\x08\x00\x00\x00TTNN", "binary data"),
    ],
)
def test_a_file_of_another_kind_is_told_so(sweep, content, kind):
    (sweep.folder / "dump").write_bytes(content)
    for command in (["explain", "--vectors"], ["import"]):
        assert f"dump: this is {kind}, which sweep does not read" in sweep(*command, "dump", status=2).stderr


def op_list(sweep, folder, name, *attributes):
    calls = [{"Name": name, "Input Size": "[(7,)]", "Attributes": text, "Count": 1} for text in attributes]
    return write(sweep, f"models/{folder}/some-model.json", calls)


def test_op_lists_give_shapes_and_positional_scalars(sweep):
    op_list(sweep, "__rsub__", "__rsub__", "Tensor[()], 1.0")
    op_list(sweep, "eltwise/binary/div", "div", "Tensor[(4, 8)], Tensor[(8,)]", "Tensor[(4, 8)], 128")
    op_list(sweep, "eltwise/unary/clamp", "clamp", "Tensor[(540,)], 0, 588", "Tensor[(2, 1)]")
    op_list(sweep, "eltwise/unary/tril", "tril", "Tensor[(1, 64, 64)]")
    op_list(sweep, "view", "view", "Tensor[(2, 2)], <object at 0x1>")
    assert [(got["op"], got["shape"], got["params"]) for got in generated(sweep, "models")] == [
        ("rsub", [], {"scalar": 1}),
        ("div", [4, 8], {"scalar": 128}),
        ("clamp", [540], {"min": 0, "max": 588}),
        ("tril", [1, 64, 64], {"diagonal": 0}),
    ]
    notes = sweep("generate", "--vectors", "models").stderr
    assert all(reason in notes for reason in ["a second tensor", "clamp needs a value", "'view'"])


def test_an_op_lists_shapes_are_swept_as_any_shape_is(sweep):
    flags = ["--sharded", "--dtype", "float32"]
    path = op_list(sweep, "eltwise/unary/relu", "relu", "Tensor[(1, 128, 256)]")
    got = sweep("generate", "--vectors", path, *flags).stdout
    assert "BLOCK" in got
    assert got == sweep("generate", "--op", "relu", "--shape", "1,128,256", *flags).stdout
