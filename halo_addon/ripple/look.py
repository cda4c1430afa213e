"""What a ripple's shaders need to know at each frame. Lengths are in reaches and times in lives."""

from functools import lru_cache
from typing import Any, NamedTuple

from ..core.color import RGB
from ..kernels.canvas import Canvas
from ..looks import view
from ..looks.arrays import ArrayShading, value_of
from ..looks.particle import Look
from ..looks.shading import Shading, SpotShading, Uniforms
from ..timeline.moment import Moment

CORRECTED = ("unbleached", "filmic")  # the uniforms that hold the light for AgX and for Filmic
NAMES = ("rings", "light", *CORRECTED, "shield")


class Style(NamedTuple):
    """What does not change from frame to frame."""

    is_shield: bool = False
    bends: bool = False  # its surface, at any frame
    waves: float = 1.0
    flash: float = 0.0


class SparkLook(Look):
    """sparks.py works out each point's light, so it needs no uniforms."""

    def paint(self, shading: Shading) -> tuple[Any, Any]:
        return shading.tint(), 1.0

    def light(self, shading: Shading) -> Any:
        return shading.tint() * (shading.attribute("random") + 0.3)

    def coverage(self, shading: SpotShading) -> Any:
        off_centre = shading.off_centre()
        return shading.math("MAXIMUM", 1 - off_centre * off_centre, 0)


@lru_cache(64)
def _unbleached(light: RGB, is_filmic: bool) -> tuple[float, float, float, float]:
    """Worked out here, as it is the same at every pixel."""
    shading = ArrayShading(Canvas(1), {}, {})
    red, green, blue = value_of(view.unbleached(shading, shading.color(light), is_filmic)).ravel().tolist()
    return red, green, blue, 0


def uniforms(moment: Moment) -> Uniforms:
    values, frame = moment.values, moment.frame
    if moment.loop:
        frame = moment.start + (frame - moment.start) % (moment.loop * moment.fps)
    red, green, blue = (part * values.brightness for part in values.color)
    return {
        "rings": (
            values.width / values.reach,
            values.roughness / values.reach,
            values.grain,
            frame / (values.life * moment.fps),
        ),
        "light": (red, green, blue, values.bump * values.reach),  # EEVEE allows too few uniforms for one more
        "unbleached": _unbleached((red, green, blue), is_filmic=False),
        "filmic": _unbleached((red, green, blue), is_filmic=True),
        "shield": (values.surface, values.rim, values.hexagons, values.reach / values.hexagon_size),
    }
