"""SVGs as drawing programs write them. The expected pictures among the fixtures were drawn by librsvg."""

import base64
import gzip
import io
import socket
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image
from support import census, points, reopen

from halo_addon import api
from halo_addon.blender.sources import images, texts
from halo_addon.pictures import svg

FILES = Path(__file__).parent / "fixtures" / "svg"
RED = '<rect width="10" height="10" fill="red"/>'


def write(path, body):
    start = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 10 10">'
    path.write_text(f"{start}{body}</svg>", encoding="utf-8")
    return path


def drawn(path):
    return Image.open(io.BytesIO(svg.paint(path, texts.blenders_fonts())))


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(svg, "SIZE", 100)


@pytest.mark.parametrize("name", sorted(path.stem for path in FILES.glob("*.svg")))
def test_it_is_drawn_as_another_renderer_draws_it(scene, name):
    ours, theirs = (images.load(FILES / f"{name}{suffix}") for suffix in (".svg", ".expected.png"))
    ours, theirs = (np.reshape(image.pixels[:], (-1, 4)) for image in (ours, theirs))
    assert np.abs(ours * ours[:, 3:] - theirs * theirs[:, 3:]).mean() < 0.003


@pytest.mark.parametrize(
    "body",
    [
        '<style>:root{--a:#f00}.b{fill:var(--a)}</style><rect class="b" width="10" height="10"/>',
        '<rect width="10" height="10" fill="var(--unset, red)"/>',
        '<rect width="10" height="10" style="fill:#F00;fill:color(display-p3 0.92 0.2 0.14);fill-opacity:1"/>',
        '<rect width="10" height="10" style="fill: light-dark(rgb(255, 0, 0), rgb(9, 9, 9))"/>',
        '<rect width="10" height="10" fill="hsl(0deg 100% 50% / 100%)"/>',
        '<rect x="20" width="10" height="10" fill="red" style="transform: translateX(-20px)"/>',
        f"<style>@media (prefers-color-scheme: dark){{rect{{fill:blue}}}}</style>{RED}",
        f'{RED}<g display="none"><image width="10" height="10" href="../long-lost.png"/></g>',
    ],
)
def test_css_that_browsers_follow(tmp_path, body):
    assert drawn(write(tmp_path / "a.svg", body)).getcolors() == [(10_000, (255, 0, 0, 255))]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.svgz", lambda text: gzip.compress(text.encode())),
        ("a.SVG", lambda text: f"\ufeff{text}".encode()),
        ("a.svg", lambda text: text.encode("utf-16")),
        ("a.svg", lambda text: f'\r\n<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->{text}'.encode("latin-1")),
        ("a.svg", lambda text: text.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode()),
        ("a.svg", lambda text: f'<!DOCTYPE svg [<!ENTITY c "red">]>{text.replace("red", "&c;")}'.encode()),
        ("a.svg", lambda text: text.replace("viewBox", 'width="3mm" height="3mm" viewBox').encode()),
    ],
)
def test_however_it_was_saved(scene, tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved(write(tmp_path / "clean.svg", RED).read_text()))
    assert images.picture(images.load(tmp_path / name)) == pytest.approx(np.array([[(1, 0, 0, 1)]]))


def test_links_are_followed_only_inside_its_folder(tmp_path):
    (folder := tmp_path / "logo" / "my art").mkdir(parents=True)
    for place in (folder, tmp_path):
        Image.new("RGB", (2, 2), "red").save(place / "a.png")
    (folder / "out.png").symlink_to(tmp_path / "a.png")
    image = '<image width="10" height="10" xlink:href="{}"/>'.format
    write(folder / "in.svg", image("a.png"))
    nested = write(folder / "out.svg", image(tmp_path / "a.png")).read_bytes()
    for link in ("my art/a.png", "my%20art/in.svg", (folder / "a.png").as_uri()):
        assert drawn(write(folder.parent / "a.svg", image(link))).getpixel((50, 50)) == (255, 0, 0, 255)
    outside = ["../a.png", tmp_path / "a.png", (tmp_path / "a.png").as_uri(), "my art/out.png", "my art/out.svg"]
    bodies = [*map(image, outside), image(f"data:image/svg+xml;base64,{base64.b64encode(nested).decode()}")]
    bodies += ['<filter id="f"><feImage href="../a.png"/></filter><rect width="9" height="9" filter="url(#f)"/>']
    with socket.create_server(("127.0.0.1", 0)) as server:
        for body in [*bodies, image(f"http://127.0.0.1:{server.getsockname()[1]}/my art/a.png")]:
            with pytest.raises(api.HaloError, match="outside the SVG's folder"):
                drawn(write(folder.parent / "a.svg", body))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):  # nobody has called
            server.accept()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<image width="9" height="9" href="gone.png"/>', "'gone.png' cannot be drawn: No such file"),
        ('<image width="9" height="9" href="a.svg"/>', "run in a circle"),
        ('<rect x="50" width="9" height="9"/>', "no shapes to draw inside its view box"),
        ('<rect width="9" height="9" fill="oklch(0.7 0.2 150)"/>', "sRGB colours"),
        ('<text y="9">\U00012000</text>', r"U\+12000 CUNEIFORM SIGN A"),
        ("<g>" * 2000 + "</g>" * 2000, "nested too deeply"),
        (" " * svg.MAX_BYTES, "the limit for an SVG is 20,000,000"),
    ],
    ids=range(7),
)
def test_a_bad_one_names_the_file_and_the_cause(scene, tmp_path, monkeypatch, body, message):
    monkeypatch.setattr(svg, "FONT_FOLDERS", ())
    before = census()
    with pytest.raises(api.HaloError, match=rf"a\.svg: .*{message}"):
        api.add("firework/picture", picture=write(tmp_path / "a.svg", body))
    assert census() == before


def test_the_limit_also_holds_once_it_is_unzipped(tmp_path):
    (path := tmp_path / "a.svgz").write_bytes(gzip.compress(bytes(svg.MAX_BYTES + 1), 1))
    with pytest.raises(api.HaloError, match="Unzipped, it has more than 20,000,000 bytes"):
        drawn(path)


def ink(picture):
    alpha = picture.getchannel("A")
    return np.asarray(alpha.crop(alpha.getbbox()).resize((16, 8), Image.Resampling.BOX)) / 255


@pytest.mark.parametrize("words", ["Привет", "سلام عليكم", "Aदिल", "שלום 12 עולם"])
def test_live_text_is_shaped_on_a_machine_with_no_fonts(scene, tmp_path, monkeypatch, words):
    monkeypatch.setattr(svg, "FONT_FOLDERS", ())
    monkeypatch.setattr(svg, "SIZE", 600)
    ours = drawn(write(tmp_path / "a.svg", f'<text y="5" font-size="1.3" font-family="Lost, serif">{words}</text>'))
    expected = Image.fromarray((texts.picture(words)[::-1] * 255).astype(np.uint8))
    assert np.abs(ink(ours) - ink(expected)).mean() < 0.06


def test_an_embedded_font_is_used(tmp_path):
    font = next(font for font in texts.blenders_fonts() if "Mono" in font.name)
    face = f"@font-face{{font-family:'Brand';src:url(data:font/ttf;base64,{base64.b64encode(font.content).decode()})}}"
    text = '<text y="5" font-size="2" font-family="Brand">iiiiiiii</text>'
    assert drawn(write(tmp_path / "a.svg", f"<style>{face}</style>{text}")).getbbox()[2] > 90


def test_a_saved_file_needs_neither_the_svg_nor_its_fonts(scene, tmp_path, monkeypatch):
    path = write(tmp_path / "a.svg", '<text y="8" font-size="8" fill="red">Hi</text>')
    expected = points(api.add("firework/picture", picture=path), 50)
    path.unlink()
    monkeypatch.delattr(svg, "paint")
    assert np.array_equal(points(reopen(tmp_path / "a.blend").objects[0], 50), expected) and len(expected) > 999
    assert not bpy.data.images["a.svg"].filepath  # or unpacking would write over the SVG
