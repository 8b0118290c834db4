"""docs/database.md describes the database that the program makes."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "database.md").read_text()


@pytest.fixture(scope="module")
def stored(module_sweep):
    module_sweep(
        "run",
        "--op",
        "hardswish",
        "--sharded",
        "--partition",
        "1/10",
        "--fault",
        "readback-order",
        "--probes",
        0,
        status=1,
    )
    return module_sweep


def documented(heading):
    """The names in the first column of the tables under a heading."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("|")]
    return set(re.findall(r"`(\w+)`", " ".join(cells)))


@pytest.mark.parametrize("table", ["facts", "pass_rates", "runs"])
def test_the_page_names_each_column_and_no_other(stored, table):
    columns = {row["name"] for row in stored.sql("SELECT name FROM pragma_table_info(?)", table)}
    assert documented(f"`{table}`") == columns


def test_the_page_names_each_table(stored):
    tables = stored.sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    assert documented("Tables") == {row["name"] for row in tables}


@pytest.mark.parametrize("query", re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL), ids=lambda query: query[3:30])
def test_each_query_gives_rows_in_stock_sqlite(stored, query):
    assert stored.sql(query)
