"""What a real run needs in its interpreter, and how to get each."""

from __future__ import annotations

import importlib
import json
import os
import platform
import re
import shlex
import subprocess
import sys
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path

from simulator import runtime_root, simulated_chip
from ttnn_package import find_ttnn

CHANNEL = 3
SFPI_RELEASES = "https://github.com/tenstorrent/sfpi/releases"
GET_SIMULATOR = "download libttsim_wh.so or libttsim_bh.so from https://github.com/tenstorrent/ttsim/releases"


@dataclass
class Check:
    name: str
    # "ok", "warning", "missing", or "skipped" for want of something else.
    status: str
    found: str
    cure: str = ""


def check_library(name: str) -> Check:
    python = shlex.quote(sys.executable)
    if name == "ttnn" and find_ttnn() is None:
        cure = f"{python} -m pip install ttnn torch, or give --python an interpreter that has ttnn"
        return Check(name, "missing", "this interpreter has no ttnn", cure)
    try:
        module = importlib.import_module(name)
    except Exception as error:
        absent = isinstance(error, ModuleNotFoundError) and error.name and not error.name.startswith(f"{name}.")
        wanted = str(error.name).partition(".")[0] if isinstance(error, ImportError) and absent else name
        cure = f"{python} -m pip install {'' if absent else '--force-reinstall '}{wanted}"
        if name == "ttnn" and not absent:
            cure += ", or for a source build run build_metal.sh and use its python_env/bin/python"
        return Check(name, "missing", f"{name} cannot be imported: {str(error).partition(chr(10))[0]}", cure)
    versions = [getattr(module, "__version__", ""), *(found.version for found in metadata.distributions(name=name))]
    version = next(filter(None, versions), "of no stated version")
    return Check(name, "ok", f"{version}, in {Path(module.__file__ or '').parent}")


def how_to_get_compiler(root: Path, asked: dict[str, str]) -> str:
    folder = shlex.quote(str(root / "runtime"))
    version, system = asked.get("sfpi_version"), f"{platform.machine()}_debian"
    checksum = asked.get(f"sfpi_{system}_txz_hash")
    if not version or not checksum:
        return f"download SFPI {version or 'for this TT-NN'} from {SFPI_RELEASES}, and unpack it into {folder}"
    file = f"sfpi_{version}_{system}.txz"
    return (
        f"curl -fLO {SFPI_RELEASES}/download/{version}/{file} && "
        f"echo '{checksum}  {file}' | {asked.get('sfpi_hashtype', 'sha256')}sum -c && tar -xf {file} -C {folder}"
    )


def check_compiler(package: Path) -> Check:
    root = runtime_root(package)
    wish = root / "tt_metal" / "sfpi-version"
    asked = dict(re.findall(r"^(\w+)='([\w.-]*)'", wish.read_text() if wish.is_file() else "", re.MULTILINE))
    wanted, cure = asked.get("sfpi_version"), how_to_get_compiler(root, asked)
    folders = [root / "runtime" / "sfpi", Path("/opt/tenstorrent/sfpi")]
    programs = [program for folder in folders for program in folder.glob("compiler/bin/riscv*-elf-g++")]
    if not programs:
        # A TT-NN that asks for none may have its compiler elsewhere.
        found = f"the kernel compiler, SFPI, is in neither {folders[0]} nor {folders[1]}"
        return Check("compiler", "missing" if wanted else "warning", found, cure)
    try:
        banner = subprocess.run([programs[0], "--version"], capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        return Check("compiler", "missing", f"the kernel compiler, SFPI, does not run: {error}", cure)
    named = re.search(r"sfpi:(\d[\d.]*)", banner)
    version = named[1] if named else "of no stated version"
    found = f"SFPI {version}, in {programs[0].parents[2]}"
    if wanted and version != wanted:
        return Check("compiler", "warning", f"{found}; TT-NN asks for {wanted}, so some kernels may differ", cure)
    return Check("compiler", "ok", found)


def driver_folder() -> Path:
    return Path(os.environ.get("SWEEP_HOST_ROOT") or "/", "dev/tenstorrent")


def check_device() -> Check:
    if library := os.environ.get("SWEEP_SIMULATOR") or os.environ.get("TT_METAL_SIMULATOR"):
        try:
            return Check("simulator", "ok", f"{library}, of a {simulated_chip(Path(library))[0].title()}")
        except ValueError as error:
            return Check("simulator", "missing", str(error), f"{GET_SIMULATOR}, and name it with --simulator")
    if descriptor := os.environ.get("TT_METAL_MOCK_CLUSTER_DESC_PATH"):
        return Check("card", "warning", f"TT-NN's mock of {descriptor}", "unset TT_METAL_MOCK_CLUSTER_DESC_PATH")
    cards = list(driver_folder().glob("[0-9]*"))
    if cards:
        return Check("card", "ok", f"{len(cards)} in /dev/tenstorrent")
    cure = (
        f"with no card, {GET_SIMULATOR}, and give --simulator FILE; "
        "with one, install its driver from https://github.com/tenstorrent/tt-kmd"
    )
    return Check("card", "missing", "there is no card in /dev/tenstorrent", cure)


def check_all() -> list[Check]:
    package = find_ttnn()
    return [
        Check("interpreter", "ok", f"Python {platform.python_version()}, {sys.executable}"),
        check_library("torch"),
        check_library("ttnn"),
        check_compiler(package) if package else Check("compiler", "skipped", "there is no TT-NN to ask for one"),
        check_device(),
    ]


def with_advice(error: str) -> str:
    """The start of why the device did not open, and a line for each thing that is missing."""
    lines = error.splitlines()[:2]
    for check in check_all():
        if check.status == "missing" or (check.name == "compiler" and check.cure and "sfpi not found" in error):
            lines += [] if check.found in lines else [check.found]
            lines.append(f"  to mend that: {check.cure}")
    return "\n".join(lines)


def answer_doctor() -> None:
    answer = json.dumps({"checks": [asdict(check) for check in check_all()]}, ensure_ascii=False)
    os.write(CHANNEL, answer.encode(errors="replace") + b"\n")
