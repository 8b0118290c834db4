"""Moving values between the shared memory and TT-NN's tensors."""

from __future__ import annotations

import functools
import json
import mmap
from typing import Any

import expressions
import torch
import ttnn

# Older releases of PyTorch lack the wider unsigned types, so signed ones hold their bits.
HOST_DTYPES = {"float32": "float32", "int32": "int32", "uint32": "int32", "uint16": "int16", "uint8": "uint8"}
# By descriptor. A new mapping would cost a fault for each page.
MAPPINGS: dict[int, memoryview] = {}


def shared_memory(descriptor: int, size: int) -> memoryview:
    size = max(size, 1)
    if descriptor not in MAPPINGS or len(MAPPINGS[descriptor]) < size:
        MAPPINGS[descriptor] = memoryview(mmap.mmap(descriptor, size))
    return MAPPINGS[descriptor]


@functools.lru_cache(maxsize=1024)
def memory_config(expression: str) -> Any:
    return expressions.evaluate(json.loads(expression))


def host_dtype(name: str) -> Any:
    return getattr(torch, HOST_DTYPES.get(name, "bfloat16"))


class TensorForm:
    """All of a tensor but its values."""

    def __init__(self, request: dict[str, Any], is_output: bool, config: Any = None) -> None:
        """`config` is the expression of an operand's memory config, where that is not the input's."""
        vector = request["vector"]
        prefix = "output_" if is_output else ""
        self.dtype: str = vector.get(f"{prefix}dtype", vector["dtype"])
        self.shape: list[int] = vector.get(f"{prefix}shape", vector["shape"])
        self.layout = getattr(ttnn, f"{vector['layout']}_LAYOUT")
        self.config = memory_config(json.dumps(config or request[f"{prefix}memory_config"]))
        self.tile = {"tile": expressions.evaluate(request["tile"])} if "tile" in request else {}
        memory = vector.get(f"{prefix}memory", vector["memory"])
        self.in_dram: bool = (memory if isinstance(memory, str) else memory.get("buffer")) == "DRAM"
        self.is_nd: bool = not isinstance(memory, str) and memory["strategy"] == "ND"
        # The runtime chooses the padding of a new output.
        is_ours = not is_output or (vector.get("output", "new") != "new" and "output_shape" not in vector)
        self.padded_shape: list[int] | None = request.get("padded_shape") if is_ours else None
        self.pad_value = 0.0 if is_output else float(vector.get("pad_value", 0))

    def view(self, memory: Any) -> Any:
        dtype = host_dtype(self.dtype)
        flat = torch.frombuffer(memory, dtype=dtype) if len(memory) else torch.full([0], 0, dtype=dtype)
        return flat.reshape(self.shape)

    def filled(self, shape: list[int], value: float) -> Any:
        # An integer wraps around into the signed type that holds its bits.
        wide, dtype = torch.int64 if "int" in self.dtype else torch.float64, host_dtype(self.dtype)
        return torch.full(shape, torch.full([], value, dtype=wide).to(dtype).item(), dtype=dtype)

    def upload(self, values: Any, device: Any) -> Any:
        if self.padded_shape:
            inner, values = values, self.filled(self.padded_shape, self.pad_value)
            height, width = [1, 1, *self.shape][-2:]
            values[..., :height, :width] = inner
        if self.dtype == "uint16":
            values = values.to(torch.int32) & 0xFFFF
        form = {"dtype": getattr(ttnn, self.dtype), "layout": self.layout, **self.tile}
        if not self.padded_shape:
            return ttnn.from_torch(values, device=device, memory_config=self.config, **form)
        # This is the tensor that tilize_with_val_padding gives, made with no kernel that could be at fault.
        on_host = ttnn.reshape(ttnn.from_torch(values, **form), ttnn.Shape(self.shape), ttnn.Shape(self.padded_shape))
        return ttnn.to_device(on_host, device, memory_config=self.config)

    def upload_constant(self, value: float, device: Any) -> Any:
        return self.upload(self.filled(self.shape, value), device)

    def read_back(self, tensor: Any, memory: Any) -> None:
        """Writes the values of an uploaded input to `memory`, in the format that they came in."""
        if not tensor.is_allocated():
            raise RuntimeError("the op deallocated its input")
        values = ttnn.to_torch(tensor)
        if list(values.shape) != self.shape or tensor.dtype != getattr(ttnn, self.dtype):
            raise RuntimeError(f"the input has become {tensor.dtype} of the shape {list(values.shape)}")
        self.view(memory).copy_(values)

    def differences(self, tensor: Any, shape: list[int]) -> dict[str, str]:
        """By what differs, a sentence."""
        config = tensor.memory_config()
        # The runtime adds the two-dimensional form of an ND spec that has one.
        is_nd_alike = self.is_nd and (config.nd_shard_spec, config.buffer_type) == (
            self.config.nd_shard_spec,
            self.config.buffer_type,
        )
        found_and_asked = {
            "shape": (shape, self.shape),
            "dtype": (tensor.dtype, getattr(ttnn, self.dtype)),
            "layout": (tensor.layout, self.layout),
            "memory config": (self.config if is_nd_alike else config, self.config),
        }
        return {
            name: f"the output's {name} is {found}, not {asked}"
            for name, (found, asked) in found_and_asked.items()
            if not found == asked  # noqa: SIM201
        }
