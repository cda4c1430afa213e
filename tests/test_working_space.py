"""Colours are the same in a scene that works in ACEScg."""

import bpy
import numpy as np
import pytest
from PIL import Image
from support import go_to, plane, read_picture, studio

from halo_addon import api

pytestmark = pytest.mark.skipif(bpy.app.version < (5, 0), reason="needs a choice of working space")
COLOR = "#C83C1E"


def use_acescg():
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)


def add(kind, folder):
    if kind == "ripple":
        api.hit(obj := api.add("ripple/classic", target=plane(), color=COLOR, brightness=0.7), (0, 0, 0), frame=20)
        return obj
    if kind == "halo":
        ring = {"inner_radius": 0, "outer_radius": 0, "particle_size": 3}
        return api.add("halo/gather", count=1, gradient=COLOR, brightness=0.7, **ring)
    path, cue = folder / "logo.png", {"burst_frame": -42 if kind == "ember" else 1, "twinkle": 0, "burn_spread": 0}
    Image.new("RGB", (4, 4), COLOR).save(path)
    if kind == "float picture":
        image = bpy.data.images.load(str(path))
        bpy.context.scene.render.image_settings.color_depth = "16"
        image.save_render(str(path := folder / "deep.png"))
    obj = api.add("firework/picture", picture=path, columns=4, size=2, brightness=0.7, gravity=0, **cue)
    obj.rotation_euler.x = -np.pi / 2
    return obj


def shown(folder):
    go_to(30)
    scene = bpy.context.scene
    scene.render.filepath, scene.render.dither_intensity = str(folder / "a.png"), 0
    scene.render.image_settings.color_depth = "8"
    bpy.ops.render.render(write_still=True)
    return read_picture(folder / "a.png")


@pytest.mark.parametrize("kind", ["halo", "picture", "float picture", "ember", "ripple"])
def test_a_colour_is_the_same_in_acescg(scene, tmp_path, kind):
    studio(2, 16, samples=1)
    add(kind, tmp_path)
    expected = shown(tmp_path)
    use_acescg()
    converted = shown(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    use_acescg()
    studio(2, 16, samples=1)
    api.save_preset(obj := add(kind, tmp_path), tmp_path / "a.json")
    added = shown(tmp_path)
    assert expected.max() > 0.2 and np.abs(added - expected).max() < 0.02 > np.abs(converted - expected).max()
    if kind == "halo":
        api.remove(obj)
        api.add(tmp_path / "a.json")
        assert np.abs(shown(tmp_path) - expected).max() < 0.02
