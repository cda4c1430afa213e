"""A show's handle: the empty that is the parent of its shells, and holds the settings that they share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy import props
from bpy.types import Object

from ...core.errors import HaloError, brief
from ...core.settings import check_all
from ...effects import features, shows
from ...effects.directing.cues import Sky
from ...effects.pyro import description
from .. import properties, runtime
from ..context import paused

GROUP = "halo_fx_show"


def _size(group: Any) -> float:
    return group.width * abs(group.id_data.scale.x)


def _set_size(group: Any, size: float) -> None:
    group.id_data.scale = (size / group.width,) * 3


class HALO_FX_PG_show(bpy.types.PropertyGroup):
    __annotations__ = {
        # The sky that it was laid out for, before the handle's scale.
        **{side: props.FloatProperty(options={"HIDDEN"}) for side in Sky._fields},
        "size": props.FloatProperty(
            name=shows.SIZE.label, description=shows.SIZE.tip, min=shows.SIZE.low, max=shows.SIZE.high,
            subtype="DISTANCE", options=set(), get=_size, set=_set_size,
        ),
        **{setting.name: properties.make_property(setting) for setting in shows.SHARED},
    }  # fmt: skip


def register() -> None:
    bpy.utils.register_class(HALO_FX_PG_show)
    setattr(bpy.types.Object, GROUP, props.PointerProperty(type=HALO_FX_PG_show, override=properties.OVERRIDABLE))
    properties.edit_listeners.append(_on_setting_changed)


def unregister() -> None:
    properties.edit_listeners.remove(_on_setting_changed)
    delattr(bpy.types.Object, GROUP)
    bpy.utils.unregister_class(HALO_FX_PG_show)


def new(sky: Sky, plan: Mapping[str, Any]) -> Object:
    handle = bpy.data.objects.new("Firework Show", None)
    handle.empty_display_type, handle.empty_display_size = "SINGLE_ARROW", sky.height
    group = settings_of(handle)
    group.width, group.height = sky
    for setting in shows.SHARED:
        setattr(group, setting.name, plan[setting.name])
    return handle


def is_handle(obj: object) -> bool:
    """Asks first, because reading the group would store one."""
    return isinstance(obj, Object) and obj.type == "EMPTY" and obj.is_property_set(GROUP)


def find(obj: object) -> Object | None:
    """The handle of a show, from itself or from one of its shells."""
    if isinstance(obj, Object) and properties.can(obj, features.SHELL):
        obj = obj.parent
    return obj if isinstance(obj, Object) and is_handle(obj) else None


def of(obj: object) -> Object:
    if handle := find(obj):
        return handle
    raise HaloError(f"{brief(getattr(obj, 'name', obj))} is neither a show's handle nor one of its shells.")


def settings_of(handle: Object) -> Any:
    return getattr(handle, GROUP)


def sky_of(handle: Object) -> Sky:
    return Sky(settings_of(handle).width, settings_of(handle).height)


def shells_of(handle: Object) -> list[Object]:
    """In the order of their cues."""
    shells = (obj for obj in handle.children if obj.users and properties.can(obj, features.SHELL))
    return sorted(shells, key=lambda shell: (frame_of(shell), shell.session_uid))


def as_shells(objects: Iterable[Object]) -> list[Object]:
    """A handle stands for its shells, and any other object for itself."""
    return [each for obj in objects for each in (shells_of(obj) if is_handle(obj) else [obj])]


def frame_of(shell: Object) -> float:
    return properties.settings_of(shell).burst_frame


def write(shell: Object, settings: Mapping[str, Any]) -> None:
    """Set those that the shell has. An idle shell then lays out no points to check them, which a show would feel."""
    group = properties.settings_of(shell)
    changed = {name: value for name, value in settings.items() if getattr(group, name, value) != value}
    if changed and shell.is_editable:
        with paused():
            for name, value in changed.items():
                setattr(group, name, value)
        runtime.live_of(shell).redraw()


def change(handle: Object, given: Mapping[str, Any]) -> None:
    checked = check_all(shows.HANDLE, given)
    description.palette(checked.get("palette", ""))
    for name, value in checked.items():
        setattr(settings_of(handle), name, value)


def hand_on(handle: Object, shells: Sequence[Object], names: Iterable[str] = ()) -> None:
    """Give the shells the handle's settings, or those that are named."""
    names = names or [setting.name for setting in shows.SHARED]
    values = {name: getattr(settings_of(handle), name) for name in names}
    palettes = _palettes(values["palette"], shells) if "palette" in values else None
    for shell in shells:
        write(shell, values | {"palette": palettes[shell]} if palettes else values)


def _palettes(palette: str, shells: Sequence[Object]) -> dict[Object, str]:
    """Shells that were alike start at the same colour, and others at the next. Too few kinds take turns by volley."""
    description.palette(palette)
    colors = [color.strip() for color in palette.split(",") if color.strip()]
    kinds = {shell: getattr(properties.settings_of(shell), "description", "") for shell in shells}
    if len(set(kinds.values())) < len(colors):
        kinds = {shell: (kind, frame_of(shell)) for shell, kind in kinds.items()}
    turns = defaultdict[object, int](lambda: len(turns) % max(len(colors), 1))
    return {shell: ", ".join([*colors[turns[kind] :], *colors[: turns[kind]]]) for shell, kind in kinds.items()}


def _on_setting_changed(obj: Object, name: str) -> None:
    if is_handle(obj):
        with suppress(HaloError):  # the panel says what is wrong with the palette
            hand_on(obj, shells_of(obj), [name])
