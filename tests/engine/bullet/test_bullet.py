"""What is true of Bullet alone: its substeps, its corrections and its bodies."""

import gc
import math

import numpy as np
import pytest
from engine_helpers import APART, CROSSED, greatest_rise, tumbling_energies
from helpers import FLOOR_MM, arranged, at, run

from sim.core.definition import lay_out
from sim.engine.backend import NEWTON
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Material, Physics, ticks
from sim.engine.shapes import box, sphere
from sim.engine.stepping.energy import EnergyGuard
from sim.engine.world import World
from sim.scene.load import load_scene
from tools.stacks import STANDING, WOOD, Block, heavy_on_light, laid_out, overhang

AWAKE = "physics.sleeping=false"


def test_a_piece_far_from_what_moves_is_not_solved():
    world = arranged(APART)
    world.place("egg-01", at(300, 0, 60))
    frames = run(world, 0.5)
    assert np.ptp(frames[:, world.layout.rows["lizard-03"]], axis=0).max() == 0
    assert np.ptp(frames[:, world.layout.rows["lizard-02"]], axis=0).max() > 0


def test_a_sleepers_weight_is_reported_whatever_the_substep():
    world = arranged(APART)
    world.place("egg-01", at(300, -150, 300))
    run(world, 0.2)
    assert world.backend.substeps > 10
    weight_n = world.layout.mass_g(world.layout.by_name["lizard-03"]) * 9810 / NEWTON
    pushes = [push for push in world.contact_forces() if "lizard-03" in push[:2]]
    assert abs(sum(push.force_n[2] for push in pushes)) == pytest.approx(weight_n, rel=0.1)


def test_a_heap_on_a_server_that_was_used_before_moves_as_on_a_new_one(monkeypatch):
    with arranged(CROSSED) as settled:
        layout, spare = settled.layout, []
    gc.collect()  # Another test's world would give up its server whenever it was collected.
    monkeypatch.setattr("sim.engine.bullet.client._spare_servers", spare)

    def pressed():
        with World(layout, CROSSED) as world:
            x, y, z = CROSSED["lizard-01"][:3]
            world.add_pincher(PincherCommand(x, y, z + 12, 0, 5))
            assert not spare
            return run(world, 0.5, PincherCommand(x + 10, y, z, 0, 0))

    first = pressed()
    assert spare
    np.testing.assert_array_equal(pressed(), first)


def steps_taken(world, seconds, command=None):
    steps = []
    for _ in range(ticks(seconds)):
        world.tick(command)
        steps.append(world.backend.substeps)
    return steps


@pytest.mark.parametrize(
    ("settings", "steps"),
    [([], 0), ([AWAKE], 1), ([AWAKE, "physics.stride_mm=0", "physics.steps_per_second=1200"], 20)],
)
def test_calm_pieces_take_one_step_a_tick_unless_the_scene_has_no_stride(settings, steps):
    assert set(steps_taken(arranged(CROSSED, *settings), 1)) == {steps}


def test_a_falling_piece_takes_more_steps_as_it_gathers_speed():
    world = arranged(CROSSED, AWAKE)
    world.place("lizard-02", at(300, 0, 300))
    steps = steps_taken(world, 0.2)
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (3, 20)
    assert steps_taken(world, 3)[-1] == 1


def test_a_pincher_that_has_touched_takes_two_steps_however_slowly_it_moves():
    world = arranged(CROSSED, AWAKE)
    above = PincherCommand(0, 0, 110, 0, 0)
    world.add_pincher(above)
    assert set(steps_taken(world, 0.5, above)) == {1}
    run(world, 1, above._replace(z=FLOOR_MM))
    assert world.touched
    assert steps_taken(world, 3, above)[-1] == 2


def test_an_egg_that_starts_to_roll_unannounced_still_stops():
    world = arranged({"egg-01": at(300, 0, 7.5)}, AWAKE)
    assert world.backend.substeps == 1
    world.backend.solver.client.resetBaseVelocity(
        world.backend.solver.bodies["egg-01"], (0, -6, 0), (8, 0, 0)
    )
    start = world.pose_of("egg-01")
    assert steps_taken(world, 0.1)[-1] == 3
    frames = run(world, 4)[:, 1]
    assert math.dist(start[:3], frames[-1, :3]) > 5
    assert np.abs(frames[-1] - frames[-30]).max() < 0.02


@pytest.mark.parametrize("seed", range(16))
def test_energy_never_rises_up_to_a_restitution_of_a_half_with_nothing_to_clamp_it(seed, monkeypatch):
    monkeypatch.delattr(EnergyGuard, "take_back_any_gain")
    assert greatest_rise(tumbling_energies(seed, (0.2, 0.5)[seed % 2])) < 0.005


def test_without_the_guard_an_elastic_piece_gains_energy(monkeypatch):
    monkeypatch.setattr(EnergyGuard, "take_back_any_gain", lambda *_: None)
    assert max(tumbling_energies(seed, 1).max() for seed in range(16)) > 1.01


def test_a_speed_beyond_the_solver_is_named():
    world = World(
        *laid_out([Block(box((88, 63, 0.3)), (0, 0, 900)), Block(sphere(20), (200, 0, 10), material=WOOD)])
    )
    world.set_velocity("0", (0, 0, -9000), (0, 0, 0))
    world.tick()
    (warning,) = world.warnings()
    assert warning.startswith("0 moves so fast")


def test_only_a_stack_near_its_limit_gets_more_substeps():
    def substeps(share):
        world = World(*laid_out(overhang(6, share, material=Material(friction=1)), Material(friction=1)))
        run(world, 0.2)
        return world.backend.substeps

    assert substeps(0.3) == 8 < 4 * 8 < substeps(0.98)


def test_a_key_that_the_user_sets_wins_and_a_stack_that_it_cannot_hold_is_named():
    physics = Physics(sleeping=False).replace(steps_per_second=240, solver_iterations=7)
    world = World(*laid_out(STANDING["20 chips"](), physics=physics))
    run(world, 0.1)
    assert world.backend.substeps == 4
    assert world.backend.solver.client.getPhysicsEngineParameters()["numSolverIterations"] == 7
    assert any(
        "from 19 down to 0" in each and "physics.steps_per_second" in each for each in world.warnings()
    )


def test_a_load_beyond_the_solver_is_named():
    light, heavy = heavy_on_light(box((20, 20, 20)), 250)
    world = World(*laid_out([light, heavy._replace(shape=box((40, 40, 20)))]))
    run(world, 0.1)
    (warning,) = world.warnings()
    assert "Under 1, 0 bears 1,001 times" in warning


def test_rays_hit_every_part_of_a_lizard_and_pass_through_its_hook():
    layout = lay_out(load_scene())
    world = World(layout, {"lizard-01": at(300, 0, 50)})
    parts = layout.shapes["lizard"].parts

    def top(point):
        x, y = (np.array(point[:2]) + np.array([300, 0])) / 10
        return world.backend.solver.client.rayTest((x, y, 10), (x, y, -1))[0][3][2] * 10

    assert len(parts) == 15
    for part in parts:
        middle = np.mean([part.a, part.b], axis=0)
        assert top(middle) == pytest.approx(50 + middle[2] + part.radius, abs=0.3)
    assert top(np.mean([part.b for part in parts[2:7]], axis=0)) == pytest.approx(0, abs=0.1)


def test_mass_and_inertia_are_the_meshs_not_the_bounding_boxs():
    world = arranged({"lizard-01": at(0, 0, 60)})
    world.wake()  # a sleeper passes for a fixed body
    world.tick()
    shape = world.layout.shapes["lizard"]
    kilograms, _, inertia = world.backend.solver.client.getDynamicsInfo(
        world.backend.solver.bodies["lizard-01"], -1
    )[:3]
    assert kilograms * 1000 == pytest.approx(shape.volume_mm3 / 1000 * 1.15)
    assert np.array(inertia) / kilograms * 100 == pytest.approx(shape.inertia_mm2)
