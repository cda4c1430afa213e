"""One size for every effect. It keeps the look, as dots, gradients and speeds grow with it."""

from bpy.types import Object
from mathutils import Vector

from ...core.errors import HaloError
from ...core.settings import FAR, Number, Use
from ...effects import features
from .. import properties, runtime
from ..context import current_context

SIZE = Number("size", 1.0, "Width of the effect. Its dots, gradients and speeds grow with it", 1e-4, FAR, (0.01, 50),
              "length", use=Use.FIXED)  # fmt: skip
ROOM = 1.3  # how much wider than an object an effect is that is fitted to it


def own_width(obj: Object) -> float:
    """In the object's own space."""
    live = runtime.live_of(obj)
    return live.effect.width(live.reader.read(obj))


def size_of(obj: Object) -> float:
    return own_width(obj) * _scale(obj)


def _scale(obj: Object) -> float:
    """Not from its world matrix, which is an update behind."""
    above = (obj.parent.matrix_world @ obj.matrix_parent_inverse).median_scale if obj.parent else 1
    return max(map(abs, obj.scale[:])) * above


def resize(obj: Object, size: float) -> list[str]:
    """Returns the paths of the properties that it changed."""
    size, before = SIZE.check(size), size_of(obj)
    if not before > 0:
        raise HaloError(f"{obj.name!r} has no size to scale: its width or its scale is 0.")
    if not properties.can(obj, features.HITS):
        obj.scale = obj.scale * (size / before)
        return ["scale"]
    live = runtime.live_of(obj)  # the object is the user's, so only the rings grow
    resized = live.effect.resized(live.reader.read(obj)._asdict(), size / before)
    for name, value in resized.items():
        setattr(properties.settings_of(obj), name, value)
    return [properties.data_path(live.effect, name) for name in resized]


def bounds(target: Object) -> tuple[Vector, float] | None:
    """The middle and the width of an object with its children, in the world. None if there is nothing to see."""
    from ..sources import meshes

    points = meshes.points(target, current_context().evaluated_depsgraph_get())
    if not len(points):
        return None
    low, high = points.min(axis=0), points.max(axis=0)
    return (Vector(((low + high) / 2).tolist()), float((high - low).max())) if (high > low).any() else None


def fit(obj: Object, target: Object) -> None:
    if properties.can(obj, features.HITS):
        raise HaloError("A ripple is fitted to its own object as it is added.")
    if not (found := bounds(target)):
        raise HaloError(f"{target.name!r} has no mesh, curve or text to fit an effect to.")
    resize(obj, ROOM * found[1])
    above = obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else None
    obj.location = above.inverted_safe() @ found[0] if above else found[0]
