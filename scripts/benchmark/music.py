"""Finding beats, beside librosa. MUSIC names the folder that scripts/music_corpus.py has filled."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from halo_addon.arrays import Array
from halo_addon.blender.authoring import sound
from halo_addon.sound import beats, onsets

from .timing import OPTIONS, once, report, under

SAMPLE = Path(__file__).parents[2] / "tests" / "sounds" / "drums-under-guitar-170.ogg"
TOLERANCE = 0.07  # seconds
_LIBROSA = """
import json, sys, librosa, soundfile
def beats(path, tempo):
    samples, rate = soundfile.read(path, dtype="float32")
    return librosa.beat.beat_track(y=samples, sr=rate, bpm=tempo or None, units="time")[1].tolist()
print(json.dumps([beats(*job) for job in json.load(sys.stdin)]))
"""


def looped(folder: str, seconds: float) -> Path:
    """Stereo Vorbis at 44.1 kHz, as music usually comes."""
    path = Path(folder, "music.ogg")
    options = ["-t", str(seconds), "-ac", "2", "-ar", "44100"]
    subprocess.run(["ffmpeg", "-y", "-v", "error", "-stream_loop", "-1", "-i", SAMPLE, *options, path], check=True)
    return path


def _ours(path: Path, tempo: float = 0) -> Array:
    return beats.beats(onsets.measure(sound.samples(path)), tempo)


def _librosa(folder: Path, jobs: Sequence[tuple[Path, float]]) -> list[Array]:
    command = [folder / "venv" / "bin" / "python", "-c", _LIBROSA]
    printed = subprocess.check_output(command, input=json.dumps(jobs, default=str), text=True)
    return [np.array(each) for each in json.loads(printed)]


def _f_measure(found: Array, known: Array) -> float:
    """Beats lie more than twice the tolerance apart, so none can be matched twice."""
    hits = (np.abs(found[:, None] - known) <= TOLERANCE).any(axis=0).sum()
    return 2 * hits / (len(found) + len(known))


def _compare(case: str, scores: Sequence[tuple[float, float]], at_least: float = 0) -> None:
    ours, theirs = np.mean(scores, axis=0)
    target, is_met = (f"≥ {at_least:g}, and librosa's", ours >= max(at_least, theirs)) if at_least else ("", True)
    report(f"Beats, F-measure: {case} ({len(scores)})", f"{ours:.3f}", f"librosa {theirs:.3f}", "", target, is_met)


def summary() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = looped(folder, 10 if OPTIONS.quick else 180)
        under("Read three minutes of music and find its beats", min(once(lambda: _ours(path)) for _ in range(3)), 2000)


def run() -> None:
    summary()
    if not os.environ.get("MUSIC"):
        report("Beats, F-measure", "not run: see scripts/music_corpus.py")
        return
    folder = Path(os.environ["MUSIC"])
    files, speech = sorted(folder.glob("*/*/*.wav")), folder / "speech.wav"
    known = {file: np.loadtxt(file.with_suffix(".txt")) for file in files}
    tempos = {file: float(60 / np.median(np.diff(known[file]))) for file in files if "held-out" in file.parts}
    jobs = [*((file, 0) for file in files), *tempos.items()]
    *theirs, in_speech = _librosa(folder, [*jobs, (speech, 0)])
    scores = {
        job: (_f_measure(_ours(*job), known[job[0]]), _f_measure(found, known[job[0]]))
        for job, found in zip(jobs, theirs, strict=True)
    }
    for half in ("tuning", "held-out"):
        for kind in sorted({file.parent.name for file in files}):
            _compare(f"{half} {kind}", [scores[file, 0] for file in files if file.parent == folder / half / kind])
        _compare(f"all {half}", [scores[file, 0] for file in files if file.parents[1].name == half], 0.9)
    _compare("all held-out, with the tempo given to both", [scores[job] for job in tempos.items()])
    report("Beats found in speech", str(count := len(_ours(speech))), f"librosa {len(in_speech)}", "", "0", not count)
