"""What is to be played: a scene, a seed and players, or a recording to go on with."""

from pathlib import Path
from typing import NamedTuple

from sim.core.definition import lay_out_for_play
from sim.core.game import SetupObserver
from sim.core.records import Player
from sim.errors import InputError
from sim.replay.recording import Recording, open_recording
from sim.scene.schema import Scene
from sim.session.session import Session, Warn


class Match(NamedTuple):
    """What to play: a new game of the scene, or the game in `resume`, which is of that scene."""

    scene: Scene
    seed: int
    players: tuple[Player, ...]
    record: Path | None = None
    resume: Path | None = None
    guided: bool = False  # the window teaches the first turn

    @classmethod
    def resuming(cls, recording: Recording, record: Path | None = None) -> "Match":
        """Return the match that continues a recording, in the same file unless another is named.

        Raises:
            InputError: if the recording is of one of the lab's tests.
        """
        setup = recording.setup
        if setup.disturbance:
            raise InputError(f"{recording.path} holds a test of a pile, not a game. Use replay view.")
        players = recording.game.players(recording.history[0])
        return cls(setup.scene, setup.seed, players, record or recording.path, recording.path)

    def open_session(self, warn: Warn, watch: SetupObserver) -> Session:
        """Start the game, or go on with it.

        Raises:
            InputError: if the scene cannot be laid, or the recording cannot be read.
        """
        if self.resume:
            return Session.resumed(open_recording(self.resume), self.record, warn)
        layout = lay_out_for_play(self.scene)
        return Session.new(self.scene, self.seed, self.players, self.record, warn, watch, layout)
