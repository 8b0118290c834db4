"""On a card, do no harm: which card is meant, when it is reset, and what is not sent to it."""

import fcntl
import json

import pytest
from stand_in_driver import RESET, hold_card, install_cards
from stand_in_host import SHARDED, relu

HANG = {"act": "throw", "op": "relu", "width": 96, "words": "TIMEOUT: device timeout"}
OWNER_DIED = 0x40000000


@pytest.fixture
def on_cards(host, sweep):
    def run(*flags, nodes="01", env=None, reset=RESET, **others):
        if not hasattr(run, "host"):
            run.host = install_cards(sweep.folder, nodes)
        return host.run(*(["--reset-command", reset] if reset else []), *flags, env=run.host | (env or {}), **others)

    return run


@pytest.mark.parametrize(
    ("flags", "visible", "address"),
    [
        ([], None, "0000:01:00.0"),
        (["--device-id", 1], None, "0000:c1:00.0"),
        ([], "1", "0000:c1:00.0"),
        ([], "c1:00.0", "0000:c1:00.0"),
    ],
)
def test_a_hang_gets_one_reset_of_the_card_that_was_opened(host, on_cards, flags, visible, address):
    environment = {"TT_VISIBLE_DEVICES": visible} if visible else {}
    on_cards(*flags, "--probes", 50, faults=[HANG], env=environment, status=1)
    assert (set(host.record("opened")), host.record("resets")) == ({address}, [f"-r {address}"])
    assert host.outcomes() == [(96, "timeout", None)]


def test_a_call_that_has_hung_the_card_is_not_made_again(host, on_cards):
    host.choose([relu(96)])
    on_cards(faults=[{key: HANG[key] for key in HANG if key != "op"}], status=1)
    assert len(host.record("resets")) == 1
    host.choose([relu(width, op="tanh", memory=SHARDED) for width in range(64, 256, 32)])
    on_cards(faults=[{"act": "throw", "op": "tanh", "plain": True, "words": HANG["words"]}], status=3)
    assert len(host.record("resets")) <= 1 + 3


def test_a_hazard_is_sent_neither_as_a_twin_nor_as_an_earlier_call(host, sweep):
    entry = {"where": "op = 'tanh' AND NOT sharded", "status": "timeout", "reason": "risky"}
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [entry]}))
    host.choose([relu(64), relu(96, op="tanh", memory=SHARDED), relu(128, after=relu(160, op="tanh"))])
    host.run("--known", "known.json")
    assert [(row["width"], row["rule"]) for row in host.results()] == [(96, "may-hang"), (128, "may-hang")]
    assert [call for call in host.record("calls") if "tanh" in call] == ["tanh bfloat16 96"]


def test_two_ids_on_a_host_with_one_card_reset_nothing(host, on_cards):
    output = on_cards("--device-id", 0, "--device-id", 1, nodes="0").stdout
    assert "device 1 did not open: there is no such card" in output
    assert (host.record("opened"), host.record("resets")) == (["0000:c1:00.0"], [])


@pytest.mark.parametrize(("visible", "words"), [("", "hides every card"), ("7", "which is no card")])
def test_a_list_of_visible_cards_that_names_none_opens_none(host, on_cards, visible, words):
    assert words in on_cards(env={"TT_VISIBLE_DEVICES": visible}, status=2).stderr
    assert host.record("opened") + host.record("resets") == []


@pytest.mark.parametrize(
    ("plan", "status"),
    [
        ({"unopenable": "sfpi not found at a or b"}, 3),
        ({"unopenable": "TT_METAL_CORE_GRID_OVERRIDE is malformed"}, 3),
        ({"faults": [{"act": "throw", "at": "upload", "words": "a bad setting"}]}, 3),
        ({"faults": [{"act": "crash", "at": "upload"}]}, 3),
        ({"faults": [{"act": "throw", "words": "brisc build failed"}]}, 1),
        ({"faults": [{"act": "crash", "op": "relu", "width": 96}]}, 1),
    ],
    ids=["no compiler", "no opening", "no upload", "death at once", "no kernel", "a crash"],
)
def test_what_is_no_hang_and_leaves_no_card_wedged_gets_no_reset(host, on_cards, plan, status):
    on_cards(status=status, **plan)
    assert host.record("resets") == []


def test_a_card_that_someone_else_holds_is_not_reset_whatever_the_log_level(host, sweep, on_cards):
    with (sweep.folder / "card-0000:01:00.0").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another process is using it" in on_cards(env={"TT_LOGGER_LEVEL": "error"}, status=3).stderr
    assert host.record("resets") == []


@pytest.mark.parametrize(
    ("node", "word", "reset", "resets"),
    [("1", 4321, RESET, 0), ("1", OWNER_DIED, RESET, 1), ("0", 4321, RESET, 1), ("0", 4321, "tt-smi -r", 0)],
)
def test_no_reset_hits_a_card_that_another_program_has_taken(host, sweep, on_cards, node, word, reset, resets):
    on_cards()
    hold_card(sweep.folder, node, word)
    output = on_cards(faults=[HANG], reset=reset, status=1).stdout
    assert len(host.record("resets")) == resets
    assert ("another process has a card" in output) == (resets == 0)


def test_a_run_says_at_its_start_that_it_has_no_reset_command(on_cards):
    done = on_cards(reset=None, faults=[{"act": "wedge", "width": 96}], status=3)
    assert "there is no reset command, so" in "".join(done.stdout.splitlines()[:3])
    assert "resets did not help" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("entry", "held"),
    [
        ({"where": "width = 96", "status": "timeout"}, True),
        ({"where": "width = 96 AND status = 'timeout'"}, True),
        ({"where": "width = 96 AND message LIKE '%noc%'", "status": "crash", "stage": "op"}, True),
        ({"where": "width = 96", "status": "fail", "damage": ["out-of-bounds"]}, True),
        ({"where": "width = 96", "status": "timeout", "ops": ["neg"]}, False),
        ({"where": "width = 96", "status": "fail"}, False),
    ],
)
def test_an_expected_hang_or_stray_access_is_not_sent_to_a_card(host, sweep, entry, held):
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [{**entry, "reason": "risky"}]}))
    host.run("--known", "known.json")
    assert [(row["width"], row["rule"]) for row in host.results()] == ([(96, "may-hang")] if held else [])
    assert ("relu bfloat16 96" in host.record("calls")) != held


@pytest.mark.parametrize(("width", "attempts"), [(96, 1), (128, 2)])
def test_only_a_hang_that_is_not_expected_gets_a_second_attempt(host, sweep, width, attempts):
    entry = {"where": f"width = {width}", "status": "timeout", "reason": "risky"}
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [entry]}))
    host.choose([relu(96, memory=SHARDED)])
    faults = [{**HANG, "sharded": True}]
    host.run("--known", "known.json", faults=faults, simulator=True, status=attempts - 1)
    assert host.outcomes() == [(96, "timeout", None)]
    # The twin has the same line.
    assert host.record("calls").count("relu bfloat16 96") == attempts + 1


@pytest.mark.parametrize(("reason", "sent"), [("Hangs the board", False), ("its scalars change", True)])
def test_an_audit_does_not_try_a_skip_that_speaks_of_a_hang(host, sweep, reason, sent):
    (sweep.folder / "known.json").write_text(json.dumps({"skip": [{"where": "width = 96", "reason": reason}]}))
    sweep("audit", "--vectors", "vectors.jsonl", "--known", "known.json", env=host.environment(), status=None)
    assert ("relu bfloat16 96" in host.record("calls")) == sent


def test_the_shipped_hazards_reach_a_real_card_only_on_request(host, on_cards):
    host.choose([relu(64), relu(96, tile=[16, 32])])
    on_cards()
    assert host.outcomes() == [(96, "invalid", None)]
    for flags, plan in (["--allow", "may-hang"], {}), ([], {"simulator": True}), ([], {"version": "0.80.0"}):
        on_cards(*flags, **plan)
        assert host.outcomes() == []


def test_no_later_command_brings_a_hang_about_again_unless_asked(host, sweep):
    host.choose([relu(96, memory=SHARDED), relu(128)])
    fault = {**HANG, "sharded": True}
    host.run(faults=[fault], status=1)
    hung, calls = host.results()[0]["id"], host.record("calls")
    environment = host.environment(fault)
    assert "--allow may-hang" in sweep("ticket", env=environment).stderr
    assert "--allow may-hang" in sweep("shrink", hung, env=environment, status=4).stderr
    sweep("triage", "--probe", env=environment)
    sweep("bisect", hung, "--git", env=environment, status=125)
    assert host.record("calls") == calls
    sweep("shrink", hung, "--allow", "may-hang", "--calls", 2, env=environment)


def test_probes_leave_out_what_is_expected_to_hang(host, sweep):
    entry = {"where": "op = 'relu' AND layout = 'TILE' AND width > 64", "status": "timeout", "reason": "risky"}
    (sweep.folder / "known.json").write_text(json.dumps({"expected_failures": [entry]}))
    host.choose([relu(64, memory=SHARDED)])
    faults = [{"act": "wrong", "op": "relu", "sharded": True}]
    host.run("--known", "known.json", "--probes", 20, faults=faults, status=1)
    sweep("triage", "--probe", "--calls", 20, env=host.environment(*faults))
    probed = sweep.sql("SELECT op, layout, width FROM probes JOIN vectors ON key = vector_key")
    assert len(probed) > 5
    assert [row for row in probed if (row["op"], row["layout"]) == ("relu", "TILE") and row["width"] > 64] == []
