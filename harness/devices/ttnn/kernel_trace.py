"""Which kernels each call loads, from the logs of the runtime's inspector. What cannot be told is never guessed."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import struct
import time
from pathlib import Path
from typing import Any

from errors import KERNEL_DOES_NOT_COMPILE
from kernel_prints import CompiledKernel
from shared_cache import digest

KERNEL = re.compile(r"^    path: (.*?)/?\n.*\n    program_id: (\d+)$", re.MULTILINE)
LAUNCH = re.compile(r"^- runtime_entry:\n    mesh_workload_id: (\d+)$", re.MULTILINE)
# A program that is destroyed as soon as it is made never had a kernel.
PROGRAM_MADE = re.compile(
    r"^- program_created:\n    id: (\d+)\n(?!.*\n- program_destroyed:\n    id: \1$)", re.MULTILINE
)
PROGRAM_COMPILED = re.compile(r"^- program_compile_\w+:\n    id: (\d+)$", re.MULTILINE)
MATH_PROGRAM = "trisc1/trisc1.elf"
MOST_FILES_NAMED = 20


class GrowingLog:
    def __init__(self, path: Path) -> None:
        self.path, self.offset = path, 0

    def news(self) -> str:
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            file.seek(self.offset)
            data = file.read()
            self.offset += len(data)
            return os.fsdecode(data)
        return ""


class KernelTrace:
    """The inspector names a program's kernels as it is compiled, and a workload each time that it is launched."""

    def __init__(self, folder: Path, sees_every_program: bool) -> None:
        """Before the device opens, in `folder`. Only a process with no program cache compiles for every launch."""
        logs = folder / "generated" / "inspector"
        shutil.rmtree(logs, ignore_errors=True)
        self.kernel_log = GrowingLog(logs / "kernels.yaml")
        self.launch_log = GrowingLog(logs / "mesh_workloads_log.yaml")
        self.program_log = GrowingLog(logs / "programs_log.yaml")
        self.works = sees_every_program
        self.cache = Path(os.environ.get("TT_METAL_CACHE", ""))
        self.opened_ns = 0
        # By workload: its kernels' folders, and whether it has them all.
        self.workloads: dict[str, tuple[list[str], bool]] = {}
        self.prints: dict[str, list[str]] = {}
        self.begin_call()

    def note_open(self) -> str:
        """Returns a hash of the kernels that the device itself runs, such as those of fast dispatch."""
        self.opened_ns = time.time_ns()
        self.collect()
        try:
            return digest(*sorted(CompiledKernel(Path(folder)).loaded_bytes() for folder in self.loaded))
        except (OSError, struct.error):
            return str(self.opened_ns)

    def begin_call(self) -> None:
        self.loaded: set[str] = set()
        self.is_whole = True
        self.op_launches: list[str] = []

    def collect(self) -> list[str]:
        """Returns the workloads that were launched since the last time."""
        programs: dict[str, list[str]] = {}
        for folder, program in KERNEL.findall(self.kernel_log.news()):
            programs.setdefault(program, []).append(folder)
        compiled = [folder for folders in programs.values() for folder in folders]
        launches: list[str] = LAUNCH.findall(self.launch_log.news())
        new = [workload for workload in dict.fromkeys(launches) if workload not in self.workloads]
        # Each new workload has just compiled its one program.
        pairs = zip(new, programs.values(), strict=False) if len(new) == len(programs) else ()
        self.workloads.update(dict.fromkeys(new, (compiled, False)))
        self.workloads.update({workload: (folders, True) for workload, folders in pairs})
        self.loaded.update(compiled, *(self.workloads[workload][0] for workload in launches))
        self.is_whole &= all(self.workloads[workload][0] for workload in launches)
        self.works |= bool(launches)
        return launches

    def left_programs_uncompiled(self) -> bool:
        """Since it was last asked."""
        news = self.program_log.news()
        return not set(PROGRAM_MADE.findall(news)) <= set(PROGRAM_COMPILED.findall(news))

    def note_stage(self, stage: str) -> None:
        launches = self.collect()
        self.op_launches = launches if stage == "download" else self.op_launches

    def print_of(self, folder: str) -> list[str]:
        """The runtime builds a kernel once in a process, whatever becomes of its sources then."""
        if folder not in self.prints:
            kernel = CompiledKernel(Path(folder))
            sources = kernel.source_contents({})
            self.prints[folder] = [
                kernel.loaded_bytes(),
                "" if kernel.sources_changed_since(self.opened_ns) else sources,
            ]
        return self.prints[folder]

    def end_call(self, answer: dict[str, Any]) -> dict[str, Any]:
        """The fields that the answer gains."""
        self.collect()
        if not self.works or not self.is_whole or answer.get("message", "").startswith(KERNEL_DOES_NOT_COMPILE):
            return {}
        try:
            fields: dict[str, Any] = {
                "kernels": {os.path.relpath(folder, self.cache): self.print_of(folder) for folder in self.loaded}
            }
        except (OSError, struct.error):
            return {}
        launched = [self.workloads[workload] for workload in self.op_launches]
        if all(is_exact for _, is_exact in launched):
            programs = [Path(folder, MATH_PROGRAM) for folders, _ in launched for folder in folders]
            fields["math_programs"] = [str(program) for program in programs if program.is_file()]
        return fields

    def look_at_sources(self, folders: list[str]) -> dict[str, Any]:
        """The answer to the errand `sources`. A kernel that has left the cache is left out."""
        kernels: dict[str, list[str]] = {}
        known: dict[str, str] = {}
        edited: set[str] = set()
        changed_ns: dict[str, int] = {}
        for folder in folders:
            with contextlib.suppress(OSError):
                kernel = CompiledKernel(self.cache / folder)
                kernels[folder] = ["", kernel.source_contents(known)]
                built_ns = min(program.stat().st_mtime_ns for program in kernel.programs)
                changed_ns.update(
                    (path, os.stat(path).st_ctime_ns) for path in kernel.sources if path not in changed_ns
                )
                edited.update(path for path in kernel.sources if changed_ns[path] > built_ns)
        newest_first = sorted(edited, key=lambda path: -changed_ns[path])
        names = [os.path.basename(path) for path in newest_first if not path.endswith(".elf")]
        return {"event": "done", "has_values": False, "kernels": kernels, "edited": names[:MOST_FILES_NAMED]}
