"""Where an object is in the world, at any frame."""

from collections.abc import Callable, Hashable

import numpy as np

from ..arrays import Array
from .history import STEPS

BLOCK = 16  # frames sampled at a time
CUT = 20  # a step that is this many times as long as those beside it is a jump, and nothing lies along it
CLOSED = 1e-3  # by how much the ends of a loop may differ
NO_CHANGE = np.zeros((3, 4, 1), np.float32)

# From some frames to 3 rows for each: those of an object's matrix, or a model's x, y and z.
Sampler = Callable[[Array], Array]


class Path:
    """Samples the object on a fixed grid, and only where it is asked, so that no answer depends on another."""

    def __init__(self, sample: Sampler, stamp: Hashable, moves: bool = True) -> None:
        self._sample, self.stamp, self.moves = sample, stamp, moves
        self._blocks: dict[int, Array] = {}  # for each step, the matrix and its change until the next

    @classmethod
    def still(cls, matrix: Array) -> "Path":
        return cls(lambda frames: np.tile(matrix[:3], (len(frames), 1, 1)), matrix.tobytes(), moves=False)

    def updated(self, path: "Path") -> "Path":
        """`path`, or this one with all that it has sampled if they are alike. Its old curves may be gone."""
        if path.stamp != self.stamp:
            return path
        self._sample = path._sample
        return self

    def looped(self, start: float, length: float) -> "Path":
        is_changed = length and self.moves
        return Path(looping(self._sample, start, length), (self.stamp, start, length)) if is_changed else self

    def at(self, frame: float) -> Array:
        """Its 4 by 4 matrix."""
        matrix = np.eye(4)
        matrix[:3] = self.along(np.array([frame]))[0][..., 0]
        return matrix

    def along(self, frames: Array) -> tuple[Array, Array]:
        """Its matrices, and how much they change in a frame, as (3, 4, frames). One of each if it never moves."""
        if not self.moves:
            if not self._blocks:
                self._blocks[0] = np.moveaxis(self._sample(np.zeros(1)), 0, 2).astype(np.float32)
            return self._blocks[0], NO_CHANGE
        steps = np.floor(frames * STEPS)
        block, step = np.divmod(steps.astype(np.int64), BLOCK * STEPS)
        first = int(block.min())
        is_used = np.bincount(block - first) > 0
        numbers = (np.flatnonzero(is_used) + first).tolist()
        self._fill([number for number in numbers if number not in self._blocks])
        table = np.concatenate([self._blocks[number] for number in numbers], axis=-1)
        matrix, change = table.take((np.cumsum(is_used)[block - first] - 1) * (BLOCK * STEPS) + step, axis=-1)
        matrix += change * (frames * STEPS - steps).astype(np.float32)
        return matrix, change * np.float32(STEPS)

    def _fill(self, numbers: list[int]) -> None:
        if not numbers:
            return
        frames = np.array(numbers)[:, None] * BLOCK + np.arange(-1, BLOCK * STEPS + 2) / STEPS
        sampled = self._sample(frames.ravel()).astype(np.float32).reshape(*frames.shape, 3, 4)
        for number, matrices in zip(numbers, sampled, strict=True):
            change = np.diff(matrices, axis=0)
            length = np.abs(change).max(axis=(1, 2))
            is_smooth = length[1:-1] <= CUT * np.maximum(length[:-2], length[2:])
            both = np.stack([matrices[1:-2], change[1:-1] * is_smooth[:, None, None]])
            self._blocks[number] = np.moveaxis(both, 1, -1).copy()


def looping(sample: Sampler, start: float, length: float) -> Sampler:
    """If a motion ends a loop where it began, then what came before the loop is the loop's own end."""

    def looped(frames: Array) -> Array:
        is_closed = frames.min() < start and np.allclose(*sample(np.array([0, length]) + start), atol=CLOSED)
        return sample(recalled(frames, start, length) if is_closed else frames)

    return looped if length else sample


def recalled(frames: Array, start: float, length: float) -> Array:
    """Frames before a loop's start, as the frames of its first lap that they repeat."""
    return np.where(frames < start, start + (frames - start) % length, frames)


def inverse(matrix: Array) -> Array:
    """Of a 4 by 4 matrix. One that is scaled flat has none, and gets the nearest."""
    turn = matrix[:3, :3]
    turn = np.linalg.inv(turn) if abs(np.linalg.det(turn)) > 1e-30 else np.linalg.pinv(turn)
    return np.vstack([np.column_stack([turn, -turn @ matrix[:3, 3]]), (0, 0, 0, 1)])


def scale_of(matrix: Array) -> Array:
    """The mean length of its axes. It may be several matrices, along the last dimension."""
    return np.sqrt(np.square(matrix[:3, :3]).sum(axis=(0, 1)) / 3)
