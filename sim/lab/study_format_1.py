"""Reads a tuning study of format 1, which Optuna's storage wrote. Its tables are never changed."""

import json
import sqlite3
from pathlib import Path
from typing import Any, Literal

from sim.errors import StudyError
from sim.frozen import Frozen
from sim.lab.plan import Plan, PlannedScene
from sim.lab.search import Range, Search, Target, Trial, trial_key
from sim.scene.schema import AnyScene

TABLE = "study_user_attributes"  # which only such a study has
_OPTUNA_SCHEMA = (12, "v3.2.0.a")


class _Stored(Frozen):
    format: Literal[1]
    scene: AnyScene
    model_digests: tuple[str, ...] = ()
    ranges: dict[str, Range]
    target: Target
    seed: int
    piles: int
    bot: str | None = None


def read(database: sqlite3.Connection, path: Path) -> tuple[Plan, dict[str, tuple[Any, str]]]:
    """Return the study's plan, and each finished trial with the build that measured it.

    Raises:
        StudyError: if another version of Optuna has changed its tables. A damaged one raises whatever it may.
    """
    schema = database.execute("SELECT schema_version, version_num FROM version_info, alembic_version")
    if schema.fetchone() != _OPTUNA_SCHEMA:
        raise StudyError(
            f"The study {path} has the tables of another version of Optuna. Name a new file with --study."
        )
    (text,) = database.execute(f"SELECT value_json FROM {TABLE} WHERE key = 'search'").fetchone()
    stored = _Stored.model_validate_json(text)
    search = Search(ranges=stored.ranges, targets=(stored.target,), seed=stored.seed, piles=stored.piles)
    plan = Plan(
        command="tune",
        scenes=(PlannedScene(scene=stored.scene, model_digests=stored.model_digests),),
        flags=search.flags() | {"bot": [stored.bot] * 2 if stored.bot else []},
    )
    finished = database.execute("SELECT trial_id FROM trials WHERE state = 'COMPLETE' ORDER BY number")
    return plan, {
        trial_key(number): _trial(database, row, stored) for number, (row,) in enumerate(finished.fetchall())
    }


def _trial(database: sqlite3.Connection, row: int, stored: _Stored) -> tuple[Any, str]:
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
