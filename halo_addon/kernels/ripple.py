"""Sorts a ripple's hits by place and time into a table, so that a pixel looks only at the few that can touch it.

Space is a grid of cells, and time a run of pages. Lengths are in reaches and times in lives. The table is
a list of four-number texels:

    two for each hit       (x, y, z, birth) and (strength, strength, strength, 2 / scale); hit 0 is blank
    one for each page      where that page starts, as the fourth number
    the pages              for each cell (where its blocks start, three times; its hits); then blocks of four hits

A shader gets a fourth number for free, and one that fills the first three for next to nothing.
Blender clamps a texture's numbers to 65,504 on the graphics card, so addresses and births are stored
divided by WIDTH, which loses nothing.
"""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from ..model.effect import Values
from .canvas import Array, Canvas, chunks
from .moment import Moment

F32 = np.float32
BLOCK = 4  # hits whose addresses share a texel
WIDTH = 2048  # texels in a row of the image
MAX_TEXELS = 2**23  # float32 addresses any of these exactly
# (cells in a reach, pages in a life), finest first
DETAIL = (
    (20, 20),
    (14, 14),
    (10, 10),
    (8, 8),
    (6, 6),
    (4, 5),
    (3, 4),
    (2, 3),
    (1.5, 2),
    (1, 1),
    *((0.5**n, 1) for n in range(1, 20)),
)
MAX_CELLS = 2**15
EDIT_BUDGET = 700_000  # hit-and-cell pairs tested when one hit changes
SIZE_BUDGET = 250  # texels a hit, counting at least 500 hits
SLACK = 0.01  # of a cell and of a page, for the shader's rounding


class Hits(NamedTuple):
    place: Array
    birth: Array
    strength: Array
    scale: Array


class Grid(NamedTuple):
    low: tuple[float, ...]
    cell: tuple[float, ...]
    shape: tuple[int, ...]
    pages_a_life: int
    ahead: float  # how far a ring reaches past its front
    behind: float  # how far noise can pull it back


class Table(NamedTuple):
    texels: Array  # (rows, WIDTH, 4)
    grid: Grid
    first_page: int  # the number of the blank page that the directory starts with
    pages: int
    directory: int  # where it starts
    blocks: int  # the most in any cell
    stamp: int  # equal stamps mean equal texels


class Ripple:
    """Draws no points: its table is all that the material needs."""

    count = 0
    looped = None

    def __init__(self, values: Values, share: float, source: Any) -> None:
        self.look, self.source = values.look, source

    def draw(self, moment: Moment, canvas: Canvas) -> None: ...


def looped(hits: Hits, start: float, length: float) -> Hits:
    """Fold the hits into one loop, with earlier copies of those whose rings spill over its start."""
    birth = start + (hits.birth - start) % length
    copies = np.ceil((1 - (start + length - birth)) / length).clip(0).astype(int) + 1
    which = np.repeat(np.arange(len(birth)), copies)
    earlier = np.arange(len(which)) - np.repeat(np.cumsum(copies) - copies, copies)
    return Hits(hits.place[which], birth[which] - earlier * length, hits.strength[which], hits.scale[which])


class Tabulator:
    """Keeps the pages of its last table, as an edit changes only a few."""

    def __init__(self) -> None:
        self._pages: dict[tuple[Any, ...], tuple[Array, int]] = {}

    def table(self, hits: Hits, low: Array, high: Array, width: float, roughness: float) -> Table:
        """`low` and `high` bound the surface."""
        order = np.argsort(hits.birth, kind="stable")
        births = hits.birth[order]
        grid = _choose_grid(births, hits.scale, low, high, width, roughness)
        rate, cells = grid.pages_a_life, math.prod(grid.shape)
        used = _pages_in_use(births, rate)
        first = int(used[0]) - 1 if len(used) else 0
        directory = np.zeros((int(used[-1]) - first + 2 if len(used) else 1, 4), F32)

        rows = np.zeros((len(order) + 1, 8), F32)
        rows[1:, :3], rows[1:, 3] = hits.place, hits.birth / WIDTH
        rows[1:, 4:7], rows[1:, 7] = hits.strength[:, None], 2 / hits.scale
        directory[:, 3] = at = 2 * len(rows) + len(directory)
        parts, kept, blocks = [rows.reshape(-1, 4), directory, np.zeros((cells, 4), F32)], {}, 0
        at += cells
        # For each hit in order of birth: x, y, z, birth, scale, and where its texels are.
        facts = np.column_stack([hits.place, hits.birth, hits.scale, 2 * np.arange(1, len(rows))])[order]
        starts = np.searchsorted(births, (used - SLACK) / rate - 1).tolist()
        stops = np.searchsorted(births, (used + 1 + SLACK) / rate).tolist()
        for page, start, stop in zip(used.tolist(), starts, stops, strict=True):
            key = (grid, page, facts[start:stop].tobytes())
            texels, most = kept[key] = self._pages.get(key) or _page(grid, page, facts[start:stop])
            directory[page - first, 3], at, blocks = at, at + len(texels), max(blocks, most)
            parts.append(texels)
        self._pages = kept
        directory /= WIDTH
        texels = np.concatenate([*parts, np.zeros((_room_for(at) - at, 4), F32)]).reshape(-1, WIDTH, 4)
        stamp = zlib.crc32(rows.data, zlib.crc32(directory.data, zlib.crc32(repr(grid).encode()))) >> 1
        return Table(texels, grid, first, len(directory), 2 * len(rows), blocks, stamp)


def _room_for(texels: int) -> int:
    """Whole rows, and up to a quarter more, so that one more hit seldom changes the image's size."""
    step = WIDTH << max((texels // WIDTH).bit_length() - 3, 2)
    return texels + -texels % step


def _pages_in_use(births: Array, rate: int) -> Array:
    first = np.unique(np.floor(births * rate - SLACK).astype(np.int64))
    return np.unique(first[:, None] + np.arange(rate + 2))


def _choose_grid(births: Array, scales: Array, low: Array, high: Array, width: float, roughness: float) -> Grid:
    """The finest grid that keeps the table small, and an edit quick."""
    extent = np.maximum(high - low, 1e-6)
    alive = int((np.searchsorted(births, births + 1) - np.arange(len(births))).max(initial=0))
    largest = float(scales.max(initial=1))
    shape, rate = np.ones(3, int), 1
    for fineness, rate in DETAIL:
        shape = np.ceil(extent * fineness).astype(int)
        cells, near = math.prod(shape.tolist()), float(np.minimum(2 * largest * fineness + 2, shape).prod())
        size = cells * len(_pages_in_use(births, rate)) + len(births) * rate * near / 12
        size += rate * float(np.ptp(births)) if len(births) else 0
        if (
            cells <= MAX_CELLS
            and alive * near * rate <= EDIT_BUDGET
            and size <= min(SIZE_BUDGET * max(len(births), 500), MAX_TEXELS / 2)
        ):
            break
    return Grid(tuple(low.tolist()), tuple((extent / shape).tolist()), tuple(shape.tolist()), rate, width, roughness)


def _page(grid: Grid, page: int, facts: Array) -> tuple[Array, int]:
    """A page's texels, and the most blocks in any of its cells."""
    cells = math.prod(grid.shape)
    found = [_touched(grid, page, facts[part]) for part in chunks(len(facts), 512)]
    cell, hit = (np.concatenate([np.zeros(0, np.int32), *(pair[side] for pair in found)]) for side in (0, 1))
    order = np.argsort(cell.astype(np.uint16), kind="stable")
    counts = np.bincount(cell, minlength=cells)
    blocks = -(-counts // BLOCK)
    starts = cells + np.cumsum(blocks) - blocks
    texels = np.zeros((cells + int(blocks.sum()), 4), F32)
    texels[:cells, :3], texels[:cells, 3] = starts[:, None] / WIDTH, counts
    slots = np.arange(len(cell)) + np.repeat(BLOCK * starts - (np.cumsum(counts) - counts), counts)
    texels.reshape(-1)[slots] = hit[order] / F32(WIDTH)
    return texels, int(blocks.max())


def _touched(grid: Grid, page: int, facts: Array) -> tuple[Array, Array]:
    """Pairs of a cell and a hit whose ring crosses it at some time in the page."""
    birth, scale = facts[:, 3], facts[:, 4]
    youngest, oldest = ((page + edge) / grid.pages_a_life - birth for edge in (-SLACK, 1 + SLACK))
    outer = scale * np.minimum(oldest + np.minimum(oldest, grid.ahead), 1)
    inner = scale * np.maximum(youngest - grid.behind, 0)
    nearest = farthest = number = np.zeros((len(facts), 1, 1, 1), F32)
    for axis, (low, size, count) in enumerate(zip(grid.low, grid.cell, grid.shape, strict=True)):
        span = min(int(2 * outer.max() / size) + 3, count)
        at = (facts[:, axis, None] - low) / size
        index = (np.floor(at - outer[:, None] / size - SLACK).clip(0, count - span) + np.arange(span)).astype(F32)
        below, above = (index - at - SLACK).astype(F32), (at - index - 1 - SLACK).astype(F32)
        # The shader puts whatever lies outside the grid in its outermost cells.
        gap = np.maximum(np.maximum(below * (index > 0), above * (index < count - 1)), 0)
        along = (len(facts), *(span if other == axis else 1 for other in range(3)))
        nearest = nearest + ((gap * F32(size)) ** 2).reshape(along)
        farthest = farthest + ((np.minimum(below, above) * F32(size)) ** 2).reshape(along)
        number = number * F32(count) + index.reshape(along)
    touches = nearest <= (outer**2).astype(F32)[:, None, None, None]
    touches &= farthest >= (inner**2).astype(F32)[:, None, None, None]
    pairs = np.flatnonzero(touches)
    return number.ravel()[pairs].astype(np.int32), facts[:, 5].astype(np.int32)[pairs // touches[0].size]
