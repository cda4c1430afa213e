"""Tries to draw with the `gpu` module. As a script, it prints its last argument if it can."""

import os
import sys
from typing import Any

import bpy
import gpu


def can_draw() -> bool:
    """Blender may abort instead of answering."""
    drawn = []

    class Probe(bpy.types.RenderEngine):
        """Without a window, only a render engine is given a graphics context."""

        bl_idname = bl_label = "HALO_FX_PROBE"
        bl_use_gpu_context = True

        def render(self, depsgraph: bpy.types.Depsgraph | None) -> None:
            texture: Any = gpu.types.GPUTexture((4, 4), format="RGBA32F")  # pyright: ignore
            texture.clear(format="FLOAT", value=(1, 1, 1, 1))
            drawn.extend(texture.read().to_list()[0][0])

    scene: Any = bpy.data.scenes.new("Probe")
    scene.camera = bpy.data.objects.new("Probe", lens := bpy.data.cameras.new("Probe"))
    bpy.utils.register_class(Probe)
    try:
        scene.render.engine, scene.render.resolution_percentage = Probe.bl_idname, 1
        bpy.ops.render.render(scene=scene.name)
    finally:
        bpy.data.batch_remove([scene, scene.camera, lens])
        bpy.utils.unregister_class(Probe)
    return drawn == [1, 1, 1, 1]


if __name__ == "__main__":
    if can_draw():
        print(sys.argv[-1], flush=True)
    os._exit(0)  # Blender takes its time to quit
