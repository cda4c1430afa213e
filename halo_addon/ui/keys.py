"""Operators that write keys."""

from typing import Any

import bpy
from bpy.types import Event

from .. import api
from ..blender import properties
from ..core.settings import Number, Switch
from ..effects import features, following
from .base import EffectOperator, kept
from .context import Context


class HALO_FX_OT_bake_keys(EffectOperator):
    """Replace drivers and NLA strips that Halo FX cannot follow through time with keys, up to the scene's end"""

    bl_idname = "halo_fx.bake_keys"
    bl_label = "Bake to Keys"

    def run(self, context: Context) -> None:
        from ..blender.authoring import keys

        names = keys.bake_unfollowable(context.object, context.scene)
        self.report({"INFO"}, f"Keyed {', '.join(names)}" if names else "Nothing needed keys")


class HALO_FX_OT_trigger(EffectOperator):
    """Key hover wherever one of the other selected objects enters and leaves this halo's zone"""

    bl_idname = "halo_fx.trigger"
    bl_label = "Hover from Selected"
    needs, needs_what = features.HOVER, "a halo"
    needs_others = "Select the objects that trigger it, and then the halo"

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Keyed {api.trigger(context.object, context.selected_objects)} flips")


def _keyable(_operator: object, context: bpy.types.Context | None) -> list[tuple[str, str, str]]:
    effect = properties.effect_of(context.object if context else None)
    settings = [
        each for each in (effect.plain if effect else ()) if isinstance(each, Number | Switch) and each.use.keyable
    ]
    settings.sort(key=lambda each: each.name != "brightness")
    return kept((each.name, each.label, each.tip) for each in settings)


class HALO_FX_OT_follow_sound(EffectOperator):
    """Key a setting from the loudness of a sound in a band of frequencies"""

    bl_idname = "halo_fx.follow_sound"
    bl_label = "Follow Sound"

    __annotations__ = {
        # Blender would remember its number, which in another effect is another setting.
        "setting": bpy.props.EnumProperty(name="Setting", items=_keyable, options={"SKIP_SAVE"}),
        "sound": bpy.props.StringProperty(name="Sound", subtype="FILE_PATH"),
        "quiet": bpy.props.FloatProperty(name="Quiet", description="The setting's value in silence"),
        "loud": bpy.props.FloatProperty(name="Loud", description="Its value where the band is loudest", default=5),
        **{option.name: properties.make_property(option, notify=False) for option in following.OPTIONS},
    }

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, width=380)

    def run(self, context: Context) -> None:
        given: Any = self
        options = {option.name: getattr(self, option.name) for option in following.OPTIONS}
        api.follow_sound(context.object, given.setting, given.sound, given.quiet, given.loud, **options)


classes = (HALO_FX_OT_bake_keys, HALO_FX_OT_trigger, HALO_FX_OT_follow_sound)
