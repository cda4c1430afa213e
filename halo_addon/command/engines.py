"""Chooses what renders a shot, and on which device."""

import sys

import bpy
from bpy.types import Scene

from .. import api
from ..blender import compat
from ..blender.context import current_context
from ..blender.light_pass import switch
from ..core.errors import HaloError
from ..engine import render_engine
from . import graphics, scenes, system

ENGINES = {"halo": render_engine.ID, "cycles": "CYCLES", "eevee": compat.EEVEE}
BACKENDS = ("optix", "cuda", "hip", "metal", "oneapi")  # the first that has a card is taken
DEVICES = ("cpu", "gpu", *BACKENDS)


def for_presets() -> str:
    """Ours, wherever it can run."""
    if graphics.work():
        return "halo"
    print(f"halo: note: using Cycles, which is slower. {system.explain_no_graphics()}", file=sys.stderr)
    return "cycles"


def choose(scene: Scene, engine: str | None, samples: int | None, device: str | None = None) -> None:
    """What is None stays as each scene has it."""
    if device and device != "cpu":
        _use_cards(BACKENDS if device == "gpu" else (device,))
    for each in scenes.in_shot(scene):
        if engine:
            each.render.engine = ENGINES[engine]  # pyright: ignore
        if samples:
            each.cycles.samples = each.eevee.taa_render_samples = samples  # pyright: ignore
        if device:
            each.cycles.device = "CPU" if device == "cpu" else "GPU"  # pyright: ignore


def use_light_pass(scene: Scene) -> None:
    api.light_pass(True)
    if reason := switch.why_idle(scene):
        raise HaloError(reason)


def require_graphics(scene: Scene) -> None:
    for each in (each for each in scenes.in_shot(scene) if not scenes.is_edit(each)):
        if switch.is_on(each) and not switch.why_idle(each) and not graphics.work():
            raise HaloError(f"Light Pass cannot run here. {system.explain_no_graphics()}")
        if each.render.engine != "CYCLES" and not graphics.work():
            raise HaloError(f"Only Cycles can render here (--engine cycles). {system.explain_no_graphics()}")


def _use_cards(backends: tuple[str, ...]) -> None:
    """Without these preferences, Cycles takes the CPU whatever the scene says."""
    cycles = current_context().preferences.addons["cycles"].preferences
    built_in = [name for name, *_ in cycles.get_device_types(bpy.context)]
    for backend in (name for name in map(str.upper, backends) if name in built_in):
        devices = cycles.get_devices_for_type(backend)
        if any(device.type == backend for device in devices):
            cycles.compute_device_type = backend
            for device in devices:
                device.use = device.type == backend
            return
    raise HaloError(f"Cycles found no graphics card for {', '.join(backends)}. Check its driver, or pass --device cpu.")
