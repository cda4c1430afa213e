"""Sees that an effect has its material, and that the material is up to date.

A material is most of an effect's size in a file, so the shells of a show that look alike share one. A shell gets a
copy before anything edits it.
"""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import ID, Material, Object

from ...core.effect import Effect
from ...effects import features
from ...looks.particle import Look
from .. import compat, field_lists, properties
from ..nodes import shading
from . import look_groups, particle_material, spare_gradients
from .geometry import Geometry

LENT_BY = shading.PREFIX + "lent_by"  # on a copy that a shell has only while it burns: the shared material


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
    if (shading.COVERS in material) != covers:
        material = make_own(obj)
    if not particle_material.is_current(material, obj, covers):
        particle_material.rebuild(material, obj, look_groups.shared(obj, look, geometry.shading, covers))
        shading.light_scene_with(material, lights_scene)
    spare_gradients.keep(obj, material, effect)


def share(obj: Object) -> None:
    """Let its duplicates keep its material. That of a picture holds the picture's cells, and cannot be shared."""
    if obj.type == "POINTCLOUD" and (material := shading.material_of(obj)):
        material[shading.SHARED] = True


def make_own(obj: Object) -> Any:
    """The effect's material, which from now on is its alone."""
    material = shading.material_of(obj)
    if material and shading.SHARED in material and obj.is_editable:
        material = _copy_for(obj, material) if material.users > 1 else material
        material.pop(shading.SHARED, None)
        material.pop(LENT_BY, None)
    return material


def borrow(obj: Object) -> None:
    """Where a material takes its uniforms from drivers, it can draw only one shell. So a burning one gets a copy."""
    material = None if compat.shaders_see_properties_of(obj) else shading.material_of(obj)
    if material and shading.SHARED in material and LENT_BY not in material:
        _copy_for(obj, material)[LENT_BY] = material


def give_back(obj: Object) -> ID | None:
    """Returns the copy that `borrow` made, if there was one."""
    material = shading.material_of(obj)
    if not (material and material.get(LENT_BY)):
        return None
    _swap(obj, material, material[LENT_BY])
    return material


def _copy_for(obj: Object, material: Material) -> Material:
    return _swap(obj, material, particle_material.copy(material, obj))


def _swap(obj: Object, old: Material, new: Material) -> Material:
    data: Any = obj.data
    data.materials[data.materials[:].index(old)] = new
    return new


def parts(block: ID) -> list[ID]:
    """The data-blocks of ours that a part of an effect uses, once for each use."""
    if isinstance(block, bpy.types.Object):
        held = (value for key, value in block.items() if key.startswith(shading.PREFIX))
        return [each for each in (block.data, field_lists.own_list(block), *held) if isinstance(each, ID)]
    if isinstance(block, bpy.types.Material) and shading.MARK in block:
        nodes: Any = block.node_tree and block.node_tree.nodes
        images = (getattr(node, "image", None) for node in nodes)
        return [*filter(None, (*images, block.get(LENT_BY))), *look_groups.used_by(nodes)]
    return [each for each in getattr(block, "materials", ()) if each and shading.MARK in each]
