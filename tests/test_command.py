"""The `halo` command."""

import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image
from support import SMALL, files, halo, plane, read_picture, save, studio

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.command import graphics, system
from halo_addon.kernels.halos.gather import Gather


def test_list_in_a_fresh_process(scene):
    listed = halo("list")
    assert listed.returncode == 0 and [line.split()[0] for line in listed.stdout.splitlines()] == api.presets()


def test_a_still_is_a_lit_effect_that_fits_a_dark_sky(run, tmp_path):
    code, out, err = run("render", "halo/gather", "-o", "still.png", "--size", "160x90", "--samples", "2")
    assert (code, out.strip()) == (0, str(tmp_path / "still.png")) and "1/1" in err
    picture = Image.open(tmp_path / "still.png").convert("L")
    left, top, right, bottom = picture.point(lambda value: value > 110).getbbox()
    assert left > 0 and top > 0 and right < 160 and bottom < 90 and bottom - top > 60
    assert picture.getpixel((1, 1)) < 40


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("a.png", ["a_0003.png", "a_0004.png"]),
        ("b##{x}.jpg", ["b03{x}.jpg", "b04{x}.jpg"]),
        ("deep/{er}#/", ["deep/{er}#/0003.png", "deep/{er}#/0004.png"]),
        ("光.mp4", ["光.mp4"]),
    ],
)
def test_outputs(run, tmp_path, output, expected):
    assert run("render", "halo/gather", "-o", output, "--frames", "3-4", *SMALL)[0] == 0
    assert files(tmp_path) == [str(Path(name)) for name in expected]
    if output.endswith(".mp4"):
        clip = bpy.data.movieclips.load(str(tmp_path / output))
        assert (clip.frame_duration, clip.size[:]) == (2, (64, 36))


def test_nothing_is_overwritten_unless_asked(run, tmp_path):
    (tmp_path / "a_0002.png").write_text("mine")
    arguments = ("render", "halo/gather", "-o", "a.png", "--frames", "1-2", *SMALL)
    code, _, err = run(*arguments)
    assert code == 1 and "--overwrite" in err and files(tmp_path) == ["a_0002.png"]
    assert run(*arguments, "--overwrite")[0] == 0 and Image.open(tmp_path / "a_0002.png").size == (64, 36)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("halo/gathr", "-o", "a.png"), "Did you mean 'halo/gather'?"),
        (("halo/gather", "-o", "a.png", "--set", "sped=1"), "Did you mean 'speed'?"),
        (("halo/gather", "-o", "a.png", "--set", "count=1e9"), "from 1 to 20,000,000"),
        (("halo/gather", "-o", "a.png", "--set", "count"), "NAME=VALUE"),
        (("halo/gather", "-o", "a.png", "--frames", "9-1"), "FIRST-LAST"),
        (("halo/gather", "-o", "a.avi"), "must be a folder/ or end in"),
        (("halo/gather", "-o", "a.mp4", "--transparent"), "cannot hold soft transparency"),
        (("halo/gather", "-o", "a.mp4", "--size", "65x36"), "even width"),
        (("halo/gather", "-o", "a.png", "--light-pass", "--engine", "halo"), "only for Cycles and EEVEE"),
        (("none.blend", "-o", "a.png"), "No such file"),
    ],
)
def test_a_mistake_is_one_line(run, tmp_path, arguments, message):
    code, _, err = run("render", *arguments)
    assert code != 0 and message in err and len(err.splitlines()) == 1 and not files(tmp_path)


def test_a_failure_inside_the_handler_fails_the_command(run, tmp_path, monkeypatch):
    api.add("halo/gather")
    studio(20)
    blend, draw = save(tmp_path / "shot.blend"), Gather.draw

    def failing(self, moment, canvas):
        if moment.frame == 2:
            raise MemoryError("no room")
        draw(self, moment, canvas)

    monkeypatch.setattr(Gather, "draw", failing)
    code, _, err = run("render", blend, "-o", "a.png", "--frames", "1-3", *SMALL)
    assert code == 1 and "MemoryError: no room" in err and files(tmp_path) == ["a_0001.png", "shot.blend"]


def test_set_changes_the_effects_of_a_blend(run, tmp_path):
    api.add("halo/gather")
    studio(20)
    blend = save(tmp_path / "shot.blend")
    assert run("render", blend, "-o", "a.png", "--set", "Gather.gradient=#ff0000", *SMALL)[0] == 0
    (_, red), (_, green), _ = Image.open(tmp_path / "a.png").convert("RGB").getextrema()
    assert red > 200 and green < 5


def test_presets_and_shows_take_our_engine_and_a_blend_keeps_its_own(run, tmp_path):
    def engine_of(*arguments):
        assert run(*arguments, "--overwrite")[0] == 0
        return bpy.context.scene.render.engine

    ours = "HALO_FX" if sys.platform == "linux" or graphics.work() else "CYCLES"
    api.add("halo/gather", count=50), studio(20)
    blend, still = save(tmp_path / "shot.blend"), ("-o", "a.png", *SMALL)
    assert engine_of("render", "halo/gather", *still) == ours
    assert engine_of("render", "halo/gather", *still, "--engine", "cycles") == "CYCLES"
    assert engine_of("render", blend, *still) == engine_of("show", blend, "--set", "shells=1", *still) == "CYCLES"
    assert engine_of("show", blend, "--set", "shells=1", "-o", "a.blend", "--engine", "eevee") == compat.EEVEE
    assert engine_of("show", "--set", "shells=1", "-o", "a.blend") == ours
    assert engine_of("render", "a.blend", *still) == ours
    assert engine_of("bake", "a.blend", "--frames", "1-2", "-o", "baked.blend") == "CYCLES"


def test_light_pass_adds_our_engines_light_to_the_scenes_own_picture(run, tmp_path):
    if sys.platform != "linux" and not graphics.work():
        pytest.skip("needs a graphics library")
    api.add("halo/gather", count=200, particle_size=0.4, brightness=0.3, gradient=["#FF0000"])
    plane(color=(0, 0.5, 0)), studio(30, 48, samples=1)
    blend = save(tmp_path / "shot.blend")
    for name, option in (("cycles", "--engine=cycles"), ("ours", "--engine=halo"), ("both", "--light-pass")):
        assert run("render", blend, "-o", f"{name}.exr", option)[0] == 0
    cycles, ours, both = (read_picture(tmp_path / f"{name}.exr") for name in ("cycles", "ours", "both"))
    assert np.abs(both - ours)[..., 0].mean() < 0.1 * np.abs(cycles - ours)[..., 0].mean()
    assert both[24, 24, 1] == pytest.approx(0.5, abs=0.01) and ours[24, 24, 1] < 0.01


@pytest.mark.skipif(sys.platform != "linux", reason="it hides Linux's graphics drivers")
def test_without_graphics_a_preset_says_so_and_uses_cycles(scene, tmp_path, monkeypatch):
    arguments = ("render", "halo/gather", *SMALL, "-o")
    done = halo(*arguments, "ours.png", cwd=tmp_path)
    assert done.returncode == 0 and all(line.startswith("ours.png [") for line in done.stderr.splitlines())
    for drivers in ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_ICD_FILENAMES"):
        monkeypatch.setenv(drivers, str(tmp_path / "none.json"))
    done = halo(*arguments, "cycles.png", cwd=tmp_path)
    assert done.returncode == 0 and "using Cycles" in done.stderr.splitlines()[0], done.stderr
    assert Image.open(tmp_path / "cycles.png").convert("L").getextrema()[1] > 100
    for option in ("--engine=halo", "--light-pass"):
        done = halo(*arguments, "refused.png", option, cwd=tmp_path)
        assert done.returncode == 1 and "apt install libegl1" in done.stderr and len(done.stderr.splitlines()) == 1
    assert files(tmp_path) == ["cycles.png", "ours.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="the packages are those of Linux")
def test_a_missing_library_names_its_package():
    error = ImportError("libXi.so.6: cannot open shared object file: No such file or directory")
    assert "apt install libxi6" in system.explain_import_error(error)
