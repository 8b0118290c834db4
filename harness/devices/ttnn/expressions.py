"""The expressions in which a request describes TT-NN's objects."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

import ttnn


def evaluate(expression: Any) -> Any:
    if isinstance(expression, list):
        return [evaluate(item) for item in expression]
    if not isinstance(expression, dict):
        return expression
    if "name" in expression:
        return attrgetter(expression["name"])(ttnn)
    return call(expression)


def call(expression: dict[str, Any], *first: Any, **last: Any) -> Any:
    keywords = {name: evaluate(value) for name, value in expression.get("keywords", {}).items()}
    function = attrgetter(expression["function"])(ttnn)
    return function(*first, *evaluate(expression.get("arguments", [])), **keywords, **last)
