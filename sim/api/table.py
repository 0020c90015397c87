"""A game or a sandbox that a program steps, tick by tick or move by move."""

import copy
import io
import math
import weakref
from collections.abc import Callable
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, InstanceOf

from sim.api.checking import checked
from sim.api.pictures import picture_of
from sim.api.scenes import Overrides, SceneSource, load_scene
from sim.api.threads import one_blas_thread
from sim.api.values import (
    Gap,
    Grip,
    Lean,
    Pincher,
    Point,
    Pose,
    Pull,
    Velocity,
    commands_of,
    listed_grips,
    placing,
)
from sim.core.definition import seating_of
from sim.core.disturbance import MAX_KNOCK_MM_S, MAX_TABLE_TILT_DEG
from sim.core.forces import Contact, as_felt_by_b, contacts_in
from sim.core.inputs import Choice
from sim.core.jolt import Jolt, Place, Push, PushVelocity
from sim.core.players import MAX_NAME_LENGTH, listed_players, seat_players, usual_name
from sim.core.records import Action, GameEvent, Player
from sim.engine import Engine
from sim.engine.geometry import vector
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World
from sim.errors import InputError, MoveError
from sim.registry import DEFAULT_SCENE
from sim.replay.format import Seed
from sim.scene.schema import Scene
from sim.session.headless import summary_of
from sim.session.scripted import ScriptedSession, take_up

_Ticks = Annotated[int, Field(ge=0, le=ticks(86_400))]
_Side = Annotated[int, Field(ge=64, le=4096)]
_LUCK_STREAM = 100  # No game uses a random stream with this number.


OwnBot = Callable[..., Any]  # A bot is given a table, and returns a move.
Players = str | list[str | OwnBot] | None

_USUAL_COUNT = 2


class Table:
    """A scene in play. It is driven by the same inputs as the window, under the same referee.

    A wrong argument raises `InputError`, and a move that cannot be made `MoveError`. Neither changes it.
    """

    @checked
    @one_blas_thread()
    def __init__(
        self,
        scene: SceneSource = DEFAULT_SCENE,
        seed: Seed = 0,
        players: Players = None,
        record: Path | None = None,
        *,
        overrides: Overrides = None,
        engine: Engine | None = None,
    ) -> None:
        """Set a scene up. Each player is a name, a built-in bot such as "bot:careful", or a callable.

        `record` names a new file, which is finished when the table is closed. `engine` overrides the scene's.
        """
        loaded = load_scene(scene, overrides).on_engine(engine)
        seats = seated(loaded, players)
        self._adopt(ScriptedSession.start(loaded, seed, seats.players, record), seats.own_bots)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        session = self._session
        words = [f"seed {self.seed}", *session.game.score_lines(session.checkpoint)]
        return f"<Table of {self.scene.name}: {', '.join(words)}>"

    def __copy__(self) -> "Table":
        return self.copy()

    def __getstate__(self) -> tuple[ScriptedSession, dict[str, OwnBot], bool]:
        return self._session, self._own_bots, self._session.is_closed

    def __setstate__(self, state: tuple[ScriptedSession, dict[str, OwnBot], bool]) -> None:
        session, own_bots, is_closed = state
        self._adopt(session, own_bots)
        if is_closed:
            self.close()

    def _repr_png_(self) -> bytes | None:
        """Return the picture that a notebook shows, or None, for the text, where nothing can be drawn."""
        from PIL import Image

        try:
            Image.fromarray(self.picture()).save(file := io.BytesIO(), "png")
        except InputError:
            return None
        return file.getvalue()

    @property
    def scene(self) -> Scene:
        """The scene, with its overrides."""
        return self._session.scene

    @property
    def seed(self) -> int:
        """The seed of the pile, the dice and the built-in bots."""
        return self._session.seed

    @property
    def seconds(self) -> float:
        """The simulated time so far, undone moves included."""
        return self._session.tick / TICKS_PER_SECOND

    @property
    def players(self) -> tuple[str, ...]:
        """The name in each seat. A sandbox has no seats."""
        session = self._session
        return tuple(player.name for player in session.game.players(session.checkpoint))

    @property
    def mover(self) -> int | None:
        """The seat that is to move, from 0, or None if the game is over or has no seats."""
        return self._session.game.mover(self._session.checkpoint)

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's score. `summary` names the winners, since a fall can lose a game at any score."""
        return self._session.game.scores(self._session.checkpoint)

    @property
    def turns(self) -> int:
        """The number of finished turns, or in Conan of rounds."""
        return self._session.checkpoint.turns

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._session.over

    @property
    def state(self) -> dict[str, Any]:
        """The rules' state at the start of this move, as a recording stores it. It holds nothing hidden."""
        return copy.deepcopy(self._session.checkpoint.state)

    @property
    def events(self) -> list[GameEvent]:
        """All that has happened and has not been undone."""
        return self._session.events

    @property
    def poses(self) -> dict[str, Pose]:
        """The pose of each moving piece that is in play, by its name."""
        world = self._session.move.world
        poses = {piece.name: world.pose_of(piece.name) for piece in world.layout.moving}
        return {name: Pose(at[:3], at[3:]) for name, at in poses.items() if not math.isnan(at[0])}

    @property
    def velocities(self) -> dict[str, Velocity]:
        """The velocity and spin of each piece in `poses`."""
        world = self._world
        now = world.velocities()
        rows = {name: now[world.layout.rows[name]] for name in self.poses}
        return {name: Velocity(vector(row[:3]), vector(np.degrees(row[3:]))) for name, row in rows.items()}

    @property
    def pincher(self) -> Pincher | None:
        """Where the pincher is, or None in a game that has none."""
        if not (pincher := self._session.move.world.pincher):
            return None
        now = pincher.state
        return Pincher(vector(now.tip), now.yaw_deg, now.tilt_deg, now.gap_mm)

    def fallen(self) -> list[str]:
        """Return the pieces that have fallen in this move, or in a sandbox have left their places."""
        session = self._open_session
        return sorted(session.game.fallen(self._world) & session.checkpoint.pieces.keys())

    def summary(self) -> dict[str, Any]:
        """Return how the game has gone so far, with the keys of a game in `autoplay`."""
        return {"seed": self.seed, **summary_of(self._session)}

    @checked
    def contacts(self, piece: str | None = None) -> list[Contact]:
        """Return each pair of pieces that touch, or those of one piece, which is then `a`."""
        if piece is None:
            return contacts_in(self._world)
        self._require_piece(piece)
        found = (each for each in contacts_in(self._world) if piece in (each.a, each.b))
        return [each if each.a == piece else as_felt_by_b(each) for each in found]

    @checked
    @one_blas_thread()
    def grips(self, piece: str | None = None) -> list[Grip]:
        """Return the grips on every piece that may be lifted, or on one, the handiest first.

        It is empty where there is no pincher, the game is over, or one of the `actions` comes first.
        """
        survey = self._open_session.definition.survey
        if not survey or self.over or self.actions():
            return []
        geometry = survey(self._open_session.game, self._world)
        if piece is not None and piece not in geometry.targets:
            raise InputError(f"{piece!r} is not there to be lifted.")
        return listed_grips(geometry, geometry.targets if piece is None else [piece])

    def actions(self) -> list[Action]:
        """Return the choices that the rules offer at the start of this move."""
        session = self._unclosed_session
        return list(session.definition.actions(session.game, session.checkpoint))

    @checked
    def picture(
        self, size: tuple[_Side, _Side] = (640, 480), quality: Literal["low", "high"] = "low"
    ) -> NDArray[np.uint8]:
        """Return a picture of this width and height, as rows of red, green and blue. It needs no screen."""
        return picture_of(self._session, size, quality)

    @checked
    @one_blas_thread()
    def step(self, ticks: _Ticks = 1) -> list[GameEvent]:
        """Advance by sixtieths of a second, and return what happened. Built-in bots play their own moves."""
        session = self._open_session
        return [event for _ in range(ticks) for event in session.advance()]

    @checked
    @one_blas_thread()
    def move_pincher(
        self, to_mm: Point, yaw_deg: float = 0, tilt_deg: Lean = 0, gap_mm: Gap = 10, ticks: _Ticks = 1
    ) -> list[GameEvent]:
        """Send the pincher somewhere, step until so many ticks or the move have passed, and return events.

        It goes on following this command until the next. A gap of 0 squeezes.
        """
        session, move, events = self._playing_session, self._open_session.move, []
        if not self.pincher:
            raise MoveError(f"{self.scene.name} has no pincher.")
        session.held = PincherCommand(*to_mm, yaw_deg, gap_mm, tilt_deg)
        for _ in range(ticks):
            events += session.advance()
            if session.move is not move:
                break
        return events

    @checked
    @one_blas_thread()
    def play(self, move: Any = None) -> list[GameEvent]:
        """Make a whole move, which is a `Grip`, a `Pull` or an `Action`, and return what happened.

        With none, the mover's bot moves, or a move that the player no longer controls is played out.
        """
        session, accepts_input = self._playing_session, self._open_session.move.accepts_input
        name = "" if self.mover is None else self.players[self.mover]
        if move is None and accepts_input and name in self._own_bots:
            move = self._ask(name)
            take_up(session)  # The bot may have used so many tables that this one was parked.
        if move is None:
            if accepts_input and not self._open_session.bot_is_moving:
                raise MoveError("No bot is to move. Give play one of the table's grips() or actions().")
            return session.finish_move(repeat(None))
        if not isinstance(move, Grip | Pull | Action):
            raise InputError(f"A move is a Grip, a Pull or an Action, not a {type(move).__name__}.")
        if not accepts_input:
            raise MoveError("This move is already decided. Call play() to see it out.")
        actions = self.actions()
        if isinstance(move, Action):
            if move not in actions:
                raise MoveError(f"{move.text!r} is not legal now. Take one of this table's actions().")
            return session.finish_move(repeat(Choice(option=actions.index(move))))
        if actions:
            raise MoveError("Nothing can be lifted now. Take one of this table's actions().")
        return session.finish_move(commands_of(session, move if isinstance(move, Pull) else Pull(move)))

    @checked
    def tilt(
        self, degrees: Annotated[float, Field(ge=0, le=MAX_TABLE_TILT_DEG)], bearing_deg: float = 0
    ) -> None:
        """Tip the table down towards a bearing, anticlockwise from +X, until the next tilt or move."""
        self._playing_session.jolt(Jolt(bearing_deg=bearing_deg, tilt_deg=degrees))

    @checked
    def knock(
        self, speed_mm_s: Annotated[float, Field(ge=0, le=MAX_KNOCK_MM_S)], bearing_deg: float = 0
    ) -> None:
        """Jolt the table, so that every piece gains this speed towards a bearing, anticlockwise from +X."""
        self._playing_session.jolt(Jolt(bearing_deg=bearing_deg, speed_mm_s=speed_mm_s))

    @checked
    def push(self, piece: str, velocity_mm_s: PushVelocity) -> None:
        """Strike a piece through its centre of mass, so that it gains this velocity."""
        self._jolt_piece(piece, Push(push=piece, velocity_mm_s=velocity_mm_s))

    @checked
    def place(self, piece: str, pose: InstanceOf[Pose]) -> None:
        """Put a piece somewhere at once, at rest. If that is inside another piece, it is pushed out."""
        self._jolt_piece(piece, placing(piece, pose))

    def undo(self) -> None:
        """Go back to the start of this move, or if it has not begun, to the start of the last."""
        if not self._open_session.undo():
            raise MoveError("There is nothing to undo.")

    @checked
    @one_blas_thread()
    def copy(self, seed: Seed | None = None) -> "Table":
        """Return an unrecorded table on which the same inputs give exactly the same results.

        With another seed, the dice and chests to come are different, as a fair look-ahead needs.
        """
        return table_of(self._unclosed_session.copy(self.seed if seed is None else seed), self._own_bots)

    def close(self) -> None:
        """Finish the recording and free the physics. Scores, poses and events can still be read."""
        self._closer()

    def _adopt(self, session: ScriptedSession, own_bots: dict[str, OwnBot]) -> None:
        self._session, self._own_bots = session, own_bots
        self._closer = weakref.finalize(self, session.close)
        take_up(session)

    @property
    def _unclosed_session(self) -> ScriptedSession:
        """The session, which may be parked. It raises InputError once the table is closed."""
        if self._session.is_closed:
            raise InputError("This table has been closed.")
        return self._session

    @property
    def _open_session(self) -> ScriptedSession:
        """The session, for what needs the physics."""
        take_up(self._unclosed_session)
        return self._session

    @property
    def _playing_session(self) -> ScriptedSession:
        """The session, for making a move. It also raises MoveError once the game is over."""
        if self._open_session.over:
            raise MoveError("The game is over.")
        return self._session

    @property
    def _world(self) -> World:
        return self._open_session.move.world

    def _require_piece(self, piece: str) -> None:
        layout = self._session.game.layout
        if piece not in layout.by_name and piece not in layout.rows:
            raise InputError(f"The scene has no piece called {piece!r}.")

    def _jolt_piece(self, piece: str, jolt: Push | Place) -> None:
        self._require_piece(piece)
        if not jolt.fits(self._playing_session.move.world):
            raise MoveError(f"{piece} is not loose on the table.")
        self._session.jolt(jolt)

    def _ask(self, name: str) -> Grip | Pull | Action:
        """Return a bot's move. It gets a copy with other luck, so it can neither foresee nor disturb."""
        luck = np.random.default_rng([self.seed, _LUCK_STREAM, self._open_session.checkpoint.moves])
        with self.copy(int(luck.integers(2**62))) as shown:
            move = self._own_bots[name](shown)
        if not isinstance(move, Grip | Pull | Action):
            raise MoveError(f"The bot {name} returned a {type(move).__name__}, not a Grip, Pull or Action.")
        return move


def table_of(session: ScriptedSession, own_bots: dict[str, OwnBot]) -> Table:
    """Return the table of a game that has been set up already. Internal."""
    table = object.__new__(Table)
    table._adopt(session, own_bots)
    return table


class Seats(NamedTuple):
    """The players of a game. To the game, a program's own bot is a person, and is known by its name."""

    players: tuple[Player, ...]
    own_bots: dict[str, OwnBot]


def seated(scene: Scene, entries: Players) -> Seats:
    """Seat names, built-in bots such as "bot:careful", and callables. None seats two people.

    Raises:
        InputError: if the game does not take these players.
    """
    if not (seating := seating_of(scene)):
        if entries:
            raise InputError(f"{scene.name} is a sandbox or has its referee off, so it has no seats.")
        return Seats((), {})
    if isinstance(entries, str):
        return Seats(tuple(listed_players(entries, seating)), {})
    if entries is None:
        count = _USUAL_COUNT if _USUAL_COUNT in seating.counts else seating.counts[0]
        entries = [usual_name(seat) for seat in range(count)]
    names = [entry if isinstance(entry, str) else name_of(entry) for entry in entries]
    repeated = {name for name in names if names.count(name) > 1}
    own_seats = [seat for seat, entry in enumerate(entries) if callable(entry)]
    for seat in own_seats:
        if names[seat] in repeated:
            names[seat] += f" {seat + 1}"
    players = tuple(seat_players(names, seating))
    return Seats(
        players, {player.name: bot for player, bot in zip(players, entries, strict=True) if callable(bot)}
    )


def name_of(bot: OwnBot) -> str:
    """Return the name of a function or of an object's class, short enough to take a seat's number."""
    named = getattr(bot, "func", bot)  # A functools.partial has no name of its own.
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")[: MAX_NAME_LENGTH - len(" 1")]
