"""Our own JSON Lines in and out, and the CSV, JUnit and Markdown exports."""

import csv
import io
import json
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings, strategies
from result_files import exported, load, result, vector, write_lines

HOSTILE = '=1+1 <b onload="x">&amp;]]> \x00\x1b[31m\ufffe `a` | [l](u) @all "q",\nsecond line'
MIXED = [
    result(0, pcc=0.1 + 0.2),
    result(1, "fail", message=HOSTILE, stage="download", worst={"index": [0, 3], "got": 0}),
    result(2, "crash"),
    result(3, "invalid", rule="too-many-shards", rule_kind="runtime"),
    result(4, "not_run"),
    result(5, "fail", expected="known (T-1)"),
    result(6, unstable=True),
]


def test_an_import_takes_vector_and_status_as_given(sweep):
    illegal = vector(0, "bitwise_not", dtype="bfloat16")
    load(sweep, [{"vector": illegal, "status": "pass", "theirs": 1}])
    [line] = exported(sweep)
    assert (line["status"], line["pcc"], line["rule"], line["device"]) == ("pass", None, None, "imported")
    assert illegal.items() <= line["vector"].items()


def test_an_export_round_trips(sweep):
    load(sweep, [{**line, "device": "ttnn", "chip": "n300", "platform": "card"} for line in MIXED])
    first = sweep("export").stdout
    (sweep.folder / "again.jsonl").write_text(first)
    sweep("import", "again.jsonl", "--db", "other.db")
    assert sweep("export", "--db", "other.db").stdout == first
    for line, got in zip(MIXED, exported(sweep), strict=True):
        assert all(got[key] == value for key, value in line.items() if key != "vector")


@settings(max_examples=12, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(strategies.lists(strategies.tuples(strategies.text(min_size=1), strategies.floats(-1, 1)), min_size=8))
def test_any_message_and_pcc_survive_and_break_no_format(sweep, pairs):
    load(sweep, [result(number, "fail", message=text, pcc=pcc) for number, (text, pcc) in enumerate(pairs)])
    assert [(line["message"], line["pcc"]) for line in exported(sweep)] == pairs
    rows = csv.DictReader(io.StringIO(sweep("export", "--format", "csv").stdout))
    assert [float(row["pcc"]) for row in rows] == [pcc for _, pcc in pairs]
    assert len(ElementTree.fromstring(sweep("export", "--format", "junit").stdout).findall(".//failure")) == len(pairs)
    assert len(json.loads(sweep("export", "--format", "tt-metal").stdout)["tests"]) == len(pairs)


def test_an_import_reads_a_pipe(sweep):
    text = json.dumps(result(0, "timeout"))
    subprocess.run([sweep.path, "import", "/dev/stdin"], input=text, text=True, cwd=sweep.folder, check=True)
    assert sweep.sql("SELECT status FROM facts") == [{"status": "timeout"}]


def test_an_import_reads_a_list_of_our_lines(sweep):
    (sweep.folder / "list.json").write_text(json.dumps(MIXED, indent=2))
    sweep("import", "list.json")
    assert [line["status"] for line in exported(sweep)] == [line["status"] for line in MIXED]


def test_a_vector_given_twice_counts_once_and_is_noted(sweep):
    done = load(sweep, [result(0, "fail"), result(0, "pass")])
    assert [line["status"] for line in exported(sweep)] == ["pass"]
    assert "1 with another status" in done.stderr


BAD_LINES = {
    "truncated": (json.dumps(result(1))[:-9], "malformed JSON"),
    "no status": (json.dumps({"vector": vector(1)}), "'status'"),
    "no vector": (json.dumps({"status": "pass"}), "'vector'"),
    "unknown status": (json.dumps(result(1, "passs")), "did you mean 'pass'"),
    "empty status": (json.dumps(result(1, "")), "unknown status"),
    "wrong type": (json.dumps(result(1, pcc="high")), "pcc must be a number"),
    "two devices": (json.dumps(result(1, device="model")), "separate runs"),
    "key twice": ('{"status": "pass", "status": "fail"}', "twice"),
    "deep": ("[" * 100_000, "limit of 32 levels"),
    "long": (json.dumps(result(1, message="x" * 2**20)), "limit of 1048576 bytes"),
    "many objects": ("[" + "{}," * 300_000 + "{}]", "'vector'"),
}


@pytest.mark.parametrize("case", BAD_LINES)
def test_a_bad_import_is_refused_whole_with_its_line(sweep, case):
    line, cause = BAD_LINES[case]
    (sweep.folder / "bad.jsonl").write_text(json.dumps(result(0, device="ttnn")) + "\n\n" + line + "\n")
    error = sweep("import", "bad.jsonl", status=2).stderr
    assert "bad.jsonl:3: " in error
    assert cause in error
    assert [path.name for path in sweep.folder.iterdir()] == ["bad.jsonl"]
    load(sweep, [result(9)])
    before = (sweep.folder / "sweep.db").read_bytes()
    sweep("import", "bad.jsonl", status=2)
    assert (sweep.folder / "sweep.db").read_bytes() == before


def test_an_empty_file_is_no_run(sweep):
    assert "no result" in sweep("import", write_lines(sweep.folder / "empty", []), status=2).stderr


def test_where_narrows_an_export(sweep):
    load(sweep, MIXED)
    assert [line["status"] for line in exported(sweep, "--where", "red")] == ["fail", "crash", "pass"]
    assert [line["vector"]["shape"] for line in exported(sweep, "--where", "width = 64")] == [[32, 64]]
    sweep("export", "--where", "1); DROP TABLE results; --", status=2)


def test_csv_keeps_numbers_exact_and_text_inert(sweep):
    load(sweep, MIXED)
    rows = list(csv.DictReader(io.StringIO(sweep("export", "--format", "csv").stdout)))
    assert [row["status"] for row in rows] == [line["status"] for line in MIXED]
    assert (float(rows[0]["pcc"]), rows[1]["pcc"], rows[1]["width"]) == (0.1 + 0.2, "", "64")
    assert rows[1]["message"].startswith("'=1+1 <b")
    assert rows[1]["message"].endswith('"q",\nsecond line')


def test_junit_is_well_formed_and_red_where_the_run_is(sweep):
    load(sweep, MIXED)
    root = ElementTree.fromstring(sweep("export", "--format", "junit").stdout)
    outcomes = [[child.tag for child in case] for case in root.iter("testcase")]
    assert outcomes == [[], ["failure"], ["error"], ["skipped"], ["skipped"], ["skipped"], ["failure"]]
    for node in (root, root.find("testsuite")):
        assert [node.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["7", "2", "1", "3"]
    text = next(root.iter("failure")).text
    assert '<b onload="x">&amp;]]>' in text
    assert "second line\nrerun: sweep run --vector " in text


def test_the_job_summary_gives_rates_and_changes_and_no_foreign_markup(sweep):
    load(sweep, [result(number) for number in range(7)])
    load(sweep, MIXED, "--night", "<i>")
    text = sweep("export", "--format", "markdown").stdout
    assert "40.0% (2 of 5) passed" in text
    assert "newly failing: 3" in text
    assert "&lt;b onload" in text
    assert not any(markup in text for markup in ("<b", "<i", "[l](", "@all", "\x1b"))


def test_pythons_nan_and_infinity_are_figures_without_a_value(sweep):
    message = 'NaN, "Infinity" and null \\'
    figures = [float("nan"), float("inf"), -float("inf"), None, 0.5]
    lines = [result(number, "fail", message=message, stage=None, pcc=pcc) for number, pcc in enumerate(figures)]
    load(sweep, lines)
    assert [(line["message"], line["pcc"]) for line in exported(sweep)] == [(message, None)] * 4 + [(message, 0.5)]
    assert len(sweep("generate", "--vectors", "results.jsonl").stdout.splitlines()) == len(figures)


def test_an_infinite_scalar_is_never_taken_for_none(sweep):
    line = {"op": "clamp", "shape": [32], "memory": "DRAM", "params": {"min": 0, "max": float("inf")}}
    (sweep.folder / "v.jsonl").write_text(json.dumps(line))
    assert "v.jsonl:1: max must be a finite number" in sweep("generate", "--vectors", "v.jsonl", status=2).stderr
