"""The guided first turns: judges the player's pulls, chooses what to say next, and shows it on a card."""

import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from sim.core.contest import FRIENDLY
from sim.core.definition import Hint
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Vector, vector
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.games.dexterity.bots import riders_on, safest_grips
from sim.games.dexterity.game import Dexterity
from sim.games.dexterity.rules import Attempt
from sim.games.dreaming_dragon.state import eggs_among, state_of
from sim.live.protocol import Frame, HintRequest, Undo
from sim.live.transport import Transport
from sim.pincher.pointer import GripPhase
from sim.session.ladder import ladder
from sim.session.match import LEARNER, Match
from sim.view.input.pincher_controls import SIDE_GRIP_DEG, pincher_pose
from sim.view.input.play_controls import LessonCard, LessonGuide, PlayContext, step_bar
from sim.view.render.marks import Halo
from sim.view.render.orbit import Orbit
from sim.view.ui.layout import Button, Column, Drawing, Row, Text, heading, place
from sim.view.ui.outlines import Rect
from sim.view.ui.widgets import BAD, BUTTON, DARK, FAINT, GOOD, INK, Layer, panel, rgba

JERK_MM_S = 160.0  # three times the pace of a careful lift

_SPAN_TICKS = ticks(0.2)  # a mouse moves in steps, so speed is judged over this long
_PULL_MM = 40.0  # farther out, the lizard has left the pile, and speed does no harm there

STEPS = 7
_LOOKING_S = 12.0  # the first step can simply be waited out
_LOOKED_DEG = 20.0

_CAPTION_WIDTH = 0.78  # A caption this wide clears the card in a 4:3 window.
_HALO_MM, _GRIP_HALO_MM, _EGG_HALO_MM = 15.0, 6.0, 11.0
_EGG_HALO_COLOUR = "#5fd4ff"
_GAUGE_WIDTH = 0.6
_GAUGE_MARK = 0.65  # A pull becomes a jerk at this share of the gauge's width.


class PullWatch:
    """One grip's speed and tilt, from the frames in which it holds a lizard."""

    def __init__(self, layout: Layout) -> None:
        self.speed_mm_s = 0.0
        self.jerked = False
        self.from_the_side = False
        self._layout = layout
        self._start: Vector | None = None
        self._lately: deque[tuple[int, Vector]] = deque()

    def watch(self, frame: Frame) -> None:
        """Take in a frame in which the lizard is gripped."""
        now = pincher_pose(self._layout, frame.poses)
        if now is None or (self._lately and self._lately[-1][0] == frame.tick):
            return
        if self._start is None:
            self._start, self.from_the_side = now.tip, now.lean_deg >= SIDE_GRIP_DEG
        self._lately.append((frame.tick, now.tip))
        while len(self._lately) > 1 and frame.tick - self._lately[1][0] >= _SPAN_TICKS:
            self._lately.popleft()
        tick, was = self._lately[0]
        self.speed_mm_s = math.dist(was, now.tip) * TICKS_PER_SECOND / max(frame.tick - tick, _SPAN_TICKS)
        self.jerked |= self.speed_mm_s > JERK_MM_S and math.dist(was, self._start) < _PULL_MM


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
    "Draw the lizard slowly the way that the pincher leans, and then up. "
    "The wheel moves it nearer or farther.",
    gauge=True,
)
_RESCUE = LessonCard(
    7,
    "Rescue an egg",
    "The egg in the blue ring lies on a lizard. "
    "Grip in the white ring, and ease the lizard out so that the egg stays on the dragon.",
)
_EASE = LessonCard(
    7,
    "Watch the egg",
    "Ease the lizard out, very slowly. Stop whenever the egg moves, and let it settle.",
    gauge=True,
)
_LOWER = LessonCard(
    7,
    "It is riding up!",
    "Move the mouse down until the egg lies on the pile again. "
    "Then draw the lizard away sideways, or let go.",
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
    return ladder().lesson.match(LEARNER)._replace(contest=FRIENDLY, guided=True)


class Rescue(NamedTuple):
    """The lizards on which an egg lies, with the best place to grip one of them, and the egg on that one."""

    lizards: tuple[str, ...]
    place: Vector
    egg: str


def rescue_at(game: Dexterity, checkpoint: Checkpoint) -> Rescue | None:
    """Return the rescue that a turn offers, or None if no egg lies on a lizard that the jaws can reach."""
    with game.begin(checkpoint).world as world:
        pile = game.arena.survey(world)
        laden = tuple(lizard for lizard in pile.targets if riders_on(pile, lizard))
        grips = safest_grips(pile, laden, np.random.default_rng(0)) if laden else ()
        grip = next((grip for grip in grips if grip.reachable), None)
        return grip and Rescue(laden, vector(grip.centre), riders_on(pile, grip.piece)[0])


class Lesson:
    """How far the player has got. It is `done` after a safe, slow lift, one from the side, and a rescue."""

    def __init__(self, layout: Layout) -> None:
        self.pull = PullWatch(layout)
        self.done = False
        self._layout = layout
        self._first_view: Orbit | None = None
        self._looking_s = _LOOKING_S
        self._task = _POINT
        self._fault = ""
        self._is_riding = self._was_set_down = False

    @property
    def asks_for_a_rescue(self) -> bool:
        """Whether the player has only an egg to rescue now."""
        return self._task is _RESCUE and not self.done

    def hear(self, event: Event) -> None:
        """Note that an egg rides up, or has been set down."""
        if event.kind in ("riding", "unloaded"):
            self._is_riding, self._was_set_down = event.kind == "riding", event.kind == "unloaded"

    def judge(self, attempt: Attempt | None, laden: Collection[str] = ()) -> None:
        """Take in the outcome of the turn that was being watched: go on, or note what went wrong.

        An egg lay on each of the `laden` lizards when that turn began.
        """
        pull, self.pull = self.pull, PullWatch(self._layout)
        was_set_down, self._is_riding, self._was_set_down = self._was_set_down, False, False
        if attempt is None or self.done:
            return
        self._fault = _fault(attempt, pull)
        if self._task is _RESCUE:
            is_freed = not self._fault and not set(laden).isdisjoint(attempt.removed)
            self.done = is_freed or (was_set_down and not eggs_among(attempt.fallen))
            self._fault = self._fault or "No egg lay on that one."
        elif not self._fault:
            self._task = _RESCUE if self._task is _TILT and pull.from_the_side else _TILT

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
            if self._task is _RESCUE:
                return _LOWER if self._is_riding else _EASE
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


def _fault(attempt: Attempt, pull: PullWatch) -> str:
    """Return what was wrong with a turn, or nothing if it was a safe, slow lift."""
    if eggs_among(attempt.fallen):
        return "A fallen egg ends the turn, and costs a point." + " Pull more slowly." * pull.jerked
    if not attempt.removed:
        return "The turn ends if the lizard slips or you let go. Its body gives the best grip."
    return "That was a jerk, which on a full pile flings eggs. Take one slowly." * pull.jerked


class Guide(LessonGuide):
    """The lesson's card and its rings: round a safe lizard, or round an egg to rescue and its lizard."""

    def __init__(self, context: PlayContext, game: Dexterity) -> None:
        super().__init__(context)
        self._game = game
        self._rescue: Rescue | None = None
        self._egg_halo = Halo(context.table_view.renderer, _EGG_HALO_COLOUR)
        self._lesson = Lesson(context.table_view.renderer.layout)
        self._halo = Halo(context.table_view.renderer, "#ffffff")
        self._hint_worker: Transport | None = None
        self._lizard: str | None = None
        self._gauge: NodePath | None = None
        self._turns = 0
        context.table_view.narrow_caption(_CAPTION_WIDTH)

    def destroy(self) -> None:
        """Remove the card and the ring, and stop the hint worker."""
        super().destroy()
        self._halo.show(None)
        self._egg_halo.show(None)
        self._context.table_view.narrow_caption(None)
        self._stop_hint_worker()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Tell the lesson how the last attempt went, and look for a safe lizard or an egg to rescue."""
        played, self._turns = checkpoint.turns > self._turns, checkpoint.turns  # An undo lowers the count.
        laden = self._rescue.lizards if self._rescue else ()
        self._lesson.judge(state_of(checkpoint).last if played else None, laden)
        self._stop_hint_worker()
        self._lizard = self._rescue = None
        if self._lesson.asks_for_a_rescue:
            self._rescue = rescue_at(self._game, checkpoint)
            if not self._rescue and checkpoint.moves:  # The first turn has one, so going back finds one.
                self._context.send(Undo())
        elif not self._lesson.done:
            layout, match = self._context.table_view.renderer.layout, self._context.match
            self._hint_worker = Transport(HintRequest(match.scene, layout, match.seed, checkpoint))

    def hear(self, event: Event) -> None:
        """Tell the lesson of an event of the turn."""
        self._lesson.hear(event)

    def update(self, frame: Frame, gripping: bool, orbit: Orbit, seconds: float) -> None:
        """Show the card for what the player is doing, and the ring once a safe lizard is known."""
        self._take_hints()
        card = self._lesson.card(frame, gripping, orbit, seconds)
        self._show_rings(frame, is_aiming=card.step > 1 and frame.phase is GripPhase.HOVERING)
        self._show(card)
        if self._gauge:
            pull = self._lesson.pull
            self._gauge.set_sx(min(max(_GAUGE_MARK * pull.speed_mm_s / JERK_MM_S, 0.01), 1))
            self._gauge.set_color(rgba(BAD if pull.jerked else GOOD))

    def _show_rings(self, frame: Frame, is_aiming: bool) -> None:
        rows, rescue, lizard = self._game.layout.rows, self._rescue, self._lizard
        if rescue:
            self._halo.show(np.array(rescue.place) if is_aiming else None, _GRIP_HALO_MM)
        else:
            self._halo.show(frame.poses[rows[lizard], :3] if is_aiming and lizard else None, _HALO_MM)
        self._egg_halo.show(frame.poses[rows[rescue.egg], :3] if rescue else None, _EGG_HALO_MM)

    def _take_hints(self) -> None:
        """Keep the first safe lizard. If the worker finishes or crashes first, none is ringed."""
        for message in self._hint_worker.received() if self._hint_worker else ():
            if isinstance(message, Hint):
                if message.lost or not message.gained:
                    continue
                self._lizard = message.piece
            self._stop_hint_worker()
            return

    def _stop_hint_worker(self) -> None:
        if self._hint_worker:
            self._hint_worker.close()
            self._hint_worker = None

    def _draw(self, card: LessonCard) -> Layer:
        layer = Layer(self._context.window)
        layer.keep_under_pages()
        leave, self._gauge = self._context.leave, None
        if card.step > STEPS:
            foot = Row(
                Button("To the menu", leave, main=True, grow=1), Button("Keep going", self._dismiss, grow=1)
            )
        else:
            foot = Row(
                Text(f"Step {card.step} of {STEPS}", 0.036, FAINT, grow=1), Button("Skip", leave, 0.22)
            )
        gauge = Row(Text("Speed", 0.036, FAINT, grow=1), Drawing(self._draw_gauge, _GAUGE_WIDTH, 0.056))
        sheet = Column(
            step_bar(card.step, STEPS),
            heading(card.title, 0.058),
            Text(card.text, 0.044, wrap=True),
            gauge if card.gauge else None,
            foot,
            gap=0.026,
            padding=(0.045, 0.04),
            width=0.86,
            colour=DARK,
            radius=0.03,
        )
        place(layer, sheet, (1, 1))
        return layer

    def _draw_gauge(self, parent: NodePath, box: Rect) -> None:
        """Draw the gauge of the pull's speed, and keep its bar, which is scaled along X."""
        left, right, bottom, top = box
        track, mark = (left, right, bottom + 0.012, top - 0.012), _GAUGE_MARK * right
        panel(parent, track, BUTTON, 0.004)
        self._gauge = panel(parent, track, GOOD, 0.004)
        panel(parent, (mark - 0.003, mark + 0.003, bottom, top), INK)
