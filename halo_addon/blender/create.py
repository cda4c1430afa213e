"""Adds effects to a scene, reads them back as presets, and removes them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..effects import presets
from ..model.effect import Effect
from ..model.errors import HaloError
from ..model.settings import Gradient, Link, Setting
from . import animation, bodies, gate, links, properties, runtime, sample, shading

_MADE_HERE = ("objects", "pointclouds", "meshes", "curves", "materials", "node_groups", "images", "fonts", "actions",
              "collections", "sounds")  # fmt: skip


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """On an error, delete every data-block that was made inside."""
    marker = bpy.data.texts.new("Halo FX")  # session_uid only grows, so this dates what follows
    since = marker.session_uid
    bpy.data.texts.remove(marker)
    try:
        with runtime.paused():
            yield
    except BaseException:
        made = [block for name in _MADE_HERE for block in getattr(bpy.data, name) if block.session_uid > since]
        bpy.data.batch_remove(made)
        raise


def add(preset: presets.Preset, given: Mapping[str, Any], collection: Any = None) -> Any:
    effect, scene = preset.effect, runtime.context().scene
    cue = (
        scene.frame_start
        if effect.cue == "start_frame"
        else scene.frame_start + round(preset.stage["cue"] * runtime.fps_of(scene))
    )
    settings = effect.complete({effect.cue: cue, **preset.settings, **given})
    body = bodies.of(effect)
    with all_or_nothing():
        settings |= {link.name: links.resolve(link, settings[link.name]) for link in effect.links}
        obj = body.create(effect, preset.name.replace("_", " ").replace("-", " ").title(), settings)
        try:
            _set_up(obj, effect, settings, scene)
        except BaseException:
            runtime.forget(obj)
            body.remove(obj)
            raise
        if not obj.users_collection:
            (collection or _active_collection(scene)).objects.link(obj)
    return obj


def _set_up(obj: Any, effect: Effect, settings: Mapping[str, Any], scene: Any) -> None:
    obj.halo_fx.kind, obj.halo_fx.format = effect.kind, properties.FORMAT
    group = properties.settings_of(obj)
    # Every value is stored, so that a later change of a default never changes a saved file.
    for setting in (*effect.plain, *effect.links):
        setattr(group, setting.name, settings[setting.name])
    if effect.has("light_scene"):
        shading.set_light_scene(obj, settings["light_scene"])
    gate.attach(obj)
    live = runtime.live_of(obj)
    live.draw(live.moment(obj, scene.frame_current_final, runtime.fps_of(scene)))


def change(obj: Any, setting: Setting, value: Any) -> None:
    """Give a setting one checked value at every frame."""
    live = runtime.live_of(obj)
    if isinstance(setting, Gradient):
        if node := shading.ramp_node(obj, setting.name):
            shading.write_stops(node.color_ramp, value)
        return
    group = properties.settings_of(obj)
    if setting.use.keyable and animation.is_animated(obj, properties.data_path(live.effect, setting.name)):
        raise HaloError(f"'{setting.name}' of {obj.name!r} is animated, so a single value would have no effect.")
    setattr(group, setting.name, links.resolve(setting, value) if isinstance(setting, Link) else value)


def _active_collection(scene: Any) -> Any:
    active = runtime.context().collection
    return active if active and active.is_editable and not active.override_library else scene.collection


def remove(obj: Any) -> None:
    body = runtime.live_of(obj).body
    with runtime.paused():
        holder = sample.holder_of(obj)
        runtime.forget(obj)
        body.remove(obj)
        if holder and not holder.users:
            body.remove(holder)


def as_preset(obj: Any, path: Path, description: str = "") -> str:
    """The text of a preset, to be saved at `path`, that gives this look again."""
    live = runtime.live_of(obj)
    effect, values = live.effect, live.read(obj)
    settings = {setting.name: _tidy(getattr(values, setting.name)) for setting in effect.plain if setting.portable}
    for gradient in effect.gradients:
        if node := shading.ramp_node(obj, gradient.name):
            settings[gradient.name] = _tidy(shading.read_stops(node.color_ramp))
    for link in effect.links:
        if link.portable and (file := links.file_of(getattr(properties.settings_of(obj), link.name))):
            settings[link.name] = str(file.relative_to(path.parent) if file.is_relative_to(path.parent) else file)
    return presets.dumps(effect, settings, description)


def _tidy(value: Any) -> Any:
    """Write float32 values in the fewest digits that give them back."""
    if isinstance(value, tuple):
        return [_tidy(part) for part in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value
