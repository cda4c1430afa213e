"""Ripples in our own engine, judged against Cycles."""

import bpy
import gpu
import numpy as np
import pytest
from gpu_extras.batch import batch_for_shader
from hypothesis import given
from hypothesis import strategies as st
from support import blurred, emitting, go_to, plane, read_picture, render, reopen, save, studio

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.play.preview import Preview
from halo_addon.command import shot
from halo_addon.engine import contents, frame
from halo_addon.engine.view import View
from halo_addon.ripple import light

PLAIN = {"color": "#FFFFFF", "brightness": 1}


def difference(ours, expected):
    assert expected.max() > 0.02
    return np.abs(blurred(ours - expected)).sum() / expected.sum()


def both(folder, at=None, samples=16):
    """Our picture, and Cycles'."""
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = samples, False, False
    return [render(folder, at) for scene.render.engine in ("HALO_FX", "CYCLES")]


def ball(preset="ripple/classic", **settings):
    """Black, and hit on its top, its side and its bottom."""
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12)
    bpy.context.object.data.materials.append(emitting("Own", (0, 0, 0)))
    target = api.add(preset, target=bpy.context.object, rain=0, sparks=0, **settings)
    for place, hit_at in (((0, 0, 1), 1), ((1, 0, 0), 4), ((0, 0.6, -0.8), 2)):
        api.hit(target, place, frame=hit_at)
    return target


def pond(**settings):
    target = api.add("ripple/classic", target=plane(cuts=6), **PLAIN | settings)
    api.hit(target, (0.1, 0.2, 0), frame=1)
    return target


def perspective(size=64):
    scene = studio(2, size)
    scene.camera.data.type, scene.camera.location.z = "PERSP", 4
    return scene


@pytest.mark.parametrize("name", ["classic", "rain", "shield"])
def test_each_preset_has_the_light_that_cycles_gives_it(scene, tmp_path, name):
    scene = shot.open_shot(f"ripple/{name}", [], (128, 72))
    scene.render.use_compositing, scene.world = False, None
    next(obj for obj in scene.objects if obj.type == "MESH").data.materials[0] = emitting("Own", (0, 0, 0))
    assert difference(*both(tmp_path, samples=32)) < 0.05


@pytest.mark.parametrize("name", ["classic", "pond", "puddle"])
def test_a_presets_prop_is_the_one_that_cycles_shows(scene, tmp_path, name):
    scene = shot.open_shot(f"ripple/{name}", ["brightness=0"], (128, 72))
    scene.render.use_compositing = False
    assert difference(*both(tmp_path, samples=8)) < 0.05


@pytest.mark.parametrize("transform", ["Standard", "AgX", "Filmic"])
def test_hits_keep_their_strength_scale_fray_and_colour(scene, tmp_path, transform):
    target = pond(color="#FF5010", roughness=0.3)
    target.scale = (1, 1.5, 1)
    api.hit(target, (-0.3, 0, 0), frame=5, strength=2, scale=0.6)
    studio(2, 48).view_settings.view_transform = transform
    assert difference(*both(tmp_path, 12, samples=8)) < 0.02


def test_a_crowd_of_rings_is_drawn_once_though_nodes_need_layers(scene, tmp_path):
    target = pond(brightness=0.02)
    for _ in range(59):
        hit = api.hits(target).add()
        hit.place, hit.frame = (0.1, 0.2, 0), 1
    studio(2, 48, engine="HALO_FX")
    crowd = render(tmp_path, 12)
    assert any(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances)
    for _ in range(59):
        api.hits(target).remove(1)
    assert difference(crowd, 60 * render(tmp_path, 12)) < 1e-3


@pytest.mark.parametrize(
    ("preset", "settings"), [("classic", {}), ("shield", {}), ("shield", {"surface": 0.6}), ("shield", {"surface": 1})]
)
def test_a_mesh_hides_its_far_side_unless_it_is_clear(scene, tmp_path, preset, settings):
    ball(f"ripple/{preset}", hexagon_size=0.4, **settings).scale.x = -1
    plane().location = (1.2, 1.1, 1.2)
    perspective()
    assert difference(*both(tmp_path, 12)) < 0.03


def test_a_shield_of_any_shape_shows_a_ripple_behind_it(scene, tmp_path):
    pond().location.z = -2
    bpy.ops.mesh.primitive_cube_add(size=1.2, rotation=(0.4, 0.5, 0))
    api.add("ripple/shield", target=bpy.context.object, hexagon_size=0.3)
    perspective()
    assert difference(*both(tmp_path, 20)) < 0.03


def test_edges_are_smooth(scene, tmp_path):
    target = pond(reach=100, width=100, roughness=0, life=10)
    target.rotation_euler.z = 0.3
    api.hits(target)[0].place = (-30, 0, 0)
    studio(3, 48, engine="HALO_FX")
    picture = render(tmp_path, 49)[..., 0]
    assert set(np.round(4 * picture / picture[24, 24]).ravel()) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("is_baked", [False, True])
def test_rings_are_blurred_and_stay_on_a_mesh_that_moves_and_bends(scene, tmp_path, is_baked):
    target = pond(width=0.1, life=0.4)
    bend = target.modifiers.new("Bend", "SIMPLE_DEFORM")
    bend.deform_axis = "Z"
    for at, target.location.x, bend.angle in ((1, -0.4, 0), (9, 0.4, 1.5)):
        target.keyframe_insert("location", frame=at)
        bend.keyframe_insert("angle", frame=at)
    studio(2, 48, engine="HALO_FX").frame_end = 9
    if is_baked:
        api.bake(target)
        scene = reopen(tmp_path / "baked.blend")
    sharp = render(tmp_path, 5)
    scene.render.engine, scene.cycles.samples = "CYCLES", 16
    # Cycles' own blur takes a ring's time and the mesh's apart, so the reference is a mean of its stills.
    expected = np.mean([render(tmp_path, 4.5 + (step + 0.5) / 8) for step in range(8)], axis=0)
    scene.render.engine, scene.render.use_motion_blur, scene.render.motion_blur_shutter = "HALO_FX", True, 1
    assert difference(render(tmp_path, 5), expected) < 0.03 < difference(sharp, expected) / 2


def test_depth_of_field_blurs_rings_without_losing_them(scene, tmp_path):
    ball(width=0.1, reach=0.8)
    lens = perspective().camera.data.dof
    scene.render.engine = "HALO_FX"
    sharp = render(tmp_path, 12)
    lens.use_dof, lens.focus_distance, lens.aperture_fstop = True, 2, 0.1
    ours, expected = both(tmp_path, 12, samples=64)
    assert difference(ours, expected) < 0.05 < difference(sharp, expected) / 2


@pytest.mark.parametrize("why", ["lens", "covering particles"])
def test_a_slanted_mesh_does_not_hide_itself_in_views_that_are_nudged(scene, tmp_path, why):
    pond().rotation_euler = (1, 0.4, 0)
    lens = perspective().camera.data.dof
    scene.render.engine = "HALO_FX"
    expected = render(tmp_path, 12)
    if why == "lens":
        lens.use_dof, lens.focus_distance, lens.aperture_fstop = True, 4, 16
    else:
        api.add("halo/gather", count=10, blend="NORMAL").location.x = 500
    assert difference(render(tmp_path, 12), expected) < 0.03


def test_linked_instances_each_have_their_rings_in_an_animation(scene, tmp_path):
    group = bpy.data.collections.new("Ponds")
    group.objects.link(pond())
    group.use_fake_user = True
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Ponds"]
    scene = studio(4.4, 48, engine="HALO_FX")
    for x in (-1.1, 1.1):
        holder = bpy.data.objects.new("Holder", None)
        holder.instance_type, holder.instance_collection, holder.location.x = "COLLECTION", wanted.collections[0], x
        scene.collection.objects.link(holder)
    scene.frame_start, scene.frame_end, scene.frame_step, scene.render.filepath = 8, 16, 8, str(tmp_path / "f##")
    compat.set_output_format(scene.render.image_settings, "OPEN_EXR")
    bpy.ops.render.render(animation=True)
    scene.render.engine = "CYCLES"
    for at in (8, 16):
        assert difference(read_picture(tmp_path / f"f{at:02}.exr"), render(tmp_path, at)) < 0.04


def test_a_previewed_hit_shows_over_a_mesh_that_the_viewport_has_drawn(scene, tmp_path):
    target = ball()
    camera = perspective().camera
    scene.render.engine = "HALO_FX"
    expected = render(tmp_path, 12)
    live = runtime.live_of(target)
    live.preview = Preview()
    live.preview.hits = [(*hit.place, hit.frame, 1, 1) for hit in api.hits(target)]
    api.hits(target).clear()
    go_to(12)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    view = View(camera.matrix_world.inverted(), camera.calc_matrix_camera(depsgraph, x=64, y=64), (64, 64), "Standard")
    found, pictures = contents.read(depsgraph), []

    class Viewport(bpy.types.RenderEngine):
        bl_idname, bl_label, bl_use_gpu_context = "VIEWPORT", "Viewport", True

        def render(self, _):
            color, depth = (gpu.types.GPUTexture((64, 64), format=kind) for kind in ("RGBA32F", "DEPTH_COMPONENT32F"))
            buffer, black = (
                gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=color),
                gpu.shader.from_builtin("UNIFORM_COLOR"),
            )
            with buffer.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
                buffer.clear(color=(0, 0, 0, 0), depth=1.0)
                gpu.state.depth_test_set("LESS_EQUAL")
                gpu.state.depth_mask_set(True)
                gpu.matrix.load_matrix(view.to_view)
                gpu.matrix.load_projection_matrix(view.projection)
                black.uniform_float("color", (0, 0, 0, 0))
                mesh = found.occluders[0]
                batch_for_shader(black, "TRIS", {"pos": mesh.points}, indices=mesh.triangles).draw(black)
                gpu.state.depth_mask_set(False)
                gpu.state.blend_set("ADDITIVE_PREMULT")
                frame.draw_effects(found, view)
                gpu.state.blend_set("NONE")
                gpu.state.depth_test_set("NONE")
            pictures.append(np.array(color.read().to_list())[..., :3])

    bpy.utils.register_class(Viewport)
    try:
        scene.render.engine = "VIEWPORT"
        bpy.ops.render.render()
    finally:
        scene.render.engine = "HALO_FX"
        bpy.utils.unregister_class(Viewport)
    assert difference(pictures[0], expected) < 0.05


def test_solid_mode_reads_only_the_meshes_that_have_light(scene):
    target, shield = pond(), ball("ripple/shield")
    for at, lit in ((0, {shield}), (12, {target, shield}), (26, {shield})):
        go_to(at)
        found = list(contents.instances(bpy.context.evaluated_depsgraph_get(), lambda obj, owner: True))
        assert {each.owner for each in found if each.ripple} == lit and not contents.gathered(found).occluders


@given(st.floats(light.LINE, 0.5))
def test_a_widened_hexagon_edge_keeps_its_light(line):
    distance = 0.5 * np.sqrt((np.arange(2000) + 0.5) / 2000)  # from the centre, in rings of equal area
    share = ((distance - 0.5) / line + 1).clip(0, 1)
    assert np.mean(share**2 * (3 - 2 * share)) == pytest.approx(light._mean_edge(line), rel=1e-3)
