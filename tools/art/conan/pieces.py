"""Turns sculptures into pieces that the physics can move."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.ndimage import binary_erosion, binary_fill_holes

from tools.art.colliders import Hull, fit_hull
from tools.art.colour import linear
from tools.art.conan import forms
from tools.art.conan.anatomy import SOLES
from tools.art.conan.palette import MOSS
from tools.art.conan.plan import BASE_RADIUS
from tools.art.conan.sculpture import Sculpture
from tools.art.geometry import Floats, floats
from tools.art.model import Model
from tools.art.occlusion import shaded
from tools.art.surface import Surface, circle, merge, scatter

BASE_DENSITY = 6.0  # against the figure's, so that a nudged miniature rights itself
RIM = linear("#26221e")
EARTH = linear("#5c5034")


def painted(sculpture: Sculpture, texel: float = 0.3) -> tuple[Surface, Surface]:
    """Return a sculpture's high and light meshes, with their crevices shaded."""
    return shaded(merge(sculpture.high), texel, 0.35), shaded(merge(sculpture.light), 2 * texel, 0.65)


def free_piece(high: Surface, light: Surface, hulls: Sequence[Hull], ballast: float = 0.0) -> Model:
    """Return a piece placed about its centre of mass, which is taken to lie on its upright axis.

    Whatever is lower than `ballast` is weighted.
    """
    points, volumes = _cells(high)
    masses = volumes * np.where(points[:, 2] < ballast, BASE_DENSITY, 1)
    origin = floats((0, 0, round(np.average(points[:, 2], weights=masses), 2)))
    spread = np.average((points - origin) ** 2, axis=0, weights=masses)
    figures = {"volume_mm3": round(float(volumes.sum()), 1), "inertia_mm2": spread.sum() - spread}
    parts = [Hull(hull.name, hull.points - origin) for hull in hulls]
    return Model(forms.moved(high, -origin), forms.moved(light, -origin), parts, figures)


def _cells(surface: Surface) -> tuple[Floats, Floats]:
    """Return the centres and volumes of small cubes that fill a model, however its parts overlap."""
    low = surface.vertices.min(axis=0)
    cell = float(np.ptp(surface.vertices, axis=0).max() / 70)
    skin = np.round((scatter(surface, cell / 5) - low) / cell).astype(int)
    grid = np.zeros(skin.max(axis=0) + 1, bool)
    grid[tuple(skin.T)] = True
    filled = binary_fill_holes(grid)
    fractions = np.where(binary_erosion(filled), 1, 0.5)[filled]
    return low + np.argwhere(filled) * cell, fractions * cell**3


def miniature(sculpt: Callable[[], Sculpture]) -> Model:
    """Sculpt a figure, stand it on a weighted round base, and return it as a free piece."""
    figure = sculpt()
    standing = merge(figure.high).vertices
    hulls = [
        Hull("base", forms.prism(circle(12) * BASE_RADIUS, 0, SOLES)),
        fit_hull("body", standing[standing[:, 2] > SOLES], most=18),
    ]
    _add_base(figure)
    return free_piece(*painted(figure), hulls, ballast=SOLES)


def _add_base(figure: Sculpture) -> None:
    top = BASE_RADIUS - 0.8
    rim = [(0, 0, BASE_RADIUS, BASE_RADIUS), (0, SOLES - 0.1, top, top)]
    ground = [(0, SOLES, radius, radius) for radius in (top - 0.3, 8, 5, 2.5)]
    figure.high.append(forms.mottled(forms.column(rim + ground, 28, [RIM] * 2 + [EARTH] * 4), 0.15))
    figure.light.append(forms.column(rim, 12, [RIM, EARTH]))
    random = np.random.default_rng(3)
    for x, y in (7, -3), (-6.5, 5), (-2, -8), (3.5, 8):
        for lean in random.normal(0, 0.7, (3, 2)):
            figure.spike(
                (*(lean / 2 + (x, y)), SOLES), (*(lean * 1.4 + (x, y)), SOLES + 2.2), 0.45, MOSS * 1.5
            )
