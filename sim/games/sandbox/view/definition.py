"""The sandbox's view, as the registry finds it: its controls, and its badges over the pieces."""

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.games.sandbox.schema import SandboxScene
from sim.games.sandbox.view.kit import SandboxKit
from sim.view.game_view import GameView
from sim.view.input.free_table import FreeTableControls
from sim.view.input.play_controls import PlayContext
from sim.view.render.badges import Badges
from sim.view.render.lighting import SATIN
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer
from sim.view.sound import Voice


class SandboxControls(FreeTableControls):
    """A free table that is shown for a moment before it runs, since its pieces may start to fall at once."""

    waiting = "Ready…"
    opening_s = 2.0

    def __init__(self, context: PlayContext) -> None:
        scene = context.match.scene
        assert isinstance(scene, SandboxScene), "these are a sandbox's controls"
        super().__init__(context, SandboxKit(scene, context.table_view.renderer.layout))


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


VIEW = GameView(
    controls=lambda scene: SandboxControls,
    overlay=lambda renderer, scene: SandboxOverlay(renderer),
    finishes={"model": SATIN},
    voices={"sphere": Voice("egg"), "box": Voice("wood", 2.2), "cylinder": Voice("wood", 2.2)},
)
