"""A game being played: one clock, one input path, a history to undo, and a recorder listening."""

import warnings
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self

from sim.engine.layout import Layout
from sim.engine.pincher import Command
from sim.engine.world import state_hash
from sim.games.catalogue import game_for
from sim.games.game import Checkpoint, Event, Game, Input, Player, Watcher
from sim.replay.format import Cause, Setup, Start, this_engine
from sim.replay.recorder import Recorder
from sim.replay.recording import Recording
from sim.scene.schema import Scene

Warn = Callable[[str], None]


class Session:
    def __init__(
        self, game: Game, history: list[Checkpoint], recorder: Recorder | None, tick: int, cause: Cause
    ) -> None:
        self.game = game
        self.history = history  # the start of each move so far, the present one last
        self.tick = tick
        self._recorder = recorder
        self._begin(cause)

    @classmethod
    def new(
        cls,
        scene: Scene,
        seed: int,
        players: Sequence[Player],
        record: Path | None = None,
        warn: Warn = warnings.warn,
        watch: Watcher | None = None,
        layout: Layout | None = None,
    ) -> Self:
        game = game_for(scene, seed, layout)
        first = game.set_up(players, watch)
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        setup = Setup(started=now, seed=seed, scene=scene, layout=game.layout)
        return cls(game, [first], Recorder.new(record, setup, warn) if record else None, 0, Cause.SET_UP)

    @classmethod
    def resumed(cls, recording: Recording, record: Path | None = None, warn: Warn = warnings.warn) -> Self:
        """Go on from the last finished move."""
        recorder = Recorder.continuing(recording, record, warn) if record else None
        return cls(recording.game, recording.history, recorder, recording.last_tick + 1, Cause.RESUME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
        self.move.world.close()

    @property
    def checkpoint(self) -> Checkpoint:
        return self.history[-1]

    @property
    def state_hash(self) -> str:
        return state_hash(self.move.world.poses)

    def step(self, command: Input | None = None) -> list[Event]:
        """Advance one tick. A bot's seat ignores the command; after a move's last tick, the next begins."""
        if self.over:
            return []
        if not self.move.listening:
            command = None
        elif self._bot:
            command = next(self._bot)
        if isinstance(command, Command):
            command = command.rounded()
        events = self.move.tick(command)
        self.tick += 1
        if self._recorder:
            self._recorder.tick(self.tick, command, self.move.world.poses, events)
        if self.move.result:
            self.history.append(self.move.result)
            self._next(Cause.PLAYED)
        return events

    def undo(self) -> bool:
        """Take back the move under way, or else the last one. Says whether there was either."""
        if not self.move.under_way:
            if len(self.history) == 1:
                return False
            self.history.pop()
        self._next(Cause.UNDO)
        return True

    def _next(self, cause: Cause) -> None:
        self.move.world.close()
        self.tick += 1
        self._begin(cause)

    def _begin(self, cause: Cause) -> None:
        self.move = self.game.begin(self.checkpoint)
        self.over = self.game.is_over(self.checkpoint)
        self._bot = self.game.bot(self.checkpoint, self.move.world)
        if self._recorder:
            start = Start(tick=self.tick, cause=cause, engine=this_engine(), checkpoint=self.checkpoint)
            self._recorder.start(start, self.move.world.poses)
