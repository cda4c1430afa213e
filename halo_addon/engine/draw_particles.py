"""Draws particles into the frame buffer that is bound, in the order in which they are stored."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ..arrays import Array, chunks
from . import look_code, particle_shaders, shaders
from .particles import Particles
from .shaders import gpu
from .view import View

LARGEST_POINT = 12  # radius in pixels, before the filter. Every graphics card draws points that large.
BATCH = 250_000  # particles that are sent at a time
_QUAD = np.array([(0, 1, 2), (0, 2, 3)], np.int32)


class Pose(NamedTuple):
    """Where the particles and the camera are at one end of the time that is drawn."""

    position: Array
    to_view: Matrix  # from the object
    projection: Matrix


class Output(NamedTuple):
    """What particles that cover leave in the picture."""

    kind: str = "COLOR"  # or "DEPTH", or "MATTE"
    matte: tuple[float, float, float] = (0, 0, 0)


COLOR = Output()


def pose_of(particles: Particles, view: View) -> Pose:
    return Pose(particles.position, view.to_view @ particles.to_world, view.projection)


@cache
def _triangles() -> Array:
    return (4 * np.arange(BATCH, dtype=np.int32)[:, None, None] + _QUAD).reshape(-1, 3)


class _Drawer:
    def __init__(
        self, particles: Particles, view: View, ends: tuple[Pose, Pose], share: float, occluders: Any, output: Output
    ) -> None:
        self._code, self._output = look_code.of(particles.look, view.view_transform, particles.covers), output
        self._are_quads, self._is_occluded = "across" in particles.shape, occluders is not None
        self._given = tuple(particles.attributes)
        self._textures = {"ramps": shaders.texture(particles.ramps)} | ({"occluders": occluders} if occluders else {})
        self.scale = (particles.to_world.to_3x3() @ Vector((3**-0.5,) * 3)).length or 1.0
        numbers = np.zeros((particle_shaders.MAX_UNIFORMS, 4))
        numbers[: len(particles.numbers)] = np.reshape(particles.numbers, (-1, 4))
        self._params = shaders.block(
            *(end.to_view for end in ends),
            *(end.projection for end in ends),
            (*view.size, share, view.blur),
            (view.near, view.aperture, view.focus, self.scale),
            (*output.matte, 0),
            numbers.ravel().tolist(),
        )

    def draw(self, way: str, arrays: Mapping[str, Array], chosen: Array | None = None) -> None:
        if chosen is not None and not chosen.all():
            indices = np.flatnonzero(chosen)
            arrays = {name: values[indices] for name, values in arrays.items()}
        if not (count := len(arrays["position"])):
            return
        shader = particle_shaders.shader(
            way, self._code, self._given, self._are_quads, self._is_occluded, self._output.kind
        )
        if way == "POINT":
            batch = shaders.batch("POINTS", arrays)
        else:
            corners = {name: values.repeat(4, axis=0) for name, values in arrays.items()}
            batch = shaders.batch("TRIS", corners, _triangles()[: 2 * count])
        shaders.draw(shader, batch, self._params, **self._textures)


def _inputs(particles: Particles, part: slice) -> dict[str, Array]:
    own = {f"own_{name}": values for name, values in particles.attributes.items()}
    return {name: values[part] for name, values in {"position": particles.position, **particles.shape, **own}.items()}


def dots(
    particles: Particles,
    view: View,
    share: float = 1.0,
    occluders: Any = None,
    ends: tuple[Pose, Pose] | None = None,
    output: Output = COLOR,
) -> None:
    """`ends` drags them into streaks. Without `occluders`, only the frame buffer's own depth test hides them."""
    still, large = pose_of(particles, view), particles.large()
    drawer = _Drawer(particles, view, ends or (still, still), share, occluders, output)
    gpu.state.program_point_size_set(True)
    for part in chunks(len(particles.position), BATCH):
        arrays = _inputs(particles, part)
        position, is_dot = arrays["position"], np.ones(part.stop - part.start, bool) if large is None else ~large[part]
        to_start, to_end = (end.position[part] - position for end in ends) if ends else [np.zeros_like(position)] * 2
        if particles.trail:
            to_start, to_end = to_start + particles.trail[0][part], to_end + particles.trail[1][part]
        is_point = np.zeros_like(is_dot) if ends else is_dot & _is_small(arrays, still, view, drawer.scale)
        if particles.trail and not ends:
            is_point &= _is_short(to_end - to_start, position, still, view, drawer.scale)
        if particles.covers and not is_point.all():  # two batches would lose their order
            is_point[:] = False
        drawer.draw("POINT", arrays, is_point)
        drawer.draw("SPLAT", arrays | {"to_start": to_start, "to_end": to_end}, is_dot & ~is_point)
    gpu.state.program_point_size_set(False)


def whole_quads(
    particles: Particles, view: View, share: float = 1.0, occluders: Any = None, output: Output = COLOR
) -> None:
    """Those that `dots` leaves out."""
    if (large := particles.large()) is None:
        return
    views = view.through_lens()
    for each in views:
        still = pose_of(particles, each)
        drawer = _Drawer(particles, each, (still, still), share / len(views), occluders, output)
        for part in chunks(len(large), BATCH):
            drawer.draw("WHOLE", _inputs(particles, part), large[part])


def distances(position: Array, pose: Pose) -> Array:
    """Along the camera's axis."""
    *facing, offset = (-part for part in pose.to_view.row[2][:])
    return np.einsum("pk,k->p", position, np.array(facing, np.float32)) + np.float32(offset)


def _pixel_sizes(position: Array, pose: Pose, view: View) -> tuple[Array, Array]:
    """How many units a pixel spans at each particle, and the particles' distances."""
    away = distances(position, pose)
    per_pixel = np.float32(2 / (pose.projection[0][0] * view.size[0]))
    return np.abs(away) * per_pixel if pose.projection[3][3] == 0 else np.full_like(away, per_pixel), away


def _is_small(arrays: Mapping[str, Array], pose: Pose, view: View, scale: float) -> Array:
    pixel, away = _pixel_sizes(arrays["position"], pose, view)
    if "radius" in arrays:
        extent = arrays["radius"] * np.float32(scale)
    else:
        extent = np.sqrt(sum(np.einsum("pk,pk->p", arrays[side], arrays[side]) for side in ("across", "up"))) * scale
    if view.aperture:
        extent = extent + np.abs(away - view.focus) * (view.aperture / view.focus)
    return extent < LARGEST_POINT * pixel


def _is_short(way: Array, position: Array, pose: Pose, view: View, scale: float) -> Array:
    """Dots less than a pixel apart already make a line."""
    return np.einsum("pk,pk->p", way, way) * scale**2 < _pixel_sizes(position, pose, view)[0] ** 2
