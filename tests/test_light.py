"""A particle's material, and its light on the way to the picture."""

import colorsys

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import FRAME, ROOT, add_family, curves, go_to, plane, python, render, reopen, save, studio

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.context import paused
from halo_addon.blender.nodes import film, shading
from halo_addon.blender.nodes.graph import Graph
from halo_addon.blender.particles import own_material
from halo_addon.ripple import look

OLD = str(ROOT / "tests" / "fixtures" / "format1.blend")


def from_old_file(name, link=False):
    """In full view at frame 30, and not yet seen by the add-on."""
    with paused():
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
        patch.setattr(own_material, "keep_current", lambda *_: None)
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
        patch.setattr(own_material, "keep_current", lambda *_: None)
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


def png(folder, mode="RGBA"):
    """The picture as another program reads it, from 0 to 1, and from the bottom up."""
    settings = bpy.context.scene.render
    compat.set_output_format(settings.image_settings, "PNG")
    settings.image_settings.color_mode, settings.image_settings.color_depth = mode, "8"
    settings.filepath, settings.dither_intensity = str(folder / "render.png"), 0
    bpy.ops.render.render(write_still=True)
    return np.asarray(Image.open(settings.filepath))[::-1] / 255


def hue_error(shown, picked):
    hues = [colorsys.rgb_to_hsv(*color[:3])[0] * 360 for color in (shown, picked)]
    return abs((hues[0] - hues[1] + 180) % 360 - 180)


def dot(color, brightness, **settings):
    return api.add(
        "halo/gather", count=1, inner_radius=0, outer_radius=0, particle_size=4, size_spread=0, softness=0,
        depth_fade=0, gradient=color, brightness=brightness, **settings,
    )  # fmt: skip


WHEEL = [(255, 90, 31)] + [
    tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue / 360, saturation, 1))
    for saturation, step in ((1, 15), (0.5, 50))
    for hue in range(0, 360, step)
]


@pytest.mark.parametrize("view", ["AgX", "Filmic"])
@pytest.mark.parametrize("space", [None, "ACEScg"] if compat.VERSION >= (5, 0) else [None])
def test_hues_hold_through_the_view_transform(scene, tmp_path, view, space):
    if space:
        bpy.ops.wm.set_working_color_space(working_space=space)
    studio(len(WHEEL) * 5, len(WHEEL) * 5, samples=1).view_settings.view_transform = view
    scene.render.resolution_y, scene.cycles.filter_width = 5, 0.01
    dots = [dot("#{:02X}{:02X}{:02X}".format(*color), 1) for color in WHEEL]
    for index, each in enumerate(dots):
        each.location.x = (index - (len(WHEEL) - 1) / 2) * 5
    for brightness in (0.7, 2, 4, 6, 10, 26):
        for each in dots:
            api.settings(each).brightness = brightness
        shown = png(tmp_path)[2, 2::5]
        assert max(zip(map(hue_error, shown, np.divide(WHEEL, 255)), WHEEL, strict=True))[0] < 6
        if brightness <= 2:
            assert np.median([colorsys.rgb_to_hsv(*color[:3])[1] for color in shown[:25]]) > 0.55
    assert render(tmp_path).min() >= 0


@pytest.mark.parametrize("view", ["AgX", "Filmic"])
def test_a_ripples_hue_holds(scene, tmp_path, view):
    obj = add_family("ripple")
    api.change(obj, color="#FF5A1F")
    studio(20, 48, samples=1).view_settings.view_transform = view
    assert render(tmp_path, FRAME).min() >= 0
    pixels = png(tmp_path).reshape(-1, 4)
    assert hue_error(pixels[pixels[:, 0].argmax()], (1, 90 / 255, 31 / 255)) < 6


@given(st.tuples(*[st.floats(0, 1000, width=32)] * 3), st.booleans())
def test_unbleached_light_is_never_negative_or_brighter(light, is_filmic):
    found = look._unbleached(light, is_filmic)[:3]
    assert min(found) >= 0 and 0.44 * max(light) - 1e-12 <= max(found) <= max(light) * 1.001


def sky(color):
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    compat.use_nodes(world).nodes["Background"].inputs[0].default_value = (*color, 1)


def test_things_inside_and_behind_a_crowd_show(scene, tmp_path):
    studio(1, 8, samples=1)
    crowd = dot("#FFFFFF", 0)
    api.change(crowd, count=3000, outer_radius=0.2, thickness=2, size_spread=0.5)
    inside, behind = plane(color=(1, 0, 0)), plane(color=(0, 1, 0))
    inside.location, behind.location.z = (-1, 0, 0), -5
    picture = render(tmp_path, 1)
    assert np.allclose(picture[:, :3], (1, 0, 0)) and np.allclose(picture[:, 5:], (0, 1, 0))


@pytest.mark.parametrize("family", ["halo", "picture"])
def test_the_sky_shows_however_few_bounces_there_are(scene, tmp_path, family):
    obj = add_family(family)
    api.change(obj, brightness=0, **({"count": 3000} if family == "halo" else {}))
    studio(24, 24, "FRONT" if family == "halo" else "TOP", samples=1)
    for step in range(1, 12 * (family == "picture")):
        scene.collection.objects.link(copy := obj.copy())
        copy.location.z = step / 10
    sky((0, 0, 1))
    go_to(FRAME)
    for scene.cycles.transparent_max_bounces in (8, 4):
        assert render(tmp_path)[..., 2].min() > 0.99 and scene.cycles.transparent_max_bounces <= 8


@pytest.mark.parametrize("roughness", [0, 0.5])
def test_only_a_sharp_floor_shows_an_effect_that_does_not_light_the_scene(scene, tmp_path, roughness):
    studio(20, 32, samples=4)
    scene.camera.rotation_euler.x, scene.camera.location = 0.8, (0, -36, 35)
    lamp, floor = dot("#FFFFFF", 50), plane()
    lamp.location.z, lamp.visible_camera, floor.scale = 3, False, (20, 20, 20)
    paint = Graph(floor.active_material.node_tree)
    paint.feed(
        paint.tree.nodes["Material Output"].inputs[0],
        paint.node("ShaderNodeBsdfPrincipled", {"Roughness": roughness})[0],
    )
    assert render(tmp_path, 1).max() == 0 if roughness else render(tmp_path, 1).max() > 1
    api.change(lamp, light_scene=True)
    assert render(tmp_path, 1).max() > 1


def over_black(picture):
    return picture[..., :3] * picture[..., 3:]


def with_alpha(path):
    image = bpy.data.images.load(str(path))
    image.alpha_mode = "CHANNEL_PACKED"
    return np.array(image.pixels[:]).reshape(-1, 4)


@pytest.mark.parametrize(("view", "tolerance"), [("Standard", 0.01), ("Filmic", 0.02), ("AgX", 0.07)])
def test_light_and_glow_survive_transparent_film(scene, tmp_path, view, tolerance):
    add_family("halo")
    api.glow()
    studio(60, 64, samples=2).view_settings.view_transform = view
    scene.view_settings.exposure, scene.render.compositor_device = 0.5, "CPU"
    light, opaque = render(tmp_path, FRAME), png(tmp_path)[..., :3]
    scene.render.film_transparent = True
    clear = png(tmp_path)
    assert opaque.max() > 0.5 and clear[0, 0, 3] < 0.05
    assert np.percentile(np.abs(over_black(clear) - opaque), 99) < tolerance
    assert np.abs(png(tmp_path, "RGB") - opaque).max() < 0.01
    scene.render.image_settings.color_mode = "RGBA"
    assert np.allclose(render(tmp_path), light, atol=1e-3) and with_alpha(tmp_path / "render.exr")[:, 3].max() < 1e-3


def test_transparent_film_leaves_a_surface_and_its_edges_alone(scene, tmp_path):
    plane(color=(0.8, 0.3, 0.1)).rotation_euler.z = 0.4
    studio(4, 24).render.film_transparent = True
    before = png(tmp_path)
    dot("#FFFFFF", 1).location.x = 50
    assert np.array_equal(png(tmp_path), before) and film.NODE in compat.compositing_tree(scene).nodes


def test_the_film_group_comes_last_and_only_while_it_is_needed(scene):
    def settle():
        bpy.context.view_layer.update()
        return compat.is_compositing(scene) and compat.compositor_output(compat.compositing_tree(scene))

    add_family("halo")
    go_to(1)
    before = len(bpy.data.node_groups), scene.render.compositor_device
    scene.render.film_transparent = True
    assert settle().inputs[0].links[0].from_node.name == film.NODE and scene.render.compositor_device == "CPU"
    scene.render.film_transparent = False
    assert not settle() and (len(bpy.data.node_groups), scene.render.compositor_device) == before
    scene.render.film_transparent = True
    settle()
    api.glow()
    last = settle().inputs[0].links[0].from_node
    assert last.name == film.NODE and last.inputs[0].links[0].from_node.type == "GLARE"
    scene.render.film_transparent = False
    assert settle().inputs[0].links[0].from_node.type == "GLARE"


PLAIN = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
for bpy.context.scene.render.image_settings.file_format in ("PNG", "OPEN_EXR"):
    bpy.ops.render.render(animation=True)
"""


def test_a_bake_keeps_its_alpha_and_survives_a_zero_scale_in_plain_blender(scene, tmp_path):
    obj, scene.frame_start, scene.frame_end = add_family("halo"), 1, 2
    obj.parent = parent = bpy.data.objects.new("Parent", None)
    scene.collection.objects.link(parent)
    for frame, parent.scale.z in ((1, 1), (2, 0)):
        parent.keyframe_insert("scale", frame=frame)
    studio(24, 32, samples=2)
    go_to(1)
    opaque = png(tmp_path)[..., :3]
    api.bake(obj)
    scene.render.film_transparent, scene.render.filepath = True, str(tmp_path / "#")
    assert python("-c", PLAIN, save(tmp_path / "a.blend")).returncode == 0
    clear = np.asarray(Image.open(tmp_path / "1.png"))[::-1] / 255
    assert opaque.max() > 0.5 and np.abs(over_black(clear) - opaque).max() < 0.01
    assert with_alpha(tmp_path / "1.exr")[:, 3].max() == 0 and (tmp_path / "2.exr").exists()


def test_a_scene_that_only_links_an_effect_is_prepared_once(scene):
    collection = bpy.data.collections.new("Effects")
    with bpy.data.libraries.load(OLD, link=True) as (_, wanted):
        wanted.objects = ["Gather"]
    collection.objects.link(wanted.objects[0])
    bpy.context.view_layer.update()
    assert not scene.render.use_lock_interface
    bpy.ops.object.collection_instance_add(collection="Effects")
    bpy.context.view_layer.update()
    assert scene.render.use_lock_interface and scene.eevee.motion_blur_steps == 16
    assert scene.cycles.transparent_max_bounces == 60_000
    scene.eevee.motion_blur_steps = 2
    bpy.context.view_layer.update()
    assert scene.eevee.motion_blur_steps == 2


@pytest.mark.parametrize("keyed", [False, True])
def test_a_flattened_halo_still_shows(scene, tmp_path, keyed):
    obj = add_family("halo")
    studio(24, 32, samples=2)
    whole = render(tmp_path, FRAME).sum()
    for frame, obj.scale.z in ((1, 1), (FRAME, 0)):
        if keyed:
            obj.keyframe_insert("scale", frame=frame)
    assert 0.5 * whole < render(tmp_path, FRAME).sum() <= whole
    assert not keyed or curves(obj).find("scale", index=2).keyframe_points[1].co.y == 0


@pytest.mark.parametrize("family", ["halo", "sea", "shell", "picture", "shockwave", "ripple"])
def test_any_scale_renders(scene, tmp_path, family):
    obj = add_family(family)
    studio(24, 19, samples=1).render.use_motion_blur = True
    for obj.scale in ((1, 1, 0), (0, 1, 0), (0, 0, 0), (1e-20,) * 3):
        assert np.isfinite(render(tmp_path, FRAME)).all()
    for frame, obj.scale, obj.location.x in (
        (FRAME - 1, (1, 1, 1), 0),
        (FRAME + 1, (1, 1, -1), 1),
        (FRAME + 2, (0, 0, 0), 2),
    ):
        obj.keyframe_insert("scale", frame=frame)
        obj.keyframe_insert("location", frame=frame)
    pictures = [render(tmp_path, frame) for frame in (FRAME - 1, FRAME - 0.25, FRAME, FRAME + 2, FRAME + 3)]
    assert np.isfinite(pictures).all() and pictures[0].max() > 0 == pictures[-1].max()
