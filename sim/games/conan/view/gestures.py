"""Tells clicks from drags, and a click that is meant from one that only repeats the last."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from PIL import Image

from sim.engine.geometry import Array
from sim.games.conan.rules import Kind
from sim.games.conan.view.hud.pixel_layer import PixelLayer
from sim.games.conan.view.input.offers import ClickPlan
from sim.view.input.devices import MouseAndKeys
from sim.view.ui.layout import Row
from sim.view.window import Window

_CARD_HEIGHT = 0.14


class Gesture(NamedTuple):
    """A press and a release of the left button: where each was, and what was pressed on."""

    thing: str | None
    start: Array
    end: Array
    dragged: bool


class Gestures:
    """Follows the left button. `pressed` is the thing on which it is being held down."""

    def __init__(self, window: Window) -> None:
        self.pressed: str | None = None
        self.dragging = False
        self._input = MouseAndKeys(window)
        self._events: deque[tuple[bool, Array, int]] = deque()
        self._decision = self._pressed_in = 0
        self._start: Array | None = None
        self._input.on("mouse1", self._button, True)
        self._input.on("mouse1-up", self._button, False)
        self._layer = PixelLayer(window, "dragged card")
        self._layer.root.set_bin("gui-popup", 1)

    def destroy(self) -> None:
        """Stop listening to the mouse."""
        self._input.destroy()
        self._layer.destroy()

    def forget(self) -> None:
        """Forget any press, so that its release does nothing."""
        self._events.clear()
        self._release()

    def next_decision(self) -> None:
        """Let no press so far count as a click, since it was meant for the last decision. A drag goes on."""
        self._decision += 1

    def finished(self, thing_at: Callable[[Array], str | None]) -> Iterator[Gesture]:
        """Yield the gestures that have ended since the last call."""
        while self._events:
            down, pixel, decision = self._events.popleft()
            if down:
                self._release()
                self._start, self.pressed, self._pressed_in = pixel, thing_at(pixel), decision
            elif self._start is not None:
                gesture = Gesture(self.pressed, self._start, pixel, self._has_moved(pixel))
                self._release()
                if gesture.dragged or self._pressed_in == self._decision:
                    yield gesture
        self.dragging = self._has_moved(self._input.pixel())

    def carry(self, picture: Callable[[], Image.Image]) -> None:
        """Keep the picture of a card at the pointer, until the button is released."""
        if not self._layer.root.get_num_children():
            self._layer.draw(Row(self._layer.picture(picture(), _CARD_HEIGHT), padding=0.02))
        self._layer.move(self._layer.root, *self._layer.place_of(self._input.pixel().tolist()))

    def _button(self, down: bool) -> None:
        self._events.append((down, self._input.pixel(), self._decision))

    def _has_moved(self, pixel: Array) -> bool:
        return self.dragging or (self._start is not None and self._input.is_drag(self._start, pixel))

    def _release(self) -> None:
        self.pressed, self._start, self.dragging = None, None, False
        self._layer.root.get_children().detach()


class RepeatedClicks:
    """Keeps a click from taking an action that has come under the pointer since the click before.

    Until the pointer moves, only the same sort of action at the same cost can be taken again.
    """

    def __init__(self, is_apart: Callable[[Array, Array], bool]) -> None:
        self._is_apart = is_apart
        self._clicked_at: Array | None = None  # It is None once the pointer has moved away.
        self._meant: object = None

    def follow(self, pointer: Array) -> None:
        """Take in where the pointer is."""
        if self._clicked_at is not None and self._is_apart(self._clicked_at, pointer):
            self._clicked_at = None

    def allows(self, pointer: Array, plan: ClickPlan | None) -> bool:
        """Take in a click and any plan that it would commit to, and say whether it may."""
        self.follow(pointer)
        meant = plan and (plan.action.kind, plan.action.gems, plan.action.tile, plan.move, plan.together)
        if (
            plan
            and self._clicked_at is not None
            and (meant != self._meant or plan.action.kind == Kind.END_TURN)
        ):
            return False
        self._clicked_at, self._meant = pointer, meant
        return True
