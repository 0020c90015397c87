"""A sandbox's pieces, as the controls of a free table see them. Needs no Panda3D."""

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.sandbox.layout import laid_scene, sorts_of, written_poses
from sim.games.sandbox.schema import SandboxScene
from sim.view.input.table_kit import Slot, Sort

_SNAP_MM = 6.0


class SandboxKit:
    """The `TableKit` of a sandbox. Its slots are the middles of other pieces, and the scene's own places."""

    def __init__(self, scene: SandboxScene, layout: Layout) -> None:
        self._scene, self._layout = scene, layout
        self._laid = np.reshape([at[:2] for at in written_poses(scene, layout).values()], (-1, 2))
        self.sorts = [
            Sort(
                sort[0].name,
                [piece.name for piece in sort],
                layout.shapes[sort[0].shape].axes,
            )
            for sort in sorts_of(layout)
        ]

    def title(self, piece: str, poses: Array) -> str:
        """Return the piece's name."""
        return piece

    def place(self, x: float, y: float) -> str:
        """Return nothing, since a sandbox has no areas."""
        return ""

    def slot(self, piece: str, spot: Array, poses: Array) -> Slot | None:
        """Return the middle of another piece if one is near, or else a place where the scene laid one."""
        for places in (np.delete(poses, self._layout.rows[piece], axis=0)[:, :2], self._laid):
            distances = np.linalg.norm(places - spot[:2], axis=1)
            if (distances < _SNAP_MM).any():
                return Slot(*places[np.nanargmin(distances)].tolist())
        return None

    def scene(self, checkpoint: Checkpoint) -> tuple[SandboxScene, list[str]]:
        """Return the sandbox whose pieces start as they lie, and some sentences on it."""
        return laid_scene(self._scene, self._layout, checkpoint)
