"""The ttnn device's process: it opens one device, and answers requests on descriptor 3 until that closes.

With `compile` in place of a device id it is a helper: it opens no card, and its calls are compiled and not launched.
"""

from __future__ import annotations

import contextlib
import faulthandler
import json
import os
import socket
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shared_cache import SharedCache, can_share, compiler_seconds

PROTOCOL = 1
CHANNEL = 3


def local_id(ttnn: Any, device_id: int) -> int:
    """The one visible card is device 0, except in a release too old to heed TT_VISIBLE_DEVICES."""
    count = getattr(ttnn, "GetNumPCIeDevices", lambda: 1)() if device_id > 0 else 1
    return device_id if count > 1 else 0


@contextlib.contextmanager
def launching_nothing(ttnn: Any) -> Iterator[None]:
    ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NO_DISPATCH)
    try:
        yield
    finally:
        ttnn.graph.end_graph_capture()


def main() -> None:
    faulthandler.enable()
    is_helper, folder = sys.argv[1] == "compile", Path(sys.argv[2])
    channel = socket.socket(fileno=CHANNEL)
    channel.set_inheritable(False)

    def say(event: str, **fields: Any) -> None:
        channel.sendall(json.dumps({"event": event, **fields}).encode() + b"\n")

    say("starting")
    try:
        import mock_card
        import target
        import torch
        import ttnn
        from errors import describe_error
        from trial import Trial
    except ImportError as error:
        say("unusable", message=str(error))
        return

    # PyTorch only copies here, and after each copy its threads would spin on the cores that the runtime needs.
    torch.set_num_threads(1)
    release = target.release()
    cache = SharedCache(folder.parent, Path(ttnn.__file__).parent, release) if can_share(release) else None
    can_compile_ahead = cache is not None and hasattr(ttnn, "graph")
    if is_helper and not can_compile_ahead:
        say("unavailable", message=f"TT-NN {release} cannot compile ahead; that takes 0.78 or newer")
        return

    # The runtime writes a `generated` folder into the current one.
    for name in ("TT_METAL_HOME", "TT_METAL_RUNTIME_ROOT", "TT_METAL_SIMULATOR", "TT_METAL_MOCK_CLUSTER_DESC_PATH"):
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    os.chdir(folder)
    if cache and is_helper:
        # The inspector's port is left to the process that has the device.
        os.environ["TT_METAL_INSPECTOR_RPC"] = "0"
        if target.platform() == "card":
            mock_card.choose(cache.folder, os.environ.get("SWEEP_COMPILE_FOR", ""))
    if target.platform() != "card":
        os.environ.pop("TT_VISIBLE_DEVICES", None)
    try:
        with cache.opening() if cache else contextlib.nullcontext():
            device = ttnn.open_device(device_id=0 if is_helper else local_id(ttnn, int(sys.argv[1])))
    except Exception as error:
        say("unavailable", message=describe_error(error))
        return
    if hasattr(device, "enable_program_cache"):
        device.enable_program_cache()

    greeting = target.describe(device)
    greeting["extensions"] = ["forms", "read_back", *(["compile"] if can_compile_ahead else [])]
    name = "{}-{x}x{y}".format(greeting.get("arch", ""), **greeting["grid"])
    if cache:
        greeting["compiled_keys"] = str(cache.keys_folder(name))
        if greeting["platform"] == "card":
            mock_card.keep_descriptor(cache.folder, name)
    say("ready", protocol=PROTOCOL, **greeting)

    idle_since = time.perf_counter()
    for line in channel.makefile("rb"):
        request = json.loads(line)
        with contextlib.ExitStack() as stack:
            if cache:
                keys = request["kernel_keys"][: 2 if request["call"] else 1]
                stack.enter_context(cache.calling(keys, greeting["compiled_keys"], lambda: say("waiting")))
            if is_helper:
                stack.enter_context(launching_nothing(ttnn))
            idle_us, before = round((time.perf_counter() - idle_since) * 1e6), compiler_seconds()
            answer = Trial(device, request, lambda stage: say("stage", stage=stage)).run()
        kernels_ready = compiler_seconds() == before and not (cache and cache.waited_for_compiler)
        say(**answer, idle_us=idle_us, kernels_ready=kernels_ready)
        idle_since = time.perf_counter()
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
