"""Statics on a free table's stacks, and the watch that keeps its verdicts current."""

import math
from queue import SimpleQueue

import numpy as np
import pytest
from helpers import sandbox

from sim.core.definition import lay_out
from sim.core.joints import GRADES, grade_of
from sim.games.sandbox.layout import written_poses
from sim.live.stacks import Question, StackJudge, StackWatch, verdicts

BASE = {"name": "base", "box_mm": [100, 100, 20], "position_mm": [0, 0, 10]}
POST = {"name": "post", "box_mm": [10, 20, 50], "position_mm": [0, 0, 45]}
LEDGE = {"name": "plank", "box_mm": [100, 40, 10], "position_mm": [46, 0, 25]}
MARBLE = {"name": "marble", "sphere_mm": 16, "position_mm": [250, 0, 8]}
STRAY = {"name": "stray", "box_mm": [10, 10, 10], "position_mm": [-250, 0, 60]}


class JudgeAtHand:
    """Stands in for the judge's process, and answers when it is told to."""

    def __init__(self, layout):
        self.layout, self.answers, self.questions = layout, SimpleQueue(), []
        self.ask = self.questions.append

    def answer(self):
        while self.questions:
            for each in (*verdicts(self.layout, self.questions.pop()), None):
                self.answers.put(each)


class Table:
    """Some pieces under a watch, with a clock that moves on by a second at each look."""

    def __init__(self, *pieces):
        scene = sandbox(*pieces, friction=0.5)
        self.layout = lay_out(scene)
        self.written = written_poses(scene, self.layout)
        self.poses = np.array([self.written[piece.name] for piece in self.layout.moving])
        self.judge = JudgeAtHand(self.layout)
        self.watch, self.now, self.locked, self.in_hand = StackWatch(self.layout, self.judge), 0, (), ()

    def look(self):
        self.now += 1
        self.watch.follow(self.poses, self.locked, self.in_hand, self.now)
        return {each.pieces for each in self.watch.verdicts}

    def judged(self):
        self.look(), self.look(), self.judge.answer()
        return self.look()

    def shift(self, name, x_mm):
        self.poses[self.layout.rows[name], 0] += x_mm


def stacks(*names):
    return {frozenset(each.split()) for each in names}


def test_a_marble_and_a_stray_piece_leave_the_stack_its_verdict():
    table = Table(BASE, POST, MARBLE, STRAY)
    assert table.judged() == stacks("base post", "marble", "stray")
    chief = table.watch.chief(None)
    assert chief.tilt_deg == pytest.approx(math.degrees(math.atan(10 / 50)), abs=0.05)
    assert chief.text == "Holds at most 11.3° of tilt. The weakest joint is post on base, where it tips."
    assert {round(joint.at_mm[2]): joint.gives_way for joint in chief.joints} == {0: False, 20: True}
    assert table.watch.chief("marble").text.endswith("marble on the table, where it rolls.")
    assert table.watch.chief("stray").text == "Statics finds no forces that can hold stray as it lies."


def test_a_joint_is_graded_by_how_near_its_force_is_to_the_edge():
    table = Table(BASE, LEDGE)
    table.judged()
    upper, lower = table.watch.chief(None).joints
    assert upper.at_mm == pytest.approx((46, 0, 20), abs=0.01)
    assert (upper.grade, lower.grade) == (GRADES[2], GRADES[0])
    assert grade_of(0.1, 0.6) == GRADES[1]


def test_locked_pieces_are_fixed_and_a_piece_in_hand_is_left_out():
    table = Table(BASE, POST)
    table.judged()
    table.locked = ("base",)
    assert table.look() == set()
    assert table.judged() == stacks("post")
    assert [joint.at_mm[2] for joint in table.watch.chief(None).joints] == [pytest.approx(20)]
    table.locked, table.in_hand = (), ("post",)
    assert table.judged() == stacks("base")
    assert not table.watch.is_waiting


def test_a_stack_loses_its_verdict_until_it_is_at_rest_and_a_rolling_marble_takes_no_other():
    table = Table(BASE, POST, MARBLE)
    table.judged()
    for _ in range(3):
        table.shift("marble", 5)
        table.shift("post", 5)
        table.judge.answer()
        assert table.look() == set()
    for _ in range(2):
        table.shift("marble", 5)
        table.judge.answer()
        shown = table.look()
    assert shown == stacks("base post")
    assert sorted(round(joint.at_mm[0]) for joint in table.watch.chief(None).joints) == [1, 15]


def test_an_answer_that_the_table_has_overtaken_is_dropped():
    table = Table(BASE, POST)
    table.look(), table.look()
    table.shift("post", 5)
    table.look()
    table.judge.answer()
    assert table.look() == set()


def test_a_piece_that_is_set_down_on_a_stack_makes_its_verdict_stale():
    table = Table(BASE, POST)
    table.in_hand = ("post",)
    assert table.judged() == stacks("base")
    table.in_hand = ()
    assert table.look() == set()


def test_the_process_gives_statics_reason_when_it_cannot_judge():
    table = Table(BASE, POST)
    sunk = table.written | {"post": (0, 0, 40, 0, 0, 0, 1)}
    judge = StackJudge(table.layout)
    try:
        judge.ask(Question(sunk, frozenset(), frozenset(sunk)))
        assert judge.answers.get(timeout=60).text == "Statics cannot judge this. post is 5 mm inside base."
        assert judge.answers.get(timeout=60) is None
    finally:
        judge.close()
    assert not judge.is_alive
