"""Makes the game's keys reachable on any keyboard layout."""

import string

from direct.showbase.DirectObject import DirectObject
from direct.showbase.MessengerGlobal import messenger
from panda3d.core import ButtonThrower, GraphicsWindow

_SIGNS = ",.[]=-"
_CHORD_KEYS = ("control", "meta")


class Keyboard:
    """Sends the events of keys that a layout lacks.

    Panda3D names a key by its unshifted symbol, and has no name for one such as й or ü. Such a key counts as
    the one in its place on a US keyboard, and a sign that needs Shift or AltGr counts when it is typed.
    """

    def __init__(self, window: GraphicsWindow, thrower: ButtonThrower) -> None:
        layout = window.get_keyboard_map()
        named = (
            (layout.get_raw_button(n), layout.get_mapped_button(n)) for n in range(layout.get_num_buttons())
        )
        self.symbols = {place.name: symbol.name for place, symbol in named if symbol}  # by place
        self.held: set[str] = set()  # of the keys that are followed here
        self._thrower = thrower
        self._events = DirectObject()
        if self.symbols:  # a system that does not tell its layout keeps its own names
            self._events.accept("keystroke", self._typed)
            for key in {*string.ascii_lowercase, *_SIGNS}.difference(self.symbols):
                self._events.accept(f"raw-{key}", self._pressed, [key])
                self._events.accept(f"raw-{key}-up", self.held.discard, [key])
            for key in _CHORD_KEYS:  # followed by their events, since a slow frame may outlast a press
                self._events.accept(key, self.held.add, [key])
                self._events.accept(f"{key}-up", self.held.discard, [key])

    def _typed(self, letter: str) -> None:
        if letter in _SIGNS and letter not in self.symbols.values():
            self._send(letter)

    def _pressed(self, key: str) -> None:
        self.held.add(key)
        self._send("".join(f"{each}-" for each in _CHORD_KEYS if each in self.held) + key)

    def _send(self, key: str) -> None:
        if listening := self._thrower.get_button_down_event():  # the settings are waiting for any key
            messenger.send(listening, [key])
        else:
            messenger.send(key)
