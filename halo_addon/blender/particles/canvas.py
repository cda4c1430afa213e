"""A canvas whose arrays are the attributes of a point cloud or a mesh."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Mesh, PointCloud

from ...arrays import Array
from ...kernels.canvas import WIDTHS, Canvas
from .. import compat

TYPES = {1: "FLOAT", 3: "FLOAT_VECTOR", 4: "FLOAT_COLOR"}
PROBES, MORE_PROBES = 8, 500  # points watched to tell whether the bounds have moved
SLACK = 0.1  # share of their size by which the viewport's bounds may lag


class _Memory:
    def __init__(self, address: int, shape: tuple[int, ...]) -> None:
        self.__array_interface__ = {"version": 3, "shape": shape, "typestr": "<f4", "data": (address, False)}


@lru_cache(256)  # Blender reuses the same few addresses
def _view_at(address: int, shape: tuple[int, ...]) -> Array:
    return np.asarray(_Memory(address, shape))


class AttributeCanvas(Canvas):
    """Kernels write straight into Blender's memory, which saves a copy of every array on every frame.

    Asking an attribute for its data makes Blender give the data-block an array of its own, so no other
    copy is touched. Views are valid only inside `with canvas.opened(...)`, and nothing may keep one.
    """

    def __init__(self, count: int, data: Mesh | PointCloud) -> None:
        super().__init__(count)
        self._data = data
        self._attributes: Any = data.attributes
        # Any property's update sends the data on. update_tag() also has all visibility worked out again.
        self._some_property = data.path_resolve("use_fake_user", False)
        self._plain: set[str] = set()
        self._probed: tuple[Any, float] | None = None
        self._box: Array | None = None  # round some of the points, when Blender last measured them all
        self._last: list[float] | None = None  # where the last point was put

    def opened(self, exact_bounds: bool) -> "AttributeCanvas":
        self._exact_bounds = exact_bounds
        self._names: set[str] | None = None
        return self

    def __enter__(self) -> "AttributeCanvas":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if (position := self._arrays.get("position")) is not None:
                self._last = position[-1].tolist()
                if self._has_moved(position):
                    compat.tag_positions_changed(self._data, self._renew_radii)
            if self._arrays and self._exact_bounds:
                self._data.update_tag()
            elif self._arrays:
                self._some_property.update()
        finally:
            self._arrays.clear()

    def was_transformed(self) -> bool:
        """By someone else, as with Apply Scale."""
        return self._last is not None and self._last != list(self._attributes["position"].data[-1].vector)

    def _renew_radii(self) -> None:
        radii = self["radius"].copy()
        self.remove(("radius",))
        self["radius"][:] = radii

    def _has_moved(self, position: Array) -> bool:
        """Measuring the points takes a third as long as moving them, so the viewport does so only when it must.

        A few points tell whether anything has moved far, and then some more whether the whole has.
        """
        if self._exact_bounds:
            self._probed = self._box = None
            return True
        probes = position[:: self.count // PROBES | 1].tobytes()
        now = memoryview(probes).cast("f")
        if self._probed and math.dist(now, self._probed[0]) <= self._probed[1]:
            return False
        some = position[:: self.count // MORE_PROBES | 1].T.copy()
        box = np.concatenate([some.min(axis=1), some.max(axis=1)])
        slack = SLACK * float((box[3:] - box[:3]).max())
        self._probed = now, slack * math.sqrt(PROBES)
        if self._box is not None and np.abs(box - self._box).max() <= 2 * slack:
            return False
        self._box = box
        return True

    def has(self, name: str) -> bool:
        if self._names is None:
            self._names = set(self._attributes.keys())
        return name in self._names or name in self._arrays

    def remove(self, names: tuple[str, ...]) -> None:
        for name in names:
            self._arrays.pop(name, None)
            if attribute := self._attributes.get(name):
                self._attributes.remove(attribute)

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = self._view(name)
        return self._arrays[name]

    def _view(self, name: str) -> Array:
        width, attributes = WIDTHS.get(name, 1), self._attributes
        attribute = attributes.get(name)
        if attribute is not None and attribute.data_type != TYPES[width]:
            attributes.remove(attribute)
            attribute = None
        items = (attribute or attributes.new(name, TYPES[width], "POINT")).data
        address = items[0].as_pointer()
        if name not in self._plain and items[-1].as_pointer() - address == 4 * width * (len(items) - 1):
            self._plain.add(name)
        if len(items) != self.count or name not in self._plain:
            raise RuntimeError(f"attribute '{name}' is not a plain array of {self.count} items")
        return _view_at(address, self.shape(name))
