"""What the command prints: a progress bar, and none of Blender's chatter."""

import ctypes
import io
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TextIO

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


def print_lines(lines: Sequence[str]) -> None:
    """In the encoding of file names, as that of a pipe on Windows cannot hold them all."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors=sys.getfilesystemencodeerrors())
    print(*lines, sep="\n", flush=True)


@contextmanager
def discarding(descriptor: int) -> Iterator[TextIO]:
    """Whatever Blender itself writes to standard output (1) or standard error (2)."""
    saved = os.dup(descriptor)
    try:
        with Path(os.devnull).open("w", encoding="utf-8", errors="replace") as nowhere:
            os.dup2(nowhere.fileno(), descriptor)
            yield nowhere
    finally:
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        os.dup2(saved, descriptor)
        os.close(saved)


@contextmanager
def hushed() -> Iterator[None]:
    """Discard standard output, where Blender logs every sample."""
    sys.stdout.flush()
    # On a Windows console, sys.stdout can write to nothing but a console.
    with discarding(1) as nowhere, redirect_stdout(nowhere):
        yield
