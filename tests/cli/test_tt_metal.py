"""tt-metal's vectors and results. The files are built here as its sweep framework writes them: with str()."""

import json
from pathlib import Path

import pytest
from result_files import exported, load, result, vector
from tt_metal_files import config, generated, write, write_vectors

RECORDING = Path(__file__).resolve().parents[1] / "data/recordings/tt_metal_hardswish.jsonl"
SHARDED = "eltwise.unary.hardswish.hardswish_sharded"
SPEC = {
    "input_shape": [1, 2, 128, 256],
    "X": 4,
    "Y": 2,
    "sharding_strategy": "BLOCK",
    "shard_orientation": "COL_MAJOR",
    "tensor_hw_as_shard_shape": False,
    "input_layout": "TILE_LAYOUT",
    "shard_height_mul_of_32": True,
}
MEMORY = {
    "strategy": "BLOCK",
    "orientation": "COL_MAJOR",
    "grid": {"y": 2, "x": 4},
    "hw_as_shard_shape": False,
    "tile_layout": True,
}
# What MemoryConfig.to_json() gives in TT-NN 0.59.
L1_JSON = '{"buffer_type":1,"created_with_nd_shard_spec":false,"memory_layout":0}'
WIDTH_JSON = (
    '{"buffer_type":1,"created_with_nd_shard_spec":false,"memory_layout":3,"shard_spec":{"grid":[{"end":{"x":3,"y":1},'
    '"start":{"x":0,"y":0}}],"mode":0,"orientation":1,"physical_shard_shape":null,"shape":[256,32]}}'
)


def test_sharded_vectors_equal_the_recording_of_the_same_sweep(sweep):
    def theirs(ours):
        memory = ours["memory"]
        spec = {
            "input_shape": ours["shape"],
            "X": memory["grid"]["x"],
            "Y": memory["grid"]["y"],
            "sharding_strategy": memory["strategy"],
            "shard_orientation": memory["orientation"],
            "tensor_hw_as_shard_shape": memory["hw_as_shard_shape"],
            "input_layout": ours["layout"] + "_LAYOUT",
            "shard_height_mul_of_32": memory["tile_layout"],
        }
        return {"input_spec": str(spec), "input_a_dtype": "DataType." + ours["dtype"].upper()}

    vectors = [theirs(json.loads(line)["vector"]) for line in RECORDING.read_text().splitlines()]
    got = generated(sweep, write_vectors(sweep, SHARDED, vectors))
    assert len(got) == 768
    assert got == generated(sweep, RECORDING)


def test_the_earlier_sharding_spec_is_read(sweep):
    spec = {
        "input_shape": (2, 32, 64),
        "core_grid_size": (2, 4),
        "sharding_strategy": "TENSOR_HW",
        "shard_orientation": "COL_MAJOR",
        "shard_height_mul_of_32": True,
        "input_layout": "TILED_LAYOUT",
    }
    [got] = generated(sweep, write_vectors(sweep, SHARDED, [{"input_spec": str(spec)}]))
    assert (got["shape"], got["layout"], got["memory"]) == ([2, 32, 64], "TILE", {**MEMORY, "hw_as_shard_shape": True})


def test_interleaved_vectors_keep_scalars_and_memory_configs(sweep):
    parameters = {
        "input_shape": "[256, 256]",
        "eps": "1e-06",
        "input_a_dtype": "DataType.BFLOAT8_B",
        "input_a_layout": "Layout.ROW_MAJOR",
        "input_a_memory_config": config(L1_JSON),
        "output_memory_config": config({"buffer_type": "DRAM", "memory_layout": "INTERLEAVED"}),
    }
    vectors = [
        parameters,
        {**parameters, "input_a_memory_config": config(WIDTH_JSON), "eps": "None"},
        {**parameters, "eps": "0.1", "status": "VectorStatus.ARCHIVED"},
    ]
    plain, sharded = generated(sweep, write_vectors(sweep, "eltwise.unary.logit.logit", vectors))
    assert plain == {
        "op": "logit",
        "params": {"eps": 1e-6},
        "shape": [256, 256],
        "dtype": "bfloat8_b",
        "layout": "ROW_MAJOR",
        "memory": "L1",
        "output_memory": "DRAM",
    }
    assert sharded["params"] == {"eps": None}
    want = {"strategy": "WIDTH", "orientation": "COL_MAJOR", "grid": {"y": 2, "x": 4}, "shard_shape": [256, 32]}
    assert want.items() <= sharded["memory"].items()


def test_a_folder_gives_its_unary_modules_and_says_what_it_left_out(sweep):
    write_vectors(sweep, SHARDED, [{"input_spec": str(SPEC), "approximate": "True"}])
    other = write_vectors(sweep, "eltwise.binary.add.add", [{"input_shape": "[32, 32]"}])
    write(sweep, "vectors_export/generation_manifest.json", {"vector_files": [other.name]})
    assert [got["memory"] for got in generated(sweep, "vectors_export")] == [MEMORY]
    notes = sweep("generate", "--vectors", "vectors_export").stderr
    assert "eltwise.binary.add.add" in notes
    assert "approximate" in notes
    assert "names no op" in sweep("generate", "--vectors", other, status=2).stderr


def test_what_no_vector_can_say_is_left_out_with_a_note(sweep):
    survey = {"input_shape": "{'self': [1, 1, 64, 64]}", "input_dtype": "DataType.INT32"}
    others = {
        "only the module's script": {"input_memory_config": "l1_height_sharded_rm"},
        "the dtype 'FP8_E4M3'": {"input_dtype": "DataType.FP8_E4M3"},
        "WIDTH_SHARDED memory in L1_SMALL": {
            "output_memory_config": config({**json.loads(WIDTH_JSON), "buffer_type": 3})
        },
        "has no shard spec": {"input_memory_config": config({"buffer_type": 1, "memory_layout": 5})},
        "a shape past the limits": {"input_shape": str([2] * 40)},
        "a second tensor": {"input_b_dtype": "DataType.INT32"},
        "the argument 'arg1'": {"arg1": 1},
        "the argument 'scale'": {"scale": "0.5"},
        "not on the device": {"storage_type": "StorageType::HOST"},
    }
    vectors = [survey | extra for extra in [{"input_memory_config": "l1_interleaved"}, *others.values()]]
    module = "eltwise.unary.bitwise.bitwise_not.bitwise_not_survey"
    path = write_vectors(sweep, module, vectors)
    assert [(got["shape"], got["memory"]) for got in generated(sweep, path)] == [([1, 1, 64, 64], "L1")]
    tests = [{"sweep_name": module, "status": "TestStatus.PASS", "original_vector_data": one} for one in vectors]
    for done in (sweep("generate", "--vectors", path), sweep("import", write(sweep, "results.json", tests))):
        assert all(cause in done.stdout + done.stderr for cause in others)
    assert len(exported(sweep)) == 1


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (str(SPEC)[:-20], "malformed Python literal"),
        ("__import__('os').getcwd()", "malformed Python literal"),
        ("[" * 5000, "limit of 32 levels"),
        (str({**SPEC, "X": 0}), "grid x"),
        (str({**SPEC, "sharding_strategy": "DIAGONAL"}), "unknown strategy"),
    ],
    ids=["truncated", "code", "deep", "grid", "strategy"],
)
def test_a_bad_vector_is_refused_with_its_line(sweep, spec, cause):
    path = write_vectors(sweep, SHARDED, [{"input_spec": spec}])
    error = sweep("generate", "--vectors", path, status=2).stderr
    assert f"{path.name}:3: " in error
    assert cause in error


OUTCOMES = [
    ("PASS", {"message": "0.99987"}, "pass", 0.99987),
    ("PASS", {"message": "Max ATOL Delta: 0.5, Max RTOL Delta: 0.1, PCC: 0.9995"}, "pass", 0.9995),
    ("FAIL_ASSERT_EXCEPTION", {"exception": "-1.5e-05"}, "fail", -1.5e-5),
    ("FAIL_ASSERT_EXCEPTION", {"exception": "TT_FATAL @ a.cpp:1: 0.5 is no size"}, "error", None),
    ("FAIL_ASSERT_EXCEPTION", {"exception": "0.5 is no size"}, "error", None),
    ("FAIL_CRASH_HANG", {"exception": "TEST TIMED OUT (CRASH / HANG)"}, "crash", None),
    ("FAIL_L1_OUT_OF_MEM", {"exception": "Out of Memory"}, "out_of_memory", None),
    ("NOT_RUN", {"exception": "INVALID VECTOR: odd rows"}, "invalid", None),
    ("NOT_RUN", {"exception": "SKIPPED DUE TO PREVIOUS TIMEOUT"}, "not_run", None),
]
SPECS = [{**SPEC, "input_shape": [number + 1, 128, 256]} for number in range(len(OUTCOMES))]


def check_outcomes(sweep):
    lines = exported(sweep)
    assert [(line["status"], line["pcc"]) for line in lines] == [outcome[2:] for outcome in OUTCOMES]
    assert [line["vector"]["shape"] for line in lines] == [spec["input_shape"] for spec in SPECS]
    assert all(line["vector"]["memory"] == MEMORY and line["warm_op_us"] == 1500 for line in lines)
    assert sweep.sql("SELECT device, git_commit, started_at FROM runs")[-1] == {
        "device": "tt-metal",
        "git_commit": "abc1234",
        "started_at": "2026-01-31T04:30:00Z",
    }


def test_older_results_are_joined_with_their_vectors(sweep):
    common = {"sweep_name": SHARDED, "e2e_perf": "1.5", "timestamp": "2026-01-31_04-30-00", "git_hash": "abc1234"}
    tests = [
        {**common, "input_hash": f"{number:056x}", "status": f"TestStatus.{status}", **texts}
        for number, (status, texts, *_) in enumerate(OUTCOMES)
    ]
    results = write(sweep, f"results_export/{SHARDED}.json", tests)
    assert "--vectors" in sweep("import", results, status=2).stderr
    vectors = write_vectors(sweep, SHARDED, [{"input_spec": str(spec)} for spec in SPECS], "elsewhere")
    sweep("import", results, "--vectors", vectors)
    check_outcomes(sweep)
    vectors.parent.rename(sweep.folder / "vectors_export")
    sweep("import", results)
    check_outcomes(sweep)


def newer_parameters(spec):
    def column(value):
        if isinstance(value, int):
            return {"param_value_numeric": float(value)}
        return {"param_value_text" if isinstance(value, str) else "param_value_json": value}

    empty = dict.fromkeys(["param_value_numeric", "param_value_text", "param_value_json"])
    named = {f"input_spec.{name}": value for name, value in spec.items()} | {"input_a_dtype": "DataType.BFLOAT16"}
    return [{"param_name": name, **empty, **column(value)} for name, value in sorted(named.items())]


def newer_tests():
    return [
        {
            "full_test_name": SHARDED,
            "test_start_ts": "2026-01-31T05:30:00.123456+01:00",
            "git_sha": "abc1234",
            "status": status.lower().replace("not_run", "skipped"),
            "error_message": str(texts.get("exception")),
            "metrics": [
                {"metric_name": "e2e_perf_ms", "metric_value": 1.5},
                {"metric_name": "device_x", "metric_value": float("nan")},
            ],
            "op_params_set": newer_parameters(spec),
            **texts,
        }
        for spec, (status, texts, *_) in zip(SPECS, OUTCOMES, strict=True)
    ]


def test_newer_results_count_once_beside_their_oprun(sweep):
    write(sweep, "results_export/eltwise_0a1b_20260131.json", newer_tests())
    oprun = write(sweep, "results_export/oprun_host.json", {"host": "h", "tests": newer_tests()})
    for path in ("results_export", oprun):
        sweep("import", path)
        check_outcomes(sweep)


def test_truncated_results_are_refused_wherever_they_end(sweep):
    path = write(sweep, "oprun.json", {"host": "h", "tests": newer_tests()})
    text = path.read_text()
    for size in [*range(1, len(text), len(text) // 25), len(text) - 1]:
        path.write_text(text[:size])
        assert "oprun.json:" in sweep("import", "oprun.json", status=2).stderr
    assert not (sweep.folder / "sweep.db").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 100_000, "limit of 32 levels"),
        ('[{"a": [' + "1," * 2**20 + "1]}]", "limit of 1048576 bytes"),
        ("[1]", "item 1 of the list of tests is not an object"),
        ("[true]", "item 1 of the list of tests is not an object"),
        ("[]", "no result"),
        (json.dumps([{"full_test_name": SHARDED, "op_params_set": [{"param_name": "a." * 99}]}]), "32 levels"),
    ],
    ids=["deep", "long", "number", "flag", "empty", "dotted"],
)
def test_limits_and_forms_hold(sweep, text, cause):
    (sweep.folder / "bad.json").write_text(text)
    assert cause in sweep("import", "bad.json", status=2).stderr


def test_a_file_past_the_limit_is_refused_unread(sweep):
    with (sweep.folder / "huge.json").open("w") as file:
        file.write("[")
        file.truncate(2**29 + 1)
    assert "limit of 536870912 bytes" in sweep("import", "huge.json", status=2).stderr


def test_the_export_is_an_oprun_that_reads_back(sweep):
    ranges = [{"start": {"x": 1, "y": 1}, "end": {"x": 2, "y": 1}}]
    explicit = {"strategy": "HEIGHT", "orientation": "COL_MAJOR", "grid": ranges, "shard_shape": [32, 64]}
    lines = [
        {"vector": vector(0, shape=SPEC["input_shape"], memory=MEMORY), "status": "pass", "pcc": 0.9999},
        {"vector": vector(1, "hardtanh", params={"min_val": 0}, output_memory=explicit), "status": "fail", "pcc": 0.5},
        result(2, "timeout"),
        result(3, "invalid", message="why"),
        result(4, "error", expected="T-1"),
    ]
    load(sweep, lines, "--device", "model", "--chip", "n150")
    ours = exported(sweep)
    oprun = json.loads(sweep("export", "--format", "tt-metal").stdout)
    tests = oprun["tests"]
    assert (oprun["status"], oprun["card_type"]) == ("fail", "model of n150")
    assert [test["status"] for test in tests] == [
        "pass",
        "fail_assert_exception",
        "fail_crash_hang",
        "skipped",
        "fail_assert_exception",
    ]
    assert (tests[0]["full_test_name"], tests[0]["message"]) == (SHARDED, "0.9999")
    assert tests[0]["op_params_set"] == newer_parameters(SPEC)

    sweep("import", write(sweep, "whole.json", oprun))
    assert exported(sweep) == ours
    # Without our own copy of each result, tt-metal's fields alone still give the vectors.
    sweep("import", write(sweep, "theirs.json", [{**test, "config": None} for test in tests]))
    assert [(line["id"], line["pcc"]) for line in exported(sweep)] == [(line["id"], line["pcc"]) for line in ours]
    assert [line["status"] for line in exported(sweep)] == ["pass", "fail", "crash", "invalid", "error"]
