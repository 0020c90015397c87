"""What a sandbox shows besides its pieces."""

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.view.render.badges import Badges
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer


class SandboxOverlay(GameOverlay):
    """Shows locks and life counters over the pieces that have them."""

    def __init__(self, renderer: PieceRenderer) -> None:
        super().__init__(renderer)
        self._badges = Badges(renderer, least_mm=9)

    def destroy(self) -> None:
        """Remove the badges."""
        self._badges.destroy()

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        """Move the badges with their pieces, and return the poses unchanged."""
        self._badges.show(poses, checkpoint)
        return poses
