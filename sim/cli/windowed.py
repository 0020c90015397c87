"""The commands that open a window to play in."""

from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from sim.cli import doctor, options
from sim.cli.output import warn
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE
from sim.view.display import has_display, require_display

if TYPE_CHECKING:
    from sim.replay.recording import Recording
    from sim.scene.schema import Scene
    from sim.session.match import Match

SceneChoice = Annotated[str | None, typer.Argument(metavar="SCENE", help="A built-in name, or a TOML file.")]
Resume = Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a recorded game.")]
Aids = Annotated[
    bool, typer.Option(" /--no-aids", help="Turn hints and undo off for everyone.", show_default=False)
]


def menu(
    context: typer.Context, quality: options.SavedQuality = None, version: doctor.Version = False
) -> None:
    """Play and measure a physics-driven tabletop. With no command, opens the menu."""
    if context.invoked_subcommand is None:
        require_display()
        from sim.view.app import App

        app = App(quality)
        app.menu()
        app.run()


class Choices(NamedTuple):
    """The flags that describe a new game."""

    scene: str | None
    players: str | None
    flags: options.PlayFlags
    seed: int | None
    overrides: list[str] | None
    engine: options.EngineChoice
    aids: bool
    is_series: bool = False

    def resumed(self, resume: Path | None, record: Path | None) -> "Recording | None":
        """Return the recording to go on with, if any, or raise InputError if the flags do not go together."""
        from sim.replay import storage
        from sim.replay.recording import open_recording

        if record and not (resume and record.resolve() == resume.resolve()):
            storage.refuse_existing(record)
        if not resume:
            return None
        given = (self.scene, self.players, self.seed, self.engine)
        if any(each is not None for each in given) or self.overrides or self.flags:
            raise InputError(
                "--resume takes the scene, players, eggs, seed and engine from the recording. Leave them out."
            )
        if self.is_series or not self.aids:
            raise InputError("--resume goes on as the game was begun. Leave out --no-aids and --match.")
        storage.refuse_in_use(resume)
        recording = open_recording(resume)
        if not recording.complete:
            warn(f"{resume} is cut off. The game goes on after its {recording.turns} finished turns.")
        return recording

    def loaded_scene(self) -> "Scene":
        """Return the scene with all that the flags change."""
        return options.scene_from(self.scene or DEFAULT_SCENE, self.overrides, self.flags, self.engine)

    def new_match(self, record: Path | None) -> "Match":
        """Return the new game that the flags describe, with a fresh seed unless one is given."""
        from sim.core.contest import Contest, Series
        from sim.core.definition import seating_of
        from sim.core.players import listed_players
        from sim.replay import storage
        from sim.scene.source import SceneSource
        from sim.session.match import Match

        scene, players = self.loaded_scene(), []
        if seats := seating_of(scene):
            listed = seats.usual_players if self.players is None else self.players
            players = listed_players(listed, seats)
        seed = storage.fresh_seed() if self.seed is None else self.seed
        values = {given.flag.key: given.value for given in self.flags}
        source = SceneSource.named(self.scene or DEFAULT_SCENE, self.overrides or (), values, self.engine)
        contest = Contest(aids=self.aids, series=Series.new(seats) if self.is_series else None)
        return Match(scene, seed, tuple(players), record, source=source, contest=contest)


def play(
    scene: SceneChoice = None,
    players: Annotated[
        str | None, typer.Option(metavar="LIST", help="As in Ann,Bo,bot:careful. The first starts.")
    ] = None,
    flags: options.PlayFlags = (),
    seed: Annotated[int | None, options.SEED_OPTION] = None,
    overrides: options.Overrides = None,
    engine: options.EngineChoice = None,
    aids: Aids = True,
    is_series: Annotated[
        bool, typer.Option("--match", help="Play three games, and add the points up.")
    ] = False,
    record: options.Record = None,
    resume: Resume = None,
    quality: options.SavedQuality = None,
) -> None:
    """Play in a window, straight away. Every game is recorded."""
    from sim.live import start_simulation
    from sim.processes import loading_code

    # The simulation's process starts first, so that it loads its code while this process loads its own.
    child = start_simulation() if has_display() else None
    with loading_code():
        from sim.core.definition import lay_out_for_play
        from sim.live import next_pile
        from sim.live.transport import Transport
        from sim.session.match import Match

    choices = Choices(scene, players, flags, seed, overrides, engine, aids, is_series)
    recording = choices.resumed(resume, record)
    match = Match.resuming(recording, record) if recording else choices.new_match(record)
    with match.noting_files():
        layout = recording.setup.layout if recording else lay_out_for_play(match.scene)
    require_display()
    is_fresh = not recording and seed is None
    if is_fresh:
        match = next_pile.taken_for(match, layout)
    match, claim = match.claimed()
    with claim, closing(Transport(match, child=child)) as transport:
        with loading_code():
            from sim.view.app import App

        app = App(quality)
        app.join(match, claim, transport, layout)
        with next_pile.dealing(match, layout) if is_fresh else nullcontext():
            app.run()
