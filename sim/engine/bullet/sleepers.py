"""Lets the pieces of a heap sleep while nothing near them moves, which is most of them most of the time."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.engine.backend import NEWTON
from sim.engine.bullet.solver import Solver, Surroundings
from sim.engine.geometry import Array, transform
from sim.engine.layout import JAWS, Layout, ticks
from sim.engine.limbs import limbs_of
from sim.engine.shapes import Shape

_HARD_PUSH = 0.5  # A push is hard from this share of the pincher's strength. No heap's weight reaches it.
_SETTLING_TICKS = ticks(0.15)  # A piece that has lost its support shows this soon whether it will move.
_PASSING_TICKS = 2  # A piece stays awake this long after it was last in another's way.
_SPHERE_SPACING_MM = 5.0


class Sleepers:
    """Chooses, before each tick, the pieces that the solver may pass over.

    A piece is active while it moves, is at a jaw, is pushed hard by an active piece, or has just been
    removed. It is awake while it is active, presses on an active piece, or could be struck within the tick.
    So a sleeper presses only on pieces that lie as still as it does.
    """

    def __init__(self, solver: Solver, layout: Layout) -> None:
        assert layout.pincher, "a heap is played with a pincher"
        self._solver = solver
        self._names = list(layout.rows)
        self._rollers = {piece.name for piece in layout.moving if layout.shapes[piece.shape].rolls}
        self._hard_push = _HARD_PUSH * layout.pincher.push_force_n * NEWTON
        keys = [piece.shape for piece in layout.moving] + [layout.pincher.shape] * len(JAWS)
        by_key = {key: _covering_spheres(layout.shapes[key]) for key in set(keys)}
        self._spheres = np.vstack([by_key[key] for key in keys])
        self._owners = np.repeat(np.arange(len(keys)), [len(by_key[key]) for key in keys])
        self._own = {name: np.flatnonzero(self._owners == row) for name, row in layout.rows.items()}
        self._centres = np.full((3, len(self._owners)), np.nan)  # The spheres of awake pieces have NaN.
        self._supports: dict[str, set[str]] = {}  # Each sleeper pressed on these when it fell asleep.
        self._awake_until: defaultdict[str, int] = defaultdict(int)
        self._pushed: set[str] = set()
        self._present: set[str] = set()
        self._tick = 0

    def forget(self, name: str) -> None:
        """Count a piece as awake, as it is when it has a new body."""
        self._supports.pop(name, None)
        self._centres[:, self._own[name]] = np.nan

    def choose(self, poses: Array, moving: set[str], reaches_mm: Mapping[str, float]) -> Surroundings:
        """Wake pieces and put others to sleep, and return what the active ones press on.

        `reaches_mm` gives how far each quick piece or jaw may go in the coming tick.
        """
        self._tick += 1
        present = set(self._solver.bodies)
        active = moving | self._pushed | (self._present - present)
        self._present = present
        around = self._solver.surroundings(present & active)
        self._pushed = {name for name, force in around.forces.items() if force > self._hard_push}
        # A sleeper does not follow a support that sinks away, so their contact may already be gone.
        # The slightest shift can set a round piece rolling, so it wakes whenever a support is awake.
        stirred = active.union(around.forces)
        let_down = [
            name
            for name, supports in self._supports.items()
            if not supports.isdisjoint(stirred if name in self._rollers else active)
        ]
        self._keep_awake([*moving, *let_down, *around.forces], _SETTLING_TICKS)
        self._keep_awake([*around.at_jaws, *self._struck(poses, reaches_mm)], _PASSING_TICKS)
        asleep = {name for name in present if self._awake_until[name] <= self._tick}
        # Bullet's result depends on the order of these changes, and a set's order differs between processes.
        for name in sorted(self._supports.keys() - asleep):
            self.forget(name)
            if name in present:
                self._solver.set_asleep(name, False)
        if dropping_off := sorted(asleep - self._supports.keys()):
            self._put_to_sleep(dropping_off, poses)
        return around

    def _keep_awake(self, names: Iterable[str], for_ticks: int) -> None:
        awake_until, until = self._awake_until, self._tick + for_ticks
        awake_until.update({name: until for name in names if awake_until[name] < until})

    def _put_to_sleep(self, names: list[str], poses: Array) -> None:
        for name in names:
            self._supports[name] = self._solver.pressed_on(name)
            self._solver.set_asleep(name, True)
        own = np.concatenate([self._own[name] for name in names])
        self._centres[:, own] = self._placed(own, poses)

    def _struck(self, poses: Array, reaches_mm: Mapping[str, float]) -> list[str]:
        """Return the sleepers that lie within the way of a quick piece or jaw."""
        if not (reaches_mm and self._supports):
            return []
        own = np.concatenate([self._own[name] for name in reaches_mm])
        centres, radii = self._placed(own, poses), self._spheres[:, 3]
        reaches = radii[own] + np.repeat(
            list(reaches_mm.values()), [len(self._own[name]) for name in reaches_mm]
        )
        low, high = (centres - reaches).min(axis=1)[:, None], (centres + reaches).max(axis=1)[:, None]
        near = np.flatnonzero(((self._centres + radii > low) & (self._centres - radii < high)).all(axis=0))
        theirs = self._centres[:, near]
        squares = (theirs**2).sum(axis=0)[:, None] + (centres**2).sum(axis=0) - 2 * theirs.T @ centres
        met = (squares < (radii[near, None] + reaches) ** 2).any(axis=1)
        return [self._names[row] for row in set(self._owners[near[met]].tolist())]

    def _placed(self, spheres: NDArray[np.intp], poses: Array) -> Array:
        """Return a column for the centre of each of some spheres."""
        return transform(poses[self._owners[spheres]], self._spheres[spheres, :3]).T


@lru_cache(maxsize=8)
def _covering_spheres(shape: Shape) -> Array:
    """Return a row for each of a few spheres that enclose a shape's limbs: its centre and its radius."""
    rows = []
    for limb in limbs_of(shape):
        length = math.dist(limb.a, limb.b)
        count = max(math.ceil(length / max(_SPHERE_SPACING_MM, limb.radius)), 1)
        centres = np.linspace(limb.a, limb.b, 2 * count + 1)[1::2]
        rows += [(*centre, math.hypot(limb.radius, length / count / 2)) for centre in centres]
    return np.array(rows)
