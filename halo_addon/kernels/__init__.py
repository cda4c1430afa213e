"""The maths: settings and a time in, arrays out. numpy only, never bpy."""

from importlib import import_module
from typing import Any

from ..model.effect import Effect, Values
from .canvas import Kernel
from .loop import Loop
from .trails import Trails


def build(effect: Effect, values: Values, share: float = 1.0, source: Any = None) -> Kernel:
    """An effect's kernel, with the loop and the trails that its settings ask for."""
    module, name = effect.kernel.split(".")
    kind = getattr(import_module(f".{module}", __package__), name)

    def plain() -> Kernel:
        return kind(values, share, source)

    looping, steps = wrappers(values)
    # A kernel that loops or trails in its own way names another wrapper, or None.
    looped, trailed = getattr(kind, "looped", Loop), getattr(kind, "trailed", Trails)
    kernel = looped(plain) if looping and looped else plain()
    return trailed(kernel, steps) if steps and trailed else kernel


def wrappers(values: Values) -> tuple[bool, int]:
    return bool(getattr(values, "loop", 0)), getattr(values, "trail_steps", 0)
