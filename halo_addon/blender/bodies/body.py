"""What every body does: an object of its own, with one material that adds light."""

from collections.abc import Mapping
from typing import Any

import bpy

from ... import looks
from ...effects.presets import Preset
from ...kernels.canvas import Kernel
from ...model.effect import Effect
from ..nodes import gate, shading
from ..nodes.graph import Wire
from ..nodes.shading import NodeShading
from ..scratch import discard, retire


class Body:
    shading = NodeShading
    shown, failed = gate.State.PLAIN, gate.State.FAILED
    is_drawn = True  # its geometry is the kernel's, not the user's
    solid_alpha = 1.0  # in Solid mode, which draws no materials

    def new_data(self, name: str, kernel: Kernel | None) -> Any:
        """Geometry with a place for each of the kernel's points, or a placeholder."""
        raise NotImplementedError

    def fits(self, data: Any, kernel: Kernel) -> bool:
        raise NotImplementedError

    def coverage(self, graph: NodeShading) -> Wire:
        """How much of a particle's light shows at the spot being shaded."""
        raise NotImplementedError

    def suit(self, preset: Preset, given: Mapping[str, Any], settings: dict[str, Any]) -> None:
        """Check and adjust the settings of a new effect, before anything is made."""

    def furnish(self, obj: Any, scene: Any) -> None:
        """Give a new effect whatever events its settings ask for."""

    def inspect(self, obj: Any, evaluated: Any) -> None:
        """Called after any edit to the object."""

    def owned(self, obj: Any) -> list[Any]:
        """The data-blocks that no other effect may share."""
        return [block for block in (obj.data, shading.material_of(obj)) if block]

    def new_object(self, name: str) -> Any:
        return bpy.data.objects.new(name, self.new_data(name, None))

    def create(self, effect: Effect, name: str, settings: Mapping[str, Any]) -> Any:
        """The object, not yet in any scene."""
        obj = self.new_object(name)
        obj.visible_shadow = False
        light = looks.of(effect).light
        material = shading.new_material(
            obj, effect, self.shading, lambda graph: graph.for_the_view(light(graph)) * self.coverage(graph)
        )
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
        for block in (data, *materials, *{node.image for node in nodes if getattr(node, "image", None)}, *held):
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
            obj.data.materials[index] = material = shading.copy_material(material, obj)
        taken.update(block.session_uid for block in self.owned(obj))
