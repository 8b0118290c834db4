"""Each C++ folder includes only itself and the folders before it, and only `results` and `harness` know SQLite."""

import re

import pytest
from conftest import ROOT

FOLDERS = ["shard_spec", "kernels", "sweeps", "results", "harness"]
INPUT_AND_OUTPUT = {"fstream", "iostream", "cstdio", "filesystem", "unistd.h"}


def includes(folder):
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp")]
    assert sources
    for path in sources:
        for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text(), re.MULTILINE):
            yield str(path.relative_to(ROOT)), header


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_none_after_it(folder):
    barred = {*FOLDERS[FOLDERS.index(folder) + 1 :], "..", "tests", "benchmarks"}
    if "results" in barred:
        barred |= {"SQLiteCpp", "sqlite3.h"}
    assert [(path, header) for path, header in includes(folder) if header.split("/")[0] in barred] == []


@pytest.mark.parametrize("folder", FOLDERS[:2])
def test_the_innermost_folders_do_no_input_or_output(folder):
    assert [(path, header) for path, header in includes(folder) if header in INPUT_AND_OUTPUT] == []
