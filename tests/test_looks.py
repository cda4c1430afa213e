"""Every preset against its small reference render. After a change that is meant, run scripts/gallery.py."""

import colorsys

import numpy as np
import pytest
from PIL import Image
from support import read_picture

from halo_addon.blender.authoring import library
from halo_addon.command import render, shot
from halo_addon.effects import presets
from scripts import gallery


@pytest.mark.parametrize("name", presets.catalogue())
def test_a_preset_looks_as_it_did(scene, name):
    found, expected = (
        np.asarray(picture.reduce(3), float)
        for picture in (gallery.reference(name), Image.open(gallery.reference_path(name)))
    )
    assert np.abs(found - expected).mean() < 0.5 + 0.05 * expected.mean() and expected.max() > 60
    assert presets.catalogue()[name].with_suffix(".jpg").exists()


@pytest.mark.parametrize("name", ["halo/gather", "halo/portal", "firework/peony"])
def test_colours_stay_rich_under_the_default_view_transform(scene, tmp_path, name):
    scene = shot.from_preset(library.load(name), {}, (160, 90))
    scene.view_settings.view_transform = "AgX"
    pixels = read_picture(render.render(scene, tmp_path / "a.png", None)[0]).reshape(-1, 3)
    brightest = pixels[np.argsort(pixels.max(axis=1))[-600:]]
    assert np.median([colorsys.rgb_to_hsv(*pixel)[1] for pixel in brightest]) > 0.55
