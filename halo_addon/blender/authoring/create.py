"""Adds effects to a scene, changes them and removes them."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...core.effect import Effect, load
from ...core.errors import HaloError
from ...core.settings import Link, Use, check_all
from ...effects import presets, shapes
from .. import animation, datablocks, properties, runtime, working_space
from ..context import current_context, fps_of, paused
from ..nodes import display, shading
from ..particles import own_material
from ..stores import store_of
from . import keys


def add(preset: presets.Preset, given: Mapping[str, object], collection: Collection | None = None) -> Object:
    effect, scene = preset.effect, current_context().scene
    cue = scene.frame_start + (round(preset.stage["cue"] * fps_of(scene)) if effect.lifespan else 0)
    settings = working_space.settings_to_scene(effect, effect.complete({effect.cue: cue, **preset.settings, **given}))
    with datablocks.all_or_nothing():
        settings |= {
            link.name: store_of(link).resolve(settings[link.name]) for link in effect.settings if isinstance(link, Link)
        }
        unfitted = dict(settings)
        obj = load(effect.live).new_object(preset, given, settings)
        properties.set_kind(obj, effect.kind)
        try:
            # Every value is stored, so that a later change of a default never changes a saved file.
            _write(obj, effect, {each.name: settings[each.name] for each in (*effect.plain, *effect.links)})
            display.attach(obj)
            live = runtime.live_of(obj)
            if live.source:
                live.source.prepare(obj)
            live.update_now(scene)
            for name in (name for name in preset.keys if name not in given):
                fitted, start = settings[name] / unfitted[name] if unfitted[name] else 1, settings[effect.cue]
                story = [(start + seconds * fps_of(scene), value * fitted) for seconds, value in preset.keys[name]]
                keys.write(obj, properties.data_path(effect, name), story, "LINEAR")
            live.finish_adding(scene, collection or _active_collection(scene))
        except BaseException:
            remove([obj])
            raise
    return obj


def duplicate(original: Object, changes: Mapping[str, object], collection: Collection) -> Object:
    """A copy with some plain settings changed. Far quicker than building its material again."""
    with paused():
        obj, taken = original.copy(), set[int]()
        for each in (original, obj):
            runtime.live_of(each).stop_sharing(taken)
        for name, value in check_all(runtime.live_of(obj).effect.settings, changes).items():
            setattr(properties.settings_of(obj), name, value)
        collection.objects.link(obj)
    return obj


def change(obj: Object, given: Mapping[str, Any]) -> None:
    """Give some settings one value at every frame: all of them, or on an error none."""
    live, group = runtime.live_of(obj), properties.settings_of(obj)
    effect = live.effect
    checked = check_all((*effect.plain, *effect.gradients, *effect.links), given)
    checked = working_space.settings_to_scene(effect, checked)
    for name in checked.keys() & set(effect.named(Use.NOW, Use.TRACED, Use.SUMMED)):
        if animation.is_animated(obj, properties.data_path(effect, name)):
            raise HaloError(f"'{name}' of {obj.name!r} is animated, so a single value would have no effect.")
    stops = {each.name: checked.pop(each.name) for each in effect.gradients if each.name in checked}
    values = live.reader.read(obj)
    effect.check(effect.values(values._asdict() | checked))
    relinked = [link for link in effect.links if link.name in checked]
    before = {name: getattr(values, name) for name in checked if name in values._asdict()}
    before |= {link.name: store_of(link).read(group) for link in relinked}
    try:
        with datablocks.all_or_nothing():
            checked |= {link.name: store_of(link).resolve(checked[link.name]) for link in relinked}
            _write(obj, effect, checked)
            if live.source and relinked:
                live.source.prepare(obj)
            if live.source:
                live.source.inspect(obj, obj, current_context().scene)
                # Shapes need no past, so animation that cannot be followed must not stand in a change's way.
                plain = live.reader.last._replace(values=live.reader.read(obj))
                live.source.read(obj, plain if effect.can(shapes.MORPH) else live.reader.now())
    except HaloError:
        checked = before
        raise
    finally:
        _write(obj, effect, checked)  # now with the handlers listening
    for name, value in stops.items():
        own_material.make_own(obj)
        if node := shading.ramp_node(obj, name):
            shading.write_stops(node.color_ramp, value)


def _write(obj: Object, effect: Effect, settings: Mapping[str, object]) -> None:
    group, stores = properties.settings_of(obj), {link.name: store_of(link) for link in effect.links}
    for name, value in settings.items():
        if name in stores:
            stores[name].write(group, value)
        else:
            setattr(group, name, value)


def _active_collection(scene: Scene) -> Any:
    active = current_context().collection
    return active if active and active.is_editable and not active.override_library else scene.collection


def remove(objects: Sequence[Object]) -> None:
    """All in one go, as Blender searches the whole file for whatever points at something that it deletes."""
    lives = [runtime.live_of(obj) for obj in dict.fromkeys(objects)]
    with paused():
        for live in lives:
            runtime.forget(live.obj)
        if own := [block for live in lives for block in live.detach()]:
            bpy.data.batch_remove(datablocks.only_used_by(own, own_material.parts))
