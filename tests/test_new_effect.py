"""An effect that is declared outside the package gets all that it declares, with no other edit."""

import json

import bpy
import numpy as np
import pytest
from support import Bench, attribute, flying, key, points, radii, read_picture, render, save, studio, without_the_add_on
from swarm import SWARM

import halo_addon
from halo_addon import api
from halo_addon.command import cli
from halo_addon.effects.catalogue import EFFECTS


@pytest.fixture
def preset(scene, tmp_path):
    halo_addon.unregister()
    EFFECTS[SWARM.kind] = SWARM
    halo_addon.register()
    (tmp_path / "swarm.json").write_text(json.dumps({"format": 1, "effect": "swarm"}))
    yield tmp_path / "swarm.json"
    halo_addon.unregister()
    del EFFECTS[SWARM.kind]


def test_it_plays_with_hover_turbulence_trails_and_a_loop(scene, preset):
    scene.frame_end, plain = 60, api.add(preset)
    stirred, trailed, looped = (
        api.add(preset, **more) for more in ({"turbulence": 1}, {"trail_steps": 3, "trail_time": 1}, {"loop": 2})
    )
    assert 0.8 < np.abs(points(stirred, 30) - points(plain)).max() <= 1.001
    assert np.allclose(points(trailed, 30).reshape(4, 200, 3), [points(plain, 30 - 6 * step) for step in range(4)])
    assert attribute(trailed, "radius")[::200] == pytest.approx([0.4, 0.34, 0.28, 0.22])
    assert np.allclose(points(looped, 7), points(looped, 55), atol=1e-4)
    assert not np.allclose(points(looped, 8), points(looped, 7))
    wide = radii(plain, 1).mean()
    assert api.trigger(plain, flying((0, 0, 50), (0, 0, 0), (1, 20), 0.1)) == 1
    assert radii(plain, 60).mean() == pytest.approx(wide / 2, rel=1e-3)


def test_it_renders_bakes_and_exports(scene, tmp_path, preset):
    obj = api.add(preset, turbulence=0.5, trail_steps=2, loop=3)
    studio(20, 32, samples=2).frame_end = 6
    expected, where = render(tmp_path, 5), points(obj)
    red, _, blue = expected.sum(axis=(0, 1))
    assert red > 5 * blue and red > 10
    api.export(obj, tmp_path / "a.usdc")
    api.bake(obj)
    assert np.allclose(without_the_add_on([save(tmp_path / "a.blend")], 5)[0][0], expected, atol=1e-3)
    assert cli.run(["render", str(preset), "-o", str(tmp_path / "a.png"), "--size", "32x18", "--samples", "1"]) == 0
    assert read_picture(tmp_path / "a.png").max() > 0.5
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(tmp_path / "a.usdc"))
    assert np.allclose(attribute(next(obj for obj in bpy.data.objects if obj.type != "EMPTY"), frame=5), where)


@pytest.mark.parametrize("loop", [0, 2])
def test_the_sea_has_turbulence_and_tapered_trails(loop):
    def sea(**settings):
        return Bench("sea", rows=6, columns=6, spacing=2, loop=loop, **settings)

    stirred, trailed = sea(turbulence=0.3), sea(turbulence=0.3, trail_steps=1, trail_time=1)
    assert 0.2 < np.abs(stirred.at(1.2) - sea().at(1.2))[:, :2].max() < 0.301
    assert np.allclose(trailed.at(1.2).reshape(2, 36, 3), [stirred.at(1.2), stirred.at(0.7)], atol=1e-5)
    assert trailed.at(1.2, "radius")[::36] == pytest.approx([0.025, 0.0175])


def test_turbulence_that_is_keyed_off_leaves_nothing_behind(scene):
    used, fresh = (api.add("sea/classic", rows=6, columns=6) for _ in range(2))
    key(used, "turbulence", {1: 0, 5: 1, 9: 0})
    for frame in (1, 5, 9, 5):
        assert np.array_equal(points(used, frame), points(fresh)) == (frame != 5)
