"""Where a model's vertices are in the world, at any frame."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..arrays import Array
from .path import Sampler

STEPS = 2  # poses in a frame
BLOCK = 16  # poses sampled at a time
MOST_BYTES = 2**28


class Poses:
    """A pose has rows of x, y and z. The oldest are dropped, as they can be sampled again."""

    def __init__(self, sample: Sampler) -> None:
        self._sample = sample
        self._blocks: dict[int, Array] = {}

    def around(self, frames: Array) -> Iterator[tuple[slice, Array, Array, Array]]:
        """For each run of frames between two poses: the run, both poses, and how far each frame is between them."""
        steps = np.floor(frames * STEPS)
        gone = (frames * STEPS - steps).astype(np.float32)
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(steps)) + 1).tolist(), len(steps)]):
            number, step = divmod(int(steps[start]), BLOCK)
            yield slice(start, stop), *self._block(number)[step : step + 2], gone[start:stop]

    def at(self, frame: float) -> Array:
        _, before, after, gone = next(self.around(np.array([frame])))
        return before + (after - before) * gone

    def _block(self, number: int) -> Array:
        if number not in self._blocks:
            block = self._sample((number * BLOCK + np.arange(BLOCK + 1)) / STEPS)
            while len(self._blocks) > max(MOST_BYTES // block.nbytes, 1):
                del self._blocks[next(iter(self._blocks))]
            self._blocks[number] = block
        return self._blocks[number]
