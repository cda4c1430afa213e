"""A model as a shape: its motion in trails and velocities, its snapshot through edits, and its vanishing."""

import bpy
import numpy as np
import pytest
from support import attribute, census, go_to, key, keyed, points, render, reopen, save, select, studio

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.shapes import matching

COUNT = 200


def form(shape, **settings):
    return api.add("form/classic", shape=shape, **{"count": COUNT, "twinkle": 0} | settings)


def cube(**placed):
    bpy.ops.mesh.primitive_cube_add(**placed)
    return bpy.context.object


def tumbling():
    model = keyed(cube(), "rotation_euler", {1: (0, 0, 0), 49: (0, 2, 3)}, "LINEAR")
    return keyed(model, "location", {1: (-3, 0, 0), 49: (3, 0, 0)}, "LINEAR")


def in_world(obj, frame=None):
    found = points(obj, frame)
    return found @ np.array(obj.matrix_world)[:3, :3].T + obj.matrix_world.translation


def update():
    bpy.context.view_layer.update()


def delete(obj):
    select(obj)
    bpy.ops.object.delete()
    update()


def is_hidden(obj):
    assert obj.hide_viewport == obj.hide_render
    return obj.hide_render


def solids():
    return [obj for obj in bpy.data.objects if "Vanishing" in obj.name]


@pytest.mark.parametrize("moving", ["model", "form", "both"])
def test_a_trail_lies_where_the_model_was(scene, moving):
    model = cube() if moving == "form" else tumbling()
    obj = form(model, trail_steps=1, trail_time=1)
    if moving != "model":
        keyed(obj, "location", {1: (0, 0, 0), 49: (0, 9, 0)})
    for _ in range(2):
        trail = in_world(obj, 30)[COUNT:]
        assert np.allclose(trail, in_world(obj, 18)[:COUNT], atol=1e-4)
        keyed(model, "scale", {18: (2, 2, 2), 30: (1, 1, 1)})


def test_the_classic_form_stays_on_its_shape(scene):
    assert np.allclose(np.abs(points(api.add("form/classic", shape=cube()), 200)).max(axis=1), 1, atol=1e-5)


def test_a_trail_follows_an_edit_that_leaves_the_present_pose_alone(scene):
    obj = form(model := cube(), trail_steps=1, trail_time=1)
    points(obj, 30)
    keyed(model, "location", {18: (5, 0, 0), 30: (0, 0, 0)})
    head, trail = points(obj).reshape(2, COUNT, 3)
    assert np.allclose(trail - head, (5, 0, 0), atol=1e-4)


def test_velocity_has_the_model_s_motion(scene):
    obj = form(tumbling(), extra_attributes=True)
    expected = (points(obj, 20.25) - points(obj, 19.75)) * 2 * scene.render.fps
    assert np.abs(expected).max() > 3 and np.allclose(attribute(obj, "velocity", 20), expected, atol=0.02)


def test_a_simulated_model_refuses_trails_but_not_velocities(scene):
    model = cube()
    model.modifiers.new("Cloth", "CLOTH")
    assert len(points(form(model, extra_attributes=True), 2)) == COUNT
    with pytest.raises(api.HaloError, match=r"simulated.*stay_behind"):
        form(model, trail_steps=1)


def test_a_render_with_more_vertices_has_the_trail_too(scene, tmp_path):
    model = tumbling()
    smooth = model.modifiers.new("Smooth", "SUBSURF")
    smooth.render_levels, model.hide_render = 2, True
    go_to(1)
    form(model, trail_steps=1, trail_time=2, particle_size=0.3)
    studio(12, 48, view="FRONT", engine="HALO_FX")
    estimated = render(tmp_path, 37)
    go_to(1)
    smooth.levels = 2
    update()
    exact = render(tmp_path, 37)
    assert exact[:, :22].sum() > 0 and np.abs(estimated - exact).sum() < 0.01 * exact.sum()


def test_a_modifier_that_is_added_later_renders_alike_before_and_after_saving(scene, tmp_path):
    model = keyed(cube(), "scale", {1: (1, 1, 1), 21: (3, 1, 1)})
    model.hide_render = True
    form(model, fill=1)
    model.modifiers.new("Smooth", "SUBSURF").render_levels = 2
    studio(6, 32, view="FRONT", engine="HALO_FX")
    unsaved = render(tmp_path, 21)
    before = census()
    for scene.camera.location.y in (-49, -50):
        update()
    assert census() == before
    go_to(1)
    reopen(tmp_path / "a.blend")
    assert np.allclose(render(tmp_path, 21), unsaved, atol=1e-3)


def test_touching_an_animated_model_or_a_failed_change_spreads_nothing_anew(scene):
    model = keyed(tumbling(), "scale", {1: (1, 1, 1), 49: (3, 1, 1)})
    go_to(1)
    obj = form(model)
    expected = points(obj, 40)
    for model.hide_viewport in (True, False):
        assert np.array_equal(points(obj), expected)
    with pytest.raises(api.HaloError, match="no faces"):
        api.change(obj, shape="ring", spread_on="SURFACE")
    assert np.array_equal(points(obj), expected)


def test_particles_are_spread_anew_after_edit_mode(scene):
    obj = form(model := cube())
    select(model)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.resize(value=(9, 1, 1))
    assert np.abs(points(obj)[:, 0]).max() == pytest.approx(9)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert (np.abs(points(obj)[:, 0]) > 8.999).mean() == pytest.approx(1 / 19, abs=0.02)


@pytest.mark.parametrize("preset", ["form/classic", "emitter/classic"])
def test_a_duplicate_that_comes_with_its_model_follows_that_one(scene, tmp_path, preset):
    model = keyed(tumbling(), "scale", {1: (1, 1, 1), 49: (3, 1, 1)})
    go_to(1)
    obj = api.add(preset, shape=model, **{"count": COUNT} if "form" in preset else {"rate": 50})
    select(obj)
    model.select_set(True)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    update()
    assert api.settings(copy).shape.object != model
    api.settings(copy).shape.object.hide_viewport = True
    assert np.allclose(points(copy, 30), points(obj), atol=1e-4)


@pytest.mark.parametrize("preset", ["form/classic", "emitter/classic"])
def test_a_bake_of_a_turning_model_stays_in_use(scene, tmp_path, preset):
    model = tumbling()
    model.shape_key_add()
    (dent := model.shape_key_add()).data[0].co.z = 3
    keyed(dent, "value", {1: 0, 49: 1})
    go_to(1)
    obj = api.add(preset, shape=model, trail_steps=1, **{"count": COUNT} if "form" in preset else {"rate": 50})
    scene.frame_start, scene.frame_end, name = 30, 31, obj.name
    expected = points(obj, 31)
    api.bake(obj)
    for scene.frame_current, model.hide_viewport in ((1, False), (31, True)):
        assert api.is_baked(obj)
    assert np.allclose(points(obj), expected, atol=1e-4) and api.is_baked(reopen(tmp_path / "a.blend").objects[name])


def test_appending_a_form_brings_its_model_and_nothing_else(scene, tmp_path):
    obj = form(tumbling())
    name, names, expected = obj.name, census()["objects"], points(obj, 30)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(library / "Object"), filename=name)
    assert census()["objects"] == names and np.array_equal(points(bpy.data.objects[name], 30), expected)


def test_a_model_may_grow_from_nothing(scene):
    model = keyed(cube(), "scale", {1: (0, 0, 0), 21: (1, 1, 1)})
    go_to(1)
    obj, stream = form(model), api.add("emitter/classic", shape=model, velocity=0, gravity=0, life=0.5)
    assert not attribute(obj, "radius", 1).any()
    assert np.allclose(np.abs(points(obj, 40)).max(axis=1), 1, atol=1e-4) and attribute(obj, "radius").all()
    assert np.allclose(np.abs(points(stream)[attribute(stream, "radius") > 0]).max(axis=1), 1, atol=1e-4)
    (flat := cube()).scale = (0, 0, 0)
    with pytest.raises(api.HaloError, match="scale of 0"):
        form(flat)


def test_a_flow_on_a_growing_model_is_matched_once(scene, monkeypatch):
    bpy.ops.curve.primitive_bezier_circle_add()
    obj = form(keyed(bpy.context.object, "scale", {1: (1, 1, 1), 60: (3, 3, 3)}), flow=1, morph_to=["star"])
    key(obj, "morph", {20: 0, 60: 1})
    points(obj, 30)
    monkeypatch.setattr(matching, "_matched", lambda *_: pytest.fail("matched again"))
    points(obj, 31)


def test_deleting_a_vanishing_form_shows_its_model_and_undo_hides_it(scene):
    name, before = cube().name, census()
    obj = form(scene.objects[name], vanish=True)
    update()
    bpy.ops.ed.undo_push()
    delete(obj)
    assert not is_hidden(scene.objects[name]) and census()["objects"] == before["objects"]
    bpy.ops.ed.undo_push()
    for step, hidden in ((bpy.ops.ed.undo, True), (bpy.ops.ed.redo, False)):
        step()
        go_to(2)
        assert is_hidden(bpy.data.objects[name]) == hidden == len(solids())


@pytest.mark.parametrize("second", ["added", "duplicated", "duplicated with its solid"])
def test_a_model_stays_hidden_until_the_last_of_its_forms_goes(scene, second):
    model = cube()
    first = form(model, vanish=True)
    model.name, first.name = "Statue", "Dust"
    select(first)
    solids()[0].select_set("solid" in second)
    other = form(model, vanish=True) if second == "added" else bpy.ops.object.duplicate() and bpy.context.object
    api.settings(other).dissolve = 1
    go_to(2)
    assert sorted(len(attribute(solid)) for solid in solids()) == [0, 8]
    api.remove(first)
    update()
    assert is_hidden(model) and len(solids()) == 1
    api.remove(other)
    assert not (is_hidden(model) or solids() or model.keys())


def test_vanishing_follows_children_and_ends_when_its_solid_is_deleted(scene):
    model, child = cube(), cube(location=(0, 0, 5))
    obj = form(model, vanish=True)
    for child.parent, vertices in ((model, 16), (None, 8)):
        update()
        assert is_hidden(child) == bool(child.parent) and len(attribute(solids()[0])) == vertices
    delete(solids()[0])
    assert not (is_hidden(model) or api.settings(obj).vanish or solids()) and attribute(obj, "radius", 2).all()
    assert not runtime.errors(scene)
