"""Particles that cover what is behind them: blend="NORMAL"."""

import json

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import (
    ENGINES,
    FRAME,
    ROOT,
    SMALL,
    add_family,
    attribute,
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
from halo_addon.blender import compat, runtime
from halo_addon.blender.nodes import shading
from halo_addon.core.color import to_linear
from halo_addon.engine.covering import SLICES, far_to_near

BRAND, BRAND_BYTES = "#E4572E", (0xE4, 0x57, 0x2E)
LINEAR = to_linear(np.array(BRAND_BYTES) / 255)
ALL_ENGINES = (*ENGINES, "HALO_FX")
QUICK_ENGINES = ("CYCLES", "HALO_FX")
PARTICLES = ("halo", "sea", "picture", "shell", "shockwave")


def daylight(width=24, size=48, engine="CYCLES", samples=4):
    """Over a white floor, and with a pixel filter too narrow to mix colours."""
    floor = plane(color=(1, 1, 1))
    floor.location.z, floor.scale = -20, (100, 100, 1)
    scene = studio(width, size, engine=engine, samples=samples)
    scene.world = bpy.data.worlds.new("White")  # our engine does not shade the floor
    compat.use_nodes(scene.world).nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.cycles.filter_width = scene.render.filter_size = 0.01
    scene.camera.location.xy = 0.2, 0.2  # or every pixel of the sea would fall between its points
    return scene


def dot(color=BRAND, height=0, **settings):
    """One large particle in the middle of the picture."""
    shape = {"count": 1, "particle_size": 16, "speed": 0}
    obj = api.add("halo/gather", **{"blend": "NORMAL", "gradient": [color], **shape, **settings})
    obj.location = np.array((0, 0, height)) - points(obj)[0]
    return obj


def covering(family, **settings):
    obj = add_family(family)
    api.change(obj, blend="NORMAL", **settings)
    return obj


def share_of(picture, color):
    return np.isclose(picture, color, atol=2e-3).all(axis=-1).mean()


@pytest.mark.parametrize("family", PARTICLES)
def test_a_black_gradient_shows_dark_and_adding_comes_back(scene, tmp_path, family):
    obj = add_family(family)
    api.change(obj, gradient=["#000000"])
    daylight(samples=2)
    added = render(tmp_path, FRAME)
    api.settings(obj).blend = "NORMAL"
    assert added.min() > 0.99 and render(tmp_path, FRAME).min() < 0.3
    api.settings(obj).blend = "ADD"
    assert np.allclose(render(tmp_path, FRAME), added, atol=1e-4)
    assert obj.active_material.surface_render_method == "BLENDED"


@pytest.mark.parametrize(
    ("family", "frame", "settings"),
    [
        ("halo", FRAME, {"twinkle": 1, "trail_steps": 3, "depth_fade": 1, "opacity": ["#000000", "#FFFFFF"]}),
        ("sea", FRAME, {"edge_fade": 1}),
        ("shell", 35, {"launch_height": 0, "hold_time": 0, "fade_time": 2, "smoke": 0}),
        ("shockwave", 20, {}),
    ],
)
@pytest.mark.parametrize("engine", QUICK_ENGINES)
def test_fading_thins_a_particle_and_does_not_blacken_it(scene, tmp_path, engine, family, frame, settings):
    covering(family, gradient=["#FF0000"], **settings)
    daylight(engine=engine, samples=2)
    red, green, blue = np.moveaxis(render(tmp_path, frame), -1, 0)
    assert np.allclose(red, 1, atol=2e-3) and np.allclose(green, blue) and green.min() < 0.9


@pytest.mark.parametrize("softness", [0.1, 0.7, 1])
def test_dots_of_one_pixel_cover_as_much_as_in_cycles(scene, tmp_path, softness):
    api.add("halo/gather", count=300, particle_size=0.5, softness=softness, blend="NORMAL", gradient=["#FFFFFF"])
    studio(22, 44, samples=64)
    ours, cycles = (render(tmp_path, FRAME).sum() for scene.render.engine in ("HALO_FX", "CYCLES"))
    assert ours == pytest.approx(cycles, rel=0.025)


def test_brightness_fades_it_out(scene, tmp_path):
    obj = dot("#000000")
    daylight(size=24, samples=16)
    hidden = []
    for api.settings(obj).brightness in (100, 0.5, 0.1, 0):
        hidden.append(1 - render(tmp_path).mean())
    assert hidden[0] == pytest.approx(hidden[1]) and hidden[1] > 2 * hidden[2] > 0.01 > abs(hidden[3])


@pytest.mark.parametrize("color", [BRAND, "#000000", "#FFFFFF"])
@pytest.mark.parametrize("engine", QUICK_ENGINES)
def test_on_transparent_film_it_has_alpha_and_its_own_colour(scene, tmp_path, color, engine):
    dot(color)
    settings = studio(24, 32, engine=engine, samples=16).render
    compat.set_output_format(settings.image_settings, "PNG")
    settings.film_transparent, settings.image_settings.color_mode, settings.dither_intensity = True, "RGBA", 0
    settings.filepath = str(tmp_path / "a.png")
    bpy.ops.render.render(write_still=True)
    pixels = np.asarray(Image.open(settings.filepath)).astype(int)
    alpha = pixels[..., 3]
    assert alpha[16, 16] == 255 and alpha[0, 0] == 0 and ((alpha > 30) & (alpha < 220)).sum() > 10
    assert np.abs(pixels[alpha > 30][:, :3] - tuple(bytes.fromhex(color[1:]))).max() <= 1


@pytest.mark.parametrize("engine", ALL_ENGINES)
def test_the_nearer_dot_has_the_picked_colour_the_depth_and_the_cryptomatte(scene, tmp_path, engine):
    obj = dot(brightness=26)
    dot("#0000FF", -16, brightness=0.7).location.x += 6
    daylight(engine=engine, samples=2)
    layer = bpy.context.view_layer
    layer.use_pass_z = layer.use_pass_cryptomatte_object = True
    picture = render(tmp_path)
    assert share_of(picture[23:25, 23:25], LINEAR) == share_of(picture[24, 37], (0, 0, 1)) == 1
    assert share_of(picture[0], (1, 1, 1)) == 1 and picture.max() < 1.002
    tree, output = compat.compositor(scene)
    layers, matte = (tree.nodes.new(f"CompositorNode{kind}") for kind in ("RLayers", "CryptomatteV2"))
    matte.scene, matte.matte_id = scene, obj.name
    matte.layer_name = f"{layer.name}.CryptoObject"
    both = tree.nodes.new("CompositorNodeCombineColor")
    for source, socket in zip((layers.outputs["Depth"], matte.outputs["Matte"]), both.inputs, strict=False):
        tree.links.new(source, socket)
    tree.links.new(both.outputs[0], output.inputs[0])
    depth, is_ours, _ = np.moveaxis(render(tmp_path), -1, 0)
    assert 50 - attribute(obj, "radius")[0] - 0.2 < depth[24, 24] <= 50 and depth[0, 0] == pytest.approx(70, abs=0.1)
    assert is_ours[24, 24] == pytest.approx(1, abs=0.01) and is_ours[0, 0] == 0


def test_a_bake_covers_in_plain_blender_and_knows_its_blend(scene, tmp_path):
    halo, shell = covering("halo", gradient=["#000000"]), covering("shell")
    daylight(samples=2).frame_start = scene.frame_end = FRAME
    live = render(tmp_path, FRAME)
    api.bake(halo)
    api.bake(shell)
    assert live.min() < 0.1 and np.allclose(
        without_the_add_on([save(tmp_path / "a.blend")], FRAME)[0][0], live, atol=1e-3
    )
    api.change(shell, blend="ADD")
    go_to(FRAME)
    assert runtime.live_of(halo).is_baked and not runtime.live_of(shell).is_baked


def test_a_duplicate_has_a_blend_of_its_own_in_a_reopened_file(scene, tmp_path):
    first = dot("#000000")
    scene.collection.objects.link(second := first.copy())
    first.location.x, second.location.x = first.location.x - 6, second.location.x + 6
    api.settings(second).blend = "ADD"
    daylight()
    reopen(tmp_path / "a.blend")
    picture = render(tmp_path)
    assert picture[24, 12].max() < 0.01 and picture[24, 36].min() > 0.99


def test_switching_keeps_the_users_nodes(scene, tmp_path):
    obj = dot(blend="ADD")
    tree = obj.active_material.node_tree
    mine = tree.nodes.new("ShaderNodeRGB")
    mine.outputs[0].default_value = (0, 0.5, 0, 1)
    tree.links.new(mine.outputs[0], tree.nodes[shading.LIGHT].inputs["gradient"])
    api.change(obj, blend="NORMAL")
    daylight()
    assert share_of(render(tmp_path)[24, 24], (0, 0.5, 0)) == 1


@pytest.mark.parametrize("link", [False, True])
def test_an_effect_from_the_first_release_adds_and_can_cover(scene, tmp_path, link):
    with bpy.data.libraries.load(str(ROOT / "tests" / "fixtures" / "format1.blend"), link=link) as (_, wanted):
        wanted.objects = ["Gather"]
    scene.collection.objects.link(obj := wanted.objects[0])
    api.settings(obj).particle_size = 1
    daylight(samples=2)
    assert api.settings(obj).blend == "ADD" and render(tmp_path, 30).min() > 0.99
    api.settings(obj).blend = "NORMAL"
    assert render(tmp_path, 30).min() < 0.5


@pytest.mark.parametrize("family", PARTICLES)
def test_the_color_attribute_is_the_picked_colour_with_the_fade_as_alpha(scene, family):
    own = {"halo": {"trail_steps": 2}, "shell": {"smoke": 0, "launch_height": 0}}  # which have colours of their own
    obj = covering(family, gradient=["#FF0000"], extra_attributes=True, **own.get(family, {}))
    colors = attribute(obj, "color", FRAME)
    shown = colors[colors[:, 3] > 0]
    assert (
        len(shown)
        and colors.min() >= 0
        and colors.max() <= 1.001
        and colors[:, 3].min() < 1 - (family == "halo") / 2 + 1e-6
    )
    assert np.median(shown[:, 1]) == 0 and (family == "picture" or np.allclose(shown[:, 0], 1))


def test_presets_and_the_command_line_take_it(scene, tmp_path, run):
    api.save_preset(dot(), tmp_path / "mine.json")
    assert json.loads((tmp_path / "mine.json").read_text())["settings"]["blend"] == "NORMAL"
    assert shading.COVERS in api.add(tmp_path / "mine.json").active_material
    (tmp_path / "plain.json").write_text(json.dumps({"format": 1, "effect": "gather", "stage": {"glow": 0}}))
    seen = {}
    for blend in ("add", "normal"):
        settings = ("--set", "particle_size=1", "--set", "gradient=#808080", "--set", f"blend={blend}")
        code, _, error = run("render", "plain.json", "-o", f"{blend}.exr", *SMALL, "--engine", "cycles", *settings)
        assert code == 0, error
        seen[blend] = read_picture(tmp_path / f"{blend}.exr")
    assert seen["add"].max() > 1 and seen["normal"].max() == pytest.approx(to_linear(128 / 255), abs=1e-3)
    code, _, error = run("render", "halo/gather", "-o", "b.png", "--set", "blend=multiply")
    assert code and "one of ADD, NORMAL" in error


def test_a_show_of_covering_shells_saves_no_points_of_those_that_are_over(scene, tmp_path):
    shell = api.show("firework/peony", shells=2, blend="NORMAL")[0]
    burst = api.settings(shell).burst_frame
    before = points(shell, burst + 10)
    go_to(burst + 1000)
    assert len(shell.data.points) == len(before) > 0
    save(tmp_path / "a.blend")
    assert not len(shell.data.points) and np.array_equal(points(shell, burst + 10), before)


@pytest.mark.parametrize("engine", QUICK_ENGINES)
def test_a_black_logo_stays_black_and_its_edge_keeps_its_colour(scene, tmp_path, engine):
    logo = np.zeros((61, 61, 4), np.uint8)
    logo[4:57, 3:25], logo[4:57, 36:58] = (0, 0, 0, 255), (255, 0, 0, 255)
    Image.fromarray(logo).save(tmp_path / "logo.png")
    obj = add_family("picture")
    api.change(obj, picture=tmp_path / "logo.png", spark_size=4, gravity=0, launch_height=0)
    daylight(engine=engine)
    assert render(tmp_path, 35).min() > 0.99
    api.change(obj, blend="NORMAL")
    picture = render(tmp_path, 35)
    assert picture[18:30, 12:17].max() < 0.02 and picture[18:30, 31:36, 1:].max() < 0.02
    assert np.allclose(picture[:, 24:, 0], 1, atol=0.01)


@pytest.mark.parametrize("is_blurred", [False, True])
def test_our_engine_orders_light_and_cover_as_cycles_does(scene, tmp_path, is_blurred):
    """Two tilted rings that pass through one another, a third of added light, and a shockwave below."""
    for tilt, color, blend in ((0.6, "#FF0000", "NORMAL"), (-0.6, "#000000", "NORMAL"), (0, "#00A000", "ADD")):
        ring = api.add("halo/gather", blend=blend, gradient=[color], count=900, particle_size=1.2, brightness=0.6)
        ring.rotation_euler.y = tilt
        for frame, ring.location.x in ((FRAME - 1, -4), (FRAME + 1, 4)):
            ring.keyframe_insert("location", frame=frame)
    covering("shockwave").location.z = -10
    daylight(size=144, samples=2).render.use_motion_blur = is_blurred
    scene.cycles.filter_width = scene.render.filter_size = 1.5
    blocks = []
    for scene.render.engine in QUICK_ENGINES:
        blocks.append(render(tmp_path, FRAME).reshape(12, 12, 12, 12, 3).mean(axis=(1, 3)))
    assert np.abs(blocks[0] - blocks[1]).mean() < 0.07 * np.abs(blocks[0] - 1).mean()


@given(st.lists(st.integers(1, 300), min_size=1, max_size=4), st.integers(0, 99))
def test_every_particle_is_drawn_once_and_nearly_in_order(counts, seed):
    random = np.random.default_rng(seed)
    distances = [random.normal(random.uniform(0, 3), 1, count) for count in counts]
    runs = list(far_to_near(distances))
    for number, each in enumerate(distances):
        drawn = np.concatenate([chosen for owner, chosen in runs if owner == number])
        assert np.array_equal(drawn, np.argsort(-each))
    in_turn = np.concatenate([distances[number][chosen] for number, chosen in runs])
    too_late = np.triu(in_turn[:, None] < in_turn).sum(axis=0)
    assert too_late.max() <= (len(counts) + 1) * (sum(counts) / SLICES + len(counts))
