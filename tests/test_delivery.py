"""Motion blur and baking."""

import shutil
import subprocess
import sys
import time

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support import (
    ENGINES,
    FAMILIES,
    FRAME,
    ROOT,
    add_family,
    attribute,
    census,
    go_to,
    halo,
    is_a_warning,
    key,
    points,
    render,
    reopen,
    save,
    studio,
    without_the_add_on,
)

from halo_addon import api
from halo_addon.blender.context import paused
from halo_addon.blender.delivery import bake_node, baking, size


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", ["points", "quads", "baked"])
def test_a_streak_is_speed_times_shutter_long(scene, tmp_path, engine, kind):
    if kind == "quads":
        obj = api.add(
            "firework/picture",
            columns=1,
            burst_frame=-200,
            spread_time=0.1,
            hold_time=0,
            fade_time=99,
            gravity=30,
            size=0.1,
            twinkle=0,
        )
    else:
        obj = api.add("halo/gather", count=1, inner_radius=50, outer_radius=50, orbit_speed=30, particle_size=0.25)
    speed = np.linalg.norm(points(obj, 10.5)[-1] - points(obj, 9.5)[-1])
    if kind == "baked":
        scene.frame_end = 12
        api.bake(obj)
    camera = studio(2, 96, "FRONT" if kind == "quads" else "TOP", engine, samples=64).camera
    camera.location += Vector(points(obj, 10)[-1])

    def variance():
        light, place = render(tmp_path, 10).sum(axis=2), np.mgrid[:96, :96].reshape(2, -1) * 2 / 96
        return np.trace(np.cov(place, aweights=light.ravel().clip(0), ddof=0))

    sharp = variance()
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.8
    assert np.sqrt(12 * (variance() - sharp)) == pytest.approx(speed * 0.8, rel=0.08) and speed > 0.5


def test_a_baked_file_needs_no_add_on_and_a_live_one_owns_up(scene, tmp_path):
    expected, blends = [], []
    for family in FAMILIES:
        bpy.ops.wm.read_homefile(use_empty=True)
        obj, scene = add_family(family), studio(22, 96, samples=4)
        scene.frame_end, scene.render.use_motion_blur = 16, True
        key(obj, "brightness", {1: 1, 16: 4})
        expected.append([render(tmp_path, frame) for frame in (FRAME, 15)])
        go_to(2)
        blends.append(save(tmp_path / f"{family}-live.blend"))
        api.bake(obj)
        assert api.is_baked(obj) and scene.frame_current == 2
        blends.append(save(tmp_path / f"{family}.blend"))
    found = without_the_add_on(blends, FRAME, 15, 40)
    for family, wanted, live, baked in zip(FAMILIES, expected, found[::2], found[1::2], strict=True):
        assert np.abs(baked[:2] - wanted).mean() < 0.03 * np.mean(wanted) < 0.3 * np.abs(np.subtract(*wanted)).mean(), (
            family
        )
        assert is_a_warning(live[0]) and is_a_warning(baked[2]), family


def test_files_that_no_handler_hears_of_are_as_honest(scene, tmp_path):
    """Such as autosaves."""
    blends, expected = [], []
    for family in ("halo", "ripple"):
        bpy.ops.wm.read_homefile(use_empty=True)
        obj, scene = add_family(family), studio(22, 96, samples=2)
        scene.frame_end = 16
        save(tmp_path / "earlier.blend")
        for is_baked in (False, True):
            if is_baked:
                api.bake(obj)
                if family == "ripple":
                    api.hit(obj, (-4, -4, 0), frame=6)
            picture = render(tmp_path, FRAME)
            blends.append(tmp_path / f"{family}-{is_baked}.blend")
            bpy.data.libraries.write(str(blends[-1]), {scene})
        expected.append(picture)
    found = without_the_add_on(blends, FRAME)
    for wanted, live, baked in zip(expected, found[::2], found[1::2], strict=True):
        assert is_a_warning(live[0]) and np.abs(baked[0] - wanted).mean() < 0.01 * wanted.mean()
    bpy.ops.wm.open_mainfile(filepath=str(blends[0]))
    assert len(points(bpy.data.objects["Gather"], FRAME)) == 300


def test_a_bake_is_exact_small_and_can_be_freed(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(size, "PIECE", 5_000_000)
    scene.frame_end = 40
    obj = api.add("halo/gaussian", count=20_000, viewport_amount=10)
    twin = api.add("halo/gaussian", count=20_000)
    job = baking.plan(obj, scene, tmp_path / "bake")
    assert len(list(job.steps())) > 1
    written = sum(file.stat().st_size for file in tmp_path.rglob("*.*"))
    assert written == pytest.approx(job.size, rel=0.05) and written < 1.1 * 42 * 20_000 * 12
    for frame in (1, 40, 19, 20, 21):
        expected = points(twin, frame)
        go_to(3)
        with paused():
            found = attribute(obj, frame=frame)
        assert np.array_equal(found, expected)
    assert len(points(obj, 90)) == pytest.approx(2000, abs=2)
    api.free_bake(obj)
    assert not api.is_baked(obj) and len(obj.modifiers) == 1 and len(points(obj, 5)) == pytest.approx(2000, abs=2)


def test_a_bake_that_no_longer_matches_is_not_shown(scene, tmp_path):
    scene.frame_end = 30
    obj, twin = api.add("halo/gather", count=50), api.add("halo/gather", count=50)

    def both(edit):
        api.bake(obj)
        assert api.is_baked(obj)
        for each in (obj, twin):
            edit(each)
        assert np.array_equal(points(obj, 20), points(twin, 20)) and not api.is_baked(obj)

    both(lambda each: api.change(each, outer_radius=20))
    both(lambda each: key(each, "hover", {1: False, 5: True}))
    both(lambda each: key(each, "hover", {9: False}))
    both(lambda each: setattr(scene.render, "fps", 30))
    scene.render.fps = 24
    assert api.is_baked(obj)
    obj = reopen(tmp_path / "a.blend").objects["Gather"]
    assert api.is_baked(obj)
    api.settings(obj).seed = 5
    assert not reopen(tmp_path / "b.blend").objects["Gather"].modifiers[1].show_render


@pytest.mark.parametrize("mishap", ["cancelled", "disk fills", "no room"])
def test_a_bake_that_fails_leaves_the_earlier_one_whole(scene, tmp_path, monkeypatch, mishap):
    scene.frame_end = 10
    obj = api.add("halo/gather", count=1000)
    api.bake(obj, tmp_path)
    expected, before, files = points(obj, 7), census(), sorted(tmp_path.rglob("*"))
    monkeypatch.setattr(size, "PIECE", 50_000)
    call = bake_node._call

    def cut_short(*arguments):
        call(*arguments)
        for blob in tmp_path.glob("*/piece/blobs/*"):
            blob.write_bytes(blob.read_bytes()[:100])

    if mishap == "cancelled":
        steps = baking.plan(obj, scene, tmp_path).steps()
        next(steps)
        steps.close()
    else:
        monkeypatch.setattr(bake_node, "_call", cut_short)
        if mishap == "no room":
            usage = shutil.disk_usage(tmp_path)._replace(free=9)
            monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
        with pytest.raises(api.HaloError, match="disk"):
            api.bake(obj, tmp_path)
    assert api.is_baked(obj) and np.array_equal(points(obj, 7), expected)
    assert census() == before and sorted(tmp_path.rglob("*")) == files and len(obj.modifiers) == 2


def test_the_bake_command_writes_a_file_that_can_move(scene, tmp_path):
    add_family("halo")
    studio(22, 32, samples=2).frame_end = 14
    expected, source = render(tmp_path, FRAME), save(tmp_path / "live.blend")
    content = source.read_bytes()
    done = halo("bake", source, "-o", tmp_path / "out" / "baked.blend", "--to-disk")
    assert done.returncode == 0 and "about 0.1 MB" in done.stderr and source.read_bytes() == content, done.stderr
    (tmp_path / "out").rename(tmp_path / "moved")
    assert np.allclose(without_the_add_on([tmp_path / "moved" / "baked.blend"], FRAME)[0][0], expected, atol=1e-3)


def test_a_bake_whose_files_are_lost_is_never_a_frozen_effect(scene, tmp_path):
    studio(22, 96, samples=2).frame_end = 14
    expected = points(obj := add_family("halo"), FRAME)
    api.bake(obj, tmp_path / "cache")
    go_to(2)
    blend = save(tmp_path / "a.blend")
    (tmp_path / "cache").rename(tmp_path / "away")
    assert is_a_warning(without_the_add_on([blend], FRAME)[0][0])
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    obj = bpy.data.objects["Gather"]
    assert np.array_equal(points(obj, FRAME), expected) and not api.is_baked(obj)
    (tmp_path / "away").rename(tmp_path / "cache")
    go_to(2)
    assert not api.is_baked(obj) and np.array_equal(points(obj, FRAME), expected)
    obj = reopen(tmp_path / "b.blend").objects["Gather"]
    assert api.is_baked(obj) and np.array_equal(points(obj, FRAME), expected)
    next(tmp_path.glob("cache/*/meta/*12_*.json")).unlink()
    assert not api.is_baked(obj)


@pytest.mark.parametrize("copy", [False, True])
def test_a_bake_is_found_after_saving_in_another_folder(scene, tmp_path, copy):
    scene.frame_end = 14
    expected = points(obj := add_family("halo"), FRAME)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    api.bake(obj, "//cache")
    go_to(2)
    (other := tmp_path / "other" / "b.blend").parent.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(other), copy=copy)
    assert api.is_baked(obj) and np.array_equal(points(obj, FRAME), expected)
    bpy.ops.wm.open_mainfile(filepath=str(other))
    obj = bpy.data.objects["Gather"]
    assert api.is_baked(obj) and np.array_equal(points(obj, FRAME), expected)


def test_a_killed_bake_leaves_the_source_and_the_earlier_bake_whole(scene, tmp_path):
    expected = points(api.add("halo/gather", count=100_000), 3)
    scene.frame_end = 4
    output, short = tmp_path / "baked.blend", save(tmp_path / "short.blend")
    assert halo("bake", short, "-o", output, "--to-disk").returncode == 0
    scene.frame_end = 2000
    source = save(tmp_path / "long.blend")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    command = [sys.executable, "-m", "halo_addon.command.standalone", "bake", source, "-o", output]
    with subprocess.Popen([*command, "--to-disk", "--overwrite"], cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(tmp_path.glob("baked_bake/*"))) < 2:
            time.sleep(0.01)
        assert process.poll() is None
        process.kill()
    assert {path: path.read_bytes() for path in before} == before
    bpy.ops.wm.open_mainfile(filepath=str(output))
    assert api.is_baked(obj := bpy.data.objects["Gather"])
    with paused():
        assert np.array_equal(attribute(obj, frame=3), expected)


@pytest.mark.parametrize(
    "command",
    ["bake a.blend", "bake a.blend --to-disk", "export a.usdc", "export a.usda", "render a.png", "render a.exr"],
)
def test_a_disk_that_refuses_more_leaves_the_earlier_file_whole(scene, tmp_path, command):
    resource = pytest.importorskip("resource")
    api.add("halo/gather", count=20_000)
    studio(22, 300, samples=1).frame_end = 1 if "render" in command else 4
    source, (verb, name, *options) = save(tmp_path / "live.blend"), command.split()
    (output := tmp_path / name).write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        done = halo(verb, source, "-o", output, "--overwrite", *options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert output.read_text() == "earlier" and {path for path in tmp_path.rglob("*") if path.is_file()} == {
        source,
        output,
    }
