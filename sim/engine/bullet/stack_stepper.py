"""Steps a table on which anything may be stacked, with settings chosen from its loads and its movement."""

import math
from collections import deque
from collections.abc import Collection, Sequence

import numpy as np

from sim.engine.bullet.client import StepSettings
from sim.engine.bullet.corrections import BOUNCY, EnergyGuard, RollingResistance
from sim.engine.bullet.demands import (
    HEAVY_RATIO,
    MOST_ERP,
    Loads,
    Motion,
    MotionGauge,
    PieceMeasures,
    loads_of,
)
from sim.engine.bullet.forms import Form
from sim.engine.bullet.solver import Solver
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout, Physics
from sim.engine.rest import RestDetector

MAX_LOAD_RATIO = 300  # A piece can be relied on to carry this many times its own weight.

_WARM_START = 0.75  # A stack sways unless the ERP is under (1 − warm start) / warm start.
_FEWEST_SUBSTEPS, _FEWEST_ITERATIONS = 8, 12
_TALL_SUBSTEPS = 24  # A stack is tall if its loads ask for more substeps than this.
# A piece with no friction anchors creeps, so scenes this small then get twice the substeps and iterations.
_FEW_PIECES = 8
_ITERATIONS_A_RATIO = 3  # To cross a light piece, a force needs this many for each unit of mass ratio.
_ITERATIONS_UNANCHORED = 20  # A piece under a roller has no friction anchors, and needs this many instead.
_MOST_SWEEPS = 2000  # This limits the iterations times the pieces.
_LEAST_ERP_PER_S = 20.0
# A piece is slow at the top of a bounce, and a struck stack hops, so this many ticks and surveys are kept.
_MEMORY = 4
_SHIFTED_MM = 0.2
_SURVEY_TICKS, _SHIFTING_SURVEY_TICKS = 30, 4

_FIRST_BOOST, _MOST_BOOST, _SHAKY_BOOST = 4, 8, 2
_SPARE_WORK = 900  # A world keeps ahead of the clock with up to this many pieces times substeps in a tick.
_EASING_TICKS = (20, 40)
_LEAN_MM = 0.2

_TOO_SOFT = 2.0  # A stack with less than half of the stiffness that it asks for moves by over a millimetre.


class StackStepper:
    """Gives each tick the least work that holds the stacks within a millimetre and keeps pieces apart."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self.substeps = 0
        self._solver = solver
        self._layout = layout
        self._rolling = RollingResistance(solver, layout)
        self._boost = SubstepBoost()
        self._warnings = SolverWarnings(layout.physics)
        self._motions = deque([Motion()], maxlen=_MEMORY)
        self._stiffnesses = deque([0.0], maxlen=_MEMORY)
        self._loads = Loads()
        self._unanchored: set[str] = set()
        self._new: set[str] = set()
        self._ticks_since_survey = 0
        self._roller_ratio = 0.0  # This is the greatest load ratio of a loose piece that carries a roller.
        self._poses: Array = np.empty((0, 7))
        self._measure_pieces()

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> Array:
        """Choose the settings, resist what rolls, take the substeps, and return the poses."""
        solver = self._solver
        if self._new or len(solver.bodies) != len(self._pieces.names):
            self._measure_pieces()
        pieces, velocities, was_moving = self._pieces, solver.velocities(), bool(self._motions[-1].substeps)
        if not pieces.names:
            return self._poses
        new = np.fromiter(map(self._new.__contains__, pieces.names), bool)
        motion = self._gauge.read(self._poses, velocities, new, self._layout.physics.gravity_mm_s2)
        self._motions.append(motion)
        self._new.clear()
        if self._survey_is_due(calming=was_moving and not motion.substeps):
            self._survey()
        torques, work_factor = self._resist_rolling(velocities)
        settings, work = self._settings(work_factor)
        self.substeps = settings.substeps
        self._warnings.note(pieces.names, self._loads, motion, settings)
        guard = None
        if settings.bounces and pieces.restitutions.max() > BOUNCY:
            guard = EnergyGuard(
                solver, pieces, self._poses, velocities, 1 / (self.substeps * TICKS_PER_SECOND)
            )
        solver.step(settings, self.substeps, torques)
        self._poses = solver.poses()
        if guard:
            guard.take_back_any_gain(self._poses)
        self._boost.follow(self._poses[:, :3], not settings.bounces, self._loads.laden, work, self._shaky)
        return self._poses

    def add(self, name: str) -> None:
        """Have the new piece measured at the next tick, and treated as one that may fall."""
        self._new.add(name)
        self._unanchored.discard(name)
        self._rolling.forget(name)

    def warnings(self) -> list[str]:
        """Return what has been too fast, too heavy or too tall, naming the pieces."""
        return self._warnings.sentences()

    def _measure_pieces(self) -> None:
        self._pieces = PieceMeasures(self._layout, self._solver.bodies)
        self._gauge = MotionGauge(self._pieces, self._layout.physics.stride_mm)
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
        pieces, gravity_mm_s2 = self._pieces, self._layout.physics.gravity_mm_s2
        self._loads = loads_of(pieces, self._poses[:, 2], self._solver.manifold_points(), gravity_mm_s2)
        self._stiffnesses.append(self._loads.stiffness)
        self._surveyed, self._ticks_since_survey = self._poses[:, :3], 0
        # Hulls lose a contact point now and then, which jolts a tall stack. Those with more corners already
        # get the substeps to bear that.
        is_tall = self._loads.stiffness > _FEWEST_ITERATIONS * (_TALL_SUBSTEPS * TICKS_PER_SECOND) ** 2
        self._shaky = is_tall and any(pieces.forms[row] is Form.FOUR_CORNERED for row in self._loads.laden)
        # A lone cylinder or hull rocks from one contact point to the next, and anchors would trip it.
        self._rocking = {
            name
            for row, name in enumerate(pieces.names)
            if pieces.is_convex[row] and pieces.forms[row] is not Form.BOX and row not in self._loads.laden
        }

    def _resist_rolling(self, velocities: Array) -> tuple[list[tuple[str, Array]], int]:
        """Set which pieces have friction anchors. Return the torques, and a factor on the least work."""
        rollers, remade = self._rolling.rollers(self._pieces, self._poses)
        self._unanchored.difference_update(remade)
        # Bullet anchors a contact if either piece asks for it, and an anchor drives a roller on.
        unanchored, torques, pieces = {*self._rocking, *rollers}, [], self._pieces
        self._roller_ratio = 0.0
        for name in rollers:
            touched, own = self._rolling.resist(name, self._pieces, velocities)
            for other in touched & pieces.rows.keys():
                unanchored.add(other)
                ratio = pieces.grams[pieces.rows[name]] / pieces.grams[pieces.rows[other]]
                self._roller_ratio = max(self._roller_ratio, 1 + ratio)
            torques += own
        for name in sorted(unanchored ^ self._unanchored):
            self._solver.set_anchored(name, name not in unanchored)
        self._unanchored = unanchored
        creeps = len(self._pieces.names) <= _FEW_PIECES and bool(self._rocking.difference(rollers))
        return torques, 2 if creeps else 1

    def _settings(self, work_factor: int) -> tuple[StepSettings, float]:
        """Return the coming tick's settings, and the work that the loads alone would make of it."""
        physics, loads, boost = self._layout.physics, self._loads, self._boost.factor
        ratio = max(
            loads.load_ratio * (loads.mass_ratio > HEAVY_RATIO),
            *(motion.mass_ratio for motion in self._motions),
        )
        for_ratio = min(
            max(
                _ITERATIONS_A_RATIO * ratio * (ratio > HEAVY_RATIO),
                _ITERATIONS_UNANCHORED * self._roller_ratio,
            ),
            _MOST_SWEEPS / len(self._pieces.names),
        )
        iterations = physics.solver_iterations or int(
            min(max(_FEWEST_ITERATIONS * work_factor, loads.load_ratio / 3, for_ratio), _MOST_SWEEPS)
        )
        for_loads = math.sqrt(max(self._stiffnesses) / iterations) / TICKS_PER_SECOND
        at_rest = math.ceil(max(for_loads, _FEWEST_SUBSTEPS * work_factor))
        # In a plain substep, finding the contacts takes about as long as solving them.
        work = at_rest * len(self._pieces.names) * (1 + iterations / _FEWEST_ITERATIONS) / 2
        for_motion = max(motion.substeps for motion in self._motions)
        erp = min(motion.erp for motion in self._motions)
        # Stiffness goes as the ERP times the square of the substeps, so one makes up for the other.
        wanted = max(
            at_rest * boost,
            for_motion,
            for_loads * math.sqrt(MOST_ERP / erp),
        )
        fewest, most = physics.substep_range
        substeps = max(math.ceil(min(wanted, most)), fewest)
        enough = MOST_ERP * (for_loads * boost / substeps) ** 2
        erp = min(erp, max(enough, _LEAST_ERP_PER_S / (substeps * TICKS_PER_SECOND)))
        return StepSettings(substeps, iterations, erp, _WARM_START, bounces=for_motion > 0), work


class SubstepBoost:
    """A factor on the substeps: high while new stacks take their weight, and raised if one begins to lean."""

    def __init__(self) -> None:
        self.factor = _FIRST_BOOST  # In the first tick, no contact has a force for a warm start.
        self._ticks = 0
        self._has_leant = False
        self._calm_at: Array | None = None

    def follow(self, places: Array, calm: bool, stacked: Collection[int], work: float, shaky: bool) -> None:
        """Set the factor for the next tick, from how far the stacked rows have leant.

        `work` is that of a tick at a factor of 1. A `shaky` stack would wander by over a millimetre, so it is
        boosted once whatever that costs.
        """
        self._ticks += 1
        affordable = min(_SPARE_WORK / work, _MOST_BOOST) if stacked else 1
        if self._ticks == 1:
            self.factor = max(factor for factor in (1, 2, _FIRST_BOOST) if factor <= max(affordable, 1))
        elif self._ticks in _EASING_TICKS and not self._has_leant:
            self.factor = max(self.factor // 2, 1)
        most = max(affordable, _SHAKY_BOOST) if shaky else affordable
        if not calm or self._calm_at is None or self._calm_at.shape != places.shape:
            self._calm_at = places if calm else None
        elif 2 * self.factor <= most and np.abs(places - self._calm_at)[list(stacked), :2].max() > _LEAN_MM:
            self.factor, self._has_leant, self._calm_at = 2 * self.factor, True, places


class SolverWarnings:
    """Keeps the worst case of each kind, as a sentence that names the pieces and the remedy."""

    def __init__(self, physics: Physics) -> None:
        self._keys = [
            f"physics.{key}"
            for key in ("steps_per_second", "solver_iterations", "stride_mm")
            if getattr(physics, key)
        ]
        self._worst: dict[str, tuple[float, str]] = {}

    def note(self, names: Sequence[str], loads: Loads, motion: Motion, settings: StepSettings) -> None:
        """Compare what a tick asks for with the settings that it gets."""
        rate = settings.substeps * TICKS_PER_SECOND
        if motion.to_stay_apart > settings.substeps:
            needed = math.ceil(motion.to_stay_apart) * TICKS_PER_SECOND
            fact = f"{names[motion.fastest]} moves so fast that it may pass through a thin piece"
            remedy = self._remedy("Slow it, or thicken the thinnest piece.")
            self._keep(
                "fast",
                needed / rate,
                f"{fact}: that takes {needed:,} steps a second to prevent, and it gets {rate:,}. {remedy}",
            )
        if loads.load_ratio > MAX_LOAD_RATIO:
            bearer, top = (names[row] for row in loads.most_loaded)
            fact = f"Under {top}, {bearer} bears {loads.load_ratio:,.0f} times its own weight"
            self._keep(
                "heavy",
                loads.load_ratio,
                f"{fact}. The solver holds {MAX_LOAD_RATIO}, so they may sink. Make their masses more alike.",
            )
        elif (softness := loads.stiffness / (settings.iterations * rate**2)) > _TOO_SOFT:
            needed = math.ceil(settings.substeps * math.sqrt(softness)) * TICKS_PER_SECOND
            column = " down to ".join(names[row] for row in dict.fromkeys(loads.stiffest))
            fact = f"The stack from {column} needs {needed:,} steps a second and gets {rate:,}"
            self._keep(
                "tall", softness, f"{fact}, so it may sag, sway or fall. {self._remedy('Make it lower.')}"
            )

    def sentences(self) -> list[str]:
        """Return the worst of each kind so far."""
        return [sentence for _, sentence in self._worst.values()]

    def _remedy(self, otherwise: str) -> str:
        return f"Leave {' and '.join(self._keys)} for the engine to choose." if self._keys else otherwise

    def _keep(self, kind: str, severity: float, sentence: str) -> None:
        self._worst[kind] = max(self._worst.get(kind, (0, "")), (severity, sentence))
