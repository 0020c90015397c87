"""Steps a table on which anything may be stacked, with settings chosen from its loads and its movement."""

import math
from collections import deque

import numpy as np

from sim.engine.bullet.clock import StepSettings
from sim.engine.bullet.solver import Solver
from sim.engine.forms import Form
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.stepping.energy import BOUNCY, EnergyGuard
from sim.engine.stepping.firmness import Firmness
from sim.engine.stepping.loads import Loads, loads_of
from sim.engine.stepping.members import Members
from sim.engine.stepping.motion import HEAVY, MOST_RECOVERY, Motion, MotionGauge
from sim.engine.stepping.rolling import Rolling
from sim.engine.stepping.shortfalls import Shortfalls

# A stack sways unless the recovery is under (1 − warm start) / warm start.
_WARM_START = 0.75
_FEWEST_SUBSTEPS, _FEWEST_ITERATIONS = 8, 12
_TALL_SUBSTEPS = 24  # that a stack's loads ask for
_FEW_PIECES = 8  # so few can afford twice both, which those with no friction anchors need against creep
_ITERATIONS_A_RATIO = 3  # a force crosses a light piece in about as many iterations as the mass ratio
_ITERATIONS_UNANCHORED = 20  # the same, for a piece under a roller, which would otherwise creep
_MOST_SWEEPS = 2000  # iterations times pieces
_LEAST_RECOVERY_PER_S = 20.0
_MEMORY = 4  # ticks or surveys: a piece is slow at the top of a bounce, and a struck stack hops
_SHIFTED_MM = 0.2
_SURVEY_TICKS, _SHIFTING_SURVEY_TICKS = 30, 4


class StackStepper:
    """Gives each tick the least work that holds the stacks within a millimetre and keeps pieces apart."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self.steps = 0
        self._solver = solver
        self._layout = layout
        self._rolling = Rolling(solver, layout)
        self._firmness = Firmness()
        self._shortfalls = Shortfalls(layout.physics)
        self._motions = deque([Motion()], maxlen=_MEMORY)
        self._stiffnesses = deque([0.0], maxlen=_MEMORY)
        self._loads = Loads()
        self._unanchored: set[str] = set()
        self._new: set[str] = set()
        self._ticks_since_survey = 0
        self._roller_ratio = 0.0  # the greatest load of a roller on a loose piece, with that piece's own as 1
        self._poses: Array = np.empty((0, 7))
        self._count_members()

    def tick(self, poses: Array, settled: bool, pincher_mm: float | None) -> Array:
        """Choose the settings, resist what rolls, take the substeps, and return the poses."""
        solver = self._solver
        if self._new or len(solver.bodies) != len(self._members.names):
            self._count_members()
        members, velocities, was_lively = self._members, solver.velocities(), bool(self._motions[-1].substeps)
        if not members.names:
            return self._poses
        new = np.fromiter(map(self._new.__contains__, members.names), bool)
        motion = self._gauge.read(self._poses, velocities, new, self._layout.physics.gravity_mm_s2)
        self._motions.append(motion)
        self._new.clear()
        if self._survey_is_due(calming=was_lively and not motion.substeps):
            self._survey()
        torques, care = self._resist_rolling(velocities)
        settings, work = self._settings(care)
        self.steps = settings.substeps
        self._shortfalls.note(members.names, self._loads, motion, settings)
        guard = None
        if settings.bounces and members.restitutions.max() > BOUNCY:
            guard = EnergyGuard(solver, members, self._poses, velocities, 1 / (self.steps * TICKS_PER_SECOND))
        solver.step(settings, self.steps, torques)
        self._poses = solver.poses()
        if guard:
            guard.take_back_any_gain(self._poses)
        self._firmness.follow(self._poses[:, :3], not settings.bounces, self._loads.laden, work, self._shaky)
        return self._poses

    def follow(self, travels_mm2: Array | None) -> None:
        """Do nothing: velocities are read afresh, since a bounce within a tick hides from the poses."""

    def preload(self) -> None:
        """Do nothing: `Firmness` takes up a new stack's weight in its first ticks."""

    def add(self, name: str) -> None:
        """Have the new piece measured at the next tick, and treated as one that may fall."""
        self._new.add(name)
        self._unanchored.discard(name)
        self._rolling.forget(name)

    def warnings(self) -> list[str]:
        """Return what has been too fast, too heavy or too tall, naming the pieces."""
        return self._shortfalls.sentences()

    def _count_members(self) -> None:
        self._members = Members(self._layout, self._solver.bodies)
        self._gauge = MotionGauge(self._members, self._layout.physics.stride_mm)
        self._poses = self._solver.poses()
        self._unanchored &= self._solver.bodies.keys()
        self._solver.find_contacts()
        self._survey()

    def _survey_is_due(self, calming: bool) -> bool:
        self._ticks_since_survey += 1
        if calming or self._ticks_since_survey >= _SURVEY_TICKS:
            return True
        is_time = self._ticks_since_survey >= _SHIFTING_SURVEY_TICKS
        return is_time and bool(np.abs(self._poses[:, :3] - self._surveyed).max() > _SHIFTED_MM)

    def _survey(self) -> None:
        members, gravity_mm_s2 = self._members, self._layout.physics.gravity_mm_s2
        self._loads = loads_of(members, self._poses[:, 2], self._solver.contact_forces(), gravity_mm_s2)
        self._stiffnesses.append(self._loads.stiffness)
        self._surveyed, self._ticks_since_survey = self._poses[:, :3], 0
        # Hulls lose a contact point now and then, which jolts a tall stack. Those with more corners already
        # get the substeps to bear that.
        is_tall = self._loads.stiffness > _FEWEST_ITERATIONS * (_TALL_SUBSTEPS * TICKS_PER_SECOND) ** 2
        self._shaky = is_tall and any(members.forms[row] is Form.FOUR_CORNERED for row in self._loads.laden)
        # A lone cylinder or hull rocks from one contact point to the next, and anchors would trip it.
        self._rocking = {
            name
            for row, name in enumerate(members.names)
            if members.is_convex[row] and members.forms[row] is not Form.BOX and row not in self._loads.laden
        }

    def _resist_rolling(self, velocities: Array) -> tuple[list[tuple[str, Array]], int]:
        """Set which pieces have friction anchors. Return the torques, and a factor on the least work."""
        rollers, remade = self._rolling.rollers(self._members, self._poses)
        self._unanchored.difference_update(remade)
        # Bullet anchors a contact if either piece asks for it, and an anchor drives a roller on.
        unanchored, torques, members = {*self._rocking, *rollers}, [], self._members
        self._roller_ratio = 0.0
        for name in rollers:
            touched, own = self._rolling.resist(name, self._members, velocities)
            for other in touched & members.rows.keys():
                unanchored.add(other)
                ratio = members.grams[members.rows[name]] / members.grams[members.rows[other]]
                self._roller_ratio = max(self._roller_ratio, 1 + ratio)
            torques += own
        for name in sorted(unanchored ^ self._unanchored):
            self._solver.set_anchored(name, name not in unanchored)
        self._unanchored = unanchored
        creeps = len(self._members.names) <= _FEW_PIECES and bool(self._rocking.difference(rollers))
        return torques, 2 if creeps else 1

    def _settings(self, care: int) -> tuple[StepSettings, float]:
        """Return the coming tick's settings, and the work that the loads alone would make of it."""
        physics, loads, firmness = self._layout.physics, self._loads, self._firmness.factor
        ratio = max(
            loads.burden * (loads.mass_ratio > HEAVY), *(motion.mass_ratio for motion in self._motions)
        )
        for_ratio = min(
            max(_ITERATIONS_A_RATIO * ratio * (ratio > HEAVY), _ITERATIONS_UNANCHORED * self._roller_ratio),
            _MOST_SWEEPS / len(self._members.names),
        )
        iterations = physics.solver_iterations or int(
            min(max(_FEWEST_ITERATIONS * care, loads.burden / 3, for_ratio), _MOST_SWEEPS)
        )
        for_loads = math.sqrt(max(self._stiffnesses) / iterations) / TICKS_PER_SECOND
        at_rest = math.ceil(max(for_loads, _FEWEST_SUBSTEPS * care))
        # In a plain substep, finding the contacts takes about as long as solving them.
        work = at_rest * len(self._members.names) * (1 + iterations / _FEWEST_ITERATIONS) / 2
        for_motion = max(motion.substeps for motion in self._motions)
        recovery = min(motion.recovery for motion in self._motions)
        # Stiffness goes as the recovery times the square of the substeps, so one makes up for the other.
        wanted = max(
            at_rest * firmness,
            for_motion,
            for_loads * math.sqrt(MOST_RECOVERY / recovery),
        )
        fewest, most = physics.substep_range
        substeps = max(math.ceil(min(wanted, most)), fewest)
        enough = MOST_RECOVERY * (for_loads * firmness / substeps) ** 2
        recovery = min(recovery, max(enough, _LEAST_RECOVERY_PER_S / (substeps * TICKS_PER_SECOND)))
        return StepSettings(substeps, iterations, recovery, _WARM_START, bounces=for_motion > 0), work
