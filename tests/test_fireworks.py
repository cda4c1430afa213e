"""The flight, the quads and the classic shells."""

import weakref

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix
from PIL import Image
from support import ENGINES, Bench, attribute, census, key, points, render, studio

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.core.color import to_linear
from halo_addon.kernels import flight

COLORS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (200, 128, 64)]], np.uint8)


@pytest.fixture
def quarters(tmp_path):
    Image.fromarray(COLORS.repeat(2, axis=1)).save(path := tmp_path / "quarters.png")
    return path


def uvs(obj, index):
    return np.array([corner.vector[:] for corner in obj.data.uv_layers[index].uv]).reshape(-1, 4, 2)


def test_the_grid_of_quads(scene, quarters):
    obj = api.add("firework/picture", picture=quarters, columns=64, burst_frame=40, launch_height=0)
    quads = points(obj, 60).reshape(-1, 4, 3)
    assert len(quads) == len(obj.data.polygons) == 64 * 32 and not obj.data.copy().validate()
    assert (uvs(obj, 0) == [(0, 0), (1, 0), (1, 1), (0, 1)]).all() and obj.data.polygons[0].normal.y == pytest.approx(
        -1
    )
    cell = uvs(obj, 1)
    assert (cell == cell[:, :1]).all() and np.allclose(cell[:, 0] * (64, 32) % 1, 0.5)
    shift = (quads.mean(axis=1)[:, ::2] - (cell[:, 0] - 0.5) * (4, 2)) / (4 / 64)
    assert np.abs(shift).max() == pytest.approx(0.35, abs=0.005) and np.abs(shift.mean(axis=0)).max() < 0.02
    assert abs(np.corrcoef(shift[1:, 0], shift[:-1, 0])[0, 1]) < 0.08 and np.abs(quads[..., 1]).max() < 0.0021


def test_a_circle_crop(scene, quarters):
    obj = api.add("firework/picture", picture=quarters, circle=True, jitter=0, launch_height=0)
    assert np.linalg.norm(points(obj, 50).reshape(-1, 4, 3).mean(axis=1), axis=1).max() == pytest.approx(1, abs=0.03)


def test_the_flight_from_launch_to_burn_out(scene, tmp_path):
    obj = api.add("firework/picture", burst_frame=40)
    studio(12, 48, "FRONT")

    def lit(frame):
        return render(tmp_path, frame).max(axis=2) > 0.02

    assert not len(points(obj, 10)) and not lit(15).any()
    rows, columns = np.nonzero(lit(28))
    assert rows.max() < 22 and np.ptp(columns) < 5
    flash = render(tmp_path, 41).sum(axis=(0, 1))
    assert flash.min() > 1 and flash.min() > 0.7 * flash.max()
    assert np.array_equal(points(obj, 60), points(obj, 80)) and lit(70).sum() > 100
    assert points(obj, 105)[1000:, 2].mean() < points(obj, 70)[1000:, 2].mean() - 0.2
    red, green, blue = render(tmp_path, 106).sum(axis=(0, 1))
    assert red > 2 * green and red > 2 * blue and not lit(118).any()


@given(st.floats(0.01, 10), st.floats(0.1, 50))
def test_sparks_fly_fast_at_first_and_arrive_on_time(spread_time, drag):
    flown = flight.spread(np.linspace(-0.5, 1.5, 201) * spread_time, spread_time, drag)
    assert not flown[:51].any() and flown[150:] == pytest.approx(1)
    assert (np.diff(flown) > -1e-9).all() and (np.diff(flown[50:], 2) < 1e-9).all()


def test_falling_matches_stepped_gravity_and_drag():
    speed = depth = 0
    for _ in range(3000):
        speed += (2 - flight.FALL_DRAG * speed) / 1000
        depth += speed / 1000
    assert flight.fall(3, 2) == pytest.approx(depth, rel=1e-3)


@given(
    st.sampled_from(["SPHERE", "PALM", "RING", "CROSSETTE"]),
    st.integers(1, 50),
    st.integers(0, 5),
    st.lists(st.floats(-2, 4), min_size=2, max_size=4),
)
def test_every_frame_of_a_shell_stands_alone(pattern, count, steps, times):
    used = Bench("shell", pattern=pattern, count=count, trail_steps=steps)
    for seconds in times:
        fresh = Bench("shell", pattern=pattern, count=count, trail_steps=steps)
        shown = fresh.at(seconds, "radius") > 0
        assert np.array_equal(used.at(seconds, "radius"), fresh.at(seconds, "radius"))
        assert np.array_equal(used.at(seconds)[shown], fresh.at(seconds)[shown])


def test_a_trail_lies_where_its_star_has_been():
    bench = Bench("shell", count=50, trail_steps=19, trail_time=1, trail_scatter=0, launch_height=0)
    trail, behind = bench.at(1.5)[::50], bench.at(1.5, "trail")[::50]
    assert np.allclose(trail, [bench.at(1.5 - back)[0] for back in behind], atol=0.005)


def test_the_patterns():
    def formed(pattern, seconds=1.8):
        return Bench("shell", pattern=pattern, count=360, gravity=0, launch_height=0).at(seconds)

    ball = formed("SPHERE")
    assert np.linalg.norm(ball, axis=1).min() > 1.8 and np.linalg.eigvalsh(np.cov(ball.T)) == pytest.approx(
        1.23, abs=0.1
    )
    assert np.linalg.eigvalsh(np.cov(formed("RING").T)) == pytest.approx((0, 2, 2), abs=0.05)
    assert formed("PALM").reshape(-1, 9, 3).std(axis=0).max() < 0.1
    assert not np.ptp(formed("CROSSETTE", 0.7).reshape(-1, 4, 3), axis=1).any()
    assert np.ptp(formed("CROSSETTE").reshape(-1, 4, 3), axis=1).max(axis=1).min() > 0.5


@pytest.mark.parametrize(
    "preset", [f"firework/{name}" for name in ("peony", "chrysanthemum", "ring", "palm", "crossette", "willow")]
)
def test_a_classic_shell_changes_colour(scene, preset):
    obj = api.add(preset, extra_attributes=True, burst_frame=1, launch_height=0, twinkle=0, smoke=0)
    settings = api.settings(obj)
    life = 24 * (settings.spread_time + settings.hold_time)
    early, late = (attribute(obj, "color", frame)[:, :3].mean(axis=0) for frame in (11, life))
    assert np.abs(early / early.sum() - late / late.sum()).max() > 0.08 and settings.trail_steps


@pytest.mark.parametrize("engine", ENGINES)
def test_a_picture_has_true_colours_and_sparks_only_add(scene, tmp_path, quarters, engine):
    obj = api.add("firework/picture", picture=quarters, burst_frame=1, twinkle=0, size_spread=0)
    studio(4, 64, "FRONT", engine)
    picture = render(tmp_path, 30)
    found = np.array([[picture[y : y + 10, x : x + 20].mean(axis=(0, 1)) for x in (6, 38)] for y in (35, 19)])
    gain = found[0, 0, 0]
    assert 0.7 < gain < 1.8 and found / gain == pytest.approx(to_linear(COLORS / 255), abs=0.06)

    # Hundreds of layers, before a lit wall that must still show through.
    api.change(obj, spark_size=20, depth=2, brightness=0.01, gradient="#FF0000")
    scene.world = bpy.data.worlds.new("Wall")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0, 0.5, 0, 1)
    picture = render(tmp_path, 30)
    assert picture[..., 1] == pytest.approx(0.5, abs=0.01) and picture[40, 16, 0] > 0.3


def test_face_camera(scene, quarters):
    obj = api.add("firework/picture", picture=quarters, face_camera=True, launch_height=0)
    camera = studio(4, view="FRONT").camera
    front = points(obj, 50)
    obj.rotation_euler.x, camera.rotation_euler.z = 0.7, np.pi / 2
    world = points(obj) @ np.array(obj.matrix_world.to_3x3()).T
    assert np.allclose(world[:, [1, 0, 2]] * (1, -1, 1), front, atol=1e-5)


def test_a_model_becomes_a_burst_on_its_surface(scene):
    bpy.ops.mesh.primitive_cube_add(location=(9, 9, 9))
    cube = bpy.context.object
    cube.scale.z = 0.5
    obj = api.add("firework/model", model=cube, launch_height=0)
    formed = points(obj, 50)
    assert np.abs(formed / (2, 2, 1)).max(axis=1) == pytest.approx(1, abs=1e-4)
    assert np.abs(formed.mean(axis=0)).max() < 0.05
    cube.data.transform(Matrix.Diagonal((1, 0.5, 1, 1)))
    cube.data.update()
    assert np.ptp(edited := points(obj), axis=0) == pytest.approx((4, 2, 2), abs=0.01)
    cube.hide_viewport = True
    assert np.array_equal(points(obj, 51), edited)


@pytest.mark.parametrize(
    ("data", "message"), [(lambda: None, "has no surface"), (lambda: bpy.data.meshes.new("m"), "has no faces")]
)
def test_a_model_needs_faces(scene, data, message):
    scene.collection.objects.link(model := bpy.data.objects.new("Thing", data()))
    before = census()
    with pytest.raises(api.HaloError, match=f"'Thing' {message}"):
        api.add("firework/model", model=model)
    assert census() == before


@pytest.mark.parametrize("steps", [0, 2])
def test_a_tilted_firework_sinks_toward_the_ground(scene, steps):
    def sunk(**settings):
        falling, floating = (
            api.add("firework/ring", gravity=gravity, trail_steps=steps, realistic=False, **settings)
            for gravity in (3, 0)
        )
        falling.rotation_euler, falling.scale = (1, 0.5, 2), (1, 2, 3)
        moved = (points(falling, 40) - points(floating)) @ np.array(falling.matrix_world.to_3x3()).T
        return moved.sum(axis=0) / np.linalg.norm(moved, axis=1).sum()

    assert sunk() == pytest.approx((0, 0, -1), abs=1e-3)
    assert sunk(world_gravity=False)[2] > -0.6


def test_keyed_jitter_does_not_depend_on_the_frames_before(scene):
    used, fresh = (api.add("firework/word", text="L", columns=6, burst_frame=1) for _ in range(2))
    key(used, "jitter", {1: 0, 30: 1})
    api.change(fresh, jitter=1)
    points(used, 2)
    assert np.array_equal(attribute(used, "shade", 30), attribute(fresh, "shade"))


def test_a_model_has_the_colour_that_its_material_has_at_the_burst(scene):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.data.materials.append(paint := bpy.data.materials.new("Paint"))
    paint.use_nodes = True
    color = paint.node_tree.nodes["Principled BSDF"].inputs[0]
    obj = api.add("firework/model", model=bpy.context.object, count=9, burst_frame=10, launch_height=0)
    points(obj, 30)
    color.default_value = 0, 0, 1, 1
    assert np.sign(attribute(obj, "tint", 31).sum(axis=0)).tolist() == [0, 0, 1]
    for frame, color.default_value in ((10, (0, 1, 0, 1)), (20, (1, 0, 0, 1))):
        color.keyframe_insert("default_value", frame=frame)
    assert np.sign(attribute(obj, "tint", 32).sum(axis=0)).tolist() == [0, 1, 0]


def test_pictures_are_forgotten_with_their_file(scene, quarters):
    obj = api.add("firework/picture", picture=quarters)
    kept = weakref.ref(runtime.live_of(obj).source._recent)
    assert kept()
    bpy.ops.wm.read_homefile(use_empty=True)
    assert kept() is None
