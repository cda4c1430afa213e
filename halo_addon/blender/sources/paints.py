"""A material's base colour, as a formula that numpy can work out at any place on a mesh.

It follows image textures, attributes and the nodes that commonly stand between them and the shader. Any other node
passes its first colour on, and a procedural texture counts as its mean.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material, NodeSocket, NodeTree
from mathutils import Euler

from ...arrays import Array
from ...core.errors import HaloError
from .. import animation, compat
from . import images

# Stand for what a node reads when it names no attribute.
UV, VERTEX_COLOR, OBJECT_COLOR = "halo_fx_uv", "halo_fx_vertex_color", "halo_fx_object_color"
RAMP_STEPS = 64

Constant = tuple[float, ...]


class Attribute(NamedTuple):
    name: str


class Step(NamedTuple):
    function: Callable[..., Array]
    inputs: tuple["Paint", ...]
    options: tuple[Any, ...] = ()


# It holds none of Blender's data, so it may be kept, and it is equal to another only if the colours are.
Paint = Constant | Attribute | Step
WHITE, GREY = (1.0, 1.0, 1.0), (0.5, 0.5, 0.5)

_BLENDS: dict[str, Callable[[Array, Array], Array]] = {
    "MULTIPLY": np.multiply,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "DIFFERENCE": lambda a, b: np.abs(a - b),
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
    "SOFT_LIGHT": lambda a, b: (1 - a) * a * b + a * (1 - (1 - a) * (1 - b)),
}
# With Separate and Combine XYZ, these are how an importer repeats a texture one way and mirrors it the other.
_MATHS: dict[str, Callable[..., Array]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "FRACT": lambda a: a % 1,
    "WRAP": lambda a, high, low: low + (a - low) % np.where(high == low, 1e-9, high - low),
    "PINGPONG": lambda a, top: top - np.abs(a % np.maximum(2 * top, 1e-9) - top),
}


def of(material: Material | None, frame: float | None = None) -> Paint:
    """Animated values are taken at the frame, if one is given. With no material, vertex colours show."""
    if material is None:
        return Attribute(VERTEX_COLOR)
    try:
        return _Reader(frame).material(material)
    except animation.Unfollowable as reason:
        raise HaloError(f"The colour of {material.name!r} must be known at frame {frame:g}, but {reason}.") from None


def colors(paint: Paint, attribute: Callable[[str], Array]) -> Array:
    """Rows of three, or a single row for all places. `attribute` gives an attribute's rows."""
    if isinstance(paint, Attribute):
        return attribute(paint.name)
    if isinstance(paint, Step):
        return paint.function(*(colors(each, attribute) for each in paint.inputs), *paint.options)
    return np.array([paint], np.float32)


def _within(paint: Paint) -> Iterator[Paint]:
    yield paint
    for each in paint.inputs if isinstance(paint, Step) else ():
        yield from _within(each)


def attributes_in(paint: Paint) -> set[str]:
    return {each.name for each in _within(paint) if isinstance(each, Attribute)}


def images_in(paint: Paint) -> set[int]:
    """By session_uid."""
    return {each.options[0][0] for each in _within(paint) if isinstance(each, Step) and each.function is _texture}


class _Reader:
    """Walks a node tree backward. `groups` are the group nodes that it has entered."""

    def __init__(self, frame: float | None) -> None:
        self._frame = frame
        self._links: dict[NodeTree, dict[NodeSocket, NodeSocket]] = {}

    def material(self, material: Any) -> Paint:
        tree = material.node_tree
        output = compat.has_nodes(material) and (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
        return (output and self._shader(output.inputs[0], ())) or self._value(material, "diffuse_color")

    def _value(self, owner: Any, name: str = "default_value") -> Constant:
        value = getattr(owner, name, 0.5)
        parts = [value] if isinstance(value, int | float) else list(value[:3])
        if self._frame is not None and owner.id_data.animation_data and hasattr(owner, name):
            tracks = (animation.track(owner.id_data, owner.path_from_id(name), index) for index in range(len(parts)))
            parts = [track.at(self._frame) if track else now for track, now in zip(tracks, parts, strict=True)]
        return tuple(float(part) for part in (parts * 3)[:3])

    def _origin(self, socket: Any, groups: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
        """The output that feeds an input, past reroutes, muted nodes and groups' borders; or the input left open."""
        if (tree := socket.id_data) not in self._links:
            self._links[tree] = {
                link.to_socket: link.from_socket for link in tree.links if link.is_valid and not link.is_muted
            }
        output: Any = self._links[tree].get(socket)
        if output is None:
            return socket, groups
        node, before = output.node, []
        if node.mute or node.type == "REROUTE":
            before = [link.from_socket for link in node.internal_links if link.to_socket == output] or node.inputs
        elif node.type == "GROUP" and node.node_tree:
            ends = (end for end in node.node_tree.nodes if end.type == "GROUP_OUTPUT" and end.is_active_output)
            before = [each for end in ends for each in end.inputs if each.identifier == output.identifier]
            groups = (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            before, groups = [each for each in groups[-1].inputs if each.identifier == output.identifier], groups[:-1]
        else:
            return output, groups
        return self._origin(before[0], groups) if before else (socket, groups)

    def _shader(self, socket: NodeSocket, groups: tuple[Any, ...]) -> Paint | None:
        """None for a shader that has no colour to show."""
        found, inner = self._origin(socket, groups)
        node = found.node
        if not found.is_output or node.type in ("BSDF_TRANSPARENT", "HOLDOUT"):
            return None
        if found.type != "SHADER":
            return self._color(socket, groups)
        if node.type in ("MIX_SHADER", "ADD_SHADER"):
            first, second = (self._shader(each, inner) for each in node.inputs[-2:])
            if not (first and second):
                return first or second
            share = self._color(node.inputs[0], inner) if node.type == "MIX_SHADER" else GREY
            return Step(_mix, (share, first, second), ("MIX",))
        base = self._first_color(node, inner)
        if node.type == "BSDF_PRINCIPLED":
            strength, light = (self._color(node.inputs[f"Emission {name}"], inner) for name in ("Strength", "Color"))
            if any(strength) and any(light):
                return Step(_mix, (strength, base, light), ("LIGHTEN",))
        return base

    def _first_color(self, node: Any, groups: tuple[Any, ...]) -> Paint:
        inputs = (each for each in node.inputs if each.enabled and each.type == "RGBA")
        return next((self._color(each, groups) for each in inputs), GREY)

    def _color(self, socket: NodeSocket, groups: tuple[Any, ...]) -> Paint:
        found, groups = self._origin(socket, groups)
        node = found.node
        if not found.is_output or node.type in ("RGB", "VALUE"):
            return self._value(found)
        inputs = [each for each in node.inputs if each.enabled]

        def given(count: int) -> tuple[Paint, ...]:
            return tuple(self._color(each, groups) for each in inputs[:count])

        match node.type, found.identifier:
            case "TEX_IMAGE", output if node.image:
                place = given(1)[0] if self._origin(inputs[0], groups)[0].is_output else Attribute(UV)
                return Step(_texture, (place,), (_identity(node.image), node.extension, output == "Alpha"))
            case "VERTEX_COLOR", "Color":
                return Attribute(node.layer_name or VERTEX_COLOR)
            case "ATTRIBUTE", output if output != "Alpha":
                return Attribute(node.attribute_name)
            case "VERTEX_COLOR" | "ATTRIBUTE", _:
                return WHITE
            case ("UVMAP" | "TEX_COORD", "UV"):
                return Attribute(getattr(node, "uv_map", "") or UV)
            case "OBJECT_INFO", "Color":
                return Attribute(OBJECT_COLOR)
            case "MAPPING", _ if node.vector_type in ("POINT", "TEXTURE"):
                return Step(_mapped, given(4), (node.vector_type == "TEXTURE",))
            case "MIX" | "MIX_RGB", _:
                return Step(_mix, given(3), (node.blend_type if found.type == "RGBA" else "MIX",))
            case "VALTORGB", "Color":
                steps = (node.color_ramp.evaluate(at / RAMP_STEPS)[:3] for at in range(RAMP_STEPS + 1))
                return Step(_ramp, given(1), (tuple(steps),))
            case "MATH", _ if node.operation in _MATHS:
                return Step(_MATHS[node.operation], given(len(inputs)))
            case "SEPXYZ" | "SEPARATE_COLOR", _ if getattr(node, "mode", "RGB") == "RGB":
                return Step(_channel, given(1), (node.outputs[:].index(found),))
            case "COMBXYZ" | "COMBINE_COLOR", _ if getattr(node, "mode", "RGB") == "RGB":
                return Step(_combined, given(3))
            case "HUE_SAT", _:
                return Step(_hue_shifted, given(5))
            case "INVERT", _:
                return Step(_inverted, given(2))
            case "GAMMA", _:
                return Step(_raised, given(2))
            case "TEX_CHECKER" | "TEX_BRICK", "Color":
                return Step(_mix, (GREY, *given(3)[1:]), ("MIX",))
        return self._first_color(node, groups)


def _mix(share: Array, first: Array, second: Array, blend: str) -> Array:
    blended = _BLENDS[blend](first, second) if blend in _BLENDS else second
    return first + share.mean(axis=1, keepdims=True).clip(0, 1) * (blended - first)


def _channel(values: Array, which: int) -> Array:
    return values[:, [which] * 3]


def _combined(*channels: Array) -> Array:
    return np.stack(np.broadcast_arrays(*(channel.mean(axis=1) for channel in channels)), axis=1)


def _inverted(share: Array, color: Array) -> Array:
    return _mix(share, color, 1 - color, "MIX")


def _raised(color: Array, power: Array) -> Array:
    return np.maximum(color, 1e-9) ** power


def _ramp(place: Array, steps: tuple[Constant, ...]) -> Array:
    at = place.mean(axis=1) * RAMP_STEPS
    return np.stack([np.interp(at, np.arange(len(steps)), channel) for channel in zip(*steps, strict=True)], axis=1)


def _hue_shifted(shift: Array, saturation: Array, value: Array, share: Array, color: Array) -> Array:
    high, spread = color.max(axis=1, keepdims=True), np.ptp(color, axis=1, keepdims=True)
    top = color.argmax(axis=1)[:, None]
    lean = np.take_along_axis(np.roll(color, -1, axis=1) - np.roll(color, 1, axis=1), top, axis=1)
    sixths = 2 * top + lean / np.maximum(spread, 1e-9) + 6 * (shift[:, :1] - 0.5)
    pure = (np.abs((sixths + np.array([0, 4, 2])) % 6 - 3) - 1).clip(0, 1)
    saturation = (saturation * spread / np.maximum(high, 1e-9)).clip(0, 1)
    return _mix(share, color, high * value * (1 + saturation * (pure - 1)), "MIX")


def _mapped(place: Array, location: Array, rotation: Array, scale: Array, backward: bool) -> Array:
    turn = np.array(Euler(rotation[0].tolist()).to_matrix())
    if backward:
        return (place - location) @ turn / np.where(scale == 0, np.inf, scale)
    return (place * scale) @ turn.T + location


def _identity(image: Any) -> tuple[Any, ...]:
    """Its session_uid, and what shows that it has been changed."""
    packed = image.packed_file and image.packed_file.size
    return image.session_uid, image.filepath_raw, image.is_dirty, packed, image.colorspace_settings.name


def _texture(place: Array, identity: tuple[Any, ...], extension: str, is_alpha: bool) -> Array:
    image = next((image for image in bpy.data.images if image.session_uid == identity[0]), None)
    if image is None:
        return np.array([WHITE])
    uv = np.nan_to_num(place[:, :2])
    if len(uv) == 1:  # it is laid on by something that we cannot follow, so take its mean
        uv = np.random.default_rng(0).random((1024, 2))
    inside = {"REPEAT": uv % 1, "MIRROR": 1 - np.abs(uv % 2 - 1)}.get(extension, uv.clip(0, 1))
    inside = uv if image.source == "TILED" else inside
    found = images.texels(image, inside)
    if extension == "CLIP":
        found[(inside != uv).any(axis=1)] = 0
    found = found[:, [3, 3, 3]] if is_alpha else found[:, :3]
    return found if len(place) > 1 else found.mean(axis=0, keepdims=True)
