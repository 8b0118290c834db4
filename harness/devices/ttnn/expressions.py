"""The expressions in which a request describes TT-NN's objects."""

from __future__ import annotations

import functools
import importlib
import sys
from operator import attrgetter
from typing import Any

import ttnn


@functools.cache
def find(name: str, folder: str = "") -> Any:
    """A name in `ttnn`, or `module:attribute`."""
    if folder and folder not in sys.path:
        sys.path.append(folder)
    module, _, attribute = name.rpartition(":")
    return attrgetter(attribute)(importlib.import_module(module) if module else ttnn)


def evaluate(expression: Any) -> Any:
    if isinstance(expression, list):
        return [evaluate(item) for item in expression]
    if not isinstance(expression, dict):
        return expression
    if "name" in expression:
        return find(expression["name"])
    return call(expression)


def call(expression: dict[str, Any], *first: Any, **last: Any) -> Any:
    keywords = {name: evaluate(value) for name, value in expression.get("keywords", {}).items()}
    function = find(expression["function"], expression.get("folder", ""))
    return function(*first, *evaluate(expression.get("arguments", [])), **keywords, **last)
