"""Bouncing, rolling and landing, against closed forms, with no physics keys."""

import math

import numpy as np
import pytest
from engine_helpers import energy_as_height_mm, greatest_rise, tumbling_energies
from helpers import at, run

from sim.engine.geometry import rotate
from sim.engine.layout import Material, ticks
from sim.engine.shapes import box, cylinder, sphere
from sim.engine.world import World
from tools.stacks import AWAKE, Block, bevelled, column, laid_out, prism

G = 9810


@pytest.mark.parametrize("restitution", [0.3, 0.6, 0.95, 1])
@pytest.mark.parametrize("diameter", [8, 60])
def test_a_bounce_is_from_1_percent_under_to_5_over_restitution_squared(restitution, diameter):
    material = Material(restitution=restitution)
    for drop in (20, 33, 100, 310, 1000):
        world = World(
            *laid_out([Block(sphere(diameter), (0, 0, drop + diameter / 2), material=material)], material)
        )
        rising = next(
            speed for _ in range(ticks(1)) if world.tick() or (speed := world.velocities()[0, 2]) > 0
        )
        apex = world.poses[0, 2] - diameter / 2 + rising**2 / (2 * G)
        assert 0.99 < apex / (drop * restitution**2) < 1.05


@pytest.mark.parametrize("seed", range(16))
def test_bouncy_pieces_gain_no_energy(seed):
    energies = tumbling_energies(seed, (0.8, 1)[seed % 2])
    # A step of free flight reads a little low while a piece falls, and a bounce gives that back.
    assert greatest_rise(energies) < 0.015
    assert energies.max() < 1.01


@pytest.mark.parametrize("seed", range(4))
def test_pieces_that_bounce_little_gain_no_energy(seed):
    assert greatest_rise(tumbling_energies(15 - seed, (0.2, 0.5)[seed % 2])) < 0.005


def test_a_bounce_slows_no_piece_that_is_not_in_it():
    elastic, ice = Material(restitution=1), Material(friction=0)
    blocks = [
        Block(box((40, 30, 10)), (0, 0, 60), (20, 30, 0), elastic),
        Block(box((20, 20, 20)), (500, 0, 10), material=ice),
        Block(sphere(20), (-500, 0, 6000), material=elastic),
    ]
    world = World(*laid_out(blocks, elastic))
    world.set_velocity("1", (300, 0, 0), (0, 0, 0))
    frames = run(world, 1)
    assert frames[-1, 1, 0] == pytest.approx(800, abs=0.5)
    assert 6000 - frames[-1, 2, 2] == pytest.approx(G / 2, rel=0.002)


def test_a_perfectly_elastic_ball_is_no_higher_after_a_minute():
    rubber = Material(restitution=1)
    heights = run(World(*laid_out([Block(sphere(20), (0, 0, 110), material=rubber)], rubber)), 60)[:, 0, 2]
    assert 90 < heights[-60:].max() <= heights.max() < 110.5


@pytest.mark.parametrize(
    ("shape", "density", "inertia_factor"),
    [(sphere(16), 1, 1.4), (sphere(100), 8, 1.4), (cylinder(20, 20), 0.7, 1.5), (cylinder(80, 120), 8, 1.5)],
    ids=["marble", "4 kg ball", "cylinder", "5 kg cylinder"],
)
@pytest.mark.parametrize(("own_mm", "tables_mm"), [(0, 0), (0.2, 0), (0, 0.2), (0.2, 0.2)])
def test_a_rolling_piece_keeps_its_bearing_and_slows_by_its_lever(
    shape, density, inertia_factor, own_mm, tables_mm
):
    radius, speed, way = shape.parts[0].radius, 300, rotate(at(0, 0, 0, yaw=22.5)[3:], (1, 0, 0))
    material = Material(density_g_cm3=density, rolling_friction_mm=own_mm, friction=0.9)
    table = Material(rolling_friction_mm=tables_mm, friction=0.2)
    world = World(*laid_out([Block(shape, (0, 0, radius), (90, 0, 22.5), material)], table))
    world.set_velocity("0", speed * way, np.cross((0, 0, 1), way) * speed / radius)
    x, y = run(world, 3)[-1, 0, :2]
    slowing = max(own_mm, tables_mm) * G / (radius * inertia_factor)
    seconds = min(3, speed / slowing) if slowing else 3
    assert math.hypot(x, y) == pytest.approx(speed * seconds - slowing * seconds**2 / 2, rel=0.03)
    assert math.degrees(math.atan2(y, x)) == pytest.approx(22.5, abs=0.5)


@pytest.mark.parametrize(
    "shape",
    [cylinder(24, 2), box((88, 63, 0.3)), sphere(3), box((100, 2, 2)), prism(6, 20, 2)],
    ids=["coin", "card", "shot", "needle", "hull"],
)
@pytest.mark.parametrize("shelf", [box((900, 900, 2)), bevelled((900, 900, 2), 0.2)], ids=["box", "hull"])
def test_nothing_dropped_from_300_mm_passes_through_a_shelf_of_2_mm(shape, shelf):
    rng = np.random.default_rng(0)
    for degrees in ((0, 0, 0), (90, 0, 0), *rng.uniform(0, 360, (3, 3))):
        dropped = Block(shape, (0, 0, 352 + rng.uniform(0, 4)), degrees, Material(density_g_cm3=8))
        world = World(*laid_out([dropped, Block(shelf, (0, 0, 50), fixed=True)]))
        assert run(world, 0.6)[:, 0, 2].min() > 50
        assert not world.warnings()


def test_cards_dealt_from_30_mm_land_in_order():
    rng, count = np.random.default_rng(0), 12
    layout, _ = laid_out([Block(box((88, 63, 0.3)), (0, 0, 0))] * count)
    world = World(layout, {})
    for card in range(count):
        world.place(
            str(card),
            at(*rng.uniform(-5, 5, 2), 30 + 0.3 * card, *rng.uniform(-3, 3, 2), rng.uniform(-15, 15)),
        )
        run(world, 0.35)
    assert np.diff(world.poses[:, 2]) == pytest.approx(0.3, abs=0.1)


ICY = Material(friction=0.2)


@pytest.mark.parametrize("fixed", [True, False], ids=["fixed", "loose"])
@pytest.mark.parametrize(
    "shape", [cylinder(30, 8), box((30, 30, 8)), prism(6, 30, 8)], ids=["disc", "box", "hull"]
)
@pytest.mark.parametrize(("speed", "bearing"), [(1000, 0), (800, 17)])
def test_a_piece_slides_over_flush_tiles_as_over_one_slab(shape, fixed, speed, bearing):
    places = [(50 * column, 50 * row, 2.5) for column in range(7) for row in range(2)]
    tiles = [Block(box((50, 50, 5)), place, material=ICY, fixed=fixed) for place in places]
    world = World(*laid_out([Block(shape, (0, 0, 9), material=ICY), *tiles], Material(friction=2)))
    world.set_velocity("0", rotate(at(0, 0, 0, yaw=bearing)[3:], (speed, 0, 0)), (0, 0, 0))
    path = run(world, 0.7)[:, 0]
    x, y = path[-1, :2]
    assert math.hypot(x, y) == pytest.approx(speed**2 / (2 * 0.2 * G), rel=0.03)
    assert math.degrees(math.atan2(y, x)) == pytest.approx(bearing, abs=0.5)
    assert np.ptp(path[:, 2]) < 0.1


@pytest.mark.parametrize("obstacle", [(100, 0, 1), (100, 0, 8)], ids=["step", "wall"])
def test_a_sliding_piece_is_stopped_by_what_stands_in_its_way(obstacle):
    stop = Block(box((20, 100, 2 * obstacle[2])), obstacle, material=ICY, fixed=True)
    world = World(*laid_out([Block(box((30, 30, 8)), (0, 0, 4), material=ICY), stop], ICY))
    world.set_velocity("0", (600, 0, 0), (0, 0, 0))
    assert 70 < run(world, 0.7)[:, 0, 0].max() < 78


def test_a_sliding_piece_falls_off_the_end_of_its_support():
    slab = Block(box((100, 100, 40)), (0, 0, 20), material=ICY, fixed=True)
    world = World(*laid_out([Block(cylinder(30, 8), (0, 0, 44), material=ICY), slab], ICY))
    world.set_velocity("0", (600, 0, 0), (0, 0, 0))
    assert run(world, 1)[-1, 0, 2] < 16


def yaws(path):
    return np.unwrap(2 * np.arctan2(path[:, 5], path[:, 6]))


@pytest.mark.parametrize(
    ("shape", "mean_radius"),
    [(cylinder(80, 8), 40 * 2 / 3), (box((60, 60, 5)), 60 * 0.3826)],
    ids=["disc", "tile"],
)
def test_a_flat_piece_spins_to_a_stop_as_even_pressure_says(shape, mean_radius):
    world = World(*laid_out(column(shape, 1, ICY), ICY))
    world.set_velocity("0", (0, 0, 0), (0, 0, 30))
    turned = yaws(run(world, 1)[:, 0])[-1]
    assert turned == pytest.approx(30**2 * shape.inertia_mm2[2] / (2 * 0.2 * G * mean_radius), rel=0.05)


def test_a_disc_that_slides_and_spins_goes_straight_and_stops_both_together():
    ice = Material(friction=0.1)
    world = World(*laid_out(column(cylinder(80, 4), 1, ice), ice))
    world.set_velocity("0", (800, 0, 0), (0, 0, 31))
    ratios = []
    for _ in range(ticks(2)):
        world.tick()
        if (velocity := world.velocities()[0])[0] > 30:
            ratios.append(velocity[0] / (40 * velocity[5]))
    assert ratios[-1] == pytest.approx(0.653, rel=0.05)  # Farkas and others, Phys. Rev. Lett. 90, 248302
    assert abs(world.poses[0, 1]) < 0.01 * world.poses[0, 0]


@pytest.mark.parametrize("spin", [(31, 16, 31), (1, 12, 0.5)])
def test_a_tumbling_piece_keeps_its_energy(spin):
    blocks = [Block(box((80, 40, 10)), (0, 0, 200))]
    world = World(*laid_out(blocks, physics=AWAKE.replace(gravity_mm_s2=0)))
    world.set_velocity("0", (0, 0, 0), spin)
    energies = [world.tick() or energy_as_height_mm(world) - 200 for _ in range(ticks(5))]
    assert energies == pytest.approx(
        [np.dot(blocks[0].shape.inertia_mm2, np.square(spin)) / (2 * G)] * 300, rel=0.02
    )


@pytest.mark.parametrize(("width", "height"), [(20, 160), (12, 60)])
def test_a_slender_block_rocks_as_housner_says(width, height):
    rough, slender = Material(friction=1, restitution=0), math.atan(width / height)
    lean, half = 0.8 * slender, math.hypot(width, height) / 2
    centre = (width / 2 - half * math.sin(slender - lean), 0, half * math.cos(slender - lean))
    world = World(
        *laid_out([Block(box((width, 60, height)), centre, (0, math.degrees(lean), 0), rough)], rough)
    )
    leans = np.abs(2 * np.arcsin(run(world, 2.5)[:, 0, 4]))
    peaks = leans[1:-1][(leans[:-2] < leans[1:-1]) & (leans[1:-1] >= leans[2:])][:4]
    kept = (1 - 1.5 * math.sin(slender) ** 2) ** (2 * np.arange(1, 5))
    heights = math.cos(slender) + kept * (math.cos(slender - lean) - math.cos(slender))
    assert peaks == pytest.approx(slender - np.arccos(heights), rel=0.1)


@pytest.mark.parametrize("gap_mm", [0, 0.1])
@pytest.mark.parametrize("striking", [1, 2])
def test_newtons_cradle_passes_a_blow_along_touching_balls(gap_mm, striking):
    steel = Material(friction=0, restitution=1, density_g_cm3=7.8)
    places = [(25 + gap_mm) * ball - 20 * (ball < striking) for ball in range(5)]
    world = World(*laid_out([Block(sphere(25), (x, 0, 12.5), material=steel) for x in places], steel))
    for ball in range(striking):
        world.set_velocity(str(ball), (500, 0, 0), (0, 0, 0))
    run(world, 0.2)
    assert world.velocities()[:, 0] == pytest.approx([0] * (5 - striking) + [500] * striking, abs=10)
