"""Several cards on one host, with stand-ins for the driver's locks and for tt-smi."""

import fcntl
import shlex

import pytest
from stand_in_host import relu
from watching import background, until

MANY = [relu(width) for width in range(64, 64 + 32 * 100, 32)]
HANG = {"act": "throw", "op": "relu", "words": "TIMEOUT: device timeout"}


def reset_of(*cards):
    """A command that records whether any of these cards was open as it ran."""
    return "; ".join(f"flock -n card-{card} echo free >> resets || echo open >> resets" for card in cards)


def test_each_worker_sees_only_its_own_card(host):
    host.choose(MANY)
    output = host.run("--device-id", 0, "--device-id", 2, cards=4).stdout
    assert sorted(host.record("opened")) == ["0", "2"]
    assert "did not open" not in output


def test_device_ids_count_within_the_cards_that_are_visible(host):
    environment = {"TT_VISIBLE_DEVICES": "2,3"}
    reset = 'echo "$SWEEP_DEVICE_ID of $TT_VISIBLE_DEVICES" >> resets'
    hang = [{**HANG, "width": 96}]
    host.run("--device-id", 1, "--reset-command", reset, faults=hang, cards=4, env=environment, status=1)
    assert (set(host.record("opened")), set(host.record("resets"))) == ({"3"}, {"3 of "})
    assert "no device 2" in host.run("--device-id", 2, cards=4, env=environment, status=2).stderr


def test_the_other_workers_close_their_cards_for_a_reset_of_the_whole_host(host):
    host.choose(MANY)
    faults = [{"act": "slow"}, {**HANG, "width": 128}]
    host.run("--device-id", 0, "--device-id", 1, "--reset-command", reset_of(0, 1), faults=faults, cards=2, status=1)
    assert set(host.record("resets")) == {"free"}
    assert host.outcomes() == [(128, "timeout", None)]


@pytest.mark.parametrize(("cards", "openings"), [((0, 1), "again"), (("$SWEEP_DEVICE_ID",), "once")])
def test_another_run_on_the_host_pauses_only_for_a_reset_that_may_hit_it(host, sweep, cards, openings):
    host.choose([relu(64, seed=seed) for seed in range(5000)], "many.jsonl")
    neighbour = host.command("--device-id", 1, "--db", "other.db", vectors="many.jsonl")
    with background(sweep, *neighbour, env=host.environment({"act": "slow"}, cards=2)):
        until(lambda: host.record("calls"), "the other run to begin")
        host.run("--reset-command", reset_of(*cards), faults=[{**HANG, "width": 96}], cards=2, status=1)
        calls = len(host.record("calls"))
        until(lambda: len(host.record("calls")) > calls, "the other run to go on")
    assert set(host.record("resets")) == {"free"}
    assert (host.record("opened").count("1") == 1) == (openings == "once")


def test_a_card_that_another_program_has_open_is_not_reset(host, sweep):
    with (sweep.folder / "card-0").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another process is using it" in host.run("--reset-command", reset_of(0), status=3).stderr
    assert host.record("resets") == []


def test_a_hang_on_a_simulator_does_not_reset_the_hosts_cards(host):
    environment = {"TT_SMI_RESET_COMMAND": shlex.join(["touch", "resets"])}
    for flags in [], ["--reset-command", "touch resets"]:
        host.run(*flags, faults=[{**HANG, "width": 96}], simulator=True, env=environment, status=1)
    assert not (host.sweep.folder / "resets").exists()
