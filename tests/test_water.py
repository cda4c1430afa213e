"""Waves that bend a surface's normal, and a hit's flash and sparks."""

import bpy
import numpy as np
import pytest
from support import (
    ENGINES,
    blurred,
    census,
    go_to,
    key,
    plane,
    read_picture,
    render,
    reopen,
    save,
    studio,
    without_the_add_on,
)

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.nodes.graph import Graph
from halo_addon.command import shot
from halo_addon.ripple import light
from halo_addon.ripple.materials import likeness

WAVES = {"bump": 1, "brightness": 0, "reach": 1, "width": 0.4, "roughness": 0, "waves": 2}


def showing_its_normal(normal_map=False):
    """A plane whose colour is half of its normal, plus a half."""
    obj = plane()
    obj.data.uv_layers.new()
    tree = obj.active_material.node_tree
    graph, emission = Graph(tree), next(node for node in tree.nodes if node.type == "EMISSION")
    normal = graph.node("ShaderNodeNormalMap" if normal_map else "ShaderNodeNewGeometry")["Normal"]
    graph.feed(emission.inputs[0], normal * 0.5 + 0.5)
    return obj


def water(*places, normal_map=False, **settings):
    obj = api.add("ripple/classic", target=showing_its_normal(normal_map), **WAVES | settings)
    for x in places:
        api.hit(obj, (x, 0, 0), frame=1)
    return obj


def slopes(picture):
    normal = picture * 2 - 1
    return -normal[..., :2] / normal[..., 2:]


def expected_slopes(size, age, *places):
    """Of WAVES, worked out afresh."""
    y, x = (np.indices((size, size)) + 0.5) / size * 2 - 1

    def height(distance):
        span = min(age, 0.4)
        across = ((distance - age) / span).clip(0, 1)
        phase = 2 * np.pi * (2 * across * (1 + across) / 2 + light.OVERTAKING * age)
        train = np.sin(phase) * (across * (1 - across)) ** 2 * (1.4 - across)
        return 18 * light.SLOPE * span / (4 * np.pi) * train * (1 - distance).clip(0) * (1 - age)

    def total(x, y):
        return sum(height(np.hypot(x - place, y)) for place in places)

    return np.stack([total(x + 1e-4, y) - total(x - 1e-4, y), total(x, y + 1e-4) - total(x, y - 1e-4)], -1) / 2e-4


def sharp_studio(size=96, engine="CYCLES"):
    scene = studio(2, size, engine=engine, samples=1)
    scene.cycles.filter_width = scene.render.filter_size = 0.01
    return scene


def error(found, expected):
    assert np.abs(expected).max() > 0.1
    return np.abs(found - expected).sum() / np.abs(expected).sum()


@pytest.mark.parametrize(("engine", "normal_map"), [("CYCLES", False), ("CYCLES", True), (compat.EEVEE, True)])
def test_waves_tilt_the_normal_and_add_up_where_they_cross(scene, tmp_path, engine, normal_map):
    water(-0.3, 0.3, normal_map=normal_map)
    sharp_studio(192, engine)
    assert error(slopes(render(tmp_path, 8)), expected_slopes(192, 7 / 24, -0.3, 0.3)) < 0.25


def test_forty_trains_cross_one_spot_under_motion_blur(scene, tmp_path):
    obj = water(0, bump=1 / 40)
    for _ in range(39):
        hit = api.hits(obj).add()
        hit.place, hit.frame = (0, 0, 0), 1
    sharp_studio(128).render.use_motion_blur = True
    assert error(slopes(render(tmp_path, 8)), expected_slopes(128, 7 / 24, 0)) < 0.35


@pytest.mark.parametrize("method", ["BUMP", "DISPLACEMENT"])
def test_the_users_material_is_untouched_and_its_own_displacement_stays(scene, tmp_path, method):
    obj = showing_its_normal()
    material = obj.active_material
    graph, material.displacement_method = Graph(material.node_tree), "BUMP" if method == "BUMP" else "BOTH"
    height = graph.split(graph.node("ShaderNodeNewGeometry")["Position"])[1] * 0.2
    raised = graph.node("ShaderNodeDisplacement", {"Height": height, "Midlevel": 0, "Scale": 1})[0]
    graph.feed(graph.tree.get_output_node("CYCLES").inputs["Displacement"], raised)
    sharp_studio()
    own, material.displacement_method = slopes(render(tmp_path))[..., 1].mean(), method
    facts, nodes = likeness.facts(material), len(graph.tree.nodes)
    api.hit(api.add("ripple/classic", target=obj, **WAVES), (0, 0, 0), frame=1)
    found = slopes(render(tmp_path, 8))
    assert own > 0.18 and found[..., 1].mean() == pytest.approx(own, abs=0.02) and found[..., 0].std() > 0.02
    assert obj.active_material == material and likeness.facts(material) == facts and len(graph.tree.nodes) == nodes
    api.change(obj, bump=0)
    assert slopes(render(tmp_path, 8))[..., 0].std() < 0.002
    api.change(obj, bump=1), go_to(9), api.remove(obj)
    assert likeness.facts(material) == facts and len(graph.tree.nodes) == nodes and not obj.modifiers
    assert [name for name in census()["materials"] if "Warning" not in name] == [material.name]


def shield(**settings):
    """Flat, with no light but that of a hit in its middle at frame 5."""
    given = {"rain": 0, "rim": 0, "hexagons": 0, "reach": 1, "color": "#0000FF"} | settings
    obj = api.add("ripple/shield", target=plane(cuts=4), **given)
    api.hit(obj, (0, 0, 0), frame=5)
    return obj


def sparks(frame):
    """Their points, in the world."""
    go_to(frame)
    found = [np.zeros((0, 3))]
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.type == "POINTCLOUD":
            found.append([each.matrix_world @ point.vector for point in each.object.data.attributes["position"].data])
    return np.vstack([each for each in found if len(each)] or found[:1])


def test_a_hit_flashes_on_its_own_frame_and_not_for_long(scene, tmp_path):
    obj = shield(sparks=0)
    studio(2, 48)
    for scene.render.engine in ("HALO_FX", "CYCLES"):
        before, on, after, over = (render(tmp_path, frame)[22:26, 22:26, 2].mean() for frame in (4, 5, 8, 12))
        assert before == 0 and on > 10 and on / 6 < after < on / 2 and over < 0.01
    api.change(obj, flash=0)
    assert render(tmp_path, 5).max() == 0


def test_all_three_engines_show_the_same_flash_and_sparks(scene, tmp_path):
    shield(sparks=30, spark_color="#FF0000", spark_reach=0.3).scale = (1, 2, 0.5)
    studio(0.5, 64, samples=16)
    ours, *others = (blurred(render(tmp_path, 8)) for scene.render.engine in ("HALO_FX", *ENGINES))
    for other, channel in ((other, channel) for other in others for channel in (0, 2)):
        assert error(ours[..., channel], other[..., channel]) < 0.12


def test_sparks_leave_the_posed_surface_fall_and_go_out(scene):
    obj = shield(spark_fall=0)
    obj.shape_key_add()
    lifted = obj.shape_key_add()
    for point in lifted.data:
        point.co.z += 2
    lifted.value, obj.rotation_euler.y, obj.location.y = 1, np.pi / 2, 5
    assert not len(sparks(4)) and not len(sparks(23))
    young, old = (sparks(frame) - (2, 5, 0) for frame in (5, 10))
    assert 0 < np.abs(young).max() < 0.1 and 0.3 < np.linalg.norm(old, axis=1).max() < 0.7 and old[:, 0].min() > 0
    assert max(obj.dimensions) == pytest.approx(2) and len(sparks(17)) < len(old) / 2
    api.change(obj, spark_fall=2)
    fallen = sparks(10) - (2, 5, 0)
    assert np.allclose(fallen[:, :2], old[:, :2], atol=1e-5) and (fallen[:, 2] < old[:, 2] - 0.05).all()


def test_sparks_loop_follow_edits_and_leave_nothing_behind(scene, tmp_path):
    obj = shield(loop=1)
    first = sparks(9)
    assert len(first) and np.allclose(sparks(57), first, atol=1e-4)
    api.hit(obj, (0.5, 0, 0), frame=12)
    assert np.allclose(sparks(9), first, atol=1e-5) and sparks(23)[:, 0].mean() > 0.3
    name = obj.name
    obj = reopen(tmp_path / "shield.blend").objects[name]
    assert np.allclose(sparks(9), first, atol=1e-5)
    api.change(obj, sparks=0)
    assert not len(sparks(9))
    api.change(obj, sparks=5), go_to(9), api.remove(obj)
    assert not obj.modifiers and not reopen(tmp_path / "bare.blend").objects[name].modifiers and not bpy.data.images


def test_a_duplicate_has_sparks_of_its_own_under_motion_blur(scene, tmp_path):
    obj = shield(spark_color="#FF0000", spark_reach=0.4)
    go_to(8)
    scene.collection.objects.link(twin := obj.copy())
    obj.location.x, twin.location.x = -1, 1
    api.change(twin, spark_color="#00FF00")
    studio(4, 64, samples=256).render.use_motion_blur = True
    for scene.render.engine in ("HALO_FX", "CYCLES"):
        left, right = (half.sum(axis=(0, 1)) for half in np.hsplit(render(tmp_path, 9), 2))
        assert left[0] > 3 * left[1] > 0 and right[1] == pytest.approx(left[0], rel=0.12), scene.render.engine


def test_sparks_that_blender_would_repaint_are_refused(scene):
    slot = (obj := plane()).material_slots[0]
    slot.link, slot.material = "OBJECT", obj.data.materials[0]
    with pytest.raises(api.HaloError, match="first material slot"):
        api.add("ripple/shield", target=obj, sparks=5)
    assert not obj.modifiers and api.settings(api.add("ripple/shield", target=obj)).sparks == 0


def test_too_many_sparks_are_refused(scene):
    with pytest.raises(api.HaloError, match=r"'sparks' of .* hits at once"):
        api.add("ripple/shield", target=plane(), sparks=10_000, rain=200)


def test_keyed_waves_a_flash_and_sparks_are_baked(scene, tmp_path):
    pond = water(0, bump=0)
    key(pond, "bump", {6: 0, 9: 2})
    above = shield(spark_color="#FF0000")
    above.location, above.scale = (0.6, 0.6, 1), (0.4,) * 3
    studio(2, 48, samples=2).frame_end = 9
    scene.frame_start, scene.frame_step, scene.render.filepath = 6, 3, str(tmp_path / "live#")
    compat.set_output_format(scene.render.image_settings, "OPEN_EXR")
    go_to(1)
    bpy.ops.render.render(animation=True)
    live = np.array([read_picture(tmp_path / f"live{frame}.exr") for frame in (6, 9)])
    assert live[0, 4:20, 4:20, 0].std() < 0.001 < 0.01 < live[1, 4:20, 4:20, 0].std() and live[..., 0].max() > 2
    api.bake(pond), api.bake(above)
    assert np.abs(without_the_add_on([save(tmp_path / "baked.blend")], 6, 9)[0] - live).mean() < 1e-3


@pytest.mark.parametrize("preset", ["ripple/pond", "ripple/puddle"])
@pytest.mark.parametrize("size", [(64, 64), (36, 64), (96, 36)])
def test_staged_water_fills_a_picture_of_any_shape(scene, preset, size):
    scene = shot.open_shot(preset, ["rain=1"], size)
    eye = scene.camera.matrix_world
    for corner in scene.camera.data.view_frame(scene=scene):
        way = eye.to_3x3() @ corner
        assert way.z < 0 and np.abs(eye.translation - way * (eye.translation.z / way.z)).max() < 1
