"""The command that lets bots play whole games."""

from statistics import fmean
from typing import Annotated, Any

import typer

from sim.cli import options, output
from sim.cli.options import DEFAULT_SCENE
from sim.errors import InputError

_USUAL_BOTS = {"dreaming-dragon": "bot:careful,bot:careless", "conan": "bot:tactician,bot:tactician"}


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
    from sim.games.players import listed_players
    from sim.lab.matches import Fixture, check_fixtures, play_fixtures
    from sim.replay import shelf
    from sim.scene.resolve import resolve

    loaded = options.scene_from(scene, overrides, eggs)
    if loaded.game not in _USUAL_BOTS or not getattr(loaded, "referee", True):
        raise InputError(f"{scene} is a sandbox or has its referee off, so it has no game. Use simulate.")
    listed = _USUAL_BOTS[loaded.game] if players is None else players
    layout, bots = resolve(loaded), tuple(listed_players(listed, loaded.game))
    files = [record and (shelf.numbered(record, game + 1) if games > 1 else record) for game in range(games)]
    fixtures = [
        Fixture(loaded, layout, seed + game, bots, file, bool(scheduler)) for game, file in enumerate(files)
    ]
    check_fixtures(fixtures)
    with (
        options.spread_over(workers, scheduler, games) as spread,
        output.progress("Playing", games) as advance,
    ):
        played = play_fixtures(fixtures, spread, output.warn, advance)
    table = _conan_table if loaded.game == "conan" else _dragon_table
    output.report({"games": played}, as_json, table(played, [bot.name for bot in bots]))


def _dragon_table(played: list[dict[str, Any]], names: list[str]) -> str:
    rows = [
        (
            game["seed"],
            game["turns"],
            *(f"{seat['lizards']} − {seat['eggs']} = {seat['score']}" for seat in game["players"]),
            ", ".join(game["winners"]),
        )
        for game in played
    ]
    dropped = fmean(sum(seat["eggs"] for seat in game["players"]) for game in played)
    text = output.table(["Seed", "Turns", *names, "Won by"], rows)
    return f"{text}\nScores are lizards − eggs. Eggs dropped a game: {dropped:.1f}"


def _conan_table(played: list[dict[str, Any]], names: list[str]) -> str:
    rows = [(game["seed"], game["rounds"], game["dragon_life"], game["winner"]) for game in played]
    won = sum(game["winner"] == "heroes" for game in played)
    text = output.table(["Seed", "Rounds", "Dragon's life", "Won by"], rows)
    return f"{text}\nHeroes ({names[0]}): {won}. Overlord ({names[1]}): {len(played) - won}."
