"""Everything that differs between Blender 4.3 and 5.3."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from .nodes.graph import new_tree

VERSION = bpy.app.version
EEVEE = "BLENDER_EEVEE" if VERSION >= (5, 0) else "BLENDER_EEVEE_NEXT"
# There a driver in a node group runs its modifier on every frame. Later versions keep the driver until
# `addon_check.by_node` has been tested in them: it is only slower.
DRIVERS_RERUN_MODIFIERS = VERSION[:2] == (5, 3)
SAVE_AS_KEEPS_BAKES = VERSION >= (5, 1)  # by changing their relative paths
READS_PACKED_BAKES = VERSION >= (4, 5)  # earlier ones lose their order, and read freed memory
RESIZES_POINT_CLOUDS = VERSION >= (5, 1)
READS_GEOMETRY_SETS = VERSION >= (4, 5)
VIEW_TRANSFORMS_DATA = VERSION < (5, 0)
EXPORTS_USD_POINTS = VERSION >= (4, 4)
MOV_CODEC = {"codec": "PRORES", "ffmpeg_prores_profile": "4444"} if VERSION >= (4, 5) else {"codec": "QTRLE"}
COMPOSITOR_MATH = "ShaderNodeMath" if VERSION >= (5, 0) else "CompositorNodeMath"
COMPOSITOR_MIX = "ShaderNodeMixRGB" if VERSION >= (5, 0) else "CompositorNodeMixRGB"
_COMPOSITOR_OUTPUT = "NodeGroupOutput" if VERSION >= (5, 0) else "CompositorNodeComposite"
_VIEW_SPACES = {"AgX": "AgX Base sRGB", "Filmic": "Filmic sRGB", "Khronos PBR Neutral": "Khronos PBR Neutral sRGB"}


def curves(action: Any, user: Any) -> Any:
    """The F-curves that `action` has for `user`, which is animation data or an NLA strip."""
    if action is None:
        return None
    if VERSION < (4, 4):
        return action.fcurves
    slot = user.action_slot
    if slot is None or not action.layers or not action.layers[0].strips:
        return None
    bag = action.layers[0].strips[0].channelbag(slot)
    return bag.fcurves if bag else None


def curves_of_every_slot(action: Any) -> list[bpy.types.FCurve]:
    if action is None or VERSION < (4, 4):
        return list(action.fcurves) if action else []
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def use_nodes(owner: Any) -> Any:
    """The node tree of a material or a world, switched on."""
    if VERSION < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def has_nodes(material: bpy.types.Material | bpy.types.World) -> bool:
    return material.node_tree is not None and (VERSION >= (5, 0) or material.use_nodes)


def shaders_see_properties_of(obj: bpy.types.Object) -> bool:
    """Before 4.5, Cycles reads every object property of a point cloud as 0."""
    return VERSION >= (4, 5) or obj.type != "POINTCLOUD"


def modifier_input(modifier: Any, identifier: str) -> Any:
    if VERSION >= (5, 2):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier.get(identifier)


def set_modifier_input(modifier: Any, identifier: str, value: object) -> None:
    if VERSION >= (5, 2):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def modifier_input_path(modifier: bpy.types.NodesModifier, identifier: str) -> str:
    inner = f".properties.inputs.{identifier}.value" if VERSION >= (5, 2) else f'["{identifier}"]'
    return modifier.path_from_id() + inner


def new_cloud(name: str, count: int) -> Any:
    """A point cloud of `count` points."""
    cloud: Any = bpy.data.pointclouds.new(name)
    if RESIZES_POINT_CLOUDS:
        cloud.resize(count)
        return cloud
    # No API sizes a point cloud, so let a Points node make one, in a scene of its own.
    tree = new_tree(name, "Geometry")
    tree.interface.new_socket("Points", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    points = tree.nodes.new("GeometryNodePoints")
    points.inputs["Count"].default_value = count
    tree.links.new(points.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    scene, maker = bpy.data.scenes.new(name), bpy.data.objects.new(name, cloud)
    modifier: Any = maker.modifiers.new(name, "NODES")
    modifier.node_group = tree
    scene.collection.objects.link(maker)
    layer: Any = scene.view_layers[0]
    layer.update()
    made: Any = maker.evaluated_get(layer.depsgraph).data
    made = made.copy()
    bpy.data.batch_remove([scene, maker, cloud, tree])
    made.name = name
    made.materials.clear()
    return made


def tag_positions_changed(data: Any, renew_radii: Callable[[], None]) -> None:
    """Drop the bounds and normals that Blender has kept. With stale bounds, an object is culled from view."""
    if data.id_type == "MESH":
        data.vertices[0].co = data.vertices[0].co[:]
    elif VERSION >= (5, 1):
        point = data.attributes["position"].data[0]
        point.vector = point.vector[:]
    else:  # only the loss of its radii makes a point cloud forget its bounds
        renew_radii()


def set_output_format(settings: Any, file_format: str) -> None:
    if VERSION >= (5, 0):
        kinds = {"FFMPEG": "VIDEO", "OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE"}
        settings.media_type = kinds.get(file_format, "IMAGE")
    settings.file_format = file_format


def strips(editor: bpy.types.SequenceEditor) -> Any:
    return editor.strips if VERSION >= (4, 4) else editor.sequences


def all_strips(editor: bpy.types.SequenceEditor) -> Any:
    return editor.strips_all if VERSION >= (4, 4) else editor.sequences_all


def compositing_tree(scene: Any) -> Any:
    """The scene's compositing tree, switched on or not, or None."""
    return scene.compositing_node_group if VERSION >= (5, 0) else scene.node_tree


def compositor_trees(scene: Any) -> list[bpy.types.NodeTree | None]:
    """Those that a render runs."""
    if VERSION >= (5, 3):
        return [effect.node_group for effect in scene.compositor_effects if effect.enable_for_render]
    if VERSION >= (5, 0):
        return [scene.compositing_node_group]
    return [scene.node_tree] if scene.use_nodes else []


def is_compositing(scene: bpy.types.Scene) -> bool:
    return compositing_tree(scene) is not None and (VERSION >= (5, 0) or scene.use_nodes)


def compositor_output(tree: bpy.types.NodeTree) -> Any | None:
    outputs = (node for node in tree.nodes if node.bl_idname == _COMPOSITOR_OUTPUT and not node.mute)
    return next((node for node in outputs if getattr(node, "is_active_output", True)), None)


def compositor(scene: Any) -> tuple[Any, Any]:
    """The scene's compositing tree, switched on, and its output node."""
    tree: Any
    if VERSION < (5, 0):
        dormant = scene.node_tree is not None and not scene.use_nodes
        scene.use_nodes = True
        tree = scene.node_tree
        if dormant:  # nodes that the user had switched off stay out of the picture
            for node in tree.nodes:
                node.mute = node.mute or node.type != "R_LAYERS"
    else:
        tree = scene.compositing_node_group
        if tree is None:
            tree = scene.compositing_node_group = new_tree("Compositing", "Compositor")
        if not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
            tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    output = tree.nodes.active = compositor_output(tree) or tree.nodes.new(_COMPOSITOR_OUTPUT)
    return tree, output


def stop_compositing(scene: Any) -> None:
    """Take back `compositor`, for a scene that had no compositing."""
    if VERSION >= (5, 0):
        bpy.data.node_groups.remove(scene.compositing_node_group)
    else:
        scene.use_nodes = False


def view_transform_node(tree: Any, scene: Any, inverse: bool) -> Any:
    """A compositor node that turns light into what the scene's view transform shows, or back."""
    view = scene.view_settings
    if VERSION >= (5, 0):
        node = tree.nodes.new("CompositorNodeConvertToDisplay")
        node.display_settings.display_device = scene.display_settings.display_device
        node.view_settings.view_transform, node.view_settings.look = view.view_transform, view.look
        node.inputs["Invert"].default_value = inverse
        return node
    node = tree.nodes.new("CompositorNodeConvertColorSpace")
    spaces = bpy.types.ColorManagedInputColorspaceSettings.bl_rna.properties["name"].enum_items.keys()  # pyright: ignore
    shown = _VIEW_SPACES.get(view.view_transform, "sRGB")
    if {"Linear Rec.709", shown} <= set(spaces):  # another OCIO config names its own
        node.from_color_space, node.to_color_space = (shown, "Linear Rec.709") if inverse else ("Linear Rec.709", shown)
        return node
    tree.nodes.remove(node)
    node = tree.nodes.new("CompositorNodeGamma")
    node.inputs[1].default_value = 2.2 if inverse else 1 / 2.2
    return node


def set_bloom(glare: Any, threshold: float, strength: float) -> None:
    if VERSION >= (5, 0):
        glare.inputs["Type"].default_value, glare.inputs["Quality"].default_value = "Bloom", "High"
    else:
        glare.glare_type, glare.quality = "BLOOM", "HIGH"
    if VERSION >= (4, 4):
        for name, value in (("Threshold", threshold), ("Strength", strength), ("Size", 0.5)):
            glare.inputs[name].default_value = value
    else:
        # Here bloom is not normalised by its size, and `mix` runs from -1 (none) to 0 (all of it).
        glare.threshold, glare.size, glare.mix = threshold, 8, min(strength / 7, 1) - 1


def coarsen_bloom(glare: Any, quarter: bool) -> None:
    """To half or a quarter of the resolution. Early versions would change its size, or skip pixels and flicker."""
    if VERSION >= (5, 0):
        glare.inputs["Quality"].default_value = "Low" if quarter and VERSION >= (5, 2) else "Medium"
    elif VERSION >= (4, 4):
        glare.quality = "MEDIUM"


def bloom_inputs(glare: Any) -> dict[str, Any] | None:
    """A Glare node's settings by name, if it is set to Bloom. None before 4.5, whose bloom is another."""
    if VERSION < (4, 5):
        return None
    found = {socket.name: socket.default_value for socket in glare.inputs}
    if VERSION < (5, 0):
        found |= {"Type": glare.glare_type.title(), "Quality": glare.quality.title()}
    return found if found["Type"] == "Bloom" else None


def literal_output_path(path: str | Path) -> str:
    """Since 4.5, braces in a render's path are templates unless they are doubled."""
    return str(path).replace("{", "{{").replace("}", "}}") if VERSION >= (4, 5) else str(path)


def strip_start(strip: Any) -> float:
    return strip.content_start if hasattr(strip, "content_start") else strip.frame_start


def strip_range(strip: Any) -> tuple[int, int]:
    """The first frame that it plays, and the one after its last."""
    if hasattr(strip, "left_handle"):
        return strip.left_handle, strip.right_handle
    return strip.frame_final_start, strip.frame_final_end


def strip_trim(strip: Any) -> int:
    """The frames that a hard cut has taken off the start of its content."""
    return strip.content_trim_start if hasattr(strip, "content_trim_start") else strip.animation_offset_start
