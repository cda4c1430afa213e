"""Blender's own operators, used on an effect's geometry."""

import bpy
import numpy as np
import pytest
from support import FAMILIES, FRAME, add_family, attribute, emitting, go_to, points, save, select

from halo_addon import api
from halo_addon.blender import properties, runtime


@pytest.mark.parametrize("family", FAMILIES[:-1])
def test_converting_leaves_a_still_mesh(scene, family):
    select(obj := add_family(family))
    expected = points(obj, FRAME)
    bpy.ops.object.convert(target="MESH")
    go_to(FRAME + 3)
    assert obj.type == "MESH" and np.array_equal(attribute(obj), expected)
    assert not (runtime.errors(scene) or obj.modifiers or properties.kind_of(obj))


@pytest.mark.parametrize("frame", [FRAME, 900])
@pytest.mark.parametrize("family", ["picture", "shockwave"])
def test_a_mesh_that_is_joined_in_becomes_a_child(scene, family, frame):
    obj = add_family(family)
    expected = points(obj, FRAME)
    go_to(frame)
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 0))
    bpy.context.object.data.materials.append(emitting("Theirs", (1, 0, 0)))
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.join()
    assert np.array_equal(points(obj, FRAME), expected) and len(obj.material_slots) == 1
    (child,) = obj.children
    corners = np.array([child.matrix_world @ vertex.co for vertex in child.data.vertices])
    assert np.allclose(np.abs(corners - (3, 0, 0)), 1, atol=1e-5) and len(child.data.polygons) == 6
    assert [child.data.materials[face.material_index].name for face in child.data.polygons] == ["Theirs"] * 6


def test_points_that_are_joined_in_become_a_child(scene):
    obj = add_family("halo")
    expected = points(obj, FRAME)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.object.convert(target="POINTCLOUD")
    theirs = attribute(bpy.context.object)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.join()
    assert np.array_equal(points(obj), expected) and np.allclose(attribute(obj.children[0]), theirs)


def test_idle_shells_let_go_of_their_points(scene, tmp_path):
    shells = api.show("firework/willow", shells=12, interval=20)
    expected = points(shells[5], 2450)
    for frame in range(30, 5400, 480):
        go_to(frame)
    save(tmp_path / "a.blend")
    assert sum(len(shell.data.points) for shell in shells) <= 3 * len(expected)
    assert np.array_equal(points(shells[5], 2450), expected)
