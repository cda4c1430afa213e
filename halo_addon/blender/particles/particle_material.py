"""An effect's own material: its ramps, between the groups that it shares. Older ones are rebuilt in place."""

from typing import Any

import bpy

from ...core.effect import Effect
from ...core.errors import HaloError
from .. import compat
from ..nodes.graph import Graph, Wire, follow, follow_scene, upstream
from ..nodes.shading import COVERS, LIGHT, MARK, PREFIX
from . import look_groups
from .look_groups import PLACES, Groups
from .look_nodes import CELLS

EDITION = PREFIX + "nodes"  # absent from the materials of 0.1, which held all of a look's nodes themselves


def new(obj: bpy.types.Object, effect: Effect, groups: Groups) -> bpy.types.Material:
    material: Any = bpy.data.materials.new(effect.label)
    material[MARK] = effect.kind
    material.use_transparency_overlap = True
    _set_blend(material, groups.covers)
    graph = Graph(compat.use_nodes(material))
    graph.tree.nodes.clear()
    graph.node("ShaderNodeOutputMaterial", {0: _add_look(graph, obj, groups, {})})
    graph.arrange()
    material[EDITION] = look_groups.edition(obj)
    return material


def _set_blend(material: bpy.types.Material, covers: bool) -> None:
    """EEVEE gives depth, Cryptomatte and the right order only to a dithered material."""
    material.surface_render_method = "DITHERED" if covers else "BLENDED"
    if covers:
        material[COVERS] = True
    else:
        material.pop(COVERS, None)


def is_current(material: bpy.types.Material, obj: bpy.types.Object, covers: bool) -> bool:
    return material.get(EDITION) == look_groups.edition(obj) and (COVERS in material) == covers


def rebuild(material: bpy.types.Material, obj: bpy.types.Object, groups: Groups) -> None:
    """Replace our nodes. The ramps, the cells and the user's nodes are never touched, so their keys hold too."""
    tree: Any = material.node_tree
    graph, ours = Graph(tree), _replaceable(material)
    shader = next((node for node in ours if node.type == "ADD_SHADER" or node.name == LIGHT), None)
    fed_sockets = [link.to_socket for link in shader.outputs[0].links] if shader else []
    emission = next((link.from_socket for link in tree.links if _is_emission(link, shader)), None)
    read, is_reworked = _what_feeds(tree, ours)
    if is_reworked and emission and groups.covers:
        raise HaloError(f"Its material {material.name!r} makes its light with your own nodes, so 'blend' must be ADD.")
    if (COVERS in material) != groups.covers:
        _set_blend(material, groups.covers)
    for link in [link for link in tree.links if link.from_node in ours and _is_look_up(link.to_node)]:
        if not (is_reworked and emission):
            tree.links.remove(link)
    for node in ours:
        node.name = f"Old {node.name}" if node.name in (PLACES, LIGHT) else node.name
    before = set(tree.nodes)
    if is_reworked and emission:  # the look is now the user's, and only the way in which it is added is ours
        result = _group_node(graph, obj, LIGHT, look_groups.adding(obj), {"Emission": Wire(graph, emission)})[0]
    else:
        result = _add_look(graph, obj, groups, read)
    for socket in fed_sockets:
        graph.feed(socket, result)
    _remove(tree, set(ours) - upstream(tree, set(tree.nodes) - set(ours)))
    if before.isdisjoint(node for node in tree.nodes if not (_is_look_up(node) or node.type == "OUTPUT_MATERIAL")):
        graph.arrange()
    else:  # the user's layout stays
        for row, node in enumerate(node for node in tree.nodes if node not in before):
            node.location = (-200, 250 * (row + 1))
    material[EDITION] = look_groups.edition(obj)


def _replaceable(material: bpy.types.Material) -> list[Any]:
    tree: Any = material.node_tree
    nodes = tree.nodes[:]
    if EDITION in material:
        return [node for node in nodes if node.name in (PLACES, LIGHT)]
    # Nodes are listed in the order of their making, and 0.1 ended with these.
    last = next((at for at, node in enumerate(nodes) if node.type in ("ADD_SHADER", "OUTPUT_MATERIAL")), -1)
    return [node for node in nodes[: last + 1] if not (_is_look_up(node) or node.type == "OUTPUT_MATERIAL")]


def _is_look_up(node: bpy.types.Node) -> bool:
    return node.type in ("VALTORGB", "TEX_IMAGE") and node.name.startswith(PREFIX)


def _is_emission(link: Any, shader: bpy.types.Node | None) -> bool:
    return link.to_node == shader and link.to_socket.type == "SHADER" and link.from_node.type != "BSDF_TRANSPARENT"


def _what_feeds(tree: Any, ours: list[Any]) -> tuple[dict[str, Any], bool]:
    """The user's sockets that stand in for a ramp's colour, by the ramp's name, and whether they changed more."""
    links = [link for link in tree.links if link.to_node in ours and link.from_node not in ours]
    bypassed = {node for node in tree.nodes if _is_look_up(node)} - {link.from_node for link in links}
    read, is_reworked = {}, False
    for link in (link for link in links if not _is_look_up(link.from_node)):
        behind = upstream(tree, [link.from_node])
        if link.to_node.name == LIGHT and link.to_socket.type == "RGBA":
            read[PREFIX + link.to_socket.name] = link.from_socket
        elif (
            len(ramps := behind & bypassed) == 1 and link.to_socket.type != "SHADER" and link.to_node.type != "EMISSION"
        ):
            read[ramps.pop().name] = link.from_socket
        else:
            is_reworked = True
    strengths = [node.inputs[1] for node in ours if node.type == "EMISSION"]
    keyed = tree.animation_data and compat.curves(tree.animation_data.action, tree.animation_data)
    is_keyed = any(curve.data_path.startswith(node.path_from_id()) for curve in keyed or () for node in ours)
    return read, is_reworked or is_keyed or any(socket.default_value != 1 for socket in strengths)


def _remove(tree: bpy.types.NodeTree, nodes: set[Any]) -> None:
    animation: Any = tree.animation_data
    paths = tuple(node.path_from_id() for node in nodes)
    for curve in animation.drivers[:] if animation else ():
        if curve.data_path.startswith(paths):
            animation.drivers.remove(curve)
    for node in nodes:
        tree.nodes.remove(node)


def _add_look(graph: Graph, obj: bpy.types.Object, groups: Groups, read: dict[str, Any]) -> Wire:
    colors = {}
    for place in _group_node(graph, obj, PLACES, groups.places, {}).node.outputs:
        node = graph.tree.nodes.get(PREFIX + place.name) or _new_look_up(graph, place.name)
        if not node.inputs[0].is_linked:
            graph.feed(node.inputs[0], Wire(graph, place))
        colors[place.name] = Wire(graph, read.get(node.name, node.outputs[0]))
    return _group_node(graph, obj, LIGHT, groups.light, colors)[0]


def _new_look_up(graph: Graph, name: str) -> Any:
    names = {"name": PREFIX + name, "label": name.title()}
    if name == CELLS:
        return graph.node("ShaderNodeTexImage", None, interpolation="Closest", **names).node
    return graph.node("ShaderNodeValToRGB", None, **names).node


def _group_node(
    graph: Graph, obj: bpy.types.Object, name: str, group: bpy.types.NodeTree, inputs: dict[str, Wire]
) -> Any:
    made = graph.node("ShaderNodeGroup", inputs, node_tree=group, name=name)
    for socket in made.node.inputs:
        if socket.name.startswith(f'["{PREFIX}'):
            if (uniform := socket.name.split('"')[1]) not in obj:
                obj[uniform] = [0.0] * 4
            follow(socket, obj, socket.name)
        elif socket.name.startswith("scene."):
            follow_scene(socket, socket.name.removeprefix("scene."))
    return made


def copy(material: bpy.types.Material, obj: bpy.types.Object) -> bpy.types.Material:
    """A copy that takes its uniforms from `obj`."""
    made: Any = material.copy()
    for curve in made.node_tree.animation_data.drivers if made.node_tree.animation_data else ():
        for target in (target for variable in curve.driver.variables for target in variable.targets):
            if target.data_path.startswith(f'["{PREFIX}'):
                target.id = obj
    return made


def put_back(material: bpy.types.Material, obj: bpy.types.Object) -> None:
    """Into the first slot."""
    data: Any = obj.data
    if data.materials:
        data.materials[0] = material
    else:
        data.materials.append(material)
