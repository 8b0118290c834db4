"""Users' skip rules and expected failures."""

import json

import pytest
from stand_in_host import relu

SMOKE = ["run", "--op", "hardswish", "--suite", "smoke", "--known", "known.json", "--probes", 0]
# The fault gives 0 between 2.25 and 2.75, where hardswish is between 1.9 and 2.7.
FAULTY = [*SMOKE, "--fault", "bad-range"]


def know(sweep, **lists):
    (sweep.folder / "known.json").write_text(json.dumps(lists, indent=1))


def expect(sweep, where="1", **bounds):
    know(sweep, expected_failures=[{"where": where, "reason": "a hole", "ticket": "T-1", **bounds}])


def test_a_skipped_vector_is_invalid_with_the_reason_and_ticket(sweep):
    know(sweep, skip=[{"where": "strategy = 'BLOCK'", "reason": "it's <slow>", "ticket": 12}])
    sweep(*SMOKE)
    assert sweep.sql("SELECT DISTINCT status, rule, rule_kind, message FROM facts WHERE strategy = 'BLOCK'") == [
        {"status": "invalid", "rule": "user-skip", "rule_kind": "policy", "message": "it's <slow> (12)"}
    ]
    assert sweep.sql("SELECT DISTINCT status FROM facts WHERE strategy IS NOT 'BLOCK'") == [{"status": "pass"}]


def test_an_expected_failure_counts_in_the_rate_and_does_not_turn_the_run_red(sweep):
    expect(sweep)
    sweep(*FAULTY)
    assert sweep.sql("SELECT DISTINCT status, red, expected FROM facts") == [
        {"status": "fail", "red": 0, "expected": "a hole (T-1)"}
    ]
    assert sweep.sql("SELECT passed FROM pass_rates") == [{"passed": 0}]


def test_a_failure_outside_the_condition_stays_red(sweep):
    expect(sweep, "strategy = 'BLOCK'")
    sweep(*FAULTY, status=1)
    assert sweep.sql("SELECT DISTINCT red = (strategy IS NOT 'BLOCK') AS right FROM facts") == [{"right": 1}]


def test_an_unexpected_pass_is_reported(sweep):
    expect(sweep)
    assert "a hole (T-1)" in sweep(*SMOKE).stdout
    assert json.loads(sweep("report", "--json").stdout)["unexpected_passes"]


@pytest.mark.parametrize(
    ("bound", "status"),
    [
        ({"max_abs_error": 3}, 0),
        ({"max_abs_error": 1}, 1),
        ({"max_ulp_error": 2}, 1),
        ({"max_wrong": 1}, 1),
        ({"status": "fail", "stage": "op"}, 0),
        ({"status": "crash"}, 1),
        ({"stage": "download"}, 1),
        ({"ops": ["Hardswish"], "input_classes": ["normal"], "input_intervals": [[2.2, 2.8]]}, 0),
        ({"ops": ["frac"]}, 1),
        ({"damage": ["misplaced"]}, 1),
        ({"input_classes": ["nan"]}, 1),
        ({"input_intervals": [[2.2, 2.5]]}, 1),
    ],
)
def test_an_entry_excuses_only_what_it_bounds(sweep, bound, status):
    expect(sweep, **bound)
    sweep(*FAULTY, status=status)


@pytest.mark.parametrize("bound", [{"max_abs_error": 3}, {"input_intervals": [[-1e9, 1e9]]}])
def test_a_known_inaccuracy_does_not_hide_a_write_out_of_bounds(sweep, bound):
    expect(sweep, **bound)
    sweep(*SMOKE, "--fault", "overrun", status=1)


def write_known(sweep, fault):
    know(sweep)
    sweep(*SMOKE, "--fault", fault, status=1)
    sweep("triage", "--write-known", "known.json")
    return json.loads((sweep.folder / "known.json").read_text())["expected_failures"]


def test_an_entry_written_for_the_call_with_no_keyword_excuses_no_other_variant(sweep):
    gelu = ["run", "--op", "gelu", "--suite", "accuracy", "--dtype", "bfloat16", "--fault", "bad-range"]
    sweep(*gelu, "--where", "params = '{}'", status=1)
    sweep("triage", "--write-known", "known.json")
    sweep(*gelu, "--known", "known.json", status=1)
    assert sweep.sql("SELECT params FROM facts WHERE expected IS NOT NULL") == [{"params": "{}"}]


def test_an_entry_written_for_an_interval_excuses_no_write_out_of_bounds(sweep):
    [entry] = write_known(sweep, "bad-range")
    [(low, high)] = entry["input_intervals"]
    assert (low, high) == pytest.approx((2.25, 2.75), abs=0.04)
    assert (entry["ops"], entry["input_classes"]) == (["hardswish"], ["normal"])
    assert 2.5 < entry["max_abs_error"] < 4.1
    sweep(*FAULTY)
    sweep(*SMOKE, "--fault", "overrun", status=1)
    damaged = "run = 3 AND damage ->> 'pattern' = 'out-of-bounds'"
    assert sweep.sql(f"SELECT DISTINCT red FROM facts WHERE {damaged}") == [{"red": 1}]


@pytest.mark.parametrize("fault", ["overrun", "wrong-op"])
def test_a_written_entry_excuses_its_own_run_and_not_another_fault(sweep, fault):
    assert write_known(sweep, fault)
    sweep(*SMOKE, "--fault", fault)
    sweep(*FAULTY, status=1)


def test_among_many_entries_the_first_that_holds_is_named(sweep):
    skips = [{"where": f"width = {width} AND rank > {width % 2 * 9}", "reason": f"w{width}"} for width in range(1000)]
    know(sweep, skip=[*skips, {"where": "1", "reason": "rest"}])
    sweep(*SMOKE, status=None)
    rows = sweep.sql("SELECT width, message FROM facts")
    assert rows
    for row in rows:
        assert row["message"] == (f"w{row['width']}" if row["width"] in range(0, 1000, 2) else "rest")


def test_a_file_saved_on_windows_reads_the_same(sweep):
    expect(sweep)
    path = sweep.folder / "known.json"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
    sweep(*FAULTY)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"skip": [\n{"where": "1", "reason": }]}', "known.json:3"),
        ('{"skips": []}', "skips"),
        ('{"skip": [{"where": "1"}]}', "reason"),
        ('{"skip": [{"where": "1", "reason": "r"},\n{"where": "colour = 1", "reason": "r"}]}', "known.json:2"),
        ('{"skip": [{"where": "status = \'fail\'", "reason": "r"}]}', "status"),
        ('{"skip": [{"where": "1; DROP TABLE runs", "reason": "r"}]}', "known.json"),
        ('{"expected_failures": [{"where": "1", "reason": "r", "max_abs_error": -1}]}', "negative"),
        ('{"expected_failures": [{"where": "1", "reason": "r", "input_intervals": [[2, 1]]}]}', "[low, high]"),
        ('{"target": {"arch": "wormhol"}}', "did you mean 'wormhole'"),
        ('{"target": {"runtime": "newest"}}', "must be a release"),
        ('{"target": {"chip": "n150"}}', "chip"),
        ('{"expected_failures": [{"where": "1", "reason": "r", "flaky": "yes"}]}', "flaky"),
        (" " * (2**20 + 1) + "{}", "known.json"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_before_anything_runs(sweep, text, cause):
    (sweep.folder / "known.json").write_text(text)
    assert cause in sweep(*SMOKE, status=2).stderr
    assert not (sweep.folder / "sweep.db").exists()


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("op = 'hardswsh'", "did you mean 'hardswish'"),
        ("op IN ('frac', 'Hardswish')", "must be written 'hardswish'"),
        ("DTYPE = 'fp32'", "names no real dtype"),
        ("op = 'frac' AND dtype LIKE 'bfloat%'", None),
    ],
)
def test_a_name_that_matches_nothing_gets_a_note(sweep, where, said):
    know(sweep, skip=[{"where": where, "reason": "slow"}])
    sweep(*SMOKE)
    notes = sweep.sql("SELECT note FROM notes WHERE note LIKE 'known.json%'")
    assert [said in row["note"] for row in notes] == ([True] if said else [])


ONE = [*FAULTY, "--where", "strategy = 'HEIGHT'"]
ANY = {"where": "1", "reason": "a hole"}


@pytest.mark.parametrize(
    ("target", "flags", "status"),
    [
        ({"arch": "Wormhole", "runtime": "0.80.0"}, ["--runtime", "0.80.0"], 0),
        ({"runtime": "0.80"}, ["--runtime", "0.80.2"], 0),
        ({"runtime": "0.80.1"}, ["--runtime", "0.80.12"], 1),
        ({"runtime": "0.81.1"}, ["--runtime", "0.82.0"], 1),
        ({"runtime": "0.79.0"}, ["--runtime", "0.1.dev1"], 1),
        ({"arch": "blackhole"}, [], 1),
    ],
)
def test_a_file_applies_only_to_its_target(sweep, target, flags, status):
    know(sweep, target=target, expected_failures=[ANY])
    assert ("none of its entries applies" in sweep(*ONE, *flags, status=status).stdout) == bool(status)


def test_a_source_build_counts_as_the_newest_release(sweep):
    sweep(*ONE[:5], *ONE[7:], status=1)
    know(sweep, target=sweep.sql("SELECT runtime FROM runs")[0], expected_failures=[ANY])
    sweep(*ONE, "--runtime", "0.1.dev1")


def test_a_file_for_another_target_skips_nothing_and_takes_no_entry(sweep):
    know(sweep, target={"arch": "blackhole"}, skip=[ANY])
    before = (sweep.folder / "known.json").read_text()
    sweep(*ONE, status=1)
    assert "it is for blackhole" in sweep("triage", "--write-known", "known.json", status=2).stderr
    assert (sweep.folder / "known.json").read_text() == before


@pytest.mark.parametrize("name", ["ttnn-0.59-wormhole", "ttnn-0.81.1-wormhole"])
def test_a_shipped_file_is_for_one_release(sweep, name):
    assert "none of its entries applies" in sweep(*SMOKE[:5], "--known", name, "--runtime", "0.80.0").stdout


def test_a_written_entry_excuses_no_other_message(host, sweep):
    def run(words, *flags, status):
        host.run(*flags, faults=[{"act": "throw", "op": "relu", "width": 64, "words": words}], status=status)

    host.choose([relu(64)])
    run("page 3 of [1, 2] is not aligned", status=1)
    sweep("triage", "--write-known", "known.json")
    run("page 70 of [4, 5, 6] is not aligned", "--known", "known.json", status=0)
    run("no such kernel", "--known", "known.json", status=1)
    assert "another message" in host.results()[0]["warning"]


@pytest.mark.parametrize(("entries", "status"), [([ANY], 1), ([{**ANY, "flaky": True}], 0)])
@pytest.mark.parametrize("in_parts", [False, True])
def test_only_a_flaky_entry_excuses_a_vector_that_passed_last_time(sweep, entries, status, in_parts):
    know(sweep, expected_failures=entries)
    sweep(*SMOKE)
    sweep("run", "--op", "frac", "--suite", "smoke")
    if in_parts:
        sweep(*ONE, "--db", "part.db")
        sweep("merge", "part.db")
    else:
        sweep(*ONE, status=status)
    assert sweep.sql("SELECT DISTINCT red FROM facts WHERE run = 3") == [{"red": status}]
    sweep("diff", status=status)
    assert ("<failure" in sweep("export", "--format", "junit").stdout) == bool(status)
    assert ("it passed in run 1" in sweep("report").stdout) == bool(status)
    sweep(*ONE)


def test_a_flaky_entry_does_not_speak_for_another_with_its_reason(sweep):
    know(sweep, expected_failures=[ANY, {**ANY, "where": "strategy = 'BLOCK'", "flaky": True}])
    sweep(*SMOKE)
    sweep(*FAULTY, status=1)
    assert sweep.sql("SELECT DISTINCT red = (strategy IS NOT 'BLOCK') AS ok FROM facts WHERE run = 2") == [{"ok": 1}]
