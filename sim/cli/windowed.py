"""The commands that open a window to play in."""

from pathlib import Path
from typing import Annotated

import typer

from sim.cli import doctor, options
from sim.cli.options import DEFAULT_SCENE, Quality
from sim.cli.output import warn
from sim.errors import InputError
from sim.view.display import require_display

_SavedQuality = Annotated[
    Quality | None,
    typer.Option(help="In place of the saved one. auto is high on a GPU, and low on software GL."),
]


def menu(context: typer.Context, quality: _SavedQuality = None, version: doctor.Version = False) -> None:
    """A physics-driven tabletop. With no command, opens the menu."""
    if context.invoked_subcommand is None:
        require_display()
        from sim.view.app import App

        app = App(quality)
        app.menu()
        app.run()


def play(
    scene: Annotated[
        str | None, typer.Argument(metavar="SCENE", help="A built-in name, or a TOML file.")
    ] = None,
    players: Annotated[
        str | None, typer.Option(metavar="LIST", help="As in Ann,Bo,bot:careful. The first starts.")
    ] = None,
    eggs: options.Eggs = None,
    place_eggs: Annotated[
        bool, typer.Option("--place-eggs", help="Set the eggs on the pile yourselves.")
    ] = False,
    free: Annotated[bool, typer.Option("--free", help="Conan with no referee.")] = False,
    seed: Annotated[int | None, options.SEED_OPTION] = None,
    overrides: options.Overrides = None,
    record: options.Record = None,
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a recorded game.")] = None,
    quality: _SavedQuality = None,
) -> None:
    """Play in a window, straight away. Every game is recorded."""
    from sim.games.players import listed_players, seating
    from sim.live.link import Link
    from sim.live.messages import Match
    from sim.replay import shelf
    from sim.replay.recording import open_recording
    from sim.scene.resolve import resolve
    from sim.scene.schema import ConanScene, DragonScene

    if record and not (resume and record.resolve() == resume.resolve()):
        shelf.refuse_existing(record)
    if resume:
        if (
            any(given is not None for given in (scene, players, eggs, seed))
            or overrides
            or free
            or place_eggs
        ):
            raise InputError(
                "--resume takes the scene, players, eggs and seed from the recording. Leave them out."
            )
        recording = open_recording(resume)
        if not recording.complete:
            warn(f"{resume} is cut off. The game goes on after its {recording.turns} finished turns.")
        match, layout = Match.resuming(recording, record), recording.setup.layout
    else:
        loaded = options.scene_from(scene or DEFAULT_SCENE, overrides, eggs)
        if place_eggs:
            if not isinstance(loaded, DragonScene):
                raise InputError(f"{loaded.name} has no eggs. Leave out --place-eggs.")
            loaded = loaded.but(eggs=loaded.eggs.but(by_hand=True))
        if free:
            if not isinstance(loaded, ConanScene):
                raise InputError(
                    "--free turns Conan's referee off. Use it with conan-dragon, or leave it out."
                )
            loaded = loaded.but(referee=False)
        listed = f"Player 1,bot:{seating(loaded.game).opponent}" if players is None else players
        seated = tuple(listed_players(listed, loaded.game))
        seed = shelf.fresh_seed() if seed is None else seed
        match, layout = (
            Match(loaded, seed, seated, record or shelf.default_path(loaded.game)),
            resolve(loaded),
        )
    require_display()
    link = Link(match)
    try:
        from sim.view.app import App

        app = App(quality)
        app.join(match, link, layout)
        app.run()
    finally:
        link.close()
