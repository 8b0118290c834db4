"""Kernels that a test can edit. They are built from TT_METAL_KERNEL_PATH, and logged as TT-NN's inspector does.

An op's source is the words of OP.h, or none. `//` starts a comment, and `$shared` stands for the words of shared.h,
which every op includes. Each `step` is one instruction for each tile, `oops` does not compile, and the name of
a fault's act plants that fault.
"""

import hashlib
import itertools
import os
import re
import struct
from pathlib import Path

PROGRAMS = itertools.count()
ENTRY = 0x1000
# RISC-V, and a Tensix instruction as it stands among them.
LOAD_TILE_COUNT, COUNT_DOWN, RETURN, TENSIX_NOP = 0x10002503, 0xFFF50513, 0x00008067, 0x3C000002


def words_of(path):
    return re.sub("//.*", "", path.read_text()).split() if path.exists() else []


def branch_back(words):
    """bnez a0"""
    offset = -4 * words
    return 0x80051063 | (offset >> 5 & 63) << 25 | (offset >> 1 & 15) << 8 | (offset >> 11 & 1) << 7


def program(words):
    steps = words.count("step")
    code = [LOAD_TILE_COUNT, *[TENSIX_NOP] * steps, COUNT_DOWN, branch_back(steps + 1), RETURN]
    loaded = struct.pack(f"<{len(code)}I", *code) + " ".join(words).encode()
    header = struct.pack("<16sHHIIIIIHHHHHH", b"\x7fELF\x01\x01\x01", 2, 243, 1, ENTRY, 52, 0, 0, 52, 32, 1, 0, 0, 0)
    return header + struct.pack("<8I", 1, 84, ENTRY, ENTRY, len(loaded), len(loaded), 5, 4) + loaded


def log(name, text):
    path = Path("generated", "inspector", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def make_program():
    """Returns its number. TT-NN makes an empty one beside it, and drops that at once."""
    number, empty = next(PROGRAMS), next(PROGRAMS)
    for event, program_id in (("created", number), ("created", empty), ("destroyed", empty)):
        log_program(event, program_id)
    return number


def log_program(event, number):
    log("programs_log.yaml", f"- program_{event}:\n    id: {number}\n    timestamp_ns: 0\n")


def log_launch(number):
    log("mesh_workloads_log.yaml", f"- runtime_entry:\n    mesh_workload_id: {number}\n")


def load(op, dtype, is_launched):
    """Returns the acts of the op's kernel."""
    if not os.environ.get("TT_METAL_KERNEL_PATH"):
        return {}
    sources = [Path(os.environ["TT_METAL_KERNEL_PATH"], f"{name}.h") for name in (op, "shared")]
    own, shared = map(words_of, sources)
    words = [part for word in own for part in (shared if word == "$shared" else [word])]
    if "oops" in words:
        raise RuntimeError("trisc1 build failed. Log: error: 'oops' was not declared")
    sources = [path for path in sources if path.exists()]
    folder = Path(os.environ["TT_METAL_CACHE"], "tt-metal-cache1", "kernels", f"{op}_kernel", dtype)
    (folder / "trisc1").mkdir(parents=True, exist_ok=True)
    # What is not loaded holds the comments, as debug information holds line numbers.
    unloaded = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()
    listed = "".join(f'"{path}"\t0\n' for path in sources).encode()
    for name, content in {"elf": program(words) + unloaded, "elf.dephash": listed, "o.dephash": listed}.items():
        draft = folder / f"draft-{os.getpid()}"
        draft.write_bytes(content)
        draft.replace(folder / "trisc1" / f"trisc1.{name}")
    number = make_program()
    log_program("compile_finished", number)
    log("kernels.yaml", f"- kernel:\n    path: {folder}/\n    source: {op}.h\n    program_id: {number}\n")
    if is_launched:
        log_launch(number)
    return {word: {} for word in words}
