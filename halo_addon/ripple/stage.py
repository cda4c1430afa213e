"""Shows a ripple's preset off, which needs something for it to spread over."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..blender import compat, properties
from ..blender.authoring import create
from ..blender.context import current_context
from ..blender.nodes.graph import Graph
from ..effects.presets import Preset

USUAL_RAIN = 4  # with no hit there would be nothing to see


def add_on_prop(preset: Preset, settings: Mapping[str, object]) -> bpy.types.Object:
    usual = {"target": _add_prop(preset.stage["prop"]), "rain": preset.settings.get("rain") or USUAL_RAIN}
    ripple = create.add(preset, {**usual, **settings})
    if preset.stage["prop"] == "SPHERE":
        _aim_hits(properties.settings_of(ripple))
    return ripple


def _add_prop(kind: str) -> Any:
    """Something dark and glossy for a ripple to spread over."""
    if kind == "PLANE":
        bpy.ops.mesh.primitive_plane_add()
    else:
        bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48)
        bpy.ops.object.shade_smooth()
    prop, material = current_context().object, bpy.data.materials.new("Prop")
    prop.data.materials.append(material)
    paint = Graph(compat.use_nodes(material))
    paint.tree.nodes.clear()
    # A sheen drawn by the material needs no lamp, and so has no noise.
    sheen = paint.math("POWER", paint.node("ShaderNodeLayerWeight", {0: 0.5})["Facing"], 3) * 0.05 + 0.003
    paint.node(
        "ShaderNodeOutputMaterial",
        {0: paint.node("ShaderNodeEmission", {0: (0.35, 0.55, 1, 1), 1: sheen * (kind != "PLANE")})[0]},
    )
    paint.arrange()
    return prop


def _aim_hits(settings: Any) -> None:
    """Move the hits to the side of the sphere that the camera sees.

    They are drawn afresh, because Blender orders a new sphere's faces differently in each run.
    """
    scattered = np.random.default_rng(settings.seed).normal(size=(len(settings.hits), 3))
    for hit, place in zip(settings.hits, scattered.tolist(), strict=True):
        hit.place = (Vector(place).normalized() + Vector((0, -1.1, 0.25))).normalized()
