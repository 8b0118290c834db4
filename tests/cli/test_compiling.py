"""The shared kernel cache, its limit, and the precompilers that compile ahead, with the stand-in's compiler."""

import fcntl
import json
from collections import Counter

import pytest
from stand_in_host import SHARDED, relu
from watching import is_alive


def choose_shards(host, count, first=2):
    host.choose([relu(32 * tiles, memory=SHARDED) for tiles in range(first, first + count)])


def compiled_by(host, who=""):
    return [line.split(" ", 1)[1] for line in host.record("compiled") if line.startswith(who)]


def readers_in_cache(host):
    return set(host.sweep.folder.glob("sweep/*/**/kernels/reader/*"))


def test_precompilers_compile_ahead_on_a_mock_and_no_kernel_is_compiled_twice(host):
    choose_shards(host, 50)
    flags = ["--compile-jobs", 2, "--device-id", 0, "--device-id", 1]
    output = host.run(*flags, cards=2, compiles=0.3, awaits_precompiler=True).stdout
    assert host.results() == []
    assert set(Counter(compiled_by(host)).values()) == {1}
    assert compiled_by(host, "precompiler")
    assert sorted(host.record("opened")) == ["0", "1"]
    assert all("of the card" in json.loads(descriptor) for descriptor in host.record("mocks"))
    assert len([call for call in host.record("calls") if call.startswith("relu")]) == 50
    ready = len(host.results("kernels_ready"))
    assert 0 < ready <= len(compiled_by(host, "precompiler"))
    assert f"{ready} of 50 vectors found their kernels ready" in output


def test_a_second_run_starts_no_precompiler_and_an_edited_kernel_is_compiled_again(host):
    choose_shards(host, 6)
    assert "0 of 6 vectors found" in host.run("--compile-jobs", 0, compiles=0).stdout
    assert "6 of 6 vectors found" in host.run("--compile-jobs", 1, compiles=0).stdout
    assert host.record("mocks") == []
    assert "0 of 6 vectors found" in host.run("--compile-jobs", 0, compiles=0, source="edited").stdout


def test_workers_of_an_old_release_keep_their_own_kernels_and_get_no_precompiler(host):
    choose_shards(host, 12)
    host.run("--compile-jobs", 1, "--device-id", 0, "--device-id", 1, cards=2, compiles=0.03, version="0.59.0")
    assert sum(kernel.startswith("heaviside") for kernel in compiled_by(host)) == 2
    assert host.record("mocks") == []


@pytest.mark.parametrize("fate", ["dies", "hangs"])
def test_a_run_outlives_its_precompilers(host, fate):
    choose_shards(host, 16)
    host.run("--compile-jobs", 1, "--timeout", 4, compiles=0.15, precompiler=fate, awaits_precompiler=True)
    assert host.record("mocks")
    assert (host.results(), host.record("opened")) == ([], ["0"])
    assert not any(is_alive(int(pid)) for pid in host.record("hung"))


def test_the_least_recently_used_kernels_are_pruned(host):
    def run(first, *flags):
        choose_shards(host, 2, first)
        before = readers_in_cache(host)
        host.run("--compile-jobs", 0, *flags, compiles=0)
        return readers_in_cache(host) - before

    oldest, unused = run(2), run(4)
    (host.sweep.folder / "sweep" / "notes.txt").write_text("the user's")
    # Seven kernels of 200 KiB: five readers, relu and the health check. There is room for five.
    run(2, "--cache-limit", "1.15M")
    assert readers_in_cache(host) == oldest
    assert unused and (host.sweep.folder / "sweep" / "notes.txt").exists()


def test_nothing_is_pruned_under_a_live_run(host):
    cache = host.sweep.folder / "sweep"
    cache.mkdir()
    with (cache / "in-use").open("w") as other_run:
        fcntl.flock(other_run, fcntl.LOCK_SH)
        host.run("--compile-jobs", 0, compiles=0, env={"SWEEP_CACHE_LIMIT": "0"})
    assert readers_in_cache(host)
    assert "raise --cache-limit" in host.run("--compile-jobs", 0, compiles=0, env={"SWEEP_CACHE_LIMIT": "0"}).stderr
    assert not readers_in_cache(host)


@pytest.mark.parametrize("limit", ["10", "-1G", "lots", "nanG", "1e30T"])
def test_a_limit_that_is_no_size_is_refused(host, limit):
    assert "--cache-limit must be a size" in host.run(f"--cache-limit={limit}", status=2).stderr
    assert host.record("opened") == []
