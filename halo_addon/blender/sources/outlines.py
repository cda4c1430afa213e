"""Plain text in the fonts that only Blender can read: the one that is built into it, and PostScript Type 1."""

import io
import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import bpy
import numpy as np
from bpy.types import VectorFont
from PIL import Image

from ...arrays import Array
from ...core.errors import HaloError
from ...pictures import svg
from ...pictures.lettering import SIZE
from .. import datablocks
from ..attributes import triangles_of


def can_set(text: str) -> bool:
    """Blender does no shaping, which the letters of Western Europe can do without."""
    return bool(re.fullmatch("[\n -~\xa1-\xac\xae-\xff]*", text))


def paint(text: str, font: VectorFont | None) -> Array:
    with datablocks.temporary():
        curve: Any = bpy.data.curves.new("Text", "FONT")
        curve.body, curve.align_x, curve.resolution_u = text, "CENTER", 6
        if font:
            curve.font = font
        mesh = bpy.data.objects.new("Text", curve).to_mesh()
        if not (mesh and mesh.polygons):
            raise HaloError("It has no shapes to draw")
        points, corners = triangles_of(mesh)
    triangles = points[corners, :2].astype(float)
    low, extent = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1))
    width, height = np.maximum(np.round(extent / extent.max() * SIZE), 1)
    scaled = ((triangles - low) / extent * (width, height)).reshape(-1, 6).round(3).tolist()
    drawing = Element("svg", xmlns=svg.NAMESPACE, viewBox=f"0 0 {width} {height}")
    SubElement(drawing, "path", d="".join("M{} {} {} {} {} {}z".format(*each) for each in scaled))
    # An SVG's rows run down and Blender's Y runs up, so the first row is the bottom one.
    alpha = np.asarray(Image.open(io.BytesIO(svg.draw(drawing, SIZE))).getchannel("A")) / np.float32(255)
    return alpha[..., None].repeat(4, axis=2)
