"""Words in any script. The expected pictures among the fixtures were set by Pango, in Blender's fonts."""

import io
from pathlib import Path

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image, ImageOps
from support import census, points, reopen

from halo_addon import api
from halo_addon.blender.sources import texts
from halo_addon.pictures import fonts, lettering

FILES = Path(__file__).parent / "fixtures" / "text"
CHINESE_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
WORDS = {"arabic": "سلام", "decomposed-accents": "e\u0323\u0302t", "devanagari": "दिल", "hebrew": "שלום", "thai": "น้ำ"}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(lettering, "SIZE", 256)


def coarse(alpha, size=(10, 10)):
    return np.asarray(Image.fromarray(np.float32(alpha)).resize(size, Image.Resampling.BILINEAR))


@pytest.mark.parametrize("name", WORDS)
def test_it_is_set_as_another_program_sets_it(scene, name):
    theirs = ImageOps.invert(Image.open(FILES / f"{name}.png").convert("L"))
    theirs, ours = np.asarray(theirs.crop(theirs.getbbox())) / 255, texts.picture(WORDS[name])[::-1, :, 3]
    assert ours.shape[1] / len(ours) == pytest.approx(theirs.shape[1] / len(theirs), rel=0.04)
    assert np.corrcoef(coarse(ours).ravel(), coarse(theirs).ravel())[0, 1] > 0.97


def glyphs(line):
    """From left to right."""
    return [(glyph.font, glyph.number) for glyph in lettering.set_line(line, None, texts.blenders_fonts())[0]]


@pytest.mark.parametrize(
    ("typed", "shown"), [("ab אב cd", "abבאcd"), ("אב 12 (ab) ג!", "!ג(ab)12בא"), ("a \u2067ב c\u2069 d", "acבd")]
)
def test_mixed_directions_are_in_order(typed, shown):
    assert glyphs(typed) == [glyph for character in shown for glyph in glyphs(character)]


@pytest.mark.parametrize("emoji", ["👍🏽", "👨\u200d👩\u200d👧", "🇯🇵", "❤\ufe0f"])
def test_an_emoji_sequence_is_one_glyph(emoji):
    assert len(glyphs(emoji)) == 1


def test_lines_are_centred_and_never_collide(scene):
    alpha = texts.picture("ЖЖЖЖЖ\r\n\r\nЖ\\nที่ปู่")[::-1, :, 3]
    starts = np.flatnonzero(np.diff(np.r_[0, alpha.any(axis=1)]) > 0)
    middle = np.flatnonzero(alpha[starts[1] + 3])
    assert len(starts) >= 3 and (middle[0] + middle[-1]) / 2 == pytest.approx(alpha.shape[1] / 2, abs=2)


def test_plain_text_reads_left_to_right_and_upright(scene):
    lit = coarse(texts.picture("L")[::-1, :, 3], (12, 20)) > 0.3
    assert lit[:, 1].all() and lit[-1].all() and not lit[:15, -3:].any()


@pytest.mark.parametrize("font", [None, CHINESE_FONT])
def test_chinese_text(scene, font):
    if font and not font.exists():
        pytest.skip("needs the fonts-wqy-microhei package")
    lit = coarse(texts.picture("十", font and texts.load_font(font))[::-1, :, 3], (30, 30)) > 0.1
    assert lit[:, 13:17].any(axis=1).all() and lit[8:20].any(axis=0).all() and not lit[:5, :8].any()


def brand_font(flavor=None):
    """Its only letter, A, is an orange square."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0)), pen.lineTo((0, 700)), pen.lineTo((700, 700)), pen.lineTo((700, 0)), pen.closePath()
    outlines = dict.fromkeys((".notdef", "A", "layer"), pen.glyph())
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({ord("A"): "A"})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(dict.fromkeys(outlines, (800, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Brand", "styleName": "Regular"})
    builder.setupCOLR({"A": [("layer", 0)]})
    builder.setupCPAL([[(1, 0.5, 0, 1)]])
    builder.setupOS2(), builder.setupPost()
    builder.font.flavor = flavor
    builder.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("flavor", [None, "woff", "woff2"])
def test_a_chosen_font_leads_in_its_colours_and_stays_in_the_file(scene, tmp_path, flavor):
    (path := tmp_path / f"brand.{flavor or 'ttf'}").write_bytes(brand_font(flavor))
    obj = api.add("firework/word", text="AH", font=path, columns=20)
    picture, expected = texts.picture("AH", api.settings(obj).font), points(obj, 50)
    assert picture[50, 50] == pytest.approx((1, 0.216, 0, 1), abs=0.01) and picture[50, -4] == pytest.approx(1)
    path.unlink()
    assert np.array_equal(points(reopen(tmp_path / "a.blend").objects[0], 50), expected)


@pytest.mark.parametrize(
    ("text", "font", "message"),
    [
        ("Hi བོད", None, r"No font has the character 'བ' \(U\+0F56 TIBETAN LETTER BA\)"),
        ("  ", None, "no shapes"),
        ("\u200b", None, "no shapes"),
        ("A", lambda: b"These are my notes.", r"a\.ttf: It is not a font"),
        ("A", lambda: brand_font()[:-30], r"a\.ttf: .*(cut short|not a font)"),
        ("A", lambda: bytes(5001), r"a\.ttf: It has 5,001 bytes; the limit for a font"),
    ],
)
def test_what_cannot_be_set_is_named(scene, tmp_path, monkeypatch, text, font, message):
    monkeypatch.setattr(fonts, "MAX_BYTES", 5000)
    (path := tmp_path / "a.ttf").write_bytes(font() if font else b"")
    before = census()
    with pytest.raises(api.HaloError, match=message):
        api.add("firework/word", text=text, font=font and path)
    assert census() == before
