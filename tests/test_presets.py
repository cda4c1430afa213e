"""Presets, settings and the errors that they give."""

import errno
import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import attribute, census, files, points

from halo_addon import api
from halo_addon.core.errors import HaloError
from halo_addon.effects import presets
from halo_addon.effects.catalogue import EFFECTS
from halo_addon.ui import browser, keys, shows

CLEAN = {"format": 1, "effect": "gather", "settings": {"count": 3000, "seed": 4}}


@pytest.mark.parametrize(
    ("preset", "settings", "message"),
    [
        ("halo/gausian", {}, "Did you mean 'halo/gaussian'?"),
        ("drift", {}, "Did you mean 'halo/drift'?"),
        ("missing.json", {}, "missing.json: No such file"),
        (None, {}, "A preset is an id"),
        ("halo/drift", {"cuont": 1}, "Did you mean 'count'?"),
        ("halo/drift", {"count": 0}, "from 1 to 20,000,000, not 0"),
        ("halo/drift", {"count": 10**12}, "from 1 to 20,000,000"),
        ("halo/drift", {"count": 2.5}, "a whole number"),
        ("halo/drift", {"count": True}, "a whole number"),
        ("halo/drift", {"count": 10**7, "trail_steps": 9}, "the limit is 20,000,000"),
        ("halo/drift", {"speed": float("nan")}, "from 0 to 1,000, not nan"),
        ("halo/drift", {"hover": "yes"}, "true or false"),
        ("halo/drift", {"direction": "up"}, "one of BOTH, ANTICLOCKWISE, CLOCKWISE"),
        ("halo/drift", {"gradient": ["#12"]}, "colours"),
        ("halo/drift", {"inner_radius": 50}, "at most 'outer_radius' (12)"),
        ("halo/drift", {"zone": "Nothing"}, "Unknown object 'Nothing'"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(scene, preset, settings, message):
    before = census()
    with pytest.raises(api.HaloError) as raised:
        api.add(preset, **settings)
    assert message in str(raised.value) and "\n" not in str(raised.value)
    assert census() == before and not scene.render.use_lock_interface


def test_numpy_values_are_welcome(scene):
    assert len(points(api.add("halo/gather", count=np.int64(12), speed=np.float32(2), hover=np.True_))) == 12


def test_only_an_effect_has_settings(scene):
    with pytest.raises(api.HaloError, match="'Plain' is not a Halo FX effect"):
        api.settings(bpy.data.objects.new("Plain", None))


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + json.dumps(CLEAN).encode(),
        json.dumps(CLEAN, indent=2).replace("\n", "\r\n").encode(),
        json.dumps(CLEAN).encode("utf-16"),
        b'{"settings": {"seed": 4, "count": 3000.0}, "effect": "gather", "format": 1.0}',
        json.dumps(CLEAN | {"description": "光环"}, ensure_ascii=False).encode(),
    ],
)
def test_a_preset_as_people_save_it(scene, tmp_path, content):
    (path := tmp_path / "光环 ü.JSON").write_bytes(content)
    assert np.array_equal(points(api.add(path), 9), points(api.add("halo/gather", count=3000, seed=4), 9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 1,\n  "effect" "gather"}', "line 2, column 12"),
        ("", "line 1, column 1"),
        ("[]", "must be a JSON object"),
        ('{"format": 2, "future": 1}', "needs a newer Halo FX"),
        ('{"effect": "gather"}', "'format' must be 1"),
        ('{"format": 1, "effect": "gather", "setings": {}}', "Did you mean 'settings'?"),
        ('{"format": 1, "effect": "gather", "settings": {"speed": NaN}}', "not nan"),
        ('{"format": 1, "effect": "gather", "settings": {"seed": 1, "seed": 2}}', "given twice"),
        ('{"format": 1, "effect": "__import__(\'os\')"}', "Unknown effect"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 2_000_000, "at most 1,000,000 bytes", id="huge"),
    ],
)
def test_a_bad_preset_names_the_file_and_the_cause(tmp_path, content, message):
    (path := tmp_path / "bad.json").write_text(content)
    with pytest.raises(HaloError) as raised:
        presets.load(path)
    assert message in str(raised.value) and str(path) in str(raised.value)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(json_values)
def test_any_value_is_accepted_or_refused_cleanly(value):
    for setting in (setting for effect in EFFECTS.values() for setting in effect.settings):
        try:
            accepted = setting.check(value)
        except HaloError as error:
            assert setting.name in str(error)
        else:
            assert setting.check(accepted) == accepted


def test_a_saved_preset_gives_the_same_look(scene, tmp_path):
    first = api.add("halo/gaussian", seed=3, thickness=0.7)
    api.gradient(first).elements.new(0.25).color = (0.1, 0.9, 0.3, 1)
    api.save_preset(first, path := tmp_path / "mine.json")
    second = api.add(path)
    assert np.array_equal(points(first, 30), points(second, 30))
    stops = [[(stop.position, stop.color[:]) for stop in api.gradient(obj).elements] for obj in (first, second)]
    assert stops[0] == stops[1]
    with pytest.raises(api.HaloError, match="exists"):
        api.save_preset(second, path)


SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60">
<circle cx="25" cy="30" r="20" fill="#F06020"/><rect x="50" y="5" width="35" height="30" fill="#2080F0"/></svg>"""


def a_picture(path):
    pixels = np.random.default_rng(1).integers(40, 256, (12, 16, 4), np.uint8)
    Image.fromarray(pixels if path.suffix == ".png" else pixels[..., :3]).save(path)
    return path


def a_font(path):
    path.write_bytes(next(Path(bpy.utils.system_resource("DATAFILES", path="fonts")).glob("DejaVu*")).read_bytes())
    return path


def firework_with(case, folder):
    if "font" in case:
        font = bpy.data.fonts.load("<builtin>") if case == "built-in font" else a_font(folder / "a.woff2")
        return api.add("firework/word", text="Hi", font=font, burst_frame=1)
    if case == "svg":
        (picture := folder / "a.svg").write_text(SVG)
    elif case == "generated":
        picture = bpy.data.images.new("Grid", 64, 32)
        picture.generated_type = "COLOR_GRID"
    else:
        picture = bpy.data.images.load(str(a_picture(folder / ("a.jpg" if case == "painted" else "a.png"))))
    obj = api.add("firework/picture", picture=picture, columns=16, burst_frame=1)
    if case == "painted":
        picture.pixels[: 4 * 40] = (0, 1, 0, 1) * 40
    elif case == "colour space":
        picture.colorspace_settings.name = "Non-Color"
    elif case == "file changed":
        Image.new("RGB", (4, 4), "red").save(folder / "a.png")
    return obj


def look(obj):
    api.change(obj, burst_frame=1, extra_attributes=True)
    return np.hstack([points(obj, 30), attribute(obj, "color")])


@pytest.mark.parametrize(
    "case", ["svg", "file", "file changed", "painted", "generated", "colour space", "font", "built-in font"]
)
def test_a_saved_preset_brings_its_picture_or_font(scene, tmp_path, case):
    (sources := tmp_path / "sources").mkdir()
    obj = firework_with(case, sources)
    expected, before = look(obj), census()
    if case != "file changed":
        shutil.rmtree(sources)
    for _ in range(2):
        api.save_preset(obj, tmp_path / "here" / "光.json", overwrite=True)
    assert census() == before and len(files(tmp_path / "here")) == (1 if case == "built-in font" else 2)
    bpy.ops.wm.read_homefile(use_empty=True)
    again = look(api.add((tmp_path / "here").rename(tmp_path / "moved") / "光.json"))
    assert len(again) > 20 and np.allclose(again, expected, atol=1e-5)


def test_saving_a_preset_overwrites_no_other_file_and_is_all_or_nothing(scene, tmp_path, monkeypatch):
    obj = firework_with("svg", tmp_path)
    (theirs := tmp_path / "look-picture.png").write_text("theirs")
    api.save_preset(obj, tmp_path / "look.json")
    before = files(tmp_path)
    assert theirs.read_text() == "theirs" and before == ["a.svg", "look-picture-2.png", "look-picture.png", "look.json"]

    def disk_is_full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", disk_is_full)
    with pytest.raises(HaloError, match="No space left"):
        api.save_preset(obj, tmp_path / "other.json")
    assert files(tmp_path) == before


def test_a_preset_that_would_not_load_is_not_saved(scene, tmp_path):
    halo, word = api.add("halo/gather"), api.add("firework/word")
    api.settings(halo).inner_radius = 50
    api.settings(word).font = bpy.data.fonts.load(str(a_font(tmp_path / "gone.woff2")))
    (tmp_path / "gone.woff2").unlink()
    for obj, message in ((halo, "at most 'outer_radius'"), (word, "gone.woff2: No such file")):
        with pytest.raises(HaloError, match=message):
            api.save_preset(obj, tmp_path / "look.json")
    assert not files(tmp_path)


def test_paths_in_a_preset_work_on_every_system(scene, tmp_path):
    (tmp_path / "art").mkdir()
    obj = firework_with("file", tmp_path / "art")
    api.save_preset(obj, path := tmp_path / "look.json")
    document = json.loads(path.read_text(encoding="utf-8"))
    assert document["settings"]["picture"] == "art/a.png" and len(files(tmp_path)) == 2
    document["settings"] |= {"picture": "art\\a.png", "font": "C:\\Users\\me\\<builtin>"}  # as 0.1.1 wrote them
    path.write_text(json.dumps(document))
    assert np.array_equal(look(api.add(path)), look(obj))


def test_the_strings_of_dynamic_enums_outlive_later_calls(scene):
    bpy.context.view_layer.objects.active = api.add("halo/gather")
    for items in (shows._firework_presets, keys._keyable, browser._presets):
        first = list(items(None, bpy.context))
        browser._items.clear()  # as saving a preset does
        assert first and all(old is new for old, new in zip(first, items(None, bpy.context), strict=True))


def test_the_buttons_export_and_import_a_preset(scene, tmp_path):
    first = bpy.context.view_layer.objects.active = api.add("halo/gather", count=40, seed=5)
    assert bpy.ops.halo_fx.preset_export(filepath=(path := str(tmp_path / "look.json"))) == {"FINISHED"}
    assert bpy.ops.halo_fx.preset_import(filepath=path) == {"FINISHED"}
    assert bpy.context.object != first and np.array_equal(points(bpy.context.object, 9), points(first))
