"""What is stable stands and what is not falls, with no physics keys. The benchmark runs a whole minute."""

import math

import numpy as np
import pytest
from helpers import run

from sim.engine.layout import Material, ticks
from sim.engine.shapes import box, cylinder
from sim.engine.world import World
from tools.stacks import (
    STANDING,
    WOOD,
    Block,
    bevelled,
    column,
    laid_out,
    prism,
    tower,
    untidy,
)

G = 9810


def farthest(world, seconds):
    start = world.poses[:, :3]
    return np.linalg.norm(run(world, seconds)[..., :3] - start, axis=2).max()


@pytest.mark.parametrize("name", STANDING)
def test_what_is_stable_stands_awake(name):
    blocks = STANDING[name]()
    world = World(*laid_out(blocks))
    assert farthest(world, 3 if len(blocks) > 20 else 6 if len(blocks) > 2 else 20) < 1
    assert not world.asleep
    assert not world.warnings()


def test_a_tower_falls_when_a_layer_keeps_only_one_side():
    assert farthest(World(*laid_out(tower(box((75, 25, 15)), 6, without=[(2, -1), (2, 0)]))), 1) > 15


def random_stack(seed, stable):
    """Blocks whose worst joint, by statics, is 4 to 12% of a block's length inside or outside its limit."""
    rng = np.random.default_rng([seed, stable])
    for _ in range(10_000):
        count, scale = rng.integers(2, 8), rng.choice((0.5, 1, 2.5))
        sizes = rng.uniform((25, 30, 4), (60, 50, 20), (count, 3)) * scale
        densities, lengths = rng.choice((0.5, 1.2, 2.7), count), sizes[:, 0]
        x, z = np.cumsum(rng.normal(0, 0.16, count) * lengths), np.cumsum(sizes[:, 2]) - sizes[:, 2] / 2
        margins = []
        for level in range(count):
            joint = slice(max(level - 1, 0), level + 1)
            centre = np.average(x[level:], weights=(sizes.prod(axis=1) * densities)[level:])
            left, right = (x - lengths / 2)[joint].max(), (x + lengths / 2)[joint].min()
            margins.append(min(centre - left, right - centre) / lengths[level])
        if 0.04 < min(margins) * (1 if stable else -1) < 0.12:
            form = (box, lambda size: bevelled(size, 0.05))[seed % 3 == 0]
            return [
                Block(form(tuple(size)), (across, 0, up), material=Material(density_g_cm3=density))
                for size, across, up, density in zip(sizes.tolist(), x, z, densities, strict=True)
            ]
    raise AssertionError("no such stack was drawn")


@pytest.mark.parametrize("seed", range(30))
def test_random_stacks_stand_or_fall_as_statics_says(seed):
    assert farthest(World(*laid_out(random_stack(seed, stable=True))), 3) < 1
    tipping = run(World(*laid_out(random_stack(seed, stable=False))), 1.5)[-1]
    assert np.degrees(2 * np.arccos(np.abs(tipping[:, 6]).min())) > 3


@pytest.mark.parametrize(
    ("blocks", "friction", "tangent"),
    [
        (lambda: column(box((20, 20, 60)), 1), 1, 1 / 3),
        (lambda: column(bevelled((20, 20, 60)), 1), 1, 18 / 60),
        (lambda: column(cylinder(20, 60), 1), 1, 1 / 3),
        (lambda: [Block(cylinder(24, 2), (0, 0, 12), (0, 90, 0))], 1, 1 / 12),
        (lambda: column(box((20, 20, 20)), 5), 1, 1 / 5),
        (lambda: column(cylinder(39, 3.3), 1), 0.3, 0.3),
        (lambda: column(prism(6, 30, 10), 1), 0.5, 0.5),
    ],
    ids=["box", "hull", "cylinder", "coin on edge", "five cubes", "chip slips", "hull slips"],
)
def test_a_tilt_topples_or_slips_within_a_degree_of_the_closed_form(blocks, friction, tangent):
    def moved(degrees):
        material = WOOD.replace(friction=friction)
        world = World(*laid_out([block._replace(material=material) for block in blocks()], material))
        start = world.poses
        for fraction in (1 - np.cos(np.linspace(0, math.pi, ticks(2)))) / 2:
            world.tilt((1, 0, 0), degrees * fraction)
            world.tick()
        return np.abs(run(world, 1)[-1] - start)[:, :3].max()

    limit = math.degrees(math.atan(tangent))
    assert moved(limit - 1) < 2
    assert moved(limit + 1) > 5


@pytest.mark.parametrize(("width", "height"), [(20, 60), (10, 50), (40, 160)])
def test_a_push_topples_a_block_when_it_gives_the_energy_to_rise_over_its_edge(width, height):
    def topples(spin):
        rough = Material(friction=2, restitution=0)
        world = World(*laid_out(column(box((width, 40, height)), 1, rough), rough))
        run(world, 0.2)
        world.set_velocity("0", (spin * height / 2, 0, spin * width / 2), (0, spin, 0))
        return run(world, 1.5)[-1, 0, 2] < 0.9 * height / 2

    diagonal = math.hypot(width, height)
    limit = math.sqrt(3 * G * (diagonal - height)) / diagonal
    assert not topples(0.95 * limit)
    assert topples(1.05 * limit)


def test_a_stack_does_not_hang_on_the_sizes_that_the_rules_were_found_on():
    for shape, count in ((box((12, 12, 12)), 12), (box((120, 100, 80)), 8), (cylinder(30, 8), 12)):
        assert farthest(World(*laid_out(untidy(column(shape, count), 0.5, 40, seed=3))), 3) < 1
