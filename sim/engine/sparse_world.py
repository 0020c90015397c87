"""A world for a laid table, where most pieces lie apart and only a few move at a time."""

from collections.abc import Iterable
from itertools import compress

from sim.engine.geometry import Array, Pose, Vector
from sim.engine.layout import Snapshot
from sim.engine.world import World


class SparseWorld(World):
    """Starts asleep, and once woken solves only what moves and what that bumps into.

    Pieces get their bodies at the first waking, so a move that knocks nothing costs no physics.
    Taking a support away wakes nothing here, so it does not suit piles.
    """

    @property
    def present(self) -> tuple[str, ...]:
        """The moving pieces on the table, whether or not they have a body yet."""
        return (*self._rows, *self._without_bodies)

    def carry(self, name: str, at: Pose) -> None:
        """Hold a piece in the air, where it touches nothing."""
        self.remove(name, wake=False)
        self._set_row(name, at)

    def remove(self, *names: str, wake: bool = True) -> None:
        """Take pieces out of the world, including any that have no body yet."""
        for name in names:
            self._without_bodies.pop(name, None)
        super().remove(*names, wake=wake)

    def set_down(self, name: str, at: Pose) -> None:
        """Lay a piece where it will rest."""
        self.carry(name, at)
        self._without_bodies[name] = at
        if not self.asleep:
            self._create_missing_bodies()

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        """Set a piece moving, and keep it in the solving from then on."""
        super().set_velocity(name, velocity_mm_s, spin_rad_s)
        self._solver.activate(name)

    def tilt(self, uphill: Vector, degrees: float) -> None:
        """Tip the table, and solve every piece from then on."""
        self._activate_all()
        super().tilt(uphill, degrees)

    def knock(self, velocity_mm_s: Vector) -> None:
        """Jolt the table, and solve every piece from then on."""
        self._activate_all()
        super().knock(velocity_mm_s)

    def wake(self) -> None:
        """Give a body to each piece that lacks one, and step the world again."""
        self._create_missing_bodies()
        super().wake()

    def wake_pieces(self, names: Iterable[str]) -> None:
        """Wake the world, and solve these pieces from then on."""
        self.wake()
        for name in names:
            self._solver.activate(name)

    def _build(self, snapshot: Snapshot) -> None:
        self._without_bodies: Snapshot = {}
        self._has_fixed_bodies = False
        self.asleep = True
        for name, at in snapshot.items():
            self._without_bodies[name] = self.poses[self.layout.rows[name]] = at
        if not self.layout.physics.sleeping:
            self.wake()

    def _take_in(self, read: Array, poses: Array) -> None:
        # Bullet would freeze a piece that a bump has woken once it had been below 8 mm/s for 2 s.
        for name in compress(self._rows, self._solver.velocities().any(axis=1)):
            self._solver.activate(name)
        super()._take_in(read, poses)

    def _activate_all(self) -> None:
        self._create_missing_bodies()
        for name in self._rows:
            self._solver.activate(name)

    def _create_missing_bodies(self) -> None:
        if not self._has_fixed_bodies:
            self._has_fixed_bodies = True
            super()._build({})
        names = sorted(self._without_bodies)
        for name in names:
            self._create_body(name, self._without_bodies.pop(name))
        for name in names if self.layout.physics.sleeping else ():
            self._solver.deactivate(name)
