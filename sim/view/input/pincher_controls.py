"""The controls that every game played with the pincher shares."""

from collections.abc import Mapping
from typing import ClassVar

from sim.core.pointer import Aim, GripPhase, Pointer
from sim.core.records import Checkpoint, Event
from sim.live.protocol import Frame
from sim.view.input.pincher import PincherMouse
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.aim_marker import AimMarker
from sim.view.render.orbit import Orbit
from sim.view.ui.widgets import BAD, GOLD, GOOD, INK

# Lines for `Help.keys`.
PINCHER_KEYS = (
    ("{Hold left button|Click, and click again}", "Lower the pincher and grip"),
    ("… and {drag|move} up", "Lift, until the piece hangs clear"),
    ("… and wheel, {zoom_in} {zoom_out}", "Move it farther or nearer"),
    ("… and {slow}", "Move slowly"),
    ("{turn_left}  {turn_right}", "Turn the pincher"),
)

_UNANSWERED_S = 0.6  # a click that has started no grip by now was on nothing
_CLICK_LOUDNESS = 0.5


class PincherControls(PlayControls):
    """Works the pincher with the mouse, and shows where it will land. A game need only add its `help`.

    A game that reports an event of kind "gripped" or "missed" has its bots' jaws click too.
    """

    # The colour of an event's text, by its kind. Any other kind is plain.
    event_colours: ClassVar[Mapping[str, str]] = {"removed": GOOD, "fell": BAD, "missed": GOLD}

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        self.renderer = context.table_view.renderer
        self.in_control = False  # the mouse has the pincher
        self.gripping = False  # a "gripped" event has come, and the jaws have not opened since
        pincher = self.renderer.layout.pincher
        assert pincher, "a pincher game's layout has a pincher"
        self._jaw_length_mm = self.renderer.layout.shapes[pincher.shape].below()
        self._marker = AimMarker(self.renderer)
        self._mouse = PincherMouse(context.window)
        self._sent: Pointer | None = None
        self._last_phase: GripPhase | None = None
        self._unanswered_s = 0.0

    @property
    def holding(self) -> bool:
        """Whether the player is pressing to grip."""
        return self._mouse.pressed

    def destroy(self) -> None:
        """Stop listening to the mouse."""
        self._mouse.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Start a move with the pincher untwisted and empty."""
        self.gripping = False
        self._mouse.new_move()

    def hear(self, event: Event) -> None:
        """Show the event's text, unless it is "gripped" or "over", and note a grip."""
        if event.kind in ("gripped", "missed") and not self.in_control:  # a bot's jaws
            self.context.speaker.play("pincher", _CLICK_LOUDNESS)
        if event.kind == "gripped":
            self.gripping = True
        elif event.kind != "over":
            self.context.say(event.text, self.event_colours.get(event.kind, INK))

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Send the pointer, show the aim, and click as the jaws close. It gives no advice."""
        pointer = self._mouse.pointer(orbit, seconds)
        if pointer and pointer != self._sent:
            self._sent = pointer
            self.context.send(pointer)
        self.in_control = frame.phase is not None
        self.gripping &= frame.phase is not GripPhase.HOVERING
        ignored = self._mouse.pressed and frame.phase in (None, GripPhase.HOVERING)
        self._unanswered_s = self._unanswered_s + seconds if ignored else 0
        if self._unanswered_s > _UNANSWERED_S:
            self._mouse.unlatch()
        self._show_aim(frame)
        if frame.phase is GripPhase.CLOSING and self._last_phase is not GripPhase.CLOSING:
            self.context.speaker.play("pincher", _CLICK_LOUDNESS)
        self._last_phase = frame.phase
        return ""

    def rest(self) -> None:
        """Forget the press, and hide the aim."""
        self.in_control = self._mouse.pressed = False
        self.renderer.recolour(None, {})
        self._marker.show(None)

    def aim_to_show(self, frame: Frame) -> Aim | None:
        """Return the aim to mark on the table: the frame's, until the jaws start to close."""
        return frame.aim if frame.phase in (GripPhase.HOVERING, GripPhase.DESCENDING) else None

    def is_target(self, piece: str) -> bool:
        """Say whether a piece lights up when it is aimed at. Every moving piece does."""
        return piece in self.renderer.layout.rows

    def tints(self) -> Mapping[str, str]:
        """Return a colour for each piece that is to be drawn in one other than its own."""
        return {}

    def _show_aim(self, frame: Frame) -> None:
        aim = self.aim_to_show(frame)
        piece = aim.piece if aim else None
        self.renderer.recolour(piece if piece and self.is_target(piece) else None, self.tints())
        if piece:
            self._marker.show(aim, frame.poses[-1, 2] - self._jaw_length_mm)
        else:
            self._marker.show(None)
