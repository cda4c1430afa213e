"""Ripples on real meshes, judged by their pictures."""

import time
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from support import ENGINES, attribute, census, emitting, flying, go_to, plane, render, reopen, save, studio

import halo_addon
from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.blender.authoring import library
from halo_addon.blender.context import paused
from halo_addon.blender.nodes.graph import Graph, new_tree
from halo_addon.ripple.materials import likeness
from halo_addon.ripple.shader import rings, table_image

PLAIN = {"color": "#FFFFFF", "brightness": 1, "roughness": 0}


def formula(distance, age, reach, width):
    front = reach * age
    x = 1 - np.clip((distance - front) / min(front, width), 0, 1)
    ring = np.interp(x, (0, 0.106, 0.771, 0.965), (0, 0.768, 0.686, 0))
    return ring * np.clip((reach - distance) / (reach / 2), 0, 1)


def grid_of(size, width):
    return (np.mgrid[:size, :size][::-1] + 0.5) / size * width - width / 2


def centre_of(picture, width):
    light = picture[..., 0]
    return [(axis * light).sum() / light.sum() for axis in grid_of(len(light), width)]


@pytest.mark.parametrize("engine", ENGINES)
def test_rings_match_the_formula_and_add_to_the_look(scene, tmp_path, engine):
    target = plane(color=(0, 0, 0.25))
    target.scale = (1, 3, 0.2)
    api.add("ripple/classic", target=target, reach=1, width=0.3, **PLAIN)
    api.hit(target, (0.1, 0.2, 0), frame=10)
    api.hit(target, (-0.3, 0, 0), frame=16, strength=0.5, scale=0.8)
    studio(2, 256, engine=engine, samples=1).render.filter_size = scene.cycles.filter_width = 0.01
    x, y = grid_of(256, 2)
    for frame in (22, 27):
        expected = formula(np.hypot(x - 0.1, y - 0.2), (frame - 10) / 24, 1, 0.3)
        expected += 0.5 * formula(np.hypot(x + 0.3, y), (frame - 16) / 24, 0.8, 0.24)
        picture = render(tmp_path, frame)
        assert np.abs(picture[..., 0] - expected).max() < 0.03 * expected.max()
        assert np.allclose(picture[..., 2] - picture[..., 0], 0.25, atol=0.005)
    assert all(render(tmp_path, frame)[..., 0].max() == 0 for frame in (9, 10, 40))
    assert 0 < render(tmp_path, 38.5)[..., 0].max() < 0.02


@pytest.mark.parametrize(("engine", "position"), [*((engine, "CENTER") for engine in ENGINES), ("CYCLES", "START")])
def test_a_ring_is_blurred_over_the_shutter(scene, tmp_path, engine, position):
    target = api.add("ripple/classic", target=plane(), reach=2, width=0.1, life=0.4, **PLAIN)
    api.hit(target, (0, 0, 0), frame=1)
    studio(2, 64, engine=engine, samples=256 if engine == "CYCLES" else 16)
    scene.render.filter_size = scene.cycles.filter_width = 0.01
    render(tmp_path, 4)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    scene.render.motion_blur_position = position
    distance, frames = np.hypot(*grid_of(64, 2)), np.linspace(0, 1, 99) - (position == "CENTER") / 2
    expected = np.mean([formula(distance, (3 + frame) / 9.6, 2, 0.1) for frame in frames], axis=0)
    assert np.abs(render(tmp_path) - expected[..., None]).mean() < 0.1 * expected.mean()


def test_a_baked_ripple_follows_the_shutter_without_the_add_on(scene, tmp_path):
    target = api.add("ripple/classic", target=plane(), reach=2, width=0.1, life=0.4, **PLAIN)
    api.hit(target, (0, 0, 0), frame=1)
    studio(2, 32, samples=16).frame_end = 6
    api.bake(target)
    sharp, blend = render(tmp_path, 4), save(tmp_path / "a.blend")
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    blurred = render(tmp_path)
    target.cycles.use_motion_blur = False
    assert np.allclose(render(tmp_path), sharp, atol=1e-3) and np.abs(blurred - sharp).max() > 0.2
    halo_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(blend), use_scripts=False)
    bpy.context.scene.render.use_motion_blur, bpy.context.scene.render.motion_blur_shutter = True, 1
    assert np.allclose(render(tmp_path, 4, running=False), blurred, atol=1e-3)


def test_a_texture_limit_loses_no_hit(scene, tmp_path):
    target = api.add("ripple/classic", target=plane(), reach=0.3, rain=40, **PLAIN)
    studio(2, 64, samples=1)
    expected = render(tmp_path, 50)
    scene.render.use_simplify, scene.cycles.texture_limit_render = True, "128"
    assert np.allclose(render(tmp_path), expected, atol=1e-3) and expected.max() > 0.5
    api.rain(target, rain=900)
    go_to(51)
    assert "texture limit of 128" in runtime.live_of(target).error


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="Simplify has no Texture Resolution")
def test_a_lower_texture_resolution_loses_no_hit(scene, tmp_path):
    target = api.add("ripple/classic", target=plane(), reach=0.3, rain=40, **PLAIN)
    studio(2, 48, samples=1).render.use_simplify = True
    expected = render(tmp_path, 50)
    scene.cycles.texture_resolution = 0.3
    bpy.context.view_layer.update()
    image = table_image.image_in(rings.groups_in(target["halo_fx_ripple"]))
    assert image.size[0] == 4 * 128  # which is what the viewport would halve twice
    for scene.cycles.texture_resolution_render in (0.9, 0.3, 0.1):
        assert np.allclose(render(tmp_path), expected, atol=5e-3) and expected.max() > 0.5
    scene.cycles.texture_resolution = 0.001
    go_to(51)
    assert "Simplify" in runtime.live_of(target).error


def test_roughness_frays_the_ring_inward(scene, tmp_path):
    target = api.add("ripple/classic", target=plane(), reach=2, width=0.1, **PLAIN | {"roughness": 0.3})
    api.hit(target, (0, 0, 0), frame=1)
    studio(2, samples=1)
    lit = np.hypot(*grid_of(128, 2))[render(tmp_path, 10)[..., 0] > 0.1]
    assert lit.min() > 0.75 - 0.3 and lit.max() < 0.85 and np.ptp(lit) > 0.14


@pytest.mark.parametrize("engine", ENGINES)
def test_crowded_frayed_rings_are_the_sum_of_their_parts(scene, tmp_path, engine):
    """Twelve are looked up by a time that the noise sets back, and four are not."""
    target = api.add("ripple/classic", target=plane(), **PLAIN | {"roughness": 0.4})
    hits = np.random.default_rng(1).uniform((-1, -1, 1), (1, 1, 23), (12, 3))
    studio(2, 64, engine=engine, samples=1)

    def picture(chosen, lags):
        api.hits(target).clear()
        for x, y, frame in chosen:
            api.hit(target, (x, y, 0), frame=frame)
        light = render(tmp_path, 24)
        assert ("lags=True" in target["halo_fx_ripple"][rings.VARIANT]) == lags
        return light

    assert np.abs(picture(hits, True) - sum(picture(part, False) for part in np.split(hits, 3))).max() < 0.01


def count_rings(picture):
    """Rings stand apart on a 16 by 16 grid: each is a square with a dark middle and light on all four sides."""
    squares = picture[..., 0].reshape(16, 16, 16, 16).transpose(0, 2, 1, 3) > 0.2
    arms = (squares[..., 8, :7], squares[..., 8, 9:], squares[..., :7, 8], squares[..., 9:, 8])
    return int((np.all([arm.any(axis=-1) for arm in arms], axis=0) & ~squares[..., 8, 8]).sum())


@pytest.mark.parametrize("engine", ENGINES)
def test_256_hits_at_once_and_5120_in_a_shot(scene, tmp_path, engine):
    target = api.add("ripple/classic", target=plane(), reach=0.08, width=0.02, **PLAIN)
    studio(2, 256, engine=engine, samples=2).render.use_persistent_data = True
    spots = grid_of(16, 2).reshape(2, -1).T
    for x, y in spots[:-1]:
        api.hit(target, (x, y, 0), frame=1)
    assert count_rings(render(tmp_path, 9)) == 255
    api.hit(target, (*spots[-1], 0), frame=1)
    assert count_rings(render(tmp_path, 9)) == 256
    with paused():
        for wave in range(1, 20):
            for x, y in spots:
                hit = api.hits(target).add()
                hit.place, hit.frame = (x, y, 0), 1 + 30 * wave
    assert [count_rings(render(tmp_path, frame)) for frame in (579, 28, 309)] == [256, 0, 256]


@pytest.mark.parametrize("engine", ENGINES)
def test_256_rings_that_overlap_all_add_up(scene, tmp_path, engine):
    target = api.add("ripple/classic", target=plane(), reach=1.5, width=0.4, **PLAIN)
    hits = np.random.default_rng(0).uniform((-1, -1, 1), (1, 1, 17), (256, 3))
    for x, y, frame in hits:
        api.hit(target, (x, y, 0), frame=frame)
    studio(2, 48, engine=engine, samples=1).render.filter_size = scene.cycles.filter_width = 0.01
    x, y = grid_of(48, 2)
    expected = sum(formula(np.hypot(x - hx, y - hy), (19 - frame) / 24, 1.5, 0.4) for hx, hy, frame in hits)
    assert np.abs(render(tmp_path, 19)[..., 0] - expected).mean() < 0.01 * expected.mean()
    scene.camera.location.z, scene.camera.rotation_euler.y = -50, np.pi
    assert np.abs(render(tmp_path, 19)[:, ::-1, 0] - expected).mean() < 0.01 * expected.mean()
    assert len(attribute(target)) == 4


def bend_with_armature(target):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    target.vertex_groups.new(name="Bone").add([v.index for v in target.data.vertices if v.co.x > 0.1], 1, "REPLACE")
    target.modifiers.new("Rig", "ARMATURE").object = rig
    for frame, x in ((1, 0), (20, 0.9)):
        rig.pose.bones[0].location.x = x
        rig.pose.bones[0].keyframe_insert("location", frame=frame)


def bend_with_shape_key(target):
    target.shape_key_add()
    shape = target.shape_key_add()
    for point in shape.data:
        point.co.y += 1.5 * (point.co.x > 0.1)
    for frame, shape.value in ((1, 0), (20, 1)):
        shape.keyframe_insert("value", frame=frame)


def mirror_and_bend(target):
    for vertex in target.data.vertices:
        vertex.co.x = vertex.co.x / 2 - 0.5
    target.modifiers.new("Mirror", "MIRROR")
    turn = target.modifiers.new("Bend", "SIMPLE_DEFORM")
    turn.deform_method, turn.deform_axis = "BEND", "Z"
    for frame, turn.angle in ((1, 0), (20, 3)):
        turn.keyframe_insert("angle", frame=frame)


def move_and_turn(target):
    for frame, amount in ((1, 0), (20, 1)):
        target.location.y, target.rotation_euler.z = amount / 2, amount
        for path in ("location", "rotation_euler"):
            target.keyframe_insert(path, frame=frame)


@pytest.mark.parametrize("animate", [bend_with_armature, bend_with_shape_key, mirror_and_bend, move_and_turn])
def test_a_hit_stays_on_its_vertex(scene, tmp_path, animate):
    target = plane(15)
    animate(target)
    index = int(np.linalg.norm(attribute(target, frame=1) - (0.625, 0.25, 0), axis=1).argmin())

    def vertex(frame):
        go_to(frame)
        return target.matrix_world @ Vector(attribute(target)[index])

    api.add("ripple/classic", target=target, reach=0.2, width=0.05, life=2, **PLAIN)
    landed = vertex(8)
    go_to(1)
    api.hit(target, landed, frame=8)
    assert scene.frame_current == 1 and (vertex(25) - landed).length > 0.15
    studio(5, 200, samples=4)
    for frame in (14, 25):
        assert centre_of(render(tmp_path, frame), 5) == pytest.approx(vertex(frame)[:2], abs=0.015)


def mirror(target):
    target.modifiers.new("Mirror", "MIRROR").use_axis = (True, True, False)


def mirror_about_an_object(target):
    bpy.ops.object.empty_add(location=(-0.1, 0, 0), rotation=(0, 0, 0.2))
    modifier = target.modifiers.new("Mirror", "MIRROR")
    modifier.mirror_object, modifier.use_bisect_axis[0] = bpy.context.object, True


def array(target):
    modifier = target.modifiers.new("Array", "ARRAY")
    modifier.count, modifier.relative_offset_displace, modifier.use_merge_vertices = 3, (0, -1, 0), True


def array_round_an_object(target):
    bpy.ops.object.empty_add(rotation=(0, 0, 2))
    modifier = target.modifiers.new("Array", "ARRAY")
    modifier.count, modifier.use_relative_offset = 3, False
    modifier.use_object_offset, modifier.offset_object = True, bpy.context.object


def mirror_divide_and_array(target):
    target.modifiers.new("Mirror", "MIRROR")
    target.modifiers.new("Divide", "SUBSURF").subdivision_type = "SIMPLE"
    array(target)


def array_of_nodes(target):
    essentials = Path(bpy.utils.system_resource("DATAFILES"), "assets", "nodes", "geometry_nodes_essentials.blend")
    if bpy.app.version < (5, 2):
        pytest.skip("Its menus are read by name from 5.2")
    with bpy.data.libraries.load(str(essentials), link=True) as (_, wanted):
        wanted.node_groups = ["Array"]
    target.modifiers.new("Array", "NODES").node_group = wanted.node_groups[0]


def corner_of_a_plane():
    target = plane(7)
    target.data.transform(Matrix.Translation((0.5, 0.5, 0)) @ Matrix.Scale(0.5, 4))
    return target


@pytest.mark.parametrize("bend", [bend_with_armature, bend_with_shape_key])
@pytest.mark.parametrize(
    "copy", [mirror, mirror_about_an_object, array, array_round_an_object, array_of_nodes, mirror_divide_and_array]
)
def test_copies_of_a_bent_mesh_rest_where_they_were_before_it_bent(scene, bend, copy):
    bend(target := corner_of_a_plane())
    copy(target)

    def corners(name, frame):
        places = attribute(target, name, frame)
        return places[[loop.vertex_index for loop in target.evaluated_get(bpy.context.view_layer.depsgraph).data.loops]]

    unbent, bent, theirs = corners("position", 1), corners("position", 20), target.modifiers[:]
    api.add("ripple/classic", target=target)
    assert np.abs(bent - unbent).max() > 0.5 and np.array_equal(corners("position", 20), bent)
    assert all(np.allclose(corners("halo_fx_rest", frame), unbent, atol=1e-4) for frame in (1, 20))
    api.remove(target)
    assert target.modifiers[:] == theirs


@pytest.mark.parametrize("bend", [bend_with_armature, bend_with_shape_key])
def test_a_hit_on_a_mirrored_half_shows_there_alone(scene, tmp_path, bend):
    bend(target := corner_of_a_plane())
    go_to(1)
    api.add("ripple/classic", target=target, reach=0.2, width=0.05, life=2, **PLAIN)
    mirror(target)
    api.hit(target, (-0.625, 0.5, 0), frame=1)
    index = int(np.linalg.norm(attribute(target, frame=1) - (-0.625, 0.5, 0), axis=1).argmin())
    studio(6, 200, samples=2)
    assert centre_of(render(tmp_path, 20), 6) == pytest.approx(attribute(target)[index][:2], abs=0.02)


def test_hits_stay_put_when_a_transform_is_applied(scene, tmp_path):
    target = plane(3)
    target.scale, target.rotation_euler.z = (3, 2, 1), 1
    api.hit(api.add("ripple/classic", target=target, reach=0.5, **PLAIN), (0.3, 0.2, 0), frame=1)
    studio(2, 64, samples=1)
    expected, scene.cursor.location = render(tmp_path, 9), (2, 1, 0)
    bpy.ops.ed.undo_push()
    for step in (bpy.ops.object.transform_apply, lambda: bpy.ops.object.origin_set(type="ORIGIN_CURSOR")):
        step()
        bpy.ops.ed.undo_push()
        assert np.allclose(render(tmp_path), expected, atol=1e-3)
    for step in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo, lambda: bpy.ops.object.convert(target="MESH")):
        step()
        assert np.allclose(render(tmp_path), expected, atol=1e-3)


@pytest.mark.parametrize("has_slot", [False, True])
@pytest.mark.parametrize("is_generated", [False, True])
def test_materials_that_nodes_assign_keep_their_look_and_ripple(scene, tmp_path, has_slot, is_generated):
    target, graph = plane(1, (0, 0.5, 0)), Graph(new_tree("Theirs", "Geometry"))
    if not has_slot:
        target.data.materials.clear()
    given, output = graph.interface({"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    mesh = graph.node("GeometryNodeMeshGrid", {0: 2.0, 1: 2.0})[0] if is_generated else given[0]
    chosen = graph.math("LESS_THAN", graph.node("GeometryNodeInputIndex")[0], 4 if is_generated else 2)
    painted = graph.node("GeometryNodeSetMaterial", {0: mesh, 1: chosen, 2: emitting("Blue", (0, 0, 0.5))})
    graph.feed(output.inputs[0], painted[0])
    target.modifiers.new("Theirs", "NODES").node_group = graph.tree
    studio(2, 32, samples=1)
    before, materials_before = render(tmp_path, 9), census()["materials"]
    api.hit(api.add("ripple/classic", target=target, **PLAIN), (0, 0, 0), frame=1)
    light = render(tmp_path) - before
    assert np.allclose(light, light[..., :1], atol=1e-3) and min(light[:16].max(), light[16:].max()) > 0.6
    bpy.data.materials["Blue"].node_tree.nodes["Emission"].inputs[0].default_value = (0, 0, 1, 1)
    bpy.context.view_layer.update()
    assert np.allclose(render(tmp_path) - light, before * (1, 1, 2), atol=1e-3)
    api.remove(target)
    assert np.allclose(render(tmp_path), before * (1, 1, 2)) and len(target.modifiers) == 1
    assert set(census()["materials"]) - set(materials_before) <= {"Halo FX Warning"}


def test_others_do_not_change_and_removal_puts_everything_back(scene, tmp_path):
    target = plane(1, (0, 0.5, 0))
    target.data.materials.append(emitting("Second", (0, 0, 0.5)))
    target.data.materials.append(None)
    target.data.polygons[0].material_index = 1
    target.material_slots[2].link, target.material_slots[2].material = "OBJECT", bpy.data.materials["Own"]
    scene.collection.objects.link(twin := target.copy())
    twin.location.x = 2.2
    studio(7, 64, samples=2)

    def state():
        slots = [(slot.link, slot.material) for obj in (target, twin) for slot in obj.material_slots]
        kept = {kind: names for kind, names in census().items() if kind in ("meshes", "images", "objects")}
        return (
            slots,
            kept,
            len(target.modifiers),
            list(target.keys()),
            [(likeness.digest(m), m and len(m.node_tree.nodes)) for m in target.data.materials],
        )

    before, unchanged = render(tmp_path, 10), state()
    api.hit(api.add("ripple/classic", target=target, **PLAIN), (0, 0, 0), frame=1)
    api.settings(target).keyframe_insert("brightness")
    during = render(tmp_path, 10)
    assert (
        np.array_equal(during[:, 42:], before[:, 42:])
        and during[28:32, 26:32, 0].max() > 0.3 < during[32:38, 32:38, 0].max()
    )
    assert np.allclose(during[..., 1:] - during[..., :1], before[..., 1:], atol=0.01)
    api.remove(target)
    assert np.array_equal(render(tmp_path, 10), before) and state() == unchanged


def test_a_mesh_with_no_material_ripples_and_keeps_no_slot(scene, tmp_path):
    bpy.ops.mesh.primitive_uv_sphere_add()
    target = api.add("ripple/classic", target=bpy.context.object, **PLAIN)
    api.hit(target, (0, 0, 1), frame=1)
    studio(2, 32)
    assert render(tmp_path, 9).max() > 0.5 and not target.data.materials


@pytest.mark.parametrize("engine", ENGINES)
def test_hits_can_be_edited_and_are_saved(scene, tmp_path, engine):
    target = api.add("ripple/classic", target=plane(), reach=0.4, **PLAIN)
    studio(2, 64, engine=engine, samples=2)
    first, second = api.hit(target, (0.5, 0.5, 0), frame=1), api.hit(target, (-0.5, 0, 0.1), frame=100)
    light = render(tmp_path, 9).sum()
    api.hits(target)[first].strength = 2
    assert render(tmp_path).sum() == pytest.approx(2 * light, rel=0.01)
    api.move_hit(target, first, (0, -0.5, 0))
    assert centre_of(render(tmp_path), 2) == pytest.approx((0, -0.5), abs=0.01)
    api.hits(target)[second].frame = 1
    api.delete_hit(target, first)
    reopen(tmp_path / "a.blend")
    assert centre_of(render(tmp_path), 2) == pytest.approx((-0.5, 0), abs=0.01)
    api.hits(bpy.data.objects["Grid"]).remove(0)
    assert not render(tmp_path, 10).any()


def test_lengths_are_fitted_to_the_target(scene):
    def lengths(preset, **given):
        (target := plane()).scale = (10, 10, 10)
        settings = api.settings(api.add(preset, target=target, **given))
        return settings.reach, settings.width, settings.roughness

    assert lengths("ripple/classic") == pytest.approx((10, 2.2, 1.2))
    assert lengths("ripple/classic", reach=2, roughness=0.5) == pytest.approx((2, 0.44, 0.5))
    assert lengths("ripple/rain")[0] == pytest.approx(10 * library.load("ripple/rain").settings["reach"])


def test_impacts_of_slow_fast_and_missing_objects(scene):
    scene.frame_end = 40
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    shield = api.add("ripple/shield", target=bpy.context.object, rain=0)
    slow, fast = flying((0, 0, 3.2), (0, 0, -2.8), (1, 31), 0.4), flying((50, 0, 0), (-50, 0, 0), (20, 21), 0.1)
    miss = flying((5, 1.3, 0), (-5, 1.3, 0), (1, 9), 0.2)
    for _ in range(2):
        assert api.impacts(shield, [slow, fast, miss]) == len(api.hits(shield)) == 2
    first, second = api.hits(shield)
    assert (first.frame, *first.place) == pytest.approx((11, 0, 0, 1), abs=0.06)
    assert (second.frame, *second.place) == pytest.approx((20.49, 1, 0, 0), abs=0.02)
    assert first.scale == pytest.approx(4 * second.scale, rel=0.02)


def test_rain_is_seeded_and_replaces_only_itself(scene):
    target = api.add("ripple/classic", target=plane())
    api.hit(target, (0, 0, 0))

    def rain(seed):
        assert api.rain(target, rain=24, seed=seed) == 273 == len(api.hits(target)) - 1
        return [(hit.frame, *hit.place) for hit in api.hits(target)]

    assert rain(1) == rain(1) != rain(2)


def test_replacing_rain_costs_about_what_making_it_did(scene):
    target = api.add("ripple/classic", target=plane())
    api.hit(target, (0.5, 0, 0), frame=7, strength=3)
    times = []
    for _ in range(2):
        start = time.process_time()
        with paused():
            count = api.rain(target, rain=4000)
        times.append(time.process_time() - start)
    own = api.hits(target)[0]
    assert len(api.hits(target)) == count + 1 > 45_000 and (own.name, own.frame, own.strength) == ("", 7, 3)
    api.hits(target).clear()
    assert times[1] < 4 * times[0] + 0.5


def test_what_would_fill_the_memory_is_refused_at_once(scene):
    target = api.add("ripple/classic", target=plane(), rain=100)
    settings = api.settings(target)
    for attempt in (
        lambda: api.add("ripple/classic", target=plane(), loop=1e-9),
        lambda: api.change(target, loop=1e-9),
    ):
        with pytest.raises(api.HaloError, match="'loop' of 1e-09 s"):
            attempt()
    for settings.loop, settings.life, message in ((1e-9, 1, "'loop' of 1e-09 s"), (0.5, 3600, "so short a 'loop'")):
        go_to(2)
        assert message in runtime.live_of(target).error
    settings.loop, settings.life, scene.render.fps = 0, 0.01, 1
    api.hits(target)[0].frame = 1e6
    go_to(3)
    assert "too far apart" in runtime.live_of(target).error


@pytest.mark.parametrize("engine", ENGINES)
def test_the_shield_is_clear_with_a_rim_and_hexagons(scene, tmp_path, engine):
    plane(color=(1, 0, 0)).location.z = -3
    bpy.ops.mesh.primitive_uv_sphere_add()
    bpy.ops.object.shade_smooth()
    shield = api.add("ripple/shield", target=bpy.context.object, rain=0, color="#0000FF")
    api.hit(shield, (0, 0, 1), frame=5)
    studio(2, 128, engine=engine, samples=4)
    radius, calm, struck = np.hypot(*grid_of(128, 2)), render(tmp_path, 1), render(tmp_path, 12)
    assert calm[radius < 0.95, 0].min() > 0.99
    assert calm[(radius > 0.95) & (radius < 0.99), 2].mean() > 10 * calm[radius < 0.3, 2].mean()
    ring = struck[(radius > 0.4) & (radius < 0.5), 2]
    assert ring.max() > 1.5 and np.quantile(ring, 0.2) < 0.2 * ring.max()


def test_mistakes(scene):
    target, empty = plane(), bpy.data.objects.new("Empty", None)
    scene.collection.objects.link(wire := bpy.data.objects.new("Wire", bpy.data.meshes.new("Wire")))
    wire.data.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    before = census()
    for given, message in ((None, "needs a 'target'"), (empty, "'Empty' is not a mesh"), (wire, "'Wire' has no faces")):
        with pytest.raises(api.HaloError, match=message):
            api.add("ripple/classic", target=given)
    assert census() == before
    with pytest.raises(api.HaloError, match="the limit is 100,000"):
        api.add("ripple/classic", target=target, rain=10_000)
    assert census() == before and not target.modifiers and target.active_material.name == "Own"
    api.add("ripple/classic", target=target)
    for attempt, message in (
        (lambda: api.add("ripple/classic", target=target), "already has an effect"),
        (lambda: api.hit(target, (0, 0, 9), frame=5), "is 9 from the surface of 'Grid'"),
        (lambda: api.hit(target, "here"), "three numbers"),
        (lambda: api.hit(target, (0, 0, 0), scale=0), "from 0.01 to 100"),
        (lambda: api.delete_hit(target, 3), "no hit 3"),
        (lambda: api.hit(api.add("halo/drift"), (0, 0, 0)), "not a ripple"),
    ):
        with pytest.raises(api.HaloError, match=message):
            attempt()
    assert not api.hits(target) and scene.frame_current == 1
