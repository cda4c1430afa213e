"""Reads a property's value at any frame from its keys, NLA strips and driver, without moving the scene."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from bpy.types import ID, AnimData, Object

from ...core.effect import Effect
from ...core.errors import HaloError
from ...core.settings import Triple, Use
from ...timeline.history import Track
from .. import properties
from . import drivers, nla, stillness, variables
from .channels import Channel
from .readings import Follow, Reading, Unfollowable

MAX_DRIVER_DEPTH = 8


def track(owner: ID, path: str, index: int = 0, depth: int = 0) -> Track | None:
    """A property of a data-block over time, or None if it holds still. Raises Unfollowable if neither is sure."""
    found = _reading(owner, path, index, depth, owner)
    return found if isinstance(found, Track) else None


def reading(owner: ID, path: str) -> Reading:
    """A number of a data-block, whether or not it moves."""
    found = _reading(owner, path, 0, 0, owner)
    return float(owner.path_resolve(path)) if found is None else found  # pyright: ignore


def follower(driven: ID) -> Follow:
    return partial(_reading, depth=0, driven=driven)


def _reading(owner: ID, path: str, index: int, depth: int, driven: ID) -> Reading | None:
    animation = getattr(owner, "animation_data", None)
    if animation is None:
        return None
    try:
        channel = Channel(owner, path, index)
    except (ValueError, KeyError):  # keys left over from a property that is gone
        return None
    driver = animation.drivers.find(path, index=index) if animation.drivers else None
    if driver and not driver.mute:
        if depth > MAX_DRIVER_DEPTH:
            raise Unfollowable("its drivers run in a circle")
        follow = partial(_reading, depth=depth + 1, driven=driven)
        raw = drivers.reading(driver, partial(variables.reading, follow=follow, driven=driven))
    else:
        raw = nla.reading(animation, channel)
    return None if raw is None else channel.as_stored(raw)


def is_animated(owner: ID, path: str) -> bool:
    return any(curve.data_path == path and not curve.mute for curve in stillness.curves_of(owner))


class TrackReader:
    """Finds the tracks of the settings whose past an effect needs."""

    def __init__(self, effect: Effect) -> None:
        self._names = {properties.data_path(effect, name): name for name in effect.named(Use.TRACED, Use.SUMMED)}
        self._summed = frozenset(effect.named(Use.SUMMED))

    def read(self, obj: Object, looks_back: bool) -> dict[str, Track]:
        """Unless the effect `looks_back`, only the settings that it sums need a past."""
        tracks = {}
        for path in self._animated_paths(obj.animation_data):
            name = self._names[path]
            try:
                if found := track(obj, path):
                    tracks[name] = found
            except Unfollowable as reason:
                if name in self._summed or looks_back:
                    raise unfollowable(name, str(reason)) from None
        return tracks

    def _animated_paths(self, animation: AnimData | None) -> Iterable[str]:
        if animation is None:
            return ()
        return sorted({curve.data_path for curve in nla.all_curves(animation)} & self._names.keys())


def stamps(obj: Object, effect: Effect) -> dict[str, Any]:
    """For each animated setting, something that changes when its animation does."""
    found = {}
    for name in effect.named(Use.NOW, Use.TRACED, Use.SUMMED) if obj.animation_data else ():
        if is_animated(obj, path := properties.data_path(effect, name)):
            try:
                found[name] = [each and each.stamp for each in (track(obj, path, index) for index in range(3))]
            except Unfollowable as reason:
                found[name] = str(reason)
    return found


def reader_of_keyed(obj: Object, effect: Effect) -> Callable[[Any], Any]:
    """A function that reads just the settings that have keys, which is all that can change from frame to frame."""
    animation, prefix = obj.animation_data, properties.data_path(effect, "")
    if animation is None or animation.nla_tracks:
        return lambda _: object()
    paths = {curve.data_path for curve in nla.active_curves(animation) if curve.data_path.startswith(prefix)}
    if not paths <= {prefix + setting.name for setting in effect.plain if not isinstance(setting, Triple)}:
        return lambda _: object()
    return attrgetter(*paths) if paths else lambda _: None


def unfollowable(name: str, reason: str) -> HaloError:
    return HaloError(f"'{name}' must be known at every frame, but {reason}. Use Bake to Keys in the Halo FX panel.")
