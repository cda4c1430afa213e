"""One channel of the active action, mixed over the NLA strips beneath it."""

import math
from collections.abc import Iterable
from typing import Any

from bpy.types import Action, AnimData, FCurve, NlaStrip, NlaTrack

from ...timeline.history import Track
from .. import compat
from . import strips
from .channels import Channel
from .readings import Reading, Unfollowable, single
from .strips import Strip


def active_curves(animation: AnimData) -> Iterable[FCurve]:
    return compat.curves(animation.action, animation) or ()


def strip_curves(layers: Iterable[NlaTrack]) -> list[FCurve]:
    found, waiting = [], [strip for layer in layers for strip in layer.strips]
    for strip in waiting:
        waiting.extend(strip.strips)
        found.extend(compat.curves(strip.action, strip) or ())
    return found


def all_curves(animation: AnimData) -> list[FCurve]:
    """Every key and driver, whether or not it plays."""
    shelved = compat.curves_of_every_slot(animation.action_tweak_storage) if animation.use_tweak_mode else ()
    return [*animation.drivers, *active_curves(animation), *strip_curves(animation.nla_tracks), *shelved]


def _playing(animation: AnimData) -> list[NlaTrack]:
    soloed = [layer for layer in animation.nla_tracks if layer.is_solo]
    return soloed or [layer for layer in animation.nla_tracks if not layer.mute and layer.strips]


def is_bypassed(animation: AnimData) -> bool:
    """Whether Blender plays the active action as it is, whatever its blending and influence."""
    return not (animation.use_nla and animation.nla_tracks and (animation.use_tweak_mode or _playing(animation)))


def action_has_last_word(animation: AnimData) -> bool:
    """Whether a curve in the active action decides its channel at every frame."""
    if is_bypassed(animation):
        return True
    mixing = (animation.action_blend_type, animation.action_influence, animation.action_extrapolation)
    return mixing == ("REPLACE", 1, "HOLD") and not (animation.use_tweak_mode or _is_soloed(animation))


def _is_soloed(animation: AnimData) -> bool:
    return any(layer.is_solo for layer in animation.nla_tracks)


def reading(animation: AnimData, channel: Channel) -> Reading | None:
    active = strips.keys_of(animation, channel)
    if is_bypassed(animation):
        return active
    try:
        layers = _tweaked_layers(animation, channel) if animation.use_tweak_mode else _layers(animation, channel)
    except Unfollowable:
        if active and action_has_last_word(animation):
            return active
        raise
    if layers := [layer for layer in layers if any(strip.keys for strip in layer)]:
        return _mixed(layers, channel, None if animation.use_tweak_mode or _is_soloed(animation) else active)
    # Blender resets a channel that only silent strips have.
    silent = (curve for curve in (*strip_curves(_playing(animation)), *active_curves(animation)) if not curve.mute)
    is_reset = any((curve.data_path, curve.array_index) == (channel.path, channel.index) for curve in silent)
    return channel.default if is_reset and not animation.use_tweak_mode else None


def _layers(animation: AnimData, channel: Channel) -> list[list[Strip]]:
    layers = [strips.read_layer(layer, channel) for layer in _playing(animation)]
    if not _is_soloed(animation):
        strips.check_blend(animation, animation.action_blend_type, channel)
        if active := strips.keys_of(animation, channel):
            layers.append([_action_as_strip(animation, active)])
    return layers


def _tweaked_layers(animation: AnimData, channel: Channel) -> list[list[Strip]]:
    """In tweak mode, the strip that is being edited plays alone in its track."""
    layers = list(animation.nla_tracks)
    users: list[tuple[int, NlaStrip]] = [
        (at, strip) for at, layer in enumerate(layers) for strip in layer.strips if strip.action == animation.action
    ]
    users = users if len(users) == 1 else [(at, strip) for at, strip in users if strip.active]
    playing, at = _playing(animation), users[0][0] if len(users) == 1 else -1
    # Python cannot ask whether the tracks above it play too.
    above = strip_curves(layer for layer in layers[at + 1 :] if layer in playing)
    if any(
        curve.data_path == channel.path for curve in above + compat.curves_of_every_slot(animation.action_tweak_storage)
    ):
        raise Unfollowable("it has keys above an NLA strip that is in tweak mode")
    if at < 0:
        return []
    below = [strips.read_layer(layer, channel) for layer in layers[:at] if layer in playing]
    return [*below, [strips.read_tweaked(users[0][1], channel)]] if layers[at] in playing else below


def _mixed(layers: list[list[Strip]], channel: Channel, active: Track | None) -> Track:
    base, multiplies = channel.default, channel.combines_by == "MULTIPLY"

    def at(frame: float) -> float:
        value = base
        for layer in layers:
            strip = _strip_at(layer, frame)
            if strip and strip.keys:
                held = min(max(frame, strip.start), strip.end)
                own, influence = strip.keys.at(strip.action_frame(held)), strip.influence(held)
                if strip.blend == "COMBINE" and multiplies:
                    value *= _power(own / base, influence)
                else:
                    value += (strips.BLENDS[strip.blend](value, own, base) - value) * influence
        return single(value)

    # A strip that does not hold lets go just outside its ends.
    first, last = min(layer[0].start for layer in layers) - 1, max(layer[-1].end for layer in layers) + 1
    if active:
        first, last = min(first, active.first), max(last, active.last)
    stamp = tuple(tuple((*strip[:4], strip.stamp) for strip in layer) for layer in layers)
    return Track(at, first, last, stamp)


def _power(value: float, exponent: float) -> float:
    return value**exponent if value >= 0 or exponent % 1 == 0 else 0.0  # Blender's own result is not a number


def _strip_at(layer: list[Strip], frame: float) -> Strip | None:
    if frame < layer[0].start:
        return layer[0] if layer[0].extrapolation == "HOLD" else None
    for strip in layer:
        if strip.start <= frame <= strip.end:
            return strip
    before = [strip for strip in layer if strip.end < frame][-1]
    return None if before.extrapolation == "NOTHING" else before


def _action_as_strip(animation: Any, keys: Track) -> Strip:
    influence, extrapolation = animation.action_influence, animation.action_extrapolation
    # The curves of the active action run on past its range wherever it holds.
    start, end = animation.action.frame_range
    start, end = min(start, keys.first), max(end, keys.last)
    if extrapolation != "HOLD":
        start, last = _span(animation.action)
        end = last if extrapolation == "NOTHING" else max(end, start)
    blend, stamp = animation.action_blend_type, (keys.stamp, influence)
    return Strip(start, end, extrapolation, blend, keys, lambda frame: frame, lambda frame: influence, stamp)


def _span(action: Action) -> tuple[float, float]:
    """The frames in which an active action plays: those of its keys and modifiers, never its manual range."""
    curves = compat.curves_of_every_slot(action)
    start, end = strips.key_range(curves)
    last: Any
    for last in (curve.modifiers[-1] for curve in curves if curve.modifiers):
        if last.type == "LIMITS":
            start, end = (
                min(start, last.min_x if last.use_min_x else start),
                max(end, last.max_x if last.use_max_x else end),
            )
        else:
            start = start if last.type == "CYCLES" and last.mode_before == "NONE" else -math.inf
            end = end if last.type == "CYCLES" and last.mode_after == "NONE" else math.inf
    return start, end if end > start else start + 1
