#!/usr/bin/env python3
"""Counts the vectors that the budget order and a random order need to have met every planted fault.

A fault is met by the first vector that fails with it planted. Flags that are not listed here go to `sweep run`.
"""

import argparse
import contextlib
import random
import sqlite3
import statistics
import subprocess
import tempfile
from pathlib import Path

# Those that depend on the vector alone. `hang` is left out: it has the trigger of `drop-tail`, and a timeout each time.
FAULTS = [
    "readback-order",
    "ignore-output-sharding",
    "drop-tail",
    "overrun",
    "pad-exponent",
    "nan-blind",
    "bad-range",
    "int-as-float",
    "ignore-scalar",
    "wrong-op",
    "refuse-legal",
    "crash",
]
SHUFFLES = 101


def run_and_select(command: list[str], query: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([*command, "--jobs", "1"], cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):
            raise SystemExit(done.stderr)
        with contextlib.closing(sqlite3.connect(Path(folder, "sweep.db"))) as database:
            return [row[0] for row in database.execute(query)]


def needed(order: list[str], triggers: list[set[str]]) -> int:
    return max(next(place for place, vector in enumerate(order, 1) if vector in ids) for ids in triggers)


def compare_orders(command: list[str], seed: int) -> tuple[int, float, int]:
    order = run_and_select([*command, "--budget", "9h"], "SELECT id FROM facts WHERE status = 'pass' ORDER BY position")
    # Vectors that were held back for being like repeated crashes count as meeting that fault.
    failed = "SELECT id FROM facts WHERE status NOT IN ('pass', 'invalid')"
    triggers = [ids for fault in FAULTS if (ids := set(run_and_select([*command, "--fault", fault], failed)))]
    draw = random.Random(seed)
    by_chance = statistics.median(needed(draw.sample(order, len(order)), triggers) for _ in range(SHUFFLES))
    return needed(order, triggers), by_chance, len(triggers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "sweep")
    parser.add_argument("--seeds", type=int, default=9)
    arguments, selection = parser.parse_known_args()
    rows = []
    for seed in range(arguments.seeds):
        rows.append(
            compare_orders(
                [str(arguments.program.resolve()), "run", "--device", "model", *selection, "--seed", str(seed)], seed
            )
        )
        print("seed {}: budget order {}, random order {}, for {} faults".format(seed, *rows[-1]), flush=True)
    budget, by_chance, _ = map(statistics.median, zip(*rows, strict=True))
    print(f"median: budget order {budget}, random order {by_chance}, ratio {budget / by_chance:.2f}")


if __name__ == "__main__":
    main()
