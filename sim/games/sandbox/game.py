"""Plays a sandbox: a free table whose pieces start as its scene says."""

import numpy as np

from sim.core.free_table import FreeMove, FreeTable
from sim.core.records import Checkpoint
from sim.engine.geometry import vector
from sim.engine.layout import Layout
from sim.engine.world import World
from sim.games.sandbox.falls import fallen_since
from sim.games.sandbox.layout import written_poses
from sim.games.sandbox.schema import SandboxScene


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
