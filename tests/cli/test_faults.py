"""Each planted fault shows as it should, and blames only the vectors that meet its trigger."""

import json

import pytest
from findings import LAID_OUT


def plant(sweep, fault, op, *flags, status=1):
    return sweep("run", "--op", op, "--sharded", "--fault", fault, "--probes", 0, *flags, status=status)


def ids(sweep, condition):
    rows = sweep.sql(f"SELECT id FROM facts WHERE status NOT IN ('invalid', 'not_run') AND ({condition})")
    return {row["id"] for row in rows}


def outcomes(sweep):
    return {(row["status"], row["stage"]) for row in sweep.sql("SELECT status, stage FROM facts WHERE red")}


def red_messages(sweep):
    return [row["message"] for row in sweep.sql("SELECT message FROM facts WHERE red")]


# The fault, an op, the vectors that it may touch, the least share of them that must fail, how, and words that most
# messages hold.
TRIGGERED = [
    ("readback-order", "frac", "shards_across > 1 AND pages_down > 1", 1, "download", "wrong places"),
    ("ignore-output-sharding", "heaviside", "output_moved AND output_same_grid", 0.9, "op", "wrong"),
    ("drop-tail", "hardswish", "uneven", 1, "op", "wrong"),
    ("overrun", "hardswish", "shard_pages % 2 = 1", 1, "op", "guard tensor after the output on core"),
    ("overwrite-input", "hardswish", "sharded", 0.9, "op", "the op changed its input"),
    ("pad-exponent", "hardswish", "dtype = 'bfloat8_b' AND width % 16 != 0", 1, "op", "wrong"),
    ("nan-blind", "isnan", "dtype IN ('bfloat16', 'float32')", 1, "op", "inputs of class nan"),
    ("bad-range", "hardswish", "1", 0.9, "op", "input"),
    ("int-as-float", "bitwise_not", "dtype = 'int32'", 1, "op", "wrong"),
    ("ignore-scalar", "softshrink", "NOT default_params", 0.9, "op", "wrong"),
    ("wrong-op", "hardswish", "1", 1, "op", "input"),
]


@pytest.mark.bulk
@pytest.mark.parametrize(("fault", "op", "trigger", "share", "stage", "words"), TRIGGERED)
def test_a_wrong_output_fails_where_the_fault_is_met(sweep, fault, op, trigger, share, stage, words):
    # The facts describe the input's shards, so an output of its own is left to the fault that is about one.
    where = LAID_OUT if "output" in trigger else f"{LAID_OUT} AND NOT output_differs"
    plant(sweep, fault, op, "--partition", "1/4", "--where", where)
    red, met = ids(sweep, "red"), ids(sweep, trigger)
    assert red <= met
    assert len(red) >= share * len(met) > 0
    assert outcomes(sweep) == {("fail", stage)}
    assert sum(words in message for message in red_messages(sweep)) > len(red) / 2


def test_pcc_lets_a_wrong_op_through_on_uniform_inputs(sweep):
    vector = {"op": "hardswish", "shape": [256, 256], "memory": "DRAM", "stimulus": "uniform"}
    (sweep.folder / "one.jsonl").write_text(json.dumps(vector))
    command = ["run", "--vectors", "one.jsonl", "--fault", "wrong-op"]
    sweep(*command, status=1)
    sweep(*command, "--verdict", "pcc")
    assert sweep.sql("SELECT status, pcc_pass FROM facts ORDER BY run") == [
        {"status": "fail", "pcc_pass": 1},
        {"status": "pass", "pcc_pass": 1},
    ]


def test_a_refusal_of_a_legal_vector_is_an_error(sweep):
    plant(sweep, "refuse-legal", "frac", "--partition", "1/3")
    assert ids(sweep, "red") == ids(sweep, "strategy = 'BLOCK' AND orientation = 'COL_MAJOR'")
    assert outcomes(sweep) == {("error", "op")}


def test_a_crash_has_its_signal_stage_and_log(sweep):
    plant(sweep, "crash", "heaviside")
    assert ids(sweep, "red") == ids(sweep, "layout = 'ROW_MAJOR' AND width <= 64")
    assert outcomes(sweep) == {("crash", "upload")}
    assert all("SIGSEGV" in message and "writing rows of" in message for message in red_messages(sweep))


@pytest.mark.bulk
def test_repeated_hangs_do_not_eat_the_night(sweep):
    plant(sweep, "hang", "frac", "--timeout", 0.7, "--where", "tiles <= 64 AND NOT output_differs")
    assert outcomes(sweep) == {("timeout", "download")}
    assert ids(sweep, "red") == ids(sweep, "uneven")
    held = sweep.sql("SELECT uneven, message FROM facts WHERE status = 'not_run'")
    assert len(held) > len(ids(sweep, "red"))
    assert all(row["uneven"] and row["message"] for row in held)


@pytest.mark.bulk
@pytest.mark.parametrize(
    ("fault", "first_status"), [("stale-program", "fail"), ("late-crash", "crash"), ("leak", "out_of_memory")]
)
def test_a_victim_of_earlier_vectors_is_unstable_and_not_blamed(sweep, fault, first_status):
    plant(sweep, fault, "frac", "--partition", "1/3", "--jobs", 1)
    red = sweep.sql("SELECT status, unstable, first_attempt FROM facts WHERE red")
    assert {(row["status"], row["unstable"], json.loads(row["first_attempt"])["status"]) for row in red} == {
        ("pass", 1, first_status)
    }


def test_truncation_gives_a_warning_and_a_green_run(sweep):
    assert "one side" in plant(sweep, "truncate-store", "hardswish", "--partition", "1/8", status=0).stdout
    warned = ids(sweep, "warning LIKE '%toward zero%'")
    assert warned
    assert warned <= ids(sweep, "dtype = 'bfloat16'")


def test_a_sick_device_is_reset_and_the_run_is_green(sweep):
    done = plant(sweep, "sick-device", "frac", "--partition", "1/8", "--reset-command", "touch was-reset", status=0)
    assert "withdrawn" in done.stdout
    assert (sweep.folder / "was-reset").exists()
    assert sweep.sql("SELECT DISTINCT status FROM facts WHERE status != 'invalid'") == [{"status": "pass"}]


def audited(sweep, *flags, status):
    rules = json.loads(sweep("audit", "--op", "heaviside", "--json", *flags, status=status).stdout)["rules"]
    return {rule["rule"]: rule["verdict"] for rule in rules}


def test_audit_names_the_rules_that_a_device_does_not_enforce(sweep):
    assert audited(sweep, status=0)["too-many-shards"] == "enforced"
    verdicts = audited(sweep, "--fault", "accept-illegal", status=1)
    assert {rule for rule in verdicts if verdicts[rule] == "not_enforced"} == {"too-many-shards", "block-axis"}


def test_audit_tells_a_needed_skip_from_a_needless_one(sweep):
    skips = [{"where": "uneven", "reason": "tails"}, {"where": "rank = 2 AND NOT output_differs", "reason": "flat"}]
    (sweep.folder / "known.json").write_text(json.dumps({"skip": skips}))
    verdicts = audited(sweep, "--known", "known.json", "--fault", "drop-tail", status=0)
    assert (verdicts["user-skip: tails"], verdicts["user-skip: flat"]) == ("needed", "not_needed")
