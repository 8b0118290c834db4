"""Hashes of the code under test, by its content. `--resume` goes on with a run only while they stay the same."""

from __future__ import annotations

import ast
import fnmatch
import glob
import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from own_modules import SHARED
from shared_cache import digest, switches

KERNEL_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".inl", ".ipp", ".tpp", ".ld", ".S", ".s")
# A run writes these, so they are never an op's input.
OUTPUT_SUFFIXES = (".log", ".pyc", ".db-journal", ".db-shm", ".db-wal")
HOST_SUFFIXES = (".py", ".so", ".o", ".a", ".yaml", ".textproto")
OVERRIDES = "TT_METAL_KERNEL_PATH"
ROOT_VARIABLES = ("TT_METAL_HOME", "TT_METAL_RUNTIME_ROOT", OVERRIDES)
SYSTEM_COMPILER = Path("/opt/tenstorrent/sfpi")
COMPILER_PROGRAMS = ("compiler/bin/*", "compiler/*/bin/*", "compiler/libexec/gcc/*/*/*")
INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
MOST_LEVELS_UP = 3
MOST_FILES = 200_000
MOST_BYTES = 1 << 30
# A library starts with its build id, which is a hash of the rest.
LIBRARY_HEAD_BYTES = 1 << 16
# This script is in CACHE/WORKSPACE/script, and the kernel compiler writes sources into CACHE.
CACHE = str(Path(__file__).resolve().parents[2])


def is_left_out(folder: str) -> bool:
    """Caches, environments and the compiler."""
    name = os.path.basename(folder)
    return (
        name.startswith(".")
        or name in ("__pycache__", "node_modules", "tt-metal-cache")
        or folder.endswith("sfpi/compiler")
        or any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
    )


def files_under(roots: Iterable[Path]) -> Iterator[str]:
    """Raises OSError if there are too many."""
    waiting, seen, count = [str(root) for root in roots if root.is_dir()], {CACHE}, 0
    while waiting:
        folder = waiting.pop()
        real = os.path.realpath(folder)
        # What the user cannot list is no part of what they run.
        if real in seen or not os.access(folder, os.R_OK):
            continue
        seen.add(real)
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if (count := count + 1) > MOST_FILES:
                raise OSError(f"there are more than {MOST_FILES:,} files around {folder}")
            if entry.is_file():
                yield entry.path
            elif entry.is_dir() and not is_left_out(entry.path):
                waiting.append(entry.path)


def hash_files(paths: Iterable[str], libraries_by_head: bool = False) -> str:
    """Of names and contents, and not of folders: one installation has several paths on a cluster."""
    digests, total = [], 0
    for path in paths:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            length = min(size, LIBRARY_HEAD_BYTES) if libraries_by_head and path.endswith(".so") else size
            if (total := total + length) > MOST_BYTES:
                raise OSError(f"with {path}, there is more than {MOST_BYTES >> 30} GiB to read")
            content = hashlib.sha256(os.fsencode(f"{os.path.basename(path)}\0{size}\0") + file.read(length))
        digests.append((path, content.digest()))
    return hashlib.sha256(b"".join(one for _, one in sorted(digests))).hexdigest()[:16]


def named_roots() -> list[Path]:
    return [Path(os.environ[name]) for name in ROOT_VARIABLES if os.environ.get(name)]


def of_runtime(package: Path) -> tuple[str, str]:
    """A hash of all of its code, and one of all but its kernels' sources, with the compiler.

    A wheel keeps its kernels in the package. A checkout has the package in `ttnn/ttnn`, beside `tt_metal`.
    """
    checkouts = [folder for folder in package.parents[1:2] if (folder / "tt_metal").is_dir()]
    roots = [package]
    for root in checkouts + named_roots():
        roots += [root / "tt_metal", root / "ttnn", root / "runtime"] if (root / "tt_metal").is_dir() else [root]
    files = list(files_under(roots))
    code = [path for path in files if path.endswith((*KERNEL_SUFFIXES, ".py", ".so"))]
    places = [root / name for root in roots for name in ("runtime/sfpi", "sfpi")] + [SYSTEM_COMPILER]
    binaries = [path for path in files if path.endswith(".so")] + [os.environ.get("TT_METAL_SIMULATOR", "")]
    binaries += [str(path) for place in places for pattern in COMPILER_PROGRAMS for path in place.glob(pattern)]
    # A binary is too large to read, and a patch need not change its build id.
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, filter(os.path.isfile, binaries))]
    # A new file there takes the place of the runtime's own.
    overrides = [os.path.basename(path) for path in files_under(map(Path, filter(None, [os.getenv(OVERRIDES)])))]
    host = hash_files((path for path in files if path.endswith(HOST_SUFFIXES)), libraries_by_head=True)
    return hash_files(code, libraries_by_head=True), digest(host, repr(sorted(stamps)), *sorted(overrides), *switches())


def python_mentions(source: bytes) -> tuple[set[str], set[str]]:
    """The modules that it imports anywhere, and its strings as glob patterns."""
    modules: set[str] = set()
    patterns: set[str] = set()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]:
                modules.update(name.split("."))
        elif isinstance(node, ast.JoinedStr):
            patterns.add("".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            patterns.add(re.sub(r"\{\w*\}|%[sd]|^(?=\.\w+$)", "*", node.value))
    return modules, patterns


def json_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from json_strings(item)


def is_output(path: str) -> bool:
    if path.endswith(OUTPUT_SUFFIXES):
        return True
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


class OwnCode:
    """What a user's ops depend on: the files that loading them read, each kernel source near them, and whatever those
    name. The rest of the folder is left out, because it often holds the results."""

    def __init__(self, roots: list[Path], search_path: list[Path]) -> None:
        """`search_path` has the folders, but for installed ones, that the ops may import from as they are called."""
        self.bases = [*roots, Path.cwd(), *named_roots()]
        self.search_path = search_path
        self.files: set[str] = set()
        self.waiting: list[str] = []
        self.folders: set[Path] = set()
        self.near: list[str] = []
        self.by_name: dict[str, list[str]] = defaultdict(list)
        self.by_module: dict[str, list[str]] = defaultdict(list)
        self.look_into(roots)
        self.add(path for path in self.near if path.endswith(KERNEL_SUFFIXES))

    def look_into(self, folders: Iterable[Path]) -> None:
        """A name or an import may then mean any file under them."""
        new = {Path(os.path.abspath(folder)) for folder in folders if os.path.isdir(folder)} - self.folders
        self.folders |= new
        for file in files_under(sorted(new)):
            path = Path(file)
            self.near.append(file)
            self.by_name[path.name].append(file)
            if path.suffix in (".py", ".so"):
                module = path.parent.name if path.name == "__init__.py" else path.name.partition(".")[0]
                self.by_module[module].append(file)

    def look_where_named(self, modules: set[str], patterns: set[str], beside: Path) -> None:
        """Code often builds a path from its own, as in `Path(__file__).parent.parent / "kernels" / "gate.cpp"`."""
        above = [folder for folder in beside.parents[:MOST_LEVELS_UP] if folder != folder.parent]
        names = [name for name in patterns if re.fullmatch(r"[\w./-]*\w[\w./-]*", name) and not os.path.isabs(name)]
        places = [Path(os.path.abspath(folder / name)) for folder in above for name in names]
        self.add(map(str, places))
        self.look_into(place for place in places if not beside.is_relative_to(place))
        self.look_into(folder / module for folder in self.search_path for module in modules - SHARED if module)
        self.add(str(folder / f"{module}.py") for folder in self.search_path for module in modules - SHARED)

    def add(self, paths: Iterable[str]) -> None:
        for path in map(os.path.abspath, paths):
            is_file = path not in self.files and os.path.isfile(path) and not path.startswith(("/proc/", "/sys/"))
            if is_file and not is_output(path):
                if os.path.getsize(path) > MOST_BYTES:
                    raise OSError(f"{path} has more than {MOST_BYTES >> 30} GiB")
                self.files.add(path)
                self.waiting.append(path)

    def add_named(self, pattern: str, beside: Path) -> None:
        name = os.path.basename(pattern.rstrip("/"))
        # A pattern with hardly a letter would name everything.
        if ("*" in name and len(re.findall(r"\w", name)) < 2) or not name.strip(".") or not pattern.isprintable():
            return
        for files in (self.by_name, self.by_module):
            for match in fnmatch.filter(files, name) if "*" in name else [name]:
                self.add(files.get(match, []))
        if re.fullmatch(r"[\w.]+(:[\w.]+)?", pattern):
            self.add(self.by_module.get(pattern.partition(":")[0].rpartition(".")[2], []))
        for base in (beside, *self.bases):
            path = os.path.join(base, pattern)
            self.add(glob.glob(path) if "*" in name and "*" not in os.path.dirname(pattern) else [path])
            if "*" not in pattern and os.path.isdir(path):
                inside = os.path.abspath(path) + os.sep
                if not any(f"{folder}{os.sep}".startswith(inside) for folder in self.bases):
                    self.add(file for file in self.near if file.startswith(inside))

    def add_ops_file(self, path: Path) -> None:
        """A param may name a file."""
        self.add([str(path)])
        try:
            ops = json.loads(path.read_bytes())["ops"]
        except ValueError as error:
            raise OSError(f"cannot read {path}: {error}") from error
        for text in json_strings([op.get("params") for op in ops]):
            self.add_named(text, path.parent)

    def fingerprint(self) -> str:
        mentions: list[tuple[set[str], set[str], Path]] = []
        while self.waiting:
            while self.waiting:
                path = Path(self.waiting.pop())
                if path.suffix == ".py":
                    mentions.append((*python_mentions(path.read_bytes()), path.parent))
                    self.look_where_named(*mentions[-1])
                elif path.suffix in KERNEL_SUFFIXES:
                    included = INCLUDE.findall(path.read_bytes())
                    self.add(os.path.join(path.parent, os.fsdecode(name)) for name in included)
            # One module may name the folder, and another the file.
            for modules, patterns, beside in mentions:
                self.add(file for module in modules for file in self.by_module.get(module, []))
                for pattern in patterns:
                    self.add_named(pattern, beside)
        return hash_files(self.files)
