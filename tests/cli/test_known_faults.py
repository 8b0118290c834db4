"""What `sweep explain` says of the known faults that a call meets."""

import json

import pytest
from result_files import write_lines

SHARDS = {"strategy": "WIDTH", "grid": {"y": 1, "x": 2}}
KNOWN = [
    {"where": "output_page_differs", "reason": "pages", "ticket": "T-1"},
    {"where": "layout = 'ROW_MAJOR' AND output_memory = 'WIDTH' AND op = 'neg'", "reason": "shards"},
    {"where": "op = 'abs' AND message LIKE 'Refused%'", "reason": "refused"},
    {"where": "op = 'tanh' AND stimulus = 'exhaustive'", "input_classes": ["nan"], "reason": "NaN"},
    {"where": "op = 'exp' AND stimulus = 'exhaustive'", "errors_by_input": [[4, 8, 9, 1]], "reason": "large"},
    {"where": "1", "ops": ["sin"], "reason": "sine"},
]


def call(op, *bounds, **keys):
    stimulus = {"kind": "recorded"} | ({"range": bounds} if bounds else {})
    vector = {"op": op, "shape": [32, 64], "memory": "DRAM", "stimulus": stimulus, **keys}
    return {"vector": vector, "call_sites": ["model.py:3"]}


def explain(sweep, calls, *flags):
    write_lines(sweep.folder / "calls.jsonl", calls)
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": KNOWN}))
    return sweep("explain", "--vectors", "calls.jsonl", *flags)


def answers(sweep, calls, *flags):
    return [json.loads(line) for line in explain(sweep, calls, "--json", *flags).stdout.splitlines()]


@pytest.mark.parametrize(
    "params", [{"beta": 1, "threshold": 20}, {"beta": None, "threshold": None}, {"beta": 1, "threshold": None}]
)
def test_softplus_meets_its_shipped_fault_only_below_minus_five(sweep, params):
    safe, unsafe = answers(sweep, [call("softplus", low, 9, params=params) for low in (-4.9, -20)])
    assert safe["known"] == []
    assert len(unsafe["known"]) == 1
    assert unsafe["avoid"][0]["inputs"] == [pytest.approx(-5, abs=0.1), 9]
    assert unsafe["call_sites"] == ["model.py:3"]


def test_the_words_name_the_fault_and_its_site(sweep):
    text = explain(sweep, [call("exp", -1, 5), call("exp", -1, 3)], "--known", "known.json").stdout
    assert "known     large\n            avoided with inputs above -1 and below 4\n" in text
    assert "\n1 of 2 calls meets a known fault on wormhole with TT-NN 0.81.1, at model.py:3\n" in text


def test_an_entry_is_met_by_its_ops_and_inputs(sweep):
    got = answers(sweep, [call(op, -1, 1) for op in ("tanh", "sin", "abs")], "--known", "known.json")
    assert [(one["known"], one["maybe_known"]) for one in got] == [([], []), (["sine"], []), ([], ["refused"])]


def test_the_nearest_form_meets_no_fault(sweep):
    form = {"layout": "ROW_MAJOR", "memory": SHARDS, "output_memory": "L1"}
    relu, neg = answers(sweep, [call(op, -1, 1, **form) for op in ("relu", "neg")], "--known", "known.json")
    assert relu["known"] == neg["known"] == ["pages (T-1)"]
    nearest = [one["avoid"][0]["vector"] for one in (relu, neg)]
    assert (nearest[0]["layout"], "output_memory" in nearest[0]) == ("ROW_MAJOR", False)
    assert [one["known"] for one in answers(sweep, nearest, "--known", "known.json")] == [[], []]


def test_a_target_with_no_known_issues_is_not_called_safe(sweep):
    done = explain(sweep, [call("softplus", -20, 9)], "--chip", "blackhole")
    assert "no file of known issues is for blackhole" in done.stderr
    assert "known" not in done.stdout
