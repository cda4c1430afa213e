"""The command's arguments, and what each subcommand calls."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from bpy.types import Scene

from ..blender import paths, runtime
from ..blender.authoring import library
from ..blender.shows import editing
from ..blender.shows import handle as handles
from ..core.errors import HaloError
from ..core.files import replacing, scratch_folder
from ..core.settings import LAST_FRAME, Integer
from . import alpha, deliver, demo, engines, movie, render, resume, shot
from .interrupt import stopping_on_ctrl_c
from .terminal import hushed, print_lines

Arguments = argparse.Namespace


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _frames(text: str) -> range:
    match = re.fullmatch(r"(-?\d+)(?:(?:-|\.\.)(-?\d+))?", text.strip())
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
    if not -LAST_FRAME <= first <= last <= LAST_FRAME:
        raise argparse.ArgumentTypeError(f"expected a frame or FIRST-LAST, at most {LAST_FRAME}, not {text!r}")
    return range(first, last + 1)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[x×](\d+)", text.strip().lower())
    if match is None or not all(4 <= int(side) <= 16_384 for side in match.groups()):
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, each from 4 to 16384, not {text!r}")
    return int(match[1]), int(match[2])


def _samples(text: str) -> int:
    try:
        return Integer("samples", 1, "", 1, 1_000_000).parse(text)
    except HaloError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _list(_: Arguments) -> list[str]:
    return [f"{name:<26}{library.describe(name)}" for name in library.catalogue()]


def _written(paths: Sequence[Path]) -> list[str]:
    return [str(path) for path in paths]


def _demo(given: Arguments) -> list[str]:
    folder = paths.absolute(given.output)
    return _written(
        demo.demo(folder, given.size, given.engine, given.samples, given.device, given.overwrite, given.step)
    )


def _output(given: Arguments, may_be_blend: bool = False) -> Path:
    as_blend = may_be_blend and shot.is_blend(given.output)
    output = paths.absolute(given.output) if as_blend else render.output_path(given.output)
    if given.transparent:
        alpha.require(output)
    return output


def _set_up(scene: Scene, given: Arguments, sources: Sequence[str], output: Path) -> resume.Policy:
    """Apply the options that render and show share."""
    if output.suffix.lower() in movie.FORMATS:
        movie.refuse_impossible(scene, output)
    keeps_own = given.light_pass or any(map(shot.is_blend, sources))  # a preset's stage has Cycles
    engine = given.engine or (None if keeps_own else engines.for_presets())
    engines.choose(scene, engine, given.samples, given.device)
    if given.light_pass:
        engines.use_light_pass(scene)
    if given.transparent:
        alpha.make_transparent(scene, output)
    switches = [name for name in ("transparent", "light_pass") if getattr(given, name)]
    options = [given.set, given.size, given.samples, engine, getattr(given, "sound", None), *switches]
    return resume.Policy(given.overwrite, given.resume, resume.identify(map(shot.file_of, sources), options))


def _render(given: Arguments) -> list[str]:
    output = _output(given)
    scene = shot.open_shot(given.source, given.set, given.size, given.scripts == "allow")
    return _written(render.render(scene, output, given.frames, _set_up(scene, given, [given.source], output)))


def _show(given: Arguments) -> list[str]:
    is_sheet = given.output.lower().endswith(".csv")
    output = paths.absolute(given.output) if is_sheet else _output(given, may_be_blend=True)
    scene = shot.from_show(given.sources, given.sound, given.set, given.size, given.scripts == "allow")
    if is_sheet:
        newest = max(filter(handles.is_handle, scene.objects), key=lambda handle: handle.session_uid)
        editing.save_sheet(newest, scene, output, given.overwrite)
        return _written([output])
    policy = _set_up(scene, given, given.sources, output)
    if not shot.is_blend(output.name):
        return _written(render.render(scene, output, given.frames, policy))
    with replacing(output, given.overwrite) as partial:
        shot.save_as(partial)
    return _written([output])


def _shot_to_deliver(given: Arguments) -> Scene:
    scene = shot.open_shot(given.source, given.set, trusted=given.scripts == "allow")
    if given.frames:
        if given.frames[0] < 0:
            raise HaloError("A scene's frames start at 0 or later.")
        scene.frame_start, scene.frame_end = given.frames[0], given.frames[-1]
    return scene


def _bake(given: Arguments) -> list[str]:
    output = paths.absolute(given.output)
    deliver.bake(_shot_to_deliver(given), output, given.to_disk, given.overwrite)
    return _written([output])


def _export(given: Arguments) -> list[str]:
    output = paths.absolute(given.output)
    deliver.export(_shot_to_deliver(given), output, given.overwrite)
    return _written([output])


_OPTIONS: dict[str, dict[str, Any]] = {
    "--frames": {"type": _frames, "metavar": "FIRST-LAST", "help": "one frame or a range (default: the shot's own)"},
    "--size": {"type": _size, "metavar": "WxH", "help": "in pixels, such as 1280x720"},
    "--samples": {"type": _samples, "metavar": "N", "help": "render samples"},
    "--engine": {
        "choices": tuple(engines.ENGINES),
        "type": str.lower,
        "help": "render engine (default: halo, but a .blend keeps its own)",
    },
    "--transparent": {"action": "store_true", "help": "leave out the sky, and give the light and its glow an alpha"},
    "--light-pass": {"action": "store_true", "help": "Cycles or EEVEE renders the scene, and our engine the effects"},
    "--device": {"choices": engines.DEVICES, "type": str.lower, "help": "what Cycles renders on; gpu takes any card"},
    "--scripts": {
        "choices": ("refuse", "allow"),
        "default": "refuse",
        "help": "allow a .blend that you trust to run its scripts and Python drivers (default: refuse it)",
    },
    "--set": {"action": "append", "default": [], "metavar": "NAME=VALUE", "help": "change a setting; may be repeated"},
    "--overwrite": {"action": "store_true", "help": "replace files that exist"},
    "--to-disk": {"action": "store_true", "help": "write the bake to OUT_bake/, and not into the .blend"},
    "--resume": {"action": "store_true", "help": "skip the frames of this shot that are already finished"},
}


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="halo", description="Effects made of light, for Blender.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Callable[[Arguments], list[str]], summary: str, *options: str) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action)
        for option in options:
            sub.add_argument(option, **_OPTIONS[option])
        return sub

    picture = ("--size", "--samples", "--engine", "--device", "--overwrite")
    of_shot = ("--frames", "--set", "--scripts")
    of_render = (*of_shot, "--resume", "--transparent", "--light-pass", *picture)
    sub = command("demo", _demo, "render a short reel of the effects", *picture)
    sub.add_argument("-o", "--output", default="halo-demo", metavar="FOLDER", help="default: ./halo-demo")
    sub.add_argument("--step", type=int, choices=range(1, 25), metavar="N", help="render only every Nth frame")
    command("list", _list, "list the presets")
    sub = command("render", _render, "render a preset or a .blend", *of_render)
    sub.add_argument("source", metavar="PRESET|FILE.blend")
    sub.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a picture, name_####.png, a folder/, .mp4, .mov, .webm or .gif",
    )
    sub = command("show", _show, "lay out a firework show, and render or save it", *of_render)
    sub.add_argument(
        "sources", nargs="*", metavar="SOURCE", help="a cue sheet, or descriptions, presets and pictures; a .blend"
    )
    sub.add_argument("--sound", metavar="FILE", help="build on this sound's beats")
    sub.add_argument("-o", "--output", required=True, metavar="OUT", help="as for render, a .blend or a .csv")
    for name, action, summary, output in (
        ("bake", _bake, "bake every effect, so that the file needs no add-on", "OUT.blend"),
        ("export", _export, "export the effects to USD or Alembic", "OUT.usdc|OUT.abc"),
    ):
        sub = command(name, action, summary, *of_shot, "--overwrite", *["--to-disk"] * (name == "bake"))
        sub.add_argument("source", metavar="PRESET|FILE.blend")
        sub.add_argument("-o", "--output", required=True, metavar=output)
    return top


@contextmanager
def _own_temporary_folder() -> Iterator[None]:
    """So that Ctrl-C also removes what a bake has put there."""
    usual = tempfile.gettempdir()
    with scratch_folder(Path(usual)) as folder:
        tempfile.tempdir = str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = usual


def run(arguments: Sequence[str]) -> int:
    try:
        given = parser().parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        with stopping_on_ctrl_c(), _own_temporary_folder(), hushed(), runtime.quietly():
            lines = given.action(given)
    except HaloError as error:
        print(f"halo: {error}", file=sys.stderr)
        return 1
    print_lines(lines)
    return 0
