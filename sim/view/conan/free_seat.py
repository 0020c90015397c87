"""Playing Conan with no referee: the free hand, and a way to throw any dice."""

from functools import partial

from sim.games.conan.free import DICE_OF_A_COLOUR
from sim.games.game import Throw
from sim.live.messages import Act
from sim.scene.conan_pieces import DIE_COLOURS, MODEL, die
from sim.view.free_seat import FreeSeat
from sim.view.seat import Desk
from sim.view.widgets import DARK, PANEL, Label, panel


class FreeConanSeat(FreeSeat):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.hand.upright = desk.tableau.stage.layout.names(MODEL)
        self._counts = dict.fromkeys(DIE_COLOURS, 1)
        self._labels: dict[str, Label] = {}
        corner = desk.hud.anchor(1, 0)
        panel(corner, (-0.45, -0.03, -0.24, 0.24), PANEL)
        for row, (colour, paint) in enumerate(DIE_COLOURS.items()):
            y = 0.17 - 0.11 * row
            panel(corner, (-0.285, -0.195, y - 0.045, y + 0.045), paint, 0.014)
            self._labels[colour] = Label(
                corner, "1", (-0.24, y - 0.018), 0.052, DARK, align="centre", bold=True
            )
            desk.hud.button(corner, "−", (-0.37, y), 0.11, partial(self._count, colour, -1))
            desk.hud.button(corner, "+", (-0.11, y), 0.11, partial(self._count, colour, 1))
        desk.hud.button(corner, "Throw", (-0.24, -0.17), 0.37, self._throw, main=True)

    def _count(self, colour: str, change: int) -> None:
        self._counts[colour] = min(max(self._counts[colour] + change, 0), DICE_OF_A_COLOUR)
        self._labels[colour].say(str(self._counts[colour]))

    def _throw(self) -> None:
        dice = tuple(die(colour, number) for colour, count in self._counts.items() for number in range(count))
        if self.frame:
            self.desk.send(Act(self.frame.move, Throw(dice=dice)))
