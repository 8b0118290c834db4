"""A second implementation of the worker protocol (docs/devices.md), in NumPy, which misbehaves on request.

It stands in for an interpreter, so it is called as `fake_worker.py SCRIPT DEVICE_ID FOLDER`. It knows bfloat16, and the
ops heaviside and trunc. FAKE_WORKER holds JSON that maps a misbehaviour to the widths of the tensors that set it off,
or for those about opening a device, to device ids. It keeps its own records in the folder FAKE_WORKER_STATE.
"""

import json
import mmap
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

OPS = {"heaviside": lambda x, value: np.heaviside(x, np.float32(value)), "trunc": np.trunc}


class Worker:
    def __init__(self):
        self.plan = json.loads(os.environ.get("FAKE_WORKER", "{}"))
        self.state = Path(os.environ["FAKE_WORKER_STATE"])
        self.device_id = int(sys.argv[2])
        self.wedged = self.state / f"wedged-{self.device_id}"
        self.channel = socket.socket(fileno=3)

    def say(self, event, **fields):
        self.channel.sendall(json.dumps({"event": event, **fields}).encode() + b"\n")

    def note(self, name, value):
        with (self.state / name).open("a") as record:
            print(value, file=record)

    def serve(self):
        self.note("pids", os.getpid())
        self.say("starting")
        if self.device_id in self.plan.get("absent", []):
            self.say("unavailable", message="no such card")
            return
        side = 4 if self.device_id in self.plan.get("small_grid", []) else 8
        self.say("ready", protocol=1, runtime="0.59.0", platform="card", grid={"x": side, "y": side})
        for line in self.channel.makefile("rb"):
            self.note(f"requests-{self.device_id}", line.decode().strip())
            self.say(**self.answer(json.loads(line)))

    def answer(self, request):
        width, call = request["vector"]["shape"][-1], request["call"]
        acts = {name for name, widths in self.plan.items() if width in widths}
        shared = np.frombuffer(mmap.mmap(request["descriptor"], 2 * request["bytes"]), dtype=np.uint16)
        source, target = np.split(shared, 2)
        values = (source.astype(np.uint32) << 16).view(np.float32)
        self.say("stage", stage="upload")
        if call:
            self.say("stage", stage="op")
            if acts & {"refuse", "full"}:
                return {"event": "refused", "message": "it is not supported", "out_of_memory": "full" in acts}
            self.misbehave(acts)
            values = OPS[call["function"]](values, **call["keywords"])
        self.say("stage", stage="download")
        if "silent" not in acts or not call:
            target[:] = 0 if self.wedged.exists() or "bad_transfer" in acts else values.view(np.uint32) >> 16
        return {
            "event": "done",
            "has_values": True,
            "mismatch": "the output's memory config is another" if "mismatch" in acts else "",
            "trespass": {"place": "after the output", "cores": [[3, 1]]} if "trespass" in acts else None,
        }

    def misbehave(self, acts):
        if "hang" in acts:
            self.note("pids", subprocess.Popen(["sleep", "600"]).pid)
            time.sleep(600)
        if "crash" in acts:
            print("the last words of the runtime", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGBUS)
        if "unsupported" in acts:
            print("ERROR: UnsupportedFunctionality: an instruction", flush=True)
            os._exit(1)
        if "garbage" in acts:
            self.channel.sendall(b"this is no JSON\n")
        if "wedge" in acts or ("wedge_once" in acts and not (self.state / "wedges").exists()):
            self.note("wedges", self.device_id)
            self.wedged.touch()


if __name__ == "__main__":
    Worker().serve()
