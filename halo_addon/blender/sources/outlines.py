"""Text and SVG: Blender makes the outlines, and we fill them into a picture."""

from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError, ParserCreate

import bpy
import numpy as np
from bpy.types import Object, VectorFont

from ...arrays import Array
from ...core.color import to_srgb
from ...core.errors import HaloError
from ...pictures import raster
from .. import datablocks, paths
from ..attributes import triangles_of

SIZE = 1024
MAX_SVG_BYTES = 20_000_000
STROKE = 0.012  # half the width of a line, as a share of the SVG's size


def _flat_triangles(obj: Object) -> Array:
    mesh = obj.to_mesh()
    points, corners = triangles_of(mesh) if mesh else (np.zeros((0, 3)), np.zeros((0, 3), int))
    return points[corners, :2].astype(float)


def paint_text(text: str, font: VectorFont | None) -> Array:
    if font and not (font.packed_file or font.library or paths.is_built_in(font)):
        try:
            font.pack()
        except RuntimeError:
            raise HaloError(f"Its font, {font.filepath}, is missing") from None
    with datablocks.temporary():
        curve: Any = bpy.data.curves.new("Text", "FONT")
        curve.body, curve.align_x, curve.resolution_u = text, "CENTER", 6
        if font:
            curve.font = font
        return raster.paint([(_flat_triangles(bpy.data.objects.new("Text", curve)), (1, 1, 1))], 2 * SIZE)


def load_svg(path: Path) -> Any:
    """The SVG as a packed image, which can then be painted on like any other."""
    try:
        if path.stat().st_size > MAX_SVG_BYTES:
            raise HaloError(f"An SVG may be at most {MAX_SVG_BYTES:,} bytes")
        with datablocks.temporary() as made:
            _import(path)
            picture = raster.paint(_layers([obj for obj in made("objects") if obj.type == "CURVE"]), SIZE)
    except HaloError as error:
        raise HaloError(f"{path}: {error}.") from None
    image: Any = bpy.data.images.new(path.name, picture.shape[1], picture.shape[0], alpha=True)
    picture[..., :3] = to_srgb(picture[..., :3])
    image.pixels.foreach_set(picture.ravel())
    image.pack()
    return image


def _import(path: Path) -> None:
    if "io_curve_svg" not in bpy.context.preferences.addons:  # pyright: ignore
        raise HaloError("Enable Blender's SVG add-on to read it")
    try:
        with path.open("rb") as file:
            ParserCreate().ParseFile(file)
        bpy.ops.import_curve.svg(filepath=str(path))  # pyright: ignore
    except ExpatError as error:
        raise HaloError(f"It is not a whole SVG file: {error}") from None
    except RuntimeError as error:
        raise HaloError(f"Blender cannot read it: {str(error).strip().splitlines()[-1]}") from None


def _layers(shapes: list[Any]) -> list[tuple[Array, Any]]:
    knots = [point.co[:2] for obj in shapes for spline in obj.data.splines for point in spline.bezier_points]
    size, layers = float(np.ptp(knots, axis=0).max()) if knots else 0.0, []
    for obj in sorted(shapes, key=lambda obj: obj.session_uid):
        material = obj.data.materials[0] if obj.data.materials else None
        if material is None and obj.data.dimensions == "3D":  # the importer reads no strokes, only their paths
            obj.data.bevel_depth, obj.data.bevel_resolution, obj.data.fill_mode = STROKE * size, 1, "FULL"
        layers.append((_flat_triangles(obj), material.diffuse_color[:3] if material else (1, 1, 1)))
    return layers
