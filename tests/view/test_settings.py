"""The settings file, key bindings and the colour-blind palette, without a window."""

import tomllib
from itertools import combinations

import numpy as np
import pytest
from helpers import SAMPLES
from PIL import ImageColor

from sim.errors import InputError
from sim.games.dexterity.view import hints
from sim.games.dexterity.view.sides import SEAT_COLOURS
from sim.games.dreaming_dragon.layout import LIZARD_COLOURS
from sim.games.dreaming_dragon.view.controls import HELP
from sim.games.dreaming_dragon.view.definition import VIEW
from sim.view.input.keys import ACTIONS
from sim.view.settings import Settings, SettingsFile
from sim.view.ui import palette


def holding(data):
    file = SettingsFile()
    file.path.parent.mkdir(parents=True)
    file.path.write_bytes(data)
    return file


def test_with_no_file_the_defaults_are_used_and_nothing_is_written():
    file = SettingsFile()
    assert (file.load(), file.notice, file.path.parent.exists()) == (Settings(), "", False)


def test_the_first_format_opens_and_is_saved_whole():
    sample = (SAMPLES / "settings-1.toml").read_bytes()
    file = holding(sample)
    settings = file.load()
    assert (file.notice, settings.volume, settings.key("hint"), settings.key("replay")) == (
        "",
        0.4,
        "control-j",
        "r",
    )
    file.path.unlink()
    file.save(settings)
    assert tomllib.loads(file.path.read_text()).items() >= tomllib.loads(sample.decode()).items()
    assert list(file.path.parent.iterdir()) == [file.path]


def test_keys_chosen_before_an_action_existed_are_kept_and_the_action_gets_a_spare_one():
    file = holding(b"format = 1\nvolume = 0.2\n[keys]\nhint = 'b'\nturn_left = 'z'\nreplay = '1'")
    settings = file.load()
    assert (file.notice, settings.volume) == ("", 0.2)
    assert [settings.key(action) for action in ("hint", "turn_left", "replay", "tilt_near")] == list("bz1x")
    assert len({settings.key(action) for action in ACTIONS}) == len(ACTIONS)
    file.save(settings)
    assert SettingsFile().load() == settings


@pytest.mark.parametrize(
    ("data", "word"),
    [
        (b"", "damaged"),
        (b"\xff\x00\xfe", "damaged"),
        (b"format = 1\nvolume = ", "damaged"),
        (b"format = 1\nvolume = 7", "volume"),
        (b"format = 1\ninterface_scale = nan", "interface_scale"),
        (b"format = 1\nkeys.hint = 'r'", "two jobs"),
        (b"format = 1\nkeys.hint = 'escape'", "job of its own"),
        (b"format = 1\nkeys.fly = 'j'", "fly"),
        (b"format = 2\nsmell = true", "newer"),
    ],
)
def test_an_unusable_file_gives_the_defaults_and_a_notice_and_is_kept(data, word):
    file = holding(data)
    settings = file.load()
    assert settings == Settings(offer_lesson=False)
    assert word in file.notice
    assert file.path.read_bytes() == data
    assert "settings-kept-1.toml" in file.save(settings.replace(volume=0.1))
    assert file.path.with_name("settings-kept-1.toml").read_bytes() == data
    assert SettingsFile().load().volume == 0.1


def test_a_folder_that_cannot_be_made_is_reported():
    file = SettingsFile()
    file.path.parent.parent.mkdir()
    file.path.parent.touch()
    with pytest.raises(InputError, match="Cannot write"):
        file.save(file.load())


def test_a_key_that_is_taken_is_exchanged():
    settings = Settings().bound("hint", "r")
    assert (settings.key("hint"), settings.key("replay")) == ("r", "h")
    assert settings.bound("hint", "h") == Settings()


@pytest.mark.parametrize(
    ("action", "key"), [("hint", "f1"), ("slow", "control-s"), ("undo", "q"), ("hint", "wheel_up")]
)
def test_a_key_that_would_not_work_is_refused(action, key):
    with pytest.raises(InputError, match="Choose another"):
        Settings().bound(action, key)


def test_help_shows_the_bound_keys_and_the_way_of_gripping():
    def shown(settings):
        return [settings.spell(keys) for keys, _ in HELP.keys]

    assert {"H", "Hold left button"} <= set(shown(Settings()))
    assert {"Ctrl+J", "Click, and click again"} <= set(
        shown(Settings(click_to_grip=True).bound("hint", "control-j"))
    )


def least_difference(colours):
    """As seen with no green cones, and with no red ones (Viénot, Brettel and Mollon, 1999)."""
    linear = (np.array([ImageColor.getrgb(palette.seen(colour)) for colour in colours]) / 255) ** 2.2
    views = [
        np.column_stack([linear[:, :2] @ (red, 1 - red), linear[:, 2]]) ** (1 / 2.2) for red in (0.293, 0.112)
    ]
    return min(np.linalg.norm(one - other) for view in views for one, other in combinations(view, 2))


@pytest.mark.parametrize(
    "colours",
    [
        LIZARD_COLOURS.values(),
        SEAT_COLOURS,
        (hints._SAFE, hints._STUCK, hints._COSTLY, hints.BURIED, hints.UNTRIED),
    ],
    ids=["lizards", "seats", "hints"],
)
def test_the_palette_parts_colours_that_the_colour_blind_confuse(colours):
    usual = least_difference(colours)
    palette.set_game_colours(VIEW.colour_blind)
    palette.choose(colour_blind=True)
    try:
        assert least_difference(colours) > max(usual, 0.24)
    finally:
        palette.choose(colour_blind=False)
