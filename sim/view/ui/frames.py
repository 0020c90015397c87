"""The theme's shapes, after a bound storybook: leather with brass edges, and raised enamel buttons."""

from itertools import product

from panda3d.core import NodePath

from sim.view.ui import outlines
from sim.view.ui.outlines import Contour, Rect, Rgba

_BRASS = (0.95, 0.78, 0.42, 1.0), (0.60, 0.40, 0.16, 1.0)  # at the top and at the bottom
_EDGE = (0.10, 0.04, 0.03, 0.9)
_CLEAR = (0.10, 0.04, 0.03, 0.0)
_SHADE = (0.05, 0.02, 0.01, 0.45)
# A colour changes over this distance, about a pixel, so that curves look smooth with no antialiasing.
_SOFT = 0.0025
_SHEET_RADIUS, _TOOLING_INSET = 0.045, 0.028


def lightened(colour: Rgba, by: float) -> Rgba:
    """Return a colour made lighter, or darker if `by` is negative. It keeps its hue, and does not grey."""
    red, green, blue = (min(value * (1 + by * (1.5 - value)) + 0.1 * max(by, 0), 1) for value in colour[:3])
    return red, green, blue, colour[3]


def card(box: Rect, radius: float, colour: Rgba) -> NodePath:
    """Return a panel with a thin brass edge."""
    contours = (
        Contour(-_SOFT, _CLEAR, _CLEAR),
        Contour(0, _EDGE, _EDGE),
        Contour(_SOFT, *_BRASS),
        Contour(0.004, *_BRASS),
        Contour(0.004 + _SOFT, lightened(colour, 0.22), colour),
    )
    return outlines.shaded(box, radius + 0.004, contours)


def sheet(box: Rect, colour: Rgba) -> NodePath:
    """Return a page's panel: it casts a shadow, and has a brass edge, a tooled line and studded corners."""
    leather, rim = (lightened(colour, 0.3), colour), (lightened(colour, -0.2),) * 2
    contours = (
        Contour(-0.03, _CLEAR, _CLEAR),
        Contour(-_SOFT, _SHADE, _SHADE),
        Contour(0, _EDGE, _EDGE),
        Contour(_SOFT, *_BRASS),
        Contour(0.01, *_BRASS),
        Contour(0.01 + _SOFT, *rim),
        Contour(_TOOLING_INSET - _SOFT, *rim),
        Contour(_TOOLING_INSET, _BRASS[1], _BRASS[1]),
        Contour(_TOOLING_INSET + _SOFT, *rim),
        Contour(_TOOLING_INSET + 0.04, *leather),
    )
    shape = outlines.shaded(box, _SHEET_RADIUS, contours)
    left, right, bottom, top = outlines.grown(box, -_TOOLING_INSET - 0.003)
    for x, y in product((left, right), (bottom, top)):
        _lozenge(x, y, 0.017, _BRASS[0]).reparent_to(shape)
    return shape


def button(box: Rect, colour: Rgba, lit: float = 0) -> NodePath:
    """Return a raised face, lit from above. A positive `lit` gives it a brass rim; a negative one dims it."""
    colour = lightened(colour, lit)
    rim = _BRASS if lit > 0 else (lightened(colour, 0.5), lightened(colour, -0.4))
    contours = (
        Contour(-_SOFT, _CLEAR, _CLEAR),
        Contour(0, _EDGE, _EDGE),
        Contour(_SOFT, *rim),
        Contour(0.006, *rim),
        Contour(0.006 + _SOFT, lightened(colour, 0.14), lightened(colour, -0.16)),
    )
    return outlines.shaded(box, 0.026, contours)


def well(box: Rect, colour: Rgba) -> NodePath:
    """Return a sunken face, as of a field."""
    contours = (
        Contour(-_SOFT, _CLEAR, _CLEAR),
        Contour(0, _EDGE, _EDGE),
        Contour(_SOFT, lightened(colour, -0.5), lightened(colour, -0.1)),
        Contour(0.014, lightened(colour, -0.06), lightened(colour, 0.08)),
    )
    return outlines.shaded(box, 0.018, contours)


def rule(box: Rect, colour: Rgba) -> NodePath:
    """Return a line along the middle of a rectangle, with a lozenge as tall as the rectangle on it."""
    left, right, bottom, top = box
    middle = (bottom + top) / 2
    line = outlines.shaded((left, right, middle - 0.002, middle + 0.002), 0, (Contour(0, colour, colour),))
    _lozenge((left + right) / 2, middle, 0.4 * (top - bottom), colour).reparent_to(line)
    return line


def _lozenge(x: float, y: float, half_side: float, colour: Rgba) -> NodePath:
    contours = (
        Contour(-_SOFT, _CLEAR, _CLEAR),
        Contour(0, _EDGE, _EDGE),
        Contour(_SOFT, colour, lightened(colour, -0.4)),
    )
    shape = outlines.shaded((-half_side, half_side, -half_side, half_side), 0.003, contours)
    shape.set_pos_hpr((x, 0, y), (0, 0, 45))
    return shape
