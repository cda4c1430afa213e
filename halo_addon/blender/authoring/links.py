"""Turns the text of a Link setting into Blender's data, and back."""

from pathlib import Path
from typing import Any

import bpy

from ...effects.presets import BUILT_IN_FONT
from ...model.errors import HaloError, unknown
from ...model.settings import Link


def absolute(path: Any) -> Path:
    """Blender 4.5 would resolve a relative path against $PWD, which is not always the working directory."""
    return Path(bpy.path.abspath(str(path))).expanduser().absolute()


def existing_file(path: Any) -> Path:
    file = absolute(path)
    if not file.is_file():
        raise HaloError(f"{file}: {'It is a folder, not a file' if file.is_dir() else 'No such file'}.")
    if not file.stat().st_size:
        raise HaloError(f"{file}: The file is empty.")
    return file


def resolve(link: Link, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not value:
        return None
    if link.is_file:
        return _load(link.data_type, existing_file(value))
    if value not in bpy.data.objects:
        raise unknown("object", value, bpy.data.objects.keys())
    return bpy.data.objects[value]


def _load(data_type: str, path: Path) -> Any:
    if data_type == "Image" and path.suffix.lower() == ".svg":
        from ..sources.outlines import load_svg

        return load_svg(path)
    try:
        return {"Image": bpy.data.images, "VectorFont": bpy.data.fonts}[data_type].load(str(path))
    except RuntimeError:
        raise HaloError(
            f"{path}: It is not a {'picture' if data_type == 'Image' else 'font'} that Blender can read."
        ) from None


def is_built_in(block: Any) -> bool:
    """Whether it is Blender's own font, which a text with no font also gets."""
    return block.filepath == BUILT_IN_FONT


def is_file(block: Any) -> bool:
    file = file_of(block)
    return file is not None and file.is_file() and file.stat().st_size > 0


def file_of(block: Any) -> Path | None:
    if block is None or not block.filepath or is_built_in(block):
        return None
    return Path(bpy.path.abspath(block.filepath, library=block.library)).resolve()
