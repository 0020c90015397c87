"""Near its limit, a stack stands or falls as statics says, with no physics keys."""

import numpy as np
import pytest
from helpers import run

from sim.engine.layout import Material, Physics
from sim.engine.shapes import box
from sim.engine.statics.analysis import as_written
from sim.engine.world import World
from tools.stacks import AWAKE, Block, arch, falls, house_of_cards, ladder, laid_out, overhang, tower

STONE = Material(friction=0.9, restitution=0)
SMOOTH = Material(friction=0.4, restitution=0)
CARD = Material(friction=0.6, restitution=0)


def assert_agrees_within_a_degree(blocks, table, bearing_deg=0):
    layout, poses = laid_out(blocks, table, Physics())
    (limit,) = as_written(layout, poses).limits([bearing_deg])
    assert not falls(layout, poses, max(limit.tilt_deg - 1, 0), seconds=0.6, bearing_deg=bearing_deg)
    assert falls(layout, poses, limit.tilt_deg + 1, seconds=3, bearing_deg=bearing_deg)


@pytest.mark.parametrize(
    ("blocks", "table"),
    [
        (lambda: arch(36, 100, 0.125, STONE), STONE),
        (lambda: arch(18, 15, 0.14, STONE), STONE),
        (lambda: arch(5, 150, 0.14, STONE), STONE),
        (lambda: overhang(12, 0.95, material=STONE), STONE),
        (lambda: ladder(50, material=SMOOTH), SMOOTH),
        (lambda: house_of_cards(2, 20, CARD), CARD),
        (
            lambda: [
                each._replace(material=STONE)
                for each in tower(box((75, 25, 15)), 8, ((2, -1), (2, 1), (3, 1)))
            ],
            STONE,
        ),
    ],
    ids=["36 wedges", "30 mm arch", "300 mm arch", "overhang", "ladder", "cards", "tower"],
)
def test_a_tilt_limit_agrees_with_statics_within_a_degree(blocks, table):
    assert_agrees_within_a_degree(blocks(), table)


def test_a_tower_agrees_with_statics_on_a_slanting_bearing():
    blocks = [each._replace(material=STONE) for each in tower(box((75, 25, 15)), 8)]
    assert_agrees_within_a_degree(blocks, STONE, bearing_deg=217)


@pytest.mark.parametrize("physics", [Physics(), AWAKE], ids=["sleeping", "awake"])
@pytest.mark.parametrize(
    ("blocks", "table", "stands"),
    [
        (lambda: overhang(6, 0.98, material=STONE), STONE, True),
        (lambda: overhang(6, 1.01, material=STONE), STONE, False),
        (lambda: arch(18, 100, 0.115, STONE), STONE, True),
        (lambda: arch(18, 100, 0.10, STONE), STONE, False),
        (lambda: ladder(46.5, material=SMOOTH), SMOOTH, True),
        (lambda: ladder(45, material=SMOOTH), SMOOTH, False),
    ],
    ids=["overhang", "too far", "arch", "too thin", "ladder", "too flat"],
)
def test_what_statics_holds_stands_and_the_rest_falls(blocks, table, stands, physics):
    layout, poses = laid_out(blocks(), table, physics)
    assert as_written(layout, poses).stands == stands
    assert falls(layout, poses, seconds=2 if stands else 10) != stands


def random_arch(rng):
    material = STONE.replace(friction=rng.uniform(0.6, 1.2), density_g_cm3=rng.uniform(0.5, 8))
    return arch(int(rng.integers(5, 16)), rng.uniform(15, 150), rng.uniform(0.08, 0.17), material), material


def random_stack(rng):
    count, scale = rng.integers(3, 9), rng.uniform(0.4, 2)
    sizes = rng.uniform((40, 25, 5), (70, 40, 15), (count, 3)) * scale
    x, z = np.cumsum(rng.normal(0.08, 0.1, count) * sizes[:, 0]), np.cumsum(sizes[:, 2]) - sizes[:, 2] / 2
    materials = [STONE.replace(density_g_cm3=density) for density in rng.uniform(0.5, 3, count)]
    rows = zip(sizes.tolist(), x, z, materials, strict=True)
    return [Block(box(tuple(size)), (across, 0, up), material=each) for size, across, up, each in rows], STONE


@pytest.mark.parametrize("stands", [True, False])
@pytest.mark.parametrize("draw", [random_arch, random_stack])
@pytest.mark.parametrize("seed", range(4))
def test_random_stacks_and_arches_on_both_sides_of_the_limit(seed, draw, stands):
    rng = np.random.default_rng([seed, stands])
    for _ in range(200):
        blocks, table = draw(rng)
        statics = as_written(*laid_out(blocks, table))
        if statics.stands == stands and (not stands or 1 < statics.weakest().tilt_deg < 8):
            break
    assert statics.stands == stands
    if stands:
        assert_agrees_within_a_degree(blocks, table)
    else:
        assert falls(*laid_out(blocks, table, Physics()), seconds=10)


def test_a_stack_that_cannot_stand_is_not_at_rest_however_slowly_it_starts():
    world = World(*laid_out(ladder(45.1, material=SMOOTH), SMOOTH, Physics()))
    start = world.poses[0, 2]
    while not world.at_rest():
        run(world, 0.1)
    assert world.poses[0, 2] < start / 2


def test_a_plank_that_tips_on_to_the_table_soon_comes_to_rest():
    ledge = Block(box((40, 60, 3)), (-21, 0, 1.5), material=STONE, fixed=True)
    world = World(*laid_out([Block(box((100, 30, 5)), (0, 0, 5.5), material=STONE), ledge], STONE, Physics()))
    run(world, 3)
    assert world.asleep
    assert abs(world.poses[0, 4]) > 0.01
