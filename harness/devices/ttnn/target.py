"""What the open device and its runtime say of themselves."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import fingerprints
import mock_card
import ttnn
from shared_cache import digest

ONE_BLACKHOLE = "tt_metal/fabric/mesh_graph_descriptors/p150_mesh_graph_descriptor.textproto"


def platform() -> str:
    if os.environ.get("TT_METAL_SIMULATOR"):
        return "simulator"
    return "mock" if os.environ.get(mock_card.VARIABLE) else "card"


def release() -> str:
    """conda-forge's build calls itself 0.0.0 in its wheel metadata, and has the real version in conda's."""
    versions = [str(getattr(ttnn, "__version__", ""))]
    versions += [found.version for found in metadata.distributions(name="ttnn")]
    versions += [path.name.split("-")[2] for path in Path(sys.prefix, "conda-meta").glob("tt-metalium-[0-9]*.json")]
    return next((version for version in versions if version not in ("", "0.0.0")), "unknown")


def commit() -> str:
    """A source build runs from its checkout. A wheel's version may end in `+g` and the commit."""
    git = ["git", "-C", str(Path(ttnn.__file__).resolve().parent)]
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        # An environment inside some other repository is not tracked by it.
        subprocess.run([*git, "ls-files", "--error-unmatch", "__init__.py"], check=True, capture_output=True)
        return subprocess.run([*git, "rev-parse", "HEAD"], check=True, capture_output=True, text=True).stdout.strip()
    found = re.search(r"[+.]g([0-9a-f]{7,40})", release())
    return found[1] if found else ""


def code_fingerprints(own_kernels: str) -> dict[str, str]:
    """`own_kernels` is a hash of those that the device runs whatever the call."""
    try:
        whole, host = fingerprints.of_runtime(Path(ttnn.__file__).resolve().parent)
    except OSError:
        return {"fingerprint": "unknown", "host_fingerprint": "unknown"}
    return {"fingerprint": whole, "host_fingerprint": digest(host, own_kernels)}


def member_name(member: Any) -> str:
    return str(member).rpartition(".")[2].lower()


def descriptor() -> str:
    """tt-umd's description of the open cluster, or nothing if this release gives none."""
    with contextlib.suppress(AttributeError, OSError, RuntimeError):
        return Path(ttnn.cluster.serialize_cluster_descriptor()).read_text()
    return ""


def board() -> str:
    """TT-NN has no name for one chip of a p300."""
    cluster = member_name(ttnn.cluster.get_cluster_type())
    return (cluster == "custom" and mock_card.board_in(descriptor())) or cluster


def open_chip(device_id: int) -> Any:
    """We show TT-NN one chip of a p300's two, which it opens only if told that this is a mesh of one Blackhole."""
    try:
        return ttnn.open_device(device_id=device_id)
    except RuntimeError as error:
        package = Path(ttnn.__file__).resolve().parent
        roots = [*fingerprints.named_roots(), package, *package.parents[1:2]]
        graph = next((root / ONE_BLACKHOLE for root in roots if (root / ONE_BLACKHOLE).is_file()), None)
        if "CUSTOM cluster" not in str(error) or graph is None or os.environ.get("TT_MESH_GRAPH_DESC_PATH"):
            raise
    os.environ["TT_MESH_GRAPH_DESC_PATH"] = str(graph)
    return ttnn.open_device(device_id=device_id)


def describe(device: Any) -> dict[str, Any]:
    """The fields of the protocol's `ready`. What this release cannot tell is left out."""
    grid = device.compute_with_storage_grid_size()
    fields = {"runtime": release(), "platform": platform(), "grid": {"x": grid.x, "y": grid.y}}
    questions: dict[str, Callable[[], Any]] = {
        "arch": lambda: member_name(device.arch()).removesuffix("_b0"),
        "board": board,
        "dram_banks": lambda: int(device.dram_grid_size().x),
        "usable_l1_bytes": lambda: int(ttnn.get_memory_view(device, ttnn.BufferType.L1).total_bytes_per_bank),
        "commit": commit,
    }
    for name, ask in questions.items():
        with contextlib.suppress(AttributeError, TypeError, RuntimeError):
            fields[name] = ask()
    return fields
