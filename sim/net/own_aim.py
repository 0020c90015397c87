"""Aims a guest's pincher on the guest's own computer, so that its marks need not wait for the host."""

from sim.core.game import Game
from sim.core.records import Checkpoint
from sim.live.protocol import Frame
from sim.pincher.pointer import Aim, GripPhase, Pointer


class OwnAim:
    """Finds the pointer's aim in a local copy of one move's pile, which is never stepped."""

    def __init__(self, game: Game, checkpoint: Checkpoint) -> None:
        self._moves = checkpoint.moves
        self._move = game.begin(checkpoint)
        self._controller = game.controller(self._move)
        self._pointer: Pointer | None = None

    def applied_to(self, frame: Frame, pointer: Pointer) -> Frame:
        """Return a frame with the aim of the pointer as it is now, while the pile is as the move found it."""
        if frame.phase is not GripPhase.HOVERING or frame.under_way or frame.move != self._moves:
            return frame
        return frame._replace(aim=self._aim(pointer._replace(pressed=False)) or frame.aim)

    def _aim(self, pointer: Pointer) -> Aim | None:
        if self._controller and pointer != self._pointer:
            self._pointer = pointer
            self._controller.command(pointer)
        return self._controller.aim if self._controller else None
