"""The Rapier back end: a solver, and the stepper that suits the layout's arrangement."""

from collections.abc import Iterable
from importlib import metadata

import numpy as np

from sim.engine.backend import Contact, ContactForce, Mechanism
from sim.engine.geometry import Array, Pose, Vector, vector
from sim.engine.layout import JAWS, TABLE, TICKS_PER_SECOND, Arrangement, Layout, Piece, PincherBuild
from sim.engine.rapier.gantry import Gantry
from sim.engine.rapier.solver import Solver
from sim.engine.rapier.steppers import HeapStepper, StackStepper
from sim.engine.rest import RestDetector

_SUBSTEPS_A_UNIT = 50  # Rapier solves a piece for this many substeps in the time that Bullet takes for one.
_ROUNDS_A_UNIT = 10  # In that same time, it finds a piece's contacts this often.


class RapierBackend:
    """Implements `Backend` with Rapier.

    A world that is asleep is not stepped at all. Pieces that are spread out also start asleep one by one, and
    are solved once something has bumped them. In a heap, each island of pieces sleeps while it is still.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.solver = Solver(layout)
        stepper = HeapStepper if layout.arrangement is Arrangement.HEAP else StackStepper
        self._stepper = stepper(self.solver, layout)
        self._on_demand = layout.arrangement is Arrangement.SPREAD and layout.physics.sleeping
        self.asleep = self._on_demand
        self._gantry: Gantry | None = None
        self._rows: list[int] = []
        self._has_stepped = False

    @staticmethod
    def describe_build() -> str:
        return f"Rapier {metadata.version('rapier3d')}"

    def close(self) -> None:
        self.solver.is_closed = True

    def add(self, piece: Piece, at: Pose, fixed: bool) -> None:
        if fixed:
            self.solver.add_fixed(piece, at)
        else:
            self.solver.add_moving(piece, at, asleep=self._on_demand)
            self._stepper.add(piece.name)
            self._rows.append(self._layout.rows[piece.name])

    def remove(self, name: str) -> None:
        if name in self.solver.bodies:
            self._rows.remove(self._layout.rows[name])
        self.solver.remove(name)

    def add_pincher(self, build: PincherBuild) -> Mechanism:
        self._gantry = Gantry(self.solver, self._layout, build)
        return self._gantry

    def set_gravity(self, mm_s2: Iterable[float]) -> None:
        self.solver.set_gravity(mm_s2)

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        self.solver.set_velocity(name, velocity_mm_s, spin_rad_s)
        self._stepper.note_speed(velocity_mm_s)

    def add_velocity(self, name: str, velocity_mm_s: Iterable[float]) -> None:
        change = vector(list(velocity_mm_s))
        self.solver.add_velocity(name, change)
        self._stepper.note_speed(change)

    def velocities(self) -> Array:
        velocities = np.zeros((len(self._layout.moving), 6))
        if not self.asleep:
            velocities[self._rows] = self.solver.velocities()
        return velocities

    def wake(self, names: Iterable[str] = ()) -> None:
        self.asleep = False
        for name in names:
            self.solver.bodies[name].wake_up(True)

    def sleep(self) -> None:
        self.asleep = True

    @property
    def is_collapsing(self) -> bool:
        return isinstance(self._stepper, StackStepper) and self._stepper.stacks.is_collapsing

    def refine(self, factor: int) -> None:
        self._stepper.refinement = factor

    def take_weight(self) -> None:
        if isinstance(self._stepper, HeapStepper):  # Stacks take their weight in their first tick.
            self._stepper.take_weight()

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> None:
        self._has_stepped = True
        if isinstance(self._stepper, HeapStepper):
            self._stepper.tick(poses, rest, pincher_mm)
            return
        read = self._stepper.tick(poses, rest, pincher_mm)
        if self._on_demand:  # Single precision would round the pose of a piece that nothing has touched.
            awake = [not body.is_sleeping for body in self.solver.bodies.values()]
            poses[np.array(self._rows, dtype=int)[awake]] = read[awake]
        else:
            poses[self._rows] = read

    @property
    def work(self) -> int:
        rounds, substeps, iterations, *_ = self._stepper.settings
        each = rounds * (1 / _ROUNDS_A_UNIT + substeps * iterations / _SUBSTEPS_A_UNIT)
        return 0 if self.asleep else round(each * len(self._rows))

    @property
    def mean_fall_s(self) -> float:
        # Semi-implicit Euler moves a piece by the speed that it has at the end of each substep.
        substeps = self._stepper.settings.rounds * self._stepper.settings.substeps
        return (1 + (1 / substeps if substeps else 0)) / (2 * TICKS_PER_SECOND)

    @property
    def knows_forces(self) -> bool:
        return self._has_stepped and not self._on_demand

    def warnings(self) -> list[str]:
        return self._stepper.stacks.warnings() if isinstance(self._stepper, StackStepper) else []

    def contacts(self, of: str | None) -> list[Contact]:
        return self.solver.contacts(of)

    def touching(self, name: str) -> set[str]:
        return self.solver.touching(name)

    def jaw_contacts(self) -> list[Contact]:
        return self.solver.jaw_contacts() if self._gantry else []

    def contact_forces(self, of: str | None) -> list[ContactForce]:
        return self.solver.contact_forces(of)

    def jaws_are_near_a_piece(self, low: Vector, high: Vector, distance_mm: float) -> bool:
        assert self._gantry, "only a world with a pincher has jaws"
        if not self.solver.box_meets_a_piece(low, high):
            return False
        self._gantry.place()
        return any(self.solver.pieces_within(jaw, distance_mm) - {TABLE} for jaw in JAWS)

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        return self.solver.pieces_within(name, distance_mm)

    def depth_inside_mm(self, name: str, other: str) -> float:
        return self.solver.depth_inside_mm(name, other)

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        return self.solver.cast_at_fixed(starts, ends)
