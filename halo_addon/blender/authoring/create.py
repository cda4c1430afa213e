"""Adds effects to a scene, changes them and removes them."""

from collections.abc import Mapping
from typing import Any

from ...effects import presets
from ...model.effect import Effect
from ...model.errors import HaloError
from ...model.settings import Link, Use, check_all
from .. import animation, bodies, properties, renderer, runtime, scratch, working_space
from ..drawing import sample
from ..nodes import gate, shading
from . import links


def add(preset: presets.Preset, given: Mapping[str, Any], collection: Any = None) -> Any:
    effect, scene = preset.effect, runtime.context().scene
    cue = (
        scene.frame_start
        if effect.cue == "start_frame"
        else scene.frame_start + round(preset.stage["cue"] * runtime.fps_of(scene))
    )
    settings = working_space.settings_to_scene(effect, effect.complete({effect.cue: cue, **preset.settings, **given}))
    body = bodies.of(effect)
    with scratch.all_or_nothing():
        settings |= {
            link.name: links.resolve(link, settings[link.name]) for link in effect.settings if isinstance(link, Link)
        }
        body.suit(preset, given, settings)
        obj = body.create(effect, presets.title(preset.name), settings)
        try:
            _set_up(obj, effect, settings, scene)
        except BaseException:
            runtime.forget(obj)
            body.remove(obj)
            raise
        if body.is_drawn:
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
    # Draw now, so that bad input fails here and not in the handler.
    live = runtime.live_of(obj)
    if live.source:
        live.source.prepare(obj)
    live.reshaped = True
    live.inspect(obj, scene)
    live.draw(live.now())
    live.body.furnish(obj, scene)
    live.edited = True


def duplicate(original: Any, changes: Mapping[str, Any], collection: Any) -> Any:
    """A copy with some plain settings changed. Far quicker than building its material again."""
    with runtime.paused():
        obj = original.copy()
        live = runtime.live_of(obj)
        live.stop_sharing(
            {block.session_uid for block in (*live.body.owned(original), sample.holder_of(original)) if block}
        )
        for name, value in check_all(live.effect.settings, changes).items():
            setattr(properties.settings_of(obj), name, value)
        collection.objects.link(obj)
    return obj


def change(obj: Any, given: Mapping[str, Any]) -> None:
    """Give some settings one value at every frame: all of them, or on an error none."""
    live, group = runtime.live_of(obj), properties.settings_of(obj)
    effect = live.effect
    checked = check_all((*effect.plain, *effect.gradients, *effect.links), given)
    checked = working_space.settings_to_scene(effect, checked)
    for name in checked.keys() & set(effect.named(Use.NOW, Use.TRACED, Use.SUMMED)):
        if animation.is_animated(obj, properties.data_path(effect, name)):
            raise HaloError(f"'{name}' of {obj.name!r} is animated, so a single value would have no effect.")
    stops = {each.name: checked.pop(each.name) for each in effect.gradients if each.name in checked}
    effect.check(effect.values(live.read(obj)._asdict() | checked))
    before = {name: _plain(getattr(group, name)) for name in checked}
    relinked = [link for link in effect.links if link.name in checked]
    try:
        with scratch.all_or_nothing():
            checked |= {link.name: links.resolve(link, checked[link.name]) for link in relinked}
            for name, value in checked.items():
                setattr(group, name, value)
            if live.source and relinked:
                live.source.prepare(obj)
            if live.source:
                live.source.inspect(obj, obj, renderer.of(runtime.context().scene))
                live.source.read(obj, live.now())
    except HaloError:
        checked = before
        raise
    finally:
        for name, value in checked.items():
            setattr(group, name, value)  # now with the handlers listening
    for name, value in stops.items():
        if node := shading.ramp_node(obj, name):
            shading.write_stops(node.color_ramp, value)


def _plain(value: Any) -> Any:
    return value[:] if hasattr(value, "hsv") else value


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
