"""Sets words in any script. A line is cut into runs of one direction, script and font, which HarfBuzz shapes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from bidi import get_display
from fontTools.unicodedata import script

from ..arrays import Array
from ..core.errors import HaloError
from .fonts import Font, first_with, hb

SIZE = 2048  # pixels along the longer side
LINE_GAP = 0.1  # the least space between the ink of two lines, in ems
SHARED = ("Zyyy", "Zinh", "Zzzz")  # the scripts of spaces, digits and marks, which take that of their neighbours

_JOINER, _AS_EMOJI = "\u200d", "\ufe0f"
_SELECTOR = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")


class _Run(NamedTuple):
    level: int  # of nested directions: an odd one runs from right to left
    script: str
    font: Font


class Glyph(NamedTuple):
    font: Any
    number: int
    origin: Array  # in ems, as is the box
    box: Array  # the lower left and upper right corners of its ink


def paint(text: str, chosen: Font | None, fallbacks: Sequence[Font]) -> Array:
    """Centred lines, cropped to the ink, as rows from the bottom of premultiplied sRGB."""
    glyphs, baseline, floor = [], 0.0, np.inf
    for line in text.replace("\t", " ").splitlines():
        found, width = set_line(line.strip(" "), chosen, fallbacks)
        baseline -= _line_height(chosen or fallbacks[0])
        if found:
            baseline = min(baseline, floor - LINE_GAP - max(glyph.box[1, 1] for glyph in found))
            floor = baseline + min(glyph.box[0, 1] for glyph in found)
        shift = np.array([-width / 2, baseline])
        glyphs += [glyph._replace(origin=glyph.origin + shift, box=glyph.box + shift) for glyph in found]
    if not glyphs:
        raise HaloError("It has no shapes to draw")
    return _painted(glyphs)


def is_unseen(character: str) -> bool:
    """Whether it needs no glyph of its own."""
    return unicodedata.category(character) in ("Cf", "Zs") or bool(_SELECTOR.match(character))


def no_font_has(character: str) -> HaloError:
    code = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    return HaloError(f"No font has the character {character!r} ({code}). Choose a font that has it")


def _line_height(font: Font) -> float:
    extents = font.shaper.get_font_extents("ltr")
    return (extents.ascender - extents.descender + extents.line_gap) / font.shaper.face.upem


def set_line(line: str, chosen: Font | None, fallbacks: Sequence[Font]) -> tuple[list[Glyph], float]:
    """Its glyphs, from the left end of its baseline, and its width."""
    spans, start = [], 0
    for run, characters in groupby(_runs(line, [chosen, *fallbacks] if chosen else [*fallbacks], bool(chosen))):
        spans.append((run, start, length := len(list(characters))))
        start += length
    for level in range(max((run.level for run, _, _ in spans), default=0), 0, -1):  # into the order on the page
        stretches = groupby(spans, lambda span, level=level: span[0].level >= level)
        spans = [span for turns, each in stretches for span in list(each)[:: -1 if turns else 1]]
    glyphs, pen = [], 0.0
    for run, start, length in spans:
        buffer, font = hb.Buffer(), run.font.shaper
        buffer.add_codepoints([*map(ord, line)], start, length)  # the whole line, as letters join across runs
        buffer.direction, buffer.script = "rtl" if run.level % 2 else "ltr", run.script
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        hb.shape(font, buffer)
        em = font.face.upem
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            ink, origin = font.get_glyph_extents(info.codepoint), np.array([pen * em + place.x_offset, place.y_offset])
            if info.codepoint and ink and ink.width and ink.height:
                start_of_ink = np.add(origin, (ink.x_bearing, ink.y_bearing))
                corners = [start_of_ink, np.add(start_of_ink, (ink.width, ink.height))]
                glyphs.append(Glyph(font, info.codepoint, origin / em, np.sort(corners, axis=0) / em))
            pen += place.x_advance / em
    return glyphs, pen


def _runs(line: str, fonts: list[Font], has_chosen: bool) -> Iterator[_Run]:
    """One for each character."""
    levels = iter(_levels(line))
    current = next((found for found in map(script, line) if found not in SHARED), "Latn")
    font = fonts[0]
    for cluster in _clusters(line):
        is_shared = script(cluster[0]) in SHARED
        current = current if is_shared else script(cluster[0])
        # Punctuation stays with its neighbours' font, unless the first has it.
        order = [fonts[0], font, *fonts] if is_shared else fonts
        if _AS_EMOJI in cluster or ord(cluster[0]) >= 0x1F000 or _SKIN_TONE.search(cluster):
            order = [*fonts[:has_chosen], *(each for each in fonts if "Emoji" in each.name), *order]
        whole = _font_for(cluster, order)
        for character in cluster:
            found = whole or _font_for(character, order)
            if found is None:
                raise no_font_has(character)
            yield _Run(next(levels), current, font := found)


def _font_for(cluster: str, fonts: list[Font]) -> Font | None:
    """HarfBuzz joins or splits accented letters to suit a font."""
    seen = "".join(character for character in cluster if not is_unseen(character))
    forms = {seen, unicodedata.normalize("NFC", seen), unicodedata.normalize("NFD", seen)}
    return next((font for font in fonts if any(first_with(form, [font]) for form in forms)), None)


def _clusters(line: str) -> list[str]:
    """Each letter with its marks, and each emoji with its modifiers, which must all come from one font."""
    clusters: list[str] = []
    for character in line:
        kind = unicodedata.category(character)
        extends = kind[0] == "M" or kind == "Cf" or _SKIN_TONE.match(character)
        if clusters and (extends or (clusters[-1][-1] == _JOINER and kind[0] == "S")):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters


def _levels(line: str) -> list[int]:
    """By Unicode's bidirectional algorithm. The library reports them only in this form, for each byte of UTF-8."""
    report = str(get_display(line, debug=True)).rpartition("levels: [")[2].partition("]")[0]
    by_byte = zip(line.encode(), re.findall(r"\d+", report), strict=True)
    return [int(level) for byte, level in by_byte if byte & 0xC0 != 0x80]


def _painted(glyphs: list[Glyph]) -> Array:
    corners = np.concatenate([glyph.box for glyph in glyphs])
    low, scale = corners.min(axis=0), SIZE / np.ptp(corners, axis=0).max()
    size = np.maximum(np.ptp(corners, axis=0) * scale, 1).round().astype(int)
    picture = np.zeros((size[1], size[0], 4), np.float32)
    for glyph in glyphs:
        box = (glyph.box - low) * scale
        (left, bottom), (right, top) = np.floor(box[0]).astype(int), np.ceil(box[1]).astype(int)
        area = picture[bottom:top, left:right]
        if area.size:
            origin = (glyph.origin - low) * scale - (left, bottom)
            ink = _ink(glyph, origin, scale, area.shape[1], area.shape[0]) / np.float32(255)
            area *= 1 - ink[..., 3:]
            area += ink
    return picture


def _ink(glyph: Glyph, origin: Array, scale: float, width: int, height: int) -> Array:
    """Premultiplied bytes."""
    font = glyph.font
    painter, zoom = hb.RasterPaint(), scale / font.face.upem
    painter.transform, painter.foreground = (zoom, 0, 0, zoom, *origin), hb.Color(255, 255, 255, 255)
    painter.extents = hb.RasterExtents(0, 0, width, height, 0)
    painter.paint_glyph(font, glyph.number)
    image = painter.render()
    return np.frombuffer(image.buffer, np.uint8).reshape(height, -1, 4)[:, :width, [2, 1, 0, 3]]
