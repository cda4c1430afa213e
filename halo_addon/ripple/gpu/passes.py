"""Adds ripples' light to the frame buffer that is bound."""

from collections.abc import Sequence
from typing import Any

from ...engine import occluders, shaders
from ...engine.view import View
from ...looks import view as view_transform
from .. import props
from . import program
from .ripple import Geometry, Ripple


def draw(ripples: Sequence[Ripple], view: View, share: float, hidden_by: object) -> None:
    """Each is drawn once for every spot at which `hidden_by` has distances, which smooths all its edges."""
    batches: dict[Geometry, Any] = {}
    tables: dict[int, Any] = {}
    for ripple in ripples:
        geometry, table = ripple.geometry, ripple.hits.table
        if geometry not in batches:
            batches[geometry] = shaders.batch("TRIS", geometry.inputs, geometry.triangles)
        if id(table) not in tables:
            tables[id(table)] = shaders.texture(table.texels)
        textures = {"table": tables[id(table)]} | ({"occluders": hidden_by} if hidden_by else {})
        if 0 < ripple.opacity < 1:
            textures["front"] = _front(ripple, view)
        style, prop = ripple.style, ripple.prop if ripple.opacity else ""
        variant = program.Variant(
            is_shield=style.is_shield,
            is_ball=style.is_shield and ripple.hits.ball[3] > 0,
            are_alike=table.alike,
            is_crowded=table.grid.lag > 0,
            is_occluded="occluders" in textures,
            is_tinted="front" in textures,
            is_lit=any(ripple.uniforms["light"][:3]),
            flashes=table.grid.flashes,
            bends=style.bends,
        )
        spots = _spots(view)[:: 2 if prop in props.WATERS else 1]  # water is costly, and has no outline
        for spot in spots:
            params = _params(ripple, view, spot, share / len(spots))
            shaders.draw(program.shader(variant, prop), batches[geometry], params, **textures)


def _shear(view: View) -> tuple[float, float]:
    """Of a view through one point of the lens."""
    across, up, back = view.to_view.to_3x3().row[:]
    return across.dot(back), up.dot(back)


def _spots(view: View) -> Sequence[tuple[float, float]]:
    """The views through a lens are many, so each quarter of them draws one spot."""
    across, up = _shear(view)
    if max(abs(across), abs(up)) < 1e-5:
        return occluders.SPOTS
    # Opposite points of the lens draw the same spot, or the spots would shift the focus.
    return [occluders.SPOTS[2 * (across * up > 0) + (abs(across) > abs(up))]]


def _front(ripple: Ripple, view: View) -> Any:
    """The distances of the mesh alone, through the middle of the lens."""
    state, to_view = shaders.gpu.state, view.to_view.copy()
    blend, depth_test = state.blend_get(), state.depth_test_get()
    for axis, shear in enumerate(_shear(view)):
        to_view.row[axis] -= to_view.row[2] * shear
        to_view[axis][3] -= shear * view.focus
    mesh = occluders.Occluder(ripple.geometry.inputs["point"], ripple.geometry.triangles, [ripple.to_world])
    found = occluders.distances([mesh], view._replace(to_view=to_view))
    state.blend_set(blend)
    state.depth_test_set(depth_test)
    return found


def _params(ripple: Ripple, view: View, spot: tuple[float, float], share: float) -> Any:
    hits, to_view = ripple.hits, view.to_view @ ripple.to_world
    table, grid = hits.table, hits.table.grid
    _, _, is_filmic, bleaches = view_transform.uniforms(view.view_transform)["view"]
    color = ripple.uniforms["filmic" if is_filmic else "unbleached" if bleaches else "light"]
    return shaders.block(
        to_view,
        to_view.to_3x3().inverted_safe().transposed().to_4x4(),
        view.projection,
        (*view.size, *spot),
        (*_shear(view), view.focus, to_view.is_negative),
        (*(part * share for part in color[:3]), 1 - ripple.opacity),
        (*hits.scale, 1.5 * view.blur + 0.5),  # a view may be nudged so far, and the mesh must not then hide itself
        hits.ball,
        (*grid.low, grid.pages_a_life),
        (*grid.cell, 0),
        (*grid.shape, 0),
        (table.first_page, table.pages, table.directory, 0),
        (ripple.style.flash, ripple.style.waves, ripple.uniforms["light"][3] * hits.scale[0], share),
        ripple.behind,
        *(ripple.uniforms[name] for name in program.UNIFORMS),
    )
