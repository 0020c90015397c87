"""The finished piles, games and trials of a lab command, kept in a SQLite file."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim.errors import StudyError
from sim.lab import study_format_1
from sim.lab.plan import FORMAT, Plan
from sim.replay.fingerprint import build_fingerprint

_PLAN = "plan"
_READERS_MS = 10_000  # how long a write waits for another program to finish reading


class Study:
    """Results by key, in a file or, with no path, in memory.

    Each result is one transaction, so a crash leaves nothing half done. Between them the file's write lock
    is held, which keeps a second command out and ends with the process.
    """

    def __init__(self, plan: Plan, path: Path | None, warn: Callable[[str], None]) -> None:
        self.plan = plan
        self.results: dict[str, Any] = {}
        self._path = path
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
        self.results[key] = json.loads(text)  # as a resumed study will have it
        with self._storage_errors():
            self._write(key, text)

    def close(self) -> None:
        """Let go of the file."""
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
            self.plan = self.plan.continuing(stored, path, warn, upgraded=made_by != build_fingerprint())
        if made_by is None:
            database.execute(
                "CREATE TABLE results (key TEXT PRIMARY KEY, json TEXT, engine TEXT, checksum INTEGER)"
            )
        if made_by is None or self.plan != stored:
            # The plan keeps the build that resolved its scenes, which format 1 did not note.
            self._write(_PLAN, self.plan.model_dump_json(), made_by or ("unknown" if stored else None))
        self.results = {key: result for key, (result, _) in rows.items()}
        if others := sum(engine != build_fingerprint() for _, engine in rows.values()):
            warn(f"{others} results in {path} were measured by another version or build.")

    def _write(self, key: str, text: str, build: str | None = None) -> None:
        if database := self._database:
            row = (key, text, build or build_fingerprint(), _checksum(key, text))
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


def _read(database: sqlite3.Connection, path: Path) -> tuple[Plan | None, dict[str, tuple[Any, str]]]:
    """Return a study's plan, or None if it is empty, and each result with the build that measured it."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if not tables:
        return None, {}
    if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
        raise _unreadable(path)
    plan, rows = study_format_1.read(database, path) if study_format_1.TABLE in tables else (None, {})
    if plan and "results" not in tables:
        return plan, rows
    for key, text, engine, checksum in database.execute("SELECT key, json, engine, checksum FROM results"):
        if checksum != _checksum(key, text):
            raise _unreadable(path)
        rows[key] = json.loads(text), engine
    if rows[_PLAN][0]["format"] > FORMAT:
        raise StudyError(f"The study {path} is from a newer version. Upgrade dragon-tabletop.")
    return Plan.model_validate(rows[_PLAN][0]), rows


def _checksum(key: str, text: str) -> int:
    return zlib.crc32(f"{key}{text}".encode())


def _unreadable(path: Path | None) -> StudyError:
    return StudyError(f"{path} is not a study, or is damaged. Name a new file with --study.")
