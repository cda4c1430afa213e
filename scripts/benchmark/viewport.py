"""What the galaxy adds to a redraw in Solid mode, beside Blender's own points. It needs a window.

    PYTHONPATH=. blender --factory-startup -p 0 0 1920 1080 \\
        --python-use-system-env --python-expr "import scripts.benchmark.viewport"
"""

from collections.abc import Iterator
from typing import Any

import bpy

import halo_addon
from halo_addon import api
from halo_addon.blender.context import current_context
from halo_addon.ui import boxes

from .timing import once, within

REDRAWS = 10
SETTLE = 1.0  # seconds, in which the add-on and Blender notice a change


def _in_view() -> Any:
    context = current_context()
    window = context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    return context.temp_override(window=window, area=area, region=area.regions[-1])


def _redraw() -> float:
    """Blender's timer draws only the first time that it is called in one turn of the event loop."""
    with _in_view():
        return once(lambda: bpy.ops.wm.redraw_timer(type="DRAW_SWAP", iterations=REDRAWS)) / REDRAWS


def _steps() -> Iterator[float]:
    try:
        bpy.data.batch_remove(bpy.data.objects[:])
        with _in_view():
            galaxy = api.add("halo/galaxy")
            bpy.ops.view3d.view_all()
        yield SETTLE
        if not boxes.is_boxed(galaxy):
            raise AssertionError("our code is not drawing the galaxy")
        galaxy.hide_viewport = True
        yield SETTLE
        empty, galaxy.hide_viewport = _redraw(), False
        for state in ("selected", "unselected"):
            added = []
            for galaxy.display_type in ("BOUNDS", "SOLID"):  # our code draws only an effect that is boxed
                galaxy.select_set(state == "selected")
                yield SETTLE
                added.append(_redraw() - empty)
            if min(added) <= 0:
                raise AssertionError("the galaxy was not drawn")
            within(f"What the galaxy adds to a redraw, {state}, beside Blender's own points", added[0], added[1], 0.33)
    finally:
        bpy.ops.wm.quit_blender()


halo_addon.register()
preferences = current_context().preferences
preferences.view.show_splash, preferences.view.smooth_view, preferences.view.use_save_prompt = False, 0, False
_running = _steps()
bpy.app.timers.register(lambda: next(_running, None), first_interval=SETTLE)
