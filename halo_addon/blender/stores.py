"""How a Link setting is kept in Blender. The plain kind is one pointer; a list or a shape has a subclass."""

from collections.abc import Callable
from typing import Any

import bpy

from ..core.effect import load
from ..core.settings import Link

RegisterGroup = Callable[[str, dict[str, Any]], Any]  # a name and properties, to a registered PropertyGroup


class Store:
    def __init__(self, link: Link) -> None:
        self.link = link

    def declare(self, common: dict[str, Any], register_group: RegisterGroup) -> Any:
        """Its property. `common` has the name, the description, the override flags and the update callback."""
        return bpy.props.PointerProperty(type=getattr(bpy.types, self.link.data_type), **common)

    def resolve(self, value: object) -> Any:
        """A checked value, with Blender's data in place of names and paths."""
        from .authoring import links

        return links.resolve(self.link, value)

    def write(self, group: bpy.types.PropertyGroup, resolved: Any) -> None:
        setattr(group, self.link.name, resolved)

    def read(self, group: bpy.types.PropertyGroup) -> Any:
        """What `write` needs to put it back as it is."""
        return getattr(group, self.link.name)


def store_of(link: Link) -> Store:
    return load(link.store)(link)
