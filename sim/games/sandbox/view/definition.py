"""The sandbox's view, as the registry finds it: its controls, and its badges over the pieces."""

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.games.sandbox.schema import SandboxScene
from sim.games.sandbox.view.joints import JointsView
from sim.games.sandbox.view.kit import SandboxKit
from sim.live.protocol import Frame
from sim.view.game_view import GameView
from sim.view.input.free_table import FreeTableControls
from sim.view.input.play_controls import PlayContext
from sim.view.render.badges import Badges
from sim.view.render.lighting import SATIN
from sim.view.render.orbit import Orbit
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer
from sim.view.sound import Voice


class SandboxControls(FreeTableControls):
    """A free table that is shown for a moment before it runs, since its pieces may start to fall at once."""

    waiting = "Ready…"
    opening_s = 2.0
    help = FreeTableControls.help._replace(
        keys=(*FreeTableControls.help.keys, ("{joints}", "Show the strain on each joint"))
    )

    def __init__(self, context: PlayContext) -> None:
        scene = context.match.scene
        assert isinstance(scene, SandboxScene), "these are a sandbox's controls"
        self._joints = JointsView(context)
        super().__init__(
            context, SandboxKit(scene, context.table_view.renderer.layout), [self._joints.button]
        )

    def destroy(self) -> None:
        """Stop listening to the mouse, and stop judging the stacks."""
        super().destroy()
        self._joints.destroy()

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Work the free table and the view of its joints, and return a line of advice."""
        self.tints = self._joints.tints
        advice = super().update(frame, orbit, seconds)
        in_hand = [*self.carrier.in_hand, *filter(None, [frame.held])]
        self._joints.update(frame.poses, self.locked, in_hand, None if self.holding else self.carrier.pointed)
        return advice

    def rest(self) -> None:
        """Keep the piece that is held, and hide the joints, since a replay may be shown."""
        super().rest()
        self._joints.hide()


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
