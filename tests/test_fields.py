"""Blender's force fields push particles, and the pointer is one of them."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support import (
    FAMILIES,
    FRAME,
    add_family,
    attribute,
    census,
    curves,
    go_to,
    keyed,
    plane,
    points,
    reopen,
    save,
    select,
)

from halo_addon import api
from halo_addon.blender import field_lists, runtime
from halo_addon.blender.play.parting import Beam
from halo_addon.blender.play.session import Session


def field(kind="FORCE", location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    bpy.ops.object.effector_add(type=kind, location=location, rotation=rotation)
    for name, value in settings.items():
        setattr(bpy.context.object.field, name, value)
    return bpy.context.object


def sheet(**more):
    """Particles at rest, half a unit apart, and where they are."""
    obj = api.add("sea/classic", rows=21, columns=21, spacing=0.5, height=0, **more)
    return obj, points(obj)


def passing(**settings):
    """It crosses the sheet along X between frames 10 and 16, and is then far away."""
    force = field(use_max_distance=True, distance_max=2, **settings)
    return keyed(force, "location", {10: (-12, 0.1, 0), 16: (12, 0.1, 0)}, "LINEAR")


def blenders_push(places):
    """The acceleration that Blender's own particles get, at rest at these places."""
    mesh = bpy.data.meshes.new("Places")
    mesh.from_pydata(places.tolist(), [], [])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Places", mesh))
    own = obj.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    own.count, own.frame_end, own.emit_from, own.use_emit_random, own.normal_factor = len(places), 1, "VERT", False, 0
    own.effector_weights.gravity, own.integrator = 0, "EULER"
    for frame in (1, 2):
        go_to(frame)
    particles = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0].particles
    found = np.array([(*each.location, *each.velocity) for each in particles])
    return found[np.linalg.norm(places[:, None] - found[:, :3], axis=2).argmin(axis=1), 3:] / own.timestep


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("FORCE", {}),
        ("FORCE", {"falloff_power": 2, "use_min_distance": True, "distance_min": 2, "strength": -0.1}),
        ("FORCE", {"shape": "LINE", "falloff_power": 1, "z_direction": "POSITIVE"}),
        ("FORCE", {"shape": "PLANE", "falloff_power": 1.5}),
        ("WIND", {"falloff_power": 1, "strength": 3}),
        ("WIND", {"falloff_type": "TUBE", "falloff_power": 1, "radial_falloff": 2}),
        ("WIND", {"falloff_type": "CONE", "radial_falloff": 0.5, "use_radial_min": True, "radial_min": 50}),
        ("VORTEX", {"shape": "POINT", "falloff_power": 1, "strength": 0.01}),
    ],
)
def test_a_field_displaces_as_blender_accelerates(scene, kind, settings):
    obj, rest = sheet()
    obj.location.z, rest = -1, rest[::9]
    api.change(obj, fields=[field(kind, (1, 0.3, 0), (0.6, 0.2, 0), **settings)])
    pushed, expected = points(obj)[::9] - rest, blenders_push(rest - (0, 0, 1))
    if kind == "VORTEX":  # Blender's measures from its centre, and ours turns about its axis
        pushed, expected = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (pushed, expected))
    assert np.abs(expected).max() > 0.05 and np.allclose(pushed, expected, atol=0.02 * np.abs(expected).max())


def test_a_vortex_turns_and_a_pull_ends_at_the_field(scene):
    obj, rest = sheet(fields=[field("VORTEX", strength=np.pi / 2)])
    api.change(obj, fields=None)
    assert np.allclose(rest, points(obj)[:, [1, 0, 2]] * (-1, 1, 0), atol=1e-4)
    api.change(obj, fields=[field(location=(1, 2, 3), strength=-50)])
    assert np.allclose(points(obj), (1, 2, 3), atol=1e-4)


def test_a_push_fades_to_nothing_at_the_maximum_and_turbulence_stays_within_its_strength(scene):
    obj, rest = sheet()
    distance = np.linalg.norm(rest, axis=1)
    api.change(obj, fields=[field("WIND", shape="POINT", use_max_distance=True, distance_max=4)])
    lift = points(obj)[:, 2]
    assert np.allclose(lift[distance <= 2], 1) and not lift[distance >= 4].any() and lift[distance > 3.7].max() < 0.07
    api.change(obj, fields=[field("TURBULENCE", strength=0.5, use_max_distance=True, distance_max=4)])
    moved = np.abs(points(obj) - rest)
    assert 0.4 < moved.max() < 0.56 and not moved[distance >= 4].any() and moved.max(axis=0).min() > 0.3


def test_a_field_that_passes_leaves_an_even_wake_that_settles(scene):
    obj, rest = sheet()
    api.change(obj, fields=[passing()])
    beside = np.isclose(rest[:, 1], 0.5)
    wake = np.array([(points(obj, frame) - rest)[beside, 1] for frame in range(9, 42)])
    assert not wake[0].any() and not wake[-1].any() and 0.9 < wake[8].min() < wake[8].max() < 1.25
    assert (np.diff(wake[11:], axis=0) < 1e-4).all() and np.abs(np.diff(wake[8:], axis=0)).max() < 0.12
    assert not (points(obj, 18) - rest)[np.abs(rest[:, 1] - 0.1) >= 2].any()
    api.change(obj, settle_time=0)
    assert np.array_equal(points(obj, 17), rest) and np.abs(points(obj, 13) - rest).max() > 0.9


def test_a_keyed_strength_takes_hold_and_lets_go_smoothly(scene):
    wind = field("WIND")
    obj, _ = sheet(fields=[wind])
    keyed(wind.field, "strength", {1: 0, 10: 2, 50: 0}, "CONSTANT")
    lift = np.array([points(obj, frame)[0, 2] for frame in (9, 10, 45, 62, 80)])
    assert lift[[0, 1, 2, 4]] == pytest.approx([0, 0, 2, 0], abs=1e-4) and 0.3 < lift[3] < 1.7


@pytest.mark.parametrize("family", FAMILIES[:-1])
def test_any_particle_effect_is_pushed_in_the_world_and_returns(scene, family):
    obj = add_family(family)
    obj.scale, rest = (2, 2, 2), points(obj, FRAME)
    api.change(obj, fields=[field("WIND", rotation=(0, np.pi / 2, 0), strength=3)], field_strength=0.5)
    moved = (points(obj) - rest) @ np.array(obj.matrix_world)[:3, :3].T
    spared = 4 if family == "shockwave" else 0  # its ring
    assert np.allclose(moved[spared:], (1.5, 0, 0), atol=1e-4) and not moved[:spared].any()
    api.change(obj, fields=[])
    assert np.array_equal(points(obj), rest)


def test_a_stream_leaves_its_emitter_and_then_bends(scene):
    obj = api.add("emitter/classic", rate=30)
    rest = points(obj, 60)
    api.change(obj, fields=[field("WIND", rotation=(0, np.pi / 2, 0), strength=3)])
    assert np.allclose((points(obj) - rest)[:, 0], 3 * 2 * attribute(obj, "age"), atol=1e-4)


def test_a_collection_is_followed_as_fields_come_and_go(scene):
    scene.collection.children.link(gusts := bpy.data.collections.new("Gusts"))
    gusts.objects.link(bpy.data.objects.new("Not a field", None))
    obj, rest = sheet(fields=gusts)
    gusts.objects.link(wind := field("WIND"))
    assert np.allclose(points(obj) - rest, (0, 0, 1))
    wind.field.strength = 2
    assert np.allclose(points(obj, 2) - rest, (0, 0, 2))
    api.change(obj, fields=[wind, field("WIND")])
    assert np.allclose(points(obj) - rest, (0, 0, 3))
    select(wind)
    bpy.ops.object.delete()
    assert np.allclose(points(obj) - rest, (0, 0, 1))
    api.change(obj, fields=[field()])
    assert len(bpy.data.collections) == 2
    api.remove(obj)
    assert bpy.data.collections[:] == [gusts]


def test_a_mistake_in_the_list_changes_nothing(scene):
    obj, _ = sheet(fields=[wind := field("WIND")])
    harmonic, surface = field("HARMONIC"), plane()
    bpy.ops.object.forcefield_toggle()
    surface.field.shape = "POINTS"
    for given, message in (
        ([wind, obj], "is not a force field"),
        (["Wnid"], "Did you mean 'Wind'"),
        ([harmonic], "is a Harmonic field"),
        (scene.collection, "is a Harmonic field"),
        (surface, "must be Point, Line or Plane"),
        ([3], "must be a collection, or a list"),
    ):
        before = census()
        with pytest.raises(api.HaloError, match=message):
            api.change(obj, fields=given)
        assert census() == before and field_lists.entries(obj) == [wind]


def test_a_bake_goes_stale_when_a_field_changes(scene, tmp_path):
    scene.frame_end = 14
    obj, _ = sheet(fields=[force := passing()])
    for edit in (
        lambda: setattr(force.field, "distance_max", 3),
        lambda: keyed(force, "location", {12: (0, 3, 0)}),
        lambda: setattr(obj.location, "y", 1),
        lambda: api.change(obj, fields=[force, field()]),
    ):
        live = points(obj, 14)
        api.bake(obj)
        assert np.array_equal(points(obj, 14), live) and runtime.live_of(obj).is_baked
        edit()
        assert not np.array_equal(points(obj), live) and not runtime.live_of(obj).is_baked
    api.bake(obj)
    name = obj.name
    reopen(tmp_path / "a.blend")
    assert api.is_baked(bpy.data.objects[name])


def test_the_command_and_the_buttons_list_fields(run, tmp_path):
    obj, rest = sheet()
    select(obj)
    bpy.ops.halo_fx.add_field(kind="VORTEX")
    wind = field("WIND")
    select(obj), wind.select_set(True)
    bpy.ops.halo_fx.use_fields()
    assert [each.name for each in field_lists.entries(obj)] == ["Vortex", "Wind"] and len(bpy.data.collections) == 1
    for _ in range(2):
        assert not np.allclose(points(obj), rest)
        bpy.ops.halo_fx.drop_field(index=0)
    assert np.array_equal(points(obj), rest) and not bpy.data.collections
    save(tmp_path / "a.blend")
    assert run("bake", "a.blend", "--set", "fields=Wind, Vortex", "--frames", "1-2", "-o", "b.blend")[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "b.blend"))
    assert np.allclose(points(bpy.data.objects["Classic"], 1)[:, 2], 1)


def sweep(session, obj, frames):
    """The pointer crosses the sheet from above as the timeline plays. Returns what the viewport showed."""
    seen = {}
    for frame in frames:
        go_to(frame)
        session.follow_timeline(is_playing=True)
        beam = Beam(Vector((0, 0, 30)), Vector((frame - 9, 0.1, -30)).normalized(), 0, 0.05)
        session.parting.point(beam, bpy.context.evaluated_depsgraph_get(), lambda _: True)
        seen[frame] = points(obj)
    return seen


def test_the_pointer_parts_particles_and_leaves_no_trace(scene):
    (obj, rest), session = sheet(), Session(scene)
    before, seen = census(), sweep(session, obj, range(1, 11))
    gap = np.abs(seen[10][np.abs(seen[10][:, 0] + 1.5) < 1.5, 1] - 0.1).min()
    assert gap > 0.5 and np.array_equal(seen[10][rest[:, 0] > 3], rest[rest[:, 0] > 3])
    session.parting.lift()
    ticks = [session.parting.tick(1, is_recording=False) for _ in range(30)]
    assert ticks[0] and not ticks[-1] and np.array_equal(points(obj), rest)
    assert census() == before and runtime.live_of(obj).preview is None


def test_a_recording_is_an_ordinary_keyed_field_that_plays_as_it_was_seen(scene):
    (obj, _), session = sheet(fields=[wind := field("WIND")]), Session(scene)
    session.is_recording = True
    seen = sweep(session, obj, range(1, 30))
    session.end_pass(30, keeps_parting=False)
    assert session.parting.write_keys(is_over=True)
    pointer = bpy.data.objects["Pointer"]
    assert field_lists.entries(obj) == [wind, pointer] and pointer.field.type == "FORCE" and len(curves(pointer)) == 9
    for frame in (5, 12, 25):
        assert np.allclose(points(obj, frame), seen[frame], atol=2e-3) and np.ptp(seen[frame] - seen[1]) > 0.3
    assert np.allclose(points(obj, 80), seen[1])


def test_a_pointer_that_is_held_as_playback_wraps_round_goes_on_parting(scene):
    (obj, rest), session = sheet(), Session(scene)
    session.is_recording = True
    sweep(session, obj, range(8, 11))
    for frame in range(1, 6):
        go_to(frame)
        session.follow_timeline(is_playing=True)
    session.end_pass(6, keeps_parting=False)
    session.parting.write_keys(is_over=True)
    assert len(field_lists.entries(obj)) == 1 and np.abs(points(obj, 5) - rest).max() > 0.5
