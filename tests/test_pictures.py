"""Pictures as people have them, as a firework's cells."""

import struct
import zlib
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from support import census, points, reopen

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.core.color import to_linear
from halo_addon.pictures import cells

QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (200, 128, 64)]], np.uint8)
PICTURE = QUARTERS.repeat(16, axis=0).repeat(24, axis=1)
CHINESE_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")


def cells_of(obj):
    """Rows from the top, as in a file."""
    points(obj, 40)
    live = runtime.live_of(obj)
    return live.source.read(obj, live.reader.now())[::-1]


def cells_from(path, **settings):
    return cells_of(api.add("firework/picture", picture=path, **settings))


def write_png(path, pixels, depth, interlaced=False):
    """Pillow writes neither 16-bit colour nor Adam7."""
    height, width, channels = pixels.shape
    data = (pixels.astype(">u2") * 257).astype(">u2") if depth == 16 else pixels
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    rows = [row for x, y, dx, dy in (passes if interlaced else [(0, 0, 1, 1)]) for row in data[y::dy, x::dx]]
    header = struct.pack(">IIBBBBB", width, height, depth, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, interlaced)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)), b"IEND"]
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    )


def write_exr(path, pixels):
    image = bpy.data.images.new("exr", pixels.shape[1], pixels.shape[0], float_buffer=True, is_data=True)
    image.pixels = np.dstack([to_linear(pixels[::-1] / 255), np.ones(pixels.shape[:2])]).ravel()
    image.file_format = "OPEN_EXR"
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


WRITERS = {
    "plain.png": lambda path, pixels: write_png(path, pixels, 8),
    "deep.png": lambda path, pixels: write_png(path, pixels, 16),
    "interlaced.png": lambda path, pixels: write_png(path, pixels, 8, True),
    "palette.png": lambda path, pixels: Image.fromarray(pixels).quantize(8).save(path),
    "烟花.PNG": lambda path, pixels: Image.fromarray(pixels).save(path),
    "progressive.jpg": lambda path, pixels: Image.fromarray(pixels).save(
        path, progressive=True, quality=98, subsampling=0
    ),
    "cmyk.JPEG": lambda path, pixels: Image.fromarray(pixels).convert("CMYK").save(path, quality=98),
    "a.webp": lambda path, pixels: Image.fromarray(pixels).save(path, lossless=True),
    "a.tif": lambda path, pixels: Image.fromarray(pixels).save(path),
    "a.exr": write_exr,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_colours(scene, tmp_path, name):
    WRITERS[name](tmp_path / name, PICTURE)
    found = cells_from(tmp_path / name, columns=6)
    assert found[..., :3] == pytest.approx(to_linear(QUARTERS.repeat(2, axis=0).repeat(3, axis=1) / 255), abs=0.02)


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_file_is_refused_and_leaves_nothing(scene, tmp_path, name):
    WRITERS[name](path := tmp_path / name, np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    before = census()
    with pytest.raises(api.HaloError, match=f"{name}: The file is cut short"):
        api.add("firework/picture", picture=path)
    assert census() == before


@pytest.mark.parametrize("channels", [1, 2, 4])
def test_8_and_16_bits_agree(scene, tmp_path, channels):
    pixels = np.random.default_rng(1).integers(60, 255, (16, 16, channels), np.uint8)
    for depth in (8, 16):
        write_png(tmp_path / f"{depth}.png", pixels, depth)
    assert cells_from(tmp_path / "8.png", columns=8) == pytest.approx(
        cells_from(tmp_path / "16.png", columns=8), abs=2e-3
    )


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_phone_photo_comes_out_upright(scene, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PICTURE).save(path := tmp_path / "phone.jpg", exif=exif, quality=98, subsampling=0)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(path)))
    assert cells_from(path, columns=6)[..., :3] == pytest.approx(to_linear(upright[4::8, 4::8] / 255), abs=0.02)


@pytest.mark.parametrize(
    ("size", "shape"), [((1, 1), (64, 64)), ((5000, 3), (1, 64)), ((2, 900), (64, 1)), ((6000, 4500), (48, 64))]
)
def test_odd_sizes_keep_their_aspect(scene, tmp_path, size, shape):
    Image.new("RGB", size, "white").save(path := tmp_path / "odd.png", compress_level=1)
    found = cells_from(path)
    assert found.shape[:2] == shape and found == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("scale", [1, 7])
def test_pixel_art_stays_crisp(scene, tmp_path, scale):
    art = QUARTERS.reshape(4, 3)[np.random.default_rng(2).integers(0, 4, (16, 16))]
    Image.fromarray(art.repeat(scale, axis=0).repeat(scale, axis=1)).save(path := tmp_path / "art.png")
    assert len(np.unique(cells_from(path, columns=45).reshape(-1, 4), axis=0)) == 4


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 40))
def test_cells_keep_the_light_of_a_photo(height, width, columns):
    picture = np.random.default_rng(height).random((height + 40, width + 40, 4), np.float32)
    picture[..., 3] = 1
    found = cells.cells(picture, columns, light_dark_shapes=False)
    assert max(found.shape[:2]) == columns
    assert found.mean(axis=(0, 1)) == pytest.approx(picture.mean(axis=(0, 1)), abs=1e-4)


@pytest.mark.parametrize(
    ("background", "ink", "name"),
    [
        ("white", "red", "a.png"),
        ("white", "red", "a.jpg"),
        ("black", "red", "a.jpg"),
        ("white", "black", "a.jpg"),
        (None, "black", "a.png"),
    ],
)
def test_a_logo_comes_out_as_the_logo(scene, tmp_path, background, ink, name):
    logo = Image.new("RGB" if background else "RGBA", (800, 800), background)
    ImageDraw.Draw(logo).ellipse((100, 100, 700, 700), outline=ink, width=120)
    logo.resize((200, 200), Image.LANCZOS).save(tmp_path / name, quality=85)
    found = cells_from(tmp_path / name, columns=40)
    radius = np.hypot(*np.mgrid[-19.5:20, -19.5:20])
    assert not found[(radius < 7.5) | (radius > 16.5), 3].any()
    ring = found[(radius > 10) & (radius < 14)]
    assert ring[:, 0].min() > 0.7 and (ink == "black" or found[found[..., 3] > 0, 1].max() < 0.15)


def test_black_letters_beside_a_coloured_mark_are_lit_but_an_outline_is_not(scene, tmp_path):
    logo = Image.new("RGBA", (40, 20))
    ImageDraw.Draw(logo).rectangle((2, 2, 15, 17), fill="red", outline="black")
    ImageDraw.Draw(logo).rectangle((22, 2, 36, 17), fill="black")
    logo.save(path := tmp_path / "logo.png")
    found = cells_from(path, columns=40)
    assert found[10, 30, :3].min() > 0.7 and found[10, 2, :3].max() == 0 and tuple(found[10, 8]) == (1, 0, 0, 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.png", None, "No such file"),
        ("empty.png", b"", "The file is empty"),
        ("notes.png", b"These are my notes, and no picture.", "not a picture"),
        ("clear.png", Image.new("RGBA", (9, 9)), "wholly transparent"),
        ("cut.svg", b"<svg xmlns='http://www.w3.org/2000/svg'><circle", "not a whole SVG"),
        ("blank.svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>", "no shapes"),
    ],
)
def test_a_bad_picture_names_the_file_and_the_cause(scene, tmp_path, name, content, message):
    path = tmp_path / name
    if content is not None:
        path.write_bytes(content) if isinstance(content, bytes) else content.save(path)
    good = api.add("firework/picture")
    expected, before = points(good, 50), census()
    for attempt in (
        lambda: api.add("firework/picture", picture=path),
        lambda: api.change(good, picture=path, columns=9),
    ):
        with pytest.raises(api.HaloError, match=f"{name}: .*{message}"):
            attempt()
        assert census() == before
    assert np.array_equal(points(good, 50), expected)


def test_painting_and_reloading_update_the_firework(scene, tmp_path):
    Image.new("RGBA", (4, 4), "red").save(path := tmp_path / "a.png")
    obj = api.add("firework/picture", picture=path, columns=4, launch_height=0)
    image = api.settings(obj).picture
    assert len(points(obj, 50)) == 64
    image.pixels = [0, 1, 0, 1] * 8 + [0, 0, 0, 0] * 8
    image.update_tag()  # as the end of a brush stroke does
    assert len(points(obj)) == 32 and tuple(cells_of(obj)[3, 0]) == (0, 1, 0, 1)
    Image.new("RGB", (4, 4), "blue").save(path)
    image.reload()
    assert len(points(obj, 51)) == 64 and tuple(cells_of(obj)[3, 0]) == (0, 0, 1, 1)
    assert len(bpy.data.images) == 2 and len(bpy.data.meshes) == 1


def test_a_saved_file_outlives_its_picture(scene, tmp_path):
    Image.fromarray(PICTURE).save(path := tmp_path / "a.png")
    expected = points(api.add("firework/picture", picture=path), 50)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    path.unlink()
    obj = reopen(tmp_path / "a.blend").objects[0]
    assert np.array_equal(points(obj, 50), expected)
    api.settings(obj).columns = 6
    assert cells_of(obj).shape == (4, 6, 4)


def test_text_reads_left_to_right_and_upright(scene):
    lit = cells_of(api.add("firework/word", text="L", columns=20))[..., 3]
    assert lit[:, 1].all() and lit[-1].all() and not lit[:15, -3:].any()
    with pytest.raises(api.HaloError, match="no shapes"):
        api.add("firework/word", text="  ")


@pytest.mark.parametrize("font", [None, CHINESE_FONT])
def test_chinese_text(scene, font):
    if font and not font.exists():
        pytest.skip("needs the fonts-wqy-microhei package")
    lit = cells_of(api.add("firework/word", text="十", font=font, columns=30))[..., 3]
    assert lit[:, 13:17].any(axis=1).all() and lit[8:20].any(axis=0).all() and not lit[:5, :8].any()


def test_an_svg_keeps_its_colours_holes_and_lines(scene, tmp_path):
    (path := tmp_path / "logo.SVG").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">'
        '<path fill="#ff8000" d="M0 0H20V20H0ZM5 5V15H15V5Z"/>'
        '<rect x="20" width="20" height="8" fill="blue"/><path d="M22 15H40" fill="none" stroke="red"/></svg>'
    )
    found = cells_from(path, columns=40)
    assert found[2, 2] == pytest.approx((1, 0.216, 0, 1), abs=0.01) and found[3, 30] == pytest.approx((0, 0, 1, 1))
    assert not found[10, 10, 3] and found[14:16, 30, 3].any() and not found[11, 30, 3]
    assert not bpy.data.curves and len(bpy.data.objects) == 1 and not bpy.data.collections
