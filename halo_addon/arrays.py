"""Small helpers for working on large numpy arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

GOLDEN = 0.6180339887498949  # its multiples, modulo 1, spread more evenly than any others
CHUNK = 32_768  # points worked on at a time, so that temporaries stay in the processor's cache


def buffers(number: int, length: int, dtype: DTypeLike = np.float32) -> list[Array]:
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
