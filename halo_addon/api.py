"""Halo FX for scripts. A mistake raises `HaloError`, and leaves the scene as it was."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import bpy

from .blender import library, properties, runtime, shading
from .effects import shows
from .model.errors import HaloError as HaloError
from .model.settings import find

PathLike = str | os.PathLike[str]


def presets() -> list[str]:
    """The ids of the presets, the user's own included."""
    return list(library.catalogue())


def add(preset: PathLike, /, **settings: Any) -> bpy.types.Object:
    """Add an effect from a preset's id or JSON file, with any settings changed."""
    from .blender import create

    _require_registered()
    obj = create.add(library.load(preset), settings)
    _prepare_scene()
    return obj


def show(
    sources: PathLike | Sequence[PathLike] = (), /, sound: PathLike | None = None, **options: Any
) -> list[bpy.types.Object]:
    """Lay out a firework show from pictures, folders of them and presets. Returns the shells, in order.

    `options` are the show's own, and any setting for all the shells.
    """
    from .blender.show import lay_out

    _require_registered()
    own = {option.name: options.pop(option.name) for option in shows.OPTIONS if option.name in options}
    shells = lay_out(sources, sound, own, options)
    _prepare_scene()
    return shells


def change(effect: bpy.types.Object, /, **settings: Any) -> None:
    """Change settings as `add` takes them, checked, with files and gradients too."""
    from .blender import create

    create.change(effect, settings)


def settings(effect: bpy.types.Object) -> Any:
    """An effect's property group: set its settings, and key them."""
    runtime.live_of(effect)
    return properties.settings_of(effect)


def gradient(effect: bpy.types.Object, name: str = "gradient") -> bpy.types.ColorRamp:
    """One of an effect's colour ramps."""
    node = shading.ramp_node(effect, find(runtime.live_of(effect).effect.gradients, name, "gradient").name)
    if node is None:
        raise HaloError(f"{effect.name!r} no longer has the material that holds its gradients.")
    return node.color_ramp


def hit(
    ripple: bpy.types.Object, location: Any, frame: float | None = None, *, strength: float = 1.0, scale: float = 1.0
) -> int:
    """Add a hit where the surface is at `location`, in world space, at `frame`. Returns its index in `hits`."""
    frame = runtime.context().scene.frame_current_final if frame is None else frame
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
    return _hits().make_rain(ripple, bpy.context.scene)


def impacts(ripple: bpy.types.Object, objects: Iterable[bpy.types.Object]) -> int:
    """Add a hit wherever one of the objects strikes, in place of their earlier ones. Returns how many."""
    striking = [objects] if isinstance(objects, bpy.types.Object) else list(objects)
    if not all(isinstance(each, bpy.types.Object) for each in striking):
        raise HaloError("Impacts are made by objects: pass one, or a list of them.")
    return _hits().add_impacts(ripple, striking, bpy.context.scene)


def _hits() -> Any:
    from .blender.ripples import hits

    return hits


def remove(effect: bpy.types.Object) -> None:
    """Delete an effect and its data. A ripple's target stays, as it was before."""
    from .blender import create

    create.remove(effect)


def save_preset(effect: bpy.types.Object, path: PathLike, *, overwrite: bool = False) -> None:
    """Write an effect's present look as a JSON preset."""
    library.save(effect, path, overwrite)


def _require_registered() -> None:
    if not hasattr(bpy.types.Object, "halo_fx"):
        raise HaloError("Halo FX is not running. Call halo_addon.register() first, or enable the extension.")


def _prepare_scene() -> None:
    for change in shading.prepare_scene(bpy.context.scene):
        print(f"Halo FX: {change}.")
