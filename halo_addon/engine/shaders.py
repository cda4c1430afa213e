"""Builds shaders and buffers for the `gpu` module."""

from collections.abc import Mapping, Sequence
from typing import Any

import gpu as typed_gpu
import numpy as np
from mathutils import Matrix

from ..arrays import Array

gpu: Any = typed_gpu
_TYPES = {1: "FLOAT", 2: "VEC2", 3: "VEC3", 4: "VEC4"}

Fields = Mapping[str, int]  # how many numbers each has


def build(
    params: str, inputs: Fields, flat: Fields, smooth: Fields, samplers: Sequence[str], vertex: str, fragment: str
) -> Any:
    """`params` defines the struct Params, which both stages read as `params`. The result goes to `result`."""
    info, passed = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUStageInterfaceInfo("passed")
    info.typedef_source(params)
    info.uniform_buf(0, "Params", "params")
    for slot, (name, width) in enumerate(inputs.items()):
        info.vertex_in(slot, _TYPES[width], name)
    for slot, name in enumerate(samplers):
        info.sampler(slot, "FLOAT_2D", name)
    for fields, add in ((flat, passed.flat), (smooth, passed.smooth)):
        for name, width in fields.items():
            add(_TYPES[width], name)
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(vertex)
    info.fragment_source(fragment)
    return gpu.shader.create_from_info(info)


def build_filter(fragment: str, *samplers: str) -> Any:
    """For `fill`. It reads `spot`, which runs from 0 to 1 over the frame buffer, and the vec4 `params.numbers`."""
    vertex = "void main() { spot = corner * 0.5 + 0.5; gl_Position = vec4(corner, 0.0, 1.0); }"
    return build("struct Params { vec4 numbers; };", {"corner": 2}, {}, {"spot": 2}, samplers, vertex, fragment)


def block(*parts: Matrix | Sequence[float]) -> Any:
    """A uniform buffer. Each part is a mat4 or fills whole vec4s."""
    numbers = [
        np.array(part, np.float32).T if isinstance(part, Matrix) else np.array(part, np.float32) for part in parts
    ]
    return gpu.types.GPUUniformBuf(np.concatenate([each.ravel() for each in numbers]))


def texture(pixels: Array) -> Any:
    """From rows of four numbers a pixel."""
    data = gpu.types.Buffer("FLOAT", pixels.size, np.ascontiguousarray(pixels, np.float32).ravel())
    return gpu.types.GPUTexture(pixels.shape[1::-1], format="RGBA32F", data=data)


def batch(kind: str, arrays: Mapping[str, Array], triangles: Array | None = None) -> Any:
    layout = gpu.types.GPUVertFormat()
    for name, values in arrays.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1] if values.ndim > 1 else 1, fetch_mode="FLOAT")
    vertices = gpu.types.GPUVertBuf(layout, len(next(iter(arrays.values()))))
    for name, values in arrays.items():
        vertices.attr_fill(name, np.ascontiguousarray(values, np.float32))
    indices = {} if triangles is None else {"elem": gpu.types.GPUIndexBuf(type="TRIS", seq=triangles)}
    return gpu.types.GPUBatch(type=kind, buf=vertices, **indices)


def draw(shader: Any, drawn: Any, params: Any, **textures: Any) -> None:
    shader.bind()
    shader.uniform_block("params", params)
    for name, each in textures.items():
        shader.uniform_sampler(name, each)
    drawn.draw(shader)


def fill(shader: Any, numbers: Sequence[float], **textures: Any) -> None:
    """Run a filter on every pixel of the frame buffer that is bound."""
    triangle = batch("TRIS", {"corner": np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)})
    draw(shader, triangle, block((*numbers, 0, 0, 0, 0)[:4]), **textures)
