"""Writes keyframes in bulk, and steps through a scene to sample it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from bpy.types import Object, Scene

from ...core.errors import HaloError
from ...core.settings import Use
from .. import animation, compat, properties, runtime
from ..animation import nla
from ..context import current_context, paused


@contextmanager
def visiting(scene: Scene, still: bool = True) -> Iterator[Callable[[float], Any]]:
    """Yields a function that goes to a frame, with the effects held still unless told, and returns the depsgraph."""
    began = scene.frame_current + scene.frame_subframe

    def go(frame: float) -> None:
        if frame != scene.frame_current + scene.frame_subframe:
            scene.frame_set(math.floor(frame), subframe=frame % 1)

    def visit(frame: float) -> Any:
        go(frame * scene.render.frame_map_new / scene.render.frame_map_old)
        return current_context().evaluated_depsgraph_get()

    try:
        with paused() if still else nullcontext():
            yield visit
    finally:
        go(began)


def scene_frames(scene: Scene) -> list[float]:
    """The scene's frames on the timeline of its keys, which time remapping stretches."""
    pace = scene.render.frame_map_old / scene.render.frame_map_new
    return [frame * pace for frame in range(scene.frame_start, scene.frame_end + 1)]


def clear(owner: Object, prefixes: tuple[str, ...]) -> None:
    """Delete the keys and drivers whose paths start so. An action that others use is left alone."""
    data = owner.animation_data
    if data is None:
        return
    keyed = compat.curves(data.action, data) if data.action and data.action.users == 1 else None
    for curves in (data.drivers, keyed):
        for curve in [curve for curve in curves or () if curve.data_path.startswith(prefixes)]:
            curves.remove(curve)  # pyright: ignore


def curve_for(owner: Any, path: str, index: int = -1) -> Any:
    """The F-curve of a property in the active action, made if need be. `index` is for one part of an array."""

    def find() -> Any:
        curves = compat.curves(owner.animation_data.action, owner.animation_data) if owner.animation_data else None
        return curves.find(path, index=max(index, 0)) if curves else None

    if find() is None:
        if not owner.keyframe_insert(path, index=index, frame=0):
            raise HaloError(f"Blender cannot key '{path}' of {owner.name!r}.")
        find().keyframe_points.clear()
    return find()


def write(
    owner: Any,
    path: str,
    keys: Sequence[tuple[float, float]],
    interpolation: str,
    until: float | None = None,
    index: int = -1,
) -> None:
    """Put keys on a property, in place of any that lie between the first and the last, or `until`."""
    curve = curve_for(owner, path, index)
    points = curve.keyframe_points
    for point in reversed(points[:]):
        if keys[0][0] <= point.co.x <= max(keys[-1][0], keys[0][0] if until is None else until):
            points.remove(point, fast=True)
    kept = len(points)
    points.add(len(keys))
    for point, key in zip(points[kept:], keys, strict=True):
        point.co = point.handle_left = point.handle_right = key
        point.interpolation = interpolation
    curve.update()
    owner.animation_data.action.update_tag()
    owner.update_tag()


def write_switch(obj: Object, name: str, keys: Sequence[tuple[float, float]], until: float | None = None) -> None:
    """Key a switch, and keep what it was before the first of the keys."""
    path = properties.data_path(runtime.live_of(obj).effect, name)
    driver = obj.animation_data and obj.animation_data.drivers.find(path)
    if driver and not driver.mute:
        raise HaloError(f"'{name}' of {obj.name!r} has a driver, so keys would have no effect.")
    was, curve = float(getattr(properties.settings_of(obj), name)), curve_for(obj, path)
    if curve.is_empty or curve.range()[0] >= keys[0][0]:
        before = was if curve.is_empty else curve.evaluate(keys[0][0] - 1)
        keys = keys if before == keys[0][1] else [(keys[0][0] - 1, before), *keys]
    write(obj, path, keys, "CONSTANT", until)


def changes(samples: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The keys that a stepped curve needs: the first sample, and each that differs from the one before."""
    return [sample for at, sample in enumerate(samples) if not at or sample[1] != samples[at - 1][1]]


def bake_unfollowable(obj: Object, scene: Scene) -> list[str]:
    """Key every setting whose past matters and cannot be followed. What can be followed is left as it is."""
    effect, data = runtime.live_of(obj).effect, obj.animation_data
    paths = {name: properties.data_path(effect, name) for name in effect.named(Use.SUMMED, Use.TRACED)}
    samples: dict[str, list[tuple[float, float]]] = {
        name: [] for name, path in paths.items() if animation.is_animated(obj, path)
    }
    if data is None or not samples:
        return []
    frames = scene_frames(scene)
    # Totals count from the effect's start, which may come before the scene's.
    frames = [*range(math.floor(getattr(properties.settings_of(obj), effect.cue)), math.ceil(frames[0])), *frames]
    with visiting(scene) as visit:
        for frame in frames:
            settings = properties.settings_of(obj.evaluated_get(visit(frame)))
            for name, keys in samples.items():
                keys.append((frame, float(getattr(settings, name))))
    samples = {name: keys for name, keys in samples.items() if not _is_followed(obj, paths[name], keys)}
    if samples and not nla.action_has_last_word(data):
        raise HaloError(
            f"The NLA of {obj.name!r} would alter new keys. Leave tweak mode and solo, "
            "and set the action to Replace and Hold, with an influence of 1."
        )
    for name, keys in samples.items():
        is_switch = isinstance(getattr(properties.settings_of(obj), name), bool)
        write(obj, paths[name], changes(keys) if is_switch else keys, "CONSTANT" if is_switch else "LINEAR", frames[-1])
        curve = curve_for(obj, paths[name])
        curve.mute = False
        for overruling in filter(None, (data.drivers.find(paths[name]), *curve.modifiers)):
            overruling.mute = True  # kept, so that it can be switched on again
    return list(samples)


def _is_followed(obj: Object, path: str, samples: Sequence[tuple[float, float]]) -> bool:
    try:
        track = animation.track(obj, path)
    except animation.Unfollowable:
        return False
    ours = [track.at(frame) if track else samples[0][1] for frame, _ in samples]
    return all(math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-4) for a, (_, b) in zip(ours, samples, strict=True))
