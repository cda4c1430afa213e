"""The image that holds a ripple's table of hits, and the nodes that read it."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Image, Node, NodeTree

from ...blender import data_images
from ...blender.context import current_context
from ...blender.datablocks import EDITION
from ...blender.nodes.graph import Graph, Wire, new_tree
from ..table import MAX_ROWS, WIDTH, Table

TEXEL = "halo_fx_table"  # the name of the nodes that read the image
AFTER = "halo_fx_after"  # on a group: how many texels after the address it reads
COORDINATES = -1  # in place of that, on a group that is given coordinates
MAX_PIXELS = 2**23


class Reader:
    """Gives a texel's first three numbers and its fourth."""

    def __init__(self) -> None:
        self._groups: dict[int, Any] = {}

    def at(self, graph: Graph, coordinates: Wire) -> tuple[Wire, Wire]:
        return self.after(graph, coordinates, COORDINATES)

    def after(self, graph: Graph, address: Wire, texels: int) -> tuple[Wire, Wire]:
        """Addresses are in rows."""
        if texels not in self._groups:
            self._groups[texels] = _group(texels)
        texel = graph.node("ShaderNodeGroup", {0: address}, node_tree=self._groups[texels])
        return texel[0], texel[1]


def _group(after: int) -> Any:
    graph = Graph(new_tree(".Halo FX Table", "Shader"))
    graph.tree[AFTER] = after
    given, output = graph.interface({"Where": "Vector"}, {"First Three": "Vector", "Fourth": "Float"})
    texel = graph.node("ShaderNodeTexImage", {0: given[0]}, interpolation="Closest", name=TEXEL)
    for number in (0, 1):
        graph.feed(output.inputs[number], texel[number])
    graph.arrange()
    return graph.tree


def coordinates(address: float, rows: int) -> tuple[float, float, float]:
    """In the image, of an address in texels. Across, the image repeats."""
    return address / WIDTH, address / (WIDTH * rows), 0


def set_constant(node: Node, numbers: Sequence[float]) -> None:
    sockets: Any = node.inputs
    for socket, number in zip(sockets, numbers, strict=True):
        if abs(socket.default_value - number) > 1e-7 * abs(number):
            socket.default_value = number


def _texture(group: NodeTree) -> Any:
    return group.nodes[TEXEL]


def image_in(groups: Sequence[NodeTree]) -> Any | None:
    return next((_texture(group).image for group in groups if AFTER in group), None)


def zoom() -> int:
    """How many pixels a side a texel needs, to outlast the halvings of Simplify's Texture Resolution in any scene."""
    shares = [
        getattr(scene.cycles, name, 1.0)
        for scene in bpy.data.scenes
        if scene.render.engine == "CYCLES" and scene.render.use_simplify
        for name in ("texture_resolution", "texture_resolution_render")
    ]
    return 2 ** math.ceil(-math.log2(min(shares, default=1)))


def most_rows(texture_limit: int | None, zoom: int) -> int:
    return min((texture_limit or MAX_ROWS) // zoom, MAX_PIXELS // (WIDTH * zoom**2))


def fill(groups: Sequence[NodeTree], image: Image | None, table: Table, zoom: int) -> None:
    """Have the readers among the groups read this table, from the image that they had if it will do."""
    stamp = table.stamp ^ (zoom - 1)
    if not data_images.holds(image, stamp):
        pixels = table.texels.repeat(zoom, 0).repeat(zoom, 1) if zoom > 1 else table.texels
        if image and not image.packed_file and image.size[:] == pixels.shape[1::-1] and not _cycles_keeps_images():
            data_images.write(image, pixels, stamp)  # a new image would rebuild the depsgraph
        else:
            image = data_images.new(".Halo FX Hits", pixels, stamp)
    for group in groups:
        if image and AFTER in group and _texture(group).image != image:
            _point(group, image, len(table.texels))


def _point(group: NodeTree, image: Image, rows: int) -> None:
    node = _texture(group)
    node.image, group[EDITION] = image, image.session_uid  # or undo might take the group to be unchanged
    if group[AFTER] != COORDINATES:
        node.texture_mapping.scale = coordinates(WIDTH, rows)
        node.texture_mapping.translation = coordinates(group[AFTER] + 0.5, rows)


def _cycles_keeps_images() -> bool:
    """From one render to the next, or in a viewport, Cycles can miss that an image was rewritten."""
    if any(scene.render.use_persistent_data for scene in bpy.data.scenes):
        return True
    return any(
        area.type == "VIEW_3D" and area.spaces[0].shading.type == "RENDERED"
        for window in current_context().window_manager.windows
        if not window.scene.render.engine.startswith("BLENDER_")
        for area in window.screen.areas
    )
