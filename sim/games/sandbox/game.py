"""Plays a sandbox, and decides which of its pieces have fallen."""

from collections.abc import Sequence

import numpy as np

from sim.core.free_table import FreeMove, FreeTable, off_the_table
from sim.core.records import Checkpoint
from sim.engine.geometry import Array, unrotate, vector
from sim.engine.layout import Layout, Snapshot
from sim.engine.shapes import Capsule, Cylinder, Shape
from sim.engine.world import World
from sim.games.sandbox.layout import written_poses
from sim.games.sandbox.schema import SandboxScene

TOPPLED_DEG = 30.0
LEAST_DROP_MM = 2.0  # A smaller drop is only a stack settling.
SLID_MM = 5.0
# A piece has slumped if it tips by this angle, or by enough to swing its farthest corner this far.
SLUMPED_DEG, SLUMPED_MM = 3.0, 1.0

_UP = (0, 0, 1)


class Sandbox(FreeTable):
    """A free table on which pieces may start in motion, and count as fallen once they leave their places."""

    def __init__(self, scene: SandboxScene, layout: Layout) -> None:
        super().__init__(layout, written_poses(scene, layout))
        self._thrown = [piece for piece in scene.pieces if piece.starts_moving]

    def begin(self, checkpoint: Checkpoint) -> FreeMove:
        """Return a move in a new world. In the first, pieces have their starting velocities and spins."""
        move = super().begin(checkpoint)
        for piece in self._thrown if checkpoint.moves == 0 else ():
            if piece.name in move.world.present:
                move.world.set_velocity(piece.name, piece.velocity_mm_s, vector(np.radians(piece.spin_deg_s)))
        return move

    def fallen(self, world: World) -> set[str]:
        """Return the pieces that have left the table, or toppled or dropped from where the scene put them."""
        return fallen_since(self._laid, world)


class FallGauge:
    """Measures how far some pieces have tipped and slid from where they started. Poses are a row a piece."""

    def __init__(self, shapes: Sequence[Shape], start: Array) -> None:
        parts = [shape.parts[0] if len(shape.parts) == 1 else None for shape in shapes]
        self._is_ball = np.array([isinstance(part, Capsule) and part.a == part.b for part in parts])
        self._is_cylinder = np.array([isinstance(part, Cylinder) for part in parts])
        self._shapes = shapes
        self._start, self._up_before = start, _up_as_seen_from(start)
        self._upwards = np.argsort(start[:, 2], kind="stable")

    def tipped_deg(self, poses: Array) -> Array:
        """Return how far each piece has tipped. A ball's or a cylinder's rolling does not count."""
        before, now = self._up_before, _up_as_seen_from(poses)
        of_its_axis = np.abs(_acos_deg(before[:, 2]) - _acos_deg(now[:, 2]))
        return np.select(
            [self._is_ball, self._is_cylinder], [0, of_its_axis], _acos_deg(np.vecdot(before, now))
        )

    def slumped_deg(self, poses: Array) -> Array:
        """Return how far each piece has tipped, or 0 if that is no more than settling into its place."""
        tipped_deg = self.tipped_deg(poses)
        swung_mm = np.radians(tipped_deg) * [shape.reach() for shape in self._shapes]
        return np.where((tipped_deg > SLUMPED_DEG) | (swung_mm > SLUMPED_MM), tipped_deg, 0)

    def progress(self, poses: Array) -> Array:
        """Return each piece's progress towards a fall: 1 once it has tipped by TOPPLED_DEG or slid SLID_MM.

        Rocking is not sliding, and nor is riding on a piece that rocks. So the slide leaves out any movement
        that the tipping of this piece, or of a lower one, could explain.
        """
        tipped_deg, swayed_deg = self.tipped_deg(poses), np.empty(len(poses))
        swayed_deg[self._upwards] = np.maximum.accumulate(tipped_deg[self._upwards])
        moved_mm = np.linalg.norm(poses[:, :2] - self._start[:, :2], axis=1)
        slid_mm = moved_mm - np.radians(swayed_deg) * poses[:, 2]
        fraction: Array = np.maximum(tipped_deg / TOPPLED_DEG, slid_mm / SLID_MM)
        return fraction


def fallen_since(start: Snapshot, world: World) -> set[str]:
    """Return the pieces that have left the table, or have toppled or dropped from where they started.

    A piece has toppled once it has tipped by TOPPLED_DEG. It has dropped once it has landed lower by half
    its least side, and by LEAST_DROP_MM.
    """
    fallen = off_the_table(world)
    for name in start.keys() & set(world.present) - fallen:
        shape, before, now = world.layout.shape_of(name), start[name], world.pose_of(name)
        drop_mm = max(np.ptp(shape.corners(), axis=0).min() / 2, LEAST_DROP_MM)
        (tipped_deg,) = FallGauge([shape], np.array([before])).tipped_deg(np.array([now]))
        if tipped_deg > TOPPLED_DEG or (before[2] - now[2] > drop_mm and world.contacts(name)):
            fallen.add(name)
    return fallen


def _up_as_seen_from(poses: Array) -> Array:
    return unrotate(poses[:, 3:], _UP)


def _acos_deg(cosines: Array) -> Array:
    degrees: Array = np.degrees(np.arccos(np.clip(cosines, -1, 1)))
    return degrees
