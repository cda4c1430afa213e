"""Pictures as people have them, as a firework's cells."""

import shutil
import struct
import zlib
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from support import attribute, census, points, reopen

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.core.color import to_linear, to_srgb
from halo_addon.pictures import background, cells

QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (200, 128, 64)]], np.uint8)
PICTURE = QUARTERS.repeat(16, axis=0).repeat(24, axis=1)
FILES = Path(__file__).parent / "fixtures" / "pictures"
LOSSLESS = {"a.jpg": {"quality": 100}, "a.webp": {"lossless": True}, "a.tif": {}}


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
    "a.gif": lambda path, pixels: Image.fromarray(pixels).save(path),
    "a.bmp": lambda path, pixels: Image.fromarray(pixels).save(path),
    "a.avif": lambda path, pixels: Image.fromarray(pixels).save(path, quality=100, subsampling="4:4:4", speed=10),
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


@pytest.mark.parametrize(("orientation", "name"), [*((turn, "a.jpg") for turn in range(1, 9)), (6, "a.webp")])
def test_a_phone_photo_comes_out_upright(scene, tmp_path, orientation, name):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PICTURE).save(path := tmp_path / name, exif=exif, quality=98, subsampling=0, lossless=True)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(path)))
    assert cells_from(path, columns=6)[..., :3] == pytest.approx(to_linear(upright[4::8, 4::8] / 255), abs=0.02)


@pytest.mark.parametrize(
    ("size", "shape"), [((1, 1), (64, 64)), ((5000, 3), (1, 64)), ((2, 900), (64, 1)), ((6000, 4500), (48, 64))]
)
def test_odd_sizes_keep_their_aspect(scene, tmp_path, size, shape):
    Image.new("RGB", size, "white").save(path := tmp_path / "odd.png", compress_level=1)
    found = cells_from(path, columns=64)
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
    ("paper", "ink", "name"),
    [
        ("white", "red", "a.png"),
        ("white", "red", "a.jpg"),
        ("black", "red", "a.jpg"),
        ("white", "black", "a.jpg"),
        (None, "black", "a.png"),
        ("#FAF0DC", "red", "a.jpg"),
        ("#DDDDDD", "black", "a.jpg"),
        ("#1A1A20", "red", "a.jpg"),
    ],
)
def test_a_logo_comes_out_as_the_logo(scene, tmp_path, paper, ink, name):
    logo = Image.new("RGB" if paper else "RGBA", (800, 800), paper)
    ImageDraw.Draw(logo).ellipse((100, 100, 700, 700), outline=ink, width=120)
    logo.resize((200, 200), Image.LANCZOS).save(tmp_path / name, quality=60)
    found = cells_from(tmp_path / name, columns=40)
    radius = np.hypot(*np.mgrid[-19.5:20, -19.5:20])
    assert not found[(radius < 7.5) | (radius > 16.5), 3].any()
    ring = found[(radius > 10) & (radius < 14)]
    assert ring[:, 0].min() > 0.7 and (ink == "black" or found[found[..., 3] > 0, 1].max() < 0.15)


@pytest.mark.parametrize("ink", [(10, 31, 92), (64, 64, 64)])
def test_dim_letters_are_lifted_in_their_own_hue_but_not_in_an_older_preset(scene, tmp_path, ink):
    logo = Image.new("RGBA", (40, 20))
    ImageDraw.Draw(logo).rectangle((2, 2, 15, 17), fill="red", outline=ink)
    ImageDraw.Draw(logo).arc((22, 2, 36, 17), 40, 320, fill=ink, width=4)
    logo.save(path := tmp_path / "logo.png")
    own, found = to_linear(np.array(ink) / 255), cells_from(path, columns=40)
    assert found[10, 23, :3] == pytest.approx(own / own.max() * 0.45, rel=1e-3)
    assert found[10, 2, :3] == pytest.approx(own, rel=1e-3) and tuple(found[10, 8]) == (1, 0, 0, 1)
    (tmp_path / "old.json").write_text('{"format": 1, "effect": "picture", "settings": {"columns": 40}}')
    assert cells_of(api.add(tmp_path / "old.json", picture=path))[10, 23, :3] == pytest.approx(own, rel=1e-3)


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
        ("phone.heic", b"\0\0\0\x18ftypheic" + bytes(99), "Save it as a PNG"),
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


def test_a_profile_is_honoured(scene, tmp_path):
    shutil.copy(FILES / "prophoto-is-D02020.png", tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as given:
        for name in ("a.jpg", "a.webp", "a.tif"):
            given.convert("RGB").save(tmp_path / name, icc_profile=given.info["icc_profile"], **LOSSLESS[name])
    for path in tmp_path.iterdir():
        assert 255 * to_srgb(cells_from(path, columns=1)[0, 0, :3]) == pytest.approx((0xD0, 0x20, 0x20), abs=4), path


def test_a_damaged_profile_is_ignored_and_a_picture_marked_as_data_is_left_alone(scene, tmp_path):
    Image.new("RGB", (2, 2), "red").save(path := tmp_path / "a.png", icc_profile=b"not a profile")
    assert tuple(cells_from(path, columns=1)[0, 0]) == (1, 0, 0, 1)
    image = bpy.data.images.load(str(FILES / "prophoto-is-D02020.png"))
    image.colorspace_settings.is_data = True
    assert 255 * cells_from(image, columns=1)[0, 0, :3] == pytest.approx((0x8C, 0x3D, 0x21), abs=1)


@pytest.mark.parametrize("opened_by_blender", [False, True])
def test_an_animated_gif_gives_its_first_drawn_frame_and_stays_in_the_file(scene, tmp_path, opened_by_blender):
    frames = [Image.new("RGBA", (8, 8)) for _ in range(3)]
    frames[1].paste("red", (0, 0, 4, 8)), frames[2].paste("blue", (4, 0, 8, 8))
    frames[0].save(path := tmp_path / "a.gif", save_all=True, append_images=frames[1:], disposal=2)
    api.add("firework/picture", picture=bpy.data.images.load(str(path)) if opened_by_blender else path, columns=2)
    path.unlink()
    assert cells_of(reopen(tmp_path / "a.blend").objects[0])[0].tolist() == [[1, 0, 0, 1], [0, 0, 0, 0]]


def test_a_soft_corner_does_not_keep_a_background(scene):
    found = cells_from(FILES / "white-background-one-soft-corner.png", columns=16)
    assert found[8, 8, 3] and not found[:3, :, 3].any()


@pytest.mark.parametrize("paper", ["#1050C0", None])
def test_a_coloured_ground_and_a_photo_stay_whole(scene, tmp_path, paper):
    noise = np.random.default_rng(3).integers(0, 255, (40, 40, 3), np.uint8)
    picture = Image.new("RGB", (40, 40), paper) if paper else Image.fromarray(noise)
    picture.paste("white", (10, 10, 30, 30))
    picture.save(path := tmp_path / "a.png")
    assert cells_from(path, columns=20)[..., 3].all()


@given(st.integers(0, 99), st.integers(1, 9))
def test_the_strongest_nearby_is_that_of_a_square(seed, reach):
    values = np.random.default_rng(seed).random((12, 23))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach), (2 * reach + 1,) * 2)
    assert np.array_equal(background.strongest_nearby(values, reach), windows.max(axis=(2, 3)))


def test_a_preset_gives_small_print_the_sparks_that_it_needs(scene, tmp_path):
    logo = Image.new("RGBA", (600, 600))
    ImageDraw.Draw(logo).ellipse((150, 50, 450, 350), fill="red")
    logo.save(plain := tmp_path / "plain.png")
    for left in range(100, 500, 8):
        logo.paste("white", (left, 450, left + 4, 480))
    logo.save(path := tmp_path / "tagline.png")
    found = cells_from(path)
    strokes = found[len(found) * 465 // 600, :, 1] > 0.5
    assert np.count_nonzero(np.diff(strokes)) == 100 and len(found) <= 512
    assert len(cells_from(plain)) == 64 and len(cells_from(path, columns=64)) == 64
    (older := tmp_path / "older.json").write_text('{"format": 1, "effect": "picture", "settings": {}}')
    assert len(cells_of(api.add(older, picture=path))) == 64


def test_a_picture_past_the_limit_is_refused_by_its_header(scene, tmp_path):
    Image.new("RGB", (1, 1)).save(png := tmp_path / "a.png")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + png.read_bytes()[24:29]
    png.write_bytes(png.read_bytes()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png.read_bytes()[33:])
    (hdr := tmp_path / "a.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 20000\n")
    (exr := tmp_path / "a.exr").write_bytes(
        b"v/1\x01\2\0\0\0dataWindow\0box2i\0" + struct.pack("<5i", 16, 0, 0, 19_999, 19_999)
    )
    theirs = Image.MAX_IMAGE_PIXELS
    for path in (png, hdr, exr):
        with pytest.raises(api.HaloError, match=f"{path.name}: It has 400,000,000 pixels; the limit is 200,000,000"):
            api.add("firework/picture", picture=path)
    assert theirs == Image.MAX_IMAGE_PIXELS and not bpy.data.images


def test_an_older_file_keeps_its_words_logo_and_model_spark_for_spark(scene):
    bpy.ops.wm.open_mainfile(filepath=str(FILES / "format1.blend"))
    expected = np.load(FILES / "format1.npz")
    for name in ("Word", "Logo", "Drawing", "Model"):
        assert points(bpy.data.objects[name], 30) == pytest.approx(expected[name], abs=1e-4), name
    assert attribute(bpy.data.objects["Model"], "tint") == pytest.approx(expected["tints"], abs=1e-5)
    api.change(word := bpy.data.objects["Word"], text="Halo,")
    assert len(points(word, 30)) != len(expected["Word"])
