"""What the shared stepping code asks of an engine's bodies."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Protocol

from sim.engine.geometry import Array, Vector


class ManifoldPoint(NamedTuple):
    """A point that an engine keeps between the pieces `a` and `b`, which may since have parted."""

    a: str
    b: str
    normal: Vector  # It points from `b` towards `a`.
    gap_mm: float
    force: float  # This is the normal force, in g mm/s².


class Wrench(NamedTuple):
    """A force at a piece's centre of mass in g mm/s², and a torque in g mm²/s²."""

    piece: str
    force: Array
    torque: Array


class Bodies(Protocol):
    """An engine's world. Its arrays have a row for each moving piece, in the order of `bodies`."""

    gravity: Array

    @property
    def bodies(self) -> Mapping[str, Any]:
        """The engine's own body for each moving piece."""

    def poses(self) -> Array:
        """Return each moving piece's pose."""

    def velocities(self) -> Array:
        """Return each moving piece's velocity and spin."""

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        """Set a piece's velocity and spin."""

    def find_contacts(self) -> None:
        """Bring the contacts up to date without moving anything."""

    def manifold_points(self) -> list[ManifoldPoint]:
        """Return the points that the engine is keeping between pieces."""

    def lowest_mm(self, name: str) -> float:
        """Return the height of the bottom of the box round a moving piece."""

    def pieces_beneath(self, name: str, distance_mm: float, level_mm: float) -> set[str]:
        """Return the pieces near a piece that are wholly below a level, or none if any other is that near."""

    def set_passing(self, supports: Mapping[str, Collection[str]]) -> None:
        """Keep just these pieces from colliding with the supports that are listed for each."""
