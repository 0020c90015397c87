from itertools import islice

import numpy as np
import pytest
from helpers import FLOOR_MM, arranged, at, bots, run

from sim import open_recording
from sim.engine.inputs import PincherCommand
from sim.games.dexterity.bots import BOTS, Bot, risks, safest_grips
from sim.games.dreaming_dragon.pile import DragonArena, DragonContacts, dragon_pile
from sim.games.dreaming_dragon.state import eggs_among, state_of
from sim.pincher.grips import grips_on, handiest_grips
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_move, play_out
from sim.session.session import Session


def test_a_whole_careless_game_on_the_full_pile_ends_and_loses_eggs():
    game = play_out(load_scene(), bots("careless", "careless"), seed=0)
    assert game["turns"] <= 80
    assert not game["stalled"]
    assert sum(seat["eggs"] for seat in game["players"]) == 15 - game["eggs_left"] > 0
    assert sum(seat["lizards"] for seat in game["players"]) + game["boxed_lizards"] == 29


def test_risk_follows_what_lies_on_a_lizard():
    world = arranged({"lizard-01": at(0, 28, FLOOR_MM + 4), "lizard-02": at(0, -30, FLOOR_MM + 4)})
    world.place("egg-01", at(-21, 41, FLOOR_MM + 13))
    run(world, 1)
    risk = risks(dragon_pile(world))
    assert risk["lizard-01"] > 0 == risk["lizard-02"]


def test_the_safest_grip_comes_first_and_riskier_lizards_are_not_searched_for_it(monkeypatch):
    world = arranged({"lizard-01": at(0, 28, FLOOR_MM + 4), "lizard-02": at(0, -30, FLOOR_MM + 4)})
    world.place("egg-01", at(-21, 41, FLOOR_MM + 13))
    run(world, 1)
    geometry, searched = dragon_pile(world), []
    monkeypatch.setattr(
        "sim.games.dexterity.bots.handiest_grips",
        lambda geometry, lizard: searched.append(lizard) or handiest_grips(geometry, lizard),
    )
    grips = safest_grips(geometry, geometry.targets, np.random.default_rng(0))
    assert [next(grips).piece] == searched == ["lizard-02"]
    assert [grip.piece for grip in grips] == ["lizard-01"]


def test_careful_leaves_an_outer_lizard_as_a_fence_and_grips_the_inner_one_from_outside():
    world = arranged({"lizard-01": at(15, 0, FLOOR_MM + 4), "lizard-02": at(0, -42, FLOOR_MM + 4)})
    world.place("egg-01", at(-40, 25, FLOOR_MM + 8))
    for seed in range(8):
        grip = BOTS["careful"].choose(
            dragon_pile(world), ["lizard-01", "lizard-02"], np.random.default_rng(seed)
        )
        assert grip.piece == "lizard-01"
        assert grip.centre[0] > world.pose_of("lizard-01")[0] + 8


def test_there_is_no_grip_under_another_lizard():
    world = arranged({"lizard-01": at(0, 0, FLOOR_MM + 4), "lizard-02": at(0, 0, FLOOR_MM + 12, yaw=90)})
    geometry = dragon_pile(world)
    crossing = np.array(world.pose_of("lizard-02")[:2])

    def grip_at_the_crossing(lizard):
        return min(grips_on(geometry, lizard), key=lambda grip: np.linalg.norm(grip.centre[:2] - crossing))

    assert not grip_at_the_crossing("lizard-01").reachable
    assert any(grip.reachable for grip in grips_on(geometry, "lizard-02"))


def test_a_move_ends_as_it_was_rehearsed_and_the_expert_picks_a_safe_one(tmp_path, monkeypatch):
    # With its usual budget, the expert may stop thinking before it reaches the safe lizard.
    monkeypatch.setattr("sim.games.dexterity.bots._BUDGET", 10**6)
    scene = load_scene(overrides=["lizards.count=6", "eggs.count=6", "dragon.back_width_mm=110"])
    with Session.new(scene, 1, bots("expert"), tmp_path / "g.mcap") as session:
        found = list(session.game.lookahead(session.checkpoint).hints(session.move.world))
        assert any(risk.worth < 1 and not risk.is_buried for risk in found)
        chosen = next(risk for risk in found if risk.worth >= 1)
        play_move(session)
        played = state_of(session.checkpoint).last
    assert chosen.piece in played.removed
    assert (len(played.removed), len(eggs_among(played.fallen))) == (chosen.gained, chosen.lost)
    assert verify(open_recording(tmp_path / "g.mcap")).ok


@pytest.mark.parametrize("earlier_tries", [0, 2])
def test_a_bot_tugs_at_a_lizard_that_gives_no_firm_grip_once_it_has_resisted_twice(
    earlier_tries, monkeypatch
):
    class NeverFirm(DragonContacts):
        def __init__(self, world):
            super().__init__(world)
            self.squeezed = set()

    monkeypatch.setattr("sim.games.dexterity.bots.ContactGraph", NeverFirm)
    monkeypatch.setattr("sim.pincher.motion.ContactGraph", NeverFirm)
    world = arranged({"lizard-01": at(0, 0, FLOOR_MM + 4)})
    world.add_pincher(PincherCommand(0, 0, FLOOR_MM + 30, 0, 5))
    bot = Bot(BOTS["careful"], DragonArena(world.layout), world, np.random.default_rng(0))
    for command in islice(bot.play(["lizard-01"] * earlier_tries), 120):  # two tries at most
        world.tick(command)
    assert (world.pose_of("lizard-01")[2] > FLOOR_MM + 15) == bool(earlier_tries)
