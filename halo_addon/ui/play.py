"""The Play tool. Its keymap hands us each move of the pointer, so no operator is left running."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Event, Header, Object, Region, Scene, UILayout, WorkSpace
from bpy_extras import view3d_utils
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ..blender import properties
from ..blender.context import current_context, exists
from ..core.errors import HaloError
from ..effects import features
from .base import HaloOperator
from .context import Context

if TYPE_CHECKING:
    from ..blender.play.session import Session

TOOL = "halo_fx.play"
HINT = (
    "Point at particles to part them, or into a halo to hover  |  Click or drag on a ripple to hit it  |  "
    "Click the sky to burst the active firework"
)
TRAIL_SPACING = 0.3  # reaches between the hits of a drag
MOVING, WAITING = 1 / 60, 0.1  # seconds between ticks

session: "Session | None" = None
_keymap_items: list[tuple[Any, Any]] = []


def is_active(workspace: WorkSpace | None) -> bool:
    tool = workspace and workspace.tools.from_space_view3d_mode("OBJECT")
    return bool(tool) and tool.idname == TOOL


def _windows() -> Any:
    return current_context().window_manager.windows


def _is_playing() -> bool:
    return any(window.screen.is_animation_playing and not window.screen.is_scrubbing for window in _windows())


def current(context: Context) -> "Session":
    from ..blender.play.session import Session

    global session
    if session is None or not exists(session.scene) or session.scene != context.scene:
        session = Session(context.scene)
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick)
    _follow_record(session)
    return session


def _follow_record(running: "Session", stopping: bool = False) -> None:
    """A recording lasts while Record is on and the timeline plays, and is one undo step."""
    recording = current_context().window_manager.halo_fx_record and _is_playing() and not stopping
    if recording == running.is_recording and not stopping:
        return
    running.end_pass(running.scene.frame_current_final, keeps_parting=recording)
    running.is_recording = recording
    if not recording:
        running.has_recorded |= running.parting.write_keys(is_over=True)
        _push_undo(running)


def _push_undo(running: "Session") -> None:
    if running.has_recorded:
        running.has_recorded = False
        with current_context().temp_override(window=_windows()[0]):
            bpy.ops.ed.undo_push(message="Halo FX Recording")


def _tick() -> float | None:
    global session
    if session is None or not exists(session.scene):
        session = None
        return None
    if current_context().window_manager.is_interface_locked:  # a render or a bake has the scene
        return WAITING
    in_use = any(is_active(window.workspace) and window.scene == session.scene for window in _windows())
    try:
        if not in_use:
            session.hover(None)
        _follow_record(session, stopping=not in_use)
    except HaloError as error:
        print(f"Halo FX: {error}", file=sys.stderr)
    if not in_use:
        session = None
        return None
    return MOVING if session.tick(_is_playing()) else WAITING


@persistent
def _before_frame(scene: Scene, _: object) -> None:
    if session and scene == session.scene and not current_context().window_manager.is_interface_locked:
        session.follow_timeline(_is_playing())


@persistent
def _forget(*_: object) -> None:
    global session
    session = None


def _view(context: Context, event: Event, above: float = 0) -> tuple[Vector, Vector, Callable[[Object], bool]]:
    """The ray of the pointer, or of a spot some pixels above it, and a test of whether the view shows an object."""
    region, view, space = context.region, context.region_data, context.space_data
    at = event.mouse_x - region.x, event.mouse_y - region.y + above
    origin, direction = (
        view3d_utils.region_2d_to_origin_3d(region, view, at),
        view3d_utils.region_2d_to_vector_3d(region, view, at),
    )
    return origin, direction, lambda obj: obj.visible_get(viewport=space)


def is_over_viewport(context: Context, event: Event) -> bool:
    def holds(region: Region) -> bool:
        return 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height

    areas = (area for area in context.screen.areas if area.type == "VIEW_3D")
    under = {region.type for area in areas for region in area.regions if holds(region)}
    return "WINDOW" in under and "UI" not in under


class HALO_FX_OT_point(HaloOperator):
    """Part the particles under the pointer, and hover the halo whose zone is there"""

    bl_idname = "halo_fx.point"
    bl_label = "Hover"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        from ..blender.play import parting, zones

        running, depsgraph = current(context), context.evaluated_depsgraph_get()
        origin, direction, visible = _view(context, event)
        running.hover(zones.hovered(depsgraph, running.zones(depsgraph), origin, direction, visible))
        if reach := context.window_manager.halo_fx_reach:
            edge, along_edge, _ = _view(context, event, reach / 100 * context.region.height)
            beam = parting.Beam(origin, direction, (edge - origin).length, (along_edge - direction).length)
            running.parting.point(beam, depsgraph, visible)
        return {"PASS_THROUGH"}


class HALO_FX_OT_leave(HaloOperator):
    """Let go of the effects when the pointer leaves the viewport"""

    bl_idname = "halo_fx.leave"
    bl_label = "Release Hover"
    bl_options = {"INTERNAL"}

    @classmethod
    def why_not(cls, context: Context) -> str:
        return "" if session and (session.hovered is not None or session.parting.is_down) else "Nothing is pointed at"

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if not is_over_viewport(context, event):
            (running := current(context)).hover(None)
            running.parting.lift()
        return {"PASS_THROUGH"}


class HALO_FX_OT_strike(HaloOperator):
    """Hit a rippling object, or burst a copy of the active firework"""

    bl_idname = "halo_fx.strike"
    bl_label = "Hit or Burst"
    bl_options = {"INTERNAL"}  # a whole recording makes one undo step of its own

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._last = None
        try:
            if self._hit(context, event):
                context.window_manager.modal_handler_add(self)
                return {"RUNNING_MODAL"}
            self._burst(context, event)
        except HaloError as error:
            self.report({"ERROR"}, str(error))
        return self._finish(context)

    def modal(self, context: Context, event: Event) -> set[Any]:
        if event.type == "MOUSEMOVE":
            self._hit(context, event)
        elif event.type in ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE") or (event.type, event.value) == (
            "LEFTMOUSE",
            "RELEASE",
        ):
            return self._finish(context)
        return {"PASS_THROUGH"}

    def _finish(self, context: Context) -> set[Any]:
        if not (running := current(context)).is_recording:
            _push_undo(running)
        return {"FINISHED"}

    def _hit(self, context: Context, event: Event) -> bool:
        from ..blender.play import zones

        self._surface = zones.first_surface(context.evaluated_depsgraph_get(), *_view(context, event))
        if self._surface is None or not properties.can(self._surface[0], features.HITS):
            return False
        obj, point, face = self._surface
        if self._last is None or (point - self._last).length > TRAIL_SPACING * properties.settings_of(obj).reach:
            keep = context.window_manager.halo_fx_record and not obj.library
            current(context).hit(obj, point, face, context.evaluated_depsgraph_get(), keep)
            self._last = point
        return True

    def _burst(self, context: Context, event: Event) -> None:
        firework, effect = context.object, properties.effect_of(context.object)
        if effect is None or effect.lifespan is None:
            return
        origin, direction, _ = _view(context, event)
        facing = context.region_data.view_matrix.row[2].xyz
        point = intersect_line_plane(origin, origin + direction, firework.matrix_world.translation, facing)
        if point and not (self._surface and (self._surface[1] - point).dot(direction) < 0):
            current(context).burst(firework, point, context.window_manager.halo_fx_record)


class HALO_FX_OT_start_playing(HaloOperator):
    """Switch to the Play tool, to part, hover, hit and burst with the pointer"""

    bl_idname = "halo_fx.start_playing"
    bl_label = "Play with Pointer"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box" if is_active(context.workspace) else TOOL)
        context.area.tag_redraw()


def draw_record(layout: UILayout, context: Context) -> None:
    manager = context.window_manager
    layout.prop(manager, "halo_fx_record", toggle=True, icon="RECORD_ON" if manager.halo_fx_record else "RECORD_OFF")


class PlayTool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = TOOL
    bl_label = "Play Halo FX"
    bl_description = HINT.replace("  |  ", ".\n")
    bl_icon = "ops.pose.relax"
    bl_cursor = "CROSSHAIR"
    bl_keymap = (
        (HALO_FX_OT_point.bl_idname, {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
        (HALO_FX_OT_strike.bl_idname, {"type": "LEFTMOUSE", "value": "PRESS"}, None),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _tool: object) -> None:
        draw_record(layout, context)
        layout.prop(context.window_manager, "halo_fx_reach")


def _draw_status(header: Header, context: Context) -> None:
    if context.mode == "OBJECT" and is_active(context.workspace):
        layout: Any = header.layout
        layout.label(text=HINT, icon="REC" if context.window_manager.halo_fx_record else "MOUSE_MOVE")


classes = (HALO_FX_OT_point, HALO_FX_OT_leave, HALO_FX_OT_strike, HALO_FX_OT_start_playing)
HANDLERS = (("frame_change_pre", _before_frame), ("load_pre", _forget), ("undo_pre", _forget), ("redo_pre", _forget))


def register() -> None:
    bpy.types.WindowManager.halo_fx_record = bpy.props.BoolProperty(  # pyright: ignore
        name="Record",
        description="Keep what the pointer does: clicks as hits and shells, and its moves as keys during playback",
    )
    bpy.types.WindowManager.halo_fx_reach = bpy.props.FloatProperty(  # pyright: ignore
        name="Reach",
        description="How far round the pointer it parts particles, as a share of the view's height. 0 is off",
        default=6, min=0, max=50, precision=0, subtype="PERCENTAGE",
    )  # fmt: skip
    if bpy.app.background:
        return
    bpy.utils.register_tool(PlayTool, separator=True)
    bpy.types.STATUSBAR_HT_header.prepend(_draw_status)
    keymap = current_context().window_manager.keyconfigs.addon.keymaps.new("Screen Editing")
    _keymap_items.append(
        (keymap, keymap.keymap_items.new(HALO_FX_OT_leave.bl_idname, "MOUSEMOVE", "ANY", any=True, head=True))
    )


def unregister() -> None:
    del bpy.types.WindowManager.halo_fx_record  # pyright: ignore
    del bpy.types.WindowManager.halo_fx_reach  # pyright: ignore
    if bpy.app.background:
        return
    _forget()
    keymap, item = _keymap_items.pop()
    keymap.keymap_items.remove(item)
    bpy.types.STATUSBAR_HT_header.remove(_draw_status)
    bpy.utils.unregister_tool(PlayTool)
