"""Blender properties, made from the declarations: Object.halo_fx.<kind>.<setting>."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import bpy
from bpy import props

from ..core import settings as declared
from ..core.effect import Effect, Feature, Values
from ..effects import features
from ..effects.catalogue import EFFECTS
from .stores import store_of

FORMAT = 1  # of what an effect stores in a .blend
OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
OVERRIDABLE_LIST: Any = OVERRIDABLE | {"USE_INSERTION", "NO_PROPERTY_NAME"}

_UNITS: dict[str, dict[str, str]] = {
    "": {},
    "length": {"subtype": "DISTANCE"},
    "seconds": {"subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE"},
    "speed": {"unit": "VELOCITY"},
    "acceleration": {"unit": "ACCELERATION"},
    "factor": {"subtype": "FACTOR"},
    "percent": {"subtype": "PERCENTAGE"},
}

# Called with the object and the setting's name whenever a person or a script sets one. Keys never call it.
edit_listeners: list[Callable[[Any, str], None]] = []
_classes: dict[str, Any] = {}


def tell_of_edit(group: bpy.types.PropertyGroup, name: str) -> None:
    for listener in edit_listeners:
        listener(group.id_data, name)


def make_property(setting: declared.Setting, part_of: declared.Setting | None = None, notify: bool = True) -> Any:
    def update(group: bpy.types.PropertyGroup, _context: object) -> None:
        tell_of_edit(group, (part_of or setting).name)

    common: dict[str, Any] = {"name": setting.label, "description": setting.tip}
    if notify:
        common |= {"update": update, "override": OVERRIDABLE}
    if isinstance(setting, declared.Link):
        return store_of(setting).declare(common, _register_group)
    # A new effect stores every value, so a property's default is only ever read from an older file.
    default = setting.default if setting.in_older_files is None else setting.in_older_files
    common |= {"default": setting.check(default), "options": {"ANIMATABLE"} if setting.use.keyable else set()}
    if isinstance(setting, declared.Number):
        soft_min, soft_max = setting.soft or (setting.low, setting.high)
        common |= {"min": setting.low, "max": setting.high, "soft_min": soft_min, "soft_max": soft_max}
        if isinstance(setting, declared.Integer):
            return props.IntProperty(**common)
        return props.FloatProperty(precision=3 if setting.unit == "length" else 2, **_UNITS[setting.unit], **common)
    if isinstance(setting, declared.Choice):
        items = [
            (name, name.replace("_", " ").title(), tip, number) for number, (name, tip) in enumerate(setting.items)
        ]
        return props.EnumProperty(items=items, **common)
    if isinstance(setting, declared.Vector):
        unit = {"subtype": "XYZ"} | {"unit": _UNITS[setting.unit].get("unit", "LENGTH" if setting.unit else "NONE")}
        return props.FloatVectorProperty(size=3, min=-declared.FAR, max=declared.FAR, **unit, **common)
    if isinstance(setting, declared.Color):
        return props.FloatVectorProperty(subtype="COLOR", size=3, min=0, max=1000, soft_max=1, **common)
    return (props.BoolProperty if isinstance(setting, declared.Switch) else props.StringProperty)(**common)


def _register_group(name: str, members: dict[str, Any]) -> Any:
    """Once for each name."""
    if name not in _classes:
        _classes[name] = type(f"HALO_FX_PG_{name}", (bpy.types.PropertyGroup,), {"__annotations__": members})
        bpy.utils.register_class(_classes[name])
    return _classes[name]


def _on_hit_edit(hit: bpy.types.PropertyGroup, _context: object) -> None:
    tell_of_edit(hit, "hits")


def _hit_group() -> Any:
    place = props.FloatVectorProperty(
        name="Place",
        description="Where it lands, on the mesh as it is before it deforms",
        subtype="TRANSLATION",
        options=set(),
        override=OVERRIDABLE,
        update=_on_hit_edit,
    )
    return _register_group(
        "hit", {"place": place, **{setting.name: make_property(setting) for setting in features.HIT}}
    )


def _settings_group(effect: Effect, hit: type) -> Any:
    members = {setting.name: make_property(setting) for setting in (*effect.plain, *effect.links)}
    if effect.can(features.HITS):
        members["hits"] = props.CollectionProperty(name="Hits", type=hit, override=OVERRIDABLE_LIST)
        members["active_hit"] = props.IntProperty(name="Active Hit", options=set(), override=OVERRIDABLE)
    return _register_group(effect.kind, members)


def register() -> None:
    hit = _hit_group()
    groups = {kind: _settings_group(effect, hit) for kind, effect in EFFECTS.items()}
    members = {
        "kind": props.StringProperty(name="Effect", options={"HIDDEN"}),
        "format": props.IntProperty(name="Format Version", options={"HIDDEN"}),
        **{kind: props.PointerProperty(type=group, override=OVERRIDABLE) for kind, group in groups.items()},
    }
    root = _register_group("effect", members)
    bpy.types.Object.halo_fx = props.PointerProperty(type=root, override=OVERRIDABLE)  # pyright: ignore


def unregister() -> None:
    del bpy.types.Object.halo_fx  # pyright: ignore
    while _classes:
        bpy.utils.unregister_class(_classes.popitem()[1])


def _root(obj: Any) -> Any:
    """Our property group on an object, which Blender's own types know nothing of."""
    return obj.halo_fx


def set_kind(obj: bpy.types.Object, kind: str) -> None:
    _root(obj).kind, _root(obj).format = kind, FORMAT


def format_of(obj: bpy.types.Object) -> int:
    return _root(obj).format


def kind_of(obj: bpy.types.Object) -> str:
    """The kind of effect on an object, or "". Asks first, because reading a group would store one."""
    return _root(obj).kind if obj.is_property_set("halo_fx") else ""


def effect_of(obj: object) -> Effect | None:
    return EFFECTS.get(kind_of(obj)) if isinstance(obj, bpy.types.Object) else None


def can(obj: bpy.types.Object, feature: Feature) -> bool:
    """Whether the object holds an effect that has the feature."""
    return (effect := effect_of(obj)) is not None and effect.can(feature)


def settings_of(obj: bpy.types.Object) -> Any:
    return getattr(_root(obj), _root(obj).kind)


def is_changed(obj: bpy.types.Object, name: str) -> bool:
    """Whether a setting differs from what a file saved before it existed would have."""
    group = settings_of(obj)
    definition, value = group.bl_rna.properties[name], getattr(group, name)
    if getattr(definition, "is_array", False):
        return value[:] != definition.default_array[:]
    return value != definition.default


def data_path(effect: Effect, name: str) -> str:
    return f"halo_fx.{effect.kind}.{name}"


def reader(effect: Effect) -> Callable[[Any], Values]:
    """A function from an object to its plain values."""
    group, make = attrgetter(f"halo_fx.{effect.kind}"), effect.values_type._make
    fields = attrgetter(*(setting.name for setting in effect.plain))
    triples = [setting.name for setting in effect.plain if isinstance(setting, declared.Triple)]

    def read(obj: bpy.types.Object) -> Values:
        values = make(fields(group(obj)))
        return values._replace(**{name: getattr(values, name)[:] for name in triples}) if triples else values

    return read
