"""Turns the arithmetic of light.py into shader nodes."""

from ...blender.nodes.graph import Wire
from ...blender.nodes.shading import NodeShading


class MeshNodes(NodeShading):
    def faded(self, value: Wire | float, by: Wire) -> Wire:
        return self.node("ShaderNodeMix", {0: by, 2: value, 3: 0.0})[0]

    def curve(self, stops: tuple[tuple[float, float], ...], at: Wire) -> Wire:
        ramp = self.node("ShaderNodeValToRGB", {0: at})
        elements = ramp.node.color_ramp.elements
        for number, (position, value) in enumerate(stops):
            stop = elements[number] if number < len(elements) else elements.new(position)
            stop.position, stop.alpha = position, value
        return ramp["Alpha"]

    def smoothstep(self, value: Wire, start: float, end: float) -> Wire:
        return self.node("ShaderNodeMapRange", {0: value, 1: start, 2: end}, interpolation_type="SMOOTHSTEP")[0]

    def noise_at(self, place: Wire, scale: Wire, detail: float, roughness: float) -> Wire:
        inputs = {"Vector": place, "Scale": scale, "Detail": detail, "Roughness": roughness}
        return self.node("ShaderNodeTexNoise", inputs)[0]

    def pixel_size(self) -> None:
        return None

    def normal(self) -> Wire:
        return self.node("ShaderNodeTexCoord")["Normal"]

    def grazing(self) -> Wire:
        return self.node("ShaderNodeLayerWeight", {0: 0.5})["Facing"]

    def backfacing(self) -> Wire:
        return self.node("ShaderNodeNewGeometry")["Backfacing"]
