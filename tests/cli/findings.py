"""Reading `sweep triage`, and scoring its conditions in stock SQLite."""

import json

JUDGED = "status NOT IN ('invalid', 'not_run')"
# The forms whose bytes the model lays out as the runtime does, and so those that a fault of placement is sure to meet.
LAID_OUT = (
    "tile = '32x32' AND 'ND' NOT IN (memory, coalesce(output_strategy, '')) AND NOT output_dtype_differs"
    " AND buffer = 'L1' AND (output_buffer = 'L1' OR NOT output_sharded)"
)


def triage(sweep, *flags):
    return json.loads(sweep("triage", "--json", *flags).stdout)


def ids(sweep, condition, db="sweep.db"):
    return {row["id"] for row in sweep.sql(f"SELECT id FROM facts WHERE {JUDGED} AND ({condition})", db=db)}


def fit(sweep, condition, truth, db):
    """The lesser of precision and recall."""
    named, meant = ids(sweep, condition, db), ids(sweep, truth, db)
    return len(named & meant) / max(len(named), len(meant))


def plant(sweep, *faults, ops=("heaviside",), flags=("--partition", "1/3"), status=1):
    words = [word for op in ops for word in ("--op", op)] + [word for fault in faults for word in ("--fault", fault)]
    return sweep("run", "--sharded", "--jobs", 1, *words, *flags, status=status)
