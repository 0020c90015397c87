"""The commands that measure and tune over many seeds."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim.cli import options, output
from sim.cli.options import DEFAULT_SCENE
from sim.errors import InputError

if TYPE_CHECKING:
    from sim.scene.schema import DragonScene


def _dragon_scene(name: str, overrides: list[str] | None, eggs: int | None = None) -> "DragonScene":
    from sim.scene.schema import DragonScene

    scene = options.scene_from(name, overrides, eggs)
    if not isinstance(scene, DragonScene):
        raise InputError(f"{name} is a {scene.game} scene, with no pile to build. Use simulate or autoplay.")
    return scene


def _as_typed(name: str, overrides: list[str], eggs: int | None) -> str:
    words = [name, *(word for text in overrides for word in ("--set", text))]
    return shlex.join(words if eggs is None else [*words, "--eggs", str(eggs)])


def _bot_kind(name: str | None) -> str | None:
    from sim.games.players import bot_kind

    return None if name is None else bot_kind(name)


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
        (_as_typed(name, changes, eggs), _dragon_scene(name, changes, eggs)) for name, changes in variants
    ]
    kind, seeds = _bot_kind(bot), range(seed, seed + piles)
    with (
        options.spread_over(workers, scheduler, piles) as spread,
        output.progress("Measuring", piles * len(scenes)) as advance,
    ):
        from sim.lab import stability as lab
        from sim.lab.statistics import compare

        findings = [
            lab.Findings(source, loaded, lab.measure_piles(loaded, seeds, spread, bot=kind, progress=advance))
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
            "comparison": compare(findings[0].piles, findings[1].piles),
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
    bot: Annotated[str, typer.Option(metavar="KIND", help="Who plays for eggs_lost.")] = "careless",
    study: Annotated[Path | None, typer.Option(metavar="FILE", help="Beside --out by default.")] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The scene to write.")] = Path("tuned.toml"),
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Search for settings that meet a target. Exits 1 if it is missed. The same command resumes."""
    from sim.lab.metrics import EGGS_LOST
    from sim.lab.search import Search, model_digests, parse_ranges, parse_target
    from sim.scene.resolve import resolve
    from sim.scene.save import save_scene

    options.suffix_of(out, (".toml",))
    study = study or out.with_suffix(".db")
    if out.resolve() in (Path(scene).resolve(), study.resolve()):
        raise InputError(
            f"--out {out} would overwrite the scene being tuned, or its study. Choose another name."
        )
    loaded, goal, kind = _dragon_scene(scene, overrides), parse_target(target), _bot_kind(bot)
    ranges = parse_ranges(vary, loaded)
    resolve(loaded)  # a bad model is found before a study is made
    search = Search(
        scene=loaded,
        model_digests=model_digests(loaded),
        ranges=ranges,
        target=goal,
        seed=seed,
        piles=piles,
        bot=kind if goal.metric == EGGS_LOST else None,
    )
    from sim.lab import tuning
    from sim.lab.statistics import figure
    from sim.lab.study import Study

    check_piles = check_piles or 2 * piles
    with options.spread_over(workers, scheduler, max(piles, check_piles)) as spread:
        kept = Study(search, study)
        if kept.from_other_engines:
            output.warn(
                f"{kept.from_other_engines} trials in {study} were measured by another version or build."
            )
        with output.progress("Tuning", max(trials - len(kept.outcomes), 0) * piles + check_piles) as advance:
            result = tuning.tune(search, kept, trials, check_piles, tolerance, spread, advance)
    low, high = map(figure, result["interval"])
    achieved = (
        f"{goal.metric} = {figure(result['achieved'])} (95% interval {low} to {high}) "
        f"on {result['fresh_piles']['built']} fresh piles, after {result['trials']} trials."
    )
    save_scene(
        tuning.tuned(search, result["best"]), out, f"Made by tabletop tune for {goal.metric}={goal.value}."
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
