"""The controls that every game played with the pincher shares."""

import math
from collections.abc import Mapping
from typing import ClassVar

from sim.core.pointer import Aim, GripPhase, Pointer
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Vector
from sim.live.protocol import Dragged, Frame
from sim.view.input.devices import MouseAndKeys
from sim.view.input.pincher import PincherMouse
from sim.view.input.pincher_advice import pincher_advice
from sim.view.input.pincher_pose import pincher_pose
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.aim_marker import AimMarker
from sim.view.render.drop_shadows import DropShadows
from sim.view.render.orbit import Orbit
from sim.view.ui.widgets import BAD, GOLD, GOOD, INK

# Lines for `Help.keys`.
PINCHER_KEYS = (
    ("{Hold left button|Click, and click again}", "Lower the pincher and grip"),
    ("… and {drag|move} up", "Lift, until the piece hangs clear"),
    ("… and wheel, {zoom_in} {zoom_out}", "Move it farther or nearer"),
    ("… and {slow}", "Move slowly"),
    ("{turn_left}  {turn_right}", "Turn the pincher"),
    ("{tilt_away}  {tilt_near}, Ctrl+wheel", "Tilt it, to grip from the side"),
    ("{tilt_auto}", "Let it tilt by itself again"),
    ("Hold {brush} and {drag|click}", "Brush pieces aside with open jaws"),
    ("{close_view}", "Close view that follows the grip"),
)

_UNANSWERED_S = 0.6  # a click that has started no grip by now was on nothing
_CLICK_LOUDNESS = 0.5
_AT_WORK = (GripPhase.DESCENDING, GripPhase.CLOSING, GripPhase.HOLDING, GripPhase.BRUSHING)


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
        self.close_view = False  # the camera follows each grip
        self._marker, self._shadows = AimMarker(self.renderer), DropShadows(self.renderer)
        self._mouse = PincherMouse(MouseAndKeys(context.window))
        self._has_fallen = False
        self._sent: Pointer | None = None
        self._last_phase: GripPhase | None = None
        self._unanswered_s = 0.0
        context.keys.on("close_view", self._toggle_close_view)

    @property
    def holding(self) -> bool:
        """Whether the player is pressing to grip."""
        return self._mouse.pressed

    @property
    def is_brushing(self) -> bool:
        """Whether a press brushes, or would, in place of gripping."""
        return self._mouse.brushing

    @property
    def is_parked(self) -> bool:
        """Whether a grip has been kept through a pause, and waits for the player to take it again."""
        return self._mouse.parked

    def destroy(self) -> None:
        """Stop listening to the mouse."""
        self._mouse.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Start a move with the pincher untwisted, empty and tilting by itself."""
        self.gripping = self._has_fallen = False
        self._last_phase = None
        self._mouse.new_move()

    def hear(self, event: Event) -> None:
        """Show the event's text, unless it is "gripped" or "over", and note a grip."""
        if event.kind in ("gripped", "missed") and not self.in_control:  # a bot's jaws
            self.context.speaker.play("pincher", _CLICK_LOUDNESS)
        self._has_fallen |= event.kind == "fell"
        if event.kind == "gripped":
            self.gripping = True
        elif event.kind == "removed" and self._has_fallen:  # no cause for cheer
            self.context.say(event.text, GOLD)
        elif event.kind != "over":
            self.context.say(event.text, self.event_colours.get(event.kind, INK))

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Send the pointer, show the aim, and click as the jaws close. Return advice on the controls."""
        pointer = self._mouse.pointer(orbit, seconds)
        if pointer and pointer != self._sent:
            self._sent = pointer
            self.context.send(Dragged(pointer, seconds) if pointer.pressed else pointer)
        self.in_control = frame.phase is not None
        self.gripping &= frame.phase is not GripPhase.HOVERING
        ignored = self._mouse.pressed and frame.phase in (None, GripPhase.HOVERING)
        self._unanswered_s = self._unanswered_s + seconds if ignored else 0
        if self._unanswered_s > _UNANSWERED_S:
            self._mouse.unlatch()
        self._show_aim(frame, orbit)
        self._shadows.show(frame.drop_lines)
        if frame.phase is GripPhase.CLOSING and self._last_phase is not GripPhase.CLOSING:
            self.context.speaker.play("pincher", _CLICK_LOUDNESS)
        self._last_phase = frame.phase
        return pincher_advice(frame, self._sent, self.is_parked) if self._sent else ""

    def rest(self) -> None:
        """Keep a grip that is under way, forget any other press, and hide the marks."""
        self.in_control = False
        self._mouse.pause(keep_grip=bool(self._sent and self._sent.pressed) and self._last_phase in _AT_WORK)
        self.renderer.recolour(None, {})
        self._marker.hide()
        self._shadows.show(())

    def focus(self, frame: Frame) -> Vector | None:
        """Return the tips while a grip is under way in the close view. Aiming needs a still camera."""
        at_work = frame.phase in _AT_WORK if frame.phase else frame.under_way
        held = pincher_pose(self.renderer.layout, frame.poses) if self.close_view and at_work else None
        return held.tip if held else None

    def aim_to_show(self, frame: Frame) -> Aim | None:
        """Return the aim to mark on the table: the frame's, until the jaws start to close."""
        return frame.aim if frame.phase in (GripPhase.HOVERING, GripPhase.DESCENDING) else None

    def is_target(self, piece: str) -> bool:
        """Say whether a piece lights up when it is aimed at. Every moving piece does."""
        return piece in self.renderer.layout.rows

    def tints(self) -> Mapping[str, str]:
        """Return a colour for each piece that is to be drawn in one other than its own."""
        return {}

    def _toggle_close_view(self) -> None:
        self.close_view = not self.close_view
        now = "on, and follows each grip" if self.close_view else "off"
        self.context.say(f"The close view is {now}.", INK)

    def _show_aim(self, frame: Frame, orbit: Orbit) -> None:
        aim, brushing = self.aim_to_show(frame), self.is_brushing
        piece = aim.piece if aim and not brushing else None
        self.renderer.recolour(piece if piece and self.is_target(piece) else None, self.tints())
        if aim and (piece or brushing):
            self._marker.show(aim, math.dist(orbit.eye, aim.landing.tip), brushing)
        else:
            self._marker.hide()
