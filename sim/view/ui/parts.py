"""Larger widgets that are made of the plain ones: choices, pictures and a lesson's progress."""

from collections.abc import Callable, Sequence
from functools import partial

from panda3d.core import NodePath, Texture

from sim.view.ui import outlines
from sim.view.ui.outlines import Rect
from sim.view.ui.widgets import BUTTON, FAINT, GOLD, Label, Layer, panel, rgba

CARD = "#32242b"
CHOSEN = "#6e4c2e"
PICTURE_ASPECT = 1.6

_GAP = 0.014


def choice(
    layer: Layer,
    parent: NodePath,
    captions: Sequence[str],
    chosen: int,
    span: tuple[float, float],
    y: float,
    choose: Callable[[int], object],
) -> list[Label]:
    """Add a row of buttons between two edges, with the chosen one lit, and return their captions."""
    width = (span[1] - span[0] + _GAP) / len(captions) - _GAP
    box, labels = (-width / 2, width / 2, -0.043, 0.043), []
    for number, caption in enumerate(captions):
        at = (span[0] + number * (width + _GAP) + width / 2, y)
        button = layer.tile(parent, box, at, partial(choose, number), CHOSEN if number == chosen else CARD)
        if number == chosen:
            outline = outlines.ring(outlines.grown(box, -0.004), 0.018, 0.004)
            outline.set_color(rgba(GOLD))
            outline.reparent_to(button)
        labels.append(Label(button, caption, (0, -0.015), 0.042, align="centre", fit=width - 0.03))
    return labels


def picture(parent: NodePath, box: Rect, texture: Texture | None, instead: str = "") -> None:
    """Draw a picture with rounded corners, or while there is none, a blank with a word or a sign on it."""
    if texture:
        shape = outlines.filled(box, 0.016)
        shape.set_texture(texture)
        shape.reparent_to(parent)
        return
    left, right, bottom, top = box
    panel(parent, box, "#150e11", 0.016)
    size = (top - bottom) * 0.4
    middle = ((left + right) / 2, (bottom + top) / 2 - size / 3)
    Label(parent, instead, middle, size, FAINT, align="centre", fit=right - left - 0.04)


def step_bar(parent: NodePath, box: Rect, reached: int, steps: int) -> None:
    """Draw a bar with a segment for each step of a lesson, and light those that have been reached."""
    left, right, bottom, top = box
    pitch = (right - left + _GAP) / steps
    for step in range(steps):
        x = left + step * pitch
        panel(parent, (x, x + pitch - _GAP, bottom, top), GOLD if step < reached else BUTTON)
