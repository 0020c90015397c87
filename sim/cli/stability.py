"""The command that measures many piles."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sim.cli import options, output
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE


def _as_typed(name: str, overrides: list[str], eggs: int | None) -> str:
    words = [name, *(word for text in overrides for word in ("--set", text))]
    return shlex.join(words if eggs is None else [*words, "--eggs", str(eggs)])


def stability(
    scene: options.SceneName = DEFAULT_SCENE,
    piles: Annotated[
        int, typer.Option(min=1, max=options.MOST_JOBS, metavar="N", help="Seeds count up from --seed.")
    ] = 10,
    bot: Annotated[
        str | None, typer.Option(metavar="KIND", help="Also count the eggs that this bot loses.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="SCENE", help="Compare with this, on the same seeds.")
    ] = None,
    against_set: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Compare with the scene after this change.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML report.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each pile.")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Build piles and measure how stable they are."""
    for flag, path, suffixes in (("--report", report, (".html", ".htm")), ("--csv", csv, (".csv",))):
        if path:
            options.suffix_of(path, suffixes, flag)
    variants = [(scene, overrides or [])]
    if against or against_set:
        variants.append((against or scene, [*(overrides or ()), *(against_set or ())]))
    scenes = [
        (_as_typed(name, changes, eggs), options.scene_from(name, changes, eggs))
        for name, changes in variants
    ]
    from sim.lab import stability as lab
    from sim.lab.statistics import compare

    if len({lab.metrics_of(loaded).measure for _, loaded in scenes}) > 1:
        raise InputError("The scenes are of different games, so their piles cannot be compared.")
    kind, seeds = options.bot_of(bot, scenes[0][1]), range(seed, seed + piles)
    with (
        options.parallel_map_over(workers, scheduler, piles) as parallel_map,
        output.progress("Measuring", piles * len(scenes)) as advance,
    ):
        findings = [
            lab.Findings(
                source, loaded, lab.measure_piles(loaded, seeds, parallel_map, bot=kind, progress=advance)
            )
            for source, loaded in scenes
        ]
    result = findings[0].as_json()
    blocks = [
        f"{output.table(*each.by_pile())}\n\n{each.headline()}\n{output.table(*each.summary())}"
        for each in findings
    ]
    if len(findings) == 2:
        result |= {
            "against": findings[1].as_json(),
            "comparison": compare(findings[0].piles, findings[1].piles, findings[0].known),
        }
        verdict, differences = lab.comparison(*findings)
        blocks.append(f"{output.table(*differences)}\n{verdict}")
    blocks.append(f"Open a pile with: tabletop play {findings[0].source} --seed SEED")
    output.report(result, as_json, "\n\n".join(blocks))  # first, so that a full disk loses no figures
    if csv:
        lab.write_csv(findings, csv)
    if report:
        from sim.lab.report import write_report

        write_report(findings, report)
