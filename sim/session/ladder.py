"""The ladder of solo challenges, and how far the user has climbed it."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from sim.core.contest import Contest
from sim.core.records import Player
from sim.files.locations import SCENES
from sim.files.reading import read_bounded
from sim.files.writing import move_to_free_name, written_atomically
from sim.frozen import Frozen
from sim.replay.format import SUFFIX
from sim.replay.recording import open_checkpoints
from sim.replay.storage import data_folder
from sim.scene.load import load_scene
from sim.scene.schema import Scene
from sim.session.match import Match

OPEN_AT_ONCE = 3  # This many unpassed challenges are open, so that no single one bars the way.

_FOLDER = SCENES / "challenges"
_LARGEST_FILE = 1_000_000


class Challenge(Frozen):
    """A scene and a seed for one player, with a par: the score to reach."""

    key: str  # Progress and recordings are stored under the key, so it never changes.
    title: str
    about: str
    icon: str
    overrides: dict[str, Any]
    seed: int
    par: int

    @property
    def proof(self) -> Path:
        """The recording of a game in which a bot reaches par."""
        return _FOLDER / "proofs" / f"{self.key}{SUFFIX}"

    def scene(self) -> Scene:
        """Return the challenge's scene, which owes nothing to the default one."""
        return load_scene(_FOLDER / "base.toml", {"name": self.title, **self.overrides})

    def match(self, name: str) -> Match:
        """Return a new game of the challenge for one person, with no hints or undo.

        It starts from the proof's own pile, since a seed may deal another on another kind of processor.

        Raises:
            InputError: if the proof cannot be read.
        """
        contest, first = Contest(aids=False, challenge=self.key), open_checkpoints(self.proof).history[0]
        return Match(self.scene(), self.seed, (Player(name=name),), contest=contest, first=first)


class Ladder(Frozen):
    """The challenges in order of difficulty, and the lesson, whose pile is kept in the same way."""

    format: Literal[1]
    lesson: Challenge
    challenges: tuple[Challenge, ...]

    def find(self, key: str | None) -> Challenge | None:
        """Return the challenge that has a key, if there is one."""
        return next((each for each in self.challenges if each.key == key), None)


@cache
def ladder() -> Ladder:
    """Return the built-in ladder."""
    return Ladder.model_validate(tomllib.loads((_FOLDER / "ladder.toml").read_text(encoding="utf-8")))


class Progress(Frozen):
    """The user's best score in each challenge that they have finished, and those that they have passed."""

    format: Literal[1]
    best: dict[str, int]
    passed: tuple[str, ...]  # A challenge stays passed even if a later version raises its par.

    @property
    def to_pass(self) -> list[Challenge]:
        """The challenges that have not been passed, in order."""
        return [each for each in ladder().challenges if each.key not in self.passed]

    @property
    def tally(self) -> str:
        """How many challenges have been passed, in words."""
        count = len(ladder().challenges)
        return f"{count - len(self.to_pass)} of {count} passed"

    def is_open(self, challenge: Challenge) -> bool:
        """Say whether a challenge may be played."""
        return challenge not in self.to_pass[OPEN_AT_ONCE:]

    def after(self, challenge: Challenge, score: int) -> "Progress":
        """Return the progress after a finished game of a challenge."""
        key = challenge.key
        passed = (*self.passed, key) if score >= challenge.par and key not in self.passed else self.passed
        return self.replace(best=self.best | {key: max(score, self.best.get(key, score))}, passed=passed)


NO_PROGRESS = Progress(format=1, best={}, passed=())


def progress_path() -> Path:
    """Return the file that keeps the user's progress."""
    return data_folder() / "challenges.json"


def load_progress() -> tuple[Progress, str]:
    """Return the user's progress, with a notice if its file is there and cannot be used."""
    path = progress_path()
    try:
        return Progress.model_validate_json(read_bounded(path, _LARGEST_FILE)), ""
    except (OSError, ValueError):
        notice = f"Your progress cannot be read, or is from a newer version. Its file is kept: {path}"
        return NO_PROGRESS, notice * os.path.lexists(path)


def keep_score(challenge: Challenge, score: int) -> None:
    """Add a finished game to the user's progress. A file that cannot be used is first set aside.

    Raises:
        InputError: if the progress cannot be written.
    """
    (progress, is_unusable), path = load_progress(), progress_path()
    if is_unusable:
        move_to_free_name(path, path.with_stem(f"{path.stem}-kept"))
    with written_atomically(path.resolve(), make_folder=True) as draft:
        draft.write_text(progress.after(challenge, score).model_dump_json(), encoding="utf-8")
