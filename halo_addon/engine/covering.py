"""Draws particles from the farthest to the nearest, as is needed once any of them covers what is behind it.

Each effect is sorted. Several effects are cut into slices by distance, and take turns within each slice.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from . import draw_particles, shaders
from .draw_particles import COLOR, Output, Pose, pose_of
from .particles import Particles
from .shaders import gpu
from .view import SHARPEST, View

SLICES = 32
QUARTERS = ((-0.25, -0.25), (0.25, 0.25), (0.25, -0.25), (-0.25, 0.25))  # of a pixel


class Piece(NamedTuple):
    """Particles, and how to draw them."""

    particles: Particles
    ends: tuple[Pose, Pose] | None = None  # of their streaks
    output: Output = COLOR

    def part(self, chosen: Array) -> "Piece":
        particles, ends = self.particles, self.ends
        kept = particles._replace(
            position=particles.position[chosen],
            shape={name: values[chosen] for name, values in particles.shape.items()},
            attributes={name: values[chosen] for name, values in particles.attributes.items()},
            trail=particles.trail and tuple(way[chosen] for way in particles.trail),
        )
        return self._replace(
            particles=kept, ends=ends and tuple(end._replace(position=end.position[chosen]) for end in ends)
        )


def is_needed(particles: Iterable[Particles]) -> bool:
    return any(each.covers for each in particles)


def at_quarter(pieces: Sequence[Piece], view: View, number: int) -> tuple[list[Piece], View]:
    """Sharper, for one quarter of each pixel. Dots that are blurred before they overlap leave a patch too thin."""
    quarter = QUARTERS[number % len(QUARTERS)]

    def nudged(end: Pose) -> Pose:
        return end._replace(projection=view._replace(projection=end.projection).nudged(*quarter).projection)

    moved = [each._replace(ends=each.ends and tuple(map(nudged, each.ends))) for each in pieces]
    return moved, view.nudged(*quarter)._replace(blur=math.sqrt(view.blur**2 - 0.75 * SHARPEST**2))


def dots_of(piece: Piece) -> Piece:
    large = piece.particles.large()
    return piece if large is None else piece.part(~large)


def whole_quads_of(particles: Iterable[Particles]) -> list[Piece]:
    return [Piece(each).part(large) for each in particles if (large := each.large()) is not None]


def draw(pieces: Sequence[Piece], view: View, occluders: Any = None) -> None:
    """Into the frame buffer that is bound. Added light has no alpha, so one way of blending serves both kinds."""
    before = gpu.state.blend_get()
    gpu.state.blend_set("ALPHA_PREMULT")
    try:
        for particles, ends, output in _far_to_near([each for each in pieces if len(each.particles.position)], view):
            draw_particles.whole_quads(particles, view, 1, occluders, output)
            draw_particles.dots(particles, view, 1, occluders, ends, output)
    finally:
        gpu.state.blend_set(before)


def _far_to_near(pieces: Sequence[Piece], view: View) -> Iterator[Piece]:
    distances = [draw_particles.distances(each.particles.position, pose_of(each.particles, view)) for each in pieces]
    for number, chosen in far_to_near(distances):
        yield pieces[number].part(chosen)


def far_to_near(distances: Sequence[Array]) -> Iterator[tuple[int, Array]]:
    """The order of drawing, as runs: which of the arrays, and indices into it."""
    orders = [np.argsort(-each, kind="stable") for each in distances]
    if len(orders) < 2:
        yield from enumerate(orders)
        return
    heights = [-each[order] for each, order in zip(distances, orders, strict=True)]
    # Every effect has an equal say in where the cuts go, or a small one would be lost in one slice of a large one.
    samples = np.sort(np.concatenate([each[np.arange(SLICES) * len(each) // SLICES] for each in heights]))
    bounds = [[0, *np.searchsorted(each, samples[:: len(heights)]), len(each)] for each in heights]
    for spans in zip(*map(pairwise, bounds), strict=True):
        runs = [(heights[n][(start + end) // 2], n, start, end) for n, (start, end) in enumerate(spans) if end > start]
        for _, number, start, end in sorted(runs):
            yield number, orders[number][start:end]


@cache
def _copier() -> Any:
    code = "void main() { result = texelFetch(layer, ivec2(gl_FragCoord.xy), 0) * params.numbers.x; }"
    return shaders.build_filter(code, "layer")


def lay(layer: Any, share: float, blending: str) -> None:
    """Draw a texture of its own size over the frame buffer that is bound."""
    gpu.state.blend_set(blending)
    shaders.fill(_copier(), [share], layer=layer)
