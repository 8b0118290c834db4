"""scripts/nightly: on one machine, in parts, and on a real Slurm."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from local_slurm import local_slurm, wait_for, why_unavailable
from result_files import verdicts, write_lines

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/nightly"
SMALL = ["--device", "model", "--op", "hardswish", "--suite", "smoke"]


def nightly(sweep, *args, status=0, program=None):
    done = subprocess.run(
        [SCRIPT, *map(str, args)],
        cwd=sweep.folder,
        env={**os.environ, "SWEEP_PROGRAM": str(program or sweep.path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_the_device_must_be_named(sweep):
    assert "says nothing about TT-NN" in nightly(sweep, "--op", "frac", status=2).stderr
    assert not list(sweep.folder.iterdir())
    assert "unknown op" in nightly(sweep, "--device", "model", "--op", "frak", status=2).stderr


def test_two_nights_leave_a_diff_a_dashboard_and_summaries(sweep):
    nightly(sweep, *SMALL, "--out", "my night")
    log = nightly(sweep, *SMALL, "--out=my night", "--fault", "wrong-op", "--keep", 1, status=1).stdout
    out = sweep.folder / "my night"
    red = {row["id"] for row in sweep.sql("SELECT id FROM facts WHERE red")}
    assert red
    assert {change["id"] for change in json.loads((out / "diff.json").read_text())["newly_failing"]} == red
    assert "no hardware ran" in (out / "summary.md").read_text()
    assert all((out / name).stat().st_size for name in ("dashboard/index.html", "junit.xml", "triage.txt"))
    assert sweep.sql("SELECT run FROM runs") == [{"run": 2}]
    assert not list((out / "parts").iterdir())
    sweep(*shlex.split(log.split("rerun: sweep ")[1].splitlines()[0]), status=1)


def test_a_night_is_red_if_an_expected_failure_passed_the_night_before(sweep):
    (sweep.folder / "known.json").write_text('{"expected_failures": [{"where": "1", "reason": "old"}]}')
    sweep("run", *SMALL)
    nightly(sweep, *SMALL, "--no-audit", "--known", "known.json", "--fault", "wrong-op", status=1)
    assert "<failure" in (sweep.folder / "nightly/junit.xml").read_text()


def test_a_night_keeps_the_files_that_no_night_wrote(sweep):
    (sweep.folder / "summary.md").write_text("mine")
    assert "summary.md" in nightly(sweep, *SMALL, "--out", ".", status=2).stderr
    assert (sweep.folder / "summary.md").read_text() == "mine"
    mine = [sweep.folder / "nightly/audit.txt", sweep.folder / "nightly/parts/one/copy.db"]
    mine[1].parent.mkdir(parents=True)
    for path in mine:
        path.write_text("mine")
    nightly(sweep, *SMALL, "--night", "one", "--no-audit")
    assert [path.read_text() for path in mine] == ["mine", "mine"]


@pytest.mark.bulk
def test_a_night_reports_what_the_device_should_have_refused_and_stays_green(sweep):
    nightly(sweep, "--device", "model", "--op", "frac", "--fault", "accept-illegal", "--jobs", 1, "--series", "mine")
    assert "does not enforce: too-many-shards" in (sweep.folder / "nightly" / "summary.md").read_text()


def test_a_night_compiles_before_it_opens_the_card(host, sweep, monkeypatch):
    for name, value in host.environment(compiles=0).items():
        monkeypatch.setenv(name, value)
    flags = ["--device", "ttnn", "--python", sys.executable, "--vectors", "vectors.jsonl", "--no-audit"]
    nightly(sweep, *flags, "--warm-only")
    assert host.record("opened") == []
    shutil.rmtree(sweep.folder / "sweep")
    assert "4 of 4 vectors found their kernels ready" in nightly(sweep, *flags).stdout


def test_a_folder_named_parts_does_not_make_the_users_reports_ours(sweep):
    (sweep.folder / "nightly/parts").mkdir(parents=True)
    (sweep.folder / "nightly/report.txt").write_text("mine")
    nightly(sweep, *SMALL, status=2)
    assert (sweep.folder / "nightly/report.txt").read_text() == "mine"


def test_a_night_with_a_missing_part_is_incomplete_until_it_comes(sweep):
    night = [*SMALL, "--night", "monday"]
    nightly(sweep, *night, "--part", "2/2")
    assert "missing part 1/2" in nightly(sweep, *night, "--join", 2, status=3).stdout
    assert "missing part 1/2" in (sweep.folder / "nightly/summary.md").read_text()
    nightly(sweep, *night, "--part", "1/2")
    nightly(sweep, *night, "--join", 2)
    assert sweep.sql("SELECT night, state FROM runs") == [{"night": "monday", "state": "finished"}]


def test_more_parts_than_vectors_still_make_a_whole_night(sweep):
    write_lines(sweep.folder / "one.jsonl", [{"op": "frac", "shape": [32, 32], "memory": "L1"}])
    night = ["--device", "model", "--vectors", "one.jsonl", "--night", "monday"]
    environment = {**os.environ, "SWEEP_PROGRAM": str(sweep.path)}
    for part in ("1/2", "2/2"):
        subprocess.run([SCRIPT, *night, "--part", part], cwd=sweep.folder, env=environment, check=False)
    nightly(sweep, *night, "--join", 2)
    assert sweep.sql("SELECT planned, state FROM runs") == [{"planned": 1, "state": "finished"}]


# Stands between the night and the program. The first try of part 2 is killed once it has stored some results, and its
# task then waits to be lost, in the way that the test chooses.
SABOTEUR = """#!/bin/bash
[[ $1 == run && $SLURM_ARRAY_TASK_ID == 2 && ! -e killed ]] || exec "{program}" "$@"
"{program}" "$@" &
until [[ $(sqlite3 -readonly nightly/parts/n/2.db "SELECT count(*) FROM results WHERE status = 'pass'") -gt 0 ]]; do
    sleep 0.02
done 2>/dev/null
kill -KILL $!
wait
echo "$SLURM_JOB_ID" >job && mv job killed
exec sleep 600
"""


@pytest.mark.parametrize("loss", ["scontrol requeue", "scancel --full --signal=KILL"])
def test_three_slurm_tasks_with_one_lost_equal_an_undisturbed_run(sweep, loss):
    if reason := why_unavailable():
        pytest.skip(reason)
    selection = ["--device", "model", "--op", "hardswish", "--op", "frac", "--sharded", "--jobs", "1"]
    saboteur = sweep.folder / "saboteur"
    saboteur.write_text(SABOTEUR.format(program=sweep.path))
    saboteur.chmod(0o755)
    part = "nightly/parts/n/2.db"
    with local_slurm() as slurm:
        command = [f"SWEEP_PROGRAM={saboteur}", SCRIPT, *selection, "--night", "n", "--slurm", 3]
        night = slurm.start(*command, cwd=sweep.folder)
        wait_for((sweep.folder / "killed").exists, "part 2 to be killed")
        [killed] = sweep.sql("SELECT uuid, planned, (SELECT count(*) FROM results) AS done FROM runs", db=part)
        assert 0 < killed["done"] < killed["planned"]
        slurm(*loss.split(), (sweep.folder / "killed").read_text().strip())
        assert night.wait(timeout=600) == 0
        assert ("Restarts=1" in slurm("scontrol", "show", "jobs")) == (loss == "scontrol requeue")
    assert sweep.sql("SELECT uuid FROM parts WHERE partition_index = 2") == [{"uuid": killed["uuid"]}]
    assert sweep.sql("SELECT state FROM runs") == [{"state": "finished"}]
    sweep("run", *selection, "--db", "undisturbed.db")
    assert verdicts(sweep) == verdicts(sweep, "--db", "undisturbed.db")


@pytest.mark.bulk
def test_a_planted_read_back_fault_is_named_as_the_regression(sweep):
    selection = ["--device", "model", "--op", "heaviside", "--op", "bitwise_not", "--suite", "smoke"]
    nightly(sweep, *selection)
    nightly(sweep, *selection, "--fault", "readback-order", status=1)
    # The fault's known trigger: more than one shard across, and more than one page down in a shard.
    scrambled = {row["id"] for row in sweep.sql("SELECT id FROM facts WHERE shards_across > 1 AND pages_down > 1")}
    [finding] = json.loads((sweep.folder / "nightly/diff.json").read_text())["findings"]
    assert set(finding["ids"]) == scrambled
    assert {row["id"] for row in sweep.sql(f"SELECT id FROM facts WHERE {finding['condition']}")} == scrambled
    overview = (sweep.folder / "nightly/dashboard/sweep-files/overview.data.js").read_text()
    [shown] = json.loads(overview[overview.index("{") : overview.rindex("}") + 1])["findings"]
    assert (shown["newly_failing"], shown["condition"]) == (len(scrambled), finding["condition"])
    for named in (finding, shown):
        assert named["outcome"].startswith("fail at download")
        assert "right values in wrong places" in named["damage"]


@pytest.mark.parametrize("fault", ["lost file", "harness"])
def test_a_night_is_incomplete_if_its_run_is_whatever_the_parts_said(sweep, fault):
    flags = [*SMALL, "--op", "frac", "--night", "n", "--chip", "n300"]
    for index in (1, 2):
        nightly(sweep, *flags, "--part", f"{index}/2")
    part = sweep.folder / "nightly/parts/n/2.db"
    if fault == "lost file":
        part.unlink()
    else:
        sweep.sql("UPDATE results SET status = 'not_run', not_run_cause = 'harness'", db=part)
    nightly(sweep, *flags, "--join", 2, status=3)
    assert sweep.sql("SELECT state, chip FROM runs") == [{"state": "incomplete", "chip": "n300"}]
    assert "unfinished" in (sweep.folder / "nightly/summary.md").read_text()
