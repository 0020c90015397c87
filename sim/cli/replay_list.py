"""The command that lists the recordings in the data folder."""

from typing import TYPE_CHECKING

from sim.cli import options, output

if TYPE_CHECKING:
    from sim.replay.library.catalogue import Item


def list_recordings(as_json: options.Json = False) -> None:
    """List the recordings in your data folder, and each player's record."""
    from sim.replay import storage
    from sim.replay.library.player_records import figures_of, heads, player_records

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
    from sim.replay.library.catalogue import Catalogue
    from sim.replay.library.summary import summarise

    catalogue = Catalogue()
    unread = [item for item in catalogue.kept if item.unread]
    try:
        with output.progress("Reading", len(unread)) as advance:
            for item in unread:
                item.learn(summarise(item.path))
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
