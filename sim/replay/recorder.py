"""Writes a session down as it is played, holding no more than a second of it in memory."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from sim.core.inputs import Input
from sim.core.jolt import AnyJolt
from sim.core.records import Event
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.world import state_hash
from sim.frozen import Frozen
from sim.replay import clips
from sim.replay.container import Appender, Entry
from sim.replay.format import FORMAT, STOP, Hash, Inputs, Setup, Start, TimedEvent, Topic
from sim.replay.recording import Recording
from sim.replay.storage import Claim

_CLIPS_PER_COMMIT = 10  # A crash in a long turn, or in a sandbox, then loses ten seconds at most.


class Recorder:
    """A writer of one session's moves, inputs, events and poses into a recording."""

    def __init__(self, file: Appender) -> None:
        self._file = file
        self._tick = 0
        self._command: Input | None = None
        self._poses: bytes | None = None
        self._commands: list[tuple[int, Input | None]] = []
        self._jolts: list[tuple[int, AnyJolt]] = []
        self._ticks: list[int] = []
        self._frames: list[Array] = []
        self._uncommitted_clips = 0

    @classmethod
    def new(cls, record: Path | Claim, setup: Setup, warn: Callable[[str], None]) -> Self:
        """Return a recorder for a new file, which is created when the first move starts.

        Raises:
            InputError: if it is given a path that is taken.
        """
        recorder = cls(Appender(Claim.new(record) if isinstance(record, Path) else record, warn))
        recorder._write(Topic.SETUP, setup)
        return recorder

    @classmethod
    def continuing(
        cls, recording: Recording, claim: Claim, warn: Callable[[str], None], hosted_as: str | None
    ) -> Self:
        """Return a recorder that adds to a recording, in its own file or in a new one.

        A closed MCAP file cannot be added to, so it is copied, and replaced once the copy is whole.
        """
        in_place = claim.file == recording.path.resolve()
        file = Appender(claim, warn, replaces_size=recording.size if in_place else None)
        setup, *entries = recording.entries
        file.add(setup.with_keys(format=FORMAT, hosted_as=hosted_as or recording.setup.hosting_key))
        for entry in entries:
            file.add(entry)
        return cls(file)

    def start(self, start: Start, poses: Array) -> None:
        """Record the start of a move, and put everything so far on the disk."""
        self._end_clip()
        self._tick, self._command, self._poses = start.tick, None, None
        self._write(Topic.TURNS, start)
        self.tick(start.tick, None, poses, ())
        self._end_clip()
        self._commit()

    def tick(self, tick: int, command: Input | None, poses: Array, events: Iterable[Event]) -> None:
        """Record one tick: its events, and its input and poses if they have changed."""
        self._tick = tick
        if command != self._command:
            self._command = command
            self._commands.append((tick, command))
        if (raw := poses.tobytes()) != self._poses:
            self._poses = raw
            self._ticks.append(tick)
            self._frames.append(poses)
        for event in events:
            self._write(Topic.EVENTS, TimedEvent(tick=tick, **event.model_dump()))
        if max(len(self._frames), len(self._commands)) >= clips.MAX_FRAMES:
            self._end_clip()
            self._uncommitted_clips += 1
            if self._uncommitted_clips >= _CLIPS_PER_COMMIT:
                self._commit()

    def jolt(self, jolt: AnyJolt) -> None:
        """Record a jolt that comes before the next tick."""
        self._jolts.append((self._tick + 1, jolt))

    def close(self) -> None:
        """Record that play has stopped, and finish the file."""
        self._end_clip()
        self._write(Topic.EVENTS, TimedEvent(tick=self._tick, kind=STOP))
        self._file.close()

    def _commit(self) -> None:
        self._uncommitted_clips = 0
        self._file.commit()

    def _end_clip(self) -> None:
        # Inputs go first, so that a file cut off anywhere has the cause of every pose in it.
        if self._commands or self._jolts:
            self._write(Topic.INPUTS, Inputs(commands=self._commands, jolts=self._jolts))
        if self._frames:
            self._write(Topic.POSES, clips.pack(self._ticks, self._frames))
            self._write(Topic.HASHES, Hash(tick=self._ticks[-1], state_hash=state_hash(self._frames[-1])))
        self._commands, self._jolts, self._ticks, self._frames = [], [], [], []

    def _write(self, topic: Topic, message: Frozen | bytes) -> None:
        data = message if isinstance(message, bytes) else message.model_dump_json().encode()
        self._file.add(Entry(topic, self._tick * 10**9 // TICKS_PER_SECOND, data))
