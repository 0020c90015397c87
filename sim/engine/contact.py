"""A point at which two pieces touch."""

from typing import NamedTuple

TOUCH_MM = 0.25  # surfaces nearer than this touch


class Contact(NamedTuple):
    """One touching point between the pieces named `a` and `b`."""

    a: str
    b: str
    gap_mm: float  # negative where they overlap
    pressed: bool  # whether the point carries any force
