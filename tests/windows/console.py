"""Runs the command on a real Windows console, which pytest's pipes are not. CI starts it under Wine."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from halo_addon.command.standalone import main
from halo_addon.command.terminal import hushed

assert type(getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)).__name__ == "_WindowsConsoleIO"
with hushed():
    print("This is thrown away, as what a file's script prints would be.", flush=True)
with tempfile.TemporaryDirectory() as folder:
    picture = Path(folder, "光.png")
    sys.argv[1:] = ["render", "halo/gather", "--size", "64x36", "--samples", "1", "-o", str(picture)]
    assert main() == 0 and picture.is_file()
print("The console still works.", flush=True)
