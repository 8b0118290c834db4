"""A finding's title, its one stored form, and the limits on the calls that are made for it."""

import json
import re
import signal

import pytest
from findings import LAID_OUT, plant, triage
from result_files import exported, load
from stand_in_host import SHARDED, relu
from watching import background, until

FEW = ("--suite", "quick", "--where", LAID_OUT)
WRONG_SHARDS = {"act": "wrong", "op": "relu", "sharded": True}


def test_an_inaccurate_op_is_one_measured_finding_with_its_inputs_and_takes_no_probe(sweep):
    sweep("run", "--op", "hardswish", "--suite", "accuracy", "--fault", "bad-range", status=1)
    sorted_ = triage(sweep)
    [finding] = sorted_["findings"]
    assert finding["title"] == "hardswish returns 0 for bfloat16 inputs from 2.25 to 2.75 (also in float32)"
    assert (finding["measured"], finding["tentative"], sorted_["probes"]) == (True, False, 0)


@pytest.mark.bulk
def test_every_reader_gives_the_stored_title(sweep):
    for _ in range(2):
        plant(sweep, "refuse-legal", ops=("frac", "relu"), flags=FEW)
    [finding] = triage(sweep)["findings"]
    assert finding["title"].startswith("Errors") and "COL_MAJOR" in finding["title"] and "(2 ops)" in finding["title"]
    [members] = sweep.sql("SELECT count(*) AS n FROM finding_members WHERE run = 2 AND finding = ?", finding["id"])
    assert members["n"] == finding["count"]
    sweep.sql("UPDATE findings SET title = 'Stored once'")
    sweep("dashboard", "--out", "site")
    site = "".join(path.read_text() for path in (sweep.folder / "site").rglob("*.js"))
    readers = (["triage"], ["ticket", "--no-device"], ["compare", 1, 2], ["export", "--format", "markdown"])
    assert all("Stored once" in text for text in [site, *(sweep(*words).stdout for words in readers)])


@pytest.mark.bulk
def test_a_run_s_own_vectors_confirm_nothing(sweep):
    plant(sweep, "refuse-legal", flags=("--probes", 0))
    [finding] = triage(sweep)["findings"]
    assert finding["count"] > 100 and not finding["confirmed"]
    assert triage(sweep, "--probe")["findings"][0]["confirmed"]


def test_an_import_gets_its_findings_in_memory(sweep):
    plant(sweep, "refuse-legal", flags=(*FEW, "--probes", 0))
    load(sweep, exported(sweep), "--db", "other.db")
    before = (sweep.folder / "other.db").read_bytes()
    [own], [imported] = (triage(sweep, "--db", db)["findings"] for db in ("sweep.db", "other.db"))
    assert [imported[key] for key in ("title", "condition", "id")] == [own[key] for key in ("title", "condition", "id")]
    assert (sweep.folder / "other.db").read_bytes() == before


def test_a_title_is_one_short_line_whatever_the_message(sweep):
    message = "é" * 90 + " \x1b[2J " + "word " * 60 + "\nsecond line"
    load(sweep, [{"vector": relu(32 * number), "status": "error", "message": message} for number in range(1, 20)])
    [finding] = triage(sweep)["findings"]
    assert re.fullmatch(r"relu throws[^\x00-\x1f]*", finding["title"]) and len(finding["title"]) <= 120


def test_no_command_sends_what_the_run_skipped(host, sweep):
    skips = {"skip": [{"where": "width != 64 AND op = 'relu'", "reason": "too dear"}]}
    (sweep.folder / "known.json").write_text(json.dumps(skips))
    host.choose([relu(64, memory=SHARDED)])
    host.run("--known", "known.json", faults=[WRONG_SHARDS], status=1)
    (sweep.folder / "known.json").unlink()
    [failure] = host.results()
    for words in (["ticket", "--no-watcher"], ["shrink", failure["id"]], ["triage", "--probe"]):
        sweep(*words, "--calls", 12, env=host.environment(WRONG_SHARDS))
    # The twin that many vectors share is 32 wide.
    assert {call.split()[2] for call in host.record("calls") if call.startswith("relu")} == {"32", "64"}


def test_a_ticket_says_whether_its_script_showed_the_fault(host, sweep):
    host.choose([relu(64, memory=SHARDED)])
    host.run(faults=[WRONG_SHARDS], status=1)
    ticket = ("ticket", "--no-watcher", "--calls", 1)
    assert "and showed the fault" in sweep(*ticket, env=host.environment(WRONG_SHARDS)).stdout
    assert "did not show the fault" in sweep(*ticket, env=host.environment()).stdout
    assert "has not been run" in sweep("ticket", "--no-device").stdout


def test_an_interrupted_search_keeps_the_run_and_its_probes(host, sweep):
    host.choose([relu(64, memory=SHARDED)])
    stall = {"act": "hang", "op": "relu", "from_nth": 16}
    with background(sweep, *host.command("--probes", 150), env=host.environment(WRONG_SHARDS, stall)) as process:
        until(lambda: sum(call.startswith("relu") for call in host.record("calls")) >= 16, "a probe to hang")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    assert sweep.sql("SELECT state FROM runs") == [{"state": "finished"}]
    assert triage(sweep)["probes"] > 0


@pytest.mark.parametrize(("blame", "names_shards"), [("placement", True), ("op", False)])
def test_shards_are_not_the_cause_where_the_plain_tensor_fails_too(sweep, blame, names_shards):
    def on_cores(rows, cores):
        memory = {"strategy": "HEIGHT", "grid": {"y": 1, "x": cores}}
        line = {"vector": {"op": "relu", "shape": [32 * 840 * rows, 32], "memory": memory}, "status": "pass"}
        return line if cores % 2 else {**line, "status": "fail", "stage": "op", "blame": blame}

    load(sweep, [on_cores(rows, cores) for rows in range(1, 5) for cores in range(1, 9)])
    conditions = [finding["condition"] for finding in triage(sweep)["findings"]]
    assert conditions
    assert all(("% 2 = 0" in condition) == names_shards for condition in conditions)


def test_ops_that_run_as_binary_ones_share_one_finding(sweep):
    binary = [{"op": op} for op in ("add", "eq", "div", "tanh_bw", "mul_bw")]
    binary += [{"op": "relu", "fused": "input"}, {"op": "fmod", "dtype": "int32"}]
    unary = [{"op": op} for op in ("relu", "fmod", "exp", "heaviside", "maximum")]
    lines = []
    for call in binary + unary:
        for width in (32, 64, 96):
            tensor = {"shape": [2, 32, width], "memory": "DRAM", **call}
            failure = {"status": "fail", "stage": "op", "blame": "placement"} if call in binary else {}
            lines.append({"vector": tensor, "status": "pass"})
            lines.append({"vector": {**tensor, "padded_shape": [2, 64, width]}, "status": "pass", **failure})
    load(sweep, lines)
    [finding] = triage(sweep)["findings"]
    assert finding["condition"] == "extra_padding AND binary"
    assert finding["title"] == "Wrong values with extra padding when TT-NN runs the call as a binary op (7 ops)"


def test_a_fault_that_throws_in_unary_ops_and_hangs_in_binary_ones_is_one_finding(sweep):
    thrown = {"status": "error", "stage": "op", "blame": "placement", "message": "no runtime arguments for core 3"}
    hung = {"status": "timeout", "stage": "op", "blame": "placement"}
    # Only binary ops ever pass with the form, so a test that keeps them out would make the errors' condition exact.
    outcomes = [("relu", thrown)] * 40 + [("add", hung)] * 9 + [("add", {"status": "pass"})] * 2
    lines = []
    for seed, (op, outcome) in enumerate(outcomes):
        tensor = {"op": op, "shape": [64, 64], "memory": "DRAM", "seed": seed}
        lines += [{"vector": {**tensor, "tile": [16, 32]}, **outcome}]
        lines += [{"vector": {**tensor, "memory": memory}, "status": "pass"} for memory in ("DRAM", "L1")]
    load(sweep, lines)
    [finding] = triage(sweep)["findings"]
    assert (finding["condition"], finding["count"]) == ("tile = '16x32'", 49)


def test_ops_that_are_wrong_on_their_one_tensor_of_a_dtype_are_not_one_finding_about_its_shape(sweep):
    ops = ["abs", "ceil", "cos", "exp", "floor", "log", "neg", "relu", "sign", "sin", "sqrt", "tanh"]
    damage = {"pattern": "scattered", "words": "scattered elements", "classes": [], "cores": [], "intervals": []}
    wrong = {"status": "fail", "stage": "op", "blame": "op", "damage": damage}
    lines = [{"vector": {**relu(32 * n), "op": op}, "status": "pass"} for op in ops for n in range(1, 40)]
    for number, op in enumerate(ops):
        dtype = ["bfloat8_b", "bfloat4_b", "float32"][number % 3]
        tensor = {"op": op, "shape": [1, 5, 25, 102], "memory": "DRAM", "dtype": dtype}
        lines.append({"vector": tensor, **(wrong if number < 5 else {"status": "pass"})})
    load(sweep, lines)
    assert sorted(finding["ops"] for finding in triage(sweep)["findings"]) == [[op] for op in ops[:5]]
