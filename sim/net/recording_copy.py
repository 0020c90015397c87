"""Keeps the recording that a host sends at the end of a game, under a name of the guest's own choosing."""

from pathlib import Path

from sim.errors import InputError, RecordingError
from sim.files.writing import written_atomically
from sim.live.protocol import RecordingPart
from sim.net import limits
from sim.replay import storage
from sim.replay.recording import open_recording


class RecordingCopy:
    """Joins the parts of a recording as they arrive, and saves the whole."""

    def __init__(self) -> None:
        self._data = bytearray()

    def add(self, part: RecordingPart, game: str) -> Path | None:
        """Add a part, and after the last return the new file in the recordings folder.

        Raises:
            InputError: if it is too large, is no recording, or cannot be written. No file is left.
        """
        if len(self._data) + len(part.data) > limits.RECORDING_BYTES:
            raise InputError(f"It is over {limits.RECORDING_BYTES // 2**20} MB.")
        self._data += part.data
        if not part.last:
            return None
        path = storage.default_path(game)
        with written_atomically(path, make_folder=True) as draft:
            draft.write_bytes(self._data)
            try:
                open_recording(draft)
            except RecordingError:
                raise InputError(
                    "What the host sent is not a recording that this version can read."
                ) from None
        return path
