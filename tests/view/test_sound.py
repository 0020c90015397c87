"""The sounds, and the impacts that set them off."""

import math

import numpy as np
import pytest
from helpers import at, sandbox, started

from sim.engine.fingers import Fingers
from sim.engine.impacts import ImpactDetector
from sim.engine.inputs import Hold
from sim.engine.layout import Arrangement
from sim.engine.world import World, state_hash
from sim.files.locations import ASSETS
from tools import sounds

GRAMS = 8.0


def cube(height_mm):
    piece = {"box_mm": [20, 20, 20], "position_mm": [0, 0, 10 + height_mm]}
    return started(sandbox(piece, restitution=0, density_g_cm3=1))


def listen(world, ticks, before=lambda tick: None):
    impacts, heard = ImpactDetector(world), []
    for tick in range(ticks):
        before(tick)
        world.tick()
        heard += impacts.read()
    return heard


def test_the_shipped_sounds_are_the_scripts(tmp_path):
    sounds.write(tmp_path / "sounds")
    made, shipped = (sorted((folder / "sounds").iterdir()) for folder in (tmp_path, ASSETS))
    assert [path.name for path in made] == [path.name for path in shipped]
    for one, other in zip(made, shipped, strict=True):
        assert np.abs(np.fromfile(one, "<i2").astype(int) - np.fromfile(other, "<i2")).max() <= 1


@pytest.mark.parametrize("height_mm", [5, 30, 120])
def test_a_dropped_piece_knocks_once_with_about_its_momentum(height_mm):
    first, *rest = listen(cube(height_mm), 90)
    assert (first.piece, first.on_the_table) == ("piece 0", True)
    assert 0.6 < first.impulse_g_mm_s / (GRAMS * math.sqrt(2 * 9810 * height_mm)) < 1.3
    assert all(later.impulse_g_mm_s < first.impulse_g_mm_s / 2 for later in rest)


def test_a_piece_at_rest_is_silent():
    assert listen(cube(0), 60) == []


def test_a_piece_that_is_carried_is_silent_until_it_is_set_down():
    world = cube(60)
    fingers = Fingers(world)

    def shake(tick):
        fingers.steer(Hold(piece="piece 0", at=at(80 * (tick // 15 % 2), 0, 70)))

    assert listen(world, 60, shake) == []
    assert listen(world, 90, lambda tick: fingers.steer(None))


def test_a_piece_laid_on_a_dozing_table_clicks():
    world = World(cube(0).layout.replace(arrangement=Arrangement.SPREAD), {"piece 0": at(0, 0, 40)})

    def lay(tick):
        (world.carry if tick < 9 else world.set_down)("piece 0", at(0, 0, max(37 - 3 * tick, 10)))

    assert [impact.piece for impact in listen(world, 30, lay)] == ["piece 0"]


def test_listening_changes_nothing():
    pieces = [
        {"box_mm": [20, 12, 8], "position_mm": [3 * n, 0, 20 + 25 * n], "rotation_deg": [30 * n, 20, 0]}
        for n in range(4)
    ]
    heard, unheard = (started(sandbox(*pieces)) for _ in range(2))
    assert len(listen(heard, 90)) > 4
    for _ in range(90):
        unheard.tick()
    assert state_hash(heard.poses) == state_hash(unheard.poses)
