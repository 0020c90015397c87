"""The linear programmes of limit analysis, solved by HiGHS.

Each corner of each patch bears a force within its friction cone, and each piece must be in balance. A cone
starts as four edges. The dual of a solution is a mechanism: a velocity for each piece. Wherever that would
push into a true cone, the edge that resists it most is added, so the answer is that of round cones. This is
column generation. HiGHS is called directly, since through SciPy each round would start from nothing.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import highspy
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from sim.engine.geometry import Array
from sim.engine.layout import Layout, Snapshot
from sim.engine.statics import CannotJudgeError
from sim.engine.statics.patches import Patch
from sim.engine.statics.solids import cross, tangents, unit

STEEPEST = math.tan(math.radians(89.5))  # A stack that holds this slope is taken to hold any.

_MOST_ROUNDS = 60
_NEGLIGIBLE = 1e-3  # A mechanism may push into a cone by this share of its speed there, about 0.05°.
_SQUEEZE_COST = 1e-5  # This is enough to keep a force off a smooth patch that need not bear one.
_BATCH_COLUMNS = 2000  # Smaller programmes are solved several at a time, which saves calls.
# An edge weight strategy of 1 is Devex, and a simplex strategy of 0 lets HiGHS go on by the primal method.
_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "simplex_dual_edge_weight_strategy": 1,
    "simplex_strategy": 0,
    "threads": 1,
    "time_limit": 20.0,
}
_NEWTON_STEPS = 60

Indices = NDArray[np.intp]


class Columns(NamedTuple):
    """Some edges of friction cones. Each is a force on the piece `a` of a patch, at one of its corners."""

    corners: Indices
    directions: Array

    def only(self, chosen: Indices | NDArray[np.bool_]) -> "Columns":
        """Return some of these columns."""
        return Columns(self.corners[chosen], self.directions[chosen])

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
        centres = np.array([*(at[:3] for at in poses.values()), (0, 0, 0)])
        arms_mm = self.points[:, None] - centres[self._pairs]
        self.length_mm = float(np.abs(arms_mm[:, 0]).max(initial=1))
        self._arms = arms_mm / self.length_mm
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
        holding = level.columns.only(level.sizes > 0)
        cases = [(self.first_columns(friction, push).plus(holding), self._load(push)) for push in pushes]
        return self._solve(friction, cases, self.weight, STEEPEST, rounds)

    def _solve(
        self, friction: Array, cases: Sequence[tuple[Columns, Array]], held: Array, most: float, rounds: int
    ) -> list[Solution]:
        """Find the greatest factor, up to `most`, by which each case's load can be added to a held one."""
        size = max(_BATCH_COLUMNS // max(len(cases[0][0].corners), 1), 1)
        batches = (cases[first : first + size] for first in range(0, len(cases), size))
        return [
            each for batch in batches for each in self._solve_together(friction, batch, held, most, rounds)
        ]

    def is_resisted(self, friction: Array, mechanism: Array) -> bool:
        """Say whether a mechanism pushes into any cone, so that the stack can hold more than it shows."""
        return bool(len(self._resisting(friction, mechanism[None])[1]))

    def relative_velocities(self, mechanisms: Array) -> Array:
        """Return how fast the piece `a` moves past the piece `b` at each corner, in each mechanism."""
        with_fixed = np.concatenate([mechanisms, np.zeros_like(mechanisms[..., :1, :])], axis=-2)
        motions = with_fixed[..., self._pairs, :]
        velocities = motions[..., :3] + cross(motions[..., 3:], self._arms)
        relative: Array = velocities[..., 0, :] - velocities[..., 1, :]
        return relative

    def spread_forces(self, columns: Columns) -> Array:
        """Return the sizes of the forces that hold the weight with the least sum of squares, as springs do.

        This is Newton's method on the dual, in which the unknowns are the pieces' displacements.
        """
        load = self.weight
        matrix = sparse.csc_array(self._entries(columns), shape=(len(load), len(columns.corners)))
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

    def _entries(self, columns: Columns) -> tuple[Array, Indices, Indices]:
        """Return the force and the moment that each column puts on each piece, in SciPy's CSC form."""
        forces = columns.directions[:, None] * [[1], [-1]]
        values = np.concatenate([forces, cross(self._arms[columns.corners], forces)], axis=2)
        rows = 6 * self._pairs[columns.corners, :, None] + np.arange(6)
        kept = (rows < len(self.weight)) & (np.abs(values) > 1e-12)
        return values[kept], rows[kept], np.append(0, np.cumsum(kept.sum(axis=(1, 2))))

    def _solve_together(
        self, friction: Array, cases: Sequence[tuple[Columns, Array]], held: Array, most: float, rounds: int
    ) -> list[Solution]:
        """Solve some cases as one programme, in which each has its own rows and a column for its factor."""
        count, loads = len(cases), np.concatenate([load for _, load in cases])
        solver = _Solver(np.tile(held, count))
        rows = np.flatnonzero(loads)
        solver.add(
            -np.ones(count), most, -loads[rows], rows, rows.searchsorted(np.arange(count + 1) * len(held))
        )
        columns = more = reduce(Columns.plus, (own for own, _ in cases))
        owners = of_more = np.repeat(np.arange(count), [len(own.corners) for own, _ in cases])
        for rounds_left in reversed(range(rounds)):
            values, rows, starts = self._entries(more)
            costs = (friction[more.corners] == 0) * _SQUEEZE_COST / self.weights.sum()
            solver.add(costs, math.inf, values, rows + len(held) * of_more.repeat(np.diff(starts)), starts)
            sizes, duals = solver.solve()
            mechanisms = -duals.reshape(count, -1, 6)
            short = np.flatnonzero(sizes[:count] < most * (1 - 1e-7))
            if not (rounds_left and len(short)):
                break
            more, among_short = self._resisting(friction, mechanisms[short])
            if not len(of_more := short[among_short]):
                break
            columns, owners = columns.plus(more), np.append(owners, of_more)
        return [
            Solution(float(sizes[case]), columns.only(own), sizes[count:][own], mechanisms[case])
            for case, own in enumerate(owners == np.arange(count)[:, None])
        ]

    def _resisting(self, friction: Array, mechanisms: Array) -> tuple[Columns, Indices]:
        """Return the resisting edge of each cone into which a mechanism pushes, and that mechanism's row."""
        velocities = self.relative_velocities(mechanisms)
        parting = np.vecdot(velocities, self.normals)
        sliding = velocities - parting[..., None] * self.normals
        speeds = np.sqrt(np.vecdot(velocities, velocities))
        pushing = friction * np.sqrt(np.vecdot(sliding, sliding)) - parting
        noise = 2 * _SQUEEZE_COST / self.weights.sum() + 1e-6 * speeds.max(axis=1, keepdims=True, initial=0)
        resisted, corners = np.nonzero(pushing > _NEGLIGIBLE * speeds + noise)
        directions = self.normals[corners] - friction[corners, None] * unit(sliding[resisted, corners])
        return Columns(corners, directions), resisted


class _Solver:
    """A linear programme of equations that gains columns, and goes on from its last solution."""

    def __init__(self, totals: Array) -> None:
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._highs.addRows(len(totals), totals, totals, 0, [], [], [])

    def add(self, costs: Array, most: float, values: Array, rows: Indices, starts: Indices) -> None:
        """Add unknowns from 0 to `most`, with their costs and their entries in SciPy's CSC form."""
        bounds = np.zeros(len(costs)), np.full(len(costs), most)
        self._highs.addCols(len(costs), costs, *bounds, len(values), starts[:-1], rows, values)

    def solve(self) -> tuple[Array, Array]:
        """Return the unknowns of least cost, and each equation's dual value."""
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise CannotJudgeError("The linear programme for these pieces could not be solved.")
        solution = self._highs.getSolution()
        return np.array(solution.col_value), np.array(solution.row_dual)
