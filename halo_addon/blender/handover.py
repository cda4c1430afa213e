"""Which effects our engine may draw in place of Blender, because it would show all that Blender would."""

from typing import TYPE_CHECKING, Any

from bpy.types import NodeTree, Object

from ..effects import features
from .nodes import modifiers, shading

if TYPE_CHECKING:
    from .live import LiveEffect

# Nodes that put out the particles that they are given, with the same material.
_KEEP_PARTICLES = {
    *("NodeGroupInput", "NodeReroute", "GeometryNodeSwitch", "GeometryNodeJoinGeometry", "GeometryNodeTransform"),
    *("GeometryNodeSetPosition", "GeometryNodeSetPointRadius", "GeometryNodeDeleteGeometry"),
    *("GeometryNodeSeparateGeometry", "GeometryNodeCaptureAttribute", "GeometryNodeStoreNamedAttribute"),
}


def is_possible(live: "LiveEffect") -> bool:
    """Not for a ripple, which is part of a surface, nor where the user has added other geometry or shader nodes."""
    if live.error or not live.effect.can(features.PARTICLES):
        return False
    groups = [getattr(each, "node_group", None) for each in live.obj.modifiers if not modifiers.is_ours(each)]
    return _has_only_our_shader(live.obj) and all(_keeps_particles(group) for group in groups if group)


def _has_only_our_shader(obj: Object) -> bool:
    material = shading.material_of(obj)
    if material is None or any(slot.material != material for slot in obj.material_slots):
        return False
    nodes = material.node_tree.nodes
    return all(node.name.startswith(shading.PREFIX) or node.type in ("OUTPUT_MATERIAL", "FRAME") for node in nodes)


def _keeps_particles(tree: NodeTree) -> bool:
    makers: list[Any] = [link.from_node for link in tree.links if getattr(link.from_socket, "type", "") == "GEOMETRY"]
    return all(
        _keeps_particles(node.node_tree) if getattr(node, "node_tree", None) else node.bl_idname in _KEEP_PARTICLES
        for node in makers
    )
