"""Reading what the runtime throws."""

from __future__ import annotations

import re

MOST_CHARACTERS = 2000
KERNEL_DOES_NOT_COMPILE = "a kernel does not compile: "
DEVICE_FULL = re.compile(r"out of memory|clash with L1 buffers|beyond max L1 size", re.IGNORECASE)
HOST_FULL = re.compile(r"std::bad_alloc|DefaultCPUAllocator|Cannot allocate memory|No space left on device")
# As GCC and its linker print them, after a command line that is longer than any message may be.
COMPILER_ERROR = re.compile(r"^.{0,400}?(?:\berror: |undefined reference).*$", re.MULTILINE)


def is_device_full(error: Exception) -> bool:
    return bool(DEVICE_FULL.search(str(error)))


def is_host_failure(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(HOST_FULL.search(str(error)))


def is_hang(error: Exception) -> bool:
    return "TIMEOUT: device timeout" in str(error)


def describe_error(error: Exception) -> str:
    """The compiler's or the runtime's own sentence first, then where it was thrown, without the backtrace."""
    where, _, sentence = str(error).split("\nbacktrace:")[0].partition("\ninfo:\n")
    name = "" if type(error) is RuntimeError else f"{type(error).__name__}: "
    text = name + "\n".join(part.strip() for part in (sentence, where) if part)
    if "build failed" in text:
        complaints = COMPILER_ERROR.findall(text)
        # The folders are those of one machine, and would split one cause into many.
        lines = [re.sub(r"\S*/", "", line) for line in dict.fromkeys(complaints)]
        text = KERNEL_DOES_NOT_COMPILE + "\n".join([*lines[:5], text])
    return text[:MOST_CHARACTERS]
