"""Float images of our own, which keep their numbers exactly as they are. Each has a stamp that names its content."""

import zlib
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Image

if TYPE_CHECKING:
    from ..arrays import Array

STAMP = "halo_fx_stamp"

_written: dict[int, int] = {}  # stamps by session_uid, as undo takes back an image's stamp but not its pixels


def stamp_of(pixels: "Array") -> int:
    return zlib.crc32(pixels.data, zlib.crc32(repr(pixels.shape).encode())) >> 1


def new(name: str, pixels: "Array", stamp: int) -> Any:
    for gone in _written.keys() - {image.session_uid for image in bpy.data.images}:
        del _written[gone]
    height, width, _ = pixels.shape
    image: Any = bpy.data.images.new(name, width, height, alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode, image.use_half_precision = "CHANNEL_PACKED", False
    write(image, pixels, stamp)
    return image


def write(image: Image, pixels: "Array", stamp: int) -> None:
    stored: Any = image.pixels
    stored.foreach_set(pixels.astype("float32", copy=False).ravel())
    image[STAMP] = _written[image.session_uid] = stamp


def holds(image: Image | None, stamp: int) -> bool:
    if image is None or not (image.packed_file or image.is_dirty):
        return False
    return image.get(STAMP) == stamp == _written.get(image.session_uid, stamp)


def pack_all() -> None:
    """For saving. Tables change too often to be packed as they are made."""
    for image in bpy.data.images:
        if STAMP in image and image.is_dirty:
            image.pack()
