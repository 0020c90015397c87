"""The hand that carries pieces, and the world in which only what moves is solved."""

import numpy as np
import pytest
from helpers import at, run, sandbox

from sim.core.definition import lay_out
from sim.engine.fingers import Fingers
from sim.engine.geometry import rotate
from sim.engine.inputs import Hold
from sim.engine.layout import Arrangement
from sim.engine.world import World

BLOCKS = {"piece 0": at(0, 0, 5), "piece 1": at(100, 0, 5), "piece 2": at(0, 200, 5)}
LAYOUT = lay_out(sandbox(*[{"box_mm": [30, 30, 10], "position_mm": [0, 0, 0]}] * 3))


@pytest.fixture(params=[Arrangement.STACKS, Arrangement.SPREAD])
def world(request):
    with World(LAYOUT.replace(arrangement=request.param), BLOCKS) as world:
        yield world


def carry(world, *places):
    """Takes the first block through the places and lets go. Returns every pose that it had."""
    fingers, path, released = Fingers(world), [], []
    holds = [Hold(piece="piece 0", at=place) for place in places for _ in range(30)]
    for hold in holds + [holds[-1].replace(letting_go=True)] * 240:
        released.append(fingers.steer(hold))
        world.tick()
        path.append(world.pose_of("piece 0"))
    assert [piece for piece in released if piece] == ["piece 0"]
    return np.array(path)


def test_a_piece_is_carried_turned_over_and_stacked(world):
    carry(world, at(0, 0, 60), at(100, 0, 60, roll=180))
    top = world.pose_of("piece 0")
    assert top[:3] == pytest.approx((100, 0, 15), abs=0.5)
    assert rotate(top[3:], (0, 0, 1))[2] == pytest.approx(-1, abs=1e-3)
    assert world.pose_of("piece 1")[:3] == pytest.approx((100, 0, 5), abs=0.3)
    assert world.asleep


def test_a_carried_piece_shoves_what_it_bumps(world):
    carry(world, at(110, 0, 7))
    assert world.pose_of("piece 1")[0] > 130
    assert world.pose_of("piece 2")[:3] == pytest.approx((0, 200, 5), abs=0.1)


def test_a_jump_of_the_pointer_is_followed_at_a_capped_speed_and_never_through_the_table(world):
    path = carry(world, at(-400, -300, 80), at(-400, 300, -500))
    assert np.linalg.norm(np.diff(path[:, :3], axis=0), axis=1).max() < 20
    assert path[:, 2].min() > 0
    assert path[-1, 2] == pytest.approx(5, abs=0.2)


def test_a_dozing_world_leaves_untouched_pieces_exactly_as_laid():
    with World(LAYOUT.replace(arrangement=Arrangement.SPREAD), BLOCKS) as world:
        world.set_down("piece 2", at(0, -200, 5.5))
        world.set_velocity("piece 0", (0, 0, 300), (0, 0, 0))
        frames = run(world, 0.5)
        assert frames[:, 0, 2].max() > 7
        assert frames[-1, 2, :3] == pytest.approx((0, -200, 5.5), abs=1e-9)
