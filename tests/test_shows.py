"""Laying out a show, directing it, and editing it afterwards."""

from collections import defaultdict

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import (
    census,
    curves,
    drum_track,
    go_to,
    halo,
    points,
    read_picture,
    render,
    reopen,
    save,
    select,
    studio,
    write_sound,
)

from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.blender.shows import placing
from halo_addon.effects.directing import pacing, repertoire
from halo_addon.effects.directing.cues import ClearSky, Cue, Figures, Sky
from halo_addon.effects.directing.director import Director
from halo_addon.effects.pyro.design import described

SMALL = {"count": 20, "trail_steps": 2, "smoke": 0}


def bursts(shells):
    return [api.settings(shell).burst_frame for shell in shells]


def in_world(shell, frame):
    local = points(shell, frame)
    return local @ np.array(shell.matrix_world)[:3, :3].T + shell.matrix_world.translation


def burning(shell):
    live, first = runtime.live_of(shell), api.settings(shell).burst_frame
    return first, first + 24 * placing.seconds_burning(live.effect, live.reader.read(shell))


def keys(handle):
    bpy.context.view_layer.update()
    return sorted((key for curve in curves(handle) for key in curve.keyframe_points), key=lambda key: key.co.x)


def test_a_folder_of_pictures_bursts_in_order_at_an_interval(scene, tmp_path):
    for name in ("10.png", "2.JPG", "1.gif"):
        Image.new("RGB", (4, 4), "red").save(tmp_path / name)
    (tmp_path / "notes.txt").write_text("no picture")
    (tmp_path / "._1.png").write_text("left by macOS")
    shells = api.show(tmp_path, interval=0.5, columns=8)
    assert [api.settings(shell).picture.name for shell in shells] == ["1.gif", "2.JPG", "10.png"]
    assert bursts(shells) == [25, 37, 49] and np.abs(np.diff([shell.location.x for shell in shells])).min() > 4


def test_each_shell_is_an_ordinary_object(scene):
    for frame in (90, 30, 60):
        scene.timeline_markers.new("", frame=frame)
    first, second, third = api.show(["firework/ring"], timing="markers")
    assert bursts((first, second, third)) == [30, 60, 90]
    assert not np.array_equal(points(first, 50), points(second, 80)) and not len(points(third, 20))
    api.settings(third).burst_frame = 10
    bpy.data.objects.remove(second)
    assert len(points(third, 21)) and api.gradient(first) != api.gradient(third)


def test_a_seed_gives_an_even_show_the_places_that_it_had_in_the_first_release(scene):
    places = [shell.location[:] for shell in api.show("firework/ring", shells=2, seed=3, **SMALL)]
    assert np.array(places) == pytest.approx(
        np.array([[-4.9722, 0.5784, 4.9104], [-0.3886, -0.7793, 5.9465]]), abs=1e-3
    )


def test_a_presets_keys_count_from_each_cue(scene, tmp_path):
    (tmp_path / "a.json").write_text('{"format": 1, "effect": "shell", "keys": {"brightness": [[0, 1], [1, 9]]}}')
    for shell in api.show(tmp_path / "a.json", shells=2, interval=4):
        go_to(api.settings(shell).burst_frame + 12)
        assert api.settings(shell).brightness == pytest.approx(5)


def test_a_logo_must_be_a_picture(scene):
    with pytest.raises(api.HaloError, match="'logo' must be a picture"):
        api.show(logo="logo.pdf")


@pytest.mark.parametrize("effect", ["firework/ring", '3" Red Ring'])
@pytest.mark.parametrize("sky", [{"width": 300}, {"height": 3}, {}])
def test_shells_are_sized_to_the_sky(scene, effect, sky):
    height = sky.get("height", sky.get("width", 12) / 2)
    sparks = in_world(api.show(effect, smoke=0, wind=0, **sky)[0], 55)
    middle = np.median(sparks, axis=0)
    width = 2 * np.median(np.linalg.norm(sparks - middle, axis=1))
    assert 0.2 < width / height < 0.9 and 0.4 < middle[2] / height < 1.3


def test_the_handle_sizes_and_colours_the_whole_show(scene, tmp_path):
    shells = api.show(['3" Red Peony', "firework/peony"], shells=4, interval=6, width=300, palette="green", smoke=0)
    handle, before = shells[0].parent, in_world(shells[0], 45)
    assert api.settings(handle).size == 300
    api.change(handle, size=30)
    assert np.allclose(in_world(shells[0], 45), before / 10, atol=0.01)
    studio(40, 32, "FRONT", "HALO_FX").camera.location.z = 15
    for palette, channel in (("green", 1), ("blue", 2)):
        api.settings(handle).palette = palette
        assert [render(tmp_path, frame).sum(axis=(0, 1)).argmax() for frame in (45, 189)] == [channel] * 2
    api.change(handle, wind=9, smoke=2, palette="red, blue, white")
    assert {(api.settings(shell).wind, api.settings(shell).smoke) for shell in shells} == {(9, 2)}
    assert {api.settings(shell).palette.split(",")[0] for shell in shells} == {"red", "blue", "white"}
    with pytest.raises(api.HaloError, match="Unknown colour 'bleu'"):
        api.change(handle, wind=1, palette="bleu")
    assert api.settings(shells[1]).wind == 9


def test_dragging_a_key_retimes_its_cue_and_the_other_way_round(scene, tmp_path):
    shells = api.show("firework/ring", shells=3, **SMALL)
    handle, before = shells[0].parent, points(shells[0], 35)
    assert [key.co.x for key in keys(handle)] == [25, 49, 73]
    keys(handle)[0].co.x = 100
    api.settings(shells[1]).burst_frame = 73
    assert np.allclose(points(shells[0], 110), before, atol=1e-4) and bursts(shells) == [100, 73, 73]
    assert [key.co.x for key in keys(handle)] == [73, 73, 100]
    select(shells[0])
    bpy.ops.object.duplicate()
    api.settings(bpy.context.object).burst_frame = 5
    api.remove(shells[1])
    reopen(tmp_path / "a.blend")
    handle = bpy.data.objects["Firework Show"]
    assert [key.co.x for key in keys(handle)] == [5, 73, 100]
    keys(handle)[0].co.x = 8
    curves(handle)[0].keyframe_points.remove(keys(handle)[1])  # as dropping one key on another does
    curves(handle)[0].id_data.update_tag()
    assert [key.co.x for key in keys(handle)] == sorted(bursts(handle.children)) == [8, 73, 100]


def test_a_swapped_cue_keeps_its_time_and_place(scene):
    shells = api.show("firework/ring", shells=3, width=300, wind=7, **SMALL)
    before, was = census(), placing.cue_of(shells[1])
    with pytest.raises(api.HaloError, match="Unknown word 'peonny'"):
        api.swap(shells[1], "red peonny")
    assert census() == before
    select(shells[1])
    bpy.ops.halo_fx.cue_swap(effect='6" Gold Willow')
    now = placing.cue_of(bpy.context.object)
    assert (now.frame, now.position, now.depth) == pytest.approx((was.frame, was.position, was.depth))
    assert now.size == pytest.approx(145) and api.settings(bpy.context.object).wind == 7
    scene.frame_current = 200
    bpy.ops.halo_fx.cue_add(effect="firework/palm")
    assert [key.co.x for key in keys(shells[0].parent)] == [25, 49, 73, 200]
    bpy.ops.halo_fx.cue_delete()
    assert [key.co.x for key in keys(shells[0].parent)] == [25, 49, 73]


def test_removing_the_handle_removes_the_show(scene):
    api.remove(api.show("firework/ring")[0].parent)  # this leaves the node groups of the modifiers
    before = census()
    shells = api.show(["firework/ring", '3" Red Peony'], shells=5)
    go_to(60)
    api.remove(shells[0].parent)
    assert census() == before


@pytest.mark.parametrize("edit", ["gradient", "change", "blend", "light_scene", "active", "bake"])
def test_shells_share_a_material_until_one_is_edited(scene, tmp_path, edit):
    scene.frame_end = 2
    shells = api.show("firework/ring", shells=4, interval=20, **SMALL)
    for frame in (30, 510, 5000):
        go_to(frame)
    save(tmp_path / "a.blend")
    assert len({shell.active_material for shell in shells}) == 1
    assert sum("halo_fx" in material for material in bpy.data.materials) == 1
    {
        "gradient": lambda: api.gradient(shells[1]),
        "change": lambda: api.change(shells[1], gradient="#00FF00"),
        "blend": lambda: api.change(shells[1], blend="NORMAL"),
        "light_scene": lambda: api.change(shells[1], light_scene=True),
        "active": lambda: select(shells[1]),
        "bake": lambda: api.bake(shells[1]),
    }[edit]()
    bpy.context.view_layer.update()
    assert [shell.active_material == shells[0].active_material for shell in shells] == [True, False, True, True]


def test_shells_that_share_a_material_render_as_if_each_had_its_own(scene, tmp_path):
    shells = api.show("firework/ring", shells=4, interval=1.2, particle_size=0.4, light=0, **SMALL)
    studio(20, 32, "FRONT", samples=2).camera.location.z = 6
    scene.frame_start, scene.frame_end, scene.frame_step = 60, 120, 30

    def animation(name):
        scene.render.filepath = str(tmp_path / name)
        bpy.ops.render.render(animation=True)
        return np.array([read_picture(path) for path in sorted(tmp_path.glob(f"{name}*.png"))])

    go_to(40)
    save(tmp_path / "a.blend")
    shared = animation("shared")
    assert compat.VERSION < (4, 5) or len({shell.active_material for shell in shells}) == 1
    for shell in shells:
        api.gradient(shell)
    assert shared.max(axis=(1, 2, 3)).min() > 0.2 and np.allclose(animation("own"), shared, atol=0.01)


def test_a_duplicated_show_has_cues_of_its_own(scene):
    shells = api.show("firework/ring", shells=2, **SMALL)
    select(shells[0].parent)
    for shell in shells:
        shell.select_set(True)
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.object
    bpy.context.view_layer.update()
    keys(copy)[0].co.x = 5
    bpy.context.view_layer.update()
    assert sorted(bursts(copy.children)) == [5, 49] and bursts(shells) == [25, 49]


def test_a_show_builds_on_its_music(scene, tmp_path):
    samples, known = drum_track(120, 48, noise=0.005)
    samples[: 22_050 * 20] *= 0.15
    accent = known[known > 29][0]
    samples[round(accent * 22_050) :][:3000] *= 3
    shells = api.show(sound=write_sound(tmp_path / "a.wav", samples / 3), width=300)
    cues, volleys = [placing.cue_of(shell) for shell in shells], defaultdict(list)
    for cue in cues:
        volleys[(cue.frame - 1) / 24].append(cue)
    assert np.abs(np.array(list(volleys))[:, None] - known).min(axis=1).max() < 1 / 24

    def sizes(first, last):
        return [cue.size for cue in cues if first <= (cue.frame - 1) / 24 < last]

    quiet, loud, finale = sizes(2, 18), sizes(21, 37), sizes(43, 48)
    assert len(quiet) < 10 and len(loud) > 3 * len(quiet) and len(finale) / 5 > 2 * len(loud) / 16
    assert max(quiet) < 0.8 * np.median(loud) and max(sizes(accent - 0.1, accent + 0.1)) > 1.4 * np.median(loud)
    for volley in (volley for volley in volleys.values() if len(volley) > 1):
        left, right = ({(cue.effect, round(side * cue.position, 2)) for cue in volley} for side in (1, -1))
        assert left == right or len(left - right) == 1  # a single shell may burst over a row
    spans = [burning(shell) for shell in shells]
    dark = [frame for frame in range(24 * 22, 24 * 47) if not any(first <= frame < last for first, last in spans)]
    assert len(dark) >= 5 and min(dark) > 24 * 36 and len(bpy.data.sounds) == 1


@pytest.mark.parametrize("options", [{"seconds": 14}, {"shells": 25, "interval": 0.6}])
def test_highlights_get_clear_sky_on_their_frames(scene, tmp_path, options):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "logo.png")
    shells = api.show(countdown=200, countdown_from=3, word="2027", logo=tmp_path / "logo.png", columns=8, **options)
    pictures = [shell for shell in shells if hasattr(api.settings(shell), "text")]
    assert [api.settings(shell).text for shell in pictures] == ["3", "2", "1", "2027", ""]
    assert bursts(pictures)[:4] == [128, 152, 176, 200] and pictures[-1] == shells[-1] and len(shells) > 12
    for picture in pictures:
        first, last = burning(picture)
        assert [each for each in shells if burning(each)[0] < last and first < burning(each)[1]] == [picture]


@given(
    st.lists(st.tuples(st.integers(1, 90), st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=120),
    st.integers(0, 400),
    st.integers(0, 99),
)
def test_any_beats_make_a_show_of_the_size_asked_for(steps, total, seed):
    def measure(effect):
        design = described(effect)
        return Figures(design.size, design.height, design.duration, design.from_the_ground)

    frames = np.cumsum([step[0] for step in steps]).tolist()
    volleys, _ = pacing.pace([pacing.Beat(frame, *step[1:]) for frame, step in zip(frames, steps, strict=True)], 24, 0)
    clear = ClearSky([Cue(frames[-1] + 300, '3" Red Peony')], measure, 24)
    cues = Director(Sky(300, 150), measure, 24, seed).fire(volleys, [], clear, total)
    assert len(cues) == total or (not total and cues)
    assert {cue.frame for cue in cues} <= set(frames)
    assert all(abs(cue.position + cue.height * np.sin(np.radians(cue.angle))) < 165 for cue in cues)


def test_the_repertoire_is_in_the_trades_words():
    for shell in (repertoire.BRIEF, *(shell for shells in repertoire.SHELLS.values() for shell in shells)):
        for theme in range(len(repertoire.COLORS)):
            is_low = described(repertoire.colored(shell, theme)).from_the_ground
            assert is_low == (shell in repertoire.SHELLS[repertoire.Role.GROUND])


def test_a_bad_show_leaves_nothing(scene, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a.png")
    (tmp_path / "b.png").write_text("no picture at all, this")
    before = census()

    def refuses(message, *sources, **options):
        with pytest.raises(api.HaloError, match=message):
            api.show(*sources, **options)
        assert census() == before

    refuses(r"b\.png: It is not a picture", tmp_path)
    refuses("no markers", timing="markers")
    refuses("needs a sound", timing="accents")
    refuses("not one", "halo/drift")
    refuses("Did you mean 'firework/ring'", "firework/rign")
    refuses("no folder 'logos' either", "logos")
    refuses("not 7", [7])
    refuses("Did you mean 'interval'", intervall=2)
    refuses("from 0 to 5,000", shells=10**6)
    refuses("at most 5,000 shells", seconds=3600)
    refuses("'tempo' must be from 30", tempo=5)
    refuses(r"c\.png: No such file", logo=tmp_path / "c.png")
    refuses("Unknown colour", palette="rouge")


def test_the_command_renders_a_show_with_its_sound(scene, tmp_path):
    write_sound(tmp_path / "a.wav", drum_track(120, 4)[0])
    arguments = ("--size", "64x36", "--samples", "1", "--frames", "20-30")
    done = halo(
        "show", "firework/ring", "--sound", "a.wav", "--set", "every=2", "-o", "a.mp4", *arguments, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert b"mp4a" in (tmp_path / "a.mp4").read_bytes()


def test_the_command_renders_a_logo(scene, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "logo.png")
    done = halo(
        "render", "firework/picture", "--set", "picture=logo.png", "-o", "a.png", "--size", "64x36", cwd=tmp_path
    )
    red, green, _ = Image.open(tmp_path / "a.png").convert("RGB").getpixel((32, 16))
    assert done.returncode == 0 and red > 200 and green < 40


def test_an_idle_shell_takes_up_edits_that_were_put_off(scene):
    shell = api.show("firework/ring", shells=2, interval=10, **SMALL)[1]
    before = points(shell, 265 + 12)
    go_to(1)
    shell.parent.location.x = 3
    go_to(2)
    assert np.allclose(points(shell, 265 + 12), before)
    go_to(400)
    assert not len(points(shell))
    scene.render.fps = 240
    assert len(points(shell, 400))
    go_to(5000)
    shell.parent.scale = 0, 0, 0
    assert not len(points(shell, 400))  # Cycles would crash on them


def test_a_show_is_saved_without_its_points_and_opens_with_them(scene, tmp_path):
    empty = save(tmp_path / "empty.blend").stat().st_size
    shell = api.show('8" Gold Willow', shells=3, interval=0.1)[0]
    before, name = points(shell, 70), shell.name
    assert save(tmp_path / "a.blend").stat().st_size < empty + 2_000_000 < before.nbytes * 12
    assert np.array_equal(points(shell), before)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert np.array_equal(points(bpy.data.objects[name]), before)


def test_a_show_is_baked_and_exported_by_its_handle(scene, tmp_path):
    shells = api.show("firework/ring", shells=2, interval=0.1, count=10, trail_steps=0, smoke=0)
    handle, scene.frame_start = shells[0].parent, int(api.settings(shells[1]).burst_frame)
    scene.frame_end = scene.frame_start + 2
    api.export(handle, tmp_path / "show.usda")
    assert (tmp_path / "show.usda").read_text().count("def Points") == 2
    api.bake(handle)
    assert api.is_baked(handle) and all(map(api.is_baked, shells))
    api.free_bake(handle)
    assert not any(map(api.is_baked, (handle, *shells)))
