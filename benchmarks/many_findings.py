#!/usr/bin/env python3
"""Times `sweep triage` on imported runs with 80 and with 800 findings, which it has to work out and name."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAM = Path(os.environ.get("SWEEP_PROGRAM", Path(__file__).resolve().parents[1] / "build" / "sweep")).resolve()
# Each is a finding of its own for each op.
WAYS: list[dict[str, Any]] = [
    *({"status": status} for status in ("fail", "error", "crash", "timeout", "out_of_memory")),
    *(
        {
            "status": "fail",
            "damage": {"pattern": pattern, "words": pattern, "classes": [], "cores": [], "intervals": []},
        }
        for pattern in ("out-of-bounds", "input-changed", "wrong-config")
    ),
]
PASSES_FOR_EACH_OP = 32


def results_for(vector: dict[str, Any]) -> list[dict[str, Any]]:
    failures = [{**way, "stage": "op", "blame": "op"} for way in WAYS]
    passes = [{"status": "pass"}] * PASSES_FOR_EACH_OP
    return [{"vector": {**vector, "seed": seed}, **result} for seed, result in enumerate(failures + passes)]


def main() -> None:
    generated = subprocess.check_output([PROGRAM, "generate", "--all", "--suite", "exhaustive", "--legal"])
    vectors = list({vector["op"]: vector for vector in map(json.loads, generated.splitlines())}.values())
    with tempfile.TemporaryDirectory() as folder:
        for ops in (10, 100):
            lines, database = Path(folder, "results.jsonl"), Path(folder, f"{ops}.db")
            lines.write_text("".join(json.dumps(one) + "\n" for vector in vectors[:ops] for one in results_for(vector)))
            # The night before gives each finding a history to look through.
            for _ in range(2):
                subprocess.run([PROGRAM, "import", lines, "--db", database], check=True, capture_output=True)
            seconds = []
            for _ in range(5):
                start = time.perf_counter()
                sorted_ = json.loads(subprocess.check_output([PROGRAM, "triage", "--json", "--db", database]))
                seconds.append(time.perf_counter() - start)
            print(f"{len(sorted_['findings'])} findings: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
