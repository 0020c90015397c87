"""The commands that open a window to play in."""

from pathlib import Path
from typing import Annotated

import typer

from sim.cli import doctor, options
from sim.cli.options import Quality
from sim.cli.output import warn
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE
from sim.view.display import require_display

_SavedQuality = Annotated[
    Quality | None,
    typer.Option(help="In place of the saved one. auto is high on a GPU, and low on software GL."),
]


def menu(context: typer.Context, quality: _SavedQuality = None, version: doctor.Version = False) -> None:
    """Play and measure a physics-driven tabletop. With no command, opens the menu."""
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
    from sim.core.definition import lay_out, seating_of
    from sim.core.players import listed_players
    from sim.core.records import Player
    from sim.live.transport import Transport
    from sim.replay import storage
    from sim.replay.recording import open_recording
    from sim.session.match import Match

    if record and not (resume and record.resolve() == resume.resolve()):
        storage.refuse_existing(record)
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
            loaded = options.with_flag(
                loaded, "eggs.by_hand", True, f"{loaded.name} has no eggs. Leave out --place-eggs."
            )
        if free:
            complaint = "--free turns Conan's referee off. Use it with conan-dragon, or leave it out."
            loaded = options.with_flag(loaded, "referee", False, complaint)
        seats, seated = seating_of(loaded), list[Player]()
        if seats:
            seated = listed_players(f"Player 1,bot:{seats.opponent}" if players is None else players, seats)
        seed = storage.fresh_seed() if seed is None else seed
        match, layout = (
            Match(loaded, seed, tuple(seated), record or storage.default_path(loaded.game)),
            lay_out(loaded),
        )
    require_display()
    transport = Transport(match)
    try:
        from sim.view.app import App

        app = App(quality)
        app.join(match, transport, layout)
        app.run()
    finally:
        transport.close()
