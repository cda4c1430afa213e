"""Plays the installed extension in Blender's real window, with xdotool as the artist's hand.

    xvfb-run -s "-screen 0 1400x900x24 -fbdir ." blender -p 0 0 1400 900 -P tests/window/perform.py

Each check is a generator that yields seconds to wait, so that Blender's own event loop runs in between.
The result goes to ./window.log, and screenshots to ./screens/. The variable ONLY picks checks by a pattern.
"""

import os
import random
import re
import subprocess
import sys
import time
import traceback
from functools import partial
from importlib import import_module
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

ROOT = next(addon.module for addon in bpy.context.preferences.addons if addon.module.endswith(".halo_fx"))
api, runtime, play, panels = (
    import_module(f"{ROOT}.halo_addon.{name}") for name in ("api", "blender.runtime", "ui.play", "ui.panels")
)
bpy.context.preferences.view.show_splash, bpy.context.preferences.view.smooth_view = False, 0
bpy.context.preferences.use_preferences_save = bpy.context.preferences.view.show_tooltips = False
SKY = (30, 0, 0)
DIALOGS = ("show", "follow_sound", "preset_save", "bake")
BROWSERS = ("preset_import", "preset_export", "export", "open_picture", "open_shape")


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(each for each in window().screen.areas if each.type == "VIEW_3D")


def region(kind="WINDOW", number=-1):
    return [each for each in area().regions if each.type == kind][number]


def in_view():
    return bpy.context.temp_override(window=window(), area=area(), region=region())


def hand(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


def pixel(point, where=None):
    where = where or region()
    x, y = location_3d_to_region_2d(where, where.data, Vector(point))
    return round(window().x + where.x + x), round(window().height - where.y - y)


def point_at(point, where=None):
    x, y = pixel(point, where)
    for nudge in (1, 0):
        hand("mousemove", x + nudge, y)
        yield 0.12


def click(point):
    yield from point_at(point)
    hand("click", 1)
    yield 0.25


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        yield 0.03


def stage(distance=90, tool=True):
    """An empty scene, seen from above."""
    with in_view():
        bpy.ops.screen.animation_cancel()
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    yield 0.3
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    scene.frame_end, scene.frame_current, bpy.context.window_manager.halo_fx_record = 250, 1, False
    bpy.context.window_manager.halo_fx_reach = 0  # so that hover alone moves a halo
    view = region().data
    view.view_rotation, view.view_location, view.view_distance = (1, 0, 0, 0), (0, 0, 0), distance
    view.view_perspective = "PERSP"
    with in_view():
        if tool:
            bpy.ops.halo_fx.start_playing()
    yield 0.3
    yield from point_at(SKY if distance > 50 else (0, 3, 0))


def mean_radius(obj):
    cloud = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty((len(cloud.points), 3), np.float32)
    cloud.attributes["position"].data.foreach_get("vector", points.ravel())
    return np.hypot(points[:, 0], points[:, 1]).mean()


def halo(name="Halo"):
    obj = api.add("halo/gather", count=300, zone_size=1, hover_speed=20, release_speed=20)
    obj.name = name
    return obj


def hovered():
    return play.session and play.session.hovered


def hover_keys(name="Halo"):
    data = bpy.data.objects[name].animation_data
    curves = data and import_module(f"{ROOT}.halo_addon.blender.compat").curves(data.action, data)
    return [(point.co.x, point.co.y) for curve in curves or () for point in curve.keyframe_points]


def toggle_playback():
    hand("key", "space")
    yield 0.15


def on_screen():
    """Xvfb's own copy, as rows from the bottom: Blender's screenshots come out black there."""
    rows = np.frombuffer(Path("Xvfb_screen0").read_bytes()[-1400 * 900 * 4 :], np.uint8).reshape(900, 1400, 4)
    return rows[::-1, :, 2::-1] / 255


def screenshot(name):
    Path("screens").mkdir(exist_ok=True)
    for each in window().screen.areas:
        each.tag_redraw()
    yield 0.4
    image = bpy.data.images.new("Screen", 1400, 900)
    image.pixels.foreach_set(np.dstack([on_screen(), np.ones((900, 1400))]).astype("f4").ravel())
    image.save(filepath=str(Path("screens", f"{name}.png").absolute()))
    bpy.data.images.remove(image)


UNLIT = {"realistic": False, "light": 0}  # a firework with no lamp and no smoke, for checks that count objects


def check_the_viewport_shows_each_frame():
    yield from stage(12, tool=False)
    for preset, own in (
        ("firework/peony", {"particle_size": 0.2, "realistic": False}),
        ("firework/picture", {"scatter": 0}),
    ):
        obj = api.add(preset, burst_frame=1, launch_height=0, gradient="#00FF00", size=6, **own)
        obj.rotation_euler.x = -np.pi / 2

        def width():
            """A burst starts white, and turns green."""
            green = on_screen()[region().y : region().y + region().height - 150, 100:1000, 1].T
            return np.ptp(np.append(np.flatnonzero((green > 0.7).sum(axis=1) > 5), 450))

        for frame, is_wide in ((30, True), (2, False), (30, True)):
            bpy.context.scene.frame_current = frame
            yield from until(lambda is_wide=is_wide: width() > 300 if is_wide else 20 < width() < 150, 10)
        api.remove(obj)


def patch(point, reach=25):
    """The screen's pixels round a point in the scene."""
    x, y = pixel(point)
    return on_screen()[900 - y - reach : 900 - y + reach, x - reach : x + reach]


def is_green(point):
    pixels = patch(point)
    return (pixels[..., 1] > pixels[..., 0] + 0.15).mean() > 0.1


def green_halo_behind_a_wall():
    """Its right side is hidden."""
    with in_view():
        bpy.ops.mesh.primitive_plane_add(size=8, location=(6, 0, 3), rotation=(0, 0, 0))
        bpy.ops.object.select_all(action="DESELECT")
    return api.add("halo/gather", count=3000, particle_size=0.4, gradient="#00FF00")


def check_every_shading_shows_true_colours_that_the_scene_hides():
    yield from stage(40, tool=False)
    obj, shading, render = green_halo_behind_a_wall(), area().spaces[0].shading, bpy.context.scene.render
    render.engine = "HALO_FX"
    try:
        for shading.type in ("SOLID", "MATERIAL", "RENDERED"):
            yield 1
            yield from until(lambda: is_green((-7.5, 1, 0)) and not is_green((7.5, 1, 0)))
            assert obj.display_type == "BOUNDS" and obj.visible_camera == (shading.type != "MATERIAL")
            yield from screenshot(f"shading-{shading.type.lower()}")
    finally:
        shading.type, render.engine = "SOLID", "CYCLES"
    assert len(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.points) == 3000
    obj.hide_set(True)
    yield from until(lambda: not is_green((-7.5, 1, 0)), 5)
    holder, collection = bpy.data.objects.new("Instance", None), bpy.data.collections.new("Instanced")
    collection.objects.link(obj)
    holder.instance_type, holder.instance_collection, holder.location.x = "COLLECTION", collection, -4
    bpy.context.scene.collection.objects.link(holder)
    yield from until(lambda: is_green((-11.5, 1, 0)), 5)


def check_a_click_on_particles_selects_their_effect():
    yield from stage(40, tool=False)
    obj = green_halo_behind_a_wall()
    yield from until(lambda: obj.display_type == "BOUNDS")
    yield from click((-5, 5, 0))
    yield from until(obj.select_get, 5)
    yield from screenshot("selected")
    pixels = patch((-5, 5, 0))
    assert is_green((-5, 5, 0)) and not (pixels[..., 0] > pixels[..., 1] + 0.1).any()  # no orange outline
    yield from click((-2, 2, 0))
    yield from until(lambda: not obj.select_get(), 5)


def check_saves_renders_and_viewport_renders_get_the_effect_itself():
    yield from stage(40, tool=False)
    obj, scene, shading = green_halo_behind_a_wall(), bpy.context.scene, area().spaces[0].shading
    world = scene.world
    with in_view():
        obj.select_set(True)
        bpy.ops.halo_fx.stage()
        obj.select_set(False)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine, scene.render.resolution_percentage, scene.frame_end = "CYCLES", 8, 2
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    bpy.context.preferences.view.render_display_type = "NONE"
    assert region().data.view_perspective == "CAMERA"

    def green_share(operator, name):
        yield from until(lambda: not obj.visible_camera)
        scene.render.filepath, last = str(Path(f"renders/{name}_").absolute()), Path(f"renders/{name}_0002.png")
        with in_view():
            operator("INVOKE_DEFAULT", animation=True)
        yield from until(lambda: last.exists() and not bpy.app.is_job_running("RENDER"))
        yield from until(lambda: "RENDER_OT_opengl" not in window().modal_operators)
        red, green, _, _ = np.reshape(bpy.data.images.load(str(last.absolute())).pixels, (-1, 4)).T
        return (green > red + 0.2).mean()

    try:
        shading.type, shading.use_compositor = "MATERIAL", "DISABLED"
        plain = yield from green_share(bpy.ops.render.render, "plain")
        assert plain > 0.05 and (yield from green_share(bpy.ops.render.opengl, "viewport")) > 0.05
        with in_view():
            bpy.ops.halo_fx.light_pass()
        assert abs((yield from green_share(bpy.ops.render.render, "light")) / plain - 1) < 0.25
        yield from until(lambda: not obj.visible_camera)
        bpy.ops.wm.save_as_mainfile(filepath=(path := str(Path("boxed.blend").absolute())), copy=True)
        with bpy.data.libraries.load(path) as (_, wanted):
            wanted.objects = [obj.name]
        assert (wanted.objects[0].display_type, wanted.objects[0].visible_camera) == ("TEXTURED", True)
        bpy.data.objects.remove(wanted.objects[0])
    finally:
        shading.type = "SOLID"
        api.light_pass(False)
        scene.world, scene.view_settings.view_transform = world, "AgX"
    yield from until(lambda: obj.visible_camera and obj.display_type == "BOUNDS")


def check_the_properties_editor_has_panels_for_our_engine():
    yield from stage(tool=False)
    with in_view():
        bpy.ops.object.camera_add()
    editor = next(each for each in window().screen.areas if each.type == "PROPERTIES")
    bpy.context.scene.render.engine = "HALO_FX"
    expected = {
        "RENDER": ("HALO_FX_PT_engine", "HALO_FX_PT_film", "RENDER_PT_color_management"),
        "OUTPUT": ("RENDER_PT_format", "RENDER_PT_output"),
        "WORLD": ("WORLD_PT_context_world", "HALO_FX_PT_world"),
        "DATA": ("DATA_PT_lens", "DATA_PT_camera_dof"),
    }
    yield 0.4
    for editor.spaces[0].context, names in expected.items():
        yield from screenshot(f"properties-{editor.spaces[0].context.lower()}")
        with bpy.context.temp_override(window=window(), area=editor, region=editor.regions[-1]):
            assert all(getattr(bpy.types, name).poll(bpy.context) for name in names), names
    bpy.context.scene.render.engine, editor.spaces[0].context = "CYCLES", "SCENE"


def check_hover_answers_stopped_and_playing_and_leaves_no_trace():
    yield from stage()
    obj = halo()
    for _ in range(2):
        yield from point_at((1, 1, 0))
        yield from until(lambda: mean_radius(obj) < 5.6)
        yield from point_at(SKY)
        yield from until(lambda: mean_radius(obj) > 7.4)
        yield from toggle_playback()
    yield from point_at((1, 1, 0))
    assert hovered() == obj and not window().modal_operators
    hand("mousemove", 1300, 700)  # over the Properties editor
    yield from until(lambda: not hovered())
    assert obj.animation_data is None and not api.settings(obj).hover


def check_the_nearest_zone_wins_and_a_mesh_blocks_it():
    yield from stage()
    low, high = halo("Low"), halo("High")
    parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    high.parent, parent.location, parent.scale = parent, (0, 0, 10), (0.3, 0.3, 0.3)
    for spot, expected in (((0, 0, 0), high), ((4, 0, 0), low)):
        yield from point_at(spot)
        assert hovered() == expected
    with in_view():
        bpy.ops.mesh.primitive_plane_add(size=8, location=(0, 0, 20))
    yield from point_at((0, 0, 0))
    assert not hovered()
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
        low.select_set(True)
        bpy.ops.view3d.localview(frame_selected=False)
    yield from point_at((0.1, 0, 0))
    assert hovered() == low
    with in_view():
        bpy.ops.view3d.localview(frame_selected=False)


def check_every_kind_of_view_and_navigation():
    yield from stage()
    obj = halo()
    obj.location.y = 6
    with in_view():
        bpy.ops.object.camera_add(location=(0, -40, 70), rotation=(0.5, 0, 0))
    bpy.context.scene.camera = bpy.context.view_layer.objects.active

    def enters_and_leaves(where=None):
        yield 0.3
        for spot, expected in (((0, 6, 0), obj), ((9, 6, 0), None)):
            yield from point_at(spot, where)
            assert hovered() == expected

    for region().data.view_perspective in ("ORTHO", "CAMERA", "PERSP"):
        yield from enters_and_leaves()
    with in_view():
        bpy.ops.screen.region_quadview()
    yield 0.5
    for number in (1, 3):
        yield from enters_and_leaves(region(number=number))
    with in_view():
        bpy.ops.screen.region_quadview()
    yield from enters_and_leaves()
    before = region().data.view_distance
    hand("click", 4)
    yield from until(lambda: region().data.view_distance < before)


def rippling_plane():
    with in_view():
        bpy.ops.mesh.primitive_plane_add(location=(1, 0, 0), rotation=(0, 0, 0))
        bpy.context.object.scale = (2, 2, 2)
        return api.add("ripple/classic", target=bpy.context.object, reach=1)


def check_clicks_and_drags_make_hits():
    yield from stage(12)
    plane = rippling_plane()
    source = runtime.live_of(plane).source
    yield from click((2, 1, 0))
    yield from until(lambda: source.previewed, 5)
    assert np.allclose(source.previewed[0][:3], (0.5, 0.5, 0), atol=0.02) and not api.hits(plane)
    yield from until(lambda: not len(source.previewed))
    bpy.context.window_manager.halo_fx_record = True
    with in_view():
        bpy.ops.ed.undo_push()
    yield from point_at((-0.5, -1, 0))
    hand("mousedown", 1)
    yield 0.3
    for x in np.arange(0, 2.6, 0.5):
        yield from point_at((x, -1, 0))
    hand("mouseup", 1)
    yield 0.3
    assert len(api.hits(plane)) == 7 and np.allclose(api.hits(plane)[-1].place, (0.75, -0.5, 0), atol=0.02), [
        hit.place[:] for hit in api.hits(plane)
    ]
    yield from screenshot("solid-ripples")
    hand("key", "ctrl+z")
    yield from until(lambda: not api.hits(bpy.data.objects["Plane"]))


def check_a_click_on_the_sky_bursts_a_copy():
    yield from stage(30)
    bpy.context.view_layer.objects.active = api.add(
        "firework/ring", spread_time=0.5, fade_time=0.2, trail_steps=0, **UNLIT
    )
    yield from click((5, 2, 0))
    trial = bpy.data.objects[1]
    assert (trial.location - Vector((5, 2, 0))).length < 0.1 and trial.hide_render
    yield from until(lambda: len(bpy.data.objects) > 1 and mean_radius(bpy.data.objects[1]) > 0.2)
    yield from until(lambda: len(bpy.data.objects) == 1)
    bpy.context.window_manager.halo_fx_record, bpy.context.scene.frame_current = True, 30
    yield from click((-5, 2, 0))
    yield 1.5
    assert api.settings(bpy.data.objects[1]).burst_frame == 30 and not bpy.data.objects[1].hide_render


def check_undo_while_something_is_being_tried_out():
    yield from stage(12)
    api.change(rippling_plane(), life=60)
    bpy.context.view_layer.objects.active = api.add("firework/ring", hold_time=60, trail_steps=0, **UNLIT)
    for spot in ((2, 1, 0), (-3, 1, 0)):
        with in_view():
            for number in range(2):
                bpy.context.scene["step"] = number
                bpy.ops.ed.undo_push()
        yield from click(spot)
        yield from until(
            lambda: len(bpy.data.objects) == 3 or runtime.live_of(bpy.data.objects["Plane"]).source.previewed, 5
        )
        hand("key", "ctrl+z")
        yield from until(lambda: bpy.context.scene["step"] == 0)
        yield 0.3
        assert len(bpy.context.scene.objects) == 2 and not runtime.errors(bpy.context.scene)
    assert bpy.context.preferences.edit.use_global_undo


def check_edits_and_undo_while_the_viewport_draws_materials():
    """The graphics card's materials hold on to images and node groups, which effects replace as they are edited.

    The variables SEED, EDITS and SHADING=RENDERED make a longer or a different run.
    """
    yield from stage(12)
    chance, shading = random.Random(os.environ.get("SEED", 0)), area().spaces[0].shading
    api.hit(rippling_plane(), (1, 0, 0), frame=-8)
    api.add("firework/picture", burst_frame=-20, columns=8, size=2).location.x = -3
    bpy.context.scene.render.engine, shading.type = "CYCLES", os.environ.get("SHADING", "MATERIAL")
    actions = (
        lambda plane, picture: api.hit(plane, (chance.uniform(0, 2), chance.uniform(-1, 1), 0), frame=-8),
        lambda plane, picture: api.change(plane, reach=chance.uniform(0.4, 1.5)),
        lambda plane, picture: api.change(picture, columns=chance.randrange(4, 20)),
        lambda plane, picture: api.change(picture, viewport_amount=chance.choice([30, 60, 100])),
    )
    for _ in range(int(os.environ.get("EDITS", 5))):
        with in_view():
            bpy.ops.ed.undo_push()
        for action in chance.sample(actions, 3):
            action(bpy.data.objects["Plane"], bpy.data.objects["Picture"])
            yield 0.15
        hits = len(api.hits(bpy.data.objects["Plane"]))
        with in_view():
            bpy.ops.ed.undo_push()
        for step in (bpy.ops.ed.undo, bpy.ops.ed.redo):
            with in_view():
                step()
            yield 0.15
        assert len(api.hits(bpy.data.objects["Plane"])) == hits and not runtime.errors(bpy.context.scene)
    area().spaces[0].shading.type = "SOLID"


def check_a_take_is_keys_and_one_undo():
    yield from stage()
    halo()
    scene = bpy.context.scene
    bpy.context.window_manager.halo_fx_record = True
    with in_view():
        bpy.ops.ed.undo_push()

    def take(enter, leave):
        """Returns what the viewport showed, by frame."""
        seen = {}
        bpy.context.scene.frame_current = 1
        yield from toggle_playback()
        for frame, spot in ((enter, (1, 1, 0)), (leave, SKY), (leave + 12, SKY)):
            while bpy.context.scene.frame_current < frame:
                seen[bpy.context.scene.frame_current] = mean_radius(bpy.data.objects["Halo"])
                yield 0.02
            hand("mousemove", *pixel(spot))
        yield from toggle_playback()
        yield 0.4
        return seen

    seen = yield from take(30, 50)
    first = hover_keys()
    assert [state for _, state in first] == [0, 1, 0] and 30 <= first[1][0] < 40 and 50 <= first[2][0] < 60
    for frame, radius in seen.items():
        scene.frame_set(frame)
        assert abs(mean_radius(bpy.data.objects["Halo"]) - radius) < 1e-4, frame
    yield from take(12, 70)
    assert [state for _, state in hover_keys()] == [0, 1, 0] and hover_keys()[1][0] < 25 < 70 <= hover_keys()[2][0]
    for expected in (first, []):
        hand("key", "ctrl+z")
        yield from until(lambda expected=expected: hover_keys() == expected, 5)


def check_the_pointer_parts_particles_and_a_take_is_a_field():
    yield from stage(20)
    api.add("sea/classic", rows=60, columns=60, spacing=0.15, height=0, particle_size=0.2, gradient="#00FF00")
    bpy.context.window_manager.halo_fx_reach = 15
    yield from until(lambda: is_green((2, 0, 0)))
    yield from point_at((2, 0, 0))
    yield from until(lambda: not is_green((2, 0, 0)))
    yield from screenshot("parting")
    yield from point_at((-2, 0, 0))
    yield from until(lambda: is_green((2, 0, 0)) and not is_green((-2, 0, 0)))
    assert len(bpy.data.objects) == 1
    bpy.context.window_manager.halo_fx_record = True
    with in_view():
        bpy.ops.ed.undo_push()
    yield from toggle_playback()
    yield from until(lambda: play.session.is_recording)
    yield from point_at((2, 0, 0))
    yield from until(lambda: not is_green((2, 0, 0)))
    held = bpy.context.scene.frame_current
    yield from toggle_playback()
    yield from until(lambda: "Pointer" in bpy.data.objects)
    hand("mousemove", *pixel((8, 0, 0)))
    for bpy.context.scene.frame_current, is_parted in ((0, False), (held, True)):
        yield from until(lambda is_parted=is_parted: is_green((2, 0.5, 0)) != is_parted)
    hand("key", "ctrl+z")
    yield from until(lambda: "Pointer" not in bpy.data.objects and is_green((2, 0, 0)))


def check_a_hover_held_as_playback_wraps_round():
    yield from stage()
    halo()
    scene = bpy.context.scene
    bpy.context.window_manager.halo_fx_record, scene.frame_end = True, 50
    yield from toggle_playback()
    yield from until(lambda: scene.frame_current > 30)
    yield from point_at((1, 1, 0))
    yield from until(lambda: 8 < scene.frame_current < 30)
    hand("mousemove", *pixel(SKY))
    yield from until(lambda: scene.frame_current > 40)
    yield from toggle_playback()
    yield 0.4
    states = []
    for frame in (2, 28, 50):
        scene.frame_set(frame)
        states.append(api.settings(bpy.data.objects["Halo"]).hover)
    assert states == [True, False, True]


def check_a_handle_resizes_and_undoes():
    yield from stage(tool=False)
    with in_view():
        bpy.ops.halo_fx.add(preset="halo/gather")
        bpy.ops.ed.undo_push()
    yield 0.4
    yield from point_at((10, 0, 0))
    yield from screenshot("handles")
    hand("mousedown", 1)
    yield 0.3
    for x in (12, 15):
        yield from point_at((x, 0, 0))
    hand("mouseup", 1)
    yield 0.3
    assert (bpy.data.objects["Gather"].scale - Vector((1.5, 1.5, 1.5))).length < 0.06
    hand("key", "ctrl+z")
    yield from until(lambda: bpy.data.objects["Gather"].halo_fx_size == 20, 5)


def check_a_logo_sting_from_the_menu():
    yield from stage(12, tool=False)
    scene, area().spaces[0].show_region_ui = bpy.context.scene, True
    Path("client.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 3"><path d="M0 0H9V3H0Z" fill="#00FF00"/></svg>'
    )
    with in_view():
        bpy.ops.halo_fx.add(preset="form/logo-reveal")
        bpy.ops.halo_fx.stage()
    yield 0.5
    region("UI").active_panel_category, region().data.view_camera_zoom = "Halo FX", 10
    yield from screenshot("sting")
    with in_view():
        bpy.ops.halo_fx.open_shape(filepath=str(Path("client.svg").absolute()))
    for frame, is_logo in ((97, True), (5, False), (97, True), (200, False)):
        scene.frame_current = frame
        yield from until(lambda is_logo=is_logo: is_green((0, 0, 0)) == is_logo, 15)
    area().spaces[0].shading.use_compositor, area().spaces[0].show_region_ui = "DISABLED", False
    scene.use_nodes, scene.world = False, scene.pop("halo_fx_own_world")


def check_baking_from_the_panel_and_twenty_renders():
    yield from stage()
    scene, obj = bpy.context.scene, halo()
    api.settings(obj).viewport_amount = 50
    api.add("firework/picture", burst_frame=1, columns=8), api.hit(rippling_plane(), (1, 0, 0), frame=0)
    with in_view():
        bpy.ops.object.camera_add(location=(0, 0, 50), rotation=(0, 0, 0))
    scene.camera, scene.frame_end, scene.render.engine = bpy.context.view_layer.objects.active, 3, "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.render.resolution_percentage = 1, False, 4
    bpy.context.preferences.view.render_display_type = "NONE"
    for number in range(20):
        scene.render.filepath = str(Path(f"renders/{number}_").absolute())
        with in_view():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        yield from until(
            lambda number=number: Path(f"renders/{number}_0003.png").exists() and not bpy.app.is_job_running("RENDER")
        )
    pixels = [
        bpy.data.images.load(str(Path(f"renders/{name}.png").absolute())).pixels[:]
        for name in ("0_0003", "19_0003", "0_0001")
    ]
    assert pixels[0] == pixels[1] != pixels[2] and not runtime.errors(scene)
    bpy.context.view_layer.objects.active = obj
    yield from point_at((0, 0, 0))
    with in_view():
        bpy.ops.halo_fx.bake("INVOKE_DEFAULT")
    yield from screenshot("bake")
    hand("key", "Return")
    yield from until(lambda: "halo_fx_bake" in obj and not window().modal_operators)
    assert api.is_baked(obj)


def check_every_panel_draws():
    yield from stage(34)
    view, area().spaces[0].show_region_ui = region().data, True
    view.view_rotation = Euler((0.95, 0, 0.3)).to_quaternion()
    yield 0.5
    region("UI").active_panel_category = "Halo FX"
    sections = [
        cls
        for module in ("ui.panels", "ripple.panel", "ui.delivery")
        for cls in import_module(f"{ROOT}.halo_addon.{module}").classes
    ]
    sections = [cls for cls in sections if getattr(cls, "bl_parent_id", "")]
    failures = []

    def watched(cls):
        def draw(self, context):
            try:
                cls.draw(self, context)
            except Exception:
                failures.append(traceback.format_exc())

        # Python cannot open a closed panel, so each is shown again, open, on a tab of its own.
        members = {"bl_parent_id": "", "bl_category": cls.bl_label, "draw": draw, "bl_label": cls.bl_label}
        return type(f"{cls.__name__}_open", (panels.Sidebar,), members | {"section": getattr(cls, "section", None)})

    for preset in ("ripple/shield", "firework/picture", "emitter/classic", "form/logo-reveal", "halo/gaussian"):
        bpy.data.batch_remove(list(bpy.data.objects))
        with in_view():
            if preset.startswith("ripple"):
                bpy.ops.mesh.primitive_uv_sphere_add(radius=8)
            bpy.context.window_manager.halo_fx_preset = preset
            bpy.ops.halo_fx.add(preset=preset)
        assert preset.startswith("ripple") or bpy.context.view_layer.objects.active.display_type == "BOUNDS"
        yield 0.1
        yield from screenshot(preset.replace("/", "-"))
        for cls in [cls for cls in sections if cls.poll(bpy.context)]:
            bpy.utils.register_class(opened := watched(cls))
            yield 0.15
            region("UI").active_panel_category = cls.bl_label
            yield from screenshot(f"{preset.replace('/', '-')}-{cls.bl_label.split()[0].lower()}")
            bpy.utils.unregister_class(opened)
        region("UI").active_panel_category = "Halo FX"
    assert not failures, failures[0]
    with in_view():
        bpy.ops.halo_fx.preset_save(name="My 光", overwrite=True)
    assert "mine/My 光" in api.presets() and bpy.context.window_manager.halo_fx_preset == "mine/My 光"


def changed_share(before):
    return (np.abs(on_screen() - before).max(axis=2) > 0.1).mean()


def shown_and_steady(name, show):
    """Opens a pop-up, and sees that it looks the same after Python's free memory has been written over."""
    hand("mousemove", 600, 250)
    yield 0.4
    closed = on_screen()
    with in_view():
        show()
    yield from until(lambda: changed_share(closed) > 0.01, 10)
    yield from screenshot(name)
    first = on_screen()
    hand("key", "Escape")
    yield from until(lambda: changed_share(closed) < 0.003, 10)
    litter = ["#" * (number % 60) + str(number) for number in range(200_000)]
    with in_view():
        show()
    yield from until(lambda: changed_share(first) < 0.0003, 10)
    hand("key", "Escape")
    yield from until(lambda: changed_share(closed) < 0.003, 10)
    del litter


def show_choices(operator="", enum="halo_fx_preset"):
    def draw(menu, context):
        if operator:
            menu.layout.operator_enum(f"halo_fx.{operator}", enum)
        else:
            menu.layout.props_enum(context.window_manager, enum)

    bpy.context.window_manager.popup_menu(draw)


def check_the_show_dialog_lays_out_a_show_whose_cues_can_be_dragged():
    yield from stage(tool=False)
    with in_view():
        bpy.ops.halo_fx.show("INVOKE_DEFAULT", presets={"firework/ring"}, shells=2)
    yield 0.4
    hand("key", "Return")
    yield from until(lambda: "Ring.001" in bpy.context.scene.objects, 10)

    def bursts():
        return [api.settings(bpy.data.objects[name]).burst_frame for name in ("Ring", "Ring.001")]

    bpy.context.window_manager.halo_fx_cue = bpy.data.objects.find("Ring.001")  # as a click on its row does
    timeline = next(each for each in window().screen.areas if each.ui_type == "TIMELINE")
    hand("mousemove", timeline.x + 600, window().height - timeline.y - 20)
    yield 0.3
    with in_view():
        bpy.ops.ed.undo_push()
    hand("key", "--delay", 150, "g", "7", "Return")
    yield from until(lambda: bursts() == [25, 56], 10)
    hand("key", "ctrl+z")
    yield from until(lambda: bursts() == [25, 49], 10)


def check_every_dialog_and_menu_opens():
    yield from stage(tool=False)
    bpy.context.view_layer.objects.active = halo()
    for name in DIALOGS:
        yield from shown_and_steady(f"dialog-{name}", partial(getattr(bpy.ops.halo_fx, name), "INVOKE_DEFAULT"))
    yield from shown_and_steady("menu-add", partial(bpy.ops.wm.call_menu, name="HALO_FX_MT_add"))
    for name, enum in (("show", "presets"), ("follow_sound", "setting")):
        yield from shown_and_steady(f"enum-{name}", partial(show_choices, name, enum))
    yield from shown_and_steady("enum-presets", show_choices)
    bpy.context.view_layer.objects.active = api.add("firework/picture", columns=8)
    manager = bpy.context.window_manager
    for name in BROWSERS:
        with in_view():
            getattr(bpy.ops.halo_fx, name)("INVOKE_DEFAULT")
        yield from until(lambda: len(manager.windows) == 2, 10)
        yield 0.6
        yield from screenshot(f"browser-{name}")
        browser = manager.windows[1]
        assert browser.screen.areas[0].spaces[0].active_operator.bl_idname == f"HALO_FX_OT_{name}"
        with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
            bpy.ops.file.cancel()
        yield from until(lambda: len(manager.windows) == 1, 10)
    modules = [
        import_module(f"{ROOT}.halo_addon.{name}")
        for name in ("ui.adding", "ui.browser", "ui.delivery", "ripple.panel", "ui.keys", "ui.shapes", "ui.shows")
    ]
    asking = {cls.bl_idname for module in modules for cls in module.classes if hasattr(cls, "invoke")}
    assert asking == {f"halo_fx.{name}" for name in (*DIALOGS, *BROWSERS)}


def check_the_render_guard_ends_when_a_movie_cannot_start():
    yield from stage(tool=False)
    scene, usual, begun = bpy.context.scene, sys.getswitchinterval(), []
    with in_view():
        bpy.ops.object.camera_add()
    scene.camera, output = bpy.context.view_layer.objects.active, scene.render
    bpy.context.preferences.view.render_display_type = "NONE"
    output.resolution_x, output.resolution_y, output.resolution_percentage = 33, 33, 100  # H.264 needs them even
    output.image_settings.file_format, output.ffmpeg.format, output.ffmpeg.codec = "FFMPEG", "MPEG4", "H264"
    output.filepath = str(Path("odd.mp4").absolute())
    bpy.app.handlers.render_init.append(note := lambda *_: begun.append(sys.getswitchinterval()))
    try:
        with in_view():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        yield from until(lambda: begun and not bpy.app.is_job_running("RENDER"), 10)
        yield from until(lambda: sys.getswitchinterval() == usual < begun[0], 5)
    finally:
        bpy.app.handlers.render_init.remove(note)
        output.image_settings.file_format, output.resolution_x, output.resolution_y = "PNG", 1920, 1080
        hand("key", "Escape")


def run():
    checks = [
        check
        for name, check in globals().items()
        if name.startswith("check_") and re.search(os.environ.get("ONLY", ""), name)
    ]
    lines, uncaught = [], []
    sys.excepthook = lambda _, error, __: uncaught.append(error)  # Blender only prints those of a draw or a cancel
    yield 1.5
    hand("mousemove", 500, 400, "key", "Escape")
    for check in checks:
        try:
            uncaught.clear()
            yield from check()
            if uncaught:
                raise uncaught[0]
            lines.append(f"ok      {check.__name__}")
        except Exception:
            lines.append(f"FAILED  {check.__name__}\n{traceback.format_exc()}")
        print(lines[-1], flush=True)
    failed = sum(line.startswith("FAILED") for line in lines)
    Path("window.log").write_text("\n".join([*lines, f"{len(lines) - failed} passed, {failed} failed\n"]))
    os._exit(bool(failed))


steps = run()
bpy.app.timers.register(lambda: next(steps), first_interval=0.5, persistent=True)
