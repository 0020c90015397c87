"""A world for a laid table, where most pieces lie apart and only a few move at a time."""

from sim.engine.bodies import ASLEEP
from sim.engine.bullet import pybullet
from sim.engine.geometry import Pose, Vector
from sim.engine.layout import Snapshot
from sim.engine.world import World

_ALERT = pybullet.ACTIVATION_STATE_DISABLE_SLEEPING


class DozingWorld(World):
    """Starts asleep, and once woken solves only what moves and what that bumps into.

    Pieces get their bodies at the first waking, so a move that knocks nothing costs no physics.
    Taking a support away wakes nothing here, so it does not suit piles.
    """

    @property
    def present(self) -> tuple[str, ...]:
        return (*self._bodies, *self._laid)

    def carry(self, name: str, at: Pose) -> None:
        """Hold a piece in the air, where it touches nothing."""
        self.put_away(name)
        self._set_row(name, at)

    def remove(self, name: str) -> None:
        self.put_away(name)
        self.wake()

    def put_away(self, name: str) -> None:
        self._laid.pop(name, None)
        self.take_away([name])

    def set_down(self, name: str, at: Pose) -> None:
        """Lay a piece where it will rest."""
        self.carry(name, at)
        self._laid[name] = at
        if not self.asleep:
            self._furnish()

    def impel(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        super().impel(name, velocity_mm_s, spin_rad_s)
        self._client.changeDynamics(self._bodies[name], -1, activationState=_ALERT)

    def wake(self) -> None:
        self._furnish()
        super().wake()

    def _build(self, snapshot: Snapshot) -> None:
        self._laid: Snapshot = {}
        self.asleep = True
        for name, at in snapshot.items():
            self._laid[name] = self.poses[self.layout.rows[name]] = at
        if not self.layout.physics.sleeping:
            self.wake()

    def _furnish(self) -> None:
        new: list[int] = []
        if not self._names:
            super()._build({})
            new += self._names
        new += [self._embody(name, self._laid[name]) for name in sorted(self._laid)]
        self._laid.clear()
        for body in new if self.layout.physics.sleeping else ():
            self._client.changeDynamics(body, -1, activationState=ASLEEP)
