"""A ripple shows on the user's materials, and loses none of their work."""

import bpy
import numpy as np
import pytest
from support import (
    ENGINES,
    ROOT,
    emitting,
    go_to,
    plane,
    read_picture,
    render,
    reopen,
    save,
    select,
    studio,
    without_the_add_on,
)

import halo_addon
from halo_addon import api
from halo_addon.blender import compat, runtime
from halo_addon.ripple.materials import assign, glow_node

GREEN, BLUE = (0, 0.5, 0), (0, 0, 0.5)
# A ring goes into the material itself, and a shield into a stand-in.
looks = pytest.mark.parametrize("look", ["RING", "SHIELD"])


def ripple(target, look="RING", at=(0, 0, 0)):
    """Its light is red, and the materials have none."""
    given = {"color": "#FF0000", "brightness": 1, "surface": 1, "rim": 0, "hexagons": 0, "roughness": 0}
    api.add("ripple/classic", target=target, look=look, reach=1, **given)
    api.hit(target, np.add(target.location, at), frame=1)
    return target


def stage(width=2, size=16, engine="CYCLES"):
    scene = studio(width, size, engine=engine, samples=1)
    scene.render.filter_size = scene.cycles.filter_width = 0.01
    go_to(9)


def shows(picture, color, rings=True):
    is_lit = picture[..., 0].max() > 0.3 if rings else not picture[..., 0].any()
    return is_lit and np.allclose(picture[..., 1:], color[1:], atol=0.01)


def thirds(picture):
    """Of three planes in a row."""
    side = len(picture) // 3
    return np.split(picture[side:-side], 3, axis=1)


def paint(material, color):
    material.node_tree.nodes["Emission"].inputs[0].default_value = (*color, 1)


def slots(obj):
    return [(slot.link, slot.material and slot.material.name) for slot in obj.material_slots]


def glows():
    return sum(len(glow_node.glow_nodes(material.node_tree)) for material in bpy.data.materials)


def copy_of(obj, x):
    bpy.context.scene.collection.objects.link(copy := obj.copy())
    copy.location.x = x
    return copy


@looks
def test_edits_show_and_outlast_the_ripple(scene, tmp_path, look):
    target = plane(color=GREEN)
    own = target.active_material
    nodes, links = own.node_tree.nodes, own.node_tree.links
    strength = nodes["Emission"].inputs[1]
    for frame, strength.default_value in ((9, 1), (11, 2)):
        strength.keyframe_insert("default_value", frame=frame)
    ripple(target, look), stage()
    assert shows(render(tmp_path), GREEN) and slots(target) == [("DATA", "Own")]
    paint(own, BLUE)
    assert shows(render(tmp_path, 11), (0, 0, 1)) and shows(render(tmp_path, 9), BLUE)
    curve, other = nodes.new("ShaderNodeRGBCurve"), nodes.new("ShaderNodeEmission")
    curve.inputs[1].default_value = (0, 0.5, 0, 1)
    links.new(curve.outputs[0], other.inputs[0])
    links.new(other.outputs[0], nodes["Material Output"].inputs[0])
    assert shows(render(tmp_path), GREEN)
    curve.mapping.curves[1].points.new(0.5, 0.9)
    curve.mapping.update()
    assert shows(render(tmp_path), (0, 0.9, 0))
    api.remove(target)
    assert shows(render(tmp_path), (0, 0.9, 0), rings=False) and slots(target) == [("DATA", "Own")]
    assert {material.name for material in bpy.data.materials} == {"Own", "Halo FX Warning"} and not glows()


@looks
def test_a_driven_material_plays_in_a_rendered_animation(scene, tmp_path, look):
    target = plane(color=GREEN)
    target.active_material.node_tree.nodes["Emission"].inputs[1].driver_add(
        "default_value"
    ).driver.expression = "frame / 9"
    ripple(target, look), stage()
    before = bpy.data.materials[:]
    scene.frame_start, scene.frame_end, scene.render.filepath = 9, 11, str(tmp_path / "f")
    compat.set_output_format(scene.render.image_settings, "OPEN_EXR")
    bpy.ops.render.render(animation=True)
    for frame in (9, 10, 11):
        assert shows(read_picture(tmp_path / f"f{frame:04}.exr"), (0, frame / 18, 0))
    assert bpy.data.materials[:] == before


@pytest.mark.parametrize("engine", ENGINES)
def test_ripples_that_share_a_material_keep_to_their_own_objects(scene, tmp_path, engine):
    first = plane(color=GREEN)
    copy_of(first, 2)
    second = copy_of(ripple(first), -2)
    api.hits(second)[0].place = (0, 0.5, 0)
    stage(6, 48, engine)
    left, middle, right = thirds(render(tmp_path))
    assert shows(left, GREEN) and shows(middle, GREEN) and shows(right, GREEN, rings=False)
    assert np.allclose(left[4:], middle[:-4], atol=0.03) and not left[:7, :, 0].any()
    paint(first.active_material, BLUE)
    assert all(shows(third, BLUE, rings=at < 2) for at, third in enumerate(thirds(render(tmp_path))))


def test_a_shared_material_does_not_become_a_lamp(scene, tmp_path):
    """That would take samples from the real lamps, and so change the noise everywhere."""
    target, material = plane(), bpy.data.materials.new("Plain")
    compat.use_nodes(material)
    target.data.materials[0] = material
    copy_of(target, 2).location.z = 0.5
    target.location.x, target.rotation_euler.y = -0.5, 1
    bpy.ops.object.light_add(type="POINT", location=(1, 0, 3))
    stage(6, 24)
    before = render(tmp_path)
    api.add("ripple/classic", target=target)
    assert np.allclose(render(tmp_path), before, atol=1e-5) and before.max() > 0.01


@looks
@pytest.mark.parametrize("into_the_ripple", [True, False])
def test_join(scene, tmp_path, look, into_the_ripple):
    target, other = ripple(plane(color=GREEN), look, at=(0.9, 0, 0)), plane(color=BLUE)
    other.location.x = 2
    stage(6, 48)
    select(kept := target if into_the_ripple else other)
    target.select_set(True), other.select_set(True)
    bpy.ops.object.join()
    _, middle, right = thirds(render(tmp_path))
    assert shows(middle, GREEN, into_the_ripple) and shows(right, BLUE, into_the_ripple)
    api.remove(kept) if into_the_ripple else assign.sweep()
    name = kept.name
    kept = reopen(tmp_path / "a.blend").objects[name]
    assert sorted(slots(kept)) == [("DATA", "Own"), ("DATA", "Own.001")] and not glows()


@looks
def test_separate_and_changing_slots(scene, tmp_path, look):
    target = ripple(plane(1, GREEN), look)
    stage()
    target.data.materials.append(emitting("Blue", BLUE))
    for face in target.data.polygons[2:]:
        face.material_index = 1
    select(target)

    def halves_show(lower, upper):
        picture = render(tmp_path)
        return shows(picture[:8], lower) and shows(picture[8:], upper)

    assert halves_show(GREEN, BLUE)
    bpy.ops.object.material_slot_move(direction="DOWN")
    assert halves_show(GREEN, BLUE) and slots(target) == [("DATA", "Blue"), ("DATA", "Own")]
    target.material_slots[0].link, target.material_slots[0].material = "OBJECT", emitting("Dim", (0, 0, 0.2))
    assert halves_show(GREEN, (0, 0, 0.2))
    target.material_slots[0].link = "DATA"
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.separate(type="MATERIAL")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert halves_show(GREEN, BLUE) and len(runtime.lives()) == 2
    for live in runtime.lives():
        live.obj.data.materials.clear()
    assert shows(render(tmp_path), (0, 0, 0)) and glows() == 2


@looks
def test_convert_to_mesh_undo_and_delete(scene, tmp_path, look):
    target = plane(color=GREEN)
    stage()
    bpy.ops.ed.undo_push()
    select(ripple(target, look))
    bpy.ops.ed.undo_push()
    for step, rings in ((bpy.ops.ed.undo, False), (bpy.ops.ed.redo, True), (bpy.ops.object.convert, True)):
        step()
        assert shows(render(tmp_path), GREEN, rings) and slots(bpy.data.objects["Grid"]) == [("DATA", "Own")]
    bpy.ops.object.delete()
    (other := plane()).data.materials[0] = bpy.data.materials["Own"]
    assert shows(render(tmp_path), GREEN, rings=False)
    ripple(other)
    assert shows(render(tmp_path), GREEN) and glows() == 1


def test_a_volume_stays_clear(scene, tmp_path):
    plane(color=GREEN).location.z = -1
    tree = (target := plane()).active_material.node_tree
    tree.nodes.remove(tree.nodes["Emission"])
    fog = tree.nodes.new("ShaderNodeVolumeAbsorption")
    fog.inputs["Density"].default_value = 0
    tree.links.new(fog.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    ripple(target), stage()
    assert shows(render(tmp_path), GREEN)


def test_the_glow_comes_last_and_once_however_the_nodes_are_rewired(scene, tmp_path):
    tree = ripple(plane(color=GREEN)).active_material.node_tree
    stage()
    before = render(tmp_path)
    (glow,), mix = glow_node.glow_nodes(tree), tree.nodes.new("ShaderNodeMixShader")
    tree.links.new(glow.outputs[0], mix.inputs[1])
    tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs[0])
    assert np.allclose(render(tmp_path), before * (1, 0.5, 1), atol=1e-3) and glows() == 1
    tree.nodes.remove(glow)
    tree.links.new(tree.nodes["Emission"].outputs[0], tree.nodes["Material Output"].inputs[0])
    assert np.allclose(render(tmp_path), before, atol=1e-3)


def test_a_stand_in_that_was_edited_is_kept(scene, tmp_path):
    target = ripple(plane(color=GREEN), "SHIELD")
    bpy.data.materials[".Own + Ripple"].pass_index = 7
    api.remove(target)
    reopen(tmp_path / "a.blend")
    assert bpy.data.materials["Own (edited)"].pass_index == 7 and not glows()


def link(path, kind):
    with bpy.data.libraries.load(str(path), link=True) as (there, wanted):
        setattr(wanted, kind, [name for name in getattr(there, kind) if name in ("Own", "Grid")])
    return getattr(wanted, kind)[0]


@pytest.mark.parametrize("is_override", [False, True])
def test_a_linked_material_follows_its_library(scene, tmp_path, is_override):
    own = ripple(plane(color=GREEN), at=(0.9, 0.9, 0)).active_material
    library = save(tmp_path / "library.blend")
    paint(own, BLUE)
    later = save(tmp_path / "later.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    target, linked = plane(), link(library, "materials")
    target.data.materials[0] = linked
    if is_override:
        target.data.materials[0] = linked.override_create()
    ripple(target), stage()
    assert shows(picture := render(tmp_path), GREEN) and not picture[-2:, :, 0].any()
    blend = save(tmp_path / "a.blend")
    later.replace(library)
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    assert shows(render(tmp_path), BLUE)


@looks
def test_overrides_of_a_ripple(scene, tmp_path, look):
    ripple(plane(color=GREEN), look)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.collection.objects.link(linked := link(library, "objects"))
    for x in (-2, 2):
        bpy.context.scene.collection.objects.link(override := linked.override_create())
        override.location.x = x
    override.modifiers.new("Copies", "ARRAY").count = 1
    api.rain(override, rain=1), api.rain(override, rain=0)
    assert len(api.hits(override)) == 1
    stage(6, 48)
    assert all(shows(third, GREEN) for third in thirds(render(tmp_path)))
    reopen(tmp_path / "a.blend")
    assert all(shows(third, GREEN) for third in thirds(render(tmp_path)))


def test_an_override_is_refused_a_ripple_that_it_would_not_save(scene, tmp_path):
    plane()
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.collection.objects.link(linked := link(library, "objects"))
    with pytest.raises(api.HaloError, match="Add the ripple there"):
        ripple(linked.override_create(remap_local_usages=True))


def test_old_copies_give_the_same_picture_and_lose_no_edit(scene, tmp_path):
    """Nine planes saved by 0.1.1. The first two are baked, and four have copies that were edited."""
    fixture = ROOT / "tests" / "fixtures" / "ripple_copies.blend"
    expected = np.load(fixture.with_suffix(".npz"))["picture"].astype(np.float32)

    def is_same(picture):
        return np.abs(picture - expected).mean() < 0.002 and np.abs(picture - expected).max() < 0.05

    with bpy.data.libraries.load(str(fixture), link=True) as (there, wanted):
        wanted.objects = there.objects
    for obj in wanted.objects:
        scene.collection.objects.link(obj)
    stage(6, 48)
    assert is_same(render(tmp_path))
    for obj in wanted.objects:
        scene.collection.objects.unlink(obj)
        scene.collection.objects.link(obj.override_create())
    assert is_same(render(tmp_path))
    reopen(tmp_path / "overrides.blend")
    assert is_same(render(tmp_path))

    assert expected[32:, 32:40, 0].max() > 0.2
    expected[32:, 32:40] -= expected[32:, 32:40, :1].copy()  # where a Mirror repeated a hit
    bpy.ops.wm.open_mainfile(filepath=str(fixture))
    objects = bpy.data.objects
    assert is_same(render(tmp_path))
    assert all(runtime.live_of(objects[name]).bake.is_current for name in ("Untouched", "Keyed"))
    (baked,) = without_the_add_on([save(tmp_path / "a.blend")], 9)[0]
    assert np.allclose(baked[:12, :28], render(tmp_path)[:12, :28], atol=1e-3)
    for live in runtime.lives():
        api.remove(live.obj)
    objects = reopen(tmp_path / "b.blend").objects
    for name in ("Untouched", "Joined", "Shield", "Mirrored"):
        assert objects[name].material_slots[0].material.name == name
    edited = {name: bpy.data.materials[f"{name} (edited)"] for name in ("Keyed", "Curves", "Indexed", "Brought")}
    # A copy of Blender's default is kept too, in a version whose default is another.
    left = {each.name for each in bpy.data.materials if not each.name.startswith("Material (edited)")}
    assert {name for name in left if "(" in name or "Ripple" in name} == {each.name for each in edited.values()}
    assert all(name in bpy.data.materials for name in edited) and not glows()
    assert objects["Keyed"].active_material.node_tree.nodes["Emission"].inputs[0].default_value[:3] == BLUE
    assert len(objects["Curves"].active_material.node_tree.nodes["RGB Curves"].mapping.curves[3].points) == 3
    assert objects["Indexed"].active_material.pass_index == 7


def test_baked_stand_ins_play_without_the_add_on(scene, tmp_path):
    first = plane(color=GREEN)
    targets = [
        ripple(each, look)
        for each, look in ((copy_of(first, -2), "RING"), (copy_of(first, 2), "SHIELD"), (first, "RING"))
    ]
    stage(6, 48)
    scene.frame_end = 10
    for target in targets:
        api.bake(target)
    paint(first.active_material, BLUE)
    blend = save(tmp_path / "a.blend")
    halo_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(blend), use_scripts=False)
    assert all(shows(third, BLUE) for third in thirds(render(tmp_path, 8, running=False)))
