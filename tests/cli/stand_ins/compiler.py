"""The stand-in's compiler: a child process for each kernel that TT_METAL_CACHE lacks, or whose source changed."""

import hashlib
import os
import subprocess
from pathlib import Path

KERNEL_BYTES = 200 * 1024


def build(name, settings, source, seconds):
    """Returns whether it had to compile. As the runtime does, it keeps the binary in kernels/NAME/HASH."""
    digest = hashlib.sha256(repr(settings).encode()).hexdigest()[:12]
    binary = Path(os.environ["TT_METAL_CACHE"], "tt-metal-cache1", "kernels", name, digest, "kernel.elf")
    wanted = source.encode().ljust(KERNEL_BYTES)
    if binary.exists() and binary.read_bytes() == wanted:
        binary.with_suffix(".xip").touch()
        return False
    subprocess.run(["sleep", str(seconds)], check=True)
    binary.parent.mkdir(parents=True, exist_ok=True)
    draft = binary.with_suffix(f".{os.getpid()}")
    draft.write_bytes(wanted)
    draft.replace(binary)
    return True
