"""A copy of an effect's gradients on its object, from which a deleted material is made again."""

import json
from typing import Any

import bpy

from ...core.effect import Effect
from ...core.errors import HaloError
from ..nodes import shading

RECORD = shading.PREFIX + "gradients"
_MODES = ("color_mode", "interpolation", "hue_interpolation")


def _describe(material: bpy.types.Material, effect: Effect) -> str:
    tree: Any = material.node_tree
    nodes = (tree.nodes.get(shading.PREFIX + gradient.name) for gradient in effect.gradients)
    ramps = {
        node.name: [shading.read_stops(node.color_ramp), [getattr(node.color_ramp, mode) for mode in _MODES]]
        for node in nodes
        if node
    }
    return json.dumps([material.name, material.diffuse_color[:], ramps])


def keep(obj: bpy.types.Object, material: bpy.types.Material, effect: Effect) -> None:
    if obj.get(RECORD) != (record := _describe(material, effect)):
        obj[RECORD] = record


def unlinked_material(obj: bpy.types.Object, effect: Effect) -> bpy.types.Material | None:
    """The effect's material, if it was only taken out of its slot."""
    if RECORD not in obj:
        raise HaloError("Its material is gone, and with it its gradients. Give it a material, or add the effect again.")
    material = bpy.data.materials.get(json.loads(obj[RECORD])[0])
    is_ours = material and material.get(shading.MARK) == effect.kind and _describe(material, effect) == obj[RECORD]
    return material if is_ours else None


def restore(obj: bpy.types.Object, material: bpy.types.Material) -> None:
    tree: Any = material.node_tree
    _, material.diffuse_color, ramps = json.loads(obj[RECORD])
    for name, (stops, modes) in ramps.items():
        ramp = tree.nodes[name].color_ramp
        shading.write_stops(ramp, stops)
        for mode, value in zip(_MODES, modes, strict=True):
            setattr(ramp, mode, value)
