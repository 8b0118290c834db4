"""`device_clock.py RECORD SCRIPT ARG...` runs a script, and times it from its first upload to its last download."""

import json
import os
import runpy
import sys
import time
from pathlib import Path
from typing import Any

import ttnn


def main() -> None:
    record, script = Path(sys.argv[1]), sys.argv[2]
    from_torch, to_torch, close_device = ttnn.from_torch, ttnn.to_torch, ttnn.close_device
    clocks: dict[str, tuple[float, float]] = {}

    def upload(*arguments: Any, **keywords: Any) -> Any:
        clocks.setdefault("first", (time.perf_counter(), time.process_time()))
        return from_torch(*arguments, **keywords)

    def download(*arguments: Any, **keywords: Any) -> Any:
        values = to_torch(*arguments, **keywords)
        clocks["last"] = (time.perf_counter(), time.process_time())
        return values

    def close(device: Any) -> None:
        seconds, cpu_seconds = (last - first for first, last in zip(clocks["first"], clocks["last"], strict=True))
        cache = os.environ["TT_METAL_CACHE"]
        record.write_text(json.dumps({"seconds": seconds, "cpu_seconds": cpu_seconds, "cache": cache}))
        close_device(device)

    # A precompiler only compiles.
    if sys.argv[3:4] != ["compile"]:
        ttnn.from_torch, ttnn.to_torch, ttnn.close_device = upload, download, close
    sys.argv, sys.path[0] = sys.argv[2:], str(Path(script).parent)
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
