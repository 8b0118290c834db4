"""The search for conditions, on imported results that have only a vector and a status."""

import json
import random
from pathlib import Path

import pytest
from findings import fit, ids, triage
from result_files import load

pytestmark = pytest.mark.bulk
RECORDING = Path(__file__).resolve().parents[1] / "data" / "recordings" / "op_runs.jsonl"
STATUS_OF = {"correct": "pass", "op_refused": "error", "crash": "crash"}

NAMES = ["op", "dtype", "layout", "strategy", "orientation"]
FLAGS = ["hw_as_shard_shape", "tile_layout", "uneven", "padded", "grid_offset", "default_params"]
COUNTS = ["rank", "batches", "grid_y", "grid_x", "cores_used", "shard_pages", "json_extract(shape, '$[0]')"]
SIZES = ["height", "width", "elements", "shard_height", "shard_width", "l1_bytes"]
PAIRS = [("height", "width"), ("grid_y", "grid_x"), ("shard_height", "shard_width"), ("shard_width", "width")]


class Population:
    """The legal vectors of two ops under one seed, and under another to score conditions on."""

    def __init__(self, sweep):
        self.sweep = sweep
        for seed, db in enumerate(["seen.db", "unseen.db"]):
            sweep("run", "--op", "heaviside", "--op", "frac", "--seed", seed, "--db", db)
        rows = sweep.sql("SELECT id, vector FROM facts WHERE status = 'pass' ORDER BY id", db="seen.db")
        self.vectors = {row["id"]: json.loads(row["vector"]) for row in rows}

    def draw_term(self, draw):
        def value(fact):
            query = f"SELECT quote({fact}) AS value FROM facts WHERE status = 'pass' AND {fact} IS NOT NULL ORDER BY id"
            return draw.choice(self.sweep.sql(query, db="seen.db"))["value"]

        name, number = draw.choice(NAMES), draw.choice(COUNTS + SIZES)
        divisor = draw.choice([2, 3] if number in COUNTS else [16, 64, 128])
        return draw.choice(
            [
                lambda: f"{name} {draw.choice(['=', '!='])} {value(name)}",
                lambda: draw.choice(["", "NOT "]) + draw.choice(FLAGS),
                lambda: f"{number} {draw.choice(['<=', '>'])} {value(number)}",
                lambda: f"{number} % {divisor} {draw.choice(['=', '!='])} 0",
                lambda: f" {draw.choice('<=>')} ".join(draw.choice(PAIRS)),
            ]
        )()

    def draw_condition(self, draw):
        """One to three terms, which 4% to 30% of the vectors meet."""
        while True:
            condition = " AND ".join(self.draw_term(draw) for _ in range(draw.randint(1, 3)))
            if 0.04 <= len(ids(self.sweep, condition, "seen.db")) / len(self.vectors) <= 0.3:
                return condition

    def sort_out(self, causes, noise, draw):
        """Triage of a run in which the vectors that meet each condition have its status, and others fail at random."""
        statuses = {key: "fail" if draw.random() < noise else "pass" for key in self.vectors}
        for condition, status in causes.items():
            statuses |= dict.fromkeys(ids(self.sweep, condition, "seen.db"), status)
        load(self.sweep, [{"vector": self.vectors[key], "status": status} for key, status in statuses.items()])
        return triage(self.sweep)

    def best_fit(self, findings, truth):
        return max((fit(self.sweep, one["condition"], truth, "unseen.db") for one in findings), default=0)


@pytest.fixture(scope="module")
def population(module_sweep):
    return Population(module_sweep)


@pytest.mark.parametrize("with_messages", [False, True])
def test_a_few_findings_cover_the_real_runtime_s_refusals_and_crashes(sweep, with_messages):
    lines = []
    for row in map(json.loads, RECORDING.read_text().splitlines()):
        lines.append({"vector": row["vector"], "status": STATUS_OF[row["ttnn"]["outcome"]]})
        if with_messages:
            lines[-1]["message"] = row["ttnn"].get("message")
    load(sweep, lines)
    findings = triage(sweep)["findings"]
    failed = ids(sweep, "status != 'pass'")
    named = set().union(*(ids(sweep, finding["condition"]) for finding in findings))
    assert len(failed) == 86
    assert len(findings) <= 10
    assert len(named & failed) >= sum(finding["count"] for finding in findings) >= 80
    assert len(named - failed) <= 2


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("seed", range(10))
def test_a_condition_drawn_at_random_is_right_on_another_seed(population, seed, noise):
    draw = random.Random(seed)
    truth = population.draw_condition(draw)
    findings = population.sort_out({truth: "fail"}, noise, draw)["findings"]
    assert len(findings) == 1, truth
    assert population.best_fit(findings, truth) >= 0.95, truth


@pytest.mark.parametrize("second_status", ["fail", "error"])
@pytest.mark.parametrize("seed", range(100, 105))
def test_two_causes_in_noise_are_told_apart(population, seed, second_status):
    draw = random.Random(seed)
    first, second = population.draw_condition(draw), population.draw_condition(draw)
    findings = population.sort_out({first: "fail", second: second_status}, 0.02, draw)["findings"]
    assert len(findings) == 2, (first, second)
    assert min(population.best_fit(findings, first), population.best_fit(findings, second)) >= 0.95, (first, second)


@pytest.mark.parametrize("rate", [0.005, 0.02, 0.1, 0.5, 0.8])
def test_purely_random_failures_are_all_unexplained(population, rate):
    sorted_out = population.sort_out({}, rate, random.Random(1))
    assert sorted_out["findings"] == []
    assert sum(group["count"] for group in sorted_out["unexplained"]) == sorted_out["failures"] > 0


@pytest.mark.parametrize("seed", range(3))
def test_a_fault_that_strikes_half_of_its_vectors_confirms_nothing(population, seed):
    draw = random.Random(seed)
    blocks = ids(population.sweep, "strategy = 'BLOCK'", "seen.db")
    lines = [
        {"vector": vector, "status": "fail" if key in blocks and draw.random() < 0.5 else "pass"}
        for key, vector in population.vectors.items()
    ]
    load(population.sweep, lines)
    sorted_out = triage(population.sweep)
    assert sorted_out["failures"] > 100
    assert not any(finding["confirmed"] for finding in sorted_out["findings"])


def test_the_counts_are_those_of_the_condition_and_noise_stays_out(population):
    truth = "dtype = 'bfloat8_b' AND width % 16 != 0"
    sorted_out = population.sort_out({truth: "fail"}, 0.02, random.Random(2))
    [finding] = sorted_out["findings"]
    inside = len(ids(population.sweep, truth, "seen.db"))
    outside, noise = len(population.vectors) - inside, sorted_out["failures"] - inside
    assert finding["condition"] == truth
    assert finding["words"] == (
        f"a guess: {inside} of {inside} vectors fail where the dtype is bfloat8_b "
        f"and the width is not a multiple of 16; {noise} of {outside:,} elsewhere"
    )
    assert [group["count"] for group in sorted_out["unexplained"]] == [noise]


def test_a_clean_run_has_no_finding(population):
    sorted_out = triage(population.sweep, "--db", "seen.db")
    assert (sorted_out["findings"], sorted_out["unexplained"], sorted_out["unstable"]) == ([], [], [])
    assert "No findings" in population.sweep("triage", "--db", "seen.db").stdout
