"""The commands that read a recording."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim.cli import options, output
from sim.cli.options import Quality
from sim.errors import InputError
from sim.view.display import require_display

if TYPE_CHECKING:
    from sim.replay.recording import Recording

app = typer.Typer(help="Watch, summarise, verify or export a recording.", rich_markup_mode=None)

File = Annotated[Path, typer.Argument(metavar="FILE", help="A recording (.mcap).")]

_VIDEO_FORMATS = {".mp4": (30, "1280x720"), ".gif": (20, "640x360")}  # frames a second, and the default size
_NO_PYAV = (
    'MP4 needs the video extra. In the project\'s folder, run: pip install ".[video]"  Or export a .gif.'
)


def _open(file: Path) -> "Recording":
    from sim.replay.recording import open_recording

    recording = open_recording(file)
    if not recording.complete:
        output.warn(
            f"{file} is cut off. It holds {recording.turns} finished turns and {recording.seconds:.1f} s."
        )
    return recording


@app.command()
def view(file: File, quality: options.QualityChoice = Quality.AUTO) -> None:
    """Watch a recording in a window."""
    recording = _open(file)
    require_display()
    from sim.view.app import App

    window = App(quality)
    window.watch(recording)
    window.run()


@app.command()
def info(file: File, as_json: options.Json = False) -> None:
    """Summarise a recording."""
    recording = _open(file)
    setup, last = recording.setup, recording.history[-1]
    result = {
        **recording.game.summary(recording.history),
        "format": setup.format,
        "scene": setup.scene.name,
        "game": setup.scene.game,
        "seed": setup.seed,
        "started": setup.started,
        "engine": recording.takes[-1].start.engine,
        "turns": recording.turns,
        "seconds": recording.seconds,
        "complete": recording.complete,
        "game_over": recording.game.is_over(last),
        "bytes": recording.size,
    }
    lines = [
        f"{setup.scene.name}, seed {setup.seed}, started {setup.started}",
        f"Finished turns: {recording.turns} in {recording.seconds:.1f} s"
        + ("; game over" * result["game_over"]),
        *(f"  {line}" for line in recording.game.score_lines(last)),
        f"Engine: {result['engine']}",
    ]
    output.report(result, as_json, "\n".join(lines))


@app.command()
def verify(file: File, as_json: options.Json = False) -> None:
    """Simulate a recording again from its inputs, and compare. Exits 1 on a difference."""
    from sim.replay import verify as verification
    from sim.replay.fingerprint import build_fingerprint

    recording = _open(file)
    with output.progress("Verifying", len(recording.takes)) as advance:
        difference, other_engine = verification.verify(recording, advance)
    if difference is None:
        text = f"Identical, bit for bit: {recording.turns} finished turns, {recording.seconds:.1f} s."
    elif other_engine:
        text = (
            "This was recorded by another engine version or build, and this one does not repeat it. "
            f"It still plays and resumes.\nRecorded by: {other_engine}\nThis one: {build_fingerprint()}"
        )
    else:
        what = difference.piece or "the referee's findings"
        text = f"First difference: tick {difference.tick}, in turn {difference.turn}: {what}."
    result = {
        "ok": difference is None,
        "first_difference": difference._asdict() if difference and not other_engine else None,
        "other_engine": other_engine,
        "message": text,
    }
    output.report(result, as_json, text)
    raise typer.Exit(0 if difference is None else 1)


@app.command()
def export(
    file: File,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .mp4, .gif or .csv file.")],
    turn: Annotated[int | None, typer.Option(metavar="N", help="Only this turn, counted from 1.")] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="1280x720 for MP4, 640x360 for GIF.")
    ] = None,
    speed: Annotated[float, typer.Option(min=0.1, max=8, callback=options.finite, help="Of the video.")] = 1,
    quality: options.QualityChoice = Quality.AUTO,
    as_json: options.Json = False,
) -> None:
    """Write video, or every pose over time, with no display."""
    suffix = options.suffix_of(out, (*_VIDEO_FORMATS, ".csv"))
    if suffix == ".mp4" and not find_spec("av"):
        raise InputError(_NO_PYAV)
    recording = _open(file)
    if out.exists() and out.samefile(file):
        raise InputError(f"--out {out} is the recording itself. Choose another name.")
    if suffix == ".csv":
        from sim.replay.csv_export import export_csv

        with output.progress("Exporting", None):
            count = {"rows": export_csv(recording, out, turn)}
    else:
        rate, default_size = _VIDEO_FORMATS[suffix]
        from sim.replay.timeline import Timeline
        from sim.view.export.pictures import OffscreenRenderer
        from sim.view.export.video import write_gif, write_mp4

        timeline = Timeline(recording, turn)
        renderer = OffscreenRenderer(
            recording.setup.scene, recording.setup.layout, options.picture_size(size or default_size), quality
        )
        positions = timeline.sampled(rate, speed)
        with output.progress("Filming", len(positions)) as advance:
            pictures = renderer.film(timeline, positions, speed / rate, advance)
            (write_mp4 if suffix == ".mp4" else write_gif)(pictures, out, rate)
        count = {"frames": len(positions)}
    output.report({"out": str(out), **count}, as_json, f"Wrote {out}")
