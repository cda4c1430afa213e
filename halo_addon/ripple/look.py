"""What a ripple's shaders need to know at each frame. Lengths are in reaches and times in lives."""

from functools import lru_cache

from ..core.color import RGB
from ..kernels.canvas import Canvas
from ..looks import view
from ..looks.arrays import ArrayShading, value_of
from ..looks.shading import Uniforms
from ..timeline.moment import Moment

CORRECTED = ("unbleached", "filmic")  # the uniforms that hold the light for AgX and for Filmic
NAMES = ("rings", "light", *CORRECTED, "shield")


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
        "light": (red, green, blue, 0),
        "unbleached": _unbleached((red, green, blue), is_filmic=False),
        "filmic": _unbleached((red, green, blue), is_filmic=True),
        "shield": (values.surface, values.rim, values.hexagons, values.reach / values.hexagon_size),
    }
