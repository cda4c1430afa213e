"""Reads pictures' files with Pillow, as a browser shows them: upright, and in sRGB whatever their profile."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps

from ..core.color import to_srgb
from ..core.errors import HaloError

MAX_PIXELS = 200_000_000
MAX_FRAMES = 300  # of an animation, that are searched for one with something in it
# Pillow knows more, but reads some of them by running another program.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP", "ICO", "JPEG2000")
DAMAGED = "The file is cut short or damaged"

_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, IndexError, RuntimeError, struct.error)


@contextmanager
def _with_our_limit() -> Iterator[None]:
    """Pillow's own is lower, and other add-ons rely on it. It also warns of flaws that do the picture no harm."""
    theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2  # it refuses at twice this
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError as error:
        refuse_too_many(int(re.findall(r"\d+", str(error))[0]))
        raise
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


def refuse_too_many(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise HaloError(f"It has {pixels:,} pixels; the limit is {MAX_PIXELS:,}")


def identify(file: BinaryIO) -> ImageFile.ImageFile | None:
    """Reads only the header, and refuses a picture that is too large. None if the format is not one of Pillow's."""
    head = file.read(2**16)
    if window := re.match(rb"v/1\x01.*?dataWindow\0box2i\0.{4}(.{16})", head, re.DOTALL):  # OpenEXR
        left, top, right, bottom = struct.unpack("<4i", window[1])
        refuse_too_many((right - left + 1) * (bottom - top + 1))
    elif size := re.match(rb"#\?.*?\n[-+]Y (\d{1,9}) [-+]X (\d{1,9})", head, re.DOTALL):  # Radiance
        refuse_too_many(int(size[1]) * int(size[2]))
    with _with_our_limit(), suppress(*_DAMAGE):
        return Image.open(file, formats=FORMATS)
    return None


def is_deep(picture: ImageFile.ImageFile) -> bool:
    """Whether it has more than the 8 bits a channel that `decode` gives."""
    return picture.mode[0] in "IF" or ";16" in str(picture.tile)


def has_profile(picture: Image.Image) -> bool:
    return bool(picture.info.get("icc_profile"))


def orientation(picture: Image.Image) -> int:
    with suppress(*_DAMAGE):  # a picture with damaged EXIF is still a picture
        return picture.getexif().get(ExifTags.Base.Orientation, 1)
    return 1


def decode(picture: ImageFile.ImageFile, convert: bool = True) -> Image.Image:
    """As RGBA, in sRGB unless told not to `convert`. An animation gives its first frame that is not blank."""
    with _with_our_limit():
        try:
            still = _first_frame(picture)
        except _DAMAGE:
            raise HaloError(DAMAGED) from None
        with suppress(*_DAMAGE):
            ImageOps.exif_transpose(still, in_place=True)
        if still.mode.startswith("I"):  # converting would clip these, not scale them
            info, still = still.info, Image.fromarray((np.asarray(still) >> 8).astype(np.uint8))
            still.info = {name: value for name, value in info.items() if name != "transparency"}
        plain = still.convert("RGBA")
        return _in_srgb(still, plain) if convert else plain


def _first_frame(picture: ImageFile.ImageFile) -> Image.Image:
    picture.load()
    if picture.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(picture, "is_animated", False):
        with suppress(EOFError):
            for number in range(MAX_FRAMES):
                picture.seek(number)
                if picture.convert("RGBA").convert("RGBa").getcolors(1) is None:
                    return picture
        picture.seek(0)
        picture.load()
    return picture


def _in_srgb(picture: Image.Image, plain: Image.Image) -> Image.Image:
    """`plain` is the same as RGBA, with its numbers unchanged."""
    if has_profile(picture):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError, OSError):  # as in a browser, a damaged or unfitting profile is ignored
            profile: Any = ImageCms.ImageCmsProfile(io.BytesIO(picture.info["icc_profile"]))
            if "sRGB IEC61966" in (profile.profile.profile_description or ""):  # which would only add rounding
                return plain
            mode = {"GRAY": "L", "CMYK": "CMYK", "Lab ": "LAB"}.get(profile.profile.xcolor_space, "RGB")
            if Image.getmodebase(picture.mode) == "L" or mode != "L":
                source = picture if picture.mode == mode else plain.convert(mode)
                turned = ImageCms.profileToProfile(source, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
                if turned:
                    turned.putalpha(plain.getchannel("A"))
                    return turned
    elif "srgb" not in picture.info and abs((gamma := picture.info.get("gamma") or 1 / 2.2) - 1 / 2.2) > 0.01:
        levels = (255 * to_srgb((np.arange(256) / 255) ** (1 / gamma))).round().astype(int).tolist()
        return plain.point(3 * levels + list(range(256)))
    return plain


def as_png(picture: Image.Image) -> bytes:
    """Of its pixels alone."""
    picture.save(file := io.BytesIO(), "PNG", icc_profile=None, compress_level=3)
    return file.getvalue()
