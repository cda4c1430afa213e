"""Puts a ripple's glow into a material, just before its output, and takes it out again.

The glow adds nothing on an object that has no ripple, so others may go on sharing the material.
"""

from collections.abc import Collection
from typing import Any

import bpy
from bpy.types import Material, Node, NodeTree

from ...blender import compat
from ...blender.nodes import modifiers
from ...blender.nodes.graph import Graph, Wire, new_tree
from ..shader import rings

NODE = "halo_fx_ripple"
BEND = "halo_fx_bend"  # on the group that follows a Normal Map node


def is_glow(node: Node) -> bool:
    group = getattr(node, "node_tree", None)
    return group is not None and rings.BLOCKS in group


def is_ours(node: Node) -> bool:
    """Each input of such a node passes on to the output of the same name."""
    return is_glow(node) or BEND in (getattr(node, "node_tree", None) or ())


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


def add_waves(material: Material, glow: NodeTree) -> None:
    """To a material that has the glow. As displacement, they bend the normal of every shader in it."""
    tree: Any = material.node_tree
    rings.add_displacement(glow)
    for output in _outputs(material):
        node, socket = _feeder(output), output.inputs["Displacement"]
        for link in (link for link in socket.links if not link.is_muted):
            tree.links.new(link.from_socket, node.inputs[1])
        tree.links.new(node.outputs[1], socket)
    for own in [node.outputs[0] for node in tree.nodes if node.type == "NORMAL_MAP" and not node.mute]:
        takers, graph = [link.to_socket for link in own.links if not link.is_muted], Graph(tree)
        bent = graph.node("ShaderNodeGroup", {0: Wire(graph, own)}, node_tree=modifiers.shared_group(BEND, _build_bend))
        for socket in takers:
            graph.feed(socket, bent[0])


def _build_bend() -> NodeTree:
    """A Normal Map node starts from the normal as it was before any displacement."""
    graph = Graph(new_tree(".Halo FX Bend", "Shader"))
    given, output = graph.interface({"Normal": "Vector"}, {"Normal": "Vector"})
    bend = graph.node("ShaderNodeNewGeometry")["Normal"] - graph.node("ShaderNodeNormalMap")[0]
    graph.feed(output.inputs[0], graph.vector("NORMALIZE", given[0] + bend))
    graph.arrange()
    return graph.tree


def _new_node(graph: Graph, glow: NodeTree, output: Node) -> Node:
    node = graph.node("ShaderNodeGroup", node_tree=glow, name=NODE, label="Halo FX Ripple", parent=output.parent).node
    node.location, node.hide, node.select = (output.location.x, output.location.y + 40), True, False
    return node


def _bypass(node: Any) -> None:
    links = node.id_data.links
    for given, passed in zip(node.inputs, node.outputs, strict=True):
        for before in [link.from_socket for link in given.links]:
            for after in [link.to_socket for link in passed.links]:
                links.new(before, after)
        for link in (*given.links, *passed.links):
            links.remove(link)


def _take_out(node: Node) -> None:
    _bypass(node)
    tree: Any = node.id_data
    tree.nodes.remove(node)


def strip(material: Material) -> None:
    tree: Any = material.node_tree
    for node in [node for node in tree.nodes if is_ours(node)] if tree else ():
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
