"""Summarises each recording for a list of games, and each person's record over those games."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from sim import registry
from sim.core.contest import SERIES_GAMES, Series
from sim.core.definition import PlayerFigure
from sim.core.records import Player
from sim.errors import RecordingError
from sim.frozen import Frozen
from sim.replay.recording import Recording, open_checkpoints


class SeatSummary(Player):
    """A player, and how the game has gone for them."""

    score: int
    figures: dict[str, float]  # The keys are those of `GameDef.player_figures`.
    has_lost: bool = False  # A game may be lost whatever the score.


class Summary(Frozen):
    """The players and the result of a recorded game."""

    game: str
    scene: str
    started: str  # ISO 8601, as recorded
    turns: int
    game_over: bool
    can_continue: bool
    seats: tuple[SeatSummary, ...]
    score_lines: tuple[str, ...]
    # The same for a copy of the file, a guest's included, and different once play has gone on.
    digest: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    series: Series | None = None  # This holds the games before this one.

    @classmethod
    def of(cls, recording: Recording) -> "Summary":
        """Return the summary of a recording."""
        setup, game, history = recording.setup, recording.game, recording.history
        last, definition = history[-1], registry.definition(setup.scene.game)
        seats = (
            SeatSummary(
                name=player.name,
                bot=player.bot,
                score=score,
                figures={figure.key: figure.measure(history, seat) for figure in definition.player_figures},
                has_lost=seat == definition.loser(last),
            )
            for seat, (player, score) in enumerate(zip(game.players(last), game.scores(last), strict=True))
        )
        starts = (f"{take.start.tick} {take.start.checkpoint.model_dump_json()}" for take in recording.takes)
        identity = "\n".join([setup.started_in_utc, str(setup.seed), setup.scene.name, *starts])
        return cls(
            game=setup.scene.game,
            scene=setup.scene.name,
            started=setup.started,
            turns=recording.turns,
            game_over=game.is_over(last),
            can_continue=not (game.is_over(last) or setup.disturbance),
            seats=tuple(seats),
            score_lines=tuple(game.score_lines(last)),
            digest=hashlib.sha256(identity.encode()).hexdigest()[:20],
            series=setup.contest.series,
        )

    @property
    def title(self) -> str:
        """The scene's name, after the game's if it is only a difficulty's, and then its place in a series."""
        levels = (level.label for each in registry.FEATURED for level in each.difficulties)
        name = f"{registry.title(self.game)} · {self.scene}" if self.scene in levels else self.scene
        return f"{name} · game {len(self.series.games) + 1} of {SERIES_GAMES}" if self.series else name

    @property
    def standing(self) -> str:
        """The players and their scores, on one line."""
        return " · ".join(self.score_lines) or "Free play" * self.can_continue

    @property
    def winners(self) -> list[SeatSummary]:
        """Those who have won. A game that is played alone has none."""
        contested = self.game_over and len(self.seats) > 1
        standing = [seat for seat in self.seats if contested and not seat.has_lost]
        return [seat for seat in standing if seat.score == max(each.score for each in standing)]

    @property
    def result(self) -> str:
        """Who has won, or else how far the game has got, in a few words."""
        if names := list(dict.fromkeys(seat.name for seat in self.winners)):
            metrics = registry.definition(self.game).game_metrics if len(names) > 1 else None
            has_won = len(names) == 1 or (metrics and metrics.two_sides)
            return f"{' and '.join(names)} {'won' if has_won else 'tied'}"
        if self.game_over:
            return "Finished"
        if not self.can_continue:
            return "A test from the lab"
        if self.seats:
            return f"In turn {self.turns + 1}"
        return f"{self.turns or 'No'} move{'s' * (self.turns != 1)}"


def summarise(path: Path) -> Summary | str:
    """Return the summary of a recording's file, or the reason why it cannot be used."""
    try:
        return Summary.of(open_checkpoints(path))
    except RecordingError as error:
        return str(error).replace(str(path), path.name)
    except ValueError:  # A player's figure has read a checkpoint that was not checked.
        return f"{path.name} is damaged: its contents fail their checks. Use another copy."


def local_time(seconds: float) -> str:
    """Return a time since 1970 as a date and an hour in the user's zone, such as 3 May 2026, 14:05."""
    try:
        moment = datetime.fromtimestamp(seconds)
    except (OverflowError, OSError, ValueError):  # A file's time can be set to anything.
        return "No date"
    return f"{moment.day} {moment:%b %Y, %H:%M}"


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
        # Someone who had several seats has played one game, and counts by the best of them.
        by_name = {seat.name: seat for seat in sorted(summary.seats, key=lambda seat: seat.score)}
        for seat in by_name.values() if summary.game_over else ():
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
