"""What an effect can declare that it does. Each brings its settings, and works with no code in the effect."""

from ..core.effect import Feature
from ..core.settings import Choice, Integer, Link, Number, Switch, Use
from . import fields
from .common import INTERACTION, LOOK, MOTION, OUTPUT, frame, length, seconds

_BLENDS = (
    ("ADD", "Particles add their light to what is behind them. For dark scenes"),
    ("NORMAL", "Particles cover what is behind them, in their own colours. For daylight, dark logos and depth passes"),
)
_BLEND = Choice(
    "blend", "ADD", "Whether particles add light to what is behind them, or cover it", _BLENDS,
    section=LOOK, use=Use.FIXED,
)  # fmt: skip
_LIGHT_SCENE = Switch(
    "light_scene", False, "Let the effect cast light on other objects in Cycles. Slower to render",
    section=OUTPUT, use=Use.FIXED,
)  # fmt: skip
_VIEWPORT_AMOUNT = Number(
    "viewport_amount", 100.0, "Share of the particles shown in the viewport. Renders, bakes and exports get all",
    0.1, 100, unit="percent", title="Viewport", section=OUTPUT, use=Use.FIXED, portable=False,
)  # fmt: skip
_EXTRA_ATTRIBUTES = Switch(
    "extra_attributes", False,
    "Also write 'velocity' and 'color' attributes, for your own nodes and Blender's exporters. Slower to play",
    title="Velocity & Color", section=OUTPUT, use=Use.FIXED, portable=False,
)  # fmt: skip
# It has points of its own, which can be thinned in the viewport, pushed by fields, and exported.
PARTICLES = Feature("particles", (_BLEND, _VIEWPORT_AMOUNT, _EXTRA_ATTRIBUTES, _LIGHT_SCENE, *fields.SETTINGS))


def covers(blend: str) -> bool:
    """Whether particles with this `blend` hide what is behind them."""
    return blend == "NORMAL"


# The Play tool and other objects can switch `hover`. What that does is up to the kernel.
HOVER = Feature(
    "hover",
    (
        Switch("hover", False, "The pointer is on the effect", section=INTERACTION, use=Use.SUMMED),
        Number(
            "zone_size", 1.0, "Radius of the hover zone, as a share of a halo's inner radius or of half the width",
            0.001, 100, (0.05, 2), section=INTERACTION, use=Use.FIXED,
        ),
        Link("zone", None, "An object to use as the hover zone, in place of the sphere",
             section=INTERACTION, use=Use.FIXED, portable=False),
    ),
)  # fmt: skip

TURBULENCE = Feature(
    "turbulence",
    (
        length("turbulence", 0.0, "How far a flowing field pushes the particles", 3, section=MOTION, use=Use.TRACED),
        length("turbulence_size", 6.0, "Width of the field's swirls", 30, 0.001,
               title="Swirl Size", section=MOTION, use=Use.TRACED),
        Number(
            "turbulence_rate", 0.1, "Times a second that the field changes",
            0, 100, (0, 1), title="Swirl Rate", section=MOTION, use=Use.SUMMED,
        ),
    ),
)  # fmt: skip

# The kernel is drawn again at earlier times. Fireworks do not declare this, as they shed trails of their own.
TRAILS = Feature(
    "trails",
    (
        Integer("trail_steps", 0, "Copies of each particle in its trail. 0 is no trail", 0, 64,
                section=LOOK, use=Use.FIXED),
        seconds("trail_time", 0.5, "How far back in time a trail reaches", 4, 0.001, section=LOOK),
        Switch("stay_behind", True, "Trails and emitted particles stay where they are in the world as the object moves",
               section=LOOK, use=Use.FIXED, in_older_files=False),
    ),
)  # fmt: skip

LOOP = Feature("loop", (seconds("loop", 0.0, "Repeat exactly after this long. 0 is off", 20),))

# With these switches on, the kernel is told where the camera is, and which way is down.
FACE_CAMERA = Feature("face camera", (Switch("face_camera", False, "Turn the picture to the scene's camera"),))
WORLD_GRAVITY = Feature(
    "world gravity",
    (
        Switch(
            "world_gravity", True, "Sink toward the world's ground, however the object is turned",
            section=MOTION, use=Use.FIXED, in_older_files=False,
        ),
    ),
)  # fmt: skip

HITS = Feature("hits")  # it lies on a user's mesh, and has a list of hits there
SHELL = Feature("shell")  # it bursts, and so can be part of a show
PICTURE = Feature("picture")  # it draws its `picture`

# The settings of each hit, besides its place.
HIT = (
    frame("frame", "Frame at which it lands"),
    Number("strength", 1.0, "Brightness of its ring", 0, 1000, (0, 4), use=Use.FIXED),
    Number("scale", 1.0, "Size of its ring", 0.01, 100, (0.1, 4), use=Use.FIXED),
)
