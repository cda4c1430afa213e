"""The nodes that add up the rings of one cell's hits."""

from typing import Any

from bpy.types import NodeTree

from ...blender.nodes.graph import Graph, Wire, new_tree
from .. import light
from ..table import BLOCK, WIDTH
from . import table_image
from .mesh_nodes import MeshNodes

_RING_INPUTS = {"Place": "Vector", "Twice Now": "Float", "Twice Width": "Float", "Twice Fray + 1": "Float"}
_BLOCK_INPUTS = _RING_INPUTS | {
    "Light": "Vector",
    "Start": "Vector",
    "Row": "Vector",
    "Hits": "Float",
    "Number": "Float",
}


def of_blocks(graph: Graph, reader: table_image.Reader, inputs: dict[str, Wire], blocks: int, alike: bool) -> Wire:
    """A shader. Most cells have few hits, so the first block is summed one hit at a time, and the others in pairs."""
    ring, later = _ring_group(reader, alike), {}
    singly, in_pairs = (_block_group(reader, ring, together) for together in (1, 2))
    for number in reversed(range(blocks)):
        block = in_pairs if number else singly
        later = {"Later": graph.node("ShaderNodeGroup", inputs | later | {"Number": number}, node_tree=block)[0]}
    return later["Later"]


def _ring_group(reader: table_image.Reader, alike: bool) -> Any:
    """Adds one hit's ring to a total."""
    graph = MeshNodes(new_tree(".Halo FX Ring", "Shader"))
    given, output = graph.interface(_RING_INPUTS | {"Hit": "Float", "Total": "Float"}, {"Total": "Float"})
    math = graph.math
    place, birth = reader.after(graph, given["Hit"], 0)
    strength, twice_shrink = (1.0, 2.0) if alike else reader.after(graph, given["Hit"], 1)
    twice_age = math("MULTIPLY_ADD", birth, -2 * WIDTH, given["Twice Now"])
    distance = graph.vector("DISTANCE", given["Place"], place)
    ring = light.ring(graph, distance, twice_shrink, twice_age, given["Twice Fray + 1"], given["Twice Width"])
    total = ring + given["Total"] if alike else math("MULTIPLY_ADD", ring, graph.as_number(strength), given["Total"])
    graph.feed(output.inputs[0], total)
    graph.arrange()
    return graph.tree


def _block_group(reader: table_image.Reader, ring: NodeTree, together: int) -> Any:
    """The light of a block of hits and of those after it. Cycles sums `together` at a time, until they run out."""
    graph = Graph(new_tree(".Halo FX Block", "Shader"))
    given, output = graph.interface(_BLOCK_INPUTS | {"Later": "Shader"}, {"Light": "Shader"})
    three, fourth = reader.at(graph, given["Start"] + given["Row"] * (given["Number"] / WIDTH))
    hits, later = (*graph.split(three), fourth), given["Later"]
    for first in reversed(range(0, BLOCK, together)):
        total: Any = 0.0
        for hit in hits[first : first + together]:
            inputs = {name: given[name] for name in _RING_INPUTS} | {"Hit": hit, "Total": total}
            total = graph.node("ShaderNodeGroup", inputs, node_tree=ring)[0]
        own = graph.node("ShaderNodeEmission", {0: given["Light"], 1: total})[0]
        # Either is 1 or more where there is a hit, and otherwise 0 or less.
        is_there = hits[first] if first else given["Hits"] - given["Number"] * BLOCK
        both = graph.node("ShaderNodeAddShader", {0: own, 1: later})[0]
        later = graph.node("ShaderNodeMixShader", {0: is_there, 2: both})[0]
    graph.feed(output.inputs[0], later)
    graph.arrange()
    return graph.tree
