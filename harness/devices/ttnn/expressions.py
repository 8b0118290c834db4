"""The expressions in which a request describes TT-NN's objects."""

from __future__ import annotations

import functools
import importlib
from operator import attrgetter
from typing import Any

import own_modules
import ttnn


@functools.cache
def find(name: str, folder: str = "") -> Any:
    """A name in `ttnn`, or `module:attribute`. The caller is inside the folder, which tells namesakes apart."""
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
    arguments, folder = evaluate(expression.get("arguments", [])), expression.get("folder", "")
    with own_modules.inside(folder):
        return find(expression["function"], folder)(*first, *arguments, **keywords, **last)
