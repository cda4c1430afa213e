"""Where kernels write: named per-point arrays that keep their contents from frame to frame."""

from collections.abc import Hashable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .moment import Moment

Array = NDArray[Any]

WIDTHS = {"position": 3, "velocity": 3, "color": 4, "tint": 3}  # any other attribute is one number a point
GOLDEN = 0.6180339887498949  # its multiples, modulo 1, spread more evenly than any others
CHUNK = 32_768  # points worked on at a time, so that temporaries stay in the processor's cache


class Canvas:
    """Holds the arrays in memory. Blender's canvas hands out its own attributes in their place."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._arrays: dict[str, Array] = {}
        self._marks: dict[str, Hashable] = {}
        self._parts: dict[tuple[int, int], Canvas] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = np.zeros(self.shape(name), np.float32)
        return self._arrays[name]

    def has(self, name: str) -> bool:
        return name in self._arrays

    def shape(self, name: str) -> tuple[int, ...]:
        return (self.count, WIDTHS[name]) if name in WIDTHS else (self.count,)

    def mark(self, name: str) -> Any:
        """The inputs from which `name` was last written, or None."""
        return self._marks.get(name)

    def stale(self, name: str, inputs: Hashable = ()) -> bool:
        """Whether `name` was last written from other inputs. If so, the caller must write it."""
        if name in self._marks and self._marks[name] == inputs:
            return False
        self._marks[name] = inputs
        return True

    def part(self, start: int, stop: int) -> "Canvas":
        if (start, stop) not in self._parts:
            self._parts[start, stop] = _Part(self, start, stop)
        return self._parts[start, stop]


class _Part(Canvas):
    def __init__(self, whole: Canvas, start: int, stop: int) -> None:
        super().__init__(stop - start)
        self._whole, self._slice = whole, slice(start, stop)

    def __getitem__(self, name: str) -> Array:
        return self._whole[name][self._slice]

    def has(self, name: str) -> bool:
        return self._whole.has(name)


class Kernel(Protocol):
    """Built as Kernel(values, share, source) from the settings marked LAYOUT."""

    count: int

    def draw(self, moment: Moment, canvas: Canvas) -> None: ...


def buffers(number: int, length: int, dtype: Any = np.float32) -> list[Array]:
    """Empty arrays that start on cache lines, with gaps between them.

    numpy 1.26 takes arrays that touch to overlap, and then runs a loop ten times slower.
    """
    size = length * np.dtype(dtype).itemsize
    stride = size + -size % 64 + 320
    memory = np.empty(number * stride + 64, np.uint8)
    first = -memory.ctypes.data % 64
    return [memory[first + row * stride :][:size].view(dtype) for row in range(number)]


def chunks(count: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def even_sample(count: int, share: float) -> slice | Array:
    """Picks `share` of the points. Golden-ratio steps fall in with no grid, tier or stripe."""
    if share >= 1:
        return slice(None)
    return np.flatnonzero(np.arange(count) * GOLDEN % 1 < share)
