"""Reads the range of a tensor's values, without launching anything or taking any of the device's memory."""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Seen:
    """Of the finite values. With none, `low` is above `high`."""

    low: float = float("inf")
    high: float = float("-inf")
    non_finite: bool = False

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(min(self.low, other.low), max(self.high, other.high), self.non_finite or other.non_finite)


class ValueReader:
    def __init__(self, ttnn: Any) -> None:
        self.ttnn = ttnn
        self.open_traces = 0
        # An older release cannot be asked whether it is capturing.
        if hasattr(ttnn, "begin_trace_capture") and not hasattr(ttnn, "is_trace_capture_active"):
            ttnn.begin_trace_capture = self.counting(ttnn.begin_trace_capture, 1)
            ttnn.end_trace_capture = self.counting(ttnn.end_trace_capture, -1)

    def counting(self, function: Callable[..., Any], step: int) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            self.open_traces += step
            return result

        return call

    def can_read(self, tensor: Any) -> bool:
        """A read would break the capture of a trace, and would show in that of a graph."""
        in_graph = getattr(getattr(self.ttnn, "graph", None), "is_graph_capture_active", None)
        if self.open_traces > 0 or (in_graph and in_graph()) or not tensor.is_allocated():
            return False
        in_trace = getattr(self.ttnn, "is_trace_capture_active", None)
        return in_trace is None or (tensor.device() is not None and not in_trace(tensor.device()))

    def parts(self, tensor: Any) -> Iterator[Any]:
        """Each chip's values. The tensor's own methods leave no mark in TT-NN's logs and traces, as its ops would."""
        if not hasattr(tensor, "cpu"):
            yield self.ttnn.to_torch(tensor).double()
            return
        for part in self.ttnn.get_device_tensors(tensor.cpu()):
            # Importing PyTorch would cost a program that does without it seconds.
            if "torch" not in sys.modules:
                yield part.to_list()
            else:
                yield part.to_torch().double() if "INT" in str(tensor.dtype) else part.to_torch().float()

    def read(self, tensor: Any) -> Seen:
        seen = Seen()
        unsigned = re.search(r"UINT(\d+)", str(tensor.dtype))
        for part in self.parts(tensor):
            values = np.asarray(part).reshape(-1)
            if unsigned:
                # Some releases hand these over as signed.
                values = values % 2 ** int(unsigned[1])
            finite = np.isfinite(values)
            if not finite.all():
                values, seen = values[finite], seen | Seen(non_finite=True)
            if values.size > 0:
                seen |= Seen(float(values.min()), float(values.max()))
        return seen
