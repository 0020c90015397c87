import numpy as np
from helpers import FLOOR_MM, at

from sim.engine.geometry import rotate
from sim.engine.layout import Material, ticks
from sim.engine.shapes import box, cylinder, sphere
from sim.engine.world import World
from tools.stacks import Block, bevelled, laid_out

G = 9810
CROSSED = {"lizard-01": at(0, 0, FLOOR_MM + 4), "lizard-02": at(0, 0, FLOOR_MM + 12, yaw=90)}
# On the table, clear of the dragon. One lizard lies across another, and a third is far from both.
APART = {"lizard-01": at(300, 0, 5), "lizard-02": at(300, 0, 13, yaw=90), "lizard-03": at(300, 150, 5)}


def energy_as_height_mm(world):
    grams = np.array([world.layout.mass_g(piece) for piece in world.layout.moving])
    inertias = np.array([world.layout.shapes[piece.shape].inertia_mm2 for piece in world.layout.moving])
    velocities = world.velocities()
    spins = rotate(world.poses[:, 3:] * (-1, -1, -1, 1), velocities[:, 3:])
    kinetic = ((velocities[:, :3] ** 2).sum(axis=1) + (inertias * spins**2).sum(axis=1)) / 2
    return np.average(kinetic / G + world.poses[:, 2], weights=grams)


def tumbling_energies(seed, restitution):
    """The energy of some random pieces that are dropped, as a share of the start, at each tick."""
    rng = np.random.default_rng(seed)
    shapes = [sphere(20), box((40, 30, 10)), bevelled((16, 16, 16)), cylinder(24, 2), box((60, 8, 8))]
    material = Material(restitution=restitution, friction=rng.uniform(0.1, 1))
    blocks = [
        Block(
            shapes[rng.integers(len(shapes))],
            (*rng.uniform(-9, 9, 2), 60 + 70 * level),
            rng.uniform(0, 360, 3),
            material,
        )
        for level in range(1 + seed // 4)
    ]
    world = World(*laid_out(blocks, material))
    start = energy_as_height_mm(world)
    return np.array([world.tick() or energy_as_height_mm(world) for _ in range(ticks(3))]) / start


def greatest_rise(energies):
    return (energies - np.minimum.accumulate(energies)).max()
