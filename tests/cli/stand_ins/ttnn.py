"""A stand-in for TT-NN, so that the real worker and the repro scripts can run anywhere. It misbehaves on request.

STAND_IN holds JSON. `faults` lists what to do (`act`) for the calls that match (`op`, `dtype`, `width`, `sharded`,
`rank`), and the other keys describe the host. Its records and its cards' locks are in the folder STAND_IN_STATE.
With `compiles`, the seconds that a kernel takes, it has a compiler and graph capture; `helper` makes that die or hang.
"""

import enum
import fcntl
import json
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import compiler
import numpy as np
import torch

PLAN = json.loads(os.environ.get("STAND_IN", "{}"))
STATE = Path(os.environ["STAND_IN_STATE"])
CARDS = PLAN.get("cards", 1)
__version__ = PLAN.get("version", "0.81.1")

bfloat16, bfloat8_b, bfloat4_b, float32, int32 = "bfloat16", "bfloat8_b", "bfloat4_b", "float32", "int32"
uint8, uint16, uint32 = "uint8", "uint16", "uint32"
TILE_LAYOUT, ROW_MAJOR_LAYOUT = "TILE", "ROW_MAJOR"
DRAM_MEMORY_CONFIG, L1_MEMORY_CONFIG = "DRAM", "L1"
Arch = enum.Enum("Arch", "WORMHOLE_B0 BLACKHOLE")
BufferType = enum.Enum("BufferType", "DRAM L1")
ClusterType = enum.Enum("ClusterType", "N150 P150")
ShardStrategy = enum.Enum("ShardStrategy", "HEIGHT WIDTH BLOCK")
ShardOrientation = enum.Enum("ShardOrientation", "ROW_MAJOR COL_MAJOR")
CoreGrid = create_sharded_memory_config_ = SimpleNamespace
CoreCoord = CoreRange = CoreRangeSet = lambda *parts: parts
BLACKHOLE = PLAN.get("blackhole", False)
cluster = SimpleNamespace(get_cluster_type=lambda: ClusterType.P150 if BLACKHOLE else ClusterType.N150)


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
        cards = [] if mock or os.environ.get("TT_METAL_SIMULATOR") else visible_cards()
        self.locks = [(STATE / f"card-{card}").open("w") for card in cards]
        for lock in self.locks:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RuntimeError("Waiting for lock 'CHIP_IN_USE_0_PCIe'") from None
        self.wedged = STATE / f"wedged-{self.card}"
        self.queued_hang = False
        note(*(("mocks", json.dumps(Path(mock).read_text())) if mock else ("opened", self.card)))

    def arch(self):
        return Arch.BLACKHOLE if BLACKHOLE else Arch.WORMHOLE_B0

    def compute_with_storage_grid_size(self):
        return CoreGrid(x=13, y=10) if BLACKHOLE else CoreGrid(x=8, y=8)


def open_device(device_id):
    return Device(device_id)


def close_device(device):
    device.locks.clear()


def get_memory_view(device, buffer_type):
    return SimpleNamespace(total_bytes_per_bank=1_461_120 if BLACKHOLE else 1_393_312)


def synchronize_device(device):
    if device.queued_hang:
        time.sleep(600)


@dataclass
class Tensor:
    values: object
    dtype: str
    layout: str
    device: Device
    config: object

    def memory_config(self):
        return self.config

    def buffer_address(self):
        return id(self)

    def is_allocated(self):
        return self.values is not None

    def acts(self, op):
        shape = self.values.shape
        call = {"op": op, "dtype": self.dtype, "width": shape[-1], "rank": len(shape)}
        call["sharded"] = not isinstance(self.config, str)
        faults = PLAN.get("faults", [])
        return {fault["act"]: fault for fault in faults if all(fault.get(key, call[key]) == call[key] for key in call)}


def from_torch(values, dtype, layout, device, memory_config):
    tensor = Tensor(values.copy(), dtype, layout, device, memory_config)
    device.queued_hang |= "hang_in_upload" in tensor.acts(None)
    return tensor


def to_torch(tensor):
    return tensor.values


def deallocate(tensor):
    tensor.values = None


def misbehave(acts, device):
    if "throw" in acts:
        raise RuntimeError(acts["throw"]["words"])
    if "no_memory" in acts:
        raise MemoryError
    if "stop" in acts:
        print(acts["stop"]["words"], flush=True)
        os._exit(1)
    if "crash" in acts:
        os.kill(os.getpid(), signal.SIGBUS)
    if "slow" in acts:
        time.sleep(0.02)
    if "wedge" in acts:
        device.wedged.touch()


CAPTURES = []
if "compiles" in PLAN:
    graph = SimpleNamespace(
        RunMode=enum.Enum("RunMode", "NO_DISPATCH"), begin_graph_capture=CAPTURES.append, end_graph_capture=CAPTURES.pop
    )
    cluster.serialize_cluster_descriptor = lambda: note("descriptor.yaml", "of the card") or STATE / "descriptor.yaml"


def compile_kernels(name, tensor):
    if CAPTURES and PLAN.get("helper") == "dies":
        os.kill(os.getpid(), signal.SIGBUS)
    if CAPTURES and PLAN.get("helper") == "hangs":
        note("hung", os.getpid())
        time.sleep(600)
    # On a loaded host a short run could end before its first helper is up.
    if PLAN.get("awaits_helper") and not (STATE / "mocks").exists():
        time.sleep(1)
    place = tensor.config if isinstance(tensor.config, str) else tensor.values.shape
    for kernel, settings in {name: tensor.dtype, "reader": (tensor.dtype, place)}.items():
        if compiler.build(kernel, settings, PLAN.get("source", ""), PLAN["compiles"]):
            note("compiled", f"{'helper' if CAPTURES else 'worker'} {kernel} {settings}")


def unary(name, function):
    def op(tensor, memory_config, **scalars):
        device, acts = tensor.device, tensor.acts(name)
        if "compiles" in PLAN:
            compile_kernels(name, tensor)
        if CAPTURES:
            return tensor
        note("calls", f"{name} {tensor.dtype} {tensor.values.shape[-1]}")
        is_wrong = device.wedged.exists() or "wrong" in acts
        misbehave(acts, device)
        values = function(np.asarray(tensor.values, dtype=np.float64), **scalars) + is_wrong * 1000
        values *= 1 + ("inexact" in acts) / 64
        values[np.isnan(values) & ("drops_nan" in acts)] = 0
        values = values.astype(tensor.values.dtype).view(torch.Tensor)
        return Tensor(values, tensor.dtype, tensor.layout, device, memory_config)

    op.__doc__ = f"Applies {name} element-wise.\n\nArgs:\n    input_tensor (ttnn.Tensor): the input."
    op.golden_function = function
    return op


def get_golden_function(op):
    return op.golden_function


heaviside = unary("heaviside", lambda x, value: np.heaviside(x, value))
trunc = unary("trunc", np.trunc)
relu = unary("relu", lambda x: np.maximum(x, 0))
identity = unary("identity", lambda x: x + 0)
neg = unary("neg", np.negative)
tanh = unary("tanh", np.tanh)
# The catalogue lacks these two.
halve = unary("halve", lambda x: x / 2)
running_sum = unary("running_sum", np.cumsum)
