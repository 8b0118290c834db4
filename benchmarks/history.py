#!/usr/bin/env python3
"""Times report, diff and dashboard on a long history, and on one ten times as long.

Two nights really run on the model, one of them with a planted fault. The others are copies made in SQL: every tenth
is the red one, and so is the last, so that diff and the dashboard have a regression to explain.
"""

import argparse
import contextlib
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SMALL_ELEMENTS = 200_000
COMMANDS = [["report"], ["diff"], ["dashboard", "--out", "site"]]


def run_two_nights(program: Path, results: int) -> None:
    lines: list[str] = []
    seed = 0
    while len(lines) < results:
        command = [str(program), "generate", "--all", "--seed", str(seed), "--where", f"elements < {SMALL_ELEMENTS}"]
        lines += subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        seed += 1
    Path("vectors.jsonl").write_text("\n".join(lines[index * len(lines) // results] for index in range(results)))
    for flags, status in ([], 0), (["--fault", "readback-order"], 1):
        command = [str(program), "run", "--device", "model", "--vectors", "vectors.jsonl", *flags]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode != status:
            raise SystemExit(f"{' '.join(command)} did not exit with {status}")


def grow_to(nights: int) -> int:
    """Returns the number of results."""
    with contextlib.closing(sqlite3.connect("sweep.db")) as database:

        def columns_after(table: str, skipped: int) -> str:
            return ", ".join(row[1] for row in database.execute(f"PRAGMA table_info({table})").fetchall()[skipped:])

        copy_run = f"INSERT INTO runs SELECT ?1, ?1, {columns_after('runs', 2)} FROM runs WHERE run = ?2"
        copy_results = f"INSERT INTO results SELECT ?1, {columns_after('results', 1)} FROM results WHERE run = ?2"
        for night in range(database.execute("SELECT max(run) FROM runs").fetchone()[0] + 1, nights + 1):
            with database:
                for statement in (copy_run, copy_results):
                    database.execute(statement, (night, 2 if (nights - night) % 10 == 0 else 1))
        return int(database.execute("SELECT count(*) FROM results").fetchone()[0])


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != (1 if command[1] == "diff" else 0):
        raise SystemExit(f"{' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def report(program: Path, nights: int) -> None:
    results = grow_to(nights)
    diff = subprocess.run([program, "diff", "--json"], capture_output=True, check=False).stdout
    print(f"{nights} nights, {results:,} results, {json.loads(diff)['new_unexpected_failures']:,} new failures")
    print(f"  database    {Path('sweep.db').stat().st_size / results:.0f} bytes a result")
    for words in COMMANDS:
        wall, cpu, megabytes = min(measure([str(program), *words]) for _ in range(3))
        print(f"  {words[0]:<11} {wall:.2f} s, {cpu:.2f} s of CPU, {megabytes:.0f} MB")
    print(f"  first page  {first_page_bytes(Path('site')) / 1e6:.2f} MB", flush=True)


def first_page_bytes(site: Path) -> int:
    page = (site / "index.html").read_text()
    loaded = [path for path in site.rglob("*") if path.is_file() and f'"{path.relative_to(site)}' in page]
    return len(page.encode()) + sum(path.stat().st_size for path in loaded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/sweep")
    parser.add_argument("--results", type=int, default=20_000, help="in a night")
    parser.add_argument("--nights", type=int, nargs="+", default=[100, 1000], help="1,000 take about 2 GB in TMPDIR")
    options = parser.parse_args()
    program = options.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # Apart, because the peak memory that Linux reports for a child is at least its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(run_two_nights, program, options.results).result()
        for nights in sorted(options.nights):
            report(program, nights)


if __name__ == "__main__":
    main()
