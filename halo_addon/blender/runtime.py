"""The one frame handler, and the list of effects that it drives."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy
from bpy.app.handlers import persistent

from ..model.errors import HaloError
from . import properties, renderer
from .nodes import gate, shading

if TYPE_CHECKING:
    from .live import Live

MAX_SPARE_POINTS = 100_000

_lives: dict[int, "Live"] = {}  # by session_uid
_from_the_future: list[str] = []  # objects with a kind of effect that this version lacks
_counted: list[tuple[int, int]] | None = None
_edits = True  # whether anything but the time may have changed
generation = 0  # grows whenever anything in a scene may have changed
_busy = _delivering = False
_fps = 0.0
_renderer: renderer.Renderer | None = None
quiet = False  # set by the command, which reports errors itself


@contextmanager
def paused() -> Iterator[None]:
    """Keep our handlers out of our own edits."""
    global _busy
    was, _busy = _busy, True
    try:
        yield
    finally:
        _busy = was


class Delivery(NamedTuple):
    watch: Callable[["Live", Any], None] | None  # is shown each moment
    extra: tuple[str, ...]  # attributes that an export needs


@contextmanager
def delivering(chosen: Sequence["Live"], watch: Any = None, extra: tuple[str, ...] = ()) -> Iterator[None]:
    """While Blender bakes or exports these effects, draw them in full, and no others."""
    global _delivering
    _delivering = True
    for live in chosen:
        live.delivery, live.failure = Delivery(watch, extra), ""
        redraw(live)
    try:
        context().view_layer.update()
        yield
    finally:
        _delivering = False
        for live in chosen:
            live.delivery = None
            redraw(live)


def context() -> Any:
    return bpy.context


def fps_of(scene: Any) -> float:
    return scene.render.fps / scene.render.fps_base


def live_of(obj: Any) -> "Live":
    from .live import Live  # loads numpy, which a file with no effect never needs

    effect = properties.effect_of(obj)
    if effect is None:
        raise HaloError(f"{getattr(obj, 'name', obj)!r} is not a Halo FX effect.")
    live = _lives.get(obj.session_uid)
    if live is None or live.effect is not effect:
        live = _lives[obj.session_uid] = Live(obj, effect)
    return live


def lives() -> list["Live"]:
    with paused():
        _scan()
    return list(_lives.values())


def known() -> list["Live"]:
    """The effects found so far. Changes nothing, and so is safe while drawing."""
    return [live for live in _lives.values() if exists(live.obj)]


def redraw(live: "Live") -> None:
    live.edited = True
    live.obj.update_tag(refresh={"OBJECT"})


def forget(obj: Any) -> None:
    _lives.pop(obj.session_uid, None)


def errors(scene: Any) -> list[str]:
    """What is wrong with each effect that could not update."""
    found = [f"{live.obj.name}: {live.error}" for live in lives() if live.error and live.scene_uid == scene.session_uid]
    return found + [f"{name}: This effect needs a newer Halo FX." for name in _from_the_future]


def raise_errors(scene: Any) -> None:
    if found := errors(scene):
        raise HaloError(found[0])


def exists(obj: Any) -> bool:
    try:
        return bool(obj.name)
    except ReferenceError:
        return False


def _census() -> list[tuple[int, int]]:
    """Every effect uses a gate, so this changes whenever one is added, copied, appended or linked."""
    return [(group.session_uid, group.users) for group in gate.groups()]


def _scan() -> None:
    """Find the effects, wherever they are linked, and give duplicates data of their own."""
    global _lives, _counted
    known = _lives
    settled = all(exists(live.obj) and (not live.edited or live.owns_its_data()) for live in known.values())
    if settled and _counted == _census():
        return
    marked = [obj for obj in bpy.data.objects if properties.kind_of(obj)] if known or gate.groups() else []
    _from_the_future[:] = [obj.name for obj in marked if not properties.effect_of(obj)]
    found = [obj for obj in marked if properties.effect_of(obj) and not live_of(obj).end_if_applied()]
    for obj in (obj for obj in marked if obj.name in _from_the_future):
        gate.set_input(obj, gate.STATE, int(gate.State.FAILED))
    _lives = {obj.session_uid: known[obj.session_uid] for obj in found if obj.session_uid in known}
    taken: set[int] = set()
    for obj in sorted(found, key=lambda obj: (obj.library is None, obj.session_uid)):
        live_of(obj).stop_sharing(taken)
    gate.relax()
    _counted = _census()


def _refresh(scene: Any, depsgraph: Any, new_frame: bool) -> None:
    global _busy, _edits, _fps
    if _busy:
        return
    _busy = True
    try:
        fps = fps_of(scene)
        # Edits are watched for only in the view layer that is in use.
        is_in_use = depsgraph.mode == "VIEWPORT" and depsgraph == context().view_layer.depsgraph
        if fps != _fps or not (_delivering or is_in_use):
            _fps = fps
            _mark_all_edited()
        if _edits:
            _edits = False
            _scan()
        # In a render, only the evaluated scene has the sub-frame.
        frame = depsgraph.scene_eval.frame_current_final
        has_spares = False
        for live in [live for live in _lives.values() if live.delivery] if _delivering else list(_lives.values()):
            awake = live.awake_during
            if live.edited or (awake[0] <= frame <= awake[1] if awake else new_frame or live.is_behind(frame)):
                try:
                    live.refresh(depsgraph, frame, fps, new_frame)
                except Exception as error:  # one broken effect must not stop the others
                    _fail(live, scene, error)
                has_spares = has_spares or live.spare_points
        if has_spares and not _delivering and frame % 1 == 0:  # between whole frames, Cycles is gathering motion
            free_spare_points(list(_lives.values()))
        for live in () if is_in_use else known():
            live.replay_keys()
    finally:
        _busy = False


def free_spare_points(lives: Sequence["Live"]) -> None:
    """A few bursts keep their points while they are idle, so that scrubbing over them makes nothing anew."""
    from .scratch import discard_all

    if sum(live.spare_points for live in lives) > MAX_SPARE_POINTS:
        idle = [live for live in lives if live.spare_points and exists(live.obj)]
        discard_all([data for live in idle for data in live.drawings.empty()])
        for live in idle:
            live.spare_points = 0


@contextmanager
def _reporting(live: "Live", scene: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _fail(live, scene, error)


def _mark_all_edited() -> None:
    global _edits
    _edits = True
    for live in _lives.values():
        live.edited = True


def _fail(live: "Live", scene: Any, error: Exception) -> None:
    if not exists(live.obj):
        return
    message = str(error) if isinstance(error, HaloError) else f"{type(error).__name__}: {error}"
    if message != live.error and not quiet:
        print(f"Halo FX: {live.obj.name}: {message}", file=sys.stderr)
        if not isinstance(error, HaloError):
            traceback.print_exception(error)
    live.forget()
    live.error, live.failure, live.scene_uid = message, live.failure or message, scene.session_uid
    with suppress(Exception):  # whatever broke the effect may break this too
        live.show(live.body.failed)


def _on_edit(obj: Any, name: str) -> None:
    if _busy or properties.effect_of(obj) is None:
        return
    live = live_of(obj)
    live.edited = live.reshaped = True
    if live.source and any(link.name == name for link in live.effect.links):
        with paused(), suppress(HaloError):  # the refresh that follows reports it
            live.source.prepare(obj)
    if name == "light_scene":
        shading.set_light_scene(obj, properties.settings_of(obj).light_scene)
    obj.update_tag(refresh={"DATA"})


@persistent
def _before_frame(scene: Any, _: Any) -> None:
    """A script may edit and then change frame. Only before evaluation can edits be told from animation."""
    if _delivering:  # nothing can be edited meanwhile
        return
    layer = context().view_layer
    updated = layer and layer.depsgraph and layer.depsgraph.id_type_updated
    if not updated or any(map(updated, ("OBJECT", "ACTION", "SCENE", "COLLECTION", "MATERIAL"))):
        _mark_all_edited()


@persistent
def _on_frame(scene: Any, depsgraph: Any) -> None:
    global generation
    generation += 1
    if _lives or _edits or depsgraph.mode == "RENDER":
        _refresh(scene, depsgraph, new_frame=True)


@persistent
def _on_update(scene: Any, depsgraph: Any) -> None:
    global _edits, _renderer, generation
    _edits, generation = True, generation + 1
    if _lives:
        if (now := renderer.of(scene)) != _renderer:
            _renderer = now
            _mark_all_edited()
        changed = {update.id.original.session_uid: update for update in depsgraph.updates}
        for uid, live in _lives.items():
            if uid in changed or (live.bake and not live.bake.depends_on.isdisjoint(changed)):
                live.edited = True
            if live.source and not _busy and exists(live.obj):
                with _reporting(live, scene):
                    if live.source.notice(live.obj, changed):
                        live.edited = live.reshaped = True
    _refresh(scene, depsgraph, new_frame=False)


@persistent
def _on_new_data(*_: Any) -> None:
    """Undo and load replace all data, and leave our references to it dangling."""
    global _counted, _edits
    _lives.clear()
    _counted, _edits = None, True


HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _on_frame),
    ("depsgraph_update_post", _on_update),
    *((f"{event}_{when}", _on_new_data) for event in ("load", "undo", "redo") for when in ("pre", "post")),
)


def register() -> None:
    _on_new_data()
    properties.edit_listeners.append(_on_edit)


def unregister() -> None:
    properties.edit_listeners.remove(_on_edit)
    _on_new_data()
