"""What the dragon adds to a dexterity game's controls: placing the eggs, the lesson and its noises."""

from typing import ClassVar

import numpy as np
from panda3d.core import NodePath

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Vector
from sim.games.dexterity.pile import Oval
from sim.games.dexterity.rules import SET_DOWN_S, State
from sim.games.dexterity.view.controls import WAIT, DexterityControls
from sim.games.dreaming_dragon.egg_placement import THE_REST
from sim.games.dreaming_dragon.schema import BACK
from sim.games.dreaming_dragon.state import waiting_eggs
from sim.games.dreaming_dragon.view.lesson import Guide
from sim.games.dreaming_dragon.view.overlay import DragonOverlay
from sim.live.protocol import Frame, PlayInput
from sim.pincher.pointer import Aim, GripPhase
from sim.view.input.pincher_controls import PINCHER_KEYS
from sim.view.input.play_controls import PlayContext
from sim.view.render.marks import dots, on_top
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer
from sim.view.sound import Cue
from sim.view.ui.layout import Button, place
from sim.view.ui.pages import Help
from sim.view.ui.widgets import DARK, GOLD, INK

_RULES = (
    "Take turns to lift a lizard off the dragon. Each is a point, and so is any that comes hooked to it.",
    "Whatever falls ends your turn. Each fallen egg costs you a point; a fallen lizard goes to the box.",
    f"Pull slowly, since a jerk flings the eggs. If one rides up, you have {SET_DOWN_S} seconds to lower it.",
    "Letting go ends your turn too, and so does closing on nothing three times.",
    "When the last lizard is off, the best score wins.",
)
HELP = Help(_RULES, (*PINCHER_KEYS, ("{hint}", "Hint: tint the lizards by risk")))

_SNORE, _GRUNT = Cue("snore", 0.14), Cue("snort", 0.25, 0.75)

_DOTS = 64
_DOT_MM = 1.1
_NEAR_THE_EDGE = 0.9  # This is a share of the distance from the back's middle to its edge.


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
    return WAIT if frame.phase in (GripPhase.DESCENDING, GripPhase.CLOSING) else ""


def _dotted_line(renderer: PieceRenderer, back: Oval) -> NodePath:
    """Return a hidden outline of the back, inside which eggs must be placed."""
    corners = renderer.layout.shapes[BACK].corners()
    outwardness = back.outwardness(corners)
    edge_mm = corners[outwardness >= _NEAR_THE_EDGE * outwardness.max(), 2].max()
    angles = np.linspace(0, 2 * np.pi, _DOTS, endpoint=False)
    oval = np.column_stack([np.cos(angles), np.sin(angles)]) * back.half_axes
    places = np.column_stack([oval, np.full(_DOTS, edge_mm)])
    line = renderer.root.attach_new_node("edge of the back")
    for layer, (colour, radius) in enumerate(((DARK, _DOT_MM + 0.6), (INK, _DOT_MM))):
        dotted = on_top(dots(places, radius), layer)
        dotted.reparent_to(line)
        dotted.set_color_scale(renderer.lighting.flat(colour))
    line.hide()
    return line


class DragonControls(DexterityControls):
    """Adds placing the eggs, the lesson and the dragon's noises to a dexterity game's controls."""

    event_colours: ClassVar = {**DexterityControls.event_colours, "strayed": GOLD}
    focus_mm = 200

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        overlay = context.table_view.overlay
        assert isinstance(overlay, DragonOverlay), "the overlay is this game's"
        self._sleep, self._breaths, self._was_restless = overlay.sleep, -1, False
        self._line = _dotted_line(self.renderer, self.game.arena.oval)
        self._guide = Guide(context, self.game) if context.match.guided else None
        self._for_laying = Button("Place the rest for me", self._lay_the_rest, 0.52)
        place(context.hud, self._for_laying, (1, -1), (0.03, 0.132))
        self._for_laying.show(False)

    def destroy(self) -> None:
        """Stop the snoring and the lesson."""
        super().destroy()
        self.context.speaker.stop("snore")
        if self._guide:
            self._guide.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Offer the button that suits this move."""
        super().begin(checkpoint)
        self._for_laying.show(self._laying)
        if self._laying:
            self._hint_button.show(False)
        if self._guide:
            self._guide.begin(checkpoint)

    def hear(self, event: Event) -> None:
        """Tell the lesson of the event too."""
        super().hear(event)
        if self._guide:
            self._guide.hear(event)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Work the pincher and the lesson, and return a line of advice."""
        advice = super().update(frame, orbit, seconds)
        self._line.show() if self._laying else self._line.hide()
        self._sleep.holds_its_breath = self.holding  # This leaves the drawing's time to the pincher.
        self._make_noises()
        if self._guide and self._guide.dismissed:
            self._guide.destroy()
            self._guide = None
        if self._guide:
            self._guide.update(frame, self.gripping, orbit, seconds)
        return laying_advice(frame, self.gripping) if self._laying and not self.is_parked else advice

    def rest(self) -> None:
        """Hide the outline of the back too."""
        super().rest()
        self._line.hide()

    def focus(self, frame: Frame) -> Vector | None:
        """Return nothing while eggs are placed, since an egg follows the pointer's line of sight."""
        return None if self._laying else super().focus(frame)

    def aim_to_show(self, frame: Frame) -> Aim | None:
        """Return the aim to mark, which stays while an egg is carried to its place."""
        return frame.aim if self._laying else super().aim_to_show(frame)

    def is_target(self, piece: str) -> bool:
        """Say whether a piece is a lizard, or an egg while eggs are being placed."""
        return piece in self.game.book.others if self._laying else super().is_target(piece)

    @property
    def _laying(self) -> bool:
        return bool(waiting_eggs(self._state))

    def _next_step(self, state: State, frame: Frame) -> str:
        return "" if self._guide else super()._next_step(state, frame)

    def _make_noises(self) -> None:
        """Snore with each breath, and grunt on stirring. The sound of waking goes with the fall's event."""
        speaker, sleep = self.context.speaker, self._sleep
        if sleep.stirred or sleep.woken:
            speaker.stop("snore")
            if not (self._was_restless or sleep.woken):
                speaker.play(*_GRUNT)
        elif sleep.breaths != self._breaths:
            speaker.play(*_SNORE)
        self._breaths, self._was_restless = sleep.breaths, bool(sleep.stirred or sleep.woken)

    def _lay_the_rest(self) -> None:
        if self._checkpoint and self._laying:
            self.context.send(PlayInput(self._checkpoint.moves, THE_REST))

    def _toggle_hints(self) -> None:
        if not self._laying:
            super()._toggle_hints()
