"""The colour-blind palette. Every colour that is drawn goes through `seen`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_SHARED = {
    # Good and bad news, and the marks of jaws that have no room
    "#9be88a": "#8fd0ff",
    "#ff9c85": "#ffb04a",
    "#ff4a36": "#ff9d00",
}


@dataclass
class _Palette:
    colour_blind: bool = False
    replacements: dict[str, str] = field(default_factory=_SHARED.copy)


_current = _Palette()


def choose(colour_blind: bool) -> None:
    """Switch the colour-blind palette on or off."""
    _current.colour_blind = colour_blind


def set_game_colours(replacements: Mapping[str, str]) -> None:
    """Add the replacements of the game that is being shown, in place of the last game's."""
    _current.replacements = {**_SHARED, **replacements}


def seen(colour: str) -> str:
    """Return the colour to draw for `#rrggbb` or `#rrggbbaa`, keeping its opacity."""
    if not _current.colour_blind:
        return colour
    return _current.replacements.get(colour[:7], colour[:7]) + colour[7:]
