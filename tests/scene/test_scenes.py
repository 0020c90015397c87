import pytest
from helpers import SAMPLES

import sim
from sim.core.definition import lay_out
from sim.errors import SceneError
from sim.scene.load import built_in_scenes, load_scene
from sim.session.headless import simulate

BLOCK = (SAMPLES / "scenes/scene-1-sandbox.toml").read_text(encoding="utf-8")


def load(tmp_path, text, *overrides, encoding="utf-8"):
    path = tmp_path / "my scène.toml"
    path.write_text(text, encoding=encoding)
    return load_scene(path, overrides)


@pytest.mark.parametrize("name", built_in_scenes())
def test_built_in_scenes_resolve(name):
    assert lay_out(load_scene(name)).moving


def test_format_1_samples_still_open():
    block = simulate(load_scene(SAMPLES / "scenes/scene-1-sandbox.toml"), 0.5)["pieces"][0]
    assert block["start_mm"] == [0, 0, 4]
    assert block["end_mm"] == pytest.approx([0, 0, 4], abs=0.05)
    dragon = load_scene(SAMPLES / "scenes/scene-1-dragon.toml")
    assert (dragon.eggs.count, dragon.dragon.back_depth_mm, dragon.materials["egg"].friction) == (9, 11, 0.6)


def test_a_conan_table_that_was_saved_in_format_1_still_opens():
    scene = load_scene(SAMPLES / "scenes/scene-1-conan.toml")
    assert (scene.referee, sorted(scene.heroes)) == (True, ["belit", "conan", "pelias"])
    assert lay_out(scene).moving


def test_extends_merges_sections_and_overrides_come_last(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "dreaming-dragon"\n[materials.egg]\nfriction = 0.9')
    scene = load(tmp_path, 'extends = "base.toml"\n[eggs]\ncount = 4', "eggs.count=2", "name=Mine")
    assert (scene.name, scene.eggs.count, scene.materials["egg"].friction) == ("Mine", 2, 0.9)
    assert scene.materials["egg"].density_g_cm3 == load_scene().materials["egg"].density_g_cm3


def test_an_override_reaches_a_piece_by_name_or_number(tmp_path):
    scene = load(tmp_path, BLOCK, "pieces.block.position_mm=[1,2,3]", "pieces.0.box_mm.2=9")
    assert (scene.pieces[0].position_mm, scene.pieces[0].box_mm) == ((1, 2, 3), (60, 20, 9))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_nothing(tmp_path, encoding):
    assert load(tmp_path, BLOCK, encoding=encoding) == load(tmp_path, BLOCK)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("friction", "fricton", "materials.wood.fricton is not a known key. Did you mean friction?"),
        ("position_mm", "position", "pieces.0.position is not a known key. Did you mean position_mm?"),
        (
            "friction = 0.5",
            "friction = -1",
            "materials.wood.friction is -1, but it must be a finite number from 0 to 10",
        ),
        ("friction = 0.5", "friction = nan", "finite"),
        ("friction = 0.5", "friction = 0,5", "line 6"),
        ("format = 1", "format = 2", "format 2"),
        ("format = 1", "", "format is missing"),
        ('"sandbox"', '"chess"', "game cannot be 'chess'"),
        ('material = "wood"', 'material = "oak"', r"add a \[materials.oak\]"),
        ("box_mm = [60, 20, 8]", "", "exactly one of box_mm"),
        ("[60, 20, 8]", "[60, 0, 8]", "box_mm.1 is 0"),
        ('name = "block"', 'name = "table"', "is taken"),
        ("format = 1", 'extends = "my scène.toml"', "loop"),
        ("format = 1", 'extends = "dreaming-dragn"', "Did you mean dreaming-dragon"),
    ],
)
def test_a_bad_scene_names_its_fault(tmp_path, old, new, cause):
    with pytest.raises(SceneError, match=cause):
        load(tmp_path, BLOCK.replace(old, new))


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("eggs.count", "key=value"),
        ("egg.count=3", "Did you mean eggs"),
        ("eggs.count=16", "from 0 to 15"),
        ("eggs.count=many", "whole number"),
        ("eggs=3", "section"),
        ("name.first=x", "plain value"),
        ("materials.eggs.friction=1", "materials.eggs is not used.* Did you mean egg"),
        ("physics.steps_per_second=100", "multiple of 60"),
    ],
)
def test_a_bad_override_names_its_fault(override, cause):
    with pytest.raises(SceneError, match=cause):
        load_scene(overrides=[override])


@pytest.mark.parametrize(
    ("base", "key", "value", "section"),
    [
        ("dreaming-dragon", "dragon", {"back_width_mm": 190}, "{back_width_mm=190}"),
        ("dreaming-dragon", "materials.egg", {"friction": 0.11}, "{friction=0.11}"),
        ("toy-blocks", "materials", {"glass": {"friction": 0.11}}, "{glass={friction=0.11}}"),
        ("conan-dragon", "heroes.conan", {"melee": {"limit": 2}}, "{melee={limit=2}}"),
    ],
)
def test_an_override_of_a_section_merges_as_extends_does(base, key, value, section, tmp_path):
    extended = load(tmp_path, f'extends = "{base}"\n{key} = {section}')
    assert load_scene(base, [f"{key}={section}"]) == extended != load_scene(base)
    assert sim.load_scene(base, {key: value}) == sim.load_scene(load_scene(base), {key: value}) == extended


def test_an_override_of_a_piece_keeps_its_other_keys():
    merged = load_scene("toy-blocks", ["pieces.marble={sphere_mm=30}"])
    assert merged == load_scene("toy-blocks", ["pieces.marble.sphere_mm=30"])


@pytest.mark.parametrize(
    ("base", "overrides", "likely"),
    [
        ("toy-blocks", {"materials.wod.friction": 0.05}, "wood"),
        ("toy-blocks", {"materials.wod": {"friction": 0.05}}, "wood"),
        ("toy-blocks", {"materials": {"tabel": {"friction": 0.05}}}, "table"),
        ("toy-blocks", {"pieces.marble.material": "wood", "materials.glass.friction": 1}, "table, wood"),
        ("toy-blocks", {"pieces.marbel.sphere_mm": 9}, "marble"),
        ("conan-dragon", {"heroes.connan.gems": 9}, "conan"),
        ("conan-dragon", {"tiles.dragn.life": 9}, "dragon"),
        ("conan-dragon", {"spells.witherng.limit": 2}, "withering"),
        ("conan-dragon", {"equipment.javlin": {"name": "Javelin", "encumbrance": 1}}, "javelin"),
    ],
)
def test_an_override_of_what_is_not_used_is_refused_with_the_likely_name(base, overrides, likely):
    for source in (base, load_scene(base)):
        with pytest.raises(SceneError, match=f"(Did you mean|It uses:) {likely}[?.]"):
            sim.load_scene(source, overrides)


def test_overrides_may_add_a_material_and_then_use_it():
    scene = load_scene("toy-blocks", ["materials.steel.density_g_cm3=7.8", "pieces.marble.material=steel"])
    assert scene.materials["steel"].density_g_cm3 == 7.8
