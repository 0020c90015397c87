"""The lines from the pincher and its load down to what lies below."""

import pytest
from helpers import FLOOR_MM, arranged, at, best_grip, glide, run

from sim.engine.inputs import PincherCommand
from sim.live.drop_lines import drop_lines


def with_a_pincher():
    world = arranged({"lizard-01": at(0, 25, FLOOR_MM + 4)})
    world.add_pincher(PincherCommand(250, 0, FLOOR_MM + 60, 90, 10))
    return world


def go(world, *ways):
    for way in ways:
        for command in glide(world.pincher.state, way, 0.8):
            world.tick(command)
        run(world, 0.4, way)


def test_the_line_from_the_tips_ends_on_the_table_or_on_a_piece():
    world = with_a_pincher()
    (line,) = drop_lines(world)
    assert (*line.top, line.foot_mm) == pytest.approx((250, 0, FLOOR_MM + 60, 0), abs=0.5)
    body = best_grip(world, "body")
    go(world, body._replace(z=FLOOR_MM + 60))
    (line,) = drop_lines(world)
    assert body.z + 2 < line.foot_mm < body.z + 12


def test_a_lifted_lizard_has_a_line_of_its_own_and_neither_ends_on_it():
    world = with_a_pincher()
    body = best_grip(world, "body")
    high = body._replace(z=FLOOR_MM + 60)
    go(world, high, body, body._replace(gap_mm=0), high._replace(gap_mm=0))
    tips, load = drop_lines(world)
    assert load.top == pytest.approx(world.pose_of("lizard-01")[:3])
    assert max(tips.foot_mm, load.foot_mm) < FLOOR_MM + 10 < load.top[2]
    assert load.radius_mm > tips.radius_mm
