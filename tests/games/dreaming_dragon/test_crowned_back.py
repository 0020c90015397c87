"""The shape of the crowned back, and which scenes get it."""

import numpy as np
import pytest
from helpers import SAMPLES

from sim import open_recording
from sim.core.definition import lay_out
from sim.engine.world import World
from sim.errors import InputError
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.scene.load import load_scene

# As fractions of the back's width: two places in the hollow between a wing's fingers, and a line across one.
INNER_HOLLOW, OUTER_HOLLOW = (0.05, 0.14), (0.05, 0.3)
ACROSS_A_FINGER = np.linspace((0.05, 0.18), (0.05, 0.28), 60)


def ground(places, width=200, depth=3, crown=10):
    keys = [f"dragon.back_width_mm={width}", f"dragon.back_depth_mm={depth}", f"dragon.crown_mm={crown}"]
    with World(lay_out(load_scene(overrides=keys)), {}) as world:
        return dragon_pile(world).ground(np.multiply(places, width))


def test_the_back_slopes_away_from_the_spine_by_its_crown():
    drops = [np.subtract(*ground([INNER_HOLLOW, OUTER_HOLLOW], crown=crown)) for crown in (0, 8, 16)]
    assert drops == pytest.approx([0, 3.3, 6.6], abs=0.4)


@pytest.mark.parametrize(("width", "depth"), [(200, 3), (200, 9), (130, 9)])
def test_the_hollows_are_as_deep_as_the_depth_key_says_at_any_width(width, depth):
    assert np.ptp(ground(ACROSS_A_FINGER, width, depth, crown=0)) == pytest.approx(depth, abs=0.4)


def test_the_spine_plates_stand_above_the_hide_with_gaps_between_them():
    spine = ground(np.linspace((-0.1, 0), (0.1, 0), 80), crown=0)
    assert spine.min() == pytest.approx(ground([INNER_HOLLOW], crown=0)[0], abs=0.3)
    assert np.ptp(spine) > 8


def drawn_models(layout):
    return {piece.look.model for piece in layout.pieces if piece.kind == "dragon" and piece.look}


def test_the_default_scene_is_crowned_and_is_the_same_game_as_normal():
    default, normal = load_scene(), load_scene("normal")
    assert "crowned-back" in drawn_models(lay_out(default))
    assert normal.replace(name=default.name) == default


def test_a_complete_scene_from_release_1_keeps_its_flat_back():
    layout = lay_out(load_scene(SAMPLES / "scenes/scene-1-tuned.toml"))
    assert drawn_models(layout) == {"curled-dragon", "flat-back"}
    floor = dragon_pile(World(layout, {})).ground(np.array([[0.0, 0], [40, 0], [0, 30], [81.5, 0]]))
    assert floor == pytest.approx([52, 52, 52, 52 + 9.336], abs=0.7)


def test_a_recording_from_release_1_is_drawn_on_the_dragon_that_it_was_played_on():
    assert drawn_models(open_recording(SAMPLES / "recordings/recording-1.mcap").setup.layout) == {"dragon"}


def test_a_flat_back_refuses_a_crown():
    with pytest.raises(InputError, match="a flat back has no crown_mm"):
        load_scene(overrides=["dragon.back=flat", "dragon.crown_mm=5"])
