"""USD and Alembic exports."""

import warnings
from importlib import import_module

import bpy
import numpy as np
import pytest
from support import FAMILIES, FRAME, add_family, attribute, census, halo, points

from halo_addon import api
from halo_addon.blender.delivery import size, usd
from halo_addon.blender.delivery.exporting import Exporting


def read_back(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    if path.suffix == ".abc":
        bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
    else:
        bpy.ops.wm.usd_import(filepath=str(path))
    return next(obj for obj in bpy.data.objects if obj.type != "EMPTY")


@pytest.mark.parametrize("family", FAMILIES[:-1])
@pytest.mark.parametrize("suffix", [".usdc", ".usda", ".abc"])
def test_an_export_reads_back(scene, tmp_path, monkeypatch, family, suffix):
    monkeypatch.setattr(size, "PIECE", 75_000)
    scene.frame_start, scene.frame_end = 1, 14
    obj, names = add_family(family), ("position", "velocity", "radius", "color")
    obj.rotation_euler.x = 0
    api.change(obj, extra_attributes=True)
    expected = {frame: {name: attribute(obj, name, frame) for name in names} for frame in (7, 8, FRAME, 14)}
    moved = (points(obj, FRAME + 0.1) - points(obj, FRAME - 0.1)) * 24 / 0.2
    assert np.quantile(np.abs(expected[FRAME]["velocity"] - moved), 0.9) < 0.02 * np.abs(moved).mean()
    api.change(obj, extra_attributes=False, viewport_amount=20)
    is_points, before = obj.type == "POINTCLOUD", (points(obj).shape, census(), len(obj.modifiers))
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        api.export(obj, path := tmp_path / f"out{suffix}")
    assert (points(obj).shape, census(), len(obj.modifiers)) == before and (scene.frame_start, scene.frame_end) == (
        1,
        14,
    )
    lacking = ("radius", "color") if suffix == ".abc" and is_points else () if is_points else ("radius",)
    assert any("no sizes or colours" in str(each.message) for each in warned) == ("color" in lacking)
    found = read_back(path)
    for frame, wanted in expected.items():
        for name in set(names) - set(lacking):
            values = attribute(found, name, frame)
            if name == "color" and suffix == ".abc":  # which Blender reads back as bytes
                assert np.abs(values - wanted[name].clip(0, 1)).mean() < 0.01
            else:
                assert np.allclose(values, wanted[name], atol=1e-4), (name, frame)


def test_text_that_is_joined_from_pieces_is_what_blender_writes_whole(scene, tmp_path, monkeypatch):
    scene.frame_end, halo = 14, add_family("halo")
    api.export(halo, tmp_path / "whole.usda")
    monkeypatch.setattr(size, "PIECE", 130_000)
    api.export(halo, tmp_path / "joined.usda")
    assert (tmp_path / "joined.usda").read_text() == (tmp_path / "whole.usda").read_text()
    assert len(list(tmp_path.iterdir())) == 2
    assert Exporting([halo], scene, tmp_path / "a.usda").size == pytest.approx(
        (tmp_path / "whole.usda").stat().st_size, rel=0.3
    )


def test_joining_text_holds_no_file_open(scene, tmp_path, monkeypatch):
    """Windows keeps the name of a deleted file that is still open, and then cannot delete its folder."""
    monkeypatch.setattr(size, "PIECE", 1000)
    scene.frame_end = 6
    for _ in Exporting([api.add("halo/gather", count=3000)], scene, tmp_path / "a.usda").steps():
        for piece in tmp_path.glob("*/*.usdc"):
            piece.unlink()
        assert not list(tmp_path.glob("*/*.usdc"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.usda"]


@pytest.mark.parametrize("family", ["halo", "picture"])
def test_an_exports_extents_hold_its_points(scene, tmp_path, family):
    scene.frame_end = 50
    assert usd.can_append()
    api.export(add_family(family), tmp_path / "a.usdc")
    stage = import_module("pxr.Usd").Stage.Open(str(tmp_path / "a.usdc"))
    prim = next(prim for prim in stage.Traverse() if prim.HasAttribute("points"))
    for frame in range(1, 51):
        places, (low, high) = (np.array(prim.GetAttribute(name).Get(frame)) for name in ("points", "extent"))
        assert (places >= low - 1e-6).all() and (places <= high + 1e-6).all()  # USD stores no smaller change


@pytest.mark.parametrize("family", ["halo", "picture"])
@pytest.mark.parametrize("suffix", [".usdc", ".usda"])
def test_other_programs_get_a_display_color(scene, tmp_path, monkeypatch, family, suffix):
    monkeypatch.setattr(size, "PIECE", 75_000)
    scene.frame_start, scene.frame_end, obj = 7, 14, add_family(family)
    api.change(obj, extra_attributes=True)
    api.export(obj, path := tmp_path / f"a{suffix}")
    stage = import_module("pxr.Usd").Stage.Open(str(path))
    prim = next(prim for prim in stage.Traverse() if prim.HasAttribute("points"))
    shown = import_module("pxr.UsdGeom").Gprim(prim).GetDisplayColorPrimvar()
    assert shown.GetInterpolation() in ("vertex", "varying")
    for frame in (7, 10, 14):
        light = attribute(obj, "color", frame)[:, :3]
        assert np.allclose(shown.Get(frame), light / light.max(axis=1, keepdims=True).clip(1), atol=5e-3)


def test_colours_that_stay_the_same_are_exported_once(scene, tmp_path):
    scene.frame_end, halo = 12, api.add("halo/gather", count=100_000)
    api.export(halo, path := tmp_path / "a.usdc")
    assert path.stat().st_size < 100_000 * (12 * 24 + 2 * 16 + 8)
    api.change(halo, extra_attributes=True)
    expected = attribute(halo, "color", 12)
    assert np.abs(attribute(read_back(path), "color", 12) - expected).max() < 1e-3 * expected[:, :3].max()


def test_blenders_own_export_gives_motion(scene, tmp_path):
    scene.frame_end = 14
    expected = points(add_family("halo"), FRAME)
    bpy.ops.wm.usd_export(filepath=str(path := tmp_path / "own.usdc"), export_animation=True)
    assert np.array_equal(attribute(read_back(path), frame=FRAME), expected)


def test_export_mistakes(scene, tmp_path):
    obj = add_family("halo")
    (tmp_path / "there.abc").write_text("mine")
    for effect, name, message in (
        (obj, "a.fbx", "must end in"),
        (obj, "there.abc", "exists"),
        (add_family("ripple"), "a.usdc", "a ripple is a shader"),
    ):
        with pytest.raises(api.HaloError, match=message):
            api.export(effect, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["there.abc"]
    done = halo("export", "halo/gather", "--frames", "1-2", "-o", tmp_path / "a.abc")
    assert done.returncode == 0 and done.stderr.index("no sizes or colours") < done.stderr.index("0/2")
