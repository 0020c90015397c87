"""The keys and the wheel: which action each has, its name for the player, and the events that it sends."""

import string
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

_NOTCHES_A_SECOND = 10.0  # A hand turns a wheel about this fast at most.
_BURST = 3.0  # So many notches may come at once, as they do after a slow frame.


class Binding(NamedTuple):
    """An action's default key, and its caption on the page of keys."""

    key: str  # in Panda3D's spelling
    does: str


ACTIONS = {
    "turn_left": Binding("q", "Turn left"),
    "turn_right": Binding("e", "Turn right"),
    "tilt_away": Binding("z", "Tilt away"),
    "tilt_near": Binding("x", "Tilt towards you"),
    "tilt_auto": Binding("g", "Tilt by itself"),
    "brush": Binding("b", "Brush aside"),
    "slow": Binding("shift", "Move slowly"),
    "zoom_in": Binding("=", "Zoom in, or farther"),
    "zoom_out": Binding("-", "Zoom out, or nearer"),
    "close_view": Binding("v", "Close view"),
    "hint": Binding("h", "Hint"),
    "replay": Binding("r", "Slow motion"),
    "undo": Binding("control-z", "Undo"),
    "flip": Binding("f", "Flip a piece"),
    "tip": Binding("t", "Tip a piece"),
    "duplicate": Binding("control-c", "Duplicate pieces"),
    "lock": Binding("k", "Lock pieces"),
    "remove": Binding("delete", "Delete pieces"),
    "joints": Binding("j", "Show the joints"),
    "log": Binding("l", "Show the log"),
    "reset_view": Binding("space", "Reset the view"),
    "full_screen": Binding("f11", "Full screen"),
    "pan_up": Binding("w", "Pan away"),
    "pan_left": Binding("a", "Pan left"),
    "pan_down": Binding("s", "Pan back"),
    "pan_right": Binding("d", "Pan right"),
    "circle_up": Binding("arrow_up", "Circle up"),
    "circle_left": Binding("arrow_left", "Circle left"),
    "circle_down": Binding("arrow_down", "Circle down"),
    "circle_right": Binding("arrow_right", "Circle right"),
}
# These act while their key is held. Only a single key can be polled, so they cannot have a chord.
HELD = frozenset(name for name in ACTIONS if name.startswith(("turn_", "brush", "slow", "pan_", "circle_")))
# A settings file from before these actions existed may have given their keys to others.
_ADDED_LATER = (
    "tilt_away",
    "tilt_near",
    "tilt_auto",
    "brush",
    "close_view",
    "duplicate",
    "lock",
    "remove",
    "joints",
)

_VIEWER = (",", ".", "[", "]", "page_up", "page_down", "home", "end", "c")
_RESERVED = frozenset(("escape", "enter", "f1", "/", "?", "control", "meta", *_VIEWER))
_NAMED = frozenset(
    (
        *("space", "tab", "backspace", "delete", "insert", "shift", "alt"),
        *(f"arrow_{way}" for way in ("up", "down", "left", "right")),
        *(f"f{number}" for number in range(2, 13)),
    )
)
_SPELT = {"arrow_up": "↑", "arrow_down": "↓", "arrow_left": "←", "arrow_right": "→", "=": "+", "-": "−"}
_LEFT_HAND = "qweasdzx"
_CONTROL = "control-"
_ON_A_MAC = {
    "f11": "control-meta-f",  # macOS keeps F11 for itself, and this is its own chord for full screen.
    "delete": "backspace",  # The key that is marked "delete" arrives under this name.
}
# macOS turns the wheel sideways while Shift is held.
_SHIFTED_WHEEL = {"wheel_up": "wheel_left", "wheel_down": "wheel_right"}


def spelt(key: str) -> str:
    """Return a key's name as the player is shown it, such as Ctrl+Z."""
    if key == "f11" and sys.platform == "darwin":
        return "Ctrl+Cmd+F"
    if key.startswith(_CONTROL):
        return f"Ctrl+{spelt(key.removeprefix(_CONTROL))}"
    return _SPELT.get(key, key.capitalize())


def fault(action: str, key: str) -> str | None:
    """Return why a key cannot do an action, or None if it can."""
    bare = key.removeprefix(_CONTROL)
    if key in _RESERVED:
        return f"{spelt(key).replace('_', ' ')} has a job of its own"
    if not (bare in _NAMED or (len(bare) == 1 and "!" <= bare <= "~" and not bare.isupper())):
        return "that key cannot be used"
    if bare != key and action in HELD:
        return f"“{ACTIONS[action].does}” takes a single key"
    return None


def with_spare_keys(chosen: Mapping[str, str]) -> dict[str, str]:
    """Return the player's choice of keys, with a spare key for each newer action whose own is taken."""
    taken = {*_RESERVED, *(chosen.get(name, action.key) for name, action in ACTIONS.items())}
    spare = (key for key in "1234567890" + string.ascii_lowercase if key not in taken)
    ousted = [name for name in _ADDED_LATER if name not in chosen and ACTIONS[name].key in chosen.values()]
    return {**chosen, **dict(zip(ousted, spare, strict=False))}


def for_layout(symbols: Mapping[str, str]) -> dict[str, str]:
    """Return the keys that keep the left hand's actions in their places, given each US key's symbol here.

    There are none if that would take a key from another action, as on a Dvorak keyboard.
    """
    usual = {name: action.key for name, action in ACTIONS.items()}
    moved = {name: symbols.get(key, key) for name, key in usual.items() if key in set(_LEFT_HAND)}
    moved = {name: key for name, key in moved.items() if key != usual[name]}
    is_usable = not any(fault(*each) for each in moved.items())
    return moved if is_usable and len(set((usual | moved).values())) == len(usual) else {}


def events(key: str) -> tuple[str, ...]:
    """Return the names of the events that count as a key.

    They include keys that players expect to do the same: a Mac's Cmd and delete, and the keypad's plus.
    """
    if key in _ON_A_MAC and sys.platform == "darwin":
        return key, _ON_A_MAC[key]
    if key.startswith(_CONTROL):
        return key, f"meta-{key.removeprefix(_CONTROL)}"
    return (key, "+") if key == "=" else (key,)


def event_with_shift(key: str) -> str | None:
    """Return the event that a key arrives as while Shift is held, if the system renames it."""
    wheel = key.removeprefix(_CONTROL)
    if wheel in _SHIFTED_WHEEL and sys.platform == "darwin":
        return key.replace(wheel, _SHIFTED_WHEEL[wheel])
    return None


def is_wheel(event: str) -> bool:
    """Say whether an event or a key's name is a notch of the wheel, with or without Ctrl."""
    return event.endswith(("wheel_up", "wheel_down"))


class WheelLimiter:
    """Lets through no more notches than a hand would turn.

    On macOS and Windows, Panda3D reports every scroll event of a trackpad as a whole notch, however small.
    X11 adds the small ones up first, so there all count.
    """

    def __init__(self) -> None:
        self._allowed, self._at = _BURST, time.monotonic()

    def limited(self, act: Callable[[], object]) -> Callable[[], object]:
        """Return a function to call at each notch, which calls `act` for those that count."""
        return lambda: act() if self._admits() else None

    def _admits(self) -> bool:
        now = time.monotonic()
        self._allowed, self._at = min(self._allowed + (now - self._at) * _NOTCHES_A_SECOND, _BURST), now
        if self._allowed >= 1:
            self._allowed -= 1
            return True
        return sys.platform not in ("darwin", "win32")
