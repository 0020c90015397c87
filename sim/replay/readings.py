"""Works out the speeds and contact forces at a moment of a recording, which holds only poses."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sim.core.forces import Contact, contacts_in
from sim.core.game import Move
from sim.engine.geometry import Array
from sim.errors import InputError
from sim.processes import Channel, Child
from sim.replay.fingerprint import build_fingerprint
from sim.replay.recording import Recording, Take, open_recording
from sim.replay.verify import Divergence, begin_again, checked_ticks

_LONGEST_WAIT_S = 300.0
_BROKEN_OFF = "The work broke off. Turn this off and on to try again."


class Reading(NamedTuple):
    """What the physics says of one tick."""

    poses: Array
    velocities: Array  # There is a row for each moving piece, in mm/s and rad/s.
    contacts: list[Contact]


class Rerun:
    """Plays a recording's moves again. Reading a later tick of the same move goes on from the last."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._playing: tuple[Take, Move, Iterator[int | Divergence]] | None = None
        self._tick = -1

    def at(self, tick: int) -> Reading:
        """Return the reading of a tick whose poses are on record.

        Raises:
            InputError: if the move does not come out as recorded, as far as that tick.
        """
        take = self._recording.take_at(tick)
        if not self._playing or self._playing[0] is not take or tick < self._tick:
            self.close()
            self._recording.require_its_engine("played again")
            move = begin_again(self._recording.setup, take.start)
            self._playing = take, move, checked_ticks(self._recording, take, move)
        _, move, ticks = self._playing
        while self._tick < tick:
            if not isinstance(reached := next(ticks, None), int):
                self.close()
                raise InputError(self._why_it_differs(take))
            self._tick = reached
        return Reading(move.world.poses, move.world.velocities(), contacts_in(move.world))

    def close(self) -> None:
        """Free the physics."""
        if self._playing:
            self._playing[1].world.close()
        self._playing, self._tick = None, -1

    def _why_it_differs(self, take: Take) -> str:
        if take.start.engine != build_fingerprint(self._recording.scene.physics.engine):
            return "Another version or computer recorded this, and here the move comes out differently."
        return "Played again, this move does not come out as it was recorded."


class BackgroundRerun:
    """A `Rerun` in a process of its own, so that no call here waits for the physics."""

    def __init__(self, path: Path) -> None:
        self._path, self._child = path, Child(__name__, serve.__name__)
        self._asked: int | None = None
        self._deadline = 0.0
        self._answer: tuple[int, Reading | str] | None = None

    def at(self, tick: int) -> Reading | str | None:
        """Return a tick's reading, or the reason why it has none, or None while that is being worked out."""
        try:
            if self._asked is not None and self._child.poll():
                self._answer, self._asked = (self._asked, self._child.receive()), None
            if self._answer and self._answer[0] == tick:
                return self._answer[1]
            if self._asked is None:
                self._child.send((self._path, tick))
                self._asked, self._deadline = tick, time.monotonic() + _LONGEST_WAIT_S
        except (EOFError, OSError):
            return _BROKEN_OFF
        return _BROKEN_OFF if time.monotonic() > self._deadline else None

    def close(self) -> None:
        """End the process."""
        self._child.close()


def serve(window: Channel) -> None:
    """Answer each tick that the window asks about. This runs in the child process."""
    rerun: Rerun | None = None
    while True:
        path, tick = window.receive()
        try:
            rerun = rerun or Rerun(open_recording(path))
            window.send(rerun.at(tick))
        except InputError as error:
            window.send(str(error))
