"""The table of hits: whatever ring can touch a point at some time is listed for it."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from halo_addon.kernels import ripple, surface


def listed(table, point, now):
    """The look-up that the shader does."""
    texels, grid = table.texels.reshape(-1, 4), table.grid
    page = np.clip(np.floor(np.float32(now) * np.float32(grid.pages_a_life)) - table.first_page, 0, table.pages - 1)
    start = int(texels[table.directory + int(page), 3] * ripple.WIDTH)
    cell = np.floor((point - grid.low) / grid.cell).clip(0, np.array(grid.shape) - 1).astype(int)
    offset, count = texels[start + np.ravel_multi_index(cell, grid.shape), 2:] * (ripple.WIDTH, 1)
    offset, blocks = int(offset), -(-int(count) // ripple.BLOCK)
    assert blocks <= table.blocks
    addresses = (texels[start + offset : start + offset + blocks].ravel() * ripple.WIDTH).astype(int)
    return (addresses[addresses > 0] // 2 - 1).tolist()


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
)
def test_no_hit_is_dropped_or_counted_twice(count, extent, span, width, roughness):
    random = np.random.default_rng(count)
    hits = random_hits(random, count, extent, span)
    table = ripple.Tabulator().table(hits, np.zeros(3), np.array(extent, float), width, roughness)
    assert np.abs(table.texels).max() <= 65_504
    for near in range(0, count, 3):
        point, now = (hits.place[near] + random.normal(0, 0.4, 3)).clip(0, extent), hits.birth[near] + random.random()
        age, distance = now - hits.birth, np.linalg.norm(point - hits.place, axis=1) / hits.scale
        lit = (
            (age > 0)
            & (age < 1)
            & (distance < 1)
            & (distance + roughness > age)
            & (distance < age + np.minimum(age, width))
        )
        found = listed(table, point, now)
        assert len(found) == len(set(found)) and set(np.flatnonzero(lit)) <= set(found)
    assert not listed(table, np.zeros(3), -span - 5) and not listed(table, np.zeros(3), span + 5)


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
    drops = surface.rain(corners, 20_000, np.random.default_rng(0), np.array([1, 1, 3]))
    assert abs((drops[:, 0] > 4).mean() - 0.75) < 0.01 and np.allclose(
        drops[drops[:, 0] < 4].mean(axis=0), (1 / 3, 1 / 3, 0), atol=0.01
    )
