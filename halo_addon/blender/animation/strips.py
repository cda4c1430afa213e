"""What one NLA strip gives a channel: which keys, at which of their frames, and how strongly."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from bpy.types import AnimData, FCurve, NlaStrip, NlaTrack

from ...timeline.history import Track
from .. import compat
from . import curves
from .channels import Channel
from .readings import Unfollowable, single

BLENDS: dict[str, Callable[[float, float, float], float]] = {
    "REPLACE": lambda below, value, default: value,
    "ADD": lambda below, value, default: below + value,
    "SUBTRACT": lambda below, value, default: below - value,
    "MULTIPLY": lambda below, value, default: below * value,
    "COMBINE": lambda below, value, default: below + value - default,
}


class Strip(NamedTuple):
    start: float
    end: float
    extrapolation: str
    blend: str
    keys: Track | None  # None if it is muted or lacks the channel. It still ends its neighbour's hold
    action_frame: Callable[[float], float]
    influence: Callable[[float], float]
    stamp: tuple[Any, ...]


def keys_of(user: AnimData | NlaStrip, channel: Channel) -> Track | None:
    found = compat.curves(user.action, user)
    return curves.track(found.find(channel.path, index=channel.index)) if found else None


def key_range(found: Iterable[FCurve]) -> tuple[float, float]:
    ranges = [curve.range() for curve in found if curve.keyframe_points or curve.sampled_points]
    return min((each[0] for each in ranges), default=0.0), max((each[1] for each in ranges), default=0.0)


def _has(user: AnimData | NlaStrip, channel: Channel) -> bool:
    """Whether it has keys on any element of the channel's property."""
    inner = user.strips if isinstance(user, NlaStrip) else ()
    own = compat.curves(user.action, user) or ()
    return any(each.data_path == channel.path and not each.mute for each in own) or any(
        _has(each, channel) for each in inner
    )


def check_blend(user: AnimData | NlaStrip, blend: str, channel: Channel) -> None:
    if blend == "COMBINE" and not channel.combines_by and _has(user, channel):
        raise Unfollowable(f"the NLA combines '{channel.name}' in a way of its own")


def read_layer(layer: NlaTrack, channel: Channel) -> list[Strip]:
    row = list(layer.strips)
    for at, strip in enumerate(row):
        is_transition = strip.type == "TRANSITION" and not strip.mute
        if is_transition and any(_has(each, channel) for each in row[max(at - 1, 0) : at + 2]):
            raise Unfollowable("its NLA strip has a transition or modifiers")
    return [_read(strip, channel, *_placing(strip)) for strip in row]


def read_tweaked(strip: Any, channel: Channel) -> Strip:
    start, end, first, last = _placing(strip)
    if strip.use_sync_length:  # it grows with its action while that is edited
        action, was = strip.action, first
        first, last = action.frame_range if action.use_frame_range else key_range(compat.curves(action, strip) or ())
        last = last if last > first else first + 1
        start = single(start + (first - was) * strip.scale)
        end = single(start + (last - first) * single(strip.scale * strip.repeat))
    found = _read(strip, channel, start, end, first, last)
    if strip.use_animated_time:  # its keys then play at their own frames
        return found._replace(start=-math.inf, end=math.inf, action_frame=float, stamp=(start, end, found.stamp))
    return found


def _placing(strip: NlaStrip) -> tuple[float, float, float, float]:
    return strip.frame_start, strip.frame_end, strip.action_frame_start, strip.action_frame_end


def _read(strip: NlaStrip, channel: Channel, start: float, end: float, first: float, last: float) -> Strip:
    keys = keys_of(strip, channel) if strip.type == "CLIP" and not strip.mute else None
    if not strip.mute:
        check_blend(strip, strip.blend_type, channel)
        if strip.type == "META" and _has(strip, channel):
            raise Unfollowable("its keys are inside a meta strip")
        if keys and any(not modifier.mute for modifier in strip.modifiers):
            raise Unfollowable("its NLA strip has a transition or modifiers")
    blend_in, blend_out, length = strip.blend_in, strip.blend_out, last - first or 1.0
    scale, repeat, reverse = strip.scale, strip.repeat, strip.use_reverse
    timing = _own_track(strip, "strip_time") if strip.use_animated_time else None
    weight = _own_track(strip, "influence") if strip.use_animated_influence else None
    is_cyclic, lap = bool(timing and strip.use_animated_time_cyclic), single(single(length) * scale)

    def action_frame(frame: float) -> float:
        if timing:  # Blender's cycle starts at frame 0 of the action, wherever its keys do
            return math.fmod(timing.at(frame) - first, length) if is_cyclic else timing.at(frame)
        played = length if frame == end and repeat % 1 == 0 else single(frame - start) % lap / scale
        return first + (length - played if reverse else played)

    def influence(frame: float) -> float:
        if weight:
            return min(max(weight.at(frame), 0.0), 1.0)
        if blend_in and frame <= start + blend_in:
            return abs(frame - start) / blend_in
        return abs(end - frame) / blend_out if blend_out and frame >= end - blend_out else 1.0

    stamp = (blend_in, blend_out, first, length, scale, repeat, reverse)
    stamp += tuple(each and each.stamp for each in (keys, timing, weight)) + (("cyclic",) if is_cyclic else ())
    return Strip(start, end, strip.extrapolation, strip.blend_type, keys, action_frame, influence, stamp)


def _own_track(strip: NlaStrip, name: str) -> Track:
    value = getattr(strip, name)
    return curves.track(strip.fcurves.find(name)) or Track(lambda frame: value, stamp=value)
