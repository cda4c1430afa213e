"""Beats, accents, and the strips that play a sound."""

import sys

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, census, curves, drum_track, reopen, write_sound

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.authoring import sound
from halo_addon.sound import beats, onsets

SOUNDS = ROOT / "tests" / "sounds"
TINY = {"count": 4, "smoke": 0}


def beats_of(samples, tempo=0):
    return beats.beats(onsets.measure(samples), tempo)


def f_measure(found, known):
    return 2 * (np.abs(found[:, None] - known).min(axis=0) <= 0.07).sum() / (len(found) + len(known))


def bursts(shells):
    return [api.settings(shell).burst_frame for shell in shells if not shell.hide_render]


@settings(max_examples=20)
@given(st.floats(70, 180), st.integers(0, 999), st.sampled_from([0.0, 0.03, 0.1]), st.booleans())
def test_beats_are_found_to_the_frame(bpm, seed, noise, hats):
    samples, known = drum_track(bpm, 12, noise, seed, hats=hats)
    apart = np.abs(beats_of(samples)[:, None] - known)
    assert (apart.min(axis=1) < 1 / 60).mean() >= 0.95 and (apart.min(axis=0) < 1 / 60).mean() >= 0.9


@settings(max_examples=20)
@given(st.floats(70, 180), st.integers(0, 999))
def test_no_beat_falls_in_silence(bpm, seed):
    found = beats_of(drum_track(bpm, 16, seed=seed, silent=[(0, 2), (7, 10), (14, 16)])[0])
    assert len(found) > 7 and not ((found < 1.97) | ((found > 7.03) & (found < 9.97)) | (found > 14.03)).any()


@pytest.mark.parametrize("level", [0, 0.2])
@pytest.mark.parametrize("length", [1, 3000, 22_050 * 20])
def test_steady_noise_has_no_beats(level, length):
    assert not len(beats_of(np.random.default_rng(0).normal(0, level, length).astype(np.float32)))


@pytest.mark.parametrize("known", sorted(SOUNDS.glob("*.beats.txt")), ids=lambda path: path.name)
def test_hard_music_is_followed(known):
    found = beats_of(sound.samples(known.with_name(known.name.replace("beats.txt", "ogg"))))
    assert f_measure(found, np.loadtxt(known)) > 0.9


def test_a_given_tempo_settles_how_to_count():
    samples, known = drum_track(160, 12)
    assert np.diff(beats_of(samples, 80)) == pytest.approx(0.75, abs=0.03)
    assert f_measure(beats_of(samples, 158), known) > 0.95


def test_a_sound_with_no_beat_offers_its_accents(scene):
    knocks, before = SOUNDS / "random-knocks-no-beat.ogg", census()
    with pytest.raises(api.HaloError, match=r"no-beat\.ogg: No beats .* ACCENTS to burst on its \d\d accents"):
        api.show("firework/ring", sound=knocks)
    assert census() == before
    level = np.abs(sound.samples(knocks))
    frames = set(bursts(api.show("firework/ring", sound=knocks, timing="accents", **TINY)))
    assert len(frames) > 8
    for at in (round((frame - 1) / 24 * 22_050) for frame in frames):
        assert level[max(at - 700, 0) : at + 700].max() > 0.1 * level.max()


def test_a_sound_that_cannot_be_used_is_named(scene, tmp_path, monkeypatch):
    (tmp_path / "b.wav").write_text("no sound at all, this")
    quiet = write_sound(tmp_path / "quiet.wav", np.zeros(50_000))
    long = write_sound(tmp_path / "long.wav", np.zeros(1801 * 1000), 1000)
    before = census()
    for message, file in (
        (r"quiet\.wav: No beats can be heard in it\.$", quiet),
        (r"b\.wav: It is not a sound", tmp_path / "b.wav"),
        (r"long\.wav: It lasts 1801 s; the limit is 1800 s", long),
    ):
        with pytest.raises(api.HaloError, match=message):
            api.show(sound=file)
    monkeypatch.setitem(sys.modules, "aud", None)  # as in a build without audio
    with pytest.raises(api.HaloError, match=r"quiet\.wav: This Blender was built without audio"):
        api.show(sound=quiet)
    assert census() == before


@pytest.fixture
def clicks(scene, tmp_path):
    """A strip from frame 1, with a click on frames 7, 19, 31... up to 187."""
    time = np.arange(48_000 * 8) / 48_000
    path = write_sound(tmp_path / "音乐.wav", 0.7 * np.sin(600 * time) * np.exp(-30 * ((time - 0.25) % 0.5)), 48_000, 2)
    return path, compat.strips(scene.sequence_editor_create()).new_sound("clicks", str(path), 1, 1)


def trim(strip):
    strip.frame_final_start, strip.frame_final_end = 49, 97
    return [*range(55, 97, 12)]


def cut(strip, method="SOFT"):
    strip.split(frame=97, split_method=method).frame_start += 30
    return [*range(7, 97, 12), *range(133, 218, 12)]


def hard_cut(strip):
    return cut(strip, "HARD")


def mute_half(strip):
    strip.split(frame=97, split_method="SOFT").mute = True
    return [*range(7, 97, 12)]


def slip(strip):
    strip.frame_start, strip.sound_offset = 11, 0.125
    return [*range(20, 201, 12)]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("edit", [trim, cut, hard_cut, mute_half, slip])
def test_a_show_follows_its_strip_as_it_is_edited_before_or_after(scene, clicks, edit, tmp_path):
    path, strip = clicks
    earlier = api.show("firework/ring", sound=path, timing="beats", **TINY)
    assert bursts(earlier) == [*range(7, 188, 12)]
    bpy.context.view_layer.update()
    expected = edit(strip)
    bpy.context.view_layer.update()
    assert bursts(earlier) == expected == bursts(api.show("firework/ring", sound=path, timing="beats", **TINY))
    scene.render.ffmpeg.audio_mixrate, scene.render.ffmpeg.audio_channels = 8000, "MONO"
    bpy.ops.sound.mixdown(filepath=str(tmp_path / "mix.wav"), container="WAV", codec="PCM")
    heard = np.abs(sound.samples(tmp_path / "mix.wav"))
    loudest = np.maximum.reduceat(heard, (np.arange(249) * 22_050 / 24).astype(int))
    assert np.isin(expected, 1 + np.flatnonzero(loudest > 0.4)).all()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_trimmed_cues_come_back_and_retimed_ones_keep_their_offset(scene, clicks, tmp_path):
    shells = api.show("firework/ring", sound=clicks[0], timing="beats", **TINY)
    api.settings(shells[5]).burst_frame += 2
    before, names = bursts(shells), [shell.name for shell in shells]
    trim(clicks[1])
    scene = reopen(tmp_path / "a.blend")
    strip = compat.strips(scene.sequence_editor)[0]
    strip.frame_final_start, strip.frame_final_end = 1, 193
    strip.frame_start += 10
    scene.frame_set(5)
    assert bursts(bpy.data.objects[name] for name in names) == [frame + 10 for frame in before]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_loudness_follows_a_cut_strip(scene, clicks):
    expected, halo = cut(clicks[1]), api.add("halo/gather", count=10)
    api.follow_sound(halo, "brightness", clicks[0], 0, 1, release=0)
    loud = [frame for frame in range(1, 250) if curves(halo)[0].evaluate(frame) > 0.7]
    assert set(expected) <= set(loud) <= {frame + late for frame in expected for late in (0, 1)}
