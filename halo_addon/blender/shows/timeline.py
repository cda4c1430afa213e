"""Shows each cue as a key on the show's handle, so that it can be dragged in the timeline.

The keys animate nothing. A key's value is the number of its shell, and cues on one frame take a curve each.
A shell notes the frame at which it last agreed with its key, which tells which of the two has moved since.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import FCurve, Object

from .. import compat
from ..context import current_context
from . import handle as handles

CUES = "Cues"  # the handle's property that the keys are on
KEYED = "halo_fx_cue"  # on a shell: its number, and the frame of its key
MARK = "halo_fx_cues"  # on the handle's action
_PATH = f'["{CUES}"]'
_HOLDING_KEYS = ("TRANSFORM_OT", "ACTION_OT", "GRAPH_OT")


def any_in_file() -> bool:
    return any(MARK in action for action in bpy.data.actions)


def sync(handle: Object, shells: Sequence[Object]) -> None:
    """Move the shells whose keys were dragged, and then the keys of any that were retimed, added or deleted."""
    if (data := handle.animation_data) and data.action and data.action.users > 1 + data.action.use_fake_user:
        data.action = data.action.copy()  # it is a linked duplicate of another show's handle
    frames = defaultdict[float, list[float]](list)
    for curve in _curves(handle):
        places = [0.0] * (2 * len(curve.keyframe_points))
        curve.keyframe_points.foreach_get("co", places)
        for frame, number in zip(places[::2], places[1::2], strict=True):
            frames[number].append(frame)
    is_stale = sum(map(len, frames.values())) != len(shells)
    noted: list[Any] = [(shell, *shell.get(KEYED, (-1, 0))) for shell in shells]
    # A duplicate, or a shell that has been away, may have another's number. The one that agrees with the key has it.
    for shell, number, agreed in sorted(noted, key=lambda each: each[2] not in frames.get(each[1], ())):
        keys = frames.pop(number, None)
        if keys and agreed not in keys:
            handles.write(shell, {"burst_frame": keys[0]})
            shell[KEYED] = number, keys[0]
        elif not keys or handles.frame_of(shell) != agreed:
            is_stale = True
    if is_stale and not _is_dragging():
        _write(handle, shells)


def select(handle: Object, shell: Object) -> None:
    number = shell.get(KEYED, (-1, 0))[0]
    for curve in _curves(handle):
        _select(curve, [key.co.y == number for key in curve.keyframe_points])


def _select(curve: FCurve, chosen: Sequence[bool]) -> None:
    for part in ("select_control_point", "select_left_handle", "select_right_handle"):
        curve.keyframe_points.foreach_set(part, chosen)


def _is_dragging() -> bool:
    """Blender then holds pointers to the keys."""
    running = (each for window in current_context().window_manager.windows for each in window.modal_operators)
    return any(each and each.bl_idname.startswith(_HOLDING_KEYS) for each in running)


def _all_curves(handle: Object) -> Any:
    data = handle.animation_data
    return compat.curves(data.action, data) if data else None


def _curves(handle: Object) -> list[FCurve]:
    return [curve for curve in _all_curves(handle) or () if curve.data_path == _PATH]


def _write(handle: Any, shells: Sequence[Object]) -> None:
    selected = {key.co.y for curve in _curves(handle) for key in curve.keyframe_points if key.select_control_point}
    lanes, on_frame = defaultdict[int, list[tuple[float, int, bool]]](list), Counter[int]()
    for number, (frame, shell) in enumerate(sorted(((handles.frame_of(each), each) for each in shells), key=_first)):
        lanes[on_frame[round(frame)]].append((frame, number, shell.get(KEYED, (-1, 0))[0] in selected))
        on_frame[round(frame)] += 1
        shell[KEYED] = number, frame
    if len(handle.get(CUES, ())) != max(len(lanes), 1):
        handle[CUES] = [0.0] * max(len(lanes), 1)
    if not _curves(handle):
        handle.keyframe_insert(_PATH, index=0)
    # The others are kept, as adding a curve has Blender work out the whole scene's dependencies again.
    for curve in [curve for curve in _curves(handle) if curve.array_index not in lanes]:
        _all_curves(handle).remove(curve)
    for lane, keys in lanes.items():
        curve = _all_curves(handle).find(_PATH, index=lane) or _all_curves(handle).new(_PATH, index=lane)
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(keys))
        for part in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_set(part, [value for key in keys for value in key[:2]])
        _select(curve, [key[2] for key in keys])
        curve.update()
    handle.animation_data.action[MARK] = True


def _first(pair: tuple[float, Object]) -> float:
    return pair[0]
