"""scripts/nightly --slurm, with a stand-in for sbatch. This shows what the script does, and nothing about Slurm."""

import json
import os
import sys
from pathlib import Path

import pytest
from result_files import verdicts
from stand_in_driver import install_cards
from test_nightly import SMALL, nightly

# Stands between the night and the program. Once part 2 has stored a pass, it kills the program and then the task.
SABOTEUR = """#!/bin/bash
[[ $1 == run && $SLURM_ARRAY_TASK_ID == 2 && ! -e killed.json ]] || exec "{program}" "$@"
part="100% night/parts/n/2.db"
"{program}" "$@" &
until [[ $(sqlite3 -readonly "$part" "SELECT count(*) FROM results WHERE status = 'pass'") -gt 0 ]]; do
    kill -0 $! || exit 2
    sleep 0.02
done 2>/dev/null
kill -KILL $!
wait
sqlite3 -json "$part" "SELECT uuid, planned, (SELECT count(*) FROM results) AS done FROM runs" >killed.json
kill -KILL $PPID
"""


def write_program(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture(autouse=True)
def stand_in(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    source = Path(__file__).with_name("stand_in_sbatch.py")
    write_program(folder / "sbatch", f'#!/bin/sh\nexec "{sys.executable}" "{source}" "$@"\n')
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder


@pytest.mark.bulk
@pytest.mark.parametrize("recovery", ["requeued 2", "submitted 2"])
def test_three_tasks_with_one_killed_equal_an_undisturbed_run(sweep, monkeypatch, recovery):
    if recovery == "submitted 2":
        monkeypatch.setenv("STAND_IN_NEVER_REQUEUES", "1")
    selection = ["--device", "model", "--op", "hardswish", "--op", "lgamma", "--sharded", "--jobs", "1"]
    saboteur = write_program(sweep.folder / "saboteur", SABOTEUR.format(program=sweep.path))
    slurm = ["--slurm", 3, "--sbatch", "--partition=main"]
    nightly(sweep, *selection, *slurm, "--night", "n", "--out", "100% night", program=saboteur)

    assert (sweep.folder / "sbatch.log").read_text().splitlines() == ["submitted 1,2,3", recovery]
    [killed] = json.loads((sweep.folder / "killed.json").read_text())
    assert 0 < killed["done"] < killed["planned"]
    assert sweep.sql("SELECT uuid FROM parts WHERE partition_index = 2") == [{"uuid": killed["uuid"]}]
    assert sweep.sql("SELECT state FROM runs") == [{"state": "finished"}]
    sweep("run", *selection, "--db", "undisturbed.db")
    assert verdicts(sweep) == verdicts(sweep, "--db", "undisturbed.db")


@pytest.mark.bulk
def test_a_red_part_makes_a_red_night_and_is_not_submitted_again(sweep):
    nightly(sweep, *SMALL, "--slurm", 2, "--fault", "wrong-op", status=1)
    assert (sweep.folder / "sbatch.log").read_text() == "submitted 1,2\n"


def test_the_cause_is_named_when_no_task_can_run(sweep):
    assert "unknown op" in nightly(sweep, "--device", "model", "--op", "frak", "--slurm", 2, status=2).stderr
    refused = nightly(sweep, *SMALL, "--slurm", 2, "--sbatch", "--partition=other", status=3)
    assert "invalid partition" in refused.stderr
    assert "sbatch refused the job" in refused.stderr
    assert (sweep.folder / "sbatch.log").read_text().splitlines() == ["submitted 1,2", "refused"]
    assert not (sweep.folder / "sweep.db").exists()


def cards_of_tasks(sweep, *flags, status=4):
    """What each task's program is shown. It has nothing to run, so no device opens."""
    program = write_program(sweep.folder / "spy", '#!/bin/sh\necho "$TT_VISIBLE_DEVICES" >>cards\nexit 4\n')
    (sweep.folder / "cards").touch()
    nightly(sweep, "--device", "ttnn", "--slurm", 2, "--no-warm", *flags, program=program, status=status)
    return sorted((sweep.folder / "cards").read_text().splitlines())


@pytest.mark.parametrize("flags", [["--gres", "tt:1"], ["--sbatch", "--gres=tt:1"]])
def test_each_task_sees_only_the_cards_that_slurm_granted(sweep, stand_in, monkeypatch, flags):
    monkeypatch.setenv("TT_VISIBLE_DEVICES", "9")
    grants = '[ "$4" = 7_1 ] && echo " Mem=0 GRES=tt:1(IDX:1)" || echo " GRES=nic:1(IDX:5),tt:n300:3(IDX:0,2-3)"'
    write_program(stand_in / "scontrol", f"#!/bin/sh\n{grants}\n")
    assert cards_of_tasks(sweep, *flags) == ["0,2,3", "1"]
    assert (sweep.folder / "sbatch.log").read_text() == "submitted 1,2 tt:1\n"


def test_a_granted_card_is_named_by_its_address(sweep, stand_in, monkeypatch):
    monkeypatch.setenv("SWEEP_HOST_ROOT", install_cards(sweep.folder, "012")["SWEEP_HOST_ROOT"])
    grants = '[ "$4" = 7_1 ] && echo " GRES=tt:1(IDX:0)" || echo " GRES=tt:2(IDX:1-2)"'
    write_program(stand_in / "scontrol", f"#!/bin/sh\n{grants}\n")
    assert cards_of_tasks(sweep, "--gres", "tt:1") == ["0000:01:00.0,0000:41:00.0", "0000:c1:00.0"]
    (sweep.folder / "cards").unlink()
    write_program(stand_in / "scontrol", '#!/bin/sh\necho " GRES=tt:1(IDX:3)"\n')
    assert cards_of_tasks(sweep, "--gres", "tt:1", status=2) == []


def test_a_task_that_cannot_tell_its_card_runs_nothing(sweep, stand_in):
    write_program(stand_in / "scontrol", '#!/bin/sh\necho " GRES=tt(CNT:1)"\n')
    assert cards_of_tasks(sweep, "--gres", "tt:1", status=2) == []


@pytest.mark.parametrize(
    ("flags", "asked"), [([], " exclusive"), (["--gres", "none"], ""), (["--simulator", "a.so"], "")]
)
def test_without_a_grant_a_task_on_cards_takes_the_whole_node(sweep, flags, asked):
    cards_of_tasks(sweep, *flags)
    assert (sweep.folder / "sbatch.log").read_text() == f"submitted 1,2{asked}\n"
