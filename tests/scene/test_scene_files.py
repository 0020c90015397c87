"""Scene files as people save them, and as they get them wrong."""

import os
import re
import shutil
from contextlib import suppress
from copy import deepcopy

import pytest
import tomli_w
from helpers import SAMPLES
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sim.core.definition import lay_out
from sim.core.players import bot_kind, listed_players
from sim.errors import InputError, SceneError
from sim.files.locations import SCENES
from sim.games.dreaming_dragon.definition import SEATING
from sim.lab.measure.topple import METRICS
from sim.lab.requests import parse_limits
from sim.lab.tune.space import parse_target, ranges_of
from sim.scene.load import load_scene

BLOCK = (SAMPLES / "scenes/scene-1-sandbox.toml").read_text(encoding="utf-8")
DRAGON, CONAN = 'extends = "dreaming-dragon"\n', 'extends = "conan-dragon"\n'
GAMES = ["toy-blocks", "dreaming-dragon", "conan-dragon"]
WHOLE = {name: load_scene(name).model_dump(mode="json", exclude_none=True) for name in GAMES}

reusing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def load(tmp_path, text, *overrides, name="ma scène.TOML"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return load_scene(tmp_path / name, overrides)


def respelt(value, random, key=None):
    def word(text):
        cased = random.choice([str.upper, str.title, str])(text)
        return re.sub("[_-]", random.choice("_- "), cased) + random.choice(["", " "])

    if isinstance(value, dict):
        return {word(name): respelt(inner, random, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [respelt(item, random, key) for item in value]
    if isinstance(value, str):
        return value if key in ("name", "model_name") else word(value)
    return random.choice([value, f" {value}"])


@pytest.mark.parametrize("name", GAMES)
@settings(reusing_tmp_path, max_examples=5)
@given(
    random=st.randoms(use_true_random=True),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_spelling_and_encoding_change_nothing(tmp_path, name, random, encoding, ending):
    text = "# Bêlit’s\n" + tomli_w.dumps(respelt(WHOLE[name], random))
    assert load(tmp_path, text.replace("\n", ending).encode(encoding)) == load_scene(name)


def test_windows_1252_keeps_its_letters(tmp_path):
    assert load(tmp_path, f'{DRAGON}name = "Œufs à 5 €"'.encode("cp1252")).name == "Œufs à 5 €"


def test_a_no_break_space_is_a_space_outside_quotes(tmp_path):
    assert load(tmp_path, f'{DRAGON}name\xa0=\xa0"A\xa0B"').name == "A\xa0B"


def test_extends_merges_what_is_spelt_otherwise(tmp_path):
    text = 'Extends = "Conan Dragon"\n[Tiles."Zogar Sag"]\nLife = "6"\n[Board.Areas.07]\nKind = "Stone hut"'
    clean = ["tiles.zogar-sag.life=6", "board.areas.7.kind=stone-hut"]
    assert load(tmp_path, text) == load_scene("conan-dragon", clean) != load_scene("conan-dragon")


@pytest.mark.parametrize("written", [r'"new\table.stl"', r'"new\\table.stl"', r"'.\NEW\Table.STL'"])
def test_a_path_from_windows_finds_its_file(tmp_path, written):
    (tmp_path / "new").mkdir()
    model = shutil.copy(SCENES / "examples" / "snake.stl", tmp_path / "new" / "table.stl")
    (tmp_path / "new" / "base.toml").write_text(f"{DRAGON}eggs.count = 2")
    scene = load(tmp_path, f'extends = "new\\base.toml"\n[lizards]\nmodel = {written}')
    assert (model.samefile(scene.lizards.model), scene.eggs.count) == (True, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DRAGON + "eggs.scale = 1,5", r"line 2, .*as in 1\.5\."),
        (DRAGON + 'physics.gravity_mm_s2 = "9,810"', r"gravity_mm_s2 .* 9\.810, or 9810 for thousands"),
        (DRAGON + "table.size_mm = [900,5, 700]", "list of 2 items. Write decimals with a point"),
        (DRAGON + "table.size_mm = [900]", "size_mm is a list of 1, but it must be a list of 2"),
        (DRAGON + "name = “Mine”", "straight quotes"),
        (DRAGON + "name = Mine", "in quotes"),
        (DRAGON + "physics.sleeping = True", "lower case"),
        (DRAGON + "dragon.back_depth_mm = 9 mm", "number alone"),
        (DRAGON + "dragon.back depth mm = 9", "Join a key's words"),
        (DRAGON + "eggs.count = 1\neggs.count = 2", "line 3, .*twice"),
        (DRAGON + "eggs.count = 1\neggs.Count = 2", "eggs.count and eggs.Count are the same key"),
        (DRAGON + "eggs.count = true", "must be a number"),
        (DRAGON + 'eggs.scale = "NaN"', "eggs.scale is nan, but it must be a finite number from 0.5 to 2"),
        (DRAGON + 'eggs.model = "gone.stl"', r"gone\.stl is missing"),
        (DRAGON + 'extend = "hard"', "extend is not a known key"),
        ('extend = "hard"', "Did you mean extends"),
        (CONAN + "heroes.conan.melee.limt = 3", "heroes.conan.melee.limt .* Did you mean limit"),
        (CONAN + "heroes.conan.skills_off_at.swiming = 3", "Did you mean swimming"),
        (CONAN + 'heroes.conan.skills = ["leep"]', "skills.0 cannot be 'leep'. Did you mean leap"),
        (CONAN + 'equipment.elixir.special = "elixer"', "Did you mean elixir"),
        (CONAN + "spells.withering.limit = 99", "spells.withering.limit is 99, .* from 0 to 20"),
        (CONAN + 'tiles.dragon.colour = "green"', "such as"),
        (CONAN + "equipment.2-axes.encumbrance = 1", "equipment.2-axes cannot have that name"),
        (CONAN + "equipment.club.encumbrance = 1", "equipment.club.name is missing"),
        (CONAN + "board.areas.1.dragon_spot = [1, 2]", "areas.1.dragon_spot .* list of 3"),
        (CONAN + "setup.heroes.conan = 77", "area 77"),
    ],
)
def test_a_fault_is_named_with_the_file_that_holds_it(tmp_path, text, cause):
    (tmp_path / "base.toml").write_text(text, encoding="utf-8")
    with pytest.raises(SceneError, match=rf"(?s)base\.toml: .*{cause}"):
        load(tmp_path, 'extends = "base.toml"\nformat = 1', "physics.solver_iterations=9")


def test_a_fault_that_is_overridden_is_none(tmp_path):
    text = DRAGON + 'eggs = { count = 99, model = "gone.glb" }'
    assert load(tmp_path, text, "eggs.count=2", f"eggs.model={SCENES / 'examples/gem.glb'}").eggs.count == 2
    with pytest.raises(SceneError, match=r"^--set eggs.count=77: eggs.count is 77"):
        load(tmp_path, text, "eggs.count=77", "eggs.scale=1")


PAST_A_LIMIT = {
    "limit of 2 MB": BLOCK + "#" * 2_000_000,
    "nested over 16": "a." * 100_000 + "a = 1",
    "nested over 16 deep": "a = " + "[" * 100_000,
    "2,001 items; the limit is 2,000": BLOCK + "[[pieces]]\n" * 2000,
    "60 to 3840": DRAGON + "physics.steps_per_second = 3900",
    "is enormous": DRAGON + "eggs.count = 0x" + "f" * 5000,
    "on a network": r"extends = '\\server.invalid\share\a.toml'",
    "model: .* on a network": DRAGON + 'eggs.model = "https://server.invalid/a.stl"',
    "not a file": f"extends = '{os.devnull}'",
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_a_scene_past_a_limit_is_refused(tmp_path, cause):
    with pytest.raises(SceneError, match=cause):
        load(tmp_path, PAST_A_LIMIT[cause])


def test_a_long_chain_of_extends_is_refused(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.toml").write_text(f'extends = "{number + 1}.toml"')
    with pytest.raises(SceneError, match="more than 16 files"):
        load_scene(tmp_path / "0.toml")


def test_the_command_line_is_as_lenient_as_a_file():
    typed = [" Eggs.Count = '3'", "Materials.EGG.Friction=.25", "name=1984", "table.size mm.0=700"]
    scene = load_scene("Dreaming Dragon", typed)
    assert (scene.eggs.count, scene.materials["egg"].friction, scene.name) == (3, 0.25, "1984")
    assert scene.table.size_mm == (700, 900)
    assert load_scene("TOY_BLOCKS", ["pieces.Domino-1.fixed=True"]).pieces[3].fixed
    assert load_scene("conan-dragon", ["heroes.conan.skills=[Leap, climb]"]).heroes["conan"].skills == (
        "leap",
        "climb",
    )
    assert ranges_of(parse_limits(["Eggs.Count = 2 : 9"]), scene) == ranges_of(
        parse_limits(["eggs.count=2:9"]), scene
    )
    assert parse_target("Tilt deg = 12", METRICS) == parse_target("tilt_deg=12", METRICS)
    assert bot_kind("BOT: Careful", SEATING) == bot_kind("careful", SEATING) == "careful"
    with pytest.raises(InputError, match=r"as in 0\.2"):
        ranges_of(parse_limits(["materials.egg.friction=0,2:0,9"]), scene)


def test_players_are_named_in_any_script():
    listed = "小明\N{FULLWIDTH COMMA}سارة\N{ARABIC COMMA} Zoe\N{COMBINING DIAERESIS}; Bot : EXPERT"
    players = listed_players(listed, SEATING)
    assert [player.name for player in players] == ["小明", "سارة", "Zoë", "Expert bot"]
    with pytest.raises(InputError, match="no name"):
        listed_players("Ann,\N{ZERO WIDTH SPACE}", SEATING)


def places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            if place != ("board", "areas") or key == "1":
                yield from places(value[key], (*place, key))


WORDS = st.text('aR09.,-#* \\/"é\0', max_size=6)
ANY_VALUE = st.recursive(
    st.booleans() | st.integers() | st.floats() | WORDS | st.dates(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize("name", GAMES)
@settings(reusing_tmp_path, max_examples=40)
@given(data=st.data(), value=ANY_VALUE)
def test_any_value_anywhere_gives_a_scene_or_a_short_message(tmp_path, name, data, value):
    place = data.draw(st.sampled_from([*places(WHOLE[name])][1:]))
    here = table = {place[0]: deepcopy(WHOLE[name][place[0]])}
    for key in place[:-1]:
        here = here[key]
    here[place[-1]] = value
    for text, overrides in ((tomli_w.dumps(table), []), ("", [f"{'.'.join(map(str, place))}={value}"])):
        try:
            load(tmp_path, f'extends = "{name}"\n{text}', *overrides)
        except SceneError as error:
            assert str(error).startswith("--set" if overrides else str(tmp_path))
            assert len(str(error)) < 600


@reusing_tmp_path
@given(st.integers(0, len(BLOCK)), st.binary(max_size=6), st.integers(0, 6))
def test_any_damage_gives_a_scene_or_a_message(tmp_path, at, junk, lost):
    with suppress(SceneError):
        lay_out(load(tmp_path, BLOCK.encode()[:at] + junk + BLOCK.encode()[at + lost :]))
