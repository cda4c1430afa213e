"""Reads a property's value at any frame from its keys, NLA strips and driver, without moving the scene."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from ...kernels.history import Track
from ...model.effect import Effect
from ...model.errors import HaloError
from ...model.settings import Color, Use
from .. import compat, properties
from . import drivers, nla
from .curves import Unfollowable

MAX_DRIVER_DEPTH = 8


def track(owner: Any, path: str, index: int = 0, depth: int = 0) -> Track | None:
    """A property of a data-block over time, or None if it holds still."""
    animation = getattr(owner, "animation_data", None)
    if animation is None:
        return None
    driver = animation.drivers.find(path, index=index) if animation.drivers else None
    if driver and not driver.mute:
        if depth > MAX_DRIVER_DEPTH:
            raise Unfollowable("its drivers run in a circle")
        raw = drivers.track(driver, lambda *target: track(*target, depth=depth + 1))
    else:
        raw = nla.track(animation, path, index, lambda: _default(_definition(owner, path), index))
    return raw and _as_stored(raw, _definition(owner, path))


def is_animated(owner: Any, path: str) -> bool:
    animation = owner.animation_data
    if animation is None:
        return False
    found = (*animation.drivers, *nla.active_curves(animation), *in_strips(animation, path))
    return any(curve.data_path == path and not curve.mute for curve in found)


def in_strips(animation: Any, path: str) -> list[Any]:
    """A property's F-curves in the actions of the NLA."""
    found, strips = [], [strip for layer in animation.nla_tracks for strip in layer.strips]
    for strip in strips:
        strips.extend(strip.strips)
        found += [curve for curve in compat.curves(strip.action, strip) or () if curve.data_path == path]
    return found


def _definition(owner: Any, path: str) -> Any:
    if path.endswith("]"):  # a custom property
        return None
    parent, _, name = path.rpartition(".")
    return (owner.path_resolve(parent) if parent else owner).bl_rna.properties[name]


def _default(definition: Any, index: int) -> float:
    if definition is None:
        return 0.0
    return float(definition.default_array[index] if definition.is_array else definition.default)


def _as_stored(raw: Track, definition: Any) -> Track:
    """Blender clamps an animated value to the property's range and type."""
    if definition is None:
        return raw
    at = raw.at
    if definition.type == "BOOLEAN":
        return Track(lambda frame: at(frame) > 0.9999999, raw.first, raw.last, raw.stamp)
    low, high = definition.hard_min, definition.hard_max
    return Track(lambda frame: min(max(at(frame), low), high), raw.first, raw.last, raw.stamp)


class TrackReader:
    """Finds the tracks of the settings whose past an effect needs."""

    def __init__(self, effect: Effect) -> None:
        self._names = {properties.data_path(effect, name): name for name in effect.named(Use.TRACED, Use.SUMMED)}
        self.required = frozenset(effect.named(Use.SUMMED))

    def read(self, obj: Any) -> dict[str, Track]:
        tracks = {}
        for path in self._animated_paths(obj.animation_data):
            name = self._names[path]
            try:
                if found := track(obj, path):
                    tracks[name] = found
            except Unfollowable as reason:
                if name in self.required:
                    raise unfollowable(name, str(reason)) from None
        return tracks

    def _animated_paths(self, animation: Any) -> Iterable[str]:
        if animation is None:
            return ()
        if animation.nla_tracks:
            return self._names
        found = {curve.data_path for curve in (*nla.active_curves(animation), *animation.drivers)}
        return sorted(found & self._names.keys())


def stamps(obj: Any, effect: Effect) -> dict[str, Any]:
    """For each animated setting, something that changes when its animation does."""
    found = {}
    for name in effect.named(Use.NOW, Use.TRACED, Use.SUMMED) if obj.animation_data else ():
        if is_animated(obj, path := properties.data_path(effect, name)):
            try:
                found[name] = [each and each.stamp for each in (track(obj, path, index) for index in range(3))]
            except Unfollowable as reason:
                found[name] = str(reason)
    return found


def reader_of_keyed(obj: Any, effect: Effect) -> Callable[[Any], Any]:
    """A function that reads just the settings that have keys, which is all that can change from frame to frame."""
    animation, prefix = obj.animation_data, properties.data_path(effect, "")
    if animation is None or animation.nla_tracks:
        return lambda _: object()
    paths = {curve.data_path for curve in nla.active_curves(animation) if curve.data_path.startswith(prefix)}
    if not paths <= {prefix + setting.name for setting in effect.plain if not isinstance(setting, Color)}:
        return lambda _: object()
    return attrgetter(*paths) if paths else lambda _: None


def unfollowable(name: str, reason: str) -> HaloError:
    return HaloError(f"'{name}' must be known at every frame, but {reason}. Use Bake to Keys in the Halo FX panel.")
