"""Placing the eggs by hand, through the mouse's way to the pincher."""

import numpy as np
import pytest
from helpers import FLOOR_MM

from sim import open_recording
from sim.core.players import seat_players
from sim.engine.geometry import vector
from sim.engine.layout import ticks
from sim.errors import InputError
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.egg_controller import EggController
from sim.games.dreaming_dragon.egg_placement import THE_REST
from sim.games.dreaming_dragon.state import state_of
from sim.games.dreaming_dragon.view.camera import DRAGON_VIEW
from sim.pincher.pointer import GripPhase, Pointer
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session

ON_THE_BACK, ON_THE_TABLE = (5, 0, 65), (170, 60, 65)


def start(players="Ann,Bo", *overrides, record=None):
    scene = load_scene(overrides=["lizards.count=4", "eggs.count=4", "eggs.by_hand=true", *overrides])
    return Session.new(scene, 1, seat_players(players.split(","), SEATING), record)


def towards(point, pressed):
    line = np.array(point) - DRAGON_VIEW.eye
    return Pointer(vector(DRAGON_VIEW.eye), vector(line / np.linalg.norm(line)), pressed)


def carry(session, to, patience=150, hear=lambda events: None):
    """Returns the first waiting egg, and the greatest height that it reached."""
    move, egg = session.move, state_of(session.checkpoint).laying.waiting[0]
    hand, place, highest = EggController(move.world), move.world.pose_of(egg)[:3], 0
    pointers = [towards(place, False)] * 5 + [towards(place, True)] * 150 + [towards(to, True)] * patience
    for pointer in [*pointers, *[towards(to, False)] * 900]:
        hear(session.step(hand.command(pointer) if move.accepts_input else None))
        highest = max(highest, move.world.pose_of(egg)[2])
        if session.move is not move:
            break
    return egg, highest


def test_eggs_are_carried_on_in_turns_and_the_game_undoes_resumes_and_verifies(tmp_path):
    path = tmp_path / "g.mcap"
    with start("Ann,bot:careful,Bo", "eggs.count=5", record=path) as session:
        first = session.checkpoint
        assert len(state_of(first).laying.waiting) == 4  # the bot's is on already
        egg, _ = carry(session, ON_THE_BACK)
        assert session.checkpoint.pieces[egg][2] > FLOOR_MM
        assert (session.checkpoint.moves, session.checkpoint.turns) == (1, 0)
        assert state_of(session.checkpoint).mover == 2
        session.undo()
        assert session.checkpoint == first
        carry(session, ON_THE_BACK, patience=1)  # let go at once, it is still taken all the way
        assert egg in session.checkpoint.pieces
    with Session.resumed(open_recording(path), path) as session:
        session.step(THE_REST)
        play_move(session)
        state = state_of(session.checkpoint)
        assert (state.laying, state.mover, state.others_left, len(session.checkpoint.pieces)) == (
            None,
            0,
            5,
            9,
        )
    assert verify(open_recording(path)).ok


def test_an_egg_that_is_set_down_elsewhere_waits_again_and_costs_nothing():
    with start() as session:
        before = state_of(session.checkpoint)
        _, highest = carry(session, ON_THE_TABLE)
        assert highest > 60
        assert (session.checkpoint.moves, state_of(session.checkpoint)) == (1, before)


def test_an_egg_that_comes_back_is_first_pointed_out_with_the_reason():
    ticks_events = []
    with start() as session:
        egg, _ = carry(session, ON_THE_TABLE, hear=ticks_events.append)
    told = {event.kind: (tick, event) for tick, events in enumerate(ticks_events) for event in events}
    (shown_at, strayed), (back_at, laid) = told["strayed"], told["laid"]
    assert strayed.pieces == (egg,)
    assert "on the table" in strayed.text
    assert strayed.text in laid.text
    assert back_at - shown_at >= ticks(1)


def test_only_friction_carries_an_egg():
    with start("Ann", "materials.pincher.friction=0") as session:
        assert carry(session, ON_THE_BACK)[1] < 20


def test_a_press_on_a_lizard_does_nothing():
    with start() as session:
        world = session.move.world
        hand = EggController(world)
        for pressed in [False] + [True] * 90:
            session.step(hand.command(towards(world.pose_of("lizard-01")[:3], pressed)))
        assert (hand.phase, world.touched) == (GripPhase.HOVERING, False)


def test_bots_alone_have_all_the_eggs_laid_for_them():
    with start("bot:careful") as session:
        assert (state_of(session.checkpoint).laying, len(session.checkpoint.pieces)) == (None, 8)


@pytest.mark.parametrize(
    ("override", "word"), [("eggs.scale=1.5", "wide"), ("table.size_mm=[300,300]", "room")]
)
def test_eggs_that_the_pincher_could_not_take_are_refused(override, word):
    with pytest.raises(InputError, match=word):
        start("Ann", override)
