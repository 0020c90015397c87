"""The list of commands."""

import typer

from sim.cli import autoplay, doctor, headless, lab, odds, replay, windowed

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(windowed.menu)
for command in (
    windowed.play,
    autoplay.autoplay,
    headless.simulate,
    headless.screenshot,
    lab.stability,
    lab.tune,
    odds.odds,
    headless.check,
    doctor.doctor,
):
    app.command()(command)
app.add_typer(replay.app, name="replay")
