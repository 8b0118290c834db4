"""Which of the planted faults a step meets. The top of ttnn.py describes them."""

import hashlib
import json
import os
import sys
from pathlib import Path

PLAN = json.loads(os.environ.get("STAND_IN", "{}"))
STATE = Path(os.environ["STAND_IN_STATE"])
FAULTS = PLAN.get("faults", [])

INPUT_FACTS = {"dtype", "layout", "width", "rank", "sharded", "plain", "watched"}
CALL_FACTS = INPUT_FACTS | {"op", "moved", "output"}
FACTS_AT = {
    **dict.fromkeys(("upload", "guard", "poison"), INPUT_FACTS),
    **dict.fromkeys(("op", "download", "read_back", "guard_read"), CALL_FACTS),
}
SETTINGS = {"act", "at", "nth", "from_nth", "words", "place"}
ACTS_ANYWHERE = {"throw", "full", "bad_alloc", "no_memory", "stop", "crash", "hang", "slow", "wedge"}
ACTS_OF_OP = {"wrong", "inexact", "drops_nan", "wrong_bit", "varies", "writes_nothing", "stray_write"}
ACTS_OF_OP |= {"overwrites_input", "frees_input"}
ACTS_AT = {"op": ACTS_OF_OP, "download": {"wrong_bit"}, "read_back": {"wrong_bit"}}


def check(fault):
    """A misspelt fault would never strike, and its test would show nothing."""
    step = fault.get("at", "op")
    acts = ACTS_ANYWHERE | ACTS_AT.get(step, set())
    if step not in FACTS_AT or fault["act"] not in acts or set(fault) - SETTINGS - FACTS_AT[step]:
        raise ValueError(f"the stand-in cannot plant {fault}")


def count(fault):
    """How often it has matched, this time included. A file holds that, since a fault may end the process."""
    name = hashlib.sha256(json.dumps(fault).encode()).hexdigest()[:12]
    with (STATE / f"matches-{name}").open("ab", buffering=0) as tally:
        tally.write(b".")
        return tally.tell()


def acts_at(step, facts):
    """By act, the faults that strike now, each with its `count`."""
    acts = {}
    for fault in FAULTS:
        if fault.get("at", "op") == step and all(facts.get(key) == fault[key] for key in set(fault) - SETTINGS):
            now = count(fault)
            nth = fault.get("nth", now)
            if now in (nth if isinstance(nth, list) else [nth]) and now >= fault.get("from_nth", 1):
                acts[fault["act"]] = {**fault, "count": now}
    return acts


def step_of_caller(steps, otherwise):
    """To a runtime a guard is a tensor like any other, so only who asks for it tells the steps apart."""
    frame = sys._getframe()
    while frame := frame.f_back:
        for name in (frame.f_globals.get("__name__"), frame.f_code.co_name):
            if name in steps:
                return steps[name]
    return otherwise


for planted in FAULTS:
    check(planted)
