"""Guard tensors, which show writes out of bounds."""

from __future__ import annotations

import functools
from typing import Any

import torch
import ttnn

# The elements of a guard on each core or bank: as many as a tile has. They lie in one row, which moves fastest.
WIDTH = 1024
# No chip has more.
DRAM_BANKS = 12
# A bfloat16 value that an op is unlikely to give.
PATTERN = -1.2890625 * 2.0**-52


@functools.cache
def pattern(rows: int) -> Any:
    return torch.full([rows, WIDTH], PATTERN, dtype=torch.bfloat16)


@functools.cache
def row_on_each_core(rows: int, columns: int) -> Any:
    return ttnn.create_sharded_memory_config_(
        shape=[rows * columns, WIDTH],
        core_grid=ttnn.CoreGrid(y=rows, x=columns),
        strategy=ttnn.ShardStrategy.HEIGHT,
        orientation=ttnn.ShardOrientation.ROW_MAJOR,
        use_height_and_width_as_shard_shape=False,
        tile_layout=False,
    )


class Guard:
    """A row on every core, or on every DRAM bank, at the next free address."""

    def __init__(self, device: Any, in_dram: bool, place: str) -> None:
        grid = device.compute_with_storage_grid_size()
        self.columns: int = grid.x
        self.in_dram = in_dram
        self.place = place
        self.values = pattern(DRAM_BANKS if in_dram else grid.x * grid.y)
        self.tensor = ttnn.from_torch(
            self.values,
            dtype=ttnn.bfloat16,
            layout=ttnn.ROW_MAJOR_LAYOUT,
            device=device,
            memory_config=ttnn.DRAM_MEMORY_CONFIG if in_dram else row_on_each_core(grid.y, grid.x),
        )
        self.address: int = self.tensor.buffer_address()

    def trespass(self) -> dict[str, Any] | None:
        """The protocol's account of the damage, if there is any."""
        found = ttnn.to_torch(self.tensor)
        if torch.equal(found, self.values):
            return None
        rows = [index for index, changed in enumerate((found != PATTERN).any(dim=1).tolist()) if changed]
        cores = [] if self.in_dram else [[index % self.columns, index // self.columns] for index in rows]
        return {"place": self.place, "cores": cores}


class Fence:
    """The two guards around one tensor. Buffers are handed out one after another, so they touch it."""

    def __init__(self, device: Any, in_dram: bool, name: str) -> None:
        self.device = device
        # L1 fills from the top down, and DRAM from the bottom up.
        self.places = [f"{side} the {name}" for side in ("before", "after")][:: 1 if in_dram else -1]
        self.guards = [Guard(device, in_dram, self.places[0])]
        self.address = 0

    def close_around(self, tensor: Any) -> None:
        self.address = tensor.buffer_address()
        self.guards.append(Guard(self.device, self.guards[0].in_dram, self.places[1]))

    def touches(self, address: int) -> bool:
        low, high = sorted(guard.address for guard in self.guards)
        return low < address == self.address < high
