"""What the operators share: undo, a reason for being greyed out, and mistakes as messages."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import bpy
from bpy.types import Event, Object

from ..blender import properties
from ..blender.authoring import scene_settings
from ..core.effect import Feature
from ..core.errors import HaloError
from .context import Context

Item = TypeVar("Item", bound=tuple[Any, ...])

_shown: dict[tuple[Any, ...], Any] = {}


def kept(items: Iterable[Item]) -> list[Item]:
    """The items of a dynamic enum, kept alive for good. Blender goes on reading their strings, and copies none."""
    return [_shown.setdefault(item, item) for item in items]


class HaloOperator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:  # Blender's callbacks, with our type of context

        def invoke(self, context: Context, event: Event) -> set[Any]: ...  # pyright: ignore[reportIncompatibleMethodOverride]
        def modal(self, context: Context, event: Event) -> set[Any]: ...  # pyright: ignore[reportIncompatibleMethodOverride]
        def draw(self, context: Context) -> None: ...  # pyright: ignore[reportIncompatibleMethodOverride]
        def cancel(self, context: Context) -> None: ...  # pyright: ignore[reportIncompatibleMethodOverride]

    @classmethod
    def why_not(cls, context: Context) -> str:
        return "" if context.mode == "OBJECT" else "Switch to Object Mode"

    @classmethod
    def poll(cls, context: Context) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        reason = cls.why_not(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def prepare_scene(self, context: Context) -> None:
        for change in scene_settings.prepare(context.scene):
            self.report({"INFO"}, change)

    def execute(self, context: Context) -> set[Any]:  # pyright: ignore[reportIncompatibleMethodOverride]
        try:
            self.run(context)
        except HaloError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class EffectOperator(HaloOperator):
    """Acts on the active object's effect."""

    needs: Feature | None = None
    needs_what = "a Halo FX effect"
    needs_others = ""  # what to say if it needs other objects to be selected too
    edits = True

    @classmethod
    def why_not(cls, context: Context) -> str:
        effect = properties.effect_of(context.object)
        if effect is None or (cls.needs and not effect.can(cls.needs)):
            return f"Select {cls.needs_what}"
        if cls.edits and context.object.library:
            return "This effect is linked from another file. Make a library override to change it"
        if cls.needs_others and all(obj == context.object for obj in context.selected_objects):
            return cls.needs_others
        return super().why_not(context)


class ChoosesPicture:
    """Mixed into an operator, which then opens a file browser. Blender takes properties only from plain classes."""

    filepath: bpy.props.StringProperty(subtype="FILE_PATH")
    filter_glob: bpy.props.StringProperty(default="*.svg;*.svgz;*.gif;*.avif;*.ico;*.jfif", options={"HIDDEN"})
    filter_image: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self: Any, context: Context, event: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


def select_only(context: Context, objects: list[Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        if obj.name in context.view_layer.objects:
            obj.select_set(True)
            context.view_layer.objects.active = obj
