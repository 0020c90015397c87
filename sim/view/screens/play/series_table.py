"""Shows the running score of a match of three games, and leads from each game to the next."""

from sim import registry
from sim.core.contest import SERIES_GAMES, GameScore, Series
from sim.core.definition import seating_of, start_game
from sim.live.protocol import MoveStarted
from sim.session.match import Match
from sim.spelling import listed
from sim.view.input.play_controls import PlayContext
from sim.view.screens.play.table import LocalTable
from sim.view.screens.screen import AppContext
from sim.view.ui import pages
from sim.view.ui.layout import Column, Icon, Page, Row, Text, Widget, place
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import CARD, FAINT, GOLD, INK, PANEL, Layer
from sim.view.window import Window

_CARD_MARGIN = (0.03, 0.25)  # The card stands above the buttons in the corner.
_CELL_WIDTH = 0.24


def verdict(series: Series) -> tuple[str, str]:
    """Return who leads a series or has won it, and a line that explains that."""
    standings, leaders = series.standings, series.leaders
    first, names = standings[0], listed(leaders)
    played = f"After game {len(series.games)} of {SERIES_GAMES}. The most points in all win the match."
    if len(standings) == 1:
        return (
            f"{first.name} has {first.points} in all.",
            f"After game {len(series.games)} of {SERIES_GAMES}.",
        )
    if not series.is_over:
        level = [each for each in standings if each.points == first.points]
        lead = first.points - standings[1].points
        return f"{first.name} leads by {lead}." if len(level) == 1 else "Level at the top!", played
    if len(leaders) > 1:
        return f"{names} share the match!", "They are level on points, and on games won."
    is_level = first.points == standings[1].points
    reason = "Level on points, so the games won decide." if is_level else "The most points in three games."
    return f"{names} wins the match!", reason


def standings_page(window: Window, series: Series, choices: Buttons) -> Page:
    """Draw each player's points in each game and in all. The points that won a game are gold."""

    def row(first: Widget, *cells: Text, colour: str | None = None) -> Row:
        return Row(first, *cells, padding=(0.03, 0.014), colour=colour)

    def cell(text: object, size: float, colour: str, bold: bool = False) -> Text:
        return Text(str(text), size, colour, align="right", bold=bold, width=_CELL_WIDTH)

    heads = [*(f"Game {number + 1}" for number in range(SERIES_GAMES)), "In all"]
    rows = [row(Widget(grow=1), *(cell(head, 0.04, FAINT) for head in heads))]
    for each in series.standings:
        has_won = series.is_over and each.name in series.leaders
        name = Row(Text(each.name, 0.052, bold=True, grow=1), Icon("trophy") if has_won else None, grow=1)
        points = [
            cell(game.points.get(each.name, "–"), 0.052, GOLD if each.name in game.winners else INK)
            for game in series.games
        ]
        to_come = (cell("–", 0.052, FAINT) for _ in range(SERIES_GAMES - len(points)))
        rows.append(row(name, *points, *to_come, cell(each.points, 0.07, INK, bold=True), colour=CARD))
    return pages.result_page(window, *verdict(series), [Column(*rows, gap=0.012)], choices)


class SeriesTable(LocalTable):
    """One game of a series. A card shows the totals, and the final page leads to the standings."""

    def __init__(self, app: AppContext, context: PlayContext, before: Series) -> None:
        super().__init__(app, context.match)
        self._context = context
        self._game = start_game(context.match.scene, 0, context.table_view.renderer.layout)
        self._before = self._now = before
        self._card = Layer(context.window)

    def destroy(self) -> None:
        """Remove the card."""
        self._card.destroy()

    def begin(self, started: MoveStarted) -> None:
        """Add this game's points so far to the totals, and show those."""
        checkpoint, game = started.checkpoint, self._game
        loser = registry.definition(self._match.scene.game).loser(checkpoint)
        self._now = self._before.after(GameScore.of(game.players(checkpoint), game.scores(checkpoint), loser))
        super().begin(started)
        self._card.destroy()
        self._card = Layer(self._context.window)
        if started.over:  # The final pages need the room.
            return
        self._card.keep_under_pages()
        totals = (
            Row(Text(each.name, 0.04, grow=1), Text(str(each.points), 0.044, bold=True))
            for each in self._now.standings
        )
        title = Text(f"Match: game {len(self._now.games)} of {SERIES_GAMES}", 0.036, GOLD, bold=True)
        card = Column(title, *totals, gap=0.004, padding=(0.028, 0.02), width=0.46, colour=PANEL)
        place(self._card, card, (-1, -1), _CARD_MARGIN)

    def final_choices(self) -> Buttons:
        """Return what the final page offers, of which the first is the standings."""
        caption = "Match result" if self._now.is_over else "Match score"
        return [(caption, self._show_standings), *self._ways_to_leave()]

    def _show_standings(self) -> None:
        over = self._now.is_over
        onward = ("New match", self._play_again) if over else ("Next game", self._play_next)
        page = standings_page(self._context.window, self._now, [onward, ("Main menu", self._app.menu)])
        self._context.open(page)

    def _play_next(self) -> None:
        self._app.play(self._match.next_in(self._now, self._next_seed))

    def _again(self) -> Match:
        return self._match.next_in(Series.new(seating_of(self._match.scene)), self._next_seed)
