"""A session that a program drives. It keeps the present move's inputs, and so can be copied exactly."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from sim import registry
from sim.core.definition import start_game
from sim.core.inputs import Input
from sim.core.jolt import Jolt
from sim.core.records import Checkpoint, GameEvent, Player, game_event
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.errors import InputError, MoveError
from sim.replay.format import Cause
from sim.scene.schema import Scene
from sim.session.headless import MAX_TURN_TICKS
from sim.session.session import Session, Warn


class Driver:
    """Steps a session with a program's inputs, and keeps the events of the moves that stand."""

    def __init__(self, scene: Scene, seed: int, session: Session) -> None:
        self.scene, self.seed, self.session = scene, seed, session
        self.definition = registry.definition(scene.game)
        self.held: Input | None = None  # given at each tick, until it is replaced or the move ends
        self._events: list[list[GameEvent]] = [[] for _ in session.history]  # of each move
        self._inputs: list[Input | Jolt | None] = []  # since the move began

    @classmethod
    def new(
        cls,
        scene: Scene,
        seed: int,
        players: Sequence[Player],
        record: Path | None = None,
        layout: Layout | None = None,
        first: Checkpoint | None = None,
        warn: Warn = warnings.warn,
    ) -> Self:
        """Set a scene up, and return a driver at its first move. The last three are as for `Session.new`.

        Raises:
            InputError: if the scene cannot be laid, or the recording cannot be begun.
        """
        if record and not record.parent.is_dir():
            raise InputError(f"Cannot write {record}: there is no folder {record.parent}.")
        return cls(scene, seed, Session.new(scene, seed, players, record, warn, layout=layout, first=first))

    @property
    def events(self) -> list[GameEvent]:
        """All that has happened and has not been undone."""
        return [event for of_a_move in self._events for event in of_a_move]

    def copy(self, seed: int) -> "Driver":
        """Return an unrecorded driver at the same tick. With another seed, its luck from here differs."""
        session = self.session
        game = start_game(self.scene, seed, session.game.layout)
        began = session.tick - sum(not isinstance(each, Jolt) for each in self._inputs)
        twin = Driver(self.scene, seed, Session(game, list(session.history), None, began, Cause.RESUME))
        twin._events[:-1] = self._events[:-1]
        for each in self._inputs:
            if isinstance(each, Jolt):
                twin.jolt(each)
            else:
                twin.held = each
                twin.tick()
            if twin.session.checkpoint is not session.checkpoint:  # other dice have ended the move sooner
                break
        return twin

    def tick(self) -> list[GameEvent]:
        """Advance by one tick. A built-in bot plays its own move, unless an input is held."""
        session, move, turn = self.session, self.session.move, self.session.checkpoint.turns + 1
        if session.over:
            return []
        if self.held is not None:
            session.take_over()
        seconds = (session.tick + 1) / TICKS_PER_SECOND
        events = [game_event(event, seconds, turn) for event in session.step(self.held)]
        self._inputs.append(self.held)
        self._events[-1] = self._events[-1] + events  # a new list, since copies share the old ones
        if session.move is not move:
            self._start_afresh()
        return events

    def jolt(self, jolt: Jolt) -> None:
        """Tilt or knock the table, before the next tick."""
        self.session.jolt(jolt)
        self._inputs.append(jolt)

    def finish_move(self, inputs: Iterator[Input | None]) -> list[GameEvent]:
        """Give an input for each tick that accepts one, until the move ends, and return what happened.

        Raises:
            MoveError: if it does not end in two minutes. It is then taken back.
        """
        move, events = self.session.move, []
        for _ in range(MAX_TURN_TICKS):
            self.held = next(inputs) if move.accepts_input else None
            events += self.tick()
            if self.session.move is not move:
                return events
        self.undo()
        raise MoveError("The move did not end in two minutes of play, and has been taken back.")

    def undo(self) -> None:
        """Take back the move under way, or else the last one, or raise MoveError if there is neither."""
        session = self.session
        if not self._inputs:
            if len(session.history) == 1:
                raise MoveError("There is nothing to undo.")
            session.history.pop()
        session.restart_move()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.held, self._inputs = None, []
        self._events = [*self._events[: len(self.session.history) - 1], []]
