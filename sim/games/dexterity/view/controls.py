"""The controls of a dexterity game: the pincher, advice and help, and the hints."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from sim.core.records import Checkpoint, Event
from sim.games.dexterity import wording
from sim.games.dexterity.rules import Rulebook, State
from sim.games.dexterity.view.final_page import FinalPage
from sim.games.dexterity.view.hints import Hints
from sim.games.dexterity.view.overlay import DexterityOverlay
from sim.games.dexterity.view.rings import Rings
from sim.live import start_simulation
from sim.live.protocol import Frame, HintRequest
from sim.pincher.pointer import GripPhase
from sim.processes import Child
from sim.view.input.pincher_controls import LEVEL_KEYS, PINCHER_KEYS, PincherControls
from sim.view.input.play_controls import PlayContext
from sim.view.render.orbit import Orbit
from sim.view.ui.layout import Button, place
from sim.view.ui.pages import Buttons, Help
from sim.view.ui.widgets import BAD, GOLD, GOOD, Layer

SET_IT_DOWN = "Move down to lower it. Letting go on the pile costs only your turn."
_MOVED = "No room just there, so the jaws will close at the marks."

WAIT = "{Keep holding…|Closing…}"

_TOWER_STEPS: dict[GripPhase | None, str] = {
    GripPhase.HOVERING: "Click to tap it, and feel whether it is loose.",
    GripPhase.BRUSHING: "{Drag|Move the mouse} slowly to push it, until it sticks well out on the far side.",
    GripPhase.HOLDING: "{Drag|Move the mouse} slowly to pull it out.",
    GripPhase.CARRYING: "Point at a place on top, and {release|click} to set it there.",
}


def help_for(book: Rulebook) -> Help:
    """Return the help page's text for a game."""
    return Help(
        wording.rules_of(book),
        (
            *(LEVEL_KEYS if book.is_tower else PINCHER_KEYS),
            ("{hint}", f"Hint: tint the {wording.target(book).many} by risk"),
        ),
    )


def trouble(book: Rulebook, frame: Frame) -> str:
    """Return why the pincher cannot grip cleanly where it is aimed, or nothing if it can."""
    aim = frame.aim
    if not (frame.phase is GripPhase.HOVERING and aim and aim.piece):
        return ""
    if aim.clear:
        return f"The jaws would push {wording.named(book, aim.pushed)} here." if aim.pushed else ""
    if book.is_tower:
        return f"That {book.kind_of[aim.piece].noun.one} may not be taken. Choose one lower down."
    may_brush = not book.keys.foul_moved_mm
    if aim.piece in book.others:
        brush = ", or hold {brush} and brush it aside" * may_brush
        return f"That is {wording.named(book, [aim.piece])}. Leave it be{brush}."
    return "No room for the jaws. Try another spot" + ", or hold {brush} to brush" * may_brush + "."


def next_step(book: Rulebook, state: State, frame: Frame, gripping: bool) -> str:
    """Return what to do next on a player's first turn, or that a bot is choosing."""
    aim, phase, mover = frame.aim, frame.phase, state.seats[state.mover]
    target = wording.some(1, wording.target(book))
    if state.over or not phase:
        choosing = mover.bot and not (state.over or frame.under_way)
        return f"{mover.name} is choosing {target}…" if choosing else ""
    if book.is_tower:
        return _tower_step(book, frame) if state.turns < 3 * len(state.seats) else ""
    if state.turns >= len(state.seats) and (mover.taken or not book.keys.again_after_taking):
        return ""
    if phase is GripPhase.HOVERING and aim and aim.clear:
        return "{Press and hold the left button|Click} to grip it."
    if phase is GripPhase.HOVERING:
        load = f"no {wording.noun_for(book, book.others).one}" if book.others else "nothing"
        return f"Point at {target} with {load} on it."
    if gripping:
        return "{Keep holding, and drag|Move the mouse} up slowly until it hangs well clear."
    return "Nothing in the jaws. {Release|Click}, and try again." if phase is GripPhase.HOLDING else WAIT


def _tower_step(book: Rulebook, frame: Frame) -> str:
    if frame.phase is GripPhase.HOVERING and not frame.aim:
        return f"Point at {wording.some(1, wording.target(book))}. Drag with the right button to go round."
    if frame.phase is GripPhase.HOVERING and frame.aim and frame.aim.landing.gap_mm:
        return "It sticks out. {Press and hold|Click} to grip it, and drag slowly to pull."
    return _TOWER_STEPS.get(frame.phase, "")


class DexterityControls(PincherControls):
    """Adds hints, advice and the final page to the pincher's controls."""

    waiting = "Building the pile…"
    event_colours: ClassVar = {
        **PincherControls.event_colours,
        "riding": BAD,
        "foul": BAD,
        "loose": GOOD,
        "tight": GOLD,
    }

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        overlay = context.table_view.overlay
        assert isinstance(overlay, DexterityOverlay), "the overlay is this game's"
        self.game, self._overlay = overlay.game, overlay
        self._has_counted = False
        self._checkpoint: Checkpoint | None = None
        self._state: State | None = None
        self._hints: Hints | None = None
        self._hint_process: Child | None = None  # kept waiting, since one takes a second to start
        self._rings = Rings(self.renderer)
        self._hint_button = Button("Hint", self._toggle_hints, 0.22)
        place(context.hud, self._hint_button, (1, -1), (0.03, 0.132))
        self._hint_button.show(context.match.contest.aids)
        context.keys.on("hint", self._toggle_hints)

    def destroy(self) -> None:
        """Stop any hint worker."""
        super().destroy()
        self._drop_hints()
        if self._hint_process:
            self._hint_process.close()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Drop the last move's hints and rings."""
        super().begin(checkpoint)
        self._checkpoint, self._state = checkpoint, self.game.state_of(checkpoint)
        self._rings.ringed, self._has_counted = (), False
        self._hint_button.show(self.context.match.contest.aids and not self._state.over)
        self._drop_hints()

    def hear(self, event: Event) -> None:
        """Show the event, and ring any piece that it warns of."""
        super().hear(event)
        self._rings.hear(event)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Work the pincher, and return the hints' legend or a line of advice."""
        if self._hints:
            self._hints.update()
        elif self.in_control and self.context.match.contest.aids and not self._hint_process:
            self._hint_process = start_simulation()
        on_the_controls = super().update(frame, orbit, seconds)
        aim = self.aim_to_show(frame)
        self._rings.show(frame.poses, aim.pushed if aim and aim.clear else (), seconds)
        if self._hints and frame.phase is GripPhase.HOVERING:
            return self._hints.legend(self.context.window.settings.colour_blind)
        if self._rings.ringed and self.in_control and not self.is_parked:
            return SET_IT_DOWN
        if self._state is None or self.is_parked or self.is_brushing:
            return on_the_controls
        warning = trouble(self.game.book, frame)
        if warning and self._mouse.tilt_deg is not None:  # A tilt that the player chose may be the cause.
            return f"{warning}\n{on_the_controls}".strip()
        advice = warning or on_the_controls or self._next_step(self._state, frame)
        return advice or (_MOVED if frame.phase is GripPhase.HOVERING and aim and aim.moved_from else "")

    def rest(self) -> None:
        """Hide the rings too."""
        super().rest()
        self._rings.show(None)

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw who has won, and the story of the game. The scores are counted up the first time."""
        if self._state is None:
            return None
        counts, self._has_counted = self.context.window.settings.motion and not self._has_counted, True
        self._overlay.final_page = FinalPage(self.context, self.game, self._state, choices, counts)
        return self._overlay.final_page

    def is_highlight(self, event: Event) -> bool:
        """Say whether an event is a costly fall."""
        return event.kind == "fell" and not set(self.game.book.costly).isdisjoint(event.pieces)

    def is_target(self, piece: str) -> bool:
        """Say whether a piece may be taken."""
        return piece in self.game.book.targets

    def tints(self) -> Mapping[str, str]:
        """Return each target's colour of risk, while hints are shown."""
        return self._hints.tints if self._hints else {}

    def _next_step(self, state: State, frame: Frame) -> str:
        return next_step(self.game.book, state, frame, self.gripping)

    def _toggle_hints(self) -> None:
        if self._hints:
            self._drop_hints()
        elif self._checkpoint and self.in_control:
            match, ready, self._hint_process = self.context.match, self._hint_process, None
            request = HintRequest(match.scene, self.renderer.layout, match.seed, self._checkpoint)
            self._hints = Hints(self.game.book, request, ready)

    def _drop_hints(self) -> None:
        if self._hints:
            self._hints.destroy()
            self._hints = None
