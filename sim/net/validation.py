"""Checks that what a host sends fits the table that it first described."""

from collections.abc import Iterable

from sim.core.definition import start_game
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.live.protocol import EarlierMoves, Frame, HostMessage, Impacts, MoveStarted, SetupFrame, Welcome
from sim.replay import validate


class HostValidator:
    """Validates a host's messages against its `Welcome`. Creating it raises ValueError if that is invalid."""

    def __init__(self, welcome: Welcome) -> None:
        self.setup = validate.check_setup(welcome.setup)
        self.game = start_game(self.setup.scene, 0, self.setup.layout)

    def check(self, message: HostMessage) -> None:
        """Raise ValueError if a message holds a piece, poses or a state that the table cannot have."""
        match message:
            case Welcome(setup) if setup.layout != self.setup.layout:
                raise ValueError("it is now hosting another game")
            case SetupFrame(poses):
                self._check_poses(poses)
            case MoveStarted():
                self._check_poses(message.poses)
                self._check_checkpoint(message.checkpoint)
            case Frame():
                self._check_poses(message.poses)
                self._check_names([message.aim.piece if message.aim else None])
            case EarlierMoves(moves):
                for move in moves:
                    self._check_checkpoint(move.start)
                    if move.clips:
                        raise ValueError("a guest is sent no clips")
            case Impacts(impacts):
                self._check_names(impact.piece for impact in impacts)
            case Event():
                self._check_names(message.pieces)

    def _check_poses(self, poses: Array) -> None:
        if len(poses) != len(self.setup.layout.rows):
            raise ValueError("its poses are not the table's")

    def _check_checkpoint(self, checkpoint: Checkpoint) -> None:
        validate.check_checkpoint(checkpoint)
        self.game.validate(checkpoint)

    def _check_names(self, names: Iterable[str | None]) -> None:
        if not set(names) <= {None, *self.setup.layout.rows, *self.setup.layout.fixed_names}:
            raise ValueError("it names a piece that the table lacks")
