"""The controls that every game played with the pincher shares."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array, Vector, clamped, transform, vector
from sim.engine.layout import JAWS, Layout
from sim.engine.pincher import MAX_TILT_DEG
from sim.live.protocol import Dragged, Frame
from sim.pincher.pointer import Aim, GripPhase, Pointer
from sim.view.input.devices import NEARER_KEYS, MouseAndKeys
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.orbit import Orbit
from sim.view.render.pincher_marks import AimMarker, DropShadows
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
LEVEL_KEYS = (
    ("Click", "Tap a piece, to feel whether it is loose"),
    ("{Hold left button|Click} and {drag|move}", "Push it, or pull it if it sticks out"),
    ("… and {slow}", "Move slowly"),
    ("… and {release|click}", "Set it on top, where you point"),
    ("{close_view}", "Close view that follows the grip"),
)

_UNANSWERED_S = 0.6  # A click that starts no grip within this time has missed every piece.
_CLICK_LOUDNESS = 0.5
_AT_WORK = (
    GripPhase.DESCENDING,
    GripPhase.CLOSING,
    GripPhase.HOLDING,
    GripPhase.BRUSHING,
    GripPhase.CARRYING,
)

SIDE_GRIP_DEG = 10.0  # With less tilt than this, a grip counts as one from above.

_TWIST_DEG_S = 110.0
_TILT_STEP_DEG = 15.0
_TILT_KEYS = {"tilt_near": 1, "tilt_away": -1, "control-wheel_down": 1, "control-wheel_up": -1}
_WHEEL_STEP_MM = 3.0
# A lift that has run out of window goes on at this pace, until it is this high.
_PAST_THE_EDGE_MM_S, _WHOLE_LIFT_MM = 35.0, 140.0
_TOP_EDGE, _LEFT_BY_THE_TOP = 0.03, 0.3  # shares of the window's height
_FINE = 0.25
_UP = np.array([0, 0, 1.0])

PARKED = "The pincher is as you left it. {Press and hold|Click} to take it again."


class PincherPose(NamedTuple):
    """The point between the pincher's tips, and how far it leans from upright, whichever way."""

    tip: Vector
    lean_deg: float


def pincher_pose(layout: Layout, poses: Array) -> PincherPose | None:
    """Return the pose of a layout's pincher, or None if it is out of play."""
    jaws = poses[-len(JAWS) :]
    if not layout.pincher or np.isnan(jaws).any():
        return None
    tip = transform(jaws, (0, 0, -layout.shapes[layout.pincher.shape].below())).mean(axis=0)
    x, y, z = jaws[0, :3] - tip
    return PincherPose(vector(tip), math.degrees(math.atan2(math.hypot(x, y), z)))


class PincherMouse:
    """Reads the mouse and keys as a `Pointer`.

    While it grips, the mouse moves the pincher in the upright plane that faces the camera, and the wheel
    moves it farther or nearer. While it brushes, the mouse moves it level, and the wheel up or down.
    """

    def __init__(self, devices: MouseAndKeys) -> None:
        self.pressed = False
        self.parked = False  # True while a grip kept through a pause waits for the next press.
        self.brushing = False
        self.tilt_deg: float | None = None  # With None, the pincher chooses its own tilt.
        self._input = devices
        self._last = devices.pixel()
        self._drag = np.zeros(3)
        self._wheel_steps = 0
        self._twist = 0.0
        for button in ("mouse1", "control-mouse1"):  # Ctrl may still be down from tilting
            devices.on(button, self._press)
        devices.on("mouse1-up", self._release)
        for key, sign in NEARER_KEYS.items():
            devices.on(key, self._push, sign, repeat=True)
        for key, sign in _TILT_KEYS.items():
            devices.on(key, self._tilt, sign, repeat=True)
        devices.on("tilt_auto", self._tilt, None)

    def destroy(self) -> None:
        """Stop listening to the mouse and keys."""
        self._input.destroy()

    def new_move(self) -> None:
        """Undo the twist and the tilt, and end a grip that no button holds."""
        self._twist, self.tilt_deg = 0, None
        self.unlatch()

    def unlatch(self) -> None:
        """End a grip that a click began, or that is parked. One that is held ends with its button."""
        self.pressed &= not (self._input.click_to_grip or self.parked)
        self.parked = False

    def pause(self, keep_grip: bool) -> None:
        """Ignore all that the mouse has done since the last call, and either keep the grip or end it."""
        self._last, self._wheel_steps = self._input.pixel(), 0
        self.pressed = keep_grip
        self.parked = keep_grip and (
            self.parked or self._input.click_to_grip or not self._input.down("mouse1")
        )

    def pointer(self, orbit: Orbit, seconds: float) -> Pointer | None:
        """Return the pointer, `seconds` after the last call, or None until the mouse has been seen."""
        keys, pixel = self._input, self._input.pixel()
        moved, self._last = pixel - self._last, pixel
        speed = _FINE if keys.down("slow") else 1
        self._twist += keys.axis("turn_right", "turn_left") * _TWIST_DEG_S * seconds * speed
        if not self.pressed:
            self.brushing = keys.down("brush")
        elif not (self.parked or keys.down("mouse3")):
            self._drag += self._travel(moved, orbit) * speed
            # A pointer that has left the window was last seen some way inside it.
            at_the_top = pixel[1] <= keys.size[1] * (_TOP_EDGE if keys.has_pointer else _LEFT_BY_THE_TOP)
            if at_the_top and not self.brushing and 0 < self._drag[2] < _WHOLE_LIFT_MM:
                self._drag[2] += _PAST_THE_EDGE_MM_S * seconds * speed
        self._wheel_steps = 0
        if not (keys.has_pointer or pixel.any()):
            return None
        eye, sight = vector(orbit.eye), orbit.sight((pixel[0], pixel[1]), keys.size)
        return Pointer(
            eye, sight, self.pressed, vector(self._drag), self._twist, self.tilt_deg, self.brushing
        )

    def _travel(self, pixels: Array, orbit: Orbit) -> Array:
        """Return how far the pincher goes for a movement of the mouse, and the wheel's steps."""
        by_mouse, by_wheel = (orbit.away, _UP) if self.brushing else (_UP, orbit.away)
        right, down = pixels * orbit.mm_per_pixel(self._input.size) * self._input.sensitivity
        # Either way is foreshortened on the screen; allowing for it keeps the tips near the pointer.
        onward = -down / max(orbit.axes[2] @ by_mouse, 0.6)
        travel: Array = (
            orbit.axes[0] * right + by_mouse * onward + by_wheel * self._wheel_steps * _WHEEL_STEP_MM
        )
        return travel

    def _press(self) -> None:
        self._last = self._input.pixel()
        if self.parked:
            self.parked = False
        elif self.pressed and self._input.click_to_grip:
            self.pressed = False
        else:
            self.pressed, self.brushing, self._drag = True, self._input.down("brush"), np.zeros(3)

    def _release(self) -> None:
        self.pressed &= self._input.click_to_grip or self.parked

    def _push(self, sign: int) -> None:
        self._wheel_steps += sign

    def _tilt(self, sign: int | None) -> None:
        tilted = (self.tilt_deg or 0) + (sign or 0) * _TILT_STEP_DEG
        self.tilt_deg = clamped(tilted, -MAX_TILT_DEG, MAX_TILT_DEG) if sign else None


def pincher_advice(frame: Frame, pointer: Pointer, parked: bool) -> str:
    """Return a line for `Settings.spell` while the pincher is parked, brushing or tilted, or else none."""
    if frame.phase is None:
        return ""
    if parked:
        return PARKED
    if frame.phase is GripPhase.BRUSHING:
        return "Brushing: move the mouse to push pieces aside. It costs no try."
    if frame.phase is not GripPhase.HOVERING:
        return ""
    if pointer.brushing:
        return "Brushing: {press|click} beside a piece, and the jaws come down open."
    if pointer.tilt_deg is not None:
        held = f"Tilted {abs(pointer.tilt_deg):.0f}° along the piece" if pointer.tilt_deg else "Held upright"
        return held + ". {tilt_auto} lets it tilt by itself again."
    if frame.aim and frame.aim.clear and abs(frame.aim.landing.tilt_deg) >= SIDE_GRIP_DEG:
        return "The top is blocked, so the pincher will grip from the side."
    return ""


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
        self._is_level = self.renderer.layout.has_level_pincher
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
        if event.kind in ("gripped", "missed") and not self.in_control:  # Another player's jaws closed.
            self.context.speaker.play("pincher", _CLICK_LOUDNESS)
        self._has_fallen |= event.kind == "fell"
        if event.kind == "gripped":
            self.gripping = True
        elif event.kind == "removed" and self._has_fallen:
            self.context.say(event.text, GOLD)  # Something fell, so it is not shown as a success.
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
        if self._is_level:
            return PARKED * self.is_parked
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
        is_aiming = frame.phase in (GripPhase.HOVERING, GripPhase.DESCENDING, GripPhase.CARRYING)
        return frame.aim if is_aiming else None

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
