"""Real fireworks: their stars, sparks and smoke, and the light that they cast."""

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector
from support import (
    ENGINES,
    FPS,
    Bench,
    attribute,
    census,
    go_to,
    plane,
    points,
    read_picture,
    render,
    reopen,
    save,
    studio,
    without_the_add_on,
)

from halo_addon import api
from halo_addon.blender import compat, runtime, working_space
from halo_addon.blender.fireworks import lamps
from halo_addon.blender.play.session import Session
from halo_addon.effects.pyro.design import described
from halo_addon.effects.pyro.plan import Plan
from halo_addon.effects.pyro.vocabulary import FINISHES, KINDS
from halo_addon.kernels.pyro import burning
from halo_addon.kernels.pyro.kernel import Fire
from halo_addon.kernels.pyro.swarm import BLOWN, FALLEN, Sites, thrown


def bench(description, **given):
    return Bench("described", description=description, **{"smoke": 0, "wind": 0} | given)


def seen(firework, seconds):
    """The places of the points that show, their light, and their radii."""
    radius = firework.at(seconds, "radius")
    canvas, shown = firework.canvas, radius > 0
    light = canvas["tint"] * (canvas["strength"] * radius**2)[:, None]
    return canvas["position"][shown], light[shown], radius[shown]


def stars(firework, seconds):
    """The largest points, which sparks never are."""
    place, light, radius = seen(firework, seconds)
    return place[radius > radius.max() / 2], light[radius > radius.max() / 2]


def hue(light):
    return light.sum(axis=0) / light.sum()


def add(description, **given):
    return api.add("firework/described", description=description, **{"burst_frame": 1} | given)


def test_a_flight_matches_stepped_drag_gravity_and_wind():
    start = Sites(np.zeros(1), np.zeros((5, 1)), np.zeros((5, 1)))
    swarm = thrown(start, np.array([[30.0], [0], [10]]), burning.flash(False), 1.5, life=2, size=1, sink=7)
    place, velocity = np.zeros(3), np.array([45.0, 0, 15])
    for _ in range(4000):
        velocity += (1.5 * ((0, 3, 0) - velocity) - (0, 0, 7 * 1.5)) / 2000
        place += velocity / 2000
    solved = swarm.sites(1.0).place[:, 0]
    assert np.add(solved[:3], (0, 3 * solved[BLOWN], -solved[FALLEN])) == pytest.approx(place, abs=0.05)


@pytest.mark.parametrize("inches", [3, 6, 12])
def test_a_shell_is_at_true_scale(inches):
    design, firework = described(f'{inches}" Red Peony'), bench(f'{inches}" Red Peony')
    assert stars(firework, 0.1 - design.climb)[0][:, 2].max() < 0.15 * design.height
    assert stars(firework, -0.6)[0][0] == pytest.approx((0, 0, design.height), abs=0.1 * design.height)
    assert stars(firework, 0)[0][0] == pytest.approx((0, 0, design.height), abs=0.01)
    opened = stars(firework, 0.75 * design.layers[0].burn)[0]
    assert np.ptp(opened, axis=0) == pytest.approx([design.width] * 3, rel=0.15)
    assert len(opened) == pytest.approx(design.layers[0].stars, rel=0.1)
    small = stars(bench(f'{inches}" Red Peony', size=4), 0.75 * design.layers[0].burn)[0]
    assert small == pytest.approx(opened * 4 / design.width, abs=1e-4)


def test_stars_differ_and_no_two_shells_are_alike():
    fires = [Fire(Plan(described('4" Red Peony'), seed, 0, 1)) for seed in (1, 2)]
    one, other = (next(bank.swarm for bank in fire.banks if len(bank.swarm) == 170) for fire in fires)
    for values in (np.linalg.norm(one.velocity[:3], axis=0), one.life, one.glow):
        assert 0.04 < values.std() / values.mean() < 0.5
    assert abs(one.life.mean() - other.life.mean()) > 0.01 and not np.allclose(one.velocity, other.velocity, atol=5)


def test_sparks_cool_and_fall_and_the_wind_carries_them():
    firework = bench('3" Brocade')
    place, tint, shown = firework.at(1.5), firework.at(1.5, "tint"), firework.at(1.5, "radius") > 0
    shown &= firework.at(2.4, "radius") > 0
    shown &= np.linalg.norm(firework.at(2.4) - place, axis=1) < 4  # the same sparks, and not the stars
    assert shown.sum() > 2000 and np.median((firework.at(2.4) - place)[shown, 2]) < -0.7
    assert (firework.at(2.4, "tint")[shown, 1] < tint[shown, 1]).mean() > 0.8
    blown = (bench('3" Brocade', wind=5, wind_direction=90).at(2.4) - firework.at(2.4))[shown].mean(axis=0)
    assert 5 < blown[1] < 12 and blown[::2] == pytest.approx(0, abs=1e-3)


def test_a_change_of_colour_a_pistil_and_tips():
    changing = bench("Red to Green Peony")
    assert hue(stars(changing, 0.6)[1])[0] > 0.85 and hue(stars(changing, 1.4)[1])[1] > 0.75
    place, light = stars(bench('4" Red Peony w/ Blue Pistil'), 1.2)
    distance, is_blue = np.linalg.norm(place - place.mean(axis=0), axis=1), light[:, 2] > light[:, 0]
    assert 0.3 < distance[is_blue].mean() / distance[~is_blue].mean() < 0.5
    tipped = bench("Chrysanthemum w/ Green Tips")
    assert hue(stars(tipped, 0.8)[1])[0] > 0.5 and hue(stars(tipped, 1.6)[1])[1] > 0.7


def test_a_comets_tail_follows_its_head():
    place, light, _ = seen(bench("Green Comet w/ Silver Tail"), 1)
    head = place[light[:, 1] > 5 * light[:, 0]]
    assert len(head) == 1 and np.sort(np.linalg.norm(place - head, axis=1))[10] < 1 and hue(light)[2] > 0.25


def flashes(description, start, end):
    """How many points flare to five times their light of a frame before."""
    firework = bench(description)
    light = np.array([firework.at(time, "strength") for time in np.arange(start, end, 1 / FPS)])
    return ((light[1:] > 5 * light[:-1]) & (light[1:] > 35)).sum()


@pytest.mark.parametrize("finish", FINISHES)
def test_a_finish_flashes(finish):
    assert flashes(f"Red Peony w/ {finish}", 1, 2.2) > 200 + 10 * flashes("Red Peony", 1, 2.2)


@pytest.mark.parametrize(("description", "times"), [('4" Red Crossette', 4), ('4" Red Shell of Shells', 20)])
def test_stars_burst_again(description, times):
    layer = described(description).layers[0]
    assert len(stars(bench(description), 0.75 * layer.burn)[0]) == pytest.approx(times * layer.stars, rel=0.15)


def test_the_shapes_of_shells_and_ground_pieces():
    def extent(description, seconds):
        place = seen(bench(description), seconds)[0]
        return np.percentile(place, (0.5, 99.5), axis=0), described(description)

    for flat in ("Ring", "Heart"):
        assert np.linalg.eigvalsh(np.cov(stars(bench(flat), 1)[0].T)) ** 0.5 @ (10, -1, 0) < 0
    (low, _), kamuro = extent('4" Kamuro', 7.5)
    assert 0 < low[2] < 0.35 * kamuro.height
    for description, seconds in (("Comet", 1.6), ("Mine", 1.2), ("Gerb 5m", 4)):
        (low, high), design = extent(description, seconds)
        assert high[2] == pytest.approx(design.height, rel=0.2) and high[0] - low[0] < high[2], description
    (low, high), _ = extent("Waterfall 20m", 5)
    assert (high[0] - low[0], high[2]) == pytest.approx((40, 20), rel=0.1) and 0 < low[2] < 10
    fan = stars(bench("5 Shot Fan Comet"), 1)[0]
    assert np.sort(np.degrees(np.arctan2(fan[:, 0], fan[:, 2]))) == pytest.approx((-35, -18, 0, 18, 35), abs=6)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_shows_and_is_out_in_time(kind):
    for description in (f"30mm {kind}", f"30mm red to silver {kind} w/ crackle & glitter w/ green tail 2s"):
        firework, design = bench(description, smoke=1, smoke_time=0.1), described(description)
        assert np.isfinite(firework.at(0.2)).all() and seen(firework, 0.2)[1].sum() > 0
        assert not len(seen(firework, design.duration)[0]) and not len(seen(firework, -design.climb - 0.01)[0])


@settings(max_examples=15)
@given(st.sampled_from(["20mm Willow", "6 Shot Z Comet", "Gerb 3s"]), st.floats(-2, 6), st.floats(-2, 6))
def test_a_frame_stands_alone_and_no_point_jumps_while_it_shows(description, before, seconds):
    used, fresh = bench(description, smoke=1), bench(description, smoke=1)
    used.at(before)
    for name in ("position", "radius", "tint", "strength"):
        assert np.array_equal(used.at(seconds, name), fresh.at(seconds, name))
    shown, place = used.at(seconds, "radius") > 0, used.at(seconds)
    for step in (-0.08, 0.08):
        assert np.abs(used.at(seconds + step) - place)[shown].max(initial=0) < 7


def smoke_light(obj, frame):
    return (attribute(obj, "tint", frame) * attribute(obj, "strength")[:, None]).sum(axis=0)


def test_smoke_hangs_drifts_with_the_worlds_wind_and_is_lit_by_other_shells(scene):
    first = add("Red Peony", wind=4)
    first.rotation_euler.z = 2
    burning_count, early = len(points(first, 20)), points(first, 120)
    moved = (points(first, 168) - early)[attribute(first, "radius") > 0]
    drift = np.array(first.matrix_world.to_3x3()) @ np.median(moved, axis=0)
    assert drift == pytest.approx((8, 0, 0), abs=2) and len(early) < burning_count / 2
    dark = smoke_light(first, 140)
    second = add("Green Peony", burst_frame=120)
    near = smoke_light(first, 140)
    second.location.x = 400  # an edit, with no change of frame
    bpy.context.view_layer.update()
    far = smoke_light(first, None)
    assert near[1] > 4 * dark[1] > 0 and near[1] > 3 * near[0] and dark[1] < far[1] < near[1] / 3
    api.remove(second)
    assert smoke_light(first, None) == pytest.approx(dark) and not len(points(first, 400))


def ground(engine="CYCLES"):
    """Seen from just above it, so that no spark is in the picture."""
    floor = plane()
    floor.data.materials.clear()
    floor.scale = 500, 500, 1
    scene = studio(400, 16, engine=engine, samples=1)
    scene.cycles.max_bounces, scene.camera.location.z = 0, 1
    return scene


@pytest.mark.parametrize("engine", ENGINES)
def test_a_burst_lights_the_ground_in_its_colour_without_speckle(scene, tmp_path, engine):
    add("Red to Green Peony", burst_frame=10, smoke=0)
    ground(engine).cycles.samples = 4
    red, green = render(tmp_path, 24), render(tmp_path, 43)
    assert hue(red.reshape(-1, 3))[0] > 0.85 and hue(green.reshape(-1, 3))[1] > 0.7
    assert 0.02 < red[8, 8, 0] < 0.5 and red[8, 8, 0] > 4 * red[0, 0, 0] > 0
    assert np.abs(red / red[::-1, ::-1] - 1)[..., 0].mean() < 0.12
    assert engine != "CYCLES" or render(tmp_path, 100).max() == 0


def test_a_mirror_shows_the_sparks_and_not_the_lamp(scene, tmp_path):
    shell = add("Red Peony", smoke=0)
    ground().camera.data.ortho_scale = 70
    scene.objects["Grid"].data.materials.append(mirror := bpy.data.materials.new("Mirror"))
    shader = compat.use_nodes(mirror).nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value, shader.inputs["Metallic"].default_value = 0, 1
    scene.cycles.max_bounces, scene.cycles.samples = 2, 16
    lit = render(tmp_path, 24).sum()
    api.change(shell, light=0)
    assert 0 < lit == pytest.approx(render(tmp_path, 24).sum(), rel=0.01)


def test_a_picture_lights_the_ground_in_its_colour(scene, tmp_path):
    api.add("firework/word", gradient="#0000FF", light=1, burst_frame=1, size=60).location.z = 100
    ground()
    assert hue((lit := render(tmp_path, 30)).reshape(-1, 3))[2] > 0.95 and 0.02 < lit.max() < 0.5


def test_light_and_lit_smoke_are_the_same_by_every_route(scene, tmp_path):
    scene.frame_start, scene.frame_end = 59, 61
    shells = [add("30mm Red Peony"), add("30mm Green Peony", burst_frame=45)]
    shells[1].scale, shells[1].rotation_euler.y = (1.5,) * 3, 0.2
    ground().camera.location.z = 200
    scene.camera.data.ortho_scale, scene.render.use_motion_blur = 60, True
    live, smoke = render(tmp_path, 60), smoke_light(shells[0], 60)
    go_to(300)
    scene.render.filepath = str(tmp_path / "##")
    bpy.ops.render.render(animation=True)
    assert read_picture(tmp_path / "60.exr") == pytest.approx(live, rel=1e-3, abs=1e-4)
    for shell in shells:
        api.bake(shell)
    assert all(map(api.is_baked, shells)) and smoke_light(shells[0], 60) == pytest.approx(smoke, rel=1e-4)
    assert sorted(obj.parent.name for obj in scene.objects if obj.type == "LIGHT") == sorted(s.name for s in shells)
    baked = render(tmp_path, 60)
    go_to(300)
    ((plain,),) = without_the_add_on([save(tmp_path / "baked.blend")], 60)
    for picture in (baked, plain):
        assert picture.mean(axis=(0, 1)) == pytest.approx(live.mean(axis=(0, 1)), rel=0.03)
    api.change(shells[1], palette="blue")
    assert not any(map(api.is_baked, shells))
    assert [obj.parent for obj in scene.objects if obj.type == "LIGHT"] == [None, None]


def test_a_bake_follows_a_shell_from_its_climb_to_its_smoke(scene):
    shell, frames = add("20mm Red Peony 0.4s", burst_frame=8, smoke_time=2), (2, 8, 14.5, 36, 36.5, 44)
    scene.frame_end = 46

    def shown(frame):
        return points(shell, frame)[attribute(shell, "radius") > 0].mean(axis=0), len(points(shell))

    live = [shown(frame) for frame in frames]
    api.bake(shell)
    for frame, (place, count) in zip(frames, live, strict=True):
        assert shown(frame)[0] == pytest.approx(place, abs=0.3) and shown(frame)[1] == count
    assert api.is_baked(shell) and live[-1][1] < live[1][1] and len(bpy.data.lights) == 1
    bpy.data.objects.remove(shell)
    bpy.context.view_layer.update()
    assert not bpy.data.lights


def test_many_bursts_share_a_few_lamps_and_leave_nothing_behind(scene, tmp_path):
    before = census()
    shells = [add("10mm Red Peony", smoke=0, seed=seed) for seed in range(lamps.MOST + 3)]
    go_to(10)
    powers = [light.energy for light in bpy.data.lights]
    assert len(powers) == lamps.MOST and min(powers) > 0
    api.remove(shells[3:])
    go_to(10)
    assert len(bpy.data.lights) == 3
    assert sum(light.energy for light in bpy.data.lights) == pytest.approx(sum(powers) * 3 / len(shells), rel=0.3)
    reopen(tmp_path / "a.blend")
    go_to(200)
    assert [light.energy for light in bpy.data.lights] == [0] * 3
    api.remove([live.obj for live in runtime.lives()])
    assert all(census()[kind] == before[kind] for kind in ("objects", "lights", "collections"))


def power(scene, frame):
    """Of all the scene's lamps."""
    scene.frame_set(frame)
    depsgraph = scene.view_layers[0].depsgraph
    return sum(obj.evaluated_get(depsgraph).data.energy for obj in scene.objects if obj.type == "LIGHT")


@pytest.mark.parametrize("kind", ["collections", "scenes"])
def test_a_linked_show_lights_the_scene_as_in_its_own_file(scene, tmp_path, kind):
    api.show("20mm Red Peony", shells=2, width=100, smoke=0)
    expected = [power(scene, frame) for frame in (300, 60, 35)]
    save(tmp_path / "show.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "show.blend"), link=True) as (held, linked):
        setattr(linked, kind, getattr(held, kind))
    for collection in linked.collections:
        bpy.context.scene.collection.children.link(collection)
    scene = linked.scenes[0] if linked.scenes else bpy.context.scene
    assert [power(scene, frame) for frame in (300, 60, 35)] == pytest.approx(expected) and expected[0] == 0 < expected[
        1
    ]


def test_a_copy_of_the_scene_takes_no_lamp_from_it(scene):
    add("20mm Red Peony", smoke=0)
    one = power(scene, 10)
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.window.scene = scene
    add("20mm Red Peony", smoke=0)
    assert power(scene, 10) == pytest.approx(2 * one) and one > 0


def test_a_baked_shell_that_is_disabled_in_renders_casts_no_light(scene):
    scene.frame_start = scene.frame_end = 10
    api.bake(shell := add("20mm Red Peony", smoke=0))
    assert power(scene, 10) > 0
    shell.hide_render = True
    assert power(scene, 10) == 0


def test_a_bake_is_outdated_by_whatever_changes_the_light_on_its_smoke(scene, tmp_path):
    scene.frame_start = scene.frame_end = 50
    smoky, other = add("20mm Red Peony"), api.add("firework/ring", burst_frame=45, count=20)
    edits = {"rotation_euler": (0, 1, 0), "scale": (3, 3, 3), "gradient": "#00FF00", "count": 40, "hide_render": True}
    for name, value in edits.items():
        api.bake(smoky)
        setattr(other, name, value) if hasattr(other, name) else api.change(other, **{name: value})
        assert not api.is_baked(smoky), name
    api.bake(smoky)
    bpy.ops.scene.new(type="FULL_COPY")  # whose bursts light only its own smoke
    assert api.is_baked(bpy.context.scene.objects["20mm Red Peony.001"])
    bpy.context.window.scene = scene
    assert api.is_baked(reopen(tmp_path / "a.blend").objects["20mm Red Peony"])


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="needs a choice of working space")
def test_its_colours_are_the_same_in_acescg(scene):
    def colors():
        shell = add("Red Peony", smoke=0)
        return np.array([hue(smoke_light(shell, 20)[None]), hue(np.array([bpy.data.lights[0].color]))])

    expected = colors()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    found = [hue(np.array([working_space.to_scene(each, backward=True)])) for each in colors()]
    assert np.array(found) == pytest.approx(expected, abs=0.01)


def test_a_click_bursts_a_shell_where_it_lands(scene):
    shell = add("Red Peony", size=6, burst_frame=500)
    Session(scene).burst(shell, Vector((3, 0, 4)), keep=True)
    (made,) = (live.obj for live in runtime.lives() if live.obj != shell)
    flash = points(made, 1)[attribute(made, "strength").argmax()]
    assert (made.matrix_world @ Vector(flash))[:] == pytest.approx((3, 0, 4), abs=0.3)


def test_a_wrong_word_is_refused_and_in_the_panel_reported(scene):
    before = census()
    with pytest.raises(api.HaloError, match="Did you mean 'peony'"):
        add("Red Poeny")
    assert census() == before
    shell, other = add("Red Peony"), add("Blue Peony")
    api.settings(shell).description = "Red Poeny"
    assert len(points(other, 10)) and "Unknown word 'poeny'" in runtime.live_of(shell).error
    api.settings(shell).description = "Red Ring"
    assert len(points(shell, 10))


def test_a_classic_preset_is_real_and_one_saved_earlier_is_as_it_was(scene, tmp_path):
    (path := tmp_path / "old.json").write_text('{"format": 1, "effect": "shell", "settings": {"launch_height": 0}}')
    old, new = api.add(path, burst_frame=1), api.add("firework/peony", burst_frame=1, light=0, palette="green")
    assert np.array_equal(points(old, 25), Bench("shell", launch_height=0).at(1)) and len(points(old)) == 400
    assert not bpy.data.lights and hue(smoke_light(new, 25)[None])[1] > 0.7
    assert len(points(new, 120)) and not len(points(old))
