"""Files survive what artists do. The yardstick is always a fresh effect with the same settings."""

import gc
import random
import tracemalloc
import zlib
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support import (
    FAMILIES,
    FRAME,
    add_family,
    attribute,
    census,
    curves,
    go_to,
    key,
    points,
    render,
    reopen,
    save,
    select,
    studio,
)

import halo_addon
from halo_addon import api
from halo_addon.blender import properties, runtime
from halo_addon.blender.nodes import shading
from halo_addon.blender.play.session import Session
from halo_addon.blender.stores import store_of
from halo_addon.ripple.materials import glow_node
from halo_addon.ripple.shader import rings, table_image

FIXTURES = Path(__file__).parent / "fixtures"
families = pytest.mark.parametrize("family", FAMILIES)


def look(obj, frame=None):
    """All that the renderer is given: points, sizes, uniforms and a ripple's table."""
    found = [points(obj, frame).ravel(), attribute(obj, "radius")]
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if len(found[0]):
        live = runtime.live_of(obj)
        found += [evaluated[shading.PREFIX + name][:] for name in sorted(live.uniforms(live.reader.now()))]
    if glow := obj.get("halo_fx_ripple"):
        assert all(glow_node.shows(material.original, glow) for material in evaluated.data.materials)
        image = table_image.image_in(rings.groups_in(glow))
        texels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(texels)
        found.append([zlib.crc32(texels) % 9973])
    return np.concatenate(found)


def same(one, other):
    return one.shape == other.shape and np.allclose(one, other, atol=2e-4)


def fresh_look(obj):
    effect, settings = properties.effect_of(obj), api.settings(obj)
    given = runtime.live_of(obj).reader.read(obj)._asdict()
    if effect.kind == "form":
        given |= {link.name: store_of(link).read(settings) for link in effect.links}
    if effect.kind == "ripple":
        given["target"] = target = bpy.data.objects.new("Fresh", obj.data)
        bpy.context.scene.collection.objects.link(target)
    twin = api.add(
        {
            "gather": "halo/gather",
            "form": "form/classic",
            "sea": "sea/classic",
            "picture": "firework/picture",
            "shell": "firework/ring",
            "shockwave": "shockwave/nova",
            "ripple": "ripple/classic",
        }[effect.kind],
        **given,
    )
    twin.rotation_euler = obj.rotation_euler  # which tells a firework where the ground is
    for hit in getattr(settings, "hits", ()):
        copy = api.hits(twin).add()
        copy.place, copy.frame = hit.place, hit.frame
    for curve in curves(obj) or () if obj.animation_data else ():
        key(twin, curve.data_path.rpartition(".")[2], {point.co.x: point.co.y for point in curve.keyframe_points})
    go_to(bpy.context.scene.frame_current)
    found = look(twin)
    action = twin.animation_data and twin.animation_data.action
    api.remove(twin)
    bpy.data.batch_remove([block for block in (action, given.get("target")) if block])
    return found


def nudge(obj):
    """Change a setting that changes the look."""
    settings = api.settings(obj)
    name = next(name for name in ("outer_radius", "height", "size", "reach", "shape_size") if hasattr(settings, name))
    setattr(settings, name, getattr(settings, name) * 1.1 % 40 + 0.5)


@families
def test_saving_renaming_and_disabling_the_add_on(scene, tmp_path, family):
    obj = add_family(family)
    expected = look(obj, FRAME)
    go_to(3)
    for block in (obj, obj.data, *obj.modifiers, *bpy.data.materials, *bpy.data.node_groups):
        block.name = "名前"
    obj = reopen(tmp_path / "a.blend").objects[0]
    assert same(look(obj, FRAME), expected)
    halo_addon.unregister()
    go_to(4)
    assert any("not running" in warning.message for modifier in obj.modifiers for warning in modifier.node_warnings)
    halo_addon.register()
    assert same(look(obj, FRAME), expected)


@pytest.mark.parametrize("family", FAMILIES[:-1])
def test_an_applied_transform_and_deleted_properties_are_drawn_over(scene, family):
    (obj := add_family(family)).rotation_euler.x = 0
    expected = look(obj, FRAME)
    select(obj)
    obj.scale, obj.rotation_euler.x = (3, 3, 3), 1
    bpy.ops.object.transform_apply()
    assert same(look(obj), expected)
    del obj[shading.PREFIX + "glow"]
    obj.update_tag()
    assert same(look(obj), expected)


def test_playback_leaves_alone_what_does_not_move(scene, tmp_path):
    ripple, shell = add_family("ripple"), api.add("firework/ring", burst_frame=900)
    save(tmp_path / "a.blend")
    go_to(5)
    evaluated = []

    def note(_, depsgraph):
        evaluated.extend(update.id.original for update in depsgraph.updates if update.is_updated_geometry)

    go_to(6)
    bpy.app.handlers.frame_change_post.append(note)
    go_to(7)
    bpy.app.handlers.frame_change_post.remove(note)
    assert not {ripple, shell} & set(evaluated)


@families
def test_undo_and_redo(scene, family):
    name = add_family(family).name
    before = look(bpy.data.objects[name], FRAME)
    bpy.ops.ed.undo_push()
    nudge(bpy.data.objects[name])
    after = look(bpy.data.objects[name])
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert same(look(bpy.data.objects[name]), before) and not same(before, after)
    bpy.ops.ed.redo()
    assert same(look(bpy.data.objects[name]), after)


def rebuild(obj, number):
    """Change what makes an effect replace one of its data-blocks."""
    settings = api.settings(obj)
    if hasattr(settings, "hits"):
        hit = settings.hits.add()
        hit.place, hit.frame = (number / 9, 0, 0), FRAME - 2
    else:
        settings.viewport_amount = 20 + 7 * number
        settings.seed += 1
        if hasattr(settings, "columns"):
            settings.columns += 1


def assert_nothing_dangles():
    # user_map follows every pointer, and makes a key of whatever it finds there.
    assert set(bpy.data.user_map()) == {block for kind in census() for block in getattr(bpy.data, kind)}


@families
@pytest.mark.parametrize("edits", [1, 2, 3])
def test_undo_of_an_operator_which_pushes_its_step_before_the_effect_updates(scene, family, edits):
    name, looks = add_family(family).name, []
    go_to(FRAME)
    for number in range(4):
        for _ in range(edits - 1):
            rebuild(bpy.data.objects[name], number)
            look(bpy.data.objects[name], FRAME)
        rebuild(bpy.data.objects[name], number)
        bpy.ops.ed.undo_push()
        looks.append(look(bpy.data.objects[name], FRAME))
    for step, expected in [(bpy.ops.ed.undo, looks[n]) for n in (2, 1, 0)] + [(bpy.ops.ed.redo, looks[1])]:
        step()
        assert_nothing_dangles()
        assert same(look(bpy.data.objects[name]), expected)
    assert bpy.context.preferences.edit.use_global_undo


@pytest.mark.parametrize("family", ["ripple", "shell"])
@pytest.mark.parametrize("linked", [False, True])
def test_undo_while_something_is_being_tried_out(scene, tmp_path, family, linked):
    obj = add_family(family)
    if linked:
        library = save(tmp_path / "library.blend")
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(library), link=True) as (there, wanted):
            wanted.objects = there.objects
        bpy.context.scene.collection.objects.link(obj := wanted.objects[0])
    name, expected = obj.name, look(obj, FRAME)
    for _ in range(3):
        bpy.ops.ed.undo_push()
    if family == "ripple":
        Session(bpy.context.scene).hit(obj, Vector(), 0, bpy.context.evaluated_depsgraph_get(), keep=False)
    else:
        Session(bpy.context.scene).burst(obj, Vector((3, 0, 0)), keep=False)
    bpy.context.view_layer.update()
    bpy.ops.ed.undo()
    assert_nothing_dangles()
    assert [each.name for each in bpy.context.scene.objects if each.type != "LIGHT"] == [name]
    assert same(look(bpy.data.objects[name]), expected)


@pytest.mark.parametrize("has_own_driver", [False, True])
def test_no_quick_step_follows_a_full_one_if_it_could_clear_a_pointer(scene, has_own_driver):
    def rereads(step):
        address = bpy.context.scene.as_pointer()
        step()
        return bpy.context.scene.as_pointer() != address

    obj = add_family("halo")
    if has_own_driver:
        obj.driver_add("location", 0).driver.variables.new().targets[0].id = obj
    for obj.location.y in range(3):
        bpy.ops.ed.undo_push()
    assert [rereads(step) for step in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo)] == [1, has_own_driver, 1]


def test_undo_stays_quick_while_effects_make_nothing_new(scene, tmp_path):
    add_family("halo")
    scene = reopen(tmp_path / "a.blend")
    address = scene.as_pointer()
    for _ in range(2):
        nudge(scene.objects[0])
        scene.collection.objects.link(bpy.data.objects.new("Other", None))
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert bpy.context.scene.as_pointer() == address


@families
@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_its_own_effect(scene, family, linked):
    select(obj := add_family(family))
    expected = look(obj, FRAME)
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    assert same(look(copy), expected)
    nudge(copy)
    assert same(look(obj), expected) and same(look(copy), fresh_look(copy)) and not same(look(copy), expected)
    select(obj)
    bpy.ops.object.delete()
    assert same(look(copy, FRAME + 1), fresh_look(copy))


@families
@pytest.mark.parametrize("how", ["append", "link", "override", "instance"])
def test_from_another_file(scene, tmp_path, family, how):
    obj = add_family(family)
    bpy.data.collections.new("Asset").objects.link(obj)
    bpy.data.collections["Asset"].use_fake_user = True
    expected = look(obj, FRAME)
    nudge(obj)
    nudged = look(obj)
    bpy.data.objects.remove(obj)
    bpy.data.collections["Asset"].objects.link(add_family(family))
    go_to(3)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(library), link=how != "append") as (_, wanted):
        wanted.collections = ["Asset"]
    (collection,) = wanted.collections
    if how == "instance":
        scene.collection.objects.link(empty := bpy.data.objects.new("Instance", None))
        empty.instance_type, empty.instance_collection = "COLLECTION", collection
    elif how == "override":
        scene.collection.children.link(collection)
        collection = collection.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    else:
        scene.collection.children.link(collection)
    name = collection.objects[0].name, collection.objects[0].library and collection.objects[0].library.filepath
    assert same(look(collection.objects[0], FRAME), expected)
    if how == "override":
        nudge(collection.objects[0])
        assert same(look(collection.objects[0]), expected := nudged)
    go_to(2)
    reopen(tmp_path / "shot.blend")
    obj = next(obj for obj in bpy.data.objects if obj.name == name[0] and bool(obj.library) == bool(name[1]))
    assert same(look(obj, FRAME), expected)


@families
def test_frame_rates_and_time_remapping(scene, family):
    obj = add_family(family)
    expected = look(obj, FRAME)
    scene.render.frame_map_old, scene.render.frame_map_new = 100, 200
    assert same(look(obj, 2 * FRAME), expected)
    scene.render.frame_map_new = 100
    other = bpy.data.scenes.new("Fast")
    other.render.fps = 60
    other.collection.objects.link(obj)
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        there = look(obj, FRAME)
    assert same(look(obj, FRAME), expected) and not same(there, expected)
    scene.render.fps = 60
    assert same(look(obj), there) and same(there, fresh_look(obj))


@families
def test_keys_in_nla_strips(scene, family):
    obj, twin = add_family(family), add_family(family)
    for name in [name for name in ("speed", "brightness") if hasattr(api.settings(obj), name)]:
        key(obj, name, {1: 1, 5: 3}, "LINEAR")
        key(twin, name, {3: 1, 11: 3}, "LINEAR")
    data = obj.animation_data
    strip = data.nla_tracks.new().strips.new("Keys", 3, data.action)
    strip.scale, data.action = 2, None
    assert all(same(look(obj, frame), look(twin, frame)) for frame in (FRAME, 7))


@families
def test_edit_mode(scene, family):
    select(obj := add_family(family))
    expected = look(obj, FRAME)
    go_to(FRAME - 1)
    bpy.ops.object.mode_set(mode="EDIT")
    go_to(FRAME)
    if family != "ripple":
        (bpy.ops.mesh if obj.type == "MESH" else bpy.ops.pointcloud).select_all(action="SELECT")
        bpy.ops.transform.translate(value=(1, 2, 3))
    bpy.ops.object.mode_set(mode="OBJECT")
    assert same(look(obj), expected)


def test_format_1_still_opens(scene):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format1.blend"))
    assert bpy.data.version[:2] == (4, 3)
    expected = np.load(FIXTURES / "format1.npz")
    assert {properties.kind_of(bpy.data.objects[name]) for name in expected} >= {"gaussian", "picture", "ripple", "sea"}
    for name in expected:
        assert same(points(bpy.data.objects[name], 30), expected[name]), name
    assert len(api.hits(bpy.data.objects["Ripple"])) == 1
    assert same(points(api.add(FIXTURES / "format1.json"), 30), expected["Gather"])


@pytest.mark.parametrize("link", [False, True])
def test_a_ripple_of_format_1_draws_the_same_rings(scene, tmp_path, link):
    """Its nodes and its table are laid out in another way, and are built anew."""
    with bpy.data.libraries.load(str(FIXTURES / "format1.blend"), link=link) as (_, wanted):
        wanted.objects = ["Ripple"]
    scene.collection.objects.link(old := wanted.objects[0])
    studio(2, 48, samples=1)
    pictures = [render(tmp_path, 30)]
    old = reopen(tmp_path / "a.blend").objects["Ripple"]
    pictures.append(render(tmp_path, 30))
    old.hide_render = True
    bpy.ops.mesh.primitive_plane_add()
    given = runtime.live_of(old).reader.read(old)._asdict()
    api.hit(api.add("ripple/classic", target=bpy.context.object, **given), (0, 0, 0), frame=20)
    fresh = render(tmp_path, 30)
    assert fresh.max() > 1 and all(np.allclose(picture, fresh, atol=1e-3) for picture in pictures)


def test_a_newer_format_and_a_broken_effect_stop_no_other(scene):
    newer, broken, good = (add_family(family) for family in ("halo", "sea", "shell"))
    add_family("halo").halo_fx.kind = "comet"
    newer.halo_fx.format = properties.FORMAT + 1
    api.settings(broken).rows = api.settings(broken).columns = 100_000
    go_to(FRAME)
    assert "newer Halo FX" in runtime.live_of(newer).error and "the limit is" in runtime.live_of(broken).error
    assert "needs a newer Halo FX" in runtime.errors(scene)[-1]
    api.settings(broken).rows = api.settings(broken).columns = 10
    assert len(points(broken)) == 100 and same(look(good), fresh_look(good))


def test_2000_random_actions(scene, tmp_path):
    chance = random.Random(0)

    def effects():
        return [obj for obj in bpy.context.scene.objects if properties.kind_of(obj)]

    def duplicate(obj):
        select(obj)
        bpy.ops.object.duplicate(linked=chance.random() < 0.5)

    def delete(obj):
        select(obj)
        bpy.ops.object.delete()

    def undo_and_perhaps_redo(obj):
        bpy.ops.ed.undo_push()
        nudge(obj)
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        if chance.random() < 0.5:
            bpy.ops.ed.redo()

    def edit_mode(obj):
        select(obj)
        if obj.type == "MESH":
            bpy.ops.object.mode_set(mode="EDIT")
            go_to(chance.randrange(30))
            bpy.ops.object.mode_set(mode="OBJECT")

    def append(obj):
        bpy.data.libraries.write(str(path := tmp_path / "part.blend"), {obj})
        with bpy.data.libraries.load(str(path)) as (there, wanted):
            wanted.objects = there.objects
        for each in wanted.objects:
            if properties.kind_of(each):
                bpy.context.scene.collection.objects.link(each)

    def restart(_):
        halo_addon.unregister()
        halo_addon.register()

    def relayout(obj):
        api.settings(obj).seed = chance.randrange(9)
        if hasattr(api.settings(obj), "viewport_amount") and chance.random() < 0.3:
            api.settings(obj).viewport_amount = chance.choice([30, 100])

    actions = {
        lambda obj: go_to(chance.randrange(-5, 60)): 30,
        nudge: 14,
        relayout: 10,
        lambda obj: key(obj, "brightness", {chance.randrange(30): chance.random()}): 6,
        lambda obj: setattr(obj, "name", f"効果 {chance.random()}"): 4,
        lambda obj: setattr(bpy.context.scene.render, "fps", chance.choice([24, 30, 60])): 3,
        lambda obj: bpy.context.view_layer.update(): 10,
        lambda obj: add_family(chance.choice(FAMILIES)): 3,
        duplicate: 4,
        undo_and_perhaps_redo: 3,
        edit_mode: 2,
        append: 1,
        restart: 1,
        lambda obj: reopen(tmp_path / "run.blend"): 1,
    }
    held = []
    tracemalloc.start()
    for step in range(2000):
        while len(effects()) < 3:
            add_family(chance.choice(FAMILIES))
        action = delete if len(effects()) > 7 else chance.choices(list(actions), list(actions.values()))[0]
        action(chance.choice(effects()))
        if step % 500 == 499:
            go_to(FRAME)
            for obj in effects():
                assert same(look(obj), fresh_look(obj)), (step, obj.name)
            runtime.start_afresh()
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[0] + 8_000_000

    # Blender leaves orphans when it deletes an object; editing and playing must leave none.
    go_to(FRAME)
    bpy.data.orphans_purge(do_recursive=True)
    before = {kind: len(names) for kind, names in census().items()}
    for _ in range(100):
        nudge(obj := chance.choice(effects()))
        api.settings(obj).seed += 1
        go_to(chance.randrange(30))
    assert {kind: len(names) for kind, names in census().items()} == before
