"""Shapes an environment's reward with potentials, so that a learner hears sooner how it is doing.

A step earns the change in the potentials. They count as 0 at the start and at the end, so a finished episode
has the same total as without them (Ng, Harada and Russell, 1999).
"""

from collections.abc import Callable, Sequence

import numpy as np

from sim.engine.geometry import Array
from sim.engine.world import World
from sim.games.dexterity.pile import Arena
from sim.pincher.contact_graph import ContactGraph

# A potential is in points. It is given the poses at the start of the episode too.
Potential = Callable[[Arena, World, Array], float]

_PAID_EARLY = 0.5  # This share of a fall's cost is paid as the piece nears the edge.
_POINTS_PER_MM_AWAY = 0.002
_GRIP_POINTS = 0.2
_LIFT_POINTS, _LIFT_MM = 0.5, 40.0


def risk_of_falls(arena: Arena, world: World, start: Array) -> float:
    """Return a cost for each piece whose fall loses points, by how far it has gone towards falling."""
    costs = [arena.book.fall_cost(piece.name) for piece in world.layout.moving]
    progress = np.nan_to_num(arena.fall_gauge(start)(world.poses)).clip(0, 1)
    return -_PAID_EARLY * float(progress @ costs)


def progress_of_the_pincher(arena: Arena, world: World, start: Array) -> float:
    """Return points for bringing the tips near to a target, for gripping one, and for raising it."""
    rows = world.layout.rows
    targets = [rows[name] for name in arena.book.targets if name in world.present]
    if not (world.pincher and targets):
        return 0
    if held := [rows[name] for name in ContactGraph(world).squeezed if rows.get(name) in targets]:
        rise_mm = (world.poses[held, 2] - start[held, 2]).max()
        return _GRIP_POINTS + _LIFT_POINTS * float(np.clip(rise_mm / _LIFT_MM, 0, 1))
    away_mm = np.linalg.norm(world.poses[targets, :3] - world.pincher.state.tip, axis=1).min()
    return -_POINTS_PER_MM_AWAY * float(away_mm)


class Shaping:
    """Follows some potentials through an episode. With none, it adds nothing."""

    def __init__(self, potentials: Sequence[Potential]) -> None:
        self._potentials = potentials

    def start(self, arena: Arena, world: World) -> None:
        """Begin an episode in this world."""
        self._start = world.poses
        self._first = self._latest = self._total(arena, world)

    def change(self, arena: Arena, world: World, is_over: bool) -> float:
        """Return what to add to the reward of the step that has just been taken."""
        before, self._latest = self._latest, self._first if is_over else self._total(arena, world)
        return self._latest - before

    def _total(self, arena: Arena, world: World) -> float:
        return sum(potential(arena, world, self._start) for potential in self._potentials)
