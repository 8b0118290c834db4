"""A call's arguments as plain data, in the form of TT-NN's own tracer. What they mean is for `sweep` to say."""

import enum
import numbers
import re
from typing import Any

PLAIN_TYPES = (type(None), bool, int, float, str)


def describe_memory(config: Any) -> dict[str, object]:
    fields = ("memory_layout", "buffer_type", "shard_spec", "nd_shard_spec")
    # Python can see these switches only in the text.
    switches = re.findall(r"\b(created_with_nd_shard_spec|per_core_allocation)=(\w+)", str(config))
    return {name: str(getattr(config, name, None)) for name in fields} | dict(switches)


def describe_tensor(tensor: Any) -> dict[str, object]:
    """On a mesh, the shape is that of one chip's part."""
    fields: dict[str, object] = {
        "type": "ttnn.Tensor",
        "original_shape": list(tensor.shape),
        "original_dtype": str(tensor.dtype),
        "layout": str(tensor.layout),
        "memory_config": describe_memory(tensor.memory_config()),
    }
    if hasattr(tensor, "storage_type"):
        fields["storage_type"] = str(tensor.storage_type())
    if "TILE" in str(tensor.layout) and hasattr(tensor, "padded_shape"):
        fields["padded_shape"] = list(tensor.padded_shape)
        fields["tile"] = list(tensor.tile.tile_shape)
        fields["transposed_tile"] = bool(getattr(tensor.tile, "transpose_of_faces", False))
    return fields


def describe(value: Any, tensor_type: type) -> object:
    kind = type(value)
    if kind in PLAIN_TYPES:
        return value
    if isinstance(value, tensor_type):
        return describe_tensor(value)
    if isinstance(value, list | tuple):
        return [describe(item, tensor_type) for item in value]
    if kind.__name__ == "MemoryConfig":
        return describe_memory(value)
    if isinstance(value, enum.Enum):
        return {"type": kind.__name__, "repr": f"{kind.__name__}.{value.name}"}
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    # To print an object of the program's could run its code, or read a tensor.
    return {"type": kind.__name__, "repr": str(value) if is_of_ttnn(kind) else f"<{kind.__name__}>"}


def is_of_ttnn(kind: type) -> bool:
    return kind.__module__.startswith("ttnn._ttnn") and "Tensor" not in kind.__name__


def mark(value: Any, tensor_type: type) -> object:
    """Two values with equal marks have one description. A mark takes a tenth of the time."""
    kind = type(value)
    if kind is tensor_type:
        return getattr(value, "spec", None) or describe_tensor(value)
    if kind in PLAIN_TYPES or is_of_ttnn(kind):
        # The text tells 2 from 2.0, and takes NaN for NaN.
        return repr(value)
    if kind is list or kind is tuple:
        return [mark(item, tensor_type) for item in value]
    return repr(describe(value, tensor_type))
