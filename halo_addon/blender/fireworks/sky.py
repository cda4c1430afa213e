"""The fireworks in the open file, and the light of those that are burning."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

from bpy.types import Depsgraph

from ..context import fps_of
from ..handlers import Seen

if TYPE_CHECKING:  # these load numpy, which a file with no effect never needs
    from ...kernels.pyro.smoke import Glow


class Burst(NamedTuple):
    glow: "Glow"  # in the world
    lamp: float  # how strongly the scene's lamps are to show it


class Firework:
    """What the sky needs of each."""

    def burst(self, depsgraph: Depsgraph, frame: float, fps: float) -> Burst | None:
        raise NotImplementedError

    def needs_lamp(self) -> bool:
        raise NotImplementedError


class Sky:
    fireworks: WeakValueDictionary[int, Firework] = WeakValueDictionary()  # by their objects' session_uid
    edits = 0  # grows whenever any of them may have changed
    bursts: tuple[Burst, ...] = ()
    glows: "tuple[Glow, ...]" = ()
    looked: object = None  # when those two were worked out


def forget() -> None:
    Sky.fireworks, Sky.looked = WeakValueDictionary(), None
    Sky.edits += 1


def look(depsgraph: Depsgraph) -> None:
    """Find the bursts, once for each time that the handlers run."""
    if Sky.looked == Seen.updates:
        return
    scene = depsgraph.scene_eval or depsgraph.scene
    assert scene
    frame, fps = scene.frame_current_final, fps_of(scene)
    found = [burst for each in Sky.fireworks.values() if (burst := each.burst(depsgraph, frame, fps))]
    Sky.bursts, Sky.looked = tuple(sorted(found)), Seen.updates  # sorted, so that sums never depend on the file's order
    Sky.glows = tuple(burst.glow for burst in Sky.bursts)
