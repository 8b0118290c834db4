"""From a finding to its ticket, its owner and its history."""

import json
import re
import subprocess
import sys

from findings import LAID_OUT, plant, triage
from result_files import load, vector
from stand_in_host import SHARDED, relu

FEW = ("--suite", "quick", "--where", LAID_OUT)


def test_a_ticket_has_the_condition_the_smallest_vector_and_the_wrong_element(sweep):
    plant(sweep, "drop-tail", ops=["frac"], flags=FEW)
    [finding] = triage(sweep)["findings"]
    ticket = sweep("ticket", finding["id"]).stdout
    assert finding["confirmed"]
    for words in (finding["condition"], "no hardware ran", "```python", "ttnn.frac("):
        assert words in ticket
    assert re.search(r"(?is)input.*got.*want", ticket)
    assert sweep("ticket", "F-000000", status=2).stderr


def test_a_tickets_snippet_runs_as_it_stands(host, sweep):
    fault = {"act": "wrong", "op": "relu", "sharded": True}
    host.choose([relu(64, memory=SHARDED)])
    host.run(faults=[fault], status=1)
    [snippet] = re.findall(r"```python\n(.*?)```", sweep("ticket", "--no-device").stdout, re.DOTALL)
    ran = [
        subprocess.run([sys.executable, "-c", snippet], env=host.environment(*faults), capture_output=True, check=False)
        for faults in ([fault], [])
    ]
    assert [done.returncode for done in ran] == [1, 0], ran
    assert b"AssertionError" in ran[0].stderr


def test_a_finding_keeps_its_id_and_its_first_commit_and_has_an_owner(sweep):
    for commit, seed in (("aaaa", 1), ("bbbb", 1)):
        plant(sweep, "refuse-legal", flags=(*FEW, "--commit", commit, "--seed", seed))
    owners = [{"where": "op = 'relu'", "owner": "nobody"}, {"where": "sharded", "owner": "placement team"}]
    (sweep.folder / "owners.json").write_text(json.dumps({"owners": owners}))
    [then], [now] = (triage(sweep, "--run", run, "--owners", "owners.json")["findings"] for run in (1, 2))
    assert now["id"] == then["id"]
    assert (now["first_seen"]["run"], now["first_seen"]["commit"], now["owner"]) == (1, "aaaa", "placement team")


def test_a_failure_that_outgrows_its_excuse_is_new_once(sweep):
    for most in (10**9, 1, 1):
        entry = {"where": "1", "status": "fail", "max_wrong": most, "reason": "known"}
        (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [entry]}))
        flags = ("--op", "hardswish", "--suite", "accuracy", "--fault", "bad-range", "--known", "known.json")
        sweep("run", *flags, status=1 if most == 1 else 0)
    findings = [triage(sweep, "--run", run)["findings"] for run in (1, 2, 3)]
    assert [[one["first_seen"]["run"] for one in run] for run in findings] == [[1], [2], [2]]
    assert len({run[0]["id"] for run in findings}) == 1


def test_a_finding_is_not_new_because_other_faults_share_its_vectors(sweep):
    def outcome(number, op):
        if number % 8 in (1, 2, 3):
            return {"status": "fail", "stage": "op", "blame": "placement"}
        return (
            {"status": "fail", "stage": "op", "blame": "op"} if (op, number % 8) == ("exp", 0) else {"status": "pass"}
        )

    results = [{"vector": vector(number, op), **outcome(number, op)} for op in ("exp", "neg") for number in range(80)]
    load(sweep, results)
    load(sweep, results)
    [finding] = [one for one in triage(sweep)["findings"] if one["blame"] == "op"]
    assert finding["first_seen"]["run"] == 1


def test_probes_are_kept_outside_the_pass_rate(sweep):
    plant(sweep, "overrun", flags=("--suite", "smoke", "--probes", 60))
    assert 0 < triage(sweep)["probes"] <= 60
    [run] = sweep.sql("SELECT planned, (SELECT count(*) FROM facts) AS stored FROM runs")
    assert run["planned"] == run["stored"]


def test_a_second_experiment_keeps_what_the_first_one_saw(sweep):
    blocks = {"strategy": "BLOCK", "orientation": "COL_MAJOR", "grid": {"y": 2, "x": 2}}
    (sweep.folder / "one.jsonl").write_text(json.dumps({"op": "relu", "shape": [128, 128], "memory": blocks}))
    sweep("run", "--vectors", "one.jsonl", "--fault", "refuse-legal", "--probes", 25, status=1)
    first = {row["vector_key"] for row in sweep.sql("SELECT vector_key FROM probes")}
    sweep("triage", "--probe", "--calls", 25)
    assert len(first) > 10
    assert first < {row["vector_key"] for row in sweep.sql("SELECT vector_key FROM probes")}
