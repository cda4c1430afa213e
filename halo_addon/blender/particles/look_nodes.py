"""The `Shading` of looks/ as the nodes of a group: for points, and for quads."""

from typing import Any

import bpy

from ...core.color import RGB
from ...kernels.quads import CELL_UV, SPARK_UV
from .. import working_space
from ..nodes.graph import Wire, new_tree, upstream
from ..nodes.shading import PREFIX, NodeShading

CELLS = "cells"
DOT = 0.7  # EEVEE draws a point as a diamond. A dot of this share of its radius fits inside, and so is round.


class ParticleShading(NodeShading):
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

    def color(self, rgb: RGB) -> Wire:
        return self.join(*working_space.to_scene(rgb))

    def mean(self, color: Wire) -> Wire:
        return self.vector("DOT_PRODUCT", color, working_space.mean_weights())

    def noise(self, x: Wire, y: Wire, z: Wire, detail: float, roughness: float) -> Wire:
        inputs = {"Vector": self.join(x, y, z), "Scale": 1.0, "Detail": detail, "Roughness": roughness}
        return self.node("ShaderNodeTexNoise", inputs)[0]

    def off_centre(self) -> Wire:
        raise NotImplementedError

    def heading(self) -> tuple[Wire, Wire]:
        raise NotImplementedError("only quads have a heading")

    def depth(self) -> Wire:
        raise NotImplementedError("only points have a depth")

    def facing(self) -> Wire | float:
        """0 on a side of the geometry that must not add the particle's light a second time."""
        return 1.0

    def look_up(self, name: str, place: Wire) -> Wire:
        self.places[name] = place
        return self.given(name, "Color")

    def ramp(self, name: str, place: Wire) -> Wire:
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


class PointShading(ParticleShading):
    def _geometry(self) -> Any:
        return self._once("geometry", lambda: self.node("ShaderNodeNewGeometry"))

    def _scale(self) -> Wire:
        to_world = {"vector_type": "VECTOR", "convert_from": "OBJECT", "convert_to": "WORLD"}
        return self._once(
            "scale", lambda: self.vector("LENGTH", self.node("ShaderNodeVectorTransform", {0: 3**-0.5}, **to_world)[0])
        )

    def off_centre(self) -> Wire:
        # Point Info's radius is a hundred times too large in EEVEE before 4.5, and the attribute is 0 in Cycles 5.3.
        radius = self.attribute("radius") * self._scale()
        radius += self.math("LESS_THAN", radius, 1e-20) * self.point()["Radius"]
        outward = self._geometry()["Position"] - self.point()["Position"]
        return self.vector("LENGTH", self.vector("CROSS_PRODUCT", outward, self._geometry()["Incoming"])) / (
            radius * DOT
        )

    def depth(self) -> Wire:
        to_origin = self.node("ShaderNodeObjectInfo")["Location"] - self.point()["Position"]
        return self.vector("DOT_PRODUCT", to_origin, self._geometry()["Incoming"]) / self._scale()

    def facing(self) -> Wire:
        return 1 - self._geometry()["Backfacing"]


class QuadShading(ParticleShading):
    def tint(self) -> Wire:
        return self.look_up(CELLS, self.node("ShaderNodeUVMap", uv_map=CELL_UV)[0])

    def _uv(self) -> Wire:
        return self._once("uv", lambda: self.node("ShaderNodeUVMap", uv_map=SPARK_UV)[0])

    def off_centre(self) -> Wire:
        return self.vector("DISTANCE", self._uv(), (0.5, 0.5, 0)) * 2

    def heading(self) -> tuple[Wire, Wire]:
        return self.split(self.vector("NORMALIZE", self._uv() - (0.5, 0.5, 0)))[:2]
