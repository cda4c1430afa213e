"""Operators that write keys."""

from typing import Any

from .base import EffectOperator


class HALO_FX_OT_bake_keys(EffectOperator):
    """Replace drivers and NLA strips that Halo FX cannot follow through time with keys, over the scene's frames"""

    bl_idname = "halo_fx.bake_keys"
    bl_label = "Bake to Keys"

    def run(self, context: Any) -> None:
        from ..blender import keys

        names = keys.bake_unfollowable(context.object, context.scene)
        self.report({"INFO"}, f"Keyed {', '.join(names)}" if names else "Nothing needed keys")


classes = (HALO_FX_OT_bake_keys,)
