"""Makes the sounds for the music benchmark out of Debian's packages, each with its beats in a text file.

    python3 -m venv FOLDER/venv && FOLDER/venv/bin/pip install librosa mido essentia
    FOLDER/venv/bin/python scripts/music_corpus.py FOLDER

It needs ffmpeg, fluidsynth and libopenmpt. Nothing that it makes is part of the project.
"""

import ctypes
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import essentia.standard  # pyright: ignore[reportMissingImports]
import mido  # pyright: ignore[reportMissingImports]
import numpy as np
import soundfile  # pyright: ignore[reportMissingImports]

PACKAGES = """
    fretsonfire-songs-muldjord fretsonfire-songs-sectoid openttd-openmsx timgm6mb-soundfont pingus-data
    pekka-kana-2-data circuslinux-data freedroid-data singularity-music drascula-music asc-music pocketsphinx-testdata
""".split()  # noqa: SIM905
RATE, SECONDS, SHORTEST = 22_050, 60, 30
SURE = 2.5  # Essentia's confidence, out of 5.32, from which its beats are taken as a steady beat's

Clip = tuple[Path, np.ndarray, np.ndarray]  # where it is from, its samples, and the seconds of its beats


def decoded(path: Path, rate: int = RATE) -> np.ndarray:
    command = ["ffmpeg", "-v", "error", "-i", path, "-t", str(SECONDS), "-ac", "1", "-ar", str(rate), "-f", "f32le"]
    return np.frombuffer(subprocess.check_output([*command, "-"]), np.float32)


def quarter_notes(path: Path) -> np.ndarray:
    """From a MIDI file's tempo map, between its first note and its last."""
    song = mido.MidiFile(path)
    ticks = np.cumsum([message.time for message in song.merged_track])
    seconds = np.cumsum([message.time for message in song])
    notes = seconds[[message.type == "note_on" for message in song.merged_track]]
    beats = np.interp(np.arange(0, ticks[-1], song.ticks_per_beat), ticks, seconds)
    return beats[beats > notes[0] - 0.05]


def rock(root: Path) -> Iterator[Clip]:
    """Recordings for a rhythm game, with the tempo maps of their charts."""
    for chart in sorted(root.rglob("notes.mid")):
        band, guitar = (decoded(chart.with_name(name)) for name in ("song.ogg", "guitar.ogg"))
        samples = (band[: len(guitar)] + guitar[: len(band)]) / 2
        beats, heard = quarter_notes(chart), np.argmax(np.abs(samples) > 0.02) / RATE
        before = np.arange(beats[0], heard - 0.05, beats[0] - beats[1])[:0:-1]  # the band starts before the chart
        yield chart.parent, samples, np.concatenate([before, beats])


def midi(root: Path) -> Iterator[Clip]:
    font = next(root.rglob("*.sf2"))
    for path in sorted(root.rglob("openmsx/*.mid")):
        command = ["fluidsynth", "-qni", "-r", str(RATE), "-T", "raw", "-O", "float", "-F", "-", font, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as synth:
            assert synth.stdout
            stereo = np.frombuffer(synth.stdout.read(8 * RATE * SECONDS), np.float32)
            synth.kill()
        yield path, stereo.reshape(-1, 2).mean(axis=1), quarter_notes(path)


def modules(root: Path) -> Iterator[Clip]:
    """A beat is 4 rows of a pattern, or 2, 8 or 16 if that is what it takes to stay between 80 and 170 a minute."""
    player: Any = ctypes.CDLL("libopenmpt.so.0")
    player.openmpt_module_create_from_memory.restype = ctypes.c_void_p
    for path in sorted(path for path in root.rglob("*") if path.suffix in (".it", ".xm", ".mod", ".s3m")):
        data = path.read_bytes()
        song = ctypes.c_void_p(player.openmpt_module_create_from_memory(data, len(data), None, None, None))
        blocks, rows = np.zeros((RATE * SECONDS // 128, 128), np.float32), []
        for block in blocks:
            if not player.openmpt_module_read_float_mono(song, RATE, 128, ctypes.c_void_p(block.ctypes.data)):
                break
            rows.append(player.openmpt_module_get_current_row(song))
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        rows_a_minute = 60 * RATE / 128 / np.diff(starts).mean()
        per_beat = next((count for count in (4, 8, 2, 16) if 80 <= rows_a_minute / count <= 170), 4)
        yield path, blocks[: len(rows)].ravel(), starts[np.array(rows)[starts] % per_beat == 0] * 128 / RATE


def recordings(root: Path) -> Iterator[Clip]:
    """These have no score, so their beats are another tracker's: Essentia's, where it is sure of them."""
    patterns = ("*.mp3", "singularity/music/*.ogg", "drascula/audio/*.ogg")
    for path in sorted(path for pattern in patterns for path in root.rglob(pattern)):
        _, beats, confidence, *_ = essentia.standard.RhythmExtractor2013()(decoded(path, 44_100))
        if confidence >= SURE:
            yield path, decoded(path), beats


def main(folder: Path) -> None:
    root = folder / "packages"
    if not root.exists():
        root.mkdir(parents=True)
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=root, check=True)
        for package in root.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, root], check=True)
    speech = np.concatenate([decoded(path) for path in sorted(root.rglob("librivox/*.wav"))])
    soundfile.write(folder / "speech.wav", speech, RATE)
    for kind in (rock, midi, modules, recordings):
        clips = (clip for clip in kind(root) if len(clip[1]) >= SHORTEST * RATE)
        for number, (path, samples, beats) in enumerate(clips):
            # The tracker was tuned on one half only.
            file = folder / ("held-out" if number % 2 else "tuning") / kind.__name__ / f"{number}-{path.stem}.wav"
            file.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(file, samples / np.abs(samples).max(), RATE)
            np.savetxt(file.with_suffix(".txt"), beats[beats < len(samples) / RATE], "%.3f")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
