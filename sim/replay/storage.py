"""Where recordings are kept, and how each is claimed so that it has one writer and overwrites nothing."""

import hashlib
import os
import re
import secrets
import unicodedata
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

import platformdirs
from filelock import FileLock, Timeout

from sim.errors import InputError
from sim.files.writing import names_like, written_atomically
from sim.files.writing import numbered as numbered
from sim.replay.format import SUFFIX

_DEFAULT_STEM = re.compile(r"\d{4}-\d\d-\d\d_\d{6}_[a-z\d-]+")
# How long each of a recording's locks is waited for. A library holds both for an instant when it looks at
# them, and a simulation whose window was killed holds the second until it has closed the file.
_WAITS_S = {"name": 0.25, "writer": 3.0}


def data_folder() -> Path:
    """Return the folder that holds the user's recordings and scenes."""
    return platformdirs.user_data_path("dragon-tabletop", appauthor=False)


def recordings_folder() -> Path:
    """Return the folder in the user's data where games are recorded by default."""
    return data_folder() / "recordings"


def deleted_folder() -> Path:
    """Return the folder that keeps the recordings that were deleted in the library."""
    return data_folder() / "deleted-recordings"


def has_default_name(path: Path) -> bool:
    """Say whether a file is named as `Claim.default` names them."""
    return _DEFAULT_STEM.fullmatch(path.stem) is not None


def fresh_seed() -> int:
    """Return a random seed that is short enough to read off the screen and type again."""
    return secrets.randbelow(1_000_000)


class Claim:
    """The sole right to write, move or resume the recording at a path, which need not exist yet.

    It is two locks of the operating system's, on hidden files beside the recording, so it ends with its
    process. Whoever chose the name holds the first throughout. The second is the writer's, and can be handed
    to a child process without the name ever being free.
    """

    def __init__(self, path: Path, *, handed_over: bool = False, wait: bool = True) -> None:
        """Claim a path, whether or not a file is there. With `handed_over`, take what `hand_over` gave up.

        Raises:
            InputError: if the recording is in use.
        """
        self.path = path
        # The path is absolute, so that a change of working folder does not move it.
        self.file = Path(os.path.realpath(path))
        self._locks = {
            kind: FileLock(_lock_file(self.file, kind), timeout=seconds if wait else 0, thread_local=False)
            for kind, seconds in _WAITS_S.items()
            if kind == "writer" or not handed_over
        }
        self.hold()

    @classmethod
    def new(cls, path: Path, *, handed_over: bool = False, wait: bool = True) -> Self:
        """Claim the name of a new recording, or raise InputError if it is taken."""
        refuse_existing(path)
        claim = cls(path, handed_over=handed_over, wait=wait)
        try:
            refuse_existing(path)  # The claim's last holder may have written the file meanwhile.
        except InputError:
            claim.close()
            raise
        return claim

    @classmethod
    def resuming(cls, recording: Path, record: Path, *, handed_over: bool = False) -> Self:
        """Claim the file in which a recording goes on, which is its own or a new one.

        Raises:
            InputError: if the recording is in use, or the new name is taken.
        """
        if os.path.realpath(record) == os.path.realpath(recording):
            return cls(record, handed_over=handed_over)
        refuse_in_use(recording)
        return cls.new(record, handed_over=handed_over)

    @classmethod
    def first_free(cls, path: Path) -> Self:
        """Claim a path for a new recording, or else the first numbered one that is free."""
        names = names_like(path)
        while True:
            with suppress(InputError):
                return cls.new(next(names), wait=False)

    @classmethod
    def default(cls, game: str) -> Self:
        """Claim a new recording in the recordings folder, named by the time and the game."""
        return cls.first_free(recordings_folder() / f"{datetime.now():%Y-%m-%d_%H%M%S}_{game}{SUFFIX}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def hold(self) -> None:
        """Take any lock that the folder has refused so far, or raise InputError if another has taken it."""
        for lock in self._locks.values():
            try:
                if not lock.is_locked:
                    lock.acquire()
            except Timeout:
                self.close()
                raise InputError(
                    f"{self.path} is in use by a game that is still open. Close that first."
                ) from None
            except OSError:  # A folder that cannot be written is reported when the recording is written.
                return

    def hand_over(self) -> None:
        """Let a child process take the writer's lock. The name stays claimed until this is closed."""
        _release(self._locks.pop("writer"))

    def close(self) -> None:
        """Give the claim up."""
        while self._locks:
            _release(self._locks.popitem()[1])


def _lock_file(file: Path, kind: str) -> Path:
    # A digest is short however long the name is. Windows and macOS ignore a name's case and composition.
    name = unicodedata.normalize("NFC", file.name).casefold().encode(errors="surrogatepass")
    return file.parent / f".{hashlib.sha256(name).hexdigest()[:12]}.{kind}.lock"


def _release(lock: FileLock) -> None:
    if lock.is_locked:
        with suppress(OSError):  # Windows refuses while it is open, and there the release removes it
            Path(lock.lock_file).unlink()
        lock.release()


def has_claims(folder: Path) -> bool:
    """Say whether any recording in a folder may be in use. That is far quicker than asking about each."""
    return any(folder.glob(".*.lock"))


def is_in_use(path: Path) -> bool:
    """Say whether anything has claimed a recording."""
    file = Path(os.path.realpath(path))
    if any(os.path.lexists(_lock_file(file, kind)) for kind in _WAITS_S):
        try:
            Claim(path, wait=False).close()
        except InputError:
            return True
    return False


def refuse_in_use(path: Path) -> None:
    """Raise InputError if a recording is claimed, and is not about to be given up."""
    if is_in_use(path):
        Claim(path).close()


def refuse_existing(path: Path) -> None:
    """Raise InputError if anything is at the path, since a recording never overwrites."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and a recording never overwrites. Choose another name.")


def store(path: Path, recording: bytes) -> None:
    """Write a finished recording to a new file, or raise InputError."""
    with Claim.new(path), written_atomically(path, make_folder=True) as draft:
        draft.write_bytes(recording)
