"""The commands that measure piles: many of one scene, many at each of some settings, or one in one test."""

from enum import StrEnum
from typing import Annotated

import typer

from sim.cli import lab, options, output
from sim.lab.limits import DEFAULT_BEARINGS
from sim.registry import DEFAULT_SCENE


class Test(StrEnum):
    """The choices of `--test`."""

    TILT = "tilt"
    KNOCK = "knock"


def stability(
    scene: options.SceneName = DEFAULT_SCENE,
    piles: lab.Seeds = 10,
    metrics: lab.Metrics = None,
    bearings: lab.Bearings = DEFAULT_BEARINGS,
    bot: lab.Bot = None,
    against: Annotated[
        str | None, typer.Option(metavar="SCENE", help="Compare with this, on the same seeds.")
    ] = None,
    against_set: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Compare with the scene after this change.")
    ] = None,
    report: lab.Report = None,
    csv: lab.Csv = None,
    study: lab.Study = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Build piles and measure how stable they are. topple records any one of the tests."""
    first, second = lab.subject_from(scene, overrides, eggs), None
    if against or against_set:
        shared = [*(overrides or ()), *[f"eggs.count={eggs}"] * (eggs is not None)]
        second = lab.subject_from(against or scene, [*shared, *(against_set or ())], None)
    lab.check_outputs([scene, against or scene], report=report, csv=csv, study=study)
    from sim.lab.stability import stability

    result = stability(
        first,
        piles=piles,
        seed=seed,
        bearings=bearings,
        metrics=lab.metrics_from(metrics),
        bot=bot,
        against=second,
        **lab.run_options("Measuring", workers, scheduler, study),
    )
    lab.deliver(result, as_json, report, (csv, result.csv_table))


def sweep(
    vary: Annotated[
        list[str], typer.Option(metavar="KEY=A,B,C", help="A key and its values; once or twice.")
    ],
    scene: options.SceneName = DEFAULT_SCENE,
    piles: lab.Seeds = 10,
    metrics: lab.Metrics = None,
    bearings: lab.Bearings = DEFAULT_BEARINGS,
    bot: lab.Bot = None,
    report: lab.Report = None,
    csv: lab.Csv = None,
    study: lab.Study = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Measure piles at listed values of one or two keys. The report plots them."""
    subject = lab.subject_from(scene, overrides, eggs)
    lab.check_outputs([scene], report=report, csv=csv, study=study)
    from sim.lab.sweep import parse_lists, sweep

    running = lab.run_options("Sweeping", workers, scheduler, study)
    wanted = lab.metrics_from(metrics)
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
    lab.deliver(result, as_json, report, (csv, result.csv_table))


def topple(
    scene: options.SceneName = DEFAULT_SCENE,
    test: Annotated[
        Test, typer.Option(case_sensitive=False, help="Tilt the table, or knock it.")
    ] = Test.TILT,
    bearing: Annotated[
        float | None, typer.Option(metavar="DEG", help="Anticlockwise from +X; the weakest by default.")
    ] = None,
    bearings: lab.Bearings = DEFAULT_BEARINGS,
    record: options.Record = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Tilt or knock one pile until a piece falls, and record it for replay view."""
    loaded = options.scene_from(scene, overrides, eggs)
    lab.check_outputs([scene], record=record)
    from sim.lab.topple import topple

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
