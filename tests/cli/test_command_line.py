"""What all commands share: help, the names of runs, lists, nearest matches, and the next command."""

import json
import re
import shlex

import pytest

ONE = ("--shape", "32,64")


@pytest.fixture(scope="module")
def stored(module_sweep):
    """Run 1 is green, and run 2 red."""
    smoke = ("run", "--op", "frac", "--suite", "smoke", "--probes", 0, "--db", "my runs.db")
    module_sweep(*smoke, "--tag", "before", "--tag", "2", "--night", "20260101")
    module_sweep(*smoke, "--night", "tuesday", "--fault", "readback-order", status=1)
    return lambda *words, **keywords: module_sweep(*words, "--db", "my runs.db", **keywords)


def test_every_command_is_under_one_task_and_its_example_has_only_its_flags(sweep):
    overview = sweep("help").stdout
    assert overview == sweep("--help").stdout
    commands = re.findall(r"^  (\w+) ", overview, re.MULTILINE)
    assert commands[0] == "run"
    assert len(commands) == len(set(commands)) >= 24
    for command in commands:
        text = sweep("help", command).stdout
        example = re.search(rf"Example:\n  sweep {command}(.*)", text)[1]
        assert set(re.findall(r"--\w[\w-]*", example)) <= set(re.findall(r"^  (--[\w-]+)", text, re.MULTILINE))


def test_the_common_flags_come_first_and_the_models_last(sweep):
    text = sweep("run", "--help").stdout
    flags = re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)
    assert (flags[0], flags[-1]) == ("--op", "--fault")
    assert "model" in re.findall(r"^\w.*:$", text, re.MULTILINE)[-1]


@pytest.mark.parametrize(
    ("words", "meant"),
    [(["run", "--shraded"], "--sharded"), (["show", "--rnu=1"], "--run"), (["help", "triag"], "triage")],
)
def test_a_slip_gets_the_nearest_match(sweep, words, meant):
    assert f"did you mean '{meant}'" in sweep(*words, status=2).stderr


def test_a_list_with_commas_is_the_flag_repeated(sweep):
    repeated = sweep(
        "generate", "--op", "relu", "--op", "neg", "--dtype", "float32", "--dtype", "bfloat16", *ONE
    ).stdout
    assert sweep("generate", "--op", "relu,neg", "--dtype", "float32, bfloat16", *ONE).stdout == repeated
    assert len(repeated.splitlines()) == 4
    sweep("generate", "--op", "relu", "--dtype", ",", status=2)


def test_a_run_goes_by_its_number_tag_or_night(stored):
    def number(name):
        return json.loads(stored("report", "--json", "--run", name).stdout)["run"]["number"]

    assert [number(name) for name in ("1", "before", "20260101", "tuesday", "2")] == [1, 1, 1, 2, 2]
    assert "sweep runs" in stored("report", "--run", "monday", status=2).stderr
    stored("report", "--run", "", status=2)
    assert stored("compare", "before", "tuesday").stdout == stored("compare", 1, 2).stdout


def test_diff_takes_its_runs_as_compare_does(stored):
    by_flags = stored("diff", "--base", "before", "--run", 2, status=1).stdout
    assert stored("diff", 1, "tuesday", status=1).stdout == stored("diff", 1, status=1).stdout == by_flags
    stored("diff", 2, 1)
    stored("diff", 1, 2, "--base", 1, status=2)


def test_runs_lists_them(stored):
    first, second = json.loads(stored("runs", "--json").stdout)
    assert (first["number"], first["tags"], first["red"], second["night"]) == (1, ["before", "2"], 0, "tuesday")
    assert 0 < second["red"] <= second["judged"] == first["judged"]
    assert "before, 2" in stored("runs").stdout


def test_show_takes_a_findings_id(stored):
    finding = json.loads(stored("triage", "--json").stdout)["findings"][0]
    text = stored("show", finding["id"].lower()).stdout
    assert finding["title"] in text
    assert finding["condition"] in text
    stored("show", finding["id"], "--run", "before", status=2)


def test_the_next_commands_lead_from_the_list_of_runs_to_a_ticket(stored, module_sweep):
    text, taken = stored("runs").stdout, []
    while text.splitlines()[-2] == "Next:":
        program, *words = shlex.split(text.splitlines()[-1])
        assert program == "sweep"
        taken.append(words[0])
        text = module_sweep(*words, *(["--no-device"] if words[0] == "ticket" else [])).stdout
    assert taken == ["report", "triage", "ticket"]
