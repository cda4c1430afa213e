"""Imports run one way, file by file."""

import ast
import sys
from fnmatch import fnmatch
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "halo_addon"
# Each layer: what it may use besides the standard library (None is anything), and its files.
LAYERS = (
    ((), ("core.*",)),
    ((), ("effects.*", "ripple.settings")),
    (("numpy",), ("arrays", "timeline.*", "sound.*")),
    (("numpy", "PIL", "resvg_py", "uharfbuzz", "fontTools", "bidi"), ("pictures.*",)),
    (("numpy",), ("shapes.*",)),
    (("numpy",), ("kernels.*", "ripple.table", "ripple.point_maths")),
    (("numpy",), ("looks.*", "ripple.look", "ripple.light")),
    (None, ("blender.*",)),
    (None, ("engine.view", "engine.shaders", "engine.occluders")),
    (None, ("ripple.*",)),
    (None, ("engine.*",)),
    (None, ("api", "command.*")),
    (None, ("ui.*", "ripple.panel")),
    (None, ("addon", "__init__", "command.standalone")),
)
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def layer_of(module):
    """The most exact pattern wins."""
    ranked = [(pattern, rank) for rank, (_, patterns) in enumerate(LAYERS) for pattern in patterns]
    return max((len(pattern), rank) for pattern, rank in ranked if fnmatch(module, pattern))[1]


def imports(module):
    """Ours and others', wherever in the file they stand."""
    ours, others = set(), set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            others |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            others.add(node.module.split(".")[0])
        elif isinstance(node, ast.ImportFrom):
            base = [*module.split(".")[: -node.level], *(node.module.split(".") if node.module else ())]
            for alias in node.names:
                options = ([*base, alias.name], [*base, alias.name, "__init__"], base, [*base, "__init__"])
                ours.add(next(name for parts in options if (name := ".".join(parts)) in MODULES))
    return ours, others


def test_a_file_imports_only_from_its_own_layer_and_those_before():
    for module in MODULES:
        (ours, others), layer = imports(module), layer_of(module)
        assert not {name for name in ours if layer_of(name) > layer}, module
        assert not others & {"halo_addon", "threading"}, module
        if (allowed := LAYERS[layer][0]) is not None:
            assert others - sys.stdlib_module_names <= set(allowed), module


def test_no_imports_run_in_a_circle():
    in_order = TopologicalSorter({module: imports(module)[0] for module in MODULES}).static_order()
    assert set(in_order) == set(MODULES)
