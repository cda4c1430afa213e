"""The picture or the font that goes with a saved preset, as the content of a file."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, VectorFont

from ...arrays import Array
from ...core.errors import HaloError, blender_says
from ...core.file_checks import is_whole
from .. import datablocks, paths
from ..sources import images

_SUFFIXES = {b"\x89PNG": ".png", b"v/1\x01": ".exr"}  # painted pixels are packed as one of these, whatever their name


def content_of(block: Image | VectorFont) -> tuple[bytes, str]:
    """The bytes of a file that loads as `block` now looks, and the suffix for its name."""
    file = paths.file_of(block)
    try:
        content: Any = block.packed_file.data if block.packed_file else b""
        if file and not content and paths.is_file(block):
            content = file.read_bytes()
        if isinstance(block, Image):
            content = _looking_like(images.read(block), content)
        elif not content:
            raise HaloError("No such file")
    except (HaloError, OSError) as error:
        raise HaloError(f"{file or block.name}: {getattr(error, 'strerror', error)}.") from None
    return content, _SUFFIXES.get(content[:4], file.suffix if file else "")


def _looking_like(picture: Array, content: bytes) -> bytes:
    """`content`, if it gives the picture. Unsaved paint, a colour space or an alpha mode may stand in the way."""
    with tempfile.TemporaryDirectory() as folder, datablocks.temporary():
        path = Path(folder, "picture.exr")
        if content:
            (file := Path(folder, "picture")).write_bytes(content)
            if np.array_equal(images.read(bpy.data.images.load(str(file))), picture):
                return content
        height, width, _ = picture.shape
        # As data, or Blender would encode the linear light as sRGB.
        image: Any = bpy.data.images.new(path.name, width, height, alpha=True, float_buffer=True, is_data=True)
        image.pixels.foreach_set(picture.ravel())
        image.file_format = "OPEN_EXR"
        try:
            image.save(filepath=str(path))
        except RuntimeError as error:
            raise HaloError(blender_says(error)) from None
        if not is_whole(content := path.read_bytes()):
            raise HaloError("Its copy was cut short. Is the disk full?")
        return content
