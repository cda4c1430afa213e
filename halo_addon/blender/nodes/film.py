"""Gives added light an alpha under Film > Transparent, in the formats that cannot hold light without one.

EXR keeps colour where alpha is 0, and is left as it is. A PNG's colour is multiplied by its alpha after the view
transform. So each pixel gets the least alpha with which it looks, over black, as it would on opaque film.
"""

import zlib
from typing import Any

import bpy

from .. import compat
from ..datablocks import discard
from . import compositing, modifiers
from .graph import Graph, Operand, Wire, follow_scene, new_tree

NODE = "halo_fx_film"
VERSION = 1
TINY = 1e-6
# How far below white a view transform can still show a pure colour. Any other is taken to be like AgX.
BLEACHING = {"Standard": 0.0, "Filmic": 0.15, "AgX": 0.45}


class _Compositing(Graph):
    def math(self, operation: str, *operands: Operand, clamp: bool = False) -> Wire:
        return self.node(compat.COMPOSITOR_MATH, dict(enumerate(operands)), operation=operation, use_clamp=clamp)[0]

    def of_scene(self, path: str) -> Wire:
        value = self.math("ADD", 0, 0)
        follow_scene(value.socket.node.inputs[0], path)
        return value

    def is_format(self, name: str, choice: str) -> Wire:
        choices: Any = bpy.types.ImageFormatSettings.bl_rna.properties[name]
        return self.math(
            "COMPARE", self.of_scene(f"render.image_settings.{name}"), choices.enum_items[choice].value, 0.5
        )

    def channels(self, color: Wire) -> list[Wire]:
        parts = self.node("CompositorNodeSeparateColor", {0: color})
        return [parts[index] for index in range(4)]

    def color(self, channels: list[Wire]) -> Wire:
        return self.node("CompositorNodeCombineColor", dict(enumerate(channels)))[0]

    def extreme(self, operation: str, rgb: list[Wire]) -> Wire:
        return self.math(operation, self.math(operation, rgb[0], rgb[1]), rgb[2])

    def viewed(self, scene: bpy.types.Scene, rgb: list[Wire], inverse: bool = False) -> list[Wire]:
        node = compat.view_transform_node(self.tree, scene, inverse)
        self.feed(node.inputs[0], self.color(rgb))
        return [self.math("MAXIMUM", part, 0) for part in self.channels(Wire(self, node.outputs[0]))[:3]]


def _build(scene: bpy.types.Scene) -> bpy.types.NodeTree:
    view: Any = scene.view_settings
    graph = _Compositing(new_tree("Halo FX Film", "Compositor"))
    given, output = graph.interface({"Image": "Color"}, {"Image": "Color"})
    *rgb, old_alpha = graph.channels(given[0])
    exposure = graph.math("POWER", 2, graph.of_scene("view_settings.exposure"))
    light = [part * exposure for part in rgb]
    wanted = graph.viewed(scene, light)
    peak = graph.extreme("MAXIMUM", wanted) + TINY
    purity = 1 - graph.extreme("MINIMUM", wanted) / peak
    brightest = 1 - purity * BLEACHING.get(view.view_transform, BLEACHING["AgX"])
    alpha = graph.math("MAXIMUM", peak / brightest, old_alpha, clamp=True)
    brightened = graph.viewed(scene, [part / alpha for part in wanted], inverse=True)
    is_clear = graph.math("LESS_THAN", alpha, 1)
    straight = [own + (other - own) * is_clear for own, other in zip(light, brightened, strict=True)]
    # The view transform may fall short of the colour that was asked of it.
    reached = graph.extreme("MAXIMUM", graph.viewed(scene, straight)) + TINY
    alpha = graph.math("MAXIMUM", peak / reached, old_alpha, clamp=True)

    is_exr = graph.is_format("file_format", "OPEN_EXR") + graph.is_format("file_format", "OPEN_EXR_MULTILAYER")
    is_on = graph.of_scene("render.film_transparent") * graph.is_format("color_mode", "RGBA") * (1 - is_exr)
    # Colour that its alpha can carry is a surface's, whose edges and shadows must stay as they are.
    strongest = graph.extreme("MAXIMUM", rgb)
    added = graph.math("DIVIDE", strongest - old_alpha, graph.math("MAXIMUM", strongest, TINY), clamp=True)
    share = added * is_on * graph.math("LESS_THAN", old_alpha, 1)
    new = [*(part * (alpha / exposure) for part in straight), alpha]
    mixed = [old + (other - old) * share for old, other in zip([*rgb, old_alpha], new, strict=True)]
    graph.feed(output.inputs[0], graph.color(mixed))
    graph.arrange()
    return graph.tree


def _group(scene: bpy.types.Scene) -> bpy.types.NodeTree:
    display: Any = scene.display_settings
    view: Any = scene.view_settings
    facts = (VERSION, display.display_device, view.view_transform, view.look)
    return modifiers.shared_group(f"{NODE}_{zlib.crc32(repr(facts).encode()):x}", lambda: _build(scene))


def add(scene: bpy.types.Scene) -> None:
    """Have the group come last in the scene's compositing. Changes nothing if it does."""
    compositing.switch_on(scene)
    tree = compat.compositing_tree(scene)
    output = compat.compositor_output(tree)
    if not (output and output.inputs[0].links):  # the user is still wiring it
        return
    node, group = tree.nodes.get(NODE), _group(scene)
    if node and node.node_tree == group and output.inputs[0].links[0].from_node == node:
        return
    _remove_nodes(tree, keep=group)
    for link in output.inputs[0].links:
        graph = Graph(tree)
        inputs = {0: Wire(graph, link.from_socket)}
        film = graph.node("CompositorNodeGroup", inputs, node_tree=group, name=NODE, label="Halo FX Film")
        graph.feed(output.inputs[0], film[0])
        film.node.location, film.node.select = (output.location.x, output.location.y + 160), False


def remove(scene: bpy.types.Scene) -> None:
    tree = compat.compositing_tree(scene)
    if tree and NODE in tree.nodes and tree.users <= 1:  # another scene that shares the tree may need it
        _remove_nodes(tree)
        compositing.switch_back(scene)


def _remove_nodes(tree: bpy.types.NodeTree, keep: bpy.types.NodeTree | None = None) -> None:
    nodes: Any = tree.nodes
    if node := nodes.get(NODE):
        group = node.node_tree
        compositing.dissolve(node)
        if group != keep:
            discard(group)
