"""The study: a SQLite file that keeps a command's settings and finished results, so that it can resume."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from sim.errors import StudyError
from sim.frozen import Frozen
from sim.lab.subject import (
    Change,
    Subject,
    are_all_keys,
    changes_between,
    listed,
    model_digests,
    switch_of_base,
)
from sim.lab.tune.space import Range, Search, Target, Trial, trial_key
from sim.replay.fingerprint import build_fingerprints
from sim.scene.schema import AnyScene

FORMAT = 2
OWN_BOTS = "own bots"  # Under this flag a plan keeps a digest of each bot that a program supplies.
# Release 2 stored every key of a bare `Scene` as the user's own. These are the values that its built-in
# scenes had, and ours no longer have. Add to them whenever a built-in scene or a default changes.
_RELEASE_2_VALUES = {
    f"materials.{name}.spin_damping_per_s": value
    for name, value in {"lizard": 2, "egg": 0.7, "die": 0.5, "miniature": 2, "gem": 2, "card": 2}.items()
} | {
    "physics.steps_per_second": 1200,
    **{"heap.spread": 0.95, "heap.tries": 16, "heap.lean_deg": 50},
    **{"dragon.back_width_mm": 175, "dragon.back_depth_mm": 2.5, "dragon.crown_mm": 13},  # These were hard's.
}


class PlannedScene(Frozen):
    """A scene with every key resolved, the keys that its user set, and a digest of each of its models."""

    scene: AnyScene
    own_keys: tuple[str, ...] = ()
    model_digests: tuple[str, ...] = ()

    def keys_set_by_user(self, changes: Sequence[Change]) -> Sequence[str]:
        """Return the keys that the user had set, at least among those that have changed since."""
        if not are_all_keys(self.own_keys):
            return self.own_keys
        return [
            change.key for change in changes if (change.key, change.first) not in _RELEASE_2_VALUES.items()
        ]


class StudyPlan(Frozen):
    """The command, scenes and flags that decide a study's results. More piles or trials do not change it."""

    format: Literal[2] = 2
    command: str
    scenes: tuple[PlannedScene, ...]
    flags: dict[str, Any]  # These are the pinned parameters as JSON, by their names on the command line.

    @classmethod
    def of(cls, command: str, subjects: Sequence[Subject], **flags: Any) -> Self:
        """Return the plan of a command on some scenes."""
        scenes = tuple(
            PlannedScene(scene=scene, own_keys=own_keys, model_digests=model_digests(scene))
            for scene, _, own_keys in subjects
        )
        return cls(command=command, scenes=scenes, flags=flags)

    def continuing(self, stored: Self, path: Path, warn: Callable[[str], None], upgraded: bool) -> Self:
        """Check this plan against a stored one, and return the plan with which the study resumes.

        The stored scenes are kept. Ours may differ from them only if the product was `upgraded` since,
        and only in keys that come from built-in scenes or defaults. A second scene may be added.

        Raises:
            StudyError: naming what differs, if the user has changed a flag, a key, a model or a bot.
        """
        if stored.command != self.command:
            raise StudyError(f"The study {path} was made by {stored.command}. Name a new file with --study.")
        refused: list[object] = [
            "a bot's code or arguments" if flag == OWN_BOTS else f"--{flag}"
            for flag, value in stored.flags.items()
            if self.flags.get(flag) != value
        ]
        refused += ["--against"] * (len(stored.scenes) > len(self.scenes))
        drifted: list[Change] = []
        for then, now in zip(stored.scenes, self.scenes, strict=False):
            changes = changes_between(then.scene, now.scene)
            own, inherited = ("game", "name", *then.keys_set_by_user(changes), *now.own_keys), []
            for change in changes:
                if change.is_among(own) or change.key.endswith(".model"):
                    refused.append(change)
                else:
                    inherited.append(change)
            if inherited and (switch := switch_of_base(inherited, own)):
                refused.append(switch)
            drifted += inherited
            refused += ["the model files"] * (then.model_digests != now.model_digests)
        refused += [] if upgraded else drifted
        # A scene that is added for comparison would differ from a drifted one in more than its user meant.
        refused += drifted if (added := self.scenes[len(stored.scenes) :]) and upgraded else []
        if refused:
            raise StudyError(
                f"The study {path} was made with other settings ({listed(refused)}). "
                "Repeat its command, or name a new file with --study."
            )
        if drifted:
            warn(f"{path} goes on with the scene that it was made with. Since then: {listed(drifted)}.")
        if OWN_BOTS in self.flags.keys() - stored.flags.keys():
            warn(
                f"{path} knew your bots by name alone. It takes them to be unchanged, and checks from now on."
            )
        return stored.replace(flags=self.flags | stored.flags, scenes=stored.scenes + added)


_PLAN = "plan"
_READERS_MS = 10_000  # A write waits this long for another program to finish reading.


class Study:
    """Results by key, in a file or, with no path, in memory.

    Each result is one transaction, so a crash leaves nothing half done. Between them the file's write lock
    is held, which keeps a second command out and ends with the process.
    """

    def __init__(self, plan: StudyPlan, path: Path | None, warn: Callable[[str], None]) -> None:
        self.plan = plan
        self.results: dict[str, Any] = {}
        self._path = path
        self._build = path and build_fingerprints(each.scene.physics.engine for each in plan.scenes)
        self._database: sqlite3.Connection | None = None
        if path:
            try:
                with self._storage_errors():
                    self._open(path, warn)
            except BaseException:
                self.close()
                raise

    def add(self, key: str, result: Any) -> None:
        """Keep a result that is ready for JSON, or raise StudyError if the file cannot take it."""
        text = json.dumps(result, allow_nan=False)
        # The round trip through JSON makes a new result equal to a resumed one.
        self.results[key] = json.loads(text)
        with self._storage_errors():
            self._write(key, text)

    def close(self) -> None:
        """Close the file, which releases its lock."""
        if self._database:
            self._database.close()

    def _open(self, path: Path, warn: Callable[[str], None]) -> None:
        if os.path.lexists(path) and not path.is_file():
            raise StudyError(f"{path} is not a file. Name a file with --study.")
        database = self._database = sqlite3.connect(path.absolute(), timeout=0.2, isolation_level=None)
        database.execute("BEGIN IMMEDIATE")
        database.execute(f"PRAGMA busy_timeout = {_READERS_MS}")
        try:
            stored, rows = _read(database, path)
        except StudyError:
            raise
        except (sqlite3.Error, TypeError, LookupError, ValueError) as error:
            raise _unreadable(path) from error
        _, made_by = rows.pop(_PLAN, (None, None))
        if stored:
            self.plan = self.plan.continuing(stored, path, warn, upgraded=made_by != self._build)
        if made_by is None:
            database.execute(
                "CREATE TABLE results (key TEXT PRIMARY KEY, json TEXT, engine TEXT, checksum INTEGER)"
            )
        if made_by is None or self.plan != stored:
            # The plan keeps the build that resolved its scenes, which format 1 did not note.
            self._write(_PLAN, self.plan.model_dump_json(), made_by or ("unknown" if stored else None))
        self.results = {key: result for key, (result, _) in rows.items()}
        if others := sum(engine != self._build for _, engine in rows.values()):
            warn(f"{others} results in {path} were measured by another version or build.")

    def _write(self, key: str, text: str, build: str | None = None) -> None:
        if database := self._database:
            row = (key, text, build or self._build, _checksum(key, text))
            database.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", row)
            database.execute("COMMIT")
            database.execute("BEGIN IMMEDIATE")

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise StudyError(
                    f"The study {self._path} is in use. Wait for the other command, or name another --study."
                ) from error
            raise StudyError(f"Cannot write the study {self._path}: {error}.") from error
        except sqlite3.Error as error:
            raise _unreadable(self._path) from error


def _read(database: sqlite3.Connection, path: Path) -> tuple[StudyPlan | None, dict[str, tuple[Any, str]]]:
    """Return a study's plan, or None if it is empty, and each result with the build that measured it."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if not tables:
        return None, {}
    if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
        raise _unreadable(path)
    plan, rows = _read_format_1(database, path) if _OPTUNA_TABLE in tables else (None, {})
    if plan and "results" not in tables:
        return plan, rows
    for key, text, engine, checksum in database.execute("SELECT key, json, engine, checksum FROM results"):
        if checksum != _checksum(key, text):
            raise _unreadable(path)
        rows[key] = json.loads(text), engine
    if rows[_PLAN][0]["format"] > FORMAT:
        raise StudyError(f"The study {path} is from a newer version. Upgrade dragon-tabletop.")
    return StudyPlan.model_validate(rows[_PLAN][0]), rows


def _checksum(key: str, text: str) -> int:
    return zlib.crc32(f"{key}{text}".encode())


def _unreadable(path: Path | None) -> StudyError:
    return StudyError(f"{path} is not a study, or is damaged. Name a new file with --study.")


_OPTUNA_TABLE = "study_user_attributes"  # Only a study of format 1 has this table.
_OPTUNA_SCHEMA = (12, "v3.2.0.a")


class _Format1Search(Frozen):
    format: Literal[1]
    scene: AnyScene
    model_digests: tuple[str, ...] = ()
    ranges: dict[str, Range]
    target: Target
    seed: int
    piles: int
    bot: str | None = None


def _read_format_1(database: sqlite3.Connection, path: Path) -> tuple[StudyPlan, dict[str, tuple[Any, str]]]:
    """Return the study's plan, and each finished trial with the build that measured it.

    Raises:
        StudyError: if another version of Optuna has changed its tables. A damaged one raises whatever it may.
    """
    schema = database.execute("SELECT schema_version, version_num FROM version_info, alembic_version")
    if schema.fetchone() != _OPTUNA_SCHEMA:
        raise StudyError(
            f"The study {path} has the tables of another version of Optuna. Name a new file with --study."
        )
    (text,) = database.execute(f"SELECT value_json FROM {_OPTUNA_TABLE} WHERE key = 'search'").fetchone()
    stored = _Format1Search.model_validate_json(text)
    search = Search(ranges=stored.ranges, targets=(stored.target,), seed=stored.seed, piles=stored.piles)
    plan = StudyPlan(
        command="tune",
        scenes=(PlannedScene(scene=stored.scene, model_digests=stored.model_digests),),
        flags=search.flags() | {"bot": [stored.bot] * 2 if stored.bot else []},
    )
    finished = database.execute("SELECT trial_id FROM trials WHERE state = 'COMPLETE' ORDER BY number")
    return plan, {
        trial_key(number): _format_1_trial(database, row, stored)
        for number, (row,) in enumerate(finished.fetchall())
    }


def _format_1_trial(database: sqlite3.Connection, row: int, stored: _Format1Search) -> tuple[Any, str]:
    def pairs(columns: str, table: str) -> dict[str, Any]:
        return dict(database.execute(f"SELECT {columns} FROM {table} WHERE trial_id = ?", (row,)))

    values = pairs("param_name, param_value", "trial_params")
    found = {key: json.loads(text) for key, text in pairs("key, value_json", "trial_user_attributes").items()}
    if not all(span.low <= values[key] <= span.high for key, span in stored.ranges.items()):
        raise ValueError("a trial is outside its ranges")
    trial = Trial(
        settings={
            key: int(values[key]) if span.step else values[key] for key, span in sorted(stored.ranges.items())
        },
        means={stored.target.metric: found["mean"]},
        not_built=found["not_built"],
    )
    return trial.model_dump(mode="json"), found["engine"]
