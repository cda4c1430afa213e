"""From a picture's pixels to the cells of a firework.

A picture here is (rows from the bottom, columns, 4): linear light, premultiplied by alpha.
"""

import math
from itertools import pairwise

import numpy as np

from ..arrays import Array
from ..core.color import to_linear
from ..core.errors import HaloError
from .background import strongest_nearby

F32 = np.float32
WORKING_SIZE = 4096  # larger pictures are first averaged down to between half of this and this
FAINTEST = 0.1  # coverage below which a cell has no spark
FAINTEST_COVER = 0.3  # the same for sparks that cover, which are whole or absent
DARK = 0.035  # light below which a shape cannot be seen against the sky
DIM = 0.45  # light up to which a shape is brightened
FEWEST_COLUMNS, MOST_COLUMNS = 64, 512  # that `columns_for` gives a square picture
MOST_SPARKS = 40_000  # that it aims for
KEPT_DETAIL = 0.9

_DECODE = to_linear(np.arange(256) / 255).astype(F32)
# EXIF orientation: (mirror left to right, then quarter turns anticlockwise)
_ORIENTATIONS = {2: (True, 0), 3: (False, 2), 4: (True, 2), 5: (True, 1), 6: (False, 3), 7: (True, 3), 8: (False, 1)}


def from_pixels(pixels: Array, is_encoded: bool, is_straight: bool, orientation: int = 1) -> Array:
    """A picture of a workable size, upright, from rows of bytes or floats from the bottom. Overwrites floats."""
    step = math.ceil(max(pixels.shape[:2]) / WORKING_SIZE)
    rows = step * max(2**16 // (pixels.shape[1] * step), 1)
    bands = []
    for start in range(0, len(pixels), rows):  # a band at a time, as a photo can fill a gigabyte
        band = pixels[start : start + rows]
        if band.dtype == np.uint8:
            codes, band = band, band / F32(255)
            if is_encoded:
                band[..., :3] = _DECODE.take(codes[..., :3])
        elif is_encoded:
            band[..., :3] = _DECODE.take((band[..., :3] * F32(255) + F32(0.5)).astype(np.uint8))
        else:
            np.nan_to_num(band, copy=False, posinf=1).clip(0, 1000, out=band)
        if is_straight and band[..., 3].min() < 1:
            band[..., :3] *= band[..., 3:]
        bands.append(_shrink(band, step))
    picture = np.concatenate(bands)
    mirror, turns = _ORIENTATIONS.get(orientation, (False, 0))
    return _undo_enlargement(np.rot90(picture[:, ::-1] if mirror else picture, -turns))


def _shrink(band: Array, step: int) -> Array:
    for axis in (0, 1) if step > 1 else ():
        starts = np.arange(0, band.shape[axis], step)
        sizes = np.diff(starts, append=band.shape[axis]).astype(F32)
        band = np.add.reduceat(band, starts, axis) / sizes.reshape((-1, 1, 1)[: 3 - axis])
    return band


def _undo_enlargement(picture: Array) -> Array:
    """Pixel art that was scaled up goes back to a pixel a block, and so stays crisp at any number of columns."""
    block = math.gcd(*picture.shape[:2])
    for view in (picture, picture.swapaxes(0, 1)):
        for sample in (view[:, ::37], view) if block > 1 else ():
            if block > 1:
                edges = np.flatnonzero((sample[1:] != sample[:-1]).any(axis=(1, 2))) + 1
                block = int(np.gcd.reduce(edges, initial=block))
    return picture[::block, ::block]


def columns_for(picture: Array) -> int:
    """The fewest that keep its detail, such as a logo's small print, within a budget of sparks."""
    longer, shorter = max(picture.shape[:2]), min(picture.shape[:2])
    fewest = min(round(FEWEST_COLUMNS * math.sqrt(longer / shorter)), 4 * FEWEST_COLUMNS)
    if longer <= 2 * fewest:  # a sprite or an icon, whose pixels each get the same number of sparks
        return longer * math.ceil(fewest / longer)
    fine = _grid(picture, min(longer, 2 * MOST_COLUMNS))
    lit = max(float((fine[..., 3] >= FAINTEST).mean()) * shorter / longer, 1e-6)
    most = max(min(math.sqrt(MOST_SPARKS / lit), MOST_COLUMNS, longer), fewest)
    columns, wanted = fewest, KEPT_DETAIL * _detail(fine)
    # A stroke or a gap must be about a cell and a half wide to be read, as sparks are wider than their cells.
    while columns < most and _detail(_grid(fine, round(columns / 1.5))) < wanted:
        columns = round(min(columns * 1.2, most))
    return columns


def _detail(grid: Array) -> float:
    """The length of its edges by their contrast. It falls only when strokes and gaps blur into one another."""
    steps = (np.abs(np.diff(grid, axis=axis)).sum(dtype=float) for axis in (0, 1))
    return sum(steps) / max(grid.shape[:2])


def _grid(picture: Array, columns: int) -> Array:
    rows, across = (max(round(side * columns / max(picture.shape[:2])), 1) for side in picture.shape[:2])
    return np.ascontiguousarray(_resample(_resample(picture, rows).swapaxes(0, 1), across).swapaxes(0, 1), F32)


def cells(
    picture: Array,
    columns: int,
    circle: bool = False,
    light_dark_shapes: bool = True,
    covers: bool = False,
    brighten: bool = False,
) -> Array:
    """The light of each cell's spark, and 1 in the fourth channel where there is one.

    A spark that `covers` has the picture's own colour, however dark, and is no darker on an edge. For other sparks,
    `light_dark_shapes` turns a black shape white, and with `brighten` it also lifts a dim one in its own hue.
    """
    grid = _grid(picture, columns)
    shape = grid.shape[:2]
    if circle:
        y, x = np.ogrid[: shape[0], : shape[1]]
        grid[np.hypot(y + 0.5 - shape[0] / 2, x + 0.5 - shape[1] / 2) > min(shape) / 2] = 0
    fullest = grid[..., 3].max()
    if fullest < 1e-4:
        raise HaloError("It is wholly transparent, so there is nothing to draw")
    grid /= fullest
    lit = grid[..., 3] >= (FAINTEST_COVER if covers else FAINTEST)
    if covers:
        grid[lit, :3] /= grid[lit, 3:]
    elif light_dark_shapes:
        brightest = np.maximum(np.maximum(grid[..., 0], grid[..., 1]), grid[..., 2])
        covered = np.maximum(grid[..., 3], F32(0.6))
        dimmest = DARK * covered
        # A dim cell among black ones is only noise, and does not make its shape a coloured one.
        is_noise = (brightest < 4 * dimmest) & strongest_nearby(lit & (brightest < DARK / 2 * grid[..., 3]))
        level = _greatest_in_shape(brightest / covered * ((brightest > dimmest) & ~is_noise), lit)
        unseen = lit & (level == 0)
        if brighten:
            dim = (level > 0) & (level < DIM)
            grid[dim, :3] *= DIM / level[dim, None]
        grid[unseen, :3] = 0.8 * grid[unseen, 3:] + 0.2 * grid[unseen, :3] / DARK
    grid[..., 3] = lit
    return grid


def _resample(picture: Array, size: int) -> Array:
    """Along the first axis: the mean of each cell, or its own pixel where cells are smaller than pixels."""
    if size >= len(picture):
        return picture[((np.arange(size) + 0.5) * len(picture) / size).astype(int)]
    edges = np.arange(size + 1) * len(picture) / size
    whole = np.floor(edges).astype(int)
    # The share of the pixel at each edge that belongs to the cell before it.
    spill = picture[np.minimum(whole, len(picture) - 1)] * (edges - whole).astype(F32)[:, None, None]
    sums = np.stack([picture[start:stop].sum(axis=0) for start, stop in pairwise(whole.tolist())])
    return np.maximum((sums - spill[:-1] + spill[1:]) * F32(size / len(picture)), 0)


def _greatest_in_shape(values: Array, mask: Array) -> Array:
    """For each cell of `mask`, the greatest value among those that it is joined to, and 0 outside.

    A sprite's black outline is joined to colour, and black letters are not.
    """
    values, before = values * mask, None
    # Where each unbroken run of cells starts, along the rows and along the columns.
    starts = [np.flatnonzero((view & ~np.pad(view, ((0, 0), (1, 0)))[:, :-1])[view]) for view in (mask, mask.T)]
    while mask.any() and not np.array_equal(values, before):  # pyright: ignore[reportArgumentType]
        before, values = values, strongest_nearby(values) * mask
        for view, inside, first in zip((values, values.T), (mask, mask.T), starts, strict=True):
            view[inside] = np.maximum.reduceat(view[inside], first).repeat(np.diff(first, append=inside.sum()))
    return values
