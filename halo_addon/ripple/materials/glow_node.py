"""Puts a ripple's glow into a material, just before its output, and takes it out again.

The glow adds nothing on an object that has no ripple, so others may go on sharing the material.
"""

from collections.abc import Collection
from typing import Any

import bpy
from bpy.types import Material, Node, NodeTree

from ...blender import compat
from ...blender.nodes.graph import Graph
from ..shader import rings

NODE = "halo_fx_ripple"


def is_glow(node: Node) -> bool:
    group = getattr(node, "node_tree", None)
    return group is not None and rings.BLOCKS in group


def glow_nodes(tree: NodeTree | None) -> list[Any]:
    return [node for node in tree.nodes if is_glow(node)] if tree else []


def _outputs(material: Material) -> list[Any]:
    """Cycles and EEVEE may each have their own."""
    tree: Any = material.node_tree
    found = [tree.get_output_node(engine) for engine in ("CYCLES", "EEVEE")]
    return [output for output in dict.fromkeys(found) if output]


def _feeder(output: Node) -> Any:
    return next((link.from_node for link in output.inputs["Surface"].links or ()), None)


def shows(material: Material, glow: NodeTree) -> bool:
    feeders = [_feeder(output) for output in _outputs(material)] if compat.has_nodes(material) else []
    return bool(feeders) and all(node and is_glow(node) and node.node_tree == glow for node in feeders)


def can_hold(material: Material, glow: NodeTree) -> bool:
    """Whether the glow would be saved with it, and change no other object. Two could overflow a shader."""
    if material.library or material.override_library or not compat.has_nodes(material):
        return False
    outputs = _outputs(material)
    is_free = all(node.node_tree == glow for node in glow_nodes(material.node_tree))
    return is_free and bool(outputs) and all(map(_feeder, outputs))


def add_glow(material: Material, glow: NodeTree) -> None:
    """Nodes that are there already are used again, as the user may be dragging a link from one."""
    tree: Any = material.node_tree
    graph, spare = Graph(tree), glow_nodes(tree)
    for node in spare:
        _bypass(node)
    for output in _outputs(material) or [graph.node("ShaderNodeOutputMaterial").node]:
        node, surface = spare.pop() if spare else _new_node(graph, glow, output), output.inputs["Surface"]
        for link in surface.links:
            tree.links.new(link.from_socket, node.inputs[0])
        if output.inputs["Volume"].links and not surface.links:  # light alone would make it opaque
            graph.feed(node.inputs[0], graph.node("ShaderNodeBsdfTransparent")[0])
        tree.links.new(node.outputs[0], surface)


def _new_node(graph: Graph, glow: NodeTree, output: Node) -> Node:
    node = graph.node("ShaderNodeGroup", node_tree=glow, name=NODE, label="Halo FX Ripple", parent=output.parent).node
    node.location, node.hide, node.select = (output.location.x, output.location.y + 40), True, False
    return node


def _bypass(node: Any) -> None:
    links = node.id_data.links
    for before in [link.from_socket for link in node.inputs[0].links]:
        for after in [link.to_socket for link in node.outputs[0].links]:
            links.new(before, after)
    for link in (*node.inputs[0].links, *node.outputs[0].links):
        links.remove(link)


def _take_out(node: Node) -> None:
    _bypass(node)
    tree: Any = node.id_data
    tree.nodes.remove(node)


def strip(material: Material) -> None:
    for node in glow_nodes(material.node_tree):
        _take_out(node)


def withdraw(glow: NodeTree, but: Collection[Material] = ()) -> None:
    """Take a glow out of wherever it is. The user may have copied its node, or put it in a group."""
    for user in bpy.data.user_map(subset=[glow], value_types={"MATERIAL", "NODETREE"})[glow]:
        if user not in but and not (user.library or user.override_library):
            for node in glow_nodes(getattr(user, "node_tree", user)):  # pyright: ignore
                if node.node_tree == glow:
                    _take_out(node)


def confine(glow: NodeTree, to: Collection[Material]) -> None:
    """The same, for a glow that an object holds, and quick if there is nothing to do."""
    if glow.users != 1 + sum(node.node_tree == glow for each in to for node in glow_nodes(each.node_tree)):
        withdraw(glow, to)
