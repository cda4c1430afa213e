"""Reads Blender's images. Pillow decodes the 8-bit formats, whose profiles and rotation Blender would ignore."""

import io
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
from ...pictures import background, cells
from .. import paths, working_space
from . import texts

MAX_BYTES = 1_000_000_000
UNREADABLE = "It is not a picture that can be read. Save it as a PNG, a JPEG or an SVG"

_digests: dict[int, tuple[Hashable, int]] = {}


def name_of(image: Image) -> str:
    return str(paths.file_of(image) or f"The image {image.name!r}")


def stamp(image: Image) -> Hashable:
    """Changes when the image is painted on or reloaded. Packs it, so that the .blend keeps what it shows."""
    space: Any = image.colorspace_settings
    if image.source == "MOVIE" and _is_gif(image) and image.users == 1 and not image.library:
        _hold(image, _converted(paths.file_of(image)) or b"")  # pyright: ignore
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
    png = _converted(path)
    if png:
        return _hold(bpy.data.images.new(path.name, 1, 1, alpha=True), png)
    try:
        return bpy.data.images.load(str(path))
    except RuntimeError:
        raise HaloError(f"{path}: {UNREADABLE}.") from None


def _converted(path: Path) -> bytes | None:
    """A PNG of a file that Blender could not show, or not on every machine. Refuses any file that is too large."""
    from ...pictures import bitmaps

    try:
        if path.suffix.lower() in paths.DRAWING_TYPES:
            from ...pictures import svg

            return svg.paint(path, texts.blenders_fonts())
        if (size := path.stat().st_size) > MAX_BYTES:
            raise HaloError(f"It has {size:,} bytes; the limit is {MAX_BYTES:,}")
        with path.open("rb") as file:
            found = bitmaps.identify(file)
            if found and found.format in ("GIF", "AVIF", "ICO"):
                return bitmaps.as_png(bitmaps.decode(found))
        if not found and path.suffix.lower() in (".gif", ".avif", ".ico"):
            raise HaloError(bitmaps.DAMAGED)
    except (HaloError, OSError) as error:
        raise HaloError(f"{path}: {getattr(error, 'strerror', error)}.") from None
    return None


def _hold(image: Any, png: bytes) -> Image:
    """With no path, or unpacking would write the PNG over the file that it was made from."""
    image.filepath_raw = ""
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    return image


def _is_gif(image: Image) -> bool:
    """Blender's own Open takes one for a movie, which cannot be packed."""
    return image.filepath.lower().endswith(".gif") and paths.is_file(image)


def picture(image: Image, drop_background: bool = True) -> Array:
    """Upright, as (rows from the bottom, columns, 4): linear Rec.709, premultiplied by alpha. Errors name the file."""
    try:
        found = read(image)
    except HaloError as error:
        raise HaloError(f"{name_of(image)}: {error}.") from None
    return background.removed(found) if drop_background else found


def texels(image: Any, places: Array) -> Array:
    """Colour and alpha as a shader reads them. Places run from 0 to 1 across and up the image, or each UDIM tile."""
    found = np.ones((len(places), 4), np.float32)
    try:
        if image.source == "TILED":
            places = places.clip(0) * (1 - 1e-6)  # or the far edge of a tile would be in the next
            numbers = 1001 + np.floor(places).astype(int) @ (1, 10)
            for tile in (tile for tile in image.tiles if tile.number in numbers):
                chosen = numbers == tile.number
                found[chosen] = _nearest(_tile(image, tile.number), places[chosen] % 1) / 255
        elif not image.size[0]:
            raise HaloError("This texture is missing, or is not a picture that Blender can read")
        else:
            found = _nearest(_pixels(image), places)
    except (HaloError, OSError) as error:
        raise HaloError(f"{name_of(image)}: {getattr(error, 'strerror', error)}.") from None
    if (image.source == "TILED" or not image.is_float) and not image.colorspace_settings.is_data:
        found[:, :3] = to_linear(found[:, :3]) if _is_encoded(image) else found[:, :3]
        working_space.pixels_to_scene(found[None])
    return found


def _nearest(pixels: Array, places: Array) -> Array:
    size = np.array(pixels.shape[1::-1])
    column, row = (places * size).astype(int).clip(0, size - 1).T
    return pixels[row, column]


def _tile(image: Any, number: int) -> Array:
    """As bytes. Blender gives Python the pixels of only the first."""
    from ...pictures import bitmaps

    packed = [each.packed_file.data for each in image.packed_files if each.tile_number == number]
    name = str(paths.file_of(image)).replace("<UDIM>", str(number))
    name = name.replace("<UVTILE>", f"u{(number - 1001) % 10 + 1}_v{(number - 1001) // 10 + 1}")
    found = bitmaps.identify(io.BytesIO(packed[0] if packed else Path(name).read_bytes()))
    if not found:
        raise HaloError("UDIM tiles must be PNG, JPEG, WebP or TIFF files")
    return np.asarray(bitmaps.decode(found, convert=False))[::-1]


def read(image: Any) -> Array:
    """As `picture`, with its background, and with errors that leave the naming to the caller."""
    from ...pictures import bitmaps

    is_gif = image.source == "MOVIE" and _is_gif(image)
    if image.source not in ("FILE", "GENERATED") and not is_gif:
        raise HaloError("It is not a still picture")
    content = image.packed_file.data if image.packed_file else b""
    if image.source != "GENERATED" and not image.packed_file:
        if not (file := paths.file_of(image)) or not paths.is_file(image):
            raise HaloError("No such file")
        content = file.read_bytes()
    if image.source != "GENERATED" and not is_whole(content):
        raise HaloError("The file is cut short" if content else "The file is empty")
    is_encoded, orientation = _is_encoded(image), 1
    if not image.is_dirty and (found := bitmaps.identify(io.BytesIO(content))):
        is_deep, orientation = bitmaps.is_deep(found), bitmaps.orientation(found)
        decoded = bitmaps.decode(found, convert=is_encoded)  # a deep one too, as Blender would not notice damage
        if not is_deep or (bitmaps.has_profile(found) and is_encoded):
            if image.alpha_mode == "NONE":
                decoded.putalpha(255)
            return cells.from_pixels(np.asarray(decoded)[::-1], is_encoded, is_straight=True)
    if not image.size[0]:
        raise HaloError(bitmaps.DAMAGED if content[:2] in (b"II", b"MM") else UNREADABLE)
    pixels = _pixels(image)
    if image.is_float and not image.colorspace_settings.is_data:  # Blender has converted these, and not bytes
        working_space.pixels_to_scene(pixels, backward=True)
    is_straight = not image.is_float or image.alpha_mode == "CHANNEL_PACKED"
    return cells.from_pixels(pixels, is_encoded and not image.is_float, is_straight, orientation)


def _is_encoded(image: Any) -> bool:
    space = image.colorspace_settings
    return not (space.is_data or space.name.startswith("Linear"))


def _pixels(image: Any) -> Array:
    from ...pictures import bitmaps

    width, height = image.size
    bitmaps.refuse_too_many(width * height)
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    if image.channels == 4:
        return pixels
    return np.dstack([np.broadcast_to(pixels[..., :3], (height, width, 3)), np.ones((height, width), np.float32)])
