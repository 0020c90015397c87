"""A point at which two pieces touch."""

from typing import NamedTuple

from sim.engine.geometry import Vector

TOUCH_MM = 0.25  # surfaces nearer than this touch
NEWTON = 1e6  # in g mm a second squared


class Contact(NamedTuple):
    """One touching point between the pieces named `a` and `b`."""

    a: str
    b: str
    gap_mm: float  # negative where they overlap
    pressed: bool  # whether the point carries any force


class ContactForce(NamedTuple):
    """How hard, and which way, the piece `b` pushes the piece `a` at one point."""

    a: str
    b: str
    normal: Vector  # from `b` towards `a`
    gap_mm: float
    force: float  # in g mm a second squared


class Push(NamedTuple):
    """The whole force of the piece `b` on the piece `a` at one point, friction included."""

    a: str
    b: str
    at_mm: Vector
    force_n: Vector


class Surroundings(NamedTuple):
    """What some pieces and the jaws bear on."""

    at_jaws: set[str]  # the moving pieces that a jaw touches or all but touches
    forces: dict[str, float]  # the greatest at one point on each moving piece, in g mm a second squared
    overlap_mm: float  # the deepest between two pieces
    jaw_overlap_mm: float
