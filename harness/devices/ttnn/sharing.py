"""Whether several processes of this TT-NN can use one kernel cache.

A release's number tells. A source build without tags has none, so it is tried, with this file as the program.
"""

from __future__ import annotations

import contextlib
import fcntl
import mmap
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import mock_card
from shared_cache import digest
from ttnn_package import find_ttnn

# Older releases build their kernels again in each process, and in place, so two processes break each other's.
FIRST_RELEASE_TO_SHARE = (0, 78)
# Without tags, setuptools-scm counts from 0.0 or 0.1.
FIRST_RELEASE = (0, 2)
# Both steps together must leave the device time to open.
TRIAL_SECONDS = 200
COMPILED, FOUND_READY = 10, 11


def can_share(release: str, commit: Callable[[], str], module: Path, folder: Path, scratch: Path) -> bool:
    """`module` is the file of `ttnn`. `folder` is the cache that would be shared, and keeps what a trial found."""
    found = re.match(r"v?(\d+)\.(\d+)", release)
    if found and (number := (int(found[1]), int(found[2]))) >= FIRST_RELEASE:
        return number >= FIRST_RELEASE_TO_SHARE
    if not os.environ.get("TT_METAL_SIMULATOR") and not has_mock(module):
        return False
    deadline = time.monotonic() + TRIAL_SECONDS
    folder.mkdir(exist_ok=True)
    (folder / "key-locks").touch()
    with (folder / f"shares-{digest(commit())}").open("a+") as record:
        with contextlib.suppress(OSError):
            fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if not (answer := record.read()):
            record.write(answer := try_sharing(scratch, deadline))
    return answer == "yes"


def has_mock(module: Path) -> bool:
    """A runtime that does not know the mock's variable would open a card in its place."""
    mapped = {Path(line.split(maxsplit=5)[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    for path in [*(path for path in mapped if re.match(r"libtt_metal|_ttnn", path.name)), module]:
        with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
            if mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ).find(mock_card.VARIABLE.encode()) >= 0:
                return True
    return False


def try_sharing(scratch: Path, deadline: float) -> str:
    """One process fills an empty cache. Then two at once must find its kernel ready, and both compile another.

    Returns "yes" or "no", or nothing if the trial could not be made, as without a compiler.
    """

    def side_by_side(count: int) -> set[int]:
        folders = [scratch / f"trial-{count}-{index}" for index in range(count)]
        environment = {**os.environ, "TT_METAL_CACHE": f"{scratch}/kernels/"}
        with contextlib.ExitStack() as stack:
            processes = []
            for folder in folders:
                folder.mkdir()
                command = [sys.executable, __file__, str(folder), str(count)]
                process = subprocess.Popen(
                    command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
                )
                processes.append(stack.enter_context(process))
                stack.callback(process.kill)
            return {process.wait(max(deadline - time.monotonic(), 0)) for process in processes}

    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if (alone := side_by_side(1)) <= {COMPILED, FOUND_READY}:
            return "yes" if alone == {COMPILED} and side_by_side(2) == {FOUND_READY} else "no"
    return ""


def take_part(folder: Path, new_scalar: float) -> int:
    find_ttnn()
    import ttnn
    from compile_ahead import call_compiles

    os.chdir(folder)
    os.environ.pop("TT_VISIBLE_DEVICES", None)
    os.environ["TT_METAL_INSPECTOR_RPC"] = "0"
    if not os.environ.get("TT_METAL_SIMULATOR"):
        mock_card.use(mock_card.usual_descriptor("n150-8x8"), folder)
    device = ttnn.open_device(device_id=0)
    compiled = call_compiles(device, 1)
    call_compiles(device, new_scalar)
    ttnn.close_device(device)
    return COMPILED if compiled else FOUND_READY


if __name__ == "__main__":
    sys.exit(take_part(Path(sys.argv[1]), float(sys.argv[2])))
