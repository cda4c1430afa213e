"""The two node groups that draw a look. All effects of a kind share them, which keeps a show's file small.

A gradient belongs to one effect, so its ramp is in the material, between the two:

    places group ──► ramps, and a picture's cells ──► light group ──► output
"""

import zlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import bpy

from ... import looks
from ...looks import view
from ...model.effect import Effect
from .. import compat, working_space
from . import added_light, modifiers
from .graph import Wire, new_tree, upstream
from .shading import LIGHT, PREFIX, NodeShading

VERSION = 2  # raise it with any change to the nodes, and saved materials are rebuilt
PLACES = PREFIX + "places"
CELLS = "cells"


class Groups(NamedTuple):
    places: bpy.types.NodeTree  # an output for each ramp or image: where to read it
    light: bpy.types.NodeTree  # an input of the same name: what was read


class GroupShading(NodeShading):
    """Takes as the group's inputs whatever only a material can hold."""

    def __init__(self, name: str, driven: bool) -> None:
        """If `driven`, each number of a uniform is an input too, named by the path that is to drive it."""
        super().__init__(new_tree(name, "Shader"))
        self._driven, self._inputs = driven, self.node("NodeGroupInput")
        self.places: dict[str, Wire] = {}

    def given(self, name: str, kind: str = "Float") -> Wire:
        self._once(f"input {name}", lambda: self._add_socket(name, "INPUT", kind))
        return self._inputs[name]

    def _add_socket(self, name: str, side: str, kind: str) -> None:
        self.tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")

    def uniform(self, name: str) -> tuple[Wire, Wire, Wire, Wire]:
        if not self._driven:
            return super().uniform(name)
        x, y, z, w = (self.given(f'["{PREFIX}{name}"][{index}]') for index in range(4))
        return x, y, z, w

    def scene_number(self, path: str) -> Wire:
        """A property of whichever scene is being rendered."""
        if self._driven:
            return self.given(f"scene.{path}")
        return self.node("ShaderNodeAttribute", attribute_type="VIEW_LAYER", attribute_name=path)[2]

    def look_up(self, name: str, place: Wire) -> Wire:
        self.places[name] = place
        return self.given(name, "Color")

    def ramp(self, name: str, place: Any) -> Wire:
        return self.look_up(name, place)

    def finish(self, results: dict[str, Wire]) -> bpy.types.NodeTree:
        """Give the group these outputs, and drop all that they do not need."""
        for name, wire in results.items():
            self._add_socket(name, "OUTPUT", "Float" if wire.socket.type == "VALUE" else wire.socket.type.title())
        needed = upstream(self.tree, [self.node("NodeGroupOutput", results).node]) | {self._inputs.node}
        for node in set(self.tree.nodes) - needed:
            self.tree.nodes.remove(node)
        for name in [socket.name for socket in self._inputs.node.outputs[:-1] if not socket.is_linked]:
            items = self.tree.interface.items_tree
            self.tree.interface.remove(next(item for item in items if (item.name, item.in_out) == (name, "INPUT")))
        self.arrange()
        return self.tree


def edition(obj: bpy.types.Object) -> str:
    """Names the nodes that this release builds for this object in this Blender."""
    space = working_space.from_rec709()
    facts = VERSION, compat.shaders_see_properties_of(obj), space and [round(part, 3) for part in space[0][:]]
    return f"{zlib.crc32(repr(facts).encode()):x}"


def _unbleached(graph: GroupShading, color: Wire, is_filmic: Wire) -> Wire:
    """Hues are measured in Rec.709, whatever space the scene works in."""
    space = working_space.from_rec709()
    if space is None:
        return view.unbleached(graph, color, is_filmic)

    def times(matrix: Any, color: Wire) -> Wire:
        return graph.math("MAXIMUM", graph.join(*(graph.vector("DOT_PRODUCT", color, row[:]) for row in matrix)), 0)

    return times(space, view.unbleached(graph, times(space.inverted(), color), is_filmic))


def shared(obj: bpy.types.Object, effect: Effect, kind: type[GroupShading], coverage: Callable[[Any], Wire]) -> Groups:
    look = looks.of(effect)

    def places(graph: GroupShading) -> dict[str, Wire]:
        look.light(graph)
        return graph.places

    def light(graph: GroupShading) -> dict[str, Wire]:
        _, _, is_filmic, bleaches = graph.uniform("view")
        color, strength = graph.math("MAXIMUM", look.light(graph), 0), coverage(graph)
        plain, unbleached = (
            graph.node("ShaderNodeEmission", {0: each, 1: strength})[0]
            for each in (color, _unbleached(graph, color, is_filmic))
        )
        # Cycles skips the side of a Mix Shader that is not used.
        emission = graph.node("ShaderNodeMixShader", {0: bleaches, 1: plain, 2: unbleached})[0]
        return {"Shader": added_light.shader(graph, emission)}

    family = f"{effect.look} {effect.body}"
    return Groups(_shared(obj, f"{family} places", kind, places), _shared(obj, f"{family} light", kind, light))


def adding(obj: bpy.types.Object) -> bpy.types.NodeTree:
    """A light group that takes its emission from nodes in the material."""

    def build(graph: GroupShading) -> dict[str, Wire]:
        return {"Shader": added_light.shader(graph, graph.given("Emission", "Shader"))}

    return _shared(obj, "added light", GroupShading, build)


def _shared(
    obj: bpy.types.Object, name: str, kind: type[GroupShading], build: Callable[[GroupShading], dict[str, Wire]]
) -> bpy.types.NodeTree:
    def make() -> bpy.types.NodeTree:
        graph = kind(f".Halo FX {name.title()}", driven=not compat.shaders_see_properties_of(obj))
        return graph.finish(build(graph))

    return modifiers.shared_group(f"{PREFIX}{name.replace(' ', '_')}_{edition(obj)}", make)


def used_by(nodes: Iterable[Any]) -> set[bpy.types.NodeTree]:
    return {node.node_tree for node in nodes if node.name in (PLACES, LIGHT)} - {None}
