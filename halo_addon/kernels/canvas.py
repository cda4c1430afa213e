"""Where kernels write: named per-point arrays that keep their contents from frame to frame."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np

from ..arrays import Array
from ..timeline.moment import Moment

WIDTHS = {"position": 3, "velocity": 3, "color": 4, "tint": 3}  # any other attribute is one number a point


class Canvas:
    """Holds the arrays in memory. Blender's canvas hands out its own attributes in their place."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._arrays: dict[str, Array] = {}
        self._marks: dict[str, Hashable] = {}
        self._switches: dict[str, Hashable] = {}
        self._parts: dict[tuple[int, int], Canvas] = {}
        self._diverted: dict[str, Diverted] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = np.zeros(self.shape(name), np.float32)
        return self._arrays[name]

    def has(self, name: str) -> bool:
        return name in self._arrays

    def names(self) -> list[str]:
        return list(self._arrays)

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

    def switch(self, name: str, state: Hashable) -> bool:
        """For a kernel that wraps another only at times. If the state has changed, all must be written anew."""
        if name in self._switches and self._switches[name] == state:
            return False
        self._switches[name], self._marks, self._diverted, self._parts = state, {}, {}, {}
        return True

    def diverting(self, name: str) -> "Diverted":
        """This canvas, but with a separate array for `name`, from which the caller writes the real one."""
        if name not in self._diverted:
            self._diverted[name] = Diverted(self, name)
        return self._diverted[name]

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


class Diverted(Canvas):
    def __init__(self, whole: Canvas, name: str) -> None:
        super().__init__(whole.count)
        self._whole, self._name = whole, name
        self.was_used = False  # the separate array has been asked for since the caller last cleared this

    def __getitem__(self, name: str) -> Array:
        if name != self._name:
            return self._whole[name]
        self.was_used = True
        return super().__getitem__(name)

    def has(self, name: str) -> bool:
        return super().has(name) or self._whole.has(name)


class Kernel(Protocol):
    """An effect's own is built as Kernel(values, share, source), from the settings marked LAYOUT.

    It writes `position`, `radius`, a `random` number from 0 to 1, and whatever else its look reads.
    """

    count: int

    def draw(self, moment: Moment, canvas: Canvas) -> None: ...
