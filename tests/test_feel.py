"""What makes the window lively and cheap, without a window."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from helpers import at

from sim.games.dreaming_dragon.hand import Aim, Pointer, Stage
from sim.games.dreaming_dragon.rules import Attempt, Ending
from sim.games.game import Checkpoint
from sim.games.players import seat_players
from sim.live.host import Host
from sim.live.messages import Frame, Run
from sim.replay.format import Cause
from sim.replay.session import Session
from sim.scene.load import load_scene
from sim.scene.resolve import resolve
from sim.view.dragon.egg_watch import EggWatch
from sim.view.dragon.eye import eye_mesh
from sim.view.dragon.lesson import STEPS, Lesson
from sim.view.meshes import sculpted
from sim.view.orbit import DRAGON_VIEW

TINY = ["lizards.count=1", "eggs.count=1"]


def test_the_camera_eases_the_short_way_round_and_arrives():
    orbit, headings = replace(DRAGON_VIEW, heading_deg=700).zoomed(2), []
    while orbit != DRAGON_VIEW and len(headings) < 60:
        orbit = orbit.towards(DRAGON_VIEW, 0.2)
        headings.append(orbit.heading_deg)
    assert orbit == DRAGON_VIEW
    assert headings[0] == pytest.approx(-16)
    assert headings == sorted(headings)


def test_an_egg_is_ringed_while_it_rolls_and_noticed_once_when_it_falls():
    watch = EggWatch(resolve(load_scene(overrides=TINY)))
    checkpoint = Checkpoint(pieces={"egg-01": at(0, 0, 60)})

    def see(eggs):
        return sum(watch.watch(np.array([at(0, 0, 55), egg]), checkpoint, 1 / 60) for egg in eggs)

    assert (see(at(0, 0, 60, roll=0.5 * (tick % 2)) for tick in range(60)), watch.rolling[0]) == (0, 0)
    assert see(at(0, 0, 60, roll=2 * tick) for tick in range(20)) == 0
    assert watch.rolling[0] > 0.5
    assert (see([at(0, 0, 60, roll=38)] * 60), watch.rolling[0]) == (0, 0)
    assert see([at(100, 0, 7)] * 10 + [[np.nan] * 7]) == 1


def test_an_egg_that_waits_on_the_table_startles_nobody():
    watch = EggWatch(resolve(load_scene(overrides=TINY)))
    assert not watch.watch(np.array([at(0, 0, 55), at(-150, 0, 7)]), Checkpoint(pieces={}), 1 / 60)


def test_the_open_eye_lies_on_the_sculpted_head():
    dragon = sculpted("dragon-light")
    skin = trimesh.Trimesh(dragon.points, dragon.faces, process=False)
    assert trimesh.proximity.closest_point(skin, eye_mesh(1).points[::7])[1].max() < 1.2


def test_the_lesson_follows_the_player_through_a_failure_to_a_point():
    lesson, poses = Lesson(), np.empty(0)

    def card(stage, clear=False, gripping=False, orbit=DRAGON_VIEW):
        frame = Frame(0, poses, stage=stage, aim=Aim(None, "lizard-01", clear))
        return lesson.card(frame, gripping, orbit, 0.1)

    assert card(Stage.HOVERING, clear=True).step == 1
    assert card(Stage.HOVERING, orbit=DRAGON_VIEW.turned(30, 0)).step == 2
    assert card(Stage.HOVERING, clear=True).step == 3
    assert "Nothing" in card(Stage.HOLDING, clear=True).title
    assert card(Stage.HOLDING, gripping=True).step == 4
    lesson.judge(Attempt(ending=Ending.FALL, removed=("lizard-01",), fallen_eggs=("egg-01",)))
    assert "fallen egg" in card(Stage.HOVERING).text
    lesson.judge(Attempt(ending=Ending.REMOVAL, removed=("lizard-02",)))
    assert card(Stage.HOVERING).step > STEPS


def ticks_between_orders(players, orders):
    """Gives each order once the host waits with no limit, and returns the session at the end too."""
    waiting, asked_at = list(orders), []
    with Session.new(load_scene(overrides=TINY), 1, seat_players(players)) as session:

        def poll(timeout):
            assert session.tick < 3000, "the host never rests"
            return timeout is None

        def recv():
            asked_at.append(session.tick)
            return waiting.pop(0)

        with pytest.raises(IndexError):
            Host(session, SimpleNamespace(poll=poll, recv=recv), SimpleNamespace(send=lambda _: None)).run(
                Cause.SET_UP
            )
        return np.diff(asked_at), session


def test_the_host_stops_ticking_while_a_person_does_nothing_and_goes_on_when_they_move():
    (left_alone, pointed), session = ticks_between_orders(
        ["Ann"], [Run(True), Pointer((30, 0, 500), (0, 0, -1))]
    )
    assert 0 < left_alone < pointed < 300
    assert abs(session.move.world.pincher.state.x - 30) < 15


def test_the_host_never_dozes_off_on_a_bot():
    assert ticks_between_orders(["bot:expert"], [Run(True)])[1].over
