"""Lets a flat piece slide and spin on a level support as Coulomb friction under even pressure says.

An engine bears a face on at most four points of its rim, so a spinning disc stops as a ring would. It also
takes the seam between flush tiles for a step. While a piece glides with nothing else near, it is therefore
kept from colliding with its supports, and is given their force.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import ORIGIN, Array, Pose, pose, transform, unrotate
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.statics.solids import cross, outline, solid_of, unit
from sim.engine.stepping.bodies import Bodies, Wrench
from sim.engine.stepping.demands import PieceMeasures

_GLIDING_MM_S = 10.0  # The engine's own contacts hold a slower piece.
_HOPPING_MM_S = 25.0  # A piece that rises, falls or rocks faster than this does not lie flat.
_FLAT_MM = 0.1  # A face may be this far out of level, and this far from its support.
_FLUSH_MM = 0.06  # Supports that differ by more than this make a real step.
_GAP_MM = 1.0  # A piece glides over gaps between its supports of up to this width.
_SECTORS = 16
_STEPS = 4  # The friction is worked out this many times in a tick.
_DOWN = np.array([0, 0, -1.0])
# These are the places and weights of Gauss's rule, on the way from a face's middle to its edge.
_RINGS, _RING_WEIGHTS = (np.array(np.polynomial.legendre.leggauss(8)) + np.array([[1], [0]])) / 2


class _Underside(NamedTuple):
    """The face on which a piece lies, as points that share its weight."""

    points: Array  # They are in the piece's own frame.
    shares: Array
    inside_mm: float  # The centre of mass is this far inside the face's outline.


class _Face(NamedTuple):
    """A level face of one part of a piece."""

    piece: str
    height_mm: float
    corners: Array  # They are seen from above, and go anticlockwise.

    def insides_mm(self, places: Array) -> Array:
        """Return how far inside the face each place is."""
        x, y = unit(np.roll(self.corners, -1, axis=0) - self.corners).T
        apart = places[:, None, :2] - self.corners
        insides: Array = (x * apart[..., 1] - y * apart[..., 0]).min(axis=1)
        return insides


class Gliding:
    """Finds the pieces that glide in the coming tick, and the forces on them and on their supports."""

    def __init__(self, solver: Bodies, layout: Layout) -> None:
        self._solver, self._layout = solver, layout
        self._undersides: dict[str, _Underside] = {}
        self._fixed_tops: dict[str, list[_Face]] = {}

    def may_glide(self, pieces: PieceMeasures, velocities: Array) -> bool:
        """Say quickly whether any piece glided in the last tick, or is fast enough to in this one."""
        return bool(self._undersides) or pieces.speeds(velocities).max() > _GLIDING_MM_S

    def wrenches(self, pieces: PieceMeasures, poses: Array, velocities: Array) -> list[Wrench]:
        """Return the forces for the coming tick, and keep the pieces that glide clear of their supports."""
        solver = self._solver
        level = np.hypot(velocities[:, 0], velocities[:, 1]) + np.abs(velocities[:, 5]) * pieces.radii
        upright = (
            np.abs(velocities[:, 2]) + np.hypot(velocities[:, 3], velocities[:, 4]) * pieces.sides[:, 1] / 2
        )
        rows = np.flatnonzero((level > _GLIDING_MM_S) & (upright < _HOPPING_MM_S) & ~pieces.is_ball)
        known, self._undersides = self._undersides, {}
        wrenches: list[Wrench] = []
        passing: dict[str, set[str]] = {}
        for row in rows.tolist() if solver.gravity[2] < 0 else ():
            name, reach_mm = pieces.names[row], level[row] / TICKS_PER_SECOND + _FLAT_MM
            floor_mm = solver.lowest_mm(name)
            beneath = solver.pieces_beneath(name, reach_mm, floor_mm + _FLAT_MM)
            underside = beneath and (known.get(name) or self._underside(name, poses[row]))
            if not underside:
                continue
            tops = [
                face
                for other in sorted(beneath)
                for face in self._tops(other, pieces, poses)
                if abs(face.height_mm - floor_mm) < _FLAT_MM
            ]
            if tops and (own := list(self._glide(row, underside, tops, pieces, poses, velocities))):
                self._undersides[name] = underside
                wrenches += own
                passing[name] = beneath
        solver.set_passing(passing)
        return wrenches

    def _faces(self, name: str, at: Pose, direction: Array) -> list[_Face]:
        """Return the level face of each part of a piece that has one, at its top or at its bottom."""
        faces = []
        for part in self._layout.shape_of(name).parts:
            points = solid_of(part).placed(at).feature(direction, _FLAT_MM)
            if len(corners := outline(points[:, :2])) > 2:
                faces.append(_Face(name, float(points[:, 2].mean()), corners))
        return faces

    def _tops(self, name: str, pieces: PieceMeasures, poses: Array) -> list[_Face]:
        if name in pieces.rows:
            return self._faces(name, pose(poses[pieces.rows[name], :3], poses[pieces.rows[name], 3:]), -_DOWN)
        if name not in self._fixed_tops and (at := self._layout.by_name[name].fixed_at):
            self._fixed_tops[name] = self._faces(name, at, -_DOWN)
        return self._fixed_tops.get(name, [])

    def _underside(self, name: str, at: Array) -> _Underside | None:
        """Return the face on which a piece lies, or None if it is on an edge or a round side."""
        depth_mm = self._solver.lowest_mm(name) - at[2]
        faces = self._faces(name, pose(ORIGIN, at[3:]), _DOWN)
        if not (figures := [face.corners for face in faces if face.height_mm < depth_mm + _FLAT_MM]):
            return None
        points, areas = map(np.concatenate, zip(*map(_samples, figures), strict=True))
        # The pressure slopes just enough to bear the centre of mass, where that is not over the middle.
        terms = np.column_stack([np.ones(len(points)), points])
        slope = np.linalg.lstsq(terms.T @ (areas[:, None] * terms), [1.0, 0, 0])[0]
        shares = np.maximum(areas * (terms @ slope), 0)
        own = unrotate(at[3:], np.column_stack([points, np.full(len(points), depth_mm)]))
        (inside_mm,) = _Face(name, depth_mm, outline(np.vstack(figures))).insides_mm(np.zeros((1, 2)))
        return _Underside(own, shares / shares.sum(), inside_mm)

    def _glide(
        self,
        row: int,
        underside: _Underside,
        tops: Sequence[_Face],
        pieces: PieceMeasures,
        poses: Array,
        velocities: Array,
    ) -> Iterator[Wrench]:
        """Yield the forces on a piece and on each loose support, or none if it would tip or leave them."""
        name, at, velocity, gravity = pieces.names[row], poses[row], velocities[row], self._solver.gravity
        points = transform(at, underside.points)
        now, ahead = (
            np.array([face.insides_mm(points + velocity[:3] * seconds) for face in tops])
            for seconds in (0, 1 / TICKS_PER_SECOND)
        )
        under = now.argmax(axis=0)
        heights_mm = [tops[top].height_mm for top in {*under.tolist(), *ahead.argmax(axis=0).tolist()}]
        grips = np.sqrt([self._friction(name) * self._friction(face.piece) for face in tops])[under]
        loose = [pieces.rows[face.piece] for face in tops if face.piece in pieces.rows]
        if (
            min(now.max(axis=0).min(), ahead.max(axis=0).min()) < -_GAP_MM / 2
            or np.ptp(heights_mm) > _FLUSH_MM
            or pieces.speeds(velocities)[loose].max(initial=0) > _HOPPING_MM_S
            or grips.max() * (at[2] - heights_mm[0]) > underside.inside_mm
        ):
            return
        grams, inertia = (
            pieces.grams[row],
            float(pieces.inertias[row] @ unrotate(at[3:], _DOWN) ** 2),
        )
        arms, loads = (points - at[:3])[:, :2], underside.shares * -gravity[2]
        change = _slowing(velocity[[0, 1, 5]], arms, grips * loads, inertia, gravity[:2])
        force, torque = (
            grams * np.array([*change[:2], -gravity[2]]),
            np.array([0, 0, grams * inertia * change[2]]),
        )
        # The supports stop whatever hopping and rocking is left.
        self._solver.set_velocity(name, (velocity[0], velocity[1], 0), (0, 0, velocity[5]))
        yield Wrench(name, force, torque)
        for top, face in enumerate(tops):
            if face.piece in pieces.rows and (share := (shares := underside.shares * (under == top)).sum()):
                arm = shares @ points / share - poses[pieces.rows[face.piece], :3]
                yield Wrench(face.piece, -share * force, -share * (torque + cross(arm, force)))

    def _friction(self, name: str) -> float:
        return self._layout.material_of(name).friction


def _samples(figure: Array) -> tuple[Array, Array]:
    """Return points that cover a convex figure evenly, and the area that each stands for."""
    middle, cuts = figure.mean(axis=0), math.ceil(_SECTORS / len(figure))
    rim = (
        np.linspace(figure, np.roll(figure, -1, axis=0), cuts, endpoint=False, axis=1).reshape(-1, 2) - middle
    )
    rim = rim[:: max(len(rim) // (_SECTORS * 3 // 2), 1)]
    after = np.roll(rim, -1, axis=0)
    areas = rim[:, 0] * after[:, 1] - rim[:, 1] * after[:, 0]
    points = middle + _RINGS[:, None, None] * (rim + after) / 2
    return points.reshape(-1, 2), np.outer(_RINGS * _RING_WEIGHTS, areas).ravel()


def _slowing(motion: Array, arms: Array, grips: Array, inertia_mm2: float, downhill: Array) -> Array:
    """Return the mean rate at which friction changes a piece's x and y velocity and its spin over a tick.

    Each point at one of `arms` from the centre of mass slows the piece by its grip, in mm/s².
    """
    seconds, now = 1 / (TICKS_PER_SECOND * _STEPS), motion
    sideways = arms[:, ::-1] * (-1, 1)
    weights = np.array([1, 1, inertia_mm2])
    for _ in range(_STEPS):
        now = now + np.append(downhill, 0) * seconds
        drags = -grips[:, None] * unit(now[:2] + now[2] * sideways)
        slowed = now + np.append(drags.sum(axis=0), np.vecdot(drags, sideways).sum()) / weights * seconds
        # Friction stops a piece, and never reverses it.
        now = slowed if (slowed * now) @ weights > 0 else 0 * now
    change: Array = (now - motion) * TICKS_PER_SECOND - np.append(downhill, 0)
    return change
