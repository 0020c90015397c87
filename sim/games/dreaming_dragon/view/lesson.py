"""The guided first turns: what to say next, from what the player has done. Needs no Panda3D."""

from typing import NamedTuple

from sim.core.pointer import GripPhase
from sim.core.records import Player
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.rules import Attempt
from sim.games.dreaming_dragon.view.pull import Pull
from sim.live.protocol import Frame
from sim.scene.load import load_scene
from sim.session.match import LEARNER, Match
from sim.view.render.orbit import Orbit

STEPS = 6
_LOOKING_S = 12.0  # the first step can simply be waited out
_LOOKED_DEG = 20.0


class LessonCard(NamedTuple):
    """What the lesson says at one step. Its text goes through `Settings.spell`."""

    step: int  # past the last once the lesson is over
    title: str
    text: str
    gauge: bool = False  # the pull's speed is shown under the text


_LOOK = LessonCard(
    1,
    "Look around",
    "The dragon sleeps under lizards and its eggs. Drag with the right button to circle it; "
    "{reset_view} brings you back.",
)
_POINT = LessonCard(
    2, "Choose a lizard", "Point at the ringed lizard, or any with no egg on it, until two white marks show."
)
_GRIP = LessonCard(
    3,
    "Grip it",
    "{Press the left button and keep it down|Click once}. The pincher comes down on the marks, and closes.",
)
_EMPTY = LessonCard(
    3, "Nothing in the jaws", "{Release the button|Click to open them}, and try another spot."
)
_LIFT = LessonCard(
    4,
    "Pull slowly",
    "{Keep holding, and move|Move} the mouse up until the lizard hangs free. A slow pull lets the eggs "
    "slide off and settle; a jerk flings them. Keep the bar short of the mark.",
    gauge=True,
)
_TILT = LessonCard(
    5,
    "Grip from the side",
    "Where an egg blocks the top of a lizard, the pincher leans by itself. You can lean it too: "
    "press {tilt_near} twice, point at a lizard until the marks are white, and grip.",
)
_UPRIGHT = LessonCard(
    5,
    "That is from above",
    "Lift this one clear. Then press {tilt_near} twice before you grip the next, so that the pincher leans.",
)
_SLIDE = LessonCard(
    6,
    "Slide it out",
    "Draw the lizard slowly the way that the pincher leans, and then up. That is how one comes out from "
    "under an egg. The wheel moves it nearer or farther.",
    gauge=True,
)
_DONE = LessonCard(
    STEPS + 1,
    "You have the knack",
    "Every lizard scores one, and every egg that you drop costs one. When the last lizard is off, "
    "the best score wins. Hold {brush} to brush a piece aside. "
    "{hint} gives a hint, and {undo} takes a turn back.",
)


def lesson_match() -> Match:
    """Return the lesson's match: a thin pile and one player."""
    return Match(
        load_scene(overrides=["lizards.count=9", "eggs.count=4"]), 3, (Player(name=LEARNER),), guided=True
    )


class Lesson:
    """How far the player has got. It is `done` after one safe, slow lift, and then one from the side."""

    def __init__(self, layout: Layout) -> None:
        self.pull = Pull(layout)
        self.done = False
        self._layout = layout
        self._first_view: Orbit | None = None
        self._looking_s = _LOOKING_S
        self._task = _POINT
        self._fault = ""

    def judge(self, attempt: Attempt | None) -> None:
        """Take in the outcome of the turn that was being watched: go on, or note what went wrong."""
        pull, self.pull = self.pull, Pull(self._layout)
        if attempt is None or self.done:
            return
        self._fault = _fault(attempt, pull)
        if not self._fault:
            self.done = self._task is _TILT and pull.from_the_side
            self._task = _TILT

    def card(self, frame: Frame, gripping: bool, orbit: Orbit, seconds: float) -> LessonCard:
        """Return the card for what the player is doing, `seconds` after the last call."""
        if self.done:
            return _DONE
        first = self._first_view = self._first_view or orbit
        circled = abs(orbit.heading_deg - first.heading_deg) + abs(orbit.pitch_deg - first.pitch_deg)
        self._looking_s -= seconds
        if circled > _LOOKED_DEG or frame.phase not in (None, GripPhase.HOVERING):
            self._looking_s = 0
        if self._looking_s > 0:
            return _LOOK
        if gripping:
            if frame.phase is GripPhase.HOLDING:
                self.pull.watch(frame)
            return _LIFT if self._task is _POINT else _SLIDE if self.pull.from_the_side else _UPRIGHT
        if frame.phase is GripPhase.HOLDING:
            return _EMPTY._replace(step=max(_EMPTY.step, self._task.step))
        if self._task is _POINT and frame.aim and frame.aim.clear:
            return _GRIP
        return (
            LessonCard(self._task.step, "Try again", f"{self._fault} {self._task.text}")
            if self._fault
            else self._task
        )


def _fault(attempt: Attempt, pull: Pull) -> str:
    """Return what was wrong with a turn, or nothing if it was a safe, slow lift."""
    if attempt.fallen_eggs:
        return "A fallen egg ends the turn, and costs a point." + " Pull more slowly." * pull.jerked
    if not attempt.removed:
        return "The turn ends if the lizard slips or you let go. Its body gives the best grip."
    return "That was a jerk, which on a full pile flings eggs. Take one slowly." * pull.jerked
