"""Lets a node group tell whether the add-on is running, with no Python. Either way feeds one number socket."""

from typing import Any

import bpy

from .graph import Graph, Wire, follow

_NODES = ("halo_fx_running", "halo_fx_absent")


class HALO_FX_ND_running(bpy.types.Node):
    """Blender ignores a link from this node, but one from a node of an unknown type carries 0"""

    bl_idname = "HALO_FX_ND_running"
    bl_label = "Halo FX Is Running"


def register() -> None:
    # No getter: Python that a driver calls from a worker thread can leave Blender refusing all writes.
    bpy.types.NodeTree.halo_fx_asleep = bpy.props.IntProperty(options={"HIDDEN"})  # pyright: ignore
    bpy.utils.register_class(HALO_FX_ND_running)


def unregister() -> None:
    bpy.utils.unregister_class(HALO_FX_ND_running)
    del bpy.types.NodeTree.halo_fx_asleep  # pyright: ignore


def is_driven(tree: bpy.types.NodeTree) -> bool:
    return bool(tree.animation_data and tree.animation_data.drivers)


def by_driver(socket: bpy.types.NodeSocket, if_absent: int) -> None:
    """The driver takes its fallback when the add-on's property is not there. Any Blender understands it."""
    tree: Any = socket.id_data
    for node in [tree.nodes[name] for name in _NODES if name in tree.nodes]:
        tree.nodes.remove(node)
    if is_driven(tree):
        driver = tree.animation_data.drivers[0].driver
        driver.variables[0].targets[0].id = tree  # undo may have cleared it
        driver.type = "SUM"  # setting it makes Blender look the property up again
    else:
        target = follow(socket, tree, "halo_fx_asleep")
        target.use_fallback_value, target.fallback_value = True, if_absent


def by_node(socket: bpy.types.NodeSocket, if_absent: int) -> None:
    """With a node that only the add-on defines, and no driver."""
    tree: Any = socket.id_data
    graph = Graph(tree)
    if _NODES[0] not in graph.tree.nodes:
        graph.tree.animation_data_clear()
        running = graph.node(HALO_FX_ND_running.bl_idname, name=_NODES[0]).node.outputs.new("NodeSocketFloat", "0")
        choice = graph.node("ShaderNodeMix", {0: 1, 2: if_absent, 3: 0}, name=_NODES[1])
        graph.feed(choice.node.inputs[0], Wire(graph, running))
        graph.feed(socket, choice[0])
