"""The halos, built the other ways that Blender offers. They take our random numbers, to be checked against us."""

import math
from typing import Any

import bpy
import numpy as np

from halo_addon.blender import compat
from halo_addon.blender.nodes.graph import Wire
from halo_addon.kernels import turbulence

from .nodes import FPS, Peer


def stateless(kernel: Any, values: Any, flip: float | None) -> Any:
    """The closed form in nodes. Under hover the state at the flip is stored too, which is the least work possible."""
    copies = values.trail_steps + 1
    peer = Peer.of_points(kernel.count * copies)

    def stored(array: Any) -> Wire:
        return peer.stored(np.tile(array, copies))

    seconds = peer.seconds
    if copies > 1:
        seconds -= peer.stored(np.repeat(np.arange(copies) / copies * values.trail_time, kernel.count))
    hovered = None if flip is None else seconds - flip
    radius, first_angle, rate = RULES[type(kernel).__name__](peer, stored, kernel, values, seconds, hovered)
    angle = peer.math("MULTIPLY_ADD", stored(rate * math.radians(values.orbit_speed)), seconds, stored(first_angle))
    x, y = peer.polar(radius, angle)
    return peer.finish(
        peer.moved(_stirred(peer, kernel, values, x, y, seconds) if values.turbulence else peer.join(x, y, 0))
    )


def _orbits(kernel: Any) -> tuple[Any, Any]:
    return np.angle(kernel.heading), kernel.group_turn[kernel.group]


def _gaussian(peer: Peer, stored: Any, kernel: Any, values: Any, seconds: Wire, hovered: Wire | None) -> Any:
    speed = values.hover_speed if hovered else values.bounce_speed
    lead = 0 if hovered else 8  # whole bounces change nothing, and the node is faster clear of 0
    rate = kernel._tier * speed / np.abs(kernel._swing)
    phase = peer.math("MULTIPLY_ADD", stored(rate), hovered or seconds, stored(kernel._phase + lead))
    bounced = peer.math("PINGPONG", phase, 0.5)
    bounced = peer.math("MINIMUM", bounced, phase) if hovered else bounced
    return peer.math("MULTIPLY_ADD", bounced, stored(kernel._swing), stored(kernel._edge)), *_orbits(kernel)


def _drift(peer: Peer, stored: Any, kernel: Any, values: Any, seconds: Wire, hovered: Wire | None) -> Any:
    orbit = np.arange(kernel.count) % kernel._orbits
    wander_phase = kernel._wander_phase[orbit]
    centre = stored(kernel._rest[orbit])
    if hovered:
        travel = hovered * values.hover_speed
        limits = {0: stored((kernel._closed - kernel._rest)[orbit]), 1: travel * -1, 2: travel}
        centre += peer.node("ShaderNodeClamp", limits)[0]
    phase = peer.math("FRACT", stored(wander_phase) + (seconds / values.wander_period + 0.5)) - 0.5
    swing = phase * (0.5 - peer.math("ABSOLUTE", phase))
    radius = peer.math("MULTIPLY_ADD", swing, 8 * values.wander, centre)
    return radius, kernel.index * (math.tau / kernel.count), kernel._angular_rate[orbit]


def _gather(peer: Peer, stored: Any, kernel: Any, values: Any, seconds: Wire, hovered: Wire | None) -> Any:
    radius = stored(kernel._rest)
    if hovered:
        goal = stored(kernel._gathered)
        radius = peer.math("MAXIMUM", radius * peer.math("EXPONENT", hovered * -values.hover_speed / goal), goal)
    return radius, *_orbits(kernel)


RULES = {"Gaussian": _gaussian, "Drift": _drift, "Gather": _gather}


def _stirred(peer: Peer, kernel: Any, values: Any, x: Wire, y: Wire, seconds: Wire) -> Wire:
    """The same three sine waves, which are cheaper than a Noise Texture."""
    paces = zip(kernel._turbulence._offsets, turbulence.PACES, strict=True)
    phases = [peer.math("MULTIPLY_ADD", seconds, pace * math.tau * values.turbulence_rate, at) for at, pace in paces]
    waves = [math.tau * share / values.turbulence_size for share in turbulence.FREQUENCIES]

    def wave(number: int, along: Wire, bent_by: Wire | None = None) -> Wire:
        phase = bent_by + phases[number] if bent_by else phases[number]
        return peer.math("SINE", peer.math("MULTIPLY_ADD", along, waves[number], phase))

    w = wave(2, x + y)
    u = wave(0, y, w)
    v = wave(1, x, u)
    return peer.vector("MULTIPLY_ADD", peer.join(u, v, w * v), values.turbulence, peer.join(x, y, 0))


def simulation_zone(kernel: Any, values: Any) -> Any:
    """The Gaussian halo, stepped."""
    peer = Peer.of_points(kernel.count)
    rest, turn = np.abs(kernel._start), _orbits(kernel)[1] * math.radians(values.orbit_speed) / FPS
    heading = np.stack([kernel.heading.real, kernel.heading.imag, np.zeros(kernel.count)], axis=1)
    middle, half = peer.stored(kernel._middle), peer.stored(kernel._round_trip / 4)
    speed = peer.stored(kernel._tier * kernel._setting_off * values.bounce_speed / FPS)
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


def only_writing(count: int) -> Any:
    """The floor: a handler that copies a ready array into a point cloud. Returns the handler."""
    cloud = compat.new_cloud("Floor", count)
    scene: Any = bpy.context.scene
    scene.collection.objects.link(bpy.data.objects.new("Floor", cloud))
    ready = np.ones(count * 3, np.float32)

    def write(*_: Any) -> None:
        cloud.attributes["position"].data.foreach_set("vector", ready)
        cloud.update_tag()

    return write
