"""Hands a shader its numbers for the frame, as custom properties of the object."""

from bpy.types import Object

from ..looks.shading import Uniforms
from .nodes.shading import PREFIX


class UniformWriter:
    def __init__(self, obj: Object) -> None:
        self._obj = obj
        self._written: Uniforms = {}

    def forget_deleted(self) -> None:
        self._written = {name: numbers for name, numbers in self._written.items() if PREFIX + name in self._obj}

    def write(self, uniforms: Uniforms) -> None:
        if uniforms == self._written:
            return
        for name, numbers in uniforms.items():
            if numbers != self._written.get(name):
                self._obj[PREFIX + name] = [float(number) for number in numbers]
        self._obj.update_tag(refresh={"OBJECT"})
        self._written = uniforms
