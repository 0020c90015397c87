"""Whether the dragon's pile stays physical over 30 bot games: overlaps, limbs that cross, and jumps."""

from typing import NamedTuple

import numpy as np

from sim.core.players import seat_players
from sim.engine.geometry import Array, transform
from sim.engine.layout import Layout
from sim.engine.shapes import Capsule
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.schema import LIZARD
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from sim.session.session import Session
from tools.bench.games import SEEDS

_GAMES = [(kind, seed) for kind in ("careless", "careful", "hasty") for seed in SEEDS[:10]]
_STIRRED_MM = 0.5  # in a tick; two limbs that are both slower cannot have crossed, being 3 mm thick
_DEEP_MM = 2.0


class Turn(NamedTuple):
    """The worst of one turn."""

    overlap_mm: float
    crossings: int  # of one lizard's limb through another's
    jump_mm: float  # of any piece, between this turn's last tick and the next turn's first


class LimbWatch:
    """Counts the times that the axis of one lizard's limb passes through the axis of another's."""

    def __init__(self, layout: Layout) -> None:
        limbs = [part for part in layout.shapes[LIZARD].parts if isinstance(part, Capsule)]
        self._ends = np.array([(limb.a, limb.b) for limb in limbs])
        self._rows = [layout.rows[name] for name in layout.names(LIZARD)]
        self._owner = np.repeat(np.arange(len(self._rows)), len(limbs))

    def crossings(self, before: Array, after: Array) -> int:
        """Count the crossings between two sets of poses, if each limb's ends move in straight lines."""
        start, end = (
            transform(poses[self._rows, None, None], self._ends).reshape(-1, 2, 3)
            for poses in (before, after)
        )
        travel = np.linalg.norm(end - start, axis=2).max(axis=1)
        stirred = np.flatnonzero(travel > _STIRRED_MM)
        middles, reach = start.mean(axis=1), np.linalg.norm(start[:, 1] - start[:, 0], axis=1) / 2 + travel
        near = np.linalg.norm(middles[stirred, None] - middles, axis=2) < reach[stirred, None] + reach
        one, other = np.nonzero(near & (self._owner[stirred, None] != self._owner))
        one, other = np.unique(np.sort([stirred[one], other], axis=0), axis=1)
        was, now = (_handedness(limbs[one], limbs[other]) for limbs in (start, end))
        flipped = was * now < 0
        when = (was[flipped] / (was - now)[flipped])[:, None, None]
        first, second = (start[side] + (end - start)[side] * when for side in (one[flipped], other[flipped]))
        return int(_meet(first, second).sum())


def _handedness(one: Array, other: Array) -> Array:
    """Return a number whose sign says on which side of each other two lines pass."""
    normal = np.cross(one[:, 1] - one[:, 0], other[:, 1] - other[:, 0])
    side: Array = np.vecdot(normal, other[:, 0] - one[:, 0])
    return side


def _meet(one: Array, other: Array) -> Array:
    """Say for each pair of segments that lie in one plane whether they intersect."""
    along, across, apart = one[:, 1] - one[:, 0], other[:, 1] - other[:, 0], other[:, 0] - one[:, 0]
    normal = np.cross(along, across)
    scale = np.vecdot(normal, normal)
    fractions = np.array([np.vecdot(np.cross(apart, line), normal) / scale for line in (across, along)])
    # Nearly parallel lines change sides with no need to come close.
    close = np.vecdot(normal, apart) ** 2 < scale
    meet: Array = ((fractions >= 0) & (fractions <= 1)).all(axis=0) & close
    return meet


def play(session: Session) -> list[Turn]:
    """Let bots finish a game, and watch every tick of it."""
    layout, turns = session.game.layout, []
    limbs, pieces = LimbWatch(layout), len(layout.moving)
    while not session.over:
        move, overlap_mm, crossings = session.move, 0.0, 0
        while session.move is move:
            before = move.world.poses
            session.step()
            if session.move is move and not move.world.asleep:
                overlap_mm = max([overlap_mm, *(-contact.gap_mm for contact in move.world.contacts())])
                crossings += limbs.crossings(before, move.world.poses)
        jumps = np.linalg.norm((session.move.world.poses - move.world.poses)[:pieces, :3], axis=1)
        turns.append(Turn(overlap_mm, crossings, float(np.fmax.reduce(jumps, initial=0))))
    return turns


def _game(job: tuple[str, int]) -> list[Turn]:
    kind, seed = job
    with Session.new(load_scene(), seed, seat_players([f"bot:{kind}"] * 2, SEATING)) as session:
        return play(session)


def measure_soundness() -> dict[str, object]:
    """Return how often pieces overlapped deeply or crossed, and how far any moved between turns."""
    with local_workers(None, len(_GAMES)) as parallel_map:
        turns = [turn for game in parallel_map(_game, _GAMES) for turn in game]
    return {
        "games": len(_GAMES),
        "turns": len(turns),
        "turns_with_an_overlap_over_2_mm": sum(turn.overlap_mm > _DEEP_MM for turn in turns),
        "deepest_overlap_mm": round(max(turn.overlap_mm for turn in turns), 2),
        "limbs_crossed": sum(turn.crossings for turn in turns),
        "farthest_between_turns_mm": round(max(turn.jump_mm for turn in turns), 2),
    }
