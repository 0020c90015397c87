"""A game being played. A session takes every input, keeps the history for undo, and records."""

import secrets
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from sim.core.contest import FRIENDLY, Contest
from sim.core.definition import start_game
from sim.core.game import Game, SetupObserver, waits_for_a_person
from sim.core.inputs import Input, within_limits
from sim.core.jolt import AnyJolt
from sim.core.records import Checkpoint, Event, Player
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Layout, ticks
from sim.engine.world import state_hash
from sim.replay.fingerprint import build_fingerprint
from sim.replay.format import MAX_SEED, Cause, Setup, Start, timestamp
from sim.replay.recorder import Recorder
from sim.replay.recording import Recording
from sim.replay.storage import Claim
from sim.scene.schema import Scene

Warn = Callable[[str], None]

MAX_TURN_TICKS = ticks(360)  # This is longer than any referee lets a turn last.


class Session:
    """One game in progress. It steps the present move, keeps the checkpoints for undo, and records.

    Use it as a context manager, or call `close`.
    """

    def __init__(
        self,
        scene: Scene,
        seed: int,
        game: Game,
        history: list[Checkpoint],
        recorder: Recorder | None,
        tick: int,
        cause: Cause,
        hosted: bool = False,
    ) -> None:
        """Begin the move at the last checkpoint. A `hosted` game has guests, and follows secret seeds."""
        self.scene, self.seed, self.game = scene, seed, game
        self._hosted = hosted
        self._secret_seed: int | None = None
        self.history = history  # The history holds the start of each move so far, with the present one last.
        self.tick = tick
        self._recorder = recorder
        self._bot: Iterator[Input] | None
        # This maps a seat to the kind of bot that plays while its person is away.
        self._stand_ins: dict[int | None, str | None] = {}
        self._begin_move(cause)

    @classmethod
    def new(
        cls,
        scene: Scene,
        seed: int,
        players: Sequence[Player],
        record: Path | Claim | None = None,
        warn: Warn = warnings.warn,
        watch: SetupObserver | None = None,
        layout: Layout | None = None,
        first: Checkpoint | None = None,
        hosted_as: str | None = None,
        contest: Contest = FRIENDLY,
    ) -> Self:
        """Set a scene up for these players, and return a session at its first move.

        `record` names a new file to record into. `warn` is told if it cannot be written. `watch` is shown
        each tick of setting up. `layout` saves laying the scene out again, and `first` setting it up again.
        A game that has guests is given `hosted_as`, the key of its invitation. The `contest` is recorded.

        Raises:
            InputError: if the scene cannot be laid, or the file's name is taken.
        """
        with ExitStack() as on_failure:
            claim = on_failure.enter_context(Claim.new(record)) if isinstance(record, Path) else record
            game = start_game(scene, seed, layout)
            first = first or game.set_up(players, watch)
            setup = Setup(
                started=timestamp(),
                seed=seed,
                scene=scene,
                layout=game.layout,
                hosted_as=hosted_as,
                contest=contest,
            )
            recorder = Recorder.new(claim, setup, warn) if claim else None
            session = cls(scene, seed, game, [first], recorder, 0, Cause.SET_UP, bool(hosted_as))
            on_failure.pop_all()
        return session

    @classmethod
    def resumed(
        cls,
        recording: Recording,
        record: Path | Claim | None = None,
        warn: Warn = warnings.warn,
        hosted_as: str | None = None,
    ) -> Self:
        """Return a session that continues a recording from its last finished move.

        Raises:
            InputError: if the recording is in use, or `record` is another file's name and is taken.
        """
        with ExitStack() as on_failure:
            if isinstance(record, Path):
                record = on_failure.enter_context(Claim.resuming(recording.path, record))
            recorder = Recorder.continuing(recording, record, warn, hosted_as) if record else None
            scene, seed, game = recording.scene, recording.setup.seed, recording.game
            tick, hosted = recording.last_tick + 1, bool(hosted_as)
            session = cls(scene, seed, game, recording.history, recorder, tick, Cause.RESUME, hosted)
            on_failure.pop_all()
        return session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the recording, and free the present move's world."""
        if self._recorder:
            self._recorder.close()
        self.move.world.close()

    @property
    def checkpoint(self) -> Checkpoint:
        """The checkpoint from which the present move began."""
        return self.history[-1]

    @property
    def state_hash(self) -> str:
        """A digest of every piece's exact pose, by which two runs are compared."""
        return state_hash(self.move.world.poses)

    @property
    def bot_is_moving(self) -> bool:
        """Whether a bot gives this move's inputs."""
        return self._bot is not None

    def step(self, given: Input | None = None) -> list[Event]:
        """Advance one tick, and begin the next move if that ends this one. A bot's seat ignores `given`.

        Every input enters here, and is brought within its limits before the game or the recorder sees it.
        """
        if self.over:
            return []
        if not self.move.accepts_input:
            given = None
        elif self._bot:
            given = next(self._bot)
        given = within_limits(given)
        if isinstance(given, PincherCommand):
            given = given.rounded()
        events = self.move.tick(given)
        self.tick += 1
        if self._recorder:
            self._recorder.tick(self.tick, given, self.move.world.poses, events)
        if self.move.result:
            self.history.append(self.move.result)
            self._replace_move(Cause.PLAYED)
        return events

    def jolt(self, jolt: AnyJolt) -> None:
        """Jolt the table or a piece, before the next tick."""
        jolt.apply(self.move.world)
        if self._recorder:
            self._recorder.jolt(jolt)

    def set_stand_in(self, seat: int, bot: str | None) -> None:
        """Have a kind of bot play a person's seat from the next move that begins, or with None, stop."""
        self._stand_ins[seat] = bot

    def restart_move(self) -> None:
        """Go back to the start of the present move."""
        self._replace_move(Cause.UNDO)

    def undo(self) -> bool:
        """Take back the move under way, or else the last one, and say whether there was either."""
        if not self._move_has_begun():
            if len(self.history) == 1:
                return False
            self.history.pop()
        self.restart_move()
        return True

    def undo_to_a_person(self) -> bool:
        """Undo, and go on back past the bots' moves, since a bot would only make its move again."""
        if not self.undo():
            return False

        def waits(checkpoint: Checkpoint) -> bool:
            return waits_for_a_person(self.game, checkpoint) and not self._stand_ins.get(
                self.game.mover(checkpoint)
            )

        while not waits(self.checkpoint) and any(map(waits, self.history)):
            self.undo()
        return True

    def _move_has_begun(self) -> bool:
        """Say whether an undo takes back the present move, and not the one before."""
        return self.move.under_way

    def _replace_move(self, cause: Cause) -> None:
        self.move.world.close()
        self.tick += 1
        self._begin_move(cause)

    def _begin_move(self, cause: Cause) -> None:
        if self._hosted and cause is not Cause.PLAYED:
            # A guest could work out a short seed from one throw, and has already seen the luck of any move
            # that is played again. So each start, undo and resume draws a new secret seed.
            self._secret_seed = secrets.randbelow(MAX_SEED)
            self.game = start_game(self.scene, self._secret_seed, self.game.layout)
        self.move = self.game.begin(self.checkpoint)
        self.over = self.game.is_over(self.checkpoint)
        stand_in = self._stand_ins.get(self.game.mover(self.checkpoint))
        self._bot = self.game.bot(self.checkpoint, self.move.world, stand_in)
        if self._recorder:
            start = Start(
                tick=self.tick,
                cause=cause,
                engine=build_fingerprint(self.scene.physics.engine),
                checkpoint=self.checkpoint,
                secret_seed=self._secret_seed,
            )
            self._recorder.start(start, self.move.world.poses)
