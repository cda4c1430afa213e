"""Chunks on a farm, and resuming."""

import json
import os
import subprocess
import sys

import bpy
import numpy as np
import pytest
from PIL import Image
from support import ROOT, SMALL, add_family, files, halo, key, read_picture, save, studio

from halo_addon.api import HaloError
from halo_addon.command import movie
from halo_addon.kernels.halos.gather import Gather


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in for the command is a shell script")
def test_chunks_out_of_order_match_one_straight_run(scene, tmp_path):
    key(add_family("halo"), "hover", {1: False, 8: True})
    add_family("picture"), add_family("ripple")
    studio(22, 32, samples=2)
    blend = save(tmp_path / "shot.blend")
    assert halo("render", blend, "--frames", "7-12", "-o", tmp_path / "straight" / "####.exr").returncode == 0
    wrapper = tmp_path / "halo"
    wrapper.write_text(
        f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -m halo_addon.command.standalone "$@"\n'
    )
    wrapper.chmod(0o755)
    job = {
        "Blend": blend,
        "Output": tmp_path / "farm",
        "Frames": "7-12",
        "ChunkSize": 2,
        "Format": "exr",
        "Halo": wrapper,
    }
    chunks = json.dumps([{"Frames": frames} for frames in ("11-12", "7-8", "9-10")])
    arguments = [
        ROOT / "farm" / "render-job.yaml",
        "--step",
        "Render",
        "--tasks",
        chunks,
        *(f"-p{name}={value}" for name, value in job.items()),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "openjd", "run", *map(str, arguments)], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0 and files(tmp_path / "farm") == files(tmp_path / "straight"), done.stdout + done.stderr
    for name in files(tmp_path / "farm"):
        assert np.allclose(
            read_picture(tmp_path / "farm" / name), read_picture(tmp_path / "straight" / name), atol=1e-4
        )


@pytest.mark.parametrize("suffix", ["png", "jpg", "exr", "webp"])
def test_resume_skips_only_finished_frames(run, tmp_path, suffix):
    arguments = ("render", "halo/gather", "-o", f"#.{suffix}", "--frames", "1-4", *SMALL)
    assert run(*arguments)[0] == 0
    whole, cut, empty, gone = (tmp_path / f"{frame}.{suffix}" for frame in range(1, 5))
    sizes = [path.stat().st_size for path in (cut, empty, gone)]
    cut.write_bytes(cut.read_bytes()[:-20])
    empty.write_bytes(b"")
    gone.unlink()
    os.utime(whole, (0, 0))
    assert run(*arguments, "--resume")[0] == 0 and whole.stat().st_mtime == 0
    assert [path.stat().st_size for path in (cut, empty, gone)] == pytest.approx(sizes, abs=10)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.webm", "a.gif"])
def test_an_interrupted_movie_resumes(run, tmp_path, monkeypatch, name):
    arguments, draw = ("render", "halo/gather", "-o", name, "--frames", "2-5", *SMALL), Gather.draw
    with monkeypatch.context() as patch:
        patch.setattr(
            Gather, "draw", lambda self, moment, canvas: 1 / 0 if moment.frame == 4 else draw(self, moment, canvas)
        )
        assert run(*arguments)[0] == 1 and not (tmp_path / name).exists()
    code, _, err = run(*arguments, "--resume")
    assert code == 0 and "2/2" in err and files(tmp_path) == [name]
    whole = (path := tmp_path / name).read_bytes()
    assert "/4" not in run(*arguments, "--resume")[2]
    for length in (len(whole) - 9, 60):
        path.write_bytes(whole[:length])
        assert "4/4" in run(*arguments, "--resume")[2] and len(path.read_bytes()) > length


@pytest.mark.parametrize("suffix", ["png", "jpg", "exr", "webp", "mp4", "mov", "webm", "gif"])
def test_resume_refuses_the_files_of_another_shot(run, tmp_path, suffix):
    arguments = ("render", "halo/gather", "-o", f"a.{suffix}", "--frames", "1", "--resume", *SMALL)
    assert run(*arguments, "--set", "gradient=#ff0000")[0] == 0
    red = (path := tmp_path / f"a.{suffix}").read_bytes()
    for other in (("--set", "gradient=#0000ff"), ("--set", "gradient=#ff0000", "--frames", "2")):
        code, _, err = run(*arguments, *other)
        assert code == 1 and "another shot" in err and path.read_bytes() == red
    assert run(*arguments, "--set", "gradient=#0000ff", "--overwrite")[0] == 0
    assert read_picture(path).sum(axis=(0, 1)).argmax() == 2
    if suffix in ("png", "jpg", "webp", "gif"):
        assert Image.open(path).convert("RGB").size == (64, 36)


def full_disk(*_):
    raise HaloError("No space left on device.")


def test_a_movie_resumes_from_whole_frames_only(run, tmp_path, monkeypatch):
    arguments = ("render", "halo/gather", "-o", "a.mov", "--frames", "1-3", "--transparent", *SMALL)
    with monkeypatch.context() as patch:
        patch.setattr(movie, "encode", full_disk)
        assert run(*arguments)[0] == 1
    (cut := tmp_path / files(tmp_path)[1]).write_bytes(cut.read_bytes()[:-200])
    assert "1/1" in run(*arguments, "--resume")[2] and files(tmp_path) == ["a.mov"]
    assert "another shot" in run(*(each for each in arguments if each != "--transparent"), "--resume")[2]


def test_a_movie_never_takes_the_frames_that_another_shot_left(run, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(movie, "encode", full_disk)
        assert (
            run("render", "halo/gather", "-o", "a.mp4", "--frames", "1-2", "--set", "gradient=#ff0000", *SMALL)[0] == 1
        )
    assert len(files(tmp_path)) == 2
    code, _, err = run(
        "render", "halo/gather", "-o", "a.mp4", "--frames", "1-3", "--set", "gradient=#0000ff", "--resume", *SMALL
    )
    assert code == 0 and "3/3" in err and read_picture(tmp_path / "a.mp4").sum(axis=(0, 1)).argmax() == 2


def test_a_shot_is_known_by_its_files_wherever_they_are(run, tmp_path):
    (home := tmp_path / "home").mkdir()
    Image.new("RGB", (4, 4), "red").save(home / "texture.png")
    add_family("halo"), studio(22, 16, samples=1)
    bpy.data.images.load(str(home / "texture.png")).use_fake_user = True
    bpy.data.images[0].filepath_raw = "//texture.png"
    bpy.ops.wm.save_as_mainfile(filepath=str(home / "shot.blend"), relative_remap=False)

    def chunk(frames):
        return run("render", home / "shot.blend", "-o", "out/", "--frames", frames, "--resume")

    assert chunk("1-2")[0] == 0
    home = home.rename(tmp_path / "worker")
    assert "1/1" in chunk("2-3")[2]
    Image.new("RGB", (4, 4), "blue").save(home / "texture.png")
    assert "another shot" in chunk("4-5")[2] and len(files(tmp_path / "out")) == 3
