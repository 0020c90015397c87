"""The command that lets bots play whole games."""

from typing import Annotated

import typer

from sim.cli import lab, options
from sim.registry import DEFAULT_SCENE


def autoplay(
    scene: options.SceneName = DEFAULT_SCENE,
    players: Annotated[str | None, typer.Option(metavar="LIST", help="As in bot:careful,bot:expert.")] = None,
    games: lab.Seeds = 1,
    swap_seats: Annotated[
        bool, typer.Option("--swap-seats", help="Move the bots up a seat after each game.")
    ] = False,
    report: lab.Report = None,
    csv: lab.Csv = None,
    study: lab.Study = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play whole games, and sum up who wins."""
    subject = lab.subject_from(scene, overrides, eggs)
    lab.check_outputs([scene], report=report, csv=csv, study=study, record=record)
    from sim.lab.autoplay import autoplay

    running = lab.run_options("Playing", workers, scheduler, study)
    result = autoplay(
        subject, players=players, games=games, seed=seed, swap_seats=swap_seats, record=record, **running
    )
    lab.deliver(result, as_json, report, (csv, result.csv_table))
