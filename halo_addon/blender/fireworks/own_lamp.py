"""The lamp of a baked firework. It follows two uniforms, which a bake keys, by drivers that need no Python."""

from typing import TYPE_CHECKING, Any

from bpy.types import Object

from ...looks.shading import Uniforms
from ..nodes.shading import PREFIX
from . import lamps

if TYPE_CHECKING:
    from ...kernels.pyro.smoke import Glow

PLACE, LIGHT = "lamp_place", "lamp_light"  # x, y, z and radius; red, green, blue and watts
KEPT = PREFIX + "has_lamp"  # on a firework that has one. Asking for its children would search the whole file


def uniforms(glow: "Glow | None", strength: float) -> Uniforms:
    if glow is None:
        return {PLACE: (0, 0, 0, 0), LIGHT: (0, 0, 0, 0)}
    power, color = lamps.power_and_color(glow.light)
    return {PLACE: (*glow.place, glow.radius), LIGHT: (*color, power * strength)}


def of(obj: Object) -> list[Object]:
    return [child for child in obj.children if lamps.OWN in child] if KEPT in obj else []


def add(obj: Object) -> None:
    lamp = lamps.new_lamp(f"{obj.name} Light")
    lamp[lamps.OWN], lamp.parent, obj[KEPT] = True, obj, True
    for axis in range(3):
        _drive(lamp.driver_add("location", axis), obj, PLACE, axis)
        _drive(lamp.data.driver_add("color", axis), obj, LIGHT, axis)
    _drive(lamp.data.driver_add("shadow_soft_size"), obj, PLACE, 3, " * scale")
    _drive(lamp.data.driver_add("energy"), obj, LIGHT, 3, " * scale * scale * (1 - hidden)")
    for collection in obj.users_collection:
        collection.objects.link(lamp)


def _drive(curve: Any, obj: Object, uniform: str, index: int, factors: str = "") -> None:
    curve.keyframe_points.clear()
    driver = curve.driver
    driver.type, driver.expression = "SCRIPTED", f"value{factors}"
    value = driver.variables.new()
    value.name, value.targets[0].id, value.targets[0].data_path = "value", obj, f'["{PREFIX}{uniform}"][{index}]'
    if "hidden" in factors:
        hidden = driver.variables.new()
        hidden.name, hidden.targets[0].id, hidden.targets[0].data_path = "hidden", obj, "hide_render"
    if "scale" in factors:
        scale = driver.variables.new()
        scale.name, scale.type = "scale", "TRANSFORMS"
        scale.targets[0].id, scale.targets[0].transform_type = obj, "SCALE_AVG"
