"""Shows, and the beats that they are cut to."""

import sys

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import census, drum_track, halo, points, write_sound

from halo_addon import api
from halo_addon.sound.beats import beats


def bursts(shells):
    return [api.settings(shell).burst_frame for shell in shells]


@given(st.floats(70, 180), st.integers(0, 999), st.sampled_from([0.0, 0.03, 0.1]), st.booleans())
def test_beats_are_found_to_the_frame(bpm, seed, noise, hats):
    samples, known = drum_track(bpm, 12, noise, seed, hats=hats)
    apart = np.abs(beats(samples)[:, None] - known)
    assert (apart.min(axis=1) < 1 / 60).mean() >= 0.95 and (apart.min(axis=0) < 1 / 60).mean() >= 0.9


@given(st.floats(70, 180), st.integers(0, 999))
def test_no_beat_falls_in_silence(bpm, seed):
    found = beats(drum_track(bpm, 16, seed=seed, silent=[(0, 2), (7, 10), (14, 16)])[0])
    assert len(found) > 7 and not ((found < 1.97) | ((found > 7.03) & (found < 9.97)) | (found > 14.03)).any()


@pytest.mark.parametrize("level", [0, 0.2])
def test_steady_noise_has_no_beats(level):
    assert not len(beats(np.random.default_rng(0).normal(0, level, 22_050 * 20).astype(np.float32)))


def test_a_folder_of_pictures_bursts_in_order_at_an_interval(scene, tmp_path):
    for name in ("10.png", "2.JPG", "1.png"):
        Image.new("RGB", (4, 4), "red").save(tmp_path / name)
    (tmp_path / "notes.txt").write_text("no picture")
    (tmp_path / "._1.png").write_text("left by macOS")
    shells = api.show(tmp_path, interval=0.5, columns=8)
    assert [api.settings(shell).picture.name for shell in shells] == ["1.png", "2.JPG", "10.png"]
    assert bursts(shells) == [25, 37, 49] and np.abs(np.diff([shell.location.x for shell in shells])).min() > 4


def test_each_shell_is_an_ordinary_object(scene):
    for frame in (90, 30, 60):
        scene.timeline_markers.new("", frame=frame)
    first, second, third = api.show(["firework/ring"], timing="markers")
    assert bursts((first, second, third)) == [30, 60, 90]
    assert not np.array_equal(points(first, 50), points(second, 80)) and not len(points(third, 20))
    api.settings(third).burst_frame = 10
    bpy.data.objects.remove(second)
    assert len(points(third, 21)) and api.gradient(first) != api.gradient(third)


def test_a_show_cut_to_a_sound(scene, tmp_path):
    samples, known = drum_track(100, 8, rate=48_000)
    path = write_sound(tmp_path / "音乐.wav", samples, 48_000, channels=2)
    for _ in range(2):
        assert bursts(api.show(sound=path, every=2)) == pytest.approx(1 + known[::2] * 24, abs=1)
    assert len(bpy.data.sounds) == 1


def test_a_bad_show_leaves_nothing(scene, tmp_path, monkeypatch):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a.png")
    (tmp_path / "b.png").write_text("no picture at all, this")
    quiet = write_sound(tmp_path / "quiet.wav", np.zeros(50_000))
    before = census()

    def refuses(message, *sources, **options):
        with pytest.raises(api.HaloError, match=message):
            api.show(*sources, **options)
        assert census() == before

    refuses(r"b\.png: It is not a picture", tmp_path)
    refuses("no markers", timing="markers")
    refuses("not one", "halo/drift")
    refuses("Did you mean 'interval'", intervall=2)
    refuses("from 0 to 5,000", shells=10**6)
    refuses(r"quiet\.wav: No beats", sound=quiet)
    refuses(r"b\.png: It is not a sound", sound=tmp_path / "b.png")
    monkeypatch.setitem(sys.modules, "aud", None)  # as in a build without audio
    refuses(r"quiet\.wav: This Blender was built without audio", sound=quiet)


def test_the_command_renders_a_show_with_its_sound(scene, tmp_path):
    write_sound(tmp_path / "a.wav", drum_track(120, 4)[0])
    arguments = ("--size", "64x36", "--samples", "1", "--frames", "20-30")
    done = halo(
        "show", "firework/ring", "--sound", "a.wav", "--set", "every=2", "-o", "a.mp4", *arguments, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert b"mp4a" in (tmp_path / "a.mp4").read_bytes()


def test_the_command_renders_a_logo(scene, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "logo.png")
    done = halo(
        "render", "firework/picture", "--set", "picture=logo.png", "-o", "a.png", "--size", "64x36", cwd=tmp_path
    )
    red, green, _ = Image.open(tmp_path / "a.png").convert("RGB").getpixel((32, 16))
    assert done.returncode == 0 and red > 200 and green < 40
