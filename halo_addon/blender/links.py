"""Turns the text of a Link setting into Blender's data, and back."""

from pathlib import Path
from typing import Any

import bpy

from ..model.errors import HaloError, unknown
from ..model.settings import Link


def absolute(path: Any) -> Path:
    """Blender 4.5 would resolve a relative path against $PWD, which is not always the working directory."""
    return Path(bpy.path.abspath(str(path))).expanduser().absolute()


def existing_file(path: Any) -> Path:
    file = absolute(path)
    if not file.is_file():
        raise HaloError(f"{file}: {'It is a folder, not a file' if file.is_dir() else 'No such file'}.")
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
    try:
        return {"Image": bpy.data.images, "VectorFont": bpy.data.fonts}[data_type].load(str(path))
    except RuntimeError:
        raise HaloError(f"{path}: Blender cannot read it.") from None


def file_of(block: Any) -> Path | None:
    if block is None or not block.filepath:
        return None
    return Path(bpy.path.abspath(block.filepath, library=block.library)).resolve()
