import math

import numpy as np
import pytest
from helpers import (
    FLAT_BACK,
    FLOOR_MM,
    SAMPLES,
    SMALL,
    arranged,
    assert_refused,
    at,
    bots,
    run,
    tabletop,
    tabletop_json,
)

from sim import stability
from sim.core.definition import WHOLE, lay_out, start_game
from sim.engine.inputs import PincherCommand
from sim.engine.world import World
from sim.games.dexterity.drop_planner import DropPlanner
from sim.games.dexterity.pile import SETTLING_MM, Rebuilder
from sim.games.dexterity.turn import Turn
from sim.games.dreaming_dragon.definition import DEFINITION
from sim.games.dreaming_dragon.pile import DragonArena, dragon_pile
from sim.games.dreaming_dragon.state import state_of
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER, simulate
from sim.session.session import Session
from tools.bench import soundness


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_all_44_pieces_lie_on_the_back_and_barely_creep_awake(seed):
    pieces = simulate(load_scene(overrides=["physics.sleeping=false"]), 10, seed=seed)["pieces"]
    assert [piece["kind"] for piece in pieces] == ["lizard"] * 29 + ["egg"] * 15
    places = np.array([piece["end_mm"] for piece in pieces])
    ground = dragon_pile(World(lay_out(load_scene()), {})).ground
    # The lowest ground nearby, so that a bone or a plate under an egg does not count as its floor.
    floor = np.min([ground(places[29:, :2] + step) for step in ((0, 0), (0, 5), (0, -5))], axis=0)
    assert not any(piece["fallen"] for piece in pieces)
    assert places[:, 2].min() > FLOOR_MM
    assert (places[29:, 2] - floor).min() > 8, "an egg lies on the bare back"
    assert 0 < np.median([piece["moved_mm"] for piece in pieces]) < 0.3


def test_the_default_heap_is_high_and_tangled_and_an_even_deal_is_neither():
    def means(*keys):
        scene = load_scene(overrides=["physics.engine=rapier", *keys])
        piles = stability(scene, piles=4, metrics=["height_mm", "hooked_pairs"], workers=1).rows
        return np.mean([(pile["height_mm"], pile["hooked_pairs"]) for pile in piles], axis=0)

    assert (means() >= (45, 8)).all()
    assert (means("heap.spread=0.95", "heap.tries=16", "heap.lean_deg=50") < (45, 8)).all()


def test_a_complete_scene_from_release_2_keeps_its_back_and_its_way_of_dealing():
    scene = load_scene(SAMPLES / "scenes/scene-1-crowned.toml")
    assert (scene.dragon.back_width_mm, scene.dragon.back_depth_mm, scene.dragon.crown_mm) == (175, 2.5, 13)
    game = start_game(scene, 0)
    with World(game.layout, {}) as world:
        planner = DropPlanner(game.arena, world, np.random.default_rng(0))
        drops = np.array([planner.for_piece("lizard-01") for _ in range(2)])
    # Release 2 chose these from the same random numbers.
    assert drops[:, :3] == pytest.approx(np.array([(7.43, 51.05, 78.92), (-66.21, -19.66, 80.78)]), abs=0.05)
    assert drops[0, 3:] == pytest.approx((0.024, -0.169, -0.895, 0.413), abs=0.001)


def test_a_minute_awake_and_untouched_drops_nothing():
    pieces = simulate(load_scene(overrides=["physics.sleeping=false"]), 60, seed=5)["pieces"]
    assert not any(piece["fallen"] for piece in pieces)
    assert 0 < np.median([piece["moved_mm"] for piece in pieces]) < 1


def test_a_sleeping_pile_stays_exactly_as_it_is_and_repeats_in_a_new_process():
    here = simulate(load_scene(), 60, seed=5)
    assert not any(piece["fallen"] or piece["moved_mm"] for piece in here["pieces"])
    assert tabletop_json("simulate", "--seconds", 60, "--seed", 5) == here


def test_another_seed_gives_another_pile():
    scene = load_scene(overrides=["lizards.count=3", "eggs.count=0"])
    assert simulate(scene, 0, seed=1)["state_hash"] != simulate(scene, 0, seed=2)["state_hash"]


def test_a_back_too_small_says_how_many_fitted_and_what_to_change():
    done = tabletop("simulate", "--set", "dragon.back_width_mm=40", "--set", "lizards.count=4")
    assert_refused(done, "of 4 lizards", "of 15 eggs", "back_width_mm")


def test_width_and_depth_move_the_colliders():
    scene = load_scene(overrides=[FLAT_BACK, "dragon.back_width_mm=180", "dragon.back_depth_mm=14"])
    ground = dragon_pile(World(lay_out(scene), {})).ground(np.array([[0.0, 0], [90, 0], [-90, 0], [0, 74.4]]))
    assert ground == pytest.approx([FLOOR_MM, *[FLOOR_MM + 14] * 3], abs=0.7)


TEETERING = {
    "lizard-01": at(0, 0, FLOOR_MM + 4),
    "lizard-02": at(0, 30, FLOOR_MM + 4),
    "egg-01": at(0, 68, 68),
}


def test_a_rebuild_that_would_shake_a_piece_off_moves_nothing_unseen_and_is_not_frozen():
    rebuilder = Rebuilder(
        DragonArena(lay_out(load_scene(overrides=[FLAT_BACK, "lizards.count=2", "eggs.count=1"])))
    )
    assert not rebuilder.stands(TEETERING)
    world = rebuilder.world_for(TEETERING)
    assert not world.asleep
    assert world.snapshot() == TEETERING
    assert run(world, 2)[-1, 2, 2] < FLOOR_MM


def test_hints_blame_no_lizard_for_an_egg_that_falls_while_the_pile_settles():
    scene = load_scene(overrides=[FLAT_BACK, "lizards.count=2", "eggs.count=1"])
    game = start_game(scene, 1)
    hints = DEFINITION.hints(scene, game.layout, 1, game.first_checkpoint(ONLOOKER, TEETERING), WHOLE)
    assert sorted(hints) == [("lizard-01", 1, 0, False), ("lizard-02", 1, 0, False)]


def test_a_pile_that_stands_is_rebuilt_asleep_and_the_same_whether_or_not_it_was_tried_first():
    game = start_game(load_scene(overrides=SMALL), 1)
    pile = game.set_up(ONLOOKER).pieces
    tried, fresh = Rebuilder(game.arena), Rebuilder(game.arena)
    assert tried.stands(pile)
    one, other = tried.world_for(pile), fresh.world_for(pile)
    assert one.asleep
    assert one.snapshot() == other.snapshot()
    assert max(math.dist(pile[name][:3], one.pose_of(name)[:3]) for name in pile) < SETTLING_MM


def test_what_falls_from_a_pile_left_teetering_falls_in_view_and_counts_against_who_left_it(monkeypatch):
    outcome = Turn._outcome

    def left_teetering(turn, attempt):
        after, pile = outcome(turn, attempt)
        return after, pile | ({"egg-01": TEETERING["egg-01"]} if turn.world.pincher else {})

    monkeypatch.setattr(Turn, "_outcome", left_teetering)
    with Session.new(
        load_scene(overrides=[FLAT_BACK, "lizards.count=3", "eggs.count=1"]), 1, bots("careful", "careful")
    ) as session:
        turn, heights, events = session.move, [], []
        while session.move is turn:
            events += session.step()
            heights += [turn.world.pose_of("egg-01")[2]] * (turn.world.pincher is None)
        assert [event.pieces for event in events if event.kind == "fell"] == [("egg-01",)]
        assert heights[0] > FLOOR_MM > 20 > heights[-1]
        assert [seat.dropped for seat in state_of(session.checkpoint).seats] == [("egg-01",), ()]
        assert "egg-01" not in session.checkpoint.pieces


def test_in_a_rough_game_nothing_jumps_overlaps_deeply_or_passes_through():
    scene = load_scene(overrides=["lizards.count=12", "eggs.count=5", "dragon.back_width_mm=110"])
    with Session.new(scene, 5, bots("careless", "careless")) as session:
        overlaps, crossings, jumps = np.array(soundness.play(session)).T
    assert 0 < overlaps.max() < 2
    assert not crossings.any()
    assert jumps.max() <= SETTLING_MM


def test_the_measure_sees_a_limb_that_passes_through_another():
    watch = soundness.LimbWatch(lay_out(load_scene(overrides=["lizards.count=2", "eggs.count=0"])))
    above, higher, below = (np.array([at(0, 0, 50), at(0, 0, z, yaw=90)]) for z in (58, 66, 42))
    assert watch.crossings(above, below)
    assert not watch.crossings(above, higher)


def test_ramming_the_pile_scatters_it_without_an_explosion():
    game = start_game(load_scene(), 4)
    world = game.begin(game.set_up(ONLOOKER)).world
    z = dragon_pile(world).ground(np.array([[0.0, 30]]))[0] + 3
    blows = [(0, 30, 160), (0, 30, -900), (900, 30, z), (-900, 30, z), (0, -30, z), (0, 900, z), (0, 0, 300)]
    frames = np.vstack(
        [run(world, 0.7, PincherCommand(*tip, 40 * n, 12 * (1 - n % 2))) for n, tip in enumerate(blows)]
    )
    places = frames[:, :44, :3]
    assert np.isfinite(frames).all()
    assert places[..., 2].max() < 330
    sideways = np.linalg.norm(np.diff(places[..., :2], axis=0), axis=-1) * 60
    assert sideways.max() < 2000
    run(world, 6)
    assert world.asleep
    assert np.linalg.norm(places[-1] - places[0], axis=1).max() > 20
    contacts = world.contacts()
    assert min(c.gap_mm for c in contacts if {c.a, c.b} & {"table", "dragon", "back"}) > -1
    assert min(c.gap_mm for c in contacts) > -2, "limbs are locked through each other"


def test_an_egg_is_not_laid_again_in_a_nest_that_it_has_left():
    world = arranged({"lizard-01": at(0, 0, FLOOR_MM + 4)})
    planner = DropPlanner(DragonArena(world.layout), world, np.random.default_rng(0))
    nests = np.array([planner.for_piece("egg-01")[:2] for _ in range(12)])
    apart = np.linalg.norm(nests[:, None] - nests, axis=2)
    assert apart[np.triu_indices(len(nests), 1)].min() > 7
