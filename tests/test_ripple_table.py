"""The table of hits: whatever ring can touch a point at some time is listed for it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from halo_addon.core.errors import HaloError
from halo_addon.ripple import point_maths
from halo_addon.ripple import table as ripple


def read(table, across, down):
    """As the least exact graphics card would, which rounds to 1/256 of a texel."""
    size = np.array(table.texels.shape[:2])
    return table.texels[tuple((np.round(np.float32([down, across]) * size * 256) // 256 % size).astype(int))]


def listed(table, point, now):
    """The look-up that the shader does."""
    grid, row = table.grid, np.array([1, 1 / len(table.texels)])
    page = np.clip(np.floor(np.float32(now) * np.float32(grid.pages_a_life)) - table.first_page, 0, table.pages - 1)
    start = read(table, *row * (table.directory + page + 0.5) / ripple.WIDTH)[:2]
    cell = np.floor((point - grid.low) / grid.cell).clip(0, np.array(grid.shape) - 1).astype(int)
    head = read(table, *start + row * np.ravel_multi_index(cell, grid.shape) / ripple.WIDTH)
    blocks = range(-(-int(head[3]) // ripple.BLOCK))
    assert len(blocks) <= table.blocks
    addresses = [each for block in blocks for each in read(table, *start + row * (head[:2] + block / ripple.WIDTH))]
    return [tuple(read(table, *row * (address + 0.5 / ripple.WIDTH))) for address in addresses if address >= 1]


def random_hits(random, count, extent, span):
    return ripple.Hits(
        random.random((count, 3)) * extent,
        random.uniform(-span, span, count),
        np.ones(count),
        random.uniform(0.2, 2, count),
    )


sides = st.sampled_from([0, 0.3, 2, 40])


@given(
    st.integers(0, 300),
    st.tuples(sides, sides, sides),
    st.sampled_from([0.1, 3, 2000]),
    st.floats(0.01, 1),
    st.floats(0, 0.5),
    st.booleans(),
)
def test_no_hit_is_dropped_or_counted_twice(count, extent, span, width, roughness, flashes):
    random = np.random.default_rng(count)
    hits = random_hits(random, count, extent, span)
    box = np.zeros(3), np.array(extent, float)
    table = ripple.Tabulator().table(hits, *box, width, roughness, shapes=ripple.Shapes(flash=flashes))
    assert np.abs(table.texels).max() <= 65_504
    stored = np.column_stack([hits.place, hits.birth / ripple.WIDTH]).astype(np.float32)
    for near in range(0, count, 3):
        point, now = (hits.place[near] + random.normal(0, 0.4, 3)).clip(0, extent), hits.birth[near] + random.random()
        noise = random.choice([0, 1, random.random()])
        age, distance = now - hits.birth, np.linalg.norm(point - hits.place, axis=1) / hits.scale
        ahead = distance + roughness * noise - age
        lit = (age > 0) & (age < 1) & (distance < 1) & (ahead > 0) & (ahead < np.minimum(age, width))
        lit |= flashes & (age >= 0) & (age < ripple.FLASH_TIME) & (distance < ripple.FLASH_SIZE)
        found = listed(table, point, now - table.grid.lag * noise)
        assert len(found) == len(set(found)) and set(map(tuple, stored[lit])) <= set(found)
    assert not listed(table, np.zeros(3), -span - 5) and not listed(table, np.zeros(3), span + 5)


def test_a_table_too_tall_for_a_graphics_card_is_refused():
    hits = ripple.Hits(np.zeros((2, 3)), np.array([-2e6, 2e6]), np.ones(2), np.ones(2))
    with pytest.raises(HaloError, match="too far apart in time"):
        ripple.Tabulator().table(hits, np.zeros(3), np.ones(3), 0.2, 0.1)


def test_a_hit_at_no_finite_place_is_refused():
    hits = ripple.Hits(np.full((1, 3), np.inf), np.zeros(1), np.ones(1), np.ones(1))
    with pytest.raises(HaloError, match="no finite place"):
        ripple.Tabulator().table(hits, np.zeros(3), np.ones(3), 0.2, 0.1)


@given(st.integers(1, 200))
def test_an_edited_table_equals_a_fresh_one(count):
    hits, used = random_hits(np.random.default_rng(count), count, 3, 10), ripple.Tabulator()
    shape = (np.zeros(3), np.full(3, 3.0), 0.2, 0.1)
    used.table(ripple.Hits(*(column[:-1] for column in hits)), *shape)
    assert np.array_equal(used.table(hits, *shape).texels, ripple.Tabulator().table(hits, *shape).texels)


@given(st.floats(0.2, 5), st.floats(0, 1))
def test_a_loop_holds_every_ring_that_is_alive(length, share):
    hits, now = random_hits(np.random.default_rng(0), 9, 1, 10), 2 + share * length
    ages = now - ripple.looped(hits, 2, length).birth
    expected = ((now - hits.birth) % length)[:, None] + length * np.arange(6)
    assert np.allclose(
        np.sort(ages[(ages > 1e-9) & (ages < 0.999)]), np.sort(expected[(expected > 1e-9) & (expected < 0.999)])
    )


def test_rain_falls_evenly_by_area():
    corners = np.array([[(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(5, 0, 0), (6, 0, 0), (5, 0, 1)]], float)
    drops = point_maths.rain(corners, 20_000, np.random.default_rng(0), np.array([1, 1, 3]))
    assert abs((drops[:, 0] > 4).mean() - 0.75) < 0.01 and np.allclose(
        drops[drops[:, 0] < 4].mean(axis=0), (1 / 3, 1 / 3, 0), atol=0.01
    )


@given(st.integers(0, 999), st.booleans())
def test_points_are_carried_by_a_transform_and_by_nothing_else(seed, is_flat):
    random = np.random.default_rng(seed)
    points = random.normal(size=(20, 3)) * (1, 1, not is_flat)
    moved = points @ random.normal(size=(3, 3)) + random.normal(size=3)
    assert np.allclose(point_maths.carried(points[9:], points[:9], moved[:9]), moved[9:])
    moved[0] += 0.1
    assert point_maths.carried(points[9:], points[:9], moved[:9]) is None
