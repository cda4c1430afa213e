"""The sea against plain Perlin noise, and the shockwave against its picture."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ENGINES, Bench, attribute, key, points, render, studio

from halo_addon import api
from halo_addon.core.color import from_hex
from halo_addon.kernels import sea


def perlin(gradients, x, y):
    total = 0
    for column in (math.floor(x), math.floor(x) + 1):
        for row in (math.floor(y), math.floor(y) + 1):
            gy, gx = gradients[:, row % sea.PERIOD, column % sea.PERIOD]
            weights = [1 - (6 * d**5 - 15 * d**4 + 10 * d**3) for d in (abs(x - column), abs(y - row))]
            total += weights[0] * weights[1] * (gx * (x - column) + gy * (y - row))
    return total


@given(st.integers(1, 30), st.integers(1, 30), st.floats(1, 40), st.integers(1, 3), st.floats(-50, 5000))
def test_the_sea_is_perlin_noise_that_slides(rows, columns, wave_size, octaves, seconds):
    bench = Bench("sea", rows=rows, columns=columns, wave_size=wave_size, octaves=octaves)
    for x, y, z in bench.at(seconds)[::7].astype(float):
        u, v = round(x / 0.025) / 2 / wave_size + 0.125 * seconds, round(y / 0.025) / 2 / wave_size + 0.075 * seconds
        layers = [
            perlin(bench.own.gradients, u * 2**n + n * sea.OCTAVE_SHIFT, v * 2**n + n * sea.OCTAVE_SHIFT)
            for n in range(octaves)
        ]
        assert z == pytest.approx(0.5 + np.average(layers, weights=0.5 ** np.arange(octaves)) / math.sqrt(2), abs=1e-5)
        assert 0 <= z <= 1


def test_the_classic_sea(scene):
    obj = api.add("sea/classic", extra_attributes=True, brightness=1)
    grid = points(obj, 30).reshape(200, 200, 3)
    assert obj.type == "POINTCLOUD" and np.allclose(attribute(obj, "radius"), 0.025)
    assert np.allclose(np.diff(grid[..., 0]), 0.05, atol=1e-5) and np.allclose(
        np.diff(grid[..., 1], axis=0), 0.05, atol=1e-5
    )
    dark, light = np.array([from_hex("#061C1C"), from_hex("#BDFFFF")])
    assert np.allclose(attribute(obj, "color")[:, :3], dark + grid.reshape(-1, 3)[:, 2:] * (light - dark), atol=0.005)
    key(obj, "speed", {30: 1, 31: 0}, "CONSTANT")
    assert np.array_equal(points(obj, 900), points(obj, 31))
    with pytest.raises(api.HaloError, match="the limit is 20,000,000"):
        api.add("sea/classic", rows=5000, columns=5000)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_shockwave_ring(scene, tmp_path, engine):
    scene.render.fps = 100
    api.add("shockwave/classic", burst_frame=10, brightness=1)
    studio(20, 400, engine=engine, samples=4)
    distance = (np.arange(200) + 0.5) / 20
    greens = []
    for frame, opacity in ((20, 0.46), (28, 0.46), (32, 0.46 * 0.12 / 0.27)):
        row = render(tmp_path, frame)[200, 200:]
        off_peak = distance / (10 * (frame - 10) / 25) - 0.675
        assert np.abs(row[:, 0] - opacity * 0.5 ** (off_peak / 0.0725) ** 2).max() < 0.05 * opacity
        greens.append(row[:, 1].max() / row[:, 0].max())
    assert greens[0] > 0.5 > 0.25 > greens[2]
    assert not any(render(tmp_path, frame).any() for frame in (2, 9.5, 10, 35, 35.5))


def test_the_shockwaves_sparks_outlive_its_ring(scene, tmp_path):
    obj = api.add("shockwave/classic", burst_frame=10, sparks=300, particle_size=0.2)
    studio(24, 64)
    assert len(points(obj, 20)) == 4 + 8 * 300 and not obj.data.copy().validate()
    assert (render(tmp_path, 18).max(axis=2) > 0.01).sum() > 100
    assert not render(tmp_path, 10).any() and not render(tmp_path, 32).any()
