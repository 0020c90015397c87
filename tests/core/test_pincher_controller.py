"""The mouse's way to the pincher, without a window."""

import math

import numpy as np
from helpers import SMALL

from sim.engine.geometry import vector
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.games.dreaming_dragon.state import state_of
from sim.games.dreaming_dragon.view.camera import DRAGON_VIEW
from sim.pincher.controller import PincherController
from sim.pincher.grips import grips_on, handiest_grips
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


def on_a_body(world):
    grips = [grip for grip in grips_on(dragon_pile(world), "lizard-01") if grip.limb == "body"]
    return DRAGON_VIEW.pixel(grips[len(grips) // 2].centre, SIZE)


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
                slid += 1
    assert slid
