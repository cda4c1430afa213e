"""Draws a moment, with the `velocity` and `color` attributes if they are asked for."""

from types import ModuleType
from typing import Any

import numpy as np

from ..kernels.canvas import Canvas, Kernel, chunks
from ..kernels.moment import Moment
from ..kernels.velocity import draw_with_velocity
from ..looks.shading import ArrayShading
from . import shading

NAMES = ("velocity", "color")
RAMP_SAMPLES = 257  # as many as Blender's own shaders take


def draw(obj: Any, look: ModuleType, kernel: Kernel, moment: Moment, canvas: Any) -> None:
    wanted = getattr(moment.values, "extra_attributes", False)
    if canvas.stale("extras", wanted) and not wanted:
        canvas.remove(NAMES)
    if wanted:
        draw_with_velocity(kernel, moment, canvas)
        _draw_color(obj, look, moment, canvas)
    else:
        kernel.draw(moment, canvas)


def _draw_color(obj: Any, look: ModuleType, moment: Moment, canvas: Canvas) -> None:
    material, ramps = shading.material_of(obj), {}
    for node in material.node_tree.nodes if material else ():
        if node.type == "VALTORGB":
            colors = [node.color_ramp.evaluate(place)[:3] for place in np.linspace(0, 1, RAMP_SAMPLES).tolist()]
            ramps[node.name.removeprefix(shading.PREFIX)] = np.array(colors, np.float32)
    uniforms = look.uniforms(moment)
    for part in chunks(canvas.count):
        piece = canvas.part(part.start, part.stop)
        piece["color"][:, :3] = look.light(ArrayShading(piece, uniforms, ramps))
        piece["color"][:, 3] = 1
