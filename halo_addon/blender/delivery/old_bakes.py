"""Brings the record of a bake by Halo FX 0.1 up to date, if the bake is still right."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...core.settings import Use
from ...kernels.fireworks.picture import Picture
from ...kernels.quads import CELL_UV
from ...timeline.moment import Moment
from .. import animation, properties
from ..attributes import read_attribute
from ..nodes import shading
from ..particles.geometry import cells_node
from . import bake_record
from .bake_record import RECORD, Inputs


def upgrade(inputs: Inputs) -> None:
    obj, record = inputs.obj, inputs.obj[RECORD]
    if "version" in record or record.get("strayed"):
        return
    if "settings" not in record:  # a release stores every setting that it has
        group = properties.settings_of(obj)
        record["settings"] = " ".join(each.name for each in inputs.effect.plain if group.is_property_set(each.name))
    names = record["settings"].split()
    later = (each.name for each in inputs.effect.plain if each.name not in names)
    if record["print"] != _old_fingerprint(inputs, names) or any(properties.is_changed(obj, name) for name in later):
        return
    if inputs.effect.kind == "picture" and not _shows_its_picture(inputs):
        record["strayed"] = True
    else:
        bake_record.describe(inputs, names, inputs.uniforms(_first_moment(inputs)))


def _first_moment(inputs: Inputs) -> Moment:
    """The file holds the uniforms of the frame at which it was saved, which need not be a baked one."""
    record, values = inputs.obj[RECORD], inputs.moment.values
    frame = record["first"] + int(np.isnan(record["frames"][:]).argmin())
    for name in inputs.effect.named(Use.NOW, Use.TRACED, Use.SUMMED):
        now, path = getattr(values, name), properties.data_path(inputs.effect, name)
        with suppress(animation.Unfollowable):
            tracks = [animation.track(inputs.obj, path, index) for index in range(np.size(now))]
            then = [track.at(frame) if track else part for track, part in zip(tracks, np.ravel(now), strict=True)]
            if any(tracks) and not isinstance(now, str):
                values = values._replace(**{name: tuple(then) if np.ndim(now) else then[0]})
    return inputs.moment._replace(values=values, frame=frame)


def _old_fingerprint(inputs: Inputs, names: Sequence[str]) -> int:
    obj, effect, source, _, moment, _ = inputs
    animated = animation.stamps(obj, effect)
    still = {name: getattr(moment.values, name) for name in names if name not in (*animated, *bake_record.UNBAKED)}
    digest: Any = None
    if effect.kind == "picture":
        cells = source.read(obj, moment)
        digest = zlib.crc32(cells[..., 3].astype(bool).tobytes()), cells.shape, round(float(cells.mean()), 4)
    elif effect.kind == "model":
        digest = [zlib.crc32(part.tobytes()) for part in source.read(obj, moment).arrays()]
    ramps = [shading.ramp_node(obj, each.name) for each in effect.gradients]
    colors = [node and shading.read_stops(node.color_ramp) for node in ramps] if still.get("extra_attributes") else None
    return bake_record.crc((still, sorted(animated.items()), round(moment.fps, 4), digest, colors))


def _shows_its_picture(inputs: Inputs) -> bool:
    """The old fingerprint missed a mirrored picture, and colours that a new seed had scrambled."""
    obj: Any = inputs.obj
    kernel = Picture(inputs.moment.values, 1, inputs.source.read(obj, inputs.moment))
    node, uv_map = cells_node(obj), obj.data.attributes.get(CELL_UV)
    if not (node and node.image and uv_map and len(uv_map.data) == kernel.count):
        return False
    uvs, colors = read_attribute(uv_map), np.array(node.image.pixels[:])
    is_same = colors.size == kernel.colors.size and np.allclose(colors, kernel.colors.ravel(), atol=1e-3)
    return is_same and np.allclose(uvs[::4], kernel.cell_uvs())
