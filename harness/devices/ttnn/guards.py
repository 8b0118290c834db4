"""Guard tensors, which show writes out of bounds."""

from __future__ import annotations

import functools
from typing import Any

import torch
import ttnn

# The elements of a guard on each core or bank: as many as a tile has. They lie in one row, since reading costs by
# the page.
WIDTH = 1024
# A bfloat16 value that an op is unlikely to give.
PATTERN = -1.2890625 * 2.0**-52
# Of several that are damaged, the first is reported: a write past the output may run on into the input's guards.
PLACES = [f"{side} the {name}" for name in ("output", "input") for side in ("after", "before")]


@functools.cache
def pattern(rows: int, width: int) -> tuple[Any, Any]:
    """As PyTorch's tensor, and as TT-NN's on the host."""
    values = torch.full([rows, width], PATTERN, dtype=torch.bfloat16)
    return values, ttnn.from_torch(values, dtype=ttnn.bfloat16, layout=ttnn.ROW_MAJOR_LAYOUT)


@functools.cache
def row_on_each_core(rows: int, columns: int, width: int) -> Any:
    return ttnn.create_sharded_memory_config_(
        shape=[rows * columns, width],
        core_grid=ttnn.CoreGrid(y=rows, x=columns),
        strategy=ttnn.ShardStrategy.HEIGHT,
        orientation=ttnn.ShardOrientation.ROW_MAJOR,
        use_height_and_width_as_shard_shape=False,
        tile_layout=False,
    )


class Guard:
    """A row on every core, or on every DRAM bank, at the next free address. Each of `places` has a part of the row."""

    def __init__(self, device: Any, in_dram: bool, places: list[str]) -> None:
        grid, width = device.compute_with_storage_grid_size(), WIDTH * len(places)
        self.columns: int = grid.x
        self.in_dram = in_dram
        # By address. L1 fills from the top down, and DRAM from the bottom up.
        self.places = places if in_dram else places[::-1]
        self.values, on_host = pattern(device.dram_grid_size().x if in_dram else grid.x * grid.y, width)
        config = ttnn.DRAM_MEMORY_CONFIG if in_dram else row_on_each_core(grid.y, grid.x, width)
        self.tensor = ttnn.to_device(on_host, device, memory_config=config)
        self.address: int = self.tensor.buffer_address()

    def damage(self) -> dict[str, list[list[int]]]:
        """By damaged place, its cores."""
        found = ttnn.to_torch(self.tensor)
        # PyTorch compares element by element, so wider ones are quicker.
        if torch.equal(found.view(torch.int64), self.values.view(torch.int64)):
            return {}
        cores = {}
        for part, place in enumerate(self.places):
            changed = (found[:, part * WIDTH : (part + 1) * WIDTH] != PATTERN).any(dim=1).tolist()
            if rows := [row for row, is_changed in enumerate(changed) if is_changed]:
                cores[place] = [] if self.in_dram else [[row % self.columns, row // self.columns] for row in rows]
        return cores


class Fences:
    """The guards around the input, and then around the output. Buffers are handed out in order, so they touch."""

    def __init__(self, device: Any, input_in_dram: bool, output_in_dram: bool | None) -> None:
        """`output_in_dram` is None for a call in place."""
        self.device = device
        self.in_dram = {"input": input_in_dram}
        if output_in_dram is not None:
            self.in_dram["output"] = output_in_dram
        self.guards: list[Guard] = []
        self.addresses: dict[str, int] = {}
        self.lay(opens="input")

    def lay(self, closes: str = "", opens: str = "") -> None:
        in_dram = self.in_dram[closes or opens]
        first, second = ("before", "after") if in_dram else ("after", "before")
        places = [f"{side} the {name}" for side, name in ((second, closes), (first, opens)) if name]
        self.guards.append(Guard(self.device, in_dram, places))

    def close_around_input(self, tensor: Any) -> None:
        self.addresses["input"] = tensor.buffer_address()
        if self.in_dram.get("output") == self.in_dram["input"]:
            # Two guards side by side are written and read as one.
            self.lay(closes="input", opens="output")
            return
        self.lay(closes="input")
        if "output" in self.in_dram:
            self.lay(opens="output")

    def close_around_output(self, tensor: Any) -> None:
        self.addresses["output"] = tensor.buffer_address()
        self.lay(closes="output")

    def touch(self, output_address: int) -> bool:
        """Whether the input, and the output that the op gave, each lie between their guards."""
        guard_at = {place: guard.address for guard in self.guards for place in guard.places}
        return output_address == self.addresses.get("output", self.addresses["input"]) and all(
            guard_at[f"before the {name}"] < address < guard_at[f"after the {name}"]
            for name, address in self.addresses.items()
        )


def trespass(damage: dict[str, list[list[int]]]) -> dict[str, Any] | None:
    """The protocol's account of the damage, if there is any."""
    return next(({"place": place, "cores": damage[place]} for place in PLACES if place in damage), None)
