"""What makes the window lively and cheap, without a window."""

import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
import trimesh
from helpers import at, glide, run

from sim.core.definition import lay_out, start_game
from sim.core.records import Checkpoint, Event, Player
from sim.engine.inputs import PincherCommand
from sim.engine.world import World
from sim.games.dexterity.rules import Attempt, Ending
from sim.games.dexterity.view.hints import BURIED, UNTRIED, Hints, tint_of
from sim.games.dexterity.view.rings import RollWatch
from sim.games.dreaming_dragon.layout import BODY
from sim.games.dreaming_dragon.pile import DragonArena
from sim.games.dreaming_dragon.view.camera import DRAGON_VIEW
from sim.games.dreaming_dragon.view.eye import eye_mesh
from sim.games.dreaming_dragon.view.lesson import STEPS, Lesson, lesson_match, rescue_at
from sim.live.protocol import Frame, HintRequest
from sim.pincher.grips import LimbGrip
from sim.pincher.pointer import Aim, GripPhase
from sim.scene.built_in import built_in_shape
from sim.scene.load import load_scene
from sim.view.render.meshes import built_in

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
    watch = RollWatch(DragonArena(lay_out(load_scene(overrides=TINY))))
    checkpoint = Checkpoint(pieces={"egg-01": at(0, 0, 60)})

    def see(eggs):
        return sum(watch.watch(np.array([at(0, 0, 55), egg]), checkpoint, 1 / 60) for egg in eggs)

    assert (see(at(0, 0, 60, roll=0.5 * (tick % 2)) for tick in range(60)), watch.rolling[0]) == (0, 0)
    assert see(at(0, 0, 60, roll=2 * tick) for tick in range(20)) == 0
    assert watch.rolling[0] > 0.5
    assert (see([at(0, 0, 60, roll=38)] * 60), watch.rolling[0]) == (0, 0)
    assert see([at(100, 0, 7)] * 10 + [[np.nan] * 7]) == 1


def test_an_egg_that_waits_on_the_table_startles_nobody():
    watch = RollWatch(DragonArena(lay_out(load_scene(overrides=TINY))))
    assert not watch.watch(np.array([at(0, 0, 55), at(-150, 0, 7)]), Checkpoint(pieces={}), 1 / 60)


def test_the_open_eye_lies_on_the_sculpted_head():
    dragon, head = built_in(f"{BODY}-light"), built_in_shape(BODY)[1]["head"]
    skin = trimesh.Trimesh(dragon.points, dragon.faces, process=False)
    eyes = np.vstack([eye_mesh(head, which, 1).points[::14] for which in (0, 1)])
    assert trimesh.proximity.closest_point(skin, eyes)[1].max() < 1.6


class Learner:
    """Shows a lesson the frames of a pincher that moves as told."""

    def __init__(self):
        self._world = World(lay_out(load_scene(overrides=TINY)), {})
        self._world.add_pincher(PincherCommand(0, 0, 150, 90, 10))
        self.lesson, self._tick = Lesson(self._world.layout), 0

    def card(self, phase=GripPhase.HOVERING, clear=False, gripping=False, orbit=DRAGON_VIEW):
        frame = Frame(self._tick, self._world.poses, phase=phase, aim=Aim(None, "lizard-01", clear))
        return self.lesson.card(frame, gripping, orbit, 1 / 60)

    def pull(self, seconds, tilt_deg=0, eggs=(), laden=()):
        """Take a lizard 60 mm up, and return the card that is shown on the way."""
        start = PincherCommand(0, 0, 150, 90, 10, tilt_deg)
        run(self._world, 1, start)
        for command in glide(start, start._replace(z=210), seconds):
            self._world.tick(command)
            self._tick += 1
            card = self.card(GripPhase.HOLDING, gripping=True)
        ending = Ending.FALL if eggs else Ending.REMOVAL
        self.lesson.judge(Attempt(ending=ending, removed=("lizard-01",), fallen=eggs), laden)
        return card


def test_the_lesson_follows_the_player_through_a_failure_to_a_slow_pull():
    learner = Learner()
    assert learner.card(clear=True).step == 1
    assert learner.card(orbit=DRAGON_VIEW.rotated(30, 0)).step == 2
    assert learner.card(clear=True).step == 3
    assert "Nothing" in learner.card(GripPhase.HOLDING, clear=True).title
    assert learner.pull(1.2, eggs=("egg-01",)).step == 4
    assert "fallen egg" in learner.card().text
    learner.pull(0.2)
    assert ("jerk" in learner.card().text, learner.card().step) == (True, 2)
    assert learner.pull(1.2).gauge
    assert learner.card().step == 5


def test_the_lesson_asks_for_a_slow_pull_from_the_side_and_ends_only_with_a_rescue():
    learner = Learner()
    learner.pull(1.2)
    assert "from above" in learner.pull(1.2).title
    assert learner.pull(0.2, tilt_deg=30).step == STEPS - 1
    assert not learner.lesson.asks_for_a_rescue
    learner.pull(1.2, tilt_deg=30, laden=["lizard-01"])
    assert learner.card().title == "Rescue an egg"
    learner.pull(1.2, laden=["lizard-02"])
    assert "No egg lay on that one" in learner.card().text
    learner.pull(1.2, eggs=("egg-01",), laden=["lizard-01"])
    assert ("fallen egg" in learner.card().text, learner.card().step) == (True, STEPS)
    learner.pull(0.2, laden=["lizard-01"])
    assert learner.lesson.asks_for_a_rescue, "a lucky jerk is no rescue"
    learner.pull(1.2, laden=["lizard-01"])
    assert learner.card().step > STEPS


def test_setting_down_an_egg_that_has_ridden_up_is_a_rescue_too():
    learner = Learner()
    learner.pull(1.2)
    learner.pull(1.2, tilt_deg=30)
    learner.lesson.hear(Event(kind="riding"))
    assert "riding up" in learner.card(GripPhase.HOLDING, gripping=True).title
    learner.lesson.hear(Event(kind="unloaded"))
    learner.lesson.judge(Attempt(ending=Ending.LET_GO))
    assert learner.lesson.done


def test_the_lessons_pile_has_an_egg_to_rescue_and_free_lizards_to_practise_on():
    match = lesson_match()
    rescue = rescue_at(start_game(match.scene, match.seed), match.first)
    assert 0 < len(rescue.lizards) <= match.scene.lizards.count - 3
    assert match.first.pieces[rescue.egg][2] > rescue.place[2]


def test_a_lizard_that_the_jaws_cannot_reach_is_not_shown_as_untried(monkeypatch):
    game = start_game(load_scene(overrides=TINY), 1)
    monkeypatch.setattr(LimbGrip, "reachable", False)
    (hint,) = game.hints(game.set_up([Player(name="Ann")]))
    assert (hint.piece, tint_of(hint)) == ("lizard-01", BURIED)


def test_hints_start_a_worker_only_for_each_core_that_the_process_may_use(monkeypatch):
    requests = []
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: {0, 1}, raising=False)
    monkeypatch.setattr("sim.games.dexterity.view.hints.Transport", lambda job, child: requests.append(job))
    game = start_game(scene := load_scene(overrides=TINY), 1)
    Hints(game.book, HintRequest(scene, game.layout, 1, Checkpoint(pieces={})))
    assert [request.share for request in requests] == [(0, 2), (1, 2)]


@pytest.mark.parametrize("killed", [False, True])
def test_hints_tint_only_the_pile_and_tell_a_crashed_worker_from_a_finished_one(killed):
    scene = load_scene(overrides=["lizards.count=2", "eggs.count=0"])
    game = start_game(scene, 1)
    first = game.first_checkpoint([Player(name="Ann")], game.builder().build(without=["lizard-02"]))
    others = set(psutil.Process().children())
    hints = Hints(game.book, HintRequest(scene, game.layout, 1, first))
    try:
        assert hints.tints == {"lizard-01": UNTRIED}
        worker, *_ = set(psutil.Process().children()) - others
        if killed:
            worker.kill()
        deadline = time.monotonic() + 120
        while "Still trying" in hints.legend(colour_blind=False) and time.monotonic() < deadline:
            time.sleep(0.05)
            hints.update()
        # A worker that has finished hangs up too, which must not then be taken for a crash.
        worker.wait(30)
        time.sleep(0.2)
        hints.update()
        assert ("broke off" in hints.legend(colour_blind=False)) == killed
        assert killed or hints.tints["lizard-01"] != UNTRIED
    finally:
        hints.destroy()
