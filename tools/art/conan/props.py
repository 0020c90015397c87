"""The chest, the gem, the Javelin and the ring that shows a miniature's side."""

import numpy as np

from tools.art.colliders import Hull
from tools.art.colour import WHITE
from tools.art.conan import forms
from tools.art.conan.anatomy import SOLES
from tools.art.conan.palette import CRIMSON, DARK_WOOD, EDGE, GOLD, INK, IRON, WOOD
from tools.art.conan.pieces import free_piece
from tools.art.conan.plan import BASE_RADIUS
from tools.art.conan.sculpture import SIDES, Sculpture
from tools.art.geometry import Floats, floats
from tools.art.model import Model
from tools.art.surface import Surface, circle, merge, sheet

RING_WIDTH = 2.5
LID_MM = 9.0


def base_ring() -> Model:
    """Build the ring that goes round a miniature's base, as a model with no colliders."""

    def ring(sides: int) -> Surface:
        # Its outside just covers the base's rim, and its top the edge of the ground.
        outer, inner, top = BASE_RADIUS + 0.5, BASE_RADIUS + 0.5 - RING_WIDTH, SOLES + 0.3
        around = np.vstack([circle(sides), (1, 0)])
        profile = [(outer, 0), (outer - 0.2, top - 0.3), (outer - 0.7, top), (inner, top)]
        rows = profile if sides > 12 else [profile[0], (outer - 0.4, top), profile[3]]
        return sheet(np.stack([np.column_stack([around * r, np.full(sides + 1, z)]) for r, z in rows]))

    return Model(ring(48), ring(12), [])


def javelin() -> Model:
    """Build the Javelin that is drawn in place of its card in flight, pointing along X, with no colliders."""
    piece = Sculpture()
    piece.tube([(-45, 0, 0, 2.2), (26, 0, 0, 2.5)], DARK_WOOD, 5)
    piece.tube([(20, 0, 0, 3.4), (26, 0, 0, 3.4)], CRIMSON, 5)
    for facing in (0, 0, 1), (0, 1, 0):
        piece.vane([(24, 0, 0, 0), (31, 0, 0, 6.5), (47, 0, 0, 0)], facing, EDGE, 2)
    return Model(merge(piece.high), merge(piece.light), [])


def gem() -> Model:
    """Build a cut gem as a free piece."""

    def cut(sides: int) -> Floats:
        corners = circle(2 * sides)
        girdle = forms.prism(corners[::2] * 5, 2.2, 2.2)
        return np.vstack(
            [girdle, forms.prism(corners[::2] * 3.8, 0, 0), forms.prism(corners[1::2] * 2.8, 6, 6)]
        )

    def stone(sides: int) -> Surface:
        surface = forms.chunk(cut(sides), WHITE)
        # Facets of differing depth suggest light caught inside.
        glint = 0.78 + 0.22 * np.cos(surface.normals @ (7, 4, 0))
        return surface.painted(glint[:, None] * WHITE)

    points = np.unique(cut(7).round(3), axis=0)
    hulls = [Hull("pavilion", points[points[:, 2] < 3]), Hull("crown", points[points[:, 2] > 1])]
    return free_piece(stone(7), stone(7), hulls)


def _casket(start: float, end: float, swell: float = 0.0, lid: bool = True, box: bool = True) -> Floats:
    """Return a slice of the chest between two values of X."""
    half = [(7, 0), (7.2, LID_MM - 0.2)] * box + [(7.2, LID_MM + 0.2), (6.7, 12), (4.6, 13.7)] * lid
    return floats(
        [
            (x, side * (y + swell), z + swell * (z > 10))
            for x in (start, end)
            for side in SIDES
            for y, z in half
        ]
    )


def chest() -> Model:
    """Build the chest, with its lock facing south."""
    piece = Sculpture()
    piece.high += [forms.chunk(_casket(-10.5, 10.5, -0.4), DARK_WOOD * 0.4)]
    piece.high += [forms.chunk(_casket(-10.8, 10.8, box=False), WOOD * 0.9)]
    for index in range(3):
        plank = forms.block(
            (-10.8, -7.1, 3 * index), (10.8, 7.1, 3 * index + 2.7), WOOD * (0.6, 0.85, 0.7)[index]
        )
        piece.high.append(plank)
    for y in -4.5, -1.5, 1.5, 4.5:
        piece.high.append(forms.block((-10.7, y - 0.12, 13), (10.7, y + 0.12, 13.75), DARK_WOOD * 0.4))
    piece.light.append(forms.chunk(_casket(-10.8, 10.8), WOOD * 0.75))
    for side in SIDES:
        piece.add(forms.chunk(_casket(side * 5.6, side * 8, 0.3), GOLD * 0.8))
        for y, z in (7.4, 2), (7.5, 6.5), (7.3, 10.8):
            for face in SIDES:
                piece.ball((side * 6.8, face * y, z), 0.5, IRON)
        piece.tube([(side * 10.8, y, z, 0.4) for y, z in ((-2, 7), (-1.4, 4.8), (1.4, 4.8), (2, 7))], IRON)
    piece.add(forms.block((-1.9, -7.8, 6), (1.9, -7, 10.6), GOLD))
    piece.ball((0, -7.8, 8), (0.5, 0.15, 0.9), INK)
    hulls = [Hull("box", _casket(-11, 11, 0.3, lid=False)), Hull("lid", _casket(-11, 11, 0.3, box=False))]
    return free_piece(merge(piece.high), merge(piece.light), hulls)
