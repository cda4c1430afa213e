"""Turns the arithmetic of light.py into GLSL."""

from itertools import pairwise

from ...looks.glsl import Code, GlslWriter, Operand


class MeshGlsl(GlslWriter):
    """The shader that runs the code has the variables `normal`, `grazing`, `backfacing` and `pixel_size`."""

    def faded(self, value: Code | float, by: Code) -> Code:
        return value * self.call("1.0 - clamp({0}, 0.0, 1.0)", by)

    def curve(self, stops: tuple[tuple[float, float], ...], at: Code) -> Code:
        total: Operand = stops[0][1]
        for (start, before), (end, after) in pairwise(stops):
            share = self.call("clamp({0}, 0.0, 1.0)", (at - start) * (1 / (end - start)))
            total = share * (after - before) + total
        return self.call("{0}", total)

    def smoothstep(self, value: Code, start: Operand, end: float) -> Code:
        return self.call("smoothstep({0}, {1}, {2})", start, end, value)

    def noise_at(self, place: Code, scale: Code, detail: float, roughness: float) -> Code:
        return self.noise(*self.split(place * scale), detail, roughness)

    def pixel_size(self) -> Code:
        return Code(self, "pixel_size")

    def normal(self) -> Code:
        return Code(self, "normal", True)

    def grazing(self) -> Code:
        return Code(self, "grazing")

    def backfacing(self) -> Code:
        return Code(self, "backfacing")
