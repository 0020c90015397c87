"""The linear programmes of limit analysis, solved by SciPy's HiGHS.

Each corner of each patch bears a force within its friction cone, and each piece must be in balance. A cone
starts as four edges. The dual of a solution is a mechanism: a velocity for each piece. Wherever that would
push into a true cone, the edge that resists it most is added, so the answer is that of round cones. This is
column generation.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.sparse.linalg import spsolve

from sim.engine.geometry import Array
from sim.engine.layout import Layout, Snapshot
from sim.engine.statics.patches import Patch
from sim.engine.statics.solids import cross, tangents, unit

STEEPEST = math.tan(math.radians(89.5))  # A stack that holds this slope is taken to hold any.

_MOST_ROUNDS = 60
_NEGLIGIBLE = 1e-3  # A mechanism may push into a cone by this share of its speed there, about 0.05°.
_SQUEEZE_COST = 1e-5  # This is enough to keep a force off a smooth patch that need not bear one.
_BATCH_COLUMNS = 2000  # Smaller programmes are solved several at a time, since each call costs 2 ms.
_TIME_LIMIT_S = 20.0
_NEWTON_STEPS = 60

Indices = NDArray[np.intp]


class CannotJudgeError(Exception):
    """Statics can say nothing sure of these pieces. The message is a sentence that says why."""


class Columns(NamedTuple):
    """Some edges of friction cones. Each is a force on the piece `a` of a patch, at one of its corners."""

    corners: Indices
    directions: Array

    def plus(self, other: "Columns") -> "Columns":
        """Return these columns followed by others."""
        return Columns(np.append(self.corners, other.corners), np.vstack([self.directions, other.directions]))


class Solution(NamedTuple):
    """How much of a load can be held, by what forces, and how the pieces move once there is more."""

    factor: float
    columns: Columns
    sizes: Array  # Each column's force is its direction times its size.
    mechanism: Array  # Each piece has a velocity, and then a spin times `Programme.length_mm`.


class Programme:
    """The equilibrium of some pieces on their patches. Forces are in units of the mean piece's weight."""

    def __init__(self, layout: Layout, poses: Snapshot, patches: Sequence[Patch]) -> None:
        self.patches = patches
        rows = {name: row for row, name in enumerate(poses)}
        grams = np.array([layout.mass_g(layout.by_name[name]) for name in poses])
        self.unit_g = float(grams.mean())
        self.weights: Array = grams / self.unit_g
        self.patch_of = np.repeat(np.arange(len(patches)), [len(patch.corners) for patch in patches])
        self.points: Array = np.vstack([np.empty((0, 3))] + [patch.corners for patch in patches])
        self.normals: Array = np.reshape([patch.normal for patch in patches], (-1, 3))[self.patch_of]
        self._tangents = np.reshape([tangents(patch.normal) for patch in patches], (-1, 2, 3))[self.patch_of]
        # Each corner has the rows of its two pieces. All fixed pieces share a last row, which is dropped.
        pairs = [(rows[patch.a], rows.get(patch.b, len(rows))) for patch in patches]
        self._pairs: Indices = np.array(pairs, dtype=np.intp).reshape(-1, 2)[self.patch_of]
        self._centres = np.array([*(at[:3] for at in poses.values()), (0, 0, 0)])
        self.length_mm = float(np.abs(self.points - self._centres[self._pairs[:, 0]]).max(initial=1))
        self.friction: Array = np.array([patch.friction for patch in patches])[self.patch_of]
        self.weight = self._load(np.array([0, 0, -1.0]))

    def _load(self, direction: Array) -> Array:
        """Return the forces that balance the pieces' weights, if gravity has this direction and size."""
        return np.outer(self.weights, [*np.negative(direction), 0, 0, 0]).ravel()

    def first_columns(self, friction: Array, push: Array, edges: int = 4, most_corners: int = 8) -> Columns:
        """Return evenly spread edges of the cones at some corners of each patch. One opposes a level push."""
        counts = np.bincount(self.patch_of)
        places = np.arange(len(self.patch_of)) - (np.cumsum(counts) - counts)[self.patch_of]
        chosen = np.flatnonzero(places % -(-counts // most_corners)[self.patch_of] == 0)
        rough, smooth = chosen[friction[chosen] > 0], chosen[friction[chosen] == 0]
        along, across = (self._tangents[rough] @ -push).T
        angles = np.arctan2(across, along)[:, None] + np.arange(edges) * math.tau / edges
        sideways = np.stack([np.cos(angles), np.sin(angles)], axis=2) @ self._tangents[rough]
        directions = (self.normals[rough, None] + friction[rough, None, None] * sideways).reshape(-1, 3)
        return Columns(rough.repeat(edges), directions).plus(Columns(smooth, self.normals[smooth]))

    def stand(self, friction: Array, rounds: int = _MOST_ROUNDS) -> Solution:
        """Find forces that hold the pieces on a level table. The factor is 1 if there are any, or else 0."""
        start = self.first_columns(friction, np.array([1.0, 0, 0]))
        return self._solve(friction, [(start, self.weight)], 0 * self.weight, 1, rounds)[0]

    def tilt(
        self, friction: Array, level: Solution, pushes: Sequence[Array], rounds: int = _MOST_ROUNDS
    ) -> list[Solution]:
        """Find the steepest slope that can be held towards each level direction, given a level solution."""
        used = level.sizes > 0
        holding = Columns(level.columns.corners[used], level.columns.directions[used])
        cases = [(self.first_columns(friction, push).plus(holding), self._load(push)) for push in pushes]
        return self._solve(friction, cases, self.weight, STEEPEST, rounds)

    def _solve(
        self, friction: Array, cases: Sequence[tuple[Columns, Array]], held: Array, most: float, rounds: int
    ) -> list[Solution]:
        """Find the greatest factor, up to `most`, by which each case's load can be added to a held one."""
        waiting = dict(enumerate(cases))
        solved: dict[int, Solution] = {}
        size = max(_BATCH_COLUMNS // max(len(cases[0][0].corners), 1), 1)
        for _ in range(rounds):
            numbers = list(waiting)
            for batch in (numbers[first : first + size] for first in range(0, len(numbers), size)):
                solutions = self._solve_together(friction, [waiting[case] for case in batch], held, most)
                solved |= dict(zip(batch, solutions, strict=True))
            more = {case: self._resisting(friction, solved[case].mechanism) for case in waiting}
            waiting = {
                case: (columns.plus(more[case]), load)
                for case, (columns, load) in waiting.items()
                if len(more[case].corners) and solved[case].factor < most * (1 - 1e-7)
            }
            if not waiting:
                break
        return [solved[case] for case in range(len(cases))]

    def is_resisted(self, friction: Array, mechanism: Array) -> bool:
        """Say whether a mechanism pushes into any cone, so that the stack can hold more than it shows."""
        return bool(len(self._resisting(friction, mechanism).corners))

    def relative_velocities(self, mechanism: Array) -> Array:
        """Return how fast the piece `a` moves past the piece `b` at each corner."""
        motions = np.vstack([mechanism, np.zeros(6)])[self._pairs]
        arms = (self.points[:, None] - self._centres[self._pairs]) / self.length_mm
        velocities = motions[..., :3] + cross(motions[..., 3:], arms)
        relative: Array = velocities[:, 0] - velocities[:, 1]
        return relative

    def spread_forces(self, columns: Columns) -> Array:
        """Return the sizes of the forces that hold the weight with the least sum of squares, as springs do.

        This is Newton's method on the dual, in which the unknowns are the pieces' displacements.
        """
        matrix, load = self._matrix(columns), self.weight
        softening = 1e-9 * sparse.identity(len(load))

        def energy(shifts: Array) -> float:
            return float((np.maximum(matrix.T @ shifts, 0) ** 2).sum() / 2 - load @ shifts)

        shifts = spsolve((matrix @ matrix.T + softening).tocsc(), load)
        for _ in range(_NEWTON_STEPS):
            sizes: Array = np.maximum(matrix.T @ shifts, 0)
            unbalanced = load - matrix @ sizes
            if np.abs(unbalanced).max() < 1e-6 * self.weights.min():
                break
            pressed = matrix[:, sizes > 0]
            step = spsolve((pressed @ pressed.T + softening).tocsc(), unbalanced)
            shifts = min((shifts + step * 4.0**-power for power in range(16)), key=energy)
        return sizes

    def _matrix(self, columns: Columns) -> sparse.csc_array:
        """Return the force and the moment that each column puts on each piece."""
        pairs, forces = self._pairs[columns.corners], columns.directions[:, None] * [[1], [-1]]
        arms = (self.points[columns.corners, None] - self._centres[pairs]) / self.length_mm
        values = np.concatenate([forces, cross(arms, forces)], axis=2)
        rows = 6 * pairs[..., None] + np.arange(6)
        kept = (rows < 6 * len(self.weights)) & (np.abs(values) > 1e-12)
        starts = np.append(0, np.cumsum(kept.sum(axis=(1, 2))))
        return sparse.csc_array((values[kept], rows[kept], starts), shape=(6 * len(self.weights), len(pairs)))

    def _solve_together(
        self, friction: Array, cases: Sequence[tuple[Columns, Array]], held: Array, most: float
    ) -> list[Solution]:
        forces = sparse.block_diag([self._matrix(columns) for columns, _ in cases])
        factors = sparse.block_diag([-load[:, None] for _, load in cases])
        squeezes = np.concatenate([friction[columns.corners] == 0 for columns, _ in cases])
        bounds = np.zeros((len(squeezes) + len(cases), 2))
        bounds[:, 1], bounds[len(squeezes) :, 1] = np.inf, most
        result = optimize.linprog(
            np.append(squeezes * _SQUEEZE_COST / self.weights.sum(), -np.ones(len(cases))),
            A_eq=sparse.hstack([forces, factors]),
            b_eq=np.tile(held, len(cases)),
            bounds=bounds,
            method="highs-ds",
            options={
                "presolve": False,
                "simplex_dual_edge_weight_strategy": "devex",
                "time_limit": _TIME_LIMIT_S,
            },
        )
        if not result.success:
            raise CannotJudgeError("The linear programme for these pieces could not be solved.")
        *sizes, reached = np.split(result.x, np.cumsum([len(columns.corners) for columns, _ in cases]))
        mechanisms = -result.eqlin.marginals.reshape(len(cases), -1, 6)
        return [
            Solution(float(reached[case]), columns, sizes[case], mechanisms[case])
            for case, (columns, _) in enumerate(cases)
        ]

    def _resisting(self, friction: Array, mechanism: Array) -> Columns:
        """Return the edge that resists a mechanism, of each cone into which it pushes."""
        velocities = self.relative_velocities(mechanism)
        parting = np.vecdot(velocities, self.normals)
        sliding = velocities - parting[:, None] * self.normals
        speeds = np.linalg.norm(velocities, axis=1)
        pushing = friction * np.linalg.norm(sliding, axis=1) - parting
        noise = 2 * _SQUEEZE_COST / self.weights.sum() + 1e-6 * speeds.max(initial=0)
        corners = np.flatnonzero(pushing > _NEGLIGIBLE * speeds + noise)
        return Columns(corners, self.normals[corners] - friction[corners, None] * unit(sliding[corners]))
