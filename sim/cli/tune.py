"""The command that searches for settings that meet a target."""

from pathlib import Path
from typing import Annotated

import typer

from sim.cli import options, output
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE


def tune(
    vary: Annotated[
        list[str], typer.Option(metavar="KEY=LOW:HIGH", help="A key to search; may be repeated.")
    ],
    target: Annotated[str, typer.Option(metavar="METRIC=VALUE", help="A number, min or max: tilt_deg=12.")],
    scene: options.SceneName = DEFAULT_SCENE,
    trials: Annotated[
        int, typer.Option(min=1, max=options.MOST_JOBS, metavar="N", help="In all, earlier runs included.")
    ] = 20,
    piles: Annotated[
        int, typer.Option(min=1, max=options.MOST_JOBS, metavar="N", help="For each trial.")
    ] = 4,
    check_piles: Annotated[
        int | None,
        typer.Option(
            min=2, max=options.MOST_JOBS, metavar="N", help="For the winner; twice --piles by default."
        ),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(min=0, max=1e6, help="A tenth of the target by default.")
    ] = None,
    bot: Annotated[
        str | None, typer.Option(metavar="KIND", help="Who plays for eggs_lost; the weakest by default.")
    ] = None,
    study: Annotated[Path | None, typer.Option(metavar="FILE", help="Beside --out by default.")] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The scene to write.")] = Path("tuned.toml"),
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Search for settings that meet a target. Exits 1 if it is missed. The same command resumes."""
    from sim.core.definition import lay_out, seating_of
    from sim.lab.search import Search, model_digests, parse_ranges, parse_target
    from sim.lab.stability import metrics_of
    from sim.scene import load
    from sim.scene.save import save_scene

    options.suffix_of(out, (".toml",))
    study = study or out.with_suffix(".db")
    if out.resolve() in (Path(scene).resolve(), study.resolve()):
        raise InputError(
            f"--out {out} would overwrite the scene being tuned, or its study. Choose another name."
        )
    loaded = options.scene_from(scene, overrides)
    metrics = metrics_of(loaded).known
    goal, kind = parse_target(target, metrics), options.bot_of(bot, loaded)
    if kind is None and (seats := seating_of(loaded)):
        kind = seats.bots[0]
    ranges = parse_ranges(vary, loaded)
    lay_out(loaded)  # a bad model is found before a study is made
    search = Search(
        scene=loaded,
        model_digests=model_digests(loaded),
        ranges=ranges,
        target=goal,
        seed=seed,
        piles=piles,
        bot=kind if metrics[goal.metric].needs_bot else None,
    )
    from sim.lab import tuning
    from sim.lab.statistics import figure
    from sim.lab.study import Study

    check_piles = check_piles or 2 * piles
    with options.parallel_map_over(workers, scheduler, max(piles, check_piles)) as parallel_map:
        stored = Study(search, study)
        if stored.from_other_engines:
            output.warn(
                f"{stored.from_other_engines} trials in {study} were measured by another version or build."
            )
        with output.progress(
            "Tuning", max(trials - len(stored.outcomes), 0) * piles + check_piles
        ) as advance:
            result = tuning.tune(search, stored, trials, check_piles, tolerance, parallel_map, advance)
    low, high = map(figure, result["interval"])
    achieved = (
        f"{goal.metric} = {figure(result['achieved'])} (95% interval {low} to {high}) "
        f"on {result['fresh_piles']['built']} fresh piles, after {result['trials']} trials."
    )
    save_scene(
        load.vary(loaded, result["best"]), out, f"Made by tabletop tune for {goal.metric}={goal.value}."
    )
    keys = [
        (key, result["best"][key], f"{found['correlation']:+.2f}", "yes" if found["matters"] else "not shown")
        for key, found in result["importance"].items()
    ]
    table = output.table(["Key", "Best", f"Correlation with {goal.metric}", "Matters"], keys)
    output.report(
        result | {"out": str(out)}, as_json, f"{table}\n\n{achieved}\n{result['verdict']}\nWrote {out}"
    )
    raise typer.Exit(0 if result["reached"] else 1)
