"""The PyBullet back end: a solver, and the stepper that suits the layout's arrangement."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from sim.engine.backend import Contact, ContactForce, Mechanism
from sim.engine.bullet.client import pybullet
from sim.engine.bullet.heap_stepper import HeapStepper
from sim.engine.bullet.solver import Solver
from sim.engine.bullet.stack_stepper import StackStepper
from sim.engine.geometry import Array, Pose, Vector
from sim.engine.layout import TICKS_PER_SECOND, Arrangement, Layout, Piece, PincherBuild
from sim.engine.rest import RestDetector

_SUBSTEP_OVERHEAD = 4  # A substep with no piece awake costs about as much as solving this many.


class BulletBackend:
    """Implements `Backend` with PyBullet.

    Sleeping has three forms here. A world that is asleep is not stepped at all, which keeps its contact
    forces for a warm start. In a heap, `Sleepers` puts still pieces to sleep one by one. Pieces that are
    spread out use Bullet's own deactivation until something bumps them, and get no bodies until the world
    first wakes, so that a move which knocks nothing costs no physics.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._is_spread = layout.arrangement is Arrangement.SPREAD
        self._on_demand = self._is_spread and layout.physics.sleeping
        self.asleep = self._is_spread
        self._waiting: dict[str, tuple[Pose, bool]] = {}  # The pose of each, and whether it is fixed.
        self._has_stepped = False

    @cached_property
    def solver(self) -> Solver:
        """Bullet's world, which is made when it is first needed."""
        return Solver(self._layout)

    @cached_property
    def _stepper(self) -> HeapStepper | StackStepper:
        stepper = HeapStepper if self._layout.arrangement is Arrangement.HEAP else StackStepper
        return stepper(self.solver, self._layout)

    @staticmethod
    def describe_build() -> str:
        return f"Bullet API {pybullet.getAPIVersion()} ({Path(pybullet.__file__).stat().st_size} bytes)"

    def close(self) -> None:
        if "solver" in vars(self):
            self.solver.close()

    def add(self, piece: Piece, at: Pose, fixed: bool) -> None:
        self._waiting[piece.name] = at, fixed
        if not (self._is_spread and self.asleep):
            self._create_bodies()

    def remove(self, name: str) -> None:
        if not self._waiting.pop(name, None):
            self.solver.remove(name)

    def add_pincher(self, build: PincherBuild) -> Mechanism:
        return self._with_bodies().add_gantry(build)

    def set_gravity(self, mm_s2: Iterable[float]) -> None:
        self.solver.set_gravity(mm_s2)

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        self.solver.set_velocity(name, velocity_mm_s, spin_rad_s)
        if isinstance(self._stepper, HeapStepper):  # The stack stepper reads the velocities itself.
            self._stepper.note_speed(velocity_mm_s)

    def add_velocity(self, name: str, velocity_mm_s: Iterable[float]) -> None:
        self.solver.add_velocity(name, velocity_mm_s)

    def velocities(self) -> Array:
        velocities = np.zeros((len(self._layout.moving), 6))
        if not self.asleep:
            velocities[self._rows()] = self.solver.velocities()
        return velocities

    def wake(self, names: Iterable[str] = ()) -> None:
        self.asleep = False
        self._create_bodies()
        for name in names if self._on_demand else ():
            self.solver.activate(name)

    def sleep(self) -> None:
        self.asleep = True

    @property
    def is_collapsing(self) -> bool:
        return isinstance(self._stepper, StackStepper) and self._stepper.stacks.is_collapsing

    def refine(self, factor: int) -> None:
        self._stepper.refinement = factor

    def take_weight(self) -> None:
        if isinstance(self._stepper, HeapStepper):  # Stacks take their weight in their first ticks.
            self._stepper.take_weight()

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> None:
        self._has_stepped = True
        if isinstance(self._stepper, HeapStepper):
            self._stepper.tick(poses, rest, pincher_mm)
            return
        poses[self._rows()] = self._stepper.tick(poses, rest, pincher_mm)
        if self._on_demand:
            # Bullet would freeze a piece that a bump has woken once it had been below 8 mm/s for 2 s.
            for name, velocity in zip(self.solver.bodies, self.solver.velocities().tolist(), strict=True):
                if any(velocity):
                    self.solver.activate(name)

    @property
    def substeps(self) -> int:
        """The number of substeps that the latest tick took."""
        return 0 if self.asleep else self._stepper.substeps

    @property
    def work(self) -> int:
        return self.substeps and self.substeps * (self.solver.awake_count + _SUBSTEP_OVERHEAD)

    @property
    def mean_fall_s(self) -> float:
        # Semi-implicit Euler moves a piece by the speed that it has at the end of each substep.
        substep_s = 1 / (self.substeps * TICKS_PER_SECOND) if self.substeps else 0
        return (1 / TICKS_PER_SECOND + substep_s) / 2

    @property
    def knows_forces(self) -> bool:
        return self._has_stepped and not self._on_demand

    def warnings(self) -> list[str]:
        # A heap has none, since the lab's creep and overlap show its solver error.
        return self._stepper.stacks.warnings() if isinstance(self._stepper, StackStepper) else []

    def contacts(self, of: str | None) -> list[Contact]:
        return [] if of in self._waiting else self.solver.contacts(of)

    def touching(self, name: str) -> set[str]:
        return set() if name in self._waiting else self.solver.touching(name)

    def jaw_contacts(self) -> list[Contact]:
        return self.solver.jaw_contacts()

    def contact_forces(self, of: str | None) -> list[ContactForce]:
        return self.solver.contact_forces(of)

    def jaws_are_near_a_piece(self, low: Vector, high: Vector, distance_mm: float) -> bool:
        return self._with_bodies().jaws_are_near_a_piece(low, high, distance_mm)

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        return self._with_bodies().pieces_within(name, distance_mm)

    def depth_inside_mm(self, name: str, other: str) -> float:
        return self._with_bodies().depth_inside_mm(name, other)

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        return self._with_bodies().cast_at_fixed(starts, ends)

    def _rows(self) -> list[int]:
        """Return the row in a world's poses of each of the solver's moving bodies."""
        return list(map(self._layout.rows.__getitem__, self.solver.bodies))

    def _with_bodies(self) -> Solver:
        self._create_bodies()
        return self.solver

    def _create_bodies(self) -> None:
        """Give a body to each piece that waits for one: the fixed ones first, and then the rest by name."""
        waiting, self._waiting = self._waiting, {}
        by_name, moving = self._layout.by_name, sorted(name for name in waiting if not waiting[name][1])
        for name, (at, fixed) in waiting.items():
            if fixed:
                self.solver.add_fixed(by_name[name], at)
        for name in moving:
            self.solver.add_moving(by_name[name], waiting[name][0])
            self._stepper.add(name)
        for name in moving if self._on_demand else ():
            self.solver.deactivate(name)
