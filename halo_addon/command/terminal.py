"""What the command prints: a progress bar, and none of Blender's chatter."""

import ctypes
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

WIDTH = 28


class Progress:
    """Redraws one line on a terminal, and writes a line every tenth of the way into a log."""

    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done, self._began = label, max(total, 1), 0, time.monotonic()
        self._show()

    def step(self, amount: int = 1) -> None:
        self._done += amount
        if sys.stderr.isatty() or self._done * 10 // self._total > (self._done - amount) * 10 // self._total:
            self._show()

    def _show(self) -> None:
        filled = WIDTH * self._done // self._total
        line = f"{self._label} [{'#' * filled}{'-' * (WIDTH - filled)}] {self._done}/{self._total}"
        if 0 < self._done < self._total:
            line += f", {(time.monotonic() - self._began) * (self._total / self._done - 1):.0f} s left"
        in_place = sys.stderr.isatty() and self._done < self._total
        print(
            line.ljust(78) if sys.stderr.isatty() else line, end="\r" if in_place else "\n", file=sys.stderr, flush=True
        )


@contextmanager
def hushed() -> Iterator[None]:
    """Discard standard output, where Blender logs every sample."""
    sys.stdout.flush()
    saved = os.dup(1)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
