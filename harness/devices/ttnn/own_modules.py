"""Each folder of ops has modules of its own, so that two may each have a `kernels.py`."""

from __future__ import annotations

import contextlib
import functools
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

# A second copy of these would not take the worker's tensors.
SHARED = sys.stdlib_module_names | {"__main__", "numpy", "torch", "ttnn"}


def top_name(name: str) -> str:
    return name.partition(".")[0]


def found_in(module: ModuleType | None) -> set[Path]:
    """The folders on the search path that gave this top-level module."""
    spec = getattr(module, "__spec__", None)
    if spec is None:
        return set()
    places = spec.submodule_search_locations or ([spec.origin] if spec.has_location else [])
    return {Path(place).parent for place in places}


class Folder:
    """Python has one table of modules and one search path, so a folder's are put in only while its code runs."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.interpreters_path = {Path(entry) for entry in sys.path} - {self.path}
        self.search_path = [sysconfig.get_path("stdlib"), path, *sys.path]
        self.names = {module.name for module in pkgutil.iter_modules([path])} - SHARED
        self.modules: dict[str, ModuleType] = {}

    def owns(self, name: str) -> bool:
        """Also what is found through an entry that the folder's code added to the search path."""
        places = found_in(sys.modules.get(top_name(name))) - self.interpreters_path
        return any(place.is_relative_to(self.path) or place in map(Path, sys.path) for place in places)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        hidden: dict[str, ModuleType] = {}
        if taken := (self.names | set(map(top_name, self.modules))) & sys.modules.keys():
            hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if top_name(name) in taken}
        others = set(sys.modules)
        sys.modules.update(self.modules)
        usual = sys.path, sys.dont_write_bytecode
        # Python trusts bytecode by its source's time and size, which a quick edit can leave as they were.
        sys.path, sys.dont_write_bytecode = self.search_path, True
        try:
            yield
        finally:
            new = sys.modules.keys() - others
            own = [name for name in new if name in self.modules or (top_name(name) in new and self.owns(name))]
            self.modules = {name: sys.modules.pop(name) for name in own}
            sys.modules.update(hidden)
            self.search_path = sys.path
            sys.path, sys.dont_write_bytecode = usual


@functools.cache
def folder_at(path: str) -> Folder:
    return Folder(path)


def inside(path: str) -> contextlib.AbstractContextManager[None]:
    """Around all that runs a user's code, since a function may import as it is called. TT-NN's ops have no folder."""
    return folder_at(path).entered() if path else contextlib.nullcontext()
