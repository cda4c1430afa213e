"""Loops, trails, turbulence, the viewport amount, triggers, sound and glow."""

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    FAMILIES,
    FRAME,
    HALOS,
    Bench,
    add_family,
    attribute,
    curves,
    drum_track,
    flying,
    key,
    plane,
    points,
    render,
    studio,
    write_sound,
)

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.timeline.expression import formula

SMALL = {"sea": {"rows": 30, "columns": 30}} | {kind: {"count": 1000, "turbulence": 0.5} for kind in HALOS}


@given(st.sampled_from(list(SMALL)), st.sampled_from([1.5, 4, 10]), st.integers(-200, 200), st.integers(-3, 900))
def test_a_loop_repeats(kind, loop, frame, laps):
    bench = Bench(kind, loop=loop, **SMALL[kind])
    for name in ("position", "radius"):
        assert np.allclose(bench.at(frame / 24, name), bench.at(frame / 24 + laps * loop, name), atol=1e-4)


@pytest.mark.parametrize("kind", list(SMALL))
def test_a_loop_has_no_seam_and_keeps_its_pace(kind):
    def steps(bench):
        path = np.array([bench.at(frame / 24) for frame in range(140, 240)])
        sizes = np.array([bench.at(frame / 24, "radius") for frame in range(140, 240)])
        return np.linalg.norm(np.diff(path, axis=0), axis=2), np.minimum(sizes[1:], sizes[:-1]) > 0, sizes

    (free, _, full), (looped, seen, sizes) = (
        steps(Bench(kind, **SMALL[kind])),
        steps(Bench(kind, loop=4, **SMALL[kind])),
    )
    assert looped[seen].max() < 2.5 * free.max() and np.median(looped[seen]) == pytest.approx(
        np.median(free), rel=0.45 if kind == "sea" else 0.1
    )
    light = (sizes**2).sum(axis=1)
    assert np.ptp(light) < 0.1 * light.mean() and light.mean() > 0.8 * (full**2).sum(axis=1).mean()


@pytest.mark.parametrize("preset", ["halo/drift", "sea/classic"])
def test_colour_and_velocity_loop_too(scene, preset):
    obj = api.add(preset, loop=4.0, twinkle=1, twinkle_rate=0.7, extra_attributes=True)
    for name in ("position", "color", "velocity"):
        assert np.allclose(attribute(obj, name, 1), attribute(obj, name, 97), atol=2e-3)
        assert not np.allclose(attribute(obj, name, 1), attribute(obj, name, 49), atol=2e-3)


def test_a_looping_halo_answers_hover(scene):
    obj = api.add("halo/gather", loop=2.0)
    key(obj, "hover", {1: False, 100: True})
    assert [round(float(np.hypot(*points(obj, frame).T[:2]).mean()), 1) for frame in (90, 140, 400)] == [7.5, 5.5, 5.5]


def test_rain_loops(scene, tmp_path):
    api.add("ripple/rain", target=plane(), loop=2.0)
    studio(2, 48, samples=1)
    first = render(tmp_path, 1)
    assert np.allclose(render(tmp_path, 49), first, atol=1e-3) and first.mean() == pytest.approx(
        render(tmp_path, 48).mean(), rel=0.2
    )


@pytest.mark.parametrize("kind", HALOS)
def test_a_trail_is_where_the_particle_was(kind):
    trailed, plain = (
        Bench(kind, [5.8], count=50, trail_steps=3, trail_time=1, turbulence=1),
        Bench(kind, [5.8], count=50, turbulence=1),
    )
    assert np.allclose(trailed.at(6.1).reshape(4, 50, 3), [plain.at(6.1 - step / 4) for step in range(4)], atol=1e-4)


@given(st.floats(0.01, 3), st.floats(-100, 100))
def test_turbulence_stays_within_its_amount(amount, seconds):
    pushed = np.abs(Bench("gather", count=500, turbulence=amount).at(seconds) - Bench("gather", count=500).at(seconds))
    assert 0.8 * amount < pushed.max() < amount + 1e-4


@pytest.mark.parametrize("family", FAMILIES[:-1])
def test_the_viewport_amount_is_a_sample_and_renders_get_all(scene, tmp_path, family):
    obj = add_family(family)
    studio(22, 32, samples=2)
    everything, expected = points(obj, FRAME), render(tmp_path, FRAME)
    api.settings(obj).viewport_amount = 25
    for frame in (2, FRAME):
        shown = points(obj, frame)
    assert len(shown) < 0.7 * len(everything) and np.array_equal(render(tmp_path, FRAME), expected)
    assert len(points(obj)) == len(shown)
    if family not in ("shell", "form"):  # a shell's trails are staggered anew, and a form is spread anew
        assert np.abs(shown[::9, None] - everything).sum(axis=2).min(axis=1).max() < 1e-3


def test_an_object_triggers_hover_where_it_crosses_the_zone(scene):
    scene.frame_end = 60
    halo = api.add("halo/gaussian")
    halo.location.x, halo.scale = 100, (0.5, 0.5, 0.5)
    slow, fast = flying((89.5, 0, 0), (109.5, 0, 0), (1, 21), 0.1), flying((100, -40, 0), (100, 40, 0), (40, 41), 0.1)
    assert api.trigger(halo, [slow, fast]) == 4
    frames, states = np.array([point.co[:] for point in curves(halo)[0].keyframe_points]).T
    assert frames == pytest.approx([1, 8, 16, 40.45, 40.55], abs=0.06) and states.tolist() == [0, 1, 0, 1, 0]
    bpy.ops.mesh.primitive_cube_add(location=(105, 0, 0))
    api.settings(halo).zone = bpy.context.object
    api.trigger(halo, slow)
    assert [point.co.x for point in curves(halo)[0].keyframe_points] == pytest.approx([1, 16, 18], abs=0.6)


def test_a_setting_follows_a_band_of_a_sound(scene, tmp_path):
    samples, kicks = drum_track(60, 6, noise=0.001, hats=True)
    path, halo = write_sound(tmp_path / "a.wav", samples), api.add("halo/gaussian")
    for band, loud_at in (({"lowest": 30, "highest": 150}, kicks), ({"lowest": 5000, "highest": 11_000}, kicks + 0.5)):
        api.follow_sound(halo, "brightness", path, 1, 5, release=0.05, **band)
        (curve,) = curves(halo)
        assert min(max(curve.evaluate(round(1 + 24 * at) + step) for step in (0, 1)) for at in loud_at) > 3
        assert max(curve.evaluate(1 + 24 * (at + 0.5)) for at in loud_at[:-1]) < 1.5
    with pytest.raises(api.HaloError, match="takes no keys"):
        api.follow_sound(halo, "count", path, 1, 5)


def test_glow_comes_after_the_users_own_compositing(scene, tmp_path):
    api.add("halo/gather", count=1, inner_radius=0, outer_radius=0, particle_size=1, gradient="#FFFFFF")
    studio(8, 64)
    tree, output = compat.compositor(scene)
    layers, brighten = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("CompositorNodeExposure")
    brighten.inputs["Exposure"].default_value = 2
    tree.links.new(layers.outputs[0], brighten.inputs[0])
    tree.links.new(brighten.outputs[0], output.inputs[0])
    bpy.data.objects["Gather"].location.x = -2
    before = render(tmp_path)
    for _ in range(2):
        api.glow()
    after = render(tmp_path)
    assert (
        before[32, 16, 0] > 8
        and after[32, 16, 0] >= before[32, 16, 0]
        and before[32, 24, 0] == 0 < after[32, 24, 0] - 1e-3
    )
    assert sum(node.type == "GLARE" for node in tree.nodes) == 1


def test_particles_light_the_scene_only_if_asked(scene, tmp_path):
    floor = plane()
    floor.location.z, floor.scale = -2, (15, 15, 15)
    tree = floor.active_material.node_tree  # matt, because an effect always shows in reflections
    tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], tree.nodes["Material Output"].inputs[0])
    halo = api.add("halo/gather", count=500, particle_size=1)
    studio(6, 16, samples=32)
    assert not render(tmp_path).any()
    api.settings(halo).light_scene = True
    assert render(tmp_path).mean() > 0.005


@pytest.mark.parametrize(
    "text",
    [
        "frame / 3 - 2",
        "1 if 2 < frame <= 9 else -frame",
        "frame > 4 and 7 or 2",
        "clamp(sin(frame), -0.5, pi / 9)",
        "round(frame / 2) + int(-frame / 4)",
        "smoothstep(2, 8, frame) * max(1, 2, frame)",
        "not frame > 5",
    ],
)
def test_driver_arithmetic_matches_blenders(scene, text):
    scene.collection.objects.link(obj := bpy.data.objects.new("Driven", None))
    obj.driver_add("location", 0).driver.expression = text
    for frame in (1, 5, 12):
        scene.frame_set(frame)
        assert formula(text)({"frame": frame}) == pytest.approx(obj.location.x, abs=1e-6)
