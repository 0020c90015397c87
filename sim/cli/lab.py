"""The lab's commands: stability, topple, sweep, tune and autoplay."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sim.cli import options, output
from sim.errors import InputError
from sim.lab.requests import DEFAULT_BEARINGS, MOST_JOBS
from sim.registry import DEFAULT_SCENE

if TYPE_CHECKING:
    from sim.lab.results import DataTable, LabResult
    from sim.lab.run.runner import RunOptions
    from sim.lab.subject import Subject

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


def subject_from(name: str, overrides: list[str] | None, flags: options.SceneFlags) -> "Subject":
    """Load a scene with its `--set` and the games' flags, and note which keys its user has set."""
    from sim.lab.subject import Subject

    subject = Subject.loaded(options.scene_from(name, overrides, flags), name, overrides or ())
    return subject._replace(
        source=" ".join([subject.source, *map(str, flags)]),
        own_keys=(*subject.own_keys, *(given.flag.key for given in flags)),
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
    csv: "tuple[Path | None, Callable[[], DataTable]] | None" = None,
    scene: tuple[AbstractContextManager[Path], Callable[[Path], None]] | None = None,
) -> None:
    """Write a result's scene, print its figures and write its other files, each whatever the others do.

    `scene` is what yields the scene's path, and what writes the scene there.

    Raises:
        InputError: if any of them failed, or the command lost its workers.
        typer.Exit: with status 130 after Ctrl+C.
    """
    from sim.lab.results import DataTable, write_csv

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
        output.table(*each) if isinstance(each, DataTable) else each
        for each in result.blocks()
        if not isinstance(each, DataTable) or each.rows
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
        from sim.lab.report.contents import write_report

        attempt(write_report, result, report)
    if faults:
        raise InputError(" ".join(faults))
    if result.interrupted:
        raise typer.Exit(_INTERRUPTED)


class Test(StrEnum):
    """The choices of `--test`."""

    TILT = "tilt"
    KNOCK = "knock"


def stability(
    scene: options.SceneName = DEFAULT_SCENE,
    piles: Seeds = 10,
    metrics: Metrics = None,
    bearings: Bearings = DEFAULT_BEARINGS,
    bot: Bot = None,
    against: Annotated[
        str | None, typer.Option(metavar="SCENE", help="Compare with this, on the same seeds.")
    ] = None,
    against_set: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Compare with the scene after this change.")
    ] = None,
    report: Report = None,
    csv: Csv = None,
    study: Study = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Build piles and measure how stable they are. topple records any one of the tests."""
    first, second = subject_from(scene, overrides, flags), None
    if against or against_set:
        shared = [*(overrides or ()), *(given.override for given in flags)]
        second = subject_from(against or scene, [*shared, *(against_set or ())], ())
    check_outputs([scene, against or scene], report=report, csv=csv, study=study)
    from sim.lab.stability import stability

    result = stability(
        first,
        piles=piles,
        seed=seed,
        bearings=bearings,
        metrics=metrics_from(metrics),
        bot=bot,
        against=second,
        **run_options("Measuring", workers, scheduler, study),
    )
    deliver(result, as_json, report, (csv, result.csv_table))


def sweep(
    vary: Annotated[
        list[str], typer.Option(metavar="KEY=A,B,C", help="A key and its values; once or twice.")
    ],
    scene: options.SceneName = DEFAULT_SCENE,
    piles: Seeds = 10,
    metrics: Metrics = None,
    bearings: Bearings = DEFAULT_BEARINGS,
    bot: Bot = None,
    report: Report = None,
    csv: Csv = None,
    study: Study = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Measure piles at listed values of one or two keys. The report plots them."""
    subject = subject_from(scene, overrides, flags)
    check_outputs([scene], report=report, csv=csv, study=study)
    from sim.lab.sweep import parse_lists, sweep

    running = run_options("Sweeping", workers, scheduler, study)
    wanted = metrics_from(metrics)
    result = sweep(
        subject,
        parse_lists(vary),
        piles=piles,
        seed=seed,
        bearings=bearings,
        metrics=wanted,
        bot=bot,
        **running,
    )
    deliver(result, as_json, report, (csv, result.csv_table))


def topple(
    scene: options.SceneName = DEFAULT_SCENE,
    test: Annotated[
        Test, typer.Option(case_sensitive=False, help="Tilt the table, or knock it.")
    ] = Test.TILT,
    bearing: Annotated[
        float | None, typer.Option(metavar="DEG", help="Anticlockwise from +X; the weakest by default.")
    ] = None,
    bearings: Bearings = DEFAULT_BEARINGS,
    record: options.Record = None,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Tilt or knock one pile until a piece falls, and record it for replay view."""
    loaded = options.scene_from(scene, overrides, flags)
    check_outputs([scene], record=record)
    from sim.lab.measure.topple import topple

    with output.progress("Testing", None):
        result = topple(
            loaded,
            seed=seed,
            kind="tilt" if test is Test.TILT else "knock",
            bearing_deg=bearing,
            bearings=bearings,
            record=record,
            warn=output.warn,
        )
    advice = f"\nWatch it with: tabletop replay view {record}" if record and record.exists() else ""
    output.report(result.to_dict(), as_json, result.text() + advice)


_DEFAULT_OUT = Path("tuned.toml")


def tune(
    vary: Annotated[
        list[str], typer.Option(metavar="KEY=LOW:HIGH", help="A key to search; may be repeated.")
    ],
    target: Annotated[
        list[str],
        typer.Option(
            metavar="METRIC=VALUE", help='As in tilt_deg=12, turns=min or "tilt_deg>=25"; may be repeated.'
        ),
    ],
    scene: options.SceneName = DEFAULT_SCENE,
    trials: Annotated[
        int, typer.Option(min=1, max=MOST_JOBS, metavar="N", help="In all, earlier runs included.")
    ] = 20,
    piles: Annotated[int, typer.Option(min=1, max=MOST_JOBS, metavar="N", help="For each trial.")] = 4,
    check_piles: Annotated[
        int | None,
        typer.Option(min=2, max=MOST_JOBS, metavar="N", help="For the winner; twice --piles by default."),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(min=0, max=1e6, help="A tenth of the target by default.")
    ] = None,
    bearings: Bearings = DEFAULT_BEARINGS,
    bot: Bot = None,
    study: Annotated[Path | None, typer.Option(metavar="FILE", help="Beside --out by default.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The scene to write; a new tuned.toml by default.")
    ] = None,
    report: Report = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Search for settings that meet targets. Exits 1 unless all are reached. The same command resumes."""
    subject = subject_from(scene, overrides, flags)
    check_outputs([scene], out=out)
    study = study or (out or _DEFAULT_OUT).with_suffix(".db")
    check_outputs([scene], study=study, out=out, report=report)
    from sim.lab.tune.tuner import tune

    result = tune(
        subject,
        vary,
        target,
        trials=trials,
        piles=piles,
        check_piles=check_piles,
        tolerance=tolerance,
        seed=seed,
        bearings=bearings,
        bot=bot,
        **run_options("Tuning", workers, scheduler, study),
    )
    deliver(result, as_json, report, scene=(options.given_or_free(out, _DEFAULT_OUT), result.save))
    raise typer.Exit(0 if result.reached else 1)


def autoplay(
    scene: options.SceneName = DEFAULT_SCENE,
    players: Annotated[str | None, typer.Option(metavar="LIST", help="As in bot:careful,bot:expert.")] = None,
    games: Seeds = 1,
    swap_seats: Annotated[
        bool, typer.Option("--swap-seats", help="Move the bots up a seat after each game.")
    ] = False,
    report: Report = None,
    csv: Csv = None,
    study: Study = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play whole games, and sum up who wins."""
    subject = subject_from(scene, overrides, flags)
    check_outputs([scene], report=report, csv=csv, study=study, record=record)
    from sim.lab.autoplay import autoplay

    running = run_options("Playing", workers, scheduler, study)
    result = autoplay(
        subject, players=players, games=games, seed=seed, swap_seats=swap_seats, record=record, **running
    )
    deliver(result, as_json, report, (csv, result.csv_table))
