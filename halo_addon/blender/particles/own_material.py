"""Sees that an effect has its material, and that the material is up to date."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import ID, Object

from ...core.effect import Effect
from ...effects import features
from ...looks.particle import Look
from .. import properties
from ..nodes import shading
from . import look_groups, particle_material, spare_gradients
from .geometry import Geometry


def add(obj: Object, effect: Effect, look: Look, geometry: Geometry, settings: Mapping[str, Any]) -> None:
    data: Any = obj.data
    groups = look_groups.shared(obj, look, geometry.shading, features.covers(settings["blend"]))
    material: Any = particle_material.new(obj, effect, groups)
    data.materials.append(material)
    for gradient in effect.gradients:
        shading.write_stops(
            material.node_tree.nodes[shading.PREFIX + gradient.name].color_ramp, settings[gradient.name]
        )
    if effect.gradients:
        brightest = max((color for _, color in settings[effect.gradients[0].name]), key=sum)
        material.diffuse_color = (*brightest, look.solid_alpha)


def keep_current(obj: Object, effect: Effect, look: Look, geometry: Geometry) -> None:
    """It may be gone, from an older release, or for the other `blend`."""
    material, lights_scene = shading.material_of(obj), properties.settings_of(obj).light_scene
    covers = features.covers(properties.settings_of(obj).blend)
    if material is None:
        if any(slot.material for slot in obj.material_slots):  # the user's own
            return
        material = spare_gradients.unlinked_material(obj, effect)
        if material is None:
            material = particle_material.new(obj, effect, look_groups.shared(obj, look, geometry.shading, covers))
            spare_gradients.restore(obj, material)
        shading.light_scene_with(material, lights_scene)
        particle_material.put_back(material, obj)
    if not particle_material.is_current(material, obj, covers):
        particle_material.rebuild(material, obj, look_groups.shared(obj, look, geometry.shading, covers))
        shading.light_scene_with(material, lights_scene)
    spare_gradients.keep(obj, material, effect)


def parts(block: ID) -> list[ID]:
    """The data-blocks of ours that a part of an effect uses, once for each use."""
    if isinstance(block, bpy.types.Object):
        held = (value for key, value in block.items() if key.startswith(shading.PREFIX))
        return [each for each in (block.data, *held) if isinstance(each, ID)]
    if isinstance(block, bpy.types.Material) and shading.MARK in block:
        nodes: Any = block.node_tree and block.node_tree.nodes
        return [*(node.image for node in nodes if getattr(node, "image", None)), *look_groups.used_by(nodes)]
    return [each for each in getattr(block, "materials", ()) if each and shading.MARK in each]
