"""Sorts a ripple's hits by place and time into a table, so that a pixel looks only at the few that can touch it.

Space is a grid of cells, and time a run of pages. Lengths are in reaches and times in lives. The table is
a list of four-number texels:

    two for each hit       (x, y, z, birth) and (strength, strength, strength, 2 / scale), after a row with a blank hit
    one for each page      the image's coordinates at which that page starts
    the pages              for each cell (where its blocks start: across, down, 0; its hits); then blocks of four hits

An image node gives a texel's alpha as a number of its own, but splitting its colour costs a node. So what a ring
needs as a single number is in the alpha, or repeated three times.
Blender clamps a texture's numbers to 65,504 on the graphics card, so addresses and births are stored
divided by WIDTH, which loses nothing.
"""

import math
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, chunks
from ..core.errors import HaloError

F32 = np.float32
BLOCK = 4  # hits whose addresses share a texel
# Texels in a row. An address read as (across, down) is then clear of the next row, even when a graphics card
# rounds it to 1/256 of a texel.
WIDTH = 128
MAX_ROWS = 16_384  # in a graphics card's texture
MAX_HITS = WIDTH * MAX_ROWS // 2  # whose texels alone would fill it
# (cells in a reach, pages in a life), finest first. More repay their cost only where rings are crowded.
MORE_DETAIL = ((24, 20), (18, 16), (14, 14), (11, 12))
DETAIL = ((9, 10), (7, 10), (6, 7), (4, 5), (3, 4), (2, 3), (1.5, 2), *((0.5**n, 1) for n in range(20)))
MAX_CELLS = 2**15
EDIT_BUDGET = 700_000  # hit-and-cell pairs tested when one hit changes
SIZE_BUDGET = 250  # texels a hit, counting at least 2,000 hits
NEVER = 60_000  # the blank hit's birth, as it is stored
FLASH_SIZE, FLASH_TIME = 0.45, 0.25  # the radius of a hit's flash, and how long it lasts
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
    lag: float  # or, where rings are crowded, how far noise sets back the time by which a pixel picks its page
    flashes: bool  # whether a young hit lights a whole disc


class Shapes(NamedTuple):
    """What a hit draws besides its ring."""

    flash: bool = False
    waves: bool = False


ONLY_RINGS = Shapes()


class Table(NamedTuple):
    texels: Array  # (rows, WIDTH, 4)
    grid: Grid
    first_page: int  # the number of the blank page that the directory starts with
    pages: int
    directory: int  # where it starts
    blocks: int  # the most in any cell
    alike: bool  # every hit has the strength and the scale 1
    stamp: int  # equal stamps mean equal texels


def looped(hits: Hits, start: float, length: float) -> Hits:
    """Fold the hits into one loop, with earlier copies of those whose rings spill over its start."""
    birth = start + (hits.birth - start) % length
    copies = np.ceil((1 - (start + length - birth)) / length).clip(0) + 1
    if copies.sum() > MAX_HITS:
        raise HaloError(
            f"With so short a 'loop', its hits come to {copies.sum():,.0f} rings; the limit is {MAX_HITS:,}."
        )
    copies = copies.astype(int)
    which = np.repeat(np.arange(len(birth)), copies)
    earlier = np.arange(len(which)) - np.repeat(np.cumsum(copies) - copies, copies)
    return Hits(hits.place[which], birth[which] - earlier * length, hits.strength[which], hits.scale[which])


class Tabulator:
    """Keeps the pages of its last table, as an edit changes only a few."""

    def __init__(self) -> None:
        self._pages: dict[tuple[Any, ...], tuple[Array, int]] = {}

    def table(
        self,
        hits: Hits,
        low: Array,
        high: Array,
        width: float,
        roughness: float,
        most_rows: int = MAX_ROWS,
        shapes: Shapes = ONLY_RINGS,
    ) -> Table:
        """`low` and `high` bound the surface."""
        if not all(np.isfinite(each).all() for each in (*hits, low, high)):
            raise HaloError("A hit or a point of its mesh is at no finite place or time.")
        order = np.argsort(hits.birth, kind="stable")
        for grid in _grids(hits.birth[order], hits.scale, low, high, width, roughness, WIDTH * most_rows, shapes):
            if table := self._table(hits, order, grid, most_rows):
                return table
        why = (
            "a graphics card"
            if most_rows == MAX_ROWS
            else f"the texture limit of {most_rows} that Simplify or the preferences leave it"
        )
        raise HaloError(f"Its hits are too many, or too far apart in time for their `life`, for {why}.")

    def _table(self, hits: Hits, order: Array, grid: Grid, most_rows: int) -> Table | None:
        births = hits.birth[order]
        rate, cells = grid.pages_a_life, math.prod(grid.shape)
        used = _pages_in_use(births, rate, grid.lag)
        first = int(used[0]) - 1 if len(used) else 0
        pages, directory = int(used[-1]) - first + 2 if len(used) else 1, WIDTH + 2 * len(order)
        at = directory + pages + cells
        if at + cells * len(used) > WIDTH * most_rows:
            return None
        page_starts = np.full(pages, directory + pages)

        rows = np.zeros((directory // 2, 8), F32)
        rows[0, 3], own = NEVER, rows[WIDTH // 2 :]
        own[:, :3], own[:, 3] = hits.place, hits.birth / WIDTH
        own[:, 4:7], own[:, 7] = hits.strength[:, None], 2 / hits.scale
        parts, kept, blocks = [np.zeros((cells, 4), F32)], {}, 0
        # For each hit in order of birth: x, y, z, birth, scale, and where its texels are.
        facts = np.column_stack([hits.place, hits.birth, hits.scale, np.arange(WIDTH, directory, 2)])[order]
        starts = np.searchsorted(births, (used - SLACK) / rate - 1).tolist()
        stops = np.searchsorted(births, (used + 1 + SLACK) / rate + grid.lag / 2).tolist()
        for page, start, stop in zip(used.tolist(), starts, stops, strict=True):
            key = (grid, page, facts[start:stop].tobytes())
            texels, most = kept[key] = self._pages.get(key) or _page(grid, page, facts[start:stop])
            page_starts[page - first], at, blocks = at, at + len(texels), max(blocks, most)
            parts.append(texels)
            if at > WIDTH * most_rows:
                return None
        self._pages = kept
        height = min(_rows_for(at), most_rows)
        entries = np.zeros((pages, 4), F32)
        entries[:, 0], entries[:, 1] = (page_starts % WIDTH + 0.5) / WIDTH, (page_starts + 0.5) / (WIDTH * height)
        texels = np.concatenate([rows.reshape(-1, 4), entries, *parts, np.zeros((WIDTH * height - at, 4), F32)])
        alike = bool((hits.strength == 1).all() and (hits.scale == 1).all())
        stamp = zlib.crc32(rows.data, zlib.crc32(entries.data, zlib.crc32(repr(grid).encode()))) >> 1
        return Table(texels.reshape(height, WIDTH, 4), grid, first, pages, directory, blocks, alike, stamp)


def _rows_for(texels: int) -> int:
    """Up to a quarter more than are needed, so that one more hit seldom changes the image's size."""
    rows = -(-texels // WIDTH)
    return rows + -rows % (1 << max(rows.bit_length() - 3, 6))


def _pages_in_use(births: Array, rate: int, lag: float) -> Array:
    first = np.unique(np.floor((births - lag / 2) * rate - SLACK).astype(np.int64))
    return np.unique(first[:, None] + np.arange(math.ceil(rate * (1 + lag / 2)) + 2))


def _grids(
    births: Array, scales: Array, low: Array, high: Array, width: float, roughness: float, room: int, shapes: Shapes
) -> Iterator[Grid]:
    """Those that should keep the table small and an edit quick, finest first, and last a single cell."""
    extent = np.maximum(high - low, 1e-6)
    alive = int((np.searchsorted(births, births + 1) - np.arange(len(births))).max(initial=0))
    largest = float(scales.max(initial=1))
    is_crowded = alive > extent @ np.roll(extent, 1)  # about the surface's area
    # With a lag, every pixel pays for the noise, but lists no ring that the noise has moved off it.
    # Noise moves neither a flash nor waves.
    lag = roughness if is_crowded and roughness < 1 and not any(shapes) else 0.0

    def grid(shape: Array, rate: int) -> Grid:
        cell = tuple((extent / shape).tolist())
        return Grid(tuple(low.tolist()), cell, tuple(shape.tolist()), rate, width, roughness - lag, lag, shapes.flash)

    for fineness, rate in MORE_DETAIL + DETAIL if is_crowded else DETAIL:
        shape = np.ceil(extent * fineness).astype(int)
        cells, near = math.prod(shape.tolist()), float(np.minimum(2 * largest * fineness + 2, shape).prod())
        if cells <= MAX_CELLS and alive * near * rate <= EDIT_BUDGET:
            size = cells * len(_pages_in_use(births, rate, lag)) + len(births) * rate * near / 12
            size += rate * float(np.ptp(births)) if len(births) else 0
            if size <= min(SIZE_BUDGET * max(len(births), 2000), room * 0.8):
                yield grid(shape, rate)
    yield grid(np.ones(3, int), 1)


def _page(grid: Grid, page: int, facts: Array) -> tuple[Array, int]:
    """A page's texels, and the most blocks in any of its cells."""
    cells = math.prod(grid.shape)
    found = [_touched(grid, page, facts[part]) for part in chunks(len(facts), 512)]
    if not sum(len(cell) for cell, _ in found):
        return np.zeros((cells, 4), F32), 0
    cell, hit = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(cell, kind="stable")
    cell = cell[order]
    firsts = np.flatnonzero(np.concatenate([[True], cell[1:] != cell[:-1]]))
    counts = np.diff(firsts, append=len(cell))
    blocks = (counts + (BLOCK - 1)) // BLOCK
    starts = cells + np.cumsum(blocks) - blocks
    numbers = np.zeros(4 * int(starts[-1] + blocks[-1]), F32)
    heads, rows = 4 * cell[firsts].astype(np.intp), starts.astype(F32) / F32(WIDTH)
    for column, values in ((0, rows % 1), (1, rows), (3, counts.astype(F32))):
        numbers[column:][heads] = values
    numbers[np.arange(len(cell)) + np.repeat(BLOCK * starts - firsts, counts)] = hit[order]
    return numbers.reshape(-1, 4), int(blocks.max())


def _touched(grid: Grid, page: int, facts: Array) -> tuple[Array, Array]:
    """Pairs of a cell and the address of a hit whose ring crosses it at some time in the page."""
    birth, scale = facts[:, 3], facts[:, 4]
    youngest, oldest = ((page + edge) / grid.pages_a_life - birth for edge in (-SLACK, 1 + SLACK))
    outer = scale * (oldest + np.minimum(oldest + grid.lag, grid.ahead)).clip(0, 1)
    inner = scale * np.maximum(youngest - grid.behind, 0)
    if grid.flashes:
        is_young = youngest < FLASH_TIME
        outer, inner = np.maximum(outer, scale * FLASH_SIZE * is_young), inner * ~is_young
    # Each hit is tested against a box of cells round it. Arrays run over (an axis of the box, hits).
    nearest, farthest, corner, within = [], [], np.zeros(len(facts)), np.zeros(1, int)
    for axis, (low, size, count) in enumerate(zip(grid.low, grid.cell, grid.shape, strict=True)):
        steps, at = np.arange(min(int(2 * outer.max() / size) + 3, count)), (facts[:, axis] - low) / size
        first = np.floor(at - outer / size - SLACK).clip(0, count - len(steps))
        index = first + steps[:, None]
        below, above = (index - at - SLACK).astype(F32), (at - index - 1 - SLACK).astype(F32)
        # The shader puts whatever lies outside the grid in its outermost cells.
        gap = np.maximum(np.maximum(below * (index > 0), above * (index < count - 1)), 0)
        nearest.append((gap * F32(size)) ** 2)
        farthest.append((np.minimum(below, above) * F32(size)) ** 2)
        corner, within = corner * count + first, (within[:, None] * count + steps).ravel()

    pairs = np.flatnonzero(_beyond(inner, *farthest) > _beyond(outer, *nearest))
    box = pairs // len(facts)
    which = pairs - box * len(facts)
    return within.astype(np.uint16)[box] + corner.astype(np.uint16)[which], (facts[:, 5] / WIDTH).astype(F32)[which]


def _beyond(radius: Array, x: Array, y: Array, z: Array) -> Array:
    """Whether the squares along the three axes add up to more than that of the radius."""
    return (y[:, None] + z) > ((radius**2).astype(F32) - x)[:, None, None]
