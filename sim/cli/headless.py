"""The commands that run a scene with no screen."""

from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from sim.cli import options, output
from sim.cli.options import DEFAULT_SCENE, Quality


def check(
    scene: options.SceneName = DEFAULT_SCENE,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Validate a scene file."""
    from sim.scene.resolve import resolve

    loaded = options.scene_from(scene, overrides)
    moving = len(resolve(loaded).moving)
    result = {"ok": True, "name": loaded.name, "game": loaded.game, "moving_pieces": moving}
    output.report(
        result, as_json, f"{scene} is valid: {loaded.name} ({loaded.game}), moving pieces: {moving}."
    )


def simulate(
    scene: options.SceneName = DEFAULT_SCENE,
    seconds: Annotated[
        float, typer.Option(min=0, max=86_400, metavar="S", callback=options.finite, help="How long to run.")
    ] = 10,
    awake: Annotated[bool, typer.Option("--awake", help="Forbid sleeping.")] = False,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Set a scene up, then run it untouched."""
    from sim.engine.layout import ticks
    from sim.replay import runs

    loaded = options.scene_from(scene, [*(overrides or ()), *["physics.sleeping=false"] * awake], eggs)
    with output.progress("Simulating", ticks(seconds)) as advance:
        result = runs.simulate(loaded, seconds, seed=seed, record=record, warn=output.warn, progress=advance)
    pieces = result["pieces"]
    moved = sorted(piece["moved_mm"] for piece in pieces) or [0]
    fallen = [piece["name"] for piece in pieces if piece["fallen"]]
    text = (
        f"{loaded.name}, seed {seed}: {len(pieces)} moving pieces after {result['seconds']:g} s.\n"
        f"Moved: median {moved[len(moved) // 2]:.2f} mm, most {moved[-1]:.2f} mm.\n"
        f"Fallen: {', '.join(fallen) or 'none'}.\nState hash: {result['state_hash']}"
    )
    output.report(result, as_json, text)


def autoplay(
    scene: options.SceneName = DEFAULT_SCENE,
    players: Annotated[str, typer.Option(metavar="LIST", help="1 to 4 bots.")] = "bot:careful,bot:careless",
    games: Annotated[
        int, typer.Option(min=1, max=100_000, metavar="N", help="Seeds count up from --seed.")
    ] = 1,
    workers: options.Workers = None,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play whole games."""
    from sim.games.players import seat_players
    from sim.lab.matches import Fixture, play_fixtures
    from sim.replay import shelf

    loaded = options.scene_from(scene, overrides, eggs)
    bots = tuple(seat_players(players.split(",")))
    files = [record and (shelf.numbered(record, game + 1) if games > 1 else record) for game in range(games)]
    fixtures = [Fixture(loaded, seed + game, bots, file) for game, file in enumerate(files)]
    with output.progress("Playing", games) as advance:
        played = play_fixtures(fixtures, workers, output.warn, advance)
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
    text = output.table(["Seed", "Turns", *(bot.name for bot in bots), "Won by"], rows)
    output.report(
        {"games": played}, as_json, f"{text}\nScores are lizards − eggs. Eggs dropped a game: {dropped:.1f}"
    )


def screenshot(
    scene: options.SceneName = DEFAULT_SCENE,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .png or .jpg file.")] = Path("screenshot.png"),
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    quality: options.QualityChoice = Quality.HIGH,
    eggs: options.Eggs = None,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Set a scene up and draw it into a picture."""
    options.suffix_of(out, (".png", ".jpg", ".jpeg"))
    pixels = options.picture_size(size)
    loaded = options.scene_from(scene, overrides, eggs)
    from sim.files import written_atomically
    from sim.replay.runs import ONLOOKER
    from sim.replay.session import Session
    from sim.view.pictures import Studio

    with output.progress("Setting up", None), Session.new(loaded, seed, ONLOOKER) as session:
        studio = Studio(session.game.layout, pixels, quality)
        picture = studio.still(session.turn.world.poses)
    with written_atomically(out) as draft:
        picture.save(draft, quality=92)
    output.report({"out": str(out), "quality": studio.quality}, as_json, f"Wrote {out}")
