"""The page of the ladder of solo challenges."""

from functools import partial

from sim.core.players import usual_name
from sim.session.ladder import OPEN_AT_ONCE, Challenge, Progress, ladder, load_progress
from sim.view.screens.menu.page import Menu, MenuPage
from sim.view.ui.fonts import Face
from sim.view.ui.layout import Button, Column, Icon, Page, Row, Text, Tile, Widget, page_title, spring
from sim.view.ui.widgets import BAD, BUTTON, CARD, DARK, FAINT, GOLD, INK, PAPER, SEPIA

_COLUMNS = 3
_CARD_WIDTH, _CARD_HEIGHT, _GAP = 0.78, 0.31, 0.024
_RULES = (
    "Play alone, with no hints or undo, and score par or better. A lizard is a point, and an egg costs one. "
    f"The first {OPEN_AT_ONCE} that you have not passed are open."
)


class ChallengesPage(MenuPage):
    """A card for each challenge: green once it is passed, paper while it is open, and dark until then."""

    title = "Challenges"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._progress, fault = load_progress()
        self.notice = (fault, BAD)

    def draw(self, page: Page) -> None:
        """Draw the cards in rows, with the focus on the first that is still to be passed."""
        progress, (notice, colour) = self._progress, self.notice
        cards = [self._card(number, each) for number, each in enumerate(ladder().challenges, 1)]
        rows = (Row(*cards[first : first + _COLUMNS], gap=_GAP) for first in range(0, len(cards), _COLUMNS))
        title = page_title("Challenges", "trophy")
        title.grow = 1
        words = Text(notice or _RULES, 0.036, colour if notice else FAINT, wrap=True, grow=1)
        page.show(
            Row(title, Text(progress.tally, 0.048, bold=True), gap=0.04),
            Column(*rows, gap=_GAP),
            Row(Button("Back", self.back, 0.44), words, gap=0.05),
            width=_COLUMNS * (_CARD_WIDTH + _GAP) - _GAP + 0.16,
            gap=0.034,
        )

    def _card(self, number: int, challenge: Challenge) -> Widget:
        progress = self._progress
        if not progress.is_open(challenge):
            return _face(number, challenge, progress, "lock", (FAINT, FAINT + "b0", FAINT + "b0"), CARD)
        is_passed, start = challenge.key in progress.passed, partial(self.change, self._start, challenge)
        icon, inks = ("trophy", (INK, PAPER, GOLD)) if is_passed else (challenge.icon, (DARK, SEPIA, SEPIA))
        face = _face(number, challenge, progress, icon, inks)
        return Tile(challenge.title, face, start, BUTTON if is_passed else PAPER, main=not is_passed)

    def _start(self, challenge: Challenge) -> None:
        self.menu.app.play(challenge.match(self.menu.state.own_name() or usual_name(0)))
        self.menu.state.on_the_ladder = True


def _face(
    number: int,
    challenge: Challenge,
    progress: Progress,
    icon: str,
    inks: tuple[str, str, str],
    colour: str | None = None,
) -> Column:
    """Return what a card shows. The inks are those of the title, the small text, and the icon and par."""
    strong, small, accent = inks
    best = progress.best.get(challenge.key)
    title = Text(f"{number}. {challenge.title}", 0.058, strong, face=Face.DISPLAY, grow=1)
    return Column(
        Row(title, Icon(icon, 0.06, accent)),
        Text(challenge.about, 0.039, small, wrap=True),
        spring(),
        Text(f"Par {challenge.par}" + f" · Your best {best}" * (best is not None), 0.038, accent, bold=True),
        gap=0.004,
        padding=(0.03, 0.02),
        width=_CARD_WIDTH,
        height=_CARD_HEIGHT,
        colour=colour,
    )
