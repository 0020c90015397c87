"""Steps a table on which anything may be stacked, with settings chosen from its loads and its movement."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from sim.engine.bullet.client import StepSettings
from sim.engine.bullet.corrections import VERY_BOUNCY, EnergyGuard, RollingResistance, keep_tumbling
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
from sim.engine.bullet.gliding import Gliding
from sim.engine.bullet.solver import Solver, Wrench
from sim.engine.geometry import Array, vector
from sim.engine.layout import TICKS_PER_SECOND, Arrangement, Layout, Physics
from sim.engine.rest import RestDetector
from sim.engine.statics.margins import Margins

MAX_LOAD_RATIO = 300  # A piece can be relied on to carry this many times its own weight.

_WARM_START = 0.75  # A stack sways unless the ERP is under (1 − warm start) / warm start.
_FEWEST_SUBSTEPS, _FEWEST_ITERATIONS = 8, 12
# A piece with no friction anchors creeps, so scenes this small then get twice the substeps and iterations.
_FEW_PIECES = 8
_ITERATIONS_A_RATIO = 3  # To cross a light piece, a force needs this many for each unit of mass ratio.
_ITERATIONS_UNANCHORED = 20  # A piece under a roller has no friction anchors, and needs this many instead.
_MOST_SWEEPS = 2000  # This limits the iterations times the pieces.
_NEAR_LIMIT = 1.5  # A stack is near its limit if that asks for this many times what its loads do.
_NEAR_LIMIT_ITERATIONS = 30  # With fewer, friction is left unsolved, and the joints of an arch creep.
_MOST_STIFF_ITERATIONS = 100  # Once the substeps are at their limit, iterations add stiffness, up to this.
_LEAST_ERP_PER_S = 20.0
# A piece is slow at the top of a bounce, and a struck stack hops, so this many ticks and surveys are kept.
_MEMORY = 4
_SHIFTED_MM = 0.2
_SURVEY_TICKS, _SHIFTING_SURVEY_TICKS = 30, 4

_STIFFENING = 1.5  # Stiffness grows by at most this factor in a tick.
_WEIGHING_ROUNDS, _WEIGHING_SUBSTEPS = 20, 5

_TOO_SOFT = 2.0  # A stack with less than half of the stiffness that it asks for moves by over a millimetre.


class StackStepper:
    """Gives each tick the least work that holds the stacks within a millimetre and keeps pieces apart."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self.substeps = 0
        self._solver = solver
        self._layout = layout
        self._rolling = RollingResistance(solver, layout)
        self._gliding = Gliding(solver, layout)
        self._for_margin = 0.0
        self.refinement = 1
        self._has_weighed = False
        # A game board has only low stacks, and is not worth the time that statics takes.
        self.margins = Margins(layout) if layout.arrangement is Arrangement.STACKS else None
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
        for_margin = self.margins.stiffness(poses, solver.gravity) if self.margins else 0
        if self._has_weighed:  # A sagging stack that is stiffened at once springs up.
            for_margin = min(for_margin, _STIFFENING * max(self._for_margin, *self._stiffnesses))
        self._for_margin = for_margin
        settings = self._settings(work_factor, for_margin)
        self.substeps = settings.substeps
        self._warnings.note(pieces.names, self._loads, motion, settings)
        if not self._has_weighed:
            self._take_weight(settings, velocities)
        guard = None
        if settings.bounces and pieces.restitutions.max() > VERY_BOUNCY:
            guard = EnergyGuard(
                solver, pieces, self._poses, velocities, 1 / (self.substeps * TICKS_PER_SECOND)
            )
        solver.step(
            settings, self.substeps, torques + self._gliding.wrenches(pieces, self._poses, velocities)
        )
        before, self._poses = self._poses, solver.poses()
        keep_tumbling(solver, pieces, before, velocities, self._poses)
        if guard:
            guard.take_back_any_gain(self._poses)
        return self._poses

    def add(self, name: str) -> None:
        """Have the new piece measured at the next tick, and treated as one that may fall."""
        self._new.add(name)
        self._unanchored.discard(name)
        self._rolling.forget(name)

    def warnings(self) -> list[str]:
        """Return what has been too fast, too heavy or too tall, naming the pieces."""
        return self._warnings.sentences()

    def _take_weight(self, settings: StepSettings, velocities: Array) -> None:
        """Let the stacks of a new world sink on to their contacts, as if a hand had set them down gently.

        Contacts start with no force, so a stack would drop on to them and bounce, which can topple it.
        Stacks that cannot stand, and pieces that stand alone or are moving, are left exactly as they were.
        """
        self._has_weighed = True
        solver, pieces, names = self._solver, self._pieces, self._pieces.names
        if not self.margins:
            return
        for name in sorted(self.margins.at_ridges):
            if pieces.forms[pieces.rows[name]] is Form.BOX and pieces.is_convex[pieces.rows[name]]:
                solver.swap_collider(name, alternative=True)
        standing = self.margins.standing
        stacked = [
            name for name, row in self._pieces.rows.items() if name in standing and not velocities[row].any()
        ]
        if not stacked:
            return
        others = [row for row, name in enumerate(names) if name not in stacked]
        for row in others:
            solver.set_asleep(names[row], True)
        for _ in range(_WEIGHING_ROUNDS):
            solver.step(settings._replace(bounces=False), _WEIGHING_SUBSTEPS)
            for name in stacked:
                solver.set_velocity(name)
        for row in others:
            solver.set_asleep(names[row], False)
            solver.set_velocity(names[row], vector(velocities[row, :3]), vector(velocities[row, 3:]))
        self._poses = solver.poses()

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
        # A lone cylinder or hull rocks from one contact point to the next, and anchors would trip it.
        self._rocking = {
            name
            for row, name in enumerate(pieces.names)
            if pieces.is_convex[row] and pieces.forms[row] is not Form.BOX and row not in self._loads.laden
        }

    def _resist_rolling(self, velocities: Array) -> tuple[list[Wrench], int]:
        """Set which pieces have friction anchors. Return the torques, and a factor on the least work."""
        rollers, remade = self._rolling.rollers(self._pieces, self._poses)
        self._unanchored.difference_update(remade)
        # Bullet anchors a contact if either piece asks for it, and an anchor drives a roller on.
        unanchored, torques, pieces = {*self._rocking, *rollers}, [], self._pieces
        self._roller_ratio = 0.0
        for name in rollers:
            touched, own = self._rolling.resist(name)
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

    def _settings(self, work_factor: int, for_margin: float) -> StepSettings:
        """Return the coming tick's settings. `for_margin` is the stiffness that statics asks for."""
        physics, loads = self._layout.physics, self._loads
        fewest, most = physics.substep_range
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
        iterations = max(_FEWEST_ITERATIONS * work_factor, loads.load_ratio / 3, for_ratio)
        stiffness = max(self._stiffnesses)
        if for_margin > _NEAR_LIMIT * stiffness:
            stiffness = for_margin
            at_most_substeps = min(stiffness / (most * TICKS_PER_SECOND) ** 2, _MOST_STIFF_ITERATIONS)
            iterations = max(iterations, _NEAR_LIMIT_ITERATIONS, at_most_substeps)
        if self.margins and (self.margins.at_ridges or self.margins.is_collapsing(self._solver.gravity)):
            # Unsolved friction is a little too strong, which would hold a ridge or a ladder past its limit.
            iterations = max(iterations, min(_MOST_STIFF_ITERATIONS, _MOST_SWEEPS / len(self._pieces.names)))
        iterations = physics.solver_iterations or int(min(iterations, _MOST_SWEEPS))
        for_loads = math.sqrt(stiffness / iterations) / TICKS_PER_SECOND
        for_motion = max(motion.substeps for motion in self._motions)
        erp = min(motion.erp for motion in self._motions)
        # Stiffness goes as the ERP times the square of the substeps, so one makes up for the other.
        for_erp = math.sqrt(max(self._stiffnesses) / iterations * MOST_ERP / erp) / TICKS_PER_SECOND
        wanted = max(_FEWEST_SUBSTEPS * work_factor, for_motion, for_loads, for_erp)
        substeps = max(math.ceil(min(wanted, most)), fewest)
        enough = MOST_ERP * (for_loads / substeps) ** 2
        erp = min(erp, max(enough, _LEAST_ERP_PER_S / (substeps * TICKS_PER_SECOND)))
        return StepSettings(substeps * self.refinement, iterations, erp, _WARM_START, bounces=for_motion > 0)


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
