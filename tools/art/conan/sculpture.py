"""A figure in the making, built in both qualities at once so that they agree."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from tools.art import surface
from tools.art.clay import Clay
from tools.art.conan import forms
from tools.art.geometry import Floats, floats, length, unit
from tools.art.solids import Ellipsoid
from tools.art.surface import Surface

SIDES = (1, -1)  # left and right, as signs of Y


def lump(centre: ArrayLike, radii: ArrayLike) -> Ellipsoid:
    """Return an ellipsoid, given one radius or three."""
    return Ellipsoid(floats(centre), floats(radii) * np.ones(3))


def eased(rows: ArrayLike, steps: int) -> Floats:
    """Return the rows with `steps` - 1 more between each two, on a curve that never overshoots."""
    knots = floats(rows)
    stations = np.linspace(0, len(knots) - 1, steps * (len(knots) - 1) + 1)
    return floats(PchipInterpolator(np.arange(len(knots)), knots)(stations))


def _by_row(colours: ArrayLike, rows: ArrayLike) -> Floats:
    return np.broadcast_to(floats(colours), (len(floats(rows)), 3))


@dataclass
class Sculpture:
    """The parts of one figure, in the high and the light quality.

    A method's `sides` is what the part gets in the light version, where 0 leaves it out.
    """

    high: list[Surface] = field(default_factory=list)
    light: list[Surface] = field(default_factory=list)

    def add(self, part: Surface, light: bool = True) -> None:
        """Add a finished mesh to the high version, and to the light one unless `light` is false."""
        self.high.append(part)
        if light:
            self.light.append(part)

    def attach(self, other: "Sculpture", to: ArrayLike, axes: Floats | None = None, scale: float = 1) -> None:
        """Add all of another sculpture, scaled, rotated to `axes` and moved to `to`."""
        self.high += [forms.moved(part, to, axes, scale) for part in other.high]
        self.light += [forms.moved(part, to, axes, scale) for part in other.light]

    def tube(self, joints: ArrayLike, colours: ArrayLike, sides: int = 0) -> None:
        """Add a tube through rows of x, y, z and radius."""
        rows = floats(joints)
        steps = 2 if len(rows) > 2 else 1
        roundness = 10 if rows[:, 3].max() > 1 else 6
        self.high.append(surface.tube(eased(rows, steps), roundness, eased(_by_row(colours, rows), steps)))
        if sides:
            self.light.append(surface.tube(rows, sides, colours))

    def ball(self, centre: ArrayLike, radii: ArrayLike, colour: ArrayLike, sides: int = 0) -> None:
        """Add an ellipsoid, given one radius or three."""
        shape = lump(centre, radii)
        self.high.append(surface.ball(shape, 12 if shape.radii.max() > 1.3 else 6).painted(colour))
        if sides:
            self.light.append(surface.ball(shape, sides).painted(colour))

    def column(self, rows: ArrayLike, colours: ArrayLike, sides: int = 0, folds: float = 0) -> None:
        """Add an upright garment, whose folds deepen toward the hem."""
        steps = 2 if len(floats(rows)) > 2 else 1
        fine = eased(rows, steps)
        paint = eased(_by_row(colours, rows), steps)
        self.high.append(forms.column(fine, 40 if folds else 18, paint, np.linspace(folds, 0, len(fine))))
        if sides:
            self.light.append(forms.column(rows, sides, colours))

    def vane(
        self, joints: ArrayLike, facing: ArrayLike, colours: ArrayLike, thick: float = 0.7, light: bool = True
    ) -> None:
        """Add a blade, feather or leaf through rows of x, y, z and half width."""
        self.high.append(forms.vane(eased(joints, 2), facing, thick, eased(_by_row(colours, joints), 2)))
        if light:
            self.light.append(forms.vane(joints, facing, thick, colours))

    def spike(
        self, root: ArrayLike, tip: ArrayLike, radius: float, colour: ArrayLike, sides: int = 0
    ) -> None:
        """Add a cone from `root` to `tip`."""
        ring = [(*floats(root), radius), (*floats(tip), radius)]
        for parts, count in (self.high, 6), (self.light, sides):
            if count:
                parts.append(surface.loft(root, surface.tube_rings(ring, count)[:1], tip, colour))

    def stripe(self, clay: Clay, path: ArrayLike, width: float, colour: ArrayLike, lift: float = 0.1) -> None:
        """Lay paint or a strap on the clay, as a mesh of its own so that it keeps a crisp edge."""
        span = length(np.diff(floats(path), axis=0)).max()
        line = clay.settle(eased(path, max(2, int(span / 0.9))))
        across = unit(np.cross(np.gradient(line, axis=0), clay.normals(line))) * width / 2
        offsets = floats((-1, 0, 1) if width > 0.9 else (-1, 1))
        grid = clay.settle(line[:, None] + across[:, None] * offsets[:, None], lift)
        self.high.append(surface.sheet(grid, colour))
