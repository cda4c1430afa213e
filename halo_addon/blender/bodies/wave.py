"""The shockwave's quads: a ring on the first, and streaks on the rest."""

import math
from typing import Any

from ..nodes.graph import Wire
from .quads import SPARK_UV, Quads


class Wave(Quads):
    solid_alpha = 0.3  # the ring shows there as its whole quad

    def coverage(self, graph: Any) -> Wire:
        peak, width, wisps, churn = graph.uniform("ring")
        off_centre = graph.off_centre()
        heading = graph.vector("NORMALIZE", graph.node("ShaderNodeUVMap", uv_map=SPARK_UV)[0] - (0.5, 0.5, 0))
        inputs = {
            "Vector": heading * 7 + graph.join(0, 0, off_centre * 2.5 + churn),
            "Scale": 1.0,
            "Detail": 4.0,
            "Roughness": 0.7,
        }
        torn = graph.node("ShaderNodeTexNoise", inputs)[0]
        # Wisps trail inward from the crest, and leave its outer edge sharp.
        inside = graph.math("LESS_THAN", off_centre, peak)
        off_peak = (off_centre - peak) / (width * (1 + wisps * inside * torn * torn * torn * 60))
        bell = graph.math("EXPONENT", off_peak * off_peak * (-4 * math.log(2)))
        bell *= 1 + wisps * (
            graph.math("EXPONENT", graph.math("ABSOLUTE", off_centre - peak) / width * -0.35) * torn * 2 - 1
        )
        streak = graph.dot(off_centre)
        return streak + (bell * graph.math("LESS_THAN", off_centre, 1) - streak) * graph.attribute("ring")


BODY = Wave()
