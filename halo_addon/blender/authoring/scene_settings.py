"""The few settings of the user's scene that we change."""

from typing import Any

# A ray can pass tens of thousands of particles. The panel stops at 1,024, but Cycles counts up to 65,535.
TRANSPARENT_BOUNCES = 60_000
BLUR_STEPS = 16
PREPARED = "halo_fx_prepared"  # on a scene that has had these changes once, so that the user may take them back


def prepare(scene: Any) -> list[str]:
    """Change what a correct render needs, and return a sentence on each change."""
    changes, scene[PREPARED] = [], True
    if not scene.render.use_lock_interface:
        scene.render.use_lock_interface = True
        changes.append("Turned on Lock Interface, without which Blender can crash while it renders")
    cycles = getattr(scene, "cycles", None)
    if cycles and cycles.transparent_max_bounces < TRANSPARENT_BOUNCES:
        cycles["transparent_max_bounces"] = TRANSPARENT_BOUNCES
        scene.update_tag()
        changes.append(
            f"Raised Cycles' transparent bounces to {TRANSPARENT_BOUNCES:,}, so that rays pass every particle"
        )
    if scene.eevee.motion_blur_steps < BLUR_STEPS:
        scene.eevee.motion_blur_steps = BLUR_STEPS
        changes.append(
            f"Raised EEVEE's motion blur steps to {BLUR_STEPS}, as it blurs light that is added in no other way"
        )
    return changes
