"""Draws a whole frame: at one instant, or over the time for which the shutter is open."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Array
from . import covering, draw_particles, occluders, ripples
from .contents import Contents
from .draw_particles import Pose, pose_of
from .particles import Particles
from .shaders import gpu
from .view import View

# Steps of an open shutter. Dots are dragged from one to the next, so they need only enough to bend their streaks.
DOT_STEPS, SURFACE_STEPS = 2, 12
QUAD_DETAIL, MOST_SAMPLES = 500, 32  # samples across a whole quad, and the most in a pixel
CLEAR = (0.0, 0.0, 0.0, 0.0)

Instant = tuple[Contents, View]


class Step(NamedTuple):
    """One of the drawings whose mean is the frame."""

    dots: list[covering.Piece]
    contents: Contents
    view: View
    share: float
    hidden_by: Any


class Picture:
    """Linear light, with premultiplied alpha."""

    def __init__(self, size: tuple[int, int], background: tuple[float, ...]) -> None:
        self.size, self.texture = size, gpu.types.GPUTexture(size, format="RGBA32F")
        self._target = gpu.types.GPUFrameBuffer(color_slots=self.texture)
        with self._target.bind():
            self._target.clear(color=background)

    @contextmanager
    def adding(self) -> Iterator[None]:
        with self._target.bind():
            gpu.state.depth_test_set("NONE")
            gpu.state.blend_set("ADDITIVE_PREMULT")
            try:
                yield
            finally:
                gpu.state.blend_set("NONE")

    def pixels(self) -> Array:
        """Flat, from the bottom row up."""
        pixels = np.empty(4 * self.size[0] * self.size[1], np.float32)
        with self._target.bind():
            self._target.read_color(
                0, 0, *self.size, 4, 0, "FLOAT", data=gpu.types.Buffer("FLOAT", len(pixels), pixels)
            )
        return pixels


def draw_effects(contents: Contents, view: View, hidden_by: Any = None) -> None:
    """Into the frame buffer that is bound, with the blending and the depth test that are set."""
    if covering.is_needed(contents.particles.values()):
        _draw_in_order([covering.Piece(each) for each in contents.particles.values()], contents, view, hidden_by)
        return
    for particles in contents.particles.values():
        draw_particles.dots(particles, view, 1, hidden_by)
    _draw_surfaces(contents, view, 1, hidden_by)


def _draw_surfaces(contents: Contents, view: View, share: float, hidden_by: Any) -> None:
    for particles in contents.particles.values():
        draw_particles.whole_quads(particles, _finely(particles, view), share, hidden_by)
    _draw_ripples(contents, view, share, hidden_by)


def _draw_in_order(dots: list[covering.Piece], contents: Contents, view: View, hidden_by: Any) -> None:
    """Ripples lie on surfaces, and so behind the particles that can be seen."""
    _draw_ripples(contents, view, 1, hidden_by)
    covering.draw(
        [*map(covering.dots_of, dots), *covering.whole_quads_of(contents.particles.values())], view, hidden_by
    )


def _draw_ripples(contents: Contents, view: View, share: float, hidden_by: Any) -> None:
    for each in (views := view.through_lens() if contents.ripples else ()):
        ripples.draw(contents.ripples, each, share / len(views), hidden_by)


def _finely(particles: Particles, view: View) -> View:
    """A ring that is small in the picture has details finer than a pixel, so it gets more samples."""
    if (large := particles.large()) is None:
        return view
    first = int(large.argmax())
    middle, half = (Vector(each[first].tolist()) for each in (particles.position, particles.shape["across"]))
    pixels = view.pixels_across(particles.to_world @ middle, 2 * (particles.to_world.to_3x3() @ half).length)
    samples = round(min((QUAD_DETAIL / max(pixels, 1)) ** 2, MOST_SAMPLES))
    return view._replace(samples=samples if samples > 2 else 1)


def _distances(contents: Contents, view: View) -> Any | None:
    return occluders.distances(contents.occluders, view) if contents.particles or contents.ripples else None


def draw_still(picture: Picture, contents: Contents, view: View) -> None:
    hidden_by = _distances(contents, view)
    if covering.is_needed(contents.particles.values()):
        dots, count = [covering.Piece(each) for each in contents.particles.values()], len(covering.QUARTERS)
        _draw_mean(picture, [Step(dots, contents, view, 1 / count, hidden_by)] * count)
        return
    with picture.adding():
        draw_effects(contents, view, hidden_by)


def _draw_mean(picture: Picture, steps: Iterable[Step]) -> None:
    """For particles that cover. Each step is drawn by itself, as steps must not cover one another."""
    total = Picture(picture.size, CLEAR)
    for number, (dots, contents, view, share, hidden_by) in enumerate(steps):
        dots, view = covering.at_quarter(dots, view, number)
        with (layer := Picture(picture.size, CLEAR)).adding():
            _draw_in_order(dots, contents, view, hidden_by)
        with total.adding():
            covering.lay(layer.texture, share, "ADDITIVE_PREMULT")
    with picture.adding():
        covering.lay(total.texture, 1, "ALPHA_PREMULT")


def draw_blurred(picture: Picture, now: Contents, at: Callable[[float], Instant]) -> None:
    """`at` goes to a time between 0, when the shutter opens, and 1. As in Cycles, dots keep their look of `now`."""
    if covering.is_needed(now.particles.values()):
        _draw_mean(picture, _steps(now, at, SURFACE_STEPS))
        return
    has_surfaces = any(each.large() is not None or each.trail for each in now.particles.values())
    steps = SURFACE_STEPS if has_surfaces or now.ripples else DOT_STEPS
    for dots, contents, view, share, hidden_by in _steps(now, at, steps):
        with picture.adding():
            for each in dots:
                draw_particles.dots(each.particles, view, share, hidden_by, each.ends)
            _draw_surfaces(contents, view, share, hidden_by)


def _steps(now: Contents, at: Callable[[float], Instant], steps: int) -> Iterator[Step]:
    """At least `steps`. Only occluders that move in the picture need many, and are drawn more than once."""
    known = {time: at(time) for time in (0, 0.5, 1)}
    before = current = known[0]
    edges_move = not all(_hides_the_same(current, known[time]) for time in (0.5, 1))
    steps, hidden_by = SURFACE_STEPS if edges_move else steps, None
    for step in range(steps + 1):
        time = min((step + 1) / steps, 1)
        after = known.get(time) or at(time)
        (contents, view), share = current, (0.5 if step in (0, steps) else 1) / steps
        dots = []
        for key, particles in now.particles.items():
            earlier, middle, later = (_pose(particles, key, each) for each in (before, current, after))
            dots.append(covering.Piece(particles, (_halfway(earlier, middle), _halfway(middle, later))))
        if edges_move or hidden_by is None:
            hidden_by = _distances(contents, view)
        yield Step(dots, contents, view, share, hidden_by)
        before, current = current, after


def _hides_the_same(one: Instant, other: Instant) -> bool:
    return occluders.are_same(one[0].occluders, other[0].occluders) and (not one[0].occluders or one[1] == other[1])


def _pose(particles: Particles, key: object, instant: Instant) -> Pose:
    then = instant[0].particles.get(key, particles)
    pose = pose_of(then, instant[1])
    return pose if len(then.position) == len(particles.position) else pose._replace(position=particles.position)


def _halfway(one: Pose, other: Pose) -> Pose:
    return Pose._make((a + b) * 0.5 for a, b in zip(one, other, strict=True))
