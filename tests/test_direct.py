"""A movie's frames that skip Blender's compositor and colour management are those that Blender would write."""

import numpy as np
import pytest
from PIL import Image

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.nodes import glow
from halo_addon.command import direct, frames, movie, shot
from halo_addon.command.resume import Policy
from halo_addon.core.file_checks import file_is_whole

knows_the_bloom = pytest.mark.skipif(compat.VERSION < (4, 5), reason="earlier versions use their compositor")


def staged(tmp_path, size=(96, 54), *settings):
    scene = shot.open_shot("halo/gather", ["count=400", "particle_size=0.4", *settings], size)
    scene.render.engine = "HALO_FX"
    movie.prepare(scene, tmp_path / "a.mp4")
    return scene


def both_ways(scene, tmp_path):
    """As a movie's frame, and as Blender writes it."""
    frames.render_frames(scene, {9: tmp_path / "ours.tif"}, Policy(), "")
    frames.write(scene, tmp_path / "blenders.tif", [""], "")
    return [np.asarray(Image.open(tmp_path / f"{name}.tif"), float) for name in ("ours", "blenders")]


@knows_the_bloom
@pytest.mark.parametrize(
    ("size", "strength", "brightness"),
    [((98, 54), 0, 1), ((54, 98), 2, 1), ((1280, 720), 0.5, 1), ((1080, 1080), 1, 50)],
)
def test_a_plain_shot_is_finished_on_the_gpu(scene, tmp_path, size, strength, brightness):
    scene = staged(tmp_path, size, f"brightness={brightness}")
    glare = compat.compositing_tree(scene).nodes[glow.NODE]
    glare.inputs["Strength"].default_value, scene.render.use_compositing = strength, strength > 0
    assert direct.finish_for(scene)
    ours, blenders = both_ways(scene, tmp_path)
    assert blenders.max() > 150 and np.abs(ours - blenders).mean() < 0.6 and np.abs(ours - blenders).max() <= 4
    assert scene.render.use_compositing == (strength > 0)


@knows_the_bloom
@pytest.mark.parametrize("change", ["node", "tint", "muted", "bypassed", "keyed", "exposure", "stamp", "alpha"])
def test_any_other_shot_is_left_to_blender(scene, tmp_path, change):
    scene = staged(tmp_path)
    tree, output = compat.compositor(scene)
    glare = tree.nodes[glow.NODE]
    layers = next(node for node in tree.nodes if node.type == "R_LAYERS")
    if change == "node":
        tree.links.new(glare.outputs[0], (invert := tree.nodes.new("CompositorNodeInvert")).inputs["Color"])
        tree.links.new(invert.outputs[0], output.inputs[0])
    elif change == "tint":
        glare.inputs["Tint"].default_value = (1, 0, 0, 1)
    elif change in ("bypassed", "alpha"):
        tree.links.new(layers.outputs[change == "alpha"], (output if change == "bypassed" else glare).inputs[0])
    elif change == "keyed":
        glare.inputs["Strength"].keyframe_insert("default_value")
    glare.mute, scene.render.use_stamp = change == "muted", change == "stamp"
    scene.view_settings.exposure = change == "exposure"
    assert direct.finish_for(scene) is None


def test_a_frame_that_is_cut_anywhere_is_not_whole(scene, tmp_path):
    scene = staged(tmp_path, (16, 8))
    api.glow(0)
    both_ways(scene, tmp_path)
    for path in tmp_path.glob("*.tif"):
        whole = path.read_bytes()
        assert file_is_whole(path)
        for length in range(0, 16 * 8 * 3, 7):
            path.write_bytes(whole[:length])
            assert not file_is_whole(path)
