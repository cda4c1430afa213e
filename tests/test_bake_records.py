"""A bake shows for exactly as long as it is right."""

import bpy
import numpy as np
import pytest
from support import (
    FRAME,
    ROOT,
    add_family,
    attribute,
    go_to,
    is_a_warning,
    key,
    plane,
    points,
    python,
    render,
    reopen,
    save,
    studio,
    without_the_add_on,
)

from halo_addon import api
from halo_addon.blender.context import paused

FIXTURE = ROOT / "tests" / "fixtures" / "format1-baked.blend"

# A later release, in which every effect has one more setting.
LATER_RELEASE = """
import dataclasses, sys, bpy
from halo_addon.effects.catalogue import EFFECTS
from halo_addon.core.settings import Number
for kind, effect in EFFECTS.items():
    EFFECTS[kind] = dataclasses.replace(effect, own_settings=(Number("later", 0.5, "New"), *effect.own_settings))
import halo_addon
from halo_addon import api
halo_addon.register()
for blend in sys.argv[1:]:
    bpy.ops.wm.open_mainfile(filepath=blend)
    effects = [obj for obj in bpy.data.objects if "halo_fx_bake" in obj and obj.name != "Scrambled"]
    assert effects and all(map(api.is_baked, effects)), blend
    api.settings(effects[0]).later = 1
    assert not api.is_baked(effects[0])
"""


def test_bakes_survive_a_new_setting(scene, tmp_path):
    scene.frame_end = 3
    api.bake(add_family("picture"))
    done = python("-c", LATER_RELEASE, FIXTURE, save(tmp_path / "now.blend"))
    assert done.returncode == 0, done.stderr


def test_bakes_of_0_1_1_open_whole_and_are_mended(scene, tmp_path):
    """The fixture was baked and saved with the playhead outside its frames, which left most of it black."""
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURE))
    expected = dict(np.load(FIXTURE.with_suffix(".npz")))
    assert not api.is_baked(bpy.data.objects["Scrambled"])
    api.remove(bpy.data.objects["Scrambled"])
    del expected["Scrambled"]
    objects = [bpy.data.objects[name] for name in expected]
    assert all(map(api.is_baked, objects))
    for number, obj in enumerate(objects):
        obj.location.xy = (np.array(divmod(number, 3)) - 1) * 30
    studio(90, 96, samples=2)
    mended = save(tmp_path / "mended.blend")
    with paused():
        assert all(np.array_equal(attribute(obj, frame=32), expected[obj.name]) for obj in objects)
    for obj in objects:
        api.free_bake(obj)
    live, baked = (
        np.reshape(picture, (3, 32, 3, 32, 3))
        for picture in (render(tmp_path, 32), without_the_add_on([mended], 32)[0][0])
    )
    assert (np.abs(baked - live).sum(axis=(1, 3, 4)) < 0.01 * live.sum(axis=(1, 3, 4))).all()


def linked(data=None):
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Other", data))
    return obj


def key_later(owner, path, value):
    """The value at the playhead stays as it is."""
    owner.keyframe_insert(path, frame=1)
    setattr(owner, path, value)
    owner.keyframe_insert(path, frame=20)
    go_to(1)


def mirrored_picture():
    def image(pixels):
        made = bpy.data.images.new("Flag", 2, 1)
        made.pixels = np.ravel(pixels)
        return made

    flag = [(1, 0, 0, 1), (0, 0, 1, 1)]
    obj = api.add("firework/picture", picture=image(flag), columns=4, burst_frame=2)
    return obj, lambda: api.change(obj, picture=image(flag[::-1]))


def keyed_camera_rig():
    studio(9, view="FRONT").camera.parent = rig = linked()
    obj = api.add("firework/picture", columns=4, burst_frame=2, face_camera=True)
    return obj, lambda: key_later(rig, "rotation_euler", (0, 0, 1))


def camera_that_tracks():
    studio(9, view="FRONT").camera.constraints.new("TRACK_TO").target = aim = linked()
    obj = api.add("firework/picture", columns=4, burst_frame=2, face_camera=True)
    return obj, lambda: key_later(aim, "location", (9, 0, 0))


def cut_to_another_camera():
    scene, other = studio(9, view="FRONT"), linked(bpy.data.cameras.new("Other"))
    scene.timeline_markers.new("", frame=1).camera = scene.camera
    obj = api.add("firework/picture", columns=4, burst_frame=2, face_camera=True)
    return obj, lambda: setattr(scene.timeline_markers.new("", frame=9), "camera", other)


def driven_halo(kind):
    obj = api.add("halo/gather", count=9)
    driver = api.settings(obj).driver_add("brightness").driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type = kind
    return obj, variable.targets


def distance_driver():
    obj, targets = driven_halo("LOC_DIFF")
    targets[0].id, targets[1].id = linked(), linked()
    targets[0].id.parent = rig = linked()
    return obj, lambda: key_later(rig, "location", (5, 0, 0))


def driver_through_an_object():
    obj, targets = driven_halo("SINGLE_PROP")
    targets[0].id, targets[0].data_path = linked(lamp := bpy.data.lights.new("Lamp", "SUN")), "data.energy"
    return obj, lambda: key_later(lamp, "energy", 7)


def turned_firework():
    obj = api.add("firework/ring", count=9, burst_frame=2)
    return obj, lambda: key_later(obj, "rotation_euler", (1, 0, 0))


def recoloured_model():
    model = plane()
    model.data.materials[0] = paint = bpy.data.materials.new("Paint")
    paint.use_nodes = True
    obj = api.add("firework/model", model=model, count=9, burst_frame=2)
    return obj, lambda: setattr(paint.node_tree.nodes["Principled BSDF"].inputs[0], "default_value", (0, 0, 1, 1))


@pytest.mark.parametrize(
    "make",
    [
        *(mirrored_picture, keyed_camera_rig, camera_that_tracks, cut_to_another_camera),
        *(distance_driver, driver_through_an_object, turned_firework, recoloured_model),
    ],
)
def test_an_edit_at_any_frame_outdates_a_bake_and_nothing_else_does(scene, tmp_path, make):
    scene.frame_end = 22
    obj, edit = make()
    api.bake(obj)
    obj.location.z, obj.name, linked().location.x = 3, "Moved", 2
    go_to(9)
    assert api.is_baked(obj)
    go_to(1)
    baked = save(tmp_path / "baked.blend")
    edit()
    assert not reopen(tmp_path / "edited.blend").objects["Moved"].modifiers[1].show_render
    assert not api.is_baked(bpy.data.objects["Moved"])
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    go_to(15)
    assert api.is_baked(bpy.data.objects["Moved"])


def test_outside_its_frames_a_baked_effect_is_live(scene, tmp_path):
    studio(22, 24, samples=1).frame_end = FRAME
    obj = add_family("halo")
    key(obj, "brightness", {20: 2, 30: 5})
    expected = [render(tmp_path, frame) for frame in (30, 5, -9)]
    api.bake(obj)
    assert np.allclose([render(tmp_path, frame) for frame in (30, 5, -9)], expected, atol=1e-3)


def test_a_baked_duplicate_has_its_own_colours(scene, tmp_path):
    studio(22, 24, samples=1).frame_end = FRAME
    api.bake(obj := add_family("halo"))
    scene.collection.objects.link(copy := obj.copy())
    obj.hide_render = True
    go_to(2)
    api.change(copy, gradient="#00FF00")
    red, green, _ = render(tmp_path, FRAME).sum(axis=(0, 1))
    assert api.is_baked(copy) and green > 1 and not red


def test_a_bake_follows_time_stretching(scene):
    scene.frame_end = FRAME
    expected = points(obj := add_family("halo"), 6)
    api.bake(obj)
    scene.render.frame_map_new = 200
    assert np.allclose(points(obj, 12), expected, atol=1e-5) and api.is_baked(obj)


def test_plain_blender_owns_up_to_a_single_lost_frame(scene, tmp_path):
    studio(22, 96, samples=2).frame_end = 14
    api.bake(add_family("halo"), tmp_path / "cache")
    blend = save(tmp_path / "a.blend")
    next(tmp_path.glob("cache/*/meta/*12_*.json")).unlink()
    assert [is_a_warning(picture) for picture in without_the_add_on([blend], 11, 12, 13)[0]] == [False, True, False]
