"""Python runs this as it starts, since `sweep record` puts its folder first in PYTHONPATH.

Every interpreter that the program starts runs it, so it only waits for `import ttnn`.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType

FOLDER = os.path.dirname(os.path.abspath(__file__))


def start_recording(ttnn: ModuleType) -> None:
    try:
        import sweep_hooks

        sweep_hooks.install(ttnn)
    except Exception as error:
        print(f"sweep record: the calls of process {os.getpid()} are not recorded: {error!r}", file=sys.stderr)


class AfterTtnn:
    """Lets the other finders find `ttnn`, and acts before whoever imports it can take a function out of it."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "ttnn":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, None) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    start_recording(sys.modules[name])

            spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


def run_hidden_sitecustomize() -> None:
    """The user's own, or their distribution's, which this file stands in front of."""
    spec = PathFinder.find_spec(__name__, sys.path[sys.path.index(FOLDER) + 1 :])
    if spec is not None and spec.loader is not None:
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


sys.meta_path.insert(0, AfterTtnn())
run_hidden_sitecustomize()
