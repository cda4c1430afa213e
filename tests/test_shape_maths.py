"""Spreading particles over shapes, and matching two spreads."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from halo_addon.shapes import built_in, matching
from halo_addon.shapes.picture import PictureShape
from halo_addon.shapes.spread import equal_steps, hilbert_order


def made(name):
    return built_in.fitted(name, *built_in.MAKERS[name]())


def letters():
    """Two frames above a bar, as lines of text."""
    lit = np.zeros((300, 400), bool)
    lit[180:300, :120] = lit[180:300, 280:] = lit[:60] = True
    lit[210:270, 30:90] = lit[210:270, 310:370] = False
    return PictureShape("letters", np.repeat(lit[..., None], 4, 2).astype(np.float32), False)


def points(shape, count, part="AUTO", seed=0):
    return shape.spread(count, part, seed).place(shape.rest).T


def halo(count):
    random = np.random.default_rng(1)
    radius, angle = random.normal(0.42, 0.06, count), random.uniform(0, 2 * np.pi, count)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), 0 * angle], axis=1).astype(np.float32)


@pytest.mark.parametrize(
    "pair",
    [
        lambda n: (halo(n), points(letters(), n)),
        lambda n: (halo(n), points(made("HEART"), n)),
        lambda n: (points(made("RING"), n), points(letters(), n, "OUTLINE")),
        lambda n: (points(made("SPHERE"), n), points(made("TORUS"), n, "VOLUME")),
        lambda n: (points(letters(), n), points(made("CUBE"), n, "EDGES")),
        lambda n: (points(made("HEART"), n), points(made("STAR"), n)),
    ],
)
def test_a_matching_is_within_15_percent_of_the_best(pair):
    first, second = pair(701)
    costs = cdist(first, second, "sqeuclidean")
    assert costs[np.arange(701), matching.match(first, second)].sum() < 1.15 * costs[linear_sum_assignment(costs)].sum()


@settings(max_examples=15)
@given(st.integers(1, 70), st.integers(0, 99), st.sampled_from([(1, 1, 1), (1, 1, 0), (0, 1, 0), (0, 0, 0)]))
def test_every_point_gets_one_partner_even_among_ties(count, seed, axes):
    first, second = np.random.default_rng(seed).integers(0, 3, (2, count, 3)).astype(np.float32)
    assert sorted(matching.match(first * axes, second)) == list(range(count))


def test_matching_tells_its_progress_and_is_not_repeated():
    first, second, told = halo(333), points(made("STAR"), 333), []
    partners = matching.match(first, second, told.append)
    assert told[0] == 0 and told[-1] == 1 and told == sorted(told) and len(told) > 10
    assert matching.match(first.copy(), second.copy(), pytest.fail) is partners


@given(st.lists(st.floats(0, 100), min_size=1).filter(lambda each: sum(each) > 1e-3), st.integers(1, 500))
def test_each_item_gets_its_share_of_the_steps(weights, count):
    items, through = equal_steps(np.array(weights), count)
    assert (
        np.abs(np.bincount(items, minlength=len(weights)) - np.array(weights) / sum(weights) * count).max() <= 1 + 1e-6
    )
    assert ((through >= 0) & (through <= 1)).all()


@given(st.integers(1, 5))
def test_the_hilbert_curve_never_jumps(bits):
    x, y = np.indices((2**bits,) * 2).reshape(2, -1)
    order = hilbert_order(x, y)
    assert (np.abs(np.diff(x[order])) + np.abs(np.diff(y[order])) == 1).all()


@pytest.mark.parametrize("shape", [letters(), made("SPHERE"), made("PLANE"), made("CUBE")], ids=lambda each: each.name)
def test_a_spread_is_far_more_even_than_chance(shape):
    found = points(shape, 4000)
    reach = KDTree(found).query(found, 13)[0][:, -1]  # to the twelfth neighbour, which varies by 14% at random
    inner = reach[reach < np.percentile(reach, 75)]  # those at an edge have neighbours on one side
    assert inner.std() / inner.mean() < 0.07


def test_a_volume_is_filled_evenly_and_a_hole_stays_empty():
    radii = np.linalg.norm(points(made("SPHERE"), 8000, "VOLUME"), axis=1)
    assert radii.max() < 0.505 and (radii < 0.25).mean() == pytest.approx(1 / 8, abs=0.01)
    x, y, z = points(made("TORUS"), 3000, "VOLUME").T * 2.7
    assert np.hypot(np.hypot(x, y) - 1, z).max() < 0.36


def test_an_outline_is_drawn_in_reading_order():
    x, y, _ = points(letters(), 2360, "OUTLINE").T
    assert (x[:715] < 0).all() and (x[725:1435] > 0).all() and (y[:1435] > 0).all() and (y[1445:] < 0).all()
    assert made("CUBE").strokes("OUTLINE").length == pytest.approx(12)


@given(st.floats(-50, 50))
def test_particles_flow_round_their_own_stroke(distance):
    shape, along = letters(), np.linspace(0.001, 0.999, 200)
    strokes = shape.strokes("OUTLINE")
    flowed, kept = strokes.flowed(along, np.full(200, distance))
    before, after = (strokes.anchors(each).place(shape.rest) for each in (along, flowed))
    is_top = before[1] > 0
    assert (kept == 1).all() and np.array_equal(after[1] > 0, is_top)
    assert np.array_equal(after[0, is_top] > 0, before[0, is_top] > 0)
