"""What a ripple's nodes need to know at each frame. Lengths are in reaches and times in lives."""

from ..kernels.moment import Moment
from .shading import Uniforms


def uniforms(moment: Moment) -> Uniforms:
    values, frame = moment.values, moment.frame
    if values.loop:
        frame = moment.start + (frame - moment.start) % (values.loop * moment.fps)
    red, green, blue = (part * values.brightness for part in values.color)
    return {
        "rings": (
            values.width / values.reach,
            values.roughness / values.reach,
            values.grain,
            frame / (values.life * moment.fps),
        ),
        "light": (red, green, blue, 0),
        "shield": (values.surface, values.rim, values.hexagons, values.reach / values.hexagon_size),
    }
