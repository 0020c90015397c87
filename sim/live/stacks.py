"""Judges the stacks on a free table by statics, in a process of its own, and keeps the verdicts current.

A stack is a group of loose pieces that touch one another. Each is judged by itself, so one that moves or
cannot stand does not affect the others.
"""

import math
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.core.joints import Grade, grade_of
from sim.engine.geometry import Array, Vector, pose
from sim.engine.layout import TABLE, Layout, Snapshot
from sim.engine.statics import PRESENT_TENSE, CannotJudgeError
from sim.processes import Channel, Child, lower_priority

_STILL_MM = 0.05  # A piece is at rest once no part of it has gone this far for `_STILL_S`.
_STILL_S = 0.3
_BATCH_S = 1.0  # After so long, the process asks for the table afresh before it judges more stacks.


class JointMark(NamedTuple):
    """What is drawn for a joint."""

    corners_mm: tuple[Vector, ...]
    at_mm: Vector
    force_n: Vector
    grade: Grade
    gives_way: bool  # Whether it parts or slips first as the table is tilted the weakest way.


class Verdict(NamedTuple):
    """What statics says of one stack."""

    pieces: frozenset[str]
    supports: frozenset[str]  # These are the fixed and locked pieces that it touches.
    text: str
    tilt_deg: float  # This is -1 if it cannot stand, and infinite if it cannot be judged.
    joints: tuple[JointMark, ...] = ()


class Question(NamedTuple):
    """A table to judge. A stack is judged only if all its pieces are `wanted`."""

    poses: Snapshot
    locked: frozenset[str]
    wanted: frozenset[str]


def verdicts(layout: Layout, question: Question) -> Iterator[Verdict]:
    """Yield a verdict on each stack that is wanted, the largest first."""
    # The window imports this module, and is spared the time that SciPy takes to load.
    from sim.engine.statics.margins import touching_groups
    from sim.engine.statics.patches import SETTLED_TOUCH_MM, patches_of

    loose = {name: at for name, at in question.poses.items() if name not in question.locked}
    fixed = {name: at for name, at in question.poses.items() if name in question.locked}
    pieces = (each.replace(fixed_at=fixed.get(each.name, each.fixed_at)) for each in layout.pieces)
    layout = layout.replace(pieces=tuple(pieces))
    groups = touching_groups(loose, patches_of(layout, loose, SETTLED_TOUCH_MM))
    for names, patches in sorted(groups, key=lambda group: -len(group[0])):
        if question.wanted.issuperset(names):
            stack, supports = frozenset(names), frozenset(patch.b for patch in patches).difference(names)
            try:
                yield Verdict(stack, supports, *_judged(layout, {n: loose[n] for n in names}))
            except CannotJudgeError as error:
                yield Verdict(stack, supports, f"Statics cannot judge this. {error}", math.inf)


def _judged(layout: Layout, poses: Snapshot) -> tuple[str, float, tuple[JointMark, ...]]:
    """Return a sentence or two on a stack, the most tilt that it could hold, and its joints."""
    from sim.engine.statics.analysis import as_settled

    statics = as_settled(layout, poses)
    if not statics.stands:
        falling = statics.limits([0])[0].pieces or tuple(poses)
        return f"Statics finds no forces that can hold {falling[0]} as it lies.", -1, ()
    limit, joints = statics.weakest(), statics.joints()
    giving = [joint for joint in joints if {joint.piece, joint.on} in limit.joints]
    if limit.how == "rolled" and not giving:  # A piece that rolls neither parts nor slips.
        giving = [joint for joint in joints if joint.piece in limit.pieces]
    text = f"Holds at most {limit.tilt_deg:.1f}° of tilt."
    if not limit.pieces:
        text = "Statics finds no tilt that must bring this down."
    elif giving:
        joint = max(giving, key=lambda each: each.slipping if limit.how == "slid" else each.opening)
        support = "the table" if joint.on == TABLE else joint.on
        verb = PRESENT_TENSE[limit.how] if limit.how else "gives way"
        text += f" The weakest joint is {joint.piece} on {support}, where it {verb}."
    marks = (
        JointMark(j.corners_mm, j.at_mm, j.force_n, grade_of(j.opening, j.slipping), j in giving)
        for j in joints
    )
    return text, limit.tilt_deg, tuple(marks)


def serve(window: Channel) -> None:
    """Take a layout, and then answer each question with some verdicts and a None."""
    lower_priority(10)  # The window and the simulation come first.
    layout = window.receive()
    while True:
        question = window.receive()
        deadline = time.monotonic() + _BATCH_S
        for verdict in verdicts(layout, question):
            window.send(verdict)
            if time.monotonic() > deadline:
                break
        window.send(None)


class StackJudge:
    """The process that judges stacks. A thread talks to it, so that no call here waits for an answer."""

    def __init__(self, layout: Layout) -> None:
        self.answers: SimpleQueue[Verdict | None] = SimpleQueue()  # None ends the answer to a question.
        self._questions: SimpleQueue[Question | None] = SimpleQueue()
        self._child = Child(__name__, serve.__name__)
        Thread(target=self._talk, args=(layout,), daemon=True).start()

    @property
    def is_alive(self) -> bool:
        """Whether the process is still running."""
        return self._child.is_alive

    def ask(self, question: Question) -> None:
        """Queue a question."""
        self._questions.put(question)

    def close(self) -> None:
        """End the process."""
        self._questions.put(None)
        self._child.close()

    def _talk(self, layout: Layout) -> None:
        with suppress(OSError, EOFError):  # `is_alive` tells of a process that has ended.
            self._child.send(layout)
            while question := self._questions.get():
                self._child.send(question)
                while verdict := self._child.receive():
                    self.answers.put(verdict)
                self.answers.put(None)


class StackWatch:
    """Follows a table. It has each stack judged once that is at rest, and drops a verdict that is stale."""

    def __init__(self, layout: Layout, judge: StackJudge) -> None:
        self.verdicts: list[Verdict] = []
        self.is_waiting = False  # Whether some loose piece has no verdict.
        self._judge, self._rows = judge, layout.rows
        self._names = np.array([piece.name for piece in layout.moving], dtype=object)
        self._reach_mm = np.array(layout.reaches_mm)
        self._poses = np.full((len(self._names), 7), np.nan)  # Each is as it was when it last moved.
        self._moved_at = np.full(len(self._names), -math.inf)
        self._locked: frozenset[str] = frozenset()
        self._asked_at, self._is_asking = -math.inf, False

    def follow(self, poses: Array, locked: Collection[str], in_hand: Collection[str], now: float) -> None:
        """Take in the table as it is at a time in seconds."""
        poses = poses[: len(self._names)].copy()
        poses[self._rows_of(in_hand)] = np.nan
        changed = self._has_moved(poses)
        changed[self._rows_of(self._locked.symmetric_difference(locked))] = True
        self._poses[changed], self._moved_at[changed], self._locked = poses[changed], now, frozenset(locked)
        if changed.any():
            self.verdicts = [each for each in self.verdicts if not self._disturbs(changed, each)]
        while not self._judge.answers.empty():
            if (verdict := self._judge.answers.get()) is None:
                self._is_asking = False
            elif not self._disturbs(self._moved_at > self._asked_at, verdict):
                self.verdicts.append(verdict)
        present = ~np.isnan(poses[:, 0])
        unjudged = present.copy()
        unjudged[self._rows_of(self._locked.union(*(each.pieces for each in self.verdicts)))] = False
        self.is_waiting = bool(unjudged.any())
        wanted = unjudged & (now - self._moved_at > _STILL_S)
        if wanted.any() and not self._is_asking and now - self._asked_at > _STILL_S:
            self._asked_at, self._is_asking = now, True
            lying = {
                self._names[row]: pose(poses[row, :3], poses[row, 3:]) for row in np.flatnonzero(present)
            }
            self._judge.ask(Question(lying, self._locked, frozenset(self._names[wanted])))

    def chief(self, pointed: str | None) -> Verdict | None:
        """Return the verdict on the stack that is pointed at, or else on the weakest.

        A piece that lies by itself, such as a stray marble, is passed over if there is a larger stack.
        """
        return min(
            self.verdicts,
            key=lambda each: (
                pointed not in each.pieces,
                len(each.pieces) == 1,
                each.supports <= {TABLE} and len(each.pieces) == 1,
                not each.joints,
                each.tilt_deg,
            ),
            default=None,
        )

    def _rows_of(self, names: Collection[str]) -> list[int]:
        return [self._rows[name] for name in names if name in self._rows]

    def _has_moved(self, poses: Array) -> NDArray[np.bool_]:
        before = self._poses
        # A quaternion and its negative are the same rotation.
        signs = np.sign(np.vecdot(poses[:, 3:], before[:, 3:]))[:, None]
        turns = 2 * np.linalg.norm(poses[:, 3:] - signs * before[:, 3:], axis=1)
        moved_mm = np.linalg.norm(poses[:, :3] - before[:, :3], axis=1) + turns * self._reach_mm
        moved: NDArray[np.bool_] = (moved_mm > _STILL_MM) | (np.isnan(poses[:, 0]) != np.isnan(before[:, 0]))
        return moved

    def _disturbs(self, changed: NDArray[np.bool_], verdict: Verdict) -> bool:
        """Say whether any piece that has changed was part of a stack, bore it, or might now touch it."""
        if changed[self._rows_of(verdict.pieces | verdict.supports)].any():
            return True
        own = self._rows_of(verdict.pieces)
        apart_mm = np.linalg.norm(self._poses[changed, None, :3] - self._poses[own, :3], axis=2)
        return bool((apart_mm < self._reach_mm[changed, None] + self._reach_mm[own] + 1).any())
