"""The halos, built the other ways that Blender offers. They take our random numbers, to be checked against us."""

import math
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from halo_addon.arrays import Array
from halo_addon.blender import compat
from halo_addon.blender.nodes.graph import Wire
from halo_addon.core.effect import Values
from halo_addon.kernels import turbulence

from .halo_particles import Particles, bounce
from .nodes import FPS, Peer

Store = Callable[[Array], Wire]


def stateless(particles: Particles, flip: float | None = None) -> Object:
    """The closed form in nodes. Under hover the state at the flip is stored too, which is the least work possible."""
    values = particles.values
    copies = values.trail_steps + 1
    peer = Peer.of_points(values.count * copies)

    def stored(array: Array) -> Wire:
        return peer.stored(np.tile(array, copies))

    seconds = peer.seconds
    if copies > 1:
        seconds -= peer.stored(np.repeat(np.arange(copies) / copies * values.trail_time, values.count))
    radius = RADII[particles.kind](peer, stored, particles, seconds, flip)
    x, y = peer.polar(radius, peer.math("MULTIPLY_ADD", stored(particles.spin), seconds, stored(particles.angle)))
    position = _stirred(peer, values, x, y, seconds) if values.turbulence else peer.join(x, y, 0)
    return peer.finish(peer.moved(position))


def _gaussian(peer: Peer, stored: Store, particles: Particles, seconds: Wire, flip: float | None) -> Wire:
    edge, swing, first_phase, rate = bounce(particles, flip)
    lead = 0 if flip else 8  # whole bounces change nothing, and the node is faster clear of 0
    phase = peer.math("MULTIPLY_ADD", stored(rate), seconds - flip if flip else seconds, stored(first_phase + lead))
    bounced = peer.math("PINGPONG", phase, 0.5)
    bounced = peer.math("MINIMUM", bounced, phase) if flip else bounced
    return peer.math("MULTIPLY_ADD", bounced, stored(swing), stored(edge))


def _drift(peer: Peer, stored: Store, particles: Particles, seconds: Wire, flip: float | None) -> Wire:
    values, centre = particles.values, stored(particles.radius)
    if flip:
        travel = (seconds - flip) * values.hover_speed
        limits = {0: stored(particles.hovered - particles.radius), 1: travel * -1, 2: travel}
        centre += peer.node("ShaderNodeClamp", limits)[0]
    phase = peer.math("FRACT", stored(particles.wander_phase) + (seconds / values.wander_period + 0.5)) - 0.5
    swing = phase * (0.5 - peer.math("ABSOLUTE", phase))
    return peer.math("MULTIPLY_ADD", swing, 8 * values.wander, centre)


def _gather(peer: Peer, stored: Store, particles: Particles, seconds: Wire, flip: float | None) -> Wire:
    radius = stored(particles.radius)
    if not flip:
        return radius
    goal, travel = stored(particles.hovered), (seconds - flip) * -particles.values.hover_speed
    return peer.math("MAXIMUM", radius * peer.math("EXPONENT", travel / goal), goal)


RADII = {"gaussian": _gaussian, "drift": _drift, "gather": _gather}


def _stirred(peer: Peer, values: Values, x: Wire, y: Wire, seconds: Wire) -> Wire:
    """The same three sine waves, which are cheaper than a Noise Texture."""
    paces = zip(turbulence.Turbulence(values.seed).offsets, turbulence.PACES, strict=True)
    phases = [peer.math("MULTIPLY_ADD", seconds, pace * math.tau * values.turbulence_rate, at) for at, pace in paces]
    waves = [math.tau * share / values.turbulence_size for share in turbulence.FREQUENCIES]

    def wave(number: int, along: Wire, bent_by: Wire | None = None) -> Wire:
        phase = bent_by + phases[number] if bent_by else phases[number]
        return peer.math("SINE", peer.math("MULTIPLY_ADD", along, waves[number], phase))

    w = wave(2, x + y)
    u = wave(0, y, w)
    v = wave(1, x, u)
    return peer.vector("MULTIPLY_ADD", peer.join(u, v, w * v), values.turbulence, peer.join(x, y, 0))


def simulation_zone(particles: Particles) -> Object:
    """The Gaussian halo, stepped."""
    peer = Peer.of_points(particles.values.count)
    rest, swing, _, rate = bounce(particles)
    heading, turn = np.stack([np.cos(particles.angle), np.sin(particles.angle), 0 * rest], axis=1), particles.spin / FPS
    middle, half, speed = peer.stored(rest + swing / 4), peer.stored(abs(swing) / 4), peer.stored(swing * rate / FPS)
    name = speed.socket.node.inputs["Name"].default_value
    placed = peer.moved(peer.stored(heading * rest[:, None]))
    entering, leaving = peer.node("GeometryNodeSimulationInput"), peer.node("GeometryNodeSimulationOutput")
    entering.node.pair_with_output(leaving.node)
    peer.feed(entering.node.inputs["Geometry"], placed)
    position = peer.node("GeometryNodeInputPosition")[0]
    radius = peer.vector("LENGTH", position)
    escaping = peer.math("GREATER_THAN", (radius - middle) * peer.math("SIGN", speed), half)
    inputs = {"Geometry": entering["Geometry"], "Name": name, "Value": speed * (1 - escaping * 2)}
    bounced = peer.node("GeometryNodeStoreNamedAttribute", inputs)[0]
    inputs = {"Vector": position * (1 + speed / radius), "Angle": peer.stored(turn)}
    turned = peer.node("ShaderNodeVectorRotate", inputs, rotation_type="Z_AXIS")[0]
    peer.feed(leaving.node.inputs["Geometry"], peer.moved(turned, bounced))
    return peer.finish(leaving["Geometry"])


def legacy_particles(count: int) -> None:
    """A ring of particles in a vortex: the nearest that a particle system comes."""
    bpy.ops.mesh.primitive_torus_add(major_radius=10, minor_radius=1.5)
    emitter: Any = bpy.context.object
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.lifetime, settings.normal_factor = count, 1, 1000, 0
    settings.effector_weights.gravity = 0
    bpy.ops.object.effector_add(type="VORTEX")


def only_writing(count: int) -> Callable[..., None]:
    """The floor: a handler that copies a ready array into a point cloud. Returns the handler."""
    cloud = compat.new_cloud("Floor", count)
    scene: Any = bpy.context.scene
    scene.collection.objects.link(bpy.data.objects.new("Floor", cloud))
    ready = np.ones(count * 3, np.float32)

    def write(*_: object) -> None:
        cloud.attributes["position"].data.foreach_set("vector", ready)
        cloud.update_tag()

    return write
