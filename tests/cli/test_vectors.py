"""Choosing vectors: generate, explain, suite files, and real shapes."""

import json
from collections import Counter
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[1] / "data"
TABLE = DATA / "tables" / "aten.hardtanh.default.md"
BLOCK = {"strategy": "BLOCK", "orientation": "COL_MAJOR", "grid": {"y": 2, "x": 4}}
HEAVISIDE = {"op": "heaviside", "params": {"value": 0.5}, "shape": [2, 1, 128, 128], "memory": BLOCK}
FRAC = {"op": "frac", "shape": [32, 32], "memory": "DRAM"}


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def write(sweep, *values, name="in.jsonl"):
    (sweep.folder / name).write_text("".join(json.dumps(value) + "\n" for value in values))
    return name


def test_ids_are_pinned(sweep):
    # XXH3-64 of json.dumps(vector, sort_keys=True, separators=(",", ":")), computed outside the program.
    tril = {"op": "aten.tril", "params": {"diagonal": -1}, "shape": [5, 7], "dtype": "float32", "memory": "L1"}
    tril |= {"output_memory": "DRAM", "seed": 3, "stimulus": "nan"}
    spelt_out = FRAC | {"dtype": "bfloat16", "seed": 0, "output_memory": "DRAM", "stimulus": "default"}
    answers = lines(sweep("explain", "--json", "--vectors", write(sweep, HEAVISIDE, FRAC, tril, {"vector": spelt_out})))
    assert [a["id"] for a in answers] == [
        "d12a8dfc4d1293f1",
        "3476a9918194e276",
        "7d51dcc7ff8a321b",
        "3476a9918194e276",
    ]


def test_generated_vectors_read_back_unchanged(sweep):
    text = sweep("generate", "--op", "hardtanh", "--op", "bitwise_not", "--seed", 7).stdout
    (sweep.folder / "all.jsonl").write_text(text)
    assert len(set(text.splitlines())) == len(text.splitlines()) > 2000
    assert sweep("generate", "--vectors", "all.jsonl").stdout == text


def test_a_json_list_and_an_indented_vector_read_as_lines_do(sweep):
    want = lines(sweep("generate", "--vectors", write(sweep, HEAVISIDE, FRAC)))
    for value, indent, count in [([HEAVISIDE, FRAC], None, 2), ([HEAVISIDE, FRAC], 2, 2), (HEAVISIDE, 2, 1)]:
        (sweep.folder / "in.json").write_text(json.dumps(value, indent=indent))
        assert lines(sweep("generate", "--vectors", "in.json")) == want[:count]


@pytest.mark.bulk
def test_partitions_split_by_id_whatever_else_is_chosen(sweep):
    def part(k, *more):
        return set(sweep("generate", "--op", "frac", "--partition", f"{k}/3", *more).stdout.splitlines())

    whole = sweep("generate", "--op", "frac").stdout.splitlines()
    assert sorted(line for k in (1, 2, 3) for line in part(k)) == sorted(whole)
    assert len(whole) / 4 < len(part(2)) < len(whole) / 2
    assert part(2, "--sharded") < part(2)
    # The quick suite's tensors are dealt among the ops, so only the others are sure to stay.
    together = sweep("generate", "--op", "frac", "--op", "trunc").stdout.splitlines()
    assert part(2) & set(together) == part(2, "--op", "trunc") & set(whole) != set()


def test_where_keeps_the_vectors_that_meet_it(sweep):
    every = lines(sweep("generate", "--op", "frac"))
    chosen = lines(sweep("generate", "--op", "frac", "--where", "dtype = 'bfloat8_b' AND width % 16 != 0"))
    assert chosen
    assert chosen == [v for v in every if v["dtype"] == "bfloat8_b" and (v["shape"] or [1])[-1] % 16]


@pytest.mark.parametrize(
    ("last", "facts"),
    [
        ({"x": 0, "y": 1}, "sub_cores = 'partial' AND sub_cores_miss_shard"),
        ({"x": 1, "y": 0}, "sub_cores = 'partial' AND NOT sub_cores_miss_shard"),
        ({"x": 1, "y": 1}, "sub_cores = 'covering' AND NOT sub_cores_miss_shard"),
    ],
)
def test_facts_tell_an_idle_core_that_is_left_out_from_one_with_a_shard(sweep, last, facts):
    on_the_first_row = {"strategy": "HEIGHT", "grid": {"y": 2, "x": 2}, "shard_shape": [32, 32]}
    cores = [{"start": {"x": 0, "y": 0}, "end": last}]
    name = write(sweep, {"op": "relu", "shape": [64, 32], "memory": on_the_first_row, "sub_core_grids": cores})
    assert len(lines(sweep("generate", "--vectors", name, "--where", facts))) == 1


@pytest.mark.parametrize(
    ("layout", "shape", "short"), [("TILE", [128, 96], 1), ("ROW_MAJOR", [128, 96], 0), ("ROW_MAJOR", [96, 96], 1)]
)
def test_a_narrow_last_shard_lacks_pages_only_in_tiles(sweep, layout, shape, short):
    blocks = {"strategy": "BLOCK", "grid": {"y": 2, "x": 2}, "shard_shape": [64, 64]}
    name = write(sweep, {"op": "relu", "shape": shape, "layout": layout, "memory": blocks})
    assert len(lines(sweep("generate", "--vectors", name, "--where", f"uneven AND uneven_pages = {short}"))) == 1


@pytest.mark.parametrize(("dtype", "legal"), [("bfloat8_b", 1), ("bfloat4_b", 0)])
def test_a_preallocated_output_of_another_dtype_is_not_for_bfloat4_b(sweep, dtype, legal):
    call = {"op": "relu", "shape": [32, 32], "memory": "DRAM", "output": "preallocated", "output_dtype": "bfloat16"}
    name = write(sweep, call, {**call, "dtype": dtype, "shape": [64, 64]})
    assert len(lines(sweep("generate", "--vectors", name, "--legal"))) == 1 + legal


def test_flags_narrow_a_file_and_name_the_op_of_a_bare_tensor(sweep):
    name = write(sweep, HEAVISIDE, FRAC, {"shape": [7], "memory": "L1"})
    assert [v["op"] for v in lines(sweep("generate", "--vectors", name, "--op", "frac"))] == ["frac", "frac"]
    assert len(lines(sweep("generate", "--vectors", name, "--op", "heaviside", "--sharded"))) == 1


def test_param_fixes_the_scalars_of_the_ops_that_have_it(sweep):
    vectors = lines(sweep("generate", "--op", "hardtanh", "--op", "frac", "--param", "max_val=6"))
    assert {json.dumps(v["params"]) for v in vectors} == {'{"max_val": 6.0, "min_val": -1.0}', "{}"}


@pytest.mark.parametrize(
    ("flags", "params"),
    [
        (["--op", "clamp"], {"min": -2, "max": 3}),
        (["--op", "clamp", "--param", "min=5"], {"min": 5, "max": None}),
        (["--op", "aten.clamp_min"], {"min": -2, "max": None}),
        (["--op", "aten.clamp_max_.default", "--param", "max=1"], {"min": None, "max": 1}),
        (["--op", "aten.round.decimals_out", "--param", "decimals=2"], {"decimals": 2}),
    ],
)
def test_a_name_and_its_params_mean_what_the_call_means_in_python(sweep, flags, params):
    assert [v["params"] for v in lines(sweep("generate", *flags, "--shape", "32,32"))] == [params]


def test_clamp_min_never_has_an_upper_bound(sweep):
    bare = {"op": "aten.clamp_min", "shape": [32, 32], "memory": "L1"}
    for flags in (["--op", "aten.clamp_min"], ["--vectors", write(sweep, bare)]):
        bounds = {(v["params"]["min"] is None, v["params"]["max"]) for v in lines(sweep("generate", *flags))}
        assert bounds == {(False, None)}


def test_layout_narrows_a_suite_and_sets_a_shapes(sweep):
    for flags in ([], ["--shape", "64,64"], ["--shape", "64,64", "--sharded"]):
        vectors = lines(sweep("generate", "--op", "fill", "--layout", "row_major", *flags))
        assert {v["layout"] for v in vectors} == {"ROW_MAJOR"}


def test_a_dtype_that_the_op_cannot_take_is_invalid_and_not_cast(sweep):
    (answer,) = lines(sweep("explain", "--json", "--op", "aten.bitwise_not", "--shape", "4,4", "--dtype", "float32"))
    assert (answer["vector"]["dtype"], answer["rule"], answer["rule_kind"]) == ("float32", "op-dtype", "runtime")


def test_explain_answers_each_line_of_a_recording_in_order(sweep):
    path = DATA / "recordings" / "placements.jsonl"
    recorded = [json.loads(line)["ttnn"] for line in path.read_text().splitlines()]
    for answer, seen in zip(
        lines(sweep("explain", "--json", "--runtime", "0.59", "--vectors", path)), recorded, strict=True
    ):
        assert (answer["rule_kind"] == "runtime") == (seen["outcome"] == "refused")
        if seen["outcome"] == "placed":
            assert (answer["shard_shape"], answer["l1_bytes"]) == (seen["shard_shape"], seen["l1_bytes"])


def test_explain_draws_the_cores_and_shows_the_lowering(sweep):
    text = sweep("explain", "--vectors", write(sweep, HEAVISIDE)).stdout
    rows = [line.split("|")[1].split() for line in text.splitlines() if "|" in line]
    assert rows[:3] == [list("0246...."), list("1357...."), list("........")]
    assert "64x64 shards: 4 down and 2 across" in text
    assert "8192 of 1393312 bytes" in text
    assert "ttnn.heaviside(" in text


def test_explain_follows_the_chip_the_runtime_and_allowed_rules(sweep):
    wide = {"strategy": "WIDTH", "grid": {"y": 1, "x": 10}}
    name = write(sweep, {"op": "hardswish", "shape": [32, 320], "layout": "ROW_MAJOR", "memory": wide})

    def rule(*flags):
        return lines(sweep("explain", "--json", "--vectors", name, *flags))[0]["rule"]

    assert rule() == "grid-too-large"
    assert rule("--chip", "blackhole") is None
    assert rule("--chip", "blackhole", "--runtime", "0.65") == "composite-row-major"
    assert rule("--runtime", "0.59", "--allow", "grid-too-large,composite-row-major") is None
    assert "newest" in sweep("explain", "--vectors", name, "--runtime", "0.1.dev1").stderr
    assert "banana" in sweep("explain", "--vectors", name, "--runtime", "banana", status=2).stderr


def test_a_table_gives_a_vector_for_each_row(sweep):
    vectors = lines(sweep("generate", "--vectors", TABLE))
    assert [(v["shape"], v["params"]["min_val"], v["params"]["max_val"]) for v in vectors] == [
        ([1, 12, 14, 14], 0, 6),
        ([70], -0.25, 1),
        ([], -1, 1),
        ([2, 1, 3, 9, 40], -1, 2),
        ([1, 32, 32, 8], -1, 1),
        ([32, 32], -1, 1),
    ]


@pytest.mark.parametrize("which", [slice(3, 4), slice(4, 5), slice(3, None), slice(1, None)])
def test_a_row_needs_no_outer_bars(sweep, which):
    rows = TABLE.read_text().splitlines()
    rows[which] = [row.strip("|") for row in rows[which]]
    (sweep.folder / "bare.md").write_text("\n".join([*rows, "", "Prose | with a bar."]))
    assert sweep("generate", "--vectors", "bare.md").stdout == sweep("generate", "--vectors", TABLE).stdout


def one_row_table(sweep, op, cell):
    (sweep.folder / "row.md").write_text(f"### {op}\n| | ATen Input Variations |\n|---|---|\n| 0 | {cell} |\n")
    return "row.md"


@pytest.mark.parametrize(
    ("name", "cell", "op", "params"),
    [
        ("aten.pow.Scalar", "number self = 10,<br>Tensor<[9, 4]> exponent = ?", "rpow", {"exponent": 10}),
        ("aten.clamp_min.default", "Tensor<[9, 4]> self = ?,<br>number min = 0.5", "clamp", {"min": 0.5, "max": None}),
        ("aten.fill.Tensor", "Tensor<[9, 4]> self = ?,<br>Tensor value = ?", "fill", {"value": -2.5}),
        ("aten.gelu.default", "Tensor<[9, 4]> self = ?,<br>str approximate = none", "gelu", {}),
        ("aten.mvlgamma.default", "Tensor<[9, 4]> self = ?,<br>int p = 4", "multigammaln", {}),
    ],
)
def test_a_row_follows_the_schema_of_its_aten_op(sweep, name, cell, op, params):
    (vector,) = lines(sweep("generate", "--vectors", one_row_table(sweep, name, cell)))
    assert (vector["op"], vector["shape"], vector["params"]) == (op, [9, 4], params)


def test_an_aten_argument_that_ttnn_lacks_may_only_have_the_value_that_ttnn_computes(sweep):
    table = one_row_table(sweep, "aten.gelu.default", "Tensor<[9]> self = ?,<br>str approximate = 'tanh'")
    assert "row.md:4: TT-NN has gelu only for approximate" in sweep("generate", "--vectors", table, status=2).stderr
    assert len(lines(sweep("generate", "--op", "aten.mvlgamma", "--shape", "9", "--param", "p=4"))) == 1
    assert "only for p = 4" in sweep("generate", "--op", "aten.mvlgamma", "--param", "p=3", status=2).stderr


def test_a_table_saved_on_windows_under_another_name_reads_the_same(sweep):
    (sweep.folder / "table.txt").write_bytes(b"\xef\xbb\xbf" + TABLE.read_bytes().replace(b"\n", b"\r\n"))
    assert sweep("generate", "--vectors", "table.txt").stdout == sweep("generate", "--vectors", TABLE).stdout


def test_each_real_shape_is_swept_over_legal_shardings(sweep):
    answers = lines(sweep("explain", "--json", "--vectors", TABLE, "--sharded"))
    assert {a["rule"] for a in answers} == {None}
    kinds = {(str(a["vector"]["shape"]), *map(a["vector"]["memory"].get, ["strategy", "orientation"])) for a in answers}
    assert len(kinds) == 6 * 3 * 2


def test_a_shape_that_no_sharding_holds_is_invalid_with_a_reason(sweep):
    (answer,) = lines(sweep("explain", "--json", "--op", "frac", "--shape", "8192x8192", "--sharded"))
    assert answer["rule"] == "l1-overflow"
    assert "2097152 bytes" in answer["reason"]


def test_a_users_suite_draws_its_groups_within_its_domain(sweep):
    group = {"kind": "uneven", "count": 4, "strategies": ["WIDTH"], "dtypes": ["bfloat16", "float32"]}
    name = write(sweep, {"groups": [group], "ops": {"aten.hardswish": {"domain": [-6, 6]}}}, name="mine.json")
    vectors = lines(sweep("generate", "--op", "hardswish", "--suite", name))
    assert Counter(v["dtype"] for v in vectors) == {"bfloat16": 4, "float32": 4}
    assert all(v["memory"]["strategy"] == "WIDTH" and v["stimulus"]["range"] == [-6, 6] for v in vectors)


def test_a_higher_count_another_group_or_another_spelling_keeps_the_other_vectors(sweep):
    def vectors(*groups):
        name = write(sweep, {"groups": groups}, name="mine.json")
        return set(sweep("generate", "--op", "frac", "--suite", name).stdout.splitlines())

    assert vectors({"kind": "even", "count": 9}) < vectors(
        {"kind": "ragged", "count": 2}, {"kind": "EVEN", "count": 20, "ranks": [2.0, 3, 4]}
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "say what to sweep"),
        (["--op", "hardswsh"], "did you mean 'hardswish'"),
        (["--op", "frac", "--suite", "smok"], "did you mean 'smoke'"),
        (["--op", "frac", "--suite", "gone.json"], "cannot read gone.json"),
        (["--op", "frac", "--dtype", "float64"], "unknown dtype"),
        (["--op", "frac", "--shape", "4,-1"], "dimension"),
        (["--op", "frac", "--shape", "99999,99999"], "too large"),
        (["--op", "frac", "--shape", "4,,4"], "whole number"),
        (["--shape", "4,4"], "--shape needs --op"),
        (["--op", "frac", "--param", "value=1"], "frac takes no scalar"),
        (["--op", "tril", "--param", "diagonal=0.5"], "whole number"),
        (["--op", "heaviside", "--param", "value=nan"], "finite number"),
        (["--op", "frac", "--partition", "0/2"], "K from 1 to N"),
        (["--op", "frac", "--partition", "3/2"], "K from 1 to N"),
        (["--op", "frac", "--where", "widht > 1"], "did you mean 'width'"),
        (["--op", "frac", "--allow", "everything"], "unknown rule"),
    ],
)
def test_bad_flags_are_named_before_anything_is_printed(sweep, flags, cause):
    done = sweep("generate", *flags, status=2)
    assert cause in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"op": "frac", "shape": [32', "malformed JSON"),
        (json.dumps(FRAC | {"dtyp": "float32"}), "did you mean 'dtype'"),
        (json.dumps(FRAC | {"shape": [-1, 32]}), "dimension"),
        (json.dumps(FRAC | {"shape": [2**40, 32]}), "dimension"),
        (json.dumps(FRAC | {"shape": [2**20, 2**20]}), "too large"),
        (json.dumps(FRAC | {"memory": BLOCK | {"grid": {"y": 0, "x": 1}}}), "grid y"),
        (json.dumps(FRAC | {"params": {"value": 1}}), "takes no scalar"),
        (json.dumps({"shape": [32, 32], "memory": "L1"}), "needs the key 'op'"),
    ],
)
def test_a_bad_line_is_named_with_its_place_and_nothing_is_stored(sweep, line, cause):
    (sweep.folder / "in.jsonl").write_text(json.dumps(FRAC) + "\n\n" + line + "\n")
    done = sweep("run", "--vectors", "in.jsonl", status=2)
    assert "in.jsonl:3: " in done.stderr
    assert cause in done.stderr
    assert not (sweep.folder / "sweep.db").exists()


@pytest.mark.parametrize(
    ("suite", "cause"),
    [
        ({"group": []}, "did you mean 'groups'"),
        ({"groups": [{"kind": "even", "count": 1}, {"kind": "evn", "count": 1}]}, "group 2: unknown kind"),
        ({"groups": [{"kind": "even", "count": 10**9}]}, "count must be"),
        ({"groups": [{"kind": "even", "count": 1, "ranks": []}]}, "ranks must not be empty"),
        ({"groups": [{"kind": "even", "count": 1, "tiles_per_core": [4, 2]}]}, "the most of tiles_per_core"),
        ({"ops": {"frac": {"tolerance": {"ulp": -1}}}}, "frac: ulp must be"),
        ({"ops": {"frac": {"domain": [1, 1]}}}, "low below high"),
        ({"least_pcc": 99.9}, "least_pcc must be"),
    ],
)
def test_a_bad_suite_is_named(sweep, suite, cause):
    done = sweep("generate", "--op", "frac", "--suite", write(sweep, suite, name="mine.json"), status=2)
    assert "mine.json:1: " in done.stderr
    assert cause in done.stderr


SUITE = """{
  "extends": "smoke",
  "groups": [
    {"kind": "even", "count": 2},
    {"kind": "uneven",
     "count": 3
     , "strategies": ["HEIGHT",
                      "BLOCK"]}
  ],
  "ops": {
    "frac": {"least_pcc": 0.5}
  }
}"""


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("smoke", "smok", 2),
        ("groups", "group", 3),
        ('"even"', '"evn"', 4),
        (": 3", ": 0", 6),
        ("BLOCK", "BLOK", 8),
        ("frac", "frak", 11),
        ("0.5", "5", 11),
    ],
)
def test_a_bad_value_in_a_suite_is_named_with_its_line(sweep, old, new, line):
    (sweep.folder / "s.json").write_text(SUITE.replace(old, new), newline="\r\n", encoding="utf-8-sig")
    assert f"s.json:{line}: " in sweep("generate", "--op", "frac", "--suite", "s.json", status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[70]", "[7O]", ":5: a dimension"),
        ("min_val = 0.0", "scale = 0.0", ":4: unknown hardtanh scalar"),
        ("| Done     | 1.0   |", "", ":4: the row has 2 cells"),
        ("### aten.hardtanh.default", "", "name its op with --op"),
    ],
)
def test_a_bad_table_is_named(sweep, old, new, cause):
    (sweep.folder / "bad.md").write_text(TABLE.read_text().replace(old, new))
    assert cause in sweep("generate", "--vectors", "bad.md", status=2).stderr


@pytest.mark.bulk
def test_tt_metals_own_hardswish_sweep_has_562_passes_and_206_invalid(sweep):
    sweep("run", "--vectors", DATA / "recordings" / "tt_metal_hardswish.jsonl")
    assert Counter(row["status"] for row in sweep.sql("SELECT status FROM facts")) == {"pass": 562, "invalid": 206}


def test_a_table_runs_and_a_stored_vector_comes_back_by_its_id(sweep):
    sweep("run", "--vectors", TABLE, "--sharded", "--interleaved")
    rows = sweep.sql("SELECT id, status FROM facts")
    assert {row["status"] for row in rows} == {"pass"}
    assert [a["id"] for a in lines(sweep("explain", "--json", "--vector", rows[5]["id"][:8]))] == [rows[5]["id"]]


def test_a_suites_tolerance_and_least_pcc_decide_the_verdict(sweep):
    def run(overrides, status):
        name = write(sweep, {"extends": "smoke", "ops": {"hardswish": overrides}}, name="mine.json")
        sweep("run", "--op", "hardswish", "--suite", name, "--fault", "wrong-op", "--probes", 0, status=status)

    run({"domain": [-6, 6]}, 1)
    run({"domain": [-6, 6], "tolerance": {"absolute": 1}}, 0)
    run({"domain": [-6, 6], "tolerance": {"absolute": 1}, "least_pcc": 0.9999}, 1)


def test_an_empty_selection_exits_with_4(sweep):
    sweep("run", "--op", "bitwise_not", "--suite", "exhaustive", status=4)
    sweep("run", "--op", "frac", "--where", "rank = 7", status=4)
