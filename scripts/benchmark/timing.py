"""Measuring and reporting."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from halo_addon.blender.authoring import scene_settings
from halo_addon.command.terminal import hushed

ROUNDS = 3


def fresh_scene() -> Any:
    with hushed():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    # Set here so that adding an effect has nothing to announce.
    scene_settings.prepare(scene)
    return scene


def once(action: Callable[[], Any]) -> float:
    """Milliseconds."""
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def median(action: Callable[[Any], Any], inputs: Iterable[Any]) -> float:
    return statistics.median(once(lambda each=each: action(each)) for each in inputs)


def evaluate() -> Any:
    return bpy.context.evaluated_depsgraph_get()


def go_to(frame: int) -> None:
    scene: Any = bpy.context.scene
    scene.frame_set(frame)
    evaluate()


def playback(frames: Sequence[int]) -> float:
    """Milliseconds a frame for frame_set and the depsgraph: the best of several rounds' medians."""
    return min(median(go_to, frames) for _ in range(ROUNDS))


def playback_with(handler: Callable[..., Any], frames: Sequence[int]) -> float:
    bpy.app.handlers.frame_change_post.append(handler)
    try:
        return playback(frames)
    finally:
        bpy.app.handlers.frame_change_post.remove(handler)


def positions(obj: Any) -> Any:
    data = obj.evaluated_get(evaluate()).data.attributes["position"].data
    found = np.empty((len(data), 3), np.float32)
    data.foreach_get("vector", found.ravel())
    return found


def report(case: str, ours: str, peer: str = "", result: str = "", target: str = "", met: bool = True) -> None:
    print(f"| {case} | {ours} | {peer} | {result} | {target}{'' if met else ' **missed**'} |", flush=True)


def ms(value: float) -> str:
    return f"{value:.3g} ms" if value < 1000 else f"{value / 1000:.3g} s"


def faster(case: str, ours: float, peer: float, at_least: float = 0) -> None:
    target = f"≥ {at_least:g}×" if at_least else ""
    report(case, ms(ours), ms(peer), f"{peer / ours:.1f}× as fast", target, peer / ours >= at_least)


def within(case: str, ours: float, other: float, at_most: float = 0) -> None:
    target = f"≤ {at_most:g}×" if at_most else ""
    report(case, ms(ours), ms(other), f"{ours / other:.2f}× the time", target, ours / other <= (at_most or np.inf))


def under(case: str, ours: float, limit: float) -> None:
    report(case, ms(ours), target=f"< {ms(limit)}", met=ours < limit)
