"""The type of the context that Blender hands to our operators and panels."""

from typing import Any, Protocol

from bpy import types


class Context(Protocol):
    """`bpy.types.Context` once `poll` has passed. Its own type stubs make methods of most of these, or allow None."""

    object: types.Object
    selected_objects: list[types.Object]
    mode: str
    scene: types.Scene
    view_layer: types.ViewLayer
    preferences: types.Preferences
    window_manager: Any  # has properties of ours
    window: types.Window
    workspace: types.WorkSpace
    screen: types.Screen
    area: types.Area
    region: types.Region
    region_data: types.RegionView3D
    space_data: types.SpaceView3D

    def evaluated_depsgraph_get(self) -> types.Depsgraph: ...
