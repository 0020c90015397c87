"""Sets up one seed's copy of a sandbox's stack, and measures it. docs/lab.md defines each metric."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.core.free_table import off_the_table
from sim.core.metrics import (
    REST_METRICS,
    STATIC_METRICS,
    Metric,
    TravelGauge,
    creep_mm,
    never_sleeping,
    overlap_mm,
)
from sim.core.records import Checkpoint, Player
from sim.core.surfaces import shape_points
from sim.engine.geometry import Array, Pose, compose, from_degrees, pose
from sim.engine.layout import TABLE, TICKS_PER_SECOND, Layout, Snapshot, ticks
from sim.engine.overlaps import Overlap, overlaps
from sim.engine.statics import CannotJudgeError
from sim.engine.statics.patches import SETTLED_TOUCH_MM, WRITTEN_TOUCH_MM, lowered, patches_of
from sim.engine.world import World, state_hash
from sim.errors import PileError
from sim.games.sandbox.game import FallGauge, Sandbox
from sim.games.sandbox.layout import written_poses
from sim.games.sandbox.schema import SandboxScene
from sim.scene.gaps import in_the_air

if TYPE_CHECKING:
    from sim.engine.statics.analysis import Statics

_MOST_GAPS = 3  # At most this many gaps under pieces are reported.
_RESTING_TICKS = ticks(0.5)
_MAX_SETTLING_S = 10
_SAG_MM = 0.3  # A stack in which no piece moves this far has only sagged on its contacts.
# Finding overlaps takes a world, which costs 10 ms. With so few convex parts, boxes are compared first.
_FEW_PARTS = 30
_HALVINGS = 6  # This is enough to make the largest placement error too small to count as an overlap.
_REACH_BEARINGS = np.radians(np.arange(0, 360, 0.1))

METRICS = {
    "pieces": Metric("Pieces", resolution=1, untested="an input"),
    "mass_g": Metric("Mass (g)", untested="an input", is_simulated=False),
    **REST_METRICS,
    "overhang_mm": Metric("Overhang (mm)", margin=2, is_simulated=False),
    **STATIC_METRICS,
}


@dataclass(frozen=True)
class _Design:
    """A stack as it is written, which is the same for every seed. Designs with equal keys are equal."""

    key: Hashable
    scene: SandboxScene = field(compare=False)
    layout: Layout = field(compare=False)

    @cached_property
    def poses(self) -> Snapshot:
        if not self.layout.moving:
            raise PileError("Nothing in the scene can fall. Add a piece that is not fixed.")
        return set_on_the_table(self.layout, written_poses(self.scene, self.layout))

    @cached_property
    def gaps(self) -> list[str]:
        layout, written = self.layout, self.poses
        if _few_and_apart(layout, written) and lowered(layout, written, SETTLED_TOUCH_MM)[0] == written:
            return []
        return list(islice(in_the_air(self.scene, layout, written), _MOST_GAPS))

    @cached_property
    def statics(self) -> "Statics":
        return self.judged(self.poses, drop=True)

    def judged(self, poses: Snapshot, *, drop: bool) -> "Statics":
        from sim.engine.statics.analysis import as_written  # SciPy is slow to import.

        if thrown := [piece.name for piece in self.scene.pieces if piece.starts_moving]:
            raise CannotJudgeError(f"{thrown[0]} starts moving.")
        return as_written(self.layout, poses, drop=drop)


@lru_cache(maxsize=2)
def _shared(design: _Design) -> _Design:
    """Return an equal design that was seen lately, if any, so that its seeds share the work done on it."""
    return design


class SandboxSpecimen:
    """The `StackSpecimen` of a sandbox: its pieces, placed with one seed's errors and left to settle."""

    first_bearing_deg = 0.0

    def __init__(self, scene: SandboxScene, layout: Layout, seed: int) -> None:
        self.layout = layout
        self._scene, self._seed = scene, seed
        # A model's file can change while its scene does not, so the shapes are part of the key.
        self._design = _shared(_Design((scene.model_dump_json(), *layout.shapes.values()), scene, layout))
        self._settling_ticks = 0
        self.error_mm, self.settled_mm = scene.placement_error_mm, 0.0

    def placed(self) -> Snapshot:
        """Return the pieces with this seed's placement errors, or raise PileError if they overlap."""
        return self._placed

    def statics(self) -> "Statics":
        """Return the statics of the pieces as they are placed, or raise CannotJudgeError."""
        return self._statics

    def statics_as_written(self) -> "Statics":
        """Return the statics of the pieces as play starts them, or raise CannotJudgeError."""
        return self._design.judged(written_poses(self._scene, self.layout), drop=False)

    @cached_property
    def _placed(self) -> Snapshot:
        if not self.error_mm:
            return self._design.poses
        return misplaced(self.layout, self._design.poses, self.error_mm, np.random.default_rng(self._seed))

    @cached_property
    def _statics(self) -> "Statics":
        statics = self._design.statics
        return statics.rebuilt(self._placed) if self.error_mm else statics

    def build(self) -> Snapshot:
        """Place the pieces, and return them at rest. Only those that are thrown may land anywhere.

        A stack that only sags is returned as it was placed. A new world of sagged poses would sag again, and
        hold about half a degree less.

        Raises:
            PileError: if pieces overlap, one falls or slumps from its place, or they never come to rest.
        """
        scene, layout, placed = self._scene, self.layout, self._placed
        names, resting = [piece.name for piece in layout.moving], scene.resting_pieces
        stacked = np.array([name in resting for name in names])
        with Sandbox(scene, layout).begin(Checkpoint(pieces=placed)).world as world:
            start, gauge = world.poses, self._gauge(world.poses)
            for tick in range(1, ticks(_MAX_SETTLING_S) + 1):
                world.tick()
                moved = {names[row] for row in np.flatnonzero(stacked & (gauge.progress(world.poses) >= 1))}
                if fallen := moved or off_the_table(world):
                    raise self._does_not_stand(f"{min(fallen)} falls")
                if is_at_rest := world.at_rest(for_ticks=_RESTING_TICKS):
                    self._settling_ticks = tick - _RESTING_TICKS
                    break
            if (slumps_deg := stacked * gauge.slumped_deg(world.poses)).any():
                worst = int(slumps_deg.argmax())
                raise self._does_not_stand(f"{names[worst]} tips by {slumps_deg[worst]:.2g}°")
            if not is_at_rest:
                raise PileError(
                    f"The pieces are still moving after {_MAX_SETTLING_S} s. Add rolling friction."
                )
            moved_mm = float(TravelGauge(layout).travel_mm(start, world.poses).max())
            self.settled_mm = moved_mm if moved_mm >= _SAG_MM else 0.0
            return world.snapshot() if self.settled_mm else dict(sorted(placed.items()))

    def checkpoint(self, pile: Snapshot, players: Sequence[Player]) -> Checkpoint:
        """Return a checkpoint of the pile."""
        return Checkpoint(pieces=pile)

    def world(self, pile: Snapshot, refinement: int = 1) -> World:
        """Return a new world of the pile, in which its contacts have taken up their load."""
        world = World(self.layout, pile)
        world.backend.refine(refinement)
        return _loaded(world)

    def fall_gauge(self, start: Array) -> Callable[[Array], Array]:
        """Return a function that gives how far each piece is towards toppling, or sliding from its place."""
        return self._gauge(start).progress

    def measure(self, pile: Snapshot, wanted: Collection[str]) -> dict[str, Any]:
        """Return the pile's figures at rest, and its creep if that is wanted."""
        with _loaded(World(never_sleeping(self.layout), pile)) as world:
            return {
                "state_hash": state_hash(world.poses),
                "warnings": [*self._design.gaps, *world.warnings()],
                "pieces": len(pile),
                "settle_s": self._settling_ticks / TICKS_PER_SECOND,
                "height_mm": max(self._top_mm(name, pile) for name in pile),
                "overlap_mm": overlap_mm(world),
                "creep_mm": creep_mm(world) if "creep_mm" in wanted else None,
            }

    def measure_placed(self, wanted: Collection[str]) -> dict[str, Any]:
        """Return the loose pieces' mass, their overhang if that is wanted, and any gaps beneath them."""
        return {
            "warnings": list(self._design.gaps),
            "mass_g": sum(map(self.layout.mass_g, self.layout.moving)),
            "overhang_mm": overhang_mm(self.layout, self._placed) if "overhang_mm" in wanted else None,
        }

    def _gauge(self, start: Array) -> FallGauge:
        return FallGauge([self.layout.shapes[piece.shape] for piece in self.layout.moving], start)

    def _does_not_stand(self, what: str) -> PileError:

        words = [f"The stack does not stand: {what} with nothing to push it.", *self._design.gaps]
        with suppress(CannotJudgeError):
            if not self._design.gaps and self._statics.stands:
                words.append("Statics finds forces that could hold it, but they did not arise.")
                if self.error_mm:
                    words.append("It takes any gaps that placement errors leave in sloping joints as closed.")
        return PileError(" ".join(words))

    def _top_mm(self, name: str, pile: Snapshot) -> float:
        return float(shape_points(self.layout.shape_of(name), pile[name])[:, 2].max())


def overhang_mm(layout: Layout, poses: Snapshot) -> float | None:
    """Return how far, seen from above, the pieces reach past the outline of where they touch fixed ones."""
    landed, _ = lowered(layout, poses, SETTLED_TOUCH_MM)
    feet = [patch.corners for patch in patches_of(layout, landed, SETTLED_TOUCH_MM) if patch.b not in poses]
    if not feet:
        return None
    ways = np.array([np.cos(_REACH_BEARINGS), np.sin(_REACH_BEARINGS)])

    def reach(groups: Sequence[Array]) -> Array:
        farthest: Array = np.max([(points[:, :2] @ ways).max(axis=0) for points in groups], axis=0)
        return farthest

    bodies = [shape_points(layout.shape_of(name), at) for name, at in poses.items()]
    return round(float((reach(bodies) - reach(feet)).max(initial=0)), 3)


def _loaded(world: World) -> World:
    """Tick a new world until its contacts have taken up their load, and return it."""
    for _ in range(_RESTING_TICKS):
        world.tick()
        if world.at_rest():
            break
    return world


def _few_and_apart(layout: Layout, poses: Snapshot) -> bool:
    """Say whether there are few pieces, and the boxes round them at most touch each other."""
    if sum(len(layout.shapes[piece.shape].parts) for piece in layout.pieces) > _FEW_PARTS:
        return False
    every = {piece.name: piece.fixed_at for piece in layout.pieces if piece.fixed_at} | poses
    points = [shape_points(layout.shape_of(name), at) for name, at in every.items()]
    lows, highs = np.array([(each.min(axis=0), each.max(axis=0)) for each in points]).swapaxes(0, 1)
    reaches_into = (highs[:, None] - lows > WRITTEN_TOUCH_MM).all(axis=2)
    return not np.triu(reaches_into & reaches_into.T, 1).any()


def _overlaps(layout: Layout, poses: Snapshot) -> Iterable[Overlap]:
    return () if _few_and_apart(layout, poses) else overlaps(layout, poses)


def set_on_the_table(layout: Layout, written: Snapshot) -> Snapshot:
    """Raise each piece that is sunk in the table onto it, so that a sweep can vary its size.

    Raises:
        PileError: if a piece is inside another, since the solver would throw them apart.
    """
    placed = dict(written)
    for name in [overlap.piece for overlap in _overlaps(layout, written) if overlap.other == TABLE]:
        at = written[name]
        placed[name] = pose((*at[:2], at[2] - shape_points(layout.shape_of(name), at)[:, 2].min()), at[3:])
    for piece, other, depth_mm in _overlaps(layout, placed):
        raise PileError(f"{piece} starts {depth_mm:.1f} mm inside {other}. Move it, or make it smaller.")
    return placed


def misplaced(layout: Layout, poses: Snapshot, error_mm: float, rng: np.random.Generator) -> Snapshot:
    """Return the poses, each shifted along X and Y and rotated about the vertical at random.

    Each of the three errors is uniform, and moves no part of the piece by more than `error_mm`. Errors that
    would put one piece inside another are halved until they do not.
    """
    errors = dict(zip(poses, rng.uniform(-error_mm, error_mm, (len(poses), 3)), strict=True))
    for _ in range(_HALVINGS + 1):
        placed = {name: _moved(layout, name, at, errors[name]) for name, at in poses.items()}
        if not (crowded := {name for overlap in _overlaps(layout, placed) for name in overlap[:2]}):
            break
        errors = {name: error / 2 if name in crowded else error for name, error in errors.items()}
    return placed


def _moved(layout: Layout, name: str, at: Pose, errors_mm: Array) -> Pose:
    x, y, swing_mm = errors_mm
    radius_mm = np.linalg.norm(shape_points(layout.shape_of(name), at)[:, :2] - at[:2], axis=1).max()
    rotation = compose(from_degrees(0, 0, math.degrees(swing_mm / radius_mm)), at[3:])
    return pose((at[0] + x, at[1] + y, at[2]), rotation)
