"""Adds the ripple to every material on an object: to the material itself, or else to a stand-in copy."""

import bpy
from bpy.types import Material, Mesh, NodeTree, Object

from ...blender.datablocks import discard
from ..mesh.data import mesh_of
from ..shader import rings, table_image
from . import glow_node, layers, old_copies, stand_ins
from .stand_ins import Needs, Place

GLOW = "halo_fx_ripple"  # the object's pointer to its node group


def materials_of(evaluated_mesh: Mesh) -> list[Material | None] | None:
    """None if any has been deleted since the evaluation, when asking for its `original` would crash."""
    known = {material.name_full: material for material in bpy.data.materials} | {None: None}
    used = [material and material.name_full for material in evaluated_mesh.materials]
    return [stand_ins.original_of(known[name]) for name in used] if known.keys() >= set(used) else None


def add_glow(obj: Object, evaluated: Object | None, needs: Needs) -> None:
    """Only the evaluated object, if there is one, knows the materials that modifiers bring."""
    glow = obj[GLOW]
    _tidy_slots(obj, Needs.CLEAR in needs)
    used = materials_of(mesh_of(evaluated)) if evaluated else None
    hosts, others = [], []
    for place in _places(obj, used):
        material = place.material
        if material and not needs and glow_node.can_hold(material, glow):
            hosts.append(material)
            if not glow_node.shows(material, glow):
                glow_node.add_glow(material, glow)
        elif material and (material.library or material.override_library) and _is_ready(material, glow, needs):
            hosts.append(material)
        else:
            others.append(place)
    copies = stand_ins.keep(obj, glow, others, needs)
    if used is not None:
        # One whose output is unlinked just now keeps its node, from which the user may be dragging a link.
        being_edited = [] if needs else [place.material for place in others if place.material]
        glow_node.confine(glow, {*hosts, *copies, *being_edited, *layers.material_of(obj)})


def _is_ready(material: Material, glow: NodeTree, needs: Needs) -> bool:
    is_clear_enough = Needs.CLEAR not in needs or material.surface_render_method == "BLENDED"
    return glow_node.shows(material, glow) and is_clear_enough and Needs.WAVES not in needs


def _tidy_slots(obj: Object, is_shield: bool) -> None:
    old_copies.undo(obj, is_shield)
    stand_ins.clear_slots(obj)


def _places(obj: Object, used: list[Material | None] | None) -> list[Place]:
    slots = obj.material_slots
    own = {index: slot.material for index, slot in enumerate(slots) if slot.link == "OBJECT" and slot.material}
    if used is None:
        used = mesh_of(obj).materials[:]
        known = [place for place in stand_ins.places(obj) if place.slot == stand_ins.ANY_SLOT]
    else:
        known = []
    on_mesh = [Place(material) for index, material in enumerate(used or [None]) if index not in own]
    return list(dict.fromkeys([*on_mesh, *known, *(Place(material, index) for index, material in own.items())]))


def remove_glow(obj: Object, is_shield: bool) -> None:
    _tidy_slots(obj, is_shield)
    stand_ins.remove(obj)


def sweep() -> None:
    """Delete the glows that no object holds any more, as after Remove, Delete or Join."""
    held = {obj.get(GLOW) for obj in bpy.data.objects}
    for glow in [each for each in bpy.data.node_groups if rings.BLOCKS in each and each not in held]:
        glow_node.withdraw(glow)
        groups = rings.groups_in(glow)
        for block in (glow, *groups, table_image.image_in(groups)):
            discard(block)
