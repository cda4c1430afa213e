"""The scenes that go into a shot, and whether they are right."""

import bpy
from bpy.types import Scene

from ..blender import compat, runtime
from ..core.errors import HaloError, blender_says


def strips_of(scene: Scene) -> list["bpy.types.Strip"]:
    """Those that are not muted."""
    editor = scene.sequence_editor
    return [strip for strip in compat.all_strips(editor) if not strip.mute] if editor else []


def is_edit(scene: Scene) -> bool:
    """Whether its picture comes from the sequencer."""
    return scene.render.use_sequencer and any(strip.type != "SOUND" for strip in strips_of(scene))


def in_shot(scene: Scene) -> list[Scene]:
    """The scene, and all that it renders through scene strips and Render Layers nodes."""
    found = [scene]
    for each in found:
        trees = compat.compositor_trees(each) if each.render.use_compositing else []
        users = [*(strips_of(each) if is_edit(each) else ()), *(node for tree in trees if tree for node in tree.nodes)]
        for other in (getattr(user, "scene", None) for user in users if not user.mute):
            if other and other not in found:
                found.append(other)
    return found


def refuse_blocked_scripts() -> None:
    if bpy.app.autoexec_fail:
        script = " ".join(bpy.app.autoexec_fail_message.split())
        raise HaloError(f"{script} needs to run Python from the file. If you trust the file, pass --scripts allow.")


def check(scene: Scene) -> None:
    """Raise what went wrong in the frame that was last evaluated. Blender would only print it."""
    refuse_blocked_scripts()
    for each in in_shot(scene):
        runtime.raise_errors(each)


def render(scene: Scene, animation: bool = False, write_still: bool = False) -> None:
    try:
        result = bpy.ops.render.render(scene=scene.name, animation=animation, write_still=write_still)
    except RuntimeError as error:
        raise HaloError(f"Blender could not render: {blender_says(error)}") from None
    if result != {"FINISHED"}:
        raise HaloError("Blender cancelled the render.")
    check(scene)
