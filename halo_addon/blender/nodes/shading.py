"""Turns a look into a material, and keeps the material's gradients and the object's uniforms."""

from collections.abc import Callable
from typing import Any

import bpy

from ...looks import view
from ...model.color import RGB
from ...model.effect import Effect
from .. import compat
from .graph import Graph, Wire, follow

PREFIX = "halo_fx_"  # of uniforms, which are custom properties of the object, and of nodes that we look for
MARK = "halo_fx"  # a custom property that names a material's effect

Stops = tuple[tuple[float, RGB], ...]


class NodeShading(Graph):
    """The `Shading` of looks/, as shader nodes."""

    def __init__(self, tree: Any, driven_by: Any = None) -> None:
        """With `driven_by`, uniforms reach the tree through drivers from that object, and not as its attributes."""
        super().__init__(tree)
        self._driven_by = driven_by
        self._made: dict[str, Any] = {}

    def _once(self, key: str, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def point(self) -> Any:
        return self._once("point", lambda: self.node("ShaderNodePointInfo"))

    def position(self) -> tuple[Wire, Wire, Wire]:
        local = self.node(
            "ShaderNodeVectorTransform", {0: self.point()["Position"]},
            vector_type="POINT", convert_from="WORLD", convert_to="OBJECT",
        )  # fmt: skip
        return self.split(local[0])

    def attribute(self, name: str) -> Wire:
        node = self._once(f"attribute {name}", lambda: self.node("ShaderNodeAttribute", attribute_name=name))
        return node[2]

    def tint(self) -> Wire:
        return self.node("ShaderNodeAttribute", attribute_name="tint")["Vector"]

    def color(self, rgb: RGB) -> Wire:
        return self.join(*rgb)

    def mean(self, color: Wire) -> Wire:
        return self.vector("DOT_PRODUCT", color, 1 / 3)

    def uniform_vector(self, name: str) -> tuple[Wire, Wire]:
        """A uniform's first three numbers as a vector, and its fourth."""
        if self._driven_by:
            return self._once(f"vector {name}", lambda: self._driven_uniform(PREFIX + name))
        node = self._once(
            f"vector {name}",
            lambda: self.node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=PREFIX + name),
        )
        return node["Vector"], node["Alpha"]

    def _driven_uniform(self, key: str) -> tuple[Wire, Wire]:
        self._driven_by[key] = [0.0] * 4
        numbers = [self.node("ShaderNodeValue")[0] for _ in range(4)]
        for index, number in enumerate(numbers):
            follow(number.socket, self._driven_by, f'["{key}"][{index}]')
        return self.join(*numbers[:3]), numbers[3]

    def uniform(self, name: str) -> tuple[Wire, Wire, Wire, Wire]:
        vector, fourth = self.uniform_vector(name)
        return (*self._once(f"uniform {name}", lambda: self.split(vector)), fourth)

    def ramp(self, name: str, place: Any) -> Wire:
        return self.node("ShaderNodeValToRGB", {0: place}, name=PREFIX + name, label=name.title())[0]

    def for_the_view(self, light: Wire) -> Wire:
        return view.unbleached(self, light, self.uniform("view")[3])

    def dot(self, off_centre: Wire) -> Wire:
        """A round dot's brightness, from 1 in the middle to 0 where `off_centre` reaches 1."""
        _, softness, _, _ = self.uniform("glow")
        inside = self.math("SUBTRACT", 1, off_centre * off_centre, clamp=True)
        return self.math("POWER", inside, softness * 3.8 + 0.2)


def new_material(obj: Any, effect: Effect, kind: type[NodeShading], light: Callable[[NodeShading], Wire]) -> Any:
    """A material that adds `light` to whatever lies behind it, and so needs no sorting."""
    material: Any = bpy.data.materials.new(effect.label)
    material[MARK] = effect.kind
    material.surface_render_method = "BLENDED"
    material.use_transparency_overlap = True
    graph = kind(compat.use_nodes(material), None if compat.shaders_see_properties_of(obj) else obj)
    graph.tree.nodes.clear()
    glow = graph.node("ShaderNodeEmission", {0: light(graph), 1: 1.0})
    added = graph.node("ShaderNodeAddShader", {0: graph.node("ShaderNodeBsdfTransparent")[0], 1: glow[0]})
    graph.node("ShaderNodeOutputMaterial", {0: added[0]})
    graph.arrange()
    return material


def copy_material(material: Any, obj: Any) -> Any:
    """A copy that takes its uniforms from `obj`."""
    copy = material.copy()
    for curve in copy.node_tree.animation_data.drivers if copy.node_tree.animation_data else ():
        for target in (target for variable in curve.driver.variables for target in variable.targets):
            if target.data_path.startswith(f'["{PREFIX}'):
                target.id = obj
    return copy


def material_of(obj: Any) -> Any | None:
    """The effect's own material, if the object still has it."""
    return next((material for material in obj.data.materials if material and MARK in material), None)


def ramp_node(obj: Any, name: str) -> Any | None:
    material = material_of(obj)
    return material.node_tree.nodes.get(PREFIX + name) if material else None


def read_stops(ramp: Any) -> Stops:
    return tuple((stop.position, tuple(stop.color[:3])) for stop in ramp.elements)


def write_stops(ramp: Any, stops: Stops) -> None:
    while len(ramp.elements) > 1:
        ramp.elements.remove(ramp.elements[-1])
    for index, (position, color) in enumerate(stops):
        stop = ramp.elements.new(position) if index else ramp.elements[0]
        stop.position, stop.color = position, (*color, 1.0)


def set_light_scene(obj: Any, lights: bool) -> None:
    """Light that is not sampled as a lamp would only reach other surfaces as noise."""
    obj.visible_diffuse = obj.visible_volume_scatter = lights
    if material := material_of(obj):
        sample_as_lamp(material, lights)


def sample_as_lamp(material: Any, on: bool) -> None:
    if cycles := getattr(material, "cycles", None):  # absent while the Cycles add-on is off
        cycles.emission_sampling = "FRONT_BACK" if on else "NONE"
