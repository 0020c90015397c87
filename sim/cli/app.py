"""The list of commands."""

from collections.abc import Callable

import typer

from sim import registry
from sim.cli import autoplay, doctor, headless, network, replay, stability, tune, windowed

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(windowed.menu)
_COMMANDS: tuple[Callable[..., None], ...] = (
    windowed.play,
    network.host,
    network.join,
    autoplay.autoplay,
    headless.simulate,
    headless.screenshot,
    stability.stability,
    stability.topple,
    stability.sweep,
    tune.tune,
    *registry.commands(),
    headless.check,
    doctor.doctor,
)
for command in _COMMANDS:
    app.command()(command)
app.add_typer(replay.app, name="replay")
