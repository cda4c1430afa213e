"""The emitter's closed forms, beside the same rules stepped a thousand times a second."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FPS, Bench

from halo_addon.kernels import swirls
from halo_addon.kernels.emitter import births, schedule
from halo_addon.kernels.emitter.stream import Supply
from halo_addon.timeline.history import Track

JET = {"cone": 0, "velocity_spread": 0, "size_spread": 0}
BUSY = {"sparks": 2, "curl": 0.5, "floor": True, "floor_height": -0.2, "drag": 0.4, "gravity": 6, "life_spread": 0.3}


def ramp(*keys):
    """Straight lines between (second, value) pairs."""
    seconds, values = np.array(keys, float).T
    return Track(lambda frame: float(np.interp(frame / FPS, seconds, values)), seconds[0] * FPS, seconds[-1] * FPS)


def emitter(tracks=None, share=1.0, **given):
    supply = Supply(schedule.plan(Bench("emitter", tracks=tracks, **given).moment(0)))
    return Bench("emitter", source=supply, share=share, tracks=tracks, **given)


def alive(bench, seconds, name="position"):
    return bench.at(seconds, name)[bench.canvas["radius"] > 0]


def stepped(born, until, velocity, pull, drag, floor=None, bounce=0, friction=0):
    """One particle from the origin. `pull` gives the wind and the gravity at a second."""
    place, speed, has_landed = np.zeros(3), np.array(velocity, float), False
    times, step = np.linspace(born, until, 4000, endpoint=False, retstep=True)
    for second in times:
        wind, gravity = pull(second + step / 2)
        slowing = (-(drag + friction) * speed * (1, 1, 0)) if has_landed else drag * (wind - speed)
        change = (slowing - (0, 0, gravity)) * step
        place, speed = place + (speed + change / 2) * step, speed + change
        if floor is not None and place[2] < floor:
            place[2], speed[2], has_landed = floor, abs(speed[2]) * bounce, True
    return place


@pytest.mark.parametrize("drag", [0, 0.01, 1.5])
@pytest.mark.parametrize("is_keyed", [False, True])
@pytest.mark.parametrize("floor", [None, -0.5])
def test_a_flight_is_what_stepping_gives(drag, is_keyed, floor):
    tracks = {"wind_x": ramp((0.5, 0), (1.5, 4)), "gravity": ramp((0, 2), (0.6, 8))} if is_keyed else {}
    given = {"rate": 0.5, "life": 3, "velocity": 2, "drag": drag, "wind_x": 1, "wind_y": -2, "gravity": 8}
    given |= {"floor": floor is not None, "floor_height": floor or 0, "bounce": 0.6, "friction": 1}
    bench = emitter(tracks, **JET | given)

    def pull(second):
        values = bench.moment(second).values
        return np.array([values.wind_x, values.wind_y, 0]), values.gravity

    for seconds in (1.3, 2.1, 2.9):
        expected = stepped(schedule.PHASE / 0.5, seconds, (0, 0, 2), pull, drag, floor, 0.6, 1)
        assert alive(bench, seconds)[0] == pytest.approx(expected, abs=0.01)


def test_a_steady_stream_has_rate_times_life_particles_in_its_cone():
    bench = emitter(rate=500, life=2, velocity=3, gravity=0, cone=30)
    assert [len(alive(bench, seconds)) for seconds in (-1, 0, 1, 7, 4000)] == [0, 0, 500, 1000, 1000]
    places, ages = alive(bench, 7), 2 * alive(bench, 7, "age")
    ways = np.linalg.norm(places, axis=1)
    assert (ways / ages).mean() == pytest.approx(3, rel=0.02) and np.degrees(np.arccos(places[:, 2] / ways)).max() > 29
    assert (places[:, 2] / ways).min() > np.cos(np.radians(30.01)) and abs(places[:, :2].mean()) < 0.1
    assert len(alive(emitter(rate=500, life=2, prewarm=True), 0)) == 1000


def test_size_follows_age():
    bench = emitter(**JET, particle_size=0.2, end_size=0.25, grow=0.1)
    age, radius = alive(bench, 3, "age"), alive(bench, 3, "radius")
    assert np.allclose(radius, 0.1 * (1 - 0.75 * age) * np.sqrt(np.minimum(age / 0.1, 1)), atol=1e-6)


def test_a_keyed_rate_is_integrated_and_a_burst_needs_no_more_points_than_it_has():
    bench = emitter({"rate": ramp((1, 0), (2, 400), (3, 0))}, life=10)
    assert [len(alive(bench, seconds)) for seconds in (1, 1.5, 2, 3, 9, 14)] == [0, 50, 200, 400, 400, 0]
    assert bench.kernel.count <= 402
    before = np.sort(alive(bench, 4, "age"))
    assert np.allclose(np.sort(alive(bench, 5, "age")), before + 0.1, atol=1e-5)


def test_speed_keyed_to_nothing_stops_everything_where_it_is():
    bench = emitter({"speed": ramp((2, 1), (3, 0))}, rate=50, **BUSY)
    assert np.allclose(alive(bench, 3.5), alive(bench, 500), atol=1e-5)
    assert np.allclose(
        *(np.sort(each, axis=0) for each in (alive(bench, 3.5), alive(emitter(rate=50, **BUSY), 2.5))), atol=1e-3
    )


def test_a_particle_keeps_what_it_was_born_with():
    bench = emitter({"velocity": ramp((1, 1), (1.25, 5)), "life": ramp((1, 3), (1.25, 1))}, **JET, rate=10, gravity=0)
    heights = np.sort(alive(bench, 2)[:, 2])
    born = (np.arange(20) + schedule.PHASE) / 10
    assert np.allclose(heights, np.sort((2 - born) * np.interp(born, (1, 1.25), (1, 5))), atol=1e-4)


@settings(max_examples=12)
@given(st.lists(st.floats(-1, 9), min_size=2, max_size=4), st.booleans())
def test_a_frame_does_not_depend_on_those_before(seconds, is_keyed):
    tracks = {"rate": ramp((0, 90), (3, 0), (5, 40)), "wind_x": ramp((1, 0), (4, 3))} if is_keyed else {}
    used, fresh = (emitter(tracks, rate=60, trail_steps=1, **BUSY) for _ in range(2))
    for second in seconds:
        used.at(second)
    for name in ("position", "radius", "age", "random"):
        assert np.allclose(used.at(seconds[-1], name), fresh.at(seconds[-1], name), atol=1e-5)


@pytest.mark.parametrize("tracks", [{}, {"rate": ramp((0, 300), (2, 0), (3, 900)), "speed": ramp((1, 0.3), (4, 3))}])
def test_a_point_never_passes_to_another_particle_where_blur_or_a_bake_could_see_it(tracks):
    bench = emitter(tracks, rate=300, life=0.5, life_spread=0.3, sparks=1, spark_life=0.1, shed_from=1)
    frames = [(bench.at(frame / FPS, "age"), bench.canvas["radius"].copy()) for frame in range(110)]
    ages, radii = np.moveaxis(frames, 1, 0)
    changes = ages[1:] < ages[:-1]
    assert changes.sum(axis=0).min() > 0 and not (radii[1:] + radii[:-1])[changes].any()


@pytest.mark.parametrize(("loop", "life"), [(4, 1), (1.5, 4), (3, 2.9)])
def test_a_loop_repeats_with_no_particle_out_of_place(loop, life):
    bench, plain = (emitter(rate=77, life=life, loop=each, curl_rate=0.5, **BUSY) for each in (loop, 0))
    first, later = (np.sort(alive(bench, 0.01 + laps * loop), axis=0) for laps in (0, 300))
    assert np.allclose(first, later, atol=2e-3) and len(first) == pytest.approx(len(alive(plain, 20)), rel=0.1)
    if loop > life + 1:
        assert np.allclose(bench.at(0.01), bench.at(0.01 + loop), atol=1e-3)


def test_a_rate_that_pulses_for_ever_loops_and_has_room_at_any_frame():
    pulse = Track(lambda frame: 300.0 * (frame % 48 < 6))
    for loop in (0, 2):
        bench = emitter({"rate": pulse}, life=3, loop=loop)
        assert [len(alive(bench, seconds)) for seconds in (0.5, 2.5, 3.5, 90.5)] == [150 if loop else 75, 150, 75, 150]


def test_sparks_leave_their_particle_and_nothing_sinks_through_the_floor():
    bench = emitter(**JET, rate=0.5, life=2, gravity=0, velocity=1, sparks=50, shed_from=1, spark_velocity=1)
    born = schedule.PHASE / 0.5
    sparks = alive(bench, born + 2.1)[:50] - (0, 0, 2 + 0.1 * births.CARRIED)
    assert np.ptp(sparks, axis=0).min() > 0.15 and np.linalg.norm(sparks, axis=1).max() < 0.151
    busy = emitter(rate=400, **BUSY)
    heights = np.concatenate([alive(busy, seconds)[:, 2] for seconds in (2, 3)])
    assert heights.min() > -0.201 and (heights < -0.199).mean() > 0.05


def test_the_viewport_s_sample_is_a_part_of_the_whole():
    whole, some = (alive(emitter(share=share, rate=100, **BUSY), 3) for share in (1, 0.3))
    assert len(some) == pytest.approx(0.3 * len(whole), rel=0.15)
    assert np.abs(some[:, None] - whole).sum(axis=2).min(axis=1).max() < 1e-4


@given(st.floats(0.01, 1), st.integers(0, 99))
def test_swirls_keep_every_volume(amount, seed):
    corners = np.random.default_rng(seed).normal(0, 3, (3, 1)) + 1e-6 * np.eye(3, 4)
    swirls.swirl(corners, amount, 3.0, swirls.offsets(seed))
    assert np.linalg.det(corners[:, :3] - corners[:, 3:]) == pytest.approx(1e-18, rel=0.01)


def test_random_numbers_are_even_and_unrelated():
    rows = births.luck(np.arange(-20_000, 20_000), 3, 9)
    related = np.corrcoef(np.vstack([rows[:, 1:], rows[:, :-1]])) - np.eye(18)
    assert np.abs(related).max() < 0.02 and np.abs(np.sort(rows) - np.linspace(0, 1, 40_000)).max() < 0.012
