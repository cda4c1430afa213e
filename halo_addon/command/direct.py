"""Takes a movie's frames straight from our engine, where all that Blender would add is a plain glow and sRGB.

Blender's compositor, colour management and writer each go over every pixel, and together take longer than drawing.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from bpy.types import Node, Scene

from ..arrays import Array
from ..blender import compat, working_space
from ..blender.nodes.graph import upstream
from ..core import marks
from ..core.errors import HaloError
from ..core.files import replacing
from ..engine import finish, render_engine
from . import scenes

Finish = Callable[[Any], Array]

_COARSENESS = {"High": 1, "Medium": 2, "Low": 4}
_IDLE = ("R_LAYERS", "REROUTE", "FRAME", "VIEWER")  # nodes that change no pixel
_PLAIN = {
    "render.engine": render_engine.ID,
    "render.film_transparent": False,
    "render.use_multiview": False,
    "render.use_border": False,
    "render.use_stamp": False,
    "render.image_settings.color_mode": "RGB",
    "render.image_settings.color_management": "FOLLOW_SCENE",
    "display_settings.display_device": "sRGB",
    "view_settings.view_transform": "Standard",
    "view_settings.look": "None",
    "view_settings.exposure": 0,
    "view_settings.gamma": 1,
    "view_settings.use_curve_mapping": False,
    "view_settings.use_white_balance": False,
}


def _is_plain(scene: Scene) -> bool:
    if scenes.is_edit(scene) or len(scene.view_layers) > 1 or "OCIO" in os.environ or working_space.from_rec709():
        return False
    return not scene.animation_data and all(scene.path_resolve(path) == value for path, value in _PLAIN.items())


def _bloom_of(glare: Node) -> finish.Bloom | None:
    given = compat.bloom_inputs(glare) if glare.type == "GLARE" else None
    if not given or given["Clamp"] or given["Saturation"] != 1 or min(given["Tint"]) != 1 or max(given["Tint"]) != 1:
        return None
    coarseness = _COARSENESS[given["Quality"]]
    return finish.Bloom(given["Threshold"], given["Smoothness"], given["Strength"], given["Size"], coarseness)


def _only_glow(scene: Scene, tree: Any) -> finish.Bloom | None:
    """The tree's Bloom, if the tree does nothing else to the scene's picture."""
    output = compat.compositor_output(tree)
    working = [node for node in tree.nodes if node.type not in _IDLE and node != output]
    if not output or len(working) != 1 or tree.animation_data:
        return None
    used = upstream(tree, [output])
    links = [link for link in tree.links if link.to_node in used]
    is_a_chain = all(
        (link.from_socket, link.to_socket) == (link.from_node.outputs[0], link.to_node.inputs[0]) and not link.is_muted
        for link in links
    )
    is_fed = any(node.type == "R_LAYERS" and node.scene == scene for node in used)
    is_on = working[0] in used and not any(node.mute for node in used)
    return _bloom_of(working[0]) if is_a_chain and is_fed and is_on else None


def finish_for(scene: Scene) -> Finish | None:
    """What gives the bytes that Blender would write, or None if only Blender can."""
    trees = [tree for tree in compat.compositor_trees(scene) if tree and scene.render.use_compositing]
    bloom = _only_glow(scene, trees[0]) if len(trees) == 1 else None
    if (trees and not bloom) or not _is_plain(scene):
        return None
    return partial(finish.to_bytes, bloom=bloom, dither=scene.render.dither_intensity)


@contextmanager
def without_compositing(scene: Scene) -> Iterator[None]:
    before, scene.render.use_compositing = scene.render.use_compositing, False
    try:
        yield
    finally:
        scene.render.use_compositing = before


def write(scene: Scene, to_bytes: Finish, path: Path, shot: str) -> None:
    from PIL import Image

    drawn: list[Array] = []
    with render_engine.handing_to(lambda light: drawn.append(to_bytes(light))):
        scenes.render(scene)
    if not drawn:
        raise HaloError("Blender rendered no view layer.")
    with replacing(path, overwrite=True) as hidden:
        height, width, _ = drawn[0].shape
        Image.frombytes("RGB", (width, height), drawn[0].data, "raw", "RGBX").save(hidden)
        if shot:
            marks.write(hidden, shot)
