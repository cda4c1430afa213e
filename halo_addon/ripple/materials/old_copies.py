"""Halo FX 0.1 put a "+ Ripple" copy in place of each material. Undoes that, and keeps every copy that differs."""

from typing import Any

from bpy.types import Material, Node, Object

from ...blender import compat
from ...blender.datablocks import retire
from ...blender.nodes import modifiers
from ..mesh import rest, stack
from ..mesh.data import mesh_of
from . import stand_ins

ORIGINAL, LINK = "halo_fx_original", "halo_fx_link"  # on a copy: what its slot held, and how that was linked
REPAINT, OLD, NEW = "halo_fx_repaint", "Socket_1", "Socket_2"  # the modifier for a material that is in no slot
IS_BARE, BARE = "Socket_2", "Socket_3"  # on the rest modifier, for a mesh with no slots


def undo(obj: Object, is_shield: bool) -> None:
    copy: Any
    for index, slot in enumerate(obj.material_slots):
        if slot.link == "OBJECT" and _is_spare(copy := slot.material, is_shield):
            original = copy.get(ORIGINAL)
            is_on_mesh = copy[LINK] == "DATA" and mesh_of(obj).materials[index] in (original, copy)
            slot.material, slot.link = (None, "DATA") if is_on_mesh else (original, "OBJECT")
            retire(copy, obj)
    for index, copy in enumerate(() if mesh_of(obj).library else mesh_of(obj).materials[:]):  # where Join leaves them
        if _is_spare(copy, is_shield):
            mesh_of(obj).materials[index] = copy.get(ORIGINAL)
            retire(copy, obj)
    for modifier in stack.ours(obj, REPAINT):
        original, copy = (compat.modifier_input(modifier, each) for each in (OLD, NEW))
        modifiers.remove(modifier)
        _swap_unless_spare(obj, original, copy, is_shield)
    for modifier in stack.ours(obj, rest.MARK):
        if "Bare" in modifier.node_group.interface.items_tree and (copy := compat.modifier_input(modifier, BARE)):
            modifiers.update(modifier, {IS_BARE: False, BARE: None})
            _swap_unless_spare(obj, None, copy, is_shield)


def _swap_unless_spare(obj: Object, original: Material | None, copy: Material | None, is_shield: bool) -> None:
    is_spare = _is_spare(copy, is_shield)
    stand_ins.swap(obj, stand_ins.Place(original), None if is_spare else copy)
    if is_spare:
        retire(copy, obj)


def _is_spare(material: Material | None, is_shield: bool) -> bool:
    """Whether it is a copy that holds nothing of its own. One that does becomes the user's."""
    if material is None or LINK not in material or material.library or material.override_library:
        return False
    original = material.get(ORIGINAL)
    ours = dict(stand_ins.BLENDED) if is_shield else {}
    if hasattr(material, "cycles") and not _emits(original):
        ours["cycles.emission_sampling"] = "NONE"
    if stand_ins.matches(material, original, ours):
        return True
    stand_ins.hand_over(material, original)
    return False


def _emits(material: Material | None) -> bool:
    def emits(node: Node) -> bool:
        if node.type != "BSDF_PRINCIPLED":
            return node.type in ("EMISSION", "GROUP")
        strength: Any = node.inputs["Emission Strength"]
        return strength.is_linked or strength.default_value > 0

    tree = material.node_tree if material and compat.has_nodes(material) else None
    return tree is not None and any(map(emits, tree.nodes))
