"""What the lab's commands share: their flags, the checks on their files, and the delivery of a result."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sim.cli import options, output
from sim.errors import InputError
from sim.lab.limits import MOST_JOBS

if TYPE_CHECKING:
    from sim.lab.result import LabResult
    from sim.lab.running import RunOptions
    from sim.lab.subject import Subject
    from sim.lab.tables import Table

_INTERRUPTED = 130
_SUFFIXES = {"--report": (".html", ".htm"), "--csv": (".csv",), "--out": (".toml",)}

Seeds = Annotated[int, typer.Option(min=1, max=MOST_JOBS, metavar="N", help="Seeds count up from --seed.")]
Bearings = Annotated[int, typer.Option(metavar="N", help="Tilt and knock each pile so many ways.")]
Metrics = Annotated[
    str | None, typer.Option(metavar="A,B", help="Measure only these, as in tilt_deg,height_mm.")
]
Bot = Annotated[
    str | None, typer.Option(metavar="KIND", help="Games are between two of this bot, or a list of bots.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML report.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each seed.")]
Study = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Keep what is finished here; the same command goes on.")
]


def subject_from(name: str, overrides: list[str] | None, eggs: int | None) -> "Subject":
    """Load a scene with its `--set` and `--eggs`, and note which keys its user has set."""
    from sim.lab.subject import Subject

    subject = Subject.loaded(options.scene_from(name, overrides, eggs), name, overrides or ())
    if eggs is None:
        return subject
    return subject._replace(
        source=f"{subject.source} --eggs {eggs}", own_keys=(*subject.own_keys, "eggs.count")
    )


def metrics_from(text: str | None) -> list[str] | None:
    """Return the words of a `--metrics` list."""
    return None if text is None else text.replace(",", " ").split()


def run_options(doing: str, workers: int | None, scheduler: str | None, study: Path | None) -> "RunOptions":
    """Return a command's options for running, with its warnings and progress on stderr."""
    if scheduler:
        logging.disable()  # Dask and Tornado log tracebacks; what matters comes back as an error
    progress = partial(output.progress, doing)
    return {
        "workers": workers,
        "scheduler": scheduler,
        "study": study,
        "warn": output.warn,
        "progress": progress,
    }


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
        except (OSError, RuntimeError) as error:  # the second is a loop of links
            cause = describe_os_error(error) if isinstance(error, OSError) else "it is a link to itself"
            raise InputError(f"Cannot write {flag}: {cause}.") from error
        taken[path] = f"the file of {flag}"


def deliver(
    result: "LabResult",
    as_json: bool,
    report: Path | None = None,
    csv: "tuple[Path | None, Callable[[], Table]] | None" = None,
    scene: tuple[AbstractContextManager[Path], Callable[[Path], None]] | None = None,
) -> None:
    """Write a result's scene, print its figures and write its other files, each whatever the others do.

    `scene` is what yields the scene's path, and what writes the scene there.

    Raises:
        InputError: if any of them failed, or the command lost its workers.
        typer.Exit: with status 130 after Ctrl+C.
    """
    from sim.lab.tables import Table, write_csv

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

    has_figures = result.progress()[0] > 0  # with none, an earlier run's files are worth more
    fields = result.to_dict()
    texts = [
        output.table(*each) if isinstance(each, Table) else each
        for each in result.blocks()
        if not isinstance(each, Table) or each.rows
    ]
    if scene:
        fields["out"] = None
        if has_figures:
            attempt(write_scene, *scene)
    attempt(
        output.report, fields, as_json, "\n\n".join(filter(None, [*texts * has_figures, *result.notices()]))
    )
    if csv and csv[0] and has_figures:
        attempt(write_csv, csv[1](), csv[0], result.interrupted)
    if report and has_figures:
        from sim.lab.report.reports import write_report

        attempt(write_report, result, report)
    if faults:
        raise InputError(" ".join(faults))
    if result.interrupted:
        raise typer.Exit(_INTERRUPTED)
