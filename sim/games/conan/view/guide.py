"""Shows the lesson in the side panel, in place of the list of actions."""

from sim.games.conan.rules import Rules, State
from sim.games.conan.view import lesson
from sim.games.conan.view.action_buttons import BOTTOM, LEFT, RIGHT, TOP
from sim.games.conan.view.clicks import Clicks, Focus
from sim.games.conan.view.lesson import STEPS, LessonCard
from sim.view.input.play_controls import PlayContext
from sim.view.ui.parts import step_bar
from sim.view.ui.widgets import GOLD, Label, Layer, panel

_PAD = 0.03
BUTTONS_Y = BOTTOM + 0.075
NEXT_X = LEFT + _PAD + 0.2


class Guide:
    """The lesson's card. It is `dismissed` when the player closes it."""

    def __init__(self, context: PlayContext, rules: Rules) -> None:
        self.dismissed = False
        self.card = lesson.GOAL
        self._context, self._rules = context, rules
        self._layer = Layer(context.window)
        self._shown: LessonCard | None = None
        self._knows_the_goal = False

    def destroy(self) -> None:
        """Remove the card."""
        self._layer.destroy()

    def update(self, state: State, clicks: Clicks, focus: Focus) -> None:
        """Show the card for this state. It stays as it is while the heroes' own move plays out."""
        self._knows_the_goal |= any(hero.stance for hero in state.heroes)
        if self._knows_the_goal and self.card != lesson.DONE and (clicks.legal or state.side != "heroes"):
            self.card = lesson.card(self._rules, state, clicks, focus)
        card = self.card._replace(text=self._context.window.settings.spell(self.card.text), thing=None)
        if card != self._shown:
            self._shown = card
            self._draw(card)

    def _draw(self, card: LessonCard) -> None:
        self._layer.destroy()
        layer = self._layer = Layer(self._context.window, half_height=1)
        page, left, width = layer.anchor(1, 1), LEFT + _PAD, RIGHT - LEFT - 2 * _PAD
        panel(page, (LEFT, RIGHT, BOTTOM + 0.01, TOP), "#33242b")
        step_bar(page, (left, left + width, TOP - 0.04, TOP - 0.026), card.step, STEPS)
        Label(page, card.title, (left, TOP - 0.11), 0.052, GOLD, bold=True, fit=width)
        Label(page, card.text, (left, TOP - 0.18), 0.04, wrap=width)
        if card.step == 1:
            layer.button(page, "Next", (NEXT_X, BUTTONS_Y), 0.4, self._next, main=True)
        elif card.step > STEPS:
            layer.button(page, "Keep going", (NEXT_X, BUTTONS_Y), 0.4, self._dismiss, main=True)
        layer.button(page, "To the menu", (RIGHT - _PAD - 0.19, BUTTONS_Y), 0.38, self._context.leave)

    def _next(self) -> None:
        self._knows_the_goal = True

    def _dismiss(self) -> None:
        self.dismissed = True
