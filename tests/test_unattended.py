"""The command can be left alone: it stops when told, and what it writes is what the file says."""

import os
import signal
import subprocess
import sys
import time
from importlib import import_module

import bpy
import numpy as np
import pytest
from PIL import Image
from support import (
    ROOT,
    SMALL,
    drum_track,
    files,
    halo,
    python,
    read_picture,
    save,
    studio,
    without_the_add_on,
    write_sound,
)

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.authoring import sound

COMMAND = [sys.executable, "-m", "halo_addon.command.standalone"]


@pytest.fixture
def ring(scene):
    studio(30, 64, samples=2).frame_end = 2
    scene.render.dither_intensity = 0
    return api.add("halo/gather", count=200, particle_size=2, brightness=0.3, gradient=["#FF8040"])


def still(path):
    return np.asarray(Image.open(path).convert("RGB"), float)


def movie_frame(path):
    """The first frame, as the file holds it."""
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = True
    return np.array(image.pixels[:]).reshape(*image.size[:][::-1], 4)[::-1, :, :3] * 255


def assert_alike(found, expected):
    """But for the detail that compression loses."""
    assert found.shape == expected.shape and expected.max() > 60
    blocks = (found - expected).reshape(len(found) // 4, 4, -1, 4, 3).mean(axis=(1, 3))
    assert np.abs(blocks).mean() < 3


# Sends itself Ctrl-C from inside the frame handler, where Blender would swallow an exception.
INTERRUPTED = """
import signal, sys, bpy
from halo_addon.command.standalone import main
from halo_addon.kernels.halos.gather import Gather
draw = Gather.draw
def interrupted(self, moment, canvas):
    assert moment.frame < 3.5
    if moment.frame > 2.5:
        signal.raise_signal(signal.SIGINT)
    draw(self, moment, canvas)
Gather.draw = interrupted
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("render -o #.png", ["1.png", "2.png"]),
        ("bake -o a.blend", []),
        ("bake -o a.blend --to-disk", []),
        ("export -o a.usdc", []),
    ],
)
def test_ctrl_c_inside_a_handler_stops_there_and_leaves_only_whole_files(ring, tmp_path, command, left):
    blend, (verb, *options) = save(tmp_path / "shot.blend"), command.split()
    (out := tmp_path / "out").mkdir()
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(out)}
    arguments = [sys.executable, "-c", INTERRUPTED, verb, blend, "--frames", "1-9", *options]
    done = subprocess.run(arguments, cwd=out, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 130 and done.stderr.endswith("halo: interrupted\n"), done.stderr
    assert files(out) == left


# Sends itself Ctrl-C once the movie's file is written, and before it has its name.
INTERRUPTED_AT_THE_END = """
import signal, sys, bpy
from halo_addon.command.standalone import main
from halo_addon.core import marks
write = marks.write
marks.write = lambda path, shot: write(path, shot) if path.suffix == ".png" else signal.raise_signal(signal.SIGINT)
sys.exit(main())
"""


@pytest.mark.parametrize("name", ["a.gif", "a.webm"])
def test_ctrl_c_while_a_movie_is_written_leaves_only_its_frames(ring, run, tmp_path, name):
    arguments = ("render", save(tmp_path / "shot.blend"), "-o", tmp_path / name)
    assert python("-c", INTERRUPTED_AT_THE_END, *arguments).returncode == 130
    assert [os.path.split(each)[1] for each in files(tmp_path)] == ["1.png", "2.png", "shot.blend"]
    assert "/2" not in run(*arguments, "--resume")[2] and files(tmp_path) == [name, "shot.blend"]


@pytest.mark.skipif(sys.platform == "win32", reason="there Ctrl-C goes to a console, and not to a process")
def test_ctrl_c_from_outside_stops_within_a_frame(ring, tmp_path):
    arguments = [
        "render",
        save(tmp_path / "shot.blend"),
        "--frames",
        "1-999",
        "--samples",
        "64",
        "-o",
        tmp_path / "#.png",
    ]
    with subprocess.Popen([*COMMAND, *arguments], cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "2.png").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        finished = len(list(tmp_path.glob("*.png")))
    assert process.returncode == 130 and len(files(tmp_path)) <= finished + 2 and not list(tmp_path.glob(".*"))


def test_a_driver_that_needs_python_is_refused_unless_the_file_is_trusted(ring, run, tmp_path):
    api.settings(ring).brightness = 0
    curve = ring.driver_add(api.settings(ring).path_from_id("brightness"))
    curve.driver.expression = "len(bpy.data.scenes) * frame"
    blend = save(tmp_path / "shot.blend")
    for verb, output in (("render", "a.png"), ("bake", "a.blend"), ("export", "a.usdc"), ("show", "a.blend")):
        code, _, err = run(verb, blend, "-o", output)
        assert code == 1 and all(words in err.splitlines()[-1] for words in ("len(bpy.data", "--scripts allow"))
    assert files(tmp_path) == ["shot.blend"]
    done = halo("render", blend, "-o", tmp_path / "a.png", "--scripts", "allow")
    assert done.returncode == 0 and still(tmp_path / "a.png").max() > 200, done.stderr


def test_a_files_script_is_not_run_unless_it_is_trusted(ring, run, tmp_path):
    text = bpy.data.texts.new("setup.py")
    text.from_string("open('ran', 'w').close()")
    text.use_module = True
    code, _, err = run("render", save(tmp_path / "shot.blend"), "-o", "a.png")
    assert code == 1 and "setup.py" in err and files(tmp_path) == ["shot.blend"]


def test_a_harmless_python_driver_needs_no_trust_and_the_process_ends(ring, scene, tmp_path):
    scene.camera.driver_add("location", 0).driver.expression = "frame % 4 * 99"
    done = halo("render", save(tmp_path / "shot.blend"), "--frames", "3-4", "-o", tmp_path / "#.png")
    assert done.returncode == 0 and still(tmp_path / "3.png").max() == 0 < still(tmp_path / "4.png").max()


@pytest.mark.parametrize("setting", ["region", "cropped", "white balance", "keyed exposure", "own view", "AgX"])
def test_a_movie_is_its_stills(ring, scene, run, tmp_path, setting):
    render, view = scene.render, scene.view_settings
    if setting in ("region", "cropped"):
        render.use_border, render.border_max_x, render.use_crop_to_border = True, 0.5, setting == "cropped"
    elif setting == "white balance":
        view.use_white_balance, view.white_balance_temperature = True, 3000
    elif setting == "keyed exposure":
        view.exposure = -1
        scene.keyframe_insert("view_settings.exposure")
    elif setting == "own view":
        render.image_settings.color_management = "OVERRIDE"
        render.image_settings.view_settings.exposure = -1
    else:
        view.view_transform = "AgX"
    blend = save(tmp_path / "shot.blend")
    assert run("render", blend, "-o", "a.png")[0] == run("render", blend, "-o", "a.mp4")[0] == 0
    assert_alike(movie_frame(tmp_path / "a.mp4"), still(tmp_path / "a.png"))


def test_transparent_film_is_the_picture_over_black_where_there_is_no_alpha(ring, scene, run, tmp_path):
    opaque = save(tmp_path / "opaque.blend")
    scene.render.film_transparent, scene.world = True, bpy.data.worlds.new("Grey")
    clear = save(tmp_path / "clear.blend")
    for blend, output in ((opaque, "black.png"), (clear, "a.jpg"), (clear, "a.mp4")):
        assert run("render", blend, "-o", output)[0] == 0
    assert_alike(still(tmp_path / "a.jpg"), still(tmp_path / "black.png"))
    assert_alike(movie_frame(tmp_path / "a.mp4"), still(tmp_path / "black.png"))


def test_under_an_aces_config_a_movie_is_its_stills(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("OCIO", "ocio://cg-config-v2.1.0_aces-v1.3_ocio-v2.3")  # built into OpenColorIO
    soft = [f"--set={each}" for each in ("count=200", "particle_size=2", "brightness=0.3", "gradient=#FFA070")]
    for name in ("a.png", "a.mp4"):
        done = halo("render", "halo/gather", "--frames", "9", *soft, *SMALL, "-o", tmp_path / name)
        assert done.returncode == 0, done.stderr
    view = python("-c", "import bpy; bpy.context.scene.view_settings.view_transform = 'Standard'")
    assert "Un-tone-mapped" in view.stderr
    assert_alike(movie_frame(tmp_path / "a.mp4"), still(tmp_path / "a.png"))


def test_a_movie_has_the_sound_of_its_frames(ring, scene, run, tmp_path):
    samples, _ = drum_track(120, seconds=2, noise=0.2, silent=[(0, 0.5)])
    sound.play_in_scene(scene, write_sound(tmp_path / "a.wav", samples))
    assert run("render", save(tmp_path / "shot.blend"), "--frames", "7-18", "-o", "a.mp4", *SMALL)[0] == 0
    heard = import_module("aud").Sound(str(tmp_path / "a.mp4"))
    seconds = np.flatnonzero(np.abs(heard.data()).max(axis=1) > 0.1) / heard.specs[0]
    assert (seconds[0], seconds[-1]) == pytest.approx((0.25, 0.5), abs=0.045)


def test_stereo_gives_both_eyes(ring, scene, run, tmp_path):
    scene.render.use_multiview, lens = True, scene.camera.data
    lens.type, lens.stereo.convergence_mode, lens.stereo.interocular_distance = "PERSP", "PARALLEL", 6
    blend = save(tmp_path / "shot.blend")
    code, out, _ = run("render", blend, "-o", "a.png")
    assert code == 0 and out.split() == [str(tmp_path / name) for name in ("a_L.png", "a_R.png")]
    assert run("render", blend, "-o", "a.png")[0] == 1 and run("render", blend, "-o", "a.mp4")[0] == 0
    assert np.abs(still(tmp_path / "a_L.png") - still(tmp_path / "a_R.png")).mean() > 10
    for eye in "LR":
        assert_alike(movie_frame(tmp_path / f"a_{eye}.mp4"), still(tmp_path / f"a_{eye}.png"))
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    settings = bpy.context.scene.render.image_settings
    settings.views_format, settings.stereo_3d_format.display_mode = "STEREO_3D", "SIDEBYSIDE"
    assert run("render", save(tmp_path / "both.blend"), "-o", "b.mp4")[0] == 0
    assert movie_frame(tmp_path / "b.mp4").shape == (64, 128, 3)


def test_file_output_nodes_keep_their_extensions(ring, scene, run, tmp_path):
    tree, output = compat.compositor(scene)
    layers, node = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("CompositorNodeOutputFile")
    if compat.VERSION >= (5, 0):
        node.file_output_items.new("RGBA", "Image")
        node.directory = str(tmp_path / "passes")
    else:
        node.base_path = str(tmp_path / "passes")
    compat.set_output_format(node.format, "PNG")
    for each in (node, output):
        tree.links.new(layers.outputs[0], each.inputs[0])
    assert run("render", save(tmp_path / "shot.blend"), "-o", "a.png")[0] == 0
    assert [path.suffix for path in (tmp_path / "passes").iterdir()] == [".png"]


def cut_into_an_edit(scene):
    edit = bpy.context.window.scene = bpy.data.scenes.new("Edit")
    edit.frame_end, edit.render.resolution_x, edit.render.resolution_y = 2, 64, 64
    compat.strips(edit.sequence_editor_create()).new_scene("Shot", scene, 1, 1)
    return edit


def test_an_effect_in_a_scene_strip_is_checked(ring, scene, run, tmp_path):
    cut_into_an_edit(scene)
    good = save(tmp_path / "good.blend")
    ring.halo_fx.format = 99
    code, _, err = run("render", save(tmp_path / "broken.blend"), "-o", "a.png")
    assert code == 1 and "newer Halo FX" in err and not (tmp_path / "a.png").exists()
    assert run("render", good, "-o", "a.png")[0] == 0 and still(tmp_path / "a.png").max() > 60


def test_an_effect_in_a_scene_strip_is_baked(ring, scene, run, tmp_path):
    api.change(ring, orbit_speed=40)
    cut_into_an_edit(scene).render.engine = "CYCLES"
    assert run("bake", live := save(tmp_path / "live.blend"), "-o", "baked.blend")[0] == 0
    assert bpy.context.scene.name == "Edit" and run("render", live, "-o", "#.exr")[0] == 0
    expected = [read_picture(tmp_path / f"{frame}.exr") for frame in (1, 2)]
    found = without_the_add_on([tmp_path / "baked.blend"], 1, 2)[0]
    assert np.abs(found - expected).mean() < 0.1 * np.abs(np.subtract(*expected)).mean()


def test_device(ring, scene, run, tmp_path):
    scene.cycles.device = "GPU"
    blend = save(tmp_path / "shot.blend")
    assert run("render", blend, "-o", "a.png", "--device", "cpu")[0] == 0 and bpy.context.scene.cycles.device == "CPU"
    foreign = "cuda" if sys.platform == "darwin" else "metal"
    code, _, err = run("render", blend, "-o", "b.png", "--device", foreign)
    assert code == 1 and f"no graphics card for {foreign}" in err and not (tmp_path / "b.png").exists()


def test_a_path_that_the_outputs_encoding_lacks_is_printed(scene, tmp_path):
    arguments = ["render", "halo/gather", "-o", path := tmp_path / "光 é" / "свет.png", *SMALL]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, *arguments], cwd=ROOT, env=environment, capture_output=True, timeout=120)
    assert done.returncode == 0 and os.fsdecode(done.stdout.splitlines()[0]) == str(path) and path.is_file()
