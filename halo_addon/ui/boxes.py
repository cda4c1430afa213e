"""Has Blender show an effect as its bounding box while viewport.py draws the particles.

The evaluated geometry stays whole. Saved files, renders and viewport renders get the object's own settings back.
"""

import time
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Event, Object, View3DShading

from ..blender import handover, runtime
from ..blender.context import current_context, exists
from ..blender.handlers import Seen
from . import play
from .base import HaloOperator
from .context import Context

BOXED = "halo_fx_boxed"  # on an object whose Display As we changed from Textured to Bounds
# EEVEE draws a boxed object all the same, so for Material Preview it is hidden from the camera too.
UNSEEN = "halo_fx_unseen"
PAUSE = 0.2  # seconds between looks at a scene that keeps changing, or that has no effect


class State:
    objects: list[Object] | None = None  # that may have our marks. None after undo or loading, when any may
    wanted: tuple[bool, bool] | None = None  # BOXED and UNSEEN, as last applied
    updates, looked = 0, 0.0  # `Seen.updates` and the time, at that moment
    revealed: list[Object] = []


def is_boxed(obj: Object) -> bool:
    return BOXED in obj and obj.display_type == "BOUNDS"


def is_unseen(obj: Object) -> bool:
    return UNSEEN in obj and not obj.visible_camera


def _wanted() -> tuple[bool, bool]:
    windows = current_context().window_manager.windows
    if any("RENDER_OT_opengl" in window.modal_operators for window in windows):  # which calls no draw handler
        return False, False
    spaces = [area.spaces[0] for window in windows for area in window.screen.areas if area.type == "VIEW_3D"]
    needs_camera = any(_needs_camera(space.shading) for space in spaces)
    return True, not needs_camera and any(space.shading.type == "MATERIAL" for space in spaces)


def _needs_camera(shading: View3DShading) -> bool:
    """Rendered view is the engine's own, and the viewport's compositor never sees what we draw."""
    return shading.type == "RENDERED" or (shading.type == "MATERIAL" and shading.use_compositor != "DISABLED")


def _override(obj: Object, mark: str, name: str, values: tuple[object, object], on: bool) -> None:
    """Change a setting from its default, and back. Any other value, or a later one, is the user's and stays."""
    default, ours = values
    if on and mark not in obj and getattr(obj, name) == default:
        from ..blender.animation import is_animated

        if not is_animated(obj, name):
            obj[mark] = True
            setattr(obj, name, ours)
    elif not on and mark in obj:
        del obj[mark]
        if getattr(obj, name) == ours:
            setattr(obj, name, default)


def _apply(boxed: bool, unseen: bool) -> None:
    chosen = {live.obj for live in runtime.known() if boxed and handover.is_possible(live)}
    marked = bpy.data.objects if State.objects is None else filter(exists, State.objects)
    for obj in {*marked, *(live.obj for live in runtime.known())}:
        _override(obj, BOXED, "display_type", ("TEXTURED", "BOUNDS"), obj in chosen)
        _override(obj, UNSEEN, "visible_camera", (True, False), obj in chosen and unseen and is_boxed(obj))
    State.objects, State.wanted = list(chosen), (boxed, unseen)


def _tick() -> float:
    """Runs between every event and the redraw that follows."""
    if current_context().window_manager.is_interface_locked or bpy.app.is_job_running("RENDER"):
        return PAUSE
    if State.revealed:
        _display_evaluated(State.revealed, "BOUNDS")
        State.revealed = []
    is_due = State.updates != Seen.updates and time.monotonic() > State.looked + PAUSE
    if (wanted := _wanted()) != State.wanted or is_due:
        _apply(*wanted)
        State.updates, State.looked = Seen.updates, time.monotonic()
    return 0.0 if State.objects else PAUSE


def _display_evaluated(objects: list[Object], display_type: str) -> None:
    """Changing only the evaluated copy costs no update of the effect."""
    depsgraph = current_context().evaluated_depsgraph_get()
    for obj in filter(exists, objects):
        evaluated: Any = obj.evaluated_get(depsgraph)
        if evaluated.is_evaluated and is_boxed(obj):
            evaluated.display_type = display_type


class HALO_FX_OT_reveal(HaloOperator):
    """Let this click find the particles of effects, and not only their boxes"""

    bl_idname = "halo_fx.reveal"
    bl_label = "Make Effects Clickable"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if State.objects and play.is_over_viewport(context, event) and not play.is_active(context.workspace):
            State.revealed = State.objects
            _display_evaluated(State.revealed, "TEXTURED")
        return {"PASS_THROUGH"}


@persistent
def _restore(*_: object) -> None:
    State.objects = None
    _apply(boxed=False, unseen=False)


@persistent
def _forget(*_: object) -> None:
    State.objects, State.wanted, State.revealed = None, None, []


classes = (HALO_FX_OT_reveal,)
HANDLERS = (
    *((name, _restore) for name in ("save_pre", "render_init")),
    *((f"{event}_{when}", _forget) for event in ("load", "undo", "redo") for when in ("pre", "post")),
)
_keymap_items: list[tuple[Any, Any]] = []


def register() -> None:
    if bpy.app.background:
        return
    bpy.app.timers.register(_tick, persistent=True)
    keymap = current_context().window_manager.keyconfigs.addon.keymaps.new("Screen Editing")
    for button in ("LEFTMOUSE", "RIGHTMOUSE"):
        item = keymap.keymap_items.new(HALO_FX_OT_reveal.bl_idname, button, "ANY", any=True, head=True)
        _keymap_items.append((keymap, item))


def unregister() -> None:
    if bpy.app.background:
        return
    while _keymap_items:
        keymap, item = _keymap_items.pop()
        keymap.keymap_items.remove(item)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    _restore()
