"""Switches a scene's compositor on for nodes of ours, and off again when the last of them has gone."""

from typing import Any

from bpy.types import Node, Scene

from .. import compat
from .graph import Graph

BEFORE = "halo_fx_before_film"  # on a scene whose compositor we switched on: how to switch it off again
PASSING = ("halo_fx_film", "halo_fx_light_pass")  # how the names begin of the nodes that we take out again


def switch_on(scene: Scene) -> None:
    """Changes nothing if it is on."""
    if compat.is_compositing(scene):
        return
    dormant = compat.compositing_tree(scene)
    was_muted = {node.name: node.mute for node in dormant.nodes} if dormant else {}
    tree, output = compat.compositor(scene)
    if not output.inputs[0].links:
        graph = Graph(tree)
        graph.feed(output.inputs[0], graph.node("CompositorNodeRLayers", scene=scene, location=(-400, 0))[0])
    names = [node.name for node in tree.nodes if not node.name.startswith(PASSING)]
    scene[BEFORE] = {"device": scene.render.compositor_device, "muted": was_muted, "nodes": names}
    scene.render.compositor_device = "CPU"  # a farm may have no GPU


def switch_back(scene: Scene) -> None:
    """Undo `switch_on`, unless the compositor is still needed."""
    tree = compat.compositing_tree(scene)
    if BEFORE not in scene or not tree or any(node.name.startswith(PASSING) for node in tree.nodes):
        return
    before = scene[BEFORE].to_dict()
    del scene[BEFORE]
    if set(tree.nodes.keys()) != set(before["nodes"]):  # the user has put it to use since
        return
    for node in tree.nodes[:]:
        if node.name in before["muted"]:
            node.mute = before["muted"][node.name]
        elif before["muted"]:
            tree.nodes.remove(node)
    scene.render.compositor_device = before["device"]
    compat.stop_compositing(scene)


def dissolve(node: Node, through: int = 0) -> None:
    """Delete a node, and link what fed one of its inputs to whatever it fed."""
    tree: Any = node.id_data
    sources = [link.from_socket for socket in node.inputs[through : through + 1] for link in socket.links or ()]
    takers = [link.to_socket for socket in node.outputs for link in socket.links or ()]
    tree.nodes.remove(node)
    for socket in takers if sources else ():
        tree.links.new(sources[0], socket)
