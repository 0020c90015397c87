"""Makes random clicks, drags and key presses, mostly where they will do something.

The pauses are part of the random input: they vary how far the simulation has got when the next event comes.
"""

import random
from typing import NamedTuple

from tools.desktop import Window

_SIZES = ((1280, 720), (1280, 720), (800, 600), (640, 720), (1100, 500))
_WEIGHTS = {"click": 40, "drag": 20, "lift": 10, "key": 16, "wheel": 4, "resize": 1, "return": 5}
_WIDGET_SHARE = 0.5  # of the clicks and drags; the rest are on the table or anywhere
_OPEN_A_PAGE = ("Escape", "question", "l")


class Habits(NamedTuple):
    """What a random player presses, and where they point."""

    keys: tuple[str, ...]
    targets: tuple[tuple[float, float, float], ...]  # across, down and the spread, as fractions of the window
    leaving_a_page: tuple[str, ...]  # Without these keys, most of the time would be spent on pages.


PLAYING = Habits(
    (
        *"qefthrlwasdzxgbvk",
        *(
            "space",
            "Return",
            "Left",
            "Up",
            "equal",
            "minus",
            "question",
            "ctrl+z",
            "ctrl+c",
            "Delete",
            "Escape",
        ),
    ),
    ((0.5, 0.42, 0.06), (0.4, 0.5, 0.2), (0.5, 0.5, 0.4)),  # the pile, the board, and anywhere
    ("r", "Return", "space"),
)
BROWSING = Habits(
    (
        *"pniocw",
        *("Return", "Return", "Return", "Up", "Down", "Down", "Tab", "Page_Up", "Page_Down", "Home", "End"),
        *("space", "comma", "period", "bracketleft", "bracketright", "F2", "Delete", "ctrl+z", "Escape"),
    ),
    ((0.5, 0.5, 0.4),),
    ("Escape",),
)


def gesture(window: Window, habits: Habits, rng: random.Random) -> None:
    """Make one gesture in a window."""
    width, height = window.size

    def somewhere() -> tuple[float, float]:
        if rng.random() < _WIDGET_SHARE and (widgets := [each for each in window.widgets() if each.name]):
            return rng.choice(widgets).at(rng.uniform(0.05, 0.95), rng.uniform(0.05, 0.95))
        x, y, spread = rng.choice(habits.targets)
        across, down = (min(max(rng.gauss(middle, spread), 0), 0.999) for middle in (x, y))
        return across * width, down * height

    match rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]:
        case "click":
            window.click(*somewhere())
        case "drag":
            button = rng.choice((1,) * 10 + (2, 3))
            window.point(*somewhere())
            window.do("mousedown", button, "sleep", rng.uniform(0, 1.2))
            for _ in range(rng.randint(1, 4)):
                window.point(*somewhere(), rng.uniform(0, 0.4))
                if rng.random() < 0.1:
                    window.do("key", rng.choice(habits.keys))
            window.do("mouseup", button, *(("key", "space") if button > 1 else ()))
        case "lift":
            window.point(rng.gauss(0.5, 0.04) * width, rng.gauss(0.46, 0.04) * height, rng.uniform(0, 0.6))
            window.do("mousedown", 1, "sleep", rng.uniform(0.8, 1.6))
            window.glide(0, -0.3 * height, rng.uniform(0.1, 2))
            window.do("sleep", rng.uniform(0, 0.8), "mouseup", 1)
        case "key":
            window.send("key", key := rng.choice(habits.keys))
            if key in _OPEN_A_PAGE and habits is PLAYING and rng.random() < 0.7:
                window.do("key", "Escape")
        case "wheel":
            window.do("click", rng.choice((4, 5)))
        case "resize":
            window.resize(rng.choice(_SIZES))
        case "return":
            window.do("key", *habits.leaving_a_page)
