"""The errors that a user can cause and put right."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy; the command line exits 2 with it."""


class SceneError(InputError):
    """A scene file or a `--set` override is not valid."""


class PileError(InputError):
    """The scene is valid, but its pile does not stand."""


class MoveError(InputError):
    """A program's move cannot be made at this point of the game."""


class StudyError(InputError):
    """A file is not a study, or not this command's."""


class RecordingError(InputError):
    """A file is not a recording that this version can read."""
