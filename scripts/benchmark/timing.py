"""Measuring and reporting."""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from halo_addon.arrays import Array
from halo_addon.blender.authoring import scene_settings
from halo_addon.command.terminal import hushed

ROUNDS = 3
MILLION = 1_000_000


@dataclass
class Options:
    quick: bool = False
    presets: Sequence[str] = ()  # for the engine to render; none means all


OPTIONS = Options()


def sized(count: int) -> int:
    """A hundredth as many in a quick run."""
    return max(count // 100, 1) if OPTIONS.quick else count


def sized_side(side: int) -> int:
    return math.isqrt(sized(side * side))


def fresh_scene() -> Any:
    with hushed():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    # Set here so that adding an effect has nothing to announce.
    scene_settings.prepare(scene)
    return scene


def once(action: Callable[[], object]) -> float:
    """Milliseconds."""
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def median(action: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return statistics.median(once(lambda each=each: action(each)) for each in inputs)


def evaluate() -> Depsgraph:
    return bpy.context.evaluated_depsgraph_get()


def go_to(frame: int) -> None:
    scene: Any = bpy.context.scene
    scene.frame_set(frame)
    evaluate()


def playback(frames: Sequence[int]) -> float:
    """Milliseconds a frame for frame_set and the depsgraph: the best of several rounds' medians."""
    return min(median(go_to, frames) for _ in range(ROUNDS))


def playback_with(handler: Callable[..., None], frames: Sequence[int]) -> float:
    bpy.app.handlers.frame_change_post.append(handler)
    try:
        return playback(frames)
    finally:
        bpy.app.handlers.frame_change_post.remove(handler)


class Played(NamedTuple):
    """Milliseconds a frame."""

    ours: float
    with_bounds: float
    peer: float


def playback_with_bounds(obj: Object, frames: Sequence[int]) -> float:
    """An effect has its bounds recomputed on every frame once the user adds a modifier, even one that is off."""
    modifier = obj.modifiers.new("Off", "NODES")
    modifier.show_viewport = False
    evaluate()
    taken, boxes = playback(frames), set[bytes]()
    for frame in frames[:4]:
        go_to(frame)
        boxes.add(np.array(obj.bound_box).tobytes())
    if len(boxes) < 4:
        raise AssertionError(f"the bounds of {obj.name} were not recomputed on every frame")
    obj.modifiers.remove(modifier)
    return taken


def attribute(obj: Object, name: str) -> Array:
    """As evaluated."""
    geometry: Any = obj.evaluated_get(evaluate()).data
    data, is_vector = geometry.attributes[name].data, geometry.attributes[name].data_type == "FLOAT_VECTOR"
    found = np.empty((len(data), 3) if is_vector else len(data), np.float32)
    data.foreach_get("vector" if is_vector else "value", found.ravel())
    return found


_IN_NEW_PROCESS = """
import bpy, halo_addon
from halo_addon import api
halo_addon.register()
def peak(): return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]) * 1024
{script}
print("result", result)
"""


def in_new_process(script: str) -> float:
    """The `result` that a script sets. It may call `peak()`, for its most memory so far in bytes, on Linux."""
    command = [sys.executable, "-W", "ignore", "-c", _IN_NEW_PROCESS.format(script=script)]
    return float(subprocess.check_output(command, text=True).rpartition("result")[2].split()[0])


def report(case: str, ours: str, peer: str = "", result: str = "", target: str = "", met: bool = True) -> None:
    print(f"| {case} | {ours} | {peer} | {result} | {target}{'' if met else ' **missed**'} |", flush=True)


def ms(value: float) -> str:
    return f"{value:.3g} ms" if value < 1000 else f"{value / 1000:.3g} s"


def faster(case: str, ours: float, peer: float, at_least: float = 0) -> None:
    target = f"≥ {at_least:g}×" if at_least else ""
    report(case, ms(ours), ms(peer), f"{peer / ours:.1f}× as fast", target, peer / ours >= at_least)


def played(case: str, times: Played, at_least: float = 0) -> None:
    faster(case, times.ours, times.peer, at_least)
    faster(f"{case}, bounds recomputed", times.with_bounds, times.peer)


def within(case: str, ours: float, other: float, at_most: float = 0) -> None:
    target = f"≤ {at_most:g}×" if at_most else ""
    report(case, ms(ours), ms(other), f"{ours / other:.2f}× the time", target, ours / other <= (at_most or np.inf))


def under(case: str, ours: float, limit: float) -> None:
    report(case, ms(ours), target=f"< {ms(limit)}", met=ours < limit)


def under_megabytes(case: str, size: float, limit: float) -> None:
    """`size` is in bytes."""
    report(case, f"{size / 1e6:.1f} MB", target=f"< {limit:g} MB", met=size < limit * 1e6)
