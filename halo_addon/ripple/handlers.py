"""Keeps what is left of a deleted ripple out of saved files, and lists the ripple's handlers."""

from bpy.app.handlers import persistent

from ..blender.nodes import display


@persistent
def _before_save(*_: object) -> None:
    if display.groups():
        from .materials import assign

        assign.sweep()


HANDLERS = (("save_pre", _before_save),)
