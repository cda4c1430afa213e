"""Forms: particles at rest on a shape."""

from ..core.effect import ParticleEffect, with_defaults
from ..core.settings import FAR, Choice, Gradient, Number, Section, Switch, Use
from . import common, features, shapes
from .common import LOOK, MOTION, factor, length

COLOR_SOURCES = (
    ("ALONG", "The gradient runs along the lines, or from left to right over a surface"),
    ("HEIGHT", "The gradient runs from bottom to top"),
    ("RADIUS", "The gradient runs outward"),
    ("RANDOM", "Each particle picks its own place in the gradient"),
)
EMBERS = [[0, "#FFF0C0"], [0.15, "#FFA030"], [0.5, "#FF4A08"], [1, "#801000"]]

FORM = ParticleEffect(
    "form",
    "Form",
    (
        *shapes.SHAPE.settings,
        common.count(60_000),
        common.SEED,
        shapes.THICKNESS,
        length("particle_size", 0.0, "Diameter of a particle. 0 fits it to the shape and the count", 0.3),
        Number("fill", 2.2, "Diameter of a fitted particle, in gaps between neighbours", 0, 100, (0.3, 5)),
        factor("size_spread", 0.3, "How much the particles' sizes vary"),
        common.START_FRAME,
        common.SPEED,
        shapes.SPIN,
        Number("flow", 0.0, "Speed of the particles along a curve, an outline or edges", -FAR, FAR, (-5, 5), "speed",
               section=MOTION, use=Use.SUMMED),
        factor("write", 1.0, "How much of the shape has been drawn. Key it to write the shape on",
               section=MOTION, use=Use.TRACED),
        factor("erase", 0.0, "How much of the shape has been rubbed out again, from its start",
               section=MOTION, use=Use.TRACED),
        *with_defaults(features.TURBULENCE.settings, turbulence_size=1.5),
        common.gradient(["#30C0FF", "#C060FF"], "Colours of the particles, where the shape has none"),
        Choice("color_by", "ALONG", "What the gradient follows", COLOR_SOURCES, section=LOOK, use=Use.FIXED),
        common.brightness(2.0),
        common.SOFTNESS,
        *common.twinkle(0.3),
        factor("scanlines", 0.0, "Strength of level bands of light, as in a hologram", section=LOOK),
        length("scanline_size", 0.12, "Distance from one band to the next", 1, 0.0001, section=LOOK),
        Number("scanline_rate", 1.5, "Bands a second that pass upward", -1000, 1000, (-5, 5),
               section=LOOK, use=Use.SUMMED),
        *shapes.DISSOLVE.settings,
        Switch("vanish", False, "Show the shape's object as it is, and have it vanish where the particles leave",
               title="Object Vanishes", section=Section.DISSOLVE, use=Use.FIXED),
        Number("ember", 0.0, "How brightly the particles burn as they leave. 0 keeps their colours", 0, 100, (0, 5),
               section=Section.DISSOLVE),
        Gradient("ember_gradient", EMBERS, "Colours of the embers as they fly", section=Section.DISSOLVE),
    ),
    features=(
        *(features.PARTICLES, features.HOVER, features.TURBULENCE, features.TRAILS, features.LOOP),
        *(shapes.SHAPE, shapes.MORPH, shapes.DISSOLVE),
    ),
    kernel="kernels.forms.form.Form",
    look="looks.form.FormLook",
    source=shapes.SOURCE,
    live="blender.shapes.live.LiveForm",
    limit=common.limit_with_trails,
    hover_radius=lambda values: values.shape_size / 2,
    width=lambda values: values.shape_size,
)  # fmt: skip
