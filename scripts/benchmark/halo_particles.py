"""Finds out a halo's random numbers by watching where it puts its points, so that a peer can use the same."""

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from halo_addon import api
from halo_addon.arrays import Array
from halo_addon.blender import properties
from halo_addon.core.effect import Values

from .nodes import FPS, snapshot, values_of
from .timing import fresh_scene


class Particles(NamedTuple):
    kind: str
    values: Values
    radius: Array  # at the first frame, with no wander
    angle: Array  # at the first frame
    spin: Array  # radians a second
    hovered: Array  # the radius under a lasting hover
    wander_phase: Array  # of a drifting halo


def watch(preset: str, **settings: object) -> Particles:
    fresh_scene()
    halo = api.add(preset, **settings)
    values = values_of(halo)
    api.change(halo, turbulence=0)
    wandered = []
    if hasattr(values, "wander"):
        api.change(halo, wander_period=4 / FPS)  # a quarter of a cycle a frame
        wandered = [abs(_plane(halo, frame)) for frame in (1, 2)]
        api.change(halo, wander=0)
    first, second = _plane(halo, 1), _plane(halo, 2)
    phase = _wander_phase(wandered[0] - abs(first), wandered[1] - abs(first)) if wandered else np.zeros(0)
    api.change(halo, hover=True)
    hovered, spin = abs(_plane(halo, 1)), np.angle(second * first.conj()) * FPS
    return Particles(properties.kind_of(halo), values, abs(first), np.angle(first), spin, hovered, phase)


def _plane(halo: Object, frame: int) -> Array:
    """x + iy of each particle, without its trail."""
    return snapshot(halo, frame)[: api.settings(halo).count] @ np.array([1, 1j, 0])


def _wander_phase(now: Array, quarter_later: Array) -> Array:
    """The wander is nearly a sine, so two readings a quarter of a cycle apart tell where in its cycle it is."""

    def swing(phase: Array) -> Array:
        phase = phase - np.rint(phase)
        return phase * (0.5 - abs(phase))

    phases = np.linspace(-0.5, 0.5, 4096)[1:-1]
    return np.interp(np.arctan2(now, quarter_later), np.arctan2(swing(phases), swing(phases + 0.25)), phases)


class Bounce(NamedTuple):
    """A Gaussian halo's radius is `edge + swing * pingpong(phase + rate * seconds, 0.5)`."""

    edge: Array
    swing: Array
    phase: Array
    rate: Array


def bounce(particles: Particles, flip: float | None = None) -> Bounce:
    """At rest, or from the moment at which hover comes on, in seconds."""
    values, own = particles.values, particles.radius
    tier = abs(particles.spin) / math.radians(abs(values.orbit_speed))
    tier = 1 + values.tier_step * np.rint((tier - 1) / values.tier_step)
    # Each particle bounces between its own first radius and that of the one stored before it.
    swing = 2 * (np.roll(own, 1) - own) + 1e-9
    rest = Bounce(own, swing, np.zeros_like(own), tier * values.bounce_speed / abs(swing))
    if flip is None:
        return rest
    lap = rest.rate * flip - np.rint(rest.rate * flip)
    radius, outward = own + swing * abs(lap), swing * lap > 0
    width = values.outer_radius - values.inner_radius
    low, high = sorted(values.inner_radius + width * edge for edge in (values.hover_inner, values.hover_outer))
    outward = (radius < low) | (outward & (radius <= high))
    edge, swing = np.where(outward, low, high), np.where(outward, 2, -2) * (high - low)
    return Bounce(edge, swing, (radius - edge) / swing, tier * values.hover_speed / abs(swing))
