"""Halo FX for scripts. A mistake raises `HaloError`, and leaves the scene as it was."""

import os
from collections.abc import Sequence
from typing import Any

import bpy

from .blender import library, properties, runtime, shading
from .effects import shows
from .model.errors import HaloError
from .model.settings import find

__all__ = ["HaloError", "add", "change", "gradient", "presets", "remove", "save_preset", "settings", "show"]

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
