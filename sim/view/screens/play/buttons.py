"""The buttons at the foot of the play screen."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim.view.ui.widgets import Layer

HEIGHT = 0.22


class ButtonActions(NamedTuple):
    """What the buttons do."""

    menu: Callable[[], object]
    help: Callable[[], object]
    undo: Callable[[], object]
    replay: Callable[[int], object]  # is given -1 for an earlier move, and 1 for a later one
    save_video: Callable[[], object]


class PlayButtons:
    """Menu, Help, Replay and Undo, and the buttons that come and go with the slow motion."""

    def __init__(self, hud: Layer, actions: ButtonActions) -> None:
        left, right, earlier = hud.anchor(-1, -1), hud.anchor(1, -1), partial(actions.replay, -1)
        self._steps = hud.anchor(0, -1).attach_new_node("slow motion")
        self._saving = left.attach_new_node("save")
        hud.button(left, "Menu", (0.14, 0.075), 0.22, actions.menu)
        hud.button(left, "Help", (0.38, 0.075), 0.22, actions.help)
        self._save_caption = hud.button(self._saving, "", (0.26, 0.175), 0.46, actions.save_video)
        hud.button(right, "Replay", (-0.38, 0.075), 0.22, earlier)
        hud.button(right, "Undo", (-0.14, 0.075), 0.22, actions.undo)
        hud.button(self._steps, "‹ Earlier", (-0.15, 0.185), 0.28, earlier)
        hud.button(self._steps, "Later ›", (0.15, 0.185), 0.28, partial(actions.replay, 1))

    def show(self, in_slow_motion: bool, can_save: bool) -> None:
        """Show the buttons that apply."""
        self._steps.show() if in_slow_motion else self._steps.hide()
        self._saving.show() if can_save else self._saving.hide()
        self._save_caption.say(f"Video of {'this' if in_slow_motion else 'last'} move")
