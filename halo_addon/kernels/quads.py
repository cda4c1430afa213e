"""Sparks as separate quads, for kernels whose geometry is a mesh."""

from typing import Protocol

import numpy as np

from ..arrays import Array
from .canvas import Kernel

SPARK_UV, CELL_UV = "Spark", "Cell"  # the names of the UV maps
CORNER_UVS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
CORNERS = np.insert(CORNER_UVS - 0.5, 1, 0, axis=1)  # of a unit quad in XZ that faces -Y


class QuadKernel(Kernel, Protocol):
    stamp: int  # equal stamps mean equal meshes
    colors: Array | None  # the picture, a pixel to a cell

    def cell_uvs(self) -> Array: ...
