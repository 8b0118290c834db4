"""From `pip install` to a real result: the default device, --simulator, `doctor` and the watcher."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from stand_in_driver import install_cards
from stand_in_host import relu

STAND_INS = Path(__file__).with_name("stand_ins")
SIMULATOR = (
    "void libttsim_init() {} unsigned libttsim_pci_config_rd32(unsigned, unsigned) { return ID << 16 | 0x1e52; }"
)
SFPI_VERSION = "sfpi_version='7.89.0'\nsfpi_x86_64_debian_txz_hash='de16'\nsfpi_aarch64_debian_txz_hash='de16'\n"
ASSERT = "Device 0 worker core(x= 1,y= 0) virtual(x=19,y=18): TRISC0 tripped an assert on line 57."


@pytest.fixture(scope="module")
def simulators(tmp_path_factory):
    """Libraries that tell their chip as ttsim does, under names that tell nothing."""
    folder = tmp_path_factory.mktemp("my simulators")
    for name, chip_id in ("first", "0x401eU"), ("second", "0xb140U"):
        compiler = ["c++", "-shared", "-fPIC", f"-DID={chip_id}", "-xc++", "-", "-o", folder / name]
        subprocess.run(compiler, input=f'extern "C" {{ {SIMULATOR} }}', text=True, check=True)
    return folder


@pytest.fixture
def wheel(host, sweep):
    """The environment of a TT-NN with a wheel's other files. It has no kernel compiler."""
    descriptors = sweep.folder / "root/tt_metal/soc_descriptors"
    descriptors.mkdir(parents=True)
    for name in ("wormhole_b0_80_arch", "blackhole_140_arch"):
        (descriptors / f"{name}.yaml").write_text(name)
    (descriptors.parent / "sfpi-version").write_text(SFPI_VERSION)
    return host.environment() | {"TT_METAL_RUNTIME_ROOT": str(sweep.folder / "root")}


def install_compiler(sweep, version):
    program = sweep.folder / "root/runtime/sfpi/compiler/bin/riscv-tt-elf-g++"
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\necho 'riscv-tt-elf-g++ (tenstorrent/sfpi:{version}[1]) 15.1.0'\n")
    program.chmod(0o755)


def doctor(sweep, env, *flags, status):
    answer = json.loads(sweep("doctor", "--json", *flags, env=env, status=status).stdout)
    assert answer["ok"] == (status == 0)
    return {check["name"]: check for check in answer["checks"]}


def test_the_default_device_is_ttnn_where_the_interpreter_has_it(host, sweep):
    command = ["run", "--vectors", "vectors.jsonl"]
    (sweep.folder / "ttnn").mkdir()
    assert "100.0%); on the built-in model" in sweep(*command, env={"PYTHONPATH": sweep.folder}).stdout
    assert "model" not in sweep(*command, env=host.environment()).stdout
    sweep(*command, "--device", "model", env=host.environment())
    sweep(*command, "--fault", "leak", env=host.environment())
    assert [run["device"] for run in sweep.sql("SELECT device FROM runs")] == ["model", "ttnn", "model", "model"]
    sweep(*command, env={"SWEEP_PYTHON": "no-such-python", "TT_METAL_CACHE": sweep.folder}, status=2)


@pytest.mark.parametrize(("name", "descriptor"), [("first", "wormhole_b0_80_arch"), ("second", "blackhole_140_arch")])
def test_a_simulators_file_is_all_that_a_run_needs(host, sweep, wheel, simulators, name, descriptor):
    sweep("run", "--vectors", "vectors.jsonl", "--simulator", simulators / name, env=wheel | {"TT_VISIBLE_DEVICES": ""})
    assert sweep.sql("SELECT device, platform FROM runs") == [{"device": "ttnn", "platform": "simulator"}]
    assert set(host.record("simulators")) == {f"{descriptor} 1 1"}
    assert sorted(path.name for path in simulators.iterdir()) == ["first", "second"]


def test_an_empty_name_for_the_simulator_opens_no_card(host):
    assert "--simulator needs" in host.run("--simulator", "", status=2).stderr
    assert host.record("opened") == []


def test_later_commands_and_scripts_run_on_the_runs_simulator(host, sweep, wheel, simulators):
    host.choose([relu(96)])
    env = wheel | {"STAND_IN": json.dumps({"faults": [{"act": "wrong", "op": "relu"}]})}
    flags = ["--vectors", "vectors.jsonl", "--probes", 0, "--simulator", simulators / "first"]
    assert f"--simulator '{simulators}/first'" in sweep("run", *flags, env=env, status=1).stdout
    sweep("ticket", "--calls", 1, env=env)
    sweep("repro", host.results()[0]["id"])
    [script] = sweep.folder.glob("test_relu_*.py")
    assert subprocess.run([sys.executable, script], env=env, capture_output=True, check=False).returncode == 1
    subprocess.run([sys.executable, script, "--simulator", simulators / "second"], env=wheel, check=True)
    assert len(host.record("simulators")) == len(host.record("opened"))
    assert [line.split("_")[0] for line in host.record("simulators")[-2:]] == ["wormhole", "blackhole"]


@pytest.mark.parametrize("simulator", [True, False])
def test_a_result_says_where_the_simulator_runs_other_code(host, simulator):
    host.choose([relu(64, op="signbit"), relu(96)])
    host.run(simulator=simulator, status=None)
    assert ["other code" in (row["warning"] or "") for row in host.results("1")] == [simulator, False]


@pytest.mark.parametrize(("version", "status"), [("7.89.0", "ok"), ("7.87.0", "warning")])
def test_doctor_ends_with_a_real_vector(host, sweep, wheel, simulators, version, status):
    install_compiler(sweep, version)
    checks = doctor(sweep, wheel, "--simulator", simulators / "first", status=0)
    assert (checks["compiler"]["status"], checks["vector"]["status"]) == (status, "ok")
    assert {"interpreter", "torch", "ttnn", "simulator", "cache", "lock folder", "reset command"} < set(checks)
    assert host.record("calls") == ["heaviside bfloat16 32"]


@pytest.mark.parametrize(
    ("lack", "cure"),
    [
        ("ttnn", "pip install ttnn"),
        ("torch", "pip install torch"),
        ("compiler", "https://github.com/tenstorrent/sfpi/releases/download/7.89.0/sfpi_7.89.0_"),
        ("card", "--simulator FILE"),
        ("simulator", "https://github.com/tenstorrent/ttsim/releases"),
    ],
)
def test_doctor_and_a_run_name_the_cure(sweep, wheel, lack, cure):
    flags = ["--device", "ttnn"]
    env = wheel | {"SWEEP_HOST_ROOT": sweep.folder, "STAND_IN": json.dumps({"unopenable": "it does not open"})}
    if lack != "compiler":
        install_compiler(sweep, "7.89.0")
    if lack != "card":
        env |= install_cards(sweep.folder)
    if lack in ("ttnn", "torch"):
        env["PYTHONPATH"] = sweep.folder / "some"
        env["PYTHONPATH"].mkdir()
        for module in set(STAND_INS.glob("*.py")) - {STAND_INS / f"{lack}.py"}:
            (env["PYTHONPATH"] / module.name).symlink_to(module)
    if lack == "simulator":
        flags += ["--simulator", "vectors.jsonl"]
        (sweep.folder / "vectors.jsonl").touch()
    check = doctor(sweep, env, *flags, status=1)[lack]
    assert (check["status"], cure in check["cure"]) == ("missing", True)
    failed = sweep("run", "--op", "relu", "--suite", "smoke", *flags, env=env, status=None)
    assert failed.returncode in (2, 3)
    assert cure in failed.stderr
    assert len(failed.stderr.splitlines()) <= 7


def test_doctor_fails_on_a_card_that_computes_wrongly_and_resets_nothing(host, sweep, wheel):
    install_compiler(sweep, "7.89.0")
    env = wheel | install_cards(sweep.folder) | {"STAND_IN": json.dumps({"faults": [{"act": "wrong"}]})}
    checks = doctor(sweep, env, "--reset-command", "tt-smi -r", status=1)
    assert (checks["reset command"]["status"], checks["vector"]["status"]) == ("ok", "missing")
    assert doctor(sweep, env, "--reset-command", "no-such-smi -r", status=1)["reset command"]["status"] == "warning"
    assert host.record("resets") == []


@pytest.mark.parametrize("variable", ["TT_METAL_CACHE", "SWEEP_LOCK_DIR"])
def test_doctor_names_the_variable_for_a_folder_that_cannot_be_written(sweep, wheel, variable):
    checks = doctor(sweep, wheel | {variable: "/dev/null/folder"}, status=1).values()
    assert any(check["status"] == "missing" and variable in check["cure"] for check in checks)


@pytest.mark.parametrize("watcher", ["1", ""])
def test_the_watchers_log_is_kept_after_a_crash(host, sweep, watcher):
    host.run(faults=[{"act": "crash", "width": 96, "op": "relu"}], env={"TT_METAL_WATCHER": watcher}, status=1)
    kept = [line.split(" as ")[1] for line in host.results()[0]["message"].splitlines() if "log is kept" in line]
    assert [Path(path).read_text() for path in kept] == (["watching"] if watcher else [])


def test_a_ticket_has_the_core_and_line_of_an_assert_and_keeps_its_verdict(host, sweep):
    host.choose([relu(96)])
    faults = [{"act": "stop", "op": "relu", "watched": True, "words": ASSERT}, {"act": "wrong", "op": "relu"}]
    host.run(faults=faults, status=1)
    ticket = sweep("ticket", "--calls", 1, env=host.environment(*faults)).stdout
    assert ASSERT in ticket.partition("## With the watcher")[2]
    assert ticket.splitlines()[0] == "# relu gives wrong values"
    assert host.outcomes() == [(96, "fail", None)]
