"""Readies an SVG's live text for resvg.

resvg takes a character that a font lacks from another font, but only one glyph for one. Words in joined scripts
would come out as boxes. So we shape those, and hand over each as one glyph of a font that is made for the purpose.
"""

import io
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

from . import lettering, svg_styles
from .fonts import Font, first_with
from .lettering import is_unseen, no_font_has

LAST_FAMILY = "Fallback0"  # our name for the first fallback, which sets text whose families are all missing
FIRST_WORD, NO_CHARACTER = 0x100000, "\U0010fffd"  # both are for private use
EM, LONGEST_WORD = 512, 40  # so that a word's coordinates fit in 16 bits

Draw = Callable[[Element, int, list[str]], bytes]


def prepare(root: Element, fallbacks: Sequence[Font], folder: Path, draw: Draw) -> list[str] | None:
    """Writes the fonts that it needs besides this machine's, and returns their files. None if it has no text."""
    space = root.tag.removesuffix("svg")
    texts = list(root.iter(f"{space}text"))
    characters = {
        each for text in texts for each in "".join(text.itertext()) if not (each.isspace() or is_unseen(each))
    }
    if not characters:
        return None
    stand_ins = {character: first_with(character, fallbacks) for character in sorted(characters)}
    names = {font: f"Fallback{at}" for at, font in enumerate(fallbacks) if not at or font in stand_ins.values()}
    embedded = [Font(content).renamed(family) for family, content in svg_styles.embedded_fonts(root)]
    files = []
    for number, content in enumerate([*(font.renamed(name) for font, name in names.items()), *embedded]):
        (file := folder / f"{number}.ttf").write_bytes(content)
        files.append(str(file))

    def sample(character: str, families: list[str]) -> bytes:
        page = Element(root.tag, viewBox=f"0 0 40 {40 * len(families)}")
        for row, family in enumerate(families):
            SubElement(
                page, f"{space}text", {"x": "9", "y": str(40 * row + 25), "font-family": family}
            ).text = character
        return draw(page, 40 * len(families), files)

    for character in (each for each, font in stand_ins.items() if not font):
        if sample(character, [LAST_FAMILY]) == sample(NO_CHARACTER, [LAST_FAMILY]):
            raise no_font_has(character)
    families, patterns = svg_styles.families_in(root), []
    for font in list(names)[1:]:
        own = "".join(character for character, found in stand_ins.items() if found is font)
        is_lacking = sample(own[-1], families) == sample(own[-1], [names[font]] * len(families))
        if is_lacking and "CJK" not in font.name:  # whose characters stand alone, and may run down the page
            patterns.append(f"[{re.escape(own)}][{re.escape(own)}\u200c\u200d\ufe0f]{{0,{LONGEST_WORD - 1}}}")
    if patterns:
        words = _replace_words(texts, re.compile("|".join(patterns)))
        (file := folder / "words.ttf").write_bytes(_font_of(words, fallbacks))
        files.append(str(file))
    return files


def _replace_words(texts: list[Element], pattern: re.Pattern[str]) -> list[str]:
    """Each with a character of its own. Returns them in that order."""
    numbers: dict[str, int] = {}

    def stand_in(word: re.Match[str]) -> str:
        character = chr(FIRST_WORD + numbers.setdefault(word[0], len(numbers)))
        return f"\u202e{character}\u202c" if unicodedata.bidirectional(word[0][0]) in ("R", "AL") else character

    for part in (part for text in texts for part in text.iter()):
        part.text, part.tail = (each and pattern.sub(stand_in, each) for each in (part.text, part.tail))
    return list(numbers)


def _font_of(words: list[str], fallbacks: Sequence[Font]) -> bytes:
    # Without a space to stand for them, the marks of direction would be dropped, and the glyphs be too few.
    outlines = {name: TTGlyphPen(None).glyph() for name in (".notdef", "space")}
    metrics: dict[str, tuple[int, int]] = dict.fromkeys(outlines, (EM // 4, 0))
    for number, word in enumerate(words):
        (glyphs, width), pen = lettering.set_line(word, None, fallbacks), TTGlyphPen(None)
        for glyph in glyphs:
            zoom = EM / glyph.font.face.upem
            placed = TransformPen(Cu2QuPen(pen, 1), (zoom, 0, 0, zoom, *(glyph.origin * EM)))
            glyph.font.draw_glyph_with_pen(glyph.number, placed)
        left = min((glyph.box[0, 0] for glyph in glyphs), default=0)
        outlines[f"word{number}"], metrics[f"word{number}"] = pen.glyph(), (round(width * EM), round(left * EM))
    builder = FontBuilder(EM)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({FIRST_WORD + number: f"word{number}" for number in range(len(words))} | {32: "space"})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=EM, descent=-EM // 4)
    builder.setupNameTable({"familyName": "Words", "psName": "Words"})
    builder.save(file := io.BytesIO())
    return file.getvalue()
