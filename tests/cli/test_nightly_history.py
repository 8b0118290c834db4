""".github/restore-history, with a stand-in for `gh` that serves artifacts from a folder. It shows nothing of GitHub."""

import datetime
import os
import subprocess
import zipfile

import pytest
from conftest import ROOT

GH = """#!/bin/sh
case $2 in
--paginate) cat listing ;;
*) cat "$(basename "$(dirname "$2")").zip" ;;
esac
"""


@pytest.mark.skipif(not os.path.exists("/usr/bin/unzip"), reason="there is no unzip")
@pytest.mark.parametrize(("idle_days", "output"), [(2, ""), (30, "snapshot=due\n")])
def test_the_history_is_the_last_snapshot_and_the_nights_since(sweep, idle_days, output):
    folder = sweep.folder
    made = (datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(days=idle_days)).isoformat()
    listing = []

    def upload(run, name, file, as_name):
        with zipfile.ZipFile(folder / f"{len(listing)}.zip", "w") as archive:
            archive.write(folder / file, as_name)
        listing.append(f"{run}\t{name}\t{len(listing)}\t{made}\n")

    for run in (8, 9, 10, 11):
        for part in (1, 2):
            file = f"{run}-{part}.db"
            flags = ["--night", f"night-{run}", "--partition", f"{part}/2", "--db", file]
            sweep("run", "--op", "frac", "--op", "trunc", "--suite", "smoke", *flags)
            upload(run, f"part-{part}", file, f"night-{run}/{part}.db")
    sweep("merge", "8-1.db", "8-2.db", "--db", "snapshot.db")
    upload(8, "history", "snapshot.db", "history.db")
    (folder / "listing").write_text("".join(reversed(listing)))
    (folder / "gh").write_text(GH)
    (folder / "gh").chmod(0o755)
    (folder / "output").touch()
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "GITHUB_REPOSITORY": "a/b", "GITHUB_RUN_ID": "11"}
    command = [ROOT / ".github/restore-history", sweep.path, "sweep.db"]
    subprocess.run(command, cwd=folder, env={**env, "GITHUB_OUTPUT": "output"}, check=True)
    assert sweep.sql("SELECT night, state FROM runs ORDER BY run") == [
        {"night": f"night-{run}", "state": "finished"} for run in (8, 9, 10)
    ]
    assert (folder / "output").read_text() == output
