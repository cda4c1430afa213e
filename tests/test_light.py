"""A particle's material, and its light on the way to the picture."""

import bpy
import numpy as np
import pytest
from support import FRAME, ROOT, add_family, go_to, render, reopen, save, studio

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.nodes import shading

OLD = str(ROOT / "tests" / "fixtures" / "format1.blend")


def from_old_file(name, link=False):
    """In full view at frame 30, and not yet seen by the add-on."""
    with runtime.paused():
        with bpy.data.libraries.load(OLD, link=link) as (_, wanted):
            wanted.objects = [name]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
    return show_off(wanted.objects[0])


def show_off(obj):
    settings = api.settings(obj)
    settings.particle_size = 1
    if hasattr(settings, "burst_frame"):
        settings.burst_frame = 22
    return obj


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.parametrize("name", ["Gather", "Picture", "Ring"])
def test_an_old_material_is_rebuilt_and_looks_the_same(scene, tmp_path, monkeypatch, name, link):
    obj = from_old_file(name, link)
    studio(24, 48, "TOP" if name == "Gather" else "FRONT", samples=2)
    with monkeypatch.context() as patch:
        patch.setattr(type(runtime.live_of(obj).body), "inspect", lambda *_: None)
        before = render(tmp_path, 30)
        assert len(obj.active_material.node_tree.nodes) > 90 and before.max() > 0.05
    for _ in range(2):
        assert np.allclose(render(tmp_path, 30), before, atol=2e-3)
        assert len(bpy.data.objects[name].active_material.node_tree.nodes) <= 5
        show_off(reopen(tmp_path / "a.blend").objects[name])


def splice(tree, socket, kind, **inputs):
    """Put a node of the user's into the link that ends at `socket`."""
    node, source = tree.nodes.new(kind), socket.links[0].from_socket
    node.name = "Mine"
    tree.links.new(source, next(each for each in node.inputs if each.type == node.outputs[0].type))
    tree.links.new(node.outputs[0], socket)
    for name, value in inputs.items():
        node.inputs[name].default_value = value


@pytest.mark.parametrize("where", ["after the ramp", "before the ramp", "before the emission", "before the output"])
def test_rebuilding_keeps_the_users_nodes_and_keys(scene, tmp_path, monkeypatch, where):
    obj = from_old_file("Gather")
    studio(24, 48, samples=2)
    tree = obj.active_material.node_tree
    ramp, by_type = tree.nodes["halo_fx_gradient"], {node.type: node for node in tree.nodes}
    ramp.color_ramp.interpolation, stop = "CONSTANT", ramp.color_ramp.elements[0]
    for frame, stop.color in ((1, (1, 0, 0, 1)), (59, (0, 0, 1, 1))):
        stop.keyframe_insert("color", frame=frame)
    if where == "after the ramp":
        splice(tree, ramp.outputs[0].links[0].to_socket, "ShaderNodeHueSaturation", Hue=0.2)
    elif where == "before the ramp":
        splice(tree, ramp.inputs[0], "ShaderNodeMath")
    elif where == "before the emission":
        splice(tree, by_type["EMISSION"].inputs[0], "ShaderNodeHueSaturation", Hue=0.2)
    else:
        splice(tree, by_type["OUTPUT_MATERIAL"].inputs[0], "ShaderNodeMixShader")
    tree.nodes.new("ShaderNodeMath").name = "Loose"
    with monkeypatch.context() as patch:
        patch.setattr(type(runtime.live_of(obj).body), "inspect", lambda *_: None)
        before = render(tmp_path, 30)
    assert before.max() > 0.05 and np.allclose(render(tmp_path, 30), before, atol=2e-3)
    assert {"Mine", "Loose", shading.LIGHT} <= set(tree.nodes.keys())
    assert len(tree.nodes) == 7 or where in ("before the ramp", "before the emission")  # which need old nodes


@pytest.mark.parametrize("family", ["halo", "picture"])
@pytest.mark.parametrize("baked", [False, True])
def test_a_lost_material_comes_back(scene, tmp_path, family, baked):
    obj, scene.frame_start, scene.frame_end = add_family(family), FRAME, FRAME
    api.change(obj, gradient=["#FF0000", "#00FF80"])
    api.gradient(obj).interpolation = "CONSTANT"
    studio(24, 32, samples=1)
    if baked:
        api.bake(obj)
    before = render(tmp_path, FRAME)
    for lose in (obj.data.materials.clear, lambda: bpy.data.materials.remove(obj.data.materials[0])):
        lose()
        assert before.max() > 0.05 and np.allclose(render(tmp_path, FRAME), before, atol=1e-4)
    own = obj.data.materials[0] = bpy.data.materials.new("Own")
    go_to(FRAME)
    assert obj.data.materials[:] == [own] and not runtime.errors(scene)


def test_an_old_effect_with_no_material_says_so(scene):
    from_old_file("Gather").data.materials.clear()
    go_to(2)
    assert "material is gone" in runtime.errors(scene)[0]


def test_a_shells_material_is_small(scene, tmp_path):
    bpy.context.preferences.filepaths.use_file_compression = False
    shell = api.add("firework/peony")
    alone = save(tmp_path / "a.blend").stat().st_size
    for _ in range(20):
        shell.active_material.copy().use_fake_user = True
    each = (save(tmp_path / "b.blend").stat().st_size - alone) / 20
    assert each < (12_000 if compat.shaders_see_properties_of(shell) else 48_000)  # there, most of it is drivers
