"""A user's code is theirs: its dtypes, its modules, and the edits that must keep `--resume` from going on."""

import json
import os

import pytest
from result_files import write_lines

RELU = """
import ttnn

def golden(x):
    return x * (x > 0)

def op(x, memory_config):
{body}
    return ttnn.relu(x, memory_config=memory_config)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def ops_file(name, module, **keys):
    return json.dumps({"ops": [{"name": name, "function": f"{module}:op", "reference": f"{module}:golden", **keys}]})


def choose(host, *ops, dtypes=("float32",)):
    vectors = [{"op": op, "shape": [32, 64], "memory": "DRAM", "dtype": dtype} for op in ops for dtype in dtypes]
    write_lines(host.sweep.folder / "vectors.jsonl", vectors)


def test_only_a_refusal_drops_a_dtype(sweep, host):
    body = """
    if x.dtype in (ttnn.uint8, ttnn.bfloat4_b):
        raise TypeError("too narrow")
    if x.dtype == ttnn.float32:
        raise RuntimeError("trisc1 build failed. Log: kernel.cpp:12:3: error: 'slope' was not declared")
    if x.dtype == ttnn.uint32:
        return golden()
    if x.dtype == ttnn.uint16:
        return misspelt"""
    write(sweep.folder, {"mine.py": RELU.format(body=body), "ops.json": ops_file("mine", "mine")})
    choose(host, "mine", dtypes=["bfloat16", "float32", "int32", "uint8", "uint16", "uint32"])
    done = host.run("--ops", "ops.json", faults=[{"act": "wrong", "dtype": "int32", "op": "relu"}], status=1)
    statuses = {row["dtype"]: row["status"] for row in host.results("1")}
    assert statuses.pop("uint32") == "error"
    assert statuses == {"bfloat16": "pass", "float32": "error", "int32": "fail", "uint8": "invalid", "uint16": "error"}
    assert "mine is not swept in bfloat4_b, uint8" in done.stdout


def test_each_folder_has_its_own_modules(sweep, host):
    """The worker has an `errors` too, and the op imports it only as it is called."""
    kernels = """
import ttnn
from parts import scale

def op(x, memory_config):
    import errors
    return ttnn.unary("scale", lambda v: v * errors.FACTOR)(x, memory_config=memory_config)

def golden(x):
    return x * scale.FACTOR
"""
    for name, op, reference in [("a", 2, 2), ("b", 4, 4), ("c", 2, 8)]:
        files = {"kernels.py": kernels, "errors.py": f"FACTOR = {op}", "parts/scale.py": f"FACTOR = {reference}"}
        write(sweep.folder / name, {**files, "ops.json": ops_file(name, "kernels", dtypes=["float32"])})
    choose(host, "a", "b", "c")
    host.run(*(f"--ops={name}/ops.json" for name in "abc"), status=1)
    assert {row["op"]: row["status"] for row in host.results("1")} == {"a": "pass", "b": "pass", "c": "fail"}


@pytest.fixture
def resume(sweep, host):
    body = """
    import pathlib, late
    pathlib.Path(__file__).with_name("slope.txt").read_text()"""
    files = {"late.py": "A = 1", "slope.txt": "1", "device/compute.cpp": '#include "../../shared.h"\n// 1'}
    files |= {"mine.py": RELU.format(body=body) + "# 1", "ops.json": ops_file("mine", "mine", dtypes=["float32"])}
    write(sweep.folder / "ops", files)
    write(sweep.folder, {"shared.h": "// 1", "metal/tt_metal/relu.h": "// 1"})
    choose(host, "mine")

    def call():
        said = host.run("--ops", "ops/ops.json", "--resume", env={"TT_METAL_HOME": sweep.folder / "metal"}).stdout
        return len(sweep.sql("SELECT run FROM runs")), said

    call()
    return call


def test_resume_starts_anew_after_each_edit_and_only_then(sweep, resume):
    write(sweep.folder / "ops", {"results.txt": "red", "test_other.py": "B = 2"})
    os.utime(sweep.folder / "ops" / "mine.py", (1, 1))
    assert resume()[0] == 1
    edits = ["ops/mine.py", "ops/late.py", "ops/slope.txt", "ops/device/compute.cpp", "shared.h"]
    for count, name in enumerate([*edits, "metal/tt_metal/relu.h"], start=2):
        path = sweep.folder / name
        before = path.stat()
        path.write_text(path.read_text()[:-1] + "2")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        runs, said = resume()
        assert runs == count, name
        assert ("your ops has changed" if name in edits else "its kernels has changed") in said


def test_resume_sees_an_edit_in_a_folder_beside_that_of_the_ops(sweep, host):
    body = """
    import lazy
    (ROOT / "kern" / "gate.cpp").read_text()"""
    start = "import pathlib, sys\nROOT = pathlib.Path(__file__).parent.parent\nsys.path.insert(0, str(ROOT / 'lib'))\n"
    files = {
        "ops/mine.py": start + RELU.format(body=body),
        "ops/ops.json": ops_file("mine", "mine", dtypes=["float32"]),
    }
    write(sweep.folder, {**files, "kern/gate.cpp": "// 1", "lib/lazy.py": "A = 1"})
    choose(host, "mine")
    for runs, edit in (
        (1, {}),
        (1, {"other/notes.txt": "a"}),
        (2, {"kern/gate.cpp": "// 2"}),
        (3, {"lib/lazy.py": "A = 2"}),
    ):
        write(sweep.folder, edit)
        host.run("--ops", "ops/ops.json", "--resume")
        assert len(sweep.sql("SELECT run FROM runs")) == runs, edit


def test_a_run_without_a_fingerprint_is_not_resumed(sweep, resume):
    sweep.sql("UPDATE runs SET settings = json_remove(settings, '$.ops_fingerprint', '$.runtime_fingerprint')")
    runs, said = resume()
    assert runs == 2
    assert "no fingerprint" in said


def test_code_that_cannot_be_hashed_is_never_resumed(sweep, resume):
    with (sweep.folder / "ops" / "huge.h").open("w") as sparse:
        sparse.truncate(2 << 30)
    assert [resume()[0] for _ in range(2)] == [2, 3]


def test_partitions_merge_into_one_series_whatever_their_fingerprints(sweep, host):
    for part in (1, 2):
        write(sweep.folder, {"metal/relu.h": f"// {part}"})
        host.run("--partition", f"{part}/2", "--db", f"{part}.db", env={"TT_METAL_HOME": "metal"}, status=None)
    assert len({sweep.sql("SELECT settings FROM runs", db=f"{part}.db")[0]["settings"] for part in (1, 2)}) == 2
    sweep("merge", "1.db", "2.db")
    assert sweep.sql("SELECT state FROM runs") == [{"state": "finished"}]
