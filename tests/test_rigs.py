"""What Halo FX reads from keys, NLA strips and drivers, against Blender playing the same random rigs."""

import os
import random

import bpy
import numpy as np
import pytest
from support import curves, go_to, key, points, select

from halo_addon import api
from halo_addon.blender import animation, compat, runtime

RIGS = int(os.environ.get("RIGS", 400))
FRAMES = [*range(-6, 100, 3), 10.25, 33.5, 61.75, 400]
BLENDS = ("REPLACE", "ADD", "SUBTRACT", "MULTIPLY", "COMBINE")
HOLDS = ("HOLD", "HOLD_FORWARD", "NOTHING")
ROTATIONS = ("XYZ", "XYZ", "ZXY", "YZX", "QUATERNION", "AXIS_ANGLE")


class Chance(random.Random):
    def __call__(self, odds):
        return self.random() < odds


def new_object(data=None):
    obj = bpy.data.objects.new("Rig", data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_keys(chance, owner, path, index=-1, low=-2, high=3):
    frames = sorted(chance.sample(range(1, 40), chance.randint(1, 4)))
    for frame in frames:
        owner.keyframe_insert(path, index=index, frame=frame)
    curve = compat.curves(owner.animation_data.action, owner.animation_data).find(path, index=max(index, 0))
    for point in curve.keyframe_points:
        point.co.y, point.interpolation = chance.uniform(low, high), chance.choice(("BEZIER", "LINEAR", "CONSTANT"))
    curve.extrapolation = "LINEAR" if chance(0.1) else "CONSTANT"
    if chance(0.15):
        curve.modifiers.new(chance.choice(("CYCLES", "NOISE", "LIMITS", "STEPPED")))
    curve.mute = chance(0.05)
    curve.update()


def add_action(chance, obj, channels):
    for path, index in chance.sample(channels, chance.randint(1, len(channels))):
        add_keys(chance, obj, path, index)
    action = obj.animation_data.action
    if chance(0.25):
        action.use_frame_range, action.frame_start, action.frame_end = (
            True,
            chance.randint(1, 15),
            chance.randint(16, 50),
        )
    return action


def add_strip(chance, obj, channels, layer, start):
    action = add_action(chance, obj, channels)
    obj.animation_data.action = None
    strip = layer.strips.new("Strip", start, action)
    strip.scale, strip.repeat = chance.choice((1, 1, 0.5, 0.7, 1.5)), chance.choice((1, 1, 2, 1.5))
    strip.blend_type, strip.extrapolation = chance.choice(BLENDS), chance.choice(HOLDS)
    strip.use_reverse, strip.mute, strip.use_sync_length = chance(0.2), chance(0.2), chance(0.5)
    strip.blend_in, strip.blend_out = chance.choice((0, 0, 3)), chance.choice((0, 0, 4.5))
    for switch, name, high in (("use_animated_influence", "influence", 1.3), ("use_animated_time", "strip_time", 90)):
        if chance(0.2):
            setattr(strip, switch, True)
            for frame in (start, start + 30):
                strip.fcurves.find(name).keyframe_points.insert(frame, chance.uniform(-0.2 * high, high))
    strip.use_animated_time_cyclic = chance(0.5)
    return strip


def add_stack(chance, obj, channels):
    data, made = obj.animation_data_create(), []
    for _ in range(chance.randint(1, 3)):
        layer, start = data.nla_tracks.new(), chance.randint(-3, 20)
        for _ in range(chance.choice((0, 1, 1, 2, 3))):
            made.append((layer, strip := add_strip(chance, obj, channels, layer, start)))
            start = int(strip.frame_end) + chance.choice((1, 1, 8))
        layer.mute = chance(0.15)
    if chance(0.6):
        add_action(chance, obj, channels)
        data.action_blend_type, data.action_extrapolation = chance.choice(BLENDS), chance.choice(HOLDS)
        data.action_influence = chance.choice((1, 1, 0.4))
    if chance(0.1):
        chance.choice(data.nla_tracks).is_solo = True
    data.use_nla = chance(0.95)
    if made and chance(0.25):
        data.nla_tracks.active, tweaked = chance.choice(made)
        for _, strip in made:
            strip.select = strip == tweaked
        data.use_tweak_mode = True


def played(watched):
    """Blender's own values, by channel and frame."""
    rows = []
    for frame in FRAMES:
        go_to(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        values = [(obj.evaluated_get(depsgraph).path_resolve(path), index) for obj, path, index in watched]
        rows.append((bpy.context.scene.frame_current_final, [each if at < 0 else each[at] for each, at in values]))
    return [frame for frame, _ in rows], np.array([values for _, values in rows], float).T


def share_followed(watched):
    """Checks each channel that is not refused."""
    followed, wrong = 0, []
    frames, values = played(watched)
    for (obj, path, index), blenders in zip(watched, values, strict=True):
        try:
            track = animation.track(obj, path, max(index, 0))
        except animation.Unfollowable:
            continue
        followed += 1
        ours = [track.at(frame) if track else blenders[0] for frame in frames]
        ends = [track.at(min(max(frame, track.first), track.last)) for frame in frames] if track else ours
        is_number = np.isfinite(blenders) & (np.abs(blenders) < 1e4)
        if not (np.isclose(ours, blenders, 2e-3, 2e-3) & np.isclose(ends, ours, 2e-3, 2e-3))[is_number].all():
            wrong.append((obj["seed"], path, index))
    assert not wrong
    return followed / len(watched)


def nla_rig(seed):
    chance, obj = Chance(seed), new_object()
    obj["seed"], obj["real"], obj["whole"], obj["switch"] = seed, 0.5, 1, False
    obj.id_properties_ui("real").update(default=0.7, min=-1, max=4)
    channels = [("location", 1), ("scale", 0), ("pass_index", -1), ('["real"]', -1), ('["whole"]', -1)]
    channels = chance.sample([*channels, ('["switch"]', -1), ("show_name", -1), ("rotation_quaternion", 0)], 2)
    add_stack(chance, obj, channels)
    return [(obj, *channel) for channel in channels]


def test_nla_stacks(scene):
    assert share_followed([channel for seed in range(RIGS) for channel in nla_rig(seed)]) > 0.8


def scatter(chance, subject):
    """Places an object or a bone, and keys some of its channels."""
    subject.rotation_mode = chance.choice(ROTATIONS)
    names = ["location", "scale", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"]
    names += [f"delta_{name}" for name in names[:4]] if subject == subject.id_data else []
    for name in chance.sample(names, chance.choice((0, 1, 3))):
        getattr(subject, name)[chance.randrange(3)] = chance.uniform(-1, 2)
    for name in chance.sample(names, chance.choice((0, 1, 2, 4))):
        add_keys(chance, subject.id_data, subject.path_from_id(name), chance.randrange(3), -1, 5)
    return subject


def transformed(chance, data=None):
    obj = scatter(chance, new_object(data))
    if chance(0.3):
        obj.parent = transformed(chance)
        obj.matrix_parent_inverse.translation.x = chance.choice((0, 2))
    if chance(0.1):
        obj.constraints.new("COPY_LOCATION").target = transformed(chance)
    return obj


def skeleton():
    """Three bones in a row, of which the last is connected."""
    bpy.context.view_layer.objects.active = obj = new_object(bpy.data.armatures.new("Bones"))
    bpy.ops.object.mode_set(mode="EDIT")
    for number, name in enumerate("ABC"):
        bone = obj.data.edit_bones.new(name)
        bone.head, bone.tail = (0, number, number**2), (0, number + 1, (number + 1) ** 2)
        bone.parent, bone.use_connect = obj.data.edit_bones[number - 1] if number else None, name == "C"
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def mesh():
    data = bpy.data.meshes.new("Mesh")
    data.from_pydata([(0, 0, 0), (1, 2, 3), (-1, 0, 1)], [], [(0, 1, 2)])
    return data


def some_property(chance, depth):
    """A data-block, and a path from it."""
    scene, kind = bpy.context.scene, chance.randrange(9)
    if kind == 0:
        names = "frame_current frame_current_final frame_float frame_subframe frame_step frame_end render.fps"
        return scene, chance.choice(names.split())
    if kind == 1:
        light = bpy.data.lights.new("Light", "SPOT")
        add_keys(chance, light, name := chance.choice(("energy", "spot_size", "spot_blend")))
        return new_object(light), f"data.{name}"
    if kind == 2:
        camera = bpy.data.cameras.new("Camera")
        add_keys(chance, camera, "lens", low=20, high=80)
        return new_object(camera), chance.choice(
            ("data.lens", "data.angle", "data.clip_end", "data.dof.aperture_fstop")
        )
    if kind == 3:
        obj = transformed(chance, mesh())
        obj.shape_key_add()
        obj.shape_key_add(name="Key.1").data[0].co.x = 5
        obj.data.shape_keys.key_blocks[1].slider_max = chance.choice((1, 2))
        add_keys(chance, obj.data.shape_keys, 'key_blocks["Key.1"].value')
        keys = "data.shape_keys.key_blocks"
        return obj, chance.choice((f'{keys}["Key.1"].value', f"{keys}[1].value", "dimensions.x"))
    if kind == 4:
        material = bpy.data.materials.new("Material")
        tree = compat.use_nodes(material)
        add_keys(chance, tree, path := tree.nodes.new("ShaderNodeValue").outputs[0].path_from_id("default_value"))
        return material, f"node_tree.{path}"
    if kind == 5:
        paths = "location.y scale[2] delta_location[0] rotation_quaternion.x dimensions[1] matrix_world[3][0]"
        return transformed(chance, mesh()), chance.choice(paths.split())
    obj, path, index = (
        chance.choice(nla_rig(chance.random())) if kind == 6 or depth > 2 else driver_rig(chance.random(), depth + 1)
    )
    return obj, path if index < 0 else f"{path}[{index}]"


def add_variable(chance, driver, name, depth):
    variable = driver.variables.new()
    variable.name, variable.type = (
        name,
        chance.choice(["SINGLE_PROP"] * 6 + ["TRANSFORMS"] * 6 + ["LOC_DIFF", "CONTEXT_PROP"]),
    )
    target = variable.targets[0]
    if variable.type == "SINGLE_PROP":
        owner, path = some_property(chance, depth)
        target.id_type, target.id, target.data_path = owner.id_type, owner, path
        if path in ("frame_current_final", "frame_float", "frame_subframe"):  # these alone never wake a driver
            waker = driver.variables.new()
            waker.type, waker.targets[0].data_path = "CONTEXT_PROP", "frame_current"
    elif variable.type == "CONTEXT_PROP":
        target.data_path = chance.choice(("frame_current", "render.fps"))
    elif variable.type == "LOC_DIFF":
        target.id, variable.targets[1].id = transformed(chance), new_object()
    else:
        if chance(0.3):
            bpy.context.scene.collection.objects.link(obj := bpy.data.objects["Skeleton"].copy())
            target.id, target.bone_target = obj, chance.choice("ABC")
            for bone in obj.pose.bones:
                scatter(chance, bone)
        else:
            target.id = transformed(chance)
        for name in ("transform_type", "transform_space", "rotation_mode")[: chance.choice((2, 2, 3))]:
            setattr(target, name, chance.choice(target.bl_rna.properties[name].enum_items).identifier)


def driver_rig(seed, depth=0):
    chance, obj = Chance(seed), new_object()
    obj["seed"], obj["real"], obj["whole"], obj["switch"] = seed, 0.5, 1, False
    path = chance.choice(['["real"]'] * 5 + ['["whole"]', '["switch"]', "pass_index", "empty_display_size"])
    curve = obj.driver_add(path)
    driver = curve.driver
    for name in "ab"[: (count := chance.choice((1, 1, 2)))]:
        add_variable(chance, driver, name, depth)
    if path == '["real"]':  # the others need the offsets below, or a rounding error could make 1 into 0
        driver.type = chance.choice(["SCRIPTED"] * 2 + ["SUM", "AVERAGE", "MIN", "MAX"])
    texts = (
        ("a * 1.1 + 0.01", "a + sin(frame / 7 + 1)", "clamp(a + 0.01, -1, 2.5)")
        if count == 1
        else ("a - b / 3 + 0.01", "max(a, b) + 0.01")
    )
    driver.expression = chance.choice(texts)
    if chance(0.3):
        curve.keyframe_points.clear()
        for modifier in curve.modifiers[:]:
            curve.modifiers.remove(modifier)
        for x in range(chance.choice((0, 3))):
            curve.keyframe_points.insert(x, chance.uniform(0, 3))
        if chance(0.3):
            curve.modifiers.new(chance.choice(("NOISE", "GENERATOR", "FNGENERATOR")))
    return obj, path, -1


@pytest.mark.parametrize("stretch", [100, 170])
def test_driver_chains(scene, stretch):
    scene.render.frame_map_new, scene.frame_step, skeleton().name = stretch, 2, "Skeleton"
    assert share_followed([driver_rig(stretch * 10_000 + seed) for seed in range(RIGS)]) > 0.6


def control(route):
    """A data-block and a path to a number that eases from 1 at frame 25 to 0 at frame 73, and what holds its keys."""
    root = holder = obj = new_object(bpy.data.lights.new("Light", "POINT") if route == "data.energy" else mesh())
    keyed, index = route, -1
    if route == "data.energy":
        holder, keyed = obj.data, "energy"
    elif "shape_keys" in route:
        obj.shape_key_add(), obj.shape_key_add(name="Key 1")
        holder, keyed = obj.data.shape_keys, 'key_blocks["Key 1"].value'
    elif "node_tree" in route:
        holder = compat.use_nodes(root := bpy.data.materials.new("Material"))
        keyed = holder.nodes.new("ShaderNodeValue").outputs[0].path_from_id("default_value")
    elif route == '["dial"]':
        obj["dial"] = 1.0
    else:
        keyed, index = "scale" if route == "dimensions.x" else "delta_location", 0
    holder.keyframe_insert(keyed, index=index, frame=25), holder.keyframe_insert(keyed, index=index, frame=73)
    (curve,) = curves(holder)
    for point, value in zip(curve.keyframe_points, (0.5 if route == "dimensions.x" else 1, 0), strict=True):
        point.co_ui.y = value
    return root, route, curve


ROUTES = (
    "data.energy",
    "data.shape_keys.key_blocks[1].value",
    'node_tree.nodes["Value"].outputs[0].default_value',
    "dimensions.x",
    "delta_location[0]",
    '["dial"]',
)


def drive(obj, name, expression, owner=None, path=""):
    driver = api.settings(obj).driver_add(name).driver
    driver.expression = expression
    if owner:
        target = driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = owner.id_type, owner, path
    return driver


def twins(**settings):
    return (api.add("halo/gaussian", count=100, **settings) for _ in range(2))


@pytest.mark.parametrize("route", ROUTES)
def test_a_driven_speed_eases_to_a_stop_and_answers_edits(scene, route):
    (keyed, driven), (owner, path, curve) = twins(), control(route)
    own = key(keyed, "speed", {25: 1, 73: 0})
    drive(driven, "speed", "var", owner, path)
    assert np.allclose(points(driven, 90), points(keyed), atol=2e-3)
    before = points(driven)
    for each in (curve, own):  # which leaves the speed at this frame as it was
        each.keyframe_points[0].co_ui.x = 5
    assert np.allclose(points(driven), points(keyed), atol=2e-3) and not np.allclose(points(driven), before, atol=0.05)


def test_a_driver_that_reads_something_still_is_a_plain_value(scene):
    plain, driven = twins()
    obj, scene.frame_step = new_object(mesh()), 2
    obj.modifiers.new("Mirror", "MIRROR")
    add_keys(Chance(1), obj, "color", 0)
    obj.location.x = 2
    for owner, path in ((scene, "frame_step"), (obj, "dimensions.x"), (obj, "location.x"), (obj, "matrix_world[3][0]")):
        api.settings(driven).driver_remove("speed")
        drive(driven, "speed", "var", owner, path)
        api.settings(plain).speed = 2
        assert np.allclose(points(driven, 40), points(plain), atol=1e-4)
    obj.location.x = api.settings(plain).speed = 3
    assert np.allclose(points(driven), points(plain), atol=1e-4)


def test_narrowing_a_custom_propertys_range_takes_effect(scene):
    (keyed, driven), (owner, path, _) = twins(), control('["dial"]')
    drive(driven, "speed", "var", owner, path)
    points(driven, 90)
    owner.id_properties_ui("dial").update(min=-1, max=0)
    api.settings(keyed).speed = 0
    assert np.allclose(points(driven, 91), points(keyed), atol=1e-4)


def unknowable(scene, case):
    """An expression, and perhaps what its variable reads."""
    obj, _, _ = control("delta_location[0]")
    if case == "constraint":
        (follower := new_object()).constraints.new("COPY_LOCATION").target = obj
        return "var", follower, "matrix_world[3][0]"
    if case == "modifier":
        (waving := new_object(mesh())).modifiers.new("Wave", "WAVE")
        return "var", waving, "dimensions.z"
    if case == "cut":
        scene.camera = scene.timeline_markers.new("Cut", frame=30).camera = new_object(bpy.data.cameras.new("Camera"))
        return "var", scene, "camera.data.lens"
    if case == "other scene":
        return "var", bpy.data.scenes.new("Other"), "frame_current"
    return ("sqrt(20 - frame)",) if case == "error" else ("bpy.context.scene.frame_current",)


@pytest.mark.parametrize("case", ["constraint", "modifier", "cut", "other scene", "error", "python"])
def test_what_cannot_be_followed_is_refused(scene, case):
    driver = drive(obj := api.add("halo/gaussian", count=10), "speed", *unknowable(scene, case))
    if case == "python":  # asked without running it
        with pytest.raises(animation.Unfollowable, match="runs Python"):
            animation.track(obj, "halo_fx.gaussian.speed")
        driver.expression = "1"
        return
    go_to(50)
    assert "'speed' must be known at every frame" in runtime.live_of(obj).error


def bake_to_keys(obj):
    with bpy.context.temp_override(object=obj):
        bpy.ops.halo_fx.bake_keys()


@pytest.mark.parametrize("looking_back", [{"trail_steps": 3}, {"extra_attributes": True}])
def test_trails_and_velocities_need_the_past_of_a_shape(scene, looking_back):
    scene.frame_start, scene.frame_end = 1, 80
    keyed, driven = twins()
    key(keyed, "thickness", {25: 1, 73: 0})
    drive(driven, "thickness", *unknowable(scene, "constraint"))
    followed = drive(driven, "speed", "1 + 0 * frame")
    assert np.allclose(points(driven, 50), points(keyed), atol=1e-3)
    for obj in (keyed, driven):
        api.change(obj, **looking_back)
    go_to(51)
    assert "'thickness' must be known at every frame" in runtime.live_of(driven).error
    scene.frame_start = 51
    bake_to_keys(driven)
    assert np.allclose(points(driven), points(keyed), atol=2e-3)
    assert [curve.driver for curve in driven.animation_data.drivers if not curve.mute] == [followed]


@pytest.mark.parametrize("operator", ["meta_add", "transition_add"])
def test_baking_strips_to_keys_spares_their_action_and_is_all_or_nothing(scene, operator):
    keyed, stripped = twins()
    scene.frame_end, data = 80, stripped.animation_data_create()
    key(keyed, "speed", {25: 1, 73: 0})
    layer = data.nla_tracks.new()
    for start in (25, 200):
        layer.strips.new("Shared", start, keyed.animation_data.action).select = True
    select(stripped)
    area = bpy.context.screen.areas[0]
    area.type = "NLA_EDITOR"
    with bpy.context.temp_override(area=area):
        getattr(bpy.ops.nla, operator)()
    data.action_blend_type = "ADD"
    with pytest.raises(RuntimeError, match="would alter new keys"):
        bake_to_keys(stripped)
    assert data.action is None and "Bake to Keys" in runtime.live_of(stripped).error
    data.action_blend_type = "REPLACE"
    bake_to_keys(stripped)
    assert np.allclose(points(stripped, 70), points(keyed), atol=2e-3) and not curves(keyed)[0].mute
