"""Turns what the mouse does into pincher commands while eggs are set on the pile by hand."""

import math

import numpy as np

from sim.engine.geometry import Array, capped
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.limbs import Beads
from sim.engine.world import World
from sim.games.dreaming_dragon.egg_placement import LET_GO_MM
from sim.games.dreaming_dragon.pile import DragonArena, DragonContacts
from sim.games.dreaming_dragon.schema import EGG
from sim.pincher.controller import PincherController
from sim.pincher.grips import HOVER_MM, grips_on
from sim.pincher.motion import carrying, lowering
from sim.pincher.pointer import Aim, GripPhase, Pointer

_REACH_MM = 260.0  # An egg is carried no farther than this from the middle of the table.
_NEAR_MM = 7.0  # A pointer this near an egg is on it.
_MAX_LOWERING_TICKS = ticks(6)


class EggController(PincherController):
    """Turns the pointer into pincher commands that pick up an egg, carry it and set it down.

    It only steers the pincher: the egg stays in the jaws by friction.
    """

    def __init__(self, world: World) -> None:
        arena = DragonArena(world.layout)
        super().__init__(world, arena.survey)
        self._egg_mm = world.layout.shapes[EGG].reach()
        self._carried: PincherCommand | None = None
        self._back = arena.oval
        self._level_mm = (self._geometry.top_mm + arena.crest_mm) / 2

    def command(self, pointer: Pointer | None) -> PincherCommand:
        """Return the command for the coming tick. Releasing the button lowers a held egg."""
        if pointer is None:
            return super().command(pointer)
        pointer = pointer._replace(tilt_deg=0, brushing=False)  # An egg is carried upright.
        if self.phase is GripPhase.HOLDING and not pointer.pressed and DragonContacts(self._world).squeezed:
            self._enter(GripPhase.LOWERING)
        if self.phase is GripPhase.LOWERING:
            return self._lower()
        if self.phase is GripPhase.HOVERING:
            self._carried = None
            self._take_aim(pointer)
            if pointer.pressed and not (self.aim and self.aim.piece):
                self._released = False  # A press on anything but an egg does nothing.
        return super().command(pointer)

    def _precompute_grips(self) -> None:
        """Do nothing, since no lizard is gripped while eggs are placed."""

    def _aim_at(self, eye: Array, direction: Array) -> Aim:
        geometry = self._geometry
        offset = geometry.places - eye
        wide_by = np.linalg.norm(offset - (offset @ direction)[:, None] * direction, axis=1)
        wide_by[geometry.is_target] = np.inf
        if wide_by.min(initial=np.inf) > self._egg_mm + _NEAR_MM:
            return Aim(PincherCommand(*self._point_under_pointer(eye, direction), 0, 10))
        name = geometry.names[wide_by.argmin()]
        middle = geometry.places[wide_by.argmin()]
        grip = min(grips_on(geometry, name), key=lambda grip: math.dist(grip.centre, middle))
        # An egg that is held off its middle squirts out of the jaws.
        return Aim(grip.command()._replace(x=middle[0], y=middle[1]), name, grip.reachable)

    def _point_under_pointer(self, eye: Array, direction: Array) -> tuple[float, float, float]:
        """Return the point on the pile that is under the pointer.

        The pointer is followed at one level, so that the point does not jump at every gap.
        """
        point = eye + direction * max(eye[2] - self._level_mm, 0) / max(-direction[2], 1e-3)
        x, y = map(float, capped(point[:2], _REACH_MM))
        on_pieces = self._geometry.lift_to_clear(Beads(np.array([[x, y, 0]]), np.array([self._egg_mm / 2])))
        return x, y, max(on_pieces - self._egg_mm / 2, float(self._geometry.ground(np.array([[x, y]]))[0]))

    def _dragged(self, pointer: Pointer) -> PincherCommand:
        assert self.aim, "the egg was aimed at"
        yaw = self._command.yaw_deg + pointer.twist_deg - self._twist_at_press
        landing = PincherCommand(
            *self._point_under_pointer(np.array(pointer.eye), np.array(pointer.direction)), yaw, 0
        )
        on_the_back = bool(self._back.outwardness(np.array(landing.tip)) <= 1)
        self.aim = self.aim._replace(landing=landing, clear=on_the_back)
        return self._carry(landing)

    def _carry(self, landing: PincherCommand) -> PincherCommand:
        height_mm = self._geometry.top_mm + HOVER_MM + self._egg_mm
        self._carried = carrying(self._carried or self._command, landing, height_mm)
        return self._carried

    def _lower(self) -> PincherCommand:
        assert self.aim, "the egg was aimed at"
        self._phase_ticks += 1
        landing, held = self.aim.landing, self._carried or self._command
        if not DragonContacts(self._world).carried() and math.dist(held[:2], landing[:2]) < self._egg_mm:
            return self._let_go()
        if self._phase_ticks > _MAX_LOWERING_TICKS:
            return self._let_go()
        if math.dist(held[:2], landing[:2]) > 0.01:
            return self._carry(landing)
        self._carried = lowering(held, landing.z + 3 * self._egg_mm)
        return self._carried

    def _let_go(self) -> PincherCommand:
        self._enter(GripPhase.HOVERING)
        self._released = False
        now = self._pincher.state
        self._command = now._replace(gap_mm=now.gap_mm + LET_GO_MM)
        return self._command
