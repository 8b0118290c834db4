"""A stand-in for `sbatch --wait --array`. It is not Slurm: it runs the tasks as child processes, all at once.

It knows only the options that scripts/nightly gives. Like Slurm, it runs a copy of the script from another folder. A
task that a signal ends counts as one whose node was lost, and is requeued unless STAND_IN_NEVER_REQUEUES is set.
Submissions and requeues are appended to sbatch.log.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor


def note(line):
    with open("sbatch.log", "a") as log:
        print(line, file=log)


def run_task(options, script, task):
    output = "%".join(piece.replace("%a", task) for piece in options.output.split("%%"))
    env = {**os.environ, "SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": task}
    while True:
        with open(output, options.open_mode[0]) as log:
            status = subprocess.call([script, *options.arguments], env=env, stdout=log, stderr=log)
        if status >= 0 or not options.requeue or os.environ.get("STAND_IN_NEVER_REQUEUES"):
            return abs(status)
        note(f"requeued {task}")


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--wait", action="store_true", required=True)
    parser.add_argument("--requeue", action="store_true")
    for name in ("--array", "--job-name", "--output"):
        parser.add_argument(name, required=True)
    parser.add_argument("--open-mode", choices=["append"], default="write")
    parser.add_argument("--partition")
    parser.add_argument("--gres")
    parser.add_argument("--exclusive", action="store_true")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.partition not in (None, "main"):
        note("refused")
        sys.exit("sbatch: error: invalid partition specified")
    note(" ".join(filter(None, ["submitted", options.array, options.gres, options.exclusive and "exclusive"])))
    print("Submitted batch job 7", flush=True)
    tasks = options.array.split(",")
    with tempfile.TemporaryDirectory() as spool, ThreadPoolExecutor(len(tasks)) as pool:
        script = shutil.copy(options.script, f"{spool}/slurm_script")
        return max(list(pool.map(lambda task: run_task(options, script, task), tasks)))


if __name__ == "__main__":
    sys.exit(main())
