"""Puts the recorder in the way of TT-NN's calls."""

import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from sweep_recorder import ACTIVATION_KEYWORDS, Recorder

FOLDER = Path(__file__).parent


def unary_names(ttnn: ModuleType, listed: list[str]) -> set[str]:
    """Those that `sweep` lists, and the release's other unary ops, whose calls are to be named as left out."""
    families = getattr(getattr(ttnn, "_ttnn", None), "operations", None)
    names = set(listed)
    for family in ("unary", "unary_backward"):
        names.update(name for name in dir(getattr(families, family, None)) if not name.startswith("_"))
    return names | {f"{name}_" for name in names}


def hook_operation_class(kind: Any, watched: set[str], recorder: Recorder) -> None:
    """The ops stay the objects that they are, under every name that they have."""
    original = kind.__call__

    @functools.wraps(original)
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = self.python_fully_qualified_name
        if name in watched or not ACTIVATION_KEYWORDS.isdisjoint(kwargs):
            return recorder.call(name, original.__get__(self), args, kwargs)
        return original(self, *args, **kwargs)

    kind.__call__ = call


def recorded_function(name: str, original: Callable[..., Any], recorder: Recorder) -> Callable[..., Any]:
    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        return recorder.call(name, original, args, kwargs)

    return call


def install(ttnn: ModuleType) -> None:
    if hasattr(ttnn, "_sweep_recorder"):
        return
    settings = json.loads((FOLDER / "settings.json").read_text())
    recorder = vars(ttnn)["_sweep_recorder"] = Recorder(ttnn, FOLDER, settings["read_values"])
    names = unary_names(ttnn, settings["functions"])
    ops = {name: op for name, op in vars(ttnn).items() if name in names}
    registered = [op for op in ops.values() if hasattr(op, "python_fully_qualified_name")]
    for kind in {type(op) for op in registered}:
        hook_operation_class(kind, {op.python_fully_qualified_name for op in registered}, recorder)
    functions = {id(op): name for name, op in ops.items() if inspect.isroutine(op)}
    for alias, op in list(vars(ttnn).items()):
        if id(op) in functions:
            setattr(ttnn, alias, recorded_function(f"ttnn.{functions[id(op)]}", op, recorder))
