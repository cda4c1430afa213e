"""Draws a moment, with the `velocity` and `color` attributes if they are asked for."""

from types import ModuleType
from typing import Any

import numpy as np

from ...kernels.canvas import Array, Canvas, Kernel, chunks
from ...kernels.moment import Moment
from ...kernels.velocity import draw_with_velocity
from ...looks.arrays import ArrayShading, write_color
from ...model.errors import HaloError
from ..nodes import shading

NAMES = ("velocity", "color")
RAMP_SAMPLES = 257  # as many as Blender's own shaders take

_tables: dict[Any, Array] = {}


def draw(obj: Any, look: ModuleType, kernel: Kernel, moment: Moment, canvas: Any, wanted: tuple[str, ...]) -> None:
    if canvas.stale("extras", wanted):
        canvas.remove(tuple(name for name in NAMES if name not in wanted))
    if "velocity" in wanted:
        draw_with_velocity(kernel, moment, canvas)
    else:
        kernel.draw(moment, canvas)
    if "color" in wanted:
        _draw_color(obj, look, moment, canvas)


def _table(ramp: Any) -> Array:
    key = (shading.read_stops(ramp), ramp.interpolation, ramp.color_mode, ramp.hue_interpolation)
    if key not in _tables:
        if len(_tables) > 64:
            _tables.clear()
        colors = [ramp.evaluate(place)[:3] for place in np.linspace(0, 1, RAMP_SAMPLES).tolist()]
        _tables[key] = np.array(colors, np.float32).T.copy()
    return _tables[key]


def _draw_color(obj: Any, look: ModuleType, moment: Moment, canvas: Canvas) -> None:
    material = shading.material_of(obj)
    if material is None:
        raise HaloError("It has lost its own material, which holds the gradients that `color` needs.")
    nodes = (node for node in material.node_tree.nodes if node.type == "VALTORGB")
    ramps = {node.name.removeprefix(shading.PREFIX): _table(node.color_ramp) for node in nodes}
    uniforms = look.uniforms(moment)
    for part in chunks(canvas.count):
        piece = canvas.part(part.start, part.stop)
        write_color(look.light(ArrayShading(piece, uniforms, ramps)), piece["color"])
