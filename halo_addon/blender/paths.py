"""Paths as users give them, and the files behind data-blocks."""

from os import PathLike
from pathlib import Path

import bpy
from bpy.types import Image, VectorFont

from ..core.errors import HaloError
from ..effects.presets import BUILT_IN_FONT

DRAWING_TYPES = (".svg", ".svgz")
# With phones' HEIC, which cannot be read, so that a folder's photos are refused and not passed over.
_OTHER_TYPES = (".gif", ".avif", ".ico", ".jfif", ".heic", ".heif")
PICTURE_TYPES = frozenset({*bpy.path.extensions_image, *DRAWING_TYPES, *_OTHER_TYPES})  # pyright: ignore


def absolute(path: str | PathLike[str]) -> Path:
    """Blender 4.5 would resolve a relative path against $PWD, which is not always the working directory."""
    return Path(bpy.path.abspath(str(path))).expanduser().absolute()


def existing_file(path: str | PathLike[str]) -> Path:
    file = absolute(path)
    try:
        if not file.is_file():
            raise HaloError(f"{file}: {'It is a folder, not a file' if file.is_dir() else 'No such file'}.")
    except OSError as error:  # such as a name that is too long, or a folder that may not be entered
        raise HaloError(f"{file}: {error.strerror}.") from None
    if not file.stat().st_size:
        raise HaloError(f"{file}: The file is empty.")
    return file


def is_built_in(block: Image | VectorFont) -> bool:
    """Whether it is Blender's own font, which a text with no font also gets."""
    return block.filepath == BUILT_IN_FONT


def is_file(block: Image | VectorFont) -> bool:
    file = file_of(block)
    return file is not None and file.is_file() and file.stat().st_size > 0


def file_of(block: Image | VectorFont) -> Path | None:
    if block is None or not block.filepath or is_built_in(block):
        return None
    return Path(bpy.path.abspath(block.filepath, library=block.library)).resolve()
