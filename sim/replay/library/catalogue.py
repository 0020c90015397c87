"""Lists the recordings in the data folder, and renames, deletes and restores them."""

import math
import os
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from sim.core.contest import SERIES_GAMES
from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.files.reading import describe_os_error, read_bounded
from sim.files.writing import written_atomically
from sim.frozen import Frozen
from sim.registry import GAMES
from sim.replay import storage
from sim.replay.format import SUFFIX
from sim.replay.library.summary import Summary, summarise
from sim.replay.storage import Claim

_LARGEST_FILE = 50_000_000

MAX_NAME_LENGTH = 60

# Windows is the strictest, and a recording should be fit to send there.
_FORBIDDEN_LETTERS = '\\/:*?"<>|'
_RESERVED_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class _Index(Frozen):
    format: Literal[1]
    summaries: dict[str, Summary]


def index_path() -> Path:
    """Return the file that holds the index."""
    return cache_folder() / "library.json"


def load_index() -> dict[str, Summary]:
    """Return the cached summaries, or none if the file is missing, damaged or in another format."""
    try:
        index = _Index.model_validate_json(read_bounded(index_path(), _LARGEST_FILE))
    except (OSError, ValidationError):
        return {}
    return {key: summary for key, summary in index.summaries.items() if summary.game in GAMES}


def save_index(summaries: dict[str, Summary]) -> None:
    """Replace the cached summaries. If that fails, the next list is only slower."""
    with suppress(InputError), written_atomically(index_path(), make_folder=True) as draft:
        draft.write_text(_Index(format=1, summaries=summaries).model_dump_json(), encoding="utf-8")


@dataclass(eq=False)
class Item:
    """One file in the library. Until it has been read, it has neither a summary nor a problem."""

    path: Path
    size: int
    modified_ns: int
    deleted: bool
    summary: Summary | None = None
    problem: str = ""  # This says why the recording cannot be used.
    in_use: bool = False  # Whether an open game is writing to it.

    @property
    def key(self) -> str:
        """What tells this file from any other, and from itself once it has changed."""
        return f"{self.size} {self.modified_ns} {self.deleted:d} {self.path.name!a}"

    @property
    def unread(self) -> bool:
        """Whether nothing is known yet of what the file holds."""
        return not (self.summary or self.problem)

    @property
    def can_continue(self) -> bool:
        """Whether it is known to be an unfinished game that nobody is playing."""
        return bool(self.summary and self.summary.can_continue and not self.in_use)

    @property
    def title(self) -> str:
        """The name that the user gave the file, or else its scene's."""
        return self.summary.title if self.summary and storage.has_default_name(self.path) else self.path.stem

    def learn(self, found: Summary | str) -> None:
        """Keep what `summarise` made of the file."""
        self.summary, self.problem = (None, found) if isinstance(found, str) else (found, "")


class Catalogue:
    """The recordings in the data folder, the last played first. Listing them opens none."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._cached = load_index()
        self.refresh()

    def refresh(self) -> bool:
        """Look at the folders again, and say whether they have changed. An unchanged file keeps its item."""
        before, known = self._listing(), {item.key: item for item in self.items}
        found = (*_files(storage.recordings_folder(), False), *_files(storage.deleted_folder(), True))
        items = (known.get(item.key, item) for item in found)
        self.items = sorted(items, key=lambda item: (item.modified_ns, item.path.name), reverse=True)
        any_claimed = storage.has_claims(storage.recordings_folder())
        for item in self.items:
            item.summary = item.summary or self._cached.get(item.key)
            item.in_use = any_claimed and storage.is_in_use(item.path)
        return self._listing() != before

    def _listing(self) -> list[tuple[Item, bool]]:
        return [(item, item.in_use) for item in self.items]

    @property
    def kept(self) -> list[Item]:
        """The items that have not been deleted."""
        return [item for item in self.items if not item.deleted]

    def save(self) -> None:
        """Cache the summaries, if they have changed. Problems are not cached, since one may pass."""
        summaries = {item.key: item.summary for item in self.items if item.summary}
        if summaries != self._cached:
            save_index(summaries)
            self._cached = summaries

    def to_continue(self, reading_s: float = math.inf) -> Item | None:
        """Return the game that was played last and is not open, of those that leave something to play.

        It starts on no further file after `reading_s`, and then returns None if it needed one.
        """
        until = time.monotonic() + reading_s
        for item in self.kept:
            if item.unread:
                if time.monotonic() >= until:
                    return None
                item.learn(summarise(item.path))
            if self.goes_on(item):
                return item
        return None

    def goes_on(self, item: Item) -> bool:
        """Say whether a game that nobody is playing is unfinished, or the latest of a series that is."""
        series = item.summary.series if item.summary else None
        if item.can_continue or item.in_use or not series or len(series.games) + 1 >= SERIES_GAMES:
            return item.can_continue
        others = (each.summary.series for each in self.items if each.summary and each.summary.series)
        return not any(each.key == series.key and len(each.games) > len(series.games) for each in others)

    def rename(self, item: Item, name: str) -> None:
        """Give a recording's file another name, which is also its title.

        Raises:
            InputError: if the name is unfit or taken, or the file is in use or cannot be renamed.
        """
        target = item.path.with_name(_file_name(name))
        # Where the system ignores case, a change of case alone finds the file itself in the way.
        others = {other.path for other in self.items if other is not item}
        is_own = target.name.lower() == item.path.name.lower()
        with Claim(item.path), nullcontext() if is_own else Claim(target):
            if target in others or (os.path.lexists(target) and not is_own):
                raise InputError(f"Another recording is called {target.stem}. Choose another name.")
            _move(item, target)

    def delete(self, item: Item) -> None:
        """Move a recording into the folder of deleted ones, or raise InputError."""
        _move_to_folder(item, storage.deleted_folder())
        item.deleted = True

    def restore(self, item: Item) -> None:
        """Move a deleted recording back, or raise InputError."""
        _move_to_folder(item, storage.recordings_folder())
        item.deleted = False


def _files(folder: Path, deleted: bool) -> Iterator[Item]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.lower().endswith(SUFFIX) and not entry.name.startswith("."):
                with suppress(OSError):  # The file has just gone, or is a link to nothing.
                    facts = entry.stat()
                    yield Item(folder / entry.name, facts.st_size, facts.st_mtime_ns, deleted)


def _file_name(name: str) -> str:
    """Return the file name for what the user has typed, or raise InputError."""
    stem = unicodedata.normalize("NFC", name).strip().removesuffix(SUFFIX).rstrip()
    if not stem:
        raise InputError("Type a name.")
    if len(stem) > MAX_NAME_LENGTH:
        raise InputError(f"That name is too long. Use at most {MAX_NAME_LENGTH} letters.")
    if any(letter in _FORBIDDEN_LETTERS or unicodedata.category(letter) in ("Cc", "Cs") for letter in stem):
        raise InputError(f"A file’s name cannot hold any of {' '.join(_FORBIDDEN_LETTERS)}")
    if stem.startswith("."):
        raise InputError("A name cannot start with a dot, which would hide the file.")
    if _RESERVED_NAME.fullmatch(stem):
        raise InputError("Windows keeps that name for itself. Choose another.")
    return stem + SUFFIX


def _move_to_folder(item: Item, folder: Path) -> None:
    with Claim(item.path), Claim.first_free(folder / item.path.name) as free:
        _move(item, free.path)


def _move(item: Item, target: Path) -> None:
    try:
        target.parent.mkdir(exist_ok=True)
        item.path = item.path.rename(target)
    except OSError as error:
        raise InputError(f"Cannot move {item.path.name}: {describe_os_error(error)}.") from error
