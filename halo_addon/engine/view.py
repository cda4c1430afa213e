"""What a camera or a viewport sees."""

import math
from typing import Any, NamedTuple

from bpy.types import Depsgraph, Object, RenderEngine, Scene
from mathutils import Matrix, Vector

from ..arrays import GOLDEN
from ..core.errors import HaloError

SHARPEST = 0.52  # deviation, in pixels, of the narrowest dot that does not flicker as it moves
FILTER_DEVIATION = 0.28  # of Blender's pixel filter, for each pixel of its width
LENS_SAMPLES = 24
SHUFFLE = 101  # a prime above any count of samples


class View(NamedTuple):
    to_view: Matrix  # from the world
    projection: Matrix
    size: tuple[int, int]  # in pixels
    view_transform: str
    near: float = 0.0
    aperture: float = 0.0  # the lens's radius
    focus: float = 1.0  # distance
    blur: float = SHARPEST
    samples: int = 1  # in each pixel, of a surface

    def nudged(self, across: float, up: float) -> "View":
        """With the picture moved by parts of a pixel."""
        shift = Matrix.Translation((2 * across / self.size[0], 2 * up / self.size[1], 0))
        return self._replace(projection=shift @ self.projection)

    def through_lens(self) -> list["View"]:
        """Pinhole views of one sample, whose mean has the depth of field and smooth edges."""
        count = max(self.samples, LENS_SAMPLES if self.aperture else 1)
        views = []
        for number in range(count) if count > 1 else ():
            shear = Matrix.Identity(4)
            for axis, offset in enumerate(_in_disc(number, count, self.aperture)):
                shear[axis][2], shear[axis][3] = offset / self.focus, offset
            pinhole = self._replace(to_view=shear @ self.to_view, aperture=0.0, samples=1)
            # In another order than on the lens, or the two blurs would add up along one line.
            views.append(pinhole.nudged(*_in_disc(number * SHUFFLE % count, count, 1.5 * self.blur)))
        return views or [self]

    def pixels_across(self, place: Vector, size: float) -> float:
        """Of something that faces the camera."""
        divisor = (self.projection @ self.to_view @ place.to_4d()).w
        return size * self.projection[0][0] * self.size[0] / 2 / max(abs(divisor), 1e-9)


def _in_disc(number: int, count: int, radius: float) -> tuple[float, float]:
    """One of `count` points that fill it evenly."""
    away, angle = radius * math.sqrt((number + 0.5) / count), number * GOLDEN * math.tau
    return away * math.cos(angle), away * math.sin(angle)


def _lens(camera: Object, data: Any) -> dict[str, Any]:
    dof = data.dof
    if not dof.use_dof:
        return {}
    focus = dof.focus_distance
    if target := dof.focus_object:
        bone = target.pose and target.pose.bones.get(dof.focus_subtarget)
        place = target.matrix_world @ bone.head if bone else target.matrix_world.translation
        focus = abs((camera.matrix_world.normalized().inverted_safe() @ place).z)
    diameter = (1 if data.type == "ORTHO" else data.lens / 1000) / max(dof.aperture_fstop, 1e-5)
    return {"aperture": diameter / 2, "focus": max(focus, 1e-5)}


def region_of(scene: Scene) -> tuple[tuple[int, int], tuple[int, int], tuple[int, int]]:
    """In pixels: the whole picture's size, and the render region's corner and size."""
    render = scene.render
    width, height = (side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y))
    if not render.use_border:
        return (width, height), (0, 0), (width, height)
    left, right = int(render.border_min_x * width), int(render.border_max_x * width)
    bottom, top = int(render.border_min_y * height), int(render.border_max_y * height)
    return (width, height), (left, bottom), (right - left, top - bottom)


def of_render(engine: RenderEngine, depsgraph: Depsgraph, chosen: Object | None = None) -> View:
    scene: Any = depsgraph.scene_eval
    camera: Any = (chosen or engine.camera_override or scene.camera).evaluated_get(depsgraph)
    if camera.type != "CAMERA" or camera.data.type not in ("PERSP", "ORTHO"):
        raise HaloError(
            f"The Halo FX engine needs a perspective or an orthographic camera, and {camera.name!r} is none."
        )
    (width, height), (left, bottom), size = region_of(scene)
    render, data = scene.render, camera.data
    projection = camera.calc_matrix_camera(
        depsgraph, x=width, y=height, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    placed: Any = camera.matrix_world
    if render.use_multiview:
        placed = engine.camera_model_matrix(camera)
        is_upright = data.sensor_fit == "VERTICAL" or (data.sensor_fit == "AUTO" and height > width)
        shift = (engine.camera_shift_x(camera) - data.shift_x) * (height / width if is_upright else 1)
        projection = Matrix.Translation((-2 * shift, 0, 0)) @ projection
    crop = Matrix.Diagonal((width / size[0], height / size[1], 1, 1))
    crop.translation = (width - 2 * left) / size[0] - 1, (height - 2 * bottom) / size[1] - 1, 0
    return View(
        placed.normalized().inverted_safe(),
        crop @ projection,
        size,
        scene.view_settings.view_transform,
        data.clip_start,
        blur=max(FILTER_DEVIATION * render.filter_size, SHARPEST),
        **_lens(camera, data),
    )


def of_viewport(context: Any, view_transform: str) -> View:
    region, seen, camera = context.region, context.region_data, context.space_data.camera
    is_camera = seen.view_perspective == "CAMERA" and camera and camera.type == "CAMERA"
    near = camera.data.clip_start if is_camera else context.space_data.clip_start if seen.is_perspective else -1e9
    lens = _lens(camera, camera.data) if is_camera and context.space_data.shading.type == "RENDERED" else {}
    size = region.width, region.height
    return View(seen.view_matrix.copy(), seen.window_matrix.copy(), size, view_transform, near, **lens)
