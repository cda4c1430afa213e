"""Takes a logo off the paper that it is printed on. Pictures are as in cells.py."""

import numpy as np

from ..arrays import Array

F32 = np.float32
# Differences of colour are as the eye sees them, from 0 to 1.
FLAT = 0.07  # how far a background may stray from its colour; JPEG needs this much
MOST_TINT = 0.25  # of a background. A stronger colour is part of the design.
RINGING = 0.4  # the share of an edge's contrast that JPEG's ripples beside it stay under
BLOCK = 8  # pixels over which JPEG spreads them


def removed(picture: Array) -> Array:
    """With a flat white, black, grey or faintly tinted background made transparent."""
    level = _level(picture)
    if level is None:
        return picture
    seen = _seen(picture)
    contrast = _contrast(seen, level)
    contrast[contrast < 1.5 * FLAT] = 0
    is_lossy = contrast[speckles := _speckles(contrast)].any()
    contrast[speckles] = 0
    if not contrast.any():
        return picture
    # A pixel on an edge is covered in proportion to its contrast beside that of the shape next to it.
    full = strongest_nearby(contrast, 3 if is_lossy else 1)  # JPEG smears an edge's colour
    alpha = (contrast / np.maximum(full, F32(FLAT)))[..., None]
    result = picture * alpha
    edge = (alpha[..., 0] > 0) & (alpha[..., 0] < 1)
    result[edge, :3] = (level + (seen[edge] - level) / alpha[edge]).clip(0, 1) ** F32(2.2) * result[edge, 3:]
    return result


def _level(picture: Array) -> Array | None:
    """The background's colour, if most of the border and three of the corners have one."""
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    corners = picture[[0, 0, -1, -1], [0, -1, 0, -1]]
    # A stray pixel or a soft edge is an accident of export. More than that, and the picture is already cut out.
    if (border[:, 3] < 0.99).mean() > 0.02:
        if min(picture.shape[:2]) < 32 or picture[1:-1, 1:-1, 3].min() < 0.99:
            return None
        return _level(picture[1:-1, 1:-1])
    border, corners = _seen(border), _seen(corners)
    level = np.median(border, axis=0)
    pure = next((np.full(3, end, F32) for end in (0, 1) if np.abs(level - end).max() < FLAT / 2), level)
    is_flat = (_contrast(border, pure) < FLAT).mean() >= 0.6 and (_contrast(corners, pure) < FLAT).sum() >= 3
    return pure if is_flat and np.ptp(pure) < MOST_TINT else None


def _seen(pixels: Array) -> Array:
    color, alpha = pixels[..., :3], pixels[..., 3:]
    straight = color if alpha.min() == 1 else color / np.maximum(alpha, F32(1e-6))
    return np.minimum(straight, F32(1)) ** F32(1 / 2.2)


def _contrast(seen: Array, level: Array) -> Array:
    red, green, blue = (np.abs(seen[..., channel] - level[channel]) for channel in range(3))
    return np.maximum(np.maximum(red, green), blue)


def _speckles(contrast: Array) -> Array:
    """Faint marks that are too small to be shapes: the ripples beside a strong edge, and lone grains of noise."""
    if min(contrast.shape) < 4 * BLOCK:  # in a sprite, every pixel is meant
        return np.zeros(contrast.shape, bool)
    marked, near = contrast > 0, strongest_nearby(contrast)
    is_solid = strongest_nearby(~strongest_nearby(~marked, 2), 3)
    padded = np.pad(marked, 1).astype(np.uint8)
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    is_grain = (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] < 3) & (near < 4 * FLAT)
    return is_grain | ((near < RINGING * strongest_nearby(contrast, BLOCK)) & ~is_solid)


def strongest_nearby(values: Array, reach: int = 1) -> Array:
    """The greatest value within `reach` rows and columns."""
    for _ in range(2):
        done = 0
        while step := min(2 * done + 1, reach - done):
            padded = np.pad(values, ((step, step), (0, 0)), "edge")
            values, done = np.maximum(np.maximum(padded[: -2 * step], padded[2 * step :]), values), done + step
        values = values.T
    return values
