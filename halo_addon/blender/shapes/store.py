"""A shape's setting as a property group, and a list of shapes as a collection of them."""

from typing import Any

import bpy
from bpy.types import Object, PropertyGroup

from ...core.errors import HaloError, unknown
from ...core.settings import Choice, Link, Setting, Use, defaults
from ...core.shape_settings import BUILT_IN, FONT, SOURCES, Shape, is_built_in
from ...effects import shapes as declared
from .. import paths, properties
from ..stores import RegisterGroup, Store, store_of

SOURCE = Choice(
    "source", "BUILT_IN", "Where the shape comes from",
    tuple((each.name.upper(), each.tip) for each in SOURCES), use=Use.FIXED,
)  # fmt: skip


def groups_of(obj: Object) -> list[Any]:
    """Of all of an effect's shapes, with its own first if it has one."""
    settings = properties.settings_of(obj)
    return [
        *([settings.shape] if properties.can(obj, declared.SHAPE) else ()),
        *(settings.morph_to if properties.can(obj, declared.MORPH) else ()),
    ]


def models_of(obj: Object) -> list[Object]:
    return list(dict.fromkeys(each.object for each in groups_of(obj) if each.source == "OBJECT" and each.object))


class ShapeStore(Store):
    link: Shape

    @property
    def _parts(self) -> tuple[Setting, ...]:
        return *SOURCES, FONT, *self.link.options

    def _group(self, register_group: RegisterGroup) -> Any:
        parts = (SOURCE, *self._parts)
        return register_group(self.link.name, {each.name: properties.make_property(each, self.link) for each in parts})

    def declare(self, common: dict[str, Any], register_group: RegisterGroup) -> Any:
        return bpy.props.PointerProperty(type=self._group(register_group), override=common["override"])

    def resolve(self, value: Any) -> Any:
        given = _named(value) if isinstance(value, str) else value
        links = {each.name: store_of(each) for each in self._parts if isinstance(each, Link)}
        return {name: links[name].resolve(part) if name in links else part for name, part in given.items()}

    def write(self, group: PropertyGroup, resolved: Any) -> None:
        self._write(getattr(group, self.link.name), resolved)

    def _write(self, shape: Any, given: dict[str, Any]) -> None:
        """The source comes last, so that whoever listens finds it whole."""
        source = next(each.name for each in SOURCES if each.name in given)
        for name, value in (defaults(self._parts) | given).items():
            if getattr(shape, name) != value:
                setattr(shape, name, value)
        shape.source = source.upper()

    def read(self, group: PropertyGroup) -> Any:
        return self._read(getattr(group, self.link.name))

    def _read(self, shape: Any) -> dict[str, Any]:
        """As it would be given to `api.add`."""
        source = shape.source.lower()
        font = [FONT.name] if source == "text" and shape.font else []
        return {name: getattr(shape, name) for name in (source, *font, *(each.name for each in self.link.options))}


class ShapeListStore(ShapeStore):
    def declare(self, common: dict[str, Any], register_group: RegisterGroup) -> Any:
        return bpy.props.CollectionProperty(type=self._group(register_group), override=properties.OVERRIDABLE_LIST)

    def resolve(self, value: Any) -> Any:
        return [ShapeStore.resolve(self, each) for each in value]

    def write(self, group: PropertyGroup, resolved: Any) -> None:
        shapes = getattr(group, self.link.name)
        while len(shapes) > len(resolved):
            shapes.remove(len(shapes) - 1)
        for number, given in enumerate(resolved):
            self._write(shapes[number] if number < len(shapes) else shapes.add(), given)
        properties.tell_of_edit(group, self.link.name)  # Blender tells nobody when a list's length changes

    def read(self, group: PropertyGroup) -> Any:
        return [self._read(shape) for shape in getattr(group, self.link.name)]


def _named(name: str) -> dict[str, Any]:
    if name in bpy.data.objects:
        return {"object": name}
    if is_built_in(name):
        return {"built_in": name.upper()}
    if (path := paths.absolute(name)).suffix or path.exists():
        return {"picture": name}
    error = unknown("shape", name, [*(each.lower() for each, _ in BUILT_IN), *bpy.data.objects.keys()])
    raise HaloError(f'{error} For words, give {{"text": "..."}}.')
