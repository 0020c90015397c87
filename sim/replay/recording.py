"""A recording as read from its file."""

import json
import struct
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
from pydantic import ValidationError

from sim.core.definition import start_game
from sim.core.inputs import Input
from sim.core.jolt import AnyJolt
from sim.core.records import Checkpoint, GameEvent, game_event
from sim.engine import ENGINE_TITLES
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.errors import InputError, RecordingError
from sim.files.reading import describe_os_error
from sim.replay import validate
from sim.replay.clips import Clip, Frames
from sim.replay.container import Contents, Entry
from sim.replay.format import FORMAT, MAX_TICK, STOP, Cause, Hash, Inputs, Setup, Start, TimedEvent, Topic
from sim.scene.schema import Scene

_MOST_SHARED, _LARGEST_SHARED_BYTES = 16, 2_000_000


@dataclass
class Take:
    """One playing of a move, as recorded. A move that was undone or interrupted has several."""

    start: Start
    end: int  # This is the take's last recorded tick.
    first_entry: int  # This is the index of its start among the recording's entries.
    commands: dict[int, Input | None] = field(default_factory=dict)
    jolts: dict[int, list[AnyJolt]] = field(default_factory=dict)
    events: list[TimedEvent] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    hashes: dict[int, str] = field(default_factory=dict)
    result: Checkpoint | None = None
    undone: bool = False

    @property
    def number(self) -> int:
        """The number of the turn that the move is in, counted from 1."""
        return self.start.checkpoint.turns + 1

    @property
    def game_events(self) -> list[GameEvent]:
        """What happened, as a program sees it."""
        events = (event for event in self.events if event.kind != STOP)
        return [game_event(event, event.tick / TICKS_PER_SECOND, self.number) for event in events]


class Poses(NamedTuple):
    """Every piece's pose at each tick when anything moved. A piece that is out of play is NaN."""

    names: tuple[str, ...]
    seconds: Array  # frame
    positions_mm: Array  # frame, piece, (x, y, z)
    rotations: Array  # frame, piece, quaternion (x, y, z, w)


class Recording:
    """A recorded game, read into memory. Get one from `open_recording`."""

    def __init__(self, path: Path, contents: Contents, skipped: Container[str] = ()) -> None:
        self.path = path
        self.entries: list[Entry] = []
        self.takes: list[Take] = []
        self._main_line: list[Take] = []  # These takes led to the present, one for each move.
        entries = iter(contents)
        self.setup = self._read_setup(next(entries, None), contents)
        self.game = start_game(self.setup.scene, self.setup.seed, self.setup.layout)
        for entry in entries:
            if entry.topic not in skipped:
                self._read_entry(entry)
        if not (self.takes and self.takes[0].clips):
            raise RecordingError(
                f"{path} is cut off before its first turn, so there is nothing in it to use."
            )
        for checkpoint in self._checkpoints_in_use():
            validate.check_checkpoint(checkpoint)
            self.game.validate(checkpoint)
        self.size = contents.size
        self.complete = contents.complete  # Whether the file was closed properly, and not cut off.

    @classmethod
    def read(cls, path: Path, skipped: Container[str] = ()) -> Self:
        """Read a file, less the messages on some topics. It raises as `open_recording` does."""
        try:
            if path.exists() and not path.is_file():
                raise RecordingError(f"{path} is not a file. Name a recording, which ends in .mcap.")
            with path.open("rb") as file:
                return cls(path, Contents(path, file), skipped)
        except OSError as error:
            raise RecordingError(f"Cannot read {path}: {describe_os_error(error)}.") from error
        except RecordingError:
            raise
        except (ValueError, struct.error, RecursionError) as error:
            raise _damaged(path, error) from error

    @property
    def last_tick(self) -> int:
        """The last tick that is on record."""
        return self.takes[-1].end

    @property
    def seconds(self) -> float:
        """The recording's length in simulated seconds, undone moves included."""
        return self.last_tick / TICKS_PER_SECOND

    @property
    def history(self) -> list[Checkpoint]:
        """The checkpoint at the start of each move that was not undone, the present one last."""
        return [take.start.checkpoint for take in self._main_line]

    @property
    def turns(self) -> int:
        """The number of turns that were finished and not undone."""
        return self._main_line[-1].start.checkpoint.turns

    @property
    def scene(self) -> Scene:
        """The scene that was played, with its overrides."""
        return self.setup.scene

    @property
    def seed(self) -> int:
        """The seed of the pile, and unless the game was hosted, of the dice and the bots."""
        return self.setup.seed

    @property
    def players(self) -> tuple[str, ...]:
        """The name in each seat. A sandbox and a test of a pile have no seats."""
        seats = () if self.setup.disturbance else self.game.players(self.history[0])
        return tuple(player.name for player in seats)

    @property
    def events(self) -> list[GameEvent]:
        """All that happened and was not undone."""
        return [event for take in self._main_line for event in take.game_events]

    @property
    def scores_by_turn(self) -> list[tuple[int, ...]]:
        """Each seat's score at the end of each finished turn."""
        ends = [after for before, after in pairwise(self.history) if after.turns > before.turns]
        return [self.game.scores(checkpoint) for checkpoint in ends]

    def require_a_game_to_resume(self) -> None:
        """Raise InputError if this is one of the lab's tests, or this computer lacks its engine."""
        if self.setup.disturbance:
            raise InputError(f"{self.path} holds a test of a pile, not a game. Use replay view.")
        self.require_its_engine("resumed")

    def require_its_engine(self, to_be: str) -> None:
        """Raise InputError if this computer lacks the engine with which it could be verified or resumed."""
        engine = self.setup.layout.physics.engine
        try:
            self.scene.on_engine(engine)
        except InputError as error:
            made = f"{self.path} was made on {ENGINE_TITLES[engine]}"
            raise InputError(
                f"{made}, so here it can be watched but not {to_be}. {error.__cause__}"
            ) from None

    def takes_of(self, turn: int | None) -> list[Take]:
        """Return a turn's takes that were not undone, or with None every take of the recording."""
        if turn is None:
            return self.takes
        played = [take for take in self._main_line if take.end > take.start.tick]
        if takes := [take for take in played if take.number == turn]:
            return takes
        choice = f"Choose one from 1 to {played[-1].number}." if played else "It has none yet."
        raise InputError(f"{self.path} has no turn {turn}. {choice}")

    def take_at(self, tick: int) -> Take:
        """Return the take in which a tick falls."""
        return self.takes[max(bisect_right(self.takes, tick, key=lambda take: take.start.tick) - 1, 0)]

    def unpack(self, clip: Clip) -> Frames:
        """Return a clip's poses and checksums, or raise RecordingError if it is damaged."""
        try:
            return clip.unpack()
        except ValueError as error:
            raise _damaged(self.path, error) from error

    def frames(self, turn: int | None = None) -> Iterator[tuple[int, Array]]:
        """Yield each stored tick with its poses, for one turn or for the whole recording."""
        for take in self.takes_of(turn):
            for clip in take.clips:
                yield from zip(clip.ticks.tolist(), self.unpack(clip).poses, strict=True)

    def poses(self, turn: int | None = None) -> Poses:
        """Return the poses of all that was not undone, or of one turn counted from 1, as numpy arrays."""
        kept = (frame for frame in self.frames(turn) if not self.take_at(frame[0]).undone)
        ticks, frames = map(np.array, zip(*kept, strict=True))
        return Poses(
            tuple(self.setup.layout.rows), ticks / TICKS_PER_SECOND, frames[..., :3], frames[..., 3:]
        )

    def _read_setup(self, entry: Entry | None, contents: Contents) -> Setup:
        if entry is None and not contents.complete:
            raise RecordingError(
                f"{self.path} is cut off before its scene, so there is nothing in it to use."
            )
        if entry is None or entry.topic != Topic.SETUP:
            raise RecordingError(
                f"{self.path} is an MCAP file from another program, not a tabletop recording."
            )
        try:
            self.entries.append(entry)
            return self._parse_setup(entry.data)
        except ValidationError:
            fields = json.loads(entry.data)
            version = fields.get("format") if isinstance(fields, dict) else None
            if isinstance(version, int) and version > FORMAT:
                raise RecordingError(
                    f"{self.path} is in recording format {version}, from a newer version; "
                    f"this one reads up to format {FORMAT}. Upgrade dragon-tabletop."
                ) from None
            raise

    def _parse_setup(self, data: bytes) -> Setup:
        return validate.check_setup(Setup.model_validate_json(data))

    def _checkpoints_in_use(self) -> list[Checkpoint]:
        return [take.start.checkpoint for take in self.takes]

    def _read_entry(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry.topic == Topic.TURNS:
            self._start_take(Start.model_validate_json(entry.data))
            return
        if not self.takes:
            raise ValueError("something happens before the first turn")
        take = self.takes[-1]
        match entry.topic:
            case Topic.INPUTS:
                inputs = Inputs.model_validate_json(entry.data)
                take.commands |= inputs.commands
                for tick, jolt in inputs.jolts:
                    take.jolts.setdefault(tick, []).append(jolt)
            case Topic.EVENTS:
                take.events.append(event := TimedEvent.model_validate_json(entry.data))
                if event.kind == STOP:
                    take.end = max(take.end, event.tick)
            case Topic.HASHES:
                digest = Hash.model_validate_json(entry.data)
                take.hashes[digest.tick] = digest.state_hash
            case Topic.POSES:
                clip = Clip(entry.data, len(self.setup.layout.rows))
                follows = clip.ticks[0] > take.end if take.clips else clip.ticks[0] == take.start.tick
                if not follows or (np.diff(clip.ticks) <= 0).any() or clip.ticks[-1] > MAX_TICK:
                    raise ValueError("poses are out of order")
                take.clips.append(clip)
                take.end = int(clip.ticks[-1])
            case _:
                raise ValueError("a message is on an unknown topic")

    def _start_take(self, start: Start) -> None:
        moves, line = start.checkpoint.moves, self._main_line
        in_order = {
            Cause.SET_UP: not line and moves == 0,
            Cause.PLAYED: moves == len(line) > 0,
        }.get(start.cause, moves < len(line))
        if not in_order or (line and start.tick <= self.last_tick):
            raise ValueError("a turn is missing or out of order")
        if start.cause is Cause.PLAYED:
            line[-1].result, line[-1].end = start.checkpoint, start.tick - 1
        for take in line[moves:]:
            take.undone = True
        self.takes.append(Take(start, end=start.tick, first_entry=len(self.entries) - 1))
        line[moves:] = self.takes[-1:]


class _OneOfMany(Recording):
    """A recording that is read only to be summed up, and so as quickly as can be."""

    _known: ClassVar[dict[bytes, Setup]] = {}

    def _checkpoints_in_use(self) -> list[Checkpoint]:
        return [take.start.checkpoint for take in (self._main_line[0], self._main_line[-1])]

    def _parse_setup(self, data: bytes) -> Setup:
        """Share the scene and the layout with any lately read recording that stores the same bytes."""
        head, _, rest = data.partition(b',"scene":')
        shared, mark, tail = rest.rpartition(b',"disturbance":null')
        if known := self._known.get(shared):
            own = json.loads(head + mark + tail)
            return Setup.model_validate({**own, "scene": known.scene, "layout": known.layout})
        setup = super()._parse_setup(data)
        if 0 < len(shared) < _LARGEST_SHARED_BYTES:
            if len(self._known) >= _MOST_SHARED:
                self._known.clear()
            self._known[shared] = setup
        return setup


def open_recording(path: str | Path) -> Recording:
    """Read a recording. One that was cut off yields what it holds, with `complete` false.

    Raises:
        RecordingError: if the file is missing, empty, foreign, damaged or from a newer version.
    """
    return Recording.read(Path(path))


def open_checkpoints(path: Path) -> Recording:
    """Read a recording less its inputs, events and hashes, whose validation takes most of the time.

    Only the first and the last checkpoint are checked against the game's rules.
    That serves to sum a game up, but not to verify or resume it. Checksums still reveal any damage.

    Raises:
        RecordingError: as `open_recording` does.
    """
    return _OneOfMany.read(path, skipped=(Topic.INPUTS, Topic.EVENTS, Topic.HASHES))


def _damaged(path: Path, error: Exception) -> RecordingError:
    detail = str(error) if type(error) is ValueError else "its contents fail their checks"
    return RecordingError(f"{path} is damaged: {detail}. Use another copy.")
