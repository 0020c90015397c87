"""The sleeping dragon, without its back. Its spine runs along X, and it curls toward the players at -Y."""

from functools import cache

import numpy as np

from tools.art.colliders import fit_hull
from tools.art.dragon import body, head, wings
from tools.art.dragon.figure import Figure
from tools.art.model import Model
from tools.art.occlusion import shaded
from tools.art.surface import Surface, merge


@cache
def build() -> Model:
    """Build the dragon in both qualities, with its colliders and the joints of its head and tail."""
    fine, coarse = _sculpt(fine=True), _sculpt(fine=False)
    high, light = _surfaces(fine), _surfaces(coarse)
    joints = {
        "head": {"pivot": head.pivot(), **head.facts()},
        "tail": {"pivot": body.TAIL_PIVOT},
        # Each mesh holds the body's triangles, then the head's and then those of the tail's tip.
        "triangles": {"high": [len(part.faces) for part in high], "low": [len(part.faces) for part in light]},
    }
    return Model(
        shaded(merge(high), texel=0.9, darkest=0.22),
        shaded(merge(light), texel=1.4, darkest=0.42),
        [fit_hull(name, cloud) for figure in fine for name, cloud in figure.clouds],
        joints,
    )


def _sculpt(fine: bool) -> tuple[Figure, Figure, Figure]:
    """Return the body, the head and the tip of the tail."""
    torso, skull, tip = Figure(fine), Figure(fine), Figure(fine)
    body.add_to(torso)
    wings.add_to(torso)
    head.add_to(skull)
    body.add_tail_tip(tip)
    return torso, skull, tip


def _surfaces(figures: tuple[Figure, Figure, Figure]) -> list[Surface]:
    """Return a mesh of each figure. Those that can rise off the table keep their undersides."""
    torso, *moving = figures
    return [torso.surface(), *(figure.surface(lowest=-np.inf) for figure in moving)]
