"""The mouse's way to the pincher, without a window."""

import math

import numpy as np
import pytest
from helpers import FLOOR_MM, SMALL, arranged, at, glide, run

from sim.engine.geometry import vector
from sim.engine.inputs import PincherCommand
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.games.dreaming_dragon.state import state_of
from sim.games.dreaming_dragon.view.camera import DRAGON_VIEW
from sim.pincher.controller import PincherController
from sim.pincher.grips import grips_on, handiest_grips, pushed_by
from sim.pincher.pointer import GripPhase, Pointer
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session

SIZE = (1280, 720)


def pointer_at(pixel, **rest):
    return Pointer(vector(DRAGON_VIEW.eye), DRAGON_VIEW.sight(pixel, SIZE), **rest)


def start(*overrides):
    session = Session.new(load_scene(overrides=overrides), 2, ONLOOKER)
    world = session.move.world
    return session, world, PincherController(world, dragon_pile)


def hold(session, hand, pointer, ticks):
    turn = session.move
    for _ in range(ticks):
        if session.move is turn:
            session.step(hand.command(pointer) if turn.accepts_input else None)


def on_the_body(world):
    grips = [grip for grip in grips_on(dragon_pile(world), "lizard-01") if grip.limb == "body"]
    return grips[len(grips) // 2]


def on_a_body(world):
    return DRAGON_VIEW.pixel(on_the_body(world).centre, SIZE)


def test_hovering_never_touches_the_pile_however_the_pointer_jumps():
    session, world, hand = start(*SMALL)
    rng = np.random.default_rng(0)
    for spread in (60, 2000) * 40:
        hold(session, hand, pointer_at(rng.normal((640, 340), spread), twist_deg=rng.uniform(0, 360)), 9)
    assert not world.touched


def test_pressing_and_dragging_at_once_still_takes_the_lizard():
    session, world, hand = start("lizards.count=1", "eggs.count=0")
    pixel = on_a_body(world)
    hold(session, hand, pointer_at((0, 0)), 1)
    hold(session, hand, pointer_at(pixel, pressed=True), 1)
    hold(session, hand, pointer_at((pixel[0], 20), pressed=True, drag_mm=(0, 0, 90)), 400)
    assert state_of(session.checkpoint).seats[0].score == 1


def test_a_button_still_down_from_the_last_turn_is_no_press():
    session, world, hand = start("lizards.count=1", "eggs.count=0")
    hold(session, hand, pointer_at(on_a_body(world), pressed=True), 120)
    assert (hand.phase, hand.aim.piece, world.touched) == (GripPhase.HOVERING, "lizard-01", False)


def test_the_keys_turn_the_pincher():
    session, world, hand = start("lizards.count=1", "eggs.count=0")
    yaws = []
    for twist in (0, 40):
        hold(session, hand, pointer_at(on_a_body(world), twist_deg=twist), 60)
        yaws.append(world.pincher.state.yaw_deg)
    assert round(yaws[1] - yaws[0]) == 40


def test_after_the_pointer_has_rested_a_lizard_is_aimed_at_the_same_with_no_search(monkeypatch):
    session, world, rested = start(*SMALL)
    hold(session, rested, pointer_at((0, 0)), 60)
    pointers = [
        pointer_at(DRAGON_VIEW.pixel(world.pose_of(name)[:3], SIZE)) for name in dragon_pile(world).targets
    ]

    def aims(hand):
        return [hand.command(pointer) and hand.aim for pointer in pointers]

    searched = aims(PincherController(world, dragon_pile))
    assert any(aim.clear for aim in searched)
    monkeypatch.delattr("sim.pincher.controller.handiest_grips")
    assert aims(rested) == searched


def test_the_aim_slides_along_a_lizard_to_where_the_jaws_have_room():
    _, world, hand = start("lizards.count=12", "eggs.count=3")
    pile, slid = dragon_pile(world), 0
    for name in pile.targets:
        grips = handiest_grips(pile, name)
        for grip in grips:
            room_mm = min(
                (math.dist(grip.centre, near.centre) for near in grips if near.reachable), default=99
            )
            hand.command(pointer_at(DRAGON_VIEW.pixel(grip.centre, SIZE)))
            if 6 < room_mm < 12 and hand.aim.piece == name:
                assert hand.aim.clear
                slid += hand.aim.moved_from is not None
    assert slid


def test_the_jaws_close_where_the_player_points_unless_the_aim_says_that_they_moved():
    _, world, hand = start("lizards.count=12", "eggs.count=3")
    pile, stayed = dragon_pile(world), 0
    for centre in pile.centres[::7]:
        pointer = pointer_at(DRAGON_VIEW.pixel(centre, SIZE))
        hand.command(pointer)
        if hand.aim.clear:
            name, point = pile.sighted(np.array(pointer.eye), np.array(pointer.direction), 3)
            grips = [grip for grip in handiest_grips(pile, name) if grip.reachable]
            (chosen,) = (grip for grip in grips if grip.command() == hand.aim.landing)
            has_room = any(math.dist(grip.centre, point) <= 3 for grip in grips)
            assert (hand.aim.moved_from is None) == has_room == (math.dist(chosen.centre, point) <= 3)
            stayed += has_room
    assert stayed


def test_the_aim_names_an_egg_that_the_jaws_would_meet_as_they_are_turned():
    world = arranged({"lizard-01": at(0, 0, FLOOR_MM + 4)})
    x, y, z = on_the_body(world).centre
    world.place("egg-01", at(x + 13, y, z + 14, yaw=90))
    world.add_pincher(PincherCommand(0, 0, 110, 0, 10))
    hand = PincherController(world, dragon_pile)
    for twist_deg, pushed in ((0, ()), (90, ("egg-01",))):
        hand.command(Pointer((x, y, 300), (0, 0, -1), twist_deg=twist_deg))
        assert (hand.aim.clear, hand.aim.pushed) == (True, pushed)


@pytest.mark.parametrize(
    ("tilt_deg", "along_mm", "aside_mm", "meets"),
    [(0, 0, 12, True), (0, 0, 17, False), (0, -14, 5, False), (50, -14, 5, True), (-50, -14, 5, False)],
)
def test_an_egg_is_said_to_be_pushed_just_when_the_jaws_then_push_it(tilt_deg, along_mm, aside_mm, meets):
    world = arranged({"egg-01": at(0, 0, FLOOR_MM + 8)})
    x, y, _ = before = world.pose_of("egg-01")[:3]
    landing = PincherCommand(x + along_mm, y + aside_mm, FLOOR_MM + 3, 0, 10, tilt_deg)
    assert pushed_by(dragon_pile(world), landing) == ("egg-01",) * meets
    world.add_pincher(landing.drawn_back(90))
    for command in glide(landing.drawn_back(90), landing, 0.6):
        world.tick(command)
    run(world, 0.3, landing._replace(gap_mm=0))
    assert (math.dist(world.pose_of("egg-01")[:3], before) > 0.5) == meets
