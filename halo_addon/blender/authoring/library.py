"""The presets that ship, and those that the user has saved."""

import os
import re
from pathlib import Path

import bpy

from ...core.errors import HaloError
from ...effects import presets
from .. import paths

_ROOT_PACKAGE = (__package__ or "").rpartition(".halo_addon.")[0]


def user_folder() -> Path | None:
    """Only an installed extension has a place for user data."""
    if not _ROOT_PACKAGE.startswith("bl_ext."):
        return None
    return Path(bpy.utils.extension_path_user(_ROOT_PACKAGE, path="presets"))


def _more_folders() -> list[Path]:
    return [folder] if (folder := user_folder()) else []


def catalogue() -> dict[str, Path]:
    return presets.catalogue(_more_folders())


def load(preset: str | os.PathLike[str]) -> presets.Preset:
    return presets.load(preset, _more_folders())


def describe(preset: str) -> str:
    try:
        return load(preset).description
    except HaloError as error:  # one of the user's own
        return str(error)


def own_path(name: str) -> Path:
    folder, stem = user_folder(), re.sub(r"[^\w -]", "", name).strip()
    if folder is None:
        raise HaloError("Only the installed extension has a folder for your presets. Export the preset instead.")
    if not stem:
        raise HaloError("A preset's name needs a letter or a digit.")
    return folder / "mine" / f"{stem}.json"


def save(obj: bpy.types.Object, path: str | os.PathLike[str], overwrite: bool) -> None:
    from . import preset_writer

    preset_writer.write(obj, paths.absolute(path), overwrite)
