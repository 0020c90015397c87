"""Each person's record over the finished games in the library."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sim import registry
from sim.core.definition import PlayerFigure
from sim.replay.library.summary import SeatSummary, Summary


class PlayerRecord(NamedTuple):
    """What one person has done. A figure is missing if they have finished no game that has it."""

    name: str
    games: int
    wins: int
    figures: dict[str, float]

    def cells(self, figures: Sequence[PlayerFigure]) -> list[str]:
        """Return the record as text, in the order of `heads`."""
        values = (self.figures.get(figure.key) for figure in figures)
        shown = ("–" if value is None else f"{round(value, 1):g}" for value in values)
        return [self.name, str(self.games), str(self.wins), *shown]


def heads(figures: Sequence[PlayerFigure]) -> list[str]:
    """Return the headings of a table of records."""
    return ["Player", "Games", "Wins", *(figure.label for figure in figures)]


def figures_of(summaries: Iterable[Summary]) -> list[PlayerFigure]:
    """Return the figures that these recordings' games keep for a player."""
    games = sorted({summary.game for summary in summaries})
    return [figure for game in games for figure in registry.definition(game).player_figures]


def player_records(summaries: Sequence[Summary]) -> list[PlayerRecord]:
    """Return a record for each person who has finished a game, those with the most wins first.

    Names that differ only in case are one person's, spelt as in the first of the summaries. Bots have none.
    """
    played: dict[str, list[tuple[SeatSummary, bool]]] = {}
    for summary in summaries:
        winners = summary.winners
        for seat in summary.seats if summary.game_over else ():
            if not seat.bot:
                played.setdefault(seat.name.casefold(), []).append((seat, seat in winners))
    figures, records = figures_of(summaries), []
    for games in played.values():
        combined = {
            figure.key: figure.combine(values)
            for figure in figures
            if (values := [seat.figures[figure.key] for seat, _ in games if figure.key in seat.figures])
        }
        records.append(PlayerRecord(games[0][0].name, len(games), sum(won for _, won in games), combined))
    return sorted(records, key=lambda record: (-record.wins, -record.games, record.name.casefold()))
