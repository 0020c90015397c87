"""Recordings as programs open them, with a way to take the game over."""

from pathlib import Path

from sim.api.checking import checked
from sim.api.table import Table, table_of
from sim.api.threads import one_blas_thread
from sim.errors import InputError
from sim.replay import recording
from sim.session.scripted import ScriptedSession


class Recording(recording.Recording):
    """A recorded game, read into memory. Get one from `open_recording`.

    docs/python.md names the public members. The others serve the rest of the package, and may change.
    """

    @checked
    @one_blas_thread()
    def table(self, turn: int | None = None, record: Path | None = None) -> Table:
        """Return a table at the start of a turn, counted from 1, or with None after the last finished move.

        `record` names a new file, which gets the earlier turns too.

        Raises:
            InputError: if there is no such turn, or the game cannot be resumed on this computer.
        """
        takes = [take for take in self.takes if not take.undone]
        take = takes[-1] if turn is None else next((take for take in takes if take.number == turn), None)
        if not take:
            raise InputError(f"{self.path} has no turn {turn}. Choose one from 1 to {takes[-1].number}.")
        return table_of(ScriptedSession.taking_over(self, take, record), {})


@checked
def open_recording(path: Path) -> Recording:
    """Read a recording. One that was cut off yields what it holds, with `complete` false.

    Raises:
        RecordingError: if the file is missing, empty, foreign, damaged or from a newer version.
    """
    return Recording.read(path)
