"""Conan's controls with no referee: carry any piece, and throw any dice."""

from functools import partial

from sim.core.inputs import Throw
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.table.free_mode import DICE_OF_A_COLOUR
from sim.games.conan.table.pieces import DIE, DIE_COLOURS, MODEL, named
from sim.games.conan.view.free_kit import ConanKit
from sim.live.protocol import PlayInput
from sim.view.input.free_table import FreeTableControls
from sim.view.input.play_controls import PlayContext
from sim.view.ui.widgets import DARK, GOLD, PANEL, Label, panel


class FreeConanControls(FreeTableControls):
    """Adds a panel for choosing and throwing dice to the free table's controls."""

    def __init__(self, context: PlayContext) -> None:
        scene, layout = context.match.scene, context.table_view.renderer.layout
        assert isinstance(scene, ConanScene), "these are Conan's controls"
        super().__init__(context, ConanKit(scene, layout))
        self.carrier.upright = layout.names(MODEL)
        self._counts = dict.fromkeys(DIE_COLOURS, 1)
        self._labels: dict[str, Label] = {}
        corner = self.players_corner(1, 0)
        panel(corner, (-0.45, -0.03, -0.24, 0.24), PANEL)
        for row, (colour, paint) in enumerate(DIE_COLOURS.items()):
            y = 0.17 - 0.11 * row
            panel(corner, (-0.285, -0.195, y - 0.045, y + 0.045), paint, 0.014)
            self._labels[colour] = Label(
                corner, "1", (-0.24, y - 0.018), 0.052, DARK, align="centre", bold=True
            )
            context.hud.button(corner, "−", (-0.37, y), 0.11, partial(self._count, colour, -1))
            context.hud.button(corner, "+", (-0.11, y), 0.11, partial(self._count, colour, 1))
        context.hud.button(corner, "Throw", (-0.24, -0.17), 0.37, self._throw, main=True)

    def _count(self, colour: str, change: int) -> None:
        self._counts[colour] = min(max(self._counts[colour] + change, 0), DICE_OF_A_COLOUR)
        self._labels[colour].say(str(self._counts[colour]))

    def _throw(self) -> None:
        if self.frame:
            free = self.selection.loose(self.frame.poses)
            dice = [
                name
                for colour, count in self._counts.items()
                for name in [each for each in free if each.startswith(named(DIE, colour))][:count]
            ]
            if len(dice) < sum(self._counts.values()):
                self.context.say("Too few dice are loose on the table. Add or unlock some.", GOLD)
            else:
                self.context.send(PlayInput(self.frame.move, Throw(dice=tuple(dice))))
