"""An effect's kernels, and the geometry that each draws into: the whole, and perhaps the viewport's sample."""

from operator import attrgetter
from typing import Any

from ... import kernels, looks
from ...kernels.canvas import Kernel
from ...kernels.moment import Moment
from ...model.effect import Effect, Values
from ...model.settings import Use
from .. import bodies
from ..scratch import EDITION, discard_all
from . import extras, joined, sample
from .canvas import AttributeCanvas
from .data_images import STAMP


class Drawing:
    def __init__(self, kernel: Kernel, data: Any) -> None:
        self.kernel, self.canvas, self.data_uid = kernel, AttributeCanvas(kernel.count, data), data.session_uid
        self.drawn: tuple[Moment, tuple[str, ...], bool] | None = None


class Drawings:
    def __init__(self, obj: Any, effect: Effect, source: Any) -> None:
        self._obj, self._effect, self._source = obj, effect, source
        self._body, self._look = bodies.of(effect), looks.of(effect)
        self._layout_of = attrgetter("seed", *effect.named(Use.LAYOUT))
        self._layout: Any = None
        self._laid_out_for: tuple[Values, Any] = None, None
        self._by_share: dict[float, Drawing] = {}

    def forget(self) -> None:
        self._by_share = {}

    def inspect(self) -> None:
        """Called after any edit to the object."""
        if self._body.is_drawn and joined.separate(self._obj):
            discard_all(self.empty(keep_materials=1))
        if whole := self._by_share.get(1.0):
            is_same = whole.data_uid == self._obj.data.session_uid
            if not self._body.fits(self._obj.data, whole.kernel) or (is_same and whole.canvas.was_transformed()):
                self.forget()  # whatever is done to the points by hand is drawn over
            elif whole.drawn and whole.drawn[1]:
                whole.drawn = None  # a gradient may have changed its colours

    def points_held(self) -> int:
        return joined.point_count(self._obj.data)

    def empty(self, keep_materials: int | None = None) -> list[Any]:
        """Give the object geometry with no points. Returns what it had, which is now unused."""
        self.forget()
        replaced = []
        for holder in filter(None, (self._obj, sample.holder_of(self._obj))):
            old, name = holder.data, holder.data.name
            old.name = f".{name}"
            holder.data, holder[EDITION] = self._body.new_data(name, None), old.session_uid
            for material in old.materials[:keep_materials]:
                holder.data.materials.append(material)
            if STAMP in old:
                holder.data[STAMP] = old[STAMP]
            joined.claim(holder.data)
            replaced.append(old)
        return replaced

    def ready(self, moment: Moment, share: float = 1.0) -> Drawing:
        """The drawing of `share` of the particles."""
        values, obj = moment.values, self._obj
        source = self._source.read(obj, moment) if self._source else None
        if values is not self._laid_out_for[0] or source is not self._laid_out_for[1]:
            layout = (self._layout_of(values), kernels.wrappers(values), id(source))
            if layout != self._layout:
                if self._effect.limit:
                    self._effect.limit(values)
                self._layout, self._by_share = layout, {}
            self._laid_out_for = values, source
        holder = obj if share == 1 else sample.holder(obj, self._body)
        drawing = self._by_share.get(share)
        if drawing is None or drawing.data_uid != holder.data.session_uid:
            self._by_share = {kept: each for kept, each in self._by_share.items() if kept == 1 != share}
            self._body.fit(holder, kernel := kernels.build(self._effect, values, share, source))
            joined.claim(holder.data)
            drawing = self._by_share[share] = Drawing(kernel, holder.data)
        return drawing

    def draw(self, moment: Moment, share: float, extra: tuple[str, ...], exact_bounds: bool) -> None:
        """`extra` names the attributes to write besides the kernel's own."""
        drawing = self.ready(moment, share)
        if drawing.drawn in ((moment, extra, True), (moment, extra, exact_bounds)) or not drawing.kernel.count:
            return
        drawing.drawn = None
        with drawing.canvas.opened(exact_bounds) as canvas:
            extras.draw(self._obj, self._look, drawing.kernel, moment, canvas, extra)
        drawing.drawn = moment, extra, exact_bounds
