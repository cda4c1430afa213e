"""Halo FX for scripts. A mistake raises `HaloError`, and leaves the scene as it was."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import bpy

from .blender import paths, properties, runtime
from .blender.authoring import library, scene_settings
from .blender.context import current_context
from .blender.nodes import shading
from .blender.shows import handle as handles
from .core.errors import HaloError as HaloError
from .core.settings import find
from .effects import shows
from .effects.presets import STAGE

PathLike = str | os.PathLike[str]


def presets() -> list[str]:
    """The ids of the presets, the user's own included."""
    return list(library.catalogue())


def add(preset: PathLike, /, **settings: Any) -> bpy.types.Object:
    """Add an effect from a preset's id or JSON file, with any settings changed."""
    from .blender.authoring import create

    _require_registered()
    obj = create.add(library.load(preset), settings)
    _prepare_scene()
    return obj


def show(
    sources: PathLike | Sequence[PathLike] = (), /, sound: PathLike | None = None, **options: Any
) -> list[bpy.types.Object]:
    """Lay out a firework show from a cue sheet, or descriptions, presets and pictures. Returns the shells, in order.

    `options` are the show's own, and any setting for all the shells. The shells' `parent` is the show's handle.
    """
    from .blender.authoring.show import lay_out

    _require_registered()
    own = {option.name: options.pop(option.name) for option in shows.OPTIONS if option.name in options}
    shells = lay_out(sources, sound, own, options)
    _prepare_scene()
    return shells


def swap(shells: bpy.types.Object | Iterable[bpy.types.Object], effect: PathLike) -> list[bpy.types.Object]:
    """Replace shells of a show with another effect, at the same times and places. Returns the new ones."""
    from .blender.shows import editing

    return editing.swap(_objects(shells), effect)


def save_cues(show: bpy.types.Object | Iterable[bpy.types.Object], path: PathLike, *, overwrite: bool = False) -> None:
    """Write the cue sheet of the show that a handle or a shell belongs to."""
    from .blender.shows import editing

    handle = handles.of(next(iter(_objects(show)), None))
    editing.save_sheet(handle, current_context().scene, paths.absolute(path), overwrite)


def change(effect: bpy.types.Object, /, **settings: Any) -> None:
    """Change settings as `add` takes them, checked, with files and gradients too."""
    from .blender.authoring import create

    (handles.change if handles.is_handle(effect) else create.change)(effect, settings)


def settings(effect: bpy.types.Object) -> Any:
    """An effect's property group: set its settings, and key them. Or that of a show's handle."""
    if handles.is_handle(effect):
        return handles.settings_of(effect)
    runtime.live_of(effect)
    return properties.settings_of(effect)


def gradient(effect: bpy.types.Object, name: str = "gradient") -> bpy.types.ColorRamp:
    """One of an effect's colour ramps."""
    from .blender.particles import own_material

    name = find(runtime.live_of(effect).effect.gradients, name, "gradient").name
    own_material.make_own(effect)
    node = shading.ramp_node(effect, name)
    if node is None:
        raise HaloError(f"{effect.name!r} no longer has the material that holds its gradients.")
    return node.color_ramp


def resize(effect: bpy.types.Object, size: float) -> None:
    """Make an effect this wide in the world, and keep its look."""
    from .blender.authoring import sizing

    sizing.resize(effect, size)


def fit(effect: bpy.types.Object, target: bpy.types.Object) -> None:
    """Move an effect to the middle of an object, and size it to go round that."""
    from .blender.authoring import sizing

    sizing.fit(effect, *_objects([target]))


def hit(
    ripple: bpy.types.Object, location: Any, frame: float | None = None, *, strength: float = 1.0, scale: float = 1.0
) -> int:
    """Add a hit where the surface is at `location`, in world space, at `frame`. Returns its index in `hits`."""
    frame = current_context().scene.frame_current_final if frame is None else frame
    return _hits().add(ripple, location, frame=frame, strength=strength, scale=scale)


def hits(ripple: bpy.types.Object) -> Any:
    """A ripple's list of hits. Each has `frame`, `strength`, `scale` and `place`, which may be set."""
    return _hits().of(ripple)


def move_hit(ripple: bpy.types.Object, index: int, location: Any, frame: float | None = None) -> None:
    """Move a hit to where the surface is at `location`, in world space, at `frame` or else its own frame."""
    moved = _hits().item(ripple, index)
    moved.place = _hits().place_at(ripple, location, moved.frame if frame is None else frame)


def delete_hit(ripple: bpy.types.Object, index: int) -> None:
    _hits().item(ripple, index)
    with _hits().editing(ripple) as listed:
        listed.remove(int(index) % len(listed))


def rain(ripple: bpy.types.Object, /, **settings: Any) -> int:
    """Scatter hits at the rate of the `rain` setting, in place of any earlier rain. Returns how many."""
    hits(ripple)
    change(ripple, **settings)
    return _hits().make_rain(ripple, current_context().scene)


def impacts(ripple: bpy.types.Object, objects: Iterable[bpy.types.Object]) -> int:
    """Add a hit wherever one of the objects strikes, in place of their earlier ones. Returns how many."""
    return _hits().add_impacts(ripple, _objects(objects), current_context().scene)


def trigger(halo: bpy.types.Object, objects: Iterable[bpy.types.Object]) -> int:
    """Key `hover` wherever one of the objects enters and leaves the halo's zone. Returns the number of flips."""
    from .blender.play import zones

    return zones.key_from_objects(halo, _objects(objects), current_context().scene)


def follow_sound(
    effect: bpy.types.Object, setting: str, sound: PathLike, quiet: float, loud: float, **options: float
) -> int:
    """Key a setting from a sound's loudness between `lowest` and `highest` hertz. Returns the number of keys."""
    from .blender.authoring import loudness

    return loudness.follow(effect, setting, sound, quiet, loud, options)


def bake(effect: bpy.types.Object, folder: PathLike | None = None) -> None:
    """Bake the scene's frames, into the .blend or a folder. The saved file then needs no add-on."""
    from .blender.delivery.baking import plan as plan_bake

    for each in _effects([effect]):
        job = plan_bake(each, current_context().scene, paths.absolute(folder) if folder else None)
        _deliver(job, f"Baking {each.name}")


def is_baked(effect: bpy.types.Object) -> bool:
    """Whether the effect has a bake that still matches its settings."""
    lives = [runtime.live_of(each) for each in _effects([effect])]
    for live in lives:
        live.redraw()
    current_context().view_layer.update()
    return all(live.is_baked for live in lives)


def free_bake(effect: bpy.types.Object) -> None:
    from .blender.delivery import baked

    for live in map(runtime.live_of, _effects([effect])):
        baked.free(live.obj)
        live.forget()
        live.redraw()


def export(effects: bpy.types.Object | Iterable[bpy.types.Object], path: PathLike, *, overwrite: bool = False) -> None:
    """Write the scene's frames to .usdc, .usd, .usda or .abc. Warns first of whatever the file cannot carry."""
    from .blender.delivery.exporting import Exporting

    job = Exporting(_effects(effects), current_context().scene, paths.absolute(path), overwrite)
    for note in job.notes:
        warnings.warn(f"Halo FX: {note}.", stacklevel=2)
    _deliver(job, f"Exporting {os.fspath(path)}")


def _deliver(job: Any, what: str) -> None:
    from .blender.delivery.size import in_words

    print(f"Halo FX: {what}: {job.frames} frames, about {in_words(job.size)}.")
    sum(job.steps())
    current_context().view_layer.update()


def stage(effect: bpy.types.Object | Iterable[bpy.types.Object]) -> bpy.types.Object:
    """Switch to a camera that fits the effects and a dark sky, and add glow. Returns the camera."""
    from .blender.authoring.stage import add

    return add(current_context().scene, _objects(effect))


def glow(strength: float = 0.5) -> None:
    """Add bloom after the scene's own compositing, or change its strength."""
    from .blender.nodes.glow import add

    add(current_context().scene, find(STAGE, "glow").check(strength))


def light_pass(on: bool = True) -> None:
    """Have Cycles or EEVEE render the scene, and our engine add the effects. False puts everything back."""
    from .blender.light_pass import switch

    _require_registered()
    switch.turn(current_context().scene, on)


def _objects(given: Any) -> list[Any]:
    objects = list(given) if isinstance(given, Iterable) and not isinstance(given, bpy.types.Object) else [given]
    if not all(isinstance(each, bpy.types.Object) for each in objects):
        raise HaloError("Pass an object, or a list of objects.")
    return objects


def _effects(given: Any) -> list[Any]:
    return handles.as_shells(_objects(given))


def _hits() -> Any:
    from .ripple import hits

    return hits


def remove(effect: bpy.types.Object | Iterable[bpy.types.Object]) -> None:
    """Delete an effect and its data, or several, or a show by its handle. A ripple's target stays, as it was before."""
    from .blender.shows import editing

    editing.remove(_objects(effect))


def save_preset(effect: bpy.types.Object, path: PathLike, *, overwrite: bool = False) -> None:
    """Write an effect's present look as a JSON preset."""
    library.save(effect, path, overwrite)


def _require_registered() -> None:
    if not hasattr(bpy.types.Object, "halo_fx"):
        raise HaloError("Halo FX is not running. Call halo_addon.register() first, or enable the extension.")


def _prepare_scene() -> None:
    for change in scene_settings.prepare(current_context().scene):
        print(f"Halo FX: {change}.")
