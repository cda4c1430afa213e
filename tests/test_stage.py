"""`api.stage`."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support import census, go_to, plane, points, render, reopen, studio

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.authoring import library
from halo_addon.command import shot


@pytest.mark.parametrize("name", ["halo/portal", "halo/loading", "firework/ring"])
def test_it_is_the_stage_of_halo_render(scene, tmp_path, name):
    scene = shot.from_preset(library.load(name), {}, (48, 27))
    frame, last, matrix = scene.frame_current, scene.frame_end, np.array(scene.camera.matrix_world)
    scene.render.engine, scene.cycles.samples = "CYCLES", 2
    expected = render(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = studio(1, samples=2)
    scene.render.resolution_x, scene.render.resolution_y, scene.frame_end = 48, 27, last
    scene.render.compositor_device = "CPU"
    assert np.allclose(api.stage(api.add(name)).matrix_world, matrix, atol=1e-3)
    assert np.abs(render(tmp_path, frame) - expected).mean() < 0.05 * expected.mean()


def test_the_cheaper_glow_of_a_large_picture_looks_the_same(scene, tmp_path):
    scene = shot.from_preset(library.load("halo/gaussian"), {}, (1080, 1080))
    scene.render.engine = "HALO_FX"
    cheap = render(tmp_path)
    api.glow(0.5)  # which is at full resolution
    cheap, full = (255 * picture.clip(0, 1) ** (1 / 2.2) for picture in (cheap, render(tmp_path)))
    assert 0 < np.abs(cheap - full).mean() < 3


def test_it_keeps_what_the_user_has_and_adds_nothing_twice(scene, tmp_path):
    effect, own = api.add("halo/gather", count=200), studio(20).camera
    scene.world = bpy.data.worlds.new("Day")
    tree, output = compat.compositor(scene)
    invert = tree.nodes.new("CompositorNodeInvert")
    tree.links.new(invert.outputs[0], output.inputs[0])
    go_to(17.5)
    camera = api.stage(effect)
    assert scene.camera == camera != own and own.location[:] == (0, 0, 50) and scene.frame_current_final == 17.5
    assert output.inputs[0].links[0].from_node.inputs[0].links[0].from_node == invert
    before, nodes, place = census(), len(tree.nodes), camera.location.copy()
    scene.camera, scene.world, effect.location.x = own, bpy.data.worlds["Day"], 100
    assert api.stage([effect]) == scene.camera == camera and (census(), len(tree.nodes)) == (before, nodes)
    assert (camera.location - place)[:] == pytest.approx((100, 0, 0), abs=0.01)
    assert reopen(tmp_path / "a.blend").world.name == "Night" and "Day" in bpy.data.worlds


def test_several_effects_all_fit(scene):
    sea, shell = api.add("sea/neon", rows=20, columns=20), api.add("firework/ring", burst_frame=200)
    ripple = api.add("ripple/rain", target=plane())
    shell.location, ripple.location = (30, 0, 20), (-40, 0, 0)
    camera = api.stage([sea, shell, ripple])
    for obj in (sea, shell, ripple):
        seen = np.array([world_to_camera_view(scene, camera, obj.matrix_world @ Vector(at)) for at in points(obj, 220)])
        assert (np.abs(seen[:, :2] - 0.5) < 0.5).all(axis=1).mean() > 0.9


def test_a_mistake_changes_nothing(scene):
    effect, other = api.add("halo/gather", count=9), plane()
    scene.collection.objects.unlink(effect)
    before = census()
    for given, message in (([], "no effect"), (other, other.name), ("Gather", "Pass an object"), (effect, "not in")):
        with pytest.raises(api.HaloError, match=message):
            api.stage(given)
    assert census() == before
