"""Dreaming Dragon's controls: the pincher, advice and help, the hints, the lesson and the dragon's noises."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Vector
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.egg_placement import THE_REST
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.rules import SET_DOWN_S, State
from sim.games.dreaming_dragon.schema import DREAMING_DRAGON, EGG, LIZARD
from sim.games.dreaming_dragon.view.eggs import EggMarks
from sim.games.dreaming_dragon.view.final_page import final_page, turns_of
from sim.games.dreaming_dragon.view.hints import Hints
from sim.games.dreaming_dragon.view.lesson import Guide
from sim.games.dreaming_dragon.view.overlay import DragonOverlay
from sim.live import start_simulation
from sim.live.protocol import Frame, HintRequest, PlayInput
from sim.pincher.pointer import Aim, GripPhase
from sim.processes import Child
from sim.view.input.pincher_controls import PINCHER_KEYS, PincherControls
from sim.view.input.play_controls import PlayContext
from sim.view.render.orbit import Orbit
from sim.view.ui.layout import Button, place
from sim.view.ui.pages import Buttons, Help
from sim.view.ui.widgets import BAD, GOLD, Layer

_RULES = (
    "Take turns to lift a lizard off the dragon. Each is a point, and so is any that comes hooked to it.",
    "Whatever falls ends your turn. Each fallen egg costs you a point; a fallen lizard goes to the box.",
    f"Pull slowly, since a jerk flings the eggs. If one rides up, you have {SET_DOWN_S} seconds to lower it.",
    "Letting go ends your turn too, and so does closing on nothing three times.",
    "When the last lizard is off, the best score wins.",
)
HELP = Help(_RULES, (*PINCHER_KEYS, ("{hint}", "Hint: tint the lizards by risk")))

SET_IT_DOWN = "Move down to lower it. Letting go on the pile costs only your turn."

_WAIT = "{Keep holding…|Closing…}"

_BETWEEN_SNORES_S = 6.5
_SNORE_LOUDNESS = 0.14


def trouble(layout: Layout, frame: Frame) -> str:
    """Return why the pincher cannot grip where it is aimed, or nothing if it can."""
    aim = frame.aim
    if not (frame.phase is GripPhase.HOVERING and aim and aim.piece) or aim.clear:
        return ""
    if layout.by_name[aim.piece].kind == EGG:
        return "That is an egg. Leave it be, or hold {brush} and brush it aside."
    return "No room for the jaws. Try another spot, or hold {brush} to brush."


def next_step(state: State, frame: Frame, gripping: bool) -> str:
    """Return what to do next on a player's first turn, or that a bot is choosing."""
    aim, phase, mover = frame.aim, frame.phase, state.seats[state.mover]
    if state.over or not phase:
        choosing = mover.bot and not (state.over or frame.under_way)
        return f"{mover.name} is choosing a lizard…" if choosing else ""
    if state.turns >= len(state.seats):
        return ""
    if phase is GripPhase.HOVERING and aim and aim.clear:
        return "{Press and hold the left button|Click} to grip it."
    if phase is GripPhase.HOVERING:
        return "Point at a lizard with no egg on it."
    if gripping:
        return "{Keep holding, and drag|Move the mouse} up slowly until it hangs well clear."
    return "Nothing in the jaws. {Release|Click}, and try again." if phase is GripPhase.HOLDING else _WAIT


def laying_advice(frame: Frame, gripping: bool) -> str:
    """Return what to do next while eggs are placed by hand."""
    if frame.phase is GripPhase.HOVERING:
        on_an_egg = frame.aim and frame.aim.piece
        return "{Press and hold|Click} to pick it up." if on_an_egg else "Point at an egg on the table."
    if frame.phase is GripPhase.HOLDING and gripping and not (frame.aim and frame.aim.clear):
        return "Carry the egg inside the dotted line. It cannot stay outside."
    if frame.phase is GripPhase.HOLDING and gripping:
        return "Point at a hollow among the lizards, and {release|click} to set the egg down."
    if frame.phase is GripPhase.HOLDING:
        return "Nothing in the jaws. {Release|Click}, and try again."
    return _WAIT if frame.phase in (GripPhase.DESCENDING, GripPhase.CLOSING) else ""


class DragonControls(PincherControls):
    """Adds hints, advice, placing the eggs and the dragon's noises to the pincher's controls."""

    help = HELP
    waiting = "Building the pile…"
    event_colours: ClassVar = {**PincherControls.event_colours, "riding": BAD, "strayed": GOLD}

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        self._checkpoint: Checkpoint | None = None
        self._state: State | None = None
        self._hints: Hints | None = None
        self._hint_process: Child | None = None  # kept waiting, since one takes a second to start
        overlay = context.table_view.overlay
        assert isinstance(overlay, DragonOverlay), "the overlay is this game's"
        self._eye, self._awake, self._next_snore_s = overlay.eye, False, 1.0
        self._egg_marks = EggMarks(self.renderer)
        self._guide = Guide(context) if context.match.guided else None
        self._for_turns = Button("Hint", self._toggle_hints, 0.22)
        self._for_laying = Button("Place the rest for me", self._lay_the_rest, 0.52)
        for button in self._for_turns, self._for_laying:
            place(context.hud, button, (1, -1), (0.03, 0.132))
        self._for_laying.show(False)
        context.keys.on("hint", self._toggle_hints)

    def destroy(self) -> None:
        """Stop the snoring, the lesson and any hint worker."""
        super().destroy()
        self.context.speaker.stop("snore")
        if self._guide:
            self._guide.destroy()
        self._drop_hints()
        if self._hint_process:
            self._hint_process.close()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Drop the last move's hints, and offer the button that suits this one."""
        super().begin(checkpoint)
        self._checkpoint, self._state = checkpoint, state_of(checkpoint)
        self._egg_marks.ringed = ()
        self._drop_hints()
        self._for_laying.show(self._laying)
        self._for_turns.show(not self._laying)
        if self._guide:
            self._guide.begin(checkpoint)

    def hear(self, event: Event) -> None:
        """Show the event, and ring any egg that it warns of."""
        super().hear(event)
        self._egg_marks.hear(event)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Work the pincher and the lesson, and return the hints' legend or a line of advice."""
        if self._hints:
            self._hints.update()
        elif self.in_control and not self._hint_process:
            self._hint_process = start_simulation()
        on_the_controls = super().update(frame, orbit, seconds)
        self._egg_marks.show(frame.poses, self._laying)
        self._snore(seconds)
        if self._guide and self._guide.dismissed:
            self._guide.destroy()
            self._guide = None
        if self._guide:
            self._guide.update(frame, self.gripping, orbit, seconds)
        if self._hints and frame.phase is GripPhase.HOVERING:
            return self._hints.legend(self.context.window.settings.colour_blind)
        if self._egg_marks.ringed and self.in_control and not self.is_parked:
            return SET_IT_DOWN
        if self._state is None or self.is_parked or (self.is_brushing and not self._laying):
            return on_the_controls
        if self._laying:
            return laying_advice(frame, self.gripping)
        return trouble(self.renderer.layout, frame) or on_the_controls or self._next_step(self._state, frame)

    def rest(self) -> None:
        """Hide the marks on the eggs too."""
        super().rest()
        self._egg_marks.show(None)

    def focus(self, frame: Frame) -> Vector | None:
        """Return nothing while eggs are placed, since an egg follows the pointer's line of sight."""
        return None if self._laying else super().focus(frame)

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw who has won, and the story of the game."""
        context, turns = self.context, turns_of(self.context.history(), self.renderer.layout)
        return (
            final_page(context.window, self._state, turns, context.replay, choices) if self._state else None
        )

    def aim_to_show(self, frame: Frame) -> Aim | None:
        """Return the aim to mark, which stays while an egg is carried to its place."""
        return frame.aim if self._laying else super().aim_to_show(frame)

    def is_target(self, piece: str) -> bool:
        """Say whether a piece is a lizard, or an egg while eggs are being placed."""
        return piece in self.renderer.layout.names(EGG if self._laying else LIZARD)

    def tints(self) -> Mapping[str, str]:
        """Return each lizard's colour of risk, while hints are shown."""
        return self._hints.tints if self._hints else {}

    @property
    def _laying(self) -> bool:
        return bool(self._state and self._state.laying)

    def _next_step(self, state: State, frame: Frame) -> str:
        return "" if self._guide else next_step(state, frame, self.gripping)

    def _snore(self, seconds: float) -> None:
        """Snore now and then, and snort on waking."""
        speaker = self.context.speaker
        awake = bool(self._eye and self._eye.is_open)
        if awake and not self._awake:
            speaker.stop("snore")
            speaker.play("snort", 0.5)
        self._awake = awake
        self._next_snore_s = 1.0 if awake else self._next_snore_s - seconds
        if self._next_snore_s < 0:
            self._next_snore_s = _BETWEEN_SNORES_S
            speaker.play("snore", _SNORE_LOUDNESS)

    def _lay_the_rest(self) -> None:
        if self._checkpoint and self._laying:
            self.context.send(PlayInput(self._checkpoint.moves, THE_REST))

    def _toggle_hints(self) -> None:
        if self._hints:
            self._drop_hints()
        elif self._checkpoint and self.in_control and not self._laying:
            layout, seed = self.renderer.layout, self.context.match.seed
            ready, self._hint_process = self._hint_process, None
            self._hints = Hints(HintRequest(DREAMING_DRAGON, layout, seed, self._checkpoint), ready)

    def _drop_hints(self) -> None:
        if self._hints:
            self._hints.destroy()
            self._hints = None
