"""The compositor's nodes. Light is added where the rendered picture enters, so all later nodes treat it as before."""

from typing import Any

from bpy.types import Node, NodeSocket, NodeTree, Scene

from .. import compat
from ..nodes import compositing
from ..nodes.graph import Graph, Wire, upstream

LIGHT, ADD = "halo_fx_light_pass", "halo_fx_light_pass_add"
BASE, ADDED = 1, 2  # a Mix node's inputs


def read_from(scene: Scene, second: Scene | None) -> None:
    """Between renders the node is muted, and names the user's scene, as undo may delete the second one."""
    if node := _light_node(scene):
        node.scene, node.mute = second or scene, second is None


def _light_node(scene: Scene) -> Any:
    tree = compat.compositing_tree(scene)
    return tree.nodes.get(LIGHT) if tree else None


def _adders(tree: NodeTree) -> list[Any]:
    return [node for node in tree.nodes if node.name.startswith(ADD)]


def _own_layers(scene: Scene) -> list[Any]:
    nodes = compat.compositing_tree(scene).nodes
    return [node for node in nodes if node.type == "R_LAYERS" and node.scene == scene and node.name != LIGHT]


def _pictures(scene: Scene) -> dict[NodeSocket, list[NodeSocket]]:
    """Each output that holds the scene's picture, with the inputs that it feeds. A Denoise node would smear light."""
    layers = _own_layers(scene)
    outputs = [socket for node in layers for socket in node.outputs if socket.name in ("Image", "Noisy Image")]
    found = {}
    for socket in outputs:
        denoised = [link for link in socket.links if link.to_node.type == "DENOISE"]
        outputs += [link.to_node.outputs[0] for link in denoised if link.to_socket == link.to_node.inputs[0]]
        if takers := [link.to_socket for link in socket.links if link not in denoised]:
            found[socket] = takers
    return found


def _is_wired(scene: Scene) -> bool:
    light, adders = _light_node(scene), _adders(compat.compositing_tree(scene))
    takers = {socket for each in _pictures(scene).values() for socket in each}
    if not light or takers != {node.inputs[BASE] for node in adders}:
        return False
    return {link.to_socket for link in light.outputs[0].links} >= {node.inputs[ADDED] for node in adders}


def reaches_output(scene: Scene) -> bool:
    """Whether a render that is composited would get the light."""
    if not (compat.is_compositing(scene) and _is_wired(scene)):
        return False
    tree = compat.compositing_tree(scene)
    used = upstream(tree, [compat.compositor_output(tree)])
    return _light_node(scene) in used and not any(node.mute for node in _adders(tree))


def _belongs_to_another(scene: Scene) -> bool:
    """Since 5.0, a copy of a scene shares its tree."""
    return compat.compositing_tree(scene).users > 1 and not _own_layers(scene)


def add(scene: Scene) -> None:
    """Changes nothing if all is in place."""
    compositing.switch_on(scene)
    if _belongs_to_another(scene) or _is_wired(scene):
        return
    graph = Graph(compat.compositing_tree(scene))
    _take_out(graph.tree)
    label = "Light Pass (on while rendering)"
    light = graph.node("CompositorNodeRLayers", scene=scene, name=LIGHT, label=label, mute=True, hide=True)
    light.node.width, light.node.select = 240, False
    for row, (picture, takers) in enumerate(_pictures(scene).items()):
        inputs = {0: 1.0, BASE: Wire(graph, picture), ADDED: (0, 0, 0, 1)}
        added = graph.node(compat.COMPOSITOR_MIX, inputs, blend_type="ADD", name=ADD, label="Add Light", hide=True)
        graph.feed(added.node.inputs[ADDED], light[0])
        for socket in takers:
            graph.feed(socket, added[0])
        _place(added.node, picture.node, 280, 50 + 40 * row)
        _place(light.node, picture.node, 0, 50)


def _place(node: Node, beside: Node | None, right: float, up: float) -> None:
    if beside:
        node.parent, node.select = beside.parent, False
        node.location = (beside.location.x + right, beside.location.y + up)


def remove(scene: Scene) -> None:
    if (tree := compat.compositing_tree(scene)) and not _belongs_to_another(scene):
        _take_out(tree)
        compositing.switch_back(scene)


def _take_out(tree: NodeTree) -> None:
    for node in _adders(tree):
        compositing.dissolve(node, through=BASE)
    if light := tree.nodes.get(LIGHT):
        tree.nodes.remove(light)
