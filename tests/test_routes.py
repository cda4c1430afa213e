"""Every way to a frame gives the same frame."""

import bpy
import numpy as np
import pytest
from PIL import Image
from support import attribute, go_to, key, plane, python, read_picture, render, save, studio

from halo_addon import api
from halo_addon.blender import runtime
from halo_addon.blender.authoring import library
from halo_addon.command import cli
from halo_addon.core import settings as declared
from halo_addon.core.shape_settings import Shape
from halo_addon.effects import presets
from halo_addon.effects.catalogue import EFFECTS

FRAMES = (60, 62)
TILE, ACROSS, WIDTH = 16, 7, 26  # pixels for each preset, presets in a row, and the units that each may fill
FEWER = {"count": 150, "rate": 40, "rows": 12, "columns": 10, "trail_steps": 2, "sparks": 30}

# Render Animation in a Blender that has no add-on and runs no scripts.
FARM = """
import sys, bpy
for blend in sys.argv[1:]:
    bpy.ops.wm.open_mainfile(filepath=blend, use_scripts=False)
    bpy.context.scene.render.filepath = blend + "##"
    bpy.ops.render.render(animation=True)
"""


def add_on_its_tile(name, number):
    """Small, in full view at FRAMES, moving, and with keys on its settings."""
    preset = library.load(name)
    whole = preset.effect.complete(preset.settings)
    given = {setting: min(whole[setting], most) for setting, most in FEWER.items() if setting in whole}
    given |= {"particle_size": 1.0} if "particle_size" in whole else {}
    given |= {"shape_size": 16, "upright": False} if "vanish" in whole else {}
    given |= {"spacing": 1.5} if "spacing" in whole else {}
    if "burst_frame" in whole:
        given |= {"size": 16, "burst_frame": FRAMES[0] - (3 if "life" in whole else 20)}
    if "description" in whole:  # whose origin is the mortar
        given |= {"burst_height": 1, "description": "30mm Red Brocade"}
    if "rain" in whole:
        given |= {"target": plane(), "rain": 20}
        whole["brightness"] = whole["brightness"] or 1  # water has no light of its own
        given["target"].scale = (8, 8, 8)
    obj = api.add(name, **given)
    obj.rotation_euler.x = -1.2 if name.startswith("firework") else 0
    for frame, step in zip(FRAMES, (-1, 1), strict=True):
        obj.location.xy = (np.array(divmod(number, ACROSS)[::-1]) - (ACROSS - 1) / 2) * WIDTH + (2 * step, 0)
        obj.rotation_euler.z = step / 4
        for path in ("location", "rotation_euler"):
            obj.keyframe_insert(path, frame=frame)
    for setting in {"brightness", "speed", "jitter", "gravity"} & whole.keys():
        key(obj, setting, {FRAMES[0]: whole[setting] * 0.6, FRAMES[1]: whole[setting], 300: whole[setting] / 9})
    return obj


def test_every_preset_is_the_same_by_every_route(scene, tmp_path):
    names = list(presets.catalogue())
    scene.frame_end = FRAMES[1]
    objects = [add_on_its_tile(name, number).name for number, name in enumerate(names)]
    studio(WIDTH * ACROSS, TILE * ACROSS, samples=4)
    scene.frame_start, scene.frame_step = FRAMES[0], FRAMES[1] - FRAMES[0]

    def tiles(pictures):
        shape = (len(FRAMES), ACROSS, TILE, ACROSS, TILE, 3)
        return np.reshape(pictures, shape).transpose(1, 3, 0, 2, 4, 5).reshape(ACROSS**2, len(FRAMES), -1)[: len(names)]

    def written(prefix):
        return tiles([read_picture(f"{prefix}{frame}.exr") for frame in FRAMES])

    def animation(playhead):
        go_to(playhead)
        bpy.context.scene.render.filepath = str(tmp_path / "animation##")
        bpy.ops.render.render(animation=True)
        return written(tmp_path / "animation")

    stills = tiles([render(tmp_path, frame) for frame in FRAMES])
    light = stills.sum(axis=(1, 2))
    assert (light > 0.01).all() and (np.abs(stills[:, 0] - stills[:, 1]).sum(axis=1) > 0.2 * light).all()
    found = {"Render Animation": animation(1)}
    live = save(tmp_path / "live.blend")
    bpy.ops.wm.open_mainfile(filepath=str(live))
    found["reopened"] = animation(200)
    assert cli.run(["render", str(live), "-o", str(tmp_path / "command##.exr")]) == 0
    found["halo render"] = written(tmp_path / "command")
    baked = []
    for folder, playheads in ((None, (1, 61)), (tmp_path / "bake", (250, 1))):
        bpy.ops.wm.open_mainfile(filepath=str(live))
        go_to(playheads[0])
        for name in objects:
            api.bake(bpy.data.objects[name], folder)
        for playhead in playheads:
            go_to(playhead)
            baked.append(save(tmp_path / f"{'folder' if folder else 'packed'} at {playhead}.blend"))
        assert all(api.is_baked(bpy.data.objects[name]) for name in objects)
    found["baked, with the add-on"] = animation(1)
    done = python("-c", FARM, *baked)
    assert done.returncode == 0, done.stderr
    found |= {blend.stem: written(blend) for blend in baked}
    for route, pictures in found.items():
        off = np.abs(pictures - stills).sum(axis=(1, 2)) / light
        assert not [name for name, share in zip(names, off, strict=True) if share > 0.01], route


@pytest.mark.parametrize("preset", ["halo/gather", "firework/picture", "ripple/classic"])
def test_a_render_keeps_all_of_an_objects_own_keys(scene, tmp_path, preset):
    obj = api.add(preset, **({"target": plane()} if "ripple" in preset else {"twinkle": 1}))
    modifier, seen = obj.modifiers.new("Theirs", "NODES"), []
    for frame in (1, 3):
        obj.location.x = obj.color[0] = obj["theirs"] = float(frame)
        modifier.show_render = frame == 1
        for owner, path in ((obj, "location"), (obj, "color"), (obj, '["theirs"]'), (modifier, "show_render")):
            owner.keyframe_insert(path, frame=frame)

    class Watcher(bpy.types.RenderEngine):
        bl_idname = bl_label = "WATCHER"

        def render(self, depsgraph):
            shown = obj.evaluated_get(depsgraph)
            keyed = shown.matrix_world.translation.x, shown.color[0], shown["theirs"]
            seen.append((*keyed, shown.modifiers["Theirs"].show_render))

    bpy.utils.register_class(Watcher)
    studio(1, 4, engine="WATCHER").render.filepath, scene.frame_end = str(tmp_path / "a"), 3
    go_to(1)
    bpy.ops.render.render(animation=True)
    scene.render.engine = "CYCLES"
    bpy.utils.unregister_class(Watcher)
    assert (seen[0], seen[-1]) == ((1, 1, 1, True), (3, 3, 3, False))


def other_value(setting, now, folder):
    if isinstance(setting, declared.Switch):
        return not now
    if isinstance(setting, declared.Choice):
        return next(name for name, _ in reversed(setting.items) if name != now)
    if isinstance(setting, declared.Integer):
        return now + 1
    if isinstance(setting, declared.Number):
        return now * 0.8 if now else 0.4
    if isinstance(setting, declared.Vector):
        return (0.3, -0.2, 0.1)
    if isinstance(setting, declared.Color | declared.Gradient):
        return "#20FF60"
    if isinstance(setting, declared.Text):
        return {"description": "Blue Ring", "palette": "lime"}.get(setting.name, "L")
    if isinstance(setting, Shape):
        return "star"
    if setting.data_type == "Collection":
        bpy.ops.object.effector_add(type="WIND")
        return [bpy.context.object]
    if setting.data_type == "Image":
        Image.new("RGB", (2, 3), "teal").save(folder / "other.png")
        return folder / "other.png"
    return plane() if setting.data_type == "Object" else bpy.data.fonts.load("<builtin>")


def given_to_the_renderer(obj, frame):
    """Every attribute and uniform, and the images that its materials read."""
    go_to(frame)
    assert not runtime.live_of(obj).error
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    found = {each.name: attribute(obj, each.name) for each in shown.data.attributes if "FLOAT" in each.data_type}
    found |= {name: np.array(shown[name]) for name in shown.keys() if hasattr(shown[name], "typecode")}  # noqa: SIM118
    trees = [material.node_tree for material in shown.data.materials if material]
    for tree in trees:
        trees += [node.node_tree for node in tree.nodes if node.type == "GROUP" and node.node_tree not in trees]
    images = {node.image.original for tree in trees for node in tree.nodes if getattr(node, "image", None)}
    for image in images:
        image.pixels.foreach_get(found.setdefault("image", np.empty(len(image.pixels), np.float32)))
    return found


@pytest.mark.parametrize("kind", EFFECTS)
def test_changing_any_setting_gives_what_a_fresh_effect_gives(scene, tmp_path, kind):
    effect = EFFECTS[kind]
    name = next(name for name in presets.catalogue() if library.load(name).effect is effect)
    start = {"burst_frame": 1, "trail_steps": 2, "extra_attributes": True, "turbulence": 0.5, "twinkle": 0.5}
    start |= {"rate": 20, "count": 60, "rows": 5, "columns": 5, "sparks": 9, "life": 2, "hold_time": 0}
    start |= {"spread_time": 0.4, "morph_to": ["heart"], "morph": 0.5, "dissolve": 0.3}
    start = {setting: value for setting, value in start.items() if effect.accepts(setting)}
    studio(1, view="FRONT").camera.rotation_euler.z = 1

    def add(**settings):
        if kind != "ripple":
            return api.add(name, **settings)
        fitted = {setting: effect.complete({})[setting] for setting in ("reach", "width", "roughness", "hexagon_size")}
        obj = api.add(name, target=plane(), **fitted | settings | {"rain": 0})
        api.hit(obj, (0.2, 0, 0), frame=9)
        return obj

    now = effect.complete({**library.load(name).settings, **start})
    add(**start)  # keeps the node groups of its look, which would be built anew for each setting
    for setting in (each for each in effect.settings if getattr(each, "stored", True)):
        used, value = add(**start), other_value(setting, now[setting.name], tmp_path)
        for frame in (0, 20):
            given_to_the_renderer(used, frame)
        api.change(used, **{setting.name: value})
        fresh = add(**start | {setting.name: value})
        for frame in (20, 0):
            found, expected = given_to_the_renderer(used, frame), given_to_the_renderer(fresh, frame)
            for part, numbers in expected.items() if len(expected.get("position", ())) else ():
                assert np.allclose(found[part], numbers, atol=1e-5), (setting.name, part)
        api.remove(used), api.remove(fresh)
