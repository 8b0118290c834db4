"""What the summaries say of a run's target, and of vectors without a verdict."""

import json
from xml.etree import ElementTree

import pytest
from result_files import exported, load, result, vector

TARGET = {
    "device": "ttnn",
    "platform": "simulator",
    "arch": "blackhole",
    "board": "p150",
    "grid": "13x10",
    "usable_l1_bytes": 1_400_000,
    "chip": "n150",
    "runtime": "0.81.1",
    "runtime_commit": "abc123",
    "series": "mine",
}


def summaries(sweep):
    sweep("dashboard", "--out", "site")
    site = "".join(path.read_text() for path in (sweep.folder / "site").rglob("overview*.js") if "data" in str(path))
    texts = [sweep("export", "--format", name).stdout for name in ("markdown", "junit")]
    return [sweep("report").stdout, *texts, site]


def test_the_true_target_and_the_series_are_shown_and_carried(sweep):
    load(sweep, [result(number, "fail", **TARGET) for number in range(3)])
    for text in summaries(sweep):
        assert "on Blackhole p150 (simulator), with vectors drawn for n150, series mine" in text
    assert TARGET.items() <= json.loads(sweep("report", "--json").stdout)["run"].items()
    assert "--device ttnn --chip n150 --series mine" in sweep("triage").stdout
    assert "simulator of p150" in sweep("export", "--format", "tt-metal").stdout
    load(sweep, exported(sweep), "--series", "yours")
    assert {**TARGET, "series": "yours"}.items() <= exported(sweep)[0].items()


def test_a_mock_device_is_not_taken_for_a_card(sweep):
    load(sweep, [result(0, **{**TARGET, "platform": "mock"})])
    assert "mock device: no hardware ran" in sweep("report").stdout


def load_grid(sweep, is_lost):
    """Four legal vectors and an invalid one for each of three ops and two dtypes."""
    lines = []
    for op in ("abs", "frac", "neg"):
        for dtype in ("bfloat16", "float32"):
            lines.append({"vector": vector(9, op, dtype=dtype), "status": "invalid"})
            for number in range(4):
                lost = {"status": "not_run", "not_run_cause": "simulator"} if is_lost(op, dtype, number) else {}
                lines.append({"vector": vector(number, op, dtype=dtype), "status": "pass", **lost})
    load(sweep, lines)


@pytest.mark.parametrize(
    ("is_lost", "said"),
    [
        (lambda op, dtype, number: False, []),
        (lambda op, dtype, number: dtype == "float32", ["float32: 0 of 12"]),
        (lambda op, dtype, number: op == "neg", ["neg: 0 of 8"]),
        (lambda op, dtype, number: op == "neg" and number > 0, ["neg: 2 of 8"]),
        (lambda op, dtype, number: (op, dtype) == ("neg", "float32"), ["float32 in neg: 0 of 4"]),
        (lambda op, dtype, number: dtype == "float32" or number == 0, ["float32: 0 of 12", "bfloat16: 9 of 12"]),
    ],
)
def test_what_has_no_verdict_is_named_by_op_or_dtype(sweep, is_lost, said):
    load_grid(sweep, is_lost)
    groups = json.loads(sweep("report", "--json").stdout)["unjudged"]
    assert [group["text"] for group in groups] == [f"{start} judged (a limit of the simulator)" for start in said]


def test_every_summary_says_what_has_no_verdict(sweep):
    load_grid(sweep, lambda op, dtype, number: dtype == "float32")
    report, markdown, junit, site = summaries(sweep)
    assert all("float32: 0 of 12 judged" in text for text in (report, markdown, site))
    assert junit.count("float32: 0 of 4 judged") == 3


@pytest.mark.bulk
def test_junit_drops_details_and_no_failure_to_stay_under_30_mb(sweep):
    words = "<&> " * 1500
    load(
        sweep,
        [{"vector": vector(n, op), "status": "fail", "message": words} for op in ("abs", "neg") for n in range(600)],
    )
    text = sweep("export", "--format", "junit").stdout
    assert len(text.encode()) < 30_000_000
    for suite in ElementTree.fromstring(text):
        failures = suite.findall("testcase/failure")
        assert len(failures) == 600
        assert "rerun: sweep run" in failures[0].text
        assert failures[-1].text is None
