"""Features for effects that take a shape, morph into others, or dissolve."""

from typing import Any

from ..core.effect import Feature
from ..core.settings import Choice, Number, Section, Switch, Use, Vector
from ..core.shape_settings import MAX_SHAPES, Shape, Shapes
from .common import INTERACTION, MOTION, factor, length, seconds

SOURCE = "blender.shapes.source.ShapeSource"
TIMED = ("morph", "dissolve", "write", "erase")  # their keys are the effect's story, so a saved preset keeps them

_PARTS = (
    ("AUTO", "Its surface, or its lines if it has none"),
    ("SURFACE", "Its faces, or all of a picture or a text"),
    ("OUTLINE", "The outline of a picture or a text, or a mesh's open and sharp edges"),
    ("EDGES", "Every edge"),
    ("VOLUME", "The inside of a closed mesh"),
)
SPREAD_ON = Choice("spread_on", "AUTO", "The part of the shape that the particles are on", _PARTS, use=Use.LAYOUT)
THICKNESS = length("thickness", 0.0, "How far the particles are scattered about the shape", 1)
SPIN = Number("spin", 0.0, "Degrees a second that the shape turns", -36_000, 36_000, (-180, 180),
              section=MOTION, use=Use.SUMMED)  # fmt: skip


def _placing(size: float, upright: bool, **more: Any) -> tuple[Any, ...]:
    tip = "Width of a picture, a text or a built-in shape, across its longer side" + ". 0 is the effect's" * (not size)
    return (
        length("shape_size", size, tip, 30, use=Use.TRACED, **more),
        Switch("upright", upright, "Stand flat shapes up, to be read from the front", use=Use.FIXED, **more),
        Switch("shape_colors", True, "Take the colours of a picture or a model", use=Use.FIXED, **more),
    )


# Its particles rest on its `shape`, or come from it.
SHAPE = Feature(
    "shape", (Shape("shape", "sphere", "What the particles are on", use=Use.FIXED), SPREAD_ON, *_placing(4.0, True))
)

_MORPHING: dict[str, Any] = {"section": Section.MORPH}
_EASES = (
    ("SMOOTH", "Each particle starts and arrives gently"),
    ("LINEAR", "At a steady pace"),
    ("IN", "Starts gently, and arrives at full speed"),
    ("OUT", "Starts at full speed, and arrives gently"),
)
_ORDERS = (
    ("NOISE", "In patches"),
    ("ACROSS", "From left to right"),
    ("OUTWARD", "From the middle outward"),
    ("RANDOM", "Each particle at a time of its own"),
)
TARGET_OPTIONS = (
    SPREAD_ON,
    Number("scale", 1.0, "Its width, as a share of Shape Size", 0, 1000, (0, 3), use=Use.FIXED),
    length("thickness", 0.0, THICKNESS.tip, 1, use=Use.FIXED),
    Number("spin", 0.0, SPIN.tip, SPIN.low, SPIN.high, SPIN.soft, use=Use.FIXED),
)
MORPH = Feature(
    "morph",
    (
        Shapes("morph_to", [], "The shapes that it can become, in order",
               options=TARGET_OPTIONS, use=Use.FIXED, **_MORPHING),
        Number("morph", 0.0, "0 is the effect itself, 1 the first shape, 2 the second, and so on",
               0, MAX_SHAPES, (0, 4), use=Use.TRACED, **_MORPHING),
        Number("morph_stagger", 0.4, "How much later the last particle sets off than the first", 0, 0.95,
               unit="factor", title="Stagger", **_MORPHING),
        Choice("morph_order", "NOISE", "Which particles set off first", _ORDERS,
               title="Order", use=Use.FIXED, **_MORPHING),
        Choice("morph_easing", "SMOOTH", "How each particle's speed changes on its way", _EASES,
               title="Easing", use=Use.FIXED, **_MORPHING),
        Number("morph_swirl", 0.3, "How far the paths curve aside. 0 is straight", -10, 10, (-1, 1),
               title="Swirl", **_MORPHING),
        *_placing(0.0, False, **_MORPHING),
        Switch("morph_on_hover", False, "Under the pointer, morph one shape further",
               section=INTERACTION, use=Use.FIXED),
        seconds("hover_time", 1.2, "Time that the morph takes under the pointer", 5, 0.01, section=INTERACTION),
    ),
)  # fmt: skip

# For an effect whose particles have a size of their own, which may be far too large for a thin logo.
SHAPE_LIGHT = Number(
    "shape_light", 1.2, "Most light that a shape gets: particles shrink to keep to it. 1 gives true colours",
    0, 10_000, (0, 5), **_MORPHING,
)  # fmt: skip

_DISSOLVING: dict[str, Any] = {"section": Section.DISSOLVE}
_FIXED: dict[str, Any] = _DISSOLVING | {"use": Use.FIXED}
_FRONTS = (
    ("DIRECTION", "A front sweeps across in one direction"),
    ("POINT", "A front spreads from a point"),
    ("NOISE", "Holes open all over"),
)
DISSOLVE = Feature(
    "dissolve",
    (
        factor("dissolve", 0.0, "0 is whole, and 1 has blown away. Run it backward to assemble",
               use=Use.TRACED, **_DISSOLVING),
        Choice("dissolve_front", "DIRECTION", "Where the particles leave first", _FRONTS, title="Front", **_FIXED),
        Vector("dissolve_direction", (1, 0, 0), "The way that the front travels", title="Direction", **_FIXED),
        Vector("dissolve_point", (0, 0, 0), "Where the front starts", "length", title="Point", **_FIXED),
        factor("dissolve_roughness", 0.2, "How ragged the front is", title="Roughness", **_FIXED),
        Number("dissolve_flight", 0.7, "How long each particle flies, beside the time that the front takes",
               0.01, 10, (0.1, 2), title="Flight", **_FIXED),
        Vector("dissolve_wind", (-0.3, 0, 0.25), "How far the particles blow, in widths of the shape",
               title="Wind", **_DISSOLVING),
        Number("dissolve_swirl", 0.5, "How much the wind curls", 0, 10, (0, 2), title="Swirl", **_DISSOLVING),
    ),
)  # fmt: skip
