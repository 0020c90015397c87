"""The finished trials of a search, kept by Optuna in a SQLite file."""

import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from sqlalchemy.engine import URL
from sqlalchemy.exc import SQLAlchemyError

from sim.errors import StudyError
from sim.files.writing import written_atomically
from sim.lab.search import Search
from sim.replay.fingerprint import build_fingerprint

_NAME = "tabletop"
_RANDOM_TRIALS = 5  # before the sampler starts to follow what it has seen


class Outcome(NamedTuple):
    """One finished trial: the settings that it tried, and what its piles measured."""

    settings: dict[str, float]
    mean: float | None  # of the metric, over the piles that were built
    not_built: int


class Study:
    """A search's finished trials, in a file or, with no path, in memory.

    A trial reaches the file only when it has finished, so a crash leaves nothing half done.
    """

    def __init__(self, search: Search, path: Path | None) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._search = search
        self._path = path
        self._space: dict[str, BaseDistribution] = {
            key: IntDistribution(int(span.low), int(span.high), step=span.step)
            if span.step
            else FloatDistribution(span.low, span.high)
            for key, span in sorted(search.ranges.items())
        }
        with self._storage_errors():
            if path and not (path.exists() and path.stat().st_size):
                with written_atomically(path) as draft:
                    storage = _storage(draft)
                    optuna.create_study(storage=storage, study_name=_NAME).set_user_attr(
                        "search", search.model_dump(mode="json")
                    )
                    storage.engine.dispose()
            if path:
                _require_same_search(path, search)
            self._study = (
                optuna.load_study(study_name=_NAME, storage=_storage(path)) if path else optuna.create_study()
            )

    @property
    def outcomes(self) -> list[Outcome]:
        """The finished trials, the earliest first."""
        return [
            Outcome(trial.params, trial.user_attrs["mean"], trial.user_attrs["not_built"])
            for trial in self._trials
        ]

    @property
    def from_other_engines(self) -> int:
        """The number of trials that another version or build measured."""
        return sum(trial.user_attrs["engine"] != build_fingerprint() for trial in self._trials)

    def suggest(self) -> dict[str, float]:
        """Return the settings to try next.

        They depend on the finished trials alone, so a resumed search goes the way of an unbroken one.
        """
        trials = self._trials
        seed = (self._search.seed * 1000 + len(trials)) % 2**32
        scratch = optuna.create_study(
            sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
        )
        scratch.add_trials(trials)
        # Four figures are more than the noise can tell apart, and read better in a scene file.
        return {
            key: value if span.step else min(max(float(f"{value:.4g}"), span.low), span.high)
            for key, value in scratch.ask(self._space).params.items()
            for span in [self._search.ranges[key]]
        }

    def add(self, outcome: Outcome) -> None:
        """Store a finished trial. One with a pile that was not built counts as the worst possible."""
        failed = outcome.not_built or outcome.mean is None
        trial = optuna.trial.create_trial(
            params=outcome.settings,
            distributions=self._space,
            value=math.inf if failed else self._search.target.loss(outcome.mean or 0),
            user_attrs={"mean": outcome.mean, "not_built": outcome.not_built, "engine": build_fingerprint()},
        )
        with self._storage_errors():
            self._study.add_trial(trial)

    @property
    def _trials(self) -> list[Any]:
        with self._storage_errors():
            return self._study.get_trials(states=[optuna.trial.TrialState.COMPLETE])

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, optuna.exceptions.StorageInternalError, OSError) as error:
            raise StudyError(
                f"Cannot use the study {self._path}: it is damaged, locked or on a full disk."
            ) from error


def _storage(path: Path) -> Any:
    return optuna.storages.RDBStorage(URL.create("sqlite", database=str(path)).render_as_string())


def _require_same_search(path: Path, search: Search) -> None:
    """Raise StudyError unless a file is a study of this very search.

    It looks before Optuna does, since Optuna adds its tables to any database that it opens.
    """
    try:
        with closing(sqlite3.connect(path)) as database:
            (text,) = database.execute(
                "SELECT value_json FROM study_user_attributes WHERE key = 'search'"
            ).fetchone()
        fields = json.loads(text)
        if fields["format"] > search.format:
            raise StudyError(f"The study {path} is from a newer version. Upgrade dragon-tabletop.")
        stored = Search.model_validate(fields)
    except StudyError:
        raise
    except (sqlite3.Error, TypeError, KeyError, ValueError) as error:
        raise StudyError(
            f"{path} is not a tuning study, or is damaged. Name a new file with --study."
        ) from error
    words = {"scene": "scene settings", "model_digests": "model files", "ranges": "--vary"}
    if changed := [
        words.get(key, f"--{key}")
        for key in Search.model_fields
        if getattr(stored, key) != getattr(search, key)
    ]:
        raise StudyError(
            f"The study {path} was made with other settings ({', '.join(changed)}). "
            "Repeat its command, or name a new file with --study."
        )
