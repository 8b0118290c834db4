"""A stand-in for TT-NN, so that the real worker and the repro scripts can run anywhere. It misbehaves on request.

Its records and its cards' locks are in the folder STAND_IN_STATE. STAND_IN holds a JSON object:

    cards, version, blackhole   The host
    board, dram_banks           Its cards. One chip of a "p300" is a custom cluster
    unopenable                  The words with which no device opens
    memory_bytes                The size of L1, and of DRAM
    compiles                    The seconds that a kernel takes. With it there is a compiler, and graph capture
    source                      The kernels' source. Another one is compiled anew
    capture_compiles            False for a release in which only a launch compiles
    capture_skips               Ops whose program a capture makes, and only a launch compiles
    keeps_kernels               False for one in which each process compiles all again
    mock_refuses, never_builds  Ops that a mock refuses; ops whose kernel has an error
    precompiler                 Each precompiler "dies" or "hangs"
    awaits_precompiler          Calls are slow until a precompiler is up
    drops_activations           `add` ignores its activations
    gradient                    `tanh_bw` takes it "misplaced", or leaves it "overwritten"
    faults                      A list, such as [{"act": "wrong_bit", "op": "relu", "plain": false}]

With TT_METAL_KERNEL_PATH, its kernels have sources that a test can edit: see edited_kernels.py.

A fault strikes `at` one step:

    upload, guard, poison       Writing the input, a guard, or the poison for a new output
    op                          The call. This is the default
    download, read_back         Reading the output, or the input
    guard_read                  Reading a guard

It strikes where all of its matchers hold. The second row is known only from the op on:

    dtype, layout, width, rank, sharded     The input's
    op, output, moved           `output` is "new", "preallocated" or "in_place"; a moved one has another memory config
    plain                       Whether the call, as far as it is known, has a twin's form
    watched                     Whether the watcher is on
    nth, from_nth               Only the nth match (or a list of them), or all from it on. They count from 1, through
                                every process and run. A call reads and writes several guards, and each counts

Its `act` is, at any step:

    throw, stop                 A RuntimeError of its `words`, which is a refusal; printing them, and exit status 1
    full, bad_alloc, no_memory  The device's memory is full; std::bad_alloc; a bare MemoryError
    crash, hang, slow           SIGBUS; ten minutes, which after a write come at the next synchronize; 20 ms
    wedge                       Every later output is wrong, until the file wedged-CARD is removed

and at the op:

    wrong, inexact, drops_nan   Every value is 1000 more, or 1/64 larger; NaN becomes 0
    wrong_bit                   The lowest bit of the largest value flips. Also at download and read_back
    varies                      The lowest bit of another value flips each time
    writes_nothing              The output keeps what its memory held
    overwrites_input            The output is right, and a bit of the input flips
    frees_input                 The output is right, and the input is deallocated
    stray_write                 A byte changes at `place`: "after the output" (the default), "before the input", ...
"""

import enum
import fcntl
import json
import math
import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import compiler
import edited_kernels
import numpy as np
import torch
from stand_in_faults import PLAN, STATE, acts_at, step_of_caller
from stand_in_memory import Memory

CARDS = PLAN.get("cards", 1)
BLACKHOLE = PLAN.get("blackhole", False)
__version__ = PLAN.get("version", "0.81.1")

bfloat16, bfloat8_b, bfloat4_b, float32, int32 = "bfloat16", "bfloat8_b", "bfloat4_b", "float32", "int32"
uint8, uint16, uint32 = "uint8", "uint16", "uint32"
# A block float is held as the bfloat16 values that it rounds to.
MAGNITUDE_BITS = {bfloat8_b: 7, bfloat4_b: 3}
HELD_AS = {float32: np.float32, int32: np.int32, uint8: np.uint8, uint16: np.uint16, uint32: np.uint32}
TILE_LAYOUT, ROW_MAJOR_LAYOUT = "TILE", "ROW_MAJOR"
Arch = enum.Enum("Arch", "WORMHOLE_B0 BLACKHOLE")
BufferType = enum.Enum("BufferType", "DRAM L1")
ClusterType = enum.Enum("ClusterType", "N150 N300 P100 P150 CUSTOM")
ShardStrategy = enum.Enum("ShardStrategy", "HEIGHT WIDTH BLOCK")
ShardOrientation = enum.Enum("ShardOrientation", "ROW_MAJOR COL_MAJOR")
TensorMemoryLayout = enum.Enum("TensorMemoryLayout", "INTERLEAVED HEIGHT_SHARDED WIDTH_SHARDED BLOCK_SHARDED")
CoreGrid = SimpleNamespace
CoreCoord = CoreRange = CoreRangeSet = ShardSpec = NdShardSpec = lambda *parts: parts
Shape = Tile = tuple
BOARD = PLAN.get("board", "p150" if BLACKHOLE else "n150")
cluster = SimpleNamespace(get_cluster_type=lambda: ClusterType.__members__.get(BOARD.upper(), ClusterType.CUSTOM))


@dataclass(init=False)
class MemoryConfig:
    memory_layout: object = None
    buffer_type: object = None
    shard_spec: object = None
    nd_shard_spec: object = None

    def __init__(self, first, second, shard_spec=None):
        if isinstance(first, BufferType):
            self.buffer_type, self.nd_shard_spec = first, second
        else:
            self.memory_layout, self.buffer_type, self.shard_spec = first, second, shard_spec

    def is_sharded(self):
        return self.memory_layout != TensorMemoryLayout.INTERLEAVED


DRAM_MEMORY_CONFIG, L1_MEMORY_CONFIG = (MemoryConfig(TensorMemoryLayout.INTERLEAVED, buffer) for buffer in BufferType)


def create_sharded_memory_config_(strategy, **spec):
    return MemoryConfig(TensorMemoryLayout[f"{strategy.name}_SHARDED"], BufferType.L1, spec)


def note(name, value):
    with (STATE / name).open("a") as record:
        print(value, file=record)


def visible_cards():
    visible = os.environ.get("TT_VISIBLE_DEVICES")
    return visible.split(",") if visible else [str(card) for card in range(CARDS)]


class Device:
    """As in tt-umd, opening one card locks all that are visible, and they are numbered from 0."""

    def __init__(self, device_id):
        self.card = visible_cards()[device_id]
        mock = os.environ.get("TT_METAL_MOCK_CLUSTER_DESC_PATH")
        self.is_mock = bool(mock)
        if BOARD == "p300" and not os.environ.get("TT_MESH_GRAPH_DESC_PATH"):
            raise RuntimeError("Custom fabric mesh graph descriptor path must be specified for CUSTOM cluster type")
        cards = [] if mock or os.environ.get("TT_METAL_SIMULATOR") else visible_cards()
        self.locks = [(STATE / f"card-{card}").open("w") for card in cards]
        for lock in self.locks:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RuntimeError("Waiting for lock 'CHIP_IN_USE_0_PCIe'") from None
        self.wedged = STATE / f"wedged-{self.card}"
        self.queued_hang = False
        size = PLAN.get("memory_bytes", 2**30)
        self.memories = {buffer: Memory(size, top_down=buffer == BufferType.L1) for buffer in BufferType}
        # What faults are matched against: the input that was last uploaded, and its call once that is made.
        self.facts = {}
        note(*(("mocks", json.dumps(Path(mock).read_text())) if mock else ("opened", self.card)))

    def arch(self):
        return Arch.BLACKHOLE if BLACKHOLE else Arch.WORMHOLE_B0

    def dram_grid_size(self):
        return CoreGrid(x=PLAN.get("dram_banks", 8 if BLACKHOLE else 12), y=1)

    def compute_with_storage_grid_size(self):
        return CoreGrid(x=13, y=10) if BLACKHOLE else CoreGrid(x=8, y=8)


def open_device(device_id):
    if "unopenable" in PLAN:
        raise RuntimeError(PLAN["unopenable"])
    if (library := Path(os.environ.get("TT_METAL_SIMULATOR") or ".")).is_file():
        switches = (os.environ.get(f"TT_METAL_{name}") for name in ("SLOW_DISPATCH_MODE", "DISABLE_SFPLOADMACRO"))
        note("simulators", " ".join([library.with_name("soc_descriptor.yaml").read_text(), *switches]))
    if os.environ.get("TT_METAL_WATCHER"):
        Path("generated/watcher").mkdir(parents=True, exist_ok=True)
        Path("generated/watcher/watcher.log").write_text("watching")
    return Device(device_id)


def close_device(device):
    device.locks.clear()


def get_memory_view(device, buffer_type):
    return SimpleNamespace(total_bytes_per_bank=1_461_120 if BLACKHOLE else 1_393_312)


def synchronize_device(device):
    if device.queued_hang:
        time.sleep(600)


def round_blocks(values, bits):
    """Each 16 values of a row share the largest one's exponent."""
    rows = values.reshape(-1, values.shape[-1] if values.ndim else 1)
    blocks = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 16))).reshape(len(rows), -1, 16)
    step = np.ldexp(1.0, np.frexp(np.abs(blocks).max(axis=2, keepdims=True))[1] - bits)
    rounded = np.clip(np.rint(blocks / step), 1 - 2**bits, 2**bits - 1) * step + 0.0
    rounded = np.where(np.isfinite(blocks), rounded, blocks)
    return rounded.reshape(len(rows), -1)[:, : rows.shape[1]].reshape(values.shape)


class Tensor:
    def __init__(self, shape, dtype, layout, device, config, tile=None):
        self.memory = None
        self.shape, self.dtype, self.layout, self.device, self.config = tuple(shape), dtype, layout, device, config
        self.tile = tile
        held_as = np.dtype(HELD_AS.get(dtype, torch.bfloat16))
        size, memory = math.prod(shape) * held_as.itemsize, device.memories[config.buffer_type]
        self.address, self.end = memory.allocate(size)
        self.memory = memory
        self.held = memory.bytes[self.address : self.address + size].view(held_as).reshape(shape)

    def __del__(self):
        self.deallocate()

    def deallocate(self):
        if self.is_allocated():
            self.memory.free(self.address, self.end)
        self.memory = None

    def is_allocated(self):
        return self.memory is not None

    def memory_config(self):
        return self.config

    def buffer_address(self):
        if not self.is_allocated():
            raise RuntimeError("Buffer is not allocated")
        return self.address

    @property
    def values(self):
        self.buffer_address()
        return self.held

    def write(self, values):
        with np.errstate(all="ignore"):
            if self.dtype in MAGNITUDE_BITS:
                values = round_blocks(values.astype(np.float64), MAGNITUDE_BITS[self.dtype])
            # Through int64 an integer wraps around, where a float's cast is undefined.
            self.values[...] = values.astype(np.int64) if self.held.dtype.kind in "iu" else values


def input_facts(shape, dtype, layout, config, tile):
    facts = {"dtype": dtype, "layout": layout, "width": shape[-1] if shape else 1, "rank": len(shape)}
    plain = (layout, config, tile) == (TILE_LAYOUT, DRAM_MEMORY_CONFIG, None)
    return {
        **facts,
        "sharded": config.is_sharded(),
        "plain": plain,
        "watched": bool(os.environ.get("TT_METAL_WATCHER")),
    }


def misbehave(step, device):
    """Does what any step can do, and returns all the acts."""
    acts = acts_at(step, device.facts)
    if "throw" in acts:
        raise RuntimeError(acts["throw"].get("words", "the stand-in refuses"))
    if "full" in acts:
        raise RuntimeError("Out of Memory: Not enough space to allocate the buffer")
    if "bad_alloc" in acts:
        raise MemoryError("std::bad_alloc")
    if "no_memory" in acts:
        raise MemoryError
    if "stop" in acts:
        print(acts["stop"].get("words", "[1] ERROR: UndefinedBehavior: the stand-in stops"), flush=True)
        os._exit(1)
    if "crash" in acts:
        os.kill(os.getpid(), signal.SIGBUS)
    if "hang" in acts:
        device.queued_hang = True
        if step not in ("upload", "guard", "poison"):
            synchronize_device(device)
    if "slow" in acts:
        time.sleep(0.02)
    if "wedge" in acts:
        device.wedged.touch()
    return acts


def flip_bit(values, rank=0):
    """The lowest bit of the largest finite value, or of the `rank`th after it."""
    flat = values.reshape(-1)
    with np.errstate(invalid="ignore"):
        sizes = np.nan_to_num(np.abs(flat.astype(np.float64)), nan=-1, posinf=-1)
    flat.view(np.uint8)[np.argsort(-sizes)[rank % flat.size] * flat.itemsize] ^= 1


def from_torch(values, dtype, layout, device=None, memory_config=DRAM_MEMORY_CONFIG, tile=None):
    on_host = SimpleNamespace(values=np.asarray(values), dtype=dtype, layout=layout, tile=tile)
    return to_device(on_host, device, memory_config) if device else on_host


def reshape(on_host, shape, padded_shape):
    """Only as a view of a padded tensor. Its padding is noted, and not kept."""
    assert on_host.values.shape == padded_shape
    height, width = (1, 1, *shape)[-2:]
    note("paddings", f"{list(padded_shape)} {on_host.values[..., -1, -1].flat[0]}")
    return SimpleNamespace(**{**vars(on_host), "values": on_host.values[..., :height, :width].reshape(shape)})


def to_device(on_host, device, memory_config):
    values, dtype, layout, tile = on_host.values, on_host.dtype, on_host.layout, on_host.tile
    step = step_of_caller({"guards": "guard", "lay_traps": "poison", "given_output": "given"}, "upload")
    if step == "upload":
        device.facts = input_facts(values.shape, dtype, layout, memory_config, tile)
    # The first guard comes before the input, when the facts are still those of the last call.
    if step != "guard" or any(memory.taken for memory in device.memories.values()):
        misbehave(step, device)
    tensor = Tensor(values.shape, dtype, layout, device, memory_config, tile)
    tensor.write(values)
    return tensor


def to_torch(tensor):
    acts = misbehave(step_of_caller({"guards": "guard_read", "read_back": "read_back"}, "download"), tensor.device)
    values = tensor.values.copy()
    if "wrong_bit" in acts:
        flip_bit(values)
    return torch.as_tensor(values.astype(np.float32) if tensor.dtype in MAGNITUDE_BITS else values)


def deallocate(tensor):
    tensor.deallocate()


def serialize_cluster_descriptor():
    path = Path(tempfile.mkdtemp(prefix="umd_"), "cluster_descriptor.yaml")
    path.write_text(f"# of the card\nboard_type: {BOARD}\nharvest_mask: 65\n")
    return path


CAPTURES = []
if "compiles" in PLAN:
    graph = SimpleNamespace(
        RunMode=enum.Enum("RunMode", "NO_DISPATCH"), begin_graph_capture=CAPTURES.append, end_graph_capture=CAPTURES.pop
    )
    cluster.serialize_cluster_descriptor = serialize_cluster_descriptor


def compile_kernels(name, tensor, scalars):
    is_precompiler = bool(CAPTURES) or tensor.device.is_mock
    if is_precompiler and name in PLAN.get("mock_refuses", []):
        raise RuntimeError("the mock's grid is too small")
    if CAPTURES and not PLAN.get("capture_compiles", True):
        return
    if name in PLAN.get("never_builds", []):
        subprocess.run(["true"], check=True)
        raise RuntimeError("trisc1 build failed")
    if is_precompiler and name == "relu" and PLAN.get("precompiler") == "dies":
        os.kill(os.getpid(), signal.SIGBUS)
    if is_precompiler and name == "relu" and PLAN.get("precompiler") == "hangs":
        note("hung", os.getpid())
        time.sleep(600)
    # On a loaded host a short run could end before its first precompiler is up.
    if PLAN.get("awaits_precompiler") and not (STATE / "mocks").exists():
        time.sleep(1)
    place = tensor.shape if tensor.config.is_sharded() else tensor.config.buffer_type.name
    source = PLAN.get("source", "") + ("" if PLAN.get("keeps_kernels", True) else str(os.getpid()))
    kernels = {name: " ".join(map(str, [tensor.dtype, *scalars.values()])), "reader": (tensor.dtype, place)}
    for kernel, settings in kernels.items():
        if compiler.build(kernel, settings, source, PLAN["compiles"]):
            note("compiled", f"{'precompiler' if is_precompiler else 'worker'} {kernel} {settings}")


def compute(function, tensor, output, acts):
    with np.errstate(all="ignore"):
        values = np.array(function(tensor.values.astype(np.float64)), dtype=np.float64).reshape(tensor.shape)
        if "wrong" in acts:
            values += 1000
        if "inexact" in acts:
            values *= 1 + 1 / 64
    if "drops_nan" in acts:
        values[np.isnan(values)] = 0
    if "writes_nothing" not in acts:
        output.write(values)
    if "wrong_bit" in acts:
        flip_bit(output.values)
    if "varies" in acts:
        flip_bit(output.values, acts["varies"]["count"])


def trespass(tensor, output, acts):
    if "stray_write" in acts:
        side, _, name = acts["stray_write"].get("place", "after the output").split()
        near = {"input": tensor, "output": output}[name]
        near.memory.bytes[{"before": near.address - 1, "after": near.end}[side]] ^= 0xFF
    if "overwrites_input" in acts and output is not tensor:
        flip_bit(tensor.values)
    if "frees_input" in acts and output is not tensor:
        tensor.deallocate()


def unary(name, function):
    # As with TT-NN's own ops, the signature does not show `output_tensor` and `sub_core_grids`.
    def op(tensor, memory_config=None, **scalars):
        device, output, cores = tensor.device, scalars.pop("output_tensor", None), scalars.pop("sub_core_grids", None)
        if CAPTURES and name in PLAN.get("capture_skips", []):
            edited_kernels.log_launch(edited_kernels.make_program())
            return tensor
        if "compiles" in PLAN:
            compile_kernels(name, tensor, scalars)
        only_compiles = bool(CAPTURES) or (device.is_mock and "compiles" in PLAN)
        edits = edited_kernels.load(name, tensor.dtype, is_launched=not only_compiles)
        if only_compiles:
            return tensor
        facts = input_facts(tensor.shape, tensor.dtype, tensor.layout, tensor.config, tensor.tile)
        note("calls", f"{name} {tensor.dtype} {facts['width']}")
        config = output.config if output else memory_config or tensor.config
        mode = "new" if output is None else "in_place" if output is tensor else "preallocated"
        # Only a preallocated output can have another dtype, so the twin has one too.
        is_usual = (output is None or output.dtype != tensor.dtype) and cores is None and config == tensor.config
        device.facts = {**facts, "op": name, "output": mode, "moved": config != tensor.config}
        device.facts["plain"] &= is_usual
        if output and output.shape != tensor.shape:
            raise RuntimeError("Preallocated output tensor must have the input's shape")
        wedged = {"wrong": {}} if device.wedged.exists() else {}
        acts = {**wedged, **edits, **misbehave("op", device)}
        output = output or Tensor(tensor.shape, tensor.dtype, tensor.layout, device, config, tensor.tile)
        compute(lambda values: function(values, **scalars), tensor, output, acts)
        trespass(tensor, output, acts)
        return output

    op.__doc__ = f"Applies {name} element-wise.\n\nArgs:\n    input_tensor (ttnn.Tensor): the input."
    op.golden_function = function
    return op


def get_golden_function(op):
    return op.golden_function


heaviside = unary("heaviside", lambda x, value: np.heaviside(x, value))
trunc = unary("trunc", np.trunc)
relu = unary("relu", lambda x: np.maximum(x, 0))
identity = unary("identity", lambda x: x)
signbit = unary("signbit", np.signbit)
neg = unary("neg", np.negative)
tanh = unary("tanh", np.tanh)
UnaryOpType = SimpleNamespace(RELU=relu, NEG=neg, TANH=tanh, TRUNC=trunc, IDENTITY=identity)
UnaryWithParam = lambda op, *_: op  # noqa: E731


def add(tensor, other, activations=(), input_tensor_a_activations=(), **keywords):
    """Only of zeros, with one activation."""
    assert not other.values.any()
    [activation] = [*activations, *input_tensor_a_activations]
    return (identity if PLAN.get("drops_activations") else activation)(tensor, **keywords)


def tanh_bw(gradient, tensor, input_grad=None, **keywords):
    slopes = gradient.values.astype(np.float64)
    note("gradients", f"{gradient.config.buffer_type.name} {slopes.min()} {(slopes == 0).any()} {slopes.max()}")
    if PLAN.get("gradient") == "misplaced":
        slopes = np.roll(slopes, 1)
    if PLAN.get("gradient") == "overwritten":
        flip_bit(gradient.values)
    return [unary("tanh_bw", lambda x: slopes / np.cosh(x) ** 2)(tensor, output_tensor=input_grad, **keywords)]


# The catalogue lacks these two.
halve = unary("halve", lambda x: x / 2)
running_sum = unary("running_sum", np.cumsum)
