"""The lab's commands: stability, topple, sweep, tune, calibrate and autoplay."""

import inspect
import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import MISSING, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, TypeVar

import typer

from sim.cli import options, output
from sim.errors import InputError
from sim.lab.requests import (
    ENGINE_KEY,
    AutoplayRequest,
    BaseRequest,
    BatchRequest,
    CalibrateRequest,
    Feedback,
    Parameter,
    StabilityRequest,
    SweepRequest,
    ToppleRequest,
    TuneRequest,
)

if TYPE_CHECKING:
    from sim.lab.results import LabResult
    from sim.lab.subject import Subject

_INTERRUPTED = 130
_DEFAULT_OUT = Path("tuned.toml")
_DEFAULT_CALIBRATED = Path("calibrated.toml")
_SUFFIXES = {"--report": (".html", ".htm"), "--csv": (".csv",), "--out": (".toml",)}

_Request = TypeVar("_Request", bound=BaseRequest)

Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML report.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each seed.")]


def _command(body: Callable[Concatenate[_Request, ...], None]) -> Callable[..., None]:
    """Return a Typer command with a flag for each parameter of the request that `body` takes first.

    The other parameters of `body` are the flags that only the command line has.
    """
    first, *own_flags = inspect.signature(body).parameters.values()
    parameters: list[Parameter] = [each for each in first.annotation.parameters() if each.option.is_flag]

    def command(**given: Any) -> None:
        values = {each.name: given.pop(each.name) for each in parameters}
        values |= {
            each.name: each.option.parse(values[each.name]) for each in parameters if each.option.parse
        }
        body(first.annotation(**values), **given)

    flags = [*map(_flag, parameters), *(each.replace(kind=each.KEYWORD_ONLY) for each in own_flags)]
    command.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in flags}
    command.__name__, command.__doc__ = body.__name__, body.__doc__
    return command


def _flag(parameter: Parameter) -> inspect.Parameter:
    name, annotation, default, option = parameter
    if option.is_argument:
        info = typer.Argument(metavar=option.metavar, help=option.help)
    else:
        most = None if option.least is None else option.most_as_flag or option.most
        info = typer.Option(
            f"--{parameter.flag}",
            min=option.least,
            max=most,
            metavar=option.metavar,
            help=option.help,
            case_sensitive=False,
        )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if default is MISSING else default,
        annotation=Annotated[option.flag_type or annotation, info],
    )


@_command
def stability(
    request: StabilityRequest,
    against_set: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Compare with the scene after this change.")
    ] = None,
    report: Report = None,
    csv: Csv = None,
    flags: options.SceneFlags = (),
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Build piles and measure how stable they are. topple records any one of the tests."""
    scene, other = str(request.scene), str(request.against or request.scene)
    first, second = subject_from(scene, overrides, flags, request.engine), None
    if request.against or against_set:
        shared = [*(overrides or ()), *(given.override for given in flags)]
        shared += [f"{ENGINE_KEY}={request.engine}"] if request.engine else []
        second = subject_from(other, [*shared, *(against_set or ())], ())
    check_outputs([scene, other], report=report, csv=csv, study=request.study)
    from sim.lab.stability import stability

    result = stability(replace(request, scene=first, against=second), _feedback("Measuring", request))
    deliver(result, as_json, report, csv)


@_command
def topple(
    request: ToppleRequest,
    flags: options.SceneFlags = (),
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Tilt or knock one pile until a piece falls, and record it for replay view."""
    subject, record = subject_from(str(request.scene), overrides, flags, request.engine), request.record
    check_outputs([str(request.scene)], record=record)
    from sim.lab.measure.topple import topple

    with output.progress("Testing", None):
        result = topple(replace(request, scene=subject), Feedback(output.warn))
    advice = f"\nWatch it with: tabletop replay view {record}" if record and record.exists() else ""
    output.report(result.to_dict(), as_json, result.text() + advice)


@_command
def sweep(
    request: SweepRequest,
    report: Report = None,
    csv: Csv = None,
    flags: options.SceneFlags = (),
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Measure piles at listed values of one or two keys. The report plots them."""
    subject = subject_from(str(request.scene), overrides, flags, request.engine)
    check_outputs([str(request.scene)], report=report, csv=csv, study=request.study)
    from sim.lab.sweep import sweep

    deliver(sweep(replace(request, scene=subject), _feedback("Sweeping", request)), as_json, report, csv)


@_command
def tune(
    request: TuneRequest,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The scene to write; a new tuned.toml by default.")
    ] = None,
    report: Report = None,
    flags: options.SceneFlags = (),
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Search for settings that meet targets. Exits 1 unless all are reached. The same command resumes."""
    subject = subject_from(str(request.scene), overrides, flags, request.engine)
    check_outputs([str(request.scene)], out=out)  # The study's default name needs a valid `out`.
    study = request.study or (out or _DEFAULT_OUT).with_suffix(".db")
    check_outputs([str(request.scene)], study=study, out=out, report=report)
    from sim.lab.tune.tuner import tune

    result = tune(replace(request, scene=subject, study=study), _feedback("Tuning", request))
    deliver(result, as_json, report, scene=(options.given_or_free(out, _DEFAULT_OUT), result.save))
    raise typer.Exit(0 if result.reached else 1)


@_command
def calibrate(
    request: CalibrateRequest,
    report: Report = None,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Fit a scene to measurements of a real toy. Exits 1 unless all are matched."""
    from sim.lab.calibrate.measurements import read_measurements

    name = str(request.scene or read_measurements(request.measurements).scene_path())
    subject = subject_from(name, overrides, (), request.engine)
    check_outputs([name], out=request.out, report=report)
    from sim.lab.calibrate.calibrator import calibrate

    feedback = Feedback(output.warn, partial(output.progress, "Calibrating"))
    result = calibrate(replace(request, scene=subject), feedback)
    out = options.given_or_free(request.out, _DEFAULT_CALIBRATED)
    deliver(result, as_json, report, scene=(out, result.save))
    raise typer.Exit(0 if result.matched else 1)


@_command
def autoplay(
    request: AutoplayRequest,
    report: Report = None,
    csv: Csv = None,
    flags: options.SceneFlags = (),
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play whole games, and sum up who wins."""
    subject = subject_from(str(request.scene), overrides, flags, request.engine)
    check_outputs([str(request.scene)], report=report, csv=csv, study=request.study, record=request.record)
    from sim.lab.autoplay import autoplay

    deliver(autoplay(replace(request, scene=subject), _feedback("Playing", request)), as_json, report, csv)


def subject_from(
    name: str, overrides: list[str] | None, flags: options.SceneFlags, engine: options.EngineChoice = None
) -> "Subject":
    """Load a scene with its `--set`, the games' flags and `--engine`, and note which keys its user set."""
    from sim.lab.subject import Subject

    subject = Subject.loaded(options.scene_from(name, overrides, flags, engine), name, overrides or ())
    return subject._replace(
        source=" ".join([subject.source, *map(str, flags)]),
        own_keys=(*subject.own_keys, *(given.flag.key for given in flags)),
    ).on_engine(engine)


def _feedback(doing: str, request: BatchRequest) -> Feedback:
    """Return feedback that shows a command's warnings and progress on stderr."""
    if request.scheduler:
        logging.disable()  # Dask and Tornado log tracebacks, but whatever matters is also raised as an error.
    return Feedback(output.warn, partial(output.progress, doing))


def check_outputs(scenes: Sequence[str], **outputs: Path | None) -> None:
    """Raise InputError if a flag's file cannot be written, or would overwrite a scene or another output."""
    from sim.files.reading import describe_os_error
    from sim.scene.load import files_of

    taken = {path: "a scene that this command reads" for name in scenes for path in files_of(name)}
    for flag, path in ((f"--{name}", path) for name, path in outputs.items() if path is not None):
        try:
            if flag in _SUFFIXES:
                options.suffix_of(path, _SUFFIXES[flag], flag)
            if path.is_dir():
                raise InputError(f"{flag} {path} is a folder. Name a file.")
            for other, what in taken.items():
                if path.resolve() == other.resolve() or (
                    path.exists() and other.exists() and path.samefile(other)
                ):
                    raise InputError(f"{flag} {path} would overwrite {what}. Choose another name.")
        except (OSError, RuntimeError) as error:  # A loop of symbolic links raises RuntimeError.
            cause = describe_os_error(error) if isinstance(error, OSError) else "it is a link to itself"
            raise InputError(f"Cannot write {flag}: {cause}.") from error
        taken[path] = f"the file of {flag}"


def deliver(
    result: "LabResult",
    as_json: bool,
    report: Path | None = None,
    csv: Path | None = None,
    scene: tuple[AbstractContextManager[Path], Callable[[Path], None]] | None = None,
) -> None:
    """Write a result's scene, print its figures and write its other files. One failure stops no other step.

    `scene` pairs a context manager that yields the scene's path with a function that writes it there.

    Raises:
        InputError: if any of them failed, or the command lost its workers.
        typer.Exit: with status 130 after Ctrl+C.
    """
    from sim.lab.results import DataTable, engine_line, write_csv

    faults = [result.interruption.error] if result.interruption and result.interruption.error else []

    def attempt(step: Callable[..., None], *arguments: Any) -> None:
        try:
            step(*arguments)
        except InputError as error:
            faults.append(str(error))

    def write_scene(named: AbstractContextManager[Path], save: Callable[[Path], None]) -> None:
        with named as out:
            save(out)
        fields["out"] = str(out)
        texts.append(f"Wrote {out}")

    has_figures = result.progress()[0] > 0  # An empty result must not overwrite an earlier run's files.
    fields = result.to_dict()
    texts = [
        output.table(*each) if isinstance(each, DataTable) else each
        for each in [engine_line(result.engines), *result.blocks()]
        if not isinstance(each, DataTable) or each.rows
    ]
    if scene:
        fields["out"] = None
        if has_figures:
            attempt(write_scene, *scene)
    attempt(
        output.report, fields, as_json, "\n\n".join(filter(None, [*texts * has_figures, *result.notices()]))
    )
    if csv and has_figures:
        attempt(write_csv, result.csv_table(), csv, result.interrupted)
    if report and has_figures:
        from sim.lab.report.contents import write_report

        attempt(write_report, result, report)
    if faults:
        raise InputError(" ".join(faults))
    if result.interrupted:
        raise typer.Exit(_INTERRUPTED)
