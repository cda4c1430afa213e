"""Words as a picture, in a font of the user's or in Blender's own, which every machine that has Blender has."""

import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from bpy.types import VectorFont

from ...arrays import Array
from ...core.color import to_linear
from ...core.errors import HaloError, brief
from .. import paths

if TYPE_CHECKING:
    from ...pictures.fonts import Font


def picture(text: str, font: VectorFont | None = None) -> Array:
    """Centred and cropped to the ink, in the form of `images.picture`. A typed \\n also starts a new line.

    It is white, but for the glyphs of a colour font.
    """
    try:
        return _picture(unicodedata.normalize("NFC", "\n".join(text.replace("\\n", "\n").splitlines())), font)
    except HaloError as error:
        where = f" in {font.filepath}" if font and not paths.is_built_in(font) else ""
        raise HaloError(f"The text {brief(text)}{where}: {error}.") from None


def load_font(path: Path) -> VectorFont:
    from ...pictures import fonts

    if (size := path.stat().st_size) > fonts.MAX_BYTES:
        raise HaloError(f"{path}: It has {size:,} bytes; the limit for a font is {fonts.MAX_BYTES:,}.")
    try:
        return bpy.data.fonts.load(str(path))
    except RuntimeError:
        raise HaloError(f"{path}: It is not a font that Blender can read.") from None


def blenders_fonts() -> tuple["Font", ...]:
    from ...pictures import fonts

    return fonts.in_folder(Path(bpy.utils.system_resource("DATAFILES", path="fonts")))  # pyright: ignore


def _picture(text: str, font: VectorFont | None) -> Array:
    from ...pictures import fonts, lettering
    from . import outlines

    content = _content(font) if font and not paths.is_built_in(font) else b""
    is_shapeable = content[:4] in fonts.SIGNATURES
    if not is_shapeable and outlines.can_set(text):
        return outlines.paint(text, font)
    found = lettering.paint(text, _opened(content) if is_shapeable else None, blenders_fonts())
    colored = found[..., :3].min(axis=2) < found[..., 3]
    alpha = found[colored, 3:]
    found[colored, :3] = to_linear(found[colored, :3] / np.maximum(alpha, 1e-6)) * alpha
    return found


def _content(font: Any) -> bytes:
    """Packs it, so that the .blend keeps what it shows."""
    if not font.packed_file:
        file = paths.file_of(font)
        if not (file and paths.is_file(font)):
            raise HaloError("Its font is missing")
        if font.library:
            return file.read_bytes()
        font.pack()
    return font.packed_file.data


@lru_cache(maxsize=2)
def _opened(content: bytes) -> "Font":
    from ...pictures.fonts import Font

    return Font(content)
