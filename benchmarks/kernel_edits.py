#!/usr/bin/env python3
"""Makes each edit of kernel_edits.json to TT-NN 0.81.1's kernels, and checks and times `sweep run --changed`.

It edits the files in place, and puts them back: give it a copy of the package. After each answer, a plain run of the
same vectors shows whether an output that changed was left out.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("SWEEP_PROGRAM", HERE.parent / "build" / "sweep")).resolve()
PLAN = json.loads((HERE / "kernel_edits.json").read_text())
MOST_COST_PERCENT = "1"
# By what the edit is: the exit status of --changed, and whether the cost gate trips. None is either.
RIGHT_ANSWERS = {"harmless": (0, False), "a mend": (0, None), "slower": (0, True), "wrong": (1, None)}


@dataclass
class Answer:
    status: int
    seconds: float
    seconds_to_first_op: float | None


def sweep(database: Path, *words: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([PROGRAM, *words, "--db", database], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(f"error: `sweep {words[0]}` exited with {done.returncode}\n{done.stderr[-2000:]}")
    return done


@contextlib.contextmanager
def edited(package: Path, edit: dict[str, str]) -> Iterator[None]:
    folder, _, name = edit["file"].partition("/")
    path = package / PLAN["folders"][folder] / name
    original = path.read_bytes()
    if original.count(edit["old"].encode()) != 1:
        sys.exit(f"error: {path} does not hold {edit['old']!r} exactly once")
    try:
        path.write_bytes(original.replace(edit["old"].encode(), edit["new"].encode()))
        yield
    finally:
        path.write_bytes(original)


def ask(database: Path) -> Answer:
    start, first = time.perf_counter(), None
    command = [str(PROGRAM), "run", "--changed", "--db", str(database)]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process,
        database.with_suffix(".log").open("w") as log,
    ):
        for line in process.stdout or ():
            log.write(line)
            if first is None and "has changed, in its kernel" in line:
                first = time.perf_counter() - start
    return Answer(process.returncode, time.perf_counter() - start, first)


def base_copy(out: Path, name: str, run: list[str], copy: str) -> Path:
    base = out / f"base-{name}.db"
    if not base.exists():
        sweep(base, *run)
    return Path(shutil.copy(base, out / copy))


def try_edit(options: argparse.Namespace, number: int, edit: dict[str, str]) -> bool:
    run = ["run", "--python", options.python, "--probes", "0", *PLAN["bases"][edit["base"]]]
    run += ["--known", "ttnn-0.81.1-wormhole"]
    database = base_copy(options.out, edit["base"], run, f"edit-{number}.db")
    with edited(options.package, edit):
        answer = ask(database)
        sweep(database, *run)
    gate = sweep(database, "diff", "--base", "1", "--run", "2", "--fail-on-cost", MOST_COST_PERCENT, "--json")
    costlier = gate.returncode == 1 and bool(json.loads(gate.stdout)["costlier"])
    rerun = json.loads(sweep(database, "diff", "--base", "2", "--run", "3", "--json").stdout)
    left_out = sum(len(rerun[kind]) for kind in ("output_changed", "newly_failing", "fixed", "costlier", "cheaper"))
    status, gate_trips = RIGHT_ANSWERS[edit["is"]]
    is_right = answer.status == status and gate_trips in (None, costlier) and left_out == 0
    print(
        f"{number:2} {'right' if is_right else 'WRONG'}: exit {answer.status}{', costlier' * costlier}, "
        f"{left_out} left out, {answer.seconds:.1f} s; {edit['is']}: {edit['base']}, {edit['name']}",
        flush=True,
    )
    return is_right


def time_edit(options: argparse.Namespace, number: int, edit: dict[str, str]) -> bool:
    run = ["run", "--python", options.python, "--probes", "0", "--all", "--suite", "accuracy"]
    database = base_copy(options.out, "all", run, f"all-{number}.db")
    with edited(options.package, edit):
        answer = ask(database)
    print(f"{number} {edit['name']}: {answer}", flush=True)
    return answer.status == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="an interpreter that has the copy of ttnn")
    parser.add_argument("--package", type=Path, required=True, help="the copy's folder `ttnn`")
    parser.add_argument(
        "--out", type=Path, required=True, help="a folder for the databases; bases in it are used again"
    )
    parser.add_argument("--all", action="store_true", help="time two edits against a base of every op")
    parser.add_argument("numbers", type=int, nargs="*", help="only these edits")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    edits, attempt = (PLAN["timed_on_every_op"], time_edit) if options.all else (PLAN["edits"], try_edit)
    results = [attempt(options, number, edits[number]) for number in options.numbers or range(len(edits))]
    print(f"{sum(results)} of {len(results)} right")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
