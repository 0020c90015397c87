"""The commands that list recordings, and read one."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim.cli import options, output
from sim.cli.options import Quality
from sim.errors import InputError
from sim.view.display import require_display

if TYPE_CHECKING:
    from sim.replay.library.catalogue import Item
    from sim.replay.recording import Recording

_FILES_A_WORKER = 100  # Reading fewer takes less time than starting a process.

app = typer.Typer(help="Watch, summarise, verify or export a recording.", rich_markup_mode=None)

File = Annotated[Path, typer.Argument(metavar="FILE", help="A recording (.mcap).")]

_VIDEO_SIZES = {".mp4": "1280x720", ".gif": "640x360"}


@app.command("list")
def list_recordings(as_json: options.Json = False) -> None:
    """List the recordings in your data folder, and each player's record."""
    from sim.replay import storage
    from sim.replay.library.summary import figures_of, heads, player_records

    items = _read_all()
    summaries = [item.summary for item in items if item.summary]
    records, figures = player_records(summaries), figures_of(summaries)
    result = {
        "folder": str(storage.recordings_folder()),
        "recordings": list(map(_fields, items)),
        "players": [
            {"name": record.name, "games": record.games, "wins": record.wins, **record.figures}
            for record in records
        ],
    }
    parts = [f"{len(items) or 'No'} recording{'s' * (len(items) != 1)} in {result['folder']}"]
    if items:
        parts.append(output.table(["File", "Last played", "Scene", "Players", "Result"], map(_row, items)))
    if records:
        parts.append(output.table(heads(figures), (record.cells(figures) for record in records)))
    output.report(result, as_json, "\n\n".join(parts))


def _read_all() -> "list[Item]":
    from sim.lab.run.workers import local_workers
    from sim.replay.library.catalogue import Catalogue
    from sim.replay.library.summary import summarise

    catalogue = Catalogue()
    unread = [item for item in catalogue.kept if item.unread]
    try:
        with (
            local_workers(None, len(unread) // _FILES_A_WORKER) as workers,
            output.progress("Reading", len(unread)) as advance,
        ):
            for item, found in zip(unread, workers(summarise, [item.path for item in unread]), strict=True):
                item.learn(found)
                advance()
    finally:
        catalogue.save()
    return catalogue.kept


def _fields(item: "Item") -> dict[str, object]:
    """Return an item's JSON. A damaged file has every key, with null for what cannot be known."""
    summary = item.summary
    keys = ("game", "scene", "started", "turns", "game_over", "result")
    return {
        "path": str(item.path),
        "title": item.title,
        **{key: getattr(summary, key) if summary else None for key in keys},
        "can_continue": item.can_continue if summary else None,
        "in_use": item.in_use,
        "players": [
            {"name": seat.name, "bot": seat.bot, "score": seat.score, "won": seat in summary.winners}
            for seat in summary.seats
        ]
        if summary
        else [],
        "damaged": not summary,
        "problem": item.problem or None,
    }


def _row(item: "Item") -> list[str]:
    from sim.replay.library.summary import local_time

    summary = item.summary
    about = (summary.scene, summary.standing, summary.result) if summary else ("", "", "Damaged")
    cells = (item.path.name, local_time(item.modified_ns / 1e9), *about)
    return [output.printable(cell).replace("\n", " ") for cell in cells]


def _open(file: Path) -> "Recording":
    from sim.replay.recording import open_recording
    from sim.replay.storage import is_in_use

    recording = open_recording(file)
    if not recording.complete:
        state = "still being played" if is_in_use(file) else "cut off"
        output.warn(
            f"{file} is {state}. It holds {recording.turns} finished turns and {recording.seconds:.1f} s."
        )
    return recording


@app.command()
def view(file: File, quality: options.SavedQuality = None) -> None:
    """Watch a recording in a window."""
    recording = _open(file)
    require_display()
    from sim.view.app import App

    application = App(quality)
    application.watch(recording)
    application.run()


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
            f"It still plays and resumes.\nRecorded by: {other_engine}\n"
            f"This one: {build_fingerprint(recording.scene.physics.engine)}"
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


def _seconds(text: str) -> float:
    """Return a time that is given as seconds, or as minutes and seconds as the viewer shows it."""
    found = re.fullmatch(r"(?:(\d{1,9}):)?(\d{1,12}(?:[.,]\d*)?|[.,]\d+)", text.strip())
    if not found:
        raise typer.BadParameter("give a time such as 65.5 or 1:05.5.")
    return 60 * int(found[1] or 0) + float(found[2].replace(",", "."))


@app.command()
def export(
    file: File,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .mp4, .gif, .glb or .csv file.")],
    turn: Annotated[int | None, typer.Option(metavar="N", help="Only this turn, counted from 1.")] = None,
    from_s: Annotated[
        float | None,
        typer.Option("--from", metavar="S", parser=_seconds, help="Start at this second of the recording."),
    ] = None,
    to_s: Annotated[
        float | None, typer.Option("--to", metavar="S", parser=_seconds, help="End at this second.")
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="1280x720 for MP4, 640x360 for GIF.")
    ] = None,
    speed: Annotated[float, typer.Option(min=0.1, max=8, callback=options.finite, help="Of the video.")] = 1,
    slow_motion: Annotated[bool, typer.Option("--slow-motion", help="Slow each catch and fall.")] = False,
    motion: Annotated[bool, typer.Option(help="Let the camera and the dragon move.")] = True,
    quality: options.QualityChoice = Quality.AUTO,
    as_json: options.Json = False,
) -> None:
    """Write video, an animated glTF, or every pose over time, with no display."""
    from sim.replay.excerpt import excerpt_of

    suffix = options.suffix_of(out, (*_VIDEO_SIZES, ".glb", ".csv"))
    excerpt = excerpt_of(_open(file), turn, from_s, to_s)
    if os.path.exists(out) and out.samefile(file):  # noqa: PTH110 (Path.exists raises if the name is too long)
        raise InputError(f"--out {out} is the recording itself. Choose another name.")
    if suffix == ".csv":
        from sim.replay.excerpt import export_csv

        with output.progress("Exporting", None):
            count = {"rows": export_csv(excerpt, out)}
    elif suffix == ".glb":
        from sim.view.export.gltf import export_gltf

        with output.progress("Exporting", None):
            count = {"keys": export_gltf(excerpt, out)}
    else:
        from sim.view.export.video import Film

        film = Film(excerpt, out, speed, linger=to_s is None, dwell=slow_motion)
        with output.progress("Filming", film.frames) as advance:
            film.shoot(options.picture_size(size or _VIDEO_SIZES[suffix]), quality, advance, motion=motion)
        count = {"frames": film.frames}
    output.report({"out": str(out), **count}, as_json, f"Wrote {out}")
