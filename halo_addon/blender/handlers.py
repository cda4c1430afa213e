"""The handlers that tell the effects of a new frame, an edit, or a new file."""

from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from . import properties, renderer, runtime
from .context import current_context, is_paused

_EDITED = ("OBJECT", "ACTION", "SCENE", "COLLECTION", "MATERIAL", "CURVE", "ARMATURE", "KEY")


class Seen:
    updates = 0  # grows whenever anything in a scene may have changed
    render_settings: renderer.RenderSettings | None = None


@persistent
def _before_frame(*_: object) -> None:
    """A script may edit and then change frame. Only before evaluation can edits be told from animation."""
    layer = current_context().view_layer
    if not (layer and layer.depsgraph) or any(map(layer.depsgraph.id_type_updated, _EDITED)):
        runtime.mark_all_edited()


@persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    Seen.updates += 1
    runtime.update(scene, depsgraph, is_new_frame=True)


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    Seen.updates += 1
    if (now := renderer.of(scene)) != Seen.render_settings:
        Seen.render_settings = now
        runtime.mark_all_edited()
    runtime.notice_edits(scene, depsgraph)
    runtime.update(scene, depsgraph, is_new_frame=False)


@persistent
def _on_new_data(*_: object) -> None:
    runtime.start_afresh()


def _on_setting_changed(obj: Object, name: str) -> None:
    if not is_paused() and properties.effect_of(obj):
        runtime.live_of(obj).on_setting_changed(name)


HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("depsgraph_update_post", _after_update),
    *((f"{event}_{when}", _on_new_data) for event in ("load", "undo", "redo") for when in ("pre", "post")),
)


def register() -> None:
    runtime.start_afresh()
    properties.edit_listeners.append(_on_setting_changed)


def unregister() -> None:
    properties.edit_listeners.remove(_on_setting_changed)
    runtime.start_afresh()
