"""Setting TT-NN up for Tenstorrent's simulator, ttsim. This must happen before `import ttnn`."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

# By the id that the simulated chip has on the PCI bus.
SIMULATED_CHIPS = {"401e": ("wormhole", "wormhole_b0_80_arch.yaml"), "b140": ("blackhole", "blackhole_140_arch.yaml")}
# A process of its own asks, since a library starts only once in each, and ends the process at any error.
ASK_FOR_CHIP = """import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.libttsim_init()
print(f"chip {library.libttsim_pci_config_rd32(0, 0) >> 16 & 0xFFFF:x}", flush=True)
"""


def runtime_root(package: Path) -> Path:
    """The folder that holds `tt_metal`: the wheel's package, or the checkout of a source build."""
    runtime, home = os.environ.get("TT_METAL_RUNTIME_ROOT"), os.environ.get("TT_METAL_HOME")
    roots = [Path(runtime)] if runtime else [package, package.parent.parent, Path(home or package)]
    return next((root for root in roots if (root / "tt_metal").is_dir()), package).resolve()


def simulated_chip(library: Path) -> tuple[str, str]:
    """Its architecture, and the name of its descriptor. Raises ValueError for a file that is no simulator."""
    if not library.is_file():
        raise ValueError(f"there is no file {library}")
    ask = [sys.executable, "-I", "-S", "-c", ASK_FOR_CHIP, str(library.absolute())]
    try:
        done = subprocess.run(ask, capture_output=True, text=True, errors="replace", timeout=120, check=False)
    except subprocess.TimeoutExpired:
        raise ValueError(f"{library} is no simulator: it hangs as it starts") from None
    for chip_id, chip in SIMULATED_CHIPS.items():
        if f"chip {chip_id}" in done.stdout.splitlines():
            return chip
    words = (done.stderr.strip() or done.stdout.strip()).splitlines() or ["it does not answer"]
    reason = words[-1].rpartition(f"{library.absolute()}: ")[2]
    raise ValueError(f"{library} is no simulator of a Wormhole or a Blackhole: {reason}")


def use_simulator(library: Path, package: Path, folder: Path) -> None:
    """TT-NN wants the chip's descriptor beside the library, so both get a link under `folder`."""
    descriptor = runtime_root(package) / "tt_metal" / "soc_descriptors" / simulated_chip(library)[1]
    if not descriptor.is_file():
        raise ValueError(f"this TT-NN has no descriptor for the simulator's chip: {descriptor}")
    links = {"libttsim.so": library.resolve(), "soc_descriptor.yaml": descriptor}
    place = folder / f"simulator-{hashlib.sha256(repr(links).encode()).hexdigest()[:16]}"
    place.mkdir(exist_ok=True)
    for name, target in links.items():
        try:
            (place / name).symlink_to(target)
        except FileExistsError:
            continue
    os.environ.pop("TT_METAL_MOCK_CLUSTER_DESC_PATH", None)
    os.environ["TT_METAL_SIMULATOR"] = str(place / "libttsim.so")
    os.environ["TT_METAL_SLOW_DISPATCH_MODE"] = "1"
    # The simulator lacks this instruction.
    os.environ["TT_METAL_DISABLE_SFPLOADMACRO"] = "1"
