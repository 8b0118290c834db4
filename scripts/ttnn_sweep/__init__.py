"""The wheel's two commands. Each hands over to the program beside this file."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn


def hand_over(name: str) -> NoReturn:
    # The environment that holds both sweep and TT-NN need not be the one on the PATH.
    if find_spec("ttnn") is not None and not os.environ.get("SWEEP_PYTHON"):
        os.environ["SWEEP_PYTHON"] = sys.executable
    # Python ignores this signal, and a program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = Path(__file__).with_name(name)
    os.execv(program, [str(program), *sys.argv[1:]])


def sweep() -> NoReturn:
    hand_over("sweep")


def nightly() -> NoReturn:
    hand_over("sweep-nightly")
