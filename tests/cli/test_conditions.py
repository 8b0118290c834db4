"""A condition selects the same vectors before a run as it does from the stored run."""

import json
import random

import pytest
from result_files import exported

SELECTION = ["--op", "hardswish", "--op", "heaviside", "--partition", "1/60", "--seed", 3]
RUN_FACTS = ["device", "chip", "runtime", "arch", "platform"]


@pytest.fixture(scope="module")
def stored(module_sweep):
    module_sweep("run", *SELECTION)
    return module_sweep


def draw_condition(draw, rows, columns):
    """Its literals are values of the run, as numbers or as texts whatever the column's type."""

    def literal(column):
        value = draw.choice([draw.choice(rows)[column]] * 4 + [0.9, 3, 32.0])
        text = "NULL" if value is None else str(value)
        is_number = text.lstrip("-").replace(".", "", 1).isdigit()
        return text if value is None or (is_number and draw.random() < 0.5) else f"'{text}'"

    def term():
        column = draw.choice(columns)
        name = draw.choice([column, column.upper(), f'"{column.title()}"', f"facts.{column}"])
        one, other = literal(column), literal(column)
        comparison = draw.choice(["=", "!=", "<", ">=", "IS", "IS NOT"])
        forms = [f"{name} {comparison} {one}", f"{one} {comparison} {name}", f"{name} IN ({one}, {other})"]
        return draw.choice([*forms, f"{name} BETWEEN {one} AND {other}", f"{name} > {draw.choice(columns)}"])

    return draw.choice([term(), f"NOT ({term()})", f"{term()} OR {term()}", f"{term()} AND {term()}"])


@pytest.mark.bulk
def test_run_and_report_agree_on_drawn_conditions(stored):
    rows = stored.sql("SELECT * FROM facts WHERE run = 1")
    names = list(rows[0])
    columns = names[names.index("id") : names.index("status")] + RUN_FACTS * 3
    draw = random.Random(10)
    conditions = ["runtime >= 0.9", "runtime < 0.9", "RUNTIME IS NOT NULL", "seed = '3'", "width IN ('32', 64)"]
    conditions += [draw_condition(draw, rows, columns) for _ in range(40)]
    vectors = stored.folder / "vectors.jsonl"
    vectors.write_text("".join(row["vector"] + "\n" for row in rows[::4]))
    stored("run", "--vectors", vectors, "--db", "all.db")
    partial = 0
    for number, where in enumerate(conditions):
        after = {line["id"] for line in exported(stored, "--db", "all.db", "--where", where)}
        report = json.loads(stored("report", "--db", "all.db", "--json", "--where", where).stdout)
        assert sum(report["total"]["statuses"].values()) == len(after), where
        database = f"{number}.db"
        done = stored("run", "--vectors", vectors, "--where", where, "--db", database, status=None)
        assert done.returncode in (0, 4), where + done.stderr
        ran = stored.sql("SELECT id FROM facts", db=database) if (stored.folder / database).exists() else []
        assert {row["id"] for row in ran} == after, where
        partial += 0 < len(after) < len(rows[::4])
    assert partial >= 10
