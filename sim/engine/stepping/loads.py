"""Passes weights down the contacts, to find how stiff the solver must be to hold every stack.

An unfinished solution acts as a spring at each contact, whose stiffness goes as the lighter piece's mass,
times the iterations, times the square of the rate. A stack sags on those springs, and leans if it is tall.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sim.engine.contact import ContactForce
from sim.engine.forms import Form
from sim.engine.geometry import Array
from sim.engine.stepping.members import Members

# How much a stack of each form leans for its sag and height, as measured on towers of it.
_LEAN = {
    Form.BOX: 0.1,
    Form.FOUR_CORNERED: 0.5,
    Form.BALL: 0.6,
    Form.CYLINDER: 0.6,
    Form.ROUNDED: 0.6,
    Form.MANY_CORNERED: 2.5,
}
_GIVE = 2.7  # a contact's sag under a burden of 1, in units of gravity over (iterations × rate²); measured
_BETWEEN_BOXES = 0.5  # of that, since they rest on all four corners from the first substep
_SAG_MM = 0.4  # that the worst column may have
_SQUEEZE = 0.08  # of its thickness, by which a piece may sink into another
_BEARING = 0.3  # the least upward part of a normal that holds weight
_LADEN = 1.5  # a burden from which a piece counts as part of a stack


class Loads(NamedTuple):
    """What a world's stacks ask of the solver. A burden is a load over the lighter piece's weight."""

    stiffness: float = 0  # the iterations times the square of the substeps a second
    stiffest: tuple[int, ...] = ()  # the rows of the top and the foot of the column that needs it
    burden: float = 0  # the greatest
    burdened: tuple[int, ...] = ()  # the rows of the piece that has it, and of the top of its stack
    mass_ratio: float = 0  # the greatest, of a piece to one that it rests on
    laden: frozenset[int] = frozenset()


def loads_of(
    members: Members, heights: Array, contacts: Iterable[ContactForce], gravity_mm_s2: float
) -> Loads:
    """Return the loads among pieces at these heights. Each divides its load evenly among those under it."""
    under = _supports(members, contacts)
    z, grams, (least, middle, _) = heights.tolist(), members.grams.tolist(), members.sides.T.tolist()
    load, top, sag = list(grams), list(range(len(z))), [0.0] * len(z)
    stiffest: tuple[float, tuple[int, ...]] = (0, ())
    burdened: tuple[float, tuple[int, ...]] = (0, ())
    mass_ratio, laden = 0.0, set()
    for upper in sorted(under, key=lambda row: -z[row]):
        carried = load[upper] / len(under[upper])
        for lower in under[upper]:  # the piece itself stands for a fixed one
            burden = carried / min(grams[upper], grams[lower])
            slenderness = 2 * (z[top[upper]] - z[upper]) / min(middle[upper], middle[lower])
            forms = members.forms[upper], members.forms[lower]
            lean = max(map(_LEAN.__getitem__, forms)) * slenderness
            total = sag[upper] + burden * (1 + lean) * (
                _BETWEEN_BOXES if forms == (Form.BOX, Form.BOX) else 1
            )
            need = max(total / _SAG_MM, burden / (_SQUEEZE * min(least[upper], least[lower])))
            stiffest = max(stiffest, (need, (top[upper], lower)))
            burdened = max(burdened, (burden, (min(upper, lower, key=grams.__getitem__), top[upper])))
            mass_ratio = max(mass_ratio, grams[upper] / grams[lower])
            if burden >= _LADEN:
                laden |= {upper, lower}
            if lower != upper:
                load[lower] += carried
                top[lower] = max(top[lower], top[upper], key=z.__getitem__)
                sag[lower] = max(sag[lower], total)
    return Loads(_GIVE * gravity_mm_s2 * stiffest[0], stiffest[1], *burdened, mass_ratio, frozenset(laden))


def _supports(members: Members, contacts: Iterable[ContactForce]) -> dict[int, set[int]]:
    """Return the rows that each row rests on. One that rests on a fixed piece lists itself."""
    touch_mm = min(0.1, members.thinnest_mm / 4)  # Bullet keeps points long after they have parted
    under: dict[int, set[int]] = defaultdict(set)
    for a, b, (_, _, up), gap_mm, _ in contacts:
        upper, lower = (a, b) if up > 0 else (b, a)
        if abs(up) > _BEARING and gap_mm < touch_mm and upper in members.rows:
            under[members.rows[upper]].add(members.rows.get(lower, members.rows[upper]))
    return under
