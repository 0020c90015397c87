"""The lab's commands as functions, and their results.

Ctrl+C does not raise: the result then holds what had finished, and is marked `interrupted`.
"""

import copy
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from sim.api.checking import Seed, checked
from sim.api.own_games import lineup_of
from sim.api.scenes import SceneSource, load_scene, plain
from sim.api.table import Players
from sim.lab.autoplay import autoplay as run_autoplay
from sim.lab.requests import DEFAULT_BEARINGS
from sim.lab.results import LabResult
from sim.lab.stability import stability as run_stability
from sim.lab.subject import Subject
from sim.lab.sweep import sweep as run_sweep
from sim.lab.tune.result import SearchResult
from sim.registry import DEFAULT_SCENE
from sim.scene.schema import Scene


class Result:
    """The figures of one of the lab's commands."""

    def __init__(self, found: LabResult) -> None:
        self._found = found

    def __repr__(self) -> str:
        done, planned, noun = self._found.progress()
        return f"<{type(self).__name__}: {done:,} of {planned:,} {noun}>"

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl+C or a lost cluster stopped the work early. What had finished is here."""
        return self._found.interrupted

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each pile, game or trial, ready for `pandas.DataFrame`."""
        heads, rows = self._found.csv_table()
        return [dict(zip(heads, row, strict=True)) for row in rows]

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return copy.deepcopy(self._found.to_dict())

    @checked
    def save_report(self, path: Path) -> None:
        """Write the HTML report that the command writes with `--report`."""
        from sim.lab.report.contents import write_report  # which loads Matplotlib

        write_report(self._found, path)


class TuneResult(Result):
    """The figures of a search, with the scene that it found."""

    _found: SearchResult

    @property
    def scene(self) -> Scene:
        """The scene with the best settings."""
        return self._found.scene

    @property
    def reached(self) -> bool:
        """Whether every target is reached on fresh seeds."""
        return self._found.reached

    @checked
    def save_scene(self, path: Path) -> None:
        """Write the scene file that the command writes with `--out`."""
        self._found.save(path)


_Workers = Annotated[int, Field(ge=1, le=1024)] | None
_Names = str | list[str]


@checked
def stability(
    scene: SceneSource = DEFAULT_SCENE,
    *,
    piles: int = 10,
    seed: Seed = 0,
    metrics: _Names | None = None,
    bearings: int = DEFAULT_BEARINGS,
    bot: str | None = None,
    against: SceneSource | None = None,
    study: Path | None = None,
    workers: _Workers = None,
    scheduler: str | None = None,
) -> Result:
    """Build a pile for each seed from `seed` on and measure it, and compare with `against` if it is given."""
    found = run_stability(
        _subject(scene),
        piles=piles,
        seed=seed,
        metrics=_metrics(metrics),
        bearings=bearings,
        bot=bot,
        against=None if against is None else _subject(against),
        study=study,
        workers=workers,
        scheduler=scheduler,
    )
    return Result(_warned(found))


@checked
def sweep(
    scene: SceneSource = DEFAULT_SCENE,
    *,
    vary: Mapping[str, list[Any]],
    piles: int = 10,
    seed: Seed = 0,
    metrics: _Names | None = None,
    bearings: int = DEFAULT_BEARINGS,
    bot: str | None = None,
    study: Path | None = None,
    workers: _Workers = None,
    scheduler: str | None = None,
) -> Result:
    """Measure piles at each combination of the values that `vary` lists for one or two dotted keys."""
    found = run_sweep(
        _subject(scene),
        plain(vary),
        piles=piles,
        seed=seed,
        metrics=_metrics(metrics),
        bearings=bearings,
        bot=bot,
        study=study,
        workers=workers,
        scheduler=scheduler,
    )
    return Result(_warned(found))


@checked
def tune(
    scene: SceneSource = DEFAULT_SCENE,
    *,
    vary: Mapping[str, tuple[float, float]],
    target: _Names,
    trials: int = 20,
    piles: int = 4,
    check_piles: int | None = None,
    tolerance: float | None = None,
    seed: Seed = 0,
    bearings: int = DEFAULT_BEARINGS,
    bot: str | None = None,
    study: Path | None = None,
    workers: _Workers = None,
    scheduler: str | None = None,
) -> TuneResult:
    """Search each key of `vary` between its two limits, for one or more targets such as "tilt_deg>=25"."""
    from sim.lab.tune.tuner import tune as run_tune  # which loads Optuna and scipy.stats

    found = run_tune(
        _subject(scene),
        [f"{key}={low:.17g}:{high:.17g}" for key, (low, high) in vary.items()],
        [target] if isinstance(target, str) else target,
        trials=trials,
        piles=piles,
        check_piles=check_piles,
        tolerance=tolerance,
        seed=seed,
        bearings=bearings,
        bot=bot,
        study=study,
        workers=workers,
        scheduler=scheduler,
    )
    return TuneResult(_warned(found))


@checked
def autoplay(
    scene: SceneSource = DEFAULT_SCENE,
    *,
    players: Players = None,
    games: int = 1,
    seed: Seed = 0,
    swap_seats: bool = False,
    record: Path | None = None,
    study: Path | None = None,
    workers: _Workers = None,
    scheduler: str | None = None,
) -> Result:
    """Play a game for each seed from `seed` on, between built-in bots such as "bot:careful" and callables."""
    subject = _subject(scene)
    found = run_autoplay(
        subject,
        players=None if players is None else lineup_of(subject.scene, players),
        games=games,
        seed=seed,
        swap_seats=swap_seats,
        record=record,
        study=study,
        workers=workers,
        scheduler=scheduler,
    )
    return Result(_warned(found))


def _subject(scene: SceneSource) -> Subject:
    return (
        Subject.of(scene) if isinstance(scene, Scene) else Subject.loaded(load_scene(scene), str(scene), ())
    )


def _metrics(names: _Names | None) -> list[str] | None:
    return names.replace(",", " ").split() if isinstance(names, str) else names


def _warned(found: LabResult) -> LabResult:
    """Return a result, with a warning if it was cut short, which a script might otherwise overlook."""
    if found.interruption:
        warnings.warn(" ".join(filter(None, [found.interruption.error, *found.notices()])), stacklevel=4)
    return found
