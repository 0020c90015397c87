"""A session that a program drives. It can be copied, pickled and parked, by replaying its present move."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock, get_ident
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

from sim import registry
from sim.core.definition import GameDef, start_game
from sim.core.inputs import Input
from sim.core.jolt import AnyJolt
from sim.core.records import Checkpoint, GameEvent, Player, game_event
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.errors import InputError, MoveError
from sim.replay.branch import entries_until
from sim.replay.container import packed
from sim.replay.format import Cause
from sim.replay.recording import Recording, Take, open_recording
from sim.replay.storage import store
from sim.scene.schema import Scene
from sim.session.session import MAX_TURN_TICKS, Session, Warn

_MOST_UNPARKED = 3  # This is enough for a table, the copy that a bot is shown, and one on which it tries.


class _Saved(NamedTuple):
    """The plain data from which a session is made again."""

    scene: Scene
    seed: int
    layout: Layout
    history: tuple[Checkpoint, ...]
    events: tuple[list[GameEvent], ...]  # There is a list for each finished move.
    began: int  # The present move began at this tick.
    inputs: tuple[Input | AnyJolt | None, ...]
    held: Input | None


class ScriptedSession(Session):
    """A session that keeps its events and the inputs of its present move. No copy of it is recorded."""

    is_closed = False
    held: Input | None  # This input is given at each tick, until it is replaced or the move ends.
    _inputs: list[Input | AnyJolt | None]  # A copy replays these from the start of the move.
    _is_parked = _was_replayed = False
    _events: tuple[list[GameEvent], ...] = ()  # There is a list for each checkpoint in the history.

    @classmethod
    def start(
        cls,
        scene: Scene,
        seed: int,
        players: Sequence[Player],
        record: Path | None = None,
        layout: Layout | None = None,
        first: Checkpoint | None = None,
        warn: Warn = warnings.warn,
    ) -> Self:
        """Return a new session, or raise InputError if the recording's folder does not exist."""
        _require_its_folder(record)
        return cls.new(scene, seed, players, record, warn, layout=layout, first=first)

    @classmethod
    def taking_over(cls, recording: Recording, take: Take, record: Path | None) -> Self:
        """Return a session at the start of a take that was not undone. `record` names a new file.

        Raises:
            InputError: if the recording cannot be resumed, or the new file cannot be written.
        """
        recording.require_a_game_to_resume()
        _require_its_folder(record)
        scene, seed, moves = recording.scene, recording.seed, take.start.checkpoint.moves
        if record:
            store(record, packed(entries_until(recording, take)))
            session = cls.resumed(open_recording(record), record)
        else:
            game, history = start_game(scene, seed, recording.setup.layout), recording.history[: moves + 1]
            session = cls(scene, seed, game, history, None, take.start.tick, Cause.RESUME)
        played = [each for each in recording.takes if not each.undone][:moves]
        session._events = (*(each.game_events for each in played), [])
        return session

    def __deepcopy__(self, memo: object) -> "ScriptedSession":
        return self.copy(self.seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._saved(), self.state_hash)

    @property
    def definition(self) -> GameDef[Any]:
        """The game's entry in the registry."""
        return registry.definition(self.scene.game)

    @property
    def events(self) -> list[GameEvent]:
        """All that has happened and has not been undone."""
        return [event for of_a_move in self._events for event in of_a_move]

    def copy(self, seed: int) -> "ScriptedSession":
        """Return an unrecorded session at the same tick. With another seed, its luck from here differs."""
        return _restored(self._saved()._replace(seed=seed))

    def park(self) -> None:
        """Free the physics until `unpark`. The poses can still be read.

        A move that has been replayed is not parked again. Otherwise many tables that are stepped in turn
        would each replay their move at every step.
        """
        if not self._was_replayed:
            self._is_parked = True
            self.move.world.close()

    def unpark(self) -> None:
        """Make the physics again, exactly as it was, if it has been freed."""
        if self._is_parked:
            twin = self.copy(self.seed)
            self.game, self.move, self._bot = twin.game, twin.move, twin._bot
            self._is_parked, self._was_replayed = False, bool(self._inputs)

    def close(self) -> None:
        """Finish the recording, and free the present move's world."""
        self.is_closed = True
        super().close()

    def advance(self) -> list[GameEvent]:
        """Step once with the held input. If there is none, a built-in bot plays its own move."""
        if self.over:
            return []
        if self.held is not None:
            self._bot = None
        # A step that ends the move replaces these, so they are read first.
        held, inputs, move_events = self.held, self._inputs, self._events[-1]
        seconds, turn = (self.tick + 1) / TICKS_PER_SECOND, self.checkpoint.turns + 1
        events = [game_event(event, seconds, turn) for event in self.step(held)]
        inputs.append(held)
        move_events.extend(events)
        return events

    def jolt(self, jolt: AnyJolt) -> None:
        """Jolt the table or a piece, before the next tick."""
        super().jolt(jolt)
        self._inputs.append(jolt)

    def finish_move(self, inputs: Iterator[Input | None]) -> list[GameEvent]:
        """Give an input for each tick that accepts one, until the move ends, and return what happened.

        Raises:
            MoveError: if it does not end in six minutes. It is then taken back.
        """
        move, events = self.move, []
        for _ in range(MAX_TURN_TICKS):
            self.held = next(inputs) if move.accepts_input else None
            events += self.advance()
            if self.move is not move:
                return events
        self.undo()
        raise MoveError("The move did not end in six minutes of play, and has been taken back.")

    def _move_has_begun(self) -> bool:
        # The window ticks while a person only hovers, but every tick of a program is deliberate.
        return bool(self._inputs)

    def _begin_move(self, cause: Cause) -> None:
        super()._begin_move(cause)
        self.held, self._inputs, self._was_replayed = None, [], False
        self._events = (*self._events[: len(self.history) - 1], [])

    def _saved(self) -> _Saved:
        began = self.tick - sum(not isinstance(each, AnyJolt) for each in self._inputs)
        history, events, inputs = tuple(self.history), self._events[:-1], tuple(self._inputs)
        return _Saved(self.scene, self.seed, self.game.layout, history, events, began, inputs, self.held)


def _require_its_folder(record: Path | None) -> None:
    if record and not record.parent.is_dir():
        raise InputError(f"Cannot write {record}: there is no folder {record.parent}.")


def _restored(saved: _Saved) -> ScriptedSession:
    """Begin a saved session's move again, and give it the same inputs."""
    game, history = start_game(saved.scene, saved.seed, saved.layout), list(saved.history)
    session = ScriptedSession(saved.scene, saved.seed, game, history, None, saved.began, Cause.RESUME)
    session._events = (*saved.events, [])  # The lists of finished moves never change, so they are shared.
    for each in saved.inputs:
        if isinstance(each, AnyJolt):
            session.jolt(each)
        else:
            session.held = each
            session.advance()
        if len(history) > len(saved.history):  # Other dice have ended the move sooner.
            return session
    session.held = saved.held
    return session


def _unpickled(saved: _Saved, state_hash: str) -> ScriptedSession:
    session = _restored(saved)
    if session.state_hash != state_hash:
        warnings.warn("Another build pickled this table, and here its pieces lie differently.", stacklevel=2)
    return session


_lock = Lock()
# This has the thread that last used each session. The session that was used longest ago is first.
_last_users: WeakKeyDictionary[ScriptedSession, int] = WeakKeyDictionary()


def take_up(session: ScriptedSession) -> None:
    """Get a session ready for use, and park all but the few that this thread has used last.

    PyBullet takes 30 MB for any world, however small, and a program may keep hundreds of tables.
    """
    with _lock:
        _last_users.pop(session, None)
        _last_users[session] = thread = get_ident()
        own = [each for each, user in _last_users.items() if user == thread and not each.is_closed]
        for idle in own[:-_MOST_UNPARKED]:
            del _last_users[idle]
            if idle.scene.physics.engine == "pybullet":
                idle.park()
    session.unpark()
