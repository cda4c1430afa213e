"""Models as people have them: with children, instances, poses, textures and vertex colours."""

import bpy
import numpy as np
import pytest
from PIL import Image
from support import attribute, census, go_to, points, render, reopen, studio

from halo_addon import api
from halo_addon.blender import compat
from halo_addon.blender.sources import meshes


def read(obj):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    before, model = census(), meshes.read(obj, depsgraph)
    assert np.array_equal(meshes.points(obj, depsgraph), model.points) and census() == before
    return model


def cube(x=0, parent=None):
    bpy.ops.mesh.primitive_cube_add(location=(x, 0, 0))
    bpy.context.object.parent = parent
    return bpy.context.object


def empty():
    bpy.ops.object.empty_add()
    return bpy.context.object


def volume(model):
    return np.linalg.det(model.points[model.triangles]).sum() / 6


def with_nodes(obj, kind, output=0, **inputs):
    """Puts what a node makes on each vertex."""
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, part, put, end = map(
        tree.nodes.new, ("NodeGroupInput", kind, "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    )
    for name, value in inputs.items():
        part.inputs[name].default_value = value
    for source, target in ((start.outputs[0], put.inputs[0]), (part.outputs[output], put.inputs["Instance"])):
        tree.links.new(source, target)
    tree.links.new(put.outputs[0], end.inputs[0])
    obj.modifiers.new("scatter", "NODES").node_group = tree
    return obj


def test_children_are_read_where_they_stand_but_not_effects_or_cutters(scene):
    root = empty()
    cube(6, cube(0, root)).scale.x = -1
    api.add("halo/gaussian", count=10).parent = root
    cutter = cube(20, root)
    cutter.hide_render, cutter.display_type = True, "WIRE"
    root.location.z = 10
    model = read(root)
    assert len(meshes.parts(root)) == 3 and (len(model.triangles), len(model.edges)) == (24, 24)
    assert [*model.points.min(axis=0), *model.points.max(axis=0)] == [-1, -1, 9, 7, 1, 11]
    assert volume(model) == pytest.approx(16)


def collection_of(*objects):
    collection = bpy.data.collections.new("kit")
    for obj in objects:
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def collection_instance():
    root = empty()
    root.instance_type, root.instance_collection = "COLLECTION", collection_of(cube(3), cube(9))
    root.instance_collection.instance_offset.x, root.location.x = 1, 100
    return root


def on_vertices():
    root = cube()
    root.instance_type, root.show_instancer_for_render, cube(0, root).scale = "VERTS", False, (0.5, 0.5, 0.5)
    return root


@pytest.mark.parametrize(
    ("make", "filled", "reach"),
    [
        (lambda: with_nodes(cube(2), "GeometryNodeMeshCube"), 8, 3.5),
        (lambda: with_nodes(cube(), "GeometryNodeObjectInfo", "Geometry", Object=cube(), **{"As Instance": 1}), 64, 2),
        (lambda: with_nodes(cube(), "GeometryNodeCollectionInfo", Collection=collection_of(cube(5))), 64, 7),
        (collection_instance, 16, 109),
        (on_vertices, 8, 1.5),
    ],
)
def test_instances_are_read(scene, make, filled, reach):
    model = read(make())
    assert volume(model) == pytest.approx(filled, rel=1e-3) and model.points[:, 0].max() == pytest.approx(reach)


def test_curves_and_text_give_faces_or_only_edges(scene):
    bpy.ops.curve.primitive_bezier_circle_add()
    ring = read(circle := bpy.context.object)
    assert (len(ring.points), len(ring.edges), len(ring.triangles)) == (48, 48, 0)
    circle.data.bevel_depth = 0.1
    assert volume(read(circle)) == pytest.approx(2 * np.pi**2 * 0.01, rel=0.1)
    bpy.ops.object.text_add()
    alone = len(read(text := bpy.context.object).triangles)
    root = empty()
    root.instance_type, root.instance_collection = "COLLECTION", collection_of(text)
    assert len(read(root).triangles) == alone > 50
    rings = read(with_nodes(cube(), "GeometryNodeCurvePrimitiveCircle", Resolution=5))
    assert len(rings.edges) == 40 * compat.READS_GEOMETRY_SETS and not len(read(empty()).points)


def test_a_handler_reads_the_pose_of_a_render(scene, tmp_path):
    model, seen = with_nodes(cube(0, root := empty()), "GeometryNodeMeshCube"), []
    for frame, model.location.x in ((1, 0), (9, 4)):
        model.keyframe_insert("location", frame=frame)

    def handler(_, depsgraph):
        seen.append((depsgraph.mode, meshes.read(root, depsgraph).points[:, 0].max()))

    studio(4, 4, samples=1)
    go_to(9)
    bpy.app.handlers.frame_change_post.append(handler)
    try:
        render(tmp_path)
    finally:
        bpy.app.handlers.frame_change_post.remove(handler)
    assert ("RENDER", 5.5) in seen


class Painted:
    """A square of two units whose material can be compared with what Cycles makes of it."""

    def __init__(self):
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=3, y_subdivisions=3)
        self.obj, material = bpy.context.object, bpy.data.materials.new("paint")
        self.obj.data.materials.append(material)
        self.tree = compat.use_nodes(material)
        self.shader = self.node("Emission")
        self.tree.links.new(self.shader.node.outputs[0], self.tree.get_output_node("ALL").inputs[0])

    def node(self, kind, inputs=None, **options):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in options.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return next(each for each in node.outputs if each.enabled)

    def texture(self, inputs=None, **options):
        image = bpy.data.images.new("texture", 3, 2)
        image.pixels = np.c_[np.random.default_rng(0).random((6, 3)), np.ones(6)].ravel()
        image.pack()
        return self.node("TexImage", inputs, image=image, interpolation="Closest", **options)

    def vertex_colors(self, kind="BYTE_COLOR", domain="CORNER"):
        layer = self.obj.data.color_attributes.new("Col", kind, domain)
        layer.data.foreach_set("color", np.random.default_rng(1).random(4 * len(layer.data), np.float32))
        return self.node("VertexColor", layer_name="Col")

    def mapped(self, kind):
        settings = {0: self.node("UVMap"), 1: (0.3, 0.1, 0), 2: (0, 0, 0.4), 3: (1.5, 0.7, 1)}
        return {0: self.node("Mapping", settings, vector_type=kind)}

    def wrapped(self):
        apart = self.node("SeparateXYZ", self.mapped("POINT")).node.outputs
        across = self.node("Math", {0: apart[0], 1: 1}, operation="PINGPONG")
        return {
            0: self.node("CombineXYZ", {0: across, 1: self.node("Math", {0: apart[1], 1: 1, 2: 0}, operation="WRAP")})
        }

    def grouped(self, color):
        group = bpy.data.node_groups.new("group", "ShaderNodeTree")
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Color", in_out=side, socket_type="NodeSocketColor")
        start, turn, invert, end = map(
            group.nodes.new, ("NodeGroupInput", "NodeReroute", "ShaderNodeInvert", "NodeGroupOutput")
        )
        for source, target in ((start, turn.inputs[0]), (turn, invert.inputs[1]), (invert, end.inputs[0])):
            group.links.new(source.outputs[0], target)
        return self.node("Group", {0: color}, node_tree=group)


MATERIALS = {
    "texture": lambda it: it.texture(),
    "mapped": lambda it: it.texture(it.mapped("POINT"), extension="MIRROR"),
    "mapped backward": lambda it: it.texture(it.mapped("TEXTURE"), extension="CLIP"),
    "wrapped": lambda it: it.texture(it.wrapped(), extension="EXTEND"),
    "point colours": lambda it: it.vertex_colors("FLOAT_COLOR", "POINT"),
    "as glTF": lambda it: it.node(
        "Mix", {0: 1, 6: it.texture(), 7: it.vertex_colors()}, data_type="RGBA", blend_type="MULTIPLY"
    ),
    "graded": lambda it: it.node("HueSaturation", {0: 0.7, 1: 0.8, 4: it.node("Gamma", {0: it.texture(), 1: 0.6})}),
    "group": lambda it: it.grouped(it.node("Invert", {1: it.texture()}, mute=True)),
}


@pytest.mark.parametrize("name", MATERIALS)
def test_colours_are_those_that_cycles_shows(scene, tmp_path, name):
    painted = Painted()
    painted.tree.links.new(MATERIALS[name](painted), painted.shader.node.inputs[0])
    studio(2, 64, samples=1).cycles.filter_width = 0.01
    model, random = read(painted.obj), np.random.default_rng(2)
    triangles, weights = random.integers(0, 18, 300), random.dirichlet((1, 1, 1), 300)
    x, y, _ = (np.einsum("ijk,ij->ki", model.points[model.triangles[triangles]], weights) * 32 + 32).astype(int)
    errors = np.abs(model.colors(triangles, weights) - render(tmp_path)[y, x]).max(axis=1)
    assert np.quantile(errors, 0.9) < 0.04


def burst(model):
    return api.add("firework/model", model=model, count=400, burst_frame=1, launch_height=0, gravity=0)


def hues(obj):
    """Of the sparks on the left, and of those on the right."""
    x, tints = points(obj, 30)[:, 0], attribute(obj, "tint")
    means = (tints[side].mean(axis=0) for side in (x < -0.2, x > 0.2))
    return np.array([mean / mean.max() for mean in means])


def test_a_firework_keeps_the_colours_of_every_part_after_the_model_is_gone(scene, tmp_path):
    root, painted, scan = empty(), Painted(), cube(4)
    texture = painted.texture()
    texture.node.image.pixels = [1, 0.5, 0, 1] * 6
    texture.node.image.pack()
    painted.tree.links.new(texture, painted.shader.node.inputs[0])
    scan.data.color_attributes.new("Scan", "FLOAT_COLOR", "POINT").data.foreach_set("color", [0, 0, 1, 1] * 8)
    painted.obj.parent = scan.parent = root
    obj, expected = burst(root), pytest.approx(np.array([(1, 0.214, 0), (0, 0, 1)]), abs=0.01)
    assert hues(obj) == expected and np.ptp(points(obj), axis=0) == pytest.approx((4, 4 / 3, 4 / 3), abs=0.03)
    name, formed = obj.name, points(obj)
    bpy.data.batch_remove([root, painted.obj, scan])
    obj = reopen(tmp_path / "a.blend").objects[name]
    assert hues(obj) == expected and np.array_equal(points(obj), formed)
    (image := bpy.data.images["texture"]).pixels = [0, 1, 0, 1] * 6
    image.update_tag()
    assert hues(obj)[0] == pytest.approx((0, 1, 0))


def test_a_model_is_taken_as_its_armature_poses_it(scene):
    bpy.ops.object.armature_add()
    model = cube(0, rig := bpy.context.object)
    model.vertex_groups.new(name="Bone").add(range(4, 8), 1, "REPLACE")
    model.modifiers.new("rig", "ARMATURE").object = rig
    rig.pose.bones[0].location.x = 6
    assert np.ptp(points(burst(rig), 30), axis=0) == pytest.approx((4, 1, 1), abs=0.03)


def test_each_udim_tile_has_its_own_colours_and_a_missing_texture_is_named(scene, tmp_path):
    for number, color in ((1001, "red"), (1002, "blue")):
        Image.new("RGB", (2, 2), color).save(tmp_path / f"skin.{number}.png")
    painted, image = Painted(), bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    image.source = "TILED"
    image.tiles.get(1002) or image.tiles.new(1002)
    wide = painted.node("Mapping", {0: painted.node("UVMap"), 3: (2, 1, 1)})
    texture = painted.node("TexImage", {0: wide}, image=image)
    painted.tree.links.new(texture, painted.shader.node.inputs[0])
    assert hues(burst(painted.obj)) == pytest.approx(np.array([(1, 0, 0), (0, 0, 1)]), abs=0.01)
    texture.node.image = bpy.data.images.new("lost", 1, 1)
    texture.node.image.source, texture.node.image.filepath = "FILE", str(tmp_path / "lost.png")
    before = census()
    with pytest.raises(api.HaloError, match=r"lost\.png: This texture is missing"):
        burst(painted.obj)
    assert census() == before


def test_too_many_instanced_vertices_are_refused(scene):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=30, y_subdivisions=30)
    model = with_nodes(bpy.context.object, "GeometryNodeMeshGrid", **{"Vertices X": 200, "Vertices Y": 200})
    with pytest.raises(api.HaloError, match="'Grid' has more than 20,000,000 vertices"):
        burst(model)
