"""A process that looks up functions and evaluates references for ops outside the catalogue. It opens no device.

Requests and answers are lines of JSON on descriptor 3, and values are doubles in the memory of descriptor 4.
"""

from __future__ import annotations

import inspect
import json
import mmap
import os
import re
import socket
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ttnn_package import find_ttnn

# Before anything imports it.
find_ttnn()

import expressions  # noqa: E402
import fingerprints  # noqa: E402
import own_modules  # noqa: E402
import torch  # noqa: E402
import ttnn  # noqa: E402

CHANNEL, MEMORY = 3, 4
SCRIPTS = str(Path(__file__).parent)
KEYWORDS = ("output_tensor", "sub_core_grids")

Json = dict[str, Any]


def golden_function(function: Any) -> Any:
    try:
        return ttnn.get_golden_function(function)
    except (AttributeError, RuntimeError, KeyError):
        return None


def keywords_of(function: Any) -> list[str]:
    """TT-NN's own functions hide their signatures, and list them in their docstrings."""
    words = inspect.signature(function).parameters if inspect.isfunction(function) else function.__doc__ or ""
    return [keyword for keyword in KEYWORDS if keyword in words]


def is_unary(function: Any) -> bool:
    text = function.__doc__ or ""
    arguments = re.search(r"Args:(.*?)(Keyword [Aa]rg|Returns:|\Z)", text, re.DOTALL)
    tensors = re.findall(r"\w+ \((?:Complex|ttnn\.)Tensor\)", arguments[1]) if arguments else []
    return len(tensors) == 1 and bool(re.search(r"element-?wise", text, re.IGNORECASE))


def list_functions(_request: Json) -> Json:
    functions = {name: value for name, value in vars(ttnn).items() if callable(value) and not inspect.isclass(value)}
    functions = {name: value for name, value in functions.items() if name[0] != "_"}
    return {"names": sorted(functions), "unary": sorted(name for name in functions if is_unary(functions[name]))}


def reference_of(request: Json) -> Any:
    name, folder = request["reference"], request["folder"]
    return expressions.find(name, folder) if name else golden_function(expressions.find(request["function"], folder))


def describe(request: Json) -> Json:
    function = expressions.find(request["function"], request["folder"])
    if not callable(function) or inspect.isclass(function):
        raise TypeError(f"{request['function']} is not a function")
    return {"keywords": keywords_of(function), "has_reference": reference_of(request) is not None}


def evaluate(request: Json) -> Json:
    count = request["count"]
    shared = torch.frombuffer(mmap.mmap(MEMORY, count * 8), dtype=torch.float64)
    answer = reference_of(request)(shared.clone(), **request["params"])
    if not hasattr(answer, "shape"):
        raise TypeError(f"it returned a {type(answer).__name__}, not a tensor")
    if list(answer.shape) != [count]:
        raise ValueError(f"it returned the shape {list(answer.shape)} for the shape {[count]}")
    shared.copy_(torch.as_tensor(answer))
    return {}


class Loaded:
    """What the user's code has imported and read in this process."""

    def __init__(self) -> None:
        self.earlier_modules = dict(sys.modules)
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.watching = False
        sys.addaudithook(self.watch)

    def watch(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.watching and event == "open" and not isinstance(arguments[0], int):
            writes = arguments[2] & os.O_ACCMODE != os.O_RDONLY
            (self.written if writes else self.read).add(os.path.abspath(os.fsdecode(arguments[0])))

    def fingerprint(self, request: Json) -> Json:
        """Of installed packages, only those count that the op names."""
        self.watching = False
        named = {own_modules.top_name(request[key].rpartition(":")[0]) for key in ("function", "reference")}
        roots = [Path(request["folder"])]
        files = [path for path in self.read - self.written if not is_installed(path)]
        for name, module in list(sys.modules.items()):
            file, top = vars(module).get("__file__") if inspect.ismodule(module) else None, own_modules.top_name(name)
            is_new = self.earlier_modules.get(name) is not module
            if isinstance(file, str) and is_new and (top in named or not is_installed(file)):
                files.append(file)
                roots += [Path(file).parent] if name == top and file.endswith("__init__.py") else []
        code = fingerprints.OwnCode(
            roots, [Path(entry) for entry in sys.path if not is_installed(f"{entry}/") and entry != SCRIPTS]
        )
        code.add_ops_file(Path(request["file"]))
        code.add(files)
        return {"fingerprint": code.fingerprint()}


def is_installed(path: str) -> bool:
    return path.startswith(sysconfig.get_path("stdlib")) or "/site-packages/" in path or "/dist-packages/" in path


def main() -> None:
    loaded = Loaded()
    requests: dict[str, Callable[[Json], Json]] = {
        "list": list_functions,
        "describe": describe,
        "evaluate": evaluate,
        "fingerprint": loaded.fingerprint,
    }
    channel = socket.socket(fileno=CHANNEL)
    channel.sendall(b'{"event": "references"}\n')
    for line in channel.makefile("rb"):
        request = json.loads(line)
        try:
            with own_modules.inside(request.get("folder", "")):
                loaded.watching = True
                answer = requests[request["ask"]](request)
        except (Exception, SystemExit) as error:
            answer = {"error": f"{type(error).__name__}: {error}"[:2000]}
        channel.sendall(json.dumps(answer).encode() + b"\n")


if __name__ == "__main__":
    main()
