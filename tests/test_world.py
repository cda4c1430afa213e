"""Particles and trails that stay behind in the world, however their object is moved."""

import bpy
import numpy as np
import pytest
from PIL import Image
from support import (
    ENGINES,
    ROOT,
    attribute,
    blurred,
    go_to,
    keyed,
    points,
    python,
    read_picture,
    render,
    reopen,
    save,
    studio,
)

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.nodes.graph import Graph
from halo_addon.kernels.emitter.schedule import PHASE

# One is born on every whole frame, and never moves.
DROPS = {
    "rate": 24,
    "life": 0.5,
    "velocity": 0,
    "gravity": 0,
    "size_spread": 0,
    "end_size": 1,
    "start_frame": 1 - PHASE,
}


def linked(name, data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def circle():
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    bpy.context.object.data.use_path = True
    keyed(bpy.context.object.data, "eval_time", {1: 0, 41: 100})
    return bpy.context.object


def arm():
    """Two bones, whose tip reaches for a moving target."""
    bpy.ops.object.armature_add(enter_editmode=True)
    bpy.ops.armature.select_all(action="SELECT")
    bpy.ops.armature.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    rig = bpy.context.object
    rig.scale = (4, 4, 4)
    target = keyed(linked("Target"), "location", {1: (2, 0, 2), 40: (-2, 2, 1)})
    rig.pose.bones[1].constraints.new("IK").target = target
    return rig


def by_keys(obj):
    keyed(obj, "location", {1: (0, 0, 0), 40: (6, 2, 1)})
    keyed(obj, "rotation_euler", {1: (0, 0, 0), 40: (1, 0, 2)})
    return lambda: keyed(obj, "location", {15: (0, 5, 0)})


def by_a_parent(obj):
    obj.parent, obj.location.x = keyed(linked("Parent"), "rotation_euler", {1: (0, 0, 0), 40: (0, 1, 4)}), 3
    return lambda: keyed(obj.parent, "rotation_euler", {15: (2, 0, 0)})


def by_a_path(obj):
    follow = obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow = circle(), True
    return lambda: setattr(follow.target.data.splines[0].bezier_points[1], "tilt", 1) or bend(follow.target)


def by_a_path_as_its_parent(obj):
    obj.parent = circle()
    return lambda: bend(obj.parent)


def bend(curve):
    for point in curve.data.splines[0].bezier_points:
        point.co.z += point.co.x


def by_a_bone(obj):
    obj.parent, obj.parent_type = arm(), "BONE"
    obj.parent_bone = obj.parent.pose.bones[1].name
    return lambda: keyed(bpy.data.objects["Target"], "location", {15: (0, -3, 0)})


def by_a_driver(obj):
    driver = obj.driver_add("location", 0).driver
    driver.expression = "3 * sin(frame / 6)"
    return lambda: setattr(driver, "expression", "frame / 3")


MOVERS = (by_keys, by_a_parent, by_a_path, by_a_path_as_its_parent, by_a_bone, by_a_driver)


def matrix(obj, frame):
    go_to(frame)
    return np.array(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world)


def in_world(obj, frame):
    to_world = matrix(obj, frame)
    return (points(obj) @ to_world[:3, :3].T + to_world[:3, 3])[attribute(obj, "radius") > 0]


def oldest_first(obj, frame):
    return in_world(obj, frame)[np.argsort(-attribute(obj, "age")[attribute(obj, "radius") > 0])]


@pytest.mark.parametrize("move", MOVERS)
def test_particles_lie_where_the_emitter_was_and_follow_an_edit_of_its_way(scene, move):
    obj = api.add("emitter/classic", **DROPS)
    edit, before = move(obj), None
    for _ in range(2):
        found = oldest_first(obj, 20.5)
        assert np.allclose(found, [matrix(obj, frame)[:3, 3] for frame in range(9, 21)], atol=1e-3)
        assert np.ptp(found, axis=0).max() > 1 and (before is None or np.abs(found - before).max() > 0.3)
        before = found
        edit()
    assert len(bpy.data.scenes) == 1


@pytest.mark.parametrize("move", [by_keys, by_a_bone])
def test_a_halo_s_trail_is_where_its_particles_were_in_the_world(scene, move):
    obj = api.add("halo/gather", count=20, trail_steps=2, trail_time=0.5)
    move(obj)
    assert np.allclose(in_world(obj, 20), np.vstack([in_world(obj, frame)[:20] for frame in (20, 16, 12)]), atol=1e-3)
    api.change(obj, extra_attributes=True, color_by="ANGLE", gradient=["#FF0000", "#0000FF"])
    colors = attribute(obj, "color", 20)
    api.change(obj, stay_behind=False)
    assert np.allclose(attribute(obj, "color"), colors, atol=0.01)
    assert np.allclose(points(obj, 20), np.vstack([points(obj, frame)[:20] for frame in (20, 16, 12)]), atol=1e-4)


def test_keys_that_are_deleted_and_made_again_are_read_afresh(scene):
    obj = api.add("emitter/classic", **DROPS)
    by_keys(obj)
    points(obj, 2)
    bpy.data.actions.remove(obj.animation_data.action)
    by_keys(obj)
    assert np.allclose(oldest_first(obj, 38.5)[-1], matrix(obj, 38)[:3, 3], atol=1e-3)


@pytest.mark.parametrize(
    "settings", [{}, {"rate": 0}, {"speed": 0, "prewarm": True}, {"life": 0.001}, {"loop": 0.01}, {"shape": "line"}]
)
def test_extremes_give_finite_numbers(scene, settings):
    busy = {"rate": 20, "sparks": 2, "curl": 1, "floor": True, "gravity": 0, "trail_steps": 2, "grow": 1}
    obj = keyed(api.add("emitter/classic", **busy | settings), "scale", {5: (0, 0, 0), 9: (-1, 2, 1)})
    for frame in (-3, 4, 7, 30):
        assert np.isfinite(points(obj, frame)).all() and np.isfinite(attribute(obj, "radius")).all()


def test_an_older_file_keeps_its_trails_with_the_object(scene):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests" / "fixtures" / "format1.blend"))
    halos = [live.obj for live in runtime.lives() if live.effect.accepts("stay_behind")]
    assert halos and not any(api.settings(obj).stay_behind for obj in halos)


def test_scale_keeps_the_look_and_gravity_keeps_the_world_s_direction(scene):
    busy = {"rate": 50, "curl": 0.5, "drag": 0.5, "wind_x": 1, "floor": True, "gravity": 5, "sparks": 1}
    plain, large = api.add("emitter/classic", **busy), api.add("emitter/classic", **busy)
    large.scale, large.location = (3, 3, 3), (10, -4, 0)
    assert np.allclose(points(large, 60), points(plain), atol=2e-3)
    assert np.allclose(attribute(large, "radius"), attribute(plain, "radius"))
    tilted = api.add("emitter/classic", rate=50, cone=0, velocity_spread=0, velocity=2, gravity=4)
    tilted.rotation_euler.y = np.pi / 2
    x, _, z = in_world(tilted, 40).T
    assert x.max() > 3 and np.allclose(z, -2 * (x / 2) ** 2, atol=1e-3)


def test_an_emitter_hands_on_its_velocity_and_leaves_nothing_along_a_jump(scene):
    thrower = keyed(api.add("emitter/classic", **DROPS, inherit=1), "location", {1: (0, 0, 0), 25: (6, 0, 0)}, "LINEAR")
    assert np.allclose(in_world(thrower, 13.5), (12.5 / 4, 0, 0), atol=1e-3)
    jumper = api.add("emitter/classic", **DROPS | {"rate": 2000})
    keyed(jumper, "location", {1: (0, 0, 0), 8: (9, 0, 0)}, "CONSTANT")
    assert set(in_world(jumper, 12)[:, 0].round(3).tolist()) == {0, 9}


def test_a_loop_on_a_closed_path_has_its_tail_from_the_first_frame(scene):
    obj = api.add("emitter/classic", rate=100, life=1, loop=40 / 24)
    by_a_path(obj)
    assert np.allclose(*(np.sort(in_world(obj, frame), axis=0) for frame in (1, 41)), atol=2e-3)


def test_a_far_frame_asks_no_more_of_the_past_than_a_near_one(scene):
    obj = api.add("emitter/classic", rate=50)
    by_a_driver(obj)
    points(obj, 100)
    blocks = runtime.live_of(obj).reader.surroundings.world.path._blocks
    near = len(blocks)
    assert len(in_world(obj, 100_000)) == 100 and len(blocks) <= 2 * near


def test_a_past_that_cannot_be_followed_is_refused(scene):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.rigidbody.object_add()
    cube, obj = bpy.context.object, api.add("emitter/classic")
    obj.parent = cube
    go_to(3)
    assert "'Cube' is a rigid body" in runtime.errors(scene)[0]
    api.change(obj, stay_behind=False)
    assert len(points(obj, 4))


def test_no_handler_hears_of_the_frames_that_are_looked_up(scene):
    by_a_path(obj := api.add("emitter/classic"))
    heard = []
    bpy.app.handlers.frame_change_post.append(listener := lambda scene, _: heard.append(scene.frame_current))
    try:
        points(obj, 30)
    finally:
        bpy.app.handlers.frame_change_post.remove(listener)
    assert heard == [30]


FRESH = """
import sys, bpy, halo_addon
halo_addon.register()
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.render.filepath = sys.argv[1] + "##"
bpy.ops.render.render(animation=True)
"""


def test_every_route_gives_the_same_blurred_frame(scene, tmp_path):
    scene.frame_start, scene.frame_end = 17, 18
    dots = {"rate": 40, "particle_size": 0.5, "velocity": 1, "start_frame": 1}
    for move in (by_a_path, by_a_bone):
        move(obj := api.add("emitter/classic", **dots))
    wind = keyed(
        bpy.ops.object.effector_add(type="WIND") and bpy.context.object, "rotation_euler", {1: (2, 0, 0), 18: (0, 2, 0)}
    )
    api.change(obj, fields=[wind], particle_size=0.15)
    studio(12, 32, samples=4).render.use_motion_blur = True
    still = render(tmp_path, 18)

    def off(picture):
        return np.abs(blurred(picture - still)).sum() / still.sum()

    scene = reopen(tmp_path / "live.blend")
    go_to(3)
    scene.render.filepath = str(tmp_path / "a##")
    bpy.ops.render.render(animation=True)
    done = python("-c", FRESH, save(tmp_path / "fresh.blend"))
    assert done.returncode == 0 and "Halo FX:" not in done.stderr, done.stderr
    assert still.sum() > 10
    assert off(read_picture(tmp_path / "a18.exr")) < 1e-3 and off(read_picture(tmp_path / "fresh.blend18.exr")) < 1e-3
    for live in runtime.lives():
        api.bake(live.obj)
    assert off(render(tmp_path, 18)) < 0.1  # in a bake, a newborn grows over a whole frame


@pytest.mark.parametrize("engine", ["CYCLES", "HALO_FX"])
def test_blur_does_not_smear_what_stays_behind(scene, tmp_path, engine):
    obj = api.add("emitter/classic", **DROPS | {"rate": 6, "particle_size": 0.8})
    keyed(obj, "location", {1: (-6, 0, 0), 13: (6, 0, 0)}, "LINEAR")
    studio(14, 48, engine=engine, samples=16)
    sharp = render(tmp_path, 12)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    assert np.abs(render(tmp_path, 12) - sharp).sum() < 0.15 * sharp.sum()


@pytest.mark.parametrize("move", MOVERS)
def test_a_bake_goes_stale_when_the_way_changes(scene, move):
    scene.frame_end, obj = 12, api.add("emitter/classic", **DROPS)
    edit = move(obj)
    live = in_world(obj, 10)
    api.bake(obj)
    assert np.allclose(in_world(obj, 10), live, atol=1e-4) and api.is_baked(obj)
    go_to(2)
    assert api.is_baked(obj)
    edit()
    assert not api.is_baked(obj)


def test_an_export_has_the_particles_where_they_are_in_the_world(scene, tmp_path):
    scene.frame_end, obj = 12, api.add("emitter/classic", **DROPS)
    by_a_path(obj)
    expected = in_world(obj, 10)
    api.export(obj, tmp_path / "a.usdc")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(tmp_path / "a.usdc"))
    found = vertices(next(each for each in bpy.data.objects if each.type != "EMPTY"), 10)
    assert len(expected) > 8 and np.linalg.norm(expected[:, None] - found, axis=2).min(axis=1).max() < 1e-3


def test_too_many_particles_are_refused_at_once(scene):
    with pytest.raises(api.HaloError, match="the limit is 20,000,000"):
        api.add("emitter/classic", rate=1e6, life=10, sparks=3)
    keyed(api.settings(api.add("emitter/classic")), "rate", {1: 0, 900: 1e9})
    go_to(2)
    assert "the limit is 20,000,000" in runtime.errors(scene)[0]


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_a_stream_is_as_bright_as_in_cycles(scene, tmp_path, engine):
    by_keys(api.add("emitter/classic", rate=30, particle_size=0.8, shape="monkey"))
    studio(16, 32, samples=8)
    expected, scene.render.engine = render(tmp_path, 30), engine
    assert np.abs(blurred(render(tmp_path) - expected)).sum() < 0.15 * expected.sum()


def test_moving_a_baked_effect_that_stands_still_keeps_its_bake(scene):
    scene.frame_end = 3
    for obj in (api.add("emitter/classic", rate=20), api.add("halo/gather", count=9, trail_steps=2)):
        api.bake(obj)
        obj.location = (4, 5, 6)
        assert api.is_baked(obj)


def swinging_cube():
    """Only its bone moves it."""
    rig = arm()
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, 4))
    cube = bpy.context.object
    cube.vertex_groups.new(name=rig.pose.bones[1].name).add(range(8), 1, "REPLACE")
    cube.modifiers.new("Armature", "ARMATURE").object = rig
    return cube


def vertices(obj, frame):
    to_world = matrix(obj, frame)
    return attribute(obj) @ to_world[:3, :3].T + to_world[:3, 3]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_particles_are_born_where_a_model_was_as_it_deforms(scene, is_hidden):
    cube = swinging_cube()
    obj = api.add("emitter/classic", **DROPS, shape=cube)
    by_keys(obj)  # which has no say in where the model is
    for _ in range(2):
        cube.hide_viewport = is_hidden
        found, cube.hide_viewport = oldest_first(obj, 20.5), False
        middles = np.array([vertices(cube, frame).mean(axis=0) for frame in range(9, 21)])
        away = np.linalg.norm(found - middles, axis=1)
        assert np.ptp(middles, axis=0).max() > 1 and away.min() > 0.249 and away.max() < 0.44
        keyed(bpy.data.objects["Target"], "location", {15: (0, -3, 0)})
    live = runtime.live_of(obj)
    kernel = points(obj, 21).size and live.points.target(live.reader.last).kernel
    assert points(obj, 60).size and live.points.target(live.reader.last).kernel is kernel  # looking back is no edit


@pytest.mark.parametrize("preset", ["emitter/classic", "form/classic"])
def test_a_bake_goes_stale_when_its_model_is_animated_anew(scene, preset):
    scene.frame_end = 3
    obj = api.add(preset, shape=swinging_cube(), **{"rate" if "emitter" in preset else "count": 50})
    api.bake(obj)
    go_to(2)
    assert api.is_baked(obj)
    keyed(bpy.data.objects["Target"], "location", {2: (0, -3, 0)})
    assert not api.is_baked(obj)


def test_a_shape_emits_along_its_normals_and_in_its_colours(scene, tmp_path):
    jets = {"rate": 200, "cone": 0, "velocity": 1, "velocity_spread": 0, "gravity": 0, "extra_attributes": True}
    bpy.ops.mesh.primitive_uv_sphere_add(radius=2, location=(5, 0, 0))
    for shape, middle in (("sphere", 0), (bpy.context.object, (5, 0, 0))):
        obj = api.add("emitter/classic", **jets, shape=shape, shape_size=4)
        away = np.linalg.norm(oldest_first(obj, 60) - middle, axis=1)
        assert np.allclose(away, np.linspace(4, 2, 400), atol=0.04)
    picture = Image.new("RGB", (32, 32), "red")
    picture.paste("blue", (16, 0, 32, 32))
    picture.save(tmp_path / "flag.png")
    obj = api.add("emitter/classic", **jets, shape=tmp_path / "flag.png")
    x, color = in_world(obj, 60)[:, 0], attribute(obj, "color")[attribute(obj, "radius") > 0]
    assert color[x < -0.1, 2].max() < 0.01 < color[x < -0.1, 0].mean() and color[x > 0.1, 0].max() < 0.01


def test_a_stream_traces_its_shape(scene):
    obj = api.add("emitter/classic", **DROPS, shape="ring", shape_size=6, trace_time=2)
    x, y, _ = oldest_first(obj, 20.5).T
    assert np.allclose(np.hypot(x, y), 3, atol=0.01)
    assert np.allclose(np.abs(np.diff(np.unwrap(np.arctan2(y, x)))), 2 * np.pi / 48, atol=0.01)


def test_a_model_s_node_inputs_are_followed(scene):
    tree = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    graph = Graph(tree)
    given, output = graph.interface({"Geometry": "Geometry", "By": "Vector"}, {"Geometry": "Geometry"})
    graph.feed(output.inputs[0], graph.node("GeometryNodeSetPosition", {0: given[0], "Offset": given["By"]})[0])
    bpy.ops.mesh.primitive_plane_add()
    modifier = bpy.context.object.modifiers.new("Lift", "NODES")
    modifier.node_group, obj = tree, api.add("emitter/classic", **DROPS, shape=bpy.context.object)
    for frame, height in ((20, 1), (21, 3)):
        compat.set_modifier_input(modifier, "Socket_1", (0.0, 0.0, float(height)))
        modifier.id_data.update_tag()
        assert np.allclose(in_world(obj, frame)[:, 2], height)
