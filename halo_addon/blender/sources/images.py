"""Reads Blender's images."""

import io
import logging
import zlib
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ...arrays import Array
from ...core.color import to_linear
from ...core.errors import HaloError
from ...core.file_checks import is_whole
from ...pictures import cells
from .. import paths, working_space
from . import outlines

MAX_PIXELS = 200_000_000

_digests: dict[int, tuple[Hashable, int]] = {}


def name_of(image: Image) -> str:
    return str(paths.file_of(image) or f"The image {image.name!r}")


def stamp(image: Image) -> Hashable:
    """Changes when the image is painted on or reloaded. Packs it, so that the .blend keeps what it shows."""
    space: Any = image.colorspace_settings
    is_unpacked_file = image.source == "FILE" and not image.packed_file
    if not image.library and (image.is_dirty or (is_unpacked_file and paths.is_file(image))):
        image.pack()
        for packed in image.packed_files:  # packing painted pixels forgets the file, and Reload would then fail
            packed.filepath = image.filepath
        _digests.pop(image.session_uid, None)
    packed = image.packed_file
    content: Hashable = (
        (
            image.filepath_raw,
            image.generated_type,
            image.generated_width,
            image.generated_height,
            image.generated_color[:],
        )
        if not packed
        else None
    )
    if packed:
        place = packed.as_pointer(), packed.size
        if _digests.get(image.session_uid, (None,))[0] != place:
            _digests[image.session_uid] = place, zlib.crc32(packed.data)
        content = _digests[image.session_uid][1]
    return image.session_uid, content, space.name, image.alpha_mode


def load(path: Path) -> Image:
    """A picture's or an SVG's file as an image, which `stamp` packs."""
    if path.suffix.lower() == ".svg":
        return outlines.load_svg(path)
    try:
        return bpy.data.images.load(str(path))
    except RuntimeError:
        raise HaloError(f"{path}: It is not a picture that Blender can read.") from None


def picture(image: Image, drop_background: bool = True) -> Array:
    """Upright, as (rows from the bottom, columns, 4): linear Rec.709, premultiplied by alpha. Errors name the file."""
    try:
        found = read(image)
    except HaloError as error:
        raise HaloError(f"{name_of(image)}: {error}.") from None
    return cells.without_background(found) if drop_background else found


def texels(image: Any, places: Array) -> Array:
    """Colour and alpha as a shader reads them, at places from 0 to 1 across and up the image."""
    width, height = image.size
    if not width:
        raise HaloError(f"{name_of(image)}: This texture is missing, or is not a picture that Blender can read.")
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    column, row = np.minimum(places * (width, height), (width - 1, height - 1)).astype(int).T
    found = np.ones((len(places), 4), np.float32)
    found[:, : max(image.channels, 3)] = pixels[row, column]
    if not (image.is_float or image.colorspace_settings.is_data):
        found[:, :3] = found[:, :3] if image.colorspace_settings.name.startswith("Linear") else to_linear(found[:, :3])
        working_space.pixels_to_scene(found[None])
    return found


def read(image: Any) -> Array:
    if image.source not in ("FILE", "GENERATED"):
        raise HaloError("It is not a still picture")
    if image.source == "FILE" and not image.packed_file and not paths.is_file(image):
        raise HaloError("No such file")
    content = image.packed_file.data if image.packed_file else b""
    tags = _tags(content)
    if image.packed_file and not (is_whole(content) and _holds_its_strips(content, tags)):
        raise HaloError("The file is cut short" if content else "The file is empty")
    width, height = image.size
    if not width:
        raise HaloError("It is not a picture that Blender can read")
    if width * height > MAX_PIXELS:
        raise HaloError(f"It has {width * height:,} pixels; the limit is {MAX_PIXELS:,}")
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    if image.channels != 4:
        pixels = np.dstack([np.broadcast_to(pixels[..., :3], (height, width, 3)), np.ones((height, width), np.float32)])
    if image.is_float and not image.colorspace_settings.is_data:  # Blender has converted these, and not bytes
        working_space.pixels_to_scene(pixels, backward=True)
    space = image.colorspace_settings
    is_encoded = not (image.is_float or space.is_data or space.name.startswith("Linear"))
    is_straight = not image.is_float or image.alpha_mode == "CHANNEL_PACKED"
    orientation = tags["Image Orientation"].values[0] if "Image Orientation" in tags else 1
    return cells.from_pixels(pixels, is_encoded, is_straight, orientation)


def _tags(content: bytes) -> dict[str, Any]:
    import exifread

    logging.getLogger("exifread").setLevel(logging.ERROR)  # it warns of every picture that has no EXIF
    try:
        return exifread.process_file(io.BytesIO(content), details=False, extract_thumbnail=False)
    except Exception:  # a picture with damaged EXIF is still a picture
        return {}


def _holds_its_strips(content: bytes, tags: dict[str, Any]) -> bool:
    """A TIFF says where its pixels end."""
    if content[:2] not in (b"II", b"MM") or not {"Image StripOffsets", "Image StripByteCounts"} <= tags.keys():
        return True
    strips = zip(tags["Image StripOffsets"].values, tags["Image StripByteCounts"].values, strict=False)
    return all(start + size <= len(content) for start, size in strips)
