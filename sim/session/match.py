"""What is to be played: a scene, a seed and players, or a recording to go on with."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from sim import registry
from sim.core.contest import FRIENDLY, Contest, Series
from sim.core.definition import lay_out_for_play
from sim.core.game import SetupObserver
from sim.core.records import Checkpoint, Player
from sim.replay.recording import Recording, open_recording
from sim.replay.storage import Claim
from sim.scene.paths import noting_files
from sim.scene.schema import Scene
from sim.scene.source import SceneSource
from sim.session.session import Session, Warn

LEARNER = "Learner"  # The person in a lesson has this name.


class Match(NamedTuple):
    """What to play: a new game of the scene, or the game in `resume`, which is of that scene."""

    scene: Scene
    seed: int
    players: tuple[Player, ...]
    record: Path | None = None  # `claimed` chooses a file if none is given.
    resume: Path | None = None
    hosted_as: str | None = None  # At a table that has guests, this is the key of the invitation.
    guided: bool = False  # In a guided game, the window teaches the first turn.
    source: SceneSource | None = None  # With a source, the window starts anew whenever its files are saved.
    contest: Contest = FRIENDLY
    first: Checkpoint | None = None  # A new game starts from this table, in place of one that its seed deals.

    @classmethod
    def resuming(cls, recording: Recording, record: Path | None = None) -> "Match":
        """Return the match that continues a recording, in the same file unless another is named.

        Raises:
            InputError: if the recording is of one of the lab's tests, or this computer lacks its engine.
        """
        setup = recording.setup
        recording.require_a_game_to_resume()
        players = recording.game.players(recording.history[0])
        record = record or recording.path
        return cls(setup.scene, setup.seed, players, record, recording.path, contest=setup.contest)

    def next_in(self, series: Series, seed: int) -> "Match":
        """Return the next game of a series for the same players, which the next of them starts."""
        players, contest = (*self.players[1:], *self.players[:1]), self.contest.replace(series=series)
        return Match(self.scene, seed, players, source=self.source, contest=contest)

    def noting_files(self) -> AbstractContextManager[None]:
        """Return a context in which the files that the scene's models name are noted for watching."""
        return noting_files(self.source.stamps if self.source else {})

    def claimed(self) -> tuple["Match", Claim]:
        """Claim the match's recording for a simulation's process to write, choosing a name if it has none.

        Return the match with that name, and the claim, which the caller closes after that process has ended.

        Raises:
            InputError: if the name is taken, or the game to resume is in use.
        """
        claim = self.claim() or Claim.default(self.scene.game)
        claim.hand_over()
        return self._replace(record=claim.path), claim

    def claim(self, handed_over: bool = False) -> Claim | None:
        """Claim the file that `record` names, if it names one, raising as `claimed` does."""
        if self.record and self.resume:
            return Claim.resuming(self.resume, self.record, handed_over=handed_over)
        return Claim.new(self.record, handed_over=handed_over) if self.record else None

    def open_session(self, warn: Warn, watch: SetupObserver, claim: Claim | None = None) -> Session:
        """Start the game, or go on with it. Its file is claimed here, unless that `claim` is given.

        Raises:
            InputError: if the scene cannot be laid, or the recording cannot be read or claimed.
        """
        record = claim or self.record
        if self.resume:
            return Session.resumed(open_recording(self.resume), record, warn, self.hosted_as)
        scene, layout = self.scene, lay_out_for_play(self.scene)
        first = self.first and registry.definition(scene.game).reseat(scene, layout, self.first, self.players)
        return Session.new(
            scene, self.seed, self.players, record, warn, watch, layout, first, self.hosted_as, self.contest
        )
