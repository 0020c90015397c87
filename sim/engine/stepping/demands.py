"""Works out what stacks demand of the solver: stiffness for their loads, and substeps for their motion."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.stepping.bodies import ManifoldPoint
from sim.engine.stepping.forms import Form, outline_of

MOVING_MM_S = 50.0  # A slower piece is treated as being at rest.
MOST_ERP = 0.25  # With a higher ERP, stacks sway at the warm start that they have.
# Balls that are set touching start this far apart, so that a blow passes from one to the next in turn.
BALL_GAP_MM = 0.002
HEAVY_RATIO = 5  # From this mass ratio on, iterations help more than substeps.

_BEARING = 0.3  # A contact carries weight if the upward part of its normal is greater than this.
_LADEN = 1.5  # From this load ratio on, a piece counts as part of a stack.

_ROCKING_MM_S = 15.0
_ROCKING_SUBSTEPS = 64
_ROCKING_WORK = 400  # On a fuller table, rocking gets only this many substeps times pieces.

_LONGEST_STRIDE_MM = 2.0
BOUNCY = 0.25  # A ball with less restitution hardly leaves the table.
_BOUNCE_ERROR = 0.015  # The ERP and gravity may each change the speed of a bounce by this share.
_SLOWEST_BOUNCE_MM_S = 600.0  # That error is kept to for drops of 20 mm or more, which land at this speed.


class PieceMeasures:
    """The masses and sizes of the solver's moving pieces, in mm and g, with a row for each in its order."""

    def __init__(self, layout: Layout, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.rows = {name: row for row, name in enumerate(self.names)}
        own = [layout.by_name[name] for name in self.names]
        by_shape = {key: outline_of(shape) for key, shape in layout.shapes.items()}
        outlines = [by_shape[piece.shape] for piece in own]
        self.forms = [outline.form for outline in outlines]
        self.is_ball = np.array([form is Form.BALL for form in self.forms], dtype=bool)
        self.is_convex = [len(layout.shapes[piece.shape].parts) == 1 for piece in own]
        self.grams: Array = np.array([layout.mass_g(piece) for piece in own])
        self.inertias: Array = np.reshape([layout.shapes[piece.shape].inertia_mm2 for piece in own], (-1, 3))
        undamped = np.array(
            [not layout.materials[piece.material].spin_damping_per_s for piece in own], dtype=bool
        )
        self.can_tumble = undamped & (np.ptp(self.inertias, axis=1) > 1e-3 * self.inertias.max(axis=1))
        self.sides: Array = np.reshape([outline.sides for outline in outlines], (-1, 3))
        self.thicknesses: Array = np.array([outline.thickness for outline in outlines])
        self.radii: Array = np.linalg.norm(self.sides, axis=1) / 2  # These are the radii of bounding spheres.
        self.thinnest_mm = min(outline.thickness for outline in by_shape.values())
        # A piece's restitution is greatest against the bounciest material in the scene.
        bounciest = max(layout.materials[piece.material].restitution for piece in layout.pieces)
        self.restitutions: Array = np.sqrt(
            [layout.materials[piece.material].restitution * bounciest for piece in own]
        )

    def speeds(self, velocities: Array) -> Array:
        """Return how fast any point of each piece may be moving into something."""
        linear, angular = np.linalg.norm(velocities.reshape(-1, 2, 3), axis=2).T
        speeds: Array = linear + angular * self.radii * ~self.is_ball
        return speeds


class Softness(NamedTuple):
    """How an engine's contacts give under load, as measured on towers, and how much of that is allowed."""

    compliance: float  # At a load ratio of 1, a contact sags by this times gravity over the stiffness.
    between_boxes: float  # A contact between two boxes sags by this share of that.
    leans: Mapping[Form, float]  # A stack of each form leans by this much for its sag and its slenderness.
    most_sag_mm: float  # This is for the worst column.
    most_squeeze: float  # A piece may sink into another by this share of its thickness.


class Loads(NamedTuple):
    """What a world's stacks ask of the solver.

    A contact's load ratio is the weight that it carries, over the weight of the lighter of its two pieces.
    """

    stiffness: float = 0
    stiffest: tuple[int, ...] = ()  # These rows are the top and the foot of the column that needs it.
    load_ratio: float = 0  # This is the greatest at any contact.
    most_loaded: tuple[int, ...] = ()  # These rows are the piece that has it, and the top of its stack.
    mass_ratio: float = 0  # This is the greatest ratio of a piece to one that it rests on.
    laden: frozenset[int] = frozenset()


def loads_of(
    pieces: PieceMeasures,
    heights: Array,
    contacts: Iterable[ManifoldPoint],
    gravity_mm_s2: float,
    softness: Softness,
) -> Loads:
    """Pass the weights of pieces at these heights down their contacts, and return what that demands.

    An unconverged solution acts as a spring at each contact. Its stiffness goes as the lighter piece's mass,
    times the iterations, times the square of the rate. A stack sags on those springs, and leans if tall.
    """
    under = _supports(pieces, contacts)
    z, grams, (least, middle, _) = heights.tolist(), pieces.grams.tolist(), pieces.sides.T.tolist()
    load, top, sag = list(grams), list(range(len(z))), [0.0] * len(z)
    stiffest: tuple[float, tuple[int, ...]] = (0, ())
    most_loaded: tuple[float, tuple[int, ...]] = (0, ())
    mass_ratio, laden = 0.0, set()
    for upper in sorted(under, key=lambda row: -z[row]):
        carried = load[upper] / len(under[upper])
        for lower in under[upper]:  # A piece that rests on a fixed one is listed as its own support.
            load_ratio = carried / min(grams[upper], grams[lower])
            slenderness = 2 * (z[top[upper]] - z[upper]) / min(middle[upper], middle[lower])
            forms = pieces.forms[upper], pieces.forms[lower]
            lean = max(map(softness.leans.__getitem__, forms)) * slenderness
            total = sag[upper] + load_ratio * (1 + lean) * (
                softness.between_boxes if forms == (Form.BOX, Form.BOX) else 1
            )
            need = max(
                total / softness.most_sag_mm,
                load_ratio / (softness.most_squeeze * min(least[upper], least[lower])),
            )
            stiffest = max(stiffest, (need, (top[upper], lower)))
            most_loaded = max(
                most_loaded, (load_ratio, (min(upper, lower, key=grams.__getitem__), top[upper]))
            )
            mass_ratio = max(mass_ratio, grams[upper] / grams[lower])
            if load_ratio >= _LADEN:
                laden |= {upper, lower}
            if lower != upper:
                load[lower] += carried
                top[lower] = max(top[lower], top[upper], key=z.__getitem__)
                sag[lower] = max(sag[lower], total)
    return Loads(
        softness.compliance * gravity_mm_s2 * stiffest[0],
        stiffest[1],
        *most_loaded,
        mass_ratio,
        frozenset(laden),
    )


def _supports(pieces: PieceMeasures, contacts: Iterable[ManifoldPoint]) -> dict[int, set[int]]:
    """Return the rows that each row rests on. One that rests on a fixed piece lists itself."""
    touch_mm = min(0.1, pieces.thinnest_mm / 4)  # An engine keeps points long after they have parted.
    under: dict[int, set[int]] = defaultdict(set)
    for a, b, (_, _, up), gap_mm, _ in contacts:
        upper, lower = (a, b) if up > 0 else (b, a)
        if abs(up) > _BEARING and gap_mm < touch_mm and upper in pieces.rows:
            under[pieces.rows[upper]].add(pieces.rows.get(lower, pieces.rows[upper]))
    return under


class Motion(NamedTuple):
    """What one tick's movement asks of the solver. The defaults are those of a calm tick."""

    substeps: float = 0
    erp: float = MOST_ERP  # This is a ceiling, since pushing out an overlap adds to a bounce.
    mass_ratio: float = 0  # This is the greatest ratio of a piece to one that it may strike.
    fastest: int = 0  # This row needs the most substeps for its speed.
    to_stay_apart: float = 0  # With fewer substeps than this, that piece could pass through something.
    rocks: bool = False
    has_bouncy_ball: bool = False  # Whether one is moving.


class MotionGauge:
    """Turns the pieces' velocities into a `Motion`."""

    def __init__(self, pieces: PieceMeasures, stride_mm: float) -> None:
        """With a `stride_mm` of 0, each piece's stride follows from its thickness."""
        self._pieces = pieces
        # Two pieces that overlap by more than this are pushed out on the wrong sides.
        self._crossing_mm = (pieces.thicknesses + pieces.thinnest_mm) / 2
        self._strides_mm = stride_mm or np.minimum(self._crossing_mm / 2, _LONGEST_STRIDE_MM)
        restitutions = pieces.restitutions
        self._bouncy_balls = pieces.is_ball & (restitutions > BOUNCY)
        most = np.minimum(
            (1 - restitutions) / 3, np.where(self._bouncy_balls, _BOUNCE_ERROR * restitutions, 1)
        )
        self._erps = np.clip(most, 0.001, MOST_ERP)

    def read(self, poses: Array, velocities: Array, new: NDArray[np.bool_], gravity_mm_s2: float) -> Motion:
        """Return what the coming tick asks. A `new` piece counts as moving, since it may be about to fall."""
        pieces, gain_mm_s = self._pieces, gravity_mm_s2 / TICKS_PER_SECOND
        speeds = pieces.speeds(velocities)
        moving = (speeds >= MOVING_MM_S) | new
        # A rocking piece loses energy at each impact in proportion to the substep's length.
        rocks = np.hypot(velocities[:, 3], velocities[:, 4]) * pieces.radii * ~pieces.is_ball > _ROCKING_MM_S
        for_rocking = min(_ROCKING_SUBSTEPS, _ROCKING_WORK / len(speeds)) if rocks.any() else 0
        if not moving.any():
            return Motion(for_rocking, rocks=bool(for_rocking))
        travels_mm = (speeds + gain_mm_s) / TICKS_PER_SECOND * moving
        substeps = max(float((travels_mm / self._strides_mm).max()), for_rocking, 1)
        if (bouncing := self._bouncy_balls & ((np.abs(velocities[:, 2]) > MOVING_MM_S) | new)).any():
            # A ball loses or gains what gravity adds to its speed in the substep of its bounce.
            error_mm_s = _BOUNCE_ERROR * _SLOWEST_BOUNCE_MM_S * pieces.restitutions[bouncing].min() ** 2
            substeps = max(substeps, gain_mm_s / error_mm_s)
        crossings = travels_mm / self._crossing_mm
        return Motion(
            substeps,
            float(self._erps[moving].min()),
            self._mass_ratio(poses[:, :3], travels_mm, moving),
            int(crossings.argmax()),
            float(crossings.max()),
            bool(for_rocking),
            bool((self._bouncy_balls & moving).any()),
        )

    def _mass_ratio(self, places: Array, travels_mm: Array, moving: NDArray[np.bool_]) -> float:
        grams, radii = self._pieces.grams, self._pieces.radii
        heavy = moving & (grams > HEAVY_RATIO * grams.min())
        near = (
            np.linalg.norm(places[heavy, None] - places, axis=2) < (radii + travels_mm)[heavy, None] + radii
        )
        return float((grams[heavy, None] / grams * near).max(initial=0))
