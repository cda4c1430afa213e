"""Light Pass gives the picture that the scene's own engine would, with the effects drawn by ours."""

import bpy
import numpy as np
import pytest
from support import FRAME, add_family, census, plane, read_picture, render, reopen, save, studio, without_the_add_on

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.light_pass import switch, wiring
from halo_addon.blender.nodes import film, glow
from halo_addon.blender.nodes.graph import Graph, upstream


@pytest.fixture
def halo(scene):
    studio(24, 48, samples=24).frame_end = FRAME + 1
    scene.frame_current = FRAME
    return add_family("halo")


def blocks(picture):
    height, width, _ = picture.shape
    return picture.reshape(height // 8, 8, width // 8, 8, 3).mean(axis=(1, 3))


def assert_alike(picture, expected):
    assert picture.shape == expected.shape and expected.sum() > 1
    assert np.abs(blocks(picture) - blocks(expected)).sum() < 0.1 * blocks(expected).sum()


def own_share(folder):
    """What the scene's engine draws of the picture while Light Pass is on."""
    adders = [node for node in compat.compositing_tree(bpy.context.scene).nodes if node.name.startswith(wiring.ADD)]
    for node in adders:
        node.inputs[0].default_value = 0
    picture = render(folder)
    for node in adders:
        node.inputs[0].default_value = 1
    return picture


def assert_same_without_it(folder):
    picture = render(folder)
    api.light_pass(False)
    assert_alike(picture, render(folder))


def wall(x):
    obj = plane(color=(0, 0.02, 0))
    obj.location, obj.scale = (x, 0, 5), (4, 12, 1)
    return obj


def test_our_engine_draws_the_light_and_follows_what_changes_afterwards(scene, halo, tmp_path):
    api.light_pass(True)
    assert render(tmp_path).sum() > 10 and own_share(tmp_path).sum() == 0
    wall(5), add_family("shell")
    studio(30, 64, samples=24).render.resolution_y = 40
    scene.camera.location.x, scene.render.fps, scene.frame_current = 4, 30, FRAME + 3
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    assert_same_without_it(tmp_path)


def test_an_animation_follows_its_frames_and_its_camera_markers(scene, halo, tmp_path):
    for frame, x in ((FRAME, 0), (FRAME + 1, 8)):
        studio(24, 48, samples=24).camera.location.x = x
        scene.timeline_markers.new("Cut", frame=frame).camera = scene.camera
    scene.frame_start, scene.render.use_persistent_data = FRAME, True
    compat.set_output_format(scene.render.image_settings, "OPEN_EXR")
    for on in (True, False):
        api.light_pass(on)
        scene.render.filepath = str(tmp_path / f"{on}##")
        bpy.ops.render.render(animation=True)
    for frame in (FRAME, FRAME + 1):
        assert_alike(*(read_picture(tmp_path / f"{on}{frame}.exr") for on in (True, False)))


def test_reflections_stay_with_cycles(scene, halo, tmp_path):
    mirror = plane()
    mirror.location.z, mirror.scale, mirror.rotation_euler.y = -9, (30, 30, 1), 0.15
    graph = Graph(mirror.active_material.node_tree)
    glossy = graph.node("ShaderNodeBsdfAnisotropic", {"Color": (1, 1, 1, 1), "Roughness": 0})
    graph.feed(graph.tree.get_output_node("ALL").inputs[0], glossy[0])
    api.light_pass(True)
    assert 0.3 < own_share(tmp_path).sum() / render(tmp_path).sum() < 0.6
    assert_same_without_it(tmp_path)


@pytest.mark.parametrize(
    ("inputs", "lights", "is_reflected"),
    [({}, False, False), ({}, True, True), ({"Roughness": 0}, False, True), ({"Coat Weight": 1}, False, True)],
)
def test_reflections_are_traced_only_where_they_could_show(scene, halo, tmp_path, inputs, lights, is_reflected):
    floor = plane()
    floor.location.z, floor.scale, floor.data.materials[0] = -3, (12, 12, 1), bpy.data.materials.new("Floor")
    floor.active_material.use_nodes = True
    for name, value in ({"Metallic": 1, "Coat Roughness": 0} | inputs).items():
        floor.active_material.node_tree.nodes["Principled BSDF"].inputs[name].default_value = value
    api.change(halo, light_scene=lights)
    api.light_pass(True)
    traced = []
    bpy.app.handlers.render_post.append(lambda *_: traced.append(halo.visible_glossy))
    try:
        assert own_share(tmp_path).any() == traced[0] == is_reflected and halo.visible_glossy
    finally:
        bpy.app.handlers.render_post.pop()
    assert_same_without_it(tmp_path)


def test_light_behind_frosted_glass_stays_with_cycles(scene, halo, tmp_path):
    pane = plane()
    pane.location.z, pane.scale, pane.data.materials[0] = 5, (12, 12, 1), bpy.data.materials.new("Glass")
    pane.active_material.use_nodes = True
    pane.active_material.node_tree.nodes["Principled BSDF"].inputs["Transmission Weight"].default_value = 1
    api.light_pass(True)
    assert own_share(tmp_path).sum() > 10
    assert_same_without_it(tmp_path)


def test_whatever_stays_with_cycles_is_there_once(scene, halo, tmp_path):
    """A ripple, an edited material, an effect that the camera is not to see, and a copy in the user's nodes."""
    add_family("ripple").location.z = -3
    api.add("ripple/shield", target=wall(-5))
    add_family("sea").visible_camera = False
    edited = Graph(add_family("shell").active_material.node_tree)
    edited.feed(edited.tree.get_output_node("ALL").inputs[0], edited.node("ShaderNodeEmission", {0: (1, 0, 0, 1)})[0])
    copier = plane()
    copier.modifiers.new("Copy", "NODES").node_group = bpy.data.node_groups.new("Copy", "GeometryNodeTree")
    graph = Graph(copier.modifiers[0].node_group)
    output = graph.interface({}, {"Geometry": "Geometry"})[1]
    graph.feed(output.inputs[0], graph.node("GeometryNodeObjectInfo", {0: halo})["Geometry"])
    copier.location.x = 3
    api.light_pass(True)
    assert_same_without_it(tmp_path)
    assert not any(obj.is_holdout for obj in scene.objects)
    assert sum(not obj.visible_camera for obj in scene.objects if obj.type != "LIGHT") == 1


def feeds(scene, name):
    tree = compat.compositing_tree(scene)
    return any(node.name.startswith(wiring.ADD) for node in upstream(tree, [tree.nodes[name]]))


def test_an_effect_that_fails_takes_no_other_with_it(scene, halo, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime.live_of(add_family("sea")), "_after_edit", lambda *_: 1 / 0)
    api.light_pass(True)
    picture = render(tmp_path, running=False)
    api.light_pass(False)
    assert_alike(picture, render(tmp_path, running=False))


def links(scene):
    return sorted((link.from_node.name, link.to_node.name) for link in compat.compositing_tree(scene).links)


def test_the_users_compositing_acts_on_the_light_too_and_is_put_back(scene, halo, tmp_path):
    tree, output = compat.compositor(scene)
    graph = Graph(tree)
    layers = graph.node("CompositorNodeRLayers", scene=scene)

    def tint(color):
        node = graph.node(compat.COMPOSITOR_MIX, {0: 1, 1: layers[0], 2: color}, blend_type="MULTIPLY")
        graph.feed(output.inputs[0], node[0])

    tint((1, 0, 0, 1))
    render(tmp_path)
    before = links(scene), census()
    api.light_pass(True), api.light_pass(True)
    assert render(tmp_path)[..., 1:].max() == 0
    api.light_pass(False)
    assert (links(scene), census()) == before
    api.light_pass(True)
    tint((0, 0, 3, 1))  # straight from Render Layers, past our node
    bpy.context.view_layer.update()
    assert own_share(tmp_path).sum() == 0
    assert_same_without_it(tmp_path)


def test_it_comes_before_glow_and_film_and_leaves_nothing_behind(scene, halo):

    def state():
        """Blender 4.5 makes an image of its own for a Viewer node."""
        return census() | {"images": None}, set(scene.keys()), scene.render.compositor_device

    before = state()
    for order in (1, -1):
        api.light_pass(True)
        scene.render.film_transparent = True
        bpy.context.view_layer.update()
        assert feeds(scene, film.NODE)
        for step in (lambda: api.light_pass(False), lambda: setattr(scene.render, "film_transparent", False))[::order]:
            step()
            bpy.context.view_layer.update()
        assert state() == before
        assert not compat.is_compositing(scene)
    api.light_pass(True), api.glow()
    assert feeds(scene, glow.NODE)
    api.light_pass(False)
    assert compat.is_compositing(scene) and glow.NODE in {taker for _, taker in links(scene)}


def test_it_survives_undo_reopening_and_the_loss_of_its_scene(scene, halo, tmp_path):
    expected = render(tmp_path)
    bpy.ops.ed.undo_push()
    bpy.ops.halo_fx.light_pass()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert not switch.is_on(bpy.context.scene) and len(bpy.data.scenes) == 1
    bpy.ops.ed.redo()
    assert not switch.why_idle(bpy.context.scene)
    reopen(tmp_path / "on.blend")
    bpy.data.scenes.remove(bpy.data.scenes["Scene Light Pass"])
    assert_alike(render(tmp_path), expected)
    assert own_share(tmp_path).sum() == 0


def test_a_baked_file_has_its_effects_once_in_plain_blender(scene, halo, tmp_path):
    wall(5)
    scene.frame_start = FRAME
    api.bake(halo, tmp_path / "bake")
    expected = render(tmp_path)
    api.light_pass(True)
    assert_alike(render(tmp_path), expected)
    assert own_share(tmp_path)[..., 0].sum() == 0
    [[plain]] = without_the_add_on([save(tmp_path / "baked.blend")], FRAME)
    assert np.allclose(plain, expected, atol=1e-3)


def test_where_it_cannot_work_it_says_so_and_the_picture_is_right(scene, halo, tmp_path, capfd):
    expected = render(tmp_path)
    scene.render.use_compositing = False
    for given, reason in ((True, "needs the compositor"), ("off", "True or False")):
        with pytest.raises(api.HaloError, match=reason):
            api.light_pass(given)
    assert len(bpy.data.scenes) == 1
    scene.render.use_compositing = True
    api.light_pass(True)
    scene.view_layers.new("Second")
    assert np.allclose(render(tmp_path), expected, atol=1e-3)
    assert "one view layer" in capfd.readouterr().out
