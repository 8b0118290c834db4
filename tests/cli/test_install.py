"""`cmake --install` gives a program that needs nothing of the checkout."""

import json
import os
import subprocess

import pytest


def test_an_installed_night_runs_from_any_folder_after_a_move(sweep, tmp_path_factory):
    if not (sweep.path.parent / "cmake_install.cmake").exists():
        pytest.skip("the program under test is not in a build folder")
    place = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", sweep.path.parent, "--prefix", place / "first", "--strip"], check=True)
    prefix = (place / "first").rename(place / "moved here")
    subprocess.run(
        [prefix / "bin/sweep-nightly", "--device", "model", "--op", "frac", "--suite", "smoke"],
        cwd=sweep.folder,
        env={name: value for name, value in os.environ.items() if name != "SWEEP_PROGRAM"},
        check=True,
    )
    assert json.loads(sweep("report", "--json").stdout)["total"]["passed"] > 0
    assert (sweep.folder / "nightly/dashboard/sweep-files/app.js").stat().st_size
    assert (prefix / "share/doc/ttnn-sweep/docs/nightly.md").is_file()
