"""The ttnn device's process: it opens one device, and answers requests on descriptor 3 until that closes.

With `compile` in place of a device id it is a precompiler: it opens no card, and only compiles its calls.
"""

from __future__ import annotations

import contextlib
import faulthandler
import json
import os
import shutil
import socket
import sys
import time
from pathlib import Path
from typing import Any

from kernel_trace import KernelTrace
from needs import with_advice
from shared_cache import SharedCache, compiler_seconds, shared_folder
from sharing import can_share
from simulator import use_simulator
from ttnn_package import find_ttnn

PROTOCOL = 1
CHANNEL = 3


def set_up_simulator(cache: Path) -> None:
    if (library := os.environ.get("SWEEP_SIMULATOR")) and (package := find_ttnn()):
        use_simulator(Path(library), package, cache)


def local_id(ttnn: Any, device_id: int) -> int:
    """The one visible card is device 0, except in a release too old to heed TT_VISIBLE_DEVICES."""
    count = getattr(ttnn, "GetNumPCIeDevices", lambda: 1)() if device_id > 0 else 1
    return device_id if count > 1 else 0


def leave_no_trace(scratch: Path, is_precompiler: bool) -> None:
    """No open port, and temporary files only in `scratch`, which goes with the workspace."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(exist_ok=True)
    os.environ["TMPDIR"] = str(scratch)
    # The runtime starts Open MPI, whose TCP transport listens on every interface.
    os.environ.setdefault("OMPI_MCA_btl", "^tcp")
    # A user may want the inspector of the process that has the device.
    if is_precompiler or "TT_METAL_INSPECTOR_RPC" not in os.environ:
        os.environ["TT_METAL_INSPECTOR_RPC"] = "0"
    if is_precompiler:
        # A mock has its card's id, and would add to that card's memory figures in /dev/shm.
        os.environ["TT_METAL_SHM_TRACKING_DISABLED"] = "1"


def main() -> None:
    faulthandler.enable()
    is_precompiler, folder = sys.argv[1] == "compile", Path(sys.argv[2])
    channel = socket.socket(fileno=CHANNEL)
    channel.set_inheritable(False)

    def say(event: str, **fields: Any) -> None:
        channel.sendall(json.dumps({"event": event, **fields}, ensure_ascii=False).encode(errors="replace") + b"\n")

    say("starting")
    leave_no_trace(folder / "scratch", is_precompiler)
    # For KernelTrace. The runtime reads its settings as it is imported.
    os.environ["TT_METAL_INSPECTOR_LOG_RUNTIME_ENTRIES"] = "1"
    find_ttnn()
    try:
        set_up_simulator(folder.parent)
        import mock_card
        import target
        import torch
        import ttnn
        from compile_ahead import compile_call, find_method
        from errors import describe_error
        from trial import Trial, run_script
    except (ImportError, OSError, ValueError) as error:
        say("unusable", message=with_advice(str(error)))
        return

    # PyTorch only copies here, and after each copy its threads would spin on the cores that the runtime needs.
    torch.set_num_threads(1)

    # The runtime writes a `generated` folder into the current one.
    for name in ("TT_METAL_HOME", "TT_METAL_RUNTIME_ROOT", "TT_METAL_SIMULATOR", "TT_METAL_MOCK_CLUSTER_DESC_PATH"):
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    release, module = target.release(), Path(ttnn.__file__)
    shared = shared_folder(folder.parent, module.parent, release)
    cache = SharedCache(shared) if can_share(release, target.commit, module, shared, folder / "scratch") else None
    if is_precompiler and not cache:
        say("unavailable", message=f"TT-NN {release} cannot compile ahead: its processes could not share a cache")
        return
    os.chdir(folder)
    card = descriptor = ""
    try:
        if is_precompiler and target.platform() == "card":
            card, descriptor = mock_card.choose(shared, os.environ.get("SWEEP_COMPILE_FOR", ""))
            mock_card.use(descriptor, folder)
        elif target.platform() == "mock":
            mock_card.use(descriptor := Path(os.environ[mock_card.VARIABLE]).read_text(), folder)
    except (mock_card.CannotCompileError, OSError, ValueError) as error:
        say("unavailable", message=str(error))
        return
    if target.platform() != "card":
        os.environ.pop("TT_VISIBLE_DEVICES", None)
    elif os.environ.get("TT_VISIBLE_DEVICES") == "":
        say("unavailable", message="no card is visible")
        return
    trace = KernelTrace(folder, is_precompiler)
    try:
        with cache.opening(descriptor) if cache else contextlib.nullcontext():
            device = target.open_chip(0 if is_precompiler else local_id(ttnn, int(sys.argv[1])))
    except Exception as error:
        say("unavailable", message=with_advice(describe_error(error)))
        return
    if hasattr(device, "enable_program_cache"):
        device.enable_program_cache()

    greeting = target.describe(device)
    greeting.update(target.code_fingerprints(trace.note_open()))
    greeting["extensions"] = ["forms", "operands", "read_back", "script", *(["compile"] if cache else [])]
    name = "{}-{x}x{y}".format(greeting.get("board") or greeting.get("arch", ""), **greeting["grid"])
    compiling = None
    if cache:
        greeting["compiled_keys"] = str(cache.keys_folder(name))
        if greeting["platform"] == "card" and (descriptor := target.descriptor()):
            mock_card.keep_descriptor(cache.folder, name, descriptor)
    if cache and is_precompiler:
        try:
            mock_card.check_grid(card, name)
            compiling = find_method(device, cache, greeting["compiled_keys"], greeting["host_fingerprint"])
        except mock_card.CannotCompileError as error:
            say("unavailable", message=f"TT-NN {release} cannot compile ahead for {name}: {error}")
            return
    say("ready", protocol=PROTOCOL, **greeting)

    def announce(stage: str) -> None:
        trace.note_stage(stage)
        say("stage", stage=stage)

    idle_since = time.perf_counter()
    for line in channel.makefile("rb"):
        request = json.loads(line)
        if "script" in request:
            ttnn.close_device(device)
            say("stage", stage="op")
            say(**run_script(request["script"]))
            return
        if "sources" in request:
            say(**trace.look_at_sources(request["sources"]))
            continue
        keys = request["kernel_keys"][: 2 if request["call"] else 1]
        with cache.calling(keys, lambda: say("waiting")) if cache else contextlib.nullcontext():
            idle_us, before = round((time.perf_counter() - idle_since) * 1e6), compiler_seconds()
            trace.begin_call()
            run = Trial(device, request, announce).run
            answer = compile_call(device, run, compiling, trace) if compiling else run()
            answer |= trace.end_call(answer)
        if cache and answer["event"] == "done":
            cache.mark_compiled(keys, greeting["compiled_keys"])
        kernels_ready = compiler_seconds() == before and not (cache and cache.waited_for_compiler)
        say(**answer, idle_us=idle_us, kernels_ready=kernels_ready)
        idle_since = time.perf_counter()
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
