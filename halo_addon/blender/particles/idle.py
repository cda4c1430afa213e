"""Frees the points of bursts that are over, yet to come or baked, so that a long show stays small.

The last few keep theirs, so that scrubbing over them makes nothing anew.
"""

from weakref import WeakKeyDictionary, WeakSet

from .. import runtime
from ..context import exists
from ..datablocks import discard, discard_all
from ..shows import handle as handles
from . import own_material
from .points import PointWriter

MAX_POINTS = 50_000

_resting: WeakKeyDictionary[PointWriter, int] = WeakKeyDictionary()  # with their points, oldest first
_freed: WeakSet[PointWriter] = WeakSet()


def rest(points: PointWriter) -> None:
    if points in _freed and not points.has_kernel:
        return
    _freed.discard(points)
    _resting[points] = points.count_held()
    _keep_at_most(MAX_POINTS)


def _keep_at_most(count: int) -> None:
    while sum(_resting.values()) > count:
        del _resting[oldest := next(iter(_resting))]
        if exists(oldest.obj) and oldest.obj.mode != "EDIT":
            oldest.clear()
            _freed.add(oldest)


def wake(points: PointWriter) -> None:
    _resting.pop(points, None)
    _freed.discard(points)
    own_material.borrow(points.obj)


def empty(points: PointWriter) -> None:
    """At once, so that duplicates of the effect start with no points."""
    points.clear()
    if points.count_held():
        discard(points.geometry.replace_data(points.obj))
    discard(own_material.give_back(points.obj))


def shrink_for_saving() -> None:
    """A show's burning shells are emptied too, as a finale has millions of points. The next update draws them again."""
    for live in runtime.known():
        if handles.find(live.obj) and not (live.bake or live.obj.library or live.obj.mode == "EDIT"):
            points: PointWriter = live.points  # pyright: ignore[reportAttributeAccessIssue]
            if points not in _freed or points.has_kernel:
                rest(points)
                live.redraw()
    _keep_at_most(0)
    # Before 5.1, a point cloud keeps its positions until it is replaced, which is too slow for playback.
    holding = [points for points in _freed if exists(points.obj) and points.count_held() and not points.has_kernel]
    discard_all([points.geometry.replace_data(points.obj) for points in holding if not points.obj.library])
    idle = [points.obj for points in _freed if exists(points.obj) and not points.obj.library]
    discard_all([copy for obj in idle if (copy := own_material.give_back(obj))])
