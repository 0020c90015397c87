"""Follows a table on which anything may be stacked, for the back end that steps it."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Arrangement, Layout, Physics
from sim.engine.statics.margins import Margins
from sim.engine.stepping.bodies import Bodies, Wrench
from sim.engine.stepping.demands import Loads, Motion, MotionGauge, PieceMeasures, Softness, loads_of
from sim.engine.stepping.energy import VERY_BOUNCY, EnergyGuard, keep_tumbling
from sim.engine.stepping.gliding import Gliding

MAX_LOAD_RATIO = 300  # A piece can be relied on to carry this many times its own weight.

# A piece is slow at the top of a bounce, and a struck stack hops, so this many ticks and surveys are kept.
_MEMORY = 4
_SHIFTED_MM = 0.2  # Once a piece has moved this far, the loads are worked out again. That is a survey.
_PINCHER_STRIDE_MM = 1.0
_ROUNDING = 1e-6  # Finding the first contacts can leave a still piece with less speed or spin than this.
_QUIET_MM = 0.01  # While no piece goes farther than this in a tick, none needs its velocity read.
_SURVEY_TICKS, _SHIFTING_SURVEY_TICKS = 30, 4
_STIFFENING = 1.5  # Stiffness grows by at most this factor in a tick, or a sagging stack would spring up.
_NEAR_LIMIT = 1.5  # A stack is near its limit if that asks for this many times what its loads do.
_TOO_SOFT = 2.0  # A stack with less than half of the stiffness that it asks for moves by over a millimetre.


class Stacks:
    """Tells a stepper what each tick demands, and corrects the motion in the substeps that it then takes.

    A stiffness is in 1/s²: the square of the substeps a second, and in Bullet also times the iterations.
    """

    def __init__(self, solver: Bodies, layout: Layout, softness: Softness) -> None:
        self._solver, self._layout, self._softness = solver, layout, softness
        self.margins = Margins(layout) if layout.arrangement is Arrangement.STACKS else None
        self.motions = deque([Motion()], maxlen=_MEMORY)
        self.loads = Loads()
        self.poses: Array = np.empty((0, 7))
        self.is_new = True  # It is true until the first tick has been taken.
        self._stiffnesses = deque([0.0], maxlen=_MEMORY)
        self._for_margin = 0.0
        self._gliding = Gliding(solver, layout)
        self._warnings = SolverWarnings(layout.physics)
        self._added: set[str] = set()
        self._ticks_since_survey = 0
        self._quiet_ticks = 0
        self._pincher_mm: float | None = None
        self._measure_pieces()

    @property
    def for_loads(self) -> float:
        """The stiffness that keeps every stack from sagging."""
        return max(self._stiffnesses)

    @property
    def is_near_limit(self) -> bool:
        """Whether some stack needs clearly more stiffness for its margin than for its loads."""
        return self._for_margin > _NEAR_LIMIT * self.for_loads

    @property
    def stiffness(self) -> float:
        """The stiffness that the coming tick needs."""
        return self._for_margin if self.is_near_limit else self.for_loads

    @property
    def for_motion(self) -> float:
        """The substeps that the moving pieces need, or 0 if the table is calm."""
        return max(motion.substeps for motion in self.motions)

    @property
    def for_pincher(self) -> float:
        """The substeps that the pincher's movement needs."""
        return (self._pincher_mm or 0) / _PINCHER_STRIDE_MM

    @property
    def is_collapsing(self) -> bool:
        """Whether statics cannot hold some stack."""
        return bool(self.margins and self.margins.is_collapsing(self._solver.gravity))

    @property
    def standing(self) -> list[str]:
        """The pieces that are still, and in a stack that statics can hold."""
        is_tower = self._layout.arrangement is Arrangement.TOWER  # A move starts with its tower at rest.
        held = self.margins.standing if self.margins else self.pieces.rows.keys() if is_tower else set()
        is_still = np.abs(self.velocities).max(axis=1, initial=0) < _ROUNDING
        return [name for name, row in self.pieces.rows.items() if name in held and is_still[row]]

    def add(self, name: str) -> None:
        """Have a new piece measured at the next tick, and treated as one that may fall."""
        self._added.add(name)

    def read(self, world_poses: Array, is_disturbed: bool, pincher_mm: float | None) -> bool:
        """Work out the demands of the coming tick, and return whether they may have changed."""
        solver = self._solver
        if self._added or len(solver.bodies) != len(self.pieces.names):
            self._measure_pieces()
            is_disturbed = True
        if not self.pieces.names:
            return False
        self._pincher_mm = pincher_mm
        if is_disturbed or pincher_mm or (self._quiet_ticks % _SURVEY_TICKS == 1 and self._has_shifted()):
            self._quiet_ticks = 0
        if is_active := not self._is_quiet:
            self._read_motion()
        wanted = self.margins.stiffness(world_poses, solver.gravity) if self.margins else 0
        if wanted == self._for_margin:
            return is_active
        most = math.inf if self.is_new else _STIFFENING * max(self._for_margin, self.for_loads)
        self._for_margin = min(wanted, most)
        return True

    @property
    def _is_quiet(self) -> bool:
        return self._quiet_ticks > _SURVEY_TICKS

    def _read_motion(self) -> None:
        self.velocities, was_moving = self._solver.velocities(), bool(self.motions[-1].substeps)
        new = np.fromiter(map(self._added.__contains__, self.pieces.names), bool)
        self._added.clear()
        self.motions.append(
            self._gauge.read(self.poses, self.velocities, new, self._layout.physics.gravity_mm_s2)
        )
        if self._survey_is_due(calming=was_moving and not self.motions[-1].substeps):
            self._survey()

    def step(self, take: Callable[[list[Wrench]], None], substeps: int, stiffness: float) -> None:
        """Have a stepper take a tick with some forces, in this many substeps and at this stiffness."""
        solver, pieces, velocities = self._solver, self.pieces, self.velocities
        before = solver.poses() if self.is_new else self.poses
        if not self._is_quiet:
            self._warnings.note(pieces.names, self.loads, self.motions[-1], substeps, stiffness)
        self.is_new = False
        may_glide = self._layout.pincher is None  # Jaws press on a piece, which gliding does not allow for.
        if self._is_quiet or not (
            self.for_motion or (may_glide and self._gliding.may_glide(pieces, velocities))
        ):
            take([])
            self.poses = solver.poses()
            has_moved = np.count_nonzero(np.abs(self.poses - before) > self._quiet_change)
            self._quiet_ticks = 0 if has_moved else self._quiet_ticks + 1
            return
        self._quiet_ticks = 0
        guard = None
        if self.for_motion and pieces.restitutions.max() > VERY_BOUNCY:
            guard = EnergyGuard(solver, pieces, before, velocities, 1 / (substeps * TICKS_PER_SECOND))
        take(self._gliding.wrenches(pieces, before, velocities) if may_glide else [])
        self.poses = solver.poses()
        keep_tumbling(solver, pieces, before, velocities, self.poses)
        if guard:
            guard.take_back_any_gain(self.poses)

    def warnings(self) -> list[str]:
        """Return what has been too fast, too heavy or too tall, naming the pieces."""
        return self._warnings.sentences()

    def _measure_pieces(self) -> None:
        self.pieces = PieceMeasures(self._layout, self._solver.bodies)
        self._gauge = MotionGauge(self.pieces, self._layout.physics.stride_mm)
        self._quiet_change = np.full((len(self.pieces.names), 7), _QUIET_MM)
        self._quiet_change[:, 3:] /= 2 * self.pieces.radii[:, None]
        self.poses = self._solver.poses()
        self._solver.find_contacts()
        self._survey()

    def _survey_is_due(self, calming: bool) -> bool:
        self._ticks_since_survey += 1
        if calming or self._ticks_since_survey >= _SURVEY_TICKS:
            return True
        is_carried = self._pincher_mm is not None  # What the pincher moves changes the loads only slowly.
        return self._ticks_since_survey >= _SHIFTING_SURVEY_TICKS and not is_carried and self._has_shifted()

    def _has_shifted(self) -> bool:
        return bool(np.abs(self.poses[:, :3] - self._surveyed).max() > _SHIFTED_MM)

    def _survey(self) -> None:
        points = self._solver.manifold_points()
        gravity_mm_s2 = self._layout.physics.gravity_mm_s2
        self.loads = loads_of(self.pieces, self.poses[:, 2], points, gravity_mm_s2, self._softness)
        self._stiffnesses.append(self.loads.stiffness)
        self._surveyed, self._ticks_since_survey = self.poses[:, :3], 0


class SolverWarnings:
    """Keeps the worst case of each kind, as a sentence that names the pieces and the remedy."""

    def __init__(self, physics: Physics) -> None:
        self._keys = [
            f"physics.{key}"
            for key in ("steps_per_second", "solver_iterations", "stride_mm")
            if getattr(physics, key)
        ]
        self._worst: dict[str, tuple[float, str]] = {}

    def note(
        self, names: Sequence[str], loads: Loads, motion: Motion, substeps: int, stiffness: float
    ) -> None:
        """Compare what a tick asks for with the substeps and the stiffness that it gets."""
        rate = substeps * TICKS_PER_SECOND
        if motion.to_stay_apart > substeps:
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
        elif (softness := loads.stiffness / stiffness) > _TOO_SOFT:
            needed = math.ceil(substeps * math.sqrt(softness)) * TICKS_PER_SECOND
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
