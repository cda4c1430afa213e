"""Font files, opened for HarfBuzz and resvg, which read neither WOFF nor WOFF2."""

import ctypes
import io
import os
import sys
from collections.abc import Iterable
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from fontTools.ttLib import TTFont
from fontTools.ttLib.sfnt import SFNTWriter

from ..core.errors import HaloError


def _harfbuzz() -> Any:
    """A Linux distribution's Blender has loaded an older HarfBuzz. Ours would call into that one, and crash."""
    if sys.platform != "linux" or not hasattr(ctypes.CDLL(None), "hb_version"):
        return import_module("uharfbuzz")
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        return import_module("uharfbuzz")
    finally:
        sys.setdlopenflags(flags)


hb = _harfbuzz()
MAX_BYTES = 100_000_000
SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2")
# Of Blender's fonts, the first leads. The others come after those for one script, since they overlap with them.
MAIN, LATE = "Inter", ("Emoji", "Symbols", "Math", "CJK", "Mono")


class Font:
    """Unpacks no more than is asked for, as most fonts are only asked whether they have a character."""

    def __init__(self, source: bytes | Path) -> None:
        self._source, self.name = source, source.stem if isinstance(source, Path) else ""

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset(map(chr, hb.Face(self._unpacked(("cmap", "maxp"))).unicodes))

    @cached_property
    def content(self) -> bytes:
        """As a plain TrueType or OpenType file."""
        return self._unpacked()

    @cached_property
    def shaper(self) -> Any:
        return hb.Font(hb.Face(self.content))

    def _unpacked(self, tags: tuple[str, ...] = ()) -> bytes:
        packed = self._source if isinstance(self._source, bytes) else self._source.read_bytes()
        try:
            reader: Any = TTFont(io.BytesIO(packed), fontNumber=0, lazy=True).reader
            tags = tags or tuple(reader.keys())
            writer = SFNTWriter(file := io.BytesIO(), len(tags), reader.sfntVersion)
            for tag in tags:
                writer[tag] = reader[tag]
            writer.close()
        except Exception:  # fontTools and its decompressors have no error in common
            raise HaloError("Its font is cut short or damaged") from None
        return file.getvalue()

    def renamed(self, family: str) -> bytes:
        font: Any = TTFont(io.BytesIO(self.content), lazy=True, recalcBBoxes=False)
        for name in (1, 6, 16):  # the family, the PostScript name and the typographic family
            font["name"].removeNames(nameID=name)
            font["name"].setName(family, name, 3, 1, 0x409)
        font.save(file := io.BytesIO())
        return file.getvalue()


@cache
def in_folder(folder: Path) -> tuple[Font, ...]:
    """Blender's own fonts, in the order in which to try them. Its last resort has only boxes, and is left out."""

    def rank(path: Path) -> tuple[int, str]:
        late = (number + 1 for number, word in enumerate(LATE) if word in path.name)
        return -1 if path.stem == MAIN else next(late, 0), path.name

    paths = (path for path in folder.glob("*") if path.suffix in (".woff2", ".woff", ".ttf", ".otf"))
    return tuple(Font(path) for path in sorted(paths, key=rank) if path.stem != "lastresort")


def first_with(characters: Iterable[str], fonts: Iterable[Font]) -> Font | None:
    wanted = set(characters)
    return next((font for font in fonts if wanted <= font.characters), None)
