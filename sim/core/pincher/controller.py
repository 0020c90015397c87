"""Turns what the mouse does into pincher commands. It aims; it never holds, lifts or steadies a piece."""

import math
from collections.abc import Callable

import numpy as np

from sim.core.pincher.grips import HOVER_MM, Grip, grips_on
from sim.core.pincher.pile_geometry import PileGeometry
from sim.core.pointer import Aim, GripPhase, Pointer
from sim.engine.geometry import Array, vector
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World

_SLACK_MM = 3.0  # a pointer this near a thin limb is on it
_SEARCH_MM = 10.0  # how far along a piece the aim may shift to find room for the jaws
_DESCENT_MM_S = 110.0
_CLOSING_TICKS = ticks(0.25)
_MAX_TRAVEL_TICKS = ticks(2)
_BLOCKED_MM = 4.0  # lagging this far behind the hand, the jaws have been stopped
_CATCH_UP_MM_S = 70.0  # a drag made before the jaws closed is followed gently
_OVER_NOTHING_MM = 170.0  # the pincher follows the pointer no farther from the middle
_BARE_GAP_MM = 10.0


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
        self._grips: dict[str, list[Grip]] = {}
        self._aimed_for: Pointer | None = None
        self._command = self._pincher.state
        self._phase_ticks = 0
        self._released = False  # a button still down from the last turn is no press
        self._twist_at_press = 0.0
        self._head_start: Array = np.zeros(3)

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
                self._twist_at_press = pointer.twist_deg
                self._enter(GripPhase.DESCENDING)
        assert self.aim, "hovering comes first, and takes aim"
        match self.phase:
            case GripPhase.HOVERING:
                self._command = self._hover(self.aim.landing)
            case GripPhase.DESCENDING:
                self._command = self._descend(self.aim)
            case GripPhase.CLOSING if self._phase_ticks >= _CLOSING_TICKS:
                self._head_start = np.array(pointer.drag_mm, dtype=float)
                self._enter(GripPhase.HOLDING)
            case GripPhase.HOLDING:
                return self._dragged(pointer)
        return self._command

    def _enter(self, phase: GripPhase) -> None:
        if phase is not self.phase:
            self.phase, self._phase_ticks = phase, 0

    def _hover(self, landing: PincherCommand) -> PincherCommand:
        """Return the command that holds the pincher above the pile, over its landing place."""
        height = self._geometry.top_mm + HOVER_MM
        now = self._pincher.state
        if now.z < height - HOVER_MM + 2:  # straight up first, so as not to rake the pile
            return now._replace(z=min(now.z + 6, height), gap_mm=max(now.gap_mm, 8))
        return landing._replace(z=height)

    def _descend(self, aim: Aim) -> PincherCommand:
        """Return the command that lowers the jaws, and close them once they arrive or are stopped."""
        landing, now = aim.landing, self._pincher.state
        aligned = abs(math.remainder(now.yaw_deg - landing.yaw_deg, 180)) < 4
        over_it = aligned and math.dist(now[:2], landing[:2]) < 0.8
        started = self._command[:2] == landing[:2] and self._command.z < self._geometry.top_mm + HOVER_MM
        if not (over_it or started or self._phase_ticks > _MAX_TRAVEL_TICKS):
            return self._hover(landing)
        # The aim has allowed for pieces that the jaws will brush; anything else stops them at once.
        met = not aim.clear and any(contact.pressed for contact in self._world.jaw_contacts())
        lag = now.z - self._command.z - _DESCENT_MM_S / 24
        if met or lag > _BLOCKED_MM or now.z < landing.z + 0.3 or self._phase_ticks > 2 * _MAX_TRAVEL_TICKS:
            self._enter(GripPhase.CLOSING)
            return landing._replace(z=max(now.z - 0.3, landing.z), gap_mm=0)
        height = min(self._command.z, now.z) - _DESCENT_MM_S / TICKS_PER_SECOND
        return landing._replace(z=max(height, landing.z))

    def _dragged(self, pointer: Pointer) -> PincherCommand:
        """Return the command that makes the closed pincher follow the drag."""
        left = float(np.linalg.norm(self._head_start))
        self._head_start *= max(1 - _CATCH_UP_MM_S / TICKS_PER_SECOND / left, 0) if left else 0
        tip = np.array(self._command.tip) + np.array(pointer.drag_mm) - self._head_start
        return PincherCommand(
            *vector(tip), self._command.yaw_deg + pointer.twist_deg - self._twist_at_press, 0
        )

    def _take_aim(self, pointer: Pointer) -> None:
        """Update `aim` for the pointer, measuring the pile again if it may have moved."""
        if not self._geometry_is_current:  # the pile may have moved
            self._geometry, self._geometry_is_current = self._geometry_of(self._world), self._world.asleep
            self._grips.clear()
        elif pointer == self._aimed_for and self._world.asleep:
            self._precompute_grips()
            return
        self._geometry_is_current &= self._world.asleep
        self._aimed_for = pointer
        aim = self._aim_at(np.array(pointer.eye), np.array(pointer.direction))
        self.aim = aim._replace(landing=aim.landing._replace(yaw_deg=aim.landing.yaw_deg + pointer.twist_deg))

    def _precompute_grips(self) -> None:
        """Find and cache the grips of one more piece.

        Finding a piece's grips would cost a frame, so one is done each tick that the pointer rests.
        """
        if name := next((name for name in self._geometry.targets if name not in self._grips), None):
            self._grips[name] = grips_on(self._geometry, name)

    def _aim_at(self, eye: Array, direction: Array) -> Aim:
        """Return the aim for a line of sight: the handiest grip near it, or else a bare landing place."""
        geometry = self._geometry
        (surface,) = self._world.cast_at_fixed(eye[None], (eye + direction * 3000)[None])
        seen = geometry.sighted(eye, direction, _SLACK_MM)
        if seen is None or math.dist(eye, seen[1]) > math.dist(eye, surface) + 4 * _SLACK_MM:
            if surface[2] < 1 and direction[2] < 0:  # over the bare table, stay near the pointer on screen
                surface = eye + direction * (geometry.top_mm - eye[2]) / direction[2]
            x, y = surface[:2] * min(_OVER_NOTHING_MM / max(math.hypot(*surface[:2]), 1), 1)
            return Aim(PincherCommand(x, y, geometry.ground(np.array([[x, y]]))[0] + 1, 90, _BARE_GAP_MM))
        name, point = seen
        if name not in geometry.targets:
            x, y, z = self._world.pose_of(name)[:3]
            return Aim(PincherCommand(x, y, z, 90, _BARE_GAP_MM), name)
        if name not in self._grips:
            self._grips[name] = grips_on(geometry, name)

        def cost(grip: Grip) -> float:
            away = math.dist(grip.centre, point)
            return away + 1.5 * grip.awkwardness + 100 * (away > _SEARCH_MM)

        grip = min(self._grips[name], key=cost)
        return Aim(grip.command(), name, grip.reachable)
