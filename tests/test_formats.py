"""Transparency and the movie formats, as another program reads them."""

import io
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence
from support import drum_track, save, studio, write_sound

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.authoring import sound
from halo_addon.core import marks
from halo_addon.core.file_checks import file_is_whole
from halo_addon.pictures import gif

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")
SOFT = [f"--set={each}" for each in ("count=300", "particle_size=1.2", "brightness=0.25", "gradient=#FF6020")]
SHOT = ("halo/gather", *SOFT, "--size", "96x54", "--samples", "2", "--frames", "40-42")


def ffmpeg(path, *options):
    decoder = ("-c:v", "libvpx-vp9") if path.suffix == ".webm" else ()  # FFmpeg's own ignores alpha
    done = subprocess.run(["ffmpeg", "-v", "warning", *decoder, "-i", path, *options, "-"], capture_output=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


def decoded(path):
    """Frames of RGBA, from 0 to 1."""
    raw = ("-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt")
    if path.suffix == ".exr":
        planes = np.frombuffer(ffmpeg(path, *raw, "gbrapf32le"), "<f4").reshape(-1, 4, 54, 96)
        return np.moveaxis(planes[:, [2, 0, 1, 3]], 1, -1)
    return np.frombuffer(ffmpeg(path, *raw, "rgba"), np.uint8).reshape(-1, 54, 96, 4) / 255


@pytest.fixture
def rendered(run):
    def rendered(name, *options):
        code, out, err = run("render", *SHOT, "-o", name, *options)
        assert code == 0, err
        return np.concatenate([decoded(Path(line)) for line in out.splitlines()])

    return rendered


@needs_ffmpeg
def test_transparent_light_is_the_opaque_picture_over_black_and_keeps_its_colour_over_a_bright_sky(rendered):
    opaque, clear = rendered("opaque#.png")[..., :3], rendered("clear#.png", "--transparent")
    for found, tolerance in (
        (clear, 0.02),
        (rendered("a.mov", "--transparent"), 0.025),
        (rendered("a.webm", "--transparent"), 0.04),
    ):
        color, alpha = found[..., :3], found[..., 3:]
        assert found.shape == clear.shape and np.abs(alpha - clear[..., 3:]).mean() < 0.02
        is_lit = opaque[..., 0] > 0.1  # elsewhere the opaque picture shows its sky
        assert np.abs(color * alpha - opaque)[is_lit].mean() < tolerance and alpha[:, 0, 0].max() < 0.06
        over_sky = (color * alpha + np.array([0.6, 0.8, 1]) * (1 - alpha))[opaque[..., 0] > 0.7]
        assert len(over_sky) > 50 and (over_sky[:, 0] - over_sky[:, 2]).mean() > 0.4
        glow = color[(alpha[..., 0] > 0.08) & (alpha[..., 0] < 0.25)]
        assert len(glow) > 100 and glow[:, 0].mean() > 0.9  # premultiplied, it would be dark


@needs_ffmpeg
def test_a_transparent_exr_keeps_its_light_and_covers_it(rendered):
    opaque, clear = rendered("opaque#.exr"), rendered("clear#.exr", "--transparent")
    assert opaque[..., 0].max() > 0.5 and np.allclose(clear[..., :3], opaque[..., :3], atol=0.006, rtol=0.01)
    assert np.allclose(clear[..., 3], clear[..., :3].max(axis=-1).clip(0, 1), atol=1e-3)


@needs_ffmpeg
def test_every_opaque_movie_is_its_stills(rendered, tmp_path):
    stills = rendered("#.png")
    for name, tolerance in (("a.mp4", 0.025), ("a.mov", 0.005), ("a.webm", 0.025), ("a.gif", 0.005)):
        found = rendered(name)
        assert found.shape == stills.shape and found[..., 3].min() == 1, name
        assert np.abs(found - stills)[..., :3].mean() < tolerance, name
    assert (b"ap4h" if compat.VERSION >= (4, 5) else b"rle ") in (tmp_path / "a.mov").read_bytes()  # ProRes 4444
    assert Image.open(tmp_path / "a.gif").info["loop"] == 0


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mov", "a.webm"])
def test_a_movie_has_sound(scene, run, tmp_path, name):
    studio(4, 16, samples=1).render.ffmpeg.audio_mixrate = 44_100
    sound.play_in_scene(scene, write_sound(tmp_path / "a.wav", drum_track(120, seconds=2, noise=0.2)[0]))
    assert run("render", save(tmp_path / "shot.blend"), "--frames", "1-6", "-o", name)[0] == 0
    heard = np.frombuffer(ffmpeg(tmp_path / name, "-ac", "1", "-ar", "8000", "-f", "f32le"), "<f4")
    assert (np.abs(heard) > 0.05).nonzero()[0][-1] / 8000 == pytest.approx(0.25, abs=0.045)


def test_a_file_with_its_compositing_switched_off_gets_alpha_and_nothing_else(scene, run, tmp_path):
    api.add("halo/gather", count=200, particle_size=2, gradient=["#FF0000"])
    studio(60, 32, samples=1).render.image_settings.color_mode = "RGB"
    api.glow(10)
    scene.render.use_compositing, scene.render.compositor_device = False, "CPU"
    assert run("render", save(tmp_path / "shot.blend"), "-o", "a.png", "--transparent")[0] == 0
    alpha = np.asarray(Image.open(tmp_path / "a.png"))[..., 3]
    assert alpha.max() > 200 and alpha[:4].max() <= 1 and bpy.context.scene.render.film_transparent


def test_an_exr_gets_its_alpha_in_a_file_that_has_no_compositing(scene, run, tmp_path):
    api.add("halo/gather", count=200, particle_size=2), studio(60, 32, samples=1)
    assert run("render", save(tmp_path / "shot.blend"), "-o", "a.exr", "--transparent")[0] == 0
    pixels = np.array(bpy.data.images.load(str(tmp_path / "a.exr")).pixels[:]).reshape(-1, 4)
    assert pixels[0, 3] == 0 and pixels[:, 3].max() > 0.9


def as_gif(pictures):
    file = io.BytesIO()
    gif.write(file, pictures, [4] * len(pictures), gif.palette_of(pictures))
    return file


def read_gif(file):
    return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(file))])


@given(st.integers(1, 130), st.integers(1, 130), st.integers(1, 256), st.integers(0, 99))
def test_a_gif_of_few_colours_is_exact(width, height, count, seed):
    random = np.random.default_rng(seed)
    pictures = random.integers(256, size=(count, 3), dtype=np.uint8)[random.integers(count, size=(2, height, width))]
    assert np.array_equal(read_gif(as_gif(pictures)), pictures)


def test_a_gifs_gradients_average_out_to_their_colours():
    ramp = np.arange(256, dtype=np.uint8)
    picture = np.stack(np.broadcast_arrays(ramp, ramp[:, None], ramp // 2), axis=-1)
    error = read_gif(as_gif([picture]))[0] - picture.astype(float)
    assert np.abs(error.reshape(128, 2, 128, 2, 3).mean(axis=(1, 3))).mean() < 2


@given(st.integers(2, 500), st.floats(1, 120))
def test_a_gif_keeps_time_with_delays_that_browsers_obey(count, fps):
    delays = gif.timing(count, fps)
    assert min(delays.values()) >= 2 and abs(sum(delays.values()) - count * 100 / fps) < 2
    assert len(delays) == count or fps > 49


def test_a_gif_that_is_cut_anywhere_is_not_whole(tmp_path):
    (path := tmp_path / "a.gif").write_bytes(as_gif(np.arange(600, dtype=np.uint8).reshape(2, 10, 10, 3)).getvalue())
    marks.write(path, "c0de")
    assert file_is_whole(path) and marks.read(path) == "c0de" and len(read_gif(path)) == 2
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        assert not file_is_whole(path)
