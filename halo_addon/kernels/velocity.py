"""Velocity for any kernel, from where it puts the particles a little before and after."""

import numpy as np

from ..timeline.moment import Moment
from .canvas import Canvas, Kernel

REACH = 0.25  # frames either side: the default shutter, and long enough to stand clear of float32's noise


def draw_with_velocity(kernel: Kernel, moment: Moment, canvas: Canvas) -> None:
    """Draw the moment, and write each point's velocity in units a second."""
    velocity = canvas["velocity"]
    kernel.draw(moment.at(moment.frame - REACH), canvas)
    np.copyto(velocity, canvas["position"])
    kernel.draw(moment.at(moment.frame + REACH), canvas)
    np.subtract(canvas["position"], velocity, out=velocity)
    velocity *= np.float32(moment.fps / (2 * REACH))
    kernel.draw(moment, canvas)
