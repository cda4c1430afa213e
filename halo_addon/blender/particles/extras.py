"""Draws a moment, with the `velocity` and `color` attributes if they are asked for."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import ColorRamp, Object

from ...arrays import Array, chunks
from ...core.color import RGB
from ...core.errors import HaloError
from ...effects import features
from ...kernels.canvas import Canvas, Kernel
from ...kernels.velocity import draw_with_velocity
from ...looks import particle
from ...looks.arrays import ArrayShading, Later, write_color, write_paint
from ...looks.particle import Look
from ...timeline.moment import Moment
from .. import working_space
from ..nodes import shading

NAMES = ("velocity", "color")
STEADY = "steady"  # asked for with them: keep colours that only rounding has changed, so a file stores them once
RAMP_SAMPLES = 257  # as many as Blender's own shaders take, and blend between
STEPS = 4097  # of our table, which is read without blending
UNSEEN = 1e-3  # of the brightest colour


class SceneShading(ArrayShading):
    """In the scene's working space."""

    def color(self, rgb: RGB) -> Later:
        return super().color(working_space.to_scene(rgb))

    def mean(self, color: Later | float) -> Later | float:
        weights = np.array(working_space.mean_weights(), np.float32)
        return Later(lambda rows: np.einsum("c,cp->p", weights, rows), color) if isinstance(color, Later) else color


def draw(obj: Object, look: Look, kernel: Kernel, moment: Moment, canvas: Any, wanted: tuple[str, ...]) -> None:
    if canvas.stale("extras", wanted):
        canvas.remove(tuple(name for name in NAMES if name not in wanted))
    if "velocity" in wanted:
        draw_with_velocity(kernel, moment, canvas)
    else:
        kernel.draw(moment, canvas)
    if "color" in wanted:
        _draw_color(obj, look, moment, canvas, STEADY in wanted)


@dataclass(frozen=True)
class _Gradient:
    """Equal for ramps that look alike, as those of a show's shells do."""

    content: tuple[Any, ...]
    ramp: Any = field(compare=False)


def ramp_table(ramp: ColorRamp) -> Array:
    content = shading.read_stops(ramp), ramp.interpolation, ramp.color_mode, ramp.hue_interpolation
    return _sampled(_Gradient(content, ramp))


@lru_cache(64)
def _sampled(gradient: _Gradient) -> Array:
    places = np.linspace(0, 1, RAMP_SAMPLES)
    channels = np.array([gradient.ramp.evaluate(place)[:3] for place in places.tolist()]).T
    return np.array([np.interp(np.linspace(0, 1, STEPS), places, channel) for channel in channels], np.float32)


def _draw_color(obj: Object, look: Look, moment: Moment, canvas: Canvas, steady: bool) -> None:
    material = shading.material_of(obj)
    if material is None:
        raise HaloError("It has lost its own material, which holds the gradients that `color` needs.")
    nodes = (node for node in material.node_tree.nodes if node.type == "VALTORGB")
    ramps = {node.name.removeprefix(shading.PREFIX): ramp_table(node.color_ramp) for node in nodes}
    uniforms = look.uniforms(moment)
    for part in chunks(canvas.count):
        piece = canvas.part(part.start, part.stop)
        old = piece["color"]
        arrays, new = SceneShading(piece, uniforms, ramps), np.empty_like(old) if steady else old
        if features.covers(moment.values.blend):
            color, left = look.paint(arrays)
            write_paint(color, left * arrays.math("MINIMUM", particle.strength(arrays), 1), new)
        else:
            write_color(look.light(arrays), new)
        if steady and not np.abs(new - old).max() <= UNSEEN * new[::16, :3].max():
            old[:] = new
