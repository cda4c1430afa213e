"""Writes a kernel's points into geometry: all of them into the object, or the viewport's sample into a second one."""

from typing import Any

from bpy.types import Mesh, Object, PointCloud

from ...core.effect import ParticleEffect, Values
from ...kernels import compose
from ...kernels.canvas import Kernel
from ...kernels.trails import LEFT
from ...looks.particle import Look
from ...timeline.moment import Moment
from ..sources.source import Source
from . import extras, sample
from .canvas import AttributeCanvas
from .geometry import Geometry

OPTIONAL = ("shaped", "tint", "tinted", *LEFT)  # attributes that an earlier kernel may have left for a look to read


class Target:
    """A kernel, and the geometry that it writes to."""

    def __init__(self, kernel: Kernel, data: Mesh | PointCloud) -> None:
        self.kernel, self.canvas, self.data_uid = kernel, AttributeCanvas(kernel.count, data), data.session_uid
        self.written: tuple[Moment, tuple[str, ...], bool] | None = None


class PointWriter:
    def __init__(
        self, obj: Object, effect: ParticleEffect, geometry: Geometry, look: Look, source: Source | None
    ) -> None:
        self.obj, self._effect, self.geometry, self._look, self._source = obj, effect, geometry, look, source
        self._layout: tuple[compose.Layout, int] | None = None
        self._inputs: tuple[Values | None, object] = None, None  # from which the layout was last worked out
        self._by_share: dict[float, Target] = {}

    def forget(self) -> None:
        self._by_share = {}

    def outdate(self) -> None:
        for target in self._by_share.values():
            target.written = None

    @property
    def has_kernel(self) -> bool:
        return bool(self._by_share)

    def count_held(self) -> int:
        return self.geometry.point_count(self.obj.data)

    def clear(self) -> None:
        self.forget()
        for holder in filter(None, (self.obj, sample.holder_of(self.obj))):
            self.geometry.clear(holder)

    def inspect(self) -> None:
        """Called after any edit to the object."""
        data: Any = self.obj.data
        if whole := self._by_share.get(1.0):
            is_same = whole.data_uid == data.session_uid
            if not self.geometry.fits(data, whole.kernel) or (is_same and whole.canvas.was_transformed()):
                self.forget()  # whatever is done to the points by hand is drawn over
            elif whole.written and whole.written[1]:
                whole.written = None  # a gradient may have changed its colours

    def target(self, moment: Moment, share: float = 1.0) -> Target:
        """For `share` of the particles."""
        values, obj = moment.values, self.obj
        source = self._source.read(obj, moment) if self._source else None
        if values is not self._inputs[0] or source is not self._inputs[1]:
            if (layout := (compose.layout(self._effect, values), id(source))) != self._layout:
                if self._effect.limit:
                    self._effect.limit(values)
                self._layout, self._by_share = layout, {}
            self._inputs = values, source
        holder: Any = obj if share == 1 else sample.holder(obj, self.geometry)
        target = self._by_share.get(share)
        if target is None or target.data_uid != holder.data.session_uid:
            self._by_share = {kept: each for kept, each in self._by_share.items() if kept == 1 != share}
            self.geometry.fit(holder, kernel := compose.build(self._effect, values, share, source))
            target = self._by_share[share] = Target(kernel, holder.data)
            target.canvas.remove(OPTIONAL)
        return target

    def write(self, moment: Moment, share: float, extra: tuple[str, ...], exact_bounds: bool) -> None:
        """`extra` names the attributes to write besides the kernel's own."""
        target = self.target(moment, share)
        if target.written in ((moment, extra, True), (moment, extra, exact_bounds)) or not target.kernel.count:
            return
        target.written = None
        with target.canvas.opened(exact_bounds) as canvas:
            extras.draw(self.obj, self._look, target.kernel, moment, canvas, extra)
        target.written = moment, extra, exact_bounds
