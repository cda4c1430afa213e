"""Where the engine meets ripples, whose GPU code is in ripple/gpu/."""

from collections.abc import Sequence

from bpy.types import DepsgraphObjectInstance, Object

from ..blender import properties
from ..effects import features
from ..ripple.gpu import passes, ripple
from .view import View


def read(instance: DepsgraphObjectInstance, behind: tuple[float, ...] | None) -> ripple.Ripple | ripple.Layer | None:
    """All that `draw` needs of an evaluated mesh, or None if it has no ripple. `is_see_through` says if it occludes."""
    obj: Object | None = instance.object
    return ripple.read(instance, behind) if obj and properties.can(obj, features.HITS) else None


def draw(ripples: Sequence[ripple.Ripple | ripple.Layer], view: View, share: float, occluders: object) -> None:
    """Adds `share` of their light to the frame buffer that is bound, from a pinhole view."""
    passes.draw([each for each in ripples if isinstance(each, ripple.Ripple)], view, share, occluders)
