"""The lab's commands as functions, and their results.

Ctrl+C does not raise: the result then holds what had finished, and is marked `interrupted`.
"""

import copy
import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, get_type_hints

from sim.api.bot_digest import bot_digest
from sim.api.checking import checked
from sim.api.own_games import lineup_of
from sim.api.scenes import SceneSource, plain
from sim.api.table import Players
from sim.api.threads import one_blas_thread
from sim.errors import InputError
from sim.lab import autoplay as lab_autoplay
from sim.lab import stability as lab_stability
from sim.lab import sweep as lab_sweep
from sim.lab.requests import (
    AutoplayRequest,
    BaseRequest,
    CalibrateRequest,
    Feedback,
    StabilityRequest,
    SweepRequest,
    TuneRequest,
)
from sim.lab.results import LabResult
from sim.lab.subject import Subject
from sim.lab.tune.objective import Objective
from sim.lab.tune.result import SearchResult
from sim.scene.schema import Scene

if TYPE_CHECKING:
    from sim.lab.calibrate.result import Calibration

_Keywords = ParamSpec("_Keywords")
_Request = TypeVar("_Request", bound=BaseRequest)
_Result = TypeVar("_Result", bound="Result")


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
        from sim.lab.report.contents import write_report  # Matplotlib is slow to import.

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


class CalibrationResult(Result):
    """Measured beside simulated, with the scene that was fitted."""

    _found: "Calibration"

    @property
    def scene(self) -> Scene:
        """The calibrated scene."""
        return self._found.scene

    @property
    def matched(self) -> bool:
        """Whether the scene gives every measurement, and none contradicts another."""
        return self._found.matched

    @checked
    def save_scene(self, path: Path) -> None:
        """Write the scene file that the command writes with `--out`."""
        self._found.save(path)


def _function(
    name: str, request_type: Callable[_Keywords, _Request], run: Callable[[_Request, Feedback], _Result]
) -> Callable[_Keywords, _Result]:
    """Return a public function that has a request's signature and docstring, and names keywords in errors."""
    declared: Any = request_type

    def warn(text: str, stacklevel: int = 2) -> None:
        warnings.warn(declared.in_keywords(text), stacklevel=stacklevel)

    @one_blas_thread()
    def function(*arguments: _Keywords.args, **keywords: _Keywords.kwargs) -> _Result:
        try:
            result = run(request_type(*arguments, **keywords), Feedback(warn))
        except InputError as error:
            error.args = (declared.in_keywords(str(error)),)
            raise
        # A script could easily overlook `interrupted`, and take partial figures for whole ones.
        if interruption := result._found.interruption:
            warn(" ".join(filter(None, [interruption.error, *result._found.notices()])), stacklevel=5)
        return result

    # The requests name these types without importing them, to keep `--help` quick.
    named = {"SceneSource": SceneSource, "Players": Players, "OwnObjective": Callable[..., Any] | None}
    hints = get_type_hints(declared, localns=named)
    given = inspect.signature(request_type).parameters
    names = dict.fromkeys([next(iter(given)), *(each.name for each in declared.parameters())])
    function.__annotations__ = {key: hints[key] for key in names} | {"return": run.__annotations__["return"]}
    function.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [given[key].replace(annotation=hints[key]) for key in names],
        return_annotation=function.__annotations__["return"],
    )
    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"{declared.__doc__}\n\nEach keyword is the flag of the same name, which docs/lab.md describes."
    )
    return checked(function)


def _stability(request: StabilityRequest, feedback: Feedback) -> Result:
    return Result(lab_stability.stability(request, feedback))


def _sweep(request: SweepRequest, feedback: Feedback) -> Result:
    return Result(lab_sweep.sweep(replace(request, vary=plain(request.vary)), feedback))


def _tune(request: TuneRequest, feedback: Feedback) -> TuneResult:
    from sim.lab.tune import tuner  # Optuna and scipy.stats are slow to import.

    if callable(function := request.objective) and request.study:
        request = replace(request, objective=Objective(function, bot_digest(function)))
    return TuneResult(tuner.tune(request, feedback))


def _calibrate(request: CalibrateRequest, feedback: Feedback) -> CalibrationResult:
    from sim.lab.calibrate import calibrator  # SciPy is slow to import.

    found = calibrator.calibrate(request, feedback)
    if request.out and not found.interrupted:
        found.save(request.out)
    return CalibrationResult(found)


def _autoplay(request: AutoplayRequest, feedback: Feedback) -> Result:
    subject, players = Subject.of(request.scene, request.engine), request.players
    if isinstance(players, str | list):
        players = lineup_of(subject.scene, players)
    return Result(lab_autoplay.autoplay(replace(request, scene=subject, players=players), feedback))


stability = _function("stability", StabilityRequest, _stability)
sweep = _function("sweep", SweepRequest, _sweep)
tune = _function("tune", TuneRequest, _tune)
calibrate = _function("calibrate", CalibrateRequest, _calibrate)
autoplay = _function("autoplay", AutoplayRequest, _autoplay)
