"""Properties of the engine's own maths, on any numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix, Vector

from halo_addon.engine import particles
from halo_addon.engine.view import View

NEAR, FAR = 0.1, 100
PERSPECTIVE = Matrix(
    ((2, 0, 0, 0), (0, 2, 0, 0), (0, 0, (NEAR + FAR) / (NEAR - FAR), 2 * NEAR * FAR / (NEAR - FAR)), (0, 0, -1, 0))
)


def pixel_of(place, view):
    clip = view.projection @ view.to_view @ Vector((*place, 1))
    return np.array(clip.xy) / clip.w * view.size / 2


@given(st.floats(0.01, 1), st.floats(1, 20), st.floats(1, 20), st.floats(-0.4, 0.4))
def test_the_views_through_a_lens_spread_a_point_over_its_circle_of_confusion(aperture, focus, away, side):
    view = View(Matrix.Identity(4), PERSPECTIVE, (400, 400), "Standard", NEAR, aperture, focus, blur=0)
    place, radius = (side * away, 0, -away), 400 * aperture * abs(1 / focus - 1 / away)
    offsets = np.array([pixel_of(place, each) for each in view.through_lens()]) - pixel_of(place, view)
    assert np.sqrt((offsets**2).sum(axis=1).mean()) == pytest.approx(radius / np.sqrt(2), abs=0.01)
    assert np.hypot(*offsets.mean(axis=0)) <= 0.05 * radius + 0.01


@given(st.integers(3, 32), st.floats(0.5, 3))
def test_the_samples_of_a_pixel_all_differ_and_stay_within_the_filter(samples, blur):
    view = View(Matrix.Identity(4), PERSPECTIVE, (64, 48), "Standard", blur=blur, samples=samples)
    offsets = np.array([pixel_of((0, 0, -5), each) for each in view.through_lens()])
    assert len(np.unique(offsets.round(3), axis=0)) == samples and np.hypot(*offsets.T).max() < 1.5 * blur


@given(st.integers(1, 20), st.integers(2, 9), st.integers(0, 1000))
def test_the_pieces_of_a_trail_meet_from_its_head_to_its_end(count, steps, seed):
    random = np.random.default_rng(seed)
    gaps = random.normal(size=(steps + 1, count, 3))
    position = (gaps / np.linalg.norm(gaps, axis=2, keepdims=True)).cumsum(axis=0).astype(np.float32)
    along, shape = np.linspace(0, 1, steps + 1).repeat(count), {"radius": np.ones(position.size // 3)}
    reaches = particles._trail(position.reshape(-1, 3), shape, along, steps)
    back, forward = (position + each.reshape(position.shape) for each in reaches)
    assert back[:-1] == pytest.approx(forward[1:], abs=1e-5) and back[-1] == pytest.approx(position[-1])


def test_a_particle_that_starts_anew_draws_no_line_across_the_gap():
    position = np.float32([[x, 0, 0] for x in (0, 1, 2, 50, 51, 52)])
    back, forward = particles._trail(position, {"radius": np.ones(6)}, np.linspace(0, 1, 6), 5)
    assert np.abs(back).max() <= 1 and np.abs(forward).max() <= 1 and back[1, 0] == 0.5
