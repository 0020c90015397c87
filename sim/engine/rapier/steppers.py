"""Chooses how Rapier takes each tick of a heap, or of a table on which anything may be stacked."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from sim.engine.geometry import Array, Vector
from sim.engine.layout import JAWS, TICKS_PER_SECOND, Layout
from sim.engine.rapier.rolling import RollingResistance
from sim.engine.rapier.solver import PREDICTION_MM, Solver, StepSettings
from sim.engine.rest import RestDetector
from sim.engine.shapes import Box
from sim.engine.stepping.demands import BALL_GAP_MM, HEAVY_RATIO, Softness
from sim.engine.stepping.forms import Form, outline_of
from sim.engine.stepping.stacks import Stacks

_SPRING = 0.25  # Contacts are springs at this share of the rate of substeps. Stiffer ones are unstable.

_HEAP_SUBSTEPS = 12
_RECYCLE_MM = 0.1
_GRIP_ITERATIONS = 3  # With fewer, the jaws tremble, and a lizard that is held by its head can slip out.
_BLOCK_GRIP_ITERATIONS = 12  # With fewer, a block slowly rolls in the jaws, and jams in its slot.
_MOST_HEAP_ROUNDS = 24
_LONGEST_STRIDE_MM = 1.5
_MEMORY_TICKS = 2  # A piece is slow at the top of a bounce, so its travel is remembered this long.
_FIRST_FALL_MM = 1.3  # A piece falls this far from rest in one tick.
_SUBSTEPS_IN_FLIGHT = 48  # A bounce loses the height that the piece falls in one substep.
_WARNING_TICKS = 2  # A sleeper is woken this long before it may be struck.
_DRIFT_MM = 0.02  # A piece that goes less far in a tick is about to sleep itself.
_FALL_MM = 2.7  # In a tick a falling piece goes this much farther than in the last.

_SOFTNESS = Softness(
    compliance=1.4, between_boxes=1, leans=dict.fromkeys(Form, 0.02), most_sag_mm=0.7, most_squeeze=0.15
)
_STACK_SPRING = 0.2  # With a heap's springs, a tower or a deck of cards would shake for ever.
_CALM_RECYCLE_MM = 0.05  # Finding the contacts of a still stack afresh costs time, and shakes it.
_RIDGE_ITERATIONS = 2  # With one, friction holds a tilted house of cards past its limit.
_FEWEST_SUBSTEPS = 16
_MOST_SUBSTEPS = 1024
_MOST_HERTZ = 3000.0  # A stiffer spring would give less than single precision can tell, and so only shake.
_ELASTIC = 0.75  # A bounce counts as elastic above this restitution.
_BOUNCING_SUBSTEPS = 160
_BOUNCING_WORK = 8000  # A bounce gets at most this many substeps times pieces.
_WEIGHING_ROUNDS = 12


class HeapStepper:
    """Keeps the length of a substep fixed, and finds contacts as often as the movement needs."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        physics = layout.physics
        self.settings = StepSettings(1, 0, 1, 0)
        self.refinement = 1
        self._solver = solver
        self._rolling = RollingResistance(solver, layout)
        self._physics = physics
        self._names, self._rows = list(layout.rows), layout.rows
        self._rolls = np.array([layout.shapes[piece.shape].rolls for piece in layout.moving], dtype=bool)
        thicknesses = (
            outline_of(layout.shapes[key]).thickness for key in {each.shape for each in layout.moving}
        )
        self._stride_mm = physics.stride_mm or min([_LONGEST_STRIDE_MM, *(each / 2 for each in thicknesses)])
        self._travels_mm = deque([0.0], maxlen=_MEMORY_TICKS)
        self._sleepers: set[str] = set()

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> None:
        """Take a tick, and write the poses of the pieces that are awake into their rows."""
        solver = self._solver
        self._travels_mm.append(rest.farthest_mm)
        self._choose(max(*self._travels_mm, pincher_mm or 0))
        if pincher_mm is not None and solver.are_jaws_touching:
            self.settings = self.settings._replace(iterations=_GRIP_ITERATIONS)
        if pincher_mm is not None and solver.is_a_jaw_grounded:
            # Otherwise the friction that resists a closing jaw would drive it backwards along the ground.
            self.settings = self.settings._replace(firm_friction=True)
        if flying := self._flying(rest.travels_mm2):
            self._wake_in_the_way(flying, math.ceil(_WARNING_TICKS * (rest.farthest_mm + _FALL_MM)))
            self.settings = self.settings._replace(
                substeps=math.ceil(_SUBSTEPS_IN_FLIGHT / self.settings.rounds),
                prediction_mm=_LONGEST_STRIDE_MM + PREDICTION_MM,
            )
        if self._sleepers:
            self._wake_before_a_touch(rest, pincher_mm)
        solver.step(self.settings, self._rolling.torques())
        if awake := [name for name, body in solver.bodies.items() if not body.is_sleeping]:
            poses[list(map(self._rows.__getitem__, awake))] = solver.poses(awake)
        self._sleepers = solver.bodies.keys() - awake

    def _wake_before_a_touch(self, rest: RestDetector, pincher_mm: float | None) -> None:
        """Wake each sleeper that a jaw or a moving piece is about to touch.

        Rapier would wake it within the step, and leave its supports out of that step, so that it would sink.
        """
        solver = self._solver
        if pincher_mm is not None:
            self._wake_in_the_way(JAWS, math.ceil(_WARNING_TICKS * pincher_mm + 2 * PREDICTION_MM))
        if rest.travels_mm2 is None:
            return
        moving = {self._names[row] for row in np.flatnonzero(rest.travels_mm2 > _DRIFT_MM**2)}
        moving, sleepers = moving & solver.bodies.keys(), self._sleepers & solver.bodies.keys()
        reach_mm = math.ceil(_WARNING_TICKS * rest.farthest_mm + 2 * PREDICTION_MM)
        if len(moving) <= len(sleepers):  # Each question is slow, so the fewer pieces are asked.
            self._wake_in_the_way(moving, reach_mm)
            return
        for name in sorted(sleepers):
            if not moving.isdisjoint(solver.pieces_within(name, reach_mm)):
                solver.bodies[name].wake_up(True)

    def _flying(self, travels_mm2: Array | None) -> list[str]:
        """Return the round pieces that are falling freely."""
        if travels_mm2 is None or self._travels_mm[-1] < _FIRST_FALL_MM:
            return []
        quick = (self._names[row] for row in np.flatnonzero(self._rolls & (travels_mm2 > _FIRST_FALL_MM**2)))
        return [name for name in quick if name in self._solver.bodies and not self._solver.contacts(name)]

    def _wake_in_the_way(self, moving: Iterable[str], reach_mm: int) -> None:
        """Wake what some pieces may strike, since a blow that wakes a piece passes on too little speed."""
        solver = self._solver
        near = set().union(*(solver.pieces_within(name, reach_mm) for name in moving))
        for name in sorted(near & solver.bodies.keys()):
            solver.bodies[name].wake_up(True)

    def add(self, name: str) -> None:
        """Note that a new piece may be about to fall."""
        self._travels_mm.append(_FALL_MM)

    def note_speed(self, velocity_mm_s: Vector) -> None:
        """Note that a piece has been given a velocity, which its travel does not yet show."""
        self._travels_mm[-1] = max(self._travels_mm[-1], math.hypot(*velocity_mm_s) / TICKS_PER_SECOND)

    def take_weight(self) -> None:
        """Take a tick in short rounds, and stop every piece after each."""
        self._choose(4 * self._stride_mm)
        for _ in range(self.settings.rounds):
            self._solver.step(self.settings, rounds=1)
            for name in self._solver.bodies:
                self._solver.set_velocity(name)
        self._travels_mm.extend([0] * _MEMORY_TICKS)

    def _choose(self, travel_mm: float) -> None:
        physics, substeps = self._physics, _HEAP_SUBSTEPS
        if physics.steps_per_second and not physics.stride_mm:
            substeps = physics.steps_per_second // TICKS_PER_SECOND
        substeps *= self.refinement
        rounds = min(max(math.ceil(travel_mm / self._stride_mm), 1), _MOST_HEAP_ROUNDS)
        self.settings = StepSettings(
            rounds,
            math.ceil(substeps / rounds),
            1,
            _SPRING * substeps * TICKS_PER_SECOND,
            recycle_mm=_RECYCLE_MM,
        )


class StackStepper:
    """Gives each tick the substeps that the loads need, and finds contacts as often as the movement needs."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self.settings = StepSettings(1, 0, 1, 0)
        self.refinement = 1
        self.stacks = Stacks(solver, layout, _SOFTNESS)
        self._solver = solver
        self._layout, self._physics = layout, layout.physics
        self._rolling = RollingResistance(solver, layout)

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> Array:
        """Take a tick, and return the poses."""
        stacks, solver = self.stacks, self._solver
        has_changed = stacks.read(poses, not rest.has_settled, pincher_mm)
        if stacks.pieces.names:
            settings = self.settings = self._choose() if has_changed else self.settings
            if stacks.is_new:
                self._take_weight()
            substeps, torques = settings.rounds * settings.substeps, self._rolling.torques()
            stiffness = (substeps * TICKS_PER_SECOND) ** 2
            stacks.step(lambda wrenches: solver.step(settings, torques + wrenches), substeps, stiffness)
            if rest.travels_mm2 is not None:
                solver.mind_the_edge(solver.bodies, stacks.poses)
        return stacks.poses

    def add(self, name: str) -> None:
        """Note that a piece has a new body."""
        self.stacks.add(name)

    def note_speed(self, velocity_mm_s: Vector) -> None:
        """Do nothing, since the velocities of stacks are read after every disturbance."""

    def _take_weight(self) -> None:
        """Let new stacks sink on to their contacts, as if a hand had set them down gently."""
        stacks = self.stacks
        for name in sorted(stacks.margins.at_ridges if stacks.margins else ()):
            if stacks.pieces.is_convex[stacks.pieces.rows[name]] and isinstance(
                part := self._layout.shape_of(name).parts[0], Box
            ):
                self._solver.round_edges(name, part)
        if stacks.standing != list(self._solver.bodies):
            return
        substeps = self.settings.rounds * self.settings.substeps
        settings = self.settings._replace(rounds=math.ceil(substeps / 8), substeps=8)
        for _ in range(_WEIGHING_ROUNDS):
            self._solver.step(settings, rounds=1)
            for name in self._solver.bodies:
                self._solver.set_velocity(name)

    def _choose(self) -> StepSettings:
        stacks, physics = self.stacks, self._physics
        for_stiffness = math.sqrt(stacks.stiffness) * _SPRING / _STACK_SPRING / TICKS_PER_SECOND
        fewest, most = physics.substep_range if physics.steps_per_second else (1, _MOST_SUBSTEPS)
        substeps = max(math.ceil(min(max(for_stiffness, _FEWEST_SUBSTEPS), most)), fewest) * self.refinement
        rounds = min(
            max(math.ceil(stacks.for_motion), math.ceil(stacks.for_pincher), 1) * self.refinement,
            physics.substep_range[1],
        )
        ratio = max(stacks.loads.mass_ratio, *(motion.mass_ratio for motion in stacks.motions))
        iterations = physics.solver_iterations or (
            1 if ratio < HEAVY_RATIO else min(math.ceil(ratio / 5), 30)
        )
        is_gripping = bool(self._layout.pincher) and self._solver.are_jaws_touching
        if is_gripping:
            iterations = max(iterations, _BLOCK_GRIP_ITERATIONS)
        substeps = max(substeps, 2 * rounds) if self._rocks() else substeps
        hertz = min(_STACK_SPRING * substeps * TICKS_PER_SECOND, _MOST_HERTZ)
        if any(motion.has_bouncy_ball for motion in stacks.motions) and not physics.steps_per_second:
            # A bounce loses the height that the ball falls in one substep, which tells most if it is elastic.
            for_bounce = _BOUNCING_SUBSTEPS / (1.1 - stacks.pieces.restitutions.max())
            substeps = max(substeps, math.ceil(min(for_bounce, _BOUNCING_WORK / len(stacks.pieces.names))))
        settings = StepSettings(
            rounds, math.ceil(substeps / rounds), iterations, hertz, self._prediction_mm()
        )
        has_ridges = bool(stacks.margins and stacks.margins.at_ridges)
        if has_ridges:
            settings = settings._replace(iterations=max(iterations, _RIDGE_ITERATIONS))
        is_exacting = has_ridges or stacks.is_near_limit
        if is_exacting and self._solver.gravity[:2].any() and set(stacks.pieces.forms) == {Form.BOX}:
            # Recycled contacts let tilted boxes creep. Hulls keep them, since fresh ones topple arches early.
            return settings._replace(recycle_mm=0)
        is_calm = not (is_gripping or stacks.for_motion or is_exacting)
        return settings._replace(recycle_mm=_CALM_RECYCLE_MM) if is_calm else settings

    def _rocks(self) -> bool:
        return any(motion.rocks for motion in self.stacks.motions)

    def _prediction_mm(self) -> float:
        pieces = self.stacks.pieces
        # Foreseen contacts would take a little from an elastic bounce, and make a row of balls leave as one.
        is_exacting = pieces.is_ball.sum() > 2 or pieces.restitutions.max() > _ELASTIC
        if is_exacting and any(motion.has_bouncy_ball for motion in self.stacks.motions):
            return BALL_GAP_MM / 4
        return (
            _LONGEST_STRIDE_MM + PREDICTION_MM
            if self.stacks.for_motion
            else PREDICTION_MM + min(self.stacks.for_pincher, 1)
        )
