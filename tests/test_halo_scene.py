"""Halos in Blender: keys, drivers, edits and renders."""

import bpy
import numpy as np
import pytest
from support import (
    ENGINES,
    HALOS,
    Bench,
    attribute,
    curves,
    go_to,
    halo,
    key,
    points,
    radii,
    read_picture,
    render,
    save,
    studio,
)

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.effects.catalogue import EFFECTS


@pytest.mark.parametrize("kind", HALOS)
def test_a_preset_plays_its_kernel_at_any_frame(scene, kind):
    obj = api.add(f"halo/{kind}")
    key(obj, "hover", {1: False, 25: True, 49: False})
    bench = Bench(kind, [1, 2])
    assert obj.type == "POINTCLOUD"
    for frame in (60, 3, 30.25, -40, 100_000, 25):
        assert np.allclose(points(obj, frame), bench.at((frame - 1) / 24), atol=1e-3)


def test_time_is_seconds_since_the_start_at_any_rate(scene):
    expected = points(api.add("halo/gather"), 49)
    scene.frame_start, scene.render.fps = 101, 60
    obj = api.add("halo/gather")
    assert np.allclose(points(obj, 221), expected, atol=1e-5)
    scene.frame_start = 200  # as `blender -s` does for each chunk on a farm
    assert np.allclose(points(obj, 221), expected, atol=1e-5)


@pytest.mark.parametrize("kind", HALOS)
def test_a_keyed_speed_is_integrated(scene, kind):
    steady, slowing = api.add(f"halo/{kind}"), api.add(f"halo/{kind}")
    key(slowing, "speed", {25: 1, 73: 0}, "LINEAR")
    assert np.allclose(points(slowing, 73), points(steady, 49), atol=1e-4)
    assert np.array_equal(points(slowing, 500), points(slowing, 73))


@pytest.mark.parametrize("kind", HALOS)
def test_keyed_radii_stretch_the_ring_without_shuffling_it(scene, kind):
    fixed, growing = (api.add(f"halo/{kind}", inner_radius=8, outer_radius=12) for _ in range(2))
    key(growing, "inner_radius", {5000: 0, 5100: 8}, "LINEAR")
    key(growing, "outer_radius", {5000: 0, 5100: 12}, "LINEAR")
    assert np.allclose(points(growing, 5050), points(fixed, 5050) / 2, atol=0.1)
    assert np.allclose(points(growing, 5200), points(fixed, 5200), atol=1e-3)


def test_editing_keys_takes_effect(scene):
    obj = api.add("halo/gather")
    curve = key(obj, "hover", {1: False, 10: True})
    assert radii(obj, 60).mean() < 5.6
    curve.keyframe_points[1].co_ui.x = 100
    assert radii(obj).mean() > 7.4
    curve.keyframe_points[1].co_ui.x = 10
    assert radii(obj, 61).mean() < 5.6
    curve.mute = True
    api.settings(obj).hover = False
    assert radii(obj, 62).mean() > 7.4
    curve.mute = False
    assert radii(obj, 63).mean() < 5.6
    curves(obj).remove(curve)
    api.settings(obj).hover = False
    assert radii(obj, 64).mean() > 7.4


def test_a_slider_answers_with_no_change_of_frame(scene):
    obj = api.add("halo/gather")
    api.settings(obj).outer_radius = 20
    assert radii(obj).max() > 18
    api.settings(obj).count = 77
    api.settings(obj).size_spread, api.settings(obj).particle_size = 0, 0.5
    assert attribute(obj, "radius").tolist() == [0.25] * 77
    assert len(bpy.data.pointclouds) == 1 and len(bpy.data.scenes) == 1


def test_bounds_follow_the_points(scene):
    obj = api.add("halo/gather")
    key(obj, "outer_radius", {1: 10, 20: 100})
    for frame in (1, 20, 1):
        reach = np.ptp(points(obj, frame)[:, 0])
        assert obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).dimensions.x == pytest.approx(reach, rel=0.05)


def test_drawing_never_touches_a_copy_of_the_data(scene):
    obj = api.add("halo/gather")
    before, copy = points(obj, 1), obj.data.copy()
    go_to(50)
    assert np.array_equal([point.co[:] for point in copy.points], before)


def test_keys_are_offered_only_where_they_work(scene):
    obj = api.add("halo/gaussian")
    for setting in EFFECTS["gaussian"].plain:
        assert api.settings(obj).bl_rna.properties[setting.name].is_animatable == setting.use.keyable
    with pytest.raises(TypeError):
        api.settings(obj).keyframe_insert("count")


def drive(obj, name, expression, **variables):
    driver = api.settings(obj).driver_add(name).driver
    for label, (owner, path) in variables.items():
        variable = driver.variables.new()
        variable.name, variable.targets[0].id, variable.targets[0].data_path = label, owner, path
    driver.expression = expression
    return driver


def moving_empty(scene):
    empty = bpy.data.objects.new("Control", None)
    scene.collection.objects.link(empty)
    for frame, x in ((25, 1), (73, 0)):
        empty.location.x = x
        empty.keyframe_insert("location", frame=frame)
    return empty


def test_drivers_are_followed_through_time(scene):
    keyed, driven = api.add("halo/gaussian"), api.add("halo/gaussian")
    key(keyed, "hover", {1: False, 30: True})
    key(keyed, "speed", {25: 1, 73: 0})
    drive(driven, "hover", "frame >= 30")
    drive(driven, "speed", "x", x=(moving_empty(scene), "location[0]"))
    for frame in (90, 20, 45):
        assert np.allclose(points(driven, frame), points(keyed, frame), atol=2e-3)


def test_a_driver_whose_past_is_unknown_says_so_and_can_be_keyed(scene):
    keyed, driven = api.add("halo/gaussian"), api.add("halo/gaussian")
    key(keyed, "speed", {25: 1, 73: 0})
    variable = drive(driven, "speed", "var").variables.new()
    variable.type = "LOC_DIFF"
    variable.targets[0].id, variable.targets[1].id = moving_empty(scene), keyed
    go_to(50)
    assert "'speed' must be known at every frame" in runtime.live_of(driven).error
    assert len(points(keyed)) == 3000 and not len(attribute(driven))
    with bpy.context.temp_override(object=driven):
        bpy.ops.halo_fx.bake_keys()
    assert np.allclose(points(driven, 90), points(keyed, 90), atol=2e-3)


def test_any_driver_works_on_a_setting_with_no_past(scene):
    obj = api.add("halo/gather", size_spread=0)
    variable = drive(obj, "particle_size", "var").variables.new()
    variable.type = "LOC_DIFF"
    variable.targets[0].id, variable.targets[1].id = moving_empty(scene), obj
    assert attribute(obj, "radius", 49) == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_halo_glows_in_its_gradient_and_opacity(scene, tmp_path, engine):
    obj = api.add(
        "halo/gather",
        gradient=["#FF0000", "#0000FF"],
        gradient_offset=2.49,
        gradient_span=0.02,
        particle_size=0.4,
        opacity=[[0.49, "#FFFFFF"], [0.51, "#000000"]],
    )
    obj.location.x, obj.scale = 100, (2, 2, 2)
    studio(44, engine=engine).camera.location.x = 100
    picture = render(tmp_path, 10)
    y, x = np.mgrid[-11:11:128j, -11:11:128j]
    radius, upper = np.hypot(x, y), y > 1
    assert picture[upper & (radius > 6) & (radius < 7)].mean(axis=0) @ (1, -50, -50) > 0.3
    assert picture[upper & (radius > 8) & (radius < 9)].mean(axis=0) @ (-50, -50, 1) > 0.3
    assert picture[y < -1].max() < 1e-3 and picture[radius < 4].max() < 1e-3


def test_a_dot_is_the_same_in_both_engines_at_any_scale(scene, tmp_path):
    obj = api.add(
        "halo/gather", count=1, inner_radius=0, outer_radius=0, particle_size=1, size_spread=0, gradient="#FFFFFF"
    )
    studio(4, 64)
    totals = []
    for scene.render.engine in ENGINES:
        for scale in (1, 3):
            obj.scale = (scale,) * 3
            totals.append(render(tmp_path).sum() / scale**2)
    assert totals == pytest.approx([totals[0]] * 4, rel=0.05) and totals[0] > 10


@pytest.mark.parametrize("persistent", [True, False])
def test_an_animation_matches_frames_from_fresh_processes(scene, tmp_path, persistent):
    obj = api.add("halo/gaussian", particle_size=0.6, orbit_speed=30, twinkle=1)
    key(obj, "hover", {1: False, 21: True})
    key(obj, "brightness", {20: 1, 24: 3})
    studio(30, 64, samples=2)
    scene.render.use_persistent_data = persistent
    scene.frame_start, scene.frame_end, scene.frame_step = 20, 24, 2
    blend = save(tmp_path / "shot.blend")
    compat.set_output_format(scene.render.image_settings, "OPEN_EXR")
    scene.render.filepath = str(tmp_path / "run_##")
    bpy.ops.render.render(animation=True)
    run = {frame: read_picture(tmp_path / f"run_{frame}.exr") for frame in (24, 20, 22)}
    assert np.abs(run[20] - run[22]).max() > 0.1
    for frame, expected in run.items():
        assert halo("render", blend, "--frames", frame, "-o", tmp_path / f"{frame}.exr").returncode == 0
        assert np.allclose(read_picture(tmp_path / f"{frame}.exr"), expected, atol=1e-4)
