"""A card for each player, on their side of the window, and whose turn it is."""

from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.view.sides import SEAT_COLOURS, corner_of
from sim.games.dreaming_dragon.wording import counted
from sim.view.ui.widgets import DARK, FAINT, GOLD, PANEL, Label, Layer, Pill, panel
from sim.view.window import Window

_WIDTH, _HEIGHT, _MARGIN = 0.62, 0.165, 0.03


def _whose(state: State) -> str:
    name = state.seats[state.mover].name
    return f"{name} places an egg" if state.laying else f"{name}’s turn"


class Scoreboard:
    """The players' cards, and the lines that say whose turn it is and what is left."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._layer = Layer(window)
        self._shown: State | None = None
        self._colour_blind = False

    def destroy(self) -> None:
        """Remove the scoreboard from the window."""
        self._layer.destroy()

    def show(self, state: State) -> None:
        """Draw a state, unless it is drawn already in the palette that is in use."""
        if state is self._shown and self._colour_blind == self._window.settings.colour_blind:
            return
        self._shown, self._colour_blind = state, self._window.settings.colour_blind
        self._layer.destroy()
        self._layer = Layer(self._window)
        self._layer.root.set_bin("background", 0)  # under any page that is open
        corners = [corner_of(seat, len(state.seats)) for seat in range(len(state.seats))]
        for seat, (side, depth) in enumerate(corners):
            self._card(state, seat, side, row=int(depth < 0 and (side, 1) in corners))
        top = self._layer.anchor(0, 1)
        if state.over:
            Pill(top, -0.095, 0.052, 1.25, bold=True).say("Game over", GOLD)
        else:
            whose = _whose(state)
            Pill(top, -0.095, 0.052 * min(30 / len(whose), 1), 1.9, bold=True).say(
                whose, SEAT_COLOURS[state.mover]
            )
        left = f"{counted(state.lizards_left, 'lizard')} and {counted(state.eggs_left, 'egg')} left"
        if state.laying:
            left = f"{counted(len(state.laying.waiting), 'egg')} to place"
        Pill(top, -0.178, 0.034, 1.25).say(
            left + f" · {state.boxed_lizards} in the box" * bool(state.boxed_lizards)
        )

    def _card(self, state: State, seat: int, side: int, row: int) -> None:
        player, colour = state.seats[seat], SEAT_COLOURS[seat]
        card = self._layer.anchor(side, 1).attach_new_node("card")
        card.set_pos(_MARGIN if side < 0 else -_MARGIN - _WIDTH, 0, -_MARGIN - row * (_HEIGHT + 0.022))
        if seat == state.mover and not state.over:
            panel(card, (-0.007, _WIDTH + 0.007, -_HEIGHT - 0.007, 0.007), colour, 0.029)
        panel(card, (0, _WIDTH, -_HEIGHT, 0), DARK if seat == state.mover else PANEL)
        Label(card, player.name, (0.03, -0.066), 0.05, colour, bold=True, fit=0.42)
        takings = f"{counted(len(player.lizards), 'lizard')} · {counted(len(player.eggs), 'egg')}"
        Label(card, takings, (0.03, -0.128), 0.039, FAINT)
        Label(card, str(player.score), (_WIDTH - 0.028, -0.116), 0.095, align="right", bold=True)
