"""The engine HALO_FX, against Cycles and against what can be worked out."""

import bpy
import numpy as np
import pytest
from support import (
    FAMILIES,
    FRAME,
    add_family,
    blurred,
    emitting,
    go_to,
    key,
    read_picture,
    render,
    reopen,
    save,
    studio,
)

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.authoring import library
from halo_addon.command import shot
from halo_addon.effects import presets

PARTICLES = [family for family in FAMILIES if family != "ripple"]


def difference(found, expected):
    """As a share of the expected light."""
    assert expected.sum() > 0
    return np.abs(blurred(found) - blurred(expected)).sum() / blurred(expected).sum()


def ours(folder, frame=None):
    bpy.context.scene.render.engine = "HALO_FX"
    return render(folder, frame)


def off_from_cycles(folder, frame=FRAME, samples=64):
    scene, found = bpy.context.scene, ours(folder, frame)
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    return difference(found, render(folder, frame))


def in_perspective(scene):
    scene.camera.data.type, scene.camera.data.lens = "PERSP", 30
    scene.camera.location, scene.camera.rotation_euler = (0, -17, 17), (np.pi / 4, 0, 0)
    return scene


def one_dot(size, **settings):
    """A still particle at the origin of its object."""
    still = {"rows": 1, "columns": 1, "height": 0, "softness": 0.3, "twinkle": 0}
    return api.add("sea/classic", particle_size=size, **still | settings)


def centre_of(picture):
    light = picture.sum(axis=2)
    return np.array([(light * axis).sum() / light.sum() for axis in np.indices(light.shape)[::-1]])


@pytest.mark.parametrize("name", [name for name in presets.catalogue() if not name.startswith("ripple")])
def test_a_preset_is_within_5_percent_of_cycles(scene, tmp_path, name):
    preset = library.load(name)
    is_classic = preset.effect.kind == "shell"  # whose smoke is slow in Cycles, and the same as a described shell's
    scene = shot.from_preset(preset, {"smoke": 0} if is_classic else {}, (96, 54))
    scene.render.use_compositing, scene.world = False, None
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    # Cycles needs more samples to find the few tiny dots of these.
    more = dict.fromkeys(("halo/drift", "form/light-stroke", "emitter/sparkler"), 512)
    samples = 512 if is_classic else more.get(name, 192 if preset.effect.kind in ("described", "emitter") else 64)
    assert off_from_cycles(tmp_path, scene.frame_current, samples) < 0.05


def shift(scene):
    in_perspective(scene).camera.data.shift_x, scene.camera.data.shift_y = 0.2, -0.1
    scene.render.resolution_y, scene.render.pixel_aspect_x = 80, 1.5


def region(scene):
    render = in_perspective(scene).render
    render.use_border = True
    render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y = 0.31, 0.9, 0.13, 0.67


def cropped(scene):
    region(scene)
    scene.render.use_crop_to_border = True


def out_of_focus(scene):
    dof = in_perspective(scene).camera.data.dof
    dof.use_dof, dof.focus_distance, dof.aperture_fstop = True, 12, 0.02


def under_agx(scene):
    scene.view_settings.view_transform = "AgX"


def panning(scene):
    in_perspective(scene).render.use_motion_blur = True
    for frame, scene.camera.location.x in ((FRAME - 1, -7), (FRAME + 1, 7)):
        scene.camera.keyframe_insert("location", frame=frame)


def behind_a_ball(scene):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=5, location=(3, 2, 1))
    bpy.context.object.data.materials.append(emitting("Black", (0, 0, 0)))
    in_perspective(scene)


@pytest.mark.parametrize("family", ["halo", "picture", "shockwave"])
@pytest.mark.parametrize(
    "set_up", [in_perspective, shift, region, cropped, out_of_focus, under_agx, panning, behind_a_ball]
)
def test_any_camera_sees_what_it_sees_in_cycles(scene, tmp_path, family, set_up):
    add_family(family)
    set_up(studio(24, 64))
    assert off_from_cycles(tmp_path, samples=256 if set_up is out_of_focus else 64) < 0.05


@pytest.mark.parametrize("family", PARTICLES)
def test_a_moving_effect_streaks_as_in_cycles(scene, tmp_path, family):
    effect = add_family(family)
    for frame, effect.location.x in ((FRAME - 1, -6), (FRAME + 1, 6)):
        effect.keyframe_insert("location", frame=frame)
    studio(24, 64).render.use_motion_blur = True
    assert off_from_cycles(tmp_path) < 0.05 and scene.frame_current_final == FRAME


@pytest.mark.parametrize("family", PARTICLES)
def test_baked_reopened_linked_and_instanced_effects_are_the_live_one(scene, tmp_path, family):
    effect = add_family(family)
    studio(24, 64).frame_end = FRAME + 1
    live = ours(tmp_path, FRAME)
    bpy.data.collections.new("Effects").objects.link(effect)
    bpy.data.collections["Effects"].use_fake_user = True
    source = save(tmp_path / "library.blend")
    api.bake(effect)
    reopen(tmp_path / "baked.blend")
    assert difference(render(tmp_path, FRAME), live) < 0.002

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(source), link=True) as (_, linked):
        linked.collections = ["Effects"]
    for _ in range(2):
        bpy.ops.object.collection_instance_add(collection="Effects")
    studio(24, 64)
    assert difference(ours(tmp_path, FRAME), 2 * live) < 0.002


@pytest.mark.parametrize("family", ["halo", "picture"])
def test_the_users_own_modifiers_are_drawn(scene, tmp_path, family):
    effect, tree = add_family(family), bpy.data.node_groups.new("Twice", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeTransform", "GeometryNodeGeometryToInstance", "GeometryNodeJoinGeometry"
    given, moved, instanced, joined, result = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    moved.inputs["Translation"].default_value, moved.inputs["Scale"].default_value = (3, 0, 0), (0.5, 0.5, 0.5)
    for one, other in ((given, moved), (given, instanced), (moved, joined), (instanced, joined), (joined, result)):
        tree.links.new(one.outputs[0], other.inputs[0])
    effect.modifiers.new("Twice", "NODES").node_group = tree
    studio(24, 64)
    assert off_from_cycles(tmp_path) < 0.05


@pytest.mark.parametrize("is_blurred", [False, True])
def test_render_animation_gives_the_stills(scene, tmp_path, is_blurred):
    effects = [add_family(family) for family in PARTICLES]
    key(effects[0], "brightness", {FRAME: 1, FRAME + 2: 9})
    for frame, effects[3].location.x in ((FRAME, -4), (FRAME + 2, 4)):
        effects[3].keyframe_insert("location", frame=frame)
    studio(24, 48, engine="HALO_FX").render.use_motion_blur = is_blurred
    stills = [render(tmp_path, frame) for frame in range(FRAME, FRAME + 3)]
    go_to(1)
    scene.frame_start, scene.frame_end, scene.render.filepath = FRAME, FRAME + 2, str(tmp_path / "f##")
    bpy.ops.render.render(animation=True)
    for frame, still in enumerate(stills, FRAME):
        assert difference(read_picture(tmp_path / f"f{frame}.exr"), still) < 0.002
    assert difference(stills[0], stills[2]) > 0.2


def test_a_tiny_dot_keeps_its_light_wherever_it_falls(scene, tmp_path):
    dot = one_dot(0.1)
    studio(16, 16)
    lights = []
    for step in range(7):
        dot.location.xy = step / 7, step / 11
        picture = ours(tmp_path)
        lights.append(picture.sum())
        assert centre_of(picture) == pytest.approx(np.add(dot.location.xy, 7.5), abs=0.04)
    assert np.ptp(lights) < 0.05 * np.mean(lights)
    studio(1, 16)  # 16 times as close, where it is wider than a pixel
    dot.location.xy = 0, 0
    assert ours(tmp_path).sum() == pytest.approx(16**2 * np.mean(lights), rel=0.03)


@pytest.mark.parametrize("size", [6, 40])  # drawn as a point, and as a splat
def test_a_dot_slides_out_of_the_picture(scene, tmp_path, size):
    dot = one_dot(size)
    dot.location.xy = 32 + size / 5, 32 + size / 7
    studio(128, 128)
    whole = ours(tmp_path)[32:96, 32:96]
    studio(64, 64)
    assert difference(ours(tmp_path), whole) < 0.01


def test_a_dot_fades_as_it_reaches_the_lens(scene, tmp_path):
    dot = one_dot(0.2)
    studio(1, 16).camera.data.type = "PERSP"
    lights = []
    for dot.location.z in np.linspace(49.6, 50, 41):
        lights.append(ours(tmp_path).mean())
    assert lights[-1] == 0 and np.abs(np.diff(lights)).max() < 0.2 * max(lights)


def test_a_dot_out_of_focus_is_an_even_disc(scene, tmp_path):
    one_dot(0.05)
    camera = studio(1, 64).camera.data
    camera.type = "PERSP"
    sharp = ours(tmp_path)
    camera.dof.use_dof, camera.dof.focus_distance, camera.dof.aperture_fstop = True, 5, 0.02
    disc = ours(tmp_path)
    radius = camera.lens / 2000 / 0.02 * (1 / 5 - 1 / 50) * 64 * camera.lens / camera.sensor_width
    away, light = np.hypot(*np.indices((64, 64)) - 31.5), disc.sum(axis=2)
    assert disc.sum() == pytest.approx(sharp.sum(), rel=0.03) and not light[away > radius + 2].any()
    assert light[away < 0.8 * radius].min() > 0.85 * light.max()


def test_a_fast_dot_is_one_even_streak(scene, tmp_path):
    dot = one_dot(1)
    for frame, dot.location.x in ((0, -100), (2, 100)):
        dot.keyframe_insert("location", frame=frame)
    for curve in compat.curves(dot.animation_data.action, dot.animation_data):
        curve.keyframe_points[0].interpolation = "LINEAR"
    studio(64, 64)
    sharp = ours(tmp_path, 1)
    scene.render.use_motion_blur = True
    along = ours(tmp_path, 1).sum(axis=(0, 2))
    assert along[10:54] == pytest.approx(sharp.sum() / 50, rel=0.05) and not along[:4].any()


def test_a_trail_is_a_line_where_cycles_shows_beads(scene, tmp_path):
    api.add("halo/gather", count=1, particle_size=0.1, orbit_speed=60, trail_time=1, trail_steps=6, twinkle=0)
    studio(24, 192)
    for scene.render.engine, pieces in (("HALO_FX", 1), ("CYCLES", 7)):
        scene.cycles.samples, lit = 64, render(tmp_path, 48).sum(axis=2) > 0
        angles = np.sort(np.degrees(np.arctan2(*np.subtract(np.nonzero(lit), 95.5))))
        assert pieces - 1 <= (np.diff(angles, append=angles[0] + 360) > 3).sum() <= pieces and np.ptp(angles) > 20


@pytest.mark.parametrize("moved", ["nothing", "wall", "camera"])
def test_an_edge_is_blurred_only_if_it_moves_in_the_picture(scene, tmp_path, moved):
    one_dot(400, softness=0)
    studio(32, 32)
    scene.camera.location.z, scene.camera.data.clip_end, scene.render.use_motion_blur = 500, 2000, True
    unhidden = ours(tmp_path, 1)
    bpy.ops.mesh.primitive_plane_add(size=100, location=(-50, 0, 300))
    if mover := {"wall": bpy.context.object, "camera": scene.camera}.get(moved):
        start = mover.location.x
        for frame, mover.location.x in ((0, start - 10), (2, start + 10)):
            mover.keyframe_insert("location", frame=frame)
    shown = (ours(tmp_path, 1) / unhidden)[16].mean(axis=1)
    levels = np.unique(shown[(shown > 0.02) & (shown < 0.98)].round(2))
    assert len(levels) >= 6 if mover else not len(levels)
    assert shown[0] == 0 and shown[-1] == pytest.approx(1, abs=0.02)


def test_instances_hide_as_much_as_real_objects(scene, tmp_path):
    one_dot(400, softness=0)
    studio(32, 32)
    scene.camera.location.z, scene.camera.data.clip_end = 500, 2000
    unhidden, mesh = ours(tmp_path), None
    for number in range(3):
        bpy.ops.mesh.primitive_cone_add(radius1=3, location=(8 * number - 8, number, 300), rotation=(number, 1, 0))
        bpy.context.object.data = mesh = mesh or bpy.context.object.data
    shared = ours(tmp_path)
    for cone in [each for each in scene.objects if each.data == mesh]:
        cone.data = mesh.copy()
    assert shared.sum() < 0.99 * unhidden.sum() and difference(shared, ours(tmp_path)) < 0.001


def test_a_deforming_object_hides_light_with_a_smooth_edge(scene, tmp_path):
    one_dot(400, softness=0)
    studio(32, 32)
    scene.camera.location.z, scene.camera.data.clip_end = 500, 2000
    unhidden = ours(tmp_path, 1)
    bpy.ops.mesh.primitive_plane_add(size=100, location=(-100, 0, 300))
    wall = bpy.context.object
    wall.shape_key_add()
    slid = wall.shape_key_add()
    for point in slid.data:
        point.co.x += 50.5
    for frame, slid.value in ((1, 0), (2, 1)):
        slid.keyframe_insert("value", frame=frame)
    assert ours(tmp_path, 1) == pytest.approx(unhidden)
    assert (ours(tmp_path, 2) / unhidden)[16, 15:18].mean(axis=1) == pytest.approx([0, 0.5, 1], abs=0.01)


@pytest.mark.parametrize("hidden_by", ["hide_render", "visible_camera"])
def test_what_the_camera_cannot_see_neither_shows_nor_hides(scene, tmp_path, hidden_by):
    effect = add_family("halo")
    studio(24, 32)
    alone = ours(tmp_path, FRAME)
    bpy.ops.mesh.primitive_plane_add(size=100, location=(0, 0, 20))
    setattr(bpy.context.object, hidden_by, hidden_by == "hide_render")
    assert alone.any() and ours(tmp_path) == pytest.approx(alone)
    setattr(effect, hidden_by, hidden_by == "hide_render")
    assert not ours(tmp_path).any()


@pytest.mark.parametrize("switch", ["holdout", "indirect_only", "exclude"])
def test_a_view_layer_can_leave_a_collection_out(scene, tmp_path, switch):
    effect, collection = add_family("halo"), bpy.data.collections.new("Effects")
    scene.collection.children.link(collection)
    collection.objects.link(effect)
    scene.collection.objects.unlink(effect)
    studio(24, 32)
    assert ours(tmp_path, FRAME).any()
    setattr(scene.view_layers[0].layer_collection.children[0], switch, True)
    assert not ours(tmp_path).any()


def test_text_and_curves_hide_light_too(scene, tmp_path):
    add_family("sea")
    bpy.ops.object.text_add(location=(-10, -6, 9))
    bpy.context.object.data.size = 25
    bpy.context.object.data.materials.append(emitting("Black", (0, 0, 0)))
    studio(24, 64)
    assert off_from_cycles(tmp_path) < 0.05


def test_the_world_is_the_background(scene, tmp_path):
    add_family("halo")
    studio(24, 32)
    alone = ours(tmp_path, FRAME)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    color, strength = scene.world.node_tree.nodes["Background"].inputs[:2]
    color.default_value, strength.default_value = (0.1, 0.2, 0.3, 1), 2
    assert ours(tmp_path) == pytest.approx(np.add(alone, (0.2, 0.4, 0.6)), rel=0.002)


def test_each_eye_sees_what_it_sees_in_cycles(scene, tmp_path):
    add_family("halo")
    stereo = in_perspective(studio(24, 64, samples=64)).camera.data.stereo
    scene.render.use_multiview, stereo.interocular_distance, stereo.convergence_distance = True, 4, 15
    compat.set_output_format(scene.render.image_settings, "HDR")  # Blender 4.5 cannot load one eye's EXR
    for engine in ("HALO_FX", "CYCLES"):
        scene.render.engine, scene.render.filepath = engine, str(tmp_path / engine)
        bpy.ops.render.render(write_still=True)
    for eye in "LR":
        assert difference(*(read_picture(tmp_path / f"{name}_{eye}.hdr") for name in ("HALO_FX", "CYCLES"))) < 0.05


def test_a_panorama_is_refused_and_no_frame_is_written(scene, tmp_path):
    add_family("halo")
    studio(24, 16).camera.data.type = "PANO"
    with pytest.raises(RuntimeError, match="perspective or an orthographic"):
        ours(tmp_path)
    assert not list(tmp_path.iterdir())
