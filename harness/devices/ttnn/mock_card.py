"""TT-NN's mock device, which compiles for a card without opening one. A card is named as in `n300-8x8`."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

from needs import driver_folder

VARIABLE = "TT_METAL_MOCK_CLUSTER_DESC_PATH"
# A board's id holds its type, from bit 36 up.
BOARD_TYPES = {"n150": 0x18, "n300": 0x14, "p100": 0x43, "p150": 0x41, "p300": 0x45}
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
    dram_harvesting_mask: {dram}
    eth_harvesting_mask: {ethernet}
    pcie_harvesting_mask: {pcie}
    l2cpu_harvesting_mask: 0
boards: [[{{board_id: {board_id}}}, {{board_type: {board}}}, {{chips: [0]}}]]
"""
N300 = f"""\
arch: {{0: wormhole_b0, 1: wormhole_b0}}
chips: {{0: [0, 0, 0, 0], 1: [1, 0, 0, 0]}}
ethernet_connections:
  - [{{chip: 0, chan: 8}}, {{chip: 1, chan: 0}}]
  - [{{chip: 0, chan: 9}}, {{chip: 1, chan: 1}}]
chips_with_mmio: [{{0: 0}}]
harvesting:
  0: {{noc_translation: true, harvest_mask: 3}}
  1: {{noc_translation: true, harvest_mask: 3}}
boards: [[{{board_id: {BOARD_TYPES["n300"] << 36}}}, {{board_type: n300}}, {{chips: [0, 1]}}]]
"""


class CannotCompileError(Exception):
    """Why no precompiler can stand in for the device."""


def is_slow_dispatch() -> bool:
    return "TT_METAL_SLOW_DISPATCH_MODE" in os.environ


def usual_descriptor(card: str) -> str:
    """Harvesting takes rows from a Wormhole's ten, and columns from a Blackhole's 14. Dispatch takes one more."""
    board, grid = card.rsplit("-", 1)
    x, y = map(int, grid.split("x"))
    if board not in BOARD_TYPES:
        raise CannotCompileError(f"there is no mock of the board {board}")
    if card == "n300-8x8":
        return N300
    if board.startswith("n"):
        # With dispatch on its workers, an n300 is built for as an n150 with one more row harvested.
        board, arch = "n150", "wormhole_b0"
        masks = {"cores": (1 << max(9 - y, 0)) - 1, "dram": 0, "ethernet": 0, "pcie": 0}
    else:
        arch = "blackhole"
        masks = {"cores": (1 << max(13 - x, 0)) - 1, "dram": 0, "ethernet": 0x120, "pcie": 2}
        masks |= {"dram": 1, "ethernet": 0x3FFF} if board == "p100" else {}
    return ONE_CHIP.format(arch=arch, board=board, board_id=BOARD_TYPES[board] << 36, **masks)


def board_in(descriptor: str) -> str:
    found = re.search(r"board_type\W+(\w+)", descriptor)
    return found[1].lower() if found else ""


def keep_descriptor(cache: Path, card: str, descriptor: str) -> None:
    """Of the open card, for later mocks. Without it they take the usual one."""
    with contextlib.suppress(OSError):
        draft = cache / f"card-{os.urandom(8).hex()}.draft"
        draft.write_text(descriptor)
        draft.replace(cache / f"card-{card}.yaml")


def choose(cache: Path, wanted: str) -> tuple[str, str]:
    """The card to compile for, and its descriptor.

    On a host with cards, `--chip` may only choose the vectors, so a card that has opened comes before a usual one.
    """
    kept = {path.stem.removeprefix("card-"): path for path in cache.glob("card-*.yaml")}
    has_cards = driver_folder().exists()
    if wanted not in kept and kept and (not wanted or has_cards):
        wanted = max(kept, key=lambda card: kept[card].stat().st_mtime)
    if wanted in kept:
        return wanted, kept[wanted].read_text()
    if not wanted and has_cards:
        raise CannotCompileError("no card has opened with this kernel cache yet, so name the board with --chip")
    wanted = wanted or "n150-8x8"
    if is_slow_dispatch():
        raise CannotCompileError("under slow dispatch, a mock needs the card to have opened once with this cache")
    return wanted, usual_descriptor(wanted)


def check_grid(wanted: str, opened: str) -> None:
    if wanted and wanted.rpartition("-")[2] != opened.rpartition("-")[2]:
        raise CannotCompileError(f"this mock has another grid than the card {wanted}")


def use(descriptor: str, folder: Path) -> None:
    """The next device to open is this mock.

    TT-NN 0.81 checks a mock's calls as if dispatch took a row of workers, and so refuses them all on an n300, which
    dispatches from Ethernet cores. With one harvested row in place of two it has the same grid and build key.
    """
    if board_in(descriptor) == "n300" and not is_slow_dispatch():
        descriptor = re.sub(r"(\bharvest_mask:\s*)[1-9]\d*", r"\g<1>1", descriptor)
    path = folder / "cluster.yaml"
    path.write_text(descriptor)
    os.environ[VARIABLE] = str(path)
