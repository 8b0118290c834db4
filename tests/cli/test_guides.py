"""The commands of docs/guides/ run, and exit as the guides say. The model or the stand-in takes the place of TT-NN."""

import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import ROOT

STAND_INS = Path(__file__).with_name("stand_ins")


def steps(guide):
    """Each command of the `console` blocks, with its exit status: 0, unless an `echo $?` after it shows another."""
    text = (ROOT / "docs" / "guides" / f"{guide}.md").read_text(encoding="utf-8")
    found = []
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            if command == "echo $?":
                found[-1][1] = int(output)
            else:
                found.append([command, 0])
    return found


def follow(sweep, guide, replacements, environment):
    """Runs the guide in one shell, as a reader would."""
    script = "".join(
        f"{command}\n[[ $? == {status} ]] || {{ echo 'command {number} did not exit with {status}'; exit 1; }}\n"
        for number, (command, status) in enumerate(steps(guide), 1)
    )
    for old, new in replacements.items():
        assert old in script
        script = script.replace(old, new)
    programs = sweep.folder / "bin"
    programs.mkdir()
    (programs / "sweep").symlink_to(sweep.path)
    (programs / "sweep-nightly").symlink_to(ROOT / "scripts" / "nightly")
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=sweep.folder,
        env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}", "SWEEP_PROGRAM": str(sweep.path), **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout


def test_the_guide_to_a_kernel_edit(sweep, host):
    kernels = sweep.folder / "kernels"
    kernels.mkdir()
    (kernels / "trunc.h").write_text("step // f * negative_third_256")
    replacements = {
        "ckernel_sfpu_cbrt": "trunc",
        "--op cbrt": "--op trunc --device ttnn",
        "0x1.c09806p0f": "step",
        "0x1.c19806p0f": "inexact",
    }
    paths = {"KERNELS": str(kernels), "TT_METAL_KERNEL_PATH": str(kernels)}
    output = follow(sweep, "kernel-edit", replacements, host.environment(simulator=True, compiles=0) | paths)
    assert "nothing has to run" in output
    assert "| trunc | bfloat16 |" in (sweep.folder / "table.md").read_text(encoding="utf-8")


def test_the_guide_to_the_nightly(sweep):
    (sweep.folder / "ckernel_sfpu_cbrt.h").touch()
    replacements = {"--device ttnn": "--device model"}
    replacements |= {f"--night {night}": f"--night {night} --fault bad-range" for night in ("tuesday", "wednesday")}
    follow(sweep, "nightly", replacements, {"KERNELS": str(sweep.folder)})
    assert "import ttnn" in (sweep.folder / "ticket.md").read_text(encoding="utf-8")
    assert (sweep.folder / "nightly" / "dashboard" / "index.html").is_file()


def test_the_guide_to_a_model(sweep):
    program = "import ttnn; ttnn.log1p = ttnn.exp = ttnn.relu; x = ttnn.Tensor([-16, 16])\nttnn.softplus(x)\n"
    (sweep.folder / "model.py").write_text(program)
    # The fault is planted in softplus, so it goes when that call does.
    planted = "$(grep -q softplus calls.jsonl && echo --fault bad-range)"
    replacements = {"-- python": f"-- '{sys.executable}'", "--device ttnn": f"--device model {planted}"}
    output = follow(sweep, "model", replacements, {"PYTHONPATH": str(STAND_INS / "registered")})
    assert "meets a known fault" in output
    assert "model.py:2: softplus" in output
