"""The ttnn device's process: it opens one device, and answers requests on descriptor 3 until that closes."""

from __future__ import annotations

import faulthandler
import json
import os
import socket
import sys
import time
from importlib import metadata
from pathlib import Path
from typing import Any

PROTOCOL = 1
CHANNEL = 3


def runtime_version(ttnn: Any) -> str:
    """conda-forge's build calls itself 0.0.0 in its wheel metadata, and has the real version in conda's."""
    versions = [str(getattr(ttnn, "__version__", ""))]
    versions += [found.version for found in metadata.distributions(name="ttnn")]
    versions += [path.name.split("-")[2] for path in Path(sys.prefix, "conda-meta").glob("tt-metalium-[0-9]*.json")]
    return next((version for version in versions if version not in ("", "0.0.0")), "unknown")


def main() -> None:
    faulthandler.enable()
    device_id, folder = int(sys.argv[1]), sys.argv[2]
    channel = socket.socket(fileno=CHANNEL)
    channel.set_inheritable(False)

    def say(event: str, **fields: Any) -> None:
        channel.sendall(json.dumps({"event": event, **fields}).encode() + b"\n")

    say("starting")
    try:
        import ttnn
        from trial import Trial, describe_error
    except ImportError as error:
        say("unusable", message=str(error))
        return

    # The runtime writes a `generated` folder into the current one.
    for name in ("TT_METAL_HOME", "TT_METAL_RUNTIME_ROOT", "TT_METAL_SIMULATOR"):
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    os.chdir(folder)
    try:
        device = ttnn.open_device(device_id=device_id)
    except Exception as error:
        say("unavailable", message=describe_error(error))
        return
    if hasattr(device, "enable_program_cache"):
        device.enable_program_cache()
    grid = device.compute_with_storage_grid_size()
    platform = "simulator" if os.environ.get("TT_METAL_SIMULATOR") else "card"
    say("ready", protocol=PROTOCOL, runtime=runtime_version(ttnn), platform=platform, grid={"x": grid.x, "y": grid.y})

    idle_since = time.perf_counter()
    for line in channel.makefile("rb"):
        idle_us = round((time.perf_counter() - idle_since) * 1e6)
        answer = Trial(device, json.loads(line), lambda stage: say("stage", stage=stage)).run()
        say(**answer, idle_us=idle_us)
        idle_since = time.perf_counter()
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
