"""The closed forms against their rules, stepped naively, and against known figures."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FPS, HALOS, Bench

from halo_addon.kernels.halos import checkpoints

RATE = 2400  # steps a second
flip_lists = st.lists(st.integers(1, 4 * FPS), max_size=6, unique=True).map(
    lambda frames: [f / FPS for f in sorted(frames)]
)


def steps(flips, seconds):
    for step in range(round(seconds * RATE)):
        yield sum(flip <= (step + 0.5) / RATE for flip in flips) % 2 == 1


def polar(bench, seconds):
    x, y, _ = bench.at(seconds).T.astype(float)
    return np.hypot(x, y), np.arctan2(y, x)


def distance(bench, seconds, radius, angle):
    x, y, _ = bench.at(seconds).T
    return np.abs(x + 1j * y - radius * np.exp(1j * angle))


@settings(max_examples=6)
@given(flip_lists, st.integers(0, 99))
def test_gaussian_follows_its_rules(flips, seed):
    bench = Bench("gaussian", flips, count=400, seed=seed)
    i = bench.own.index
    radius, angle = polar(bench, 0)
    partner = np.maximum(10 + 1.5 * bench.own._normals[1], 0)
    assert np.allclose(np.sort(partner), np.sort(radius), atol=1e-4)
    rest = np.minimum(radius, partner), np.maximum(radius, partner)
    tier, heading = i % 5 + 1, np.where(i % 2, -1.0, 1.0)
    angle += np.radians(tier * heading * 4.5)
    for hover in steps(flips, 4.5):
        low, high = (8, 10) if hover else rest
        heading = np.where(radius < low, 1, np.where(radius > high, -1, heading))
        radius = radius + heading * tier * (1.0 if hover else 0.2) / RATE
    # A particle within a step of an edge at a flip may set off either way.
    assert np.quantile(distance(bench, 4.5, radius, angle), 0.95) < 0.03


@settings(max_examples=6)
@given(flip_lists, st.sampled_from([300, 20_000]))
def test_drift_follows_its_rules(flips, count):
    bench, some = Bench("drift", flips, count=count), slice(0, None, count // 300 | 1)
    rest = Bench("drift", count=count, wander=0).radii(0)[some]
    i = bench.own.index[some]
    assert np.array_equal(np.sort(bench.own.index), np.arange(count))
    phase = np.resize(bench.own._wander_phase, count)[some].astype(float)
    centre, wander = rest.copy(), bench.radii(0)[some] - rest
    for hover in steps(flips, 4.5):
        reach = (0.54 if hover else 0.06) / RATE
        centre += np.clip((rest.clip(8, 9) if hover else rest) - centre, -reach, reach)
        triangle = 4 * np.abs((phase + 0.5 / 2.4 / RATE) % 1 - 0.5) - 1
        wander += triangle * (4 * 0.365 / 2.4) / RATE
        phase += 1 / 2.4 / RATE
    angle = np.radians(360 * i / count + 6 * (i % 10 + 1) * 2 / rest * 4.5)
    x, y, _ = bench.at(4.5)[some].T
    assert np.abs(x + 1j * y - (centre + wander) * np.exp(1j * angle)).max() < 0.002


@settings(max_examples=6)
@given(flip_lists, st.integers(0, 99))
def test_gather_follows_its_rules(flips, seed):
    bench = Bench("gather", flips, count=400, seed=seed)
    i = bench.own.index
    rest, angle = polar(bench, 0)
    gathered = Bench("gather", count=400, seed=seed, hover=True).radii(0)
    far = 0.7 * rest >= 5.5
    assert np.allclose(gathered[far], 0.7 * rest[far], atol=1e-4)
    assert (gathered[~far] > 5 - 1e-4).all() and (gathered[~far] < 5.5 + 1e-4).all() and (gathered <= rest + 1e-5).all()
    radius = rest.copy()
    for hover in steps(flips, 4.5):
        if hover:
            radius = np.maximum(radius - 2 * radius / gathered / RATE, gathered)
        else:
            radius = np.minimum(radius + 2 * rest / radius / RATE, rest)
    angle += np.radians(6 * (i % 5 + 1) * np.where(i % 2, -1, 1) * 4.5)
    assert distance(bench, 4.5, radius, angle).max() < 0.002


def test_gaussian_figures():
    bench = Bench("gaussian", [5, 10], count=200_000)
    assert (bench.radii(0).mean(), bench.radii(0).std()) == pytest.approx((10, 1.5), abs=0.01)
    for seconds in (2, 3, 4.9):
        assert bench.radii(seconds).std() == pytest.approx(1.21, abs=0.025)
    hovered = bench.radii(10)
    assert ((hovered > 8 - 1e-4) & (hovered < 10 + 1e-4)).mean() > 0.9985
    assert (hovered.mean(), hovered.std(), bench.radii(11).mean()) == pytest.approx((9.04, 0.58, 9.34), abs=0.015)


@pytest.mark.parametrize("count", [10_000, 200_000])
def test_drift_figures(count):
    rest = Bench("drift", count=count, wander=0).radii(0)
    assert (rest.mean(), rest.std()) == pytest.approx((8.5, 1.30), abs=0.01)
    bench = Bench("drift", count=count)
    path = np.array([bench.radii(seconds)[:50] for seconds in np.linspace(0, 2.4, 97)])
    assert np.ptp(path, axis=0) == pytest.approx(0.365, abs=0.002)
    assert path[0] == pytest.approx(path[-1], abs=1e-4)


def test_gather_figures():
    bench = Bench("gather", [1], count=200_000)
    means = [bench.radii(seconds).mean() for seconds in (0.5, 1.5, 2.25, 9)]
    assert means == pytest.approx([7.50, 6.31, 5.53, 5.53], abs=0.012)


@pytest.mark.parametrize("kind", HALOS)
@pytest.mark.parametrize(("count", "share"), [(1000, 1), (32_000, 1), (32_000, 0.3)])
def test_the_ring_draws_itself_in_order(kind, count, share):
    bench = Bench(kind, count=count, share=share, sweep_time=4)
    for seconds, shown in ((2, 0.5), (-1, 0), (9, 1), (1, 0.25), (1.5, 0.375)):
        assert np.array_equal(bench.at(seconds, "radius") > 0, bench.own.index < shown * count)


@given(st.floats(0, 30))
def test_shared_orbits_leave_no_grooves(seconds):
    counts = np.histogram(Bench("drift", count=100_000).radii(seconds), 60, (7.6, 9.4))[0]
    assert np.diff(counts).std() < 0.12 * counts.mean()


@given(st.sampled_from(HALOS), flip_lists.filter(len))
def test_nothing_jumps_at_a_flip(kind, flips):
    bench = Bench(kind, flips, count=500)
    for flip in flips:
        assert np.abs(bench.at(flip + 1e-3) - bench.at(flip - 1e-3)).max() < 0.02


@given(st.sampled_from(HALOS), flip_lists, st.lists(st.floats(-20, 900), min_size=2, max_size=5))
def test_order_does_not_matter(kind, flips, times):
    used = Bench(kind, flips, count=200)
    for seconds in times:
        assert np.array_equal(used.at(seconds), Bench(kind, flips, count=200).at(seconds))


@pytest.mark.parametrize("kind", HALOS)
@pytest.mark.parametrize("flips", [[], [3], [3, 7]])
def test_motion_is_smooth_at_frame_100000(kind, flips):
    bench = Bench(kind, flips, count=2000)
    early, late = (np.array([bench.at((start + n) / FPS) for n in range(-2, 3)], float) for start in (1700, 100_000))
    jerk = [np.median(np.abs(np.diff(path, 3, axis=0))[..., :2]) for path in (early, late)]
    assert jerk[1] < 2 * jerk[0] + 1e-5


def test_no_jump_where_a_long_leg_is_rebased():
    bench = Bench("gaussian", count=2000)
    for seconds in (320, -320, 640):
        assert np.abs(bench.at(seconds + 1e-3) - bench.at(seconds - 1e-3)).max() < 0.01


@pytest.mark.parametrize("kind", HALOS)
def test_a_hover_at_the_start_has_always_been_on(kind):
    radii = Bench(kind, hover=True, **({"wander": 0} if kind == "drift" else {})).radii(0)
    low, high = {"gaussian": (8, 10), "drift": (8, 9), "gather": (5, 7)}[kind]
    assert low - 1e-3 < radii.min() and radii.max() < high + 1e-3


def test_thinned_checkpoints_give_the_same_points(monkeypatch):
    flips = [n / 8 for n in range(1, 40)]
    expected = [Bench("gaussian", flips, count=100).at(seconds) for seconds in (6, 1.3, 4.1)]
    monkeypatch.setattr(checkpoints, "BUDGET", 5 * 400)
    bench = Bench("gaussian", flips, count=100)
    assert all(np.array_equal(bench.at(seconds), each) for seconds, each in zip((6, 1.3, 4.1), expected, strict=True))
    assert len(bench.own._checkpoints._states) <= 7


@given(
    st.sampled_from(HALOS),
    st.integers(1, 70),
    st.integers(1, 32),
    st.sampled_from([0, 1e-3, 5]),
    st.sampled_from([0, 4]),
)
def test_odd_rings_stay_finite(kind, count, tiers, inner, width):
    bench = Bench(kind, [1, 2], count=count, tiers=tiers, inner_radius=inner, outer_radius=inner + width)
    assert all(np.isfinite(bench.at(seconds)).all() for seconds in (0, 1.5, 3))
