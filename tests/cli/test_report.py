"""`sweep report`, on results whose counts are known because the test wrote them."""

import json

import pytest

RESULTS = [
    ("relu", "bfloat16", {"status": "pass"}),
    ("relu", "bfloat16", {"status": "pass", "weak": True, "warning": "errors all on one side"}),
    ("relu", "float32", {"status": "pass", "unstable": True}),
    ("relu", "float32", {"status": "crash"}),
    ("relu", "float32", {"status": "invalid", "rule": "too-many-shards", "rule_kind": "runtime"}),
    ("frac", "bfloat16", {"status": "pass", "expected": "mended since (T-2)"}),
    ("frac", "float32", {"status": "fail", "expected": "known (T-1)"}),
    ("frac", "float32", {"status": "fail"}),
    ("frac", "float32", {"status": "invalid", "rule": "odd-row-bytes", "rule_kind": "policy"}),
    ("mish", "float32", {"status": "not_run", "message": "no opcode 12\nlog"}),
    ("mish", "float32", {"status": "not_run", "message": "no opcode 57"}),
    ("mish", "float32", {"status": "not_run", "message": "gave up after 3 \x1b[2Jhangs"}),
]


@pytest.fixture(scope="module")
def stored(module_sweep):
    lines = [
        json.dumps({"vector": {"op": op, "dtype": dtype, "shape": [32 * count, 32], "memory": "DRAM"}, **result})
        for count, (op, dtype, result) in enumerate(RESULTS, 1)
    ]
    (module_sweep.folder / "results.jsonl").write_text("\n".join(lines))
    module_sweep("import", "results.jsonl", "--device", "model", "--chip", "n150")
    return module_sweep


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_every_rate_has_its_numerator_and_denominator(stored):
    text = stored("report").stdout
    assert "no hardware ran" in text.splitlines()[0]
    assert rows(text)[3:8] == [
        ["op", "passed", "rate", "fail", "crash", "invalid", "not_run"],
        ["frac", "1/3", "33.3%", "2", "0", "1", "0"],
        ["mish", "0/0", "-", "0", "0", "0", "3"],
        ["relu", "3/4", "75.0%", "0", "1", "1", "0"],
        ["total", "4/7", "57.1%", "2", "1", "2", "3"],
    ]
    assert text.splitlines()[-4].startswith("4 of 7 passed (57.1%); 3 failed; 1 unstable")


def test_reasons_are_counted_and_cannot_steer_the_terminal(stored):
    text = stored("report").stdout
    for line in ["1  too-many-shards", "2  no opcode N", "1  gave up after 3", "1  known (T-1)", "1  mended since"]:
        assert line in text
    assert "\x1b" not in text


def test_json_has_the_same_counts(stored):
    report = json.loads(stored("report", "--json").stdout)
    total = report["total"]
    assert [total[name] for name in ("passed", "judged", "failed", "red", "unstable", "weak")] == [4, 7, 3, 3, 1, 1]
    assert report["invalid"] == {"runtime": {"too-many-shards": 1}, "policy": {"odd-row-bytes": 1}}
    assert report["unexpected_passes"] == {"mended since (T-2)": 1}
    assert report["warnings"] == {"errors all on one side": 1}
    rates = {group["name"]: group["pass_rate"] for group in report["groups"]}
    assert rates == {"frac": 1 / 3, "mish": None, "relu": 0.75}
    assert rates == {row["op"]: row["pass_rate"] for row in stored.sql("SELECT * FROM pass_rates")}


def test_groups_by_any_fact_in_the_order_of_its_values(stored):
    report = json.loads(stored("report", "--json", "--by", "HEIGHT", "--where", "op = 'relu' -- a comment").stdout)
    assert [group["name"] for group in report["groups"]] == ["32", "64", "96", "128", "160"]
    assert ["none", "4/7"] in [row[:2] for row in rows(stored("report", "--by", "strategy").stdout)]


def test_a_condition_can_speak_of_the_result(stored):
    assert stored("report", "--where", "red").stdout.splitlines()[-4].startswith("1 of 3 passed")


def test_a_condition_that_holds_nowhere_gives_no_rate(stored):
    assert stored("report", "--where", "width = 7").stdout.splitlines()[-4] == "No vector has a verdict"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--by", "dtpye"], "did you mean 'dtype'"),
        (["--where", "1); DROP TABLE runs; --"], "bad condition"),
        (["--where", "json(op)"], "malformed JSON"),
        (["--where", "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n)"], "too long"),
        (["--run", "2"], "holds no run 2"),
        (["--db", "none.db"], "no database"),
    ],
)
def test_bad_input_is_named(stored, flags, cause):
    assert cause in stored("report", *flags, status=2).stderr
