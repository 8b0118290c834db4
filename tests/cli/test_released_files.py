"""The suites, ops files and known-issues files of each release still open whole. test_database_format.py has its
databases. The files in tests/data/releases use each key that the release knew, and must never be edited."""

import hashlib
import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "data/releases"


# The count and the SHA-256 of the sorted lines, from `sweep generate` of the second release.
@pytest.mark.parametrize(
    ("suite", "count", "digest"),
    [
        ("1/nightly_suite.json", 1542, "922632d6607820ca"),
        ("1/own_suite.json", 13, "0848857f21989010"),
        ("2/nightly_suite.json", 1542, "922632d6607820ca"),
        ("2/own_suite.json", 9, "06384114f23fd727"),
    ],
)
def test_a_suite_gives_the_same_vectors(sweep, suite, count, digest):
    def generate(name):
        return sweep("generate", "--op", "hardtanh", "--suite", name).stdout.splitlines(keepends=True)

    # The built-in quick suite grows with each new form, so a file that includes it is held only to its own groups.
    built_in = generate("quick") if json.loads((FOLDER / suite).read_text()).get("includes") == "quick" else []
    lines = sorted(set(generate(FOLDER / suite)) - set(built_in))
    assert (len(lines), hashlib.sha256("".join(lines).encode()).hexdigest()[:16]) == (count, digest)


@pytest.mark.parametrize("release", ["1", "2"])
def test_a_file_of_known_issues_still_skips_and_excuses(sweep, release):
    known = ["--known", FOLDER / release / "known.json"]
    sweep("run", "--op", "hardswish", "--suite", "smoke", "--fault", "bad-range", *known)
    assert sweep.sql("SELECT DISTINCT strategy IS 'WIDTH' AS skipped, status, expected FROM facts ORDER BY 1") == [
        {"skipped": 0, "status": "fail", "expected": "a hole (OPS-7)"},
        {"skipped": 1, "status": "invalid", "expected": None},
    ]


def test_a_file_of_ops_keeps_its_dtypes_params_and_inputs(sweep):
    def generate(op):
        done = sweep("generate", "--ops", FOLDER / "2/ops.json", "--op", op, "--legal")
        return [json.loads(line) for line in done.stdout.splitlines()]

    gates = generate("my.gate")
    assert {vector["dtype"] for vector in gates} == {"bfloat16", "float32"}
    assert {vector["params"]["alpha"] for vector in gates} == {0.5, 4.0}
    assert {vector["dtype"] for vector in generate("halve")} == {"float32"}
