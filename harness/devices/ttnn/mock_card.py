"""TT-NN's mock device, which compiles for a card without opening one. A target is written `wormhole-8x8`."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import ttnn

# A cluster descriptor of one chip. A board's id holds its type.
ONE_CHIP = """\
arch: {{0: {arch}}}
chips: {{}}
chip_unique_ids: {{0: {board_id}}}
ethernet_connections: []
chips_with_mmio: [{{0: 0}}]
harvesting:
  0:
    noc_translation: true
    harvest_mask: {cores}
    dram_harvesting_mask: 0
    eth_harvesting_mask: {ethernet}
    pcie_harvesting_mask: {pcie}
    l2cpu_harvesting_mask: 0
boards: [[{{board_id: {board_id}}}, {{board_type: {board}}}, {{chips: [0]}}]]
"""


def usual_descriptor(target: str) -> str:
    """Harvesting takes rows from a Wormhole's ten, and columns from a Blackhole's 14. Dispatch takes one more."""
    arch, grid = target.rsplit("-", 1)
    x, y = map(int, grid.split("x"))
    if arch == "blackhole":
        cores = (1 << max(13 - x, 0)) - 1
        return ONE_CHIP.format(arch=arch, board="p150", board_id=0x41 << 36, cores=cores, ethernet=288, pcie=2)
    cores = (1 << max(9 - y, 0)) - 1
    return ONE_CHIP.format(arch="wormhole_b0", board="n150", board_id=0x18 << 36, cores=cores, ethernet=0, pcie=0)


def descriptor_path(cache: Path, target: str) -> Path:
    return cache / f"card-{target}.yaml"


def keep_descriptor(cache: Path, target: str) -> None:
    """Of the open card, for later mocks. Without it they take the usual one."""
    with contextlib.suppress(AttributeError, OSError, RuntimeError):
        written = Path(ttnn.cluster.serialize_cluster_descriptor())
        draft = cache / f"card-{os.urandom(8).hex()}.draft"
        draft.write_bytes(written.read_bytes())
        draft.replace(descriptor_path(cache, target))


def choose(cache: Path, target: str) -> None:
    """The next device to open is a mock. With no target, it is like the card that opened last, or else an n150."""
    kept = [descriptor_path(cache, target)] if target else list(cache.glob("card-*.yaml"))
    path = max((path for path in kept if path.exists()), key=lambda path: path.stat().st_mtime, default=None)
    if path is None:
        path = Path("cluster.yaml").resolve()
        path.write_text(usual_descriptor(target or "wormhole-8x8"))
    os.environ["TT_METAL_MOCK_CLUSTER_DESC_PATH"] = str(path)
