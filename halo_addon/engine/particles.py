"""Reads an evaluated object's particles, whether they are live, baked, instanced or changed by modifiers."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix

from ..arrays import Array
from ..blender import properties
from ..blender.attributes import read_attribute
from ..blender.nodes import shading
from ..blender.particles import extras
from ..blender.particles.look_nodes import CELLS, DOT
from ..core.effect import ParticleEffect, load
from ..effects import features
from ..effects.catalogue import EFFECTS
from ..kernels.quads import CELL_UV, SPARK_UV
from ..looks.particle import Look
from ..ripple.look import SparkLook
from . import look_code

JUMP = 4  # a step of a trail that is this many times as long as the one beside it is a particle starting anew


class Particles(NamedTuple):
    look: type[Look]
    to_world: Matrix
    position: Array
    shape: dict[str, Array]  # a `radius` for points, or for quads `across` and `up`: from the middle to two sides
    attributes: dict[str, Array]  # those that the look reads, and that it has
    numbers: list[tuple[float, ...]]  # its uniforms
    ramps: Array  # a row of colours for each
    trail: tuple[Array, Array] | None  # how far each particle's piece of its trail reaches back, and forward
    covers: bool  # what is behind it, in place of adding to it
    name: str  # of its object

    def large(self) -> Array | None:
        """Which are quads with a picture of their own, and no mere dots."""
        marks = self.attributes.get(self.look.drawn_whole)
        return marks > 0.5 if marks is not None and "across" in self.shape and marks.any() else None


def material_of(obj: Any) -> Material | None:
    """An effect's material on the geometry. It outlasts the settings, as on a converted or an instanced effect."""
    materials = (*(slot.material for slot in obj.material_slots), *obj.data.materials)
    return next((each for each in materials if each and each.get(shading.MARK) in EFFECTS), None)


def look_of(obj: Object) -> type[Look] | None:
    """None if it is no particles."""
    material = material_of(obj)
    effect = EFFECTS[material[shading.MARK]] if material else properties.effect_of(obj)
    is_particles = obj.type == "POINTCLOUD" or SPARK_UV in obj.data.attributes  # pyright: ignore
    if material and effect and effect.can(features.HITS):
        return SparkLook if is_particles else None
    return load(effect.look) if is_particles and isinstance(effect, ParticleEffect) else None


def cast_of(particles: Particles) -> bytes:
    """Tells which particles these are. An effect's are always the same, but a ripple's sparks come and go."""
    return particles.attributes["random"].tobytes() if particles.look is SparkLook else b""


def read(obj: Any, look: type[Look], to_world: Matrix) -> Particles | None:
    data, material = obj.data, material_of(obj)
    reader = _Points(data) if obj.type == "POINTCLOUD" else _Quads(data, material)
    if not len(reader.position):
        return None
    covers = shading.COVERS in material if material else features.covers(properties.settings_of(obj).blend)
    code = look_code.of(look, covers=covers)
    attributes = {name: reader.attribute(name) for name in code.attributes if reader.has(name)}
    numbers: list[tuple[float, ...]] = [tuple(obj.get(shading.PREFIX + name) or (0, 0, 0, 0)) for name in code.uniforms]
    ramps = np.ones((max(len(code.ramps), 1), extras.RAMP_SAMPLES, 4), np.float32)
    for row, name in enumerate(code.ramps):
        if node := _node(material, name):
            ramps[row, :, :3] = extras.ramp_table(node.color_ramp)[:, :: extras.STEPS // (extras.RAMP_SAMPLES - 1)].T
    steps = _trail_steps(obj) if "trail" in attributes else 0
    trail = _trail(reader.position, reader.shape, attributes.get("trail"), steps)
    return Particles(look, to_world, reader.position, reader.shape, attributes, numbers, ramps, trail, covers, obj.name)


def _node(material: Any, name: str) -> Any | None:
    return material.node_tree.nodes.get(shading.PREFIX + name) if material else None


class _Points:
    def __init__(self, data: Any) -> None:
        self._data, count = data, len(data.points)
        self.position = read_attribute(data.attributes["position"]) if count else np.zeros((0, 3), np.float32)
        self.shape = {"radius": self.attribute("radius") * np.float32(DOT)}

    def has(self, name: str) -> bool:
        return name in self._data.attributes

    def attribute(self, name: str) -> Array:
        found, shape = (
            self._data.attributes.get(name),
            (len(self.position), 3) if name == "tint" else len(self.position),
        )
        is_read = found and found.data_type == ("FLOAT_VECTOR" if name == "tint" else "FLOAT")
        return read_attribute(found) if is_read else np.zeros(shape, np.float32)


class _Quads:
    """A spark is known by three corners of a face, so it is found in a triangulated mesh too."""

    def __init__(self, data: Any, material: Material | None) -> None:
        self._data, self._material = data, material
        vertices, uvs = np.empty(len(data.loops), np.int32), self._uvs(SPARK_UV)
        data.attributes[".corner_vert"].data.foreach_get("value", vertices) if len(vertices) else None
        self._loops = np.flatnonzero((uvs[:-2, 0] + uvs[:-2, 1] == 0) & (uvs[1:-1, 0] - uvs[1:-1, 1] == 1))
        self._vertices = vertices[self._loops]
        points = read_attribute(data.attributes["position"]) if len(vertices) else np.zeros((0, 3), np.float32)
        first, second, third = (points[vertices[self._loops + step]] for step in range(3))
        self.position = (first + third) / 2
        self.shape = {"across": (second - first) / 2, "up": (third - second) / 2}

    def _uvs(self, name: str) -> Array:
        uvs = np.zeros((len(self._data.loops), 2), np.float32)
        if found := self._data.attributes.get(name):
            found.data.foreach_get("vector", uvs.ravel())
        return uvs

    def has(self, name: str) -> bool:
        return name == "tint" or name in self._data.attributes

    def attribute(self, name: str) -> Array:
        if name == "tint":
            return self._tint()
        found = self._data.attributes.get(name)
        is_read = found and (found.domain, found.data_type) == ("POINT", "FLOAT")
        return read_attribute(found)[self._vertices] if is_read else np.zeros(len(self._vertices), np.float32)

    def _tint(self) -> Array:
        node = _node(self._material, CELLS)
        if not (node and node.image and node.image.size[0]):
            return np.ones((len(self._loops), 3), np.float32)
        image, size = node.image.original, np.array(node.image.size[:])
        pixels = np.empty((size[1], size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        column, row = ((self._uvs(CELL_UV)[self._loops] * size).astype(int) % size).T
        return pixels[row, column, :3]


def _trail_steps(obj: Object) -> int:
    has_trails = properties.can(obj, features.TRAILS) or properties.can(obj, features.SHELL)
    return properties.settings_of(obj).trail_steps if has_trails else 0


def _trail(position: Array, shape: dict[str, Array], along: Array | None, steps: int) -> tuple[Array, Array] | None:
    """Each copy of a particle reaches halfway to the next, so that a trail is a line. Its head stays a dot."""
    if not steps or along is None:
        return None
    each, left_over = divmod(int(np.count_nonzero(along)), steps)
    first = len(position) - each * (steps + 1)
    if not each or left_over or first < 0 or (np.diff(along[first:].reshape(-1, each), axis=0) <= 0).any():
        return None  # a modifier has deleted or sorted some
    is_shown = (
        (shape["radius"] > 0)[first:].reshape(-1, each) if "radius" in shape else np.ones((steps + 1, each), bool)
    )
    gaps = np.diff(position[first:].reshape(-1, each, 3), axis=0)
    lengths = np.pad(np.einsum("sek,sek->se", gaps, gaps), ((1, 1), (0, 0)))
    is_jump = (lengths[1:-1] > JUMP**2 * np.maximum(lengths[:-2], lengths[2:])) & (steps > 1)
    gaps *= (is_shown[1:] & is_shown[:-1] & ~is_jump)[..., None] * np.float32(0.5)
    back, forward = np.zeros_like(position), np.zeros_like(position)
    back[first + each : -each], forward[first + each :] = gaps[1:].reshape(-1, 3), -gaps.reshape(-1, 3)
    forward[first + each : first + 2 * each] *= 2
    return back, forward
