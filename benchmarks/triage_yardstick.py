#!/usr/bin/env python3
"""Scores the findings of any `sweep` against the labelled causes of the real runs in yardstick/.

With no arguments, each run is imported and sorted with no device. A database is scored as it is, with its probes.
"""

import argparse
import collections
import contextlib
import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("SWEEP_PROGRAM", HERE.parent / "build" / "sweep")).resolve()
LABELS = json.loads((HERE / "yardstick" / "causes.json").read_text())
KEPT_FIELDS = (
    *("vector", "device", "platform", "arch", "board", "chip", "runtime", "status", "stage", "blame", "message"),
    *("damage", "wrong", "lost", "max_ulp_error", "worst", "unstable", "first_attempt"),
)
HAS_VERDICT = "status NOT IN ('invalid', 'not_run')"
JUDGED = f"run = 1 AND {HAS_VERDICT}"
FAILED = f"{JUDGED} AND status != 'pass'"
# A confirmed condition with less precision is wrong. A cause is split, or a finding merged, if no part has this share.
LEAST_SHARE = 0.95


def sweep(database: Path, *words: str | Path) -> str:
    done = subprocess.run([PROGRAM, *words, "--db", database], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(f"error: `sweep {words[0]}` exited with {done.returncode}\n{done.stderr[-2000:]}")
    return done.stdout


def results_of(database: Path) -> list[dict[str, Any]]:
    lines = sweep(database, "export", "--run", "1", "--format", "jsonl", "--where", HAS_VERDICT).splitlines()
    return [{key: value for key, value in json.loads(line).items() if key in KEPT_FIELDS} for line in lines]


def as_lines(results: list[dict[str, Any]]) -> str:
    return "".join(json.dumps(result, separators=(",", ":")) + "\n" for result in results)


class Run:
    def __init__(self, source: Path, folder: Path) -> None:
        self.name, self.database = source.name, folder / f"{source.name}.db"
        if source.suffix == ".xz":
            self.load(lzma.decompress(source.read_bytes()).decode())
        else:
            shutil.copy(source, self.database)
        [(self.runtime,)] = self.rows("SELECT runtime FROM runs WHERE run = 1")
        self.cause_of = dict(self.rows(f"SELECT id, {LABELS['otherwise']} FROM facts WHERE {FAILED}"))
        for cause in reversed(LABELS[self.runtime]):
            self.cause_of.update(dict.fromkeys(self.ids(f"{FAILED} AND ({cause['failures']})"), cause["name"]))

    def load(self, lines: str) -> None:
        file = self.database.with_suffix(".jsonl")
        file.write_text(lines)
        sweep(self.database, "import", file)

    def rows(self, query: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.database)) as connection:
            return connection.execute(query).fetchall()

    def ids(self, where: str) -> set[str]:
        return {one for (one,) in self.rows(f"SELECT id FROM facts WHERE {where}")}

    def findings(self) -> list[dict[str, Any]]:
        """Each with its members, which every release lists in a diff against a run in which all passed."""
        found = json.loads(sweep(self.database, "triage", "--run", "1", "--json"))["findings"]
        confirmed = {one["condition"] for one in found if one["confirmed"]}
        self.load(as_lines([{"vector": result["vector"], "status": "pass"} for result in results_of(self.database)]))
        groups = json.loads(sweep(self.database, "diff", "--base", "2", "--run", "1", "--json"))["findings"]
        return [{**group, "confirmed": group["condition"] in confirmed} for group in groups if group["condition"]]


def fit(condition: str, cause: str, runs: list[Run]) -> tuple[int, int, int]:
    """The cause's failures that meet the condition, the passes that do, and all of the cause's failures."""
    hits = passes = failures = 0
    for run in runs:
        own = {one for one, name in run.cause_of.items() if name == cause}
        hits += len(own & run.ids(f"{JUDGED} AND ({condition})"))
        passes += len(run.ids(f"{JUDGED} AND status = 'pass' AND ({condition})"))
        failures += len(own)
    return hits, passes, failures


def parts_of(counts: collections.Counter[Any]) -> int:
    """How many it takes to hold nearly all."""
    held = 0
    for parts, (_, count) in enumerate(counts.most_common(), 1):
        if (held := held + count) >= LEAST_SHARE * counts.total():
            return parts
    return 0


def score(run: Run, others: list[Run]) -> None:
    findings = run.findings()
    by_cause: dict[str, collections.Counter[int]] = collections.defaultdict(collections.Counter)
    for number, finding in enumerate(findings):
        finding["causes"] = collections.Counter(run.cause_of[one] for one in finding["ids"])
        finding["cause"] = finding["causes"].most_common(1)[0][0]
        finding["fit"] = fit(finding["condition"], finding["cause"], others or [run])
        for cause, count in finding["causes"].items():
            by_cause[cause][number] = count
    confirmed = [finding["fit"] for finding in findings if finding["confirmed"]]
    figures = {
        "failures": len(run.cause_of),
        "findings": len(findings),
        "causes": len(set(run.cause_of.values())),
        "found": len({finding["cause"] for finding in findings}),
        "split": sum(parts_of(counts) > 1 for counts in by_cause.values()),
        "merged": sum(parts_of(finding["causes"]) > 1 for finding in findings),
        "left over": len(run.cause_of) - sum(len(finding["ids"]) for finding in findings),
        "confirmed": len(confirmed),
        "wrongly": sum(hits < LEAST_SHARE * (hits + passes) for hits, passes, _ in confirmed),
    }
    print(f"{run.name}: " + ", ".join(f"{count} {name}" for name, count in figures.items()))
    for cause in (label["name"] for label in LABELS[run.runtime]):
        for finding in (findings[number] for number in by_cause[cause]):
            hits, passes, failures = finding["fit"]
            share = f"{finding['causes'][cause]} of its {len(finding['ids'])}"
            standing = "confirmed" if finding["confirmed"] else "not confirmed"
            measures = f", precision {hits}/{hits + passes}, recall {hits}/{failures}" * (finding["cause"] == cause)
            print(f"  {cause}: {share}, {standing}{measures}: {finding['condition']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="*", help="databases, or files of yardstick/; by default all of those")
    parser.add_argument("--keep", metavar="NAME", help="add the first run of one database to yardstick/ instead")
    options = parser.parse_args()
    if options.keep:
        [database] = options.runs
        packed = lzma.compress(as_lines(results_of(database)).encode())
        (HERE / "yardstick" / f"{options.keep}.jsonl.xz").write_bytes(packed)
        return
    with tempfile.TemporaryDirectory() as folder:
        runs = [Run(source, Path(folder)) for source in options.runs or sorted((HERE / "yardstick").glob("*.xz"))]
        for run in runs:
            # A condition is held to runs that it was not fitted to, if there are any.
            score(run, [other for other in runs if other is not run and other.runtime == run.runtime])


if __name__ == "__main__":
    main()
