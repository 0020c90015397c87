"""The guided first turn: what to say next, from what the player has done. Needs no Panda3D."""

from typing import NamedTuple

from sim.core.pointer import GripPhase
from sim.core.records import Player
from sim.games.dreaming_dragon.rules import Attempt
from sim.live.protocol import Frame
from sim.scene.load import load_scene
from sim.session.match import Match
from sim.view.render.orbit import Orbit

STEPS = 4
_LOOKING_S = 12.0  # the first step can simply be waited out
_LOOKED_DEG = 20.0


class LessonCard(NamedTuple):
    """What the lesson says at one step. Its text goes through `Settings.spell`."""

    step: int  # past the last once the lesson is over
    title: str
    text: str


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
    "Lift it clear",
    "{Keep holding, and move|Move} the mouse slowly up until the lizard hangs free. "
    "A ring warns of an egg that is starting to roll.",
)
_DONE = LessonCard(
    STEPS + 1,
    "That is a point!",
    "Every lizard scores one, and every egg that you drop costs one. When the last lizard is off, "
    "the best score wins. {hint} gives a hint, and {undo} takes a turn back.",
)


def lesson_match() -> Match:
    """Return the lesson's match: a thin pile, one player, and no recording."""
    return Match(
        load_scene(overrides=["lizards.count=7", "eggs.count=4"]), 3, (Player(name="Learner"),), guided=True
    )


class Lesson:
    """How far the player has got in the lesson. It is `done` once a lizard has been lifted safely."""

    def __init__(self) -> None:
        self._first_view: Orbit | None = None
        self._looking_s = _LOOKING_S
        self._point = _POINT
        self.done = False

    def judge(self, attempt: Attempt | None) -> None:
        """Take in a turn's outcome: end the lesson, or note what went wrong."""
        if attempt is None:
            return
        if attempt.fallen_eggs:
            why = "A fallen egg ends the turn, and costs a point."
        elif attempt.removed:
            self.done = True
            return
        else:
            why = "The turn ends if the lizard slips or you let go. Its body gives the best grip."
        self._point = LessonCard(_POINT.step, "Try again", f"{why} {_POINT.text}")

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
            return _LIFT
        if frame.phase is GripPhase.HOLDING:
            return _EMPTY
        return _GRIP if frame.aim and frame.aim.clear else self._point
