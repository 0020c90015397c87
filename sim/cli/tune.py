"""The command that searches for settings that meet some targets."""

from pathlib import Path
from typing import Annotated

import typer

from sim.cli import lab, options
from sim.lab.limits import DEFAULT_BEARINGS, MOST_JOBS
from sim.registry import DEFAULT_SCENE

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
    bearings: lab.Bearings = DEFAULT_BEARINGS,
    bot: lab.Bot = None,
    study: Annotated[Path | None, typer.Option(metavar="FILE", help="Beside --out by default.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The scene to write; a new tuned.toml by default.")
    ] = None,
    report: lab.Report = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Search for settings that meet targets. Exits 1 unless all are reached. The same command resumes."""
    subject = lab.subject_from(scene, overrides, eggs)
    lab.check_outputs([scene], out=out)
    study = study or (out or _DEFAULT_OUT).with_suffix(".db")
    lab.check_outputs([scene], study=study, out=out, report=report)
    from sim.lab.tuning import tune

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
        **lab.run_options("Tuning", workers, scheduler, study),
    )
    lab.deliver(result, as_json, report, scene=(options.given_or_free(out, _DEFAULT_OUT), result.save))
    raise typer.Exit(0 if result.reached else 1)
