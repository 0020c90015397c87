"""The actions whose keys can be changed, and how keys are spelt for the player."""

from typing import NamedTuple


class Binding(NamedTuple):
    """An action's default key, and its caption on the page of keys."""

    key: str  # until the player chooses another; as Panda3D names it
    does: str


ACTIONS = {
    "turn_left": Binding("q", "Turn left"),
    "turn_right": Binding("e", "Turn right"),
    "slow": Binding("shift", "Move slowly"),
    "zoom_in": Binding("=", "Zoom in, or farther"),
    "zoom_out": Binding("-", "Zoom out, or nearer"),
    "flip": Binding("f", "Flip a piece"),
    "tip": Binding("t", "Tip a piece"),
    "hint": Binding("h", "Hint"),
    "replay": Binding("r", "Slow motion"),
    "log": Binding("l", "Show the log"),
    "undo": Binding("control-z", "Undo"),
    "pan_up": Binding("w", "Pan away"),
    "pan_left": Binding("a", "Pan left"),
    "pan_down": Binding("s", "Pan back"),
    "pan_right": Binding("d", "Pan right"),
    "circle_up": Binding("arrow_up", "Circle up"),
    "circle_left": Binding("arrow_left", "Circle left"),
    "circle_down": Binding("arrow_down", "Circle down"),
    "circle_right": Binding("arrow_right", "Circle right"),
    "reset_view": Binding("space", "Reset the view"),
    "full_screen": Binding("f11", "Full screen"),
}
# These act for as long as their key is down, which is asked of one key and not of a chord.
HELD = frozenset(name for name in ACTIONS if name.startswith(("turn_", "slow", "pan_", "circle_")))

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
_CONTROL = "control-"


def spelt(key: str) -> str:
    """Return a key's name as the player is shown it, such as Ctrl+Z."""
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


def events(key: str) -> tuple[str, ...]:
    """Return the names of the events that count as a key.

    They include keys that players expect to do the same: Cmd on a Mac, and the keypad's plus.
    """
    if key.startswith(_CONTROL):
        return key, f"meta-{key.removeprefix(_CONTROL)}"
    return (key, "+") if key == "=" else (key,)
