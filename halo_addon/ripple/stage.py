"""Shows a ripple's preset off, which needs something for it to spread over."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..blender import compat, properties
from ..blender.authoring import create
from ..blender.context import current_context
from ..blender.nodes.shading import sample_as_lamp
from ..effects.presets import Preset
from . import props
from .shader.mesh_nodes import MeshNodes

USUAL_RAIN = 4  # with no hit there would be nothing to see


def add_on_prop(preset: Preset, settings: Mapping[str, object]) -> bpy.types.Object:
    usual = {"target": _add_prop(preset.stage["prop"]), "rain": preset.settings.get("rain") or USUAL_RAIN}
    ripple = create.add(preset, {**usual, **settings})
    if preset.stage["prop"] == "SPHERE":
        _aim_hits(properties.settings_of(ripple))
    return ripple


def _add_prop(kind: str) -> Any:
    if kind == "SPHERE":
        bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48)
        bpy.ops.object.shade_smooth()
    else:
        bpy.ops.mesh.primitive_plane_add()
    prop, material = current_context().object, bpy.data.materials.new("Prop")
    prop.data.materials.append(material)
    graph = MeshNodes(compat.use_nodes(material))
    graph.tree.nodes.clear()
    color, strength = (0, 0, 0, 1), 0
    if kind in props.PAINTS:
        surface, material[props.MARK], strength = graph.node("ShaderNodeNewGeometry"), kind, 1
        color = props.PAINTS[kind](graph, surface["Position"], surface["Normal"], surface["Incoming"])
    graph.node("ShaderNodeOutputMaterial", {0: graph.node("ShaderNodeEmission", {0: color, 1: strength})[0]})
    graph.arrange()
    sample_as_lamp(material, False)
    return prop


def _aim_hits(settings: Any) -> None:
    """Move the hits to the side of the sphere that the camera sees.

    They are drawn afresh, because Blender orders a new sphere's faces differently in each run.
    """
    scattered = np.random.default_rng(settings.seed).normal(size=(len(settings.hits), 3))
    for hit, place in zip(settings.hits, scattered.tolist(), strict=True):
        hit.place = (Vector(place).normalized() + Vector((0, -1.1, 0.25))).normalized()
