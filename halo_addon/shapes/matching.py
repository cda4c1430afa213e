"""Pairs two sets of points so that the summed squared distance is near its least, and paths do not tangle.

The first set is flowed onto the second, both are halved at their medians down to pairs, and neighbours then swap
partners wherever that is shorter. Ties are broken by index, as numpy's sorts break them differently on each processor.
"""

import zlib
from collections.abc import Callable
from functools import reduce

import numpy as np

from ..arrays import Array, chunks
from ..core.recent import Recent

F32 = np.float32
FLOWS = 12  # rounds of flowing, each along a new set of axes
WITNESSES, BINS = 8192, 1024  # the points from which a flow is worked out, and the steps of its table
SWAPS, LEAST_ROUNDS, MOST_ROUNDS = 20_000_000, 120, 1500  # pairs tried in all, within these numbers of rounds
INDEX_BITS = 32

Progress = Callable[[float], None]  # told the share that is done, from 0 to 1

_recent = Recent[Array](8)


def match(first: Array, second: Array, progress: Progress = lambda share: None) -> Array:
    """For each point of `first`, its partner's index in `second`. Moving or resizing either changes nothing."""
    key = len(first), zlib.crc32(first.tobytes()), zlib.crc32(second.tobytes())
    return _recent.get(key, lambda: _matched(first, second, progress))


def _matched(first: Array, second: Array, progress: Progress) -> Array:
    # An axis along which either is flat adds the same to every pairing.
    spans = [np.array([np.ptp(column) for column in points.T]) for points in (first, second)]
    axes = np.flatnonzero((spans[0] > 1e-5 * spans[0].max()) & (spans[1] > 1e-5 * spans[1].max()))
    if not len(axes):
        return np.arange(len(first), dtype=np.int32)
    random = np.random.default_rng(0)
    here, there = _centred(first, axes), _centred(second, axes)
    try:
        progress(0)
        flowed = _flowed(here, there, random)
        ours, theirs = _halved(flowed, there, lambda share: progress(0.15 + 0.55 * share))
        _swap(here.take(ours, 1), there.take(theirs, 1), theirs, random, lambda share: progress(0.7 + 0.3 * share))
    finally:
        progress(1)
    partners = np.empty(len(first), np.int32)
    partners[ours] = theirs
    return partners


def _centred(points: Array, axes: Array) -> Array:
    """A row for each axis, from -1 to 1 at most."""
    rows = np.ascontiguousarray(points.T[axes], F32)
    rows -= (rows.min(axis=1, keepdims=True) + rows.max(axis=1, keepdims=True)) / 2
    return rows / rows.max()


def _along(direction: Array, rows: Array) -> Array:
    return reduce(np.add, map(np.multiply, rows, direction))


def _flowed(here: Array, there: Array, random: np.random.Generator) -> Array:
    """Along one direction after another, move each point to the place of the same rank among the others."""
    picked = random.choice(here.shape[1], min(here.shape[1], WITNESSES), replace=False)
    witnesses, goal, moves = here.take(picked, 1), there.take(picked, 1), []

    def move(rows: Array, direction: Array, low: F32, step: F32, shifts: Array) -> None:
        place = (_along(direction, rows) - low) / step
        shift = shifts.take(place.astype(np.int32), mode="clip")
        for row, share in zip(rows, direction, strict=True):
            row += shift * share

    for number in range(FLOWS):
        turn = np.linalg.qr(random.normal(size=(len(here),) * 2))[0] if number else np.eye(len(here))
        for direction in turn.round(4).astype(F32):
            ours, theirs = np.sort(_along(direction, witnesses)), np.sort(_along(direction, goal))
            step = max(ours[-1] - ours[0], F32(1e-6)) / F32(BINS)
            shifts = np.interp(ours[0] + step * (np.arange(BINS) + 0.5), ours, theirs - ours).astype(F32)
            moves.append((direction, ours[0], step, shifts))
            move(witnesses, *moves[-1])
    flowed = here.copy()
    for part in chunks(here.shape[1]):
        for each in moves:
            move(flowed[:, part], *each)
    return flowed


def _halved(here: Array, there: Array, progress: Progress) -> tuple[Array, Array]:
    """Both sets' indices, in an order that puts partners side by side and keeps neighbours near."""
    count = here.shape[1]
    grids = [(rows * F32(2**24)).astype(np.int32) for rows in (here, there)]
    orders, everything = np.empty((2, count), np.int64), np.arange(count)[None]
    # Cells of one size are halved together, and a level has at most two sizes.
    level, depth = {count: (np.zeros(1, np.int64), everything, everything)}, 0
    while level:
        halves: dict[int, list[tuple[Array, ...]]] = {}
        for size, (starts, *cells) in level.items():
            if size == 1:
                orders[:, starts] = [each[:, 0] for each in cells]
                continue
            widest = np.argmax([_spans(row.take(cells[1])) for row in grids[1]], axis=0)[:, None] * count
            ours, theirs = (_split(grid.take(each + widest), each) for grid, each in zip(grids, cells, strict=True))
            for start, stop in ((0, size // 2), (size // 2, size)):
                halves.setdefault(stop - start, []).append((starts + start, ours[:, start:stop], theirs[:, start:stop]))
        level = {size: tuple(map(np.concatenate, zip(*parts, strict=True))) for size, parts in halves.items()}
        progress((depth := depth + 1) / (count.bit_length() + 2))
    return orders[0], orders[1]


def _spans(cells: Array) -> Array:
    return np.ptp(cells, axis=1) if cells.shape[1] > 32 else np.ptp(cells.T.copy(), axis=0)  # short rows are slow


def _split(places: Array, indices: Array) -> Array:
    """Each row's indices, with those of the lower half of its places first."""
    keys = places.astype(np.int64) << INDEX_BITS | indices
    keys.partition(keys.shape[1] // 2, axis=1)
    return keys & (2**INDEX_BITS - 1)


def _swap(here: Array, there: Array, partners: Array, random: np.random.Generator, progress: Progress) -> None:
    """In place. Each round tries the even points against the odd ones that lie some way on."""
    half = len(partners) // 2
    rounds = min(max(SWAPS // len(partners), LEAST_ROUNDS), MOST_ROUNDS)
    (even, odd), (ours, theirs) = ([rows[:, side : 2 * half : 2].copy() for side in (0, 1)] for rows in (here, there))
    for number, reach in enumerate(half ** (random.random(rounds) ** 1.5)):
        apart = int(reach) - 1
        one, other = (slice(apart, half), slice(0, half - apart))[:: 1 if number % 2 else -1]
        gains = np.zeros(half - apart, F32)
        for axis in range(len(here)):
            gains += (even[axis, one] - odd[axis, other]) * (ours[axis, one] - theirs[axis, other])
        crossed = np.flatnonzero(gains < 0)
        left, right = crossed + one.start, crossed + other.start
        for first, second in (*zip(ours, theirs, strict=True), (partners[0::2], partners[1::2])):
            first[left], second[right] = second[right], first[left]
        progress((number + 0.5) / rounds)
