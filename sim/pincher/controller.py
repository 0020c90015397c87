"""Turns what the mouse does into pincher commands. It aims; it never holds, lifts or steadies a piece."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from sim.engine.geometry import Array, Vector, capped, clamped, vector
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.pincher import MAX_TILT_DEG
from sim.engine.world import World
from sim.pincher.grips import LimbGrip, grips_on, handiest_grips, pushed_by
from sim.pincher.motion import descent, hovering, landed
from sim.pincher.pile_geometry import PileGeometry
from sim.pincher.pointer import Aim, GripPhase, Pointer

_SLACK_MM = 3.0  # A pointer within this distance of a thin limb counts as pointing at it.
_SAME_PLACE_MM = 3.0  # A blade is 5 mm wide, so a grip this near still closes on the place pointed at.
_SEARCH_MM = 18.0  # The aim may shift this far if the jaws have no room any nearer.
_CLOSING_TICKS = ticks(0.25)
_EASING_MM = 0.1  # Jammed jaws are drawn back by this much at each tick.
_OVER_NOTHING_MM = 170.0  # Over the bare table, the pincher goes no farther than this from the middle.
_BARE_GAP_MM = 10.0


_SLOWEST_CATCH_UP_MM = 30.0 / TICKS_PER_SECOND  # This is 30 mm a second, as a distance in one tick.
_PAUSE_TICKS = 3  # A shorter gap in the pointer's movement is only the window's frame rate.


class PincherController:
    """A `PointerController` that hovers over the pile, grips on a press, and follows the drag."""

    def __init__(self, world: World, geometry_of: Callable[[World], PileGeometry]) -> None:
        assert world.pincher, "a turn has a pincher"
        self.phase = GripPhase.HOVERING
        self.aim: Aim | None = None
        self._world = world
        self._pincher = world.pincher
        self._geometry_of = geometry_of
        self._geometry = geometry_of(world)
        self._geometry_is_current = world.asleep
        self._grips: dict[str, list[LimbGrip]] = {}
        self._aimed_for: Pointer | None = None
        self._command = self._pincher.state
        self._phase_ticks = 0
        self._released = False  # A button still down from the last turn does not count as a press.
        self._twist_at_press = 0.0
        self._tilt_at_press = 0.0
        self._drag = Drag()
        self._descent: Iterator[PincherCommand] = iter(())

    def command(self, pointer: Pointer | None) -> PincherCommand:
        """Advance the grip by one tick of the pointer, and return the pincher's command."""
        if pointer is None:
            return self._command
        self._phase_ticks += 1
        if not pointer.pressed:
            self._released = True
            self._enter(GripPhase.HOVERING)
        if self.phase is GripPhase.HOVERING:
            self._take_aim(pointer)
            if pointer.pressed and self._released:
                self._press(pointer)
        assert self.aim, "hovering comes first, and takes aim"
        match self.phase:
            case GripPhase.HOVERING:
                self._command = hovering(self._pincher.state, self.aim.landing, self._geometry.top_mm)
            case GripPhase.DESCENDING:
                self._drag.wait(pointer.drag_mm)
                self._command = next(self._descent, None) or self._land(self.aim.landing)
            case GripPhase.CLOSING:
                self._drag.wait(pointer.drag_mm)
                self._command = self._eased(self._command)
                if self._phase_ticks >= _CLOSING_TICKS:
                    self._enter(GripPhase.HOLDING)
            case GripPhase.HOLDING | GripPhase.BRUSHING:
                return self._dragged(pointer)
        return self._command

    def _press(self, pointer: Pointer) -> None:
        self._twist_at_press, self._tilt_at_press = pointer.twist_deg, pointer.tilt_deg or 0
        assert self.aim, "the aim is taken before a press"
        self._drag = Drag()
        # If the aim is clear, its grip already allows for any piece that the jaws graze.
        self._descent = descent(self._world, self.aim.landing, self._geometry.top_mm, self.aim.clear)
        self._enter(GripPhase.DESCENDING)

    def _enter(self, phase: GripPhase) -> None:
        if phase is not self.phase:
            self.phase, self._phase_ticks = phase, 0

    def _land(self, landing: PincherCommand) -> PincherCommand:
        """End the descent, and return the command that closes the jaws or leaves them open to brush."""
        brushing = self._aimed_for is not None and self._aimed_for.brushing
        self._enter(GripPhase.BRUSHING if brushing else GripPhase.CLOSING)
        command = landed(self._pincher.state, landing)
        return command if brushing else command._replace(gap_mm=0)

    def _eased(self, closing: PincherCommand) -> PincherCommand:
        """Return the command drawn back a little if a jaw presses on the ground, where it would jam."""
        fixed = self._world.layout.fixed_names
        jammed = any(contact.pressed and contact.b in fixed for contact in self._world.jaw_contacts())
        return closing.drawn_back(closing.z + _EASING_MM) if jammed else closing

    def _dragged(self, pointer: Pointer) -> PincherCommand:
        """Return the command that makes the pincher follow the drag, and the keys that turn and tilt it."""
        start = self._command
        x, y, z = vector(start.tip + self._drag.follow(pointer.drag_mm))
        leaned = 0 if pointer.tilt_deg is None else pointer.tilt_deg - self._tilt_at_press
        tilt = start.tilt_deg + leaned * _facing(start.yaw_deg, np.array(pointer.direction))
        yaw = start.yaw_deg + pointer.twist_deg - self._twist_at_press
        return PincherCommand(x, y, z, yaw, start.gap_mm, clamped(tilt, -MAX_TILT_DEG, MAX_TILT_DEG))

    def _take_aim(self, pointer: Pointer) -> None:
        """Update `aim` for the pointer, measuring the pile again if it may have moved."""
        if not self._geometry_is_current:  # The pile may have moved.
            self._geometry, self._geometry_is_current = self._geometry_of(self._world), self._world.asleep
            self._grips.clear()
        elif pointer == self._aimed_for and self._world.asleep:
            self._precompute_grips()
            return
        self._geometry_is_current &= self._world.asleep
        self._aimed_for = pointer
        aim = self._aim_at(np.array(pointer.eye), np.array(pointer.direction))
        landing = aim.landing._replace(yaw_deg=aim.landing.yaw_deg + pointer.twist_deg)
        grips_a_target = aim.piece in self._geometry.targets and not pointer.brushing
        self.aim = aim._replace(
            landing=landing, pushed=pushed_by(self._geometry, landing) if grips_a_target else ()
        )

    def _precompute_grips(self) -> None:
        """Find and cache the grips of one more piece.

        Finding a piece's grips would cost a frame, so one is done each tick that the pointer rests.
        """
        if name := next((name for name in self._geometry.targets if name not in self._grips), None):
            self._grips[name] = handiest_grips(self._geometry, name)

    def _aim_at(self, eye: Array, direction: Array) -> Aim:
        """Return the aim for a line of sight: a grip on the piece there, or else a bare landing place."""
        geometry, pointer = self._geometry, self._aimed_for
        assert pointer, "the aim is taken for a pointer"
        (surface,) = self._world.cast_at_fixed(eye[None], (eye + direction * 3000)[None])
        seen = geometry.sighted(eye, direction, _SLACK_MM)
        if seen is None or math.dist(eye, seen[1]) > math.dist(eye, surface) + 4 * _SLACK_MM:
            # Over the bare table, the pincher stays near the pointer on the screen.
            if surface[2] < 1 and direction[2] < 0:
                surface = eye + direction * (geometry.top_mm - eye[2]) / direction[2]
            x, y = surface[:2] * min(_OVER_NOTHING_MM / max(math.hypot(*surface[:2]), 1), 1)
            z, tilt = geometry.ground(np.array([[x, y]]))[0] + 1, pointer.tilt_deg or 0
            return Aim(PincherCommand(x, y, z, 90, _BARE_GAP_MM, tilt * _facing(90, direction)))
        name, point = seen
        if name not in geometry.targets and not pointer.brushing:
            x, y, z = self._world.pose_of(name)[:3]
            return Aim(PincherCommand(x, y, z, 90, _BARE_GAP_MM), name)
        return self._aim_near(vector(point), self._grips_for(name, pointer))

    def _aim_near(self, point: Vector, grips: list[LimbGrip]) -> Aim:
        """Return the aim at a point on a piece, or at the nearest place with room if it has none."""
        away = {grip: math.dist(grip.centre, point) for grip in grips}
        nearest = sorted(grips, key=away.__getitem__)
        roomy = [grip for grip in nearest if grip.reachable and away[grip] < _SEARCH_MM]
        if not roomy:
            return Aim(nearest[0].command(), nearest[0].piece)
        here = [grip for grip in roomy if away[grip] <= max(_SAME_PLACE_MM, away[nearest[0]])]
        choices = sorted(here, key=lambda grip: away[grip] + grip.awkwardness) or roomy
        grip = next((each for each in choices if not pushed_by(self._geometry, each.command())), choices[0])
        return Aim(grip.command(), grip.piece, True, None if here else point)

    def _grips_for(self, name: str, pointer: Pointer) -> list[LimbGrip]:
        """Return a piece's grips at the pointer's tilt, or at whichever suits each place if it has none."""
        if pointer.tilt_deg is None:
            if name not in self._grips:
                self._grips[name] = handiest_grips(self._geometry, name)
            return self._grips[name]
        return [
            grip
            for way in (1, -1)
            for grip in grips_on(self._geometry, name, way * pointer.tilt_deg)
            if _facing(grip.yaw_deg, np.array(pointer.direction)) == way
        ]


def _facing(yaw_deg: float, sight: Array) -> int:
    """Return 1 if a heading points back along a line of sight, towards the eye, and otherwise -1."""
    yaw = math.radians(yaw_deg)
    return 1 if math.cos(yaw) * sight[0] + math.sin(yaw) * sight[1] <= 0 else -1


class Drag:
    """The pointer's movement since a press.

    The pincher cannot follow while its jaws come down and close. It catches up afterwards at the speed at
    which the mouse moved, so that a jerk stays a jerk and a slow pull stays slow.
    """

    def __init__(self) -> None:
        self._head_start: Array = np.zeros(3)
        self._path_mm = 0.0
        self._moving_ticks = 0
        self._ticks_since_moved = 0

    def wait(self, drag_mm: Vector) -> None:
        """Note one tick of the drag that the pincher cannot yet follow."""
        self._ticks_since_moved += 1
        if step := math.dist(drag_mm, self._head_start):
            self._path_mm += step
            self._moving_ticks += min(self._ticks_since_moved, _PAUSE_TICKS)
            self._head_start, self._ticks_since_moved = np.array(drag_mm, dtype=float), 0

    def follow(self, drag_mm: Vector) -> Array:
        """Return how far the pincher should have moved from where it closed, one tick later."""
        pace = max(self._path_mm / max(self._moving_ticks, 1), _SLOWEST_CATCH_UP_MM)
        self._head_start = self._head_start - capped(self._head_start, pace)
        return np.subtract(drag_mm, self._head_start)
