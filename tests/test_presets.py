"""Presets, settings and the errors that they give."""

import json

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import census, points

from halo_addon import api
from halo_addon.effects import EFFECTS, presets
from halo_addon.model.errors import HaloError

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
