"""The command that lets bots play whole games."""

from typing import Annotated

import typer

from sim import registry
from sim.cli import options, output
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE


def autoplay(
    scene: options.SceneName = DEFAULT_SCENE,
    players: Annotated[str | None, typer.Option(metavar="LIST", help="As in bot:careful,bot:expert.")] = None,
    games: Annotated[
        int, typer.Option(min=1, max=options.MOST_JOBS, metavar="N", help="Seeds count up from --seed.")
    ] = 1,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play whole games."""
    from sim.core.definition import lay_out, seating_of
    from sim.core.players import BOT_PREFIX, listed_players
    from sim.lab.autoplay import GameJob, check_jobs, play_jobs
    from sim.replay import storage

    loaded = options.scene_from(scene, overrides, eggs)
    if not (seats := seating_of(loaded)):
        raise InputError(f"{scene} is a sandbox or has its referee off, so it has no game. Use simulate.")
    listed = ",".join(BOT_PREFIX + kind for kind in seats.autoplayers) if players is None else players
    layout, bots = lay_out(loaded), tuple(listed_players(listed, seats))
    files = [
        record and (storage.numbered(record, game + 1) if games > 1 else record) for game in range(games)
    ]
    jobs = [
        GameJob(loaded, layout, seed + game, bots, file, bool(scheduler)) for game, file in enumerate(files)
    ]
    check_jobs(jobs, seats)
    with (
        options.parallel_map_over(workers, scheduler, games) as parallel_map,
        output.progress("Playing", games) as advance,
    ):
        played = play_jobs(jobs, parallel_map, output.warn, advance)
    heads, rows, footer = registry.definition(loaded.game).results_table(played, [bot.name for bot in bots])
    output.report({"games": played}, as_json, f"{output.table(heads, rows)}\n{footer}")
