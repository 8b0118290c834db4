"""How a precompiler makes the runtime compile a call. Releases differ, so it is found out by trying."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterator
from typing import Any

import torch
import ttnn
from errors import describe_error
from kernel_trace import KernelTrace
from mock_card import CannotCompileError
from shared_cache import SharedCache, compiler_seconds, digest

Method = Callable[[], contextlib.AbstractContextManager[None]]


@contextlib.contextmanager
def launching_nothing() -> Iterator[None]:
    ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NO_DISPATCH)
    try:
        yield
    finally:
        ttnn.graph.end_graph_capture()


# The cheaper comes first. A launch costs a simulator time, and a mock nothing.
METHODS: dict[str, Method] = {"capture": launching_nothing, "launch": contextlib.nullcontext}


def call_compiles(device: Any, scalar: float) -> bool:
    """Makes a call whose kernel has the scalar in its source, and says whether the compiler ran."""
    values = torch.full((32, 32), 1, dtype=torch.bfloat16)
    tensor = ttnn.from_torch(values, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
    before = compiler_seconds()
    ttnn.heaviside(tensor, value=scalar)
    ttnn.synchronize_device(device)
    return compiler_seconds() > before


def first_that_compiles(device: Any) -> str:
    reason = "a call with a new scalar compiled nothing"
    for name, method in METHODS.items():
        try:
            with method():
                if call_compiles(device, random.uniform(1, 1000)):
                    return name
        except (AttributeError, RuntimeError, TypeError) as error:
            reason = describe_error(error)
    raise CannotCompileError(reason)


def find_method(device: Any, cache: SharedCache, *identity: str) -> Method:
    """The answer is kept for as long as `identity`, which names the kind of device and the runtime's code, holds."""
    key = digest(*identity)
    record = cache.folder / f"method-{key}"
    with cache.holding([key], lambda: None):
        name = record.read_text() if record.exists() else ""
        if name not in METHODS:
            name = first_that_compiles(device)
            record.write_text(name)
    return METHODS[name]


def compile_call(device: Any, run: Callable[[], dict[str, Any]], method: Method, trace: KernelTrace) -> dict[str, Any]:
    """A capture compiles only some kinds of program. In 0.81 those of binary ops wait for their launch."""

    def answer_by(way: Method) -> dict[str, Any]:
        # A cached program would hide its kernels from the trace.
        if hasattr(device, "clear_program_cache"):
            device.clear_program_cache()
        with way():
            return run()

    answer = answer_by(method)
    if method is launching_nothing and trace.left_programs_uncompiled():
        # The capture has logged a workload with no kernels, which would leave the call's kernels unknown.
        trace.collect()
        trace.begin_call()
        answer = answer_by(contextlib.nullcontext)
    return answer
