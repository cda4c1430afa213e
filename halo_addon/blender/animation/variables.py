"""What a driver's variable reads. Whatever is not known to be followed or to hold still is refused."""

import math
import re

import bpy
from bpy.types import ID, DriverTarget, DriverVariable, Scene

from ...timeline.history import Track
from . import stillness, transforms
from .channels import Channel
from .readings import Follow, Reading, Unfollowable, moves

_CLOCKS = ("frame_current", "frame_current_final", "frame_float", "frame_subframe")
# Their properties are stored as they are, even those that take no keys.
_PLAIN = (Scene, bpy.types.RenderSettings, bpy.types.UnitSettings, bpy.types.TimelineMarker, bpy.types.PropertyGroup)
_GEOMETRY = ("MESH", "CURVES", "POINTCLOUD")


def reading(variable: DriverVariable, follow: Follow, driven: ID) -> Reading | None:
    """None if it holds still at a value that is not read here. `driven` is at the head of the chain of drivers."""
    target = variable.targets[0]
    if variable.type == "SINGLE_PROP":
        return _property(target.id, target, follow, driven) if target.id else 0.0
    if variable.type == "CONTEXT_PROP":
        scenes = _scenes_of(driven)
        if target.context_property != "ACTIVE_SCENE" or len(scenes) != 1:
            raise Unfollowable("its driver reads the context")
        return _property(scenes[0], target, follow, driven)
    if variable.type == "TRANSFORMS" and (found := transforms.channel(target, follow)) is not None:
        return found
    if all(stillness.stays_put(each.id, follow, each.bone_target) for each in variable.targets):
        return None
    raise Unfollowable("its driver reads a moving object's distance or world transform")


def _scenes_of(block: ID) -> list[Scene]:
    scenes = list(bpy.data.scenes)
    if len(scenes) == 1:
        return scenes
    return [scene for scene in scenes if scene.objects.get(block.name) == block] or scenes  # it may be an instance


def _property(root: ID, target: DriverTarget, follow: Follow, driven: ID) -> Reading | None:
    try:
        value = root.path_resolve(target.data_path)
    except ValueError:
        return target.fallback_value if target.use_fallback_value else None
    channel = _channel(root, target.data_path)
    struct, owner = channel.struct, channel.struct.id_data
    _check_route(root, target.data_path)
    if isinstance(struct, Scene) and channel.name in _CLOCKS:
        if struct not in _scenes_of(driven):
            raise Unfollowable("its driver reads the frame of another scene")
        return _clock(struct, channel.name)
    if _is_stored(channel, root):
        found = _animation_of(channel, follow)
    elif isinstance(struct, bpy.types.Object) and channel.name.startswith("matrix"):
        if not stillness.stays_put(struct, follow):
            raise Unfollowable("its driver reads a moving object's matrix")
        found = None
    else:  # Blender works it out from other things
        found = transforms.dimension(struct, channel.index, follow) if channel.name == "dimensions" else None
        is_frame = channel.name == "frame_current"  # of an image sequence
        if found is None and (is_frame or not all(stillness.is_still(each, follow) for each in {root, owner})):
            raise Unfollowable(f"its driver reads '{channel.name}', which Blender works out frame by frame")
    if found is None:
        return float(value) if isinstance(value, int | float) else None
    return found if isinstance(found, Track) else float(found)


def _channel(root: ID, path: str) -> Channel:
    indexed = re.fullmatch(r"(.*?)(?:\[(\d+)\])+", path) or re.fullmatch(r"(.*)\.([xyzwrgba])", path)
    try:
        if indexed and hasattr(root.path_resolve(indexed[1]), "__len__"):
            channel = Channel(root, indexed[1], 0)
            is_quaternion = channel.definition and channel.definition.subtype in ("QUATERNION", "AXIS_ANGLE")
            letters = "rgba" if indexed[2] in "rgba" else "wxyz" if is_quaternion else "xyzw"
            channel.index = int(indexed[2]) if indexed[2].isdigit() else letters.index(indexed[2])
            return channel
        return Channel(root, path, 0)
    except (ValueError, KeyError):
        raise Unfollowable("its driver reads something that is not a number") from None


def _check_route(root: ID, path: str) -> None:
    """Markers and keys can change which camera, material or shape key a path leads through."""
    is_cut = isinstance(root, Scene) and path.startswith("camera") and any(m.camera for m in root.timeline_markers)
    is_switched = "active_" in path and any("active_" in curve.data_path for curve in stillness.curves_of(root))
    if is_cut or is_switched:
        raise Unfollowable("its driver reads whatever is active, which changes")


def _clock(scene: Scene, name: str) -> Track:
    """Keys run on the final frame. The others come before time stretching."""
    if name == "frame_current_final":
        return Track(float)
    stretch = scene.render.frame_map_new / scene.render.frame_map_old

    def at(frame: float) -> float:
        played = frame * stretch
        whole = math.floor(played + 2e-7 * abs(played))  # the final frame has been rounded
        return whole if name == "frame_current" else played if name == "frame_float" else played - whole

    return Track(at, stamp=None if stretch == 1 and name == "frame_current" else (name, stretch))


def _is_stored(channel: Channel, root: ID) -> bool:
    """Whether only its own keys and driver can change it."""
    struct, definition = channel.struct, channel.definition
    if definition is None:
        return True
    if definition.is_runtime:  # an add-on's property, which a Python function may compute
        declared = (vars(cls).get("__annotations__", {}).get(channel.name) for cls in type(struct).__mro__)
        declared = [*declared, getattr(type(struct), channel.name, None)]
        if any({"get", "get_transform"} & getattr(each, "keywords", {}).keys() for each in declared):
            raise Unfollowable("its driver reads a property that Python computes")
        return True
    is_modified = struct.id_data.id_type in _GEOMETRY and struct.id_data != root
    if is_modified or definition.is_readonly or isinstance(struct, bpy.types.NlaStrip):
        return False
    return definition.is_animatable or isinstance(struct, _PLAIN)


def _animation_of(channel: Channel, follow: Follow) -> Reading | None:
    """The keys are in the data-block that holds the property, under whichever path leads to it from there."""
    struct, owner = channel.struct, channel.struct.id_data
    ending = f'["{bpy.utils.escape_identifier(channel.name)}"]' if channel.is_custom else channel.name
    paths = {curve.data_path for curve in stillness.curves_of(owner) if curve.data_path.endswith(ending)}
    paths = [path for path in paths if _leads_to(owner, path, channel)]
    if len(paths) > 1:
        raise Unfollowable(f"its driver reads '{channel.name}', which is animated under two names")
    limits = ("slider_min", "slider_max") if isinstance(struct, bpy.types.ShapeKey) and channel.name == "value" else ()
    if any(moves(follow(owner, struct.path_from_id(name), 0)) for name in limits):
        raise Unfollowable("its driver reads a shape key whose range is animated")
    return follow(owner, paths[0], channel.index) if paths else None


def _leads_to(owner: ID, path: str, channel: Channel) -> bool:
    try:
        other = Channel(owner, path, 0)
    except (ValueError, KeyError):
        return False
    return (other.struct, other.name, other.is_custom) == (channel.struct, channel.name, channel.is_custom)
