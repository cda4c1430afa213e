"""The object, in no scene, that holds the viewport's lighter sample of an effect."""

from typing import Any

import bpy
from bpy.types import Object

from ..nodes import display, modifiers
from .geometry import Geometry


def holder_of(obj: Object) -> Any | None:
    return modifiers.get(obj, display.MARK, display.SAMPLE)


def holder(obj: Object, geometry: Geometry) -> Any:
    data: Any = obj.data
    found = holder_of(obj)
    if found is None:
        name = f".{obj.name} Sample"
        display.set_input(obj, display.SAMPLE, bpy.data.objects.new(name, geometry.new_data(name)))
        return holder(obj, geometry)
    if found.data.materials[:] != data.materials[:]:
        found.data.materials.clear()
        for material in data.materials:
            found.data.materials.append(material)
    return found


def stop_sharing(obj: Object, taken: set[int]) -> None:
    found = holder_of(obj)
    if found and found.session_uid in taken:
        display.set_input(obj, display.SAMPLE, None)
    elif found:
        taken.add(found.session_uid)
