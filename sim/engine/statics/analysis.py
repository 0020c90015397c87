"""Judges a stack: whether any forces can hold it, up to what tilt, and how near each joint is to going.

Limit analysis gives an upper bound. "No forces can hold it" is certain, but forces that could hold it may be
ones that nothing brings about. The usual such case is friction between upright faces, which the programme can
squeeze together at will. So an upright joint counts as smooth unless the stack has to press on it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.engine.backend import NEWTON
from sim.engine.geometry import Array, Vector, pose, vector
from sim.engine.layout import TABLE, Layout, Snapshot
from sim.engine.statics import CannotJudgeError, How
from sim.engine.statics.patches import (
    SETTLED_TOUCH_MM,
    WRITTEN_TOUCH_MM,
    Patch,
    lowered,
    patches_of,
    width_mm,
)
from sim.engine.statics.programme import STEEPEST, Programme, Solution
from sim.engine.statics.solids import outline, tangents, unit

MAX_PIECES = 200
MAX_CORNERS = 20_000

_SLIP_MM = 1.0  # A gap or an overlap of up to this much is taken for a rounded position.
_UPRIGHT = math.sin(math.radians(1))  # A face is upright if the upward part of its normal is less than this.
_LEVEL = math.cos(math.radians(0.1))
_SLOPING = 4  # A sloping joint also creeps sideways, and so leans this many times as far as a level one.
_MOVING = 1e-3  # A piece gives way if it has this share of the greatest speed in a mechanism.
_PRESSED = 0.02  # The friction of a joint that bears less than this share of the weight hardly moves a limit.
_MOST_PRESSINGS, _MOST_PARTINGS = 4, 12
_BISECTIONS = 5
_DOWN = np.array([0, 0, -1.0])


class Limit(NamedTuple):
    """The steepest tilt that some forces can hold on a bearing, and how the stack then gives way."""

    bearing_deg: float  # Pieces are sent this way, anticlockwise from +X.
    tilt_deg: float
    pieces: tuple[str, ...]  # These give way, the lowest first. There are none at 90°.
    joints: frozenset[frozenset[str]]  # These pairs of pieces part or slip.
    how: How | None
    momentum: Vector  # This is the direction in which the mechanism moves their centre of mass.

    def margin_deg(self, gravity: Array) -> float:
        """Return the angle through which gravity must swing to set this mechanism going."""
        return -math.degrees(math.asin(np.clip(unit(gravity) @ self.momentum, -1, 1)))


class Joint(NamedTuple):
    """Where one piece presses on another. `opening` and `slipping` go from 0, which is safest, to 1."""

    piece: str
    on: str
    corners_mm: tuple[Vector, ...]
    at_mm: Vector  # This is the centre of pressure.
    force_n: Vector  # This acts on `piece`.
    opening: float  # The force acts this share of the way from the middle of the joint to its edge.
    slipping: float  # The force uses this share of the joint's friction.


class Compliance(NamedTuple):
    """How much a stack gives under a gravity of 1 mm/s², at a stiffness of 1/s² for each gram at a joint."""

    sag_mm: float  # Its centre of mass sinks this far.
    lean_per_mm: float  # This is the sag of each joint over its width, summed.
    droop_mm: float  # This is the part of the sag that is off the middle of joints, and so turns the pieces.


class Statics:
    """The limit analysis of some pieces on their patches. Any member may raise `CannotJudgeError`."""

    def __init__(self, layout: Layout, poses: Snapshot, patches: Sequence[Patch]) -> None:
        self._layout, self._poses = layout, poses
        self._programme = programme = Programme(layout, poses, patches)
        if len(programme.points) > MAX_CORNERS:
            raise CannotJudgeError(f"The pieces touch at over {MAX_CORNERS:,} points.")
        upright = np.array(
            [patch.is_face and abs(patch.normal[2]) < _UPRIGHT for patch in patches], dtype=bool
        )
        self._friction = programme.friction * ~upright[programme.patch_of]

    @property
    def stands(self) -> bool:
        """Whether some forces can hold every piece on a level table."""
        return self._level.factor > 0.5

    @property
    def has_ridges(self) -> bool:
        """Whether two pieces meet edge to edge, where the limit depends on the normal that is assumed."""
        return any(patch.is_ridge for patch in self._programme.patches)

    def rebuilt(self, built: Snapshot) -> "Statics":
        """Return the statics of these pieces after a hand has shifted and turned each a little on the level.

        Level joints are found afresh. Sloping and upright ones are kept, since such pieces settle together.
        """
        poses = {name: pose((*built[name][:2], at[2]), built[name][3:]) for name, at in self._poses.items()}
        shifts = {name: np.subtract(poses[name][:3], at[:3]) for name, at in self._poses.items()}
        level = [
            each for each in patches_of(self._layout, poses, WRITTEN_TOUCH_MM) if abs(each.normal[2]) > _LEVEL
        ]
        kept = [
            patch._replace(
                corners=patch.corners + (shifts[patch.a] + shifts.get(patch.b, shifts[patch.a])) / 2
            )
            for patch in self._programme.patches
            if abs(patch.normal[2]) <= _LEVEL
        ]
        return Statics(self._layout, poses, level + kept)

    def touches(self, name: str) -> bool:
        """Say whether a piece touches anything."""
        return any(name in patch[:2] for patch in self._programme.patches)

    def limits(self, bearings_deg: Iterable[float]) -> list[Limit]:
        """Return the limit on each bearing. A stack that does not stand has 0° on all."""
        bearings = list(bearings_deg)
        if not self.stands:
            return [self._limit(bearing, self._level) for bearing in bearings]
        solutions = self._programme.tilt(self._friction, self._level, list(map(_towards, bearings)))
        solutions = list(map(self._with_pressed_joints_rough, solutions, bearings))
        return list(map(self._limit, bearings, self._without_jamming(solutions, bearings)))

    def rough_limits(self, bearings_deg: Sequence[float]) -> list[Limit]:
        """Return a standing stack's limits quickly, with square friction cones. They may be too low."""
        solutions = self._programme.tilt(
            self._friction, self._level, list(map(_towards, bearings_deg)), rounds=1
        )
        return list(map(self._limit, bearings_deg, solutions))

    def compliance(self, least_width_mm: float) -> Compliance:
        """Return how much a standing stack gives, if its joints are springs."""
        programme = self._programme
        columns = programme.first_columns(self._friction, _towards(0), most_corners=4).plus(
            self._level.columns
        )
        pressures = np.bincount(columns.corners, programme.spread_forces(columns), len(programme.points))
        ends = np.cumsum([len(patch.corners) for patch in programme.patches])
        weights = dict(zip(self._poses, programme.weights.tolist(), strict=True))
        sag = lean = droop = 0.0
        for patch, own in zip(programme.patches, np.split(pressures, ends[:-1]), strict=True):
            share = own.sum() ** 2 / min(weights[patch.a], weights.get(patch.b, math.inf)) / len(weights)
            sag += share
            if patch.is_face and share:
                ways = 1 if abs(patch.normal[2]) > _LEVEL else _SLOPING
                lean += ways * share / max(width_mm(patch.corners), least_width_mm)
                spokes = patch.corners - patch.corners.mean(axis=0)
                off_centre = own @ spokes / own.sum()
                droop += share * (off_centre @ off_centre) / max((spokes @ off_centre).max(), 1e-9)
        return Compliance(sag, lean, droop)

    def weakest(self) -> Limit:
        """Return the limit on the weakest bearing of all."""
        limits = self.limits(range(0, 360, 45))
        # Each mechanism is most easily set going on the bearing along which it moves.
        x, y, _ = min(limits, key=lambda limit: limit.margin_deg(_DOWN)).momentum
        limits += self.limits([round(math.degrees(math.atan2(y, x)), 1) % 360])
        return min(limits, key=lambda limit: round(limit.tilt_deg, 3))

    def joints(self) -> list[Joint]:
        """Return each joint that bears a force, the nearest to going first. A stack that falls has none.

        Where many sets of forces could hold the stack, this is the most even of those that keep the worst
        joint farthest from opening and slipping.
        """
        if not self.stands:
            return []
        programme, friction, columns = self._programme, self._friction, self._level.columns
        fails, holds = 0.0, 1.0
        for _ in range(_BISECTIONS):
            share = (fails + holds) / 2
            patches = [_shrunk(patch, share) for patch in self._programme.patches]
            trial = Programme(self._layout, self._poses, patches)
            solution = trial.stand(self._friction * share, rounds=1)
            if solution.factor > 0.5:
                holds, programme, friction, columns = share, trial, self._friction * share, solution.columns
            else:
                fails = share
        columns = programme.first_columns(friction, _towards(0), 8, MAX_CORNERS).plus(columns)
        sizes = programme.spread_forces(columns)
        forces = np.zeros_like(programme.points)
        np.add.at(forces, columns.corners, columns.directions * sizes[:, None])
        return sorted(self._joints(programme.points, forces), key=lambda each: -max(each[-2:]))

    @cached_property
    def _level(self) -> Solution:
        """The solution on a level table. Joints that it presses on are rough from then on."""
        programme = self._programme

        solution = programme.stand(self._friction)
        if solution.factor > 0.5:
            borne = {
                patch.a if patch.normal[2] > 0 else patch.b
                for patch in programme.patches
                if abs(patch.normal[2]) > _UPRIGHT
            }
            if hanging := sorted(self._poses.keys() - borne):
                raise _wedged(hanging[0])
            self._friction = self._roughened(self._friction, solution, 1e-4 * programme.weights.min())
        elif (self._friction != programme.friction).any() and programme.stand(
            programme.friction
        ).factor > 0.5:
            raise _wedged(self._limit(0, solution).pieces[0])
        return solution

    def _roughened(self, friction: Array, solution: Solution, least: float) -> Array:
        """Return the corners' friction, with that of each patch that bears over `least` restored."""
        programme = self._programme
        loads = np.bincount(programme.patch_of[solution.columns.corners], solution.sizes)
        pressed = np.flatnonzero(loads > least)
        return np.where(np.isin(programme.patch_of, pressed), programme.friction, friction)

    def _with_pressed_joints_rough(self, solution: Solution, bearing_deg: float) -> Solution:
        """Solve a tilt again while it presses on smooth joints at which its mechanism slides."""
        friction = self._friction
        for _ in range(_MOST_PRESSINGS):
            friction = self._roughened(friction, solution, _PRESSED * self._programme.weights.sum())
            if solution.factor >= STEEPEST or not self._programme.is_resisted(friction, solution.mechanism):
                break
            (solution,) = self._programme.tilt(friction, self._level, [_towards(bearing_deg)])
        return solution

    def _without_jamming(
        self, solutions: Sequence[Solution], bearings_deg: Sequence[float]
    ) -> list[Solution]:
        """Lower each limit that rests on friction at an edge or a point which could simply part.

        The programme would jam a ball in a rough groove for ever, though it can roll out over one side.
        """
        programme, lowest = self._programme, list(solutions)
        doubtful = [
            case
            for case, solution in enumerate(solutions)
            if self._limit(bearings_deg[case], solution).how != "tipped"
        ]
        narrow = [row for row, patch in enumerate(programme.patches) if not patch.is_face]
        for patch in narrow[:_MOST_PARTINGS] if doubtful and len(programme.patches) > 1 else ():
            own = programme.patch_of == patch
            friction = self._friction * ~own
            if (level := programme.stand(friction)).factor < 0.5:
                continue
            pushes = [_towards(bearings_deg[case]) for case in doubtful]
            for case, solution in zip(doubtful, programme.tilt(friction, level, pushes), strict=True):
                velocities = programme.relative_velocities(solution.mechanism)[own]
                parts = (
                    np.vecdot(velocities, programme.normals[own]) > 0.05 * np.abs(solution.mechanism).max()
                )
                if parts.all() and solution.factor < lowest[case].factor:
                    lowest[case] = solution
        return lowest

    def _limit(self, bearing_deg: float, solution: Solution) -> Limit:
        programme, mechanism = self._programme, solution.mechanism
        if solution.factor >= STEEPEST * (1 - 1e-6):
            return Limit(bearing_deg, 90.0, (), frozenset(), None, (0.0, 0.0, 1.0))
        speeds = dict(zip(self._poses, np.linalg.norm(mechanism, axis=1).tolist(), strict=True))
        still = _MOVING * max(speeds.values())
        moving = [name for name, speed in speeds.items() if speed > still]
        velocities = programme.relative_velocities(mechanism)
        parting = np.vecdot(velocities, programme.normals)
        sliding = np.linalg.norm(velocities - parting[:, None] * programme.normals, axis=1)
        # In limit analysis a joint that slides also parts, at its friction times its speed. One that has
        # opened parts faster.
        touching = parting <= 1.05 * programme.friction * sliding + still
        slides = touching & (sliding > 50 * still) & (self._friction == programme.friction)
        patches = set(programme.patch_of[touching].tolist())
        rolls = any(programme.patches[patch].rolls and self._turns(patch, mechanism) for patch in patches)
        giving = set(programme.patch_of[np.maximum(parting, sliding) > still].tolist())
        return Limit(
            bearing_deg,
            math.degrees(math.atan(solution.factor)) if solution.factor > 1e-7 else 0.0,
            tuple(sorted(moving, key=lambda name: self._poses[name][2])),
            frozenset(frozenset(programme.patches[patch][:2]) for patch in giving),
            "rolled" if rolls else "slid" if slides.any() else "tipped",
            vector(unit(programme.weights @ mechanism[:, :3])),
        )

    def _turns(self, patch: int, mechanism: Array) -> bool:
        """Say whether one piece of a patch turns on the other."""
        spins = dict(zip(self._poses, mechanism[:, 3:], strict=True))
        a, b, *_ = self._programme.patches[patch]
        return bool(np.linalg.norm(spins[a] - spins.get(b, 0)) > 0.05 * np.abs(mechanism).max())

    def _joints(self, points: Array, forces: Array) -> Iterable[Joint]:
        """Yield a joint for the patches of each pair of pieces that share a normal and bear a force."""
        programme = self._programme
        groups: dict[tuple[str, str, Vector], list[int]] = defaultdict(list)
        for row, patch in enumerate(programme.patches):
            groups[patch.a, patch.b, vector(patch.normal.round(2) + 0.0)].append(row)
        newtons = programme.unit_g * self._layout.physics.gravity_mm_s2 / NEWTON
        for rows in groups.values():
            patch, own = programme.patches[rows[0]], np.isin(programme.patch_of, rows)
            pressures, force = forces[own] @ patch.normal, forces[own].sum(axis=0)
            if pressures.sum() < 0.005 * programme.weights.min():
                continue
            centre, plane = np.average(points[own], axis=0, weights=pressures), tangents(patch.normal)
            figure = outline((programme.points[own] - centre) @ plane.T)
            grip = patch.friction * pressures.sum()
            is_above = patch.normal[2] >= 0 or patch.b not in self._poses
            yield Joint(
                *((patch.a, patch.b) if is_above else (patch.b, patch.a)),
                tuple(map(vector, figure @ plane + centre)),
                vector(centre),
                vector(force * newtons * (1 if is_above else -1)),
                _share_of_the_way_out(figure),
                min(float(np.linalg.norm(plane @ force) / grip), 1.0) if grip else 0.0,
            )


def as_written(layout: Layout, poses: Snapshot, *, drop: bool = False) -> Statics:
    """Return the statics of pieces that a scene has placed, allowing for positions that are rounded.

    With `drop`, a piece that starts in the air is judged where it would land if it were lowered.

    Raises:
        CannotJudgeError: if the pieces are not at rest on each other as they are written.
    """
    _check_size(layout, poses)
    statics = _touching(layout, poses, WRITTEN_TOUCH_MM)
    if statics.stands:
        return statics
    landed, gaps_mm = lowered(layout, poses, WRITTEN_TOUCH_MM)
    for name, gap_mm in gaps_mm.items():
        if _SLIP_MM < gap_mm < math.inf and not drop and not statics.touches(name):
            raise CannotJudgeError(f"{name} starts {round(gap_mm, 1):g} mm in the air.")
    if landed != poses:
        statics = _touching(layout, landed, WRITTEN_TOUCH_MM)
    if not statics.stands and (
        _could_stand(layout, poses) or (landed != poses and _could_stand(layout, landed))
    ):
        raise CannotJudgeError("The pieces stand only if small gaps between them close. Write them touching.")
    return statics


def as_settled(layout: Layout, poses: Snapshot) -> Statics:
    """Return the statics of pieces as an engine has brought them to rest."""
    _check_size(layout, poses)
    return _touching(layout, poses, SETTLED_TOUCH_MM)


def _check_size(layout: Layout, poses: Snapshot) -> None:
    if not poses:
        raise CannotJudgeError("There is no loose piece.")
    if len(poses) > MAX_PIECES:
        raise CannotJudgeError(f"There are over {MAX_PIECES} loose pieces.")
    if not layout.physics.gravity_mm_s2:
        raise CannotJudgeError("There is no gravity.")


def _touching(layout: Layout, poses: Snapshot, touch_mm: float) -> Statics:
    patches = patches_of(layout, poses, touch_mm)
    if (deepest := min(patches, key=lambda patch: patch.gap_mm, default=None)) and deepest.gap_mm < -_SLIP_MM:
        other = "the table" if deepest.b == TABLE else deepest.b
        raise CannotJudgeError(f"{deepest.a} is {-deepest.gap_mm:.3g} mm inside {other}.")
    return Statics(layout, poses, patches)


def _could_stand(layout: Layout, poses: Snapshot) -> bool:
    """Say whether the pieces would stand if those that nearly touch did. Upright faces are left apart."""
    exact = patches_of(layout, poses, WRITTEN_TOUCH_MM)
    pairs = {patch[:2] for patch in exact}
    near = [
        patch
        for patch in patches_of(layout, poses, _SLIP_MM / 2)
        if patch[:2] not in pairs and not (patch.is_face and abs(patch.normal[2]) < _UPRIGHT)
    ]
    return bool(near) and Statics(layout, poses, exact + near).stands


def _wedged(piece: str) -> CannotJudgeError:
    return CannotJudgeError(f"{piece} stands only if it is wedged, which depends on how tightly it fits.")


def _towards(bearing_deg: float) -> Array:
    return np.array([math.cos(math.radians(bearing_deg)), math.sin(math.radians(bearing_deg)), 0])


def _shrunk(patch: Patch, share: float) -> Patch:
    middle = patch.corners.mean(axis=0)
    return patch._replace(corners=middle + (patch.corners - middle) * share)


def _share_of_the_way_out(corners: Array) -> float:
    """Return how far the origin is from the middle of a convex figure, as a share of the way to its edge."""
    middle = corners.mean(axis=0)
    spokes = corners - middle
    sides = np.roll(spokes, -1, axis=0) - spokes
    outward = unit(np.column_stack([sides[:, 1], -sides[:, 0]])) if len(corners) > 2 else unit(spokes)
    widths = np.vecdot(outward, spokes)
    shares = -(outward @ middle)[widths > WRITTEN_TOUCH_MM] / widths[widths > WRITTEN_TOUCH_MM]
    return float(np.clip(shares.max(initial=0), 0, 1)) + 0.0
