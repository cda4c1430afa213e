"""Ctrl-C.

Python hears of it only when it next runs, which is most often inside a frame handler. Blender would swallow a
KeyboardInterrupt there, and go on with a half-drawn frame. So we raise nothing: we clean up and end the process.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

from ..core import files

EXIT_CODE = 128 + signal.SIGINT


def _stop(_number: int, _frame: FrameType | None) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        files.undo_unfinished()
        with suppress(OSError):
            os.write(2, b"\nhalo: interrupted\n")  # sys.stderr may be in the middle of a write
    finally:
        os._exit(EXIT_CODE)


@contextmanager
def stopping_on_ctrl_c() -> Iterator[None]:
    earlier = signal.signal(signal.SIGINT, _stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier or signal.SIG_DFL)  # None stands for Blender's own handler
