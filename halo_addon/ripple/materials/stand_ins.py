"""Hidden copies with the glow, for materials that cannot hold it: if linked, clear, wavy, or another ripple's.

A modifier swaps each in as the object is drawn. The slots keep the user's own materials, and the copies follow those.
"""

from collections.abc import Sequence
from enum import IntFlag
from typing import Any, NamedTuple

import bpy
from bpy.types import Material, NodesModifier, NodeTree, Object

from ...blender import compat
from ...blender.datablocks import retire
from ...blender.nodes import modifiers
from ...blender.nodes.graph import Graph, new_tree
from ..mesh import stack
from ..mesh.data import mesh_of
from . import glow_node, likeness

MARK = "halo_fx_stand_in"
OLD, NEW, SLOT, BARE = (f"Socket_{number}" for number in range(1, 5))
ORIGINAL = "halo_fx_stands_in_for"  # on a copy; absent if it stands in for an empty slot
DIGESTS = "halo_fx_digests"  # on a copy: its own and its original's when it was made, and its Needs
ANY_SLOT = -1
# What a shield needs, as EEVEE drops the light of a clear surface that is not blended.
BLENDED = {"surface_render_method": "BLENDED", "use_transparency_overlap": True}


class Needs(IntFlag):
    """What would change the user's own material, and so every object that shares it."""

    CLEAR = 1
    WAVES = 2


class Place(NamedTuple):
    """Where a material is used. A slot that is linked to the object hides the mesh's, and so is known by number."""

    material: Material | None
    slot: int = ANY_SLOT


def is_one(material: Material | None) -> bool:
    return material is not None and DIGESTS in material and not material.library


def original_of(material: Material | None) -> Material | None:
    """The user's material that this one is, or stands in for."""
    return material.get(ORIGINAL) if material and is_one(material) else material


def _swaps(obj: Object) -> list[tuple[NodesModifier, Place, Any]]:
    """Each modifier, with what it replaces and by what."""
    found = []
    for modifier in stack.ours(obj, MARK):
        old, new, slot = (compat.modifier_input(modifier, each) for each in (OLD, NEW, SLOT))
        found.append((modifier, Place(old, slot), new))
    return found


def places(obj: Object) -> list[Place]:
    return [place for _, place, new in _swaps(obj) if new is None or is_one(new)]


def keep(obj: Object, glow: NodeTree, wanted: Sequence[Place], needs: Needs) -> list[Material]:
    """One modifier for each place, after any that may bring its material. Returns the copies."""
    missing, copies = list(wanted), []
    for modifier, place, copy in _swaps(obj):
        if copy and not is_one(copy):  # the user's own by now: see old_copies.py
            if place in missing:
                missing.remove(place)
            continue
        is_late = all(map(modifiers.is_ours, obj.modifiers[obj.modifiers.find(modifier.name) :]))
        if place in missing and is_late:
            missing.remove(place)
            is_good = copy and _is_current(copy, place.material, glow, needs)
            copies.append(copy if is_good else _new(place.material, glow, needs))
            modifiers.update(modifier, {NEW: copies[-1], BARE: _is_bare(obj, place)})
        else:
            modifiers.remove(modifier)
        if copy not in copies:
            _release(copy, obj)
    for place in missing:
        copies.append(_new(place.material, glow, needs))
        swap(obj, place, copies[-1])
    return copies


def swap(obj: Object, place: Place, new: Material | None) -> None:
    """With no new material, it only notes the place for `keep`."""
    inputs = {OLD: place.material, NEW: new, SLOT: place.slot, BARE: _is_bare(obj, place)}
    modifiers.update(modifiers.add(obj, MARK, _build), inputs)


def _is_bare(obj: Object, place: Place) -> bool:
    return place.material is None and not obj.material_slots


def remove(obj: Object) -> None:
    for modifier, _, copy in _swaps(obj):
        modifiers.remove(modifier)
        _release(copy, obj)


def _is_current(copy: Material, original: Material | None, glow: NodeTree, needs: Needs) -> bool:
    is_same = copy.get(ORIGINAL) == original and list(copy[DIGESTS])[1:] == [likeness.digest(original), needs]
    return is_same and glow_node.shows(copy, glow)


def plain_copy(original: Material | None) -> Material:
    """A local copy with nodes, of a material or of Blender's default."""
    copy: Any = original.copy() if original else bpy.data.materials.new("")
    if copy.override_library:
        copy = copy.make_local(clear_liboverride=True)
    copy.asset_clear()
    copy.use_fake_user = False
    had_nodes = original is not None and compat.has_nodes(original)
    graph = Graph(compat.use_nodes(copy))
    if not had_nodes:
        graph.tree.nodes.clear()
        inputs = {"Base Color": copy.diffuse_color, "Metallic": copy.metallic, "Roughness": copy.roughness}
        graph.node("ShaderNodeOutputMaterial", {0: graph.node("ShaderNodeBsdfPrincipled", inputs)[0]})
        graph.arrange()
    glow_node.strip(copy)
    return copy


def _new(original: Material | None, glow: NodeTree, needs: Needs) -> Material:
    copy: Any = plain_copy(original)
    copy.name = f".{original.name if original else 'Default'} + Ripple"
    glow_node.add_glow(copy, glow)
    for name, value in _settings_for(copy, needs).items():
        setattr(copy, name, value)
    if Needs.WAVES in needs:
        glow_node.add_waves(copy, glow)
    copy[ORIGINAL], copy[DIGESTS] = original, [likeness.digest(copy), likeness.digest(original), int(needs)]
    return copy


def _settings_for(material: Material | None, needs: Needs) -> dict[str, Any]:
    settings: dict[str, Any] = dict(BLENDED) if Needs.CLEAR in needs else {}
    if Needs.WAVES in needs and material and material.displacement_method == "DISPLACEMENT":  # which has no bump
        settings["displacement_method"] = "BOTH"
    return settings


def matches(copy: Material, original: Material | None, ours: dict[str, Any]) -> bool:
    """Whether a copy is like its original, or would be without the settings that we may have given it."""
    fresh: Any = plain_copy(original)
    before = likeness.facts(fresh)
    for path, value in ours.items():
        holder, _, name = path.rpartition(".")
        setattr(fresh.path_resolve(holder) if holder else fresh, name, value)
    after = likeness.facts(fresh)
    bpy.data.materials.remove(fresh)
    return all(fact in (before[name], after[name]) for name, fact in likeness.facts(copy).items())


def _is_untouched(copy: Material) -> bool:
    original, any_needs = copy.get(ORIGINAL), Needs.CLEAR | Needs.WAVES
    return likeness.digest(copy) == copy[DIGESTS][0] or matches(copy, original, _settings_for(original, any_needs))


def hand_over(copy: Material, original: Material | None) -> None:
    """Make a copy that may hold the user's work an ordinary material. The original stays in the file too."""
    glow_node.strip(copy)
    copy.name = f"{original.name if original else 'Material'} (edited)"
    for key in [key for key in copy.keys() if key.startswith("halo_fx_")]:  # noqa: SIM118
        del copy[key]
    _preserve(original)


def _is_unused(material: Material) -> bool:
    """Its own count will not do: on each save, Blender 5.2 adds one for every modifier that has it."""
    return not bpy.data.user_map(subset=[material])[material] - {material}


def _preserve(material: Material | None) -> None:
    if material and _is_unused(material):
        material.use_fake_user = True


def _release(copy: Material, obj: Object) -> None:
    if is_one(copy) and _is_unused(copy):
        if _is_untouched(copy):
            copy.user_clear()
            retire(copy, obj)
            return
        hand_over(copy, copy.get(ORIGINAL))
    _preserve(copy)


def clear_slots(obj: Object) -> None:
    """Applying a modifier puts its copy in a slot. Put the user's material back."""
    for index, copy in enumerate(() if mesh_of(obj).library else mesh_of(obj).materials[:]):
        if copy and is_one(copy):
            if _is_untouched(copy):
                mesh_of(obj).materials[index] = copy.get(ORIGINAL)
                retire(copy, obj)
            else:
                hand_over(copy, copy.get(ORIGINAL))


def _build() -> NodeTree:
    graph = Graph(new_tree("Halo FX Material", "Geometry"))
    sockets = {"Geometry": "Geometry", "Old": "Material", "New": "Material", "Slot": "Int", "Bare": "Bool"}
    given, output = graph.interface(sockets, {"Geometry": "Geometry"})
    in_slot = graph.math("COMPARE", graph.node("GeometryNodeInputMaterialIndex")[0], given["Slot"], 0.5)
    by_slot = graph.node("GeometryNodeSetMaterial", {0: given[0], 1: in_slot, 2: given["New"]})[0]
    # Set Material with nothing selected gives a mesh that has no slots an empty one, which can be replaced.
    mesh = graph.either(given["Bare"], graph.node("GeometryNodeSetMaterial", {0: given[0], 1: in_slot})[0], given[0])
    replaced = graph.node("GeometryNodeReplaceMaterial", {0: mesh, 1: given["Old"], 2: given["New"]})[0]
    graph.feed(output.inputs[0], graph.either(given["Slot"] - ANY_SLOT, by_slot, replaced))
    graph.arrange()
    return graph.tree
