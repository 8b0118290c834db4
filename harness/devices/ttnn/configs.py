"""From a vector's JSON to TT-NN's memory configs."""

from __future__ import annotations

from typing import Any

import ttnn


def core_grid(grid: Any) -> Any:
    if isinstance(grid, dict):
        return ttnn.CoreGrid(y=grid["y"], x=grid["x"])
    corners = [[ttnn.CoreCoord(part[corner]["x"], part[corner]["y"]) for corner in ("start", "end")] for part in grid]
    return ttnn.CoreRangeSet([ttnn.CoreRange(start, end) for start, end in corners])


def memory_config(shape: list[int], memory: Any) -> Any:
    if isinstance(memory, str):
        return getattr(ttnn, f"{memory}_MEMORY_CONFIG")
    if "shard_shape" in memory:
        # The helper takes a shard as a tensor's last two dimensions, and swaps them for COL_MAJOR.
        shape = memory["shard_shape"][:: -1 if memory["orientation"] == "COL_MAJOR" else 1]
    return ttnn.create_sharded_memory_config_(
        shape=shape,
        core_grid=core_grid(memory["grid"]),
        strategy=getattr(ttnn.ShardStrategy, memory["strategy"]),
        orientation=getattr(ttnn.ShardOrientation, memory["orientation"]),
        use_height_and_width_as_shard_shape=memory.get("hw_as_shard_shape", True),
        tile_layout=memory.get("tile_layout", False),
    )
