"""A scene with no rules: its pieces start as written, and its one turn never ends."""

from collections.abc import Sequence
from typing import Any

from sim.engine.layout import Layout
from sim.engine.pincher import Command
from sim.engine.world import World
from sim.games.game import Checkpoint, Event, Player, Watcher
from sim.scene.resolve import written_pose
from sim.scene.schema import SandboxScene


class FreeRun:
    listening = False

    def __init__(self, world: World) -> None:
        self.world = world
        self.result: Checkpoint | None = None

    def tick(self, command: Command | None) -> list[Event]:
        self.world.tick(command)
        return []


class Sandbox:
    def __init__(self, scene: SandboxScene, layout: Layout) -> None:
        self.layout = layout
        self._scene = scene

    def set_up(self, players: Sequence[Player], watch: Watcher | None = None) -> Checkpoint:
        moving = (piece for piece in self._scene.pieces if not piece.fixed)
        return Checkpoint(
            pieces={piece.name: written_pose(piece, self.layout.shape_of(piece.name)) for piece in moving}
        )

    def begin(self, checkpoint: Checkpoint) -> FreeRun:
        return FreeRun(World(self.layout, checkpoint.pieces))

    def bot(self, checkpoint: Checkpoint, world: World) -> None:
        return None

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        return ()

    def waits_for_a_person(self, checkpoint: Checkpoint) -> bool:
        return False

    def is_over(self, checkpoint: Checkpoint) -> bool:
        return False

    def fallen(self, world: World) -> set[str]:
        """The pieces that have left the table."""
        return {piece.name for piece in self.layout.moving if world.pose_of(piece.name)[2] < 0}

    def summary(self, checkpoint: Checkpoint) -> dict[str, Any]:
        return {}

    def check(self, checkpoint: Checkpoint) -> None:
        if checkpoint.pieces.keys() != {piece.name for piece in self.layout.moving}:
            raise ValueError("the pieces are not the scene's")
