"""The commands that host a game, and join one."""

import time
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from sim.cli import options, windowed
from sim.cli.output import printable, warn
from sim.errors import InputError
from sim.view.display import require_display

if TYPE_CHECKING:
    from sim.net.guest import Guest
    from sim.net.hosting import Hosting

_LOOK_S = 0.1


def host(
    scene: windowed.SceneChoice = None,
    players: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="As in Ann,guest,bot:careful. A guest is someone who joins."),
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="Loopback and a free port by default. 0.0.0.0 opens it to your network."
        ),
    ] = None,
    window: Annotated[
        bool, typer.Option(" /--no-window", help="Serve with no screen.", show_default=False)
    ] = True,
    bot_after: Annotated[
        int | None, typer.Option(min=0, metavar="S", help="A bot plays for a guest who is away S seconds.")
    ] = None,
    flags: options.PlayFlags = (),
    seed: Annotated[int | None, options.SEED_OPTION] = None,
    overrides: options.Overrides = None,
    engine: options.EngineChoice = None,
    aids: windowed.Aids = True,
    record: options.Record = None,
    resume: windowed.Resume = None,
    quality: options.SavedQuality = None,
) -> None:
    """Host a game for others to join. The first line printed is the invitation."""
    from sim.core.players import listed_entries
    from sim.net.hosting import HOSTS_NAME, Hosting, HostingPlan
    from sim.net.invitation import OPEN_TO_THE_NETWORK, Address
    from sim.net.roster import GUEST

    address = None if listen is None else Address.parsed(listen)
    choices = windowed.Choices(scene, players, flags, seed, overrides, engine, aids)
    if recording := choices.resumed(resume, record):
        plan = HostingPlan.resuming(recording, record, address, window)
    else:
        loaded = choices.loaded_scene()
        entries = ["Player 1" if window else GUEST, GUEST] if players is None else listed_entries(players)
        plan = HostingPlan.new(loaded, entries, record, address or Address(), seed, aids)
    if window:
        require_display()
    else:
        plan.require_no_window()
    with closing(Hosting(plan, HOSTS_NAME if window else None, bot_after)) as hosting:
        print(hosting.invitation, flush=True)
        if not hosting.address.is_loopback:
            warn(OPEN_TO_THE_NETWORK)
        if window:
            _show(hosting, quality)
        else:
            _serve(hosting)


def join(
    invitation: Annotated[
        str, typer.Argument(metavar="INVITATION", help="From the host, as in ws://HOST:PORT/CODE.")
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="As the others see it.")] = "Guest",
    watch: Annotated[bool, typer.Option("--watch", help="Take no seat.")] = False,
    quality: options.SavedQuality = None,
) -> None:
    """Join a hosted game in a window."""
    from sim.net.guest import Guest
    from sim.net.invitation import Invitation

    parsed = Invitation.parsed(invitation)
    require_display()
    with closing(Guest(parsed, name, watch)) as guest:
        guest.setup(wait=True)
        _show(guest, quality)


def _show(link: "Hosting | Guest", quality: str | None) -> None:
    from sim.view.app import App

    app = App(quality)
    app.share(link)
    app.run()


def _serve(hosting: "Hosting") -> None:
    """Print who comes and goes until the game has ended."""
    from sim.live.protocol import Company, Failed, Notice

    told = ""
    while True:
        ended = hosting.has_ended  # This is read before the messages, so that none of the last is missed.
        for message in hosting.received():
            match message:
                case Company(people):
                    line = ", ".join(f"{each.name or 'a guest'} ({each.status})" for each in people)
                    if line != told:
                        told = line
                        print(printable(f"At the table: {line or 'nobody'}"), flush=True)
                case Notice(text):
                    warn(text)
                case Failed(text):
                    raise InputError(text)
        if ended:
            record = hosting.plan.match.record
            if not hosting.is_recorded:
                raise InputError(f"The game has ended, but its end could not be recorded in {record}.")
            print(printable(f"The game is over. It is recorded in {record}"))
            return
        time.sleep(_LOOK_S)
