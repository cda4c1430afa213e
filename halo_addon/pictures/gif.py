"""Writes a looping GIF with Pillow, a frame at a time, in one palette and a dithering that holds still.

Pillow's own palettes suit sparks on black less well, and its dithering crawls from frame to frame.
"""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np

from ..arrays import Array

COLORS = 256
SHORTEST_DELAY = 2  # hundredths of a second. Browsers take a shorter one for 10.
PATTERN = np.array([[0, 2], [3, 1]])  # which of its four stand-ins a colour gets, by the pixel's place
CHUNK = 8192  # colours that are matched at a time


def timing(count: int, fps: float) -> dict[int, int]:
    """The frames to show, and for how many hundredths of a second. Above 50 a second, some are left out."""
    delays, shown_until = {}, 0
    for frame in range(count):
        if (delay := round((frame + 1) * 100 / fps) - shown_until) >= SHORTEST_DELAY:
            delays[frame], shown_until = min(delay, 0xFFFF), shown_until + delay
    return delays or {0: SHORTEST_DELAY}


def palette_of(pictures: Iterable[Array]) -> Array:
    """One for all frames, so that nothing flickers. The most varied group of colours is split, again and again."""
    packed, counts = np.unique(np.concatenate([_packed(picture).ravel() for picture in pictures]), return_counts=True)
    # Weighed by their full counts, the dim colours of a wide glow would leave none for the sparks.
    colors, weights = _unpacked(packed), np.sqrt(counts)

    def measured(members: Array) -> tuple[Array, Array, Array]:
        mean = np.average(colors[members], axis=0, weights=weights[members])
        return members, mean, weights[members] @ (colors[members] - mean) ** 2

    groups = [measured(np.arange(len(colors)))]
    while len(groups) < min(COLORS, len(colors)):
        members, mean, spread = groups.pop(int(np.argmax([group[2].max() for group in groups])))
        is_low = colors[members, spread.argmax()] <= mean[spread.argmax()]
        groups += [measured(members[is_low]), measured(members[~is_low])]
    palette = np.array([mean for _, mean, _ in groups], np.float32).round()
    background = colors[[counts.argmax()]]  # kept exactly, so that it needs no dithering
    palette[_nearest(background, palette)] = background
    return np.resize(palette, (COLORS, 3))


def write(file: BinaryIO, pictures: Iterable[Array], delays: Sequence[int], palette: Array) -> None:
    """Each picture is rows of RGB bytes, from the top down."""
    from PIL import GifImagePlugin, Image

    # Saving them all in one call would hold them all in memory.
    for number, (picture, delay) in enumerate(zip(pictures, delays, strict=True)):
        frame = Image.fromarray(_dithered(picture, palette))
        frame.putpalette(palette.astype(np.uint8).tobytes())
        if not number:
            file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0})[0])
        file.writelines(GifImagePlugin.getdata(frame, duration=10 * delay, disposal=1))
    file.write(b";")


def _packed(picture: Array) -> Array:
    return picture.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


def _unpacked(packed: Array) -> Array:
    return (packed[:, None] >> np.array([16, 8, 0]) & 255).astype(np.float32)


def _nearest(colors: Array, palette: Array) -> Array:
    offsets = (palette**2).sum(axis=1) / 2
    chunks = (colors[at : at + CHUNK] for at in range(0, len(colors), CHUNK))
    return np.concatenate([(offsets - chunk @ palette.T).argmin(axis=1) for chunk in chunks])


def _dithered(picture: Array, palette: Array) -> Array:
    """Each colour gets four of the palette's that average out to it, laid in a pattern that holds still."""
    packed, which = np.unique(_packed(picture).ravel(), return_inverse=True)
    colors = _unpacked(packed)
    error, stand_ins = np.zeros_like(colors), np.empty((PATTERN.size, len(colors)), np.uint8)
    for row in stand_ins:
        row[:] = _nearest(colors + error, palette)
        error += colors - palette[row]
    rows, columns = np.indices(picture.shape[:2], sparse=True)
    return stand_ins[PATTERN[rows % 2, columns % 2], which.reshape(picture.shape[:2])]
