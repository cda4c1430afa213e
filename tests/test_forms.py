"""Forms, morphs and dissolves, in Blender."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from PIL import Image
from support import (
    ENGINES,
    attribute,
    census,
    emitting,
    go_to,
    key,
    keyed,
    points,
    read_picture,
    render,
    reopen,
    save,
    select,
    studio,
    without_the_add_on,
)

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.blender.authoring import sizing
from halo_addon.blender.shapes import snapshots
from halo_addon.shapes import matching

PLAIN = {"count": 500, "turbulence": 0, "spin": 0, "twinkle": 0}


def form(shape, **settings):
    return api.add("form/classic", shape=shape, **PLAIN | settings)


def in_world(obj, frame=None):
    found = points(obj, frame)
    return found @ np.array(obj.matrix_world)[:3, :3].T + obj.matrix_world.translation


def cube(**placed):
    bpy.ops.mesh.primitive_cube_add(**placed)
    return bpy.context.object


def flag(folder):
    """Red on the left and blue on the right, twice as wide as high."""
    picture = Image.new("RGBA", (60, 40))
    picture.paste("#FF0000", (10, 10, 30, 30))
    picture.paste("#0000FF", (30, 10, 50, 30))
    picture.save(folder / "flag.png")
    return folder / "flag.png"


def bent_bar():
    """Its top follows a bone, which swings from frame 1 to 21."""
    bar = cube(scale=(0.3, 0.3, 2))
    bar.vertex_groups.new(name="Bone").add([each.index for each in bar.data.vertices if each.co.z > 0], 1, "REPLACE")
    bpy.ops.object.armature_add()
    rig = bar.modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    keyed(rig.pose.bones[0], "location", {1: (0, 0, 0), 21: (4, 0, 0)})
    return bar


def test_a_picture_gives_its_shape_and_colours_upright(scene, tmp_path):
    obj = form(flag(tmp_path), shape_size=6)
    (x, y, z), tint = points(obj).T, attribute(obj, "tint")
    assert (np.ptp(x), np.ptp(y), np.ptp(z)) == pytest.approx((6, 0, 3), abs=0.1)
    assert np.allclose(tint[x < -0.05], (1, 0, 0), atol=0.01) and np.allclose(tint[x > 0.05], (0, 0, 1), atol=0.01)


@pytest.mark.parametrize("engine", [*ENGINES, "HALO_FX"])
def test_a_halo_that_has_become_a_logo_has_its_colours(scene, tmp_path, engine):
    api.add("halo/galaxy", count=4000, particle_size=2, twinkle=0, morph_to=[flag(tmp_path)], morph=1, shape_light=1)
    studio(24, 32, engine=engine)
    picture = render(tmp_path)
    left, right = picture[11:21, 3:13].mean(axis=(0, 1)), picture[11:21, 19:29].mean(axis=(0, 1))
    assert 0.75 < left[0] < 1.3 and 0.75 < right[2] < 1.3 and left[1:].max() < 0.02 and right[:2].max() < 0.02
    assert picture[:6].max() < 0.01


def test_a_form_is_as_bright_at_any_count_and_size(scene, tmp_path):
    lights = []
    for count, size in ((2000, 1), (20_000, 1), (2000, 50)):
        obj = form("plane", count=count, shape_size=size, upright=False)
        studio(size * 0.8, 32, engine="HALO_FX")
        lights.append(render(tmp_path).mean())
        api.remove(obj)
    assert lights == pytest.approx([lights[0]] * 3, rel=0.05)


@pytest.mark.parametrize("hidden", [False, True])
def test_particles_stick_to_a_model_that_moves_and_deforms(scene, tmp_path, hidden):
    bar = keyed(bent_bar(), "location", {1: (0, 0, 0), 21: (0, 5, 0)})
    bar.hide_viewport = bar.hide_render = hidden
    go_to(1)
    obj = form(bar)
    obj.location, obj.scale = (3, 2, 1), (2, 2, 2)
    rest, bent = in_world(obj, 1), in_world(obj, 21)
    assert np.abs(rest).max(axis=0) == pytest.approx((0.3, 0.3, 2), abs=1e-4)
    assert np.allclose(bent - rest, np.outer((rest[:, 2] + 2) / 4, (4, 0, 0)) + np.array([0, 5, 0]), atol=1e-3)
    name = obj.name
    assert np.allclose(in_world(reopen(tmp_path / "a.blend").objects[name], 1), rest, atol=1e-4)


def test_every_route_agrees_on_a_model_with_more_faces_in_renders(scene, tmp_path):
    bar = bent_bar()
    bar.modifiers.new("Smooth", "SUBSURF").render_levels, bar.hide_render = 3, True
    form(bar, count=200, fill=3)
    studio(10, 32, view="FRONT", engine="HALO_FX")
    stills = [render(tmp_path, frame) for frame in (21, 11)]
    scene = reopen(tmp_path / "a.blend")
    scene.frame_start, scene.frame_end, scene.frame_step, scene.render.filepath = 11, 21, 10, str(tmp_path / "##")
    go_to(1)
    bpy.ops.render.render(animation=True)
    assert all(
        np.allclose(read_picture(tmp_path / f"{at}.exr"), still, atol=1e-3)
        for at, still in zip((21, 11), stills, strict=True)
    )
    assert np.abs(stills[0] - stills[1]).sum() > 0.3 * stills[0].sum()
    snapshot = snapshots.of(scene.objects["Classic"], scene.objects["Cube"])
    assert {"26", "386"} <= set(snapshot.keys())  # so no render spreads the particles anew


def test_edits_to_a_model_show_at_once(scene):
    model = cube()
    obj = form(model)
    model.location.x = 5
    assert points(obj)[:, 0].min() == pytest.approx(4)
    cube(location=(0, 0, 9)).parent = model
    assert (points(obj)[:, 2] > 5).mean() == pytest.approx(0.5, abs=0.02)
    model.data.transform(Matrix.Scale(3, 4))
    model.data.update()
    assert (points(obj)[:, 2] > 5).mean() == pytest.approx(0.1, abs=0.02)
    model.data.materials.append(emitting("Green", (0, 1, 0)))
    assert np.allclose(attribute(obj, "tint")[points(obj)[:, 2] < 5], (0, 1, 0))


def test_particles_flow_along_a_curve_and_write_it_on(scene):
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    obj = form(bpy.context.object, flow=1, thickness=0)
    before, after = points(obj, 1), points(obj, 13)
    assert np.allclose(np.linalg.norm(after, axis=1), 2, atol=0.01)
    assert np.linalg.norm(after - before, axis=1).mean() == pytest.approx(0.5, rel=0.05)
    api.change(obj, write=0.5, erase=0.1)
    assert (attribute(obj, "radius") > 0).mean() == pytest.approx(0.45, abs=0.04)


@pytest.mark.parametrize("preset", ["halo/gather", "sea/classic", "form/classic"])
def test_a_morph_runs_through_its_shapes_with_no_jump_and_leaves_no_trace(scene, tmp_path, preset):
    fewer = {"rows": 20, "columns": 20} if "sea" in preset else {"count": 400}
    obj = api.add(preset, **fewer, turbulence=0, speed=0)
    own = points(obj)
    api.change(obj, morph_to=[flag(tmp_path), cube(location=(0, 0, 9))], shape_size=4, upright=False)
    key(obj, "morph", {1: 0, 81: 2}, "LINEAR")
    frames = np.array([points(obj, frame) for frame in range(1, 82)])
    assert np.allclose(frames[0], own, atol=1e-5)
    assert np.abs(frames[40]).max(axis=0) == pytest.approx((2, 1, 0), abs=0.05)
    assert np.allclose(np.abs(frames[80] - (0, 0, 9)).max(axis=1), 1, atol=1e-4)
    assert np.linalg.norm(np.diff(frames, axis=0), axis=2).max() < 1
    assert np.array_equal(points(obj, 30), frames[29])
    assert 0.1 < attribute(obj, "tinted", 21).mean() < 0.9
    api.change(obj, morph_to=[])
    assert np.allclose(points(obj), own, atol=1e-5) and not attribute(obj, "tinted").any()


def test_a_turning_halo_takes_short_paths_whenever_it_sets_off(scene):
    obj = api.add("halo/gather", count=600, morph_to=["star"], morph_on_hover=True, hover_time=1)
    key(obj, "hover", {1: False, 200: True, 240: False, 500: True})
    for sets_off in (200, 500):
        ring, star = points(obj, sets_off), points(obj, sets_off + 30)
        best = np.square(ring - star[matching.match(ring, star)]).sum()
        assert np.square(ring - star).sum() < 1.05 * best and np.abs(star[:, 2]).max() == 0
        assert np.linalg.norm(star, axis=1).min() < 1


def test_no_slider_repeats_a_matching_that_it_does_not_change(scene, monkeypatch):
    effects = [
        api.add(preset, morph_to=["heart", cube()], morph=1.5, **fewer)
        for preset, fewer in (("halo/gather", {"count": 99}), ("sea/classic", {"rows": 9}), ("form/classic", PLAIN))
    ]
    monkeypatch.setattr(matching, "_matched", lambda *_: pytest.fail("matched again"))
    sliders = {"morph": 0.3, "morph_stagger": 0.1, "morph_swirl": 1, "shape_size": 9, "dissolve": 0.2, "brightness": 9}
    sliders |= {"turbulence": 1, "particle_size": 0.3, "spacing": 1, "height": 3, "thickness": 0.5}
    for obj in effects:
        for name in (name for name in sliders if hasattr(api.settings(obj), name)):
            setattr(api.settings(obj), name, sliders[name])
            points(obj)
        api.settings(obj).morph_to[0].scale, api.settings(obj).morph, obj.location.x = 2, 1.7, 5
        points(obj, 40)


@pytest.mark.parametrize("front", ["DIRECTION", "POINT", "NOISE"])
def test_a_dissolve_sweeps_from_whole_to_gone(scene, front):
    obj = form("plane", dissolve_front=front, dissolve_roughness=0, dissolve_wind=(0, 0, 1), dissolve_swirl=0)
    rest, shares = points(obj), []
    for api.settings(obj).dissolve in (1e-6, 0.25, 0.5, 1):
        shares.append((has_left := points(obj)[:, 2] > rest[:, 2] + 1e-4).mean())
        order = {"DIRECTION": rest[:, 0], "POINT": np.linalg.norm(rest, axis=1)}.get(front)
        if order is not None and 0 < shares[-1] < 1:
            assert np.percentile(order[has_left], 80) < np.percentile(order[~has_left], 20)
    assert shares[0] == 0 < shares[1] < shares[2] < shares[3] == 1 and not attribute(obj, "radius").any()
    api.settings(obj).dissolve = 0
    assert np.array_equal(points(obj), rest) and attribute(obj, "radius").all()


def test_a_model_vanishes_at_the_front_in_renders_and_bakes_and_comes_back(scene, tmp_path):
    model = cube(location=(1, 0, 0))
    model.data.materials.append(emitting("Green", (0, 1, 0)))
    studio(4, 32, view="FRONT", samples=4).frame_end = 3
    before = census()
    settings = {"dissolve_flight": 1, "dissolve_roughness": 0, "ember": 1, "ember_gradient": "#FF0000"}
    obj = form(model, vanish=True, dissolve_wind=(0, 0, 0), dissolve_swirl=0, **settings)
    key(obj, "dissolve", {1: 0, 3: 0.5}, "LINEAR")
    api.bake(obj)
    [baked] = without_the_add_on([save(tmp_path / "a.blend")], 1, 2, 3)
    api.free_bake(obj)
    for frame, edge in ((2, 24), (1, 16), (3, 32)):
        picture = render(tmp_path, frame)
        assert np.allclose(picture, baked[frame - 1], atol=0.02)
        red, green, _ = picture[10:22].mean(axis=0).T
        assert green[edge + 1 : 31].min(initial=1) > 0.9 and green[: edge - 2].max() < 0.1
        assert red[edge + 1 :].max(initial=0) < 0.01 and (frame == 1 or red[edge - 6 : edge - 3].min() > 0.02)
    api.remove(obj)
    assert not (model.hide_render or model.hide_viewport)
    assert all(census()[kind] == before[kind] for kind in ("objects", "meshes"))


def test_a_bake_goes_stale_when_a_shape_changes(scene):
    scene.frame_end, bar = 3, bent_bar()
    obj = form(bar, morph_to=[{"text": "A"}], morph=0.5)
    edits = (
        lambda: setattr(api.settings(obj).morph_to[0], "text", "B"),
        lambda: setattr(api.settings(obj).morph_to[0], "scale", 2),
        lambda: keyed(bar.modifiers[0].object.pose.bones[0], "location", {21: (0, 1, 0)}),
        lambda: setattr(obj, "location", (1, 0, 0)),
        lambda: bar.data.materials.append(emitting("Green", (0, 1, 0))),
    )
    for edit in edits:
        api.bake(obj)
        go_to(2)
        assert api.is_baked(obj)
        edit()
        assert not api.is_baked(obj)


def test_a_bad_shape_is_named_and_nothing_is_half_made(scene, tmp_path):
    bpy.ops.object.empty_add()
    empty, obj = bpy.context.object, form("star")
    wrapped = cube()
    wrapped.modifiers.new("Wrap", "NODES").node_group = tree = bpy.data.node_groups.new("Theirs", "GeometryNodeTree")
    tree.nodes.new("GeometryNodeObjectInfo").inputs[0].default_value = obj
    Image.new("RGBA", (4, 4)).save(tmp_path / "clear.png")
    expected, before = points(obj), census()
    for shape, cause in (
        (tmp_path / "lost.svg", "lost.svg"),
        (tmp_path / "clear.png", "clear.png.*transparent"),
        ("haert", "heart"),
        ({"text": " "}, "text"),
        ({"text": "a", "picture": "b"}, "must be"),
        (7, "must be"),
        (empty, "is empty"),
        (obj, "its own shape"),
        (wrapped, "refers back"),
    ):
        for change in ({"shape": shape}, {"morph_to": ["ring", shape]}):
            with pytest.raises(api.HaloError, match=cause):
                api.change(obj, **change)
    for settings, cause in (({"spread_on": "SURFACE"}, "no faces"), ({"count": 10**7, "trail_steps": 9}, "limit")):
        with pytest.raises(api.HaloError, match=cause):
            form("ring", **settings)
    assert census() == before and np.array_equal(points(obj), expected)
    api.change(obj, shape=(model := cube()))
    bpy.data.objects.remove(model)
    go_to(2)
    assert "has no object" in runtime.live_of(obj).error


def test_a_saved_preset_keeps_its_shapes_and_its_story(scene, tmp_path):
    obj = api.add("form/logo-reveal", count=300, start_frame=11, morph_to=[{"text": "Hi", "spin": 30}, flag(tmp_path)])
    (tmp_path / "elsewhere").mkdir()
    api.save_preset(obj, path := tmp_path / "elsewhere" / "sting.json")
    (tmp_path / "flag.png").unlink()
    assert json.loads(path.read_text())["keys"]["dissolve"][-1] == [7.4, 1]
    copy = api.add(path, start_frame=11)
    for frame in (100, 150):
        assert np.allclose(points(copy, frame), points(obj, frame), atol=1e-4)


def test_the_command_makes_a_sting_of_any_logo(run, tmp_path):
    options = ("--set", f"shape={flag(tmp_path)}", "--set", "count=3000", "--size", "64x36", "--transparent")
    assert run("render", "form/logo-reveal", *options, "-o", "sting.png")[0] == 0
    red, _, blue, alpha = np.asarray(Image.open(tmp_path / "sting.png"), float).T
    assert red[22, 18] > 200 > 60 > blue[22, 18] and blue[42, 18] > 200 and alpha[22, 18] > 200 > 60 > alpha[0, 0]


def test_a_loop_of_a_morphed_form_closes(scene):
    obj = form(
        "heart", spread_on="OUTLINE", flow=1, turbulence=0.2, loop=1, morph_to=[{"built_in": "STAR", "spin": 300}]
    )
    api.change(obj, morph=0.5)
    assert np.allclose(points(obj, 5), points(obj, 29), atol=1e-4) and not np.allclose(points(obj, 5), points(obj, 9))


@pytest.mark.parametrize("preset", ["halo/gaussian", "form/heart", "firework/ring"])
def test_the_size_keeps_the_look(scene, tmp_path, preset):
    obj, pictures = api.add(preset), []
    for size in (20, 0.5):
        api.resize(obj, size)
        studio(1.3 * size, 48, engine="HALO_FX")
        pictures.append(render(tmp_path, 40))
        assert obj.halo_fx_size == pytest.approx(size)
    assert pictures[0].sum() > 0 and np.abs(pictures[0] - pictures[1]).sum() < 0.02 * pictures[0].sum()


def test_the_menu_fits_an_effect_to_the_selected_object(scene):
    person = cube(location=(3, 0, 1), scale=(0.25, 0.2, 0.9))
    bpy.ops.halo_fx.add(preset="halo/gaussian")
    halo = bpy.context.object
    assert halo.location[:] == pytest.approx((3, 0, 1)) and sizing.size_of(halo) == pytest.approx(1.3 * 1.8)
    select(person)
    bpy.ops.halo_fx.add(preset="form/hologram")
    settings = api.settings(bpy.context.object)
    assert settings.shape.object == person and settings.scanline_size == pytest.approx(0.075 * 1.8 / 4)
