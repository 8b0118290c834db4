"""Notes each distinct call of a process once, counts it, and reads its input as often as the time allows."""

import contextlib
import json
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sweep_arguments import describe, mark
from sweep_journal import Journal
from sweep_values import Seen, ValueReader

ACTIVATION_LISTS = ("input_tensor_a_activations", "input_tensor_b_activations", "activations")
# A matmul has one activation, which may stand in its program config.
MATMUL_KEYWORDS = frozenset({"activation", "program_config"})
ACTIVATION_KEYWORDS = MATMUL_KEYWORDS.union(ACTIVATION_LISTS)
# The shares of the process's time that reading may take: with the first reading of a call, and with a later one.
FIRST_READ_SHARE, LATER_READ_SHARE = 0.06, 0.03
# A younger process is taken to be this old. To import TT-NN, open a device and close it takes about as long.
LEAST_AGE_SECONDS = 4.0
# So that one large tensor cannot overrun the share.
EXPECTED_SECONDS_PER_VALUE = 5e-9
# A line of the program that makes more distinct calls than this is only slower to record.
MARKS_PER_LINE = 32


@dataclass
class Call:
    number: int
    counters: memoryview
    # The arguments whose values a unary op sees, and how many values they hold.
    operands: list[str]
    size: int
    has_result: bool = False
    seen: dict[str, Seen] = field(default_factory=dict)
    read_seconds: float = 0.0


def by_name(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    return {f"arg{position}": value for position, value in enumerate(args)} | kwargs


class Recorder:
    def __init__(self, ttnn: Any, folder: Path, read_values: bool) -> None:
        self.tensor_type = ttnn.Tensor
        self.folder = folder
        self.reader = ValueReader(ttnn) if read_values else None
        package = os.path.dirname(ttnn.__file__) + os.sep if hasattr(ttnn, "__path__") else ttnn.__file__
        self.own_files = (package, f"{folder}{os.sep}")
        # The process is at least as old as the time that this thread has run.
        self.start(age=time.thread_time())
        os.register_at_fork(after_in_child=self.start)

    def start(self, age: float = 0.0) -> None:
        self.born = time.perf_counter() - age
        self.lock = threading.RLock()
        self.calls: dict[str, Call] = {}
        self.recent: dict[tuple[str, str, int], list[tuple[object, Call | None]]] = {}
        self.problems: set[str] = set()
        self.read_seconds = 0.0
        self.journal = Journal(self.folder)

    def call(self, name: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The call is noted before it is made, since it may be the one that ends the process."""
        call = None
        try:
            call = self.note(name, args, kwargs)
        except Exception as error:
            self.complain(f"a call of {name} could not be recorded", error)
        result = function(*args, **kwargs)
        if call is not None and not call.has_result:
            call.has_result = True
            try:
                self.journal.write(call=call.number, result=describe(result, self.tensor_type))
            except Exception as error:
                self.complain(f"the result of {name} could not be recorded", error)
        return result

    def complain(self, what: str, error: Exception) -> None:
        if what not in self.problems:
            self.problems.add(what)
            problem = f"{what}: {type(error).__name__}: {error}".splitlines()[0]
            try:
                self.journal.write(problem=problem)
            except OSError:
                with contextlib.suppress(OSError):
                    os.write(2, f"sweep record: {problem}\n".encode(errors="replace"))

    def note(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        tensor_type = self.tensor_type
        has_two_tensors = len(args) > 1 and type(args[0]) is tensor_type is type(args[1])
        is_of_another_kind = (has_two_tensors and not name.endswith("_bw")) or not MATMUL_KEYWORDS.isdisjoint(kwargs)
        if is_of_another_kind and not activations_in(kwargs):
            return None
        frame = sys._getframe(3)
        while frame.f_back is not None and frame.f_code.co_filename.startswith(self.own_files):
            frame = frame.f_back
        place = (name, frame.f_code.co_filename, frame.f_lineno)
        output = kwargs.get("output_tensor")
        in_place = output is not None and output is (args[0] if args else kwargs.get("input_tensor"))
        marks = [in_place, *kwargs, *[mark(value, tensor_type) for value in (*args, *kwargs.values())]]
        with self.lock:
            recent = self.recent.setdefault(place, [])
            for known, known_call in recent:
                if known == marks:
                    call = known_call
                    break
            else:
                call = self.find_call(place, by_name(args, kwargs), in_place)
                recent[:] = [(marks, call), *recent[: MARKS_PER_LINE - 1]]
            if call is not None:
                call.counters[0] += 1
                if call.operands and self.has_time_for(call):
                    self.read(name, call, by_name(args, kwargs))
        return call

    def find_call(self, place: tuple[str, str, int], arguments: dict[str, Any], in_place: bool) -> Call | None:
        """None for a call that has no unary op in it."""
        name, file, line = place
        tensors = [key for key, value in arguments.items() if isinstance(value, self.tensor_type)]
        activations = activations_in(arguments)
        if name.endswith("_bw"):
            operands = [key for key in tensors if key in ("arg1", "input_tensor", "input_tensor_a")]
        elif activations:
            sides = {"arg0": "input_tensor_a", "arg1": "input_tensor_b"}
            operands = [key for key in tensors if f"{sides.get(key, key)}_activations" in activations]
        else:
            operands = [key for key in tensors if key != "output_tensor"]
            if len(operands) > 1:
                return None
        described = {key: describe(value, self.tensor_type) for key, value in (arguments | activations).items()}
        if in_place:
            described |= {"output_tensor": None, "inplace": True}
        fields = {"function": name, "arguments": described, "file": os.path.abspath(file), "line": line}
        key = json.dumps(fields)
        if key not in self.calls:
            size = sum(math.prod(arguments[operand].shape) for operand in operands)
            self.calls[key] = Call(*self.journal.add_call(**fields), operands if self.reader else [], size)
        return self.calls[key]

    def has_time_for(self, call: Call) -> bool:
        age = max(time.perf_counter() - self.born, LEAST_AGE_SECONDS)
        expected = call.size * EXPECTED_SECONDS_PER_VALUE
        if call.counters[1] == 0:
            return self.read_seconds + expected <= FIRST_READ_SHARE * age
        allowed = LATER_READ_SHARE * age - expected
        # Each call has an equal part, or the one that follows a slow op would take all.
        return self.read_seconds <= allowed and call.read_seconds * len(self.calls) <= allowed

    def read(self, name: str, call: Call, arguments: dict[str, Any]) -> None:
        start = time.perf_counter()
        try:
            # What another queue writes may not have arrived.
            on_other_queue = arguments.get("queue_id") or arguments.get("cq_id")
            if self.reader and not on_other_queue and self.reader.can_read(arguments[call.operands[0]]):
                for operand in call.operands:
                    self.widen(call, operand, self.reader.read(arguments[operand]))
                call.counters[1] += 1
        except Exception as error:
            call.operands = []
            self.complain(f"the input of {name} could not be read", error)
        seconds = time.perf_counter() - start
        call.read_seconds += seconds
        self.read_seconds += seconds

    def widen(self, call: Call, operand: str, seen: Seen) -> None:
        before = call.seen.get(operand, Seen())
        if (seen := seen | before) != before:
            call.seen[operand] = seen
            finite = [seen.low, seen.high] if seen.low <= seen.high else None
            self.journal.write(call=call.number, operand=operand, range=finite, non_finite=seen.non_finite)


def activations_in(arguments: dict[str, Any]) -> dict[str, Any]:
    found = {key: arguments[key] for key in ACTIVATION_LISTS if arguments.get(key)}
    single = arguments.get("activation")
    if single is None:
        single = getattr(arguments.get("program_config"), "fused_activation", None)
    return found if single is None else found | {"activation": single}
