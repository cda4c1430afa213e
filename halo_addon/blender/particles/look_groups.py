"""The two node groups that draw a look. All effects of a kind share them, which keeps a show's file small.

A gradient belongs to one effect, so its ramp is in the material, between the two:

    places group ──► ramps, and a picture's cells ──► light group ──► output
"""

import zlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ...looks import view
from ...looks.particle import Look
from .. import compat, working_space
from ..nodes import modifiers
from ..nodes.graph import Wire
from ..nodes.shading import LIGHT, PREFIX
from . import blending
from .look_nodes import ParticleShading

VERSION = 4  # raise it with any change to the nodes, and saved materials are rebuilt
PLACES = PREFIX + "places"


class Groups(NamedTuple):
    places: bpy.types.NodeTree  # an output for each ramp or image: where to read it
    light: bpy.types.NodeTree  # an input of the same name: what was read
    covers: bool  # what is behind the particles, in place of adding to it


def edition(obj: bpy.types.Object) -> str:
    """Names the nodes that this release builds for this object in this Blender."""
    space = working_space.from_rec709()
    facts = VERSION, compat.shaders_see_properties_of(obj), space and [round(part, 3) for part in space[0][:]]
    return f"{zlib.crc32(repr(facts).encode()):x}"


def _unbleached(graph: ParticleShading, color: Wire, is_filmic: Wire) -> Wire:
    """Hues are measured in Rec.709, whatever space the scene works in."""
    space = working_space.from_rec709()
    if space is None:
        return view.unbleached(graph, color, is_filmic)

    def times(matrix: Matrix, color: Wire) -> Wire:
        return graph.math("MAXIMUM", graph.join(*(graph.vector("DOT_PRODUCT", color, row[:]) for row in matrix)), 0)

    return times(space, view.unbleached(graph, times(space.inverted(), color), is_filmic))


def shared(obj: bpy.types.Object, look: Look, kind: type[ParticleShading], covers: bool) -> Groups:
    def places(graph: ParticleShading) -> dict[str, Wire]:
        (look.paint if covers else look.light)(graph)
        return graph.places

    def light(graph: ParticleShading) -> dict[str, Wire]:
        _, _, is_filmic, bleaches = graph.uniform("view")
        color, strength = graph.math("MAXIMUM", look.light(graph), 0), look.coverage(graph) * graph.facing()
        plain, unbleached = (
            graph.node("ShaderNodeEmission", {0: each, 1: strength})[0]
            for each in (color, _unbleached(graph, color, is_filmic))
        )
        # Cycles skips the side of a Mix Shader that is not used.
        emission = graph.node("ShaderNodeMixShader", {0: bleaches, 1: plain, 2: unbleached})[0]
        return {"Shader": blending.added(graph, emission)}

    def paint(graph: ParticleShading) -> dict[str, Wire]:
        color = graph.math("MAXIMUM", look.paint(graph)[0], 0)
        return {"Shader": blending.covering(graph, color, look.opacity(graph) * graph.facing())}

    family = f"{type(look).__name__} {kind.__name__}{' covering' if covers else ''}".lower()
    return Groups(
        _shared(obj, f"{family} places", kind, places),
        _shared(obj, f"{family} light", kind, paint if covers else light),
        covers,
    )


def adding(obj: bpy.types.Object) -> bpy.types.NodeTree:
    """A light group that takes its emission from nodes in the material."""

    def build(graph: ParticleShading) -> dict[str, Wire]:
        return {"Shader": blending.added(graph, graph.given("Emission", "Shader"))}

    return _shared(obj, "added light", ParticleShading, build)


def _shared(
    obj: bpy.types.Object, name: str, kind: type[ParticleShading], build: Callable[[ParticleShading], dict[str, Wire]]
) -> bpy.types.NodeTree:
    def make() -> bpy.types.NodeTree:
        graph = kind(f".Halo FX {name.title()}", driven=not compat.shaders_see_properties_of(obj))
        return graph.finish(build(graph))

    return modifiers.shared_group(f"{PREFIX}{name.replace(' ', '_')}_{edition(obj)}", make)


def used_by(nodes: Iterable[Any]) -> set[bpy.types.NodeTree]:
    return {node.node_tree for node in nodes if node.name in (PLACES, LIGHT)} - {None}
