"""The wheel's two commands. Each hands over to the program beside this file."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def has_ttnn() -> bool:
    """A checkout's `ttnn/` folder on the path is found too, but as a namespace, which has no origin."""
    return any((spec := finder.find_spec("ttnn", None)) and spec.origin for finder in sys.meta_path)


def hand_over(name: str) -> NoReturn:
    # The environment that holds both sweep and TT-NN need not be the one on the PATH.
    if has_ttnn() and not os.environ.get("SWEEP_PYTHON"):
        os.environ["SWEEP_PYTHON"] = sys.executable
    # Python ignores this signal, and a program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = Path(__file__).with_name(name)
    os.execv(program, [str(program), *sys.argv[1:]])


def sweep() -> NoReturn:
    hand_over("sweep")


def nightly() -> NoReturn:
    hand_over("sweep-nightly")
