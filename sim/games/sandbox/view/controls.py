"""The controls of a sandbox."""

from sim.games.sandbox.schema import SandboxScene
from sim.games.sandbox.view.kit import SandboxKit
from sim.view.input.free_table import FreeTableControls
from sim.view.input.play_controls import PlayContext


class SandboxControls(FreeTableControls):
    """A free table that is shown for a moment before it runs, since its pieces may start to fall at once."""

    waiting = "Ready…"
    opening_s = 2.0

    def __init__(self, context: PlayContext) -> None:
        scene = context.match.scene
        assert isinstance(scene, SandboxScene), "these are a sandbox's controls"
        super().__init__(context, SandboxKit(scene, context.table_view.renderer.layout))
