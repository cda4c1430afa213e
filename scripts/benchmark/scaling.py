"""One preset of each effect at its own size, at 10× and at 100×: adding it, a frame of playback, and a slider."""

from typing import Any

from halo_addon import api
from halo_addon.blender.authoring import library

from .timing import OPTIONS, evaluate, fresh_scene, median, ms, once, playback, report

# Preset: (the settings that scale it, a slider that reshapes it)
CASES = {
    "halo/gaussian": (("count",), "outer_radius"),
    "halo/drift": (("count",), "outer_radius"),
    "halo/gather": (("count",), "outer_radius"),
    "halo/loading": (("count",), "outer_radius"),
    "sea/classic": (("rows", "columns"), "height"),
    "firework/picture": (("columns",), "size"),
    "firework/model": (("count",), "size"),
    "firework/chrysanthemum": (("count",), "size"),
    "shockwave/nova": (("sparks",), "size"),
}


def _measure(name: str, scale: int) -> tuple[float, float, float]:
    sizes, slider = CASES[name]
    preset, made = library.load(name), list[Any]()
    usual = preset.effect.complete(preset.settings)
    given = {size: round(usual[size] * scale ** (0.5 if "columns" in sizes else 1)) for size in sizes} | {
        preset.effect.cue: 1
    }
    fresh_scene().frame_current = 10
    adding = once(lambda: (made.append(api.add(name, **given)), evaluate()))
    frame = playback(range(4, 16))
    return (
        adding,
        frame,
        median(lambda step: (setattr(api.settings(made[0]), slider, usual[slider] + step), evaluate()), range(1, 6)),
    )


def run() -> None:
    scales = (1, 2, 3) if OPTIONS.quick else (1, 10, 100)
    for name in CASES:
        columns = zip(*(_measure(name, scale) for scale in scales), strict=True)
        for what, times in zip(("add", "a frame", "a slider"), columns, strict=True):
            report(f"{name}: {what} at {', '.join(f'{scale}×' for scale in scales)}", " / ".join(map(ms, times)))
