"""Adds the glow to copies of the object's materials, in slots linked to the object, so that no other changes."""

import zlib
from collections.abc import Sequence
from typing import Any

import bpy

from .. import compat
from ..nodes import shading
from ..nodes.graph import Graph, Wire
from ..scratch import discard, retire

NODE = "halo_fx_ripple"
ORIGINAL, LINK, PRINT = "halo_fx_original", "halo_fx_link", "halo_fx_print"
_PLAIN = (bool, int, float, str)


def glow_nodes(material: Any) -> list[Any]:
    tree = material.node_tree if material and LINK in material else None
    return [node for node in tree.nodes if node.name.startswith(NODE)] if tree else []


def has(material: Any, glow: Any) -> bool:
    return any(node.node_tree == glow for node in glow_nodes(material))


def without_glow(material: Any) -> Any:
    return material.get(ORIGINAL) if glow_nodes(material) else material


def worn_by(evaluated_mesh: Any) -> list[Any] | None:
    """None if any has been deleted since the evaluation, when asking for its `original` would crash."""
    known = {material.name_full: material for material in bpy.data.materials} | {None: None}
    worn = [material and material.name_full for material in evaluated_mesh.materials]
    return [known[name] for name in worn] if known.keys() >= set(worn) else None


def with_glow(original: Any, link: str, glow: Any) -> Any:
    """A copy of a material, or of Blender's default, with the group between its surface and each output."""
    material: Any = original.copy() if original else bpy.data.materials.new("")
    material.name = f"{original.name} + Ripple" if original else "Ripple"
    material.asset_clear()
    material.use_fake_user = False
    had_nodes = original is not None and compat.has_nodes(original)
    graph = Graph(compat.use_nodes(material))
    if not had_nodes:
        graph.tree.nodes.clear()
        inputs = {"Base Color": material.diffuse_color, "Metallic": material.metallic, "Roughness": material.roughness}
        graph.node("ShaderNodeOutputMaterial", {0: graph.node("ShaderNodeBsdfPrincipled", inputs)[0]})
        graph.arrange()
    outputs = {graph.tree.get_output_node(engine) for engine in ("CYCLES", "EEVEE")} - {None}
    for output in outputs or [graph.node("ShaderNodeOutputMaterial").node]:
        surface = output.inputs["Surface"]
        inputs = {0: Wire(graph, surface.links[0].from_socket)} if surface.links else {}
        added = graph.node("ShaderNodeGroup", inputs, node_tree=glow, name=NODE, label="Halo FX Ripple")
        graph.feed(surface, added[0])
        added.node.location = output.location
        output.location.x += 200
    if not _emits(original):
        shading.sample_as_lamp(material, False)
    material[ORIGINAL], material[LINK] = original, link
    material[PRINT] = [fingerprint(material), fingerprint(original)]
    return material


def _emits(material: Any) -> bool:
    def emits(node: Any) -> bool:
        if node.type != "BSDF_PRINCIPLED":
            return node.type in ("EMISSION", "GROUP")
        strength = node.inputs["Emission Strength"]
        return strength.is_linked or strength.default_value > 0

    return material is not None and compat.has_nodes(material) and any(map(emits, material.node_tree.nodes))


def fingerprint(material: Any) -> int:
    """Changes when someone edits the material's own nodes."""
    tree = material.node_tree if material else None
    if tree is None:
        return 0
    facts: list[Any] = sorted(
        (link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier)
        for link in tree.links
    )
    for node in sorted(tree.nodes, key=lambda node: node.name):
        if node.name.startswith(NODE):
            continue
        own = (
            getattr(node, each.identifier)
            for each in node.bl_rna.properties
            if each.identifier not in bpy.types.Node.bl_rna.properties
        )
        facts += [
            node.name,
            node.mute,
            *(value if isinstance(value, _PLAIN) else getattr(value, "name", "") for value in own),
        ]
        if not tree.animation_data:
            values = [getattr(socket, "default_value", 0) for socket in (*node.inputs, *node.outputs)]
            values += (
                [(stop.position, *stop.color) for stop in node.color_ramp.elements] if node.type == "VALTORGB" else []
            )
            facts += [value if isinstance(value, _PLAIN) else tuple(value) for value in values]
    return zlib.crc32(repr(facts).encode()) >> 1


def is_edited(material: Any) -> bool:
    return fingerprint(material) != material[PRINT][0]


def is_behind(material: Any) -> bool:
    """Whether the original has been edited since it was copied, and the copy has not."""
    return fingerprint(material.get(ORIGINAL)) != material[PRINT][1] and not is_edited(material)


def dress(slot: Any, glow: Any, of_mesh: Sequence[Any]) -> None:
    """Make sure that a slot shows its material with this glow. `of_mesh` holds what modifiers put there, if known."""
    old = slot.material
    link = old[LINK] if glow_nodes(old) else slot.link
    original = of_mesh[0] if of_mesh and link == "DATA" else without_glow(old)
    if not glow_nodes(old) or is_behind(old) or (original != old.get(ORIGINAL) and not is_edited(old)):
        material = with_glow(original, link, glow)
    elif not has(old, glow):
        material = redirected(old, glow)
    else:
        return
    slot.link, slot.material = "OBJECT", material
    if glow_nodes(old):
        retire(old, slot.id_data)


def redirected(material: Any, glow: Any) -> Any:
    copy = material.copy()
    for node in glow_nodes(copy):
        node.node_tree = glow
    return copy


def undress(slot: Any) -> None:
    """Put the original back. A copy that the user has worked on stays, without the glow."""
    material = slot.material
    if not glow_nodes(material):
        return
    if is_edited(material):
        slot.material = _stripped(material.copy())
    else:
        slot.material = material.get(ORIGINAL) if material[LINK] == "OBJECT" else None
        slot.link = material[LINK]
    discard(material)


def _stripped(material: Any) -> Any:
    tree = material.node_tree
    for node in glow_nodes(material):
        for before in node.inputs[0].links:
            for target in [after.to_socket for after in node.outputs[0].links]:
                tree.links.new(before.from_socket, target)
        tree.nodes.remove(node)
    material.name = f"{material[ORIGINAL].name if material.get(ORIGINAL) else 'Material'} (edited)"
    for key in (ORIGINAL, LINK, PRINT):
        material.pop(key, None)
    return material
