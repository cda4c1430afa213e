"""What every body does: an object of its own, with one material that adds light."""

from collections.abc import Mapping
from typing import Any

import bpy

from ...effects import EFFECTS
from ...effects.presets import Preset
from ...kernels.canvas import Kernel
from ...model.effect import Effect
from .. import properties
from ..nodes import gate, look_groups, particle_material, shading, spare_gradients
from ..nodes.graph import Wire
from ..nodes.look_groups import GroupShading
from ..scratch import discard, retire


class Body:
    shading = GroupShading
    shown, failed = gate.State.PLAIN, gate.State.FAILED
    is_drawn = True  # its geometry is the kernel's, not the user's
    solid_alpha = 1.0  # in Solid mode, which draws no materials

    def new_data(self, name: str, kernel: Kernel | None) -> Any:
        """Geometry with a place for each of the kernel's points, or a placeholder."""
        raise NotImplementedError

    def fits(self, data: Any, kernel: Kernel) -> bool:
        raise NotImplementedError

    def coverage(self, graph: GroupShading) -> Wire:
        """How much of a particle's light shows at the spot being shaded."""
        raise NotImplementedError

    def suit(self, preset: Preset, given: Mapping[str, Any], settings: dict[str, Any]) -> None:
        """Check and adjust the settings of a new effect, before anything is made."""

    def furnish(self, obj: Any, scene: Any) -> None:
        """Give a new effect whatever events its settings ask for."""

    def inspect(self, obj: Any, evaluated: Any) -> None:
        """Called after any edit to the object. Its material may be gone, or from an older release."""
        effect, material = EFFECTS[properties.kind_of(obj)], shading.material_of(obj)
        if material is None:
            if any(slot.material for slot in obj.material_slots):  # the user's own
                return
            material = self._restore_material(obj, effect)
        if not particle_material.is_current(material, obj):
            particle_material.rebuild(material, obj, self._groups(obj, effect))
            shading.light_scene_with(material, properties.settings_of(obj).light_scene)
        spare_gradients.keep(obj, material, effect)

    def _groups(self, obj: Any, effect: Effect) -> look_groups.Groups:
        return look_groups.shared(obj, effect, self.shading, self.coverage)

    def _restore_material(self, obj: Any, effect: Effect) -> Any:
        material = spare_gradients.unlinked_material(obj, effect)
        if material is None:
            material = particle_material.new(obj, effect, self._groups(obj, effect))
            spare_gradients.restore(obj, material)
        shading.light_scene_with(material, properties.settings_of(obj).light_scene)
        particle_material.put_back(material, obj)
        return material

    def owned(self, obj: Any) -> list[Any]:
        """The data-blocks that no other effect may share."""
        return [block for block in (obj.data, shading.material_of(obj)) if block]

    def new_object(self, name: str) -> Any:
        return bpy.data.objects.new(name, self.new_data(name, None))

    def create(self, effect: Effect, name: str, settings: Mapping[str, Any]) -> Any:
        """The object, not yet in any scene."""
        obj = self.new_object(name)
        obj.visible_shadow = False
        material: Any = particle_material.new(obj, effect, self._groups(obj, effect))
        obj.data.materials.append(material)
        for gradient in effect.gradients:
            shading.write_stops(
                material.node_tree.nodes[shading.PREFIX + gradient.name].color_ramp, settings[gradient.name]
            )
        if effect.gradients:
            material.diffuse_color = (*max((color for _, color in settings["gradient"]), key=sum), self.solid_alpha)
        return obj

    def remove(self, obj: Any) -> None:
        data = obj.data
        held = [
            value for key, value in obj.items() if key.startswith(shading.PREFIX) and isinstance(value, bpy.types.ID)
        ]
        bpy.data.objects.remove(obj)
        materials = [material for material in data.materials if material]
        nodes = [node for material in materials if shading.MARK in material for node in material.node_tree.nodes]
        images = {node.image for node in nodes if getattr(node, "image", None)}
        for block in (data, *materials, *images, *look_groups.used_by(nodes), *held):
            discard(block)

    def fit(self, obj: Any, kernel: Kernel) -> None:
        """Give the object geometry that suits the kernel."""
        old = obj.data
        if self.fits(old, kernel):
            return
        name = old.name
        obj.data = new = self.new_data(name, kernel)
        for material in old.materials:
            new.materials.append(material)
        retire(old, obj)
        new.name = name

    def stop_sharing(self, obj: Any, taken: set[int]) -> None:
        """Give a duplicate its own geometry and gradients. `taken` holds what other effects use."""
        if obj.data.session_uid in taken:
            obj.data = obj.data.copy()
        material = shading.material_of(obj)
        if material and material.session_uid in taken and not obj.data.library:
            index = obj.data.materials[:].index(material)
            obj.data.materials[index] = material = particle_material.copy(material, obj)
        taken.update(block.session_uid for block in self.owned(obj))
