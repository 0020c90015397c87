"""Sets up one seed's copy of a sandbox's stack, and measures it. docs/lab.md defines each metric."""

import math
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Any

import numpy as np

from sim.core.free_table import off_the_table
from sim.core.metrics import REST_METRICS, Metric, creep_mm, never_sleeping, overlap_mm
from sim.core.records import Checkpoint, Player
from sim.core.surfaces import shape_points
from sim.engine.geometry import Array, Pose, compose, from_degrees, pose
from sim.engine.layout import TABLE, TICKS_PER_SECOND, Layout, Snapshot, ticks
from sim.engine.overlaps import overlaps
from sim.engine.world import World, state_hash
from sim.errors import PileError
from sim.games.sandbox.game import FallGauge, Sandbox
from sim.games.sandbox.layout import written_poses
from sim.games.sandbox.schema import SandboxScene
from sim.scene.gaps import in_the_air

_MOST_GAPS = 3  # At most this many gaps under pieces are reported.
_RESTING_TICKS = ticks(0.5)
_MAX_SETTLING_S = 10

METRICS = {"pieces": Metric("Pieces", resolution=1, untested="an input"), **REST_METRICS}


_HALVINGS = 6  # This is enough to make the largest placement error too small to count as an overlap.


class SandboxSpecimen:
    """The `Specimen` of a sandbox: its pieces, placed with one seed's errors and left to settle."""

    first_bearing_deg = 0.0

    def __init__(self, scene: SandboxScene, layout: Layout, seed: int) -> None:
        self.layout = layout
        self._scene, self._seed = scene, seed
        self._settling_ticks = 0
        self._gaps: list[str] = []

    def build(self) -> Snapshot:
        """Place the pieces, and return them at rest. Only those that are thrown may land anywhere.

        Raises:
            PileError: if pieces overlap, one falls or slumps from its place, or they never come to rest.
        """
        scene, layout = self._scene, self.layout
        if not layout.moving:
            raise PileError("Nothing in the scene can fall. Add a piece that is not fixed.")
        written = set_on_the_table(layout, written_poses(scene, layout))
        self._gaps = list(islice(in_the_air(scene, layout, written), _MOST_GAPS))
        placed = misplaced(layout, written, scene.placement_error_mm, np.random.default_rng(self._seed))
        names, resting = [piece.name for piece in layout.moving], scene.resting_pieces
        stacked = np.array([name in resting for name in names])
        with Sandbox(scene, layout).begin(Checkpoint(pieces=placed)).world as world:
            gauge = self._gauge(world.poses)
            for tick in range(1, ticks(_MAX_SETTLING_S) + 1):
                world.tick()
                moved = {names[row] for row in np.flatnonzero(stacked & (gauge.progress(world.poses) >= 1))}
                if fallen := moved or off_the_table(world):
                    raise self._does_not_stand(f"{min(fallen)} falls")
                if world.at_rest(for_ticks=_RESTING_TICKS):
                    if (slumps_deg := stacked * gauge.slumped_deg(world.poses)).any():
                        worst = int(slumps_deg.argmax())
                        raise self._does_not_stand(f"{names[worst]} tips by {slumps_deg[worst]:.2g}°")
                    self._settling_ticks = tick - _RESTING_TICKS
                    return world.snapshot()
        raise PileError(f"The pieces are still moving after {_MAX_SETTLING_S} s. Add rolling friction.")

    def checkpoint(self, pile: Snapshot, players: Sequence[Player]) -> Checkpoint:
        """Return a checkpoint of the pile."""
        return Checkpoint(pieces=pile)

    def world(self, pile: Snapshot) -> World:
        """Return a new world of the pile, in which its contacts have taken up their load."""
        return _loaded(World(self.layout, pile))

    def fall_gauge(self, start: Array) -> Callable[[Array], Array]:
        """Return a function that gives how far each piece is towards toppling, or sliding from its place."""
        return self._gauge(start).progress

    def measure(self, pile: Snapshot, wanted: Collection[str]) -> dict[str, Any]:
        """Return the pile's figures at rest, and its creep if that is wanted."""
        with _loaded(World(never_sleeping(self.layout), pile)) as world:
            return {
                "state_hash": state_hash(world.poses),
                "warnings": [*self._gaps, *world.warnings()],
                "pieces": len(pile),
                "settle_s": self._settling_ticks / TICKS_PER_SECOND,
                "height_mm": max(self._top_mm(name, pile) for name in pile),
                "overlap_mm": overlap_mm(world),
                "creep_mm": creep_mm(world) if "creep_mm" in wanted else None,
            }

    def _gauge(self, start: Array) -> FallGauge:
        return FallGauge([self.layout.shapes[piece.shape] for piece in self.layout.moving], start)

    def _does_not_stand(self, what: str) -> PileError:
        return PileError(
            " ".join([f"The stack does not stand: {what} with nothing to push it.", *self._gaps])
        )

    def _top_mm(self, name: str, pile: Snapshot) -> float:
        return float(shape_points(self.layout.shape_of(name), pile[name])[:, 2].max())


def _loaded(world: World) -> World:
    for _ in range(_RESTING_TICKS):
        world.tick()
        if world.at_rest():
            break
    return world


def set_on_the_table(layout: Layout, written: Snapshot) -> Snapshot:
    """Raise each piece that is sunk in the table onto it, so that a sweep can vary its size.

    Raises:
        PileError: if a piece is inside another, since the solver would throw them apart.
    """
    placed = dict(written)
    for name in [overlap.piece for overlap in overlaps(layout, written) if overlap.other == TABLE]:
        at = written[name]
        placed[name] = pose((*at[:2], at[2] - shape_points(layout.shape_of(name), at)[:, 2].min()), at[3:])
    for piece, other, depth_mm in overlaps(layout, placed):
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
        if not (crowded := {name for overlap in overlaps(layout, placed) for name in overlap[:2]}):
            break
        errors = {name: error / 2 if name in crowded else error for name, error in errors.items()}
    return placed


def _moved(layout: Layout, name: str, at: Pose, errors_mm: Array) -> Pose:
    x, y, swing_mm = errors_mm
    radius_mm = np.linalg.norm(shape_points(layout.shape_of(name), at)[:, :2] - at[:2], axis=1).max()
    rotation = compose(from_degrees(0, 0, math.degrees(swing_mm / radius_mm)), at[3:])
    return pose((at[0] + x, at[1] + y, at[2]), rotation)
