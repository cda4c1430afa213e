"""What every source does."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene

from ...arrays import GOLDEN, Array, chunks
from ...timeline.moment import Moment


class Source:
    """Returns the very same object for as long as the data behind it is unchanged."""

    def __init__(self) -> None:
        self._stamp: Hashable = None
        self._loaded: Any = None

    def prepare(self, obj: Object) -> None:
        """Called when a person or a script changes a link, where the scene may be read freely."""

    def inspect(self, obj: Object, evaluated: Object, scene: Scene) -> None:
        """Called after any edit to the object."""

    def follow(self, obj: Object, depsgraph: Depsgraph, start: float) -> bool:
        """Called at every update. Returns whether the particles must be drawn again, though the moment is the same."""
        return False

    def upstream(self, obj: Object) -> list[Object]:
        """The objects that it follows, whose animation a bake depends on."""
        return []

    def own_blocks(self, obj: Object) -> list[ID]:
        """The data-blocks that go when the effect does, besides those in the object's properties."""
        return []

    def stamp(self, obj: Object, moment: Moment) -> Hashable:
        raise NotImplementedError

    def load(self, obj: Object, moment: Moment) -> Any:
        raise NotImplementedError

    def notice(self, obj: Object, changed: Mapping[int, Any]) -> bool:
        """Whether one of Blender's updates, given by session_uid, concerns this source."""
        return False

    def digest(self, obj: Object, moment: Moment) -> list[float]:
        """A few numbers for what a bake takes from the source: the same, but for rounding, on any machine."""
        return []

    def read(self, obj: Object, moment: Moment) -> Any:
        stamp = self.stamp(obj, moment)
        if self._loaded is None or stamp != self._stamp:
            self._loaded = None
            self._loaded, self._stamp = self.load(obj, moment), stamp
        return self._loaded


def weighed(array: Array) -> list[float]:
    """Its shape, and sums that change when any number in it changes or moves."""
    flat, sums = array.ravel(), np.zeros(2)
    for part in chunks(len(flat)):
        places = np.arange(part.start, part.stop)
        sums += [(flat[part] * np.sin(places * pace)).sum() for pace in (GOLDEN, math.e)]
    return [*map(float, array.shape), *sums.tolist()]
