"""What a sweep written in Python spends on the host for hardswish, with no time on a device.

Usage: TTNN_PYTHON benchmarks/python_baseline.py VECTORS.jsonl tt-metal|tuned

For each vector, both styles draw an input, take it through TT-NN's tile format and back, compute the expected output,
and correlate. `tt-metal` does so in the steps of tt-metal's sweeps, and `tuned` in the fewest that PyTorch allows.
The seconds, without Python's and the runtime's start-up, are printed after "seconds: ", among the runtime's log.
"""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import ttnn


def draw(shape: list[int]) -> Any:
    return torch.empty(shape).uniform_(-100, 100)


def round_trip(tensor: Any, dtype: str) -> Any:
    tiled = ttnn.from_torch(tensor, dtype=getattr(ttnn, dtype), layout=ttnn.TILE_LAYOUT)
    return ttnn.to_torch(tiled)


def masked_for_pcc(tensor: Any) -> Any:
    """tt-metal looks for all NaN and all zero, zeroes what is not finite in a copy, and masks that again in NumPy."""
    if torch.all(torch.isnan(tensor)) or not torch.any(tensor.bool()):
        raise ValueError("the input is degenerate")
    finite = tensor.clone()
    finite[torch.isnan(finite) | torch.isinf(finite) | torch.isneginf(finite)] = 0
    return np.ma.masked_invalid(finite.float().numpy()).flatten()


def as_tt_metal(shape: list[int], dtype: str) -> float:
    quantised = draw(shape).bfloat16() if dtype == "bfloat16" else round_trip(draw(shape), dtype)
    golden = torch.nn.functional.hardswish(quantised)
    read_back = round_trip(quantised, dtype)
    matrix = np.ma.corrcoef(masked_for_pcc(golden), masked_for_pcc(read_back))  # type: ignore[no-untyped-call, unused-ignore]
    return float(matrix.min())


def as_tuned(shape: list[int], dtype: str) -> float:
    read_back = round_trip(draw(shape), dtype).float().reshape(-1)
    golden = torch.nn.functional.hardswish(read_back)
    return float(torch.corrcoef(torch.stack((golden, read_back)))[0, 1])


def main() -> None:
    vectors = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    check = {"tt-metal": as_tt_metal, "tuned": as_tuned}[sys.argv[2]]
    check([32, 32], "bfloat8_b")  # Its first block float opens the runtime.
    started = time.perf_counter()
    for vector in vectors:
        check(vector["shape"], vector.get("dtype", "bfloat16"))
    print(f"\nseconds: {time.perf_counter() - started}")


if __name__ == "__main__":
    main()
