#!/usr/bin/env python3
"""Counts how often one op's quick suite meets a release's real faults, and scores the causes that experiments name.

Each experiment starts from a single failing vector. Its condition is scored on the quick suites, which it never saw.
"""

import argparse
import contextlib
import json
import os
import sqlite3
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PROGRAM = Path(os.environ.get("SWEEP_PROGRAM", Path(__file__).resolve().parents[1] / "build" / "sweep")).resolve()
SQUARE = {"y": 2, "x": 2}
ROWS = {"strategy": "HEIGHT", "grid": SQUARE, "shard_shape": [32, 128]}


@dataclass
class Fault:
    name: str
    # The forms that it needs. They tell its failures from those of the other faults, and are wider than its cause.
    forms: str
    starts: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Study:
    op: str
    # The part of the quick suite that is run.
    where: str
    faults: list[Fault]


def relu(**keys: Any) -> dict[str, Any]:
    return {"op": "relu", "shape": [128, 128], "memory": ROWS, **keys}


COLUMNS = {"strategy": "WIDTH", "grid": SQUARE, "shard_shape": [128, 32]}
TWO_CORES = [{"start": {"x": 0, "y": 0}, "end": {"x": 1, "y": 0}}]
STUDIES = {
    "placement": Study(
        "relu",
        "stimulus = 'default'",
        [
            Fault(
                "Row-major output",
                "layout = 'ROW_MAJOR' AND output_differs",
                [relu(layout="ROW_MAJOR", memory="DRAM", output_memory=COLUMNS)],
            ),
            Fault("`sub_core_grids`", "sub_cores != 'none'", [relu(sub_core_grids=TWO_CORES)]),
            Fault("Small tiles", "tile != '32x32'", [relu(tile=[16, 32], output_memory="DRAM")]),
        ],
    ),
    "padding": Study(
        "reciprocal",
        "stimulus = 'default' AND dtype = 'bfloat8_b' AND tile = '32x32' AND sub_cores = 'none'",
        [Fault("51831", "1", [{"op": "reciprocal", "shape": [1, 1, 32, 8], "memory": "DRAM", "dtype": "bfloat8_b"}])],
    ),
    "mended": Study(
        "relu",
        # That release has other faults with each of the forms that are left out.
        "layout = 'TILE' AND tile = '32x32' AND sub_cores = 'none' AND 'ND' NOT IN (memory, output_memory)"
        " AND (earlier_call != 'none' OR (sharded AND output_sharded AND output_differs))",
        [
            Fault(
                "57499",
                "earlier_call = 'none'",
                [relu(output_memory=COLUMNS), relu(output_memory={**ROWS, "shard_shape": [64, 128]})],
            ),
            Fault("56858", "earlier_call != 'none' AND unstable"),
        ],
    ),
}


def run(database: Path, *flags: str | Path) -> None:
    """A database that is there already is finished, or left as it is."""
    command = [PROGRAM, "run", "--device", "ttnn", "--timeout", "15", "--resume", "--db", database, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(f"error: `sweep run` exited with {done.returncode}\n{done.stderr[-2000:]}")


def count(databases: list[Path], condition: str) -> list[int]:
    counts = []
    for database in databases:
        with contextlib.closing(sqlite3.connect(database)) as connection:
            query = f"SELECT count(*) FROM facts WHERE status NOT IN ('invalid', 'not_run') AND ({condition})"
            counts.append(connection.execute(query).fetchone()[0])
    return counts


def score(condition: str, fault: Fault, study: Study, suites: list[Path]) -> str:
    others = " AND ".join(f"NOT (red AND {other.forms})" for other in study.faults if other is not fault) or "1"
    named, struck = f"({condition})", f"red AND {fault.forms}"
    parts = (named, struck, f"{struck} AND {named}")
    matched, failed, both = (sum(count(suites, f"{others} AND {part}")) for part in parts)
    return f"precision {both}/{matched}, recall {both}/{failed}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES, help="`mended` is for TT-NN 0.78.0, and the others for 0.81.1")
    parser.add_argument("--python", required=True, help="an interpreter that has ttnn")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the databases")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    study = STUDIES[options.study]
    options.out.mkdir(parents=True, exist_ok=True)
    python = ("--python", options.python)
    suites = [options.out / f"{options.study}-seed-{seed}.db" for seed in range(options.seeds)]
    for seed, suite in enumerate(suites):
        selection = ("--op", study.op, "--suite", "quick", "--where", study.where, "--seed", str(seed))
        run(suite, *selection, "--probes", "0", *python)
    print(f"Judged with each seed: {count(suites, '1')}")
    for number, fault in enumerate(study.faults):
        print(f"{fault.name}: red with each seed: {count(suites, f'red AND {fault.forms}')}", flush=True)
        for place, start in enumerate(fault.starts):
            database = options.out / f"{options.study}-{number}-{place}.db"
            vectors = database.with_suffix(".jsonl")
            vectors.write_text(json.dumps(start))
            run(database, "--vectors", vectors, "--probes", "150", *python)
            triage = json.loads(subprocess.check_output([PROGRAM, "triage", "--json", "--db", database]))
            print(f"  {len(triage['findings'])} finding(s) after {triage['probes']} probes")
            for finding in triage["findings"]:
                standing = "confirmed" if finding["confirmed"] else "a guess"
                fit = score(finding["condition"], fault, study, suites)
                print(f"  {finding['status']}, {standing}: `{finding['condition']}`: {fit}", flush=True)


if __name__ == "__main__":
    main()
