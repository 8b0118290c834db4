"""Each way of getting no answer has its true status, and only a true limit or the user's choice is green."""

import json

import pytest
from stand_in_host import SHARDED, relu

TIMEOUT = "TIMEOUT: device timeout, potential hang detected, the device is unrecoverable"
UNDEFINED = "[812] ERROR: UndefinedBehavior: noc_cmd_ctrl: alignment of src_addr=0x1b002"
UNSUPPORTED = "[812] ERROR: UnsupportedFunctionality: tensix_sfpgt"


@pytest.mark.parametrize("width", [96, 160], ids=["among others", "last"])
def test_a_vector_that_wedges_the_card_each_time_is_red(host, width):
    host.run("--reset-command", "rm -f wedged-0", faults=[{"act": "wedge", "width": width}], status=1)
    assert host.outcomes() == [(width, "crash", None)]


@pytest.mark.parametrize("act", ["throw", "stop"])
def test_the_runtimes_own_timeout_is_a_timeout_and_resets_the_card(host, act):
    host.run("--reset-command", "echo >> resets", faults=[{"act": act, "width": 96, "words": TIMEOUT}], status=1)
    assert host.outcomes() == [(96, "timeout", None)]
    assert host.record("resets")


def test_a_hang_of_a_queued_upload_is_put_down_to_the_upload(host):
    host.choose([relu(96)])
    host.run("--timeout", 2, faults=[{"act": "hang", "at": "upload", "width": 96}], status=1)
    assert [(row["status"], row["stage"]) for row in host.results()] == [("timeout", "upload")]


@pytest.mark.parametrize("words", [UNDEFINED, UNSUPPORTED])
def test_a_stop_that_a_plain_tensor_does_not_cause_is_a_crash_after_two_attempts(host, words):
    host.choose([relu(64), relu(96, memory=SHARDED), relu(128)])
    host.run(faults=[{"act": "stop", "sharded": True, "words": words}], simulator=True, status=1)
    assert host.outcomes() == [(96, "crash", None)]
    assert words.partition("] ")[2] in host.results()[0]["message"]
    assert host.record("calls").count("relu bfloat16 96") == 3  # The third is its twin.


@pytest.mark.parametrize("words", [UNDEFINED, UNSUPPORTED])
def test_a_true_limit_is_learnt_once_and_may_be_green(host, words):
    widths = range(64, 384, 32)
    host.choose([relu(width, dtype=dtype) for dtype in ("float32", "bfloat16") for width in widths])
    done = host.run(faults=[{"act": "stop", "dtype": "float32", "words": words}], simulator=True)
    assert host.outcomes() == [(width, "not_run", "simulator") for width in widths]
    assert [call for call in host.record("calls") if "float32" in call] == ["relu float32 64", *["relu float32 32"] * 2]
    assert {bool(row["warning"]) for row in host.results()} == {words == UNDEFINED}
    assert "0 of 10 judged" in done.stdout


def test_a_stop_in_the_reading_of_every_interleaved_tensor_is_no_limit(host):
    host.choose([relu(64, memory=SHARDED), relu(96)])
    host.run(faults=[{"act": "stop", "sharded": False, "words": UNDEFINED}], simulator=True, status=1)
    assert host.outcomes() == [(96, "crash", None)]


def test_a_simulator_that_stops_on_everything_is_sick(host):
    host.run(faults=[{"act": "stop", "words": UNDEFINED}], simulator=True, status=3)
    assert {cause for _, _, cause in host.outcomes()} == {"device"}


def test_a_card_that_dies_with_a_simulators_words_has_crashed(host):
    host.run(faults=[{"act": "stop", "width": 96, "words": UNSUPPORTED}], status=1)
    assert host.outcomes() == [(96, "crash", None)]


@pytest.mark.parametrize(
    "fault",
    [
        {"act": "no_memory"},
        {"act": "stop", "words": "[5] ERROR: AssertionFailure: tile_wr_bytes: size"},
    ],
    ids=lambda fault: fault["act"],
)
def test_a_failure_of_the_harness_is_incomplete_until_a_resumption(host, sweep, fault):
    assert "--resume" in host.run(faults=[{**fault, "width": 96}], simulator=True, status=3).stderr
    assert host.outcomes() == [(96, "not_run", "harness")]
    sweep("merge", "sweep.db", "--db", "history.db", status=3)
    (sweep.folder / "calls").unlink()
    host.run("--resume", simulator=True)
    assert [call for call in host.record("calls") if "relu" in call] == ["relu bfloat16 96"]
    assert sweep.sql("SELECT run, state FROM runs") == [{"run": 1, "state": "finished"}]


def test_a_crash_in_the_health_checks_op_does_not_lose_the_run(host):
    host.choose([relu(64, op="heaviside"), relu(96), relu(128)])
    assert "sick" not in host.run(faults=[{"act": "crash", "op": "heaviside"}], status=1).stdout
    assert host.outcomes() == [(64, "crash", None)]


@pytest.fixture
def mixed_ranks(host):
    host.choose([relu(0, shape=[*lead, 32, width]) for width in range(64, 448, 32) for lead in ([], [1], [1, 1])])
    return [{"act": "crash", "op": "relu", "rank": 3}]


def test_crashes_that_depend_on_rank_are_held_back(host, mixed_ranks):
    host.run(faults=mixed_ranks, status=1)
    assert {(row["rank"], row["status"], row["not_run_cause"]) for row in host.results()} == {
        (3, "crash", None),
        (3, "not_run", "held_back"),
    }


@pytest.mark.bulk
def test_expected_crashes_hold_nothing_back_from_a_green_run(host, sweep, mixed_ranks):
    entry = {"where": "rank = 3", "reason": "crashes", "status": "crash"}
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [entry]}))
    host.run("--known", "known.json", faults=mixed_ranks)
    assert [row["status"] for row in host.results()] == ["crash"] * 12


def test_a_compile_error_leads_with_the_compilers_message(host):
    complaint = "reader.cpp:41:5: error: 'offset' was not declared in this scope"
    words = f"ncrisc build failed. Log: g++ {'-I/some/folder ' * 300}\n/some/folder/{complaint}"
    host.run(faults=[{"act": "throw", "width": 96, "words": words}], status=1)
    assert complaint in host.results()[0]["message"].splitlines()[0]
