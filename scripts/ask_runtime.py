"""The half of draft-release that runs in TT-NN's interpreter: which calls does the runtime accept?

Arguments: a JSON file of calls, the file for the answers, and a scratch folder. They are not launched: under a
NO_DISPATCH graph capture a call is only validated and compiled. Compiling would take two seconds a call, so after one
real kernel a stand-in for the compiler hands that kernel's binaries out again, into a cache that is then thrown away.
"""

from __future__ import annotations

import json
import os
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness/devices/ttnn"))

# With TT_METAL_CCACHE_KERNEL_SUPPORT, the runtime starts its compiler through whatever `ccache` is on the path.
STAND_IN = """#!/bin/sh
folder=${0%/*}
case $1 in sloppiness=*) shift ;; esac
[ -e "$folder/ready" ] || exec "$@"
for word; do
    [ "$last" = -o ] && output=$word
    [ "$last" = -MF ] && dependencies=$word
    last=$word
done
[ -z "$dependencies" ] || echo "$output: $0" > "$dependencies"
case $output in
    *.elf*) exec cp "$folder/${PWD##*/}.elf" "$output" ;;
    *) : > "$output" ;;
esac
"""


def ask(device: Any, call: dict[str, Any]) -> dict[str, Any]:
    """The refusal's words, or how many device operations the call is made of."""
    import ttnn
    from trial import Trial

    device.clear_program_cache()  # A cached program is validated less.
    ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NO_DISPATCH)
    try:
        Trial(device, call["request"], lambda stage: None).call_on_ones()
    except Exception as error:
        if "Failed to generate binaries" in str(error):
            raise  # Not the runtime's answer: the compiler or its stand-in does not work.
        return {"refusal": " ".join(str(error).split("\nbacktrace:")[0].split("\ninfo:\n")[-1].split())[:300]}
    finally:
        graph = ttnn.graph.end_graph_capture()
    names = [node["params"].get("name", "") for node in graph if node["node_type"] == "function_start"]
    return {"launches": sum(name.endswith("Operation") for name in names)}


def survives_upload(device: Any, width: int, shard_width: int) -> bool:
    """Whether a ROW_MAJOR tensor in HEIGHT shards of this width comes back as it went."""
    import torch
    import ttnn

    values = (torch.arange(32 * width) % 251).reshape(32, width).bfloat16()
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(1, 1))])
    shards = ttnn.ShardSpec(cores, [8, shard_width], ttnn.ShardOrientation.ROW_MAJOR)
    config = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shards)
    try:
        tensor = ttnn.from_torch(values, layout=ttnn.ROW_MAJOR_LAYOUT, device=device, memory_config=config)
        return bool(torch.equal(ttnn.to_torch(tensor), values))
    except RuntimeError:
        return False


def stop_compiling(device: Any, scratch: Path) -> None:
    import torch
    import ttnn

    # Launched, since before 0.81 a capture does not compile every call.
    ttnn.identity(ttnn.from_torch(torch.zeros(32, 32).bfloat16(), layout=ttnn.TILE_LAYOUT).to(device))
    for binary in scratch.glob("cache/**/kernels/**/*.elf"):
        if binary.name == f"{binary.parent.name}.elf":
            (scratch / "bin" / binary.name).write_bytes(binary.read_bytes())
    (scratch / "bin/ready").touch()


def main() -> None:
    calls, answers_file, scratch = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]), Path(sys.argv[3])
    stand_in = scratch / "bin/ccache"
    stand_in.parent.mkdir()
    stand_in.write_text(STAND_IN)
    stand_in.chmod(0o755)
    os.environ["PATH"] = f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(TT_METAL_CCACHE_KERNEL_SUPPORT="1", TT_METAL_CACHE=str(scratch / "cache"))
    os.chdir(scratch)
    import ttnn

    device = ttnn.open_device(device_id=0)
    answers = {
        "runtime": metadata.version("ttnn"),
        "arch": ttnn.get_arch_name().split("_")[0],
        "usable_l1_bytes": ttnn.get_memory_view(device, ttnn.BufferType.L1).total_bytes_per_bank,
        "docstrings": {call["function"]: getattr(ttnn, call["function"], None).__doc__ or "" for call in calls},
    }
    if calls:
        answers["wide_row_major_shards"] = survives_upload(device, 24, 32)
        answers["odd_row_bytes"] = survives_upload(device, 5, 5)
        stop_compiling(device, scratch)
        answers["calls"] = [{**call, **ask(device, call), "request": None} for call in calls]
    answers_file.write_text(json.dumps(answers))
    (scratch / "bin/ready").unlink(missing_ok=True)
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
