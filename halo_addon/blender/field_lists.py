"""The collection in which an effect lists its force fields."""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.types import Collection, Object, PropertyGroup

from ..core.errors import HaloError, unknown
from ..effects import features
from . import properties
from .context import is_paused
from .datablocks import discard_all
from .stores import Store

MARK = "halo_fx_fields"  # on a collection that we made, which is in no scene
KINDS = ("FORCE", "VORTEX", "WIND", "TURBULENCE")
_SHAPES = ("POINT", "LINE", "PLANE")


class FieldStore(Store):
    def resolve(self, value: object) -> Any:
        return resolve(value)

    def write(self, group: PropertyGroup, resolved: Any) -> None:
        super().write(group, resolved)
        if not is_paused():  # until then, an error may put the old list back
            _discard_unused()


def _discard_unused() -> None:
    discard_all([each for each in bpy.data.collections if MARK in each and not each.library])


def is_field(obj: Object) -> bool:
    return obj.field is not None and obj.field.type != "NONE"


def check(obj: Any) -> None:
    if not is_field(obj):
        raise HaloError(f"{obj.name!r} is not a force field.")
    if obj.field.type not in KINDS:
        kind = obj.field.bl_rna.properties["type"].enum_items[obj.field.type].name
        raise HaloError(f"{obj.name!r} is a {kind} field. Only Force, Vortex, Wind and Turbulence push particles.")
    if obj.field.shape not in _SHAPES:
        raise HaloError(f"The Shape of the field {obj.name!r} must be Point, Line or Plane.")


def members(listed: Collection | None) -> list[Object]:
    """Our collection keeps an object alive after the user has deleted it, and it is then in no other."""
    found = (obj for obj in (listed.all_objects if listed else ()) if obj and is_field(obj))
    return [obj for obj in found if any(MARK not in each for each in obj.users_collection)]


def resolve(value: Any) -> Collection | None:
    """A checked `fields` setting, as a collection."""
    if isinstance(value, str):
        is_one = value in bpy.data.objects or value in bpy.data.collections
        value = [name.strip() for name in ([value] if is_one else value.split(",")) if name.strip()]
    listed = list(dict.fromkeys(map(_named, value if isinstance(value, list) else [value] if value else [])))
    # The scene's own collection is a part of the scene, at which nothing else may point.
    listed = [one for each in listed for one in (members(each) if each.is_embedded_data else [each])]
    for each in listed:
        for obj in members(each) if isinstance(each, Collection) else [each]:
            check(obj)
            if not obj.users_collection:
                raise HaloError(f"The field {obj.name!r} is in no collection. Link it to the scene.")
    if len(listed) == 1 and isinstance(listed[0], Collection):
        return listed[0]
    return _new(listed) if listed else None


def _named(each: Any) -> Any:
    if not isinstance(each, str):
        return each
    if each not in bpy.data.objects and each not in bpy.data.collections:
        raise unknown("field", each, [obj.name for obj in bpy.data.objects if is_field(obj)])
    return bpy.data.objects.get(each) or bpy.data.collections[each]


def _new(listed: Iterable[Any]) -> Collection:
    collection = bpy.data.collections.new("Halo FX Fields")
    collection[MARK] = True
    for each in dict.fromkeys(listed):
        holder: Any = collection.children if isinstance(each, Collection) else collection.objects
        holder.link(each)
    return collection


def entries(effect: Object) -> list[Any]:
    """The objects and the collections that an effect lists."""
    listed = properties.settings_of(effect).fields
    if listed is None or MARK not in listed:
        return [listed] if listed else []
    return [*listed.children, *(obj for obj in members(listed) if obj.name in listed.objects)]


def relist(effect: Object, listed: Sequence[Any]) -> None:
    """Always in a new collection, as a duplicate of the effect may share the old one."""
    properties.settings_of(effect).fields = resolve(list(listed))
    _discard_unused()


def own_list(obj: Object) -> Collection | None:
    """The collection that we made for an effect, if it has one."""
    listed = properties.settings_of(obj).fields if properties.can(obj, features.PARTICLES) else None
    return listed if listed and MARK in listed else None
