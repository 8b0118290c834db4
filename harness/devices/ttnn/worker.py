"""The ttnn device's process: it opens one device, and answers requests on descriptor 3 until that closes."""

from __future__ import annotations

import faulthandler
import json
import os
import socket
import sys
import time
from typing import Any

PROTOCOL = 1
CHANNEL = 3


def local_id(ttnn: Any, device_id: int) -> int:
    """The one visible card is device 0, except in a release too old to heed TT_VISIBLE_DEVICES."""
    count = getattr(ttnn, "GetNumPCIeDevices", lambda: 1)() if device_id > 0 else 1
    return device_id if count > 1 else 0


def main() -> None:
    faulthandler.enable()
    device_id, folder = int(sys.argv[1]), sys.argv[2]
    channel = socket.socket(fileno=CHANNEL)
    channel.set_inheritable(False)

    def say(event: str, **fields: Any) -> None:
        channel.sendall(json.dumps({"event": event, **fields}).encode() + b"\n")

    say("starting")
    try:
        import target
        import ttnn
        from errors import describe_error
        from trial import Trial
    except ImportError as error:
        say("unusable", message=str(error))
        return

    # The runtime writes a `generated` folder into the current one.
    for name in ("TT_METAL_HOME", "TT_METAL_RUNTIME_ROOT", "TT_METAL_SIMULATOR"):
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    os.chdir(folder)
    if target.platform() != "card":
        os.environ.pop("TT_VISIBLE_DEVICES", None)
    try:
        device = ttnn.open_device(device_id=local_id(ttnn, device_id))
    except Exception as error:
        say("unavailable", message=describe_error(error))
        return
    if hasattr(device, "enable_program_cache"):
        device.enable_program_cache()
    say("ready", protocol=PROTOCOL, **target.describe(device))

    idle_since = time.perf_counter()
    for line in channel.makefile("rb"):
        idle_us = round((time.perf_counter() - idle_since) * 1e6)
        answer = Trial(device, json.loads(line), lambda stage: say("stage", stage=stage)).run()
        say(**answer, idle_us=idle_us)
        idle_since = time.perf_counter()
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
