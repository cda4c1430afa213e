"""The nodes that add up the rings of one cell's hits."""

from typing import Any

from bpy.types import NodeTree

from ...blender.nodes.graph import Graph, Wire, new_tree
from ..table import BLOCK, WIDTH
from . import table_image

# The ring's cross-section, from the front outward: (share of its width, brightness)
PROFILE = ((0.035, 0.0), (0.229, 0.686), (0.894, 0.768), (1.0, 0.0))

# A ring's lengths and times are doubled, which saves it a multiplication.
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


def _faded(graph: Graph, value: Wire, by: Wire) -> Wire:
    return graph.node("ShaderNodeMix", {0: by, 2: value, 3: 0.0})[0]


def _ring_group(reader: table_image.Reader, alike: bool) -> Any:
    """Adds one hit's ring to a total."""
    graph = Graph(new_tree(".Halo FX Ring", "Shader"))
    given, output = graph.interface(_RING_INPUTS | {"Hit": "Float", "Total": "Float"}, {"Total": "Float"})
    math = graph.math
    place, birth = reader.after(graph, given["Hit"], 0)
    strength, twice_shrink = (1.0, 2.0) if alike else reader.after(graph, given["Hit"], 1)
    twice_age = math("MULTIPLY_ADD", birth, -2 * WIDTH, given["Twice Now"])
    past_halfway = math("MULTIPLY_ADD", graph.vector("DISTANCE", given["Place"], place), twice_shrink, -1)
    # Blender's division by 0 gives 0, and before its birth a hit's quotient is negative: no ring either way.
    across = (past_halfway + given["Twice Fray + 1"] - twice_age) / math("MINIMUM", twice_age, given["Twice Width"])
    profile = graph.node("ShaderNodeValToRGB", {0: across})
    stops = profile.node.color_ramp.elements
    for number, (position, brightness) in enumerate(PROFILE):
        stop = stops[number] if number < len(stops) else stops.new(position)
        stop.position, stop.alpha = position, brightness
    ring = _faded(graph, _faded(graph, profile["Alpha"], past_halfway), math("MULTIPLY_ADD", twice_age, 2.5, -4))
    total = ring + given["Total"] if alike else math("MULTIPLY_ADD", ring, graph.as_number(strength), given["Total"])
    graph.feed(output.inputs[0], total)
    graph.arrange()
    return graph.tree


def _block_group(reader: table_image.Reader, ring: NodeTree, together: int) -> Any:
    """The light of a block of hits and of those after it. Cycles sums `together` at a time, until they run out."""
    graph = Graph(new_tree(".Halo FX Block", "Shader"))
    given, output = graph.interface(_BLOCK_INPUTS | {"Later": "Shader"}, {"Light": "Shader"})
    three, fourth = reader.at(graph, given["Start"] + given["Row"] * (given["Number"] / WIDTH))
    hits, light = (*graph.split(three), fourth), given["Later"]
    for first in reversed(range(0, BLOCK, together)):
        total: Any = 0.0
        for hit in hits[first : first + together]:
            inputs = {name: given[name] for name in _RING_INPUTS} | {"Hit": hit, "Total": total}
            total = graph.node("ShaderNodeGroup", inputs, node_tree=ring)[0]
        own = graph.node("ShaderNodeEmission", {0: given["Light"], 1: total})[0]
        # Either is 1 or more where there is a hit, and otherwise 0 or less.
        is_there = hits[first] if first else given["Hits"] - given["Number"] * BLOCK
        both = graph.node("ShaderNodeAddShader", {0: own, 1: light})[0]
        light = graph.node("ShaderNodeMixShader", {0: is_there, 2: both})[0]
    graph.feed(output.inputs[0], light)
    graph.arrange()
    return graph.tree
