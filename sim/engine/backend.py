"""The interface between a `World` and a physics engine, and the contacts that an engine reports."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple, Protocol

from sim.engine import Engine
from sim.engine.geometry import Array, Pose, Vector
from sim.engine.layout import Layout, Piece, PincherBuild
from sim.engine.rest import RestDetector
from sim.errors import InputError

TOUCH_MM = 0.25  # Surfaces that are nearer than this count as touching.
NEWTON = 1e6  # In g mm/s².

# Each engine's module and class. They are imported on demand, since loading an engine is slow.
ENGINES: dict[Engine, tuple[str, str]] = {
    "pybullet": ("sim.engine.bullet.backend", "BulletBackend"),
    "rapier": ("sim.engine.rapier.backend", "RapierBackend"),
}


class Contact(NamedTuple):
    """One touching point between the pieces named `a` and `b`."""

    a: str
    b: str
    gap_mm: float  # It is negative where they overlap.
    pressed: bool  # Whether the point carries any force.


class ContactForce(NamedTuple):
    """The force of the piece `b` on the piece `a` at one point, friction included."""

    a: str
    b: str
    at_mm: Vector
    normal: Vector  # It points from `b` towards `a`.
    force_n: Vector


# The pincher's joints, or their speeds: x, y and z in mm, then yaw, tilt and each jaw in radians.
Joints = Sequence[float]


class Mechanism(Protocol):
    """The pincher's motorised joints."""

    def joints(self) -> Joints:
        """Return where the latest tick left the joints."""

    def set_joints(self, joints: Joints, velocities: Joints) -> None:
        """Put the joints in a state directly, with no collision on the way."""

    def set_motors(self, velocities: Joints, push_force_n: float, grip_force_n: float) -> None:
        """Make the motors aim for these joint velocities, with no more than these forces."""


class Backend(Protocol):
    """A physics engine that holds the pieces of one layout. Pieces go by name, and units are mm, g and s.

    Its substeps, collision margins and ways of sleeping are its own affair. Its choices must depend only on
    the calls that it has been given, so that a recording replays exactly.
    """

    asleep: bool  # While it is asleep, nothing moves and `tick` is not called.

    def __init__(self, layout: Layout) -> None:
        """Start with no pieces, under the layout's gravity."""

    @staticmethod
    def describe_build() -> str:
        """Return the name and version of the engine, for the build fingerprint."""

    def close(self) -> None:
        """Free the engine. Stepping it afterwards raises RuntimeError."""

    def add(self, piece: Piece, at: Pose, fixed: bool) -> None:
        """Add a piece, at rest."""

    def remove(self, name: str) -> None:
        """Remove a piece."""

    def add_pincher(self, build: PincherBuild) -> Mechanism:
        """Add the pincher, and return its joints."""

    def set_gravity(self, mm_s2: Iterable[float]) -> None:
        """Set the acceleration of free fall."""

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        """Set a moving piece's velocity and spin."""

    def add_velocity(self, name: str, velocity_mm_s: Iterable[float]) -> None:
        """Add to a moving piece's velocity, and leave its spin."""

    def velocities(self) -> Array:
        """Return each moving piece's velocity and spin, by `Layout.rows`. An absent piece has zeros."""

    def wake(self, names: Iterable[str] = ()) -> None:
        """Stop sleeping. The named pieces have been disturbed in a way that no contact shows."""

    def sleep(self) -> None:
        """Stop every piece where it is, until the next `wake`."""

    @property
    def is_collapsing(self) -> bool:
        """Whether statics cannot hold some stack. Its fall may begin so slowly that it seems still."""

    def refine(self, factor: int) -> None:
        """Divide the time step by a factor from now on, to see whether a result depends on it."""

    def take_weight(self) -> None:
        """Let the contacts of pieces that were just added take up their load, with no piece gaining speed."""

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> None:
        """Advance by one tick, and update the rows of `poses` in place.

        `rest` tells what has lately moved. `pincher_mm` is how far the pincher is about to go, or None if it
        has not yet touched anything.
        """

    @property
    def work(self) -> int:
        """The cost of the latest tick, alike on any machine. Solving one piece for one substep costs 1."""

    @property
    def mean_fall_s(self) -> float:
        """The mean speed over a tick of a piece that falls from rest, divided by gravity."""

    @property
    def knows_forces(self) -> bool:
        """Whether `contact_forces` has the force at every contact."""

    def warnings(self) -> list[str]:
        """Return a sentence for each way in which the ticks so far were beyond the engine."""

    def contacts(self, of: str | None) -> list[Contact]:
        """Return the touching points, or those of one moving piece or the table, which is then `a`.

        Each pair of pieces that touch has at least its deepest point.
        """

    def touching(self, name: str) -> set[str]:
        """Return all that touches a moving piece or the table, or nearly does. This is quick."""

    def jaw_contacts(self) -> list[Contact]:
        """Return every point where a jaw, which is `a`, touches something."""

    def contact_forces(self, of: str | None) -> list[ContactForce]:
        """Return every touching or loaded point, or one piece's, with its force at the end of the tick."""

    def jaws_are_near_a_piece(self, low: Vector, high: Vector, distance_mm: float) -> bool:
        """Say whether a jaw is within a distance of any piece but the table. Only a box need be searched."""

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        """Return the other pieces, fixed or moving, that lie within a distance of a moving piece."""

    def depth_inside_mm(self, name: str, other: str) -> float:
        """Return how deep a moving piece reaches into another piece as they lie, or 0."""

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        """Return where each line first meets a fixed piece, or its end if it meets none."""


def installed_engines() -> list[Engine]:
    """Return the engines that this computer has, the quickest last."""
    return ["pybullet", "rapier"] if find_spec("rapier3d") else ["pybullet"]


def backend_type(engine: Engine) -> type[Backend]:
    """Return the class of an engine's back end, or raise InputError if this computer cannot have it."""
    module, name = ENGINES[engine]
    try:
        found: type[Backend] = getattr(import_module(module), name)
    except ModuleNotFoundError as error:
        if error.name != "rapier3d":
            raise
        raise InputError(
            "Rapier is not installed. It has builds only for Linux, Windows on x64 and Apple silicon."
        ) from None
    return found
