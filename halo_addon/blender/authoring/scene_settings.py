"""The few settings of the user's scene that we change."""

from typing import Any

TRANSPARENT_BOUNCES = 1024  # the most that Cycles allows
BLUR_STEPS = 16


def prepare(scene: Any) -> list[str]:
    """Change what a correct render needs, and return a sentence on each change."""
    changes = []
    if not scene.render.use_lock_interface:
        scene.render.use_lock_interface = True
        changes.append("Turned on Lock Interface, without which Blender can crash while it renders")
    cycles = getattr(scene, "cycles", None)
    if cycles and cycles.transparent_max_bounces < TRANSPARENT_BOUNCES:
        cycles.transparent_max_bounces = TRANSPARENT_BOUNCES
        changes.append(f"Raised Cycles' transparent bounces to {TRANSPARENT_BOUNCES}, or overlaps would turn black")
    if scene.eevee.motion_blur_steps < BLUR_STEPS:
        scene.eevee.motion_blur_steps = BLUR_STEPS
        changes.append(
            f"Raised EEVEE's motion blur steps to {BLUR_STEPS}, as it blurs light that is added in no other way"
        )
    return changes
