"""`sweep` on the ttnn device, with its real worker and the stand-in `ttnn` module."""

import json
import subprocess
import sys
from pathlib import Path

from result_files import write_lines

SHARDED = {"strategy": "HEIGHT", "grid": {"y": 1, "x": 1}}


def relu(width, **fields):
    """The health check and a simulator's plain tensor are 32 wide, so tests use other widths."""
    return {"op": "relu", "shape": [32, width], "memory": "DRAM", **fields}


class Host:
    def __init__(self, sweep):
        self.sweep = sweep
        self.choose([relu(width) for width in (64, 96, 128, 160)])

    def choose(self, vectors, name="vectors.jsonl"):
        write_lines(self.sweep.folder / name, vectors)

    def command(self, *flags, vectors="vectors.jsonl"):
        probes = [] if "--probes" in flags else ["--probes", 0]
        return ["run", "--vectors", vectors, "--device", "ttnn", "--python", sys.executable, *probes, *flags]

    def environment(self, *faults, simulator=False, **plan):
        folder = str(self.sweep.folder)
        return {
            "PYTHONPATH": str(Path(__file__).with_name("stand_ins")),
            "STAND_IN": json.dumps({"faults": faults, **plan}),
            "STAND_IN_STATE": folder,
            "TT_METAL_CACHE": folder,
            "SWEEP_LOCK_DIR": folder,
            "TT_METAL_SIMULATOR": "libttsim.so" if simulator else "",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def run(self, *flags, faults=(), status=0, env=None, **plan):
        return self.sweep(
            *self.command(*flags), status=status, env={**self.environment(*faults, **plan), **(env or {})}
        )

    def run_script(self, script, *faults):
        return subprocess.run([sys.executable, script], env=self.environment(*faults), capture_output=True, check=False)

    def results(self, where="status != 'pass'"):
        return self.sweep.sql(f"SELECT * FROM facts WHERE run = (SELECT max(run) FROM runs) AND {where} ORDER BY width")

    def outcomes(self):
        return [(row["width"], row["status"], row["not_run_cause"]) for row in self.results()]

    def record(self, name):
        path = self.sweep.folder / name
        return path.read_text().splitlines() if path.exists() else []
