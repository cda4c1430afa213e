"""The effects in the open file: finds them, and brings them up to date."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..core.effect import load
from ..core.errors import HaloError
from . import properties
from .context import current_context, exists, fps_of, is_paused, paused
from .nodes import display, modifiers
from .shapes import SOLID

if TYPE_CHECKING:  # these load numpy, which a file with no effect never needs
    from ..timeline.moment import Moment
    from .live import LiveEffect


class OpenFile:
    """Undo and load replace all data, and leave our references to it dangling. They get a new one of these."""

    def __init__(self) -> None:
        self.lives: dict[int, LiveEffect] = {}  # by session_uid
        self.unknown: list[str] = []  # objects with a kind of effect that this version lacks
        self.failed_in: dict[int, int] = {}  # the scene in which an effect could not update, both by session_uid
        self.delivered: Sequence[LiveEffect] = ()
        self.may_have_changed = True  # anything but the time
        self.users: list[tuple[int, int]] | None = None  # of our modifier's groups, when the effects were last found
        self.fps = 0.0


_file = OpenFile()
_quiet: list[None] = []


def start_afresh() -> None:
    global _file
    _file = OpenFile()


@contextmanager
def quietly() -> Iterator[None]:
    """For a caller that reports errors itself."""
    _quiet.append(None)
    try:
        yield
    finally:
        _quiet.pop()


def live_of(obj: Object) -> "LiveEffect":
    effect = properties.effect_of(obj)
    if effect is None:
        raise HaloError(f"{getattr(obj, 'name', obj)!r} is not a Halo FX effect.")
    live = _file.lives.get(obj.session_uid)
    if live is None or live.effect is not effect:
        live = _file.lives[obj.session_uid] = load(effect.live)(obj, effect)
    return live


def lives() -> list["LiveEffect"]:
    with paused():
        _find_effects()
    return list(_file.lives.values())


def known() -> list["LiveEffect"]:
    """The effects found so far. Changes nothing, and so is safe in a draw callback."""
    return [live for live in _file.lives.values() if exists(live.obj)]


def forget(obj: Object) -> None:
    _file.lives.pop(obj.session_uid, None)


def errors(scene: Scene) -> list[str]:
    """What is wrong with each effect that could not update."""
    lives()
    return errors_so_far(scene)


def errors_so_far(scene: Scene) -> list[str]:
    """Changes nothing, and so is safe in a render."""
    failed = [live for live in known() if live.error and _file.failed_in[live.obj.session_uid] == scene.session_uid]
    found = [f"{live.obj.name}: {live.error}" for live in failed]
    return found + [f"{name}: This effect needs a newer Halo FX." for name in _file.unknown]


def raise_errors(scene: Scene) -> None:
    if found := errors(scene):
        raise HaloError(found[0])


@contextmanager
def delivering(
    chosen: Sequence["LiveEffect"],
    on_moment: Callable[["Moment"], None] | None = None,
    attributes: tuple[str, ...] = (),
) -> Iterator[None]:
    """While Blender bakes or exports these effects, draw them in full, and no others. Raises their first error."""
    from .live import Delivery

    delivery, _file.delivered = Delivery(on_moment, attributes, []), chosen
    for live in chosen:
        live.deliver(delivery)
    try:
        current_context().view_layer.update()
        yield
    finally:
        _file.delivered = ()
        for live in chosen:
            live.deliver(None)
    if delivery.errors:
        raise HaloError(delivery.errors[0])


def mark_all_edited() -> None:
    if not _file.delivered:  # nothing can be edited meanwhile
        _file.may_have_changed = True
        for live in _file.lives.values():
            live.mark_edited()


def notice_edits(scene: Scene, depsgraph: Depsgraph) -> None:
    _file.may_have_changed = True
    updates = depsgraph.updates if _file.lives else ()
    changed = {update.id.original.session_uid: update for update in updates if update.id and update.id.original}
    for live in known():
        try:
            live.on_blocks_changed(changed)
        except Exception as error:
            _fail(live, scene, error)


def update(scene: Scene, depsgraph: Depsgraph, is_new_frame: bool) -> None:
    if is_paused():
        return
    fps, layer = fps_of(scene), current_context().view_layer
    # Edits are watched for only in the view layer that is in use.
    is_in_use = layer is not None and depsgraph == layer.depsgraph
    for live in _file.lives.values() if _file.fps not in (0, fps) else ():
        live.forget()  # even an idle one, whose frames are now others
    if fps != _file.fps or not is_in_use:
        _file.fps = fps
        mark_all_edited()
    with paused():
        if _file.may_have_changed:
            _file.may_have_changed = False
            _find_effects()
        # In a render, only the evaluated scene has the sub-frame.
        frame = (depsgraph.scene_eval or scene).frame_current_final
        for live in _file.delivered or list(_file.lives.values()):
            if live.is_due(frame, is_new_frame):
                try:
                    live.update(depsgraph, frame, fps, is_new_frame)
                except Exception as error:  # one broken effect must not stop the others
                    _fail(live, scene, error)
        for live in () if is_in_use else known():
            _replay_keys(live.obj)


def _replay_keys(obj: Object) -> None:
    """Writing to a data-block has Blender copy it afresh, with the values of the frame that the window shows.

    A render or an export is at another frame, and so must play the keys again.
    """
    if obj.animation_data:
        obj.update_tag(refresh={"TIME"})
    for tree in (slot.material.node_tree for slot in obj.material_slots if slot.material):
        if tree and tree.animation_data and tree.animation_data.action:
            tree.animation_data.action.update_tag(refresh={"TIME"})


def _fail(live: "LiveEffect", scene: Scene, error: Exception) -> None:
    if not exists(live.obj):
        return
    message = str(error) if isinstance(error, HaloError) else f"{type(error).__name__}: {error}"
    if message != live.error and not _quiet:
        print(f"Halo FX: {live.obj.name}: {message}", file=sys.stderr)
        if not isinstance(error, HaloError):
            traceback.print_exception(error)
    _file.failed_in[live.obj.session_uid] = scene.session_uid
    live.fail(message)


def _count_users() -> list[tuple[int, int]]:
    """Every effect has our modifier, so this changes whenever one is added, copied, appended or linked."""
    return [(group.session_uid, group.users) for group in display.groups()]


def _find_effects() -> None:
    """Wherever they are linked. Duplicates get data of their own."""
    before = _file.lives
    if _file.users == _count_users() and all(exists(live.obj) and not live.shares_data() for live in before.values()):
        return
    marked = [obj for obj in bpy.data.objects if properties.kind_of(obj)] if before or display.groups() else []
    unknown = [obj for obj in marked if not properties.effect_of(obj)]
    for obj in unknown:
        display.set_input(obj, display.STATE, int(display.State.FAILED))
    found = [live_of(obj) for obj in marked if properties.effect_of(obj)]
    _file.unknown = [obj.name for obj in unknown]
    _file.lives = {live.obj.session_uid: live for live in found if not live.end_if_applied()}
    taken: set[int] = set()
    for live in sorted(_file.lives.values(), key=lambda live: (live.obj.library is None, live.obj.session_uid)):
        live.stop_sharing(taken)
    if modifiers.groups(SOLID):
        load("blender.shapes.vanishing.clear_away")()
    display.relax()
    _file.users = _count_users()
