"""Makes the copy of a finished game that a host sends, and keeps it under a name that the guest chooses."""

from pathlib import Path, PureWindowsPath

from sim.errors import InputError, RecordingError
from sim.files.writing import written_atomically
from sim.live.protocol import RecordingPart
from sim.net import limits
from sim.replay.container import packed
from sim.replay.format import Setup, Topic
from sim.replay.recording import Recording, open_recording
from sim.replay.storage import Claim
from sim.scene.paths import sections_with_models

# A guest's copy has this text in place of the host's system, processor and library versions.
_HOSTS_ENGINE = "the host's build"


def without_folders(setup: Setup) -> Setup:
    """Return a set-up that names no folder: not its models', nor those of the images that they lack."""
    table, layout = setup.scene.model_dump(mode="json"), setup.layout
    for section in sections_with_models(table):
        section["model"] = PureWindowsPath(section["model"]).name
    surfaces = {key: surface.replace(notes=()) for key, surface in layout.surfaces.items()}
    return setup.replace(
        scene=type(setup.scene).model_validate(table), layout=layout.replace(surfaces=surfaces)
    )


def copy_for_guests(recording: Recording) -> bytes:
    """Return a recording's file, less all that it says about the computer that made it."""
    setup = without_folders(recording.setup).replace(started=recording.setup.started_in_utc, hosted_as=None)
    changes: dict[str, dict[str, object]] = {
        Topic.SETUP: setup.model_dump(mode="json"),
        Topic.TURNS: {"engine": _HOSTS_ENGINE},
    }
    return packed(
        entry.with_keys(**changes[entry.topic]) if entry.topic in changes else entry
        for entry in recording.entries
    )


class RecordingCopy:
    """Joins the parts of a recording as they arrive, and saves the whole."""

    def __init__(self) -> None:
        self._data = bytearray()

    def add(self, part: RecordingPart, game: str) -> Path | None:
        """Add a part, and after the last return the new file in the recordings folder.

        Raises:
            InputError: if it is too large, is no finished game, or cannot be written. No file is left.
        """
        if len(self._data) + len(part.data) > limits.RECORDING_BYTES:
            raise InputError(f"It is over {limits.RECORDING_BYTES // 2**20} MB.")
        self._data += part.data
        if not part.last:
            return None
        with Claim.default(game) as claim, written_atomically(claim.path, make_folder=True) as draft:
            draft.write_bytes(self._data)
            try:
                recording = open_recording(draft)
            except RecordingError:
                raise InputError(
                    "What the host sent is not a recording that this version can read."
                ) from None
            if not recording.game.is_over(recording.history[-1]):
                raise InputError("What the host sent stops before the end of the game.")
        return claim.path
