"""Where the engine meets ripples."""

from collections.abc import Sequence
from typing import Any

from bpy.types import DepsgraphObjectInstance

from ..blender import properties
from ..core.errors import HaloError
from ..effects import features
from .view import View


def read(instance: DepsgraphObjectInstance) -> Any | None:
    """All that `draw` needs of an evaluated mesh, or None if it has no ripple. `is_see_through` says if it occludes."""
    if properties.can(instance.object, features.HITS):
        raise HaloError("The Halo FX engine does not draw ripples. Use Cycles or EEVEE.")
    return None


def draw(ripples: Sequence[Any], view: View, share: float, occluders: Any) -> None:
    """Adds `share` of their light to the frame buffer that is bound, from a pinhole view."""
