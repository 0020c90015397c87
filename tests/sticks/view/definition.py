"""The game's view, as the registry finds it."""

from sim.view.game_view import GameView
from sim.view.input.pincher_controls import PINCHER_KEYS, PincherControls
from sim.view.ui.pages import Help


class SticksControls(PincherControls):
    """The pincher, with this game's help."""

    help = Help(("Take turns to lift a stick clear of the heap. Each is a point.",), PINCHER_KEYS)


VIEW = GameView(controls=lambda scene: SticksControls)
