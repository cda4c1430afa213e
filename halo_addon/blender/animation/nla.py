"""One channel of the active action, mixed over the NLA strips beneath it."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...kernels.history import Track
from .. import compat
from . import curves
from .curves import Unfollowable

_BLENDS: dict[str, Callable[[float, float, float], float]] = {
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
    channel: Track | None
    action_frame: Callable[[float], float]
    influence: Callable[[float], float]
    stamp: tuple[Any, ...]


def active_curves(animation: Any) -> Iterable[Any]:
    return compat.curves(animation.action, animation) or ()


def _channel(user: Any, path: str, index: int) -> Track | None:
    found = compat.curves(user.action, user)
    return curves.track(found.find(path, index=index)) if found else None


def track(animation: Any, path: str, index: int, default: Callable[[], float]) -> Track | None:
    if not (animation.use_nla and animation.nla_tracks):
        return _channel(animation, path, index)
    layers = [[_strip(strip, path, index) for strip in strips] for strips in _playing(animation)]
    soloed = any(layer.is_solo for layer in animation.nla_tracks)
    active = None if animation.use_tweak_mode or soloed else _channel(animation, path, index)
    if not layers:
        return active
    if active:
        layers.append([_action_as_strip(animation, active)])
    layers = [layer for layer in layers if any(strip.channel for strip in layer)]
    if not layers:
        return None
    base = default()

    def at(frame: float) -> float:
        value = base
        for layer in layers:
            strip = _strip_at(layer, frame)
            if strip and strip.channel:
                held = min(max(frame, strip.start), strip.end)
                blended = _BLENDS[strip.blend](value, strip.channel.at(strip.action_frame(held)), base)
                value += (blended - value) * strip.influence(held)
        return value

    # A strip that does not hold lets go just outside its ends.
    first, last = min(layer[0].start for layer in layers) - 1, max(layer[-1].end for layer in layers) + 1
    if active:
        first, last = min(first, active.first), max(last, active.last)
    stamp = tuple(tuple((*strip[:4], strip.stamp) for strip in layer) for layer in layers)
    return Track(at, first, last, stamp)


def _playing(animation: Any) -> list[list[Any]]:
    soloed = [layer for layer in animation.nla_tracks if layer.is_solo]
    layers = soloed or [layer for layer in animation.nla_tracks if not layer.mute]
    return [strips for layer in layers if (strips := [strip for strip in layer.strips if not strip.mute])]


def _strip_at(layer: list[Strip], frame: float) -> Strip | None:
    if frame < layer[0].start:
        return layer[0] if layer[0].extrapolation == "HOLD" else None
    for strip in layer:
        if strip.start <= frame <= strip.end:
            return strip
    before = [strip for strip in layer if strip.end < frame][-1]
    return None if before.extrapolation == "NOTHING" else before


def _action_as_strip(animation: Any, channel: Track) -> Strip:
    start, end = animation.action.frame_range
    influence, extrapolation = animation.action_influence, animation.action_extrapolation
    # The curves of the active action run on past its range wherever it holds.
    span = (-math.inf if extrapolation == "HOLD" else start, end if extrapolation == "NOTHING" else math.inf)
    span = (max(span[0], min(start, channel.first)), min(span[1], max(end, channel.last)))
    stamp = (channel.stamp, influence)
    blend = animation.action_blend_type
    return Strip(*span, extrapolation, blend, channel, lambda frame: frame, lambda frame: influence, stamp)


def _strip(strip: Any, path: str, index: int) -> Strip:
    if strip.type == "META" and any(_strip(inner, path, index).channel for inner in strip.strips):
        raise Unfollowable("its keys are inside a meta strip")
    channel = _channel(strip, path, index) if strip.type == "CLIP" else None
    if channel and (strip.modifiers or _has_transition(strip)):
        raise Unfollowable("its NLA strip has a transition or modifiers")
    start, end, blend_in, blend_out = strip.frame_start, strip.frame_end, strip.blend_in, strip.blend_out
    first, length = strip.action_frame_start, strip.action_frame_end - strip.action_frame_start or 1.0
    scale, repeat, reverse = strip.scale, strip.repeat, strip.use_reverse

    def action_frame(frame: float) -> float:
        played = length if frame == end and repeat % 1 == 0 else (frame - start) % (length * scale) / scale
        return first + (length - played if reverse else played)

    def influence(frame: float) -> float:
        if blend_in and frame <= start + blend_in:
            return (frame - start) / blend_in
        return (end - frame) / blend_out if blend_out and frame >= end - blend_out else 1.0

    timing = _own_track(strip, "strip_time") if strip.use_animated_time else None
    weight = _own_track(strip, "influence") if strip.use_animated_influence else None
    stamp = (blend_in, blend_out, first, length, scale, repeat, reverse)
    stamp += tuple(each and each.stamp for each in (channel, timing, weight))
    return Strip(
        start, end, strip.extrapolation, strip.blend_type, channel,
        timing.at if timing else action_frame, weight.at if weight else influence, stamp,
    )  # fmt: skip


def _own_track(strip: Any, name: str) -> Track:
    value = getattr(strip, name)
    return curves.track(strip.fcurves.find(name)) or Track(lambda frame: value, stamp=value)


def _has_transition(strip: Any) -> bool:
    others = (other for layer in strip.id_data.animation_data.nla_tracks for other in layer.strips)
    ends = (strip.frame_start, strip.frame_end)
    return any(
        other.type == "TRANSITION" and (other.frame_start in ends or other.frame_end in ends) for other in others
    )
