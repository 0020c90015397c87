"""The list of commands."""

from collections.abc import Callable

import typer

from sim import registry
from sim.cli import doctor, headless, lab, network, options, replay, windowed

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(windowed.menu)
_COMMANDS: tuple[Callable[..., None], ...] = (
    windowed.play,
    network.host,
    network.join,
    lab.autoplay,
    headless.simulate,
    headless.screenshot,
    lab.stability,
    lab.topple,
    lab.sweep,
    lab.tune,
    lab.calibrate,
    *registry.gathered("cli", "COMMANDS"),
    headless.check,
    doctor.doctor,
)
for command in _COMMANDS:
    app.command()(options.with_game_flags(command))
app.add_typer(replay.app, name="replay")
