"""What each effect looks like, written once against `Shading`. Never imports bpy.

A look is a module with two functions:

    uniforms(moment) -> {name: four numbers}    what the shader needs to know at this frame
    light(shading) -> colour                    the light that one particle gives

It may add `is_steady(moment)`: whether its uniforms stay the same for as long as the values do.
"""

from importlib import import_module
from types import ModuleType

from ..model.effect import Effect


def of(effect: Effect) -> ModuleType:
    return import_module(f".{effect.look}", __package__)
