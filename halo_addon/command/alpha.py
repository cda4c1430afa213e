"""--transparent. In a PNG, and so in a movie, light gets its alpha from blender/nodes/film.py."""

from functools import reduce
from pathlib import Path

from bpy.types import Scene

from ..blender import compat
from ..blender.nodes import compositing
from ..blender.nodes.graph import Graph, Wire
from ..core.errors import HaloError
from . import frames, movie, scenes

SUFFIXES = (".png", ".exr", ".webp", *(suffix for suffix, kind in movie.FORMATS.items() if kind.has_alpha))


def require(output: Path) -> None:
    if output.suffix.lower() not in (*SUFFIXES, ".blend"):
        raise HaloError(f"A {output.suffix} cannot hold soft transparency. Write one of {', '.join(SUFFIXES)}.")


def make_transparent(scene: Scene, output: Path) -> None:
    for each in scenes.in_shot(scene):
        each.render.film_transparent = True
    if not scene.render.use_compositing:  # light needs it for its alpha, but what the user switched off stays off
        tree = compat.compositing_tree(scene)
        for node in tree.nodes if tree else ():
            node.mute = node.mute or (bool(node.inputs) and node != compat.compositor_output(tree))
        scene.render.use_compositing = True
    suffix = output.suffix.lower()
    frames.set_format(scene, suffix if suffix in frames.FORMATS else ".png")
    scene.render.image_settings.color_mode = "RGBA"
    if suffix == ".exr":
        _cover_light(scene)


def _cover_light(scene: Scene) -> None:
    """An EXR's colour is premultiplied, and stays as it is. But most editors drop what is brighter than its alpha."""
    compositing.switch_on(scene)
    tree, output = compat.compositor(scene)
    graph, links = Graph(tree), output.inputs[0].links
    if not links:  # the user is still wiring it
        return
    parts = graph.node("CompositorNodeSeparateColor", {0: Wire(graph, links[0].from_socket)})
    red, green, blue, alpha = (parts[index] for index in range(4))

    def larger(first: Wire, second: Wire) -> Wire:
        return graph.node(compat.COMPOSITOR_MATH, {0: first, 1: second}, operation="MAXIMUM", use_clamp=True)[0]

    channels = (red, green, blue, reduce(larger, (red, green, blue, alpha)))
    graph.feed(output.inputs[0], graph.node("CompositorNodeCombineColor", dict(enumerate(channels)))[0])
