"""A stand-in for the Python side of TT-NN 0.81, for `sweep record`: ops that are objects, and the texts that it prints.

A tensor holds a list of values for each chip, and an op returns its first tensor's. `reads` counts the reads.
"""

import dataclasses
import enum
import time
from types import SimpleNamespace

DataType = enum.Enum("DataType", "BFLOAT16 BFLOAT8_B FLOAT32 INT32")
Layout = enum.Enum("Layout", "TILE ROW_MAJOR")
UnaryOpType = enum.Enum("UnaryOpType", "SILU RELU LEAKY_RELU GELU DROPOUT")
state = SimpleNamespace(reads=0, read_seconds=0, capturing=False)


@dataclasses.dataclass
class MemoryConfig:
    memory_layout: str = "TensorMemoryLayout.INTERLEAVED"
    buffer_type: str = "BufferType.DRAM"
    shard_spec: str | None = None


DRAM_MEMORY_CONFIG, L1_MEMORY_CONFIG = MemoryConfig(), MemoryConfig(buffer_type="BufferType.L1")
L1_WIDTH_SHARDED_MEMORY_CONFIG = MemoryConfig("TensorMemoryLayout.WIDTH_SHARDED", "BufferType.L1")
ON_TWO_CORES = dataclasses.replace(
    L1_WIDTH_SHARDED_MEMORY_CONFIG,
    shard_spec='ShardSpec{grid=[{"start":{"x":0,"y":0},"end":{"x":1,"y":0}], shape=[32, 32], '
    "orientation=ShardOrientation::ROW_MAJOR}",
)


class UnaryWithParam:
    __module__ = "ttnn._ttnn.activation"

    def __init__(self, kind, *params):
        self.text = f"UnaryWithParam(op_type=UnaryOpType::{kind.name}, params={list(params)})"

    def __repr__(self):
        return self.text


class Tensor:
    dtype, layout, tile = DataType.BFLOAT16, Layout.TILE, SimpleNamespace(tile_shape=[32, 32])

    def __init__(self, *chips, shape=(32, 64), padded_shape=(32, 64), config=DRAM_MEMORY_CONFIG):
        self.chips, self.shape, self.padded_shape, self.config = chips, shape, padded_shape, config
        self.spec = (shape, padded_shape, config)

    def __mul__(self, other):
        return multiply(self, other)

    def memory_config(self):
        return self.config

    def is_allocated(self):
        return True

    def device(self):
        return state

    def cpu(self):
        if state.capturing:
            raise SystemExit("Reads are not supported during trace capture")
        state.reads += 1
        time.sleep(state.read_seconds)
        return self

    def to_list(self):
        return self.chips[0]


def get_device_tensors(tensor):
    return [Tensor(values) for values in tensor.chips]


def is_trace_capture_active(device):
    return device.capturing


@dataclasses.dataclass
class FastOperation:
    python_fully_qualified_name: str

    def __call__(self, tensor, *others, memory_config=None, **keywords):
        config = ON_TWO_CORES if memory_config == L1_WIDTH_SHARDED_MEMORY_CONFIG else memory_config or tensor.config
        return Tensor(*tensor.chips, shape=tensor.shape, padded_shape=tensor.padded_shape, config=config)


gelu, relu, softplus, pow, multiply, linear, tanh_bw, novelty = (
    FastOperation(f"ttnn.{name}")
    for name in ("gelu", "relu", "softplus", "pow", "multiply", "linear", "tanh_bw", "novelty")
)
mul = multiply
_ttnn = SimpleNamespace(operations=SimpleNamespace(unary=SimpleNamespace(novelty=novelty)))
