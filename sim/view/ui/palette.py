"""Other colours for those who confuse red and green. Everything that is drawn asks here."""

_SAFE = {
    # Lizards: red, green and purple
    "#e8392f": "#c24a00",
    "#74d12c": "#f4f4f4",
    "#ab52e6": "#cc79a7",
    # Hints: safe, stuck and costly
    "#35e06b": "#3aa0ff",
    "#4f86e8": "#ffffff",
    "#e8281e": "#ff9d00",
    # The third and fourth seats
    "#ff6fb5": "#fff04a",
    "#45e0d2": "#56a8ff",
    # Good and bad news, and the marks of jaws that have no room
    "#9be88a": "#8fd0ff",
    "#ff9c85": "#ffb04a",
    "#ff4a36": "#ff9d00",
    # Conan: an area that is free to reach, and the red and yellow dice
    "#7dff8a": "#56b4ff",
    "#cf2f28": "#8f1410",
    "#f5d636": "#fff3a0",
}
_in_use: dict[str, str] = {}


def choose(colour_blind: bool) -> None:
    _in_use.clear()
    _in_use.update(_SAFE if colour_blind else {})


def seen(colour: str) -> str:
    return _in_use.get(colour[:7], colour[:7]) + colour[7:]
