"""Real boards, `sweep warm` for them, and source builds, on the stand-in."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from result_files import load, result
from stand_in_driver import install_cards
from stand_in_host import SHARDED, relu

TAGLESS = "0.1.dev1"


def warm(host, *flags, status=0, env=None, **plan):
    command = ["warm", "--vectors", "vectors.jsonl", "--device", "ttnn", "--python", sys.executable, "--jobs", 1]
    return host.sweep(*command, *flags, status=status, env=host.environment(compiles=0, **plan) | (env or {}))


def marks(host):
    return list(host.sweep.folder.glob("sweep/shared-*/keys/*/*"))


def compiled_by_workers(host):
    return [line for line in host.record("compiled") if line.startswith("worker")]


@pytest.mark.parametrize(
    ("plan", "chip"),
    [
        ({"board": "n150"}, "n150"),
        ({"board": "n300"}, "n300"),
        ({"board": "p100", "blackhole": True, "dram_banks": 7}, "p100"),
        ({"board": "p300", "blackhole": True}, "blackhole-13x10"),
    ],
)
def test_a_board_is_stored_as_what_it_is(host, plan, chip):
    graph = host.sweep.folder / "tt_metal/fabric/mesh_graph_descriptors/p150_mesh_graph_descriptor.textproto"
    graph.parent.mkdir(parents=True)
    graph.touch()
    host.run("--compile-jobs", 0, compiles=0, env={"TT_METAL_HOME": str(host.sweep.folder)}, **plan)
    assert host.sweep.sql("SELECT board, chip FROM runs") == [{"board": plan["board"], "chip": chip}]


@pytest.mark.parametrize("flags", [[], ["--chip", "blackhole"]])
def test_a_p100_gets_no_shard_in_an_eighth_bank(host, flags):
    in_banks = [{"strategy": "WIDTH", "buffer": "DRAM", "grid": {"y": 1, "x": banks}} for banks in (7, 8)]
    host.choose([relu(32 * memory["grid"]["x"], memory=memory) for memory in in_banks])
    host.run(*flags, board="p100", blackhole=True, dram_banks=7)
    assert host.outcomes() == [(256, "invalid", None)]


@pytest.mark.parametrize(
    ("board", "stored", "chip", "is_kept"),
    [("n300", "n150", "n300", True), ("p100", "blackhole", "p100", True), ("n150", "n150", "n300", False)],
)
def test_a_series_goes_on_from_runs_that_name_its_chip_otherwise(sweep, board, stored, chip, is_kept):
    for status, name in (("pass", stored), ("fail", chip)):
        load(sweep, [{**result(0, status), "device": "ttnn", "board": board, "chip": name}])
    assert ("against run 1" in sweep("diff", status=1 if is_kept else 0).stdout) == is_kept


def test_warm_asks_for_the_board_until_a_card_has_opened_and_then_mocks_that_card(host):
    assert "--chip" in warm(host, status=3, env=install_cards(host.sweep.folder), board="n300").stderr
    host.run("--compile-jobs", 0, compiles=0, board="n300")
    assert "for n300-8x8" in warm(host, board="n300").stdout
    # The mock of an n300 takes calls only with one harvested row.
    assert json.loads(host.record("mocks")[-1]) == "# of the card\nboard_type: n300\nharvest_mask: 1\n"


def test_boards_with_one_grid_have_marks_of_their_own(host):
    for board in ("n150", "n300"):
        warm(host, "--chip", board, board=board)
    assert sorted(folder.name[:8] for folder in {mark.parent for mark in marks(host)}) == ["n150-8x8", "n300-8x8"]


def test_warm_launches_where_a_capture_compiles_nothing_and_covers_the_controls_of_a_failure(host):
    host.choose([relu(64, memory=SHARDED)])
    warm(host, "--chip", "n150", capture_compiles=False)
    host.run(compiles=0, capture_compiles=False, faults=[{"act": "wrong", "op": "relu"}], status=1)
    assert any(call.startswith("identity") for call in host.record("calls"))
    assert compiled_by_workers(host) == []


def test_warm_fails_and_marks_nothing_if_the_mock_refuses_a_plain_call(host):
    assert "grid is too small" in warm(host, "--chip", "n150", status=3, mock_refuses=["heaviside", "relu"]).stderr
    assert marks(host) == []


def test_a_refused_call_leaves_no_mark(host):
    host.choose([relu(64)])
    assert "1 were refused" in warm(host, "--chip", "n150", mock_refuses=["relu"]).stdout
    before = len(marks(host))
    warm(host, "--chip", "n150")
    assert len(marks(host)) == before + 1


@pytest.mark.parametrize("plan", [{"never_builds": ["relu"]}, {"precompiler": "dies"}])
def test_warm_fails_if_a_kernel_is_left_cold(host, plan):
    host.choose([relu(64)])
    assert "left cold: relu" in warm(host, "--chip", "n150", status=3, **plan).stderr


def test_a_tagless_build_is_tried_once_and_then_shares_its_cache(host):
    warm(host, "--chip", "n150", version=TAGLESS)
    mocks = host.record("mocks")
    assert "4 of 4 vectors found their kernels ready" in host.run(compiles=0, version=TAGLESS).stdout
    assert host.record("mocks") == mocks


def test_a_tagless_build_that_compiles_anew_in_each_process_shares_nothing(host):
    assert "could not share" in warm(host, "--chip", "n150", status=3, version=TAGLESS, keeps_kernels=False).stderr
    assert host.record("opened") == []


def test_the_package_is_found_below_a_checkouts_ttnn_folder(host):
    checkout = host.sweep.folder / "tt-metal"
    shutil.copytree(Path(__file__).with_name("stand_ins"), checkout)
    (checkout / "ttnn/ttnn").mkdir(parents=True)
    (checkout / "ttnn.py").rename(checkout / "ttnn/ttnn/__init__.py")
    flags = ["--op", "halve", "--suite", "smoke", "--device", "ttnn", "--python", sys.executable]
    host.sweep("run", *flags, env={**host.environment(), "PYTHONPATH": str(checkout)})
    assert host.results("status = 'pass'")


def test_a_worker_that_dies_leaves_no_temporary_folder(host):
    temporary = host.sweep.folder / "tmp"
    temporary.mkdir()
    crash = {"act": "crash", "op": "relu", "width": 160}
    host.run("--compile-jobs", 0, compiles=0, faults=[crash], status=1, env={"TMPDIR": str(temporary)})
    assert list(host.sweep.folder.glob("**/umd_*")) == []


@pytest.mark.parametrize("is_package", [False, True])
def test_the_wheels_launcher_takes_no_bare_ttnn_folder_for_the_package(tmp_path, is_package):
    (tmp_path / "ttnn").mkdir()
    if is_package:
        (tmp_path / "ttnn/__init__.py").touch()
    path = f"{tmp_path}:{Path(__file__).parents[2] / 'scripts'}"
    command = [sys.executable, "-SBc", "import ttnn_sweep; print(ttnn_sweep.has_ttnn())"]
    assert subprocess.check_output(command, env={"PYTHONPATH": path}, text=True).strip() == str(is_package)
