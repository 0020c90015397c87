"""Chooses Bullet's substeps, iterations and friction anchors for a table on which anything may be stacked."""

import math

from sim.engine.bullet.client import StepSettings
from sim.engine.bullet.rolling import RollingResistance
from sim.engine.bullet.solver import Solver
from sim.engine.geometry import Array, vector
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.rest import RestDetector
from sim.engine.stepping.bodies import Wrench
from sim.engine.stepping.demands import HEAVY_RATIO, MOST_ERP, Loads, Softness
from sim.engine.stepping.forms import Form
from sim.engine.stepping.stacks import Stacks

_SOFTNESS = Softness(
    compliance=2.7,
    between_boxes=0.5,  # Boxes rest on all four corners from the first substep.
    leans=dict.fromkeys(Form, 0.6) | {Form.BOX: 0.1, Form.FOUR_CORNERED: 0.5, Form.MANY_CORNERED: 2.5},
    most_sag_mm=0.4,
    most_squeeze=0.08,
)
_WARM_START = 0.75  # A stack sways unless the ERP is under (1 − warm start) / warm start.
_FEWEST_SUBSTEPS, _FEWEST_ITERATIONS = 8, 12
# A piece with no friction anchors creeps, so scenes this small then get twice the substeps and iterations.
_FEW_PIECES = 8
_ITERATIONS_A_RATIO = 3  # To cross a light piece, a force needs this many for each unit of mass ratio.
_ITERATIONS_UNANCHORED = 20  # A piece under a roller has no friction anchors, and needs this many instead.
_MOST_SWEEPS = 2000  # This limits the iterations times the pieces.
_NEAR_LIMIT_ITERATIONS = 30  # With fewer, friction is left unsolved, and the joints of an arch creep.
_MOST_STIFF_ITERATIONS = 100  # Once the substeps are at their limit, iterations add stiffness, up to this.
_SUBSTEPS_AT_THE_LIMIT = 32  # With fewer, a stack that twists as it goes is wrong by a degree or two.
_GRIP_ITERATIONS = 30  # With fewer, the jaws' gear slips and they flop to one side.
_LEAST_ERP_PER_S = 20.0
_WEIGHING_ROUNDS, _WEIGHING_SUBSTEPS = 20, 5


class StackStepper:
    """Gives each tick the least work that holds the stacks within a millimetre and keeps pieces apart."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self.substeps = 0
        self.refinement = 1
        self.stacks = Stacks(solver, layout, _SOFTNESS)
        self._solver = solver
        self._layout = layout
        self._rolling = RollingResistance(solver, layout)
        self._unanchored: set[str] = set()
        self._rocking: tuple[Loads | None, set[str]] = (None, set())  # These pieces rock under these loads.
        self._roller_ratio = 0.0  # This is the greatest load ratio of a loose piece that carries a roller.

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> Array:
        """Choose the settings, resist what rolls, take the substeps, and return the poses."""
        stacks = self.stacks
        stacks.read(poses, not rest.has_settled, pincher_mm)
        if stacks.pieces.names:
            torques, work_factor = self._resist_rolling()
            settings = self._settings(work_factor)
            self.substeps = settings.substeps
            if stacks.is_new:
                self._take_weight(settings)
            stacks.step(
                lambda wrenches: self._solver.step(settings, settings.substeps, torques + wrenches),
                settings.substeps,
                settings.iterations * (settings.substeps * TICKS_PER_SECOND) ** 2,
            )
        return stacks.poses

    def add(self, name: str) -> None:
        """Note that a piece has a new body."""
        self.stacks.add(name)
        self._unanchored.discard(name)
        self._rolling.forget(name)

    def _take_weight(self, settings: StepSettings) -> None:
        """Let the stacks of a new world sink on to their contacts, as if a hand had set them down gently.

        Contacts start with no force, so a stack would drop on to them and bounce, which can topple it.
        Stacks that cannot stand, and pieces that stand alone or are moving, are left exactly as they were.
        """
        solver, stacks, pieces = self._solver, self.stacks, self.stacks.pieces
        for name in sorted(stacks.margins.at_ridges if stacks.margins else ()):
            if pieces.forms[pieces.rows[name]] is Form.BOX and pieces.is_convex[pieces.rows[name]]:
                solver.swap_collider(name, alternative=True)
        if not (standing := stacks.standing):
            return
        others = [name for name in pieces.names if name not in standing]
        for name in others:
            solver.set_asleep(name, True)
        for _ in range(_WEIGHING_ROUNDS):
            solver.step(settings._replace(bounces=False), _WEIGHING_SUBSTEPS)
            for name in standing:
                solver.set_velocity(name)
        for name in others:
            velocity = stacks.velocities[pieces.rows[name]]
            solver.set_asleep(name, False)
            solver.set_velocity(name, vector(velocity), vector(velocity[3:]))

    def _resist_rolling(self) -> tuple[list[Wrench], int]:
        """Set which pieces have friction anchors. Return the torques, and a factor on the least work."""
        pieces, loads = self.stacks.pieces, self.stacks.loads
        if self._rocking[0] is not loads:
            # A lone cylinder or hull rocks from one contact point to the next, and anchors would trip it.
            lone = (
                row for row in range(len(pieces.names)) if pieces.is_convex[row] and row not in loads.laden
            )
            self._rocking = loads, {pieces.names[row] for row in lone if pieces.forms[row] is not Form.BOX}
        rocking = self._rocking[1]
        rollers, remade = self._rolling.rollers(pieces, self.stacks.poses)
        self._unanchored = self._unanchored.intersection(pieces.names).difference(remade)
        # Bullet anchors a contact if either piece asks for it, and an anchor drives a roller on.
        unanchored, torques = {*rocking, *rollers}, []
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
        creeps = len(pieces.names) <= _FEW_PIECES and bool(rocking.difference(rollers))
        return torques, 2 if creeps else 1

    def _settings(self, work_factor: int) -> StepSettings:
        physics, stacks = self._layout.physics, self.stacks
        fewest, most = physics.substep_range
        iterations = physics.solver_iterations or self._iterations(work_factor, most)
        for_stiffness = math.sqrt(stacks.stiffness / iterations) / TICKS_PER_SECOND
        erp = min(motion.erp for motion in stacks.motions)
        # Stiffness goes as the ERP times the square of the substeps, so one makes up for the other.
        for_erp = math.sqrt(stacks.for_loads / iterations * MOST_ERP / erp) / TICKS_PER_SECOND
        is_at_limit = stacks.margins and stacks.margins.is_at_limit
        least = _SUBSTEPS_AT_THE_LIMIT if is_at_limit else _FEWEST_SUBSTEPS * work_factor
        wanted = max(least, stacks.for_motion, stacks.for_pincher, for_stiffness, for_erp)
        substeps = max(math.ceil(min(wanted, most)), fewest)
        enough = MOST_ERP * (for_stiffness / substeps) ** 2
        erp = min(erp, max(enough, _LEAST_ERP_PER_S / (substeps * TICKS_PER_SECOND)))
        return StepSettings(substeps * self.refinement, iterations, erp, _WARM_START, stacks.for_motion > 0)

    def _iterations(self, work_factor: int, most_substeps: int) -> int:
        stacks, loads = self.stacks, self.stacks.loads
        affordable = _MOST_SWEEPS / len(stacks.pieces.names)
        at_rest = loads.load_ratio * (loads.mass_ratio > HEAVY_RATIO)
        ratio = max(at_rest, *(motion.mass_ratio for motion in stacks.motions))
        wanted = max(
            _ITERATIONS_A_RATIO * ratio * (ratio > HEAVY_RATIO), _ITERATIONS_UNANCHORED * self._roller_ratio
        )
        if stacks.is_collapsing or (stacks.margins and stacks.margins.at_ridges):
            # Unsolved friction is a little too strong, which would hold a ridge or a ladder past its limit.
            wanted = max(wanted, _MOST_STIFF_ITERATIONS)
        iterations = max(_FEWEST_ITERATIONS * work_factor, loads.load_ratio / 3, min(wanted, affordable))
        if self._layout.pincher and self._solver.jaw_contacts():
            iterations = max(iterations, _GRIP_ITERATIONS)
        if stacks.is_near_limit:
            at_most_substeps = stacks.stiffness / (most_substeps * TICKS_PER_SECOND) ** 2
            iterations = max(
                iterations, _NEAR_LIMIT_ITERATIONS, min(at_most_substeps, _MOST_STIFF_ITERATIONS)
            )
        return int(min(iterations, _MOST_SWEEPS))
